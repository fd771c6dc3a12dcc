//! Looking at a world without changing it.
#![allow(unsafe_code)]

pub mod checksum;
pub mod validate;
