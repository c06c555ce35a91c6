//! What a project's lists held when they were last exported or imported.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};
use storyproof_diagnostic::read_bytes;
use storyproof_event::{Command, Engine, Value, code, form, json};
use storyproof_project::{Flaw, Folder, Need, Place, Project};

/// The record of the import, in the world's folder.
pub const IMPORT_RECORD: &str = "imported.lock";
const VERSION: u32 = 1;

/// The contents of either record.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Ledger {
    version: u32,
    /// The numbers given to switches, variables, items and common events, by kind and name.
    pub(crate) numbers: BTreeMap<String, u32>,
    /// The price that export last wrote for each item that it added.
    pub(crate) prices: BTreeMap<u32, u32>,
    /// For each event whose pages are the world's, the name of each page.
    pub(crate) pages: BTreeMap<String, Vec<String>>,
    /// For each list, the fingerprints of its commands and of its page's conditions.
    pub(crate) lists: BTreeMap<String, [String; 2]>,
    /// For each list, the rows that the editor stored in another form than the usual one.
    forms: BTreeMap<String, BTreeMap<String, Vec<Command>>>,
}

/// The record of the last export. It lies beside the data folder, which is one place however the project is named.
pub fn lock_of(project: &Project) -> PathBuf {
    let Folder { root, data, .. } = &project.folder;
    root.join(Path::new(data).with_file_name("storyproof.lock"))
}

/// FNV-1a. Ledgers hold these, so it must never change.
fn fingerprint(value: &Value) -> String {
    let hash = value
        .to_string()
        .bytes()
        .fold(0xCBF2_9CE4_8422_2325u64, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01B3));
    format!("{hash:016x}")
}

/// The fingerprints of a list and of the page that it is on.
pub fn fingerprints(engine: Engine, list: &[Command], page: Option<(&[Need], u8)>) -> [String; 2] {
    [json!(form::essential(engine, list)), json!(page.map(|page| format!("{page:?}")))].map(|value| fingerprint(&value))
}

/// The rows that an editor would write for a list.
fn dressed(engine: Engine, list: &[Command]) -> Vec<Command> {
    let (mut rows, mut labels) = (Vec::with_capacity(list.len()), BTreeMap::new());
    for command in list {
        if command.code == code::CHOICES {
            labels.insert(command.indent, form::options(command));
        }
        rows.extend(form::dress(engine, command.clone(), labels.get(&command.indent).copied().unwrap_or_default()));
    }
    rows
}

/// The rows of each essential command, under a name that edits elsewhere in the list leave alone.
fn named_rows(engine: Engine, list: &[Command]) -> Vec<(String, &[Command])> {
    let (mut counts, mut before, mut labels) = (BTreeMap::<String, u32>::new(), BTreeMap::new(), BTreeMap::new());
    let name = |(command, rows): (Command, std::ops::Range<usize>)| {
        // What closes a branch is known by what opened it, and an option by its list.
        let opener = before.insert(command.indent, fingerprint(&json!(command)));
        if command.code == code::CHOICES {
            labels.insert(command.indent, command.get(0).clone());
        }
        let context = match command.code {
            code::IF_END | code::CHOICES_END => json!(opener),
            code::WHEN => json!(labels.get(&command.indent)),
            _ => Value::Null,
        };
        let name = fingerprint(&json!([command, context]));
        let count = counts.entry(name.clone()).or_default();
        *count += 1;
        (format!("{name}.{count}"), &list[rows])
    };
    form::essence(engine, list).into_iter().map(name).collect()
}

impl Ledger {
    pub(crate) fn read(path: &Path) -> Result<Self, Flaw> {
        let flaw =
            |reason: String, help| Flaw { path: path.into(), message: format!("`{}` {reason}", path.display()), help };
        let restore = "restore it; without it, `export` cannot tell its own work from edits made in the editor";
        let bytes = match read_bytes(path) {
            Err(error) if error.kind() == std::io::ErrorKind::NotFound => return Ok(Self::default()),
            bytes => bytes.map_err(|error| flaw(format!("cannot be read: {error}"), restore))?,
        };
        match serde_json::from_slice::<Self>(bytes.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(&bytes)) {
            Ok(ledger) if ledger.version == VERSION => Ok(ledger),
            Ok(ledger) => Err(flaw(
                format!("is in format {}, and this release reads {VERSION}", ledger.version),
                "update storyproof",
            )),
            Err(error) => Err(flaw(format!("is damaged: {error}"), restore)),
        }
    }

    /// The file: JSON with one entry a line, so that versions of it merge.
    pub fn to_text(&self) -> String {
        let section = |(name, entries): (&String, &Value)| {
            let entries = entries.as_object()?.iter().map(|(key, value)| format!("\n  {}: {value}", json!(key)));
            Some(format!(",\n\"{name}\": {{{}\n}}", entries.collect::<Vec<_>>().join(",")))
        };
        let whole = json!(self);
        let sections: String = whole.as_object().into_iter().flatten().filter_map(section).collect();
        format!("{{\n\"version\": {VERSION}{sections}\n}}\n")
    }

    /// The record of importing `project`. `exported` is what [`lists`](crate::lists) gives for the world made from it.
    pub fn of_import(project: &Project, exported: &BTreeMap<Place, Vec<Command>>) -> Self {
        let (engine, mut ledger) = (project.engine, Self::default());
        for (place, list) in project.lists().filter(|(place, _)| exported.contains_key(place)) {
            let page = project.page(place).map(|page| (page.conditions.needs(), page.trigger));
            ledger.lists.insert(
                place.to_string(),
                fingerprints(engine, list, page.as_ref().map(|(needs, trigger)| (&needs[..], *trigger))),
            );
            if let Place::Page { map, event, page } = place {
                ledger.pages.entry(format!("{map}/{event}")).or_default().push(format!("page {page}"));
            }
            let usual = dressed(engine, &exported[&place]);
            let pairs = named_rows(engine, list).into_iter().zip(named_rows(engine, &usual));
            for ((name, stored), _) in pairs.filter(|(stored, usual)| stored.0 == usual.0 && stored.1 != usual.1) {
                ledger.forms.entry(place.to_string()).or_default().insert(name, stored.to_vec());
            }
        }
        ledger
    }

    /// The rows to store for a list, in the forms that those imported from `place` had.
    pub(crate) fn stored_form(&self, engine: Engine, place: Option<Place>, list: &[Command]) -> Vec<Command> {
        let usual = dressed(engine, list);
        let Some(forms) = place.and_then(|place| self.forms.get(&place.to_string())) else { return usual };
        let rows = named_rows(engine, &usual)
            .into_iter()
            .flat_map(|(name, rows)| forms.get(&name).map_or(rows, Vec::as_slice));
        let rows: Vec<_> = rows.cloned().collect();
        // Forms from another engine's project would not do for this one.
        let has_classes = |rows: &[Command]| json!(rows).to_string().contains(form::CLASS);
        let is_same = form::essential(engine, &rows) == form::essential(engine, &usual)
            && has_classes(&rows) == has_classes(&usual);
        if is_same { rows } else { usual }
    }
}
