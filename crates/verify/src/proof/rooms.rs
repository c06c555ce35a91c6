//! Merges scenes between which the player can walk freely into rooms.
//!
//! Sound because a walk changes nothing but the scene unless an `auto` stage, an `[Erase]` or a
//! `scene()` test is involved, and scenes with any of those stay rooms of their own. So states that
//! differ only by the scene within a room can each reach the other, and agree on every condition.

use std::collections::VecDeque;

use foldhash::HashMap;
use petgraph::{algo::kosaraju_scc, graph::DiGraph};
use storyproof_story::*;

pub struct Rooms {
    /// The scenes of each room, in order.
    pub scenes: Vec<Vec<SceneId>>,
    room_of: Vec<usize>,
}

impl Rooms {
    pub fn of(story: &Story) -> Self {
        let mut is_plain: Vec<bool> =
            story.scenes.iter().map(|scene| scene.autos.is_empty() && scene.erasable.is_empty()).collect();
        for expr in &story.exprs {
            if let Expr::Binary(_, left, right) = *expr
                && let (Expr::Slot(SlotId::SCENE), Expr::Const(scene)) = (story[left], story[right])
            {
                is_plain[scene as usize] = false;
            }
        }
        let mut walks = DiGraph::<(), ()>::new();
        story.scenes.iter().for_each(|_| _ = walks.add_node(()));
        for (from, scene) in story.rows::<SceneId>().filter(|(from, _)| is_plain[from.index()]) {
            walks.extend_with_edges(
                scene
                    .exits
                    .iter()
                    .filter(|exit| exit.needs.is_none() && is_plain[exit.to.index()])
                    .map(|exit| (from.0, exit.to.0)),
            );
        }
        let room = |nodes: Vec<petgraph::graph::NodeIndex>| {
            let mut scenes: Vec<_> = nodes.into_iter().map(|node| SceneId::at(node.index())).collect();
            scenes.sort_unstable();
            scenes
        };
        let mut scenes: Vec<_> = kosaraju_scc(&walks).into_iter().map(room).collect();
        scenes.sort_unstable();
        let mut room_of = vec![0; story.scenes.len()];
        scenes
            .iter()
            .enumerate()
            .for_each(|(room, scenes)| scenes.iter().for_each(|scene| room_of[scene.index()] = room));
        Self { scenes, room_of }
    }

    pub fn len(&self) -> usize {
        self.scenes.len()
    }

    pub fn room(&self, scene: SceneId) -> usize {
        self.room_of[scene.index()]
    }

    /// The scenes to walk to, in turn, to get from one scene of a room to another.
    pub fn route(&self, story: &Story, from: SceneId, to: SceneId) -> Vec<SceneId> {
        let (mut came_from, mut queue) = (HashMap::from_iter([(from, from)]), VecDeque::from([from]));
        while let Some(scene) = queue.pop_front().filter(|&scene| scene != to) {
            for exit in
                story[scene].exits.iter().filter(|exit| exit.needs.is_none() && self.room(exit.to) == self.room(from))
            {
                came_from.entry(exit.to).or_insert_with(|| {
                    queue.push_back(exit.to);
                    scene
                });
            }
        }
        let mut route: Vec<_> = std::iter::successors(Some(to), |scene| came_from.get(scene).copied())
            .take_while(|&scene| scene != from)
            .collect();
        route.reverse();
        route
    }
}
