//! The cycles in which a chain of effects could run for ever. Whether one does is the verifier's to say.

use std::collections::{BTreeMap, BTreeSet};

use petgraph::{algo::kosaraju_scc, graphmap::DiGraphMap};
use storyproof_diagnostic::{Code, Diagnostic, listed};
use storyproof_story::*;

use crate::Access;

pub fn check(access: &Access<'_>, findings: &mut Vec<Diagnostic>) {
    let story = access.story;
    let autos = || story.stages.iter().filter(|stage| stage.trigger == Trigger::Auto && stage.once.is_none());
    let mut wakers = BTreeMap::<SlotId, Vec<&Stage>>::new();
    for stage in autos() {
        access.stage_reads(stage, |slot| wakers.entry(slot).or_default().push(stage));
        wakers.entry(SlotId::SCENE).or_default().push(stage);
    }
    findings.extend(autos().filter_map(|stage| repeating_auto(access, stage, &wakers)));

    let jumps =
        story.rows::<Pc>().filter(|(_, instr)| matches!(instr, Instr::Jump(_) | Instr::Call(_) | Instr::Trigger(_)));
    let roots = jumps.map(|(pc, _)| pc).chain(autos().map(|stage| story[stage.mark].entry));
    let mut chains = DiGraphMap::<Pc, ()>::new();
    explore(roots, |pc, next| {
        follow(story, pc, next);
        set_off(access, pc, &wakers, next);
        next.iter().for_each(|&next| _ = chains.add_edge(pc, next, ()));
    });
    for ring in
        kosaraju_scc(&chains).into_iter().filter(|ring| ring.len() > 1 || chains.contains_edge(ring[0], ring[0]))
    {
        let headings: BTreeSet<_> = ring.iter().map(|&pc| story.heading_at(pc)).collect();
        let place = ring
            .iter()
            .copied()
            .filter(|&pc| matches!(story[pc], Instr::Jump(_) | Instr::Trigger(_)))
            .max()
            .unwrap_or(ring[0]);
        let what =
            format!("{} can run round and round", listed(headings.iter().map(|&heading| story.full_name(heading))));
        findings.push(cycle(
            story,
            story.site(place).span,
            story.heading_at(place),
            &what,
            has_no_way_out(access, ring[0]),
        ));
    }
}

fn cycle(story: &Story, span: Span, heading: MarkId, what: &str, is_endless: bool) -> Diagnostic {
    let (code, verdict, help) = match is_endless {
        true => (
            Code::EndlessCycle,
            "and nothing there stops it",
            "give it a way out: `once`, a condition that it changes, `[Erase]` or a choice",
        ),
        false => (Code::PossibleLoop, "with no prompt on the way", "`verify` decides whether it always ends"),
    };
    Diagnostic::new(code, span, format!("{what}, {verdict}")).about(story.full_name(heading)).help(help)
}

/// Everything that can be reached from `roots`, where `step` lists what follows an instruction.
fn explore(roots: impl IntoIterator<Item = Pc>, mut step: impl FnMut(Pc, &mut Vec<Pc>)) -> BTreeSet<Pc> {
    let (mut pending, mut reached, mut next) = (Vec::from_iter(roots), BTreeSet::new(), Vec::new());
    while let Some(pc) = pending.pop() {
        if reached.insert(pc) {
            step(pc, &mut next);
            pending.append(&mut next);
        }
    }
    reached
}

fn is_prompt(instr: Instr) -> bool {
    matches!(instr, Instr::Choose(_) | Instr::Battle(_) | Instr::Qte(_) | Instr::Shop(_) | Instr::Pick(_))
}

fn ends_the_chain(instr: Instr) -> bool {
    is_prompt(instr) || matches!(instr, Instr::Ending(_) | Instr::GameOver | Instr::Chapter(_))
}

/// Lists what can follow `pc` in the same run, again and again, with no prompt between.
fn follow(story: &Story, pc: Pc, next: &mut Vec<Pc>) {
    match story[pc] {
        Instr::Choose(choice) if story[choice].options.iter().all(|option| option.offered.is_some()) => {
            next.push(story[choice].after)
        }
        Instr::Enter(mark) if story[mark].condition.is_some_and(|once| is_once(story, mark, once)) => {}
        instr if is_prompt(instr) => {}
        _ => story.successors(pc, |successor| next.push(successor)),
    }
}

fn is_once(story: &Story, mark: MarkId, condition: ExprId) -> bool {
    matches!(story[condition], Expr::Not(seen) if Some(story[seen]) == story[mark].seen.map(Expr::Slot))
}

/// Lists the starts of other runs that `pc` can bring about before the player roams.
fn set_off(access: &Access<'_>, pc: Pc, wakers: &BTreeMap<SlotId, Vec<&Stage>>, next: &mut Vec<Pc>) {
    let story = access.story;
    match story[pc] {
        Instr::Trigger(target) => {
            for stage in
                access.targets(&target, pc).iter().flat_map(|&body| &story[body].stages).map(|&stage| &story[stage])
            {
                let headings = [Some(stage.mark).filter(|_| stage.once.is_none()), stage.otherwise];
                next.extend(headings.into_iter().flatten().map(|heading| story[heading].entry));
            }
        }
        // A mark is seen only once, and nothing wakes by going away.
        Instr::Enter(_) | Instr::Remove(_) | Instr::Erase => {}
        instr => access.writes(pc, |slot, _| {
            let wakes = |stage: &&&Stage| match instr {
                Instr::Scene(scene) => story[scene].autos.binary_search(&stage.body).is_ok(),
                Instr::Chapter(chapter) => story[story[chapter].first_scene].autos.binary_search(&stage.body).is_ok(),
                Instr::Stage(current) => story[current].mark == stage.mark,
                _ => stage.mark != story.heading_at(pc),
            };
            next.extend(wakers.get(&slot).into_iter().flatten().filter(wakes).map(|stage| story[stage.mark].entry));
        }),
    }
}

/// Whether a run that comes to `start` must go on for ever: by jumps that never come to an end,
/// or by triggers that nothing tests or takes away.
fn has_no_way_out(access: &Access<'_>, start: Pc) -> bool {
    let story = access.story;
    let chain = explore([start], |pc, next| {
        story.successors(pc, |successor| next.push(successor));
        set_off(access, pc, &BTreeMap::new(), next);
    });
    let is_plain = |&body: &BodyId| match story[body].stages[..] {
        [only] => story[only].after.or(story[only].when).or(story[only].needs).is_none() && story[only].once.is_none(),
        _ => false,
    };
    let is_sure = |&pc: &Pc| match story[pc] {
        Instr::Trigger(target) => access.targets(&target, pc).iter().all(is_plain),
        instr => !matches!(instr, Instr::Unless(..) | Instr::Random(_) | Instr::Remove(_) | Instr::Erase),
    };
    let has = |wanted: fn(Instr) -> bool| chain.iter().any(|&pc| wanted(story[pc]));
    let triggers_surely = has(|instr| matches!(instr, Instr::Trigger(_))) && chain.iter().all(is_sure);
    !has(ends_the_chain) && (!has(|instr| instr == Instr::Return) || triggers_surely)
}

/// Reports an `auto` stage that can end without having changed anything that makes it run.
fn repeating_auto(access: &Access<'_>, stage: &Stage, wakers: &BTreeMap<SlotId, Vec<&Stage>>) -> Option<Diagnostic> {
    let story = access.story;
    let mut overriding = Vec::new();
    story[stage.body]
        .overrides
        .iter()
        .for_each(|&other| access.stage_reads(&story[other], |slot| overriding.push(slot)));
    let (mut may_stop, mut may_repeat) = (false, false);
    explore([story[stage.mark].entry], |pc, next| {
        let mut stops = ends_the_chain(story[pc]) || matches!(story[pc], Instr::Trigger(_));
        access.writes(pc, |slot, _| stops |= wakers.contains_key(&slot) || overriding.contains(&slot));
        may_stop |= stops;
        may_repeat |= story[pc] == Instr::Return;
        if !stops {
            story.successors(pc, |successor| next.push(successor));
        }
    });
    let what = format!("`{}` runs by itself and can end still active, so it starts again", story.full_name(stage.mark));
    may_repeat.then(|| cycle(story, story[stage.mark].span, stage.mark, &what, !may_stop))
}
