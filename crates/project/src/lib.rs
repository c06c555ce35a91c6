#![doc = include_str!("../README.md")]

pub mod blank;
mod data;
mod document;
mod folder;
mod lenient;
mod place;
mod ruby;
pub mod sample;
mod tiles;

use std::collections::BTreeMap;

use rayon::prelude::*;
use serde::de::DeserializeOwned;
use storyproof_event::{Command, Engine};

pub use crate::{
    data::*,
    document::Document,
    folder::{Flaw, Folder, map_file},
    lenient::Rows,
    place::Place,
    tiles::{Cell, Tiles, Way},
};

/// All of a project that bears on its story.
#[derive(Clone, Debug)]
#[allow(missing_docs, reason = "named as the database's tabs are")]
pub struct Project {
    pub engine: Engine,
    pub folder: Folder,
    pub system: System,
    pub maps: BTreeMap<u32, Map>,
    /// The names of the maps that the editor lists but that have no file.
    pub absent_maps: BTreeMap<u32, String>,
    pub common_events: Rows<CommonEvent>,
    pub troops: Rows<Troop>,
    pub enemies: Rows<Enemy>,
    pub actors: Rows<Actor>,
    pub skills: Rows<Usable>,
    /// Items, weapons and armors.
    pub goods: [Rows<Usable>; 3],
    pub tilesets: Rows<Tileset>,
}

impl Project {
    /// Reads the project at `path`: its folder, its data folder or its project file.
    pub fn read(path: &std::path::Path) -> Result<Self, Flaw> {
        let folder = Folder::find(path).ok_or_else(|| Flaw::no_project(path))?;
        let system: System = folder.read("System")?;
        let listed: Rows<MapInfo> = folder.read("MapInfos")?;
        let (present, absent): (Vec<_>, Vec<_>) =
            listed.iter().partition(|(id, _)| *id == system.start_map_id || folder.path(&map_file(*id)).exists());
        if !present.iter().any(|(id, _)| *id == system.start_map_id) {
            let message = format!(
                "`{}` starts the player on map {}, which the project does not have",
                folder.path("System").display(),
                system.start_map_id
            );
            return Err(Flaw {
                path: folder.path("System"),
                message,
                help: "set the player's starting position in the editor",
            });
        }
        let read = |(id, info): &(u32, &MapInfo)| {
            let map = Map { id: *id, name: info.name.clone(), ..folder.read(&map_file(*id))? };
            map.check().map_err(|reason| folder.damaged(&map_file(*id), reason)).map(|()| (*id, map))
        };
        let maps = present.par_iter().map(read).collect::<Vec<_>>().into_iter().collect::<Result<_, _>>()?;
        fn rows<T: DeserializeOwned>(folder: &Folder, name: &str) -> Result<Rows<T>, Flaw> {
            folder.read(name)
        }
        Ok(Self {
            engine: if folder.is_ace {
                Engine::Ace
            } else if system.advanced.is_some() {
                Engine::Mz
            } else {
                Engine::Mv
            },
            maps,
            absent_maps: absent.into_iter().map(|(id, info)| (id, info.name.clone())).collect(),
            common_events: rows(&folder, "CommonEvents")?,
            troops: rows(&folder, "Troops")?,
            enemies: rows(&folder, "Enemies")?,
            actors: rows(&folder, "Actors")?,
            skills: rows(&folder, "Skills")?,
            goods: [rows(&folder, "Items")?, rows(&folder, "Weapons")?, rows(&folder, "Armors")?],
            tilesets: rows(&folder, "Tilesets")?,
            system,
            folder,
        })
    }

    /// Every list of commands, with where it is.
    pub fn lists(&self) -> impl Iterator<Item = (Place, &[Command])> {
        let events = self.maps.values().flat_map(|map| map.events.iter().map(move |event| (map.id, event)));
        let pages = events.flat_map(|(map, event)| {
            (1..)
                .zip(&event.pages)
                .map(move |(page, data)| (Place::Page { map, event: event.id, page }, &data.list[..]))
        });
        let common = self.common_events.iter().map(|(id, event)| (Place::CommonEvent(id), &event.list[..]));
        let troops = self.troops.iter().flat_map(|(troop, data)| {
            (1..).zip(&data.pages).map(move |(page, data)| (Place::Troop { troop, page }, &data.list[..]))
        });
        pages.chain(common).chain(troops)
    }

    /// The page of an event at a place.
    pub fn page(&self, place: Place) -> Option<&Page> {
        let Place::Page { map, event, page } = place else { return None };
        self.maps.get(&map)?.event(event)?.pages.get((page as usize).checked_sub(1)?)
    }

    /// The commands at a place.
    pub fn list(&self, place: Place) -> Option<&[Command]> {
        Some(match place {
            Place::Page { .. } => &self.page(place)?.list,
            Place::CommonEvent(id) => &self.common_events.get(id)?.list,
            Place::Troop { troop, page } => &self.troops.get(troop)?.pages.get((page as usize).checked_sub(1)?)?.list,
        })
    }

    /// Refuses a project in which an event leads to a map whose file has gone.
    pub fn check_whole(&self) -> Result<(), Flaw> {
        let transfers =
            self.lists().flat_map(|(_, list)| list).filter(|row| row.code == storyproof_event::code::TRANSFER);
        let mut targets = transfers.filter(|row| !row.flag(0)).map(|row| row.id(1));
        match targets.find(|map| self.absent_maps.contains_key(map)) {
            Some(map) => self.folder.read::<Map>(&map_file(map)).map(drop),
            None => Ok(()),
        }
    }
}
