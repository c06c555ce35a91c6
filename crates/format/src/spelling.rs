//! Spells a line's syntax in plain ASCII. What a player or the host reads is left as typed.

use storyproof_syntax::{Bullet, Fragment, Line, Node, fold};

/// The commands whose arguments are all syntax, names and quoted text.
const LOGICAL: [&str; 10] = ["Set", "Give", "Take", "QTE", "Sleep", "Wait", "SelfSwitch", "Move", "Moves", "Balloon"];

/// Folds punctuation and digits, but not within quotes, nor the brackets that titles are written in, nor host code.
fn plain(text: &str) -> String {
    let mut is_quoted = false;
    let letter = |c: char| {
        is_quoted ^= fold(c) == '"';
        if fold(c) == '"' || !(is_quoted || c.is_alphabetic() || "《》【】".contains(c)) { fold(c) } else { c }
    };
    if text.contains('$') { text.into() } else { text.chars().map(letter).collect() }
}

fn marks(text: &str) -> String {
    text.chars().map(fold).filter(|c| !c.is_whitespace()).collect()
}

/// An option, a bullet, a command or a jump.
pub fn of(node: &Node<'_>) -> String {
    let source = node.source;
    let end = |part: Fragment<'_>| (part.start - source.start) as usize + part.text.len();
    let before = |part: Fragment<'_>| &source.text[..(part.start - source.start) as usize];
    let between = |first, second| before(second).get(end(first)..).unwrap_or_default();
    let label = |words| plain(source.text[end(words)..].trim());
    let parts = match node.line {
        Line::Option { number, words, .. } => [format!("{number}."), words.text.into(), label(words)],
        Line::Bullet { kind: Bullet::Property(key, value), words, .. } => {
            let is_a_condition = ["after", "when", "needs"].iter().any(|name| key.is(name));
            [format!("- {key}:"), if is_a_condition { plain(value.text) } else { value.text.into() }, label(words)]
        }
        Line::Bullet { words, .. } => ["-".into(), plain(words.text), label(words)],
        Line::Command { name, arguments } | Line::Link { name, arguments } => {
            let is_logical = match node.line {
                Line::Link { .. } => !name.text.starts_with(|c: char| c.is_ascii_uppercase()),
                _ => LOGICAL.iter().any(|command| name.is(command)),
            };
            let opening = format!("{}{}{}", marks(before(name)), name.text, marks(between(name, arguments)));
            let rest = if is_logical { plain(arguments.text) } else { arguments.text.into() }
                + &marks(&source.text[end(arguments)..]);
            if opening.ends_with(':') { [opening, rest, String::new()] } else { return opening + &rest }
        }
        _ => return source.text.into(),
    };
    parts.iter().map(String::as_str).filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" ")
}
