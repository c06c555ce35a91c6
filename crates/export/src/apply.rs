//! Puts a plan into the project's files, leaving alone whatever is not the world's.

use std::collections::{BTreeMap, btree_map::Entry};

use storyproof_diagnostic::{Code, Diagnostic, Span, listed};
use storyproof_event::{Command, Value, form};
use storyproof_project::{CommonEvent, Document, Flaw, Need, Page, Place, Project, blank, map_file};

use crate::{
    Export, Ledger, List, NewPage, Plan,
    ledger::{fingerprints, lock_of},
    numbers::{Kind, Numbers, OWN},
    targets::marker,
    upkeep::QUEUE,
};

/// The largest number that a switch, a variable or an item may have.
pub const LARGEST_NUMBER: u32 = 100_000;

struct Writer<'a> {
    project: &'a Project,
    /// The last export's record, and the import's.
    ledgers: [&'a Ledger; 2],
    lock: Ledger,
    documents: BTreeMap<String, Document>,
    force: bool,
    export: &'a mut Export,
}

pub fn apply(
    project: &Project,
    plan: Plan,
    numbers: &Numbers<'_>,
    ledgers: [&Ledger; 2],
    force: bool,
    export: &mut Export,
) -> Result<(), Flaw> {
    let mut writer = Writer { project, ledgers, lock: ledgers[0].clone(), documents: BTreeMap::new(), force, export };
    writer.lock.numbers.clone_from(&numbers.given);
    writer.lock.prices.extend(&numbers.prices);
    writer.name_numbers(numbers)?;
    plan.events.into_iter().try_for_each(|((map, event), pages)| writer.event(map, event, pages))?;
    plan.lists.into_iter().try_for_each(|(place, list)| writer.list(place, &list))?;

    // Maps come last, so that a write that is cut short leaves no page that needs something missing.
    let mut documents: Vec<_> = writer.documents.into_iter().collect();
    documents.sort_by_key(|(file, _)| file.starts_with("Map"));
    let files =
        documents.iter().filter_map(|(file, document)| Some((project.folder.path(file), document.changed_bytes()?)));
    writer.export.files.extend(files);
    // An export that was cut short may have left only the lock to write.
    let is_behind = writer.lock != *ledgers[0] && (!ledgers[0].lists.is_empty() || ledgers[1].lists.is_empty());
    if !writer.export.files.is_empty() || is_behind {
        writer.export.files.push((lock_of(project), writer.lock.to_text().into()));
    }
    Ok(())
}

/// The old page that a new one looks like, whether its conditions change, its trigger, and its rows if they do.
type Draft = (usize, bool, u8, Option<Vec<Command>>);

impl Writer<'_> {
    fn file(&mut self, name: &str) -> Result<&mut Value, Flaw> {
        Ok(match self.documents.entry(name.into()) {
            Entry::Occupied(open) => &mut open.into_mut().value,
            Entry::Vacant(closed) => &mut closed.insert(Document::open(&self.project.folder, name)?).value,
        })
    }

    /// Grows the editor's lists, since MV and MZ ignore a write beyond them, and names what is new.
    fn name_numbers(&mut self, numbers: &Numbers<'_>) -> Result<(), Flaw> {
        let (engine, system) = (self.project.engine, &self.project.system);
        for (&(kind, id), name) in numbers.used.iter().filter(|((_, id), _)| *id > 0) {
            if id > LARGEST_NUMBER {
                let message = format!("{kind:?} {id} is past the largest number that is exported, {LARGEST_NUMBER}");
                self.export
                    .diagnostics
                    .push(Diagnostic::new(Code::CannotExport, Span::default(), message).help("use a smaller one"));
                continue;
            }
            let (member, names) = match kind {
                Kind::Switch => ("switches", &system.switches),
                Kind::Variable => ("variables", &system.variables),
                Kind::Item if !numbers.prices.contains_key(&id) => continue,
                Kind::Item => {
                    self.row("Items", id, |id, is_it| blank::item(engine, id, if is_it { name } else { "" }))?["price"] =
                        numbers.prices[&id].into();
                    continue;
                }
                Kind::CommonEvent => {
                    let queue = numbers.used.iter().find(|(number, other)| {
                        number.0 == Kind::Switch
                            && *other == name
                            && *name == format!("{OWN}: {QUEUE}{}", numbers.scope)
                    });
                    let row = self.row("CommonEvents", id, |id, is_it| {
                        blank::common_event(engine, id, if is_it { name } else { "" })
                    })?;
                    if let Some(((_, switch), _)) = queue {
                        (row["trigger"], row["switchId"]) = (CommonEvent::AUTORUN.into(), (*switch).into());
                    }
                    continue;
                }
            };
            let is_beyond = names.get(id as usize).is_none() && (!name.is_empty() || !self.project.folder.is_ace);
            if let (true, Value::Array(names)) = (is_beyond, &mut self.file("System")?[member]) {
                names.resize(names.len().max(id as usize + 1), "".into());
                names[id as usize] = name.as_str().into();
            }
        }
        Ok(())
    }

    /// A row of a database. If it is new, it and any before it that are missing are made by `new`.
    fn row(&mut self, file: &str, id: u32, new: impl Fn(u32, bool) -> Value) -> Result<&mut Value, Flaw> {
        let rows = self.file(file)?;
        for other in (rows.as_array().map_or(0, Vec::len) as u32).clamp(1, id)..=id {
            if let row @ Value::Null = Document::row(rows, other) {
                *row = new(other, other == id);
            }
        }
        Ok(Document::row(rows, id))
    }

    fn refuse(&mut self, place: Place, span: Span) {
        let is_known = self.ledgers.iter().any(|ledger| ledger.lists.contains_key(&place.to_string()));
        let what = if is_known {
            "has been changed in the editor since it was exported or imported"
        } else {
            "was written in the editor"
        };
        let message = format!("{} {what}, and export would overwrite it", self.project.describe(place));
        let help = "bring the change into the story (`import` shows it as Markdown), then export with `--force`";
        self.export.diagnostics.extend(
            (!self.force)
                .then(|| Diagnostic::new(Code::ChangedInEditor, span, message).about(place.to_string()).help(help)),
        );
    }

    /// Whether a list, and the conditions of its page if those are to be replaced too, hold nothing that would be lost.
    /// A page that `is_kept` is worth keeping even with no commands.
    fn is_ours(&self, place: Place, list: &[Command], page: Option<&Page>, is_kept: bool) -> bool {
        let needs = page.map(|page| (page.conditions.needs(), page.trigger));
        let now =
            fingerprints(self.project.engine, list, needs.as_ref().map(|(needs, trigger)| (&needs[..], *trigger)));
        let is_empty = list.iter().all(|command| command.code == 0);
        let mut records = self.ledgers.iter().filter_map(|ledger| ledger.lists.get(&place.to_string()));
        records.any(|then| (is_empty || then[0] == now[0]) && (page.is_none() || then[1] == now[1]))
            || (is_empty && !is_kept)
    }

    fn record(&mut self, place: Place, list: &[Command], page: Option<(&[Need], u8)>) {
        self.lock.lists.insert(place.to_string(), fingerprints(self.project.engine, list, page));
    }

    fn list(&mut self, place: Place, new: &List) -> Result<(), Flaw> {
        let (engine, old) = (self.project.engine, self.project.list(place));
        let rows = self.ledgers[1].stored_form(engine, Some(place), &new.commands);
        self.record(place, &rows, None);
        match old {
            Some(old) if form::essential(engine, old) == form::essential(engine, &rows) => return Ok(()),
            Some(old)
                if !marker(old).is_some_and(|(_, is_script)| is_script) && !self.is_ours(place, old, None, false) =>
            {
                self.refuse(place, new.span);
            }
            None if matches!(place, Place::Troop { .. }) => {
                let message = format!("the project has no {}", self.project.describe(place));
                self.export
                    .diagnostics
                    .push(Diagnostic::new(Code::CannotExport, new.span, message).help("add the page in the editor"));
                return Ok(());
            }
            _ => {}
        }
        let owner = match place {
            Place::CommonEvent(id) => self.row("CommonEvents", id, |id, _| blank::common_event(engine, id, ""))?,
            Place::Page { event, page, .. } => {
                &mut Document::row(&mut self.file(&place.file())?["events"], event)["pages"][page as usize - 1]
            }
            Place::Troop { troop, page } => &mut Document::row(self.file("Troops")?, troop)["pages"][page as usize - 1],
        };
        Document::set_list(engine, owner, &rows);
        self.export.changed.push(place);
        Ok(())
    }

    fn event(&mut self, map: u32, event: u32, pages: Vec<NewPage>) -> Result<(), Flaw> {
        let (project, engine, name) = (self.project, self.project.engine, format!("{map}/{event}"));
        let place = |position: usize| Place::Page { map, event, page: position as u32 + 1 };
        let old = project.maps[&map].event(event).map_or(&[][..], |event| &event.pages);
        let [names, imported] = self.ledgers.map(|ledger| ledger.pages.get(&name));
        let find = |names: Option<&Vec<String>>, page: &NewPage| names?.iter().position(|name| *name == page.name);
        let mut changed = Vec::new();
        let mut made = Vec::new();
        for (position, page) in pages.iter().enumerate() {
            let like = find(names.or(imported), page).unwrap_or(page.like).min(old.len().saturating_sub(1));
            // The two kinds of touch are one to a story.
            let trigger = old
                .get(like)
                .filter(|old| old.is_touched() && page.trigger == Page::PLAYER_TOUCH)
                .map_or(page.trigger, |old| old.trigger);
            let rows = self.ledgers[1].stored_form(engine, find(imported, page).map(place), &page.list.commands);
            let sorted = |needs: &[Need]| needs.iter().copied().collect::<std::collections::BTreeSet<_>>();
            let has_needs = |old: &Page| sorted(&old.conditions.needs()) == sorted(&page.needs);
            let is_same = old.get(position).is_some_and(|old| {
                like == position
                    && has_needs(old)
                    && old.trigger == trigger
                    && form::essential(engine, &old.list) == form::essential(engine, &rows)
            });
            changed.extend((!is_same).then_some(position));
            let mut needs = page.needs.clone();
            needs.sort_by_key(|need| match need {
                Need::Switch(_) => Need::Switch(0),
                other => *other,
            });
            let kept = old.get(like).filter(|old| has_needs(old)).map(|old| old.conditions.needs());
            self.record(place(position), &rows, Some((kept.as_ref().unwrap_or(&needs), trigger)));
            made.push((like, kept.is_none(), trigger, (!is_same).then_some(rows)));
        }
        changed.extend(pages.len()..old.len());
        for &position in &changed {
            // A page with no commands still has its use, such as showing an open chest.
            let has_use = |old: &Page| {
                !old.conditions.needs().is_empty() || old.image.tile_id > 0 || !old.image.character_name.is_empty()
            };
            let is_lost = |old: &Page| {
                let is_kept = names.or(imported).is_some() || (position >= pages.len() && has_use(old));
                !self.is_ours(place(position), &old.list, Some(old), is_kept)
            };
            if old.get(position).is_some_and(is_lost) {
                self.refuse(place(position), pages[position.min(pages.len() - 1)].list.span);
            }
        }
        self.lock.pages.insert(name, pages.iter().map(|page| page.name.clone()).collect());
        if changed.is_empty() && pages.iter().all(|page| page.image.is_none()) {
            return Ok(());
        }
        self.export.changed.extend(changed.into_iter().map(place));
        let stored = Document::row(&mut self.file(&map_file(map))?["events"], event);
        if stored.is_null() {
            *stored = blank::event(engine, event, &pages[0].name, (0, 0));
        }
        let page = |(page, (like, sets_needs, trigger, rows)): (&NewPage, Draft)| {
            let mut value = stored["pages"].get(like).cloned().unwrap_or_else(|| blank::page(engine));
            value["trigger"] = trigger.into();
            // A page below the characters would still stand in the way of moving events.
            if page.name.starts_with(OWN) && page.trigger == Page::PARALLEL {
                value["through"] = true.into();
            }
            if sets_needs {
                Document::set_needs(&mut value, &page.needs);
            }
            page.image.iter().for_each(|image| value["image"]["characterName"] = crate::script::asset(image).into());
            rows.iter().for_each(|rows| Document::set_list(engine, &mut value, rows));
            value
        };
        stored["pages"] = pages.iter().zip(made).map(page).collect();
        Ok(())
    }
}

/// Warns of the lists that came from the story, or went into it, and that it no longer has.
pub fn abandoned(project: &Project, plan: &Plan, ledgers: [&Ledger; 2]) -> Option<Diagnostic> {
    let is_planned = |place: &Place| {
        plan.lists.contains_key(place)
            || matches!(*place, Place::Page { map, event, .. } if plan.events.contains_key(&(map, event)))
    };
    let is_recorded = |place: &Place| ledgers.iter().any(|ledger| ledger.lists.contains_key(&place.to_string()));
    let left = project.lists().filter(|(place, list)| list.len() > 1 && !is_planned(place) && is_recorded(place));
    let names: Vec<_> = left.map(|(place, _)| project.describe(place)).collect();
    let message = format!("the story no longer has {}, but the game still does", listed(&names));
    let warning = Diagnostic::new(Code::LeftToTheProject, Span::default(), message);
    (!names.is_empty()).then(|| warning.help("delete or empty those events in the editor"))
}
