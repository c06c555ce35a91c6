#![doc = include_str!("../README.md")]

mod code;
mod escape;
mod sources;
mod suggest;

pub use storyproof_story::Span;

pub use crate::{
    code::{Code, Severity},
    escape::{harmless, markup},
    sources::{MAX_FILE_BYTES, SourceFile, Sources, lines, read_bytes},
    suggest::{closest, is_near_miss},
};

/// Something wrong with a story, or worth a look.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    /// What kind of thing it is.
    pub code: Code,
    /// The code's own severity, unless opaque host code could explain the finding away.
    pub severity: Severity,
    /// What is wrong, in a writer's words.
    pub message: String,
    /// Where.
    pub span: Span,
    /// The heading, ending, rule or name that it is about.
    pub subject: String,
    /// Whether it is about one line under that heading, which reports then add to the subject.
    pub is_about_a_line: bool,
    /// The next step.
    pub help: Option<String>,
    /// Other places that play a part.
    pub related: Vec<(Span, String)>,
    /// Playthrough steps that show it.
    pub witness: Option<Vec<String>>,
    /// Whether another finding is its cause, so that a report for people can leave it out.
    pub folded: bool,
    /// Its place in an RPG Maker project, such as `map`, `event` and `page`.
    pub in_project: Vec<(&'static str, u32)>,
}

impl Diagnostic {
    /// A diagnostic at its code's own severity.
    pub fn new(code: Code, span: Span, message: impl Into<String>) -> Self {
        Self {
            code,
            severity: code.severity(),
            message: message.into(),
            span,
            subject: String::new(),
            is_about_a_line: false,
            help: None,
            related: Vec::new(),
            witness: None,
            folded: false,
            in_project: Vec::new(),
        }
    }

    /// Adds the next step.
    #[must_use]
    pub fn help(mut self, help: impl Into<String>) -> Self {
        self.help = Some(help.into());
        self
    }

    /// Makes the next step "did you mean", if there is a suggestion.
    #[must_use]
    pub fn suggest(self, name: Option<impl AsRef<str>>) -> Self {
        match name {
            Some(name) => self.help(format!("did you mean `{}`?", name.as_ref())),
            None => self,
        }
    }

    /// Names what it is about.
    #[must_use]
    pub fn about(mut self, subject: impl Into<String>) -> Self {
        self.subject = subject.into();
        self
    }

    /// Points at another place that plays a part.
    #[must_use]
    pub fn see(mut self, span: Span, label: impl Into<String>) -> Self {
        self.related.push((span, label.into()));
        self
    }
}

/// Joins names as a sentence would: "`a`, `b` and `c`". A long list is cut short.
pub fn listed(names: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    const SHOWN: usize = 12;
    let mut names: Vec<String> = names.into_iter().map(|name| format!("`{}`", name.as_ref())).collect();
    if names.len() > SHOWN {
        let rest = names.split_off(SHOWN - 1).len();
        names.push(format!("{rest} more"));
    }
    match names.split_last() {
        Some((last, rest)) if !rest.is_empty() => format!("{} and {last}", rest.join(", ")),
        _ => names.concat(),
    }
}
