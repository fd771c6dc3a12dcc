//! Spare chunks and empty archetypes, and letting them go a little at a time.
//!
//! Both save work if rows come again, so they are kept under one budget, and the oldest go first.
//! Their memory returns to the pools, from where [`Surplus`](crate::memory::Surplus) gives it back to
//! the host. Neither step has any effect on order or on handles.

use super::{Archetype, Partition, Tables};
use crate::memory::{List, Ref};
use core::cell::Cell;

/// The idle may always take this much; and while rows keep coming, as much again as all the rest.
const KEPT_BYTES: usize = 1 << 20;
/// Beyond [`KEPT_BYTES`], what has been idle for this many frames goes.
const PATIENCE: u64 = 60;
/// The most that go at the end of one frame.
const DROPS_PER_FRAME: usize = 32;

#[derive(Default)]
pub struct Idle {
    /// The partitions with a spare chunk that was not promised, and those that stand for an archetype
    /// without rows. Oldest first.
    partitions: List<Partition>,
    bytes: Cell<usize>,
    /// The bytes of all archetypes and of the world's chunks, idle or not.
    all_bytes: Cell<usize>,
    /// The archetypes and chunks that were made since [`Tables::reclaim_for_growth`] last ran.
    made: Cell<usize>,
    frame: Cell<u64>,
}

impl Idle {
    pub(super) fn note_made(&self, bytes: usize) {
        self.all_bytes.update(|sum| sum + bytes);
        self.made.update(|made| made + 1);
    }

    pub(super) fn note_freed(&self, bytes: usize) {
        self.all_bytes.update(|sum| sum - bytes);
    }

    /// Keeps an archetype from being dropped, for a chunk or a partition that points to it.
    pub(super) fn hold_archetype(&self, archetype: &Archetype) {
        if archetype.holders.replace(archetype.holders.get() + 1) == 0 {
            self.remove(archetype.own_partition());
        }
    }

    /// Gives up a hold. After the last, the archetype is idle.
    pub(super) fn release_archetype(&self, archetype: &Archetype) {
        if archetype.holders.replace(archetype.holders.get() - 1) == 1 {
            self.update(archetype.own_partition());
        }
    }

    #[inline]
    pub(super) fn remove(&self, partition: Ref<Partition>) {
        if partition.idle_bytes.get() > 0 {
            self.bytes.update(|sum| sum - partition.idle_bytes.take());
            self.partitions.remove(partition, |partition| &partition.idle_links);
        }
    }

    /// Lists a partition as the newest, or not at all, by what letting go of it would now free.
    pub(super) fn update(&self, partition: Ref<Partition>) {
        self.remove(partition);
        let archetype = partition.archetype;
        let has_only_spares = archetype.holders.get() == partition.spare_count.get();
        let own = if partition.values.is_empty() && has_only_spares {
            archetype.layout.size()
        } else {
            0
        };
        let bytes = own + partition.spares.first().map_or(0, |spare| spare.bytes());
        if bytes > 0 && partition.promised.get() == 0 {
            partition.idle_bytes.set(bytes);
            partition.idle_since.set(self.frame.get());
            self.bytes.update(|sum| sum + bytes);
            self.partitions.push(partition, |partition| &partition.idle_links);
        }
    }

    /// Whether the list is whole, and its sizes add up.
    pub fn is_consistent(&self, is_open: &dyn Fn(Ref<Partition>) -> bool) -> bool {
        let listed = || self.partitions.iter(|partition| &partition.idle_links);
        listed().all(|partition| is_open(partition) && partition.promised.get() == 0)
            && listed().map(|partition| partition.idle_bytes.get()).sum::<usize>()
                == self.bytes.get()
    }
}

impl Tables {
    /// Lets go of up to `most` of the oldest idle partitions, for as long as they are `due`.
    ///
    /// # Safety
    /// No change is under way, and nothing but these tables refers to an archetype without rows.
    pub(super) unsafe fn drop_idle(&self, most: usize, due: &dyn Fn(&Partition) -> bool) {
        for _ in 0..most {
            let Some(oldest) = self.idle.partitions.first().filter(|oldest| due(oldest)) else {
                return;
            };
            let archetype = oldest.archetype;
            self.free_spares_beyond(oldest, 0);
            self.idle.remove(oldest);
            if archetype.holders.get() == 0 {
                // SAFETY: no chunk or partition holds it; and the caller's promise.
                unsafe { self.drop_archetype(archetype) };
            }
        }
    }

    /// Keeps the spare memory within its budget after a change that took more, at a cost in
    /// proportion to that change's. A world that takes no more is left as it is.
    ///
    /// # Safety
    /// As [`Self::drop_idle`].
    #[inline]
    pub unsafe fn reclaim_for_growth(&self) {
        let idle = &self.idle;
        if let made @ 1.. = idle.made.take() {
            let is_over = |_: &Partition| {
                idle.bytes.get()
                    > KEPT_BYTES + idle.all_bytes.get().saturating_sub(idle.bytes.get())
            };
            // SAFETY: the caller's promise.
            unsafe { self.drop_idle(2 * made, &is_over) };
            self.return_surplus(self.pools.surplus().due_for_growth());
        }
    }

    /// Counts a frame, and lets go of a little of what has lain unused for long.
    ///
    /// # Safety
    /// As [`Self::drop_idle`].
    pub unsafe fn reclaim_for_age(&self) {
        let (idle, surplus) = (&self.idle, self.pools.surplus());
        idle.frame.update(|frame| frame + 1);
        let is_stale = |oldest: &Partition| {
            idle.bytes.get() > KEPT_BYTES && oldest.idle_since.get() + PATIENCE < idle.frame.get()
        };
        // SAFETY: the caller's promise.
        unsafe { self.drop_idle(DROPS_PER_FRAME, &is_stale) };
        surplus.note_overdue_returned(self.return_surplus(surplus.due_for_age()));
    }

    /// Gives about this many bytes of the pools back to the host, if they have as many unused.
    /// Returns how many it gave.
    fn return_surplus(&self, bytes: usize) -> usize {
        let mut given = 0;
        if bytes > 0 {
            for store in self.stores.round_robin() {
                given += store.blocks.write().return_free(bytes - given);
                if given >= bytes {
                    return given;
                }
            }
            given += self.pools.return_free(bytes - given);
        }
        given
    }

    /// Whether the idle partitions are open ones, and rightly counted.
    pub fn idle_is_consistent(&self) -> bool {
        self.idle.is_consistent(&|partition| self.is_open(partition))
    }
}
