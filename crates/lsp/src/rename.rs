//! Renames across the story, the manifest and the playthroughs, and only if every name still means what it did.

use std::collections::BTreeMap;

use serde_json::{Value, json};
use storyproof_compile::{Analysis, Symbol, analyse};
use storyproof_diagnostic::{Sources, Span};
use storyproof_syntax::Fragment;

use crate::{Workspace, place::Places};

fn meanings(analysis: &Analysis) -> Vec<Symbol> {
    analysis.world.mentions().into_iter().map(|(_, symbol)| symbol).collect()
}

/// The sources with each span replaced. The spans are in order.
fn edited(sources: &Sources, edits: &[(Span, String)]) -> Sources {
    let mut edited = sources.clone();
    for edits in edits.chunk_by(|a, b| a.0.file == b.0.file) {
        let mut text = sources.file(edits[0].0).text.clone();
        edits.iter().rev().for_each(|(span, name)| text.replace_range(span.start as usize..span.end as usize, name));
        edited.replace(edits[0].0.file, text);
    }
    edited
}

impl Workspace {
    pub fn rename(&self, symbol: Symbol, name: &str) -> Result<Value, String> {
        if !self.is_whole {
            return Err("fix the story's errors first, so that no use of the name is missed".into());
        }
        let declared = self.definition(symbol).ok_or("this name is not written anywhere that it could be changed")?;
        let before = analyse(self.sources.clone());
        let mut spans = [self.uses(symbol), vec![declared]].concat();
        spans.sort_unstable();
        spans.dedup_by(|next, last| next.file == last.file && next.start < last.end);
        let edits: Vec<_> = spans.into_iter().map(|span| (span, name.trim().to_owned())).collect();
        let after = analyse(edited(&self.sources, &edits));
        if let Some(error) = after.diagnostics.iter().find(|diagnostic| diagnostic.code.is_unusable()) {
            return Err(format!("that name would have to be quoted in places, or is taken: {}", error.message));
        } else if meanings(&after) != meanings(&before) || after.world.story.code != before.world.story.code {
            return Err("that name would change what some line means".into());
        }

        let Analysis { mut sources, mut world, .. } = before;
        let first_test = sources.files.len() as u32;
        for path in storyproof_playthrough::files_in(&sources.root.join("tests")) {
            if let Ok(file) = sources.read(&format!("tests/{}", path.file_name().unwrap_or_default().display()), &path)
            {
                storyproof_playthrough::parse(
                    &mut world,
                    Fragment::file(file, &sources.files[file as usize].text),
                    &mut Vec::new(),
                );
            }
        }
        let in_tests = world.mentions().into_iter().filter(|&(span, other)| span.file >= first_test && other == symbol);
        let mut changes = BTreeMap::<_, Vec<_>>::new();
        for span in edits.iter().map(|(span, _)| *span).chain(in_tests.map(|(span, _)| span)) {
            let is_bare = span.file >= first_test && !sources.file(span).text[..span.start as usize].ends_with('"');
            let new =
                if is_bare && name.contains(['#', ';']) { format!("\"{}\"", name.trim()) } else { name.trim().into() };
            changes
                .entry(sources.uri(span.file))
                .or_default()
                .push(json!({"range": sources.range(span), "newText": new}));
        }
        Ok(json!({"changes": changes}))
    }
}
