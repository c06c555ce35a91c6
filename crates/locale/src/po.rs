//! The PO format, read and written with all that a translator may have put in it.

use std::fmt;

use foldhash::HashSet;
use storyproof_diagnostic::{Code, Diagnostic, Span, harmless, lines};
use storyproof_syntax::{Fragment, Parsed, composed};

pub const FUZZY: &str = "fuzzy";
const ESCAPES: [(char, char); 9] = [
    ('n', '\n'),
    ('t', '\t'),
    ('r', '\r'),
    ('"', '"'),
    ('\\', '\\'),
    ('a', '\x07'),
    ('b', '\x08'),
    ('f', '\x0C'),
    ('v', '\x0B'),
];

/// One language's PO file.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Catalog {
    /// In file order. The header is the one with no source.
    pub entries: Vec<Entry>,
}

/// One line of a story, and its translation.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Entry {
    /// `msgctxt`: the heading and the speaker.
    pub context: String,
    /// `msgid`.
    pub source: String,
    /// `msgstr`.
    pub translation: String,
    /// The translator's own, each without its `#`.
    pub comments: Vec<String>,
    /// Where the line stands, as `file:line`.
    pub places: Vec<String>,
    /// Such as `fuzzy`.
    pub flags: Vec<String>,
    /// The `#|` lines, which say what a fuzzy translation was made for.
    pub previous: Vec<String>,
    /// Whether the story no longer has the line.
    pub is_obsolete: bool,
    /// Its `msgstr` line, if it was read from a file.
    pub span: Span,
}

impl Entry {
    /// Whether it is waiting to be looked at again.
    pub fn is_fuzzy(&self) -> bool {
        self.flags.iter().any(|flag| flag == FUZZY)
    }

    /// Whether the game uses it.
    pub fn is_finished(&self) -> bool {
        !(self.translation.is_empty() || self.is_obsolete || self.is_fuzzy())
    }
}

fn mistake(line: Fragment<'_>, message: &str, help: &str) -> Box<Diagnostic> {
    line.error(Code::BadTranslation, message).help(help).into()
}

fn unquote(quoted: Fragment<'_>) -> Parsed<String> {
    let bad = |message| {
        mistake(
            quoted,
            message,
            r#"put the text between straight double quotes, and write \" for a quote and \\ for a backslash"#,
        )
    };
    let mut rest = quoted
        .text
        .strip_prefix('"')
        .and_then(|rest| rest.strip_suffix('"'))
        .ok_or_else(|| bad("this text is not in quotes"))?;
    let mut bytes = Vec::with_capacity(rest.len());
    while let Some(at) = rest.find(['\\', '"']) {
        bytes.extend(&rest.as_bytes()[..at]);
        let after = rest[at..].strip_prefix('\\').ok_or_else(|| bad("there is a quote inside this text"))?;
        let digits = after.bytes().take(3).take_while(|digit| (b'0'..=b'7').contains(digit)).count();
        let named = ESCAPES.iter().find(|(letter, _)| after.starts_with(*letter)).map(|(_, meant)| *meant as u8);
        bytes.push(
            named
                .or_else(|| u8::from_str_radix(&after[..digits], 8).ok())
                .ok_or_else(|| bad("this text has a lone backslash"))?,
        );
        rest = &after[digits.max(1)..];
    }
    bytes.extend(rest.as_bytes());
    String::from_utf8(bytes).map_err(|_| bad("the numbered escapes in this text are not UTF-8"))
}

pub fn quote(text: &str) -> String {
    if !text.bytes().any(|byte| byte.is_ascii_control() || matches!(byte, b'"' | b'\\')) {
        return ["\"", text, "\""].concat();
    }
    let mut quoted = String::from('"');
    for c in text.chars() {
        match ESCAPES.iter().find(|(_, meant)| *meant == c) {
            Some((letter, _)) => quoted.extend(['\\', *letter]),
            None if c.is_ascii_control() => quoted += &format!("\\{:03o}", c as u8),
            None => quoted.push(c),
        }
    }
    quoted + "\""
}

impl Catalog {
    /// A catalog with only a header.
    pub fn new(language: &str) -> Self {
        let translation = format!(
            "Project-Id-Version: story\nPO-Revision-Date: \nLast-Translator: \nLanguage-Team: \nLanguage: {language}\n\
             MIME-Version: 1.0\nContent-Type: text/plain; charset=UTF-8\nContent-Transfer-Encoding: 8bit\n"
        );
        Self { entries: vec![Entry { translation, ..Entry::default() }] }
    }

    /// Reads a file. What it cannot keep whole is a mistake, so that writing it back loses nothing.
    pub fn parse(file: Fragment<'_>) -> Parsed<Self> {
        const KEYWORDS: [&str; 3] = ["msgctxt", "msgid", "msgstr"];
        const ORDER: &str = "an entry is a msgctxt, a msgid and a msgstr, in that order; there are no plural forms";
        let (mut entries, mut entry, mut field) = (Vec::new(), Entry::default(), None);
        for line in lines(file.text).map(|(_, line)| file.part(line).trim()).filter(|line| !line.is_empty()) {
            let obsolete =
                line.text.strip_prefix("#~").filter(|rest| !rest.starts_with('|')).map(|rest| line.part(rest).trim());
            let rest = obsolete.unwrap_or(line);
            let (word, quoted) = rest.text.split_at(rest.text.find(|c: char| !c.is_ascii_lowercase()).unwrap_or(0));
            if field == Some(2) && !(rest.is_empty() || rest.text.starts_with('"')) {
                entries.push(std::mem::take(&mut entry));
                field = None;
            }
            if let Some(comment) = rest.text.strip_prefix('#') {
                match comment.strip_prefix("~|").map_or(comment.split_at_checked(1), |previous| Some(("|", previous))) {
                    Some((":", _)) => {}
                    Some((",", flags)) => entry.flags.extend(flags.split(',').map(|flag| flag.trim().into())),
                    Some(("|", previous)) => entry.previous.push(previous.trim().into()),
                    _ => entry.comments.push(comment.into()),
                }
                continue;
            }
            field = match (field, KEYWORDS.iter().position(|keyword| *keyword == word)) {
                _ if rest.is_empty() => continue,
                (Some(_), None) if word.is_empty() => field,
                (None, next @ Some(0 | 1)) | (Some(0), next @ Some(1)) | (Some(1), next @ Some(2)) => next,
                _ => return Err(mistake(line, "this line does not belong here", ORDER)),
            };
            entry.is_obsolete = obsolete.is_some();
            entry.span = if word.is_empty() { entry.span } else { line.span() };
            *[&mut entry.context, &mut entry.source, &mut entry.translation][field.unwrap_or(0)] +=
                &unquote(rest.part(quoted).trim())?;
        }
        match field {
            Some(2) => entries.push(entry),
            Some(_) => {
                return Err(Diagnostic::new(Code::BadTranslation, entry.span, "this entry has no msgstr")
                    .help(ORDER)
                    .into());
            }
            None => entries.last_mut().into_iter().for_each(|last| last.comments.append(&mut entry.comments)),
        }
        let comparable =
            |entry: Entry| Entry { context: composed(entry.context), source: composed(entry.source), ..entry };
        let (entries, mut keys) = (Vec::from_iter(entries.into_iter().map(comparable)), HashSet::default());
        match entries.iter().find(|entry| !entry.is_obsolete && !keys.insert((&entry.context, &entry.source))) {
            Some(twin) => Err(Diagnostic::new(Code::BadTranslation, twin.span, "this line is translated twice")
                .help("delete one of the two entries")
                .into()),
            None => Ok(Self { entries }),
        }
    }
}

impl fmt::Display for Catalog {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (position, entry) in self.entries.iter().enumerate() {
            let (prefix, previous) = if entry.is_obsolete { ("#~ ", "#~|") } else { ("", "#|") };
            f.write_str(if position > 0 { "\n" } else { "" })?;
            entry.comments.iter().try_for_each(|comment| writeln!(f, "#{comment}"))?;
            entry.places.iter().try_for_each(|place| writeln!(f, "#: {}", harmless(place)))?;
            if !entry.flags.is_empty() {
                writeln!(f, "#, {}", entry.flags.join(", "))?;
            }
            entry.previous.iter().try_for_each(|line| writeln!(f, "{previous} {line}"))?;
            let fields = [("msgctxt", &entry.context), ("msgid", &entry.source), ("msgstr", &entry.translation)];
            for (keyword, text) in fields.into_iter().skip(entry.context.is_empty().into()) {
                let is_long = text.contains('\n');
                writeln!(f, "{prefix}{keyword} {}", quote(if is_long { "" } else { text }))?;
                text.split_inclusive('\n')
                    .filter(|_| is_long)
                    .try_for_each(|line| writeln!(f, "{prefix}{}", quote(line)))?;
            }
        }
        Ok(())
    }
}
