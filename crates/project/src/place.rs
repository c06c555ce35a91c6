//! Where in a project a list of commands is, and what the editor calls it.

use std::fmt;

use crate::{Project, map_file};

/// A list of commands. Pages count from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[allow(missing_docs)]
pub enum Place {
    Page { map: u32, event: u32, page: u32 },
    CommonEvent(u32),
    Troop { troop: u32, page: u32 },
}

impl Place {
    /// The map that it is on, if it is a page.
    pub fn map(self) -> Option<u32> {
        if let Self::Page { map, .. } = self { Some(map) } else { None }
    }

    /// The map and the event that it is on, if it is a page.
    pub fn event(self) -> Option<(u32, u32)> {
        if let Self::Page { map, event, .. } = self { Some((map, event)) } else { None }
    }

    /// The data file that holds it, without the extension.
    pub fn file(self) -> String {
        match self {
            Self::Page { map, .. } => map_file(map),
            Self::CommonEvent(_) => "CommonEvents".into(),
            Self::Troop { .. } => "Troops".into(),
        }
    }
}

/// `18/3/1`, `common/5` or `troop/2/1`.
impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Page { map, event, page } => write!(f, "{map}/{event}/{page}"),
            Self::CommonEvent(id) => write!(f, "common/{id}"),
            Self::Troop { troop, page } => write!(f, "troop/{troop}/{page}"),
        }
    }
}

impl Project {
    /// What a row of each of the [`goods`](Self::goods) is called.
    pub const GOODS: [&str; 3] = ["item", "weapon", "armor"];

    /// `kind 5 "name"`, as the editor's lists show a row.
    pub fn label(kind: &str, id: u32, name: Option<&str>) -> String {
        match name.map(str::trim).unwrap_or_default() {
            "" => format!("{kind} {id}"),
            name => format!("{kind} {id} \"{name}\""),
        }
    }

    /// A map as the editor lists it.
    pub fn describe_map(&self, id: u32) -> String {
        Self::label(
            "map",
            id,
            self.maps.get(&id).map(|map| &map.name).or(self.absent_maps.get(&id)).map(String::as_str),
        )
    }

    /// A list's place in the editor's own names.
    pub fn describe(&self, place: Place) -> String {
        match place {
            Place::Page { map, event, page } => {
                let name = self.maps.get(&map).and_then(|map| map.event(event)).map(|event| event.name.as_str());
                format!("{}, {}, page {page}", self.describe_map(map), Self::label("event", event, name))
            }
            Place::CommonEvent(id) => {
                Self::label("common event", id, self.common_events.get(id).map(|event| event.name.as_str()))
            }
            Place::Troop { troop, page } => {
                format!(
                    "{}, page {page}",
                    Self::label("troop", troop, self.troops.get(troop).map(|troop| troop.name.as_str()))
                )
            }
        }
    }
}
