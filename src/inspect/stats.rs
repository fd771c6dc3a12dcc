//! The statistics, as the plain data that the C API copies and the Rust API hands out.

use crate::component::{ComponentFlags, ComponentId};
pub use crate::schedule::Reason;
use crate::schedule::SystemId;
use core::ffi::{CStr, c_char, c_void};
use core::marker::PhantomData;

/// A world as a whole.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct WorldStats {
    /// The frames that have run.
    pub frames: u64,
    /// In the last frame, or the last run of one system or group.
    pub sync_points: u32,
    /// The owner and its helpers.
    pub workers: u32,
    /// Live entities.
    pub entities: usize,
    /// Chunks that hold entities.
    pub chunks: usize,
    /// The time that workers spent in the pieces of stages and blocking jobs, since the trace was
    /// started or cleared.
    pub busy_ns: u64,
    /// The time that those took, times the workers. Utilisation is `busy_ns / available_ns`.
    pub available_ns: u64,
    /// The events that the trace holds.
    pub trace_events: u64,
    /// The events for which it had no room.
    pub trace_dropped: u64,
    /// What the world has from its allocator.
    pub bytes: MemoryStats,
}

/// Bytes by purpose. The other fields add up to `total`.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct MemoryStats {
    /// All that the allocator gave and has not had back.
    pub total: usize,
    /// Values, handles and enabled bits, and the free blocks that are kept for them.
    pub columns: usize,
    /// The entity index.
    pub index: usize,
    /// Archetypes, partitions, the headers of chunks, and shared values.
    pub structure: usize,
    /// Queries and their caches.
    pub queries: usize,
    /// Command buffers.
    pub commands: usize,
    /// Jobs, systems and listeners.
    pub schedule: usize,
    /// Snapshots.
    pub snapshots: usize,
    /// The recorded trace.
    pub trace: usize,
    /// The world itself, its components' descriptions, and scratch space.
    pub other: usize,
}

/// One component of an archetype. Laid out as `ingot_column_stats`.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ColumnStats<'a> {
    #[doc(hidden)]
    pub component: ComponentId,
    pub(super) flags: ComponentFlags,
    pub(super) name: *const c_char,
    /// Of one value; 0 for a tag.
    pub size: usize,
    pub(super) world: PhantomData<&'a CStr>,
}

impl<'a> ColumnStats<'a> {
    /// The component's name.
    pub fn name(&self) -> &'a CStr {
        // SAFETY: it is the name of a component of the world, and lives as long.
        unsafe { crate::diag::c_str(self.name) }
    }
}

impl core::fmt::Debug for ColumnStats<'_> {
    fn fmt(&self, out: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        out.debug_struct("ColumnStats")
            .field("name", &self.name())
            .field("size", &self.size)
            .finish()
    }
}

/// An archetype that has entities, or memory for some.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct ArchetypeStats<'a> {
    /// Its components, in the order in which they were registered.
    pub columns: &'a [ColumnStats<'a>],
    /// Its live entities.
    pub entities: usize,
    /// Its chunks that hold entities.
    pub chunks: usize,
    /// The combinations of shared values that its entities have; 1 where it has no shared component.
    pub partitions: usize,
    /// The rows that it has memory for, those of empty chunks too.
    pub capacity: usize,
    /// The bytes of those rows: values, handles and enabled bits.
    pub bytes: usize,
    /// The bytes of the values and handles of the rows that hold no entity.
    pub unused_bytes: usize,
}

/// One value of a shared component. Laid out as `ingot_value_stats`.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct ValueStats {
    pub(crate) value: *const c_void,
    /// The entities that have it.
    pub entities: usize,
}

/// A registered component.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct ComponentStats<'a> {
    #[doc(hidden)]
    pub id: ComponentId,
    #[doc(hidden)]
    pub flags: ComponentFlags,
    /// Its name.
    pub name: &'a CStr,
    /// Of one value; 0 for a tag.
    pub size: usize,
    /// The entities that have it, enabled or not.
    pub entities: usize,
    /// How often an entity has gained it, other than by being spawned.
    pub added: u64,
    /// How often an entity has lost it, other than by being destroyed.
    pub removed: u64,
    /// For a shared component, the values that some entity has, the most common first.
    pub values: &'a [ValueStats],
}

/// What a system is. The numbers are those of the C API.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SystemKind {
    /// A group of systems.
    Group = 1,
    /// A callback for the views of a query.
    Job,
    /// Code that has the world to itself.
    Run,
}

/// A system or a group, and its last run.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct SystemStats<'a> {
    #[doc(hidden)]
    pub id: SystemId,
    #[doc(hidden)]
    pub group: SystemId,
    /// Its name.
    pub name: &'a CStr,
    /// What it is.
    pub kind: SystemKind,
    /// How many groups it is in.
    pub depth: u32,
    /// Whether a frame runs it: it is enabled, and so is each group that it is in.
    pub in_frame: bool,
    /// Whether a sync point comes between it and the next in the list.
    pub sync_follows: bool,
    /// Counted from 1; fused systems have the same. 0 for one that is in no stage.
    pub stage: u32,
    /// Why its stage does not take in the next system.
    pub stage_end: Option<Reason>,
    /// Why it takes its views one at a time, if it does.
    pub serial: Option<Reason>,
    /// How often it has run.
    pub runs: u64,
    /// The time of its last run, for a job summed over the workers. 0 unless that run was traced.
    pub time_ns: u64,
    /// The entities that a job's callback was given in its last run. 0 unless that run was traced.
    pub entities: u64,
    /// The rows that its stage went through in its last run.
    pub rows: usize,
    /// The pieces that those were cut into.
    pub pieces: usize,
    /// The entities that it, or its commands, spawned, destroyed or moved in its last run.
    pub changes: u64,
    /// Its commands that were skipped, in all its runs: most often because their entity was gone, or
    /// lacked the component.
    pub skipped: u64,
}
