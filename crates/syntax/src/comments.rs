//! Takes HTML comments out of the parser's sight without moving any other byte.

use std::borrow::Cow;

use storyproof_diagnostic::{Code, Diagnostic, lines};

use crate::{
    Fragment,
    fragment::BLANKED,
    line::{Marker, closes_fence, marker},
};

const OPEN: &str = "<!--";
const CLOSE: &str = "-->";

/// The file's text with each byte of each `<!-- -->` comment blanked, ready for [`parse`](crate::parse).
pub fn blank_out_comments<'s>(file: Fragment<'s>, diagnostics: &mut Vec<Diagnostic>) -> Cow<'s, str> {
    let source = file.text;
    if !source.contains(OPEN) {
        return source.into();
    }
    let mut blanked = String::with_capacity(source.len());
    let mut fence = None;
    for (start, text) in lines(source) {
        let (line, end) = (file.part(text).trim(), start + text.len());
        if let Some(opening) = fence {
            fence = fence.filter(|_| !closes_fence(opening, line));
            continue;
        }
        match (blanked.len() <= start).then(|| marker(line)).flatten() {
            Some(Marker::Fence(opening)) => fence = Some(opening),
            Some(Marker::Comment) => {}
            _ => {
                while let Some(open) = next_opening(source, blanked.len().max(start), end) {
                    let close = source[open..].find(CLOSE).map(|close| open + close + CLOSE.len());
                    if close.is_none() {
                        let error =
                            file.from(open).until(OPEN.len()).error(Code::BadSyntax, "this comment is never closed");
                        diagnostics.push(error.help("end it with `-->`"));
                    }
                    blanked.push_str(&source[blanked.len()..open]);
                    let comment = source[open..close.unwrap_or(source.len())].bytes();
                    blanked
                        .extend(comment.map(|byte| if matches!(byte, b'\n' | b'\r') { byte.into() } else { BLANKED }));
                }
            }
        }
    }
    blanked.push_str(&source[blanked.len()..]);
    blanked.into()
}

fn next_opening(source: &str, start: usize, end: usize) -> Option<usize> {
    let mut openings = source.get(start..end)?.match_indices(OPEN).map(|(offset, _)| start + offset);
    openings.find(|&open| !source[..open].ends_with('\\'))
}
