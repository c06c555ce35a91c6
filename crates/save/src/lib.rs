#![doc = include_str!("../README.md")]

mod capture;
mod file;
mod format;
mod restore;
mod spot;

pub use crate::{
    file::{SaveError, write_all_atomically, write_atomically},
    format::{SAVE_VERSION, Save},
    restore::{Lost, Restored},
};
