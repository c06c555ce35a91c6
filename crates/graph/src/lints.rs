//! Things that are allowed but are rarely meant.

use petgraph::{Direction, visit::EdgeRef};
use storyproof_diagnostic::{Code, Diagnostic};
use storyproof_story::*;

use crate::{Access, Dependencies, Link, Node};

pub fn check(access: &Access<'_>, dependencies: &Dependencies, findings: &mut Vec<Diagnostic>) {
    let story = access.story;
    orphans(story, dependencies, findings);
    unused_names(story, dependencies, findings);
    findings.extend(story.stages.iter().filter_map(|stage| silent_needs(story, stage)));
    findings.extend(story.ids().flat_map(|pc| waits_for_any_outcome(story, pc)));
}

fn orphans(story: &Story, dependencies: &Dependencies, findings: &mut Vec<Diagnostic>) {
    let has_link = |mark, wanted: &[Link]| {
        let mut causes = dependencies.graph.edges_directed(dependencies.index(Node::Mark(mark)), Direction::Incoming);
        let is_its_own = |cause| matches!(dependencies.graph[cause], Node::Mark(cause) if story[cause].heading == mark);
        causes.any(|edge| wanted.contains(edge.weight()) && !is_its_own(edge.source()))
    };
    let mut is_entry = vec![false; story.marks.len()];
    story.entries.iter().for_each(|entry| is_entry[entry.index()] = true);
    for (id, mark) in story.rows::<MarkId>().filter(|(id, _)| !is_entry[id.index()]) {
        let body = &story[mark.body];
        let (message, help) = match mark.kind {
            MarkKind::Passage if !has_link(id, &[Link::LeadsTo]) => (
                "is never jumped to or called",
                "lead to it with an option, `[JumpTo]` or `[Call]`, or list it under `entries`",
            ),
            MarkKind::Stage(stage) if !has_link(id, &[Link::LeadsTo]) => match &story[stage] {
                stage
                    if stage.number == 1
                        && story[body.presence].start == Presence::Absent as i32
                        && !has_link(id, &[Link::Spawns]) =>
                {
                    ("belongs to a hidden body that nothing spawns", "bring the body in with `[Spawn]`")
                }
                Stage { after: None, when: None, number, .. }
                    if story[body.current].start != *number && !has_link(id, &[Link::Advances]) =>
                {
                    ("never becomes current", "give it an `after` or a `when`, or mark the stage before it `once`")
                }
                _ => continue,
            },
            _ => continue,
        };
        let name = story.full_name(id);
        findings.push(Diagnostic::new(Code::Orphan, mark.span, format!("`{name}` {message}")).about(name).help(help));
    }
}

fn unused_names(story: &Story, dependencies: &Dependencies, findings: &mut Vec<Diagnostic>) {
    let mut report = |name: &str, span, what: &str| {
        let finding = Diagnostic::new(Code::UnusedName, span, format!("`{name}` {what}"));
        findings.push(finding.about(name).help("use it, or remove it from world.ron"));
    };
    let mut is_read = vec![false; story.variables.len()];
    for expr in &story.exprs {
        if let Expr::Slot(slot) = *expr
            && let Some(Node::Value(variable)) = Dependencies::node_of(story, slot)
        {
            is_read[variable.index()] = true;
        }
    }
    let can_pick = story.code.iter().any(|instr| matches!(instr, Instr::Pick(_)));
    for (id, variable) in story.rows::<VariableId>().filter(|(id, _)| *id != VariableId::GOLD && !is_read[id.index()]) {
        let is_fed = dependencies
            .graph
            .edges_directed(dependencies.index(Node::Value(id)), Direction::Incoming)
            .next()
            .is_some();
        let is_the_hosts = variable.host.is_some() || variable.number.is_some() || (variable.is_item() && can_pick);
        if !is_fed && !is_the_hosts {
            report(&variable.name, variable.span, "is declared, but no script uses it");
        }
    }

    let (mut speaks, mut is_called) = (vec![false; story.cast.len()], vec![false; story.commands.len()]);
    for message in &story.messages {
        if let Some(Speaker::Cast(member)) = message.speaker {
            speaks[member.index()] = true;
        }
    }
    for cue in &story.cues {
        if let Some(Actor::Cast(member)) = cue.actor() {
            speaks[member.index()] = true;
        }
    }
    for code in &story.host_code {
        if let HostKind::Command(command) = code.kind {
            is_called[command.index()] = true;
        }
    }
    for (declared, _) in
        story.cast.iter().zip(speaks).chain(story.commands.iter().zip(is_called)).filter(|(_, is_used)| !is_used)
    {
        report(&declared.name, declared.span, "is declared, but no script uses it");
    }

    let mut has_way_in = vec![false; story.scenes.len()];
    let moves = story.code.iter().filter_map(|instr| match *instr {
        Instr::Scene(scene) => Some(scene),
        Instr::Chapter(chapter) => Some(story[chapter].first_scene),
        _ => None,
    });
    let exits = story.scenes.iter().flat_map(|scene| &scene.exits).map(|exit| exit.to);
    moves.chain(exits).chain([SceneId(0)]).for_each(|scene| has_way_in[scene.index()] = true);
    for (scene, _) in story.scenes.iter().zip(has_way_in).filter(|(_, has_way_in)| !has_way_in) {
        report(&scene.name, scene.span, "is a scene that no path, gate, `[Scene]` or `[Chapter]` leads to");
    }
}

/// An `auto` stage is left out: waiting unseen is what its `needs` is for.
fn silent_needs(story: &Story, stage: &Stage) -> Option<Diagnostic> {
    let needs = stage.needs.filter(|_| stage.otherwise.is_none() && stage.trigger != Trigger::Auto)?;
    let body = &story[stage.body];
    let shows_something = |other: &Stage| {
        let mut recap = other.recap.into_iter().flat_map(|start| story.script_from(start));
        recap.any(|pc| matches!(story[pc], Instr::Say(_) | Instr::Cue(_)))
    };
    let could_precede = |other: &&Stage| {
        stage.when.is_some() || other.number < stage.number || other.number == story[body.current].start
    };
    let is_first = story[body.current].start == stage.number;
    if !is_first && body.stages.iter().map(|&other| &story[other]).filter(could_precede).any(shows_something) {
        return None;
    }
    let name = story.full_name(stage.mark);
    let message = format!("while `{}` is false, triggering `{name}` shows nothing", story.spell(needs));
    let help = "add `- otherwise:` with a passage that tells the player what is missing";
    Some(Diagnostic::new(Code::SilentNeeds, story[stage.mark].span, message).about(name).help(help))
}

/// A stage is seen as it begins, so an `after` on it does not wait for its battle to be won.
fn waits_for_any_outcome(story: &Story, pc: Pc) -> Vec<Diagnostic> {
    let (Instr::Battle(battle), heading) = (story[pc], story.heading_at(pc)) else { return Vec::new() };
    let MarkKind::Stage(fight) = story[heading].kind else { return Vec::new() };
    let outcome = match story[battle] {
        Battle { flee: Some(_), .. } => "flees",
        Battle { lose: Some(_), .. } => "loses",
        _ => return Vec::new(),
    };
    let is_implied = |stage: StageId| {
        story[fight].once.is_some() && stage.0 == fight.0 + 1 && story[stage].body == story[fight].body
    };
    let warn = |&stage: &StageId| {
        let (name, awaited) = (story.full_name(story[stage].mark), story.full_name(heading));
        let message = format!("`{name}` comes after `{awaited}` even if the player {outcome} there");
        let finding = Diagnostic::new(Code::AfterAnyOutcome, story[story[stage].mark].span, message).about(name);
        finding
            .see(story.site(pc).span, "this battle")
            .help("label the branch, as `- win {#beaten}`, and wait for the label")
    };
    story[heading].listeners.iter().filter(|&&stage| !is_implied(stage)).map(warn).collect()
}
