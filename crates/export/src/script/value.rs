//! Expressions, worked out with Conditional Branch and Control Variables.

use storyproof_event::{Engine, Value, code, json, query};
use storyproof_story::*;

use super::Exporter;
use crate::numbers::Kind as Number;

/// A number that commands can take.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operand {
    Known(i64),
    Variable(u32),
}

/// Whether something holds.
#[derive(Clone, Debug, PartialEq)]
pub enum Test {
    Known(bool),
    /// By a Conditional Branch with these parameters.
    Asked(Value),
}

/// Where the project keeps a slot.
#[derive(Clone, Copy, PartialEq)]
pub enum Store {
    Numbered(Table, u32),
    /// A variable that holds how far the slot is from its start, so that a new game needs no setting up.
    Shifted(u32, i64),
    Fixed(i64),
    Gold,
    Equipped(VariableId),
    SelfSwitch(char),
}

const COMPARISONS: [Operator; 6] = [
    Operator::Equal,
    Operator::GreaterOrEqual,
    Operator::LessOrEqual,
    Operator::Greater,
    Operator::Less,
    Operator::NotEqual,
];
const OPERATIONS: [Operator; 5] =
    [Operator::Add, Operator::Subtract, Operator::Multiply, Operator::Divide, Operator::Remainder];

/// Control Variables' number for an operator.
pub fn operation(operator: Option<Operator>) -> usize {
    OPERATIONS.iter().position(|known| Some(*known) == operator).map_or(0, |position| position + 1)
}

impl Operand {
    /// Its kind and its number, as commands list them.
    pub fn parameters(self) -> [i64; 2] {
        match self {
            Self::Known(number) => [0, number],
            Self::Variable(id) => [1, id.into()],
        }
    }
}

impl Test {
    pub fn compare(variable: u32, operator: Operator, other: Operand) -> Self {
        let [kind, other] = other.parameters();
        Self::Asked(json!([1, variable, kind, other, COMPARISONS.iter().position(|known| *known == operator)]))
    }

    pub fn is(variable: u32, number: i64) -> Self {
        Self::compare(variable, Operator::Equal, Operand::Known(number))
    }

    pub fn switch(id: u32, on: bool) -> Self {
        Self::Asked(json!([0, id, u8::from(!on)]))
    }
}

impl Exporter<'_, '_> {
    pub fn temporary(&mut self) -> u32 {
        self.temporaries += 1;
        self.numbers.own(Number::Variable, &format!("{}work {}", self.pool, self.temporaries))
    }

    /// Control Variables on one variable.
    pub fn control(
        &mut self,
        variable: u32,
        operator: Option<Operator>,
        operand: impl IntoIterator<Item = impl Into<Value>>,
    ) {
        let head = [variable.into(), variable.into(), operation(operator).into()];
        self.emit(code::VARIABLES, head.into_iter().chain(operand.into_iter().map(Into::into)).collect());
    }

    pub fn put(&mut self, variable: u32, number: i64) {
        self.control(variable, None, [0, number]);
    }

    pub fn turn(&mut self, switch: u32, on: bool) {
        self.emit(code::SWITCHES, json!([switch, switch, u8::from(!on)]));
    }

    /// A variable to work in, which holds this operand of Control Variables.
    pub fn load(&mut self, operand: impl IntoIterator<Item = impl Into<Value>>) -> u32 {
        let temporary = self.temporary();
        self.control(temporary, None, operand);
        temporary
    }

    pub fn map_number(&mut self) -> u32 {
        self.load([3, 7, 0, 0])
    }

    pub fn store(&mut self, slot: SlotId) -> Store {
        let (story, Slot { role, start, min, max }) = (self.story, self.story[slot]);
        let (body, what) = match role {
            Role::Variable(VariableId::GOLD) => return Store::Gold,
            Role::Variable(variable) => {
                let (table, id) = self.numbers.of(variable);
                return Store::Numbered(table, id);
            }
            Role::Equipped(item) => return Store::Equipped(item),
            Role::Seen(mark) => {
                let Anchor { hash, ordinal, .. } = story[mark].anchor;
                let line =
                    if story[mark].name.is_empty() { format!(" {:06x}.{ordinal}", hash >> 40) } else { String::new() };
                return Store::Numbered(
                    Table::Switch,
                    self.numbers.own(Number::Switch, &format!("seen {}{line}", story.full_name(mark))),
                );
            }
            Role::SelfSwitch(body, letter) => {
                let letter = char::from(b'A' + letter);
                return match self.styles[body.index()].runs_elsewhere {
                    true => Store::Numbered(
                        Table::Switch,
                        self.numbers.own(Number::Switch, &format!("{} {letter}", story[body].name)),
                    ),
                    false => Store::SelfSwitch(letter),
                };
            }
            _ if min == max || !self.may_change(role) => return Store::Fixed(start.into()),
            Role::Stage(body) => (body, "stage"),
            Role::PreviousStage(body) => (body, "stage before"),
            Role::Presence(body) => (body, "presence"),
            Role::Location(body) => (body, "scene"),
            Role::Sprite(body) => (body, "picture"),
            Role::Scene | Role::Spare => return Store::Fixed(start.into()),
        };
        Store::Shifted(self.numbers.own(Number::Variable, &format!("{} {what}", story[body].name)), start.into())
    }

    /// Stores a number in a slot that is not one of the story's values.
    pub fn put_slot(&mut self, slot: SlotId, number: i64) {
        match self.store(slot) {
            Store::Shifted(variable, start) => self.put(variable, number - start),
            Store::Numbered(Table::Switch, id) => self.turn(id, number != 0),
            Store::SelfSwitch(letter) => self.emit(code::SELF_SWITCH, json!([letter, u8::from(number == 0)])),
            _ => {}
        }
    }

    /// Compares a slot with a number.
    pub fn slot_is(&mut self, slot: SlotId, operator: Operator, number: i64) -> Test {
        if slot == SlotId::SCENE {
            return match self.targets.maps[number as usize].filter(|_| self.story.scenes.len() > 1) {
                Some(map) => Test::is(self.map_number(), map.into()),
                None => Test::Known(true),
            };
        }
        let [if_off, if_on] = [0, 1].map(|value| operator.apply(value, number) != 0);
        let is_held = (operator, number) == (Operator::GreaterOrEqual, 1);
        let gold = [Operator::GreaterOrEqual, Operator::LessOrEqual, Operator::Less]
            .iter()
            .position(|known| *known == operator);
        Test::Asked(match self.store(slot) {
            Store::Fixed(value) => return Test::Known(operator.apply(value, number) != 0),
            Store::Shifted(variable, start) => {
                return Test::compare(variable, operator, Operand::Known(number.saturating_sub(start)));
            }
            Store::Gold if gold.is_some() => json!([7, number, gold]),
            Store::Numbered(Table::Item, id) if is_held => json!([8, id]),
            Store::Numbered(Table::Weapon, id) if is_held => json!([9, id, true]),
            Store::Numbered(Table::Armor, id) if is_held => json!([10, id, true]),
            Store::Numbered(Table::Switch | Table::Actor, _) | Store::SelfSwitch(_) | Store::Equipped(_)
                if if_on == if_off =>
            {
                return Test::Known(if_on);
            }
            Store::Numbered(Table::Switch, id) => return Test::switch(id, if_on),
            Store::SelfSwitch(letter) => json!([2, letter, u8::from(if_off)]),
            Store::Numbered(Table::Actor, id) => return self.negated_if(if_off, Test::Asked(json!([4, id, 0]))),
            Store::Equipped(item) => {
                let test = self.is_equipped(item);
                return self.negated_if(if_off, test);
            }
            _ => {
                let operand = self.slot_operand(slot);
                return Test::compare(self.variable_with(operand), operator, Operand::Known(number));
            }
        })
    }

    fn is_equipped(&mut self, item: VariableId) -> Test {
        let (table, id) = self.numbers.of(item);
        if !matches!(table, Table::Weapon | Table::Armor) {
            let message =
                format!("RPG Maker equips only weapons and armors, and `{}` is neither", self.story[item].name);
            self.refuse(
                message,
                "add a weapon or an armor of that name in the editor, or give the item a `kind` and an `id`",
            );
        }
        let test = if self.engine == Engine::Ace {
            "$game_party.members_equip_include?"
        } else {
            "$gameParty.isAnyMemberEquipped"
        };
        Test::Asked(json!([12, format!("{test}({})", self.gear(table, id))]))
    }

    /// A weapon or an armor, in the engine's script language.
    fn gear(&self, table: Table, id: u32) -> String {
        match (self.engine, table) {
            (Engine::Ace, Table::Weapon) => format!("$data_weapons[{id}]"),
            (Engine::Ace, _) => format!("$data_armors[{id}]"),
            (_, Table::Weapon) => format!("$dataWeapons[{id}]"),
            _ => format!("$dataArmors[{id}]"),
        }
    }

    /// The operand for how many of a weapon or an armor the party has. RPG Maker's own leaves out those that are worn.
    fn count_gear(&mut self, table: Table, id: u32) -> Vec<i64> {
        let in_the_bag = vec![3, if table == Table::Weapon { 1 } else { 2 }, id.into(), 0];
        if self.setting.is_verbatim {
            return in_the_bag;
        }
        let (count, gear) = (self.load(in_the_bag), self.gear(table, id));
        let worn = match self.engine {
            Engine::Ace => format!("$game_party.members.flat_map(&:equips).count({gear})"),
            _ => format!(
                "$gameParty.members().reduce(function(n, a) {{ return n + a.equips().filter(function(e) {{ return e === {gear}; }}).length; }}, 0)"
            ),
        };
        self.control(count, Some(Operator::Add), [json!(4), json!(worn)]);
        vec![1, count.into()]
    }

    fn negated_if(&mut self, negates: bool, test: Test) -> Test {
        match test {
            _ if !negates => test,
            Test::Known(truth) => Test::Known(!truth),
            Test::Asked(mut parameters) if parameters[0] == 0 || parameters[0] == 2 => {
                parameters[2] = u8::from(parameters[2] == 0).into();
                Test::Asked(parameters)
            }
            Test::Asked(mut parameters) if parameters[0] == 1 => {
                parameters[4] = [5, 4, 3, 2, 1, 0][storyproof_event::int(&parameters[4]) as usize % 6].into();
                Test::Asked(parameters)
            }
            _ => Test::is(self.truth(test), 0),
        }
    }

    /// A variable that holds 1 or 0.
    fn truth(&mut self, test: Test) -> u32 {
        let truth = self.temporary();
        self.either(test, |this| this.put(truth, 1), |this| this.put(truth, 0));
        truth
    }

    /// The operand of Control Variables that reads a slot.
    pub fn slot_operand(&mut self, slot: SlotId) -> Vec<i64> {
        match self.store(slot) {
            Store::Fixed(number) => vec![0, number],
            Store::Gold => vec![3, 7, 2, 0],
            Store::Numbered(Table::Variable, id) | Store::Shifted(id, 0) => vec![1, id.into()],
            Store::Numbered(Table::Item, id) => vec![3, 0, id.into(), 0],
            Store::Numbered(table @ (Table::Weapon | Table::Armor), id) => self.count_gear(table, id),
            Store::Numbered(Table::Level, id) => vec![3, 3, id.into(), 0],
            Store::Shifted(id, start) => {
                let value = self.load([1, id]);
                self.control(value, Some(Operator::Add), [0, start]);
                vec![1, value.into()]
            }
            _ => {
                let test = self.slot_is(slot, Operator::NotEqual, 0);
                vec![1, self.truth(test).into()]
            }
        }
    }

    pub fn variable_with(&mut self, operand: Vec<i64>) -> u32 {
        if let [1, id] = operand[..] { id as u32 } else { self.load(operand) }
    }

    /// The operand of Control Variables that has an expression's value.
    pub fn operand(&mut self, expr: ExprId) -> Vec<i64> {
        let variable = match self.story[expr] {
            Expr::Const(number) => return vec![0, number],
            Expr::Slot(slot) => return self.slot_operand(slot),
            Expr::Binary(operator, left, right) if !operator.compares() => {
                let left = self.operand(left);
                let result = self.load(left);
                self.apply(result, operator, right);
                result
            }
            _ => {
                let test = self.holds(expr);
                self.truth(test)
            }
        };
        vec![1, variable.into()]
    }

    pub fn number(&mut self, expr: ExprId) -> Operand {
        match self.operand(expr) {
            operand if operand[0] == 0 => Operand::Known(operand[1]),
            operand => Operand::Variable(self.variable_with(operand)),
        }
    }

    /// Changes a variable by an expression. The engines round down and take a zero divisor in their own ways.
    pub fn apply(&mut self, variable: u32, operator: Operator, right: ExprId) {
        let operand = self.operand(right);
        if !operator.divides() {
            return self.control(variable, Some(operator), operand);
        }
        let is_safe = matches!(operand[..], [0, divisor] if divisor != 0);
        let divisor = self.variable_with(operand);
        self.when(if is_safe { Test::Known(false) } else { Test::is(divisor, 0) }, |this| {
            this.emit(code::GAME_OVER, json!([]))
        });
        let left = match self.engine {
            Engine::Ace => format!("$game_variables[{variable}].remainder($game_variables[{divisor}])"),
            _ => format!("$gameVariables.value({variable}) % $gameVariables.value({divisor})"),
        };
        let is_remainder = operator == Operator::Remainder;
        self.control(variable, (!is_remainder).then_some(Operator::Subtract), [json!(4), json!(left)]);
        if !is_remainder {
            self.control(variable, Some(Operator::Divide), [1, divisor]);
        }
    }

    pub fn allows(&mut self, condition: Option<ExprId>) -> Test {
        condition.map_or(Test::Known(true), |condition| self.holds(condition))
    }

    pub fn holds(&mut self, expr: ExprId) -> Test {
        let story = self.story;
        match story[expr] {
            Expr::Const(number) => Test::Known(number != 0),
            Expr::Slot(slot) => self.slot_is(slot, Operator::NotEqual, 0),
            Expr::SelfSwitch(letter) => {
                self.slot_is(story[self.setting.runner].self_switch(letter), Operator::NotEqual, 0)
            }
            Expr::Host(code) => {
                self.check_language(&story[code].text);
                Test::Asked(query::condition(&story[code].text).into())
            }
            Expr::Not(inner) => {
                let test = self.holds(inner);
                self.negated_if(true, test)
            }
            Expr::And(left, right) if let Some(test) = self.is_carried(left, right) => test,
            Expr::And(left, right) | Expr::Or(left, right) => {
                let (needs_both, result) = (matches!(story[expr], Expr::And(..)), self.temporary());
                let left = self.holds(left);
                let goes_on = self.negated_if(!needs_both, left);
                self.put(result, (!needs_both).into());
                self.when(goes_on, |this| {
                    let right = this.holds(right);
                    let turns = this.negated_if(!needs_both, right);
                    this.when(turns, |this| this.put(result, needs_both.into()));
                });
                Test::is(result, 1)
            }
            Expr::Binary(operator, left, right) if operator.compares() => match (story[left], story[right]) {
                (Expr::Slot(slot), Expr::Const(number)) => self.slot_is(slot, operator, number),
                _ => {
                    let left = self.operand(left);
                    Test::compare(self.variable_with(left), operator, self.number(right))
                }
            },
            Expr::Binary(..) => {
                let value = self.operand(expr);
                Test::compare(self.variable_with(value), Operator::NotEqual, Operand::Known(0))
            }
        }
    }

    /// `sword and not equipped(sword)` is how an imported test for gear in the bag is spelled.
    fn is_carried(&mut self, left: ExprId, right: ExprId) -> Option<Test> {
        let story = self.story;
        let (Expr::Binary(Operator::GreaterOrEqual, count, one), Expr::Not(worn)) = (story[left], story[right]) else {
            return None;
        };
        let (Expr::Slot(count), Expr::Const(1), Expr::Slot(worn)) = (story[count], story[one], story[worn]) else {
            return None;
        };
        let (Role::Equipped(item), true) = (story[worn].role, self.setting.is_verbatim) else { return None };
        match self.numbers.of(item) {
            (table @ (Table::Weapon | Table::Armor), id) if story[item].slot == count => {
                Some(Test::Asked(json!([if table == Table::Weapon { 9 } else { 10 }, id, false])))
            }
            _ => None,
        }
    }
}
