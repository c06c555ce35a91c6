#![doc = include_str!("../README.md")]

mod atomic;
mod capture;
mod file;
mod format;
mod restore;
mod spot;

pub use crate::{
    atomic::{write_all_atomically, write_atomically},
    file::SaveError,
    format::{SAVE_VERSION, Save},
    restore::{Lost, Restored},
};
