//! Replays each piece of evidence and puts it into a writer's words.

use std::collections::BTreeSet;

use rayon::prelude::*;
use storyproof_compile::World;
use storyproof_diagnostic::{Code, Diagnostic, Severity, listed};
use storyproof_engine::{
    Fault, Input, Outcome, Pause, State,
    interpreter::{At, Halt},
};
use storyproof_playthrough::spell;
use storyproof_story::*;

use crate::{
    Assumption, Ending, Stats, Undecided, Verification,
    evidence::{Culprit, DeadEnd, Evidence, Loss, Problem, ProblemKind},
    replay::{Replay, replay},
};

const NOT_REPLAYED: &str =
    "the playthrough that was found does not replay in the engine; this is a bug in storyproof, please report it";

pub fn explain(world: &World, start: &State, evidence: Evidence, checked: Vec<Diagnostic>) -> Verification {
    let story = &world.story;
    let Evidence { endings, problems, mut undecided, mut relied_on, strategy, states } = evidence;
    let mut is_dead = vec![false; story.marks.len()];
    for problem in &problems {
        match problem.kind {
            ProblemKind::Dead(mark) => is_dead[mark.index()] = true,
            _ => relied_on.extend(&problem.excuses),
        }
    }
    // What stands inside something dead is dead for the same cause.
    let is_own_cause = |problem: &&Problem| {
        !matches!(problem.kind, ProblemKind::Dead(mark)
        if story[mark].kind == MarkKind::Message || story[mark].parent.is_some_and(|parent| is_dead[parent.index()]))
    };
    let explained: Vec<_> =
        problems.par_iter().filter(is_own_cause).map(|problem| finding(world, start, problem)).collect();
    let mut findings: Vec<Diagnostic> = Vec::new();
    for explained in explained {
        match explained {
            // A loop can be entered at several points.
            Ok(finding)
                if finding.code == Code::EffectLoop
                    && findings.iter().any(|other| other.message == finding.message) => {}
            Ok(finding) => findings.push(finding),
            Err(code) => undecided.push(Undecided { code, subject: String::new(), reason: NOT_REPLAYED.into() }),
        }
    }

    let replayed: Vec<_> =
        endings.par_iter().map(|witness| witness.as_ref().map(|witness| replay(world, start, witness))).collect();
    let ending = |((id, declared), replayed): ((EndingId, &Declared), Option<Option<Replay>>)| {
        let name = declared.name.clone();
        let is_refuted = problems
            .iter()
            .any(|problem| matches!(problem.kind, ProblemKind::EndingUnreachable(ending) if ending == id));
        let witness =
            replayed.map(|replay| replay.filter(|replay| replay.state.pause() == Pause::Over(Outcome::Ending(id))));
        if let Some(None) = witness {
            undecided.push(Undecided {
                code: Code::EndingUnreachable,
                subject: name.clone(),
                reason: NOT_REPLAYED.into(),
            });
        }
        let witness = witness.flatten().map(|replay| replay.steps);
        Ending { name, reachable: if is_refuted { Some(false) } else { witness.as_ref().map(|_| true) }, witness }
    };
    let endings = story.rows().zip(replayed).map(ending).collect();

    let assumption = |(id, code): (HostId, &HostCode)| {
        let claim = match code.kind {
            HostKind::Command(_) => return None,
            HostKind::Condition => "it can come out either way",
            _ => "it leaves the story as it is",
        };
        Some(Assumption {
            code: code.spelling(),
            span: code.span,
            claim,
            accepted: code.accepted,
            needed: relied_on.contains(&id),
        })
    };
    let mut verification = Verification {
        endings,
        findings,
        undecided,
        assumptions: story.rows().filter_map(assumption).collect(),
        stats: Stats { strategy, states, ..Stats::default() },
        ..Verification::default()
    };
    add_static_findings(&mut verification, checked);
    verification
}

/// The search has the last word on what it decided; the static checks add the causes that they know.
fn add_static_findings(verification: &mut Verification, checked: Vec<Diagnostic>) {
    let Verification { findings, undecided, endings, .. } = verification;
    let loops_are_decided = !undecided.iter().any(|open| open.code == Code::EffectLoop);
    let causes: BTreeSet<Span> =
        (checked.iter().filter(|cause| matches!(cause.code, Code::Orphan | Code::NeverTrue | Code::CircularWait)))
            .flat_map(|cause| cause.related.iter().map(|related| related.0).chain([cause.span]))
            .collect();
    findings
        .iter_mut()
        .filter(|finding| finding.code == Code::DeadContent)
        .for_each(|dead| dead.folded |= causes.contains(&dead.span));
    for finding in checked {
        match finding.code {
            Code::PossibleLoop | Code::EndlessCycle if loops_are_decided => {}
            Code::EndingUnreachable => {
                findings.retain(|other| (other.code, &other.subject) != (finding.code, &finding.subject));
                undecided.retain(|open| (open.code, &open.subject) != (finding.code, &finding.subject));
                endings
                    .iter_mut()
                    .filter(|ending| ending.name == finding.subject)
                    .for_each(|ending| ending.reachable = Some(false));
                findings.push(finding);
            }
            _ => findings.push(finding),
        }
    }
}

/// The finding for a problem, or its code if the engine does not bear the witness out.
fn finding(world: &World, start: &State, problem: &Problem) -> Result<Diagnostic, Code> {
    let story = &world.story;
    let (mut finding, witness) = match &problem.witness {
        None => (absence(story, &problem.kind), None),
        Some(inputs) => {
            let replay = replay(world, start, inputs)
                .filter(|replay| bears_out(story, &problem.kind, replay))
                .ok_or_else(|| problem.kind.code())?;
            (occurrence(story, &problem.kind, inputs, &replay), Some(replay.steps))
        }
    };
    finding.witness = witness;
    if !problem.excuses.is_empty() {
        const NAMED: usize = 3;
        let code = problem.excuses.iter().take(NAMED).map(|&code| story[code].spelling());
        finding.severity = Severity::Warning;
        finding.message += &format!(", unless host code sees to it: {}", listed(code));
        finding.related.extend(
            problem
                .excuses
                .iter()
                .take(NAMED)
                .map(|&code| (story[code].span, "the verifier cannot see into this".into())),
        );
    }
    Ok(finding)
}

/// Whether the engine ended up where the problem says that it would.
fn bears_out(story: &Story, kind: &ProblemKind, replay: &Replay) -> bool {
    let (state, is_roaming) = (&replay.state, replay.state.pause() == Pause::Roaming);
    let value = |rule: &RuleId| state.read(story, |reader| reader.holds(story[*rule].condition));
    match kind {
        // A chain that asks the host stops at the question, whatever the answers would lead to.
        ProblemKind::EffectLoop | ProblemKind::Runaway => {
            replay.fault == Some(Fault::Runaway) || matches!(state.pause(), Pause::Ask(_))
        }
        ProblemKind::DivisionByZero(expr) => replay.fault == Some(Fault::DivisionByZero(*expr)),
        ProblemKind::Trap => state.pause().is_prompt(),
        ProblemKind::Softlock(dead_end) | ProblemKind::NotAlwaysPossible(_, dead_end) => {
            is_roaming && dead_end.slots.iter().all(|&(slot, value)| i64::from(state.slot(story, slot)) == value)
        }
        ProblemKind::NeverBroken(rule) => is_roaming && value(rule) == Ok(true),
        ProblemKind::RuleFault(rule, expr) => is_roaming && value(rule) == Err(Halt::DivisionByZero(*expr)),
        ProblemKind::Overdraw(pc) => replay.overdrawn.contains(pc),
        ProblemKind::FleeLoop(_) => is_roaming,
        ProblemKind::EndingUnreachable(_) | ProblemKind::NotPossible(_) | ProblemKind::Dead(_) => false,
    }
}

/// Words for something that no play does.
fn absence(story: &Story, kind: &ProblemKind) -> Diagnostic {
    let new = |span, message: String| Diagnostic::new(kind.code(), span, message);
    match *kind {
        ProblemKind::EndingUnreachable(ending) => {
            let Declared { name, span } = &story[ending];
            let line = story
                .rows::<Pc>()
                .find(|(_, instr)| **instr == Instr::Ending(ending))
                .map(|(pc, _)| story.site(pc).span);
            let help = "the `dead-content` warnings show where the way to it is cut";
            new(line.unwrap_or(*span), format!("no play reaches the ending `{name}`")).about(name).help(help)
        }
        ProblemKind::NotPossible(rule) => {
            new(story[rule].span, format!("`{}` holds at no point of any play", story[rule].text))
                .about(story.spell_rule(rule))
                .help("add a way to make it true, or correct the rule")
        }
        ProblemKind::Dead(id) => {
            let (mark, heading) = (&story[id], story.full_name(story[id].heading));
            let (message, conditions) = match mark.kind {
                MarkKind::Stage(stage) => {
                    (format!("no play enters `{heading}`"), [story[stage].after, story[stage].when, story[stage].needs])
                }
                MarkKind::Passage => (format!("no play enters `{heading}`"), [None; 3]),
                MarkKind::Option => (format!("no play takes this option of `{heading}`"), [mark.condition, None, None]),
                _ => (format!("no play takes this branch of `{heading}`"), [mark.condition, None, None]),
            };
            let help = match listed(conditions.into_iter().flatten().map(|condition| story.spell(condition))) {
                conditions if conditions.is_empty() => "lead to it, or remove it".into(),
                conditions => format!("it takes {conditions}, and no play comes to it with that true"),
            };
            Diagnostic { is_about_a_line: !mark.is_heading(), ..new(mark.span, message).about(heading).help(help) }
        }
        _ => unreachable!("every other problem comes with a witness"),
    }
}

/// Words for something that the replayed witness does.
fn occurrence(story: &Story, kind: &ProblemKind, inputs: &[Input], replay: &Replay) -> Diagnostic {
    let new = |span, message: String| Diagnostic::new(kind.code(), span, message);
    let at = |pc: Pc, message: String| new(story.site(pc).span, message).about(story.full_name(story.heading_at(pc)));
    let stopped_at = if let At::Script(pc) = replay.state.control().at { Some(pc) } else { None };
    match kind {
        ProblemKind::EffectLoop | ProblemKind::Runaway => {
            let in_loop = replay.recent.iter().rev().take(if replay.fault.is_some() { usize::MAX } else { 1 });
            let headings: BTreeSet<_> = in_loop.map(|&mark| story[mark].heading).collect();
            // A jump back to a line enters no heading, so a loop of those leaves only older marks behind.
            let headings = match stopped_at.filter(|_| !replay.is_entering) {
                Some(pc) => BTreeSet::from([story.heading_at(pc)]),
                None => headings,
            };
            let is_auto = |&heading: &MarkId| matches!(story[heading].kind, MarkKind::Stage(stage) if story[stage].trigger == Trigger::Auto);
            let blamed = headings.iter().copied().find(is_auto).or(headings.first().copied()).unwrap_or_default();
            let (names, verb) = (
                listed(headings.iter().map(|&heading| story.full_name(heading))),
                if headings.len() == 1 { "runs" } else { "run" },
            );
            let (message, help) = match kind {
                ProblemKind::Runaway => {
                    ("for over a million steps with no prompt, and the engine gives up", "do the work in fewer rounds")
                }
                _ if is_auto(&blamed) => (
                    "for ever, and the player never gets control back",
                    "an `auto` stage starts again while it is active: mark it `once`, or end every way through it with `[Erase]` or a change to its conditions",
                ),
                _ => (
                    "for ever, and the player never gets control back",
                    "give the loop a condition that ends it, or a choice",
                ),
            };
            new(story[blamed].span, format!("{names} {verb} {message}")).about(story.full_name(blamed)).help(help)
        }
        ProblemKind::DivisionByZero(expr) | ProblemKind::RuleFault(_, expr) => {
            let division =
                story.divisions.iter().find(|division| division.expr == *expr).expect("every risky division is listed");
            let subject = match kind {
                ProblemKind::RuleFault(rule, _) => story.spell_rule(*rule),
                _ => division
                    .heading
                    .map_or_else(|| story[replay.state.scene(story)].name.clone(), |heading| story.full_name(heading)),
            };
            new(division.span, format!("`{}` divides by zero", story.spell(*expr)))
                .about(subject)
                .help("test the divisor first")
        }
        ProblemKind::Trap => at(
            stopped_at.unwrap_or_default(),
            "whatever the player answers from here on, they never get back to roaming".into(),
        )
        .help("offer a way out that has no condition, such as an option that ends the script"),
        ProblemKind::Softlock(dead_end) => {
            let mut finding = dead_end_finding(story, Code::Softlock, dead_end, inputs, "no ending can be reached");
            finding.folded = dead_end.fatal.is_none() || dead_end.meets_loop;
            finding.help("keep the player from this step until it is safe, or give them another way on")
        }
        ProblemKind::NotAlwaysPossible(rule, dead_end) => {
            let mut finding = dead_end_finding(
                story,
                Code::RuleBroken,
                dead_end,
                inputs,
                &format!("`{}` can never hold", story[*rule].text),
            );
            finding.span = if dead_end.fatal.is_some() { finding.span } else { story[*rule].span };
            finding
                .about(story.spell_rule(*rule))
                .see(story[*rule].span, "the rule")
                .help("keep a way open, or correct the rule")
        }
        ProblemKind::NeverBroken(rule) => {
            let finding = new(story[*rule].span, format!("`{}` should never hold, but it can", story[*rule].text))
                .about(story.spell_rule(*rule));
            let last = replay.recent.back().map(|&mark| (story[mark].span, "the last thing to run".into()));
            Diagnostic { related: Vec::from_iter(last), ..finding }
                .help("guard the step that makes it true, or correct the rule")
        }
        ProblemKind::Overdraw(pc) => {
            let Instr::Take(variable, amount) = story[*pc] else { unreachable!("only a `[Take]` overdraws") };
            let (name, amount) = (&story[variable].name, story.spell(amount));
            at(*pc, format!("this can take more `{name}` than the player holds"))
                .help(format!("require `{name} >= {amount}` first"))
        }
        ProblemKind::FleeLoop(pc) => {
            at(*pc, "after fleeing, the body is still there and awake, so the battle can start again at once".into())
                .help("add `[Sleep]: 3s` to the `flee` branch")
        }
        ProblemKind::EndingUnreachable(_) | ProblemKind::NotPossible(_) | ProblemKind::Dead(_) => {
            unreachable!("these have no witness")
        }
    }
}

fn dead_end_finding(story: &Story, code: Code, dead_end: &DeadEnd, inputs: &[Input], consequence: &str) -> Diagnostic {
    let Some(fatal) = dead_end.fatal else {
        let line = story
            .rows::<Pc>()
            .find(|(_, instr)| matches!(instr, Instr::Ending(_)))
            .map_or(MarkId(0), |(pc, _)| story.heading_at(pc));
        return Diagnostic::new(code, story[line].span, format!("{consequence}, right from the start"))
            .about(story.full_name(line));
    };
    let lost_at = dead_end.losses.first().and_then(|loss| match *loss {
        Loss::Stage(stage) => Some(story[stage].mark),
        Loss::Condition(mark, ..) => Some(story[mark].heading),
        Loss::Gate(..) => None,
    });
    let (span, heading) = match fatal.culprit {
        Culprit::Mark(mark) => (story[mark].span, Some(story[mark].heading)),
        Culprit::Prompt(pc) => (story.site(pc).span, Some(story.heading_at(pc))),
        Culprit::Exit(from, to) => {
            (story[from].exits.iter().find(|exit| exit.to == to).map_or(story[to].span, |exit| exit.span), None)
        }
        Culprit::Host(variable) => (story[variable].span, None),
    };
    let step = spell(story, inputs[fatal.step]).map_or("this".into(), |step| format!("`{step}`"));
    let place = heading.filter(|_| !matches!(inputs[fatal.step], Input::Talk(_) | Input::Touch(_) | Input::Start(_)));
    let place = place.map_or(String::new(), |heading| format!(" at `{}`", story.full_name(heading)));
    let rest = if fatal.is_sure { "" } else { " and the steps around it" };
    let mut finding = Diagnostic::new(code, span, format!("after {step}{place}{rest}, {consequence}"));
    for (loss, joint) in dead_end.losses.iter().zip([": ", ", and "]) {
        let (words, span) = match *loss {
            Loss::Stage(stage) => (
                format!("`{}` is out of reach", story.full_name(story[stage].mark)),
                Some(story[story[stage].mark].span),
            ),
            Loss::Gate(to, needs) => (
                format!("the way to `{}` needs `{}`, which can no longer be had", story[to].name, story.spell(needs)),
                None,
            ),
            Loss::Condition(mark, condition, value) => {
                let (name, condition) = (story.full_name(story[mark].heading), story.spell(condition));
                let words = match value {
                    true => format!("`{name}` needs `{condition}`, which can no longer be had"),
                    false => format!("`{name}` needs `{condition}` to be false, which it can no longer be"),
                };
                (words, Some(story[mark].span))
            }
        };
        finding.message += joint;
        finding.message += &words;
        finding.related.extend(span.map(|span| (span, "the way to the end leads through here".into())));
    }
    finding.about(heading.or(lost_at).map_or_else(|| step.trim_matches('`').into(), |heading| story.full_name(heading)))
}
