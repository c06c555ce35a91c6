//! Common events that call themselves, as lists that jump, since the model has no recursion.

use std::collections::BTreeMap;

use petgraph::{algo::kosaraju_scc, graphmap::DiGraphMap};
use storyproof_event::{Command, code, form, json};
use storyproof_project::Place;

use crate::{
    doubt::Doubt,
    program::{List, Origin},
};

/// For each common event that can call itself, one list that does the same with jumps.
pub fn without_recursion(lists: &BTreeMap<Place, List>) -> BTreeMap<Place, List> {
    let mut calls = DiGraphMap::<u32, ()>::new();
    for (place, list) in lists {
        if let Place::CommonEvent(id) = *place {
            calls.extend(list.called().map(|callee| (id, callee)));
        }
    }
    let cycles =
        kosaraju_scc(&calls).into_iter().filter(|cycle| cycle.len() > 1 || calls.contains_edge(cycle[0], cycle[0]));
    cycles
        .flat_map(|cycle| {
            cycle.iter().map(|&first| (Place::CommonEvent(first), joined(lists, &cycle, first))).collect::<Vec<_>>()
        })
        .collect()
}

/// Marks the start of a common event inside a [`joined`] list.
pub const ENTER: u32 = 1002;

/// The lists of a cycle end to end. When one ends, it may go on after any call that is not its list's last step.
fn joined(lists: &BTreeMap<Place, List>, cycle: &[u32], first: u32) -> List {
    let (mut all, mut returns) = (List::default(), Vec::new());
    let row = |code, label: String, indent| Command { indent, ..Command::new(code, json!([label])) };
    let start = |id| Origin { place: Place::CommonEvent(id), row: 0 };
    for id in [first].into_iter().chain(cycle.iter().copied().filter(|&id| id != first)) {
        let list = &lists[&Place::CommonEvent(id)];
        all.push(row(code::LABEL, format!("start {id}"), 0), start(id), None);
        all.push(Command::new(ENTER, json!([])), start(id), None);
        for (at, command) in list.commands.iter().enumerate() {
            let (origin, indent) = (list.origins[at], command.indent);
            match command.code {
                code::LABEL | code::JUMP => {
                    all.push(row(command.code, format!("{id}: {}", command.text(0)), indent), origin, None)
                }
                code::EXIT => all.push(row(code::JUMP, "end".into(), indent), origin, None),
                code::COMMON_EVENT if cycle.contains(&command.id(0)) => {
                    all.push(row(code::JUMP, format!("start {}", command.id(0)), indent), origin, None);
                    if !is_last_step(&list.commands, at) {
                        returns.push((format!("after {id} {at}"), origin));
                        all.push(row(code::LABEL, format!("after {id} {at}"), indent), origin, None);
                    }
                }
                _ => all.push(command.clone(), origin, list.doubts[at].clone()),
            }
        }
        all.push(row(code::JUMP, "end".into(), 0), start(id), None);
    }
    all.push(row(code::LABEL, "end".into(), 0), start(first), None);
    returns.into_iter().for_each(|(label, origin)| all.push(row(code::JUMP, label, 0), origin, Some(Doubt::Numbers)));
    all
}

fn is_last_step(list: &[Command], at: usize) -> bool {
    let mut next = at + 1;
    while let Some(command) = list.get(next) {
        next = match command.code {
            code::END | code::IF_END | code::CHOICES_END | code::BATTLE_END => next + 1,
            code::ELSE | code::WHEN | code::WHEN_CANCEL | code::IF_ESCAPE | code::IF_LOSE => {
                form::after_block(list, next)
            }
            other => return other == code::EXIT,
        };
    }
    true
}
