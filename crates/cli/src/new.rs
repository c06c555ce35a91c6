//! `new`.

use std::path::PathBuf;

use clap::Args;
use storyproof_diagnostic::Sources;
use storyproof_report::{Verdict, harmless};

use crate::{files, output};

const STARTER: [(&str, &str); 4] = [
    ("world.ron", include_str!("../starter/world.ron")),
    ("story.md", include_str!("../starter/story.md")),
    ("tests/lit.play", include_str!("../starter/lit.play")),
    (".github/workflows/story.yml", include_str!("../starter/workflow.yml")),
];

#[derive(Args)]
pub struct New {
    /// A new or empty folder
    #[arg(value_name = "DIR")]
    folder: PathBuf,
}

impl New {
    pub fn run(self) -> Verdict {
        let (mut sources, name) = (Sources::default(), self.folder.display().to_string());
        let written =
            files::create_folder(&mut sources, &self.folder, &STARTER.map(|(name, text)| (name.into(), text.into())));
        let text = format!(
            "wrote a world in {}; its story is in story.md, and `storyproof play`, `verify` and `test` take the folder\n",
            harmless(&name)
        );
        output::outcome(&sources, written.map(|()| text))
    }
}
