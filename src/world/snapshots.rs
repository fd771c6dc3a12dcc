//! Making, capturing, restoring and freeing snapshots.

use super::World;
use crate::diag::{Result, Status, fault};
use crate::memory::{Purpose, Ref};
use crate::record::Role;
use crate::snapshot::Snapshot;

impl World {
    pub fn new_snapshot(&self) -> Result<Ref<Snapshot>> {
        self.access.require_owner()?;
        let alloc = self.heap.account(Purpose::Snapshots);
        alloc
            .boxed(Snapshot::new(alloc, self.id))
            .inspect(|&snapshot| self.snapshots.push(snapshot, |snapshot| &snapshot.links))
    }

    /// # Safety
    /// The snapshot is of this world, and on success the caller does not use it again.
    pub unsafe fn free_snapshot(&self, snapshot: Ref<Snapshot>) -> Result {
        self.access.require_outside_jobs()?;
        if snapshot.busy.get() {
            return Err(fault!(
                Busy,
                "the snapshot is being captured or restored; free it after that returns"
            ));
        }
        // SAFETY: the caller's promise.
        unsafe { self.destroy_snapshot(snapshot) };
        if self.snapshots.is_empty() {
            self.storage.tables.pools.copies.trim();
        }
        Ok(())
    }

    pub(super) fn empty_snapshot(&self, snapshot: &Snapshot) {
        snapshot.while_busy(|| snapshot.content.write().clear(&self.storage));
    }

    /// # Safety
    /// The snapshot is of this world, and is not used again.
    pub(super) unsafe fn destroy_snapshot(&self, snapshot: Ref<Snapshot>) {
        self.empty_snapshot(&snapshot);
        self.snapshots.remove(snapshot, |snapshot| &snapshot.links);
        // SAFETY: `new_snapshot` boxed it, and it has left the list.
        unsafe { self.heap.account(Purpose::Snapshots).unbox(snapshot) };
    }

    /// Gives back spare memory after a capture or a restore, as after a change.
    fn reclaim_after(&self, result: Result) -> Result {
        // SAFETY: both have passed the structural guard, and hold nothing any more.
        unsafe { self.storage.tables.reclaim_for_growth() };
        result.inspect_err(|error| {
            _ = (error.status() == Status::OutOfMemory).then(|| self.storage.tables.trim_pools())
        })
    }

    /// The snapshot is of this world.
    pub fn capture(&self, snapshot: &Snapshot) -> Result {
        self.access.require_structural()?;
        snapshot.while_busy(|| {
            if self.access.has_backlog() {
                self.play_queue()?;
            }
            self.reclaim_after(snapshot.content.write().capture(&self.storage))
        })
    }

    /// The snapshot is of this world.
    pub fn restore(&self, snapshot: &Snapshot) -> Result {
        self.access.require_structural()?;

        if self
            .buffers
            .iter(|buffer| &buffer.links)
            .any(|buffer| buffer.role == Role::User && buffer.has_unplayed())
        {
            return Err(fault!(Busy, "a buffer holds unplayed commands; play or reset it first"));
        }
        self.access.set_rebuilding(true);
        // SAFETY: the structural guard was passed.
        let restored =
            snapshot.while_busy(|| unsafe { snapshot.content.write().restore(&self.storage) });
        self.access.set_rebuilding(false);
        self.reclaim_after(restored)?;
        // What systems and listeners left when memory ran out is of the frames that were undone.
        self.empty_buffer(&self.frame_buffer());
        self.empty_buffer(&self.queue());
        self.close_queue();
        Ok(())
    }
}
