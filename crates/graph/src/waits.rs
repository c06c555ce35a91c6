//! What can never happen, and why: circular waits, conditions that nothing satisfies, endings out of reach.

use petgraph::{Direction, algo::kosaraju_scc, graphmap::DiGraphMap, visit::EdgeRef};
use storyproof_diagnostic::{Code, Diagnostic, listed};
use storyproof_story::*;

use crate::{Access, Dependencies, Link, Node, Possible};

pub fn check(access: &Access<'_>, dependencies: &Dependencies, findings: &mut Vec<Diagnostic>) {
    let (story, possible) = (access.story, Possible::from_the_start(access));
    unreachable_endings(story, &possible, findings);
    let is_reached =
        |pc| possible.reaches(pc) || story.site(pc).recap || matches!(story[pc], Instr::Skip(_) | Instr::Return);
    let has_gates = story.scenes.iter().flat_map(|scene| &scene.exits).any(|exit| !possible.allows(exit.needs, &[]));
    if has_gates || !story.ids().all(is_reached) {
        let hopeless = never_true(access, &Possible::from_anywhere(access), findings);
        circular_waits(access, dependencies, &possible, &hopeless, findings);
    }
}

/// The conditions that a run must pass to enter a mark, each with the bodies that `self` can mean there.
fn conditions<'a>(access: &'a Access<'_>, mark: MarkId) -> impl Iterator<Item = (ExprId, &'a [BodyId])> {
    let story = access.story;
    let (conditions, runners) = match story[mark].kind {
        MarkKind::Stage(stage) => {
            ([story[stage].after, story[stage].when, story[stage].needs], std::slice::from_ref(&story[stage].body))
        }
        _ => ([story[mark].condition, None, None], access.runners(story[mark].entry)),
    };
    conditions.into_iter().flatten().map(move |condition| (condition, runners))
}

fn unreachable_endings(story: &Story, possible: &Possible<'_>, findings: &mut Vec<Diagnostic>) {
    let mut lines = vec![Vec::new(); story.endings.len()];
    for (pc, instr) in story.rows::<Pc>() {
        if let Instr::Ending(ending) = instr {
            lines[ending.index()].push(pc);
        }
    }
    for (Declared { name, span }, lines) in story.endings.iter().zip(lines) {
        let finding = match lines.first() {
            _ if lines.iter().any(|&pc| possible.reaches(pc)) => continue,
            None => Diagnostic::new(Code::EndingUnreachable, *span, format!("no script has `[Ending]: {name}`"))
                .help("write the script that ends there, or remove the ending"),
            Some(&pc) => Diagnostic::new(
                Code::EndingUnreachable,
                story.site(pc).span,
                format!("no play reaches the ending `{name}`"),
            )
            .help(format!("nothing can lead to this line of `{}`", story.full_name(story.heading_at(pc)))),
        };
        findings.push(finding.about(name));
    }
}

/// Reports the conditions that fail even if every line of the story can run. Says of each mark whether it has one.
fn never_true(access: &Access<'_>, anything: &Possible<'_>, findings: &mut Vec<Diagnostic>) -> Vec<bool> {
    let story = access.story;
    let mut report = |condition, runners: &[BodyId], span, subject: &dyn Fn() -> String| {
        if anything.allows(Some(condition), runners) {
            return false;
        }
        let part = story
            .conjuncts(condition)
            .into_iter()
            .find(|&part| !anything.allows(Some(part), runners))
            .unwrap_or(condition);
        let mut reasons = Vec::new();
        access.reads(part, &[], |slot| {
            if let (Role::Variable(variable), range) = (story[slot].role, anything.range(slot)) {
                reasons.push(match range.min == range.max {
                    true => format!("nothing changes `{}`", story[variable].name),
                    false => format!("`{}` stays between {} and {}", story[variable].name, range.min, range.max),
                });
            }
        });
        reasons.dedup();
        reasons.push("correct the condition, or write the line that makes it true".into());
        let finding = Diagnostic::new(Code::NeverTrue, span, format!("`{}` can never hold", story.spell(part)));
        findings.push(finding.about(subject()).help(reasons.join("; ")));
        true
    };
    for (scene, exit) in story.scenes.iter().flat_map(|scene| scene.exits.iter().map(move |exit| (scene, exit))) {
        exit.needs.into_iter().for_each(|needs| _ = report(needs, &[], exit.span, &|| scene.name.clone()));
    }
    for (pc, instr) in story.rows::<Pc>().filter(|(pc, _)| !story.site(*pc).recap) {
        if let (Instr::Unless(condition, _), Some(Instr::Jump(_))) = (*instr, story.get(pc.next()))
            && !story.may_fault(condition)
        {
            report(condition, access.runners(pc), story.site(pc).span, &|| story.full_name(story.heading_at(pc)));
        }
    }
    let is_hopeless = |mark: MarkId| {
        let subject = || story.full_name(story[mark].heading);
        conditions(access, mark).any(|(condition, runners)| report(condition, runners, story[mark].span, &subject))
    };
    story.ids::<MarkId>().map(is_hopeless).collect()
}

/// The nodes that keep a false condition false.
fn blockers(access: &Access<'_>, possible: &Possible<'_>, expr: ExprId, runners: &[BodyId], found: &mut Vec<Node>) {
    match access.story[expr] {
        _ if possible.allows(Some(expr), runners) => {}
        node @ (Expr::And(..) | Expr::Or(..)) => {
            node.operands().for_each(|side| blockers(access, possible, side, runners, found))
        }
        _ => access.reads(expr, &[], |slot| found.extend(Dependencies::node_of(access.story, slot))),
    }
}

/// Among marks that no play enters, finds the rings in which each waits for the next and that nothing else holds back.
fn circular_waits(
    access: &Access<'_>,
    dependencies: &Dependencies,
    possible: &Possible<'_>,
    hopeless: &[bool],
    findings: &mut Vec<Diagnostic>,
) {
    let (story, graph) = (access.story, &dependencies.graph);
    let is_stuck = |node| !matches!(node, Node::Mark(mark) if possible.reaches(story[mark].entry));
    let mut stuck = DiGraphMap::<_, Link>::new();
    for index in graph.node_indices().filter(|&index| is_stuck(graph[index])) {
        let mut blocking = Vec::new();
        if let Node::Mark(mark) = graph[index]
            && !hopeless[mark.index()]
        {
            conditions(access, mark)
                .for_each(|(condition, runners)| blockers(access, possible, condition, runners, &mut blocking));
        }
        for edge in graph.edges_directed(index, Direction::Incoming).filter(|edge| is_stuck(graph[edge.source()])) {
            match edge.weight() {
                Link::Unlocks | Link::Guards if blocking.contains(&graph[edge.source()]) => {
                    _ = stuck.add_edge(edge.source(), index, Link::Guards)
                }
                Link::Unlocks | Link::Guards | Link::Triggers => {}
                _ if stuck.contains_edge(edge.source(), index) => {}
                link => _ = stuck.add_edge(edge.source(), index, *link),
            }
        }
    }
    for mut ring in kosaraju_scc(&stuck) {
        ring.sort_unstable();
        let causes = |index| stuck.edges_directed(index, Direction::Incoming);
        let is_closed = ring.iter().all(|&index| causes(index).all(|(cause, ..)| ring.binary_search(&cause).is_ok()));
        let waiting = ring.iter().filter_map(|&index| match graph[index] {
            Node::Mark(mark) if matches!(story[mark].kind, MarkKind::Stage(_)) => {
                let awaited: Vec<_> =
                    causes(index).filter(|edge| *edge.2 == Link::Guards).map(|edge| graph[edge.0]).collect();
                (!awaited.is_empty()).then_some((mark, awaited))
            }
            _ => None,
        });
        if is_closed {
            findings.extend(describe_ring(story, &waiting.collect::<Vec<_>>()));
        }
    }
}

fn describe_ring(story: &Story, waiting: &[(MarkId, Vec<Node>)]) -> Option<Diagnostic> {
    let name = |node: &Node| match *node {
        Node::Mark(mark) => story.full_name(mark),
        Node::Value(variable) => story[variable].name.clone(),
        Node::Ending(ending) => story[ending].name.clone(),
    };
    let ((first, awaited), others) = waiting.split_first()?;
    let message = match others {
        [] => format!(
            "`{}` waits for {}, which can only come after it has run",
            story.full_name(*first),
            listed(awaited.iter().map(name))
        ),
        _ => format!(
            "{} wait for each other, so none of them can run",
            listed(waiting.iter().map(|(mark, _)| story.full_name(*mark)))
        ),
    };
    let mut finding = Diagnostic::new(Code::CircularWait, story[*first].span, message).about(story.full_name(*first));
    for (mark, awaited) in waiting.iter().take(if others.is_empty() { 0 } else { 8 }) {
        finding = finding.see(story[*mark].span, format!("waits for {}", listed(awaited.iter().map(name))));
    }
    Some(finding.help("break the ring: drop one of the conditions, or give it another way to come true"))
}
