//! Plays a witness as a user would: written out, read back, and run on the whole story in the engine.

use std::collections::{BTreeSet, VecDeque};

use storyproof_compile::World;
use storyproof_engine::{Event, Fault, Input, State};
use storyproof_playthrough::{Player, parse_actions, record};
use storyproof_story::{MarkId, Pc, Span};
use storyproof_syntax::Fragment;

/// How many of the last marks entered are enough to see a whole round of a loop.
const RECENT: usize = 4096;

pub struct Replay {
    pub steps: Vec<String>,
    pub state: State,
    pub fault: Option<Fault>,
    pub overdrawn: BTreeSet<Pc>,
    /// The last marks entered.
    pub recent: VecDeque<MarkId>,
    /// Whether so many were entered that those are all from the end of the play.
    pub is_entering: bool,
}

/// `None` if the engine refuses a step.
pub fn replay(world: &World, start: &State, witness: &[Input]) -> Option<Replay> {
    let steps = record(&world.story, witness);
    let mut mistakes = Vec::new();
    let lines = parse_actions(world, Fragment::file(0, &steps.join("\n")), &mut mistakes);
    let (mut overdrawn, mut recent) = (BTreeSet::new(), VecDeque::new());
    let mut player = Player::new(&world.story, start.clone(), |event: Event<'_>| match event {
        Event::Overdrawn(pc) => _ = overdrawn.insert(pc),
        Event::Entered(mark) => {
            recent.drain(..usize::from(recent.len() == RECENT));
            recent.push_back(mark);
        }
        _ => {}
    });
    let fault = match player.run(&lines, Span::default()) {
        Ok(()) => None,
        Err(stuck) => Some(stuck.fault?),
    };
    let state = player.state;
    mistakes.is_empty().then_some(Replay {
        steps,
        state,
        fault,
        overdrawn,
        is_entering: recent.len() == RECENT,
        recent,
    })
}
