//! Lays a diagram out in columns, causes to the left, and draws it.

use std::fmt::Write;

use petgraph::{graph::DiGraph, visit::DfsPostOrder};
use storyproof_diagnostic::{Sources, markup};
use unicode_width::UnicodeWidthStr;

use crate::Diagram;

const LETTER: usize = 8;
const HEIGHT: usize = 28;
const ROW: usize = 48;
const GAP: usize = 110;
const MARGIN: usize = 30;
const LONGEST_LABEL: usize = 36;

const STYLE: &str = "<style>svg{background:#fff}text{font:13px sans-serif;text-anchor:middle;fill:#1c2430}\
rect{fill:#e3edfb;stroke:#44618a}.passage rect{fill:#fff}.value rect{fill:#fdf1cf;stroke:#94742a}.ending rect{fill:#d9f2df;stroke:#2f7a45}\
.edge path{fill:none;stroke:#7d8794;marker-end:url(#tip)}.mutual path{marker-start:url(#tip)}\
.edge text{font-size:11px;fill:#4d5663;stroke:#fff;stroke-width:3;paint-order:stroke}</style>\
<marker id=\"tip\" viewBox=\"0 0 8 8\" refX=\"8\" refY=\"4\" markerWidth=\"8\" markerHeight=\"8\" orient=\"auto-start-reverse\">\
<path d=\"M0 0L8 4L0 8z\" fill=\"#7d8794\"/></marker>\n";

fn short(label: &str) -> String {
    label.char_indices().nth(LONGEST_LABEL).map_or(label.into(), |(end, _)| format!("{}…", &label[..end]))
}

impl Diagram {
    /// The nodes of each column, from the top. Only an arrow that closes a cycle points to the left.
    fn columns(&self) -> Vec<Vec<usize>> {
        let mut graph = DiGraph::<(), (), usize>::default();
        self.nodes.iter().for_each(|_| _ = graph.add_node(()));
        graph.extend_with_edges(self.edges.iter().map(|edge| (edge.from, edge.to)));
        let (mut search, mut order) = (DfsPostOrder::empty(&graph), Vec::new());
        for root in graph.node_indices() {
            search.move_to(root);
            order.extend(std::iter::from_fn(|| search.next(&graph)));
        }
        let (mut depths, mut columns) = (vec![None; self.nodes.len()], Vec::<Vec<usize>>::new());
        let causes = |node: usize| graph.neighbors_directed(node.into(), petgraph::Incoming).map(|cause| cause.index());
        for node in order.into_iter().rev().map(|node| node.index()) {
            let depth = causes(node).filter_map(|cause| depths[cause]).max().map_or(0, |depth: usize| depth + 1);
            depths[node] = Some(depth);
            columns.resize_with(columns.len().max(depth + 1), Vec::new);
            columns[depth].push(node);
        }
        // Each node goes level with its causes, so that few arrows cross.
        let mut rows = vec![0; self.nodes.len()];
        for column in &mut columns {
            column.sort_by_cached_key(|&node| {
                (16 * causes(node).map(|cause| rows[cause]).sum::<usize>() / causes(node).count().max(1), node)
            });
            column.iter().enumerate().for_each(|(row, &node)| rows[node] = row);
        }
        columns
    }

    /// A picture that stands by itself. Each box has its place as `data-file` and `data-line`.
    pub fn svg(&self, sources: &Sources) -> String {
        let (columns, labels) = (self.columns(), Vec::from_iter(self.nodes.iter().map(|node| short(&node.label))));
        let tallest = columns.iter().map(Vec::len).max().unwrap_or(0);
        let (mut boxes, mut left) = (vec![[0; 3]; self.nodes.len()], MARGIN);
        for column in &columns {
            let width = column.iter().map(|&node| (labels[node].width() + 2) * LETTER).max().unwrap_or(0);
            let top = MARGIN + ROW / 2 + (tallest - column.len()) * ROW / 2;
            column.iter().enumerate().for_each(|(row, &node)| boxes[node] = [left, top + row * ROW, width]);
            left += width + GAP;
        }
        let (width, height) = ((left + MARGIN).saturating_sub(GAP), tallest * ROW + 2 * MARGIN + ROW / 2);
        let mut svg = format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" viewBox=\"0 0 {width} {height}\">{STYLE}"
        );
        for edge in &self.edges {
            let ([from_x, from_y, from_width], [to_x, to_y, to_width]) = (boxes[edge.from], boxes[edge.to]);
            let (x1, x2) = if from_x < to_x { (from_x + from_width, to_x) } else { (from_x, to_x + to_width) };
            // An arrow that points back or passes a column bows, to keep clear of the others.
            let bow = if x2 < x1 {
                ROW as isize
            } else if x2 - x1 > GAP {
                -(ROW as isize)
            } else {
                0
            };
            let (x, [y1, y2]) = (x1.midpoint(x2), [from_y, to_y].map(|y| y.saturating_add_signed(bow)));
            let (class, y) = (if edge.is_mutual { "edge mutual" } else { "edge" }, (from_y + to_y + 3 * (y1 + y2)) / 8);
            let path = format!("M{x1} {from_y}C{x} {y1} {x} {y2} {x2} {to_y}");
            _ = writeln!(
                svg,
                "<g class=\"{class}\"><path d=\"{path}\"/><text x=\"{x}\" y=\"{}\">{}</text></g>",
                y + 3,
                markup(&short(&edge.label))
            );
        }
        for ((node, label), [x, y, width]) in self.nodes.iter().zip(&labels).zip(boxes) {
            _ = write!(
                svg,
                "<g class=\"node {}\" data-file=\"{}\" data-line=\"{}\"><title>{}</title>",
                node.kind,
                node.span.file,
                sources.line(node.span),
                markup(&node.label)
            );
            _ = write!(
                svg,
                "<rect x=\"{x}\" y=\"{}\" width=\"{width}\" height=\"{HEIGHT}\" rx=\"{}\"/>",
                y - HEIGHT / 2,
                if node.body.is_some() { 4 } else { 14 }
            );
            _ = writeln!(svg, "<text x=\"{}\" y=\"{}\">{}</text></g>", x + width / 2, y + 4, markup(label));
        }
        svg + "</svg>\n"
    }
}
