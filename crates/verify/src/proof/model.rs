//! A story as moves between a few points, each move an exact relation on all of its slots.
//!
//! The interpreter is traced a block at a time, and the blocks are composed. The points that remain
//! are one for each room, where the world settles and the player roams, and those that a script can
//! come round to again, such as shops and menus. Whatever is asked about, such as entering a mark or
//! reaching an ending, is a move that leads to a [`Happening`].

use std::rc::Rc;

use foldhash::{HashMap, HashSet};
use storyproof_engine::{
    Fault, Input, Outcome, Pause,
    interpreter::{At, Control, Interpreter, Reader},
};
use storyproof_story::*;

use super::{
    Ground,
    bits::{Bits, Change, Var},
    diagram::{ALL, Diagrams, Level, NONE, Node},
    trace::{self, Way},
    walker::{Happening, Step},
};
use crate::space::{Touch, starts_again};

/// A place with more ways on than this becomes a point, so that a row of choices does not multiply out.
const MOST_MOVES: usize = 48;

/// A story with more numbered points than this is tangled.
const MOST_PLAIN_POINTS: u32 = 20;

/// The rooms come first, in their own order.
pub type PointId = usize;

/// What may happen, and what surely does. They differ only where a way is vague.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Bounds {
    pub sure: Node,
    pub may: Node,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Target {
    Point(PointId),
    Happening(Happening),
    /// The player is asked something at this place, which is not a point, and may not get back to roaming.
    Prompt(PointId),
    /// While a room is traced: the `auto` stage does not run.
    Quiet,
}

#[derive(Clone, Debug)]
pub struct Move {
    pub to: Target,
    /// One state leads to at most one other by `sure`, since the inputs are fixed.
    pub relation: Bounds,
    pub steps: Vec<Step>,
    /// The most jumps, calls and triggers that it takes.
    pub length: u32,
    /// The most that it adds to a counter.
    pub gain: i64,
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct Spot {
    control: Control,
    scene: SceneId,
    touch: Option<Touch>,
}

pub struct Point {
    pub room: usize,
    pub pause: Pause,
    /// Whether it is a place in a script that moves lead to: no room, and no mere prompt.
    pub is_in_script: bool,
    /// The levels of the bits that are set while the game stands here. Rooms have one only with a token.
    pub flags: Vec<Level>,
    /// What goes on from here while the player does not roam.
    pub moves: Vec<Move>,
    /// For a room, the states in which no `auto` stage runs, so that the player roams.
    pub quiet: Bounds,
    /// What the player or the host can do then.
    pub actions: Vec<Move>,
}

pub struct Model<'a> {
    pub diagrams: Diagrams<'a>,
    pub bits: Bits,
    pub points: Vec<Point>,
    pub start: PointId,
    /// Whether its scripts stop at so many points that they, and not its quests, are what makes it large.
    pub is_tangled: bool,
    /// Whether every point has a level of its own, as a [`token`](super::token), and the whereabouts are not used.
    pub has_token: bool,
    /// The levels that spell the number of a point that has no level of its own.
    pub number_levels: Vec<Level>,
    /// A slot that made some way vague.
    pub vague: Option<SlotId>,
}

struct Builder<'g, 'a> {
    ground: &'g Ground<'a>,
    is_asked: &'g dyn Fn(Happening) -> bool,
    model: Model<'a>,
    known: HashMap<Spot, Visit>,
    flags: HashSet<Level>,
    numbered: u32,
}

#[derive(Clone)]
enum Visit {
    /// Being traced; it has become this point if it was met again on the way.
    Open(Option<PointId>),
    Done(Rc<[Move]>),
}

/// Why a story has no model.
pub type Refusal = String;

impl Bounds {
    pub const ALL: Self = Self { sure: ALL, may: ALL };
    pub const NONE: Self = Self { sure: NONE, may: NONE };

    pub fn combine(self, other: Self, mut operation: impl FnMut(Node, Node) -> Node) -> Self {
        let may = operation(self.may, other.may);
        Self {
            sure: if self.sure == self.may && other.sure == other.may { may } else { operation(self.sure, other.sure) },
            may,
        }
    }

    fn of(way: &Way<'_>, diagrams: &mut Diagrams<'_>, bits: &Bits, effects: bool) -> Self {
        let may = way.relation(diagrams, bits, effects);
        Self { sure: if way.vague.is_some() { NONE } else { may }, may }
    }

    /// The states in which `question` is true with the player in `scene`.
    pub fn where_true(
        story: &Story,
        diagrams: &mut Diagrams<'_>,
        bits: &Bits,
        scene: SceneId,
        question: impl Fn(&mut Reader<'_, &mut Way<'_>>) -> bool,
    ) -> Self {
        let ask = |mut way| {
            let answer = question(&mut Reader::new(story, &mut way));
            (way, answer)
        };
        Self::of_ways(trace::ways(story, scene, ask), diagrams, bits)
    }

    /// The states in which some way that answers true is taken. With too many ways, that could be any.
    fn of_ways(ways: Option<Vec<(Way<'_>, bool)>>, diagrams: &mut Diagrams<'_>, bits: &Bits) -> Self {
        let Some(ways) = ways else { return Self { sure: NONE, may: ALL } };
        ways.iter().filter(|(_, answer)| *answer).fold(Self::NONE, |all, (way, _)| {
            let one = Self::of(way, diagrams, bits, false);
            all.combine(one, |a, b| diagrams.union(a, b))
        })
    }
}

impl Move {
    fn to(to: Target) -> Self {
        Self { to, relation: Bounds::ALL, steps: Vec::new(), length: 0, gain: 0 }
    }

    /// Joins in a move that takes the same steps to the same place.
    fn absorb(&mut self, other: &Self, diagrams: &mut Diagrams<'_>) {
        self.relation = self.relation.combine(other.relation, |a, b| diagrams.union(a, b));
        (self.length, self.gain) = (self.length.max(other.length), self.gain.max(other.gain));
    }

    /// This, and then `next`.
    pub fn then(&self, next: &Self, diagrams: &mut Diagrams<'_>) -> Self {
        Self {
            to: next.to,
            relation: self.relation.combine(next.relation, |a, b| diagrams.compose(a, b)),
            steps: [&self.steps[..], &next.steps].concat(),
            length: self.length.saturating_add(next.length),
            gain: self.gain.max(next.gain),
        }
    }
}

impl<'a> Model<'a> {
    /// Traces the story. Only the marks, overdraws and flee loops that are asked about get moves.
    pub fn new(
        ground: &Ground<'a>,
        bits: Bits,
        start: &Control,
        is_asked: &dyn Fn(Happening) -> bool,
    ) -> Result<Self, Refusal> {
        let rooms = &ground.rooms;
        let room = |room| Point {
            room,
            is_in_script: false,
            pause: Pause::Roaming,
            flags: Vec::new(),
            moves: Vec::new(),
            quiet: Bounds::ALL,
            actions: Vec::new(),
        };
        let model = Model {
            diagrams: Diagrams::new(ground.space.limits, bits.lowest_room_level()),
            bits,
            points: (0..rooms.len()).map(room).collect(),
            start: 0,
            is_tangled: false,
            has_token: false,
            number_levels: Vec::new(),
            vague: None,
        };
        let mut builder =
            Builder { ground, is_asked, model, known: HashMap::default(), flags: HashSet::default(), numbered: 0 };
        let scene = ground.space.read(&ground.space.start, |reader| reader.scene());
        let start = Spot { control: Control { steps: 0, ..start.clone() }, scene, touch: None };
        builder.model.start = match (start.control.at, start.control.queue.is_empty()) {
            (At::Settle, true) if !matches!(start.control.pause, Pause::Over(_)) => rooms.room(scene),
            _ => {
                let point = builder.add_point(&start, true);
                builder.model.points[point].moves = builder.moves_from(start)?.to_vec();
                point
            }
        };
        for (room, scenes) in rooms.scenes.iter().enumerate() {
            builder.trace_autos(room, scenes[0])?;
            let mut actions = Vec::new();
            for step in ground.actions(room) {
                let control = Control { pause: Pause::Roaming, ..Control::default() };
                let moves = builder.take(
                    &Spot { control, scene: step.stand.unwrap_or(scenes[0]), touch: None },
                    Some(step),
                    None,
                )?;
                actions.extend(builder.merge(moves));
            }
            let Model { diagrams, points, .. } = &mut builder.model;
            let roaming = Move { relation: points[room].quiet, ..Move::to(Target::Point(room)) };
            let is_idle = |diagrams: &mut Diagrams<'_>, action: &Move| {
                action.to == roaming.to && diagrams.difference(action.relation.may, ALL) == NONE
            };
            actions.retain(|action| !is_idle(diagrams, action));
            points[room].actions = actions.iter().map(|action| roaming.then(action, diagrams)).collect();
        }
        builder.model.diagrams.check().map_err(|exhausted| super::reason(exhausted, None))?;
        Ok(Self { is_tangled: builder.numbered > MOST_PLAIN_POINTS, ..builder.model })
    }

    /// Every move, with the point that it starts from.
    pub fn moves(&self, rooms: usize) -> impl Iterator<Item = (PointId, &Move)> {
        let points = self.points.iter().enumerate().filter(move |(id, point)| *id < rooms || point.is_in_script);
        points.flat_map(|(id, point)| point.moves.iter().chain(&point.actions).map(move |one| (id, one)))
    }

    /// The relation that takes the game from one point to another and leaves the slots alone.
    pub fn passage(&self, diagrams: &mut Diagrams<'_>, from: PointId, to: PointId) -> Node {
        let (before, after) = (self.whereabouts(from), self.whereabouts(to));
        let change = if before == after { Change::Add(0) } else { Change::Set(after) };
        let mut relation = if self.has_token {
            ALL
        } else {
            self.bits.relation(diagrams, self.bits.whereabouts, (before, before), change, ALL)
        };
        let (old, new) = (&self.points[from].flags, &self.points[to].flags);
        let mut levels = [&old[..], new].concat();
        if levels.iter().any(|level| self.number_levels.contains(level)) {
            levels.extend(&self.number_levels);
        }
        levels.sort_unstable();
        levels.dedup();
        for level in &levels {
            let pair = 2 * usize::from(old.contains(level)) + usize::from(new.contains(level));
            let flag = diagrams.node(*level, std::array::from_fn(|index| if index == pair { ALL } else { NONE }));
            relation = diagrams.compose(relation, flag);
        }
        relation
    }

    /// The room, and in the least bit whether a script is running. Its flags then say which.
    pub fn whereabouts(&self, point: PointId) -> i64 {
        let Point { room, is_in_script, .. } = self.points[point];
        if self.has_token { 0 } else { (room * 2 + usize::from(is_in_script)) as i64 }
    }
}

impl<'a> Builder<'_, 'a> {
    fn add_point(&mut self, spot: &Spot, has_flag: bool) -> PointId {
        let (story, bits) = (self.ground.story, &self.model.bits);
        // The flag goes beside the runner's own variables, which decide whether the game can be here.
        let runner = &story[spot.control.runner];
        let seen = runner.stages.iter().filter_map(|&stage| story[story[stage].mark].seen);
        let anchor = seen
            .chain([runner.current, runner.presence])
            .filter_map(|slot| bits.of_slot(slot))
            .fold(bits.whereabouts, usize::max);
        let flags = match has_flag {
            false => Vec::new(),
            true if anchor == bits.whereabouts => self.next_number(),
            true => vec![self.spare_level(anchor)],
        };
        let room = self.ground.rooms.room(spot.scene);
        self.model.points.push(Point {
            room,
            is_in_script: has_flag,
            pause: spot.control.pause,
            flags,
            moves: Vec::new(),
            quiet: Bounds::NONE,
            actions: Vec::new(),
        });
        self.model.points.len() - 1
    }

    fn spare_level(&mut self, above: Var) -> Level {
        Bits::spare_levels(above).find(|&level| self.flags.insert(level)).unwrap_or_default()
    }

    /// Points with nothing to stand beside are numbered in a few shared levels, since a level each would slow every move.
    fn next_number(&mut self) -> Vec<Level> {
        self.numbered += 1;
        if self.numbered.is_power_of_two() {
            let level = self.spare_level(self.model.bits.whereabouts);
            self.model.number_levels.push(level);
        }
        (0..)
            .zip(&self.model.number_levels)
            .filter(|(bit, _)| self.numbered >> bit & 1 == 1)
            .map(|(_, level)| *level)
            .collect()
    }

    /// Traces each `auto` body of a room by itself, and chains them: one runs only if those before it are quiet.
    fn trace_autos(&mut self, room: usize, scene: SceneId) -> Result<(), Refusal> {
        for &body in &self.ground.story[scene].autos {
            let so_far = Move { relation: self.model.points[room].quiet, ..Move::to(Target::Point(room)) };
            let moves = self.take(&Spot { control: Control::default(), scene, touch: None }, None, Some(body))?;
            let mut quiet = Bounds::NONE;
            for next in self.merge(moves) {
                let Model { diagrams, points, .. } = &mut self.model;
                let next = so_far.then(&next, diagrams);
                match next.to {
                    Target::Quiet => quiet = next.relation,
                    _ => points[room].moves.push(next),
                }
            }
            self.model.points[room].quiet = quiet;
        }
        Ok(())
    }

    /// Traces one input, or with none one block, and all that follows up to the next points.
    fn take(&mut self, spot: &Spot, step: Option<Step>, only_body: Option<BodyId>) -> Result<Vec<Move>, Refusal> {
        let (story, watches_fleeing) = (self.ground.story, self.ground.space.watches_fleeing);
        let run = |mut way: Way<'a>| {
            let (mut control, mut touch) = (spot.control.clone(), spot.touch);
            way.only_body = only_body;
            if let (Some(Step { input: Input::Touch(body), .. }), true) = (step, watches_fleeing) {
                touch = Reader::new(story, &mut way).active_stage(body).ok().flatten().map(Touch::new);
            }
            let mut interpreter = Interpreter { story, machine: way, control: &mut control };
            let is_taken = step.is_none_or(|step| interpreter.accept(step.input).is_ok());
            // Triggering reads again what taking the input has read, so the two are traced as one.
            if is_taken
                && (step.is_none()
                    || (interpreter.control.at, interpreter.control.pause) == (At::Trigger, Pause::Ready))
            {
                interpreter.advance();
            }
            let way = interpreter.machine;
            let taken = step.map(|step| (step.input, spot.control.at, spot.control.runner));
            let next =
                Spot { control, scene: way.scene, touch: touch.map(|touch| touch.after(story, taken, &way.sleepers)) };
            (way, is_taken.then_some(next))
        };
        let too_many =
            || format!("the conditions in `{}` can go too many ways; split the longest", story[spot.scene].name);
        let mut edges: Vec<(Spot, Move)> = Vec::new();
        let mut moves = Vec::new();
        for (way, next) in trace::ways(story, spot.scene, run).ok_or_else(too_many)? {
            let Some(mut next) = next else { continue };
            let Model { diagrams, bits, vague, .. } = &mut self.model;
            *vague = vague.or(way.vague);
            let (relation, length) = (Bounds::of(&way, diagrams, bits, true), std::mem::take(&mut next.control.steps));
            let edge =
                Move { relation, steps: Vec::from_iter(step), length, gain: way.gain(), ..Move::to(Target::Point(0)) };
            let happenings = way
                .marks
                .iter()
                .copied()
                .map(Happening::Mark)
                .chain(way.overdraws.iter().copied().map(Happening::Overdraw));
            moves.extend(
                happenings
                    .filter(|&happening| (self.is_asked)(happening))
                    .map(|happening| Move { to: Target::Happening(happening), ..edge.clone() }),
            );
            match edges.iter_mut().find(|(known, _)| *known == next) {
                Some((_, known)) => known.absorb(&edge, diagrams),
                None => edges.push((next, edge)),
            }
        }
        for (next, edge) in edges {
            let onward = match (only_body, next.control.pause) {
                (Some(_), Pause::Roaming) => [Move::to(Target::Quiet)].into(),
                (Some(_), Pause::Ask(code)) => {
                    return Err(format!(
                        "whether an `auto` stage runs depends on the host code `{}`",
                        story[code].text
                    ));
                }
                _ => self.moves_from(next)?,
            };
            moves.extend(
                onward
                    .iter()
                    .map(|onward| edge.then(onward, &mut self.model.diagrams))
                    .filter(|both| both.relation.may != NONE),
            );
        }
        Ok(moves)
    }

    /// Joins the moves that take the same inputs to the same place, and drops those that repeat another's effect.
    fn merge(&mut self, moves: Vec<Move>) -> Vec<Move> {
        let mut merged: Vec<Move> = Vec::new();
        for one in moves {
            match merged.iter_mut().find(|known| known.to == one.to && known.steps == one.steps) {
                Some(known) => known.absorb(&one, &mut self.model.diagrams),
                None => merged.push(one),
            }
        }
        let longest = merged.iter().map(|one| one.length).max().unwrap_or(0);
        let mut effects = HashSet::default();
        merged
            .into_iter()
            .filter(|one| effects.insert((one.to, one.relation)))
            .map(|one| Move { length: longest, ..one })
            .collect()
    }

    /// The moves from a spot to the next points and happenings.
    fn moves_from(&mut self, mut spot: Spot) -> Result<Rc<[Move]>, Refusal> {
        let happening = |happening| Ok([Move::to(Target::Happening(happening))].into());
        match (spot.control.pause, spot.control.at) {
            (Pause::Over(Outcome::Ending(ending)), _) => return happening(Happening::Ending(ending)),
            (Pause::Over(Outcome::Fault(Fault::DivisionByZero(expr))), _) => return happening(Happening::Fault(expr)),
            (Pause::Over(_), _) => return happening(Happening::GameOver),
            (_, At::Settle) if spot.control.queue.is_empty() => return Ok(self.arrival(&spot).into()),
            (_, At::Settle | At::Gate(_)) => spot.control.runner = BodyId::default(),
            _ => {}
        }
        match self.known.get(&spot).cloned() {
            Some(Visit::Done(moves)) => return Ok(moves),
            Some(Visit::Open(point)) => {
                let point = point.unwrap_or_else(|| self.add_point(&spot, true));
                self.known.insert(spot, Visit::Open(Some(point)));
                return Ok([Move::to(Target::Point(point))].into());
            }
            None if self.model.diagrams.spend(self.known.len() * 8) => {
                _ = self.known.insert(spot.clone(), Visit::Open(None))
            }
            None => return Ok([].into()),
        }

        let (mut inputs, mut moves) = (Vec::new(), Vec::new());
        self.ground.space.list_answers(spot.control.pause, &mut inputs);
        for input in inputs {
            moves.extend(self.take(
                &spot,
                (spot.control.pause != Pause::Ready).then_some(Step { stand: None, input }),
                None,
            )?);
        }
        let mut moves = self.merge(moves);
        let is_safe = |one: &Move| match one.to {
            Target::Point(point) => {
                !self.model.points[point].is_in_script
                    && self.ground.story[self.ground.rooms.scenes[point][0]].autos.is_empty()
            }
            _ => true,
        };
        let is_risky = spot.control.pause.is_prompt() && !moves.iter().all(is_safe);
        let met_again = if let Some(Visit::Open(point)) = self.known.get(&spot) { *point } else { None };
        if let Some(point) = met_again.or_else(|| (moves.len() > MOST_MOVES).then(|| self.add_point(&spot, true))) {
            self.model.points[point].moves = std::mem::replace(&mut moves, vec![Move::to(Target::Point(point))]);
        } else if is_risky {
            let prompt = self.add_point(&spot, false);
            self.model.points[prompt].moves.clone_from(&moves);
            moves.push(Move::to(Target::Prompt(prompt)));
        }
        let moves: Rc<[Move]> = moves.into();
        self.known.insert(spot, Visit::Done(moves.clone()));
        Ok(moves)
    }

    /// The end of a run, with the flee loop that it may make. Where an `auto` stage could change things first, it might.
    fn arrival(&mut self, spot: &Spot) -> Vec<Move> {
        let story = self.ground.story;
        let mut moves = vec![Move::to(Target::Point(self.ground.rooms.room(spot.scene)))];
        if let Some(Touch { stage, slept: false, fled_from: Some(battle) }) = spot.touch
            && (self.is_asked)(Happening::FleeLoop(battle))
        {
            let again = |machine| {
                let mut settling = Interpreter { story, machine, control: &mut Control::default() };
                settling.advance();
                let might = settling.control.pause != Pause::Roaming || starts_again(&mut settling, stage, battle);
                (settling.machine, might)
            };
            let Model { diagrams, bits, .. } = &mut self.model;
            let relation = Bounds::of_ways(trace::ways(story, spot.scene, again), diagrams, bits);
            moves.push(Move { relation, ..Move::to(Target::Happening(Happening::FleeLoop(battle))) });
        }
        moves
    }
}
