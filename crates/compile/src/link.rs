//! What can only be settled once every script is lowered.

use petgraph::{algo::kosaraju_scc, graph::DiGraph};
use storyproof_diagnostic::{Code, Diagnostic};
use storyproof_story::*;

pub fn link(story: &mut Story, diagnostics: &mut Vec<Diagnostic>) {
    unwind_recursion(story, diagnostics);
    refuse_current_overrides(story, diagnostics);
    if story.any_heading_starts {
        find_entries(story);
        give_unset_values_to_the_host(story);
    }
    place_bodies(story);
    if story.code.iter().any(|instr| matches!(instr, Instr::Sprite(..))) {
        let last = story.strings.len() as i32 - 1;
        let sprites = story.slots.iter_mut().filter(|slot| matches!(slot.role, Role::Sprite(_)));
        sprites.for_each(|slot| (slot.min, slot.max) = (0, last));
    }
    story.pack();
}

/// A call on a cycle would nest without end, unless it is its script's last step and can be a jump.
/// Other last steps stay calls, so that a save made inside one comes back to lines added after it.
fn unwind_recursion(story: &mut Story, diagnostics: &mut Vec<Diagnostic>) {
    let calls: Vec<_> = story
        .rows::<Pc>()
        .filter_map(|(pc, instr)| if let Instr::Call(to) = instr { Some((pc, *to)) } else { None })
        .collect();
    let mut flow = DiGraph::<(), ()>::new();
    let mut reached = vec![false; story.code.len()];
    let mut pending: Vec<Pc> = calls.iter().map(|call| call.0).collect();
    while let Some(pc) = pending.pop() {
        if !std::mem::replace(&mut reached[pc.index()], true) {
            story.successors(pc, |next| {
                flow.extend_with_edges([(pc.0, next.0)]);
                pending.push(next);
            });
        }
    }
    let mut cycle_of = vec![0; flow.node_count()];
    for (cycle, nodes) in kosaraju_scc(&flow).into_iter().enumerate() {
        nodes.into_iter().for_each(|node| cycle_of[node.index()] = cycle);
    }
    for (call, target) in calls.into_iter().filter(|(call, target)| cycle_of[call.index()] == cycle_of[target.index()])
    {
        if is_last_step(story, call) {
            story[call] = Instr::Jump(target);
            continue;
        }
        let message =
            format!("`{}` leads back to this call before it has come back", story.full_name(story.heading_at(target)));
        let mistake = Diagnostic::new(Code::Recursion, story.site(call).span, message)
            .about(story.full_name(story.heading_at(call)));
        diagnostics.push(mistake.help("use `[JumpTo]`, or make the call the last step of its script"));
    }
}

fn is_last_step(story: &Story, call: Pc) -> bool {
    let mut next = call.next();
    while let Instr::Skip(to) = story[next] {
        next = to;
    }
    story[next] == Instr::Return
}

fn refuse_current_overrides(story: &Story, diagnostics: &mut Vec<Diagnostic>) {
    for (pc, instr) in story.rows::<Pc>() {
        if let Instr::Stage(stage) = *instr
            && story[stage].when.is_some()
        {
            let name = story.full_name(story[stage].mark);
            let mistake = Diagnostic::new(
                Code::WrongType,
                story.site(pc).span,
                format!("`{name}` has a `when`, so it cannot be made current"),
            );
            diagnostics.push(mistake.about(name).help("make its `when` true instead, or remove the `when`"));
        }
    }
}

/// With no manifest, the entries are the headings that nothing else leads to.
fn find_entries(story: &mut Story) {
    let mut is_led_to = vec![false; story.marks.len()];
    for (pc, instr) in story.rows::<Pc>() {
        let heading = match *instr {
            Instr::Jump(to) | Instr::Call(to) if story[story.heading_at(to)].entry == to => story.heading_at(to),
            Instr::Stage(stage) => story[stage].mark,
            _ => continue,
        };
        is_led_to[heading.index()] |= heading != story.heading_at(pc);
    }
    for stage in &story.stages {
        // A stage's own conditions are what leads to it; starting it directly would pass them by.
        let is_guarded = stage.after.or(stage.when).or(stage.needs).is_some()
            || stage.once.is_some()
            || stage.trigger != Trigger::Talk
            || story[story[stage.body].presence].start != Presence::Present as i32;
        is_led_to[stage.mark.index()] |= is_guarded;
        stage.otherwise.into_iter().for_each(|heading| is_led_to[heading.index()] = true);
    }
    story.entries =
        story.ids::<MarkId>().filter(|&mark| story[mark].is_heading() && !is_led_to[mark.index()]).collect();
}

fn give_unset_values_to_the_host(story: &mut Story) {
    let mut is_set = vec![false; story.variables.len()];
    for instr in &story.code {
        if let Instr::Set(variable, _) | Instr::Take(variable, _) | Instr::Pick(variable) = *instr {
            is_set[variable.index()] = true;
        }
    }
    story.shops.iter().flat_map(|shop| &shop.goods).for_each(|(item, _)| is_set[item.index()] = true);
    for (variable, _) in story.variables.iter_mut().zip(is_set).filter(|(_, is_set)| !is_set) {
        variable.host = Some(HostChange::Free);
    }
}

/// Lists in each scene the bodies that can stand there, and gives no bits to the places of those that never move.
fn place_bodies(story: &mut Story) {
    let mut places: Vec<Vec<SceneId>> = story.bodies.iter().map(|body| body.home.into_iter().collect()).collect();
    let mut is_erasable = vec![false; story.bodies.len()];
    let mut runners = None;
    for (pc, instr) in story.rows::<Pc>() {
        let mut runners_here = || runners.get_or_insert_with(|| story.runners())[story.heading_at(pc).index()].clone();
        match *instr {
            Instr::Spawn(Target::Body(body), Some(scene)) => places[body.index()].push(scene),
            Instr::Spawn(Target::Runner, Some(scene)) => {
                runners_here().into_iter().for_each(|body| places[body.index()].push(scene))
            }
            Instr::Erase => runners_here().into_iter().for_each(|body| is_erasable[body.index()] = true),
            _ => {}
        }
    }
    for (body, mut scenes) in story.ids::<BodyId>().zip(places) {
        scenes.sort_unstable();
        scenes.dedup();
        let location = story[body].location;
        let [min, max] = [scenes.first(), scenes.last()].map(|scene| scene.map_or(0, |scene| scene.0 as i32));
        story[location] = Slot { min, max, start: story[location].start.clamp(min, max), ..story[location] };
        let has_stages = !story[body].stages.is_empty();
        let has_auto = story[body].stages.iter().any(|&stage| story[stage].trigger == Trigger::Auto);
        for scene in scenes {
            let scene = &mut story[scene];
            scene.bodies.extend(has_stages.then_some(body));
            scene.autos.extend(has_auto.then_some(body));
            scene.erasable.extend(is_erasable[body.index()].then_some(body));
        }
    }
}
