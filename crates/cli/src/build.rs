//! `build`.

use std::path::PathBuf;

use clap::Args;
use storyproof_report::{Verdict, harmless};

use crate::{files, output, translate::Language};

#[derive(Args)]
pub struct Build {
    /// A world's folder, or one .md file
    world: PathBuf,
    /// The file to write [default: the world's name with .story, in the current folder]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    language: Language,
}

impl Build {
    pub fn run(self) -> Verdict {
        let Some((mut sources, world)) = files::usable(self.language.compile(&self.world)) else {
            return Verdict::Invalid;
        };
        let path = self.output.unwrap_or_else(|| {
            let whole = self.world.canonicalize().unwrap_or(self.world);
            PathBuf::from(whole.file_stem().unwrap_or("world".as_ref())).with_added_extension("story")
        });
        sources.name_by_path();
        let bytes = world.story.to_bytes();
        let written = files::write(&mut sources, &path, &bytes);
        let text = format!("wrote {} ({} bytes)\n", harmless(&path.display().to_string()), bytes.len());
        output::outcome(&sources, written.map(|()| text))
    }
}
