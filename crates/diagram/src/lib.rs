#![doc = include_str!("../README.md")]

mod part;
mod svg;
mod text;

use std::collections::BTreeSet;

use petgraph::visit::EdgeRef;
use storyproof_graph::{Access, Dependencies, Link, Node as Part};
use storyproof_story::*;

/// Boxes and arrows.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Diagram {
    /// The boxes.
    pub nodes: Vec<Node>,
    /// The arrows, in the order of the boxes that they leave.
    pub edges: Vec<Edge>,
}

/// A heading, a value, an ending or a scene.
#[derive(Clone, Debug, PartialEq)]
pub struct Node {
    /// Its name.
    pub label: String,
    /// `stage`, `passage`, `value`, `ending` or `scene`.
    pub kind: &'static str,
    /// Where it is written.
    pub span: Span,
    /// Whose heading it is.
    pub body: Option<BodyId>,
}

/// An arrow from a cause to what it makes possible.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Edge {
    /// A position among the nodes.
    pub from: usize,
    /// Another.
    pub to: usize,
    /// What the one does to the other, or a gate's condition.
    pub label: String,
    /// Whether it also leads back.
    pub is_mutual: bool,
}

impl Diagram {
    /// The dependency graph. An option or a branch counts as its heading.
    pub fn of(story: &Story) -> Self {
        let (dependencies, mut nodes) = (Dependencies::of(&Access::of(story)), Vec::new());
        let mut positions = vec![0; dependencies.graph.node_count()];
        for (position, part) in positions.iter_mut().zip(dependencies.graph.node_weights()) {
            *position = nodes.len();
            nodes.push(match *part {
                Part::Mark(mark) if !story[mark].is_heading() => continue,
                Part::Mark(mark) => {
                    let kind = if story[mark].kind == MarkKind::Passage { "passage" } else { "stage" };
                    Node { label: story.full_name(mark), kind, span: story[mark].span, body: Some(story[mark].body) }
                }
                Part::Value(value) => {
                    Node { label: story[value].name.clone(), kind: "value", span: story[value].span, body: None }
                }
                Part::Ending(ending) => {
                    Node { label: story[ending].name.clone(), kind: "ending", span: story[ending].span, body: None }
                }
            });
        }
        let position = |index| match dependencies.graph[index] {
            Part::Mark(mark) => positions[dependencies.index(Part::Mark(story[mark].heading)).index()],
            part => positions[dependencies.index(part).index()],
        };
        let links = dependencies
            .graph
            .edge_references()
            .map(|edge| (position(edge.source()), position(edge.target()), *edge.weight()));
        let edge = |(from, to, link)| {
            let label = match link {
                Link::Holds | Link::LeadsTo => "leads to",
                Link::Unlocks => "unlocks",
                Link::Advances => "advances to",
                Link::Triggers => "triggers",
                Link::Spawns => "brings in",
                Link::Feeds => "changes",
                Link::Guards => "is tested by",
                Link::Ends => "ends at",
            };
            Edge { from, to, label: label.into(), is_mutual: false }
        };
        Self {
            edges: links.filter(|(from, to, _)| from != to).collect::<BTreeSet<_>>().into_iter().map(edge).collect(),
            nodes,
        }
    }

    /// The scenes, with their paths and gates, and the scripts that move the player.
    pub fn of_scenes(story: &Story) -> Self {
        let nodes = story.scenes.iter().map(|scene| Node {
            label: scene.name.clone(),
            kind: "scene",
            span: scene.span,
            body: None,
        });
        let mut ways = BTreeSet::new();
        for (from, scene) in story.scenes.iter().enumerate() {
            ways.extend(
                scene
                    .exits
                    .iter()
                    .map(|exit| (from, exit.to.index(), exit.needs.map_or(String::new(), |needs| story.spell(needs)))),
            );
        }
        for (pc, instr) in story.rows::<Pc>() {
            let to = match *instr {
                Instr::Scene(scene) => scene,
                Instr::Chapter(chapter) => story[chapter].first_scene,
                _ => continue,
            };
            let body = &story[story[story.heading_at(pc)].body];
            ways.extend(
                body.home
                    .filter(|home| *home != to)
                    .map(|home| (home.index(), to.index(), format!("by {}", body.name))),
            );
        }
        let edge = |(from, to, label): &(usize, usize, String)| {
            let is_mutual = ways.contains(&(*to, *from, label.clone()));
            (from < to || !is_mutual).then(|| Edge { from: *from, to: *to, label: label.clone(), is_mutual })
        };
        Self { nodes: nodes.collect(), edges: ways.iter().filter_map(edge).collect() }
    }
}
