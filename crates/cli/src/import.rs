//! `import`.

use std::path::PathBuf;

use clap::Args;
use storyproof_diagnostic::{Diagnostic, Sources};
use storyproof_project::Project;
use storyproof_report::{Verdict, counted, harmless};

use crate::{files, output};

#[derive(Args)]
pub struct Import {
    /// An RPG Maker VX Ace, MV or MZ project
    project: PathBuf,
    /// The world's folder, which must be new or empty
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
}

impl Import {
    pub fn run(self) -> Verdict {
        let mut sources = Sources::default();
        let outcome = self.import(&mut sources);
        output::outcome(&sources, outcome)
    }

    fn import(&self, sources: &mut Sources) -> Result<String, Box<Diagnostic>> {
        let import = Project::read(&self.project).and_then(|project| storyproof_import::import(&project));
        let import = import.map_err(|flaw| flaw.diagnostic(sources))?;
        files::create_folder(sources, &self.output, &import.files)?;
        let (files, commands) = (counted(import.files.len(), "file"), counted(import.commands, "command"));
        Ok(format!(
            "wrote {files} to {}: {commands}, {} of them raw\n",
            harmless(&self.output.display().to_string()),
            import.raw
        ))
    }
}
