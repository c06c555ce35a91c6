//! Reads a playthrough, resolving its names.

use pest::Parser;
use storyproof_compile::World;
use storyproof_diagnostic::{Code, Diagnostic, closest, lines, listed};
use storyproof_engine::{BattleOutcome, Input, QteOutcome};
use storyproof_grammar::playthrough::{Grammar, Rule};
use storyproof_syntax::{Fragment, Parsed, arguments, composed};

use crate::{Line, Step};

/// The most steps that one `repeat` may come to.
pub const MAX_STEPS: u64 = 100_000_000;

const VERBS: [&str; 22] = [
    "talk", "touch", "walk", "start", "set", "equip", "unequip", "choose", "cancel", "battle", "qte", "pick", "assume",
    "buy", "sell", "leave", "roll", "repeat", "expect", "assert", "ending", "gameover",
];

/// Reads a playthrough. Its assertions are added to the world's story.
pub fn parse(world: &mut World, file: Fragment<'_>, diagnostics: &mut Vec<Diagnostic>) -> Vec<Line> {
    parse_with(file, diagnostics, |verb, argument, diagnostics| match verb.is("assert") {
        true => world.condition(argument, diagnostics).map(Step::Assert),
        false => step(world, verb, argument).map_err(|mistake| diagnostics.push(*mistake)).ok(),
    })
}

/// Reads a playthrough that has no assertions, such as a witness.
pub fn parse_actions(world: &World, file: Fragment<'_>, diagnostics: &mut Vec<Diagnostic>) -> Vec<Line> {
    parse_with(file, diagnostics, |verb, argument, diagnostics| {
        step(world, verb, argument).map_err(|mistake| diagnostics.push(*mistake)).ok()
    })
}

fn parse_with(
    file: Fragment<'_>,
    diagnostics: &mut Vec<Diagnostic>,
    mut resolve: impl FnMut(Fragment<'_>, Fragment<'_>, &mut Vec<Diagnostic>) -> Option<Step>,
) -> Vec<Line> {
    let mut playthrough = Vec::new();
    for source in lines(file.text).map(|(_, line)| file.part(line).trim()) {
        let folded = source.folded();
        let Ok(pairs) = Grammar::parse(Rule::line, &folded.text) else {
            let help = "write one step a line, such as `talk Dahu` or `expect \"words\"`; close every quote";
            diagnostics.push(source.error(Code::BadPlaythrough, "this line is not a step").help(help));
            continue;
        };
        let mut line = Line { times: 1, steps: Vec::new() };
        for pair in pairs.flatten() {
            let text = folded.matched(&pair).trim();
            match pair.as_rule() {
                Rule::count => line.times = text.number().unwrap_or(u64::MAX),
                Rule::step => {
                    let mut parts = pair.into_inner().map(|part| folded.matched(&part).trim());
                    let (verb, argument) = (parts.next().unwrap_or(text), parts.next().unwrap_or(text));
                    line.steps.extend(resolve(verb, argument, diagnostics).map(|step| (text.span(), step)));
                }
                _ => {}
            }
        }
        if line.times.saturating_mul(line.steps.len() as u64) > MAX_STEPS {
            diagnostics.push(
                source
                    .error(Code::TooLarge, format!("this comes to more than {MAX_STEPS} steps"))
                    .help("repeat it fewer times"),
            );
        } else if !line.steps.is_empty() {
            playthrough.push(line);
        }
    }
    playthrough
}

/// A name in quotes may have quotes of its own.
fn step(world: &World, verb: Fragment<'_>, argument: Fragment<'_>) -> Parsed<Step> {
    let inside = || argument.strip_prefix('"')?.strip_suffix('"').filter(|inside| inside.split_once('"').is_some());
    step_as_typed(world, verb, argument)
        .or_else(|mistake| inside().and_then(|inside| step_as_typed(world, verb, inside).ok()).ok_or(mistake))
}

fn step_as_typed(world: &World, verb: Fragment<'_>, argument: Fragment<'_>) -> Parsed<Step> {
    let lookup = world.lookup();
    let name = verb.folded().text.to_ascii_lowercase();
    let misused = |usage: &str| -> Box<Diagnostic> {
        let mistake = if argument.is_empty() { verb } else { argument }
            .error(Code::BadPlaythrough, format!("`{name}` cannot be used like this"));
        mistake.help(format!("write `{usage}`")).into()
    };
    let item = || lookup.variable(argument, None);
    let quoted = argument.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
    let input = match (name.as_str(), argument.folded().text.to_ascii_lowercase().as_str()) {
        ("talk", _) => Input::Talk(lookup.body(argument)?),
        ("touch", _) => Input::Touch(lookup.body(argument)?),
        ("walk", _) => Input::Walk(lookup.scene(argument)?),
        ("start", _) => Input::Start(lookup.mark(argument, None)?),
        ("equip", _) => Input::Equip(item()?),
        ("unequip", _) => Input::Unequip(item()?),
        ("pick", _) => Input::Pick(item()?),
        ("buy", _) => Input::Buy(item()?),
        ("sell", _) => Input::Sell(item()?),
        ("cancel", "") => Input::Cancel,
        ("leave", "") => Input::Leave,
        ("battle", "win") => Input::Battle(BattleOutcome::Win),
        ("battle", "lose") => Input::Battle(BattleOutcome::Lose),
        ("battle", "flee") => Input::Battle(BattleOutcome::Flee),
        ("qte", "success") => Input::Qte(QteOutcome::Success),
        ("qte", "failure") => Input::Qte(QteOutcome::Failure),
        ("assume", answer @ ("true" | "false")) => Input::Assume(answer == "true"),
        ("roll", _) => Input::Roll(argument.number().ok_or_else(|| misused("roll 2"))?),
        ("choose", _) => match (argument.number::<u32>(), quoted) {
            (Some(position @ 1..), _) => Input::Choose(position - 1),
            (None, Some(text)) => return Ok(Step::ChooseText(composed(text.text.into()))),
            _ => return Err(misused("choose 2` or `choose \"Yes\"")),
        },
        ("set", _) => {
            let value = arguments::words(argument)?.pop().unwrap_or(argument);
            let truth =
                [("false", 0), ("true", 1)].into_iter().find_map(|(word, number)| value.is(word).then_some(number));
            let number = value.number().or(truth).ok_or_else(|| misused("set level 20"))?;
            return Ok(Step::Set(lookup.variables(argument.until((value.start - argument.start) as usize))?, number));
        }
        ("expect", _) => {
            return Ok(Step::Expect(composed(
                quoted.filter(|text| !text.is_empty()).ok_or_else(|| misused("expect \"words\""))?.text.into(),
            )));
        }
        ("ending", _) => return Ok(Step::Ending(lookup.ending(argument)?)),
        ("gameover", "") => return Ok(Step::GameOver),
        ("cancel" | "leave" | "gameover", _) => return Err(misused(&name)),
        ("battle", _) => return Err(misused("battle win`, `battle lose` or `battle flee")),
        ("qte", _) => return Err(misused("qte success` or `qte failure")),
        ("assume", _) => return Err(misused("assume true` or `assume false")),
        ("repeat", _) => return Err(misused("repeat 500: talk Slime; battle win`, with no repeat inside a `repeat")),
        _ => {
            let mistake = verb.error(Code::BadPlaythrough, format!("there is no step `{verb}`"));
            return Err(mistake.help(format!("the steps are {}", listed(VERBS))).suggest(closest(&name, VERBS)).into());
        }
    };
    Ok(Step::Do(input))
}
