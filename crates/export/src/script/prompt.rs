//! Choices, battles, rolls, shops and the rest of what the player or chance answers.

use storyproof_compile::model::Branch;
use storyproof_event::{Engine, code, form::Cancel, json};
use storyproof_name::key;
use storyproof_story::*;

use super::{Exporter, Operand, Test, flow::Label, text::Window};
use crate::numbers::Kind as Number;

/// RPG Maker cannot hide an option, so there is a list for each set of options that can be on offer.
const MOST_CONDITIONS: usize = 10;

/// A list on its way to being shown.
struct Menu<'c> {
    choice: &'c Choice,
    words: Vec<String>,
    /// Gets the position of the option that is picked.
    picked: u32,
}

impl<'a> Exporter<'a, '_> {
    pub(super) fn choice(&mut self, id: ChoiceId, branches: &'a [Branch], end: &Label) {
        let choice = &self.story[id];
        let conditions = choice.options.iter().filter(|option| option.offered.is_some()).count();
        if conditions > MOST_CONDITIONS {
            let message = format!(
                "more than {MOST_CONDITIONS} options of this list have conditions, and RPG Maker cannot hide an option"
            );
            return self.refuse(message, "split it into two lists");
        }
        let all: Vec<_> = (0..choice.options.len()).collect();
        if conditions == 0 {
            let words: Vec<_> = choice.options.iter().map(|option| self.words(&option.text)).collect();
            return self.show_list(choice, &words, &all, &mut |this, position| {
                branches.get(position).into_iter().for_each(|branch| this.branch(branch, end));
            });
        }
        let (mut tests, mut words) = (Vec::new(), Vec::new());
        for option in &choice.options {
            let (test, mut shown) = (self.allows(option.offered), String::new());
            // The host is asked once, and a hidden option's values are not worked out.
            let test = match test {
                Test::Asked(_) => {
                    let offered = self.load([0, 0]);
                    self.when(test, |this| this.put(offered, 1));
                    Test::is(offered, 1)
                }
                known => known,
            };
            match option.text.inserts.is_empty() {
                true => shown = self.words(&option.text),
                false => self.when(test.clone(), |this| shown = this.words(&option.text)),
            }
            tests.push(test);
            words.push(shown);
        }
        let menu = Menu { choice, words, picked: self.load([0, all.len() as i64]) };
        self.offer(&menu, &tests, &mut Vec::new());
        let is_picked = &mut |_: &mut Self, position| Test::is(menu.picked, position as i64);
        self.cases(branches.len(), is_picked, &mut |this, position| this.branch(&branches[position], end));
    }

    /// Decides the options that `tests` are for, the last ones of the list, and shows those that are on offer.
    fn offer(&mut self, menu: &Menu<'_>, tests: &[Test], offered: &mut Vec<usize>) {
        let Some((test, rest)) = tests.split_first() else {
            if !offered.is_empty() {
                self.show_list(menu.choice, &menu.words, offered, &mut |this, position| {
                    this.put(menu.picked, position as i64)
                });
            }
            return;
        };
        let mut with = [&offered[..], &[menu.words.len() - tests.len()]].concat();
        self.either(test.clone(), |this| this.offer(menu, rest, &mut with), |this| this.offer(menu, rest, offered));
    }

    /// Show Choices. `answer` is given each option's position, or the number of options for the cancel key.
    fn show_list(
        &mut self,
        choice: &Choice,
        words: &[String],
        offered: &[usize],
        answer: &mut dyn FnMut(&mut Self, usize),
    ) {
        let cancel = match offered.iter().position(|&position| Some(position as u32) == choice.cancel) {
            Some(shown) => Cancel::Picks(shown),
            None if choice.dismissible => Cancel::Leaves,
            None => Cancel::Refused,
        };
        let Window { default_option, list_position, list_background, .. } = self.window;
        let shown: Vec<_> = offered.iter().map(|&position| &words[position]).collect();
        self.emit(
            code::CHOICES,
            json!([shown, cancel.number(self.engine, shown.len()), default_option, list_position, list_background]),
        );
        for (row, &position) in offered.iter().enumerate() {
            self.block(code::WHEN, json!([row]), |this| answer(this, position));
        }
        if cancel == Cancel::Leaves {
            // VX Ace takes its cancel branch for the fifth answer, whatever that is.
            let is_long = self.engine == Engine::Ace && offered.len() > 4;
            let (code, parameters) =
                if is_long { (code::WHEN, json!([offered.len()])) } else { (code::WHEN_CANCEL, json!([])) };
            self.block(code, parameters, |this| answer(this, words.len()));
        }
        self.emit(code::CHOICES_END, json!([]));
    }

    pub(super) fn battle(&mut self, id: BattleId, [win, lose, flee]: &'a [Option<Branch>; 3], end: &Label) {
        let enemy = &self.story[id].enemy;
        let named = self.project.troops.iter().find(|(_, troop)| key(&troop.name) == key(enemy)).map(|(id, _)| id);
        let (source, troop) = match (enemy.parse::<u32>().ok().or(named), enemy.strip_prefix("$troop(")) {
            (Some(troop), _) => (0, troop),
            (_, Some(rest)) if let Some(Ok(variable)) = rest.strip_suffix(')').map(str::parse) => (1, variable),
            _ if enemy == "$encounter" => (2, 0),
            _ => {
                return self.refuse(
                    format!("the project has no troop called `{enemy}`"),
                    "add one in the database, or give its number",
                );
            }
        };
        self.emit(code::BATTLE, json!([source, troop, flee.is_some(), lose.is_some()]));
        if flee.is_none() && lose.is_none() {
            return win.iter().for_each(|win| self.branch(win, end));
        }
        for (code, branch) in [(code::IF_WIN, win), (code::IF_ESCAPE, flee), (code::IF_LOSE, lose)] {
            if code == code::IF_WIN || branch.is_some() {
                self.block(code, json!([]), |this| branch.iter().for_each(|branch| this.branch(branch, end)));
            }
        }
        self.emit(code::BATTLE_END, json!([]));
    }

    pub(super) fn qte(&mut self, id: QteId, [success, failure]: &'a [Option<Branch>; 2], end: &Label) {
        let Some(hook) = self.common_event_called("QTE") else {
            let help = "add a common event called `QTE` that reads the variable `QTE steps` and turns on the switch `QTE passed`";
            return self.refuse("RPG Maker has no quick-time events", help);
        };
        let (steps, passed) =
            (self.numbers.named(Number::Variable, "QTE steps"), self.numbers.named(Number::Switch, "QTE passed"));
        let text: Vec<_> = self.story[id].steps.iter().map(ToString::to_string).collect();
        self.control(steps, None, [json!(4), self.quoted(&text.join(", ")).into()]);
        self.turn(passed, false);
        self.emit(code::COMMON_EVENT, json!([hook]));
        let write =
            |this: &mut Self, branch: &'a Option<Branch>| branch.iter().for_each(|branch| this.branch(branch, end));
        self.either(Test::switch(passed, true), |this| write(this, success), |this| write(this, failure));
    }

    pub(super) fn random(&mut self, id: RandomId, branches: &'a [Branch], end: &Label) {
        let (roll, shares, mut below) = (self.load([2, 1, Random::CERTAIN]), &self.story[id].branches, 0);
        let test = &mut |_: &mut Self, index: usize| {
            below += i64::from(shares[index].0);
            Test::compare(roll, Operator::LessOrEqual, Operand::Known(below))
        };
        self.cases(branches.len(), test, &mut |this, index| this.branch(&branches[index], end));
    }

    pub(super) fn shop(&mut self, id: ShopId) {
        let (story, shop) = (self.story, &self.story[id]);
        if shop.goods.is_empty() {
            return self.refuse("a shop in RPG Maker has at least one row", "add something for it to sell");
        }
        for (position, &(item, price)) in shop.goods.iter().enumerate() {
            let (table, number) = self.numbers.of(item);
            let kind = table.kind_of_good().unwrap_or(0);
            let is_listed = self.world.bindings.list_prices.contains(&(id, item))
                && self.price_in_database(item).is_none_or(|own| own == price);
            let (mode, price) = if is_listed { (0, 0) } else { (1, price) };
            match position {
                0 => self.emit(code::SHOP, json!([kind, number, mode, price, !shop.buys])),
                _ => self.emit(code::SHOP_ROW, json!([kind, number, mode, price])),
            }
        }
        // RPG Maker sells up to 99 of anything, so what is over an item's `max` is bought back.
        for &(item, price) in shop.goods.iter().filter(|(item, _)| story[story[*item].slot].max < 99) {
            let held = self.slot_operand(story[item].slot);
            let excess = self.load(held);
            self.control(excess, Some(Operator::Subtract), [0, story[story[item].slot].max]);
            self.when(Test::compare(excess, Operator::Greater, Operand::Known(0)), |this| {
                this.change_holding(item, Operand::Variable(excess), true);
                this.control(excess, Some(Operator::Multiply), [0, price]);
                this.change_holding(VariableId::GOLD, Operand::Variable(excess), false);
            });
        }
        if shop.buys && !self.setting.is_verbatim {
            self.clamp(VariableId::GOLD, [false, true]);
            for (id, item) in story.items().filter(|_| !story.any_heading_starts) {
                if let Some(own) = self.price_in_database(id).filter(|&own| own != item.price().unwrap_or(0)) {
                    self.span = item.span;
                    self.warn(
                        format!(
                            "the project's price for `{}` is {own}, so shops pay otherwise than the story has it",
                            item.name
                        ),
                        "make the two prices the same",
                    );
                }
            }
        }
    }

    /// The price of an item that the editor keeps, as opposed to one that export does.
    fn price_in_database(&mut self, item: VariableId) -> Option<u32> {
        let (table, id) = self.numbers.of(item);
        let goods = table.kind_of_good()?;
        self.project.goods[goods]
            .get(id)
            .map(|row| row.price)
            .filter(|_| goods > 0 || !self.numbers.prices.contains_key(&id))
    }

    pub(super) fn pick(&mut self, variable: VariableId) {
        let story = self.story;
        let mut ids = Vec::new();
        for (item, row) in story.items() {
            match self.numbers.of(item) {
                (Table::Item, id) => {
                    ids.push((id, row.number.is_some(), self.project.goods[0].get(id).map_or(2, |row| row.itype_id)))
                }
                _ if self.setting.is_verbatim => {}
                _ => self.warn("RPG Maker offers no weapons or armors here", "ask for those with a list of options"),
            }
        }
        let regular = ids.iter().filter(|(.., kind)| *kind != 2).count();
        let kind = if self.engine != Engine::Ace && regular * 2 > ids.len() { 1 } else { 2 };
        if ids.iter().any(|(.., other)| *other != kind) {
            let message = format!("RPG Maker offers only {} items here", if kind == 1 { "regular" } else { "key" });
            self.warn(message, "give all the items that can be picked that type in the database");
        }
        let picked = self.numbers.of(variable).1;
        self.emit(code::SELECT_ITEM, if self.engine == Engine::Ace { json!([picked]) } else { json!([picked, kind]) });
        for (id, ..) in ids.into_iter().filter(|(_, has_id, _)| !has_id) {
            self.when(Test::is(picked, id.into()), |this| this.put(picked, 0));
        }
        self.clamp(variable, [true; 2]);
    }
}
