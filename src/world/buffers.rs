//! Making, resetting and freeing command buffers, and the commands that hold a query.

use super::World;
use crate::change::Bulk;
use crate::component::Value;
use crate::diag::{Result, fault};
use crate::memory::{Purpose, Ref};
use crate::query::{Query, Selection};
use crate::record::{Buffer, Command, Lane, Op, Role, State};
use crate::storage::Entity;
use core::ptr::NonNull;

/// The query and filters of a bulk command.
pub(super) fn selection_of(command: Ref<Command>) -> Option<Selection> {
    let [query, filters] = command.selection()?;
    // SAFETY: `record_bulk` stored these two, and the command holds them.
    unsafe {
        let filters = NonNull::new(filters.cast_mut()).map(|filters| Ref::new(filters.cast()));
        Some(Selection { query: Ref::new(NonNull::new(query.cast_mut())?.cast()), filters })
    }
}

impl World {
    pub(super) fn create_buffer(&self, role: Role) -> Result<Ref<Buffer>> {
        // SAFETY: the world has a stable address, and frees its buffers before its parts.
        let (registry, scopes) = unsafe { (Ref::to(&self.registry), Ref::to(&self.scopes)) };
        let buffer = Buffer::create(
            self.heap.account(Purpose::Commands),
            registry,
            scopes,
            role,
            self.as_owner(),
        )?;
        self.buffers.push(buffer, |buffer| &buffer.links);
        Ok(buffer)
    }

    /// # Safety
    /// The buffer is of this world, and is not used again.
    pub(super) unsafe fn destroy_buffer(&self, buffer: Ref<Buffer>) {
        buffer.discard(&|command| self.dispose(command));
        self.buffers.remove(buffer, |buffer| &buffer.links);
        // SAFETY: it has left the list, and no job or playback uses it.
        unsafe { self.heap.account(Purpose::Commands).unbox(buffer) };
    }

    /// The systems' commands.
    #[inline]
    pub(super) fn frame_buffer(&self) -> Ref<Buffer> {
        self.own_buffers.get().expect("made with the world")[0]
    }

    /// The listeners' commands.
    pub(super) fn queue(&self) -> Ref<Buffer> {
        self.own_buffers.get().expect("made with the world")[1]
    }

    /// Lets go of what a command owns, when its values were not moved into the world.
    pub(super) fn dispose(&self, command: Ref<Command>) {
        // SAFETY: a command is disposed of once, in place of or after being played.
        unsafe { command.destroy_values(&self.registry) };
        selection_of(command)
            .into_iter()
            .for_each(|selection| self.queries.release_selection(&self.storage, selection));
    }

    pub(super) fn empty_buffer(&self, buffer: &Buffer) {
        buffer.discard(&|command| self.dispose(command));
        buffer.reset();
    }

    /// The buffer that `lane` is the front of, if the user may play, reset or free it now.
    pub(super) fn idle_buffer(&self, lane: &Lane) -> Result<Ref<Buffer>> {
        if !lane.is_users() {
            return Err(fault!(
                InvalidArgument,
                "this is a lane, which Ingot plays and resets; pass a buffer from ingot_commands_new"
            ));
        }
        self.access.outside_jobs()?;
        if lane.buffer.users.get() > 0 {
            return Err(fault!(
                Busy,
                "a job or a playback uses the buffer; call ingot_sync, or let the playback end"
            ));
        }
        Ok(lane.buffer)
    }

    pub fn new_buffer(&self) -> Result<Ref<Lane>> {
        self.access.owner()?;
        // SAFETY: the lane is the front of its buffer, and lives as long.
        self.create_buffer(Role::User).map(|buffer| unsafe { Ref::new(buffer.raw().cast()) })
    }

    /// # Safety
    /// The buffer is of this world, and on success the caller does not use it again.
    pub unsafe fn free_buffer(&self, lane: Ref<Lane>) -> Result {
        // SAFETY: the caller's promise.
        self.idle_buffer(&lane).map(|buffer| unsafe { self.destroy_buffer(buffer) })
    }

    pub fn reset_buffer(&self, lane: &Lane) -> Result {
        let buffer = self.idle_buffer(lane)?;
        self.access.owner().map(|()| self.empty_buffer(&buffer))
    }

    /// What a buffer's own placeholder became, or none.
    pub fn resolve(&self, lane: &Lane, placeholder: Entity) -> Entity {
        let known = lane.is_users()
            && lane.state.get() == State::Played
            && placeholder.is_placeholder()
            && lane.gave(placeholder);
        if known { lane.buffer.resolve(placeholder) } else { Entity::NONE }
    }

    /// Records a destroy, add or remove of what a query matches at playback.
    pub unsafe fn record_bulk(&self, lane: &Lane, query: Ref<Query>, bulk: Bulk) -> Result {
        self.check_owner(query.owner)?;
        let (op, value) = match bulk {
            Bulk::Destroy => (Op::BulkDestroy, None),
            Bulk::Add(value) => (Op::BulkAdd, Some(value)),
            Bulk::Remove(id) => (Op::BulkRemove, Some(Value::new(id, core::ptr::null()))),
            Bulk::Set(_) => {
                return Err(fault!(
                    InvalidArgument,
                    "a set by query cannot be recorded; record an add"
                ));
            }
        };
        if lane.is_workers() {
            return Err(fault!(
                InvalidArgument,
                "a job's lane takes no bulk command; record it on the buffer"
            ));
        }
        let selection = Selection::of(query);
        let filters = selection
            .filters
            .map_or(core::ptr::null(), |filters| filters.as_ptr().cast_const().cast());
        // SAFETY: as the folder says.
        unsafe { lane.bulk(op, [query.as_ptr().cast_const().cast(), filters], value) }?;
        selection.retain();
        Ok(())
    }
}
