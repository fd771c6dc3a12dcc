//! An entity component system that borrows its host's threads and allocator. The same calls give the
//! same world, on any number of threads and after a rollback. It needs only `core` and `alloc`.
//!
//! ```
//! use ingot_ecs::{Component, DeltaTime, Query, System, World};
//!
//! #[derive(Component)]
//! struct Position(f32);
//!
//! #[derive(Component)]
//! struct Speed(f32);
//!
//! let mut world = World::new();
//! let ship = world.spawn((Position(0.0), Speed(4.0)))?;
//!
//! let moving = Query::<(&mut Position, &Speed, DeltaTime)>::new(&mut world)?;
//! world.add_system(System::each("move", &moving, |(position, speed, dt)| {
//!     position.0 += speed.0 * dt;
//! }))?;
//!
//! world.update(0.25)?;
//! assert_eq!(world.get::<Position>(ship).unwrap().0, 1.0);
//! # Ok::<(), ingot_ecs::Error>(())
//! ```
//!
//! | To | See |
//! |---|---|
//! | describe a type, or make it shared or enableable | [`Component`], [`Describe`] |
//! | spawn, change and read entities | [`World`] |
//! | go over many, on one thread or several | [`Query`], [`Data`], [`Filter`] |
//! | change the world from within a query | [`Commands`] |
//! | keep an array for each entity, or state that rollback passes over | [`List`], [`Info::local`] |
//! | link entities, and propagate transforms | [`Parent`], [`Info::relation`], [`OfTarget`] |
//! | run frames | [`System`] |
//! | hear of changes and events | [`World::on_add`], [`World::on_event`] |
//! | roll back, and compare worlds | [`Snapshot`], [`World::changes`], [`World::checksum`], [`World::diff`] |
//! | save, load, and move entities between worlds | [`World::save`], [`World::load`], [`World::transfer`] |
//! | see where the frame and the memory go | [`Trace`], [`World::report_html`], [`World::stats`] |
//! | use a thread pool | [`Dispatch`], or `Rayon` with the feature `rayon` |
#![no_std]

extern crate alloc;

#[cfg(not(target_has_atomic = "64"))]
compile_error!("Ingot needs a target with 64-bit atomics");

// Each folder uses only those before it.
mod diag;

mod memory;

mod access;

mod types;

mod component;

mod storage;

mod query;

mod record;

mod view;

mod change;

mod jobs;

mod schedule;

mod snapshot;

mod inspect;

mod save;

mod world;

mod typed;

pub use jobs::{Dispatch, Serial, Task};
pub use typed::*;

#[cfg(doctest)]
#[doc = include_str!("../docs/rust.md")]
struct Manual;

/// The untyped layer that the C API calls. It is no part of the public API, and changes freely.
#[doc(hidden)]
pub mod raw {
    pub use crate::__fault as fault;

    pub use crate::component::{
        Component, ComponentDesc, ComponentFlags, ComponentId, END, Hooks, Moment, Splice,
        StorageKind, Value, ValueFlags,
    };
    pub use crate::diag::trace::UserSpan;
    pub use crate::diag::{Error, Fault, Message, Names, Refusal, Result, Status, c_str};
    pub use crate::inspect::output::Write;
    pub use crate::inspect::stats::{ColumnStats, Reason, SystemKind, ValueStats};
    pub use crate::jobs::{Cleanup, JobFlags};
    pub use crate::memory::{HostAllocator, Ref, RelaxFn};
    pub use crate::query::{Query, QueryFlags, Term, TermFlags};
    pub use crate::record::{Bulk, Lane};
    pub use crate::save::{
        Arrival, Choice, Explanation, Format, Load, Rename, Save, version as save_version,
    };
    pub use crate::schedule::{Body, ConditionFn, RunFn, SystemDesc, SystemId};
    pub use crate::snapshot::{Difference, DifferenceKind, Snapshot};
    pub use crate::storage::Entity;
    pub use crate::types::{Constant, Container, Field, ItemsFn, RawList, TypeDesc, TypeId};
    pub use crate::view::{Cursor, Iteration, LookupTable, View, ViewFn};
    pub use crate::world::{
        Event, Heard, JobDesc, ListenerDesc, ListenerFn, MessageFn, Reporter, TraceDesc, World,
        WorldDesc,
    };
}
