//! `translate`, and the PO files that other commands read.

use std::path::{Path, PathBuf};

use clap::Args;
use storyproof_compile::Compiled;
use storyproof_diagnostic::{Diagnostic, Sources};
use storyproof_locale::Catalog;
use storyproof_report::{Verdict, harmless};
use storyproof_syntax::{Fragment, Parsed};

use crate::{files, output};

#[derive(Args)]
pub struct Translate {
    /// A world's folder, or one .md file
    world: PathBuf,
    /// The language, such as zh_CN or fr
    #[arg(long, value_name = "CODE", value_parser = code)]
    lang: String,
}

#[derive(Args, Clone)]
pub struct Language {
    /// Use the translation in WORLD/locales/CODE.po
    #[arg(long, value_name = "CODE", value_parser = code)]
    lang: Option<String>,
}

fn code(text: &str) -> Result<String, &'static str> {
    let is_a_code = !text.is_empty() && text.chars().all(|c| c.is_ascii_alphanumeric() || "_-@".contains(c));
    if is_a_code { Ok(text.into()) } else { Err("give a language's code, such as zh_CN or fr") }
}

/// The folder of a world's translations, from its root. Lone files may share a root, so each has its own.
fn folder(world: &Path) -> String {
    let is_lone = world.is_file() && !world.ends_with(storyproof_compile::MANIFEST);
    if is_lone { format!("{}.locales", world.file_stem().unwrap_or_default().display()) } else { "locales".into() }
}

fn read(sources: &mut Sources, name: &str) -> Parsed<(Catalog, u32)> {
    let file = sources.read(name, &sources.root.join(name))?;
    Ok((Catalog::parse(Fragment::file(file, &sources.files[file as usize].text))?, file))
}

/// Adds what is wrong with each of a world's translations.
pub fn check(path: &Path, Compiled { sources, diagnostics, world }: &mut Compiled) {
    let Some(world) = world else { return };
    let entries = sources.root.join(folder(path)).read_dir().into_iter().flatten().flatten();
    let mut names: Vec<_> = entries.map(|entry| entry.file_name().to_string_lossy().into_owned()).collect();
    names.sort();
    for name in names.iter().filter(|name| name.to_lowercase().ends_with(".po") && !name.starts_with(['.', '~'])) {
        let found =
            read(sources, &format!("{}/{name}", folder(path))).map(|(catalog, file)| catalog.check(&world.story, file));
        diagnostics.extend(found.unwrap_or_else(|mistake| vec![*mistake]));
    }
}

impl Language {
    /// A world, compiled and translated.
    pub fn compile(&self, path: &Path) -> Compiled {
        let mut compiled = files::compile(path);
        if let (Some(code), Some(world)) = (&self.lang, &mut compiled.world) {
            match read(&mut compiled.sources, &format!("{}/{code}.po", folder(path))) {
                Ok((catalog, _)) => world.story = catalog.translate(&world.story),
                Err(mistake) => (compiled.world, compiled.diagnostics) = (None, vec![*mistake]),
            }
        }
        compiled
    }
}

impl Translate {
    pub fn run(self) -> Verdict {
        let Some((mut sources, world)) = files::usable(storyproof_compile::compile_path(&self.world)) else {
            return Verdict::Invalid;
        };
        let name = format!("{}/{}.po", folder(&self.world), self.lang);
        let path = sources.root.join(&name);
        let old = if path.exists() {
            read(&mut sources, &name).map(|(catalog, _)| catalog)
        } else {
            Ok(Catalog::new(&self.lang))
        };
        let merged = old.map(|old| old.merged(&world.story, &sources));
        sources.name_by_path();
        let written = merged.and_then(|merged| -> Result<_, Box<Diagnostic>> {
            files::write_with_folders(&mut sources, &[(path.clone(), merged.to_string().into())])?;
            let lines = merged.entries.iter().filter(|entry| !entry.source.is_empty() && !entry.is_obsolete);
            let (finished, fuzzy) = (
                lines.clone().filter(|entry| entry.is_finished()).count(),
                lines.clone().filter(|entry| entry.is_fuzzy()).count(),
            );
            Ok(format!(
                "wrote {}: {finished} translated, {fuzzy} fuzzy, {} to do\n",
                harmless(&path.display().to_string()),
                lines.count() - finished - fuzzy
            ))
        });
        output::outcome(&sources, written)
    }
}
