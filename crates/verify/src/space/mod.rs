//! A story's states as every strategy sees them: packed, reduced, and stepped by the engine's interpreter.

mod endless;
mod expand;
mod places;
mod reduce;

use storyproof_engine::{
    BattleOutcome, Input, Pause, QteOutcome, State,
    interpreter::{At, Packed, Reader},
};
use storyproof_story::*;

use self::places::{Places, ROAMING};
pub use self::{
    expand::{Expander, Sightings, starts_again},
    places::{Place, Runaway, Touch},
    reduce::{Reduced, threshold},
};
use crate::limits::Limits;

/// What every thread of one search shares.
pub struct Space<'a> {
    pub reduced: Reduced,
    pub limits: &'a Limits<'a>,
    pub places: Places,
    /// Holds the number of a state's place.
    pub place: Field,
    pub start: Vec<u64>,
    pub watches_fleeing: bool,
    /// The items whose count is read.
    items: Vec<VariableId>,
    /// Those of them that a shop would buy.
    priced: Vec<VariableId>,
    /// The items of which it is read whether they are equipped.
    gear: Vec<(VariableId, SlotId)>,
}

impl<'a> Space<'a> {
    pub fn new(original: &Story, mut reduced: Reduced, start: &State, limits: &'a Limits<'a>) -> Self {
        let has_touch = original.stages.iter().any(|stage| stage.trigger == Trigger::Touch);
        let watches_fleeing = has_touch && original.battles.iter().any(|battle| battle.flee.is_some());
        let max = if watches_fleeing { i32::MAX } else { most_places(&reduced.story, start) };
        let slot: SlotId = reduced.story.add(Slot { role: Role::Spare, min: 0, max, start: 0 });
        reduced.story.pack();

        let (story, places) = (&reduced.story, Places::new());
        let mut words = story.layout.start.clone();
        original.ids().for_each(|slot| story.field(slot).write(&mut words, start.slot(original, slot).into()));
        let mut control = start.control().clone();
        // The reduced story shows no messages, and so is never paused at one.
        if let (Pause::Message(_), At::Script(pc)) = (control.pause, control.at) {
            (control.pause, control.at) = (Pause::Ready, At::Script(pc.next()));
        }
        let number = if control.pause == Pause::Roaming {
            ROAMING
        } else {
            places.cache().number(&Place { control, ..Place::default() })
        };
        story.field(slot).write(&mut words, number.into());
        let items: Vec<_> = story.items().map(|(item, _)| item).filter(|&item| reduced.reads(item)).collect();
        let gear = items
            .iter()
            .filter_map(|&item| Some((item, story[item].equipped().filter(|slot| reduced.is_read[slot.index()])?)));
        Self {
            place: *story.field(slot),
            gear: gear.collect(),
            priced: items.iter().copied().filter(|&item| story[item].price().is_some()).collect(),
            items,
            reduced,
            limits,
            places,
            start: words,
            watches_fleeing,
        }
    }

    /// What the host can do while the player roams, given which slots are not zero.
    #[inline]
    pub fn list_host_actions(&self, mut is_set: impl FnMut(SlotId) -> bool, inputs: &mut Vec<Input>) {
        inputs.extend(self.story().entries.iter().copied().map(Input::Start));
        inputs.extend(
            self.gear
                .iter()
                .map(|&(item, equipped)| if is_set(equipped) { Input::Unequip(item) } else { Input::Equip(item) }),
        );
        for (variable, values) in &self.reduced.host_values {
            inputs.extend(values.iter().map(|&value| Input::Set(*variable, value)));
        }
    }

    /// The inputs worth trying at a pause other than roaming.
    pub fn list_answers(&self, pause: Pause, inputs: &mut Vec<Input>) {
        let story = self.story();
        let items = self.items.iter().copied();
        match pause {
            Pause::Roaming | Pause::Over(_) => {}
            Pause::Ready | Pause::Message(_) | Pause::Host(_) => inputs.push(Input::Continue),
            Pause::Ask(_) => inputs.extend([true, false].map(Input::Assume)),
            Pause::Chance(random) => {
                inputs.extend((1..=story[random].branches.len() as u32).chain([0]).map(Input::Roll))
            }
            Pause::Choice(choice) => {
                inputs.extend((0..story[choice].options.len() as u32).map(Input::Choose));
                inputs.extend(story[choice].dismissible.then_some(Input::Cancel));
            }
            Pause::Battle(_) => {
                inputs.extend([BattleOutcome::Win, BattleOutcome::Lose, BattleOutcome::Flee].map(Input::Battle))
            }
            Pause::Qte(_) => inputs.extend([QteOutcome::Success, QteOutcome::Failure].map(Input::Qte)),
            // A deal or a pick in things that nothing reads is as good as none.
            Pause::Shop(shop) => {
                let goods = story[shop].goods.iter().map(|good| good.0).filter(|&good| self.reduced.reads(good));
                inputs.extend(
                    [Input::Leave]
                        .into_iter()
                        .chain(goods.map(Input::Buy))
                        .chain(self.priced.iter().copied().map(Input::Sell)),
                );
            }
            Pause::Pick(variable) => {
                inputs.extend(
                    [Input::Cancel].into_iter().chain(items.filter(|_| self.reduced.reads(variable)).map(Input::Pick)),
                );
            }
        }
    }

    pub fn story(&self) -> &Story {
        &self.reduced.story
    }

    /// Asks the interpreter a question about a packed state.
    #[inline]
    pub fn read<T>(&self, words: &[u64], question: impl FnOnce(&mut Reader<'_, &mut Packed<'_, &[u64]>>) -> T) -> T {
        question(&mut Reader::new(self.story(), &mut Packed::new(self.story(), words)))
    }
}

/// A bound on the places of a story. With no calls, queue or host answers, a place is a line and a runner.
fn most_places(story: &Story, start: &State) -> i32 {
    let has_more = story.code.iter().any(|instr| matches!(instr, Instr::Call(_) | Instr::Trigger(_)))
        || !story.host_code.is_empty();
    if has_more || start.control().at != At::Settle {
        return i32::MAX;
    }
    let runners = story.runners();
    let pauses = story.rows::<Pc>().filter(|(_, instr)| {
        matches!(
            instr,
            Instr::Choose(_) | Instr::Battle(_) | Instr::Qte(_) | Instr::Random(_) | Instr::Shop(_) | Instr::Pick(_)
        )
    });
    let pauses: usize = pauses.map(|(pc, _)| runners[story.heading_at(pc).index()].len()).sum();
    let (ends, runaways) = (story.endings.len() + story.divisions.len() + 3, story.marks.len() * 3);
    (pauses + ends + runaways).try_into().unwrap_or(i32::MAX)
}

/// Why nothing can be proved of a story whose host has this variable.
pub fn too_many_values(story: &Story, variable: VariableId) -> String {
    format!(
        "the host can set `{}` to too many values to try each; give it a narrower `min` and `max`",
        story[variable].name
    )
}
