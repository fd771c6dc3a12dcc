//! A lane: where one thread appends commands, and the placeholders that it gives out.
//!
//! A placeholder is the top bit, a scope and a number. A scope is one recording of a buffer, or one
//! call of a job's callback, and is unique in the world; so a foreign or stale placeholder shows.

use super::{Batch, Buffer, Command};
use crate::component::Registry;
use crate::diag::{Error, Result, Status, fault};
use crate::memory::Ref;
use crate::storage::Entity;
use core::cell::Cell;
use core::ffi::c_char;
use core::ptr::{null, null_mut};
use core::sync::atomic::Ordering::Relaxed;

const NUMBER_BITS: u32 = 28;
const SCOPES: u64 = 1 << (62 - NUMBER_BITS);
/// A lane takes this many scopes from the world at once.
const SCOPES_AT_ONCE: u64 = 1024;
/// Every command leaves room behind it for the end of its list, and for a jump to another block.
const SLACK: usize = 2 * size_of::<Command>();

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum State {
    Open,
    /// The listeners' lane in a restore, which takes only commands on local components.
    LocalOnly,
    /// Playback has begun.
    Played,
    /// A worker's or a listener's lane, outside the callback that was given it.
    Closed,
    /// Recording is running a hook, and a command may be half written.
    InHook,
}

/// Aligned, so that workers' lanes share no cache line.
#[repr(C, align(128))]
pub struct Lane {
    pub(super) at: Cell<*mut u8>,
    end: Cell<*mut u8>,
    /// The first command since the lane was opened, or null.
    pub(super) head: Cell<*mut Command>,
    pub state: Cell<State>,
    /// Whether a command that must be disposed of was recorded since the last reset.
    pub(super) owning: Cell<bool>,
    /// The next placeholder; 0 until the scope's first.
    next: Cell<u64>,
    next_scope: Cell<u64>,
    pub(super) registry: Ref<Registry>,
    pub buffer: Ref<Buffer>,
    /// On a worker's lane, the job that it now serves.
    batch: Cell<Option<Ref<Batch>>>,
    job: Cell<*const c_char>,
}

impl Lane {
    pub(super) fn new(buffer: Ref<Buffer>, registry: Ref<Registry>, state: State) -> Self {
        Self {
            at: Cell::new(null_mut()),
            end: Cell::new(null_mut()),
            head: Cell::new(null_mut()),
            state: Cell::new(state),
            owning: Cell::new(false),
            next: Cell::new(0),
            next_scope: Cell::new(0),
            registry,
            buffer,
            batch: Cell::new(None),
            job: Cell::new(null()),
        }
    }

    /// Whether this is a worker's lane rather than a buffer's own.
    pub fn is_worker_lane(&self) -> bool {
        !core::ptr::eq(self, &self.buffer.lane)
    }

    /// Whether this is a buffer that a user made, and so may play, reset and free.
    pub fn is_user_buffer(&self) -> bool {
        !self.is_worker_lane() && self.buffer.role == super::Role::User
    }

    /// The name of the job that the lane serves, or null.
    pub fn job(&self) -> *const c_char {
        self.job.get()
    }

    pub(super) fn rewind(&self, state: State) {
        self.at.set(null_mut());
        self.end.set(null_mut());
        self.head.set(null_mut());
        self.owning.set(false);
        self.next.set(0);
        self.state.set(state);
    }

    #[inline(always)]
    pub fn check_open(&self) -> Result {
        match self.state.get() {
            State::Open | State::LocalOnly => Ok(()),
            State::Played => Err(fault!(
                PlayedBack,
                "the buffer has been played back; call ingot_commands_reset first"
            )),
            State::Closed => Err(fault!(
                Busy,
                "a lane is good only in the callback that was given it; use that of the view or event"
            )),
            State::InHook => Err(Self::refuse_hook()),
        }
    }

    #[inline]
    pub fn refuse_hook() -> Error {
        fault!(
            Busy,
            "a hook may not use the buffer that is recording its value; use another buffer"
        )
    }

    /// Runs hooks for a call that records, and refuses their use of the lane.
    #[inline(always)]
    pub(super) fn in_hook<T>(&self, call: impl FnOnce() -> T) -> T {
        let before = self.state.replace(State::InHook);
        let result = call();
        self.state.set(before);
        result
    }

    /// Takes room for a command of `size` bytes, a multiple of 8, which the caller then writes.
    #[inline(always)]
    pub(super) fn claim(&self, size: usize) -> Result<*mut Command> {
        if self.room() < size && !self.refill(size + SLACK) {
            return Err(Error::OUT_OF_MEMORY);
        }
        Ok(self.take_room(size))
    }

    /// Returns the size of the largest command that needs no new block.
    #[inline(always)]
    pub(super) fn room(&self) -> usize {
        (self.end.get().addr() - self.at.get().addr()).saturating_sub(SLACK)
    }

    /// [`Self::claim`], for no more than the [room](Self::room).
    #[inline(always)]
    pub(super) fn take_room(&self, size: usize) -> *mut Command {
        let command = self.at.replace(self.at.get().wrapping_add(size)).cast();
        if self.head.get().is_null() {
            self.head.set(command);
        }
        command
    }

    /// Has all the commands of the lane's job dropped, if the result is a lack of memory. Whatever
    /// names a component may lack it, since a built-in one is made at its first use.
    #[inline(always)]
    pub(super) fn fail_job_for_memory<T>(&self, result: Result<T>) -> Result<T> {
        result.map_err(|error| self.note_failure(error))
    }

    #[cold]
    #[inline(never)]
    fn note_failure(&self, error: Error) -> Error {
        if error.status() == Status::OutOfMemory {
            self.fail_job();
        }
        error
    }

    /// Has all the commands of the lane's job dropped, if it serves one.
    #[cold]
    pub fn fail_job(&self) {
        if let Some(batch) = self.batch.get() {
            batch.failed.store(true, Relaxed);
            self.buffer.lost.store(true, Relaxed);
        }
    }

    #[cold]
    fn refill(&self, bytes: usize) -> bool {
        let Ok(block) = self.buffer.arena.lock().lend(bytes) else {
            self.fail_job();
            return false;
        };
        if !self.at.get().is_null() {
            // SAFETY: the last command left room for this.
            unsafe { Command::write_jump(self.at.get().cast(), block.base.as_ptr().cast()) };
        }
        self.at.set(block.base.as_ptr());
        self.end.set(block.base.as_ptr().wrapping_add(block.bytes));
        true
    }

    /// Opens a worker's lane for one job's callback.
    #[inline]
    pub fn open(&self, batch: Ref<Batch>, job: *const c_char) {
        self.batch.set(Some(batch));
        self.job.set(job);
        self.state.set(State::Open);
    }

    /// Makes the placeholders given so far stale.
    #[inline(always)]
    pub fn end_scope(&self) {
        self.next.set(0);
    }

    /// Closes a worker's lane, and hangs what it recorded on the end of a piece's list.
    #[inline]
    pub fn close(&self, piece: usize) {
        self.state.set(State::Closed);
        self.job.set(null());
        let (head, end) = (self.head.replace(null_mut()), self.at.get().cast::<Command>());
        let Some(batch) = self.batch.take().filter(|_| !head.is_null()) else { return };
        let segment = batch.segment(piece);
        // SAFETY: the last command left room for the end, and a tail is such an end.
        unsafe {
            Command::write_jump(end, null_mut());
            self.at.set(end.add(1).cast());
            match segment.tail.replace(end) {
                tail if tail.is_null() => segment.head.set(head),
                tail => Command::write_jump(tail, head),
            }
        }
        if !batch.any.load(Relaxed) {
            batch.any.store(true, Relaxed);
        }
    }

    /// The placeholder that the next spawn will have, once [`Self::advance_placeholder`] is called.
    #[inline(always)]
    pub(super) fn next_placeholder(&self) -> Result<Entity> {
        if self.next.get() == 0 {
            self.open_scope();
        }
        if Self::number(Entity(self.next.get() + 1)) == 0 {
            return Err(fault!(Limit, "a buffer holds at most 268,435,455 spawns; play it back"));
        }
        Ok(Entity(self.next.get()))
    }

    #[inline(always)]
    pub(super) fn advance_placeholder(&self) {
        self.next.update(|next| next + 1);
    }

    fn open_scope(&self) {
        if self.next_scope.get().is_multiple_of(SCOPES_AT_ONCE) {
            self.next_scope.set(self.buffer.scopes.fetch_add(SCOPES_AT_ONCE, Relaxed));
        }
        self.next.set(1 << 63 | (self.next_scope.get() % SCOPES) << NUMBER_BITS);
        self.next_scope.update(|scope| scope + 1);
    }

    /// A placeholder's place among those of its scope.
    #[inline(always)]
    pub fn number(placeholder: Entity) -> usize {
        (placeholder.0 & ((1 << NUMBER_BITS) - 1)) as usize
    }

    /// How many placeholders the current scope has given.
    pub(crate) fn placeholder_count(&self) -> usize {
        Self::number(Entity(self.next.get()))
    }

    /// Whether the placeholder is of the current scope.
    #[inline(always)]
    pub fn is_in_scope(&self, placeholder: Entity) -> bool {
        placeholder.0 >> NUMBER_BITS == self.next.get() >> NUMBER_BITS
            && placeholder.0 < self.next.get()
    }

    pub(super) fn scope_start(&self) -> u64 {
        self.next.get() >> NUMBER_BITS << NUMBER_BITS
    }

    /// Whether playback could resolve a placeholder.
    pub(super) fn can_resolve(&self, placeholder: Entity) -> bool {
        let inherited = self.batch.get().is_some_and(|batch| {
            placeholder.0.wrapping_sub(self.buffer.lent_scope.load(Relaxed))
                < u64::from(batch.inherited)
        });
        self.is_in_scope(placeholder) || inherited
    }

    /// Refuses a placeholder that playback could not resolve.
    pub(super) fn check_placeholder(&self, placeholder: Entity) -> Result {
        if self.can_resolve(placeholder) {
            return Ok(());
        }
        let text = fault!(
            NoEntity,
            "it is of another buffer, another call of the callback, or from before a reset; \
             use it only where it was given"
        );
        Err(text.entity(placeholder))
    }
}
