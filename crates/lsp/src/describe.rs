//! Hovers and the outline.

use serde_json::{Value, json};
use storyproof_compile::Symbol;
use storyproof_diagnostic::{Span, listed};
use storyproof_diagram::Diagram;
use storyproof_story::*;

use crate::{Workspace, place::Places};

/// The protocol's numbers for the kinds of symbol.
const CLASS: u8 = 5;
const METHOD: u8 = 6;
const FUNCTION: u8 = 12;

impl Workspace {
    /// What something is, what it waits for, and what it does for the rest of the story.
    pub fn describe(&self, symbol: Symbol) -> String {
        let (story, (name, span)) = (&self.world.story, self.world.declaration(symbol));
        let mut lines = vec![match symbol {
            Symbol::Body(body) => {
                story[body].home.map_or(format!("{name}, a library"), |home| format!("{name}, in {}", story[home].name))
            }
            Symbol::Mark(mark) => story.full_name(mark),
            Symbol::Variable(id) => {
                let Slot { min, max, start, .. } = story[story[id].slot];
                format!("{name}: from {min} to {max}, at first {start}")
            }
            _ => name.into(),
        }];
        if !self.is_whole {
            return lines.concat();
        }
        if let Symbol::Mark(mark) = symbol
            && let MarkKind::Stage(stage) = story[mark].kind
        {
            let conditions = [
                ("comes after", story[stage].after),
                ("is active while", story[stage].when),
                ("needs", story[stage].needs),
            ];
            lines.extend(
                conditions
                    .into_iter()
                    .filter_map(|(words, condition)| Some(format!("{words} `{}`", story.spell(condition?)))),
            );
        }
        let diagram = if matches!(symbol, Symbol::Scene(_)) { Diagram::of_scenes(story) } else { Diagram::of(story) };
        let is_it = |node: usize| diagram.nodes[node].span == span && !matches!(symbol, Symbol::Body(_));
        let mut effects: Vec<_> = diagram
            .edges
            .iter()
            .filter(|edge| is_it(edge.from))
            .map(|edge| (edge.label.as_str(), &diagram.nodes[edge.to].label))
            .collect();
        effects.sort();
        lines.extend(
            effects.chunk_by(|a, b| a.0 == b.0).map(|same| {
                format!("{} {}", same[0].0, listed(same.iter().map(|effect| effect.1))).trim_start().into()
            }),
        );
        let causes: std::collections::BTreeSet<_> =
            diagram.edges.iter().filter(|edge| is_it(edge.to)).map(|edge| &diagram.nodes[edge.from].label).collect();
        lines.extend((!causes.is_empty()).then(|| format!("depends on {}", listed(causes))));
        lines.join("\n")
    }

    /// A file's bodies, each with its headings.
    pub fn outline(&self, file: u32) -> Vec<Value> {
        let (story, end) = (&self.world.story, self.sources.files[file as usize].text.len() as u32);
        let entry = |name: &str, kind, span: Span, end: u32, children: Vec<Value>| json!({"name": name, "kind": kind, "range": self.sources.range(Span { end: end.max(span.end), ..span }), "selectionRange": self.sources.range(span), "children": children});
        let headings: Vec<_> = story.marks.iter().filter(|mark| mark.is_heading() && mark.span.file == file).collect();
        let groups: Vec<_> = headings.chunk_by(|a, b| a.body == b.body).collect();
        let line_of = |span: Span| {
            self.sources.file(span).line_starts().get(self.sources.line(span) - 1).map_or(0, |&start| start)
        };
        let body = |(position, group): (usize, &&[&Mark])| {
            let (body, end) =
                (&story[group[0].body], groups.get(position + 1).map_or(end, |next| line_of(story[next[0].body].span)));
            let heading = |(position, mark): (usize, &&Mark)| {
                let kind = if mark.kind == MarkKind::Passage { FUNCTION } else { METHOD };
                entry(
                    &mark.name,
                    kind,
                    mark.span,
                    group.get(position + 1).map_or(end, |next| line_of(next.span)),
                    Vec::new(),
                )
            };
            entry(&body.name, CLASS, body.span, end, group.iter().enumerate().map(heading).collect())
        };
        groups.iter().enumerate().map(body).collect()
    }
}
