//! Telling the host of errors.

use super::World;
use super::relations::name_in;
use crate::component::ComponentId;
use crate::diag::{Error, Message, Names, Refusal, Result, Shown, Status, fault};
use crate::memory::{Alloc, Lock, UncheckedCell};
use crate::storage::Entity;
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
    pub fn report(&self, call: &str, error: &Refusal, names: Names<'_>) -> Status {
        if self.on_error.is_some() || self.on_message.is_some() {
            // SAFETY: an error is reported by the call that made it, while its names are alive.
            let message = unsafe { Message::new(call, error, names) };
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
    /// Tells the host, on the owner or in a job. Call it before the next call of the world.
    #[cold]
    #[inline(never)]
    pub fn report(&self, call: &str, error: Error) -> Status {
        self.tell(call, &error.into_refusal(), true)
    }

    /// [`Self::report`], for a call that may be on any thread, and so must not read an entity.
    #[cold]
    #[inline(never)]
    pub fn report_anywhere(&self, call: &str, error: Error) -> Status {
        self.tell(call, &error.into_refusal(), false)
    }

    fn tell(&self, call: &str, error: &Refusal, reads_entities: bool) -> Status {
        self.reporter.report(call, error, self.names_in(error, reads_entities))
    }

    /// Looks up what an error names. The result is good until the next call of the world.
    #[cold]
    pub fn names_in(&self, error: &Refusal, reads_entities: bool) -> Names<'_> {
        let (access, component) =
            (&self.access, self.registry.try_get(ComponentId(error.component)));
        let mut names = Names {
            // SAFETY: a component stays until the world ends.
            component: component.map(|own| unsafe { own.lasting() }.name.bytes()),
            ..Names::default()
        };
        // Beside a job that is in flight, the owner may be changing names.
        let may_race = error.is_from_job() && access.in_flight() != 0;
        if reads_entities && !may_race && !access.is_in_hook() && !access.is_rebuilding() {
            let name_of = |entity| {
                let at = self
                    .storage
                    .find_row(entity)
                    .filter(|_| access.conflicts(ComponentId::NAME.0, false) == 0);
                // SAFETY: no other thread writes names.
                at.and_then(|at| unsafe { name_in(at) }).unwrap_or_default()
            };
            names.entity = name_of(Entity(error.entity));
            let other = error
                .slot_of_subject()
                .map_or(Entity::NONE, |slot| self.storage.linked_entity(slot as u32));
            names.other = Shown { handle: other.0, name: name_of(other) };
        }
        names
    }
}

/// Whether an `on_error` heard of something.
#[derive(PartialEq, Eq)]
pub enum Heard {
    Yes,
    No,
}

/// The first read without a status that was refused in a job, or because of one, until a call that
/// finishes a job returns it.
pub(super) struct JobFaults {
    message: Lock<Message>,
    /// The owner's copy, which the error that it returns borrows.
    returned: UncheckedCell<Message>,
}

impl JobFaults {
    pub fn new(alloc: Alloc) -> Self {
        Self {
            message: Lock::new(alloc, Message::default()),
            returned: UncheckedCell::new(Message::default()),
        }
    }
}

impl World {
    /// [`Self::report`], for a call that has no status to return. Unless `on_error` hears of it, a
    /// refusal that has to do with a job is kept for the call that finishes that job.
    #[cold]
    #[inline(never)]
    pub fn report_read(&self, call: &str, error: Error) -> Heard {
        let error = &error.into_refusal();
        let slot = self.access.slot_named_by(error);
        if slot.is_some() || error.is_from_job() {
            self.keep_fault(call, error, slot);
        }
        self.tell(call, error, true);
        if self.reporter.on_error.is_some() { Heard::Yes } else { Heard::No }
    }

    /// [`Self::report`], for a command that was lost. Where it is one of the world's own, nobody gets
    /// a count of those that were skipped; so a frame that is running keeps it as it does a refused read.
    #[cold]
    pub(super) fn report_in_frame(&self, call: &str, error: Error, is_worlds: bool) {
        let error = &error.into_refusal();
        if is_worlds && self.frames.is_running() {
            self.keep_fault(call, error, None);
        }
        self.tell(call, error, true);
    }

    fn keep_fault(&self, call: &str, error: &Refusal, slot: Option<usize>) {
        if self.reporter.on_error.is_none() {
            let mut message = self.job_faults.message.lock();
            if self.access.note_fault(slot) {
                // SAFETY: the error has just been made, so its names are alive.
                *message = unsafe { Message::new(call, error, self.names_in(error, true)) };
            }
        }
    }

    /// Returns the fault of a job that has finished since this was last called.
    #[inline]
    pub fn take_job_fault(&self) -> Result {
        if self.access.has_due_fault() { Err(self.job_fault()) } else { Ok(()) }
    }

    #[cold]
    fn job_fault(&self) -> Error {
        // A job in flight may note another fault while the caller reports this one.
        let message = self.job_faults.message.lock();
        self.job_faults.returned.write().clone_from(&message);
        self.access.clear_due_fault();
        fault!(JobFault, "the work is done, but for one refused read or command: {}")
            .listing(self.job_faults.returned.read().as_ptr())
    }
}
