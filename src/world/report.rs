//! Telling the host of errors.

use super::World;
use crate::component::{Component, ComponentId};
use crate::diag::{Error, Message, Status};
use core::ffi::{c_char, c_void};

/// Takes the user's pointer, a status and a message.
pub type MessageFn = unsafe extern "C" fn(*mut c_void, i32, *const c_char);

/// Where messages go.
#[derive(Clone, Copy, Default)]
pub struct Reporter {
    pub on_error: Option<MessageFn>,
    pub user: *mut c_void,
    /// Hears the same, but is not taken to handle it.
    pub on_message: Option<MessageFn>,
    pub message_user: *mut c_void,
}

impl Reporter {
    /// Tells the host. The error's names must still be alive, so call it straight away.
    #[cold]
    #[inline(never)]
    pub fn report(&self, call: &str, error: &Error, component: Option<&Component>) -> Status {
        if self.on_error.is_some() || self.on_message.is_some() {
            let name = component.map(|component| component.name.bytes());
            // SAFETY: as said above.
            let message = unsafe { Message::new(call, error, name) };
            for (hear, user) in [(self.on_message, self.message_user), (self.on_error, self.user)] {
                if let Some(hear) = hear {
                    // SAFETY: the host gave the function for this user.
                    unsafe { hear(user, error.status() as i32, message.as_ptr()) };
                }
            }
        }
        error.status()
    }
}

impl World {
    /// Tells the host, on any thread. Call it before the next call of the world.
    #[cold]
    #[inline(never)]
    pub fn report(&self, call: &str, error: &Error) -> Status {
        let component = self.registry.try_get(ComponentId(error.component));
        self.reporter.report(call, error, component.as_deref())
    }
}
