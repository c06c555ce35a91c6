//! Text with its inline expressions filled in, without allocating.

use core::fmt;

use storyproof_story::{Insert, Story, Text};

use crate::State;

/// The words of a message or an option. `to_string()` gives them whole.
#[derive(Clone, Copy)]
pub struct Words<'a> {
    pub(crate) story: &'a Story,
    pub(crate) state: &'a State,
    pub(crate) text: &'a Text,
}

/// A run of [`Words`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Piece<'a> {
    /// Words to show as they are.
    Text(&'a str),
    /// The value of a numeric expression.
    Number(i64),
    /// The value of a condition.
    Truth(bool),
    /// Host code, for the host to evaluate. `Display` shows it between backticks.
    Host(&'a str),
}

impl<'a> Words<'a> {
    /// The words run by run, for a host that formats values or evaluates its own code.
    pub fn pieces(self) -> impl Iterator<Item = Piece<'a>> {
        let Text { words, inserts } = self.text;
        let mut shown = 0;
        let filled = inserts.iter().flat_map(move |(offset, insert)| {
            let before = &words[core::mem::replace(&mut shown, *offset as usize)..*offset as usize];
            [Piece::Text(before), self.fill(insert)]
        });
        let rest = &words[inserts.last().map_or(0, |insert| insert.0 as usize)..];
        filled.chain([Piece::Text(rest)]).filter(|piece| *piece != Piece::Text(""))
    }

    fn fill(self, insert: &'a Insert) -> Piece<'a> {
        // The script has evaluated whatever could fault before it got here.
        let value = |expr| self.state.read(self.story, |reader| reader.value(expr)).unwrap_or(0);
        match insert {
            Insert::Number(expr) => Piece::Number(value(*expr)),
            Insert::Truth(expr) => Piece::Truth(value(*expr) != 0),
            Insert::Words(variable) => Piece::Text(self.state.text(self.story, *variable)),
            Insert::Host(code) => Piece::Host(code),
        }
    }
}

impl fmt::Display for Words<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.text.inserts.is_empty() {
            return f.write_str(&self.text.words);
        }
        self.pieces().try_for_each(|piece| match piece {
            Piece::Text(text) => f.write_str(text),
            Piece::Number(number) => write!(f, "{number}"),
            Piece::Truth(truth) => write!(f, "{truth}"),
            Piece::Host(code) => write!(f, "`{code}`"),
        })
    }
}

impl fmt::Debug for Words<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "\"{self}\"")
    }
}
