//! Vectors, hash tables and names on the world's heap, which fail where the usual ones abort.

use super::Alloc;
use crate::diag::{Error, Result};
use core::ffi::{CStr, c_char};

pub type Vec<T> = allocator_api2::vec::Vec<T, Alloc>;
pub type Table<T> = hashbrown::HashTable<T, Alloc>;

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

impl<T> Grow<T> for Vec<T> {
    #[inline]
    fn make_room(&mut self, more: usize) -> Result {
        #[cold]
        fn grow<T>(items: &mut Vec<T>, more: usize) -> bool {
            items.try_reserve(more).is_ok()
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
        let capacity = capacity.max(self.len());
        let mut smaller = Self::new_in(*self.allocator());
        if capacity < self.capacity() && smaller.try_reserve_exact(capacity).is_ok() {
            // SAFETY: the new vector has the room, and the old one forgets the items.
            unsafe {
                smaller.as_mut_ptr().copy_from_nonoverlapping(self.as_ptr(), self.len());
                smaller.set_len(self.len());
                self.set_len(0);
            }
            *self = smaller;
        }
    }
}

/// An item of a [`Table`], which knows its own hash.
pub trait Hashed: Copy {
    fn stored_hash(&self) -> u64;
}

impl<T: Hashed> Grow<T> for Table<T> {
    fn make_room(&mut self, more: usize) -> Result {
        self.try_reserve(more, T::stored_hash).map_err(|_| Error::OUT_OF_MEMORY)
    }

    fn push_reserved(&mut self, item: T) {
        debug_assert!(self.capacity() > self.len(), "no room was made");
        self.insert_unique(item.stored_hash(), item, T::stored_hash);
    }

    fn trim_to(&mut self, capacity: usize) {
        let capacity = capacity.max(self.len());
        let mut smaller = Self::new_in(*self.allocator());
        if capacity * 2 < self.capacity() && smaller.make_room(capacity).is_ok() {
            self.iter().for_each(|&item| smaller.push_reserved(item));
            *self = smaller;
        }
    }
}

/// A copy of a user's name: any bytes but NUL.
pub struct Name(Vec<u8>);

impl Name {
    pub fn empty(alloc: Alloc) -> Self {
        Self(Vec::new_in(alloc))
    }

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

/// Heapsort. The library's unstable sort takes several KiB of code for each type, and nothing that
/// is sorted here is both long and hot.
pub fn sort<T>(items: &mut [T], less: &dyn Fn(&T, &T) -> bool) {
    if items.is_sorted_by(|a, b| !less(b, a)) {
        return;
    }
    let len = items.len();
    for step in (0..len + len / 2).rev() {
        let (mut node, end) = if step >= len { (step - len, len) } else { (0, step) };
        if step < len {
            items.swap(0, step);
        }
        while 2 * node + 1 < end {
            let left = 2 * node + 1;
            let child = left + usize::from(left + 1 < end && less(&items[left], &items[left + 1]));
            if !less(&items[node], &items[child]) {
                break;
            }
            items.swap(node, child);
            node = child;
        }
    }
}
