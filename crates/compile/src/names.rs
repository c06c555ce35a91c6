//! Finds a story's things by any spelling of their names.

use foldhash::HashMap;
use storyproof_diagnostic::{Code, Diagnostic, closest, listed};
use storyproof_story::*;
use storyproof_syntax::{Fragment, Parsed, fold, key};

use crate::mentions::{Mentions, Symbol};

/// Every declared name, by its [`key`].
#[derive(Clone, Debug, Default)]
pub struct Names {
    pub(crate) bodies: HashMap<String, BodyId>,
    pub(crate) marks: HashMap<(BodyId, String), MarkId>,
    /// Two chapters may each have a variable of one name.
    pub(crate) variables: HashMap<String, Vec<VariableId>>,
    pub(crate) numbered: HashMap<Numbered, VariableId>,
    pub(crate) scenes: HashMap<String, SceneId>,
    pub(crate) chapters: HashMap<String, ChapterId>,
    pub(crate) endings: HashMap<String, EndingId>,
    pub(crate) cast: HashMap<String, CastId>,
    pub(crate) commands: HashMap<String, CommandId>,
    pub(crate) mentions: Mentions,
}

/// Looks names up, and explains the ones that it cannot find.
#[derive(Clone, Copy)]
pub struct Lookup<'w> {
    pub(crate) story: &'w Story,
    pub(crate) names: &'w Names,
    /// Comparing with every known name is slow, so a flood of mistakes goes without suggestions.
    pub(crate) suggests: bool,
}

pub(crate) fn name_key(name: Fragment<'_>) -> String {
    key(name.unquoted().text)
}

impl crate::World {
    /// Looks up the world's names.
    pub fn lookup(&self) -> Lookup<'_> {
        Lookup { story: &self.story, names: &self.names, suggests: true }
    }
}

impl Lookup<'_> {
    fn unknown<S: AsRef<str>>(
        self,
        name: Fragment<'_>,
        what: &str,
        help: &str,
        known: impl Iterator<Item = S>,
    ) -> Box<Diagnostic> {
        let name = name.unquoted();
        let message = if name.is_empty() {
            format!("the name of the {what} is missing")
        } else {
            format!("no {what} is called `{name}`")
        };
        let suggestion = self.suggests.then(|| closest(&name.literal(), known)).flatten();
        name.error(Code::UnknownName, message).about(name.literal()).help(help).suggest(suggestion).into()
    }

    /// The body with this name.
    pub fn body(self, name: Fragment<'_>) -> Parsed<BodyId> {
        let known = self.story.bodies.iter().map(|body| &body.name);
        let unknown = || self.unknown(name, "body", "a body is a `#` heading", known);
        self.names.bodies.get(&name_key(name)).map(|&id| self.note(name, Symbol::Body, id)).ok_or_else(unknown)
    }

    /// The scene with this name.
    pub fn scene(self, name: Fragment<'_>) -> Parsed<SceneId> {
        let known = self.story.scenes.iter().map(|scene| &scene.name);
        let unknown = || self.unknown(name, "scene", "add it to `scenes` in world.ron", known);
        self.names.scenes.get(&name_key(name)).map(|&id| self.note(name, Symbol::Scene, id)).ok_or_else(unknown)
    }

    /// The chapter with this name.
    pub fn chapter(self, name: Fragment<'_>) -> Parsed<ChapterId> {
        let known = self.story.chapters.iter().map(|chapter| &chapter.name);
        let unknown = || self.unknown(name, "chapter", "add it to `chapters` in world.ron", known);
        self.names.chapters.get(&name_key(name)).map(|&id| self.note(name, Symbol::Chapter, id)).ok_or_else(unknown)
    }

    /// The ending with this name.
    pub fn ending(self, name: Fragment<'_>) -> Parsed<EndingId> {
        let known = self.story.endings.iter().map(|ending| &ending.name);
        let unknown = || self.unknown(name, "ending", "add it to `endings` in world.ron", known);
        self.names.endings.get(&name_key(name)).map(|&id| self.note(name, Symbol::Ending, id)).ok_or_else(unknown)
    }

    /// The variables and items with this name: one, or one for each chapter that declares it.
    pub fn variables(self, name: Fragment<'_>) -> Parsed<Vec<VariableId>> {
        let known = self.story.variables.iter().map(|variable| &variable.name);
        let unknown = || self.unknown(name, "variable or item", "add it to `variables` or `items` in world.ron", known);
        self.names.variables.get(&name_key(name)).cloned().ok_or_else(unknown)
    }

    /// The variable or item with this name; of several, the one of `chapter`.
    pub fn variable(self, name: Fragment<'_>, chapter: Option<ChapterId>) -> Parsed<VariableId> {
        let found = match self.variables(name)?[..] {
            [only] => Ok(only),
            ref several => {
                several.iter().copied().find(|&variable| self.story[variable].chapter == chapter).ok_or_else(|| {
                    let chapters = several.iter().filter_map(|&variable| self.story[variable].chapter);
                    let chapters = listed(chapters.map(|chapter| &self.story[chapter].name));
                    let message =
                        format!("`{name}` is a variable of the chapters {chapters}, and could mean any of them here");
                    name.error(Code::WrongChapter, message).help("give them different names").into()
                })
            }
        };
        found.map(|id| self.note(name, Symbol::Variable, id))
    }

    pub(crate) fn note<T: Copy>(self, name: Fragment<'_>, symbol: fn(T) -> Symbol, id: T) -> T {
        self.names.mentions.note(name, symbol, id)
    }

    pub(crate) fn own_mark(self, body: BodyId, name: Fragment<'_>) -> Option<MarkId> {
        self.names.marks.get(&(body, name_key(name))).map(|&id| self.note(name, Symbol::Mark, id))
    }

    /// Each way to read a reference as `Body.heading`. Names may have dots of their own.
    fn splits<'s>(self, reference: Fragment<'s>) -> impl Iterator<Item = (Fragment<'s>, Fragment<'s>)> {
        const MOST_DOTS: usize = 16;
        let dots = reference.text.match_indices(|c| matches!(fold(c), '.' | '。')).take(MOST_DOTS);
        dots.map(move |(at, dot)| (reference.until(at), reference.from(at + dot.len())))
    }

    pub(crate) fn find_mark(self, reference: Fragment<'_>, within: Option<BodyId>) -> Option<MarkId> {
        within.and_then(|body| self.own_mark(body, reference)).or_else(|| {
            let mut splits = self.splits(reference.unquoted());
            splits.find_map(|(body, name)| {
                let mark = self.own_mark(*self.names.bodies.get(&name_key(body))?, name)?;
                self.note(body, Symbol::Body, self.story[mark].body);
                Some(mark)
            })
        })
    }

    /// The heading or label that `Body.heading` names. The headings of `within` need no prefix.
    pub fn mark(self, reference: Fragment<'_>, within: Option<BodyId>) -> Parsed<MarkId> {
        self.find_mark(reference, within).ok_or_else(|| self.unknown_mark(reference.unquoted(), within))
    }

    fn unknown_mark(self, reference: Fragment<'_>, within: Option<BodyId>) -> Box<Diagnostic> {
        let story = self.story;
        let named = || {
            story.rows::<MarkId>().filter(|(_, mark)| !mark.name.is_empty()).take(if self.suggests {
                usize::MAX
            } else {
                0
            })
        };
        let names_of = |body| named().filter(move |(_, mark)| mark.body == body).map(|(_, mark)| &mark.name);
        let body_called = |name| self.names.bodies.get(&name_key(name)).copied();
        let among = |body: BodyId, name| {
            let help = match listed(names_of(body)) {
                headings if headings.is_empty() => "a heading begins with `##` or `###`".into(),
                headings => format!("`{}` has {headings}", story[body].name),
            };
            self.unknown(name, &format!("heading of `{}`", story[body].name), &help, names_of(body))
        };
        if let Some((body, name)) = self.splits(reference).find_map(|(body, name)| Some((body_called(body)?, name))) {
            return among(body, name);
        }
        if let Some(Err(mistake)) = self.splits(reference).next().map(|(body, _)| self.body(body)) {
            return mistake;
        }
        let typed = name_key(reference);
        let elsewhere = named().find(|(_, mark)| key(&mark.name) == typed || Some(mark.body) == body_called(reference));
        let mistake = match within {
            _ if typed.starts_with("not ") => {
                let help = "an `after` cannot say `not`; use `when: not seen(...)`";
                return self.unknown(reference, "heading", help, std::iter::empty::<&str>());
            }
            Some(body) => among(body, reference),
            None => self.unknown(reference, "heading", "write it as `Body.heading`", std::iter::empty::<&str>()),
        };
        mistake.suggest(elsewhere.map(|(mark, _)| story.full_name(mark))).into()
    }
}
