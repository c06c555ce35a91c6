//! From a game to its save.

use storyproof_engine::{Outcome, Pause, State, interpreter::At};
use storyproof_story::*;

use crate::{
    SAVE_VERSION, Save,
    format::{BodyState, Position, Run, Value, Whereabouts},
    spot,
};

impl Save {
    /// The save of a game, which may be at any pause.
    pub fn of(story: &Story, state: &State) -> Self {
        let scene = &story[state.scene(story)];
        let is_running = |chapter: Option<ChapterId>| chapter.is_none_or(|chapter| chapter == scene.chapter);
        let value = |(id, variable): (VariableId, &Variable)| {
            let value = match variable.kind {
                Kind::Flag => Value::Flag(state.value(story, id) != 0),
                Kind::Text => Value::Text(state.text(story, id).into()),
                Kind::Int | Kind::Item { .. } => Value::Number(state.value(story, id)),
            };
            is_running(variable.chapter).then(|| (variable.name.clone(), value))
        };

        let mut bodies: Vec<_> =
            story
                .ids()
                .map(|body| {
                    if is_running(story.chapter_of(body)) {
                        body_state(story, state, body)
                    } else {
                        BodyState::default()
                    }
                })
                .collect();
        for (id, mark) in story.rows::<MarkId>().filter(|(id, _)| state.has_seen(story, *id)) {
            let body = &mut bodies[mark.body.index()];
            if mark.is_heading() {
                body.seen.push(mark.name.clone())
            } else {
                body.passed.push(spot::of_mark(story, id))
            }
        }
        let changed = story.bodies.iter().zip(bodies).filter(|(_, saved)| *saved != BodyState::default());
        let (seed, rolls) = state.luck();
        Self {
            version: SAVE_VERSION,
            title: story.title.clone(),
            chapter: story[scene.chapter].name.clone(),
            scene: scene.name.clone(),
            values: story.rows().filter_map(value).collect(),
            equipped: story
                .items()
                .filter(|(item, _)| state.is_equipped(story, *item))
                .map(|(_, item)| item.name.clone())
                .collect(),
            bodies: changed.map(|(body, saved)| (body.name.clone(), saved)).collect(),
            run: run(story, state),
            seed,
            rolls,
        }
    }
}

fn body_state(story: &Story, state: &State, id: BodyId) -> BodyState {
    let body = &story[id];
    let changed = |slot: SlotId| Some(state.slot(story, slot)).filter(|&value| value != story[slot].start);
    let name = |stage: StageId| story[story[stage].mark].name.clone();
    let has_fired = |&stage: &StageId| {
        story[stage].after.is_some_and(|after| state.read(story, |reader| reader.holds(after)) == Ok(true))
    };
    let previous = body.stage(state.slot(story, body.previous).into());
    BodyState {
        stage: state
            .current_stage(story, id)
            .filter(|_| previous.is_some() || changed(body.current).is_some())
            .map(name),
        previous: previous.map(name),
        fired: body.stages.iter().copied().filter(has_fired).map(name).collect(),
        presence: changed(body.presence).and_then(|presence| {
            [Whereabouts::Absent, Whereabouts::Present, Whereabouts::Erased].get(presence as usize).copied()
        }),
        scene: changed(body.location).map(|scene| story[SceneId(scene as u32)].name.clone()),
        sprite: changed(body.sprite).map(|_| state.sprite(story, id).into()),
        switches: (0..Body::SELF_SWITCHES)
            .filter(|&letter| changed(body.self_switch(letter)).is_some())
            .map(|letter| char::from(b'A' + letter))
            .collect(),
        sleep: state.sleeps_for(id).map_or(0, |time| time.0),
        ..BodyState::default()
    }
}

fn run(story: &Story, state: &State) -> Run {
    let control = state.control();
    let at = match (control.pause, control.at) {
        (Pause::Roaming, _) => return Run::default(),
        (Pause::Over(Outcome::Ending(ending)), _) => {
            return Run { at: Position::Ending(story[ending].name.clone()), ..Run::default() };
        }
        (Pause::Over(_), _) => return Run { at: Position::GameOver, ..Run::default() },
        (_, At::Settle) => Position::Settling,
        (_, At::Trigger) => Position::Triggering,
        (_, At::Gate(scene)) => Position::Gate(story[scene].name.clone()),
        (_, At::Script(pc)) => Position::Line(spot::line(story, pc)),
    };
    Run {
        runner: matches!(control.at, At::Trigger | At::Script(_)).then(|| story[control.runner].name.clone()),
        at,
        calls: control.stack.iter().map(|back| spot::line(story, Pc(back.0 - 1))).collect(),
        queue: control.queue.iter().map(|&body| story[body].name.clone()).collect(),
        answers: control.answers.iter().map(|&(code, answer)| (story[code].text.clone(), answer)).collect(),
        steps: control.steps,
    }
}
