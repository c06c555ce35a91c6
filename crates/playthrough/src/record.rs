//! Writes inputs as the steps of a playthrough.

use storyproof_engine::Input;
use storyproof_story::{Kind, Story};

/// The longest run of steps that is looked for as a repeating block.
const LONGEST_BLOCK: usize = 16;
/// Fewer steps than this read better written out.
const SHORTEST_REPEAT: usize = 12;

/// The step for an input. `None` for those that a playthrough takes by itself, or cannot take.
pub fn spell(story: &Story, input: Input) -> Option<String> {
    let named = |verb: &str, name: &str| match name.contains(|c| matches!(storyproof_syntax::fold(c), '#' | ';' | '"'))
    {
        true => format!("{verb} \"{name}\""),
        false => format!("{verb} {name}"),
    };
    Some(match input {
        Input::Continue | Input::Wait(_) | Input::Store(..) => return None,
        Input::Talk(body) => named("talk", &story[body].name),
        Input::Touch(body) => named("touch", &story[body].name),
        Input::Walk(scene) => named("walk", &story[scene].name),
        Input::Start(heading) => named("start", &story.full_name(heading)),
        Input::Set(variable, value) => match (named("set", &story[variable].name), story[variable].kind) {
            (set, Kind::Flag) => format!("{set} {}", value != 0),
            (set, _) => format!("{set} {value}"),
        },
        Input::Equip(item) => named("equip", &story[item].name),
        Input::Unequip(item) => named("unequip", &story[item].name),
        Input::Pick(item) => named("pick", &story[item].name),
        Input::Buy(item) => named("buy", &story[item].name),
        Input::Sell(item) => named("sell", &story[item].name),
        Input::Choose(position) => format!("choose {}", position + 1),
        Input::Battle(outcome) => format!("battle {outcome:?}").to_lowercase(),
        Input::Qte(outcome) => format!("qte {outcome:?}").to_lowercase(),
        Input::Roll(roll) => format!("roll {roll}"),
        Input::Assume(answer) => format!("assume {answer}"),
        Input::Cancel => "cancel".into(),
        Input::Leave => "leave".into(),
    })
}

/// The lines of a playthrough that makes these inputs, with grinding folded into `repeat`.
pub fn record(story: &Story, inputs: &[Input]) -> Vec<String> {
    let inputs: Vec<Input> =
        inputs.iter().copied().filter(|input| !matches!(input, Input::Continue | Input::Wait(_))).collect();
    let (mut rest, mut lines) = (&inputs[..], Vec::new());
    while !rest.is_empty() {
        let times = |length: usize| rest.chunks_exact(length).take_while(|block| *block == &rest[..length]).count();
        let repeats = (1..=LONGEST_BLOCK.min(rest.len())).rev().map(|length| (length, times(length)));
        let worth_folding = repeats.filter(|(length, times)| *times > 2 && length * times >= SHORTEST_REPEAT);
        let (length, times) = worth_folding.max_by_key(|(length, times)| length * times).unwrap_or((1, 1));
        let block: Vec<_> = rest[..length].iter().filter_map(|&input| spell(story, input)).collect();
        lines.push(if times == 1 { block.concat() } else { format!("repeat {times}: {}", block.join("; ")) });
        rest = &rest[length * times..];
    }
    lines
}
