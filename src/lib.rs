//! An entity component system that borrows its host's threads and allocator.
#![no_std]

// Each folder uses only those before it.
mod diag;

mod memory;

mod component;

mod access;

mod storage;

mod record;

mod query;

mod change;

mod jobs;

mod schedule;

mod snapshot;

mod inspect;

mod world;

pub use jobs::{Dispatch, Serial, Task};

/// The untyped layer that the C API calls. It is no part of the public API, and changes freely.
#[doc(hidden)]
pub mod raw {
    pub use crate::__fault as fault;
    pub use crate::change::Bulk;
    pub use crate::component::{
        Component, ComponentDesc, ComponentFlags, ComponentId, FIELD_BYTES, FIELD_ENTITY,
        FIELD_PADDING, Field, Hooks, Moment, Value, ValueFlags,
    };
    pub use crate::diag::trace::UserSpan;
    pub use crate::diag::{Error, Fault, Message, Result, Status, c_str};
    pub use crate::inspect::output::Write;
    pub use crate::inspect::stats::{ColumnStats, Reason, SystemKind, ValueStats};
    pub use crate::jobs::{Cleanup, JobFlags};
    pub use crate::memory::{HostAllocator, Ref};
    pub use crate::query::{Cursor, Iteration, Query, QueryFlags, Term, TermFlags, View, ViewFn};
    pub use crate::record::Lane;
    pub use crate::schedule::{Body, RunFn, SystemDesc, SystemId};
    pub use crate::snapshot::Snapshot;
    pub use crate::storage::Entity;
    pub use crate::world::{
        Event, JobDesc, ListenerDesc, ListenerFn, Reporter, TraceDesc, World, WorldDesc,
    };
}
