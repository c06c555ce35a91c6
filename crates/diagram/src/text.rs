//! A diagram for other programs to draw.

use std::fmt::Write;

use serde_json::json;
use storyproof_diagnostic::{Sources, harmless};

use crate::Diagram;

impl Diagram {
    /// For Graphviz.
    pub fn dot(&self) -> String {
        let quoted = |label: &str| {
            format!("\"{}\"", harmless(label).replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;"))
        };
        let mut text = String::from("digraph story {\n    rankdir=LR;\n");
        for (number, node) in self.nodes.iter().enumerate() {
            let shape = if node.body.is_some() {
                "box"
            } else if node.kind == "ending" {
                "doubleoctagon"
            } else {
                "ellipse"
            };
            _ = writeln!(text, "    n{number} [label={}, shape={shape}];", quoted(&node.label));
        }
        for edge in &self.edges {
            _ = writeln!(
                text,
                "    n{} -> n{} [label={}{}];",
                edge.from,
                edge.to,
                quoted(&edge.label),
                if edge.is_mutual { ", dir=both" } else { "" }
            );
        }
        text + "}\n"
    }

    /// A Mermaid flowchart.
    pub fn mermaid(&self) -> String {
        let letter = |c: char| if c.is_ascii_punctuation() && c != '.' { format!("#{};", c as u32) } else { c.into() };
        let quoted = |label: &str| format!("\"{} \"", harmless(label).chars().map(letter).collect::<String>());
        let mut text = String::from("flowchart LR\n");
        for (number, node) in self.nodes.iter().enumerate() {
            let [open, close] = if node.body.is_some() { ["[", "]"] } else { ["([", "])"] };
            _ = writeln!(text, "    n{number}{open}{}{close}", quoted(&node.label));
        }
        for edge in &self.edges {
            _ = writeln!(
                text,
                "    n{} {}-->|{}| n{}",
                edge.from,
                if edge.is_mutual { "<" } else { "" },
                quoted(&edge.label),
                edge.to
            );
        }
        text
    }

    /// `nodes`, and `edges` that give positions among them.
    pub fn json(&self, sources: &Sources) -> String {
        let nodes = self.nodes.iter().map(|node| json!({"name": node.label, "kind": node.kind, "file": sources.file(node.span).name, "line": sources.line(node.span)}));
        let edges = self
            .edges
            .iter()
            .map(|edge| json!({"from": edge.from, "to": edge.to, "label": edge.label, "mutual": edge.is_mutual}));
        format!("{:#}\n", json!({"nodes": nodes.collect::<Vec<_>>(), "edges": edges.collect::<Vec<_>>()}))
    }
}
