//! The model's text as it is put together: conditions, and lines that know what they stand for.

use storyproof_project::Place;

use crate::{doubt::Doubt, program::Origin};

/// A condition, with what is known of it folded in.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Condition {
    Known(bool),
    Text(String),
}

use Condition::{Known, Text};

impl Condition {
    pub fn all(parts: impl IntoIterator<Item = Self>) -> Self {
        Self::join(parts, true)
    }

    pub fn any(parts: impl IntoIterator<Item = Self>) -> Self {
        Self::join(parts, false)
    }

    fn join(parts: impl IntoIterator<Item = Self>, needs_all: bool) -> Self {
        let mut texts = Vec::new();
        for part in parts {
            match part {
                Known(truth) if truth != needs_all => return Known(truth),
                Text(text) if !texts.contains(&text) => texts.push(text),
                _ => {}
            }
        }
        match texts.len() {
            0 => Known(needs_all),
            1 => Text(texts.concat()),
            _ => Text(format!("({})", texts.join(if needs_all { " and " } else { " or " }))),
        }
    }

    pub fn text(&self) -> &str {
        match self {
            Known(true) => "true",
            Known(false) => "false",
            Text(text) => text,
        }
    }
}

impl std::ops::Not for Condition {
    type Output = Self;

    fn not(self) -> Self {
        match self {
            Known(truth) => Known(!truth),
            Text(text) => Text(text.strip_prefix("not ").map_or_else(|| format!("not {text}"), str::to_owned)),
        }
    }
}

/// A page, a common event, or the branch that one of their rows opens.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Content {
    pub place: Place,
    pub branch: Option<u32>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Words {
    Plain(String),
    /// Calls the passage with this number.
    Call(usize),
    /// Goes on at the block of this passage that starts at this row.
    Jump(usize),
    Stop,
}

/// What a line of the model stands for.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Note {
    pub origin: Option<Origin>,
    /// What a play has reached when it enters the line.
    pub content: Option<Content>,
    /// What a play relies on when it enters the line.
    pub doubt: Option<Doubt>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Line {
    pub depth: u16,
    pub words: Words,
    pub note: Note,
    /// Whether it can change the state, or where the script goes.
    pub acts: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Script(pub Vec<Line>);

/// A script, and the blocks that it jumps to by the rows at which they start.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Passage {
    pub start: Script,
    pub blocks: Vec<(usize, Script)>,
}

impl Script {
    pub fn acts(&self) -> bool {
        self.0.iter().any(|line| line.acts)
    }

    pub fn push(&mut self, words: Words, acts: bool) {
        self.0.push(Line { depth: 0, words, note: Note::default(), acts });
    }

    pub fn act(&mut self, text: impl Into<String>) {
        self.push(Words::Plain(text.into()), true);
    }

    pub fn append(&mut self, other: Self) {
        let is_an_assignment = |line: &Line| matches!(&line.words, Words::Plain(text) if text.ends_with("\" = true"));
        let repeats = matches!((self.0.last(), &other.0[..]), (Some(last), [only]) if last.depth == 0 && last.words == only.words && is_an_assignment(only));
        self.0.extend(other.0.into_iter().filter(|_| !repeats));
    }

    /// A bullet or an option, with a script under it.
    pub fn nest(&mut self, text: String, note: Note, inside: Self) {
        self.0.push(Line { depth: 0, words: Words::Plain(text), note, acts: false });
        let inside = if inside.0.is_empty() {
            vec![Line { depth: 0, words: Words::Plain("[Pass]".into()), note: Note::default(), acts: false }]
        } else {
            inside.0
        };
        self.0.extend(inside.into_iter().map(|line| Line { depth: line.depth + 1, ..line }));
    }

    /// A line that does nothing but be entered, so that a play that passes it can be told from one that does not.
    pub fn beacon(&mut self, note: Note) {
        if note.content.is_some() || note.doubt.is_some() {
            self.nest("- if true".into(), note, Self::default());
        }
    }

    pub fn reaches(&mut self, place: Place) {
        self.beacon(Note {
            origin: Some(Origin { place, row: 0 }),
            content: Some(Content { place, branch: None }),
            doubt: None,
        });
    }

    pub fn relies_on(&mut self, doubt: Doubt) {
        self.beacon(Note { doubt: Some(doubt), ..Note::default() });
    }

    pub fn relies_first_on(&mut self, doubt: Doubt) {
        let rest = std::mem::take(self);
        self.relies_on(doubt);
        self.append(rest);
    }

    pub fn when(&mut self, condition: Condition, inside: Self) {
        match condition {
            Known(true) => self.append(inside),
            Text(text) if !inside.0.is_empty() => self.nest(format!("- if {text}"), Note::default(), inside),
            _ => {}
        }
    }

    /// Any one of these, as chance has it.
    pub fn fork(&mut self, ways: Vec<(Note, Self)>) {
        const MOST_WAYS: usize = 1000;
        // Where no way does anything, a play may as well go down each in turn.
        if ways.len() == 1 || !ways.iter().any(|(_, script)| script.acts()) {
            for (note, script) in ways {
                self.beacon(Note { doubt: note.doubt.filter(|_| script.acts()), ..note });
                self.append(script);
            }
            return;
        }
        let mut ways = ways;
        if ways.len() > MOST_WAYS {
            let mut rest = Self::default();
            rest.fork(ways.split_off(MOST_WAYS - 1));
            ways.push((Note::default(), rest));
        }
        self.push(Words::Plain("[Random]".into()), false);
        let count = ways.len();
        for (position, (note, script)) in ways.into_iter().enumerate() {
            let share = 10_000 / count + usize::from(position < 10_000 % count);
            self.nest(format!("- {}.{:02}%", share / 100, share % 100), note, script);
        }
    }

    /// Any one of these, where the game may not really allow each.
    pub fn guess(&mut self, doubt: &Doubt, ways: impl IntoIterator<Item = Self>) {
        let ways: Vec<_> = ways.into_iter().collect();
        let note = Note { doubt: (ways.len() > 1).then(|| doubt.clone()), ..Note::default() };
        self.fork(ways.into_iter().map(|script| (note.clone(), script)).collect());
    }

    /// The `usual` way, or another that the game may not really allow.
    pub fn unless(&mut self, doubt: Doubt, usual: Self, other: Self) {
        self.fork(vec![(Note::default(), usual), (Note { doubt: Some(doubt), ..Note::default() }, other)]);
    }

    /// A list for the player to choose from.
    pub fn offer(&mut self, options: Vec<(String, Note, Self)>) {
        self.act("");
        for (number, (words, note, script)) in (1..).zip(options) {
            self.nest(
                format!("{number}. {}", Some(plain(&words)).filter(|words| !words.is_empty()).unwrap_or("that".into())),
                note,
                script,
            );
        }
    }

    /// Says where the lines that do not know yet are from.
    pub fn come_from(&mut self, first: usize, origin: Origin) {
        self.0[first..].iter_mut().for_each(|line| _ = line.note.origin.get_or_insert(origin));
    }
}

impl From<String> for Script {
    fn from(line: String) -> Self {
        let mut script = Self::default();
        script.act(line);
        script
    }
}

/// An editor's name with only what every part of the language can spell.
pub fn plain(name: &str) -> String {
    const LONGEST: usize = 40;
    let name = storyproof_name::composed(name.into());
    let words = name.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join(" ").chars().take(LONGEST).collect::<String>().trim_end().into()
}
