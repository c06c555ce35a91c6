//! Groups a file's lines under their headings, and nests them by indentation.

use std::iter::Peekable;

use storyproof_diagnostic::{Code, Diagnostic, lines};

use crate::{
    Fragment, Line,
    fragment::{BLANKED, is_blank},
    line::{Marker, closes_fence, marker, split_label},
};

/// How deep options and branches may nest.
pub const MAX_NESTING: usize = 100;

/// A heading and the script under it.
#[derive(Clone, Debug, PartialEq)]
pub struct Section<'s> {
    /// `None` for the lines before the file's first heading.
    pub heading: Option<Heading<'s>>,
    /// Its properties and its script.
    pub nodes: Vec<Node<'s>>,
}

/// A line that begins with `#`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Heading<'s> {
    /// How many `#`.
    pub level: usize,
    /// The words after them.
    pub name: Fragment<'s>,
}

/// A line, with the lines that are indented under it.
#[derive(Clone, Debug, PartialEq)]
pub struct Node<'s> {
    /// The line without its indentation.
    pub source: Fragment<'s>,
    /// What it is.
    pub line: Line<'s>,
    /// Whether a blank line comes before it.
    pub after_blank: bool,
    /// An option's conditions and script, or a branch's script.
    pub children: Vec<Node<'s>>,
}

/// A line with its indentation, not yet nested.
type Indented<'s> = (usize, Node<'s>);

/// Parses a file whose comments are [blanked out](crate::blank_out_comments).
/// A line with a mistake is reported and left out. The first section has no heading.
pub fn parse<'s>(file: Fragment<'s>, diagnostics: &mut Vec<Diagnostic>) -> Vec<Section<'s>> {
    let mut rest = lines(file.text).map(|(_, line)| file.part(line)).peekable();
    skip_front_matter(&mut rest);
    let mut sections = Vec::new();
    let (mut heading, mut flat) = (None, Vec::new());
    let mut after_blank = false;
    while let Some(whole) = rest.next() {
        let source = whole.part(whole.text.trim_start_matches(is_blank).trim_end_matches([' ', '\t', BLANKED]));
        let indent = width(&whole.text[..(source.start - whole.start) as usize]);
        if source.is_empty() {
            after_blank |= !whole.text.contains(BLANKED);
            continue;
        }
        let line = match marker(source.trim()) {
            None => Ok(Line::Text),
            Some(Marker::Line(line)) => line,
            Some(Marker::Comment) => continue,
            Some(Marker::Break) => {
                after_blank = true;
                continue;
            }
            Some(Marker::Fence(opening)) => fenced(opening, indent, &mut rest),
            Some(Marker::Table) => {
                let is_comment = |row: &Fragment<'_>| {
                    row.trim().strip_prefix('>').is_some() || (row.trim().is_empty() && row.text.contains(BLANKED))
                };
                let more = std::iter::from_fn(|| rest.next_if(|row| is_comment(row) || row.split_once('|').is_some()));
                Ok(Line::Table(
                    [source].into_iter().chain(more.filter(|row| !is_comment(row))).map(Fragment::trim).collect(),
                ))
            }
            Some(Marker::Heading(level, name)) => {
                check_heading(source, name, indent, diagnostics);
                sections.push(Section { heading, nodes: nest(&mut flat, diagnostics) });
                heading = Some(Heading { level, name: split_label(name).0.unquoted() });
                continue;
            }
        };
        let line = line.unwrap_or_else(|mistake| {
            diagnostics.push(*mistake);
            // An empty script holds the place, so that what surrounds the line is not reported too.
            Line::Script(Vec::new())
        });
        flat.push((indent, Node { source, line, after_blank: std::mem::take(&mut after_blank), children: Vec::new() }));
    }
    sections.push(Section { heading, nodes: nest(&mut flat, diagnostics) });
    sections
}

fn width(indentation: &str) -> usize {
    let columns = |c| match c {
        '\t' => 4,
        '\u{3000}' => 2,
        BLANKED | '\u{FEFF}' | '\u{200B}' => 0,
        _ => 1,
    };
    // What follows a comment is indented as the comment is.
    indentation.chars().take_while(|&c| c != BLANKED).map(columns).sum()
}

/// Editors put a block of YAML between two `---` lines at the top of a note.
fn skip_front_matter<'s>(lines: &mut (impl Iterator<Item = Fragment<'s>> + Clone)) {
    let mut ahead = lines.clone().map(|line| line.trim().text);
    if ahead.next() == Some("---")
        && let Some(inside) = ahead.take_while(|line| !line.starts_with('#')).position(|line| line == "---")
    {
        lines.nth(inside + 1);
    }
}

fn fenced<'s>(
    opening: Fragment<'s>,
    indent: usize,
    rest: &mut Peekable<impl Iterator<Item = Fragment<'s>>>,
) -> crate::Parsed<Line<'s>> {
    let mut code = Vec::new();
    for line in rest {
        if closes_fence(opening, line.trim()) {
            return Ok(Line::Script(code));
        }
        let within_indent = |&(end, c): &(usize, char)| is_blank(c) && width(&line.text[..end]) < indent;
        let start = line.text.char_indices().find(|at| !within_indent(at)).map_or(line.text.len(), |(start, _)| start);
        code.push(line.from(start));
    }
    Err(opening
        .error(Code::BadSyntax, "this script is never closed")
        .help(format!("end it with a line of {opening}"))
        .into())
}

fn check_heading(source: Fragment<'_>, name: Fragment<'_>, indent: usize, diagnostics: &mut Vec<Diagnostic>) {
    let mistake = if indent > 0 {
        source.error(Code::BadIndentation, "a heading cannot be indented").help("move the `#` to the start of the line")
    } else if crate::key(name.unquoted().text).is_empty() {
        source.error(Code::BadSyntax, "this heading has no name").help("name it, or write `\\#` to show a `#` as text")
    } else if let Some(label) = split_label(name).1 {
        label
            .error(Code::Misplaced, "a heading takes no label")
            .help("remove it; the heading's own name does the same job")
    } else {
        return;
    };
    diagnostics.push(mistake);
}

fn nest<'s>(flat: &mut Vec<Indented<'s>>, diagnostics: &mut Vec<Diagnostic>) -> Vec<Node<'s>> {
    let mut nodes = Vec::with_capacity(flat.len());
    flat.reverse();
    block(flat, None, 0, &mut nodes, diagnostics);
    nodes
}

/// Takes the lines that are indented past `parent` from the end of `rest`, which is reversed.
fn block<'s>(
    rest: &mut Vec<Indented<'s>>,
    parent: Option<usize>,
    depth: usize,
    nodes: &mut Vec<Node<'s>>,
    diagnostics: &mut Vec<Diagnostic>,
) {
    let mut margin = parent.is_none().then_some(0);
    let mut excused = None;
    while let Some((indent, mut node)) = rest.pop_if(|(indent, _)| parent.is_none_or(|parent| *indent > parent)) {
        let is_prose = matches!(node.line, Line::Text | Line::Portrait { .. } | Line::Tag { .. });
        if !is_prose && indent != *margin.get_or_insert(indent) && excused.replace(indent) != Some(indent) {
            diagnostics.push(stray(&node, nodes.last()));
        }
        let is_option = matches!(node.line, Line::Option { .. });
        while is_option && guards_option(rest, indent) {
            node.children.extend(rest.pop().map(|(_, guard)| guard));
        }
        if is_option || matches!(node.line, Line::Bullet { kind, .. } if kind.takes_script()) {
            if depth == MAX_NESTING {
                let message = format!("options and branches nest more than {MAX_NESTING} deep here");
                diagnostics.push(node.source.error(Code::TooLarge, message).help("move the inner ones to a passage"));
                rest.clear();
            }
            block(rest, Some(indent), depth + 1, &mut node.children, diagnostics);
        }
        nodes.push(node);
    }
}

/// Whether the next line is a condition that was typed level with its option.
fn guards_option(rest: &[Indented<'_>], option_indent: usize) -> bool {
    let mut ahead = rest.iter().rev();
    let Some((indent, Node { line: Line::Bullet { kind, .. }, .. })) = ahead.next() else { return false };
    let has_script = kind.takes_script() && ahead.next().is_some_and(|next| next.0 > *indent);
    *indent == option_indent && kind.could_guard() && !has_script
}

fn stray(node: &Node<'_>, previous: Option<&Node<'_>>) -> Diagnostic {
    let help = match previous.map(|previous| &previous.line) {
        Some(Line::Bullet { kind: crate::Bullet::Other, words, .. }) => {
            format!("a branch on a condition is written ``- if `{}` ``", words.unticked())
        }
        Some(Line::Text) if previous.is_some_and(|previous| is_numbered(previous.source)) => {
            "if the line above is an option, begin it with a digit and a full stop: `1.`".into()
        }
        _ => "line it up with the lines beside it; only an option or a branch has an indented script".into(),
    };
    node.source.error(Code::BadIndentation, "this line's indentation belongs to nothing").help(help)
}

/// Whether a line of prose begins like `1)`, `(1)` or `一、`.
fn is_numbered(line: Fragment<'_>) -> bool {
    line.text.chars().take(3).any(|c| matches!(crate::fold(c), ')' | '、'))
}
