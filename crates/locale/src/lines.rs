//! The text of a story as a translator sees it, and the way back.

use foldhash::HashSet;
use storyproof_story::*;
use storyproof_syntax::{
    Fragment, composed, fold,
    prose::{Run, runs},
};

/// Parts a context's place from its speaker.
pub const BETWEEN: &str = " | ";

pub struct Line {
    /// `Body.heading | speaker`.
    pub context: String,
    /// The words, with each inline expression in backticks.
    pub source: String,
    pub span: Span,
    target: Target,
}

enum Target {
    Message(MessageId),
    Option(ChoiceId, usize),
    /// The name of this message's speaker.
    Name(MessageId),
}

fn spell(story: &Story, insert: &Insert) -> String {
    match insert {
        Insert::Number(expr) | Insert::Truth(expr) => story.spell(*expr),
        Insert::Words(variable) => story[*variable].name.clone(),
        Insert::Host(code) => code.clone(),
    }
}

fn source(story: &Story, text: &Text) -> String {
    let (mut source, mut copied) = (String::with_capacity(text.words.len()), 0);
    for (at, insert) in &text.inserts {
        source += &format!("{}`{}`", text.words[copied..*at as usize].replace('`', "\\`"), spell(story, insert));
        copied = *at as usize;
    }
    source + &text.words[copied..].replace('`', "\\`")
}

/// Every message, option and speaker's name, in world order.
pub fn of(story: &Story) -> Vec<Line> {
    let (mut lines, mut named) = (Vec::new(), HashSet::default());
    for (pc, instr) in story.rows::<Pc>().filter(|(pc, _)| !story.site(*pc).recap) {
        let span = story.site(pc).span;
        let context = |speaker: &str| [&story.full_name(story.heading_at(pc)), BETWEEN, speaker].concat();
        match *instr {
            Instr::Say(id) => {
                let speaker = story[id].speaker.as_ref();
                let name = speaker.map(|speaker| story.speaker_name(speaker));
                let owner = match speaker {
                    Some(Speaker::Body(body)) => (0, body.0),
                    Some(Speaker::Cast(member)) => (1, member.0),
                    _ => (2, id.0),
                };
                let name_line = |name: &str| Line {
                    context: "speaker".into(),
                    source: name.into(),
                    span,
                    target: Target::Name(id),
                };
                lines.extend(name.filter(|_| named.insert(owner)).map(name_line));
                lines.push(Line {
                    context: context(name.unwrap_or("narration")),
                    source: source(story, &story[id].text),
                    span,
                    target: Target::Message(id),
                });
            }
            Instr::Choose(id) => lines.extend(story[id].options.iter().enumerate().map(|(position, option)| Line {
                context: context("option"),
                source: source(story, &option.text),
                span: story[option.mark].span,
                target: Target::Option(id, position),
            })),
            _ => {}
        }
    }
    let comparable = |line: Line| Line { context: composed(line.context), source: composed(line.source), ..line };
    lines.into_iter().filter(|line| !line.source.is_empty()).map(comparable).collect()
}

impl Line {
    /// A translation as text to show. It must have the expressions that the source has, so that it can neither add a
    /// division by zero nor take one away.
    pub fn read(&self, story: &Story, translation: &str) -> Result<Text, String> {
        let original = match self.target {
            Target::Message(id) => &story[id].text,
            Target::Option(id, position) => &story[id].options[position].text,
            Target::Name(_) => return Ok(Text { words: translation.into(), inserts: Vec::new() }),
        };
        let bare = |text: &str| composed(text.chars().map(fold).filter(|c| !c.is_whitespace()).collect());
        let known: Vec<_> = original.inserts.iter().map(|(_, insert)| (spell(story, insert), insert)).collect();
        let (mut text, mut used, mut stray) = (Text::default(), Vec::new(), None);
        runs(Fragment::file(0, translation), |run| match run {
            Run::Words(words) | Run::Unpaired(words) => text.words += words.text,
            Run::Expression(typed) => match known.iter().find(|(spelling, _)| bare(spelling) == bare(typed.text)) {
                Some((spelling, insert)) => {
                    text.inserts.push((text.words.len() as u32, (*insert).clone()));
                    used.push(spelling);
                }
                None => stray = Some(typed),
            },
        });
        match (stray, known.iter().find(|(spelling, _)| !used.contains(&spelling))) {
            (Some(typed), _) => Err(format!("this translation shows `{typed}`, which its source does not")),
            (_, Some((spelling, _))) => Err(format!("this translation leaves out `{spelling}`")),
            _ => Ok(text),
        }
    }

    pub fn put(&self, story: &mut Story, text: Text) {
        match self.target {
            Target::Message(id) => story[id].text = text,
            Target::Option(id, position) => story[id].options[position].text = text,
            Target::Name(id) => match story[id].speaker {
                Some(Speaker::Body(body)) => story[body].shown_name = Some(text.words),
                Some(Speaker::Cast(member)) => story[member].name = text.words,
                _ => story[id].speaker = Some(Speaker::Named(text.words)),
            },
        }
    }
}
