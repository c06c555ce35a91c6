//! Compiled stories, and the names in them.

use std::{
    ffi::{CString, c_char},
    ptr,
    sync::Arc,
};

use storyproof_story::*;

use crate::boundary::{borrow, c_string, free, guard, text, variant};

/// A loaded story. It can be shared between threads, and freed while its games go on.
pub struct SpStory {
    pub(crate) story: Arc<Story>,
    names: [Vec<CString>; 6],
}

/// The kinds of thing that have names. Each kind's ids count from 0.
#[repr(u32)]
#[derive(Clone, Copy)]
pub enum SpTable {
    /// Variables and items. Gold is 0.
    Variable,
    Body,
    Scene,
    /// Headings and labels, as `Body.heading`.
    Mark,
    Ending,
    Chapter,
}

const TABLES: [SpTable; 6] =
    [SpTable::Variable, SpTable::Body, SpTable::Scene, SpTable::Mark, SpTable::Ending, SpTable::Chapter];

fn names(story: &Story, table: SpTable) -> Vec<CString> {
    let names: Vec<String> = match table {
        SpTable::Variable => story.variables.iter().map(|row| row.name.clone()).collect(),
        SpTable::Body => story.bodies.iter().map(|row| row.name.clone()).collect(),
        SpTable::Scene => story.scenes.iter().map(|row| row.name.clone()).collect(),
        SpTable::Mark => story
            .rows()
            .map(|(id, mark): (MarkId, _)| if mark.name.is_empty() { String::new() } else { story.full_name(id) })
            .collect(),
        SpTable::Ending => story.endings.iter().map(|row| row.name.clone()).collect(),
        SpTable::Chapter => story.chapters.iter().map(|row| row.name.clone()).collect(),
    };
    names.into_iter().map(c_string).collect()
}

/// Loads and validates what `storyproof build` wrote. Null if it cannot.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sp_story_load(bytes: *const u8, length: usize) -> *mut SpStory {
    guard(ptr::null_mut(), || {
        let story = Story::from_bytes(unsafe { borrow(bytes).map(|_| std::slice::from_raw_parts(bytes, length)) }?)?;
        Ok(Box::into_raw(Box::new(SpStory { names: TABLES.map(|table| names(&story, table)), story: story.into() })))
    })
}

/// Frees a story. Null is allowed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sp_story_free(story: *mut SpStory) {
    unsafe { free(story) }
}

/// The id of the thing of an `SpTable` with this name as declared, or -1.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sp_story_find(story: *const SpStory, table: u32, name: *const c_char) -> i32 {
    guard(-1, || {
        let (story, name) = unsafe { (borrow(story)?, text(name)?) };
        let id =
            story.names[variant(&TABLES, table)? as usize].iter().position(|known| known.as_bytes() == name.as_bytes());
        Ok(id.ok_or_else(|| format!("the story has no `{name}`"))? as i32)
    })
}

/// The name of the thing of an `SpTable` with this id, which lasts as long as the story. Null past the last.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sp_story_name(story: *const SpStory, table: u32, id: i32) -> *const c_char {
    guard(ptr::null(), || {
        Ok(unsafe { borrow(story) }?.names[variant(&TABLES, table)? as usize]
            .get(id as usize)
            .ok_or("there is no such id")?
            .as_ptr())
    })
}
