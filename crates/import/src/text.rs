//! Spells a line of RPG Maker's text so that the story's language reads it back the same.

use std::collections::BTreeSet;

use storyproof_name::{is_blank, key};
use storyproof_syntax::{Fragment, prose};

/// A line of a message or an option. `None` if the language has no way to say it.
pub fn line(text: &str, speakers: &BTreeSet<String>) -> Option<String> {
    let whole = Fragment::file(0, text);
    let is_cut = prose::Prose::of(whole).words.text.len() != text.len();
    if is_cut || text.contains("<!--") || text.contains("\\`") || text.contains(|c: char| c.is_control() && c != '\t') {
        return None;
    }
    let mut line = text.replace('`', "\\`");
    let names_a_speaker = prose::speaker(whole).is_some_and(|(name, _)| speakers.contains(&key(name.unquoted().text)));
    let escape = if text.chars().next().is_none_or(is_blank) {
        Some(0)
    } else if names_a_speaker || prose::looks_like_syntax(&line) || prose::escape(whole).is_some() {
        line.find(prose::is_punctuation).filter(|&at| !line[at..].starts_with("\\`"))
    } else {
        None
    };
    escape.into_iter().for_each(|at| line.insert(at, '\\'));
    Some(line)
}
