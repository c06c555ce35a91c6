//! A game's present state in words: its menu, the inventory, and why each body is where it is.

use storyproof_engine::{Event, Input, Outcome, Pause, State};
use storyproof_playthrough::{describe_values, spell};
use storyproof_story::*;

/// What the player can do now. A message's `Continue` is left out.
pub fn menu(story: &Story, state: &State) -> Vec<(String, Input)> {
    let is_listed = |input: &Input| match (input, state.pause()) {
        (Input::Continue, _) => false,
        // Where the cancel key only picks an option, that option is on the menu already.
        (Input::Cancel, Pause::Choice(choice)) => story[choice].dismissible,
        // Gear is offered only where the story asks about it.
        (Input::Equip(item), _) => story[*item].equipped().is_some_and(|slot| story.exprs.contains(&Expr::Slot(slot))),
        _ => true,
    };
    state.inputs(story).into_iter().filter(is_listed).map(|input| (label(story, state, input), input)).collect()
}

pub fn label(story: &Story, state: &State, input: Input) -> String {
    let step = spell(story, input).unwrap_or_default();
    match (input, state.prompt(story)) {
        (Input::Choose(position), Some(Event::Choice(offers))) => {
            offers.iter().find(|offer| offer.position == position).map_or(step, |offer| offer.words.to_string())
        }
        (Input::Buy(item), Some(Event::Shop(shop))) => {
            shop.goods.iter().find(|good| good.0 == item).map_or(step.clone(), |good| format!("{step} for {}", good.1))
        }
        (Input::Sell(item), _) => format!("{step} for {}", story[item].price().unwrap_or(0) / 2),
        (Input::Talk(body) | Input::Touch(body), _) if state.sleeps_for(body).is_some() => format!("{step} (asleep)"),
        _ => step,
    }
}

/// What stands above the menu.
pub fn question(story: &Story, state: &State) -> Option<String> {
    Some(match state.prompt(story)? {
        Event::Shop(shop) => {
            let goods: Vec<_> =
                shop.goods.iter().map(|(item, price)| format!("{} {price}", story[*item].name)).collect();
            let goods = if goods.is_empty() { "nothing".into() } else { goods.join(", ") };
            format!("For sale: {goods}. You have {} gold.", state.value(story, VariableId::GOLD))
        }
        Event::Battle(_) => "How does the battle go?".into(),
        Event::Qte(steps) => format!("Quick! {}", steps.iter().map(ToString::to_string).collect::<Vec<_>>().join(", ")),
        Event::HostCondition(code) => format!("The story asks the game: {code}"),
        Event::PickItem => "Pick an item.".into(),
        _ => return None,
    })
}

pub fn inventory(story: &Story, state: &State) -> String {
    let held = story.items().filter(|(item, _)| state.value(story, *item) > 0).map(|(id, item)| {
        let count =
            Some(state.value(story, id)).filter(|&count| count > 1).map_or(String::new(), |count| format!(" x{count}"));
        format!("{}{count}{}", item.name, if state.is_equipped(story, id) { " (equipped)" } else { "" })
    });
    [format!("{} gold", state.value(story, VariableId::GOLD))].into_iter().chain(held).collect::<Vec<_>>().join(", ")
}

/// The step that checks how the game has ended, if it has.
pub fn ending(story: &Story, state: &State) -> Option<String> {
    match state.pause() {
        Pause::Over(Outcome::Ending(ending)) => Some(format!("ending \"{}\"", story[ending].name)),
        Pause::Over(Outcome::GameOver) => Some("gameover".into()),
        _ => None,
    }
}

/// For each body of the running chapter, those here first: its stage, why, and what its other stages wait for.
pub fn why(story: &Story, state: &State) -> Vec<String> {
    let here = state.scene(story);
    let scene_of = |body: BodyId| SceneId(state.slot(story, story[body].location) as u32);
    let mut bodies: Vec<_> = story
        .ids()
        .filter(|&body| story.chapter_of(body) == Some(story[here].chapter) && !story[body].stages.is_empty())
        .collect();
    bodies.sort_by_key(|&body| (scene_of(body) != here, scene_of(body)));
    let describe = |id: BodyId| {
        let (body, active, current) =
            (&story[id], state.active_stage(story, id).ok().flatten(), state.current_stage(story, id));
        let holds = |condition| {
            state.read(story, |reader| {
                reader.runner = id;
                reader.holds(condition) == Ok(true)
            })
        };
        let unmet = |condition| {
            let parts = story.conjuncts(condition).into_iter().filter(|&part| !holds(part));
            let told = |part| match (story[part], describe_values(story, state, part)) {
                (Expr::Slot(_), _) => story.spell(part),
                (_, values) if values.is_empty() => story.spell(part),
                (_, values) => format!("{} ({values})", story.spell(part)),
            };
            parts.map(told).collect::<Vec<_>>().join(" and ")
        };
        let absent = if state.read(story, |reader| reader.is_present(id)) { "" } else { ", absent" };
        let mut text = format!("{} ({}{absent})", body.name, story[scene_of(id)].name);
        for (id, stage) in body.stages.iter().map(|&stage| (stage, &story[stage])) {
            let is_spent = stage.once.is_some_and(|seen| state.slot(story, seen) != 0);
            let status = match (stage.when, stage.after) {
                _ if is_spent => "done; it runs only once".into(),
                (Some(when), _) if Some(id) == active => format!("ACTIVE while {}", story.spell(when)),
                (Some(when), _) if holds(when) => "overridden by a later stage".into(),
                (Some(when), _) => format!("waits for {}", unmet(when)),
                _ if Some(id) == current && current != active => "current, but overridden".into(),
                (_, Some(after)) if Some(id) == current && holds(after) => {
                    format!("ACTIVE since {}", story.spell(after))
                }
                _ if Some(id) == current && story[body.current].start == stage.number => {
                    "ACTIVE as the first stage".into()
                }
                _ if Some(id) == current => "ACTIVE by a [Stage] command, or as a save left it".into(),
                _ if Some(id) < current => "passed".into(),
                (_, Some(after)) if !holds(after) => format!("waits for {}", unmet(after)),
                _ => "waits for a [Stage] command".into(),
            };
            let needs = stage
                .needs
                .filter(|&needs| !is_spent && Some(id) >= current && !holds(needs))
                .map(|needs| format!("; needs {}", unmet(needs)));
            text += &format!("\n  {}: {status}{}", story[stage.mark].name, needs.unwrap_or_default());
        }
        text
    };
    bodies.into_iter().map(describe).collect()
}
