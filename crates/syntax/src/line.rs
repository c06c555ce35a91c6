//! What one line is, told by how it begins.

use pest::{Parser, iterators::Pair};
use storyproof_diagnostic::Code;
use storyproof_grammar::line::{Grammar, Rule};

use crate::{Fragment, Parsed, fold, fragment::Folded};

/// A line of a script.
#[derive(Clone, Debug, PartialEq)]
#[allow(missing_docs, reason = "each variant's example shows its fields")]
pub enum Line<'s> {
    /// Dialogue or narration.
    Text,
    /// `![name](file "face") words`
    Portrait { name: Fragment<'s>, target: Fragment<'s>, words: Fragment<'s> },
    /// `1. words {#label}`
    Option { number: u32, words: Fragment<'s>, label: Option<Fragment<'s>> },
    /// `- words {#label}`
    Bullet { kind: Bullet<'s>, words: Fragment<'s>, label: Option<Fragment<'s>> },
    /// `[name]: arguments`, `[name]` or `<name@arguments>`
    Command { name: Fragment<'s>, arguments: Fragment<'s> },
    /// `<name> rest`: a command if the name is one, else text.
    Tag { name: Fragment<'s>, rest: Fragment<'s> },
    /// `[name](arguments)`
    Link { name: Fragment<'s>, arguments: Fragment<'s> },
    /// `[code] parameters`
    Raw { code: u32, parameters: Fragment<'s> },
    /// The lines between two fences, without the fence's indentation.
    Script(Vec<Fragment<'s>>),
    /// The rows of a table.
    Table(Vec<Fragment<'s>>),
}

/// What a bullet says.
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs, reason = "named as they are typed")]
pub enum Bullet<'s> {
    If(Fragment<'s>),
    ElseIf(Fragment<'s>),
    Else,
    Once,
    Loop,
    Cancel,
    Cancelled,
    Hidden,
    Win,
    Lose,
    Flee,
    Success,
    Failure,
    /// In hundredths of a percent.
    Percent(u32),
    /// `key: value`
    Property(Fragment<'s>, Fragment<'s>),
    /// Anything else, which under an option is a condition.
    Other,
}

impl Bullet<'_> {
    /// Whether lines indented under it are its script.
    pub fn takes_script(self) -> bool {
        !matches!(self, Self::Cancel | Self::Hidden | Self::Property(..) | Self::Other)
    }

    /// Whether, with no script, it could say when an option is offered.
    pub fn could_guard(self) -> bool {
        !matches!(self, Self::If(_) | Self::ElseIf(_) | Self::Else | Self::Percent(_))
    }
}

/// A line that is not plain text.
pub(crate) enum Marker<'s> {
    Heading(usize, Fragment<'s>),
    Comment,
    Break,
    Fence(Fragment<'s>),
    Table,
    Line(Parsed<Line<'s>>),
}

/// Reads a trimmed line. `None` is plain text.
pub(crate) fn marker(line: Fragment<'_>) -> Option<Marker<'_>> {
    // Most lines are prose, and their first letter tells.
    match fold(line.text.chars().next()?) {
        's' | 'S' if line.text.contains(['|', '｜']) => {}
        '#' | '0'..='9' | '-' | '*' | '+' | '_' | '=' | '!' | '[' | '<' | '>' | '|' | '`' | '~' => {}
        _ => return None,
    }
    let folded = line.folded();
    let pair = Grammar::parse(Rule::marker, &folded.text).ok()?.next()?;
    let rest = folded.after(&pair);
    Some(match pair.as_rule() {
        Rule::heading => Marker::Heading(pair.as_str().len(), without_closing_hashes(rest)),
        // A closing title mark can begin a line of prose, but never a comment.
        Rule::quote if line.text.starts_with('》') => return None,
        Rule::quote => Marker::Comment,
        Rule::divider => Marker::Break,
        Rule::fence => Marker::Fence(folded.matched(&pair)),
        Rule::table => Marker::Table,
        _ => Marker::Line(script_line(line, &folded, pair, rest)),
    })
}

fn without_closing_hashes(name: Fragment<'_>) -> Fragment<'_> {
    let open = name.text.trim_end_matches('#');
    if open.ends_with(' ') { name.part(open).trim() } else { name }
}

pub(crate) fn closes_fence(opening: Fragment<'_>, line: Fragment<'_>) -> bool {
    let mark = opening.text.chars().next().map(fold);
    line.text.chars().all(|c| Some(fold(c)) == mark) && line.text.chars().count() >= opening.text.chars().count()
}

fn script_line<'s>(
    line: Fragment<'s>,
    folded: &Folded<'s>,
    pair: Pair<'_, Rule>,
    rest: Fragment<'s>,
) -> Parsed<Line<'s>> {
    let mistake = |message: &str, help: String| Err(line.error(Code::BadSyntax, message).help(help).into());
    let as_text = || {
        format!("to show the line as text, begin it with a backslash: `\\{}`", line.text.chars().next().unwrap_or(' '))
    };
    let rule = pair.as_rule();
    let mut parts = pair.into_inner();
    let (first, second) = (parts.next().map(|part| folded.matched(&part)), parts.next());
    Ok(match (rule, first, second.as_ref().map(Pair::as_rule)) {
        (Rule::option, Some(number), _) => {
            let (words, label) = split_label(rest);
            Line::Option { number: number.number().unwrap_or(u32::MAX), words, label }
        }
        (Rule::bullet, ..) => {
            let (words, label) = split_label(rest);
            Line::Bullet { kind: bullet(words), words, label }
        }
        (Rule::portrait, Some(name), _) => Line::Portrait {
            name: name.trim(),
            target: second.map_or(rest, |target| folded.matched(&target)),
            words: rest,
        },
        (Rule::raw, Some(code), _) => Line::Raw { code: code.number().unwrap_or(u32::MAX), parameters: rest },
        (Rule::bracket, Some(name), Some(Rule::colon | Rule::EOI)) => {
            Line::Command { name: name.trim(), arguments: rest }
        }
        (Rule::bracket, Some(name), Some(Rule::open)) => match rest.strip_suffix(')') {
            Some(arguments) => Line::Link { name: name.trim(), arguments: arguments.trim() },
            None => {
                return mistake(
                    "this line should end with `)`",
                    format!("a jump is `[heading](condition)`; {}", as_text()),
                );
            }
        },
        (Rule::bracket, Some(name), _) => {
            return mistake(
                "this looks like a command with no colon",
                format!("write `[{name}]: {rest}`; {}", as_text()),
            );
        }
        (Rule::bracket, None, _) => {
            return mistake("this `[` is never closed", format!("a command is `[Name]: arguments`; {}", as_text()));
        }
        (Rule::angle, Some(name), Some(Rule::at)) => match rest.strip_suffix('>') {
            Some(arguments) => Line::Command { name: name.trim(), arguments: arguments.trim() },
            None => {
                return mistake(
                    "this line should end with `>`",
                    format!("a command is `<Name@arguments>`; {}", as_text()),
                );
            }
        },
        (Rule::angle, Some(name), _) => Line::Tag { name: name.trim(), rest },
        _ => {
            return mistake("underlining does not make a heading here", "begin the heading's own line with `#`".into());
        }
    })
}

fn bullet(words: Fragment<'_>) -> Bullet<'_> {
    let folded = words.folded();
    let Some(pair) = Grammar::parse(Rule::bullet_body, &folded.text).ok().and_then(|mut pairs| pairs.next()) else {
        return Bullet::Other;
    };
    let rest = folded.after(&pair);
    match (pair.as_rule(), pair.into_inner().next()) {
        (Rule::if_, _) => Bullet::If(rest),
        (Rule::else_if, _) => Bullet::ElseIf(rest),
        (Rule::property, Some(key)) => Bullet::Property(folded.matched(&key), rest),
        (Rule::percent, Some(share)) => {
            Bullet::Percent(crate::arguments::scaled(share.as_str(), 100).min(u32::MAX.into()) as u32)
        }
        _ => match folded.text.to_ascii_lowercase().as_str() {
            "else" => Bullet::Else,
            "once" => Bullet::Once,
            "loop" => Bullet::Loop,
            "cancel" => Bullet::Cancel,
            "cancelled" => Bullet::Cancelled,
            "hidden" => Bullet::Hidden,
            "win" => Bullet::Win,
            "lose" => Bullet::Lose,
            "flee" => Bullet::Flee,
            "success" => Bullet::Success,
            "failure" => Bullet::Failure,
            _ => Bullet::Other,
        },
    }
}

/// Splits a trailing `{#label}` from the words before it.
pub(crate) fn split_label(line: Fragment<'_>) -> (Fragment<'_>, Option<Fragment<'_>>) {
    let labelled = || {
        let open = line.strip_suffix('}')?;
        let brace = open.text.rfind(['{', '｛'])?;
        let label = open.from(brace).strip_prefix('{')?.trim().strip_prefix('#')?.unquoted();
        Some((line.part(line.text[..brace].trim_end_matches([' ', '\t', '\0'])), Some(label)))
    };
    labelled().unwrap_or((line, None))
}
