//! State that is keyed by an entity's slot, in pages of 64 that each carry the time of their last
//! change. The index keeps its slots so, and a snapshot copies only the pages that differ.

use crate::diag::Result;
use crate::memory::{Alloc, Grow, Paged, Vec};

/// The slots in a page.
pub const PAGE: usize = 64;

#[derive(Clone, Copy)]
pub struct Header<H> {
    /// Two copies of a page with equal stamps are equal.
    pub stamp: u64,
    /// What the user keeps for the page as a whole.
    pub own: H,
}

pub struct StampedPages<T: Copy, H> {
    slots: Paged<T>,
    headers: Vec<Header<H>>,
    /// The pages for which both have room.
    capacity: usize,
}

impl<T: Copy + Default, H: Copy> StampedPages<T, H> {
    pub fn new(alloc: Alloc) -> Self {
        Self { slots: Paged::new(alloc), headers: Vec::new_in(alloc), capacity: 0 }
    }

    #[inline(always)]
    pub fn headers(&self) -> &[Header<H>] {
        &self.headers
    }

    pub fn capacity(&self) -> usize {
        self.capacity
    }

    #[inline(always)]
    pub fn slot_count(&self) -> usize {
        self.slots.len()
    }

    #[inline(always)]
    pub fn get(&self, slot: usize) -> Option<&T> {
        self.slots.get(slot)
    }

    /// # Safety
    /// There is such a slot.
    #[inline(always)]
    pub unsafe fn get_unchecked(&self, slot: usize) -> &T {
        // SAFETY: the caller's promise.
        unsafe { &*self.slots.item(slot) }
    }

    #[inline(always)]
    pub fn prefetch(&self, slot: usize) {
        self.slots.prefetch(slot);
    }

    pub fn directory(&self) -> *const *mut T {
        self.slots.directory()
    }

    /// Stamps a page, and returns its header and its slots to change.
    ///
    /// # Safety
    /// There is such a page.
    #[inline(always)]
    pub unsafe fn write_page(&mut self, page: usize, now: u64) -> (&mut H, &mut [T; PAGE]) {
        // SAFETY: the caller's promise; a page's slots lie back to back.
        unsafe {
            let header = self.headers.get_unchecked_mut(page);
            header.stamp = now;
            (&mut header.own, &mut *self.slots.in_block(page * PAGE).cast())
        }
    }

    /// Writes a slot, and stamps its page.
    ///
    /// # Safety
    /// There is such a slot.
    #[inline(always)]
    pub unsafe fn write_slot(&mut self, slot: usize, value: T, now: u64) {
        // SAFETY: the caller's promise.
        unsafe {
            let (item, header) =
                (self.slots.item(slot), self.headers.get_unchecked_mut(slot / PAGE));
            header.stamp = now;
            item.write(value);
        }
    }

    /// Makes room for this many pages in all.
    pub fn make_room(&mut self, pages: usize) -> Result {
        if pages > self.capacity {
            self.slots.make_room(pages.saturating_mul(PAGE))?;
            self.headers.make_room(pages - self.headers.len())?;
            self.capacity = pages;
        }
        Ok(())
    }

    /// Adds a page of default slots, for which room was made.
    pub fn push_page(&mut self, own: H, now: u64) {
        self.headers.push_reserved(Header { stamp: now, own });
        self.slots.resize(self.headers.len() * PAGE, T::default());
    }

    /// Takes every page out, and keeps the room.
    pub fn clear(&mut self) {
        self.headers.clear();
        self.slots.resize(0, T::default());
    }

    /// Gives back the room beyond this many pages, or beyond those that there are.
    pub fn trim_to(&mut self, pages: usize) {
        let pages = pages.max(self.headers.len());
        self.slots.trim_to(pages * PAGE);
        self.headers.trim_to(pages);
        self.capacity = self.capacity.min(pages);
    }

    /// Becomes equal to `source`, for whose pages room was made, by copying those whose stamps differ.
    /// `changed` hears of each of those, with its header as it was and as it is, if it has one.
    pub fn mirror(&mut self, source: &Self, mut changed: impl FnMut(usize, Option<H>, Option<H>)) {
        let (known, count) = (self.headers.len(), source.headers.len());
        (count..known).for_each(|page| changed(page, Some(self.headers[page].own), None));
        let common = count.min(known);
        self.headers.truncate(common);
        self.slots.resize(common * PAGE, T::default());
        let mut at = 0;
        while at < count {
            let pairs = self.headers[at..common].iter().zip(&source.headers[at..common]);
            at += pairs.take_while(|(own, other)| own.stamp == other.stamp).count();
            let first = at;
            while at < common && self.headers[at].stamp != source.headers[at].stamp {
                let old = core::mem::replace(&mut self.headers[at], source.headers[at]);
                changed(at, Some(old.own), Some(source.headers[at].own));
                at += 1;
            }
            if at == common {
                for (page, &header) in (common..).zip(&source.headers[common..]) {
                    self.headers.push_reserved(header);
                    changed(page, None, Some(header.own));
                }
                at = count;
            }
            self.slots.copy_from(&source.slots, first * PAGE..at * PAGE);
        }
    }
}
