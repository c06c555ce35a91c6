//! Shops.

use std::collections::BTreeMap;

use storyproof_event::Command;

use super::{Key, Known, Lowerer, State};
use crate::{
    doubt::Doubt,
    draft::{Condition, Note, Script},
    survey::Fact,
};

impl Lowerer<'_> {
    pub(super) fn shop(&mut self, rows: &[Command], state: &mut State, script: &mut Script) {
        let game = self.game;
        let mut goods = BTreeMap::new();
        for row in rows {
            let (kind, id) = (row.id(0) as usize % 3, row.id(1));
            let price = game.project.goods[kind].get(id).map(|good| if row.flag(2) { row.id(3) } else { good.price });
            // A good that decides nothing is still a way to be rid of gold.
            if let Some(price) = price.filter(|_| game.has_economy) {
                goods
                    .entry(Fact::Good(kind, id))
                    .and_modify(|least: &mut u32| *least = price.min(*least))
                    .or_insert(price);
            }
        }
        if game.has_economy && !rows[0].flag(4) {
            script.append(self.sell_gear());
        }
        script.act("");
        script.act(if rows[0].flag(4) { "| Shop (buy only) | Price |" } else { "| Shop | Price |" });
        goods.into_iter().for_each(|(good, price)| script.act(format!("| {} | {price} |", self.name(Key::Fact(good)))));
        script.act("");
        Self::forget_copies(state, |fact| !matches!(fact, Fact::Variable(_)));
    }

    /// The model does not follow the gear that actors start with, but the player can take it off and sell it.
    fn sell_gear(&mut self) -> Script {
        let (game, mut sale, mut script) = (self.game, Script::default(), Script::default());
        for (actor, _) in game.project.actors.iter().filter(|&(actor, _)| game.worth_of_gear(actor) > 0) {
            let mut sold = self.gain(Fact::Gold, Some(Known::Number(game.worth_of_gear(actor))), false);
            sold.append(self.set(Key::Stripped(actor), true));
            sale.when(Condition::all([self.is(Key::Fact(Fact::Actor(actor))), !self.is(Key::Stripped(actor))]), sold);
        }
        if sale.acts() {
            let note = Note { doubt: game.may_lose_gear.then_some(Doubt::Menu), ..Note::default() };
            script.offer(vec![
                ("keep the gear".into(), Note::default(), Script::default()),
                ("sell the gear".into(), note, sale),
            ]);
        }
        script
    }
}
