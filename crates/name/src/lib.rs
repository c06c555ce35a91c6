#![doc = include_str!("../README.md")]

use caseless::Caseless;
use unicode_normalization::UnicodeNormalization;

/// Stands where the bytes of an HTML comment were.
pub const BLANKED: char = '\0';

/// The ASCII that a character reads as outside message text.
#[inline]
pub fn fold(c: char) -> char {
    match c {
        '\0'..='\x7F' => c,
        '！'..='～' => char::from((c as u32 - 0xFEE0) as u8),
        '\u{3000}' | '\u{A0}' => ' ',
        '【' => '[',
        '】' => ']',
        '“' | '”' => '"',
        '《' => '<',
        '》' => '>',
        _ => c,
    }
}

/// Whether a character shows nothing.
pub fn is_blank(c: char) -> bool {
    c.is_whitespace() || matches!(c, BLANKED | '\u{FEFF}' | '\u{200B}')
}

/// The form in which names are compared: NFKC, case folded, with space, `_` and `-` alike.
pub fn key(name: &str) -> String {
    // Plain ideographs are their own normal form, and most names that are not ASCII are made of them.
    if name.chars().all(|c| c.is_ascii() || ('\u{4E00}'..='\u{9FFF}').contains(&c)) {
        return spaced(name.chars().map(|c| c.to_ascii_lowercase()), name.len());
    }
    let plain = |c| if matches!(c, '‘' | '’') { '\'' } else { fold(c) };
    spaced(name.nfkc().default_case_fold().nfkc().map(plain), name.len())
}

/// Text with its accents joined to their letters, as most keyboards type them, so that it can be compared.
pub fn composed(text: String) -> String {
    if text.is_ascii() || unicode_normalization::is_nfc(&text) { text } else { text.nfc().collect() }
}

fn spaced(letters: impl Iterator<Item = char>, capacity: usize) -> String {
    let (mut key, mut gap) = (String::with_capacity(capacity), false);
    for c in letters.filter(|&c| c != BLANKED) {
        if is_blank(c) || matches!(c, '_' | '-') {
            gap = !key.is_empty();
        } else {
            if std::mem::take(&mut gap) {
                key.push(' ');
            }
            key.push(c);
        }
    }
    key
}

#[cfg(test)]
mod tests {
    use super::key;

    #[test]
    fn spellings_of_one_name_share_a_key() {
        for (typed, plain) in [
            ("Old_Wang", "old  wang"),
            ("Ｏｌｄ－Ｗａｎｇ", "old wang"),
            ("E\u{301}lan", "ÉLAN"),
            ("Straße", "STRASSE"),
            ("Ma’s", "ma's"),
        ] {
            assert_eq!(key(typed), key(plain));
        }
        assert_ne!(key("oldwang"), key("old wang"));
    }
}
