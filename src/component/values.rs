//! What can be done to a component's values, through its hooks or as bytes.
//!
//! In every call, a source points to live values and a destination to room for them, unless it
//! says otherwise. None is made for a tag.
#![allow(clippy::missing_safety_doc, reason = "stated once above")]

use super::{Component, Hooks};
use crate::memory::{copy_small, fill, fold, hash_bytes};
use core::alloc::Layout;
use core::ops::Range;
use core::slice::from_raw_parts;

impl Component {
    #[inline(always)]
    pub(super) fn hooks(&self) -> &Hooks {
        // SAFETY: hooks are replaced only by a structural call, when nothing else runs.
        unsafe { &*self.hooks.as_ptr() }
    }

    pub fn layout(&self) -> Layout {
        // SAFETY: registration checked the size and the alignment.
        unsafe { Layout::from_size_align_unchecked(self.size, self.align) }
    }

    pub fn has_destroy(&self) -> bool {
        self.hooks().destroy.is_some()
    }

    pub fn has_relocate(&self) -> bool {
        self.hooks().relocate.is_some()
    }

    #[inline(always)]
    pub fn has_handles(&self) -> bool {
        !self.handles.is_empty()
    }

    /// Whether values are compared and hashed as all of their bytes.
    pub fn is_just_bytes(&self) -> bool {
        !self.has_destroy()
            && self.hooks().hash.is_none()
            && self.significant.first() == Some(&(0..self.size))
    }

    /// Makes default values.
    pub unsafe fn construct(&self, to: *mut u8, count: usize) {
        // SAFETY: as the module says.
        unsafe {
            match self.hooks().construct {
                _ if !self.default.is_null() => self.repeat(to, self.default, count),
                Some(construct) => construct(self.hooks().user, to.cast(), count),
                None => to.write_bytes(0, count * self.size),
            }
        }
    }

    #[inline]
    pub unsafe fn copy(&self, to: *mut u8, from: *const u8, count: usize) {
        debug_assert!(self.copyable);
        // SAFETY: as the module says.
        unsafe {
            match self.hooks().copy {
                Some(copy) => copy(self.hooks().user, to.cast(), from.cast(), count),
                None => copy_small(to, from, count * self.size),
            }
        }
    }

    /// Makes `count` copies of one value, or default values where `from` is null.
    pub unsafe fn repeat(&self, to: *mut u8, from: *const u8, count: usize) {
        // SAFETY: as the module says.
        unsafe {
            if from.is_null() {
                self.construct(to, count);
            } else if self.hooks().copy.is_some() {
                (0..count).for_each(|row| self.copy(to.add(row * self.size), from, 1));
            } else {
                fill(to, from, self.size, count);
            }
        }
    }

    /// Leaves the source raw.
    #[inline]
    pub unsafe fn relocate(&self, to: *mut u8, from: *mut u8, count: usize) {
        // SAFETY: as the module says.
        unsafe {
            match self.hooks().relocate {
                Some(relocate) => relocate(self.hooks().user, to.cast(), from.cast(), count),
                None => copy_small(to, from, count * self.size),
            }
        }
    }

    #[inline]
    pub unsafe fn destroy(&self, values: *mut u8, count: usize) {
        if let Some(destroy) = self.hooks().destroy
            && count > 0
        {
            // SAFETY: as the module says.
            unsafe { destroy(self.hooks().user, values.cast(), count) };
        }
    }

    /// # Safety
    /// The value outlives the result, and what is not padding in it is initialised.
    unsafe fn significant(&self, value: *const u8) -> impl Iterator<Item = &[u8]> {
        // SAFETY: the ranges lie within a value.
        self.significant
            .iter()
            .map(move |bytes| unsafe { from_raw_parts(value.add(bytes.start), bytes.len()) })
    }

    pub unsafe fn equals(&self, a: *const u8, b: *const u8) -> bool {
        // SAFETY: as the module says.
        unsafe {
            match self.hooks().equals {
                Some(equals) => equals(self.hooks().user, a.cast(), b.cast()),
                None => self.significant(a).eq(self.significant(b)),
            }
        }
    }

    /// Takes a value into a hash. One that owns something counts only through its hash hook.
    pub unsafe fn hash(&self, state: u64, value: *const u8) -> u64 {
        // SAFETY: as the module says.
        unsafe {
            match self.hooks().hash {
                Some(hash) => fold(state, hash(self.hooks().user, value.cast()), 0),
                None if self.has_destroy() => state,
                None => self.significant(value).fold(state, hash_bytes),
            }
        }
    }

    /// Zeroes the padding of a plain value, so that it does not tell who interned it.
    pub unsafe fn clear_padding(&self, value: *mut u8) {
        for field in
            self.fields.iter().filter(|field| self.plain && field.kind == super::FIELD_PADDING)
        {
            // SAFETY: fields lie within a value.
            unsafe { value.add(field.offset as usize).write_bytes(0, field.size as usize) };
        }
    }

    /// The offset of each entity handle that lies wholly in `bytes`, from the start of `bytes`.
    #[inline]
    pub fn handles_in(&self, bytes: Range<usize>) -> impl Iterator<Item = usize> {
        let offsets = self.handles.iter().flat_map(|field| field.clone().step_by(8));
        offsets
            .filter(move |&at| at >= bytes.start && at + 8 <= bytes.end)
            .map(move |at| at - bytes.start)
    }

    /// Replaces each handle in the part `bytes` of a value, which `part` points to.
    pub unsafe fn map_handles(&self, part: *mut u8, bytes: Range<usize>, map: impl Fn(u64) -> u64) {
        for at in self.handles_in(bytes) {
            // SAFETY: the handle lies within the part.
            unsafe {
                let handle = part.add(at).cast::<u64>();
                handle.write_unaligned(map(handle.read_unaligned()));
            }
        }
    }

    /// The placeholders in the part `bytes` of a value, which `part` points to.
    #[inline]
    pub unsafe fn placeholders(
        &self,
        part: *const u8,
        bytes: Range<usize>,
    ) -> impl Iterator<Item = u64> {
        // SAFETY: the handle lies within the part.
        let handles = self
            .handles_in(bytes)
            .map(move |at| unsafe { part.add(at).cast::<u64>().read_unaligned() });
        handles.filter(|handle| handle >> 63 != 0)
    }
}
