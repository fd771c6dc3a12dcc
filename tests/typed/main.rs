//! The typed Rust API, used as a game would.

mod assign;
mod commands;
mod describe;
mod entities;
mod listeners;
mod ownership;
mod placeholders;
mod profile;
mod queries;
mod rayon;
mod registration;
mod rollback;
mod singletons;
mod support;
mod systems;
