//! The fatal-error handler: the library's only global state.

use core::ffi::c_char;

use crate::runtime;

/// Sets the function that hears of a bug in Ingot just before the process aborts, or none for NULL.
/// Bad input and a lack of memory are statuses, and never come here.
///
/// There is one handler for all worlds. It runs on the thread that met the bug, and gets a message
/// and a place in Ingot's source, which live until it returns. It must not call Ingot.
///
/// Any thread, at any time.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ingot_set_fatal_handler(
    handler: Option<unsafe extern "C" fn(message: *const c_char, file: *const c_char, line: u32)>,
) {
    runtime::set_fatal_handler(handler);
}
