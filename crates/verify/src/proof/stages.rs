//! Reads each `after` as a `when`, so that a body's stage is worked out and not stored.
//!
//! Sound because an `after` only ever turns true, and firing never rewinds: unless a `[Stage]` moves
//! it, a body's current stage is always the last whose `after` holds. What a mark does is then to
//! become seen, however many stages wait for it, and the two spellings of a story become one.

use storyproof_engine::State;
use storyproof_story::*;

use crate::space::Reduced;

pub fn derive(reduced: &mut Reduced, original: &Story, start: &State) {
    let story = &mut reduced.story;
    let mut is_stored: Vec<bool> = story.bodies.iter().map(|body| reduced.is_read[body.previous.index()]).collect();
    for instr in &story.code {
        if let Instr::Stage(stage) = *instr {
            is_stored[story[stage].body.index()] = true;
        }
    }
    for expr in &story.exprs {
        if let Expr::Slot(slot) = *expr
            && let Role::Stage(body) = story[slot].role
        {
            is_stored[body.index()] = true;
        }
    }
    let restarts = original.chapters.len() > 1 || !original.chapters[0].name.is_empty();
    let outlasts =
        |slot: SlotId| matches!(original[slot].role, Role::Seen(mark) if original[original[mark].body].home.is_none());
    for (id, body) in original.rows::<BodyId>() {
        let waiting = body.stages.iter().filter_map(|&stage| Some((original[stage].number, original[stage].after?)));
        // A library's marks outlast a chapter, so an `after` on one can be true in a new chapter without having fired.
        for (_, after) in waiting.clone().filter(|_| restarts) {
            original
                .walk(after, &mut |node| is_stored[id.index()] |= matches!(node, Expr::Slot(slot) if outlasts(slot)));
        }
        // A save of an edited story may have a body anywhere.
        let fired = waiting
            .filter(|&(_, after)| start.read(original, |reader| reader.holds(after)) == Ok(true))
            .map(|stage| stage.0);
        is_stored[id.index()] |=
            fired.fold(original[body.current].start, i32::max) != start.slot(original, body.current);
    }

    let never = story.add(Expr::Const(0));
    for body in original.ids::<BodyId>().filter(|body| !is_stored[body.index()]) {
        let current = story[body].current;
        let first = story[current].start;
        (story[current].min, story[current].max, reduced.is_read[current.index()]) = (first, first, false);
        for &id in original[body]
            .stages
            .iter()
            .rev()
            .filter(|&&stage| original[stage].after.is_some() && original[stage].number > first)
        {
            story[id].when = story[id].after.take();
            story[body].overrides.push(id);
            // A spent `once` stage leaves its body with nothing to do, and does not uncover an earlier one.
            if story[id].once.is_some() {
                let blank = story.add(Stage { once: None, needs: Some(never), otherwise: None, ..story[id] });
                story[body].overrides.push(blank);
                reduced.idle.push(Some(Vec::new()));
            }
        }
    }
    for mark in &mut story.marks {
        mark.listeners.retain(|&stage| is_stored[original[stage].body.index()]);
    }
}
