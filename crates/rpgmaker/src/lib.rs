#![doc = include_str!("../README.md")]

mod autorun;
mod doubt;
mod draft;
mod game;
mod hunch;
mod lower;
mod manifest;
mod model;
mod program;
mod recursion;
mod report;
mod survey;
mod terrain;

use std::{path::Path, time::Instant};

use storyproof_compile::Compiled;
use storyproof_diagnostic::{Diagnostic, Sources};
use storyproof_project::{Folder, Project};
use storyproof_verify::{Options, Verification};

pub use crate::manifest::MANIFEST;
use crate::{game::Game, manifest::Manifest, model::Model, report::Reporter};

/// What was found in a project.
#[derive(Clone, Debug)]
pub struct Audit {
    /// The files that the findings name.
    pub sources: Sources,
    /// What is wrong, in the editor's names.
    pub findings: Vec<Diagnostic>,
    /// What the search decided, if there was one. Its findings have joined the others.
    pub verification: Option<Verification>,
}

/// Whether `path` is a project, and not a world.
pub fn is_project(path: &Path) -> bool {
    !path.join(storyproof_compile::MANIFEST).exists() && Folder::find(path).is_some()
}

fn audit(path: &Path, examine: impl FnOnce(&Game<'_>, &mut Reporter<'_>) -> Option<Verification>) -> Audit {
    let mut sources = Sources::at(Folder::find(path).map_or(path.into(), |folder| folder.root));
    let project = Project::read(path).map_err(|flaw| vec![flaw.diagnostic(&mut sources)]);
    match project.and_then(|project| Ok((Manifest::read(&project, &mut sources)?, project))) {
        Ok((manifest, project)) => {
            let game = Game::new(&project, &manifest);
            let mut reporter = Reporter::new(&game, sources);
            let verification = examine(&game, &mut reporter);
            let (sources, findings) = reporter.finish();
            Audit { sources, findings, verification }
        }
        Err(findings) => Audit { sources, findings, verification: None },
    }
}

/// Finds what can be told of a project with no search.
pub fn check(path: &Path) -> Audit {
    audit(path, |_, reporter| {
        reporter.without_search();
        None
    })
}

/// Decides everything about a project that `verify` decides about a world.
pub fn verify(path: &Path, options: &Options<'_>) -> Audit {
    let started = Instant::now();
    audit(path, |game, reporter| {
        let model = Model::of(game);
        let options = Options { timeout: options.timeout.saturating_sub(started.elapsed()), ..*options };
        let mut verification = reporter.search(&model, &options)?;
        verification.stats.time = started.elapsed();
        Some(verification)
    })
}

/// The model of a project, compiled. The project's witnesses are playthroughs of it.
pub fn model(path: &Path) -> Compiled {
    let mut compiled = None;
    let Audit { sources, findings, .. } = audit(path, |game, _| {
        compiled = Some(Model::of(game).compiled);
        None
    });
    compiled.unwrap_or(Compiled { sources, diagnostics: findings, world: None })
}
