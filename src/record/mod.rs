//! Command buffers as data: recording, storing and walking commands. The world plays them.
//!
//! A buffer has a lane of its own, and lends a set of lanes, one for each worker, to each job that
//! is given it. A job stands in the buffer's own lane as a [`Batch`], which has a list of commands
//! for each piece. So the order of playback does not depend on which worker took which piece.
//!
//! Commands never move once they are written, so values with hooks can lie in them.
#![allow(unsafe_code)]

mod action;
mod arena;
mod buffer;
mod command;
mod lane;
mod quick;
mod reader;
mod register;
mod write;

pub use action::{Action, Bulk, Op};
pub use buffer::{Buffer, LaneSet, Role};
pub use command::{Batch, Command};
pub use lane::{Lane, State};
pub use reader::Reader;
