//! A game's state in a writer's words.

use storyproof_diagnostic::listed;
use storyproof_engine::{Event, Outcome, State};
use storyproof_story::*;

/// Says what each value that a condition reads is now.
pub fn describe_values(story: &Story, state: &State, condition: ExprId) -> String {
    let mut facts = Vec::new();
    story.walk(condition, &mut |node| {
        let Expr::Slot(slot) = node else { return };
        let value = state.slot(story, slot);
        let not = if value == 0 { "not " } else { "" };
        facts.push(match story[slot].role {
            Role::Variable(variable) if story[variable].kind == Kind::Flag => {
                format!("`{}` is {}", story[variable].name, value != 0)
            }
            Role::Variable(variable) => format!("`{}` is {value}", story[variable].name),
            Role::Equipped(item) => format!("`{}` is {not}equipped", story[item].name),
            Role::Seen(mark) => format!("`{}` is {not}seen", story.full_name(mark)),
            Role::Stage(body) => match story[body].stage(value.into()) {
                Some(stage) => format!("`{}` is current", story.full_name(story[stage].mark)),
                None => format!("`{}` has no current stage", story[body].name),
            },
            _ => format!("the player is in `{}`", story[state.scene(story)].name),
        });
    });
    facts.dedup();
    facts.join(", ")
}

/// Says where a game stands and which steps it takes next.
pub fn describe_pause(story: &Story, state: &State) -> String {
    let steps = listed(state.inputs(story).into_iter().filter_map(|input| crate::spell(story, input)));
    match state.prompt(story) {
        Some(Event::Over(Outcome::Ending(ending))) => format!("the game has ended, at `{}`", story[ending].name),
        Some(Event::Over(_)) => "the game is over".into(),
        Some(Event::Choice(offers)) => {
            format!(
                "the choice offers {}",
                listed(offers.iter().map(|offer| format!("{}. {}", offer.position + 1, offer.words)))
            )
        }
        Some(Event::HostCondition(code)) => format!("the story asks the host `{code}`; the steps now are {steps}"),
        Some(Event::Roaming) if steps.is_empty() => {
            format!("the player roams `{}`, with nothing to do", story[state.scene(story)].name)
        }
        Some(Event::Roaming) => {
            format!("the player roams `{}`; the steps now are {steps}", story[state.scene(story)].name)
        }
        _ => format!("the steps now are {steps}"),
    }
}
