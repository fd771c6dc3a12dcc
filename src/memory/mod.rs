//! The world's allocator, the pools built on it, and the pointer types that the other parts use.
//!
//! Nothing here aborts when memory runs out. Collections grow only through [`Grow`].
#![allow(unsafe_code)]

mod bytes;
mod classes;
mod collections;
mod hash;
mod heap;
mod list;
mod lock;
mod paged;
mod pointers;
mod sharded;
mod shared_pool;
mod slabs;
mod surplus;
mod table;
mod vec;

pub use bytes::{INLINE_BYTES, copy_inline, copy_small, fill, prefetch, prefetch_start};
pub use classes::{Classes, LARGE_BLOCK_BYTES};
pub use collections::{Grow, Name, sort};
pub use hash::{Hasher, fold, hash_bytes, hash_inline, mix};
pub use heap::{Alloc, Heap, HostAllocator, Purpose};
pub use list::{Links, List};
pub use lock::{Lock, RelaxFn};
pub use paged::{DOUBLES_TO, Paged, Segmented};
pub use pointers::{Ref, Slice, UncheckedCell};
pub use sharded::Sharded;
pub use shared_pool::{SharedPool, Stock};
pub use slabs::Slabs;
pub use surplus::Surplus;
pub use table::{Hashed, Table};
pub use vec::Vec;

/// Tells AddressSanitizer whether pooled memory may be touched.
#[inline(always)]
fn set_poisoned(at: *mut u8, bytes: usize, poisoned: bool) {
    #[cfg(feature = "asan")]
    {
        unsafe extern "C" {
            safe fn __asan_poison_memory_region(at: *mut u8, bytes: usize);
            safe fn __asan_unpoison_memory_region(at: *mut u8, bytes: usize);
        }
        if poisoned {
            __asan_poison_memory_region(at, bytes)
        } else {
            __asan_unpoison_memory_region(at, bytes)
        }
    }
    let _ = (at, bytes, poisoned);
}

/// The bytes in a cache line and in a page, as far as layouts and prefetches assume.
pub const LINE: usize = 64;
const PAGE: usize = 4096;
