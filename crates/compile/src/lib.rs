#![doc = include_str!("../README.md")]

mod folder;
mod link;
mod lower;
mod manifest;
mod mentions;
pub mod model;
mod names;
mod resolve;

use std::path::Path;

use storyproof_diagnostic::{Code, Diagnostic, Sources, Span};
use storyproof_story::{ExprId, Story};
use storyproof_syntax::{Fragment, blank_out_comments};

pub use crate::{
    folder::{MANIFEST, is_markdown, is_script, read_world},
    manifest::read_ron,
    mentions::Symbol,
    names::{Lookup, Names},
    resolve::commands,
};
use crate::{manifest::Manifest, mentions::Mentions, resolve::Resolver};

/// A compiled world, with what tools need beside the story.
#[derive(Clone, Debug, Default)]
pub struct World {
    /// What the engine runs.
    pub story: Story,
    /// Finds things by any spelling of their names.
    pub names: Names,
    /// Each heading's script, still nested, in world order.
    pub scripts: Vec<model::Script>,
    /// Its place in an RPG Maker project.
    pub bindings: model::Bindings,
}

/// What came of compiling.
#[derive(Clone, Debug)]
pub struct Compiled {
    /// The files that spans point into.
    pub sources: Sources,
    /// Errors and warnings, in file order.
    pub diagnostics: Vec<Diagnostic>,
    /// `None` if there was an error.
    pub world: Option<World>,
}

/// Reads and compiles a world's folder, or a lone `.md` file.
pub fn compile_path(path: &Path) -> Compiled {
    match read_world(path) {
        (sources, diagnostics) if diagnostics.is_empty() => compile(sources),
        (sources, diagnostics) => Compiled { sources, diagnostics, world: None },
    }
}

/// Compiles files given as names and texts, in world order.
pub fn compile_texts<'a>(files: impl IntoIterator<Item = (&'a str, &'a str)>) -> Compiled {
    let mut sources = Sources::default();
    for (name, text) in files {
        sources.add(name, text);
    }
    compile(sources)
}

/// Compiles sources that are in world order. The one named [`MANIFEST`] is the manifest.
pub fn compile(sources: Sources) -> Compiled {
    let Analysis { sources, diagnostics, world, is_whole } = compile_into(World::default(), sources);
    Compiled { sources, diagnostics, world: is_whole.then_some(world) }
}

/// What an editor can know of a world, even one with errors.
#[derive(Clone, Debug)]
pub struct Analysis {
    /// The files that spans point into.
    pub sources: Sources,
    /// Errors and warnings, in file order.
    pub diagnostics: Vec<Diagnostic>,
    /// All that could be resolved, with its [`World::mentions`].
    pub world: World,
    /// Whether there was no error. If there was, the story has its names but cannot be run.
    pub is_whole: bool,
}

/// Compiles, and keeps what an editor needs.
pub fn analyse(sources: Sources) -> Analysis {
    compile_into(World { names: Names { mentions: Mentions::kept(), ..Names::default() }, ..World::default() }, sources)
}

fn compile_into(mut world: World, mut sources: Sources) -> Analysis {
    let mut diagnostics = Vec::new();
    build(&mut world, &sources, &mut diagnostics);
    let is_usable = !diagnostics.iter().any(|diagnostic| diagnostic.code.is_unusable());
    if is_usable && world.scripts.is_empty() {
        let span = if sources.files.is_empty() { sources.mention("") } else { Span::default() };
        let help = "write one in a `.md` file: a line `# Name`, and below it what that person says";
        diagnostics.push(Diagnostic::new(Code::NoStory, span, "this world has no story in it").help(help));
    } else if is_usable {
        lower::lower(&mut world, &mut diagnostics);
    }
    diagnostics.sort_by_key(|diagnostic| diagnostic.span);
    diagnostics.dedup();
    folder::point_out_notes(&sources, &mut diagnostics);
    let is_whole = !diagnostics.iter().any(|diagnostic| diagnostic.code.is_unusable());
    Analysis { sources, diagnostics, world, is_whole }
}

fn build(world: &mut World, sources: &Sources, diagnostics: &mut Vec<Diagnostic>) {
    let files =
        (0..).zip(&sources.files).map(|(number, file)| (file.name.as_str(), Fragment::file(number, &file.text)));
    let (manifests, scripts): (Vec<_>, Vec<_>) = files.partition(|(name, _)| *name == MANIFEST);
    let texts: Vec<_> = scripts.iter().map(|(_, file)| blank_out_comments(*file, diagnostics)).collect();
    let parse = |(&(name, file), text): (&(_, Fragment<'_>), _)| {
        let file = Fragment::file(file.file, text);
        resolve::Document { name, file, sections: storyproof_syntax::parse(file, diagnostics) }
    };
    let documents: Vec<_> = scripts.iter().zip(texts.iter().map(AsRef::as_ref)).map(parse).collect();

    match manifests.first().map(|(_, file)| Manifest::parse(*file).map(|manifest| (manifest, *file))).transpose() {
        Ok(manifest) => Resolver::new(world, diagnostics).world(manifest, &documents),
        // With no manifest to go by, every name would be reported as unknown.
        Err(mistake) => diagnostics.push(*mistake),
    }
}

impl World {
    /// Adds a condition that may name anything that the story has. States of the story stay valid.
    pub fn condition(&mut self, source: Fragment<'_>, diagnostics: &mut Vec<Diagnostic>) -> Option<ExprId> {
        Resolver::new(self, diagnostics).claim(source)
    }
}
