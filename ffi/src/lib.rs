//! The C API of Ingot. It checks and converts arguments, and holds no ECS logic.
//!
//! `cargo xtask header` generates `include/ingot/ingot.h` from this crate, so the doc comments are
//! the C reference manual. The rules that hold for every call open that header, and come from
//! `cbindgen.toml`. Nothing that was released may change: the API only grows.
//!
//! # Safety
//!
//! Every exported `unsafe` function asks the same of its caller:
//!
//! - A pointer is NULL, or is aligned and good for what its type and its count say. A string ends
//!   in a zero byte, a descriptor has `struct_size` bytes, and a value has its component's type.
//! - A world, query, buffer, snapshot or view came from Ingot and is still alive.
//! - The call comes from a thread, and at a time, that the header allows.
//! - Callbacks return: they neither unwind nor jump out.
#![no_std]
#![allow(unsafe_code, reason = "every export has a C name, and most read the caller's pointers")]
#![allow(non_camel_case_types, reason = "types have their C names")]
#![allow(clippy::missing_safety_doc, reason = "stated once above, and kept out of the C header")]

mod convert;
mod descriptor;
mod executor;
mod runtime;

// The header declares things in this order.
mod status;
pub use status::*;
mod world;
pub use world::*;
mod types;
pub use types::*;
mod component;
pub use component::*;
mod entity;
pub use entity::*;
mod list;
mod query;
mod relation;
pub use list::*;
pub use query::*;
pub use relation::*;
mod view;
pub use view::*;
mod job;
pub use job::*;
mod commands;
pub use commands::*;
mod system;
mod table;
pub use system::*;
pub use table::*;
mod event;
pub use event::*;
mod snapshot;
pub use snapshot::*;
mod save;
pub use save::*;
mod trace;
pub use trace::*;
mod stats;
pub use stats::*;
mod fatal;
pub use fatal::*;
