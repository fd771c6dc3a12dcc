//! Tracing, statistics, advice and the report, through the C API.
#![allow(unsafe_code)]

#[path = "../support/mod.rs"]
mod support;

mod advice;
mod output;
mod page;
mod scene;
mod stats;
mod switching;
mod trace;
