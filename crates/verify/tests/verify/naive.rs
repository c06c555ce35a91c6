//! A deliberately naive search: whole game states, the public `step`, no reduction and no cleverness.

use std::collections::{BTreeSet, HashMap};

use storyproof_engine::{Dice, Event, Fault, Input, Outcome, Pause, State, StepError, interpreter::Control, step};
use storyproof_story::*;

/// No chain in a tiny world says this much and then ends.
const ENDLESS: usize = 2000;

/// What is true of a world. Numbers are the lengths of shortest witnesses.
#[derive(Debug, Default, PartialEq)]
pub struct Truth {
    pub endings: Vec<Option<usize>>,
    pub effect_loop: bool,
    pub softlock: Option<usize>,
    pub broken_rules: BTreeSet<String>,
    pub fault: bool,
    pub overdraws: BTreeSet<Span>,
    pub dead: BTreeSet<Span>,
}

struct Node {
    state: State,
    is_endless: bool,
    depth: usize,
    next: Vec<usize>,
}

/// `None` if the world has more than `most` states.
pub fn search(story: &Story, most: usize) -> Option<Truth> {
    let mut truth = Truth::default();
    let mut entered = BTreeSet::new();
    let mut start = State::new(story, 0);
    start.set_dice(Dice::Host);
    let mut nodes = vec![Node { state: start, is_endless: false, depth: 0, next: Vec::new() }];
    let mut known = HashMap::new();
    let mut index = 0;
    while index < nodes.len() {
        let mut inputs = if nodes[index].is_endless { Vec::new() } else { nodes[index].state.inputs(story) };
        for (id, variable) in
            story.rows::<VariableId>().filter(|(_, variable)| variable.host.is_some() && !nodes[index].is_endless)
        {
            inputs.extend((story[variable.slot].min..=story[variable.slot].max).map(|value| Input::Set(id, value)));
        }
        for input in inputs {
            let mut state = nodes[index].state.clone();
            let mut sink = |event: Event<'_>| match event {
                Event::Entered(mark) => _ = entered.insert(mark),
                Event::Overdrawn(pc) => _ = truth.overdraws.insert(story.site(pc).span),
                _ => {}
            };
            if let Err(StepError::Refused(_)) = step(story, &mut state, input, &mut sink) {
                continue;
            }
            let mut messages = 0;
            while matches!(state.pause(), Pause::Message(_)) && messages < ENDLESS {
                _ = step(story, &mut state, Input::Continue, &mut sink);
                messages += 1;
            }
            step(story, &mut state, Input::Wait(Millis(u64::MAX)), &mut ()).unwrap();
            let is_endless = messages == ENDLESS || state.pause() == Pause::Over(Outcome::Fault(Fault::Runaway));
            let key = (state.words().to_vec(), Control { steps: 0, ..state.control().clone() }, is_endless);
            let next = *known.entry(key).or_insert(nodes.len());
            if next == nodes.len() {
                nodes.push(Node {
                    state,
                    is_endless,
                    depth: nodes[index].depth + usize::from(index > 0),
                    next: Vec::new(),
                });
            }
            nodes[index].next.push(next);
        }
        index += 1;
        if nodes.len() > most {
            return None;
        }
    }
    judge(story, &nodes, &mut truth);
    let is_reported =
        |mark: &Mark| mark.kind != MarkKind::Message && mark.parent.is_none_or(|parent| entered.contains(&parent));
    truth.dead = story
        .rows::<MarkId>()
        .filter(|(id, mark)| !entered.contains(id) && is_reported(mark))
        .map(|(_, mark)| mark.span)
        .collect();
    Some(truth)
}

fn judge(story: &Story, nodes: &[Node], truth: &mut Truth) {
    let roams = |node: &Node| node.state.pause() == Pause::Roaming;
    let prompts = |node: &Node| node.state.pause().is_prompt();
    let is_over = |node: &Node| matches!(node.state.pause(), Pause::Over(_)) && !node.is_endless;
    // The depth of the first subject that can reach no goal.
    let stuck = |is_subject: &dyn Fn(&Node) -> bool, is_goal: &dyn Fn(&Node) -> bool| {
        let mut reaches: Vec<bool> = nodes.iter().map(is_goal).collect();
        let mut grew = true;
        while std::mem::take(&mut grew) {
            for (index, node) in nodes.iter().enumerate().rev() {
                if !reaches[index] && node.next.iter().any(|&next| reaches[next]) {
                    (reaches[index], grew) = (true, true);
                }
            }
        }
        nodes.iter().zip(reaches).find(|(node, reaches)| is_subject(node) && !reaches).map(|(node, _)| node.depth)
    };
    let depth_of = |ending| {
        nodes.iter().find(|node| node.state.pause() == Pause::Over(Outcome::Ending(ending))).map(|node| node.depth)
    };
    truth.endings = story.ids().map(depth_of).collect();
    truth.effect_loop = stuck(&|_| true, &|node| roams(node) || prompts(node) || is_over(node)).is_some();
    let cannot_win = stuck(&roams, &|node| matches!(node.state.pause(), Pause::Over(Outcome::Ending(_))));
    let is_trapped = stuck(&prompts, &|node| roams(node) || is_over(node));
    truth.softlock = cannot_win.filter(|_| !story.endings.is_empty()).into_iter().chain(is_trapped).min();
    truth.fault =
        nodes.iter().any(|node| matches!(node.state.pause(), Pause::Over(Outcome::Fault(Fault::DivisionByZero(_)))));
    for (id, rule) in story.rows::<RuleId>() {
        let value = |node: &Node| node.state.read(story, |reader| reader.holds(rule.condition));
        let holds = |node: &Node| roams(node) && value(node) == Ok(true);
        truth.fault |= nodes.iter().any(|node| roams(node) && value(node).is_err());
        let is_broken = match rule.kind {
            RuleKind::Never => nodes.iter().any(holds),
            RuleKind::Possible => !nodes.iter().any(holds),
            RuleKind::AlwaysPossible => stuck(&roams, &holds).is_some(),
        };
        truth.broken_rules.extend(is_broken.then(|| story.spell_rule(id)));
    }
}
