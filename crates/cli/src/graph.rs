//! `graph`.

use std::path::PathBuf;

use clap::{Args, ValueEnum};
use storyproof_diagram::Diagram;
use storyproof_report::Verdict;
use storyproof_syntax::Fragment;

use crate::{files, output};

#[derive(Args)]
pub struct Graph {
    /// A world's folder, or one .md file
    world: PathBuf,
    /// How to write it
    #[arg(long, value_enum, default_value_t = Format::Dot)]
    format: Format,
    /// Draw only this body and what it touches
    #[arg(long, value_name = "BODY")]
    around: Option<String>,
    /// How many arrows to follow from that body
    #[arg(long, value_name = "N", default_value_t = 1, requires = "around")]
    depth: usize,
    /// Draw the scenes and the ways between them
    #[arg(long, conflicts_with = "around")]
    scenes: bool,
    /// The file to write [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Dot,
    Mermaid,
    Svg,
    Json,
}

impl Graph {
    pub fn run(self) -> Verdict {
        let Some((mut sources, world)) = files::usable(files::compile(&self.world)) else { return Verdict::Invalid };
        let whole = if self.scenes { Diagram::of_scenes(&world.story) } else { Diagram::of(&world.story) };
        let diagram = match &self.around {
            Some(name) => world
                .lookup()
                .body(Fragment::file(sources.add("--around", name), name))
                .map(|body| whole.around(body, self.depth)),
            None => Ok(whole),
        };
        let text = diagram.map(|diagram| match self.format {
            Format::Dot => diagram.dot(),
            Format::Mermaid => diagram.mermaid(),
            Format::Svg => diagram.svg(&sources),
            Format::Json => diagram.json(&sources),
        });
        sources.root.clear();
        let shown = text.and_then(|text| match &self.output {
            Some(path) => files::write(&mut sources, path, text.as_bytes()).map(|()| String::new()),
            None => Ok(text),
        });
        output::outcome(&sources, shown)
    }
}
