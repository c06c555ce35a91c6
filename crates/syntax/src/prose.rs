//! The inside of a line of text: its speaker, label, escape and inline expressions.

use crate::{
    Fragment, fold,
    fragment::{BLANKED, is_blank},
    line::split_label,
};

/// A line of dialogue or narration.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Prose<'s> {
    /// The line without its label and a trailing `<br>`.
    pub words: Fragment<'s>,
    /// Its `{#label}`.
    pub label: Option<Fragment<'s>>,
}

/// A run of a line.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Run<'s> {
    /// Words to show.
    Words(Fragment<'s>),
    /// What stands between two backticks.
    Expression(Fragment<'s>),
    /// A backtick with no partner, and the rest of the line.
    Unpaired(Fragment<'s>),
}

impl<'s> Prose<'s> {
    /// Takes the label and the line break off the end of a line.
    pub fn of(line: Fragment<'s>) -> Self {
        let (words, label) = split_label(without_break(line));
        Self { words: without_break(words), label }
    }
}

fn without_break(line: Fragment<'_>) -> Fragment<'_> {
    if !line.text.ends_with('>') {
        return line;
    }
    let before = |tag: &str| {
        let (before, end) = line.text.split_at_checked(line.text.len().checked_sub(tag.len())?)?;
        end.eq_ignore_ascii_case(tag).then(|| line.part(before.trim_end_matches(' ')))
    };
    ["<br>", "<br/>", "<br />"].into_iter().find_map(before).unwrap_or(line)
}

/// Whether a backslash before it makes a line plain text.
pub fn is_punctuation(c: char) -> bool {
    !(c.is_alphanumeric() || c.is_whitespace() || c == BLANKED || unicode_normalization::char::is_combining_mark(c))
}

/// The byte of a backslash that stands before the line's first punctuation mark, or keeps the space that begins it.
pub fn escape(line: Fragment<'_>) -> Option<usize> {
    let backslash = line.text.find('\\')?;
    let rest = &line.text[backslash + 1..];
    let escapes = rest.starts_with(is_punctuation) || (backslash == 0 && rest.chars().next().is_none_or(is_blank));
    (escapes && !line.text[..backslash].contains(is_punctuation)).then_some(backslash)
}

/// What stands before the first colon, if it is short enough to be a name, and the words after it.
pub fn speaker(line: Fragment<'_>) -> Option<(Fragment<'_>, Fragment<'_>)> {
    const LONGEST_NAME: usize = 200;
    let (name, words) = line.split_once(':').filter(|(name, _)| name.text.len() <= LONGEST_NAME)?;
    Some((name.trim(), words.part(words.text.trim_start_matches([' ', '\t', BLANKED]))))
}

/// `[words](#target)`, as an option may be written.
pub fn link(option: Fragment<'_>) -> Option<(Fragment<'_>, Fragment<'_>)> {
    let inside = option.strip_prefix('[')?.strip_suffix(')')?;
    let closings = inside.text.rmatch_indices(|c| fold(c) == ']');
    closings.into_iter().find_map(|(at, closing)| {
        let target = inside.from(at + closing.len()).strip_prefix('(')?.trim();
        Some((inside.until(at), target.strip_prefix('#').unwrap_or(target)))
    })
}

/// Splits words at their inline expressions. A backslash before a backtick makes it a plain one.
pub fn runs<'s>(mut rest: Fragment<'s>, mut take: impl FnMut(Run<'s>)) {
    while let Some(tick) = rest.text.find('`') {
        if rest.text[..tick].ends_with('\\') {
            take(Run::Words(rest.until(tick - 1)));
            take(Run::Words(rest.from(tick).until(1)));
            rest = rest.from(tick + 1);
            continue;
        }
        take(Run::Words(rest.until(tick)));
        let inside = rest.from(tick + 1);
        let Some(end) = inside.text.find('`') else { return take(Run::Unpaired(rest.from(tick))) };
        take(Run::Expression(inside.until(end).trim()));
        rest = inside.from(end + 1);
    }
    take(Run::Words(rest));
}

/// Whether a line would be read as something other than text.
pub fn looks_like_syntax(line: &str) -> bool {
    crate::line::marker(Fragment::file(0, line).trim()).is_some()
}
