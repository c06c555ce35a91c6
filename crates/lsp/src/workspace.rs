//! One world as the editor has it, compiled.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use serde_json::{Value, json};
use storyproof_compile::{Analysis, MANIFEST, Symbol, World, analyse, is_script, read_world};
use storyproof_diagnostic::{Diagnostic, Severity, Sources, Span};
use storyproof_report::Report;

use crate::place::Places;

pub struct Workspace {
    pub sources: Sources,
    pub world: World,
    pub is_whole: bool,
    findings: Vec<Diagnostic>,
    /// The diagnostics that the editor has, by URI.
    published: BTreeMap<String, Vec<Value>>,
}

/// The nearest folder above a file that has a manifest, or else the file itself. `None` if it is no part of a story.
pub fn root_of(path: &Path) -> Option<PathBuf> {
    let folder = path.ancestors().skip(1).find(|folder| folder.join(MANIFEST).is_file());
    let inside = path.strip_prefix(folder.or(path.parent())?).ok()?;
    (is_script(inside) || inside == MANIFEST).then(|| folder.unwrap_or(path).into())
}

impl Workspace {
    pub fn read(root: &Path, open: &BTreeMap<PathBuf, String>, mut before: Option<Self>) -> Self {
        let published = before.as_mut().map(|before| std::mem::take(&mut before.published)).unwrap_or_default();
        // Freeing a large world takes a tenth as long as compiling it.
        std::thread::spawn(|| drop(before));
        let (saved, mut unreadable) = read_world(root);
        let mut sources = Sources::at(if root.is_dir() { root } else { root.parent().unwrap_or(root) });
        let mut texts: BTreeMap<_, _> = saved
            .files
            .into_iter()
            .map(|file| (file.name, file.text))
            .enumerate()
            .map(|(number, (name, text))| (name, (Some(number as u32), text)))
            .collect();
        for (path, text) in open.iter().filter(|(path, _)| root_of(path).is_some_and(|other| other == root)) {
            let name = path
                .strip_prefix(&sources.root)
                .unwrap_or(path)
                .to_string_lossy()
                .replace(std::path::MAIN_SEPARATOR, "/");
            texts.insert(name, (None, text.clone()));
        }
        texts.remove("");
        // What is wrong with a saved file stands unless the editor has its own text for it.
        let mut numbers = BTreeMap::new();
        for (name, (saved, text)) in texts {
            numbers.insert(saved, sources.add(name, text));
        }
        unreadable.retain_mut(|mistake| {
            numbers.get(&Some(mistake.span.file)).map(|&file| mistake.span.file = file).is_some()
        });

        let Analysis { sources, diagnostics, world, is_whole } = analyse(sources);
        let checked = if is_whole { storyproof_graph::check(&world.story) } else { Vec::new() };
        let Report { sources, findings, .. } = Report::of(sources, [unreadable, diagnostics, checked].concat(), None);
        Self { sources, world, is_whole, findings, published }
    }

    pub fn file(&self, path: &Path) -> Option<u32> {
        self.sources.files.iter().position(|file| self.sources.root.join(&file.name) == path).map(|file| file as u32)
    }

    pub fn changed_diagnostics(&mut self) -> Vec<Value> {
        let mut all: BTreeMap<_, Vec<_>> = self.published.keys().map(|uri| (uri.clone(), Vec::new())).collect();
        for finding in self.findings.iter().filter(|finding| !finding.folded) {
            let related = finding
                .related
                .iter()
                .map(|(span, label)| json!({"location": self.sources.location(*span), "message": label}));
            all.entry(self.sources.uri(finding.span.file)).or_default().push(json!({
                "range": self.sources.range(finding.span),
                "severity": match finding.severity { Severity::Error => 1, Severity::Warning => 2, Severity::Note => 3 },
                "code": finding.code.name(),
                "source": "storyproof",
                "message": finding.help.iter().fold(finding.message.clone(), |message, help| format!("{message}\n{help}")),
                "relatedInformation": Value::from_iter(related),
            }));
        }
        let changed = all.iter().filter(|(uri, findings)| self.published.get(*uri) != Some(findings));
        let news = changed.map(|(uri, findings)| json!({"uri": uri, "diagnostics": findings})).collect();
        self.published = all;
        news
    }

    /// Where a symbol's name is declared. `None` for one that has no declaration, such as gold.
    pub fn definition(&self, symbol: Symbol) -> Option<Span> {
        let (name, span) = self.world.declaration(symbol);
        // A label is at the end of its line.
        let at = self
            .sources
            .files
            .get(span.file as usize)
            .and_then(|_| self.sources.text(span).rfind(name))
            .filter(|_| !name.is_empty())?;
        Some(Span { start: span.start + at as u32, end: span.start + (at + name.len()) as u32, ..span })
    }

    pub fn uses(&self, symbol: Symbol) -> Vec<Span> {
        let declared = self.definition(symbol);
        self.world
            .mentions()
            .into_iter()
            .filter(|&(span, other)| other == symbol && Some(span) != declared)
            .map(|(span, _)| span)
            .collect()
    }

    /// The name at the end of `cursor`.
    pub fn symbol_at(&self, cursor: Span) -> Option<(Span, Symbol)> {
        let declared = self.world.symbols().filter_map(|symbol| Some((self.definition(symbol)?, symbol)));
        let is_at =
            |(span, _): &(Span, Symbol)| span.file == cursor.file && (span.start..=span.end).contains(&cursor.end);
        self.world.mentions().into_iter().chain(declared).filter(is_at).min_by_key(|(span, _)| span.end == cursor.end)
    }

    pub fn formatting(&self, file: u32) -> Vec<Value> {
        let whole = Span { file, start: 0, end: self.sources.files[file as usize].text.len() as u32 };
        let formatted =
            storyproof_format::format(&self.sources).files.into_iter().filter(|(number, _)| *number == file);
        formatted.map(|(_, text)| json!({"range": self.sources.range(whole), "newText": text})).collect()
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_what_the_compiler_reads_belongs_to_a_world() {
        let world = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap().join("cli/starter");
        for (file, belongs) in [("a/b.MD", true), ("world.ron", true), (".old/b.md", false), ("README.md", false)] {
            assert_eq!(super::root_of(&world.join(file)), belongs.then(|| world.clone()), "{file}");
        }
    }
}
