//! The values of one local component. They are kept by slot, so each stays at one address.
//!
//! Nothing here stamps what a snapshot or another query reads, or has any part in the order of rows.

use super::pages::PAGE;
use super::slot_pages::SlotPages;
use super::{Holders, bits_of};
use crate::component::{Component, Copying};
use crate::diag::Result;
use crate::memory::{Alloc, Classes, Grow, Ref, UncheckedCell, Vec};
use core::alloc::Layout;
use core::cell::Cell;
use core::ptr::NonNull;

/// A larger value has a block to itself, so that one entity does not cost a page of them.
const LARGEST_IN_PAGE: usize = crate::memory::INLINE_BYTES;

pub struct Locals {
    pub component: Ref<Component>,
    /// A page's word has a bit for each slot with a value.
    pages: UncheckedCell<SlotPages>,
    /// A bit for each page that may have a value.
    summary: UncheckedCell<Vec<u64>>,
    /// Whether the pages hold pointers to the values.
    is_boxed: bool,
    pool: Ref<Classes>,
    /// The values that have come, and that have gone.
    came: Cell<u64>,
    went: Cell<u64>,
    pub(super) holders: Holders,
}

impl Locals {
    pub(super) fn new(alloc: Alloc, pool: Ref<Classes>, component: Ref<Component>) -> Self {
        let is_boxed = component.size > LARGEST_IN_PAGE;
        let item = if is_boxed { Layout::new::<*mut u8>() } else { component.layout() };
        Self {
            component,
            pages: UncheckedCell::new(SlotPages::new(alloc, item)),
            summary: UncheckedCell::new(Vec::new_in(alloc)),
            is_boxed,
            pool,
            came: Cell::new(0),
            went: Cell::new(0),
            holders: Holders::new(alloc),
        }
    }

    /// Returns how many entities have a value.
    #[inline]
    pub fn count(&self) -> usize {
        (self.came.get() - self.went.get()) as usize
    }

    /// Grows whenever a value comes or goes.
    pub(super) fn edits(&self) -> u64 {
        self.came.get() + self.went.get()
    }

    #[inline(always)]
    pub fn has(&self, slot: usize) -> bool {
        self.pages.read().has(slot)
    }

    /// Returns where a slot's value is or will be; null for a tag.
    ///
    /// # Safety
    /// The slot has a value, or [room](Self::reserve) for one.
    #[inline(always)]
    unsafe fn place(&self, slot: usize) -> *mut u8 {
        // SAFETY: the caller's promise, so the page has a word, and but for a tag a block.
        unsafe {
            let block = self.pages.read().pages.get_unchecked(slot / PAGE).block;
            match self.is_boxed {
                true => *block.cast::<*mut u8>().add(slot % PAGE),
                false => block.wrapping_add(slot % PAGE * self.component.size),
            }
        }
    }

    /// Returns a slot's value, which is null for a tag.
    #[inline(always)]
    pub fn get(&self, slot: usize) -> Option<*mut u8> {
        // SAFETY: the slot has a value.
        self.has(slot).then(|| unsafe { self.place(slot) })
    }

    /// Returns each page that has values, with a bit for each.
    pub fn pages(&self) -> impl Iterator<Item = (usize, u64)> {
        let words = (0..self.summary.read().len()).map(|at| (at * 64, self.summary.read()[at]));
        let pages = words.flat_map(|(first, word)| bits_of(word).map(move |bit| first + bit));
        pages.map(|page| (page, self.pages.read().page(page).word))
    }

    /// Calls `visit` with each slot that has a value, lowest first. It may remove that.
    #[inline(never)]
    pub fn each_slot(&self, visit: &mut dyn FnMut(usize)) {
        self.pages()
            .for_each(|(page, word)| bits_of(word).for_each(|bit| visit(page * PAGE + bit)));
    }

    /// [`Self::insert`], if the slot lacks a value, and one can come to it with no memory at all.
    #[inline(always)]
    pub(super) fn try_insert(&self, slot: usize) -> Option<*mut u8> {
        let (mut pages, bit, size) = (self.pages.write(), 1 << (slot % PAGE), self.component.size);
        let page = pages.pages.get_mut(slot / PAGE)?;
        (page.word & bit == 0 && !self.is_boxed).then_some(())?;
        if page.word == 0 {
            (size == 0 || !page.block.is_null()).then_some(())?;
            self.summary.write()[slot / PAGE / 64] |= 1 << (slot / PAGE % 64);
        }
        page.word |= bit;
        self.came.update(|came| came + 1);
        Some(page.block.wrapping_add(slot % PAGE * size))
    }

    /// Makes room for a value in a slot. It lasts until the page's last value goes, or a trim.
    pub(super) fn reserve(&self, slot: usize) -> Result {
        let (mut summary, mut pages) = (self.summary.write(), self.pages.write());
        let missing = (slot / PAGE / 64 + 1).saturating_sub(summary.len());
        summary.make_room(missing)?;
        (0..missing).for_each(|_| summary.push_reserved(0));
        pages.open(&self.pool, slot / PAGE)?;
        if self.is_boxed {
            // SAFETY: the page has a pointer for each slot.
            let own =
                unsafe { &mut *pages.page(slot / PAGE).block.cast::<*mut u8>().add(slot % PAGE) };
            if own.is_null() {
                *own = self.pool.take(self.component.layout())?.as_ptr();
            }
        }
        Ok(())
    }

    /// Gives a slot a value, and returns where the caller is to make that.
    ///
    /// # Safety
    /// The slot has no value, and has room for one.
    #[inline(always)]
    pub(super) unsafe fn insert(&self, slot: usize) -> *mut u8 {
        let page = slot / PAGE;
        // SAFETY: the caller's promise, so the page has a word.
        unsafe {
            let (place, old) = (self.place(slot), self.pages.read().pages.get_unchecked(page).word);
            self.pages.write().pages.get_unchecked_mut(page).word = old | 1 << (slot % PAGE);
            if old == 0 {
                self.summary.write()[page / 64] |= 1 << (page % 64);
            }
            self.came.update(|came| came + 1);
            place
        }
    }

    /// Takes a value from its slot, and leaves it whole where it is until [`Self::end_value`].
    ///
    /// # Safety
    /// The slot has a value, and gets no other before that.
    #[inline(always)]
    pub(super) unsafe fn detach(&self, slot: usize) -> *mut u8 {
        // SAFETY: the caller's promise, so the page has a word.
        unsafe {
            let place = self.place(slot);
            self.pages.write().pages.get_unchecked_mut(slot / PAGE).word &= !(1 << (slot % PAGE));
            self.went.update(|went| went + 1);
            place
        }
    }

    /// Destroys a value that was detached.
    ///
    /// # Safety
    /// [`Self::detach`] gave the value for this slot, and its page has not been closed since.
    #[inline(always)]
    pub(super) unsafe fn end_value(&self, slot: usize, value: *mut u8) {
        // SAFETY: the caller's promise.
        unsafe {
            self.component.destroy(value, 1);
            if self.is_boxed {
                self.free_box(slot);
            }
        }
    }

    /// # Safety
    /// The pages hold pointers, the slot's is open, and the slot has no value.
    unsafe fn free_box(&self, slot: usize) {
        let block = self.pages.read().page(slot / PAGE).block.cast::<Option<NonNull<u8>>>();
        // SAFETY: the caller's promise; `reserve` took the box with this layout.
        unsafe {
            (*block.add(slot % PAGE))
                .take()
                .into_iter()
                .for_each(|own| self.pool.give(own, self.component.layout()))
        }
    }

    /// Gives back a page that has no value.
    ///
    /// # Safety
    /// No value of the page is detached.
    #[inline(always)]
    pub(super) unsafe fn close_if_empty(&self, page: usize) {
        if self.pages.read().page(page).word == 0 {
            // SAFETY: the caller's promise.
            unsafe { self.close(page) };
        }
    }

    /// # Safety
    /// The page has a word, and no value, not even a detached one.
    #[inline(never)]
    unsafe fn close(&self, page: usize) {
        // SAFETY: the caller's promise.
        unsafe {
            if self.is_boxed && self.pages.read().is_open(page) {
                (0..PAGE).for_each(|bit| self.free_box(page * PAGE + bit));
            }
            self.pages.write().close(&self.pool, page);
        }
        self.summary.write()[page / 64] &= !(1 << (page % 64));
    }

    /// Destroys a slot's value. If it has one, `on_found` is called before.
    ///
    /// # Safety
    /// Nothing points to the value, and no other is detached.
    #[inline(always)]
    pub unsafe fn remove(&self, slot: usize, on_found: impl FnOnce()) {
        let (mut pages, bit) = (self.pages.write(), 1 << (slot % PAGE));
        let Some(page) = pages.pages.get_mut(slot / PAGE).filter(|page| page.word & bit != 0)
        else {
            return;
        };
        let others = page.word ^ bit;
        on_found();
        if others != 0 && !self.is_boxed && self.component.copying == Copying::Bytes {
            page.word = others;
            self.went.update(|went| went + 1);
        } else {
            drop(pages);
            // SAFETY: the slot has a value; and the caller's promise.
            unsafe { self.end_and_close(slot) };
        }
    }

    /// # Safety
    /// As [`Self::remove`], and the slot has a value.
    #[inline(never)]
    unsafe fn end_and_close(&self, slot: usize) {
        // SAFETY: the caller's promise.
        unsafe {
            self.end_value(slot, self.detach(slot));
            self.close_if_empty(slot / PAGE);
        }
    }

    /// Gives back all room that holds no value.
    ///
    /// # Safety
    /// No change or iteration is under way.
    pub(super) unsafe fn trim(&self) {
        let pages = self.pages.read().pages.len();
        // SAFETY: the caller's promise; a slot without a value has at most room for one.
        unsafe {
            for page in 0..pages {
                self.close_if_empty(page);
                if self.is_boxed && self.pages.read().is_open(page) {
                    let word = self.pages.read().page(page).word;
                    bits_of(!word).for_each(|bit| self.free_box(page * PAGE + bit));
                }
            }
            self.pages.write().trim(&self.pool, &|page| page.word == 0);
        }
        self.summary.write().truncate(self.pages.read().pages.len().div_ceil(64));
        self.summary.write().trim();
        self.holders.clear();
    }
}
