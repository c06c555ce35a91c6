//! Pieces of source text that know where they are, and their view with full-width forms folded.

use std::{borrow::Cow, ops::Range};

use pest::{RuleType, iterators::Pair};
use storyproof_diagnostic::{Code, Diagnostic, Span};
use storyproof_name::fold;
pub(crate) use storyproof_name::{BLANKED, is_blank};

/// A piece of a source file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Fragment<'s> {
    /// As typed.
    pub text: &'s str,
    /// The file's number.
    pub file: u32,
    /// The byte of the file at which it starts.
    pub start: u32,
}

impl<'s> Fragment<'s> {
    /// A whole file.
    pub fn file(file: u32, text: &'s str) -> Self {
        Self { text, file, start: 0 }
    }

    /// Where it is.
    pub fn span(self) -> Span {
        Span { file: self.file, start: self.start, end: self.start + self.text.len() as u32 }
    }

    /// Whether it has no text.
    pub fn is_empty(self) -> bool {
        self.text.is_empty()
    }

    /// The part that `part`, a slice of this fragment's text, is.
    #[must_use]
    pub fn part(self, part: &'s str) -> Self {
        Self {
            text: part,
            file: self.file,
            start: self.start + (part.as_ptr().addr() - self.text.as_ptr().addr()) as u32,
        }
    }

    /// From this byte on.
    #[must_use]
    pub fn from(self, start: usize) -> Self {
        self.part(&self.text[start..])
    }

    /// Up to this byte.
    #[must_use]
    pub fn until(self, end: usize) -> Self {
        self.part(&self.text[..end])
    }

    /// From the start of `first` to the end of `last`, both parts of this fragment.
    #[must_use]
    pub fn between(self, first: Self, last: Self) -> Self {
        self.until((last.span().end - self.start) as usize).from((first.start - self.start) as usize)
    }

    /// Without white space or comments at either end.
    #[must_use]
    pub fn trim(self) -> Self {
        self.part(self.text.trim_matches(is_blank))
    }

    /// What follows a first character that reads as `c`.
    pub fn strip_prefix(self, c: char) -> Option<Self> {
        self.text.strip_prefix(|first| fold(first) == c).map(|rest| self.part(rest))
    }

    /// What precedes a last character that reads as `c`.
    pub fn strip_suffix(self, c: char) -> Option<Self> {
        self.text.strip_suffix(|last| fold(last) == c).map(|rest| self.part(rest))
    }

    /// The parts between characters that read as one of `separators`, trimmed.
    pub fn split(self, separators: &[char]) -> impl Iterator<Item = Self> {
        self.text.split(|c| separators.contains(&fold(c))).map(move |part| self.part(part).trim())
    }

    /// The parts before and after the first character that reads as `c`.
    pub fn split_once(self, c: char) -> Option<(Self, Self)> {
        self.text.split_once(|found| fold(found) == c).map(|(before, after)| (self.part(before), self.part(after)))
    }

    /// What is between a pair of `mark`s, if they enclose all of it and no other is inside.
    pub fn enclosed(self, mark: char) -> Option<Self> {
        self.strip_prefix(mark)?.strip_suffix(mark).filter(|inside| inside.split_once(mark).is_none())
    }

    /// Trimmed, and without the double quotes that any name may be written in.
    #[must_use]
    pub fn unquoted(self) -> Self {
        let trimmed = self.trim();
        trimmed.enclosed('"').unwrap_or(trimmed)
    }

    /// Trimmed, and without the backticks that a condition may be written in.
    #[must_use]
    pub fn unticked(self) -> Self {
        let trimmed = self.trim();
        trimmed.enclosed('`').map_or(trimmed, Self::trim)
    }

    /// The text without comments.
    pub fn literal(self) -> Cow<'s, str> {
        if self.text.contains(BLANKED) { self.text.replace(BLANKED, "").into() } else { self.text.into() }
    }

    /// Whether it reads as this ASCII word, ignoring case.
    pub fn is(self, word: &str) -> bool {
        self.text.chars().map(|c| fold(c).to_ascii_lowercase()).eq(word.chars().map(|c| c.to_ascii_lowercase()))
    }

    /// The whole number that it reads as.
    pub fn number<T: std::str::FromStr>(self) -> Option<T> {
        self.folded().text.parse().ok()
    }

    /// A diagnostic that points here.
    pub fn error(self, code: Code, message: impl Into<String>) -> Diagnostic {
        Diagnostic::new(code, self.span(), message)
    }

    /// The view that the grammars read.
    pub fn folded(self) -> Folded<'s> {
        if self.text.is_ascii() || self.text.chars().all(|c| fold(c) == c) {
            return Folded { original: self, text: self.text.into(), origins: Vec::new() };
        }
        let (mut text, mut origins) = (String::with_capacity(self.text.len()), Vec::with_capacity(self.text.len() + 1));
        for (origin, c) in self.text.char_indices() {
            text.push(fold(c));
            origins.resize(text.len(), origin as u32);
        }
        origins.push(self.text.len() as u32);
        Folded { original: self, text: text.into(), origins }
    }
}

impl std::fmt::Display for Fragment<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.literal())
    }
}

/// A fragment with full-width forms read as ASCII, and the way back to what was typed.
pub struct Folded<'s> {
    original: Fragment<'s>,
    /// The folded text.
    pub text: Cow<'s, str>,
    /// For each byte of `text`, where it came from. Empty if nothing was folded.
    origins: Vec<u32>,
}

impl<'s> Folded<'s> {
    /// What was typed for these bytes of the folded text.
    pub fn typed(&self, range: Range<usize>) -> Fragment<'s> {
        let origin = |byte: usize| self.origins.get(byte).map_or(byte, |&origin| origin as usize);
        self.original.until(origin(range.end)).from(origin(range.start))
    }

    /// What was typed for a match.
    pub fn matched<R: RuleType>(&self, pair: &Pair<'_, R>) -> Fragment<'s> {
        self.typed(pair.as_span().start()..pair.as_span().end())
    }

    /// What was typed after a match, trimmed.
    pub fn after<R: RuleType>(&self, pair: &Pair<'_, R>) -> Fragment<'s> {
        self.typed(pair.as_span().end()..self.text.len()).trim()
    }
}
