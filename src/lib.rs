//! An entity component system that borrows its host's threads and allocator.
#![no_std]
