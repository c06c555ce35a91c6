//! What a host can ask of a game without changing it.

use alloc::vec::Vec;

use storyproof_story::*;

use crate::{
    BattleOutcome, Input, Pause, QteOutcome, State,
    interpreter::{Halt, Interpreter, Packed, Reader},
};

impl State {
    /// Asks the interpreter a question about this state.
    pub fn read<T>(&self, story: &Story, question: impl FnOnce(&mut Reader<'_, &mut Packed<'_, &[u64]>>) -> T) -> T {
        let values = &mut Packed::new(story, self.words());
        question(&mut Reader { story, values, runner: self.control.runner, answers: &self.control.answers })
    }

    /// What the game is waiting for.
    pub fn pause(&self) -> Pause {
        self.control.pause
    }

    /// The number in a slot.
    pub fn slot(&self, story: &Story, slot: SlotId) -> i32 {
        story.field(slot).read(&self.words) as i32
    }

    /// A variable's value or an item's count. A flag is 0 or 1.
    pub fn value(&self, story: &Story, variable: VariableId) -> i32 {
        self.slot(story, story[variable].slot)
    }

    /// The words that a `Text` variable holds; empty for any other.
    pub fn text<'a>(&'a self, story: &'a Story, variable: VariableId) -> &'a str {
        if story[variable].kind == Kind::Text { self.string(story, story[variable].slot) } else { "" }
    }

    /// A body's picture; empty if it has none.
    pub fn sprite<'a>(&'a self, story: &'a Story, body: BodyId) -> &'a str {
        self.string(story, story[body].sprite)
    }

    pub(crate) fn string<'a>(&'a self, story: &'a Story, slot: SlotId) -> &'a str {
        let index = self.slot(story, slot) as usize;
        story.strings.get(index).or_else(|| self.strings.get(index - story.strings.len())).map_or("", |string| string)
    }

    /// Whether an item is equipped.
    pub fn is_equipped(&self, story: &Story, item: VariableId) -> bool {
        story[item].equipped().is_some_and(|slot| self.slot(story, slot) != 0)
    }

    /// Whether a heading or label is seen.
    pub fn has_seen(&self, story: &Story, mark: MarkId) -> bool {
        story[mark].seen.is_some_and(|slot| self.slot(story, slot) != 0)
    }

    /// The player's scene.
    pub fn scene(&self, story: &Story) -> SceneId {
        self.read(story, |reader| reader.scene())
    }

    /// The bodies with stages that are present in the player's scene, in world order.
    pub fn bodies_here<'a>(&'a self, story: &'a Story) -> impl Iterator<Item = BodyId> + 'a {
        let scene = self.scene(story);
        story[scene]
            .bodies
            .iter()
            .copied()
            .filter(move |&body| self.read(story, |reader| reader.stands_in(body, scene)))
    }

    /// The body's current stage.
    pub fn current_stage(&self, story: &Story, body: BodyId) -> Option<StageId> {
        story[body].stage(self.slot(story, story[body].current).into())
    }

    /// The stage that triggering the body would try, or why that cannot be told yet.
    pub fn active_stage(&self, story: &Story, body: BodyId) -> Result<Option<StageId>, Halt> {
        self.read(story, |reader| reader.active_stage(body))
    }

    /// How long the body sleeps on; `None` if it is awake.
    pub fn sleeps_for(&self, body: BodyId) -> Option<Millis> {
        self.sleepers.iter().find(|sleeper| sleeper.0 == body).map(|sleeper| sleeper.1)
    }

    /// Every input that the game takes now, but for `Set`, `Store` and `Wait`. Sleeping bodies are included.
    pub fn inputs(&self, story: &Story) -> Vec<Input> {
        let items = || story.items().map(|(item, _)| item);
        let mut inputs: Vec<Input> = match self.pause() {
            Pause::Over(_) => Vec::new(),
            Pause::Ready | Pause::Message(_) | Pause::Host(_) => [Input::Continue].into(),
            Pause::Ask(_) => [true, false].map(Input::Assume).into(),
            Pause::Chance(random) => (0..=story[random].branches.len() as u32).map(Input::Roll).collect(),
            Pause::Choice(choice) => {
                (0..story[choice].options.len() as u32).map(Input::Choose).chain([Input::Cancel]).collect()
            }
            Pause::Battle(_) => {
                [BattleOutcome::Win, BattleOutcome::Lose, BattleOutcome::Flee].map(Input::Battle).into()
            }
            Pause::Qte(_) => [QteOutcome::Success, QteOutcome::Failure].map(Input::Qte).into(),
            Pause::Shop(shop) => {
                let goods = story[shop].goods.iter().map(|good| Input::Buy(good.0));
                goods.chain(items().map(Input::Sell)).chain([Input::Leave]).collect()
            }
            Pause::Pick(_) => items().map(Input::Pick).chain([Input::Cancel]).collect(),
            Pause::Roaming => {
                let bodies = self.bodies_here(story).filter(|&body| self.active_stage(story, body) != Ok(None));
                let gear = |item| if self.is_equipped(story, item) { Input::Unequip(item) } else { Input::Equip(item) };
                (bodies.flat_map(|body| [Input::Talk(body), Input::Touch(body)]))
                    .chain(story[self.scene(story)].exits.iter().map(|exit| Input::Walk(exit.to)))
                    .chain(story.entries.iter().copied().map(Input::Start))
                    .chain(items().map(gear))
                    .collect()
            }
        };
        let mut trial = self.clone();
        inputs.retain(|&input| {
            let machine = Packed::new(story, &mut trial.words[..]);
            let taken = Interpreter { story, machine, control: &mut trial.control }.accept(input).is_ok();
            if taken {
                trial.clone_from(self);
            }
            taken
        });
        inputs
    }
}
