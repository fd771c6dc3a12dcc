//! Vectors and names on the world's heap, which fail where the usual ones abort.

use super::Alloc;
use crate::diag::{Error, Result};
use core::alloc::Layout;
use core::ffi::{CStr, c_char};
use core::num::NonZero;
use core::ptr::NonNull;

pub type Vec<T> = allocator_api2::vec::Vec<T, Alloc>;

pub trait Grow<T> {
    /// Makes room for `more` items.
    fn make_room(&mut self, more: usize) -> Result;
    /// Appends an item for which room was made.
    fn push_reserved(&mut self, item: T);
    /// Gives back the room beyond `capacity` items, if the memory to move into can be had.
    fn trim_to(&mut self, capacity: usize);

    #[inline]
    fn try_push(&mut self, item: T) -> Result {
        self.make_room(1)?;
        self.push_reserved(item);
        Ok(())
    }

    fn trim(&mut self) {
        self.trim_to(0);
    }
}

/// A vector's block of memory, without the type of its items.
struct Block {
    start: NonNull<u8>,
    capacity: usize,
}

/// Copies the first `len` items of a block to a new one, and frees the old. Every vector shares this
/// one function, which keeps the library small.
///
/// # Safety
/// The block came from `alloc` for items of this layout, and is not used again if this succeeds.
/// `len` is within both capacities.
#[cold]
#[inline(never)]
unsafe fn move_block(
    alloc: Alloc,
    item: Layout,
    old: Block,
    len: usize,
    capacity: usize,
) -> Option<NonNull<u8>> {
    let layout =
        |count| Layout::from_size_align(item.size().checked_mul(count)?, item.align()).ok();
    let (old_layout, new_layout) = (layout(old.capacity)?, layout(capacity)?);
    let start = match capacity {
        0 => NonNull::without_provenance(NonZero::new(item.align())?),
        _ => alloc.take(new_layout).ok()?,
    };
    // SAFETY: the caller's promise.
    unsafe {
        start.copy_from_nonoverlapping(old.start, len * item.size());
        if old.capacity > 0 {
            alloc.give(old.start, old_layout);
        }
    }
    Some(start)
}

/// Gives a vector exactly this capacity, or that of its length. Returns false without the memory.
#[inline(always)]
fn set_capacity<T>(items: &mut Vec<T>, capacity: usize) -> bool {
    const { assert!(size_of::<T>() > 0) };
    let (alloc, len, capacity) = (*items.allocator(), items.len(), capacity.max(items.len()));
    // SAFETY: the block is the vector's, which is written over and not dropped once that is freed.
    unsafe {
        let old = Block {
            start: NonNull::new_unchecked(items.as_mut_ptr()).cast(),
            capacity: items.capacity(),
        };
        let Some(start) = move_block(alloc, Layout::new::<T>(), old, len, capacity) else {
            return false;
        };
        core::ptr::write(
            items,
            Vec::from_raw_parts_in(start.cast().as_ptr(), len, capacity, alloc),
        );
    }
    true
}

impl<T> Grow<T> for Vec<T> {
    #[inline]
    fn make_room(&mut self, more: usize) -> Result {
        #[cold]
        #[inline(never)]
        fn grow<T>(items: &mut Vec<T>, more: usize) -> bool {
            let least = items.len().saturating_add(more).max(4);
            set_capacity(items, least.max(items.capacity() * 2))
        }
        if self.capacity() - self.len() >= more || grow(self, more) {
            Ok(())
        } else {
            Err(Error::OUT_OF_MEMORY)
        }
    }

    #[inline]
    fn push_reserved(&mut self, item: T) {
        assert!(self.push_within_capacity(item).is_ok(), "no room was made");
    }

    fn trim_to(&mut self, capacity: usize) {
        if capacity.max(self.len()) < self.capacity() {
            set_capacity(self, capacity);
        }
    }
}

/// A copy of a user's name: any bytes but NUL.
pub struct Name(Vec<u8>);

impl Name {
    pub fn empty(alloc: Alloc) -> Self {
        Self(Vec::new_in(alloc))
    }

    #[inline(never)]
    pub fn new(alloc: Alloc, name: &CStr) -> Result<Self> {
        let mut copy = Self::empty(alloc);
        copy.set(name)?;
        Ok(copy)
    }

    pub fn set(&mut self, name: &CStr) -> Result {
        let bytes = name.to_bytes_with_nul();
        // An equal name is not written again, so that workers keep its cache line.
        if self.0.as_slice() != bytes {
            self.0.clear();
            self.0.make_room(bytes.len())?;
            // SAFETY: there is room for the bytes, and they are written before they count.
            unsafe {
                self.0.as_mut_ptr().copy_from_nonoverlapping(bytes.as_ptr(), bytes.len());
                self.0.set_len(bytes.len());
            }
        }
        Ok(())
    }

    #[inline]
    pub fn as_c_str(&self) -> &CStr {
        if self.0.is_empty() {
            c""
        } else {
            // SAFETY: unless there are none, the bytes are those of a `CStr`.
            unsafe { CStr::from_bytes_with_nul_unchecked(&self.0) }
        }
    }

    pub fn as_ptr(&self) -> *const c_char {
        self.as_c_str().as_ptr()
    }

    pub fn bytes(&self) -> &[u8] {
        self.as_c_str().to_bytes()
    }
}

/// Heapsort, in one copy for all types. The library's unstable sort takes several KiB of code for
/// each, and nothing that is sorted here is both long and hot.
pub fn sort<T>(items: &mut [T], less: &dyn Fn(&T, &T) -> bool) {
    if !items.is_sorted_by(|a, b| !less(b, a)) {
        heapsort(items.len(), &mut (items, less));
    }
}

trait Sortable {
    fn is_less(&self, a: usize, b: usize) -> bool;
    fn swap(&mut self, a: usize, b: usize);
}

impl<T> Sortable for (&mut [T], &dyn Fn(&T, &T) -> bool) {
    fn is_less(&self, a: usize, b: usize) -> bool {
        self.1(&self.0[a], &self.0[b])
    }

    fn swap(&mut self, a: usize, b: usize) {
        self.0.swap(a, b);
    }
}

#[inline(never)]
fn heapsort(len: usize, items: &mut dyn Sortable) {
    for step in (0..len + len / 2).rev() {
        let (mut node, end) = if step >= len { (step - len, len) } else { (0, step) };
        if step < len {
            items.swap(0, step);
        }
        while 2 * node + 1 < end {
            let left = 2 * node + 1;
            let child = left + usize::from(left + 1 < end && items.is_less(left, left + 1));
            if !items.is_less(node, child) {
                break;
            }
            items.swap(node, child);
            node = child;
        }
    }
}
