//! Which inputs each pause takes, and what they do.

use storyproof_story::*;

use super::{At, Interpreter, Machine, Outcome, Pause};
use crate::{BattleOutcome, Input, QteOutcome, Refusal};

fn require(allowed: bool, refusal: Refusal) -> Result<(), Refusal> {
    if allowed { Ok(()) } else { Err(refusal) }
}

impl<'a, M: Machine> Interpreter<'a, M> {
    /// Takes an input, after which the game is ready to [`run`](Self::run). A refusal changes nothing.
    #[inline]
    pub fn accept(&mut self, input: Input) -> Result<(), Refusal> {
        let (story, pause) = (self.story, self.control.pause);
        let next_line = match self.control.at {
            At::Script(pc) => At::Script(pc.next()),
            other => other,
        };
        self.control.pause = match (pause, input) {
            (Pause::Ready, Input::Continue) => Pause::Ready,
            (Pause::Ask(code), Input::Assume(answer)) => {
                self.control.answers.push((code, answer));
                Pause::Ready
            }
            (Pause::Battle(battle), Input::Battle(BattleOutcome::Lose)) if story[battle].lose.is_none() => {
                Pause::Over(Outcome::GameOver)
            }
            _ => {
                let at = match (pause, input) {
                    (Pause::Roaming, _) => self.roam(input)?,
                    (Pause::Message(_) | Pause::Host(_), Input::Continue) | (Pause::Shop(_), Input::Leave) => next_line,
                    (Pause::Chance(random), Input::Roll(roll)) => {
                        At::Script(story[random].target(roll).ok_or(Refusal::ImpossibleRoll)?)
                    }
                    (Pause::Choice(choice), _) => At::Script(self.choose(&story[choice], input)?),
                    (Pause::Battle(battle), Input::Battle(outcome)) => {
                        let target = match outcome {
                            BattleOutcome::Win => Some(story[battle].win),
                            BattleOutcome::Lose => story[battle].lose,
                            BattleOutcome::Flee => story[battle].flee,
                        };
                        At::Script(target.ok_or(Refusal::NoFleeing)?)
                    }
                    (Pause::Qte(qte), Input::Qte(QteOutcome::Success)) => At::Script(story[qte].success),
                    (Pause::Qte(qte), Input::Qte(QteOutcome::Failure)) => At::Script(story[qte].failure),
                    (Pause::Shop(shop), _) => self.trade(&story[shop], input).map(|()| self.control.at)?,
                    (Pause::Pick(variable), _) => self.pick(variable, input).map(|()| next_line)?,
                    _ => return Err(Refusal::NotNow),
                };
                self.go(at);
                Pause::Ready
            }
        };
        if pause == Pause::Roaming || pause.is_prompt() {
            self.control.steps = 0;
        }
        Ok(())
    }

    #[inline]
    fn row<I: Id>(&self, id: I) -> Result<&'a I::Row, Refusal> {
        self.story.get(id).ok_or(Refusal::NoSuchThing)
    }

    #[inline]
    fn roam(&mut self, input: Input) -> Result<At, Refusal> {
        let story = self.story;
        match input {
            Input::Talk(body) | Input::Touch(body) => {
                let is_placed = self.row(body)?.home.is_some();
                let mut reader = self.reader();
                let scene = reader.scene();
                require(is_placed && reader.stands_in(body, scene), Refusal::NotHere)?;
                if let Ok(Some(stage)) = reader.active_stage(body) {
                    let by_touch = story[stage].trigger == Trigger::Touch;
                    let refusal = if by_touch { Refusal::NeedsTouch } else { Refusal::NeedsTalk };
                    require(by_touch == matches!(input, Input::Touch(_)), refusal)?;
                }
                self.control.runner = body;
                Ok(At::Trigger)
            }
            Input::Walk(scene) => {
                let exit = self.exit_to(scene).ok_or(Refusal::NoPath)?;
                match self.reader().allows(exit.needs) {
                    Ok(open) => require(open, Refusal::GateShut)?,
                    Err(_) => return Ok(At::Gate(scene)),
                }
                self.arrive(scene);
                Ok(At::Settle)
            }
            Input::Start(heading) => {
                let mark = self.row(heading)?;
                let listed = (story.any_heading_starts && mark.is_heading()) || story.entries.contains(&heading);
                require(listed && self.reader().is_running(story.chapter_of(mark.body)), Refusal::NotAnEntry)?;
                self.control.runner = mark.body;
                Ok(At::Script(mark.entry))
            }
            Input::Set(id, value) => {
                let variable = self.row(id)?;
                let slot = &story[variable.slot];
                require(variable.host.is_some() && self.reader().is_running(variable.chapter), Refusal::NotTheHosts)?;
                require((slot.min..=slot.max).contains(&value), Refusal::OutOfRange)?;
                let may_fall = variable.host == Some(HostChange::Free);
                require(
                    may_fall || self.reader().is(variable.slot, Operator::LessOrEqual, value.into()),
                    Refusal::OnlyRises,
                )?;
                let value = self.machine.constant(value.into());
                self.assign(id, value);
                Ok(At::Settle)
            }
            Input::Equip(item) => {
                let equipped = self.held(item)?.equipped().ok_or(Refusal::NotHeld)?;
                self.put(equipped, 1);
                Ok(At::Settle)
            }
            Input::Unequip(item) => {
                let equipped = self.row(item)?.equipped().ok_or(Refusal::NotEquipped)?;
                require(self.reader().number(equipped) != 0, Refusal::NotEquipped)?;
                self.put(equipped, 0);
                Ok(At::Settle)
            }
            _ => Err(Refusal::NotNow),
        }
    }

    fn choose(&mut self, choice: &Choice, input: Input) -> Result<Pc, Refusal> {
        let story = self.story;
        let mut offered = |position: u32| {
            let option = choice.options.get(position as usize)?;
            (self.reader().allows(option.offered) == Ok(true)).then(|| story[option.mark].entry)
        };
        match input {
            Input::Choose(position) => offered(position).ok_or(Refusal::NotOffered),
            Input::Cancel => choice
                .cancel
                .and_then(offered)
                .or(choice.dismissible.then_some(choice.after))
                .ok_or(Refusal::NoCancelling),
            _ => Err(Refusal::NotNow),
        }
    }

    fn trade(&mut self, shop: &Shop, input: Input) -> Result<(), Refusal> {
        let story = self.story;
        let (item, count, earnings) = match input {
            Input::Buy(item) => {
                let price = i64::from(shop.goods.iter().find(|good| good.0 == item).ok_or(Refusal::NotForSale)?.1);
                let (gold, held) = (story[VariableId::GOLD].slot, story[item].slot);
                require(self.reader().is(gold, Operator::GreaterOrEqual, price), Refusal::TooDear)?;
                require(self.reader().is(held, Operator::Less, story[held].max.into()), Refusal::TooMany)?;
                (item, 1, -price)
            }
            Input::Sell(item) => {
                let price = self.held(item)?.price().filter(|_| shop.buys).ok_or(Refusal::NotWanted)?;
                (item, -1, i64::from(price / 2))
            }
            _ => return Err(Refusal::NotNow),
        };
        for (variable, change) in [(VariableId::GOLD, earnings), (item, count)] {
            let (before, change) = (self.machine.load(story[variable].slot), self.machine.constant(change));
            let after = self.machine.apply(Operator::Add, before, change);
            self.assign(variable, after);
        }
        Ok(())
    }

    fn pick(&mut self, variable: VariableId, input: Input) -> Result<(), Refusal> {
        let number = match input {
            Input::Pick(item) => self.held(item)?.number.map_or(0, |number| number.id),
            Input::Cancel => 0,
            _ => return Err(Refusal::NotNow),
        };
        let number = self.machine.constant(number.into());
        self.assign(variable, number);
        Ok(())
    }

    fn held(&mut self, item: VariableId) -> Result<&'a Variable, Refusal> {
        let item = self.row(item)?;
        require(item.is_item() && self.reader().is(item.slot, Operator::Greater, 0), Refusal::NotHeld)?;
        Ok(item)
    }
}
