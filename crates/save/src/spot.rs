//! Names a line so that it can be found in an edited story, and finds it. Where two lines could be meant, neither is.

use storyproof_name::key;
use storyproof_story::*;

use crate::format::{Line, LineKind, Spot};

/// A line under some heading.
#[derive(Clone, Copy)]
struct Candidate<'s> {
    pc: Pc,
    label: &'s str,
    anchor: Anchor,
    /// The hash of the next line's text.
    next: u64,
}

fn kind_of(instr: Instr) -> Option<LineKind> {
    Some(match instr {
        Instr::Say(_) => LineKind::Message,
        Instr::Choose(_) => LineKind::Choice,
        Instr::Battle(_) => LineKind::Battle,
        Instr::Qte(_) => LineKind::Qte,
        Instr::Random(_) => LineKind::Random,
        Instr::Shop(_) => LineKind::Shop,
        Instr::Pick(_) => LineKind::Pick,
        Instr::Host(_) => LineKind::Host,
        Instr::Call(_) => LineKind::Call,
        Instr::Unless(..) | Instr::Set(..) => LineKind::Test,
        _ => return None,
    })
}

/// The lines of one kind in the script that starts at `start`; with no kind, its options, branches and labels.
fn candidates(story: &Story, start: Pc, kind: Option<LineKind>) -> Vec<Candidate<'_>> {
    let is_wanted = |&pc: &Pc| match (kind, story[pc]) {
        (None, instr) => matches!(instr, Instr::Enter(mark) if !story[mark].is_heading()),
        (kind, instr) => kind == kind_of(instr),
    };
    let candidate = |pc: Pc| {
        let label = match story[pc] {
            Instr::Enter(mark) => Some(mark),
            Instr::Say(message) => story[message].label,
            _ => None,
        };
        let is_a_line =
            |&next: &Pc| story.site(next).anchor.hash != 0 && story.site(next).span.start > story.site(pc).span.start;
        let next = story.script_from(pc).find(is_a_line).map_or(0, |next| story.site(next).anchor.hash);
        Candidate { pc, label: label.map_or("", |label| &story[label].name), anchor: story.site(pc).anchor, next }
    };
    story.script_from(start).filter(is_wanted).map(candidate).collect()
}

fn script_start(story: &Story, heading: MarkId, falling_back: bool) -> Option<Pc> {
    match story[heading].kind {
        MarkKind::Stage(stage) if falling_back => story[stage].recap,
        _ => (!falling_back).then_some(story[heading].entry),
    }
}

fn spot(story: &Story, pc: Pc, kind: Option<LineKind>) -> Spot {
    let heading = story.heading_at(pc);
    let lines = candidates(story, script_start(story, heading, story.site(pc).recap).unwrap_or(pc), kind);
    let Some(line) = lines.iter().find(|line| line.pc == pc) else {
        return Spot { heading: story[heading].name.clone(), label: String::new(), text: (0, 0, 0), twins: None };
    };
    let twins: Vec<_> = lines.iter().filter(|twin| twin.anchor.hash == line.anchor.hash).collect();
    let alike = twins.iter().filter(|twin| twin.anchor.context == line.anchor.context).count();
    Spot {
        heading: story[heading].name.clone(),
        label: line.label.into(),
        text: (line.anchor.hash, line.anchor.context, line.next),
        twins: (twins.len() > 1).then(|| (twins.partition_point(|twin| twin.pc < pc), twins.len(), alike)),
    }
}

/// The spot of an option, a branch or a labelled message.
pub fn of_mark(story: &Story, mark: MarkId) -> Spot {
    spot(story, story[mark].entry, None)
}

/// The line at `pc`, where a run waits or a call was made.
pub fn line(story: &Story, pc: Pc) -> Line {
    let kind = kind_of(story[pc]).unwrap_or(LineKind::Test);
    let spots = match story[pc] {
        Instr::Choose(choice) => story[choice].options.iter().map(|option| of_mark(story, option.mark)).collect(),
        _ => vec![spot(story, pc, Some(kind))],
    };
    Line { body: story[story[story.site(pc).mark].body].name.clone(), kind, spots, falling_back: story.site(pc).recap }
}

fn only<T>(mut items: impl Iterator<Item = T>) -> Option<T> {
    items.next().filter(|_| items.next().is_none())
}

/// Finds a body's heading or label by its name.
pub type Marks<'a> = &'a dyn Fn(&str) -> Option<MarkId>;

fn find(story: &Story, marks: Marks<'_>, spot: &Spot, kind: Option<LineKind>, falling_back: bool) -> Option<Pc> {
    // A label goes wherever its line goes.
    let heading = marks(&spot.label).or_else(|| marks(&spot.heading)).map(|mark| story[mark].heading)?;
    let lines = candidates(story, script_start(story, heading, falling_back)?, kind);
    if let Some(line) = lines.iter().find(|line| !line.label.is_empty() && key(line.label) == key(&spot.label)) {
        return Some(line.pc);
    }
    let (hash, context, next) = spot.text;
    let twins: Vec<_> = lines.iter().filter(|line| line.anchor.hash == hash).collect();
    let alike = || twins.iter().copied().filter(|twin| twin.anchor.context == context);
    let found = match (spot.twins, &twins[..]) {
        // A line that was reworded is known by the two that it still stands between.
        (_, []) if kind.is_some() => {
            only(lines.iter().filter(|line| (line.anchor.context, line.next) == (context, next)))
        }
        (None, [line]) => Some(*line),
        (None | Some((_, _, 1)), _) => only(alike()),
        (Some((position, count, _)), _) => {
            twins.get(position).copied().filter(|twin| twins.len() == count && twin.anchor.context == context)
        }
    };
    found.map(|line| line.pc)
}

/// The option, branch or labelled message that a spot names.
pub fn find_mark(story: &Story, marks: Marks<'_>, spot: &Spot) -> Option<MarkId> {
    find(story, marks, spot, None, false)
        .map(|pc| if let Instr::Enter(mark) = story[pc] { mark } else { story.site(pc).mark })
}

/// Where a line is now. A choice is the one list that still has any of its options.
pub fn find_line(story: &Story, marks: Marks<'_>, line: &Line) -> Option<Pc> {
    if line.kind != LineKind::Choice {
        return find(story, marks, line.spots.first()?, Some(line.kind), line.falling_back);
    }
    let options: Vec<_> = line.spots.iter().filter_map(|spot| find_mark(story, marks, spot)).collect();
    let has_one = |&pc: &Pc| matches!(story[pc], Instr::Choose(choice) if story[choice].options.iter().any(|option| options.contains(&option.mark)));
    only(story.script_from(story[story[*options.first()?].heading].entry).filter(has_one))
}
