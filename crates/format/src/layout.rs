//! Indents a file's lines by their depth, and trims their ends.

use std::ops::Range;

use storyproof_diagnostic::lines;
use storyproof_syntax::{Fragment, Line, Node, blank_out_comments, fold, parse};

use crate::spelling;

/// What stands for a comment in the text that is parsed.
const COMMENT: char = '\0';

struct Editor<'s> {
    /// The file with its comments blanked out.
    text: &'s str,
    edits: Vec<(Range<usize>, String)>,
    /// The insides of fences, where even a blank line is kept.
    code: Vec<Range<usize>>,
}

/// The file, formatted. `None` if it cannot be parsed.
pub fn tidy(file: Fragment<'_>) -> Option<String> {
    let mut mistakes = Vec::new();
    let text = blank_out_comments(file, &mut mistakes);
    let mut editor = Editor { text: &text, edits: Vec::new(), code: Vec::new() };
    for section in parse(Fragment::file(file.file, &text), &mut mistakes) {
        if let Some(heading) = section.heading {
            let line = editor.line_at(heading.name.start as usize);
            let name = text[line.clone()]
                .trim_matches(char::is_whitespace)
                .trim_start_matches(|c| fold(c) == '#')
                .trim_start();
            editor.rewrite(line, format!("{} {name}", "#".repeat(heading.level)));
        }
        section.nodes.iter().for_each(|node| editor.node(node, 0));
    }
    let Editor { mut edits, code, .. } = editor;
    let is_code =
        |at: usize| code.get(code.partition_point(|code| code.end <= at)).is_some_and(|code| code.contains(&at));
    let blank = lines(&text).filter(|(start, line)| !line.is_empty() && line.trim().is_empty() && !is_code(*start));
    edits.extend(blank.map(|(start, line)| (start..start + line.len(), String::new())));
    edits.sort_by_key(|(range, _)| (range.start, range.end));

    let (mut tidied, mut copied) = (String::with_capacity(text.len()), 0);
    for (range, new) in edits {
        tidied.extend([file.text.get(copied..range.start)?, &new]);
        copied = range.end;
    }
    tidied += &file.text[copied..];
    if !tidied.is_empty() && !tidied.ends_with(['\n', '\r']) {
        tidied += ["\r\n", "\n", "\r"].into_iter().find(|ending| text.contains(ending)).unwrap_or("\n");
    }
    (!mistakes.iter().any(|mistake| mistake.code.is_unusable())).then_some(tidied)
}

impl Editor<'_> {
    fn line_at(&self, at: usize) -> Range<usize> {
        let start = self.text[..at].rfind(['\n', '\r']).map_or(0, |ending| ending + 1);
        start..self.text[at..].find(['\n', '\r']).map_or(self.text.len(), |length| at + length)
    }

    /// Replaces some text, unless there is a comment in it.
    fn rewrite(&mut self, range: Range<usize>, new: String) {
        let old = &self.text[range.clone()];
        self.edits.extend((old != new && !old.contains(COMMENT)).then_some((range, new)));
    }

    fn indent(&mut self, at: usize, depth: usize) {
        let start = self.line_at(at).start;
        let end = self.text[start..at].find(COMMENT).map_or(at, |comment| start + comment);
        self.rewrite(start..end, "    ".repeat(depth));
    }

    fn line(&mut self, source: Fragment<'_>, depth: usize, respelled: String) {
        self.indent(source.start as usize, depth);
        self.rewrite(source.start as usize..self.line_at(source.start as usize).end, respelled);
    }

    fn node(&mut self, node: &Node<'_>, depth: usize) {
        let start = node.source.start as usize;
        match &node.line {
            // A paragraph may be indented for its looks, as Chinese prose is.
            Line::Text | Line::Portrait { .. } | Line::Tag { .. } if depth == 0 => {}
            Line::Text | Line::Portrait { .. } | Line::Tag { .. } | Line::Raw { .. } => self.indent(start, depth),
            Line::Table(rows) => rows.iter().for_each(|row| self.line(*row, depth, row.text.replace('｜', "|"))),
            Line::Script(code) => {
                self.indent(start, depth);
                code.iter().filter(|line| !line.is_empty()).for_each(|line| self.indent(line.start as usize, depth));
                let end = self.line_at(code.last().map_or(start, |last| last.start as usize)).end;
                self.indent(self.text.len() - self.text[end..].trim_start().len(), depth);
                self.code.push(start..end);
            }
            _ => self.line(node.source, depth, spelling::of(node)),
        }
        node.children.iter().for_each(|child| self.node(child, depth + 1));
    }
}
