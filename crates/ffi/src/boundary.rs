//! What every function needs at the edge: pointers, strings, errors and panics.

use std::{
    cell::RefCell,
    ffi::{CStr, CString, c_char},
    panic::{AssertUnwindSafe, catch_unwind},
};

/// How a call went. After any but `SP_STATUS_OK`, `sp_last_error` says more.
#[repr(u32)]
#[derive(Clone, Copy, PartialEq)]
pub enum SpStatus {
    Ok,
    /// The input was wrong, and nothing changed.
    Refused,
    /// The story has a mistake, and the game is over.
    Fault,
    /// An argument was unusable.
    Error,
}

pub type Failure = Box<dyn std::error::Error>;

thread_local! {
    static LAST_ERROR: RefCell<CString> = RefCell::default();
}

/// Why the last call on this thread failed. The text lasts until another does.
#[unsafe(no_mangle)]
pub extern "C" fn sp_last_error() -> *const c_char {
    LAST_ERROR.try_with(|error| error.borrow().as_ptr()).unwrap_or(c"".as_ptr())
}

pub fn remember(error: impl ToString) {
    _ = LAST_ERROR.try_with(|last| last.replace(c_string(error.to_string())));
}

/// Runs `work`, and gives `failed` in place of an error or a panic.
pub fn guard<T>(failed: T, work: impl FnOnce() -> Result<T, Failure>) -> T {
    let outcome =
        catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| Err("storyproof panicked; this is a bug".into()));
    outcome.map_err(remember).unwrap_or(failed)
}

pub fn c_string(text: impl Into<Vec<u8>>) -> CString {
    let mut bytes = text.into();
    bytes.retain(|&byte| byte != 0);
    CString::new(bytes).unwrap_or_default()
}

pub unsafe fn borrow<'a, T>(pointer: *const T) -> Result<&'a T, Failure> {
    unsafe { pointer.as_ref() }.ok_or_else(|| "a pointer is null".into())
}

pub unsafe fn borrow_mut<'a, T>(pointer: *mut T) -> Result<&'a mut T, Failure> {
    unsafe { pointer.as_mut() }.ok_or_else(|| "a pointer is null".into())
}

pub unsafe fn text<'a>(pointer: *const c_char) -> Result<&'a str, Failure> {
    unsafe { borrow(pointer).and_then(|_| Ok(CStr::from_ptr(pointer).to_str()?)) }
}

pub unsafe fn free<T>(pointer: *mut T) {
    guard((), || {
        drop((!pointer.is_null()).then(|| unsafe { Box::from_raw(pointer) }));
        Ok(())
    });
}

/// The value of a C enum, which C lets be any number.
pub fn variant<T: Copy>(all: &[T], number: u32) -> Result<T, Failure> {
    all.get(number as usize).copied().ok_or_else(|| format!("{number} is not one of the enum's values").into())
}
