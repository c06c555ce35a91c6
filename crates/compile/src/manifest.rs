//! `world.ron` as it is written.

use std::{borrow::Cow, fmt, marker::PhantomData};

use ron::{Error, extensions::Extensions};
use serde::{
    Deserialize, Deserializer,
    de::{MapAccess, Visitor},
};
use storyproof_diagnostic::{Code, closest, listed};
use storyproof_story::HostChange;
use storyproof_syntax::{Fragment, Parsed, fold};

#[derive(Default, Deserialize)]
#[serde(rename = "World", default, deny_unknown_fields, bound(deserialize = "'de: 's"))]
pub struct Manifest<'s> {
    pub title: String,
    pub scenes: Vec<Word<'s>>,
    pub chapters: Vec<Chapter<'s>>,
    pub paths: Vec<(Word<'s>, Word<'s>)>,
    pub gates: Vec<Gate<'s>>,
    pub cast: Vec<Word<'s>>,
    pub variables: Named<'s, Variable>,
    pub items: Named<'s, Item>,
    pub endings: Vec<Word<'s>>,
    pub commands: Vec<Word<'s>>,
    pub entries: Vec<Word<'s>>,
    pub rules: Vec<Rule<'s>>,
    pub assume: Vec<Word<'s>>,
    pub actors: Named<'s, Actor>,
    pub maps: Named<'s, u32>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Actor {
    pub id: Option<u32>,
    pub joined: bool,
    pub level: Option<i32>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, bound(deserialize = "'de: 's"))]
pub struct Chapter<'s> {
    pub name: Word<'s>,
    #[serde(default)]
    pub scenes: Vec<Word<'s>>,
    #[serde(default)]
    pub variables: Named<'s, Variable>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, bound(deserialize = "'de: 's"))]
pub struct Gate<'s> {
    pub from: Word<'s>,
    pub to: Word<'s>,
    pub needs: Option<Word<'s>>,
    #[serde(default)]
    pub one_way: bool,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub enum Variable {
    Flag { start: Option<bool>, host: Option<HostChange>, id: Option<u32> },
    Int { start: Option<i32>, min: Option<i32>, max: Option<i32>, host: Option<HostChange>, id: Option<u32> },
    Text { start: Option<String> },
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Item {
    pub start: i32,
    pub max: Option<i32>,
    pub price: Option<u32>,
    pub host: Option<HostChange>,
    pub id: Option<u32>,
    pub kind: ItemKind,
}

#[derive(Clone, Copy, Default, Deserialize)]
pub enum ItemKind {
    #[default]
    Item,
    Weapon,
    Armor,
}

#[derive(Deserialize)]
#[serde(bound(deserialize = "'de: 's"))]
pub enum Rule<'s> {
    Never(Word<'s>),
    Possible(Word<'s>),
    AlwaysPossible(Word<'s>),
}

/// A string that, unless it has escapes, is a slice of the file and so knows where it stands.
#[derive(Deserialize)]
#[serde(transparent)]
pub struct Word<'s>(#[serde(borrow)] Cow<'s, str>);

impl Word<'_> {
    /// The string as a fragment of `file`, the manifest that it was read from.
    pub fn within<'a>(&'a self, file: Fragment<'a>) -> Fragment<'a> {
        match &self.0 {
            Cow::Borrowed(text) => file.part(text),
            Cow::Owned(text) => {
                let before_escapes = text.split(['"', '\\', '\n']).next().unwrap_or_default();
                let found =
                    file.text.find(&format!("{text:?}")).or_else(|| file.text.find(&format!("\"{before_escapes}")));
                Fragment { text, file: file.file, start: found.map_or(0, |quote| quote as u32 + 1) }
            }
        }
    }
}

/// A map that keeps its order, and keeps a repeated name for the compiler to report.
pub struct Named<'s, T>(pub Vec<(Word<'s>, T)>);

impl<T> Default for Named<'_, T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<'de: 's, 's, T: Deserialize<'de>> Deserialize<'de> for Named<'s, T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Entries<'s, T>(PhantomData<Named<'s, T>>);
        impl<'de: 's, 's, T: Deserialize<'de>> Visitor<'de> for Entries<'s, T> {
            type Value = Named<'s, T>;
            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("names with their declarations")
            }
            fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
                std::iter::from_fn(|| map.next_entry().transpose()).collect::<Result<_, _>>().map(Named)
            }
        }
        deserializer.deserialize_map(Entries(PhantomData))
    }
}

impl<'s> Manifest<'s> {
    pub fn parse(file: Fragment<'s>) -> Parsed<Self> {
        read_ron(file, r#"World(scenes: ["inn"], variables: {"trust": Int(max: 5)}, endings: ["home"])"#)
    }
}

/// Reads a manifest, and says what is wrong with it in a writer's words. `example` shows what one looks like.
pub fn read_ron<'s, T: Deserialize<'s> + Default>(file: Fragment<'s>, example: &str) -> Parsed<T> {
    if file.trim().is_empty() {
        return Ok(T::default());
    }
    let options = ron::Options::default().with_default_extension(Extensions::IMPLICIT_SOME);
    options.from_str(file.text).map_err(|error| {
        let byte = |at: ron::error::Position| {
            let line: usize = file.text.split_inclusive('\n').take(at.line - 1).map(str::len).sum();
            line + file.text[line..].chars().take(at.col - 1).map(char::len_utf8).sum::<usize>()
        };
        let (start, end) = (byte(error.span.start), byte(error.span.end));
        explain(&error.code, file.until(end).from(start.min(end)).trim(), file.from(end), example).into()
    })
}

fn explain(error: &Error, place: Fragment<'_>, rest: Fragment<'_>, example: &str) -> storyproof_diagnostic::Diagnostic {
    let next = rest.text.chars().next().map(|c| (c, rest.until(c.len_utf8())));
    let mistake = |message: String| {
        next.filter(|_| place.is_empty()).map_or(place, |next| next.1).error(Code::BadManifest, message)
    };
    match (error, next) {
        (Error::NoSuchStructField { expected, found, .. } | Error::NoSuchEnumVariant { expected, found, .. }, _) => {
            mistake(format!("the manifest has no `{found}` here"))
                .help(format!("it has {}", listed(*expected)))
                .suggest(closest(found, *expected))
        }
        (_, Some((c, typed))) if fold(c) != c || c == '、' => {
            let plain = if c == '、' { ',' } else { fold(c) };
            typed
                .error(Code::BadManifest, format!("the manifest cannot use `{c}`"))
                .help(format!("type the plain `{plain}`"))
        }
        (Error::ExpectedString, _) => {
            mistake("a name or a condition is expected here".into()).help("put it in double quotes")
        }
        (Error::ExpectedComma, _) => {
            mistake("a comma or a closing bracket is missing before this".into()).help("add it")
        }
        (Error::ExpectedStructLike, _) => {
            mistake("brackets are missing here".into()).help("write `Flag()`, `Int()` or `Item()`")
        }
        _ => mistake(format!("the manifest cannot be read: {error}")).help(format!("a manifest looks like {example}")),
    }
}
