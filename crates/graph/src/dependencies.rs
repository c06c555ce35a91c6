//! The dependency graph. Every edge runs from a cause to what it makes possible.

use petgraph::graph::{DiGraph, NodeIndex};
use storyproof_story::*;

use crate::Access;

/// Something that a story's parts can depend on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Node {
    /// A heading, an option, a branch or a labelled message.
    Mark(MarkId),
    /// A variable or an item.
    Value(VariableId),
    /// A declared ending.
    Ending(EndingId),
}

/// How one node bears on another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Link {
    /// A mark holds an option, a branch or a label.
    Holds,
    /// A mark jumps to or calls a heading, or a stage has it as its `otherwise`.
    LeadsTo,
    /// A stage's `after` waits for a mark.
    Unlocks,
    /// A `[Stage]` makes a stage current.
    Advances,
    /// A `[Trigger]` queues the stage's body.
    Triggers,
    /// A `[Spawn]` brings the stage's body in.
    Spawns,
    /// A mark changes a value.
    Feeds,
    /// A value or a mark is tested by a condition of a mark.
    Guards,
    /// A mark ends the game.
    Ends,
}

/// Who waits for, advances, triggers and feeds whom.
pub struct Dependencies {
    /// Marks first, then values, then endings, each in the story's order.
    pub graph: DiGraph<Node, Link>,
    marks: usize,
    values: usize,
}

impl Dependencies {
    /// Builds the graph of a story.
    pub fn of(access: &Access<'_>) -> Self {
        let story = access.story;
        let mut this = Self { graph: DiGraph::new(), marks: story.marks.len(), values: story.variables.len() };
        let nodes =
            (story.ids().map(Node::Mark)).chain(story.ids().map(Node::Value)).chain(story.ids().map(Node::Ending));
        nodes.for_each(|node| _ = this.graph.add_node(node));

        for (id, mark) in story.rows::<MarkId>() {
            this.link(mark.parent.map(Node::Mark), Link::Holds, Node::Mark(id));
            for &stage in &mark.listeners {
                this.link(Some(Node::Mark(id)), Link::Unlocks, Node::Mark(story[stage].mark));
            }
            this.guard(access, mark.condition, id);
        }
        for stage in &story.stages {
            this.guard(access, stage.when, stage.mark);
            this.guard(access, stage.needs, stage.mark);
            if let Some(otherwise) = stage.otherwise {
                this.link(Some(Node::Mark(stage.mark)), Link::LeadsTo, Node::Mark(otherwise));
            }
        }
        for pc in story.ids::<Pc>() {
            this.link_instruction(access, pc);
        }
        this
    }

    /// Where a node is in the graph.
    pub fn index(&self, node: Node) -> NodeIndex {
        NodeIndex::new(match node {
            Node::Mark(mark) => mark.index(),
            Node::Value(variable) => self.marks + variable.index(),
            Node::Ending(ending) => self.marks + self.values + ending.index(),
        })
    }

    /// The node that a slot tells of, if any.
    pub fn node_of(story: &Story, slot: SlotId) -> Option<Node> {
        match story[slot].role {
            Role::Variable(variable) | Role::Equipped(variable) => Some(Node::Value(variable)),
            Role::Seen(mark) => Some(Node::Mark(mark)),
            _ => None,
        }
    }

    fn link(&mut self, from: Option<Node>, link: Link, to: Node) {
        if let Some(from) = from {
            self.graph.add_edge(self.index(from), self.index(to), link);
        }
    }

    fn guard(&mut self, access: &Access<'_>, condition: Option<ExprId>, guarded: MarkId) {
        if let Some(condition) = condition {
            access.reads(condition, &[], |slot| {
                self.link(Self::node_of(access.story, slot), Link::Guards, Node::Mark(guarded))
            });
        }
    }

    fn link_instruction(&mut self, access: &Access<'_>, pc: Pc) {
        let story = access.story;
        let here = Node::Mark(story.site(pc).mark);
        let mut link_stages = |target: Target, link| {
            for &stage in access.targets(&target, pc).iter().flat_map(|&body| &story[body].stages) {
                self.link(Some(here), link, Node::Mark(story[stage].mark));
            }
        };
        match story[pc] {
            Instr::Trigger(target) => link_stages(target, Link::Triggers),
            Instr::Spawn(target, _) => link_stages(target, Link::Spawns),
            Instr::Stage(stage) => self.link(Some(here), Link::Advances, Node::Mark(story[stage].mark)),
            Instr::Ending(ending) => self.link(Some(here), Link::Ends, Node::Ending(ending)),
            Instr::Jump(to) | Instr::Call(to) => {
                if let Instr::Enter(heading) = story[to] {
                    self.link(Some(here), Link::LeadsTo, Node::Mark(heading));
                }
            }
            Instr::Set(..) | Instr::Take(..) | Instr::Pick(_) | Instr::Shop(_) => access.writes(pc, |slot, _| {
                Self::node_of(story, slot).into_iter().for_each(|value| self.link(Some(here), Link::Feeds, value));
            }),
            _ => {}
        }
    }
}
