//! Between spans and the protocol's places, which count UTF-16 units.

use std::path::{Path, PathBuf};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use serde_json::{Value, json};
use storyproof_diagnostic::{Sources, Span};

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b':');

pub fn path_of(uri: &Value) -> Option<PathBuf> {
    let path = percent_decode_str(uri.as_str()?.strip_prefix("file://")?).decode_utf8().ok()?;
    Some(if cfg!(windows) { path.trim_start_matches('/') } else { &path }.into())
}

fn uri_of(path: &Path) -> String {
    let path = path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
    format!("file:///{}", utf8_percent_encode(path.trim_start_matches('/'), ESCAPED))
}

pub trait Places {
    fn uri(&self, file: u32) -> String;
    fn range(&self, span: Span) -> Value;
    fn location(&self, span: Span) -> Value;
    /// The part of a line that stands before a position.
    fn span_at(&self, file: u32, position: &Value) -> Span;
}

impl Places for Sources {
    fn uri(&self, file: u32) -> String {
        uri_of(&self.root.join(&self.files[file as usize].name))
    }

    fn range(&self, span: Span) -> Value {
        let file = self.file(span);
        let position = |at: u32| {
            let line = self.line(Span { start: at, ..span });
            let start = file.line_starts().get(line - 1).map_or(0, |&start| start as usize);
            let before = &file.text[start..file.text.floor_char_boundary(at as usize)];
            if before.ends_with('\n') {
                json!({"line": line, "character": 0})
            } else {
                json!({"line": line - 1, "character": before.encode_utf16().count()})
            }
        };
        json!({"start": position(span.start), "end": position(span.end)})
    }

    fn location(&self, span: Span) -> Value {
        json!({"uri": self.uri(span.file), "range": self.range(span)})
    }

    fn span_at(&self, file: u32, position: &Value) -> Span {
        let [line, mut units] = ["line", "character"].map(|key| position[key].as_u64().unwrap_or(0) as usize);
        let source = &self.files[file as usize];
        let start = source.line_starts().get(line).map_or(source.text.len() as u32, |&start| start);
        let fits = |c: &char| units.checked_sub(c.len_utf16()).map(|left| units = left).is_some();
        let length: usize =
            self.line_text(file, line.saturating_add(1)).chars().take_while(fits).map(char::len_utf8).sum();
        Span { file, start, end: start + length as u32 }
    }
}
