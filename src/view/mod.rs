//! Views: cutting a query's rows into what a callback gets, and the calls that take one.
#![allow(unsafe_code)]

mod cursor;
mod gather;
mod iteration;
mod lookup;

pub use cursor::{Cursor, View, ViewFn};
pub use iteration::Iteration;
pub use lookup::LookupTable;
