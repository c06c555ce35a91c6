//! The arguments of commands: words, times, move routes and QTE steps.

use pest::{Parser, iterators::Pair};
use storyproof_diagnostic::Code;
use storyproof_grammar::arguments::{Grammar, Rule};
use storyproof_story::{
    Direction, Millis, RouteStep,
    qte::{Action, MouseButton, Step, WheelDirection},
};

use crate::{Fragment, Parsed};

/// Splits arguments at spaces. A part in double quotes or backticks is one word, and keeps them.
pub fn words(arguments: Fragment<'_>) -> Parsed<Vec<Fragment<'_>>> {
    let folded = arguments.folded();
    let pairs = Grammar::parse(Rule::words, &folded.text).map_err(|_| {
        arguments.error(Code::BadArguments, "a quote or a backtick here is never closed").help("add its partner")
    })?;
    Ok(pairs.filter(|pair| pair.as_rule() != Rule::EOI).map(|pair| folded.matched(&pair)).collect())
}

/// A time with its unit: `800ms`, `1.5s` or `2min`.
pub fn time(word: Fragment<'_>) -> Option<Millis> {
    Grammar::parse(Rule::lone_time, &word.unquoted().folded().text).ok()?.next().map(millis)
}

/// A decimal times `scale`, rounded down.
pub(crate) fn scaled(decimal: &str, scale: u64) -> u64 {
    let (whole, fraction) = decimal.split_once('.').unwrap_or((decimal, "0"));
    let times = |digits: &str| digits.parse().map_or(u64::MAX, |number: u64| number.saturating_mul(scale));
    times(whole).saturating_add(times(fraction) / 10u64.pow(fraction.len() as u32))
}

fn millis(time: Pair<'_, Rule>) -> Millis {
    let [amount, unit] = texts(time);
    Millis(scaled(
        amount,
        if unit.len() == 1 {
            1000
        } else if unit.len() == 2 {
            1
        } else {
            60_000
        },
    ))
}

/// The text of a match's first parts.
fn texts<'i, const N: usize>(pair: Pair<'i, Rule>) -> [&'i str; N] {
    let mut parts = pair.into_inner();
    std::array::from_fn(|_| parts.next().map_or("", |part| part.as_str()))
}

/// One step of a move route.
pub fn route_token(token: Fragment<'_>) -> Parsed<RouteStep> {
    let folded = token.folded();
    let step = Grammar::parse(Rule::route_step, &folded.text).ok().and_then(|mut pairs| route_step(pairs.next()?));
    step.ok_or_else(|| {
        let help = "steps are like `w3 a2 S j7.-8 FIX W60 X1`; speed is `v1` to `v6`, frequency `V1` to `V5`, \
                        opacity `o0` to `o255`, and case matters";
        token.error(Code::BadArguments, format!("`{token}` is not a step of a move route")).help(help).into()
    })
}

fn route_step(pair: Pair<'_, Rule>) -> Option<RouteStep> {
    use Direction::*;
    use RouteStep::*;
    let (kind, count) = match pair.as_rule() {
        Rule::leap => {
            let [kind, x, y] = texts(pair);
            let (x, y) = (x.parse().ok()?, y.parse().ok()?);
            return Some(if kind == "j" { Jump(x, y) } else { GoTo(x, y) });
        }
        Rule::counted => {
            let [kind, count] = texts(pair);
            (kind, Some(count.parse::<u32>().ok()?))
        }
        _ => (pair.as_str(), None),
    };
    let (steps, on) = (count.unwrap_or(1), kind.starts_with(char::is_uppercase));
    Some(match (kind, count) {
        ("w", _) => Step(Up, steps),
        ("a", _) => Step(Left, steps),
        ("s", _) => Step(Down, steps),
        ("d", _) => Step(Right, steps),
        ("f", _) => Forward(steps),
        ("b", _) => Back(steps),
        ("W", Some(frames)) => Wait(frames),
        ("W", _) => Face(Up),
        ("A", _) => Face(Left),
        ("S", _) => Face(Down),
        ("D", _) => Face(Right),
        ("L", _) => TurnLeft,
        ("R", _) => TurnRight,
        ("B", _) => TurnAbout,
        ("FIX" | "fix", _) => FixFacing(on),
        ("PASS" | "pass", _) => PassThrough(on),
        ("STEP" | "step", _) => Stepping(on),
        ("T" | "t", _) => Invisible(on),
        ("v", Some(speed @ 1..=6)) => Speed(speed as u8),
        ("V", Some(frequency @ 1..=5)) => Frequency(frequency as u8),
        ("o", Some(opacity @ 0..=255)) => Opacity(opacity as u8),
        ("X" | "x", Some(switch @ 1..)) => Switch(switch, on),
        _ => return None,
    })
}

/// The steps of a quick-time event, each with its text.
pub fn qte_steps(steps: Fragment<'_>) -> Parsed<Vec<(Fragment<'_>, Step<String>)>> {
    let step = |source| {
        let step = qte_step(source).ok_or_else(|| {
            let help = "each step ends with its time limit: `press A 800ms`, `down A 1s`, `mash B x10 2s`, `hold X 1s 3s`, \
                        `timing A 600ms 1s`, `click left 1s`, `shake x6 1.5s` or `wheel up x4 2s`";
            source.error(Code::BadArguments, format!("`{source}` is not a QTE step")).help(help)
        })?;
        Ok((source, step))
    };
    steps.split(&[',', '、']).map(step).collect()
}

fn qte_step(source: Fragment<'_>) -> Option<Step<String>> {
    let folded = source.folded();
    let mut pairs = Grammar::parse(Rule::qte_step, &folded.text).ok()?;
    let (action, limit) = (pairs.next()?, millis(pairs.next()?));
    let (rule, mut parts) = (action.as_rule(), action.into_inner());
    let (first, second) = (parts.next()?.as_str(), parts.next());
    let count = |digits: &str| digits.parse().ok().filter(|&count: &u32| count > 0);
    let action = match (rule, first.to_ascii_lowercase().as_str()) {
        (Rule::down, _) => Action::Down(first.into()),
        (Rule::press, _) => Action::Press(first.into()),
        (Rule::hold, _) => Action::Hold(first.into(), millis(second?)),
        (Rule::timing, _) => Action::Timing(first.into(), millis(second?)),
        (Rule::mash, _) => Action::Mash(first.into(), count(second?.as_str())?),
        (Rule::shake, _) => Action::Shake(count(first)?),
        (Rule::wheel, "up") => Action::Wheel(WheelDirection::Up, count(second?.as_str())?),
        (Rule::wheel, _) => Action::Wheel(WheelDirection::Down, count(second?.as_str())?),
        (_, "left") => Action::Click(MouseButton::Left),
        (_, "middle") => Action::Click(MouseButton::Middle),
        _ => Action::Click(MouseButton::Right),
    };
    Some(Step { action, limit })
}
