//! One data file, whole, to change and write back.

use serde_json::{Value, json};
use storyproof_event::{Command, Engine, form::CLASS};

use crate::{Flaw, Folder, Need, ruby};

/// A data file as JSON. VX Ace's objects carry their class, and their members have MV's names.
pub struct Document {
    /// What the file is to hold.
    pub value: Value,
    is_ace: bool,
    /// The file, and what it held.
    before: Option<(Vec<u8>, Value)>,
}

impl Document {
    /// Reads a data file, named without its extension.
    pub fn open(folder: &Folder, file: &str) -> Result<Self, Flaw> {
        let bytes = folder.bytes(file)?;
        let value: Value = folder.parse(file, &bytes)?;
        Ok(Self { before: Some((bytes, value.clone())), value, is_ace: folder.is_ace })
    }

    /// A file that does not exist yet.
    pub fn new(engine: Engine, value: Value) -> Self {
        Self { value, is_ace: engine == Engine::Ace, before: None }
    }

    /// The file's new bytes, laid out as the editor does it, or `None` if nothing has changed.
    pub fn changed_bytes(&self) -> Option<Vec<u8>> {
        let before = self.before.as_ref().map(|(bytes, value)| (&bytes[..], value));
        if before.is_some_and(|(_, value)| *value == self.value) {
            return None;
        } else if self.is_ace {
            return Some(
                ruby::write(before, &self.value).expect("it was read from these bytes, and holds only plain data"),
            );
        }
        let lines = |rows: &[Value]| rows.iter().map(|row| format!("\n{row}")).collect::<Vec<_>>().join(",");
        let text = match &self.value {
            Value::Array(rows) => format!("[{}\n]", lines(rows)),
            Value::Object(members) if members.contains_key("events") => {
                let member = |(key, value): (&String, &Value)| match (key.as_str(), value) {
                    ("events", Value::Array(events)) => format!("\n\"events\":[{}\n]", lines(events)),
                    ("data", _) => format!("\n\"data\":{value}"),
                    _ => format!("{}:{value}", Value::from(key.as_str())),
                };
                format!("{{\n{}\n}}", members.iter().map(member).collect::<Vec<_>>().join(","))
            }
            value => value.to_string(),
        };
        Some(text.into())
    }

    /// The row with this id in a database or among a map's events, which is null if there is none yet.
    pub fn row(rows: &mut Value, id: u32) -> &mut Value {
        match rows {
            Value::Array(list) => {
                list.resize(list.len().max(id as usize + 1), Value::Null);
                &mut list[id as usize]
            }
            _ => &mut rows[id.to_string()],
        }
    }

    /// Replaces the commands of a page or a common event. A row that comes out the same keeps its members in their order.
    pub fn set_list(engine: Engine, owner: &mut Value, list: &[Command]) {
        let row = |command| with_class(engine, "RPG::EventCommand", json!(command));
        let (mut new, old): (Vec<_>, _) = (list.iter().map(row).collect(), owner["list"].take());
        let old = old.as_array().map_or(&[][..], Vec::as_slice);
        let keep = |(new, old): (&mut Value, &Value)| {
            if new == old {
                new.clone_from(old);
            }
        };
        new.iter_mut().zip(old).for_each(keep);
        new.iter_mut().rev().zip(old.iter().rev()).for_each(keep);
        owner["list"] = new.into();
    }

    /// Ticks just these conditions of a page. There is room for two switches and one of each other kind.
    pub fn set_needs(page: &mut Value, needs: &[Need]) {
        let conditions = &mut page["conditions"];
        for kind in ["switch1", "switch2", "variable", "selfSwitch", "item", "actor"] {
            conditions[format!("{kind}Valid")] = false.into();
        }
        for need in needs {
            let (kind, member, value) = match *need {
                Need::Switch(id) if conditions["switch1Valid"] == false => ("switch1", "Id", id.into()),
                Need::Switch(id) => ("switch2", "Id", id.into()),
                Need::Variable(id, least) => {
                    conditions["variableValue"] = least.into();
                    ("variable", "Id", id.into())
                }
                Need::SelfSwitch(letter) => ("selfSwitch", "Ch", char::from(b'A' + letter).to_string().into()),
                Need::Item(id) => ("item", "Id", id.into()),
                Need::Actor(id) => ("actor", "Id", id.into()),
            };
            conditions[format!("{kind}Valid")] = true.into();
            conditions[format!("{kind}{member}")] = value;
        }
    }
}

pub(crate) fn with_class(engine: Engine, class: &str, mut value: Value) -> Value {
    if engine == Engine::Ace {
        value[CLASS] = class.into();
    }
    value
}
