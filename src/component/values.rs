//! What can be done to a component's values: through its hooks, by its fields, or as bytes.
//!
//! The owner calls these in the middle of changing the world, so each hook runs under
//! [`Access::in_hook`](crate::access::Access::in_hook), which refuses its calls of the world. The
//! `_unguarded` forms are for callers that may be on another thread. None is for a tag, and those that
//! copy are not for a list, which has its own.

use super::{Component, ComponentFlags, Copying, Hooks};
use crate::memory::{Ref, copy_small, fill, fold};
use crate::types::{Fields, Words};
use core::alloc::Layout;
use core::ops::Range;
use core::sync::atomic::Ordering::Acquire;

impl Component {
    #[inline(always)]
    pub fn hooks(&self) -> &Hooks {
        // SAFETY: hooks are replaced only by a structural call, when nothing else runs.
        unsafe { &*self.hooks.as_ptr() }
    }

    /// The most detailed description that has been given so far.
    #[inline(always)]
    pub fn fields(&self) -> &Fields {
        // SAFETY: the registry keeps every description until the world ends.
        unsafe { &*self.fields.load(Acquire) }
    }

    pub(super) fn kept_fields(&self) -> Ref<Fields> {
        // SAFETY: the registry keeps every description at one address until the world ends.
        unsafe { Ref::to(self.fields()) }
    }

    pub fn layout(&self) -> Layout {
        // SAFETY: registration checked the size and the alignment.
        unsafe { Layout::from_size_align_unchecked(self.size, self.align) }
    }

    #[inline(always)]
    pub fn has_handles(&self) -> bool {
        self.fields().contents.handles
    }

    /// Whether a value holds something that its fields do not show.
    pub fn is_opaque(&self) -> bool {
        self.hooks().is_opaque_with(self.fields())
    }

    /// Whether a checksum takes in its values, and not only who has it.
    pub fn is_hashed(&self) -> bool {
        self.size > 0 && !self.flags.contains(ComponentFlags::UNHASHED)
    }

    /// Returns the target in a value of a relation, or in its default where `value` is null.
    ///
    /// # Safety
    /// `value` is null or a live value.
    #[inline]
    pub unsafe fn target_in(&self, value: *const u8) -> u64 {
        let value = if value.is_null() { self.default.get() } else { value };
        // SAFETY: the caller's promise; a relation begins with a handle.
        if value.is_null() { 0 } else { unsafe { value.cast::<u64>().read_unaligned() } }
    }

    /// Makes default values.
    ///
    /// # Safety
    /// `to` is raw room for `count` values, and the component has a default.
    pub unsafe fn construct(&self, to: *mut u8, count: usize) {
        // SAFETY: the caller's promise.
        unsafe {
            match self.hooks().construct {
                _ if self.is_list() => to.write_bytes(0, count * self.size),
                _ if !self.default.get().is_null() => self.repeat(to, self.default.get(), count),
                Some(construct) => {
                    self.access.in_hook(|| construct(self.hooks().user, to.cast(), count))
                }
                None => to.write_bytes(0, count * self.size),
            }
        }
    }

    /// # Safety
    /// `from` holds `count` live values that can be copied, and `to` is raw room for them. Without a
    /// `copy` hook the two may overlap.
    #[inline]
    pub unsafe fn copy(&self, to: *mut u8, from: *const u8, count: usize) {
        // SAFETY: the caller's promise.
        unsafe {
            match self.hooks().copy {
                Some(_) => self.access.in_hook(|| self.copy_unguarded(to, from, count)),
                None => copy_small(to, from, count * self.size),
            }
        }
    }

    /// # Safety
    /// As [`Self::copy`].
    #[inline]
    pub unsafe fn copy_unguarded(&self, to: *mut u8, from: *const u8, count: usize) {
        debug_assert!(!matches!(self.copying, Copying::MoveOnly | Copying::List));
        // SAFETY: the caller's promise.
        unsafe {
            match self.hooks().copy {
                Some(copy) => copy(self.hooks().user, to.cast(), from.cast(), count),
                None => copy_small(to, from, count * self.size),
            }
        }
    }

    /// Replaces `old_count` live values by copies of `count` others. The assign hook lets the old
    /// ones keep their memory.
    ///
    /// # Safety
    /// As [`Self::copy`], but that `to` begins with `old_count` live values.
    pub unsafe fn assign(&self, to: *mut u8, old_count: usize, from: *const u8, count: usize) {
        let assign = self.hooks().assign.filter(|_| self.copying != Copying::Bytes);
        let kept = assign.map_or(0, |_| count.min(old_count));
        // SAFETY: the caller's promise.
        unsafe {
            if let Some(assign) = assign.filter(|_| kept > 0) {
                self.access.in_hook(|| assign(self.hooks().user, to.cast(), from.cast(), kept));
            }
            self.destroy(to.add(kept * self.size), old_count - kept);
            if count > kept {
                self.copy(to.add(kept * self.size), from.add(kept * self.size), count - kept);
            }
        }
    }

    /// Makes `count` copies of one value, or default values where `from` is null.
    ///
    /// # Safety
    /// As [`Self::construct`] where `from` is null, and otherwise as [`Self::copy`] of one value.
    pub unsafe fn repeat(&self, to: *mut u8, from: *const u8, count: usize) {
        // SAFETY: the caller's promise.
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

    /// # Safety
    /// `from` holds `count` live values, and is raw afterwards. `to` is raw room for them.
    #[inline]
    pub unsafe fn relocate(&self, to: *mut u8, from: *mut u8, count: usize) {
        // SAFETY: the caller's promise.
        unsafe {
            match self.hooks().relocate {
                Some(_) => self.access.in_hook(|| self.relocate_unguarded(to, from, count)),
                None => copy_small(to, from, count * self.size),
            }
        }
    }

    /// # Safety
    /// As [`Self::relocate`].
    #[inline]
    pub unsafe fn relocate_unguarded(&self, to: *mut u8, from: *mut u8, count: usize) {
        // SAFETY: the caller's promise.
        unsafe {
            match self.hooks().relocate {
                Some(relocate) => relocate(self.hooks().user, to.cast(), from.cast(), count),
                None => copy_small(to, from, count * self.size),
            }
        }
    }

    /// # Safety
    /// `values` holds `count` live values, and is raw afterwards.
    #[inline]
    pub unsafe fn destroy(&self, values: *mut u8, count: usize) {
        // SAFETY: the caller's promise.
        unsafe {
            if self.hooks().destroy.is_some() && count > 0 {
                self.destroy_guarded(values, count);
            } else if self.is_list() {
                self.free_lists(values.cast(), count);
            }
        }
    }

    /// # Safety
    /// As [`Self::destroy`].
    #[inline(never)]
    unsafe fn destroy_guarded(&self, values: *mut u8, count: usize) {
        // SAFETY: the caller's promise.
        self.access.in_hook(|| unsafe { self.destroy_unguarded(values, count) });
    }

    /// # Safety
    /// As [`Self::destroy`].
    #[inline]
    pub(super) unsafe fn destroy_unguarded(&self, values: *mut u8, count: usize) {
        if let Some(destroy) = self.hooks().destroy {
            // SAFETY: the caller's promise.
            unsafe { destroy(self.hooks().user, values.cast(), count) };
        }
    }

    /// Runs hooks on the owner, in the middle of a change.
    #[inline]
    pub fn guarded<T>(&self, call: impl FnOnce() -> T) -> T {
        self.access.in_hook(call)
    }

    /// Compares by the equals hook, or else by `fields`. It is not guarded.
    ///
    /// # Safety
    /// Both are live values, and `fields` is a description of the component.
    pub unsafe fn equals(&self, fields: &Fields, a: *const u8, b: *const u8) -> bool {
        // SAFETY: the caller's promise.
        unsafe {
            match self.hooks().equals {
                Some(equals) => equals(self.hooks().user, a.cast(), b.cast()),
                None => fields.equals(a, b),
            }
        }
    }

    /// Takes a value into a hash: by the hash hook, or else by `fields`. It is not guarded.
    ///
    /// # Safety
    /// The value is live, and `fields` is a description of the component.
    #[inline(never)]
    pub unsafe fn hash(&self, fields: &Fields, state: u64, value: *const u8) -> u64 {
        // SAFETY: the caller's promise.
        unsafe {
            match self.hooks().hash {
                Some(hash) => fold(state, hash(self.hooks().user, value.cast()), 0),
                None => fields.hash(state, value),
            }
        }
    }

    /// [`Fields::map_words`], guarded.
    ///
    /// # Safety
    /// `part` points to the `bytes` of a live value, which nothing else uses.
    #[inline(never)]
    pub unsafe fn map_words(
        &self,
        part: *mut u8,
        bytes: Range<usize>,
        words: Words,
        map: &dyn Fn(u64) -> Option<u64>,
    ) {
        // SAFETY: the caller's promise.
        self.access.in_hook(|| unsafe { self.fields().map_words(part, bytes, words, map) });
    }

    /// # Safety
    /// The value is live.
    #[inline(never)]
    pub unsafe fn find_placeholder(&self, value: *const u8) -> Option<u64> {
        let mut found = None;
        let note = &mut |placeholder| _ = found.get_or_insert(placeholder);
        // SAFETY: the caller's promise.
        self.access
            .in_hook(|| unsafe { self.fields().each_placeholder(value, 0..self.size, note) });
        found
    }
}
