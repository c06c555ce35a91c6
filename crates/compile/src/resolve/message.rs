//! Paragraphs to messages: speakers, portraits and inline expressions.

use storyproof_diagnostic::{Code, is_near_miss};
use storyproof_story::*;
use storyproof_syntax::{
    Fragment, Line, Node, arguments, key,
    prose::{self, Prose, Run},
};

use super::{
    Resolver,
    anchor::hash,
    command::{self, Command},
    expr::Typed,
    script::Rest,
};
use crate::{
    Symbol,
    model::{Step, StepKind},
};

/// What the words before a line's colon are.
#[derive(Clone)]
pub enum Prefix {
    Speaker(Speaker),
    /// Narration, though it is much like this.
    NearMiss(String),
    Narration,
}

impl Resolver<'_> {
    /// Reads one message from the start of `rest`.
    pub(super) fn message(&mut self, rest: &mut Rest<'_, '_>) -> Option<Step> {
        let first = &rest[0];
        let mut message = Message { speaker: None, portrait: None, text: Text::default(), label: None };
        let (mut lines, mut label) = (0, None);
        while let Some(node) = rest.first().filter(|node| label.is_none() && self.is_prose(node)) {
            // A speaker with nothing said yet takes the next paragraph.
            if lines > 0 && node.after_blank {
                break;
            }
            let prose = Prose::of(node.source);
            let opening = self.opening(node, prose.words);
            if opening.is_some() && !std::ptr::eq(node, first) {
                break;
            }
            let opens = opening.is_some();
            let words = match opening {
                Some((speaker, words)) => {
                    let speaker = Some(speaker).filter(|speaker| *speaker != Speaker::Named(String::new()));
                    (message.speaker, message.portrait) = (speaker, self.portrait(node));
                    words
                }
                None => prose.words,
            };
            self.warn_of_stray_command(words);
            if !words.is_empty() || !opens {
                message.text.words.extend((lines > 0).then_some('\n'));
                self.append(words, prose::escape(prose.words).filter(|_| words == prose.words), &mut message.text);
                lines += 1;
            }
            (label, *rest) = (prose.label, &rest[1..]);
        }
        if lines == 0 {
            let mistake = first.source.error(Code::MissingScript, "this speaker says nothing");
            return self.fail(mistake.help("write the words after the name, or on the next line"));
        }
        let speaker = message.speaker.as_ref().map_or("", |speaker| self.story.speaker_name(speaker));
        let anchor = self.anchors.next(hash([speaker, ":", &message.text.words]));
        message.label = label.map(|label| self.inner_mark(MarkKind::Message, first.source, Some(label), anchor));
        Some(Step { span: first.source.span(), anchor, kind: StepKind::Say(self.story.add(message)) })
    }

    /// A command after words on the same line would be shown, and do nothing.
    fn warn_of_stray_command(&mut self, words: Fragment<'_>) {
        let mut rest = words;
        while (rest.text.contains('[') || !rest.text.is_ascii())
            && let Some((before, opened)) = rest.split_once('[')
            && let Some((name, after)) = opened.split_once(']')
        {
            let has_arguments = after.strip_prefix(':').is_some();
            let is_meant = |command| match command {
                Command::GameOver | Command::Erase | Command::Remove | Command::Stop if after.is_empty() => true,
                _ => has_arguments,
            };
            if !before.text.ends_with('\\') && command::built_in(name.trim()).is_some_and(is_meant) {
                let warning =
                    name.error(Code::NearMiss, format!("`[{name}]` is inside a message, so it is only shown"));
                self.diagnostics.push(warning.help("put a command on a line of its own"));
            }
            rest = after;
        }
    }

    /// The speaker that a line names, and the words after the name.
    fn opening<'s>(&mut self, node: &Node<'s>, line: Fragment<'s>) -> Option<(Speaker, Fragment<'s>)> {
        if let Line::Portrait { name, words, .. } = node.line {
            let speaker = self.known_speaker(name.unquoted()).unwrap_or_else(|| Speaker::Named(name.literal().into()));
            return Some((self.mentioned(name, speaker), Prose::of(words).words));
        }
        let (name, words) = prose::speaker(line).filter(|(name, _)| !name.text.contains('\\'))?;
        let prefix = self.speakers.get(name.text).cloned().unwrap_or_else(|| {
            let prefix = self.prefix(name.unquoted());
            self.speakers.insert(name.text.into(), prefix.clone());
            prefix
        });
        match prefix {
            Prefix::Speaker(speaker) => Some((self.mentioned(name, speaker), words)),
            Prefix::Narration => None,
            Prefix::NearMiss(meant) => {
                let warning =
                    name.error(Code::NearMiss, format!("nobody is called `{name}`, so this line is narration"));
                let help = format!(
                    "did you mean `{meant}`? If not, add `{name}` to `cast`, or put a backslash before the colon"
                );
                self.fail(warning.about(name.literal()).help(help))
            }
        }
    }

    fn mentioned(&self, name: Fragment<'_>, speaker: Speaker) -> Speaker {
        match speaker {
            Speaker::Body(body) => Speaker::Body(self.lookup().note(name, Symbol::Body, body)),
            Speaker::Cast(member) => Speaker::Cast(self.lookup().note(name, Symbol::Cast, member)),
            Speaker::Named(_) => speaker,
        }
    }

    fn prefix(&self, name: Fragment<'_>) -> Prefix {
        if let Some(speaker) = self.known_speaker(name) {
            return Prefix::Speaker(speaker);
        }
        if let Some(command) = command::built_in(name).filter(|command| command.changes_the_story()) {
            return Prefix::NearMiss(format!("[{command:?}]"));
        }
        let bare = name.text.trim_matches(['*', '_']);
        let known =
            self.story.bodies.iter().map(|body| &body.name).chain(self.story.cast.iter().map(|member| &member.name));
        const PREFIXES_COMPARED: usize = 2000;
        let mut known = known.take(if self.speakers.len() < PREFIXES_COMPARED { usize::MAX } else { 0 });
        known
            .find(|known| *known == bare || is_near_miss(bare, known))
            .map_or(Prefix::Narration, |meant| Prefix::NearMiss(meant.clone()))
    }

    fn known_speaker(&self, name: Fragment<'_>) -> Option<Speaker> {
        let key = key(name.text);
        let body = self.names.bodies.get(&key).copied().map(Speaker::Body);
        body.or_else(|| self.names.cast.get(&key).copied().map(Speaker::Cast))
    }

    fn portrait(&mut self, node: &Node<'_>) -> Option<Portrait> {
        let Line::Portrait { target, .. } = node.line else { return None };
        let words = self.ok(arguments::words(target))?;
        let (file, index) = match words[..] {
            [first, .., last] if last.enclosed('"').is_some() => {
                (target.between(first, words[words.len() - 2]), Some(last.unquoted()))
            }
            _ => (target, None),
        };
        let index = match index.map(|index| (index, index.number())) {
            Some((index, None)) => {
                let mistake = index.error(Code::BadArguments, format!("`{index}` is not the number of a face"));
                return self.fail(mistake.help("write `![Name](portrait.png \"2\")`, or leave the number out"));
            }
            other => other.and_then(|(_, number)| number),
        };
        Some(Portrait { file: file.unquoted().literal().into(), index }).filter(|portrait| !portrait.file.is_empty())
    }

    /// Adds a line's words to `text`, dropping the backslash at byte `escape`.
    pub(super) fn append(&mut self, mut words: Fragment<'_>, escape: Option<usize>, text: &mut Text) {
        if let Some(backslash) = escape.filter(|&backslash| !words.text[backslash + 1..].starts_with('`')) {
            text.words.push_str(&words.until(backslash).literal());
            words = words.from(backslash + 1);
        }
        prose::runs(words, |run| match run {
            Run::Words(words) => text.words.push_str(&words.literal()),
            Run::Expression(source) => {
                let before = self.diagnostics.len();
                text.inserts.extend(self.insert(source).map(|insert| (text.words.len() as u32, insert)));
                for mistake in
                    self.diagnostics[before..].iter_mut().filter(|mistake| mistake.code == Code::BadExpression)
                {
                    mistake.help = Some(
                        "backticks in text enclose an expression; put a backslash before one that is only a backtick"
                            .into(),
                    );
                }
            }
            Run::Unpaired(rest) => {
                if rest.text[1..]
                    .starts_with(|c: char| c.is_ascii_alphabetic() || c == '$' || c.is_alphabetic() && c > '\u{3400}')
                {
                    let warning =
                        rest.until(1).error(Code::NearMiss, "this backtick has no partner, so it is shown as it is");
                    self.diagnostics
                        .push(warning.help("close the expression with another, or put a backslash before this one"));
                }
                text.words.push_str(&rest.literal());
            }
        });
    }

    fn insert(&mut self, source: Fragment<'_>) -> Option<Insert> {
        Some(match self.expression(source)? {
            Typed::Truth(truth) => Insert::Truth(truth),
            Typed::Number(number) | Typed::Count(number) => Insert::Number(number),
            Typed::Words(variable) => Insert::Words(variable),
            Typed::Host => Insert::Host(source.literal().into()),
        })
    }
}
