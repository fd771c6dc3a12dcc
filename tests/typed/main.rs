//! The typed Rust API, used as a game would.

mod commands;
mod entities;
mod ownership;
mod profile;
mod queries;
mod rayon;
mod rollback;
mod support;
mod systems;
