//! RPG Maker's spellings: numbered values, link forms and common events.

use storyproof_diagnostic::Code;
use storyproof_story::*;
use storyproof_syntax::{Fragment, Line, arguments};

use super::{
    Resolver,
    command::{Command, on_or_off},
    declare::{Declaration, MOST_ITEMS, MOST_LEVELS},
    shop,
};
use crate::{model::StepKind, names::name_key};

#[derive(Clone, Copy)]
pub enum LinkForm {
    Set(Table),
    Gold,
    Gain(Table),
    Move,
}

const LINK_FORMS: [(&str, LinkForm, &str); 7] = [
    ("Switches", LinkForm::Set(Table::Switch), "1 \"ON\""),
    ("Variables", LinkForm::Set(Table::Variable), "1 \"100\""),
    ("Party.Gold", LinkForm::Gold, "200"),
    ("Party.Item", LinkForm::Gain(Table::Item), "3 \"label\""),
    ("Party.Weapon", LinkForm::Gain(Table::Weapon), "3 \"label\""),
    ("Party.Armor", LinkForm::Gain(Table::Armor), "3 \"label\""),
    ("Move", LinkForm::Move, ""),
];

/// The link form with this name, and an example of its arguments.
pub fn link_form(name: Fragment<'_>) -> Option<(LinkForm, &'static str)> {
    LINK_FORMS.into_iter().find(|(spelling, ..)| name.is(spelling)).map(|(_, form, example)| (form, example))
}

/// A link's `number "value"`.
fn number_and_value(text: Fragment<'_>) -> Option<(i32, Option<Fragment<'_>>)> {
    match arguments::words(text).ok()?[..] {
        [number] => Some((number.number()?, None)),
        [number, value] => Some((number.number()?, Some(value.unquoted()))),
        _ => None,
    }
}

impl Resolver<'_> {
    /// `[name](arguments)`: a link form, or else a conditional jump.
    pub(super) fn link(&mut self, name: Fragment<'_>, text: Fragment<'_>, kinds: &mut Vec<StepKind>) -> Option<()> {
        let Some((form, example)) = link_form(name) else {
            if text.strip_prefix('#').is_some() {
                let mistake = text.error(Code::Misplaced, "only an option can be a link to a heading");
                return self
                    .fail(mistake.help("number the line to make it an option, or jump with `[JumpTo]: heading`"));
            }
            let (heading, condition) = (self.heading(name), self.condition(text));
            kinds.push(StepKind::Jump(heading?, Some(condition?)));
            return Some(());
        };
        let instr = match (form, number_and_value(text)) {
            (LinkForm::Move, _) => return self.move_route(Command::Move, text, kinds),
            (LinkForm::Gold, Some((amount, _))) => self.gain(VariableId::GOLD, amount, text),
            (LinkForm::Gain(table), Some((id, label))) => {
                let item = self.numbered(Numbered { table, id: id.unsigned_abs() }, label, text)?;
                self.gain(item, id.signum(), text)
            }
            (LinkForm::Set(table), Some((id @ 0.., Some(value)))) => {
                let variable = self.numbered(Numbered { table, id: id as u32 }, None, text)?;
                match on_or_off(value).filter(|_| table == Table::Switch) {
                    Some(on) => Instr::Set(variable, self.constant(on.into())),
                    None => return self.assign(variable, None, value).map(|kind| kinds.push(kind)),
                }
            }
            _ => {
                let mistake = text.error(Code::BadArguments, format!("`[{name}]` cannot use `{text}`"));
                return self.fail(mistake.help(format!("write it like `[{name}]({example})`")));
            }
        };
        kinds.push(StepKind::Do(instr));
        Some(())
    }

    fn gain(&mut self, variable: VariableId, amount: i32, source: Fragment<'_>) -> Instr {
        let size = self.constant(amount.unsigned_abs().into());
        if amount < 0 { Instr::Take(variable, size) } else { self.change(variable, Some(Operator::Add), size, source) }
    }

    /// Declares labelled items ahead of the scripts, which may use a label before its line.
    pub(super) fn declare_numbered_items(&mut self, line: &Line<'_>) {
        let labelled = match line {
            Line::Link { name, arguments } => match (link_form(*name), number_and_value(*arguments)) {
                (Some((LinkForm::Gain(table), _)), Some((id, Some(label)))) => {
                    vec![(Numbered { table, id: id.unsigned_abs() }, label)]
                }
                _ => return,
            },
            Line::Table(rows) => rows.iter().filter_map(|row| shop::numbered_good(&shop::cells(*row))).collect(),
            _ => return,
        };
        for (number, label) in labelled.into_iter().filter(|(number, _)| number.id > 0) {
            self.declare_numbered(number, Some(label), label.span());
        }
    }

    /// The switch, variable or item with this number.
    pub(super) fn numbered(
        &mut self,
        number: Numbered,
        label: Option<Fragment<'_>>,
        source: Fragment<'_>,
    ) -> Option<VariableId> {
        if number.id == 0 {
            return self.fail(source.error(Code::BadRange, "RPG Maker has no number 0").help("its numbers start at 1"));
        }
        let is_packed = !self.story.layout.start.is_empty();
        if is_packed && !self.names.numbered.contains_key(&number) {
            return self.fail(
                source.error(Code::UnknownName, format!("the story never uses `{source}`")).help("check the number"),
            );
        }
        let variable = self.declare_numbered(number, label, source.span());
        self.check_chapter(source, self.story[variable].chapter);
        Some(variable)
    }

    fn declare_numbered(&mut self, number: Numbered, label: Option<Fragment<'_>>, span: Span) -> VariableId {
        if let Some(&known) = self.names.numbered.get(&number) {
            return known;
        }
        let is_free = |key: String| !key.is_empty() && !key.contains('"') && !self.names.variables.contains_key(&key);
        let label = label.filter(|label| is_free(name_key(*label))).map(|label| label.literal().into_owned());
        let (kind, range) = match number.table {
            Table::Switch | Table::Actor => (Kind::Flag, [0, 1, 0]),
            Table::Level => (Kind::Int, [1, MOST_LEVELS, 1]),
            Table::Variable => (Kind::Int, [i32::MIN, i32::MAX, 0]),
            _ => (Declaration::item(None), [0, MOST_ITEMS, 0]),
        };
        let name = label.unwrap_or_else(|| number.plain_name());
        self.add_variable(name, span, Declaration { kind, range, host: None, number: Some(number) }, None)
    }

    /// A call if the world has a heading, a library passage or a body of that name; else the host's.
    pub(super) fn common_event(&mut self, name: Fragment<'_>) -> StepKind {
        let (lookup, story) = (self.lookup(), &*self.story);
        let in_library = || {
            story
                .rows::<BodyId>()
                .filter(|(_, body)| body.home.is_none())
                .find_map(|(body, _)| lookup.own_mark(body, name))
        };
        let of_body = || {
            let body = lookup.note(name, crate::Symbol::Body, *self.names.bodies.get(&name_key(name))?);
            story.rows::<MarkId>().find(|(_, mark)| mark.body == body).map(|(mark, _)| mark)
        };
        let bound =
            self.bindings.common_events.iter().find(|(_, id)| name.number() == Some(**id)).map(|found| *found.0);
        let found = bound.or_else(|| lookup.find_mark(name, self.body_in_scope())).or_else(in_library).or_else(of_body);
        match found.filter(|&mark| story[mark].is_heading()) {
            Some(heading) => {
                self.check_chapter(name, self.story.chapter_of(self.story[heading].body));
                StepKind::Call(heading)
            }
            None => StepKind::Do(Instr::Host(self.host_code(
                HostKind::CommonEvent,
                name.unquoted().literal().into(),
                name.span(),
            ))),
        }
    }
}
