//! Keeps what a world reports through `on_error`.

use std::ffi::{CStr, c_char, c_void};
use std::sync::Mutex;

use ingot_ffi::*;

use super::lock;

#[derive(Default)]
pub struct Errors(Mutex<Vec<(ingot_status, String)>>);

impl Errors {
    /// The statuses and messages since the last call.
    pub fn take(&self) -> Vec<(ingot_status, String)> {
        std::mem::take(&mut *lock(&self.0))
    }

    pub fn heard(&self, status: ingot_status) -> bool {
        lock(&self.0).iter().any(|error| error.0 == status)
    }

    pub fn heard_of(&self, status: ingot_status, text: &str) -> bool {
        lock(&self.0).iter().any(|error| error.0 == status && error.1.contains(text))
    }

    /// The message of the one error since the last call, which must have this status.
    #[track_caller]
    pub fn take_one(&self, status: ingot_status) -> String {
        let mut errors = self.take();
        assert!(matches!(errors[..], [(s, _)] if s == status), "wanted {status}, heard {errors:?}");
        errors.remove(0).1
    }

    #[track_caller]
    pub fn assert_none(&self) {
        assert_eq!(self.take(), [], "on_error was called");
    }

    /// # Safety
    /// `user` points to an `Errors`, and `message` to a C string.
    pub unsafe extern "C" fn record(user: *mut c_void, status: i32, message: *const c_char) {
        // SAFETY: the caller's promise.
        let (errors, message) = unsafe { (&*user.cast::<Self>(), CStr::from_ptr(message)) };
        lock(&errors.0).push((status, message.to_string_lossy().into_owned()));
    }
}
