//! Keeps a writer's text from being obeyed by whatever shows it.

use std::borrow::Cow;

/// `text` with the characters that a terminal or a CI log would obey replaced by pictures of them.
pub fn harmless(text: &str) -> Cow<'_, str> {
    let is_harmful = |c: char| {
        c.is_control()
            || matches!(c, '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}' | '\u{2028}' | '\u{2029}' | '\u{FFFE}' | '\u{FFFF}')
    };
    let picture = |c: char| match c {
        '\t' => c,
        '\0'..='\x1F' => char::from_u32(0x2400 + c as u32).unwrap_or(c),
        _ if is_harmful(c) => char::REPLACEMENT_CHARACTER,
        _ => c,
    };
    if text.contains(is_harmful) { text.chars().map(picture).collect::<String>().into() } else { text.into() }
}

/// One line of text for XML or HTML, between tags or in double quotes.
pub fn markup(text: &str) -> String {
    harmless(text).replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}
