//! The entity index: for each slot its generation, chunk and row, in 8 bytes.
//!
//! The lowest free slot is taken first, so handles do not depend on the order of destruction. Slots
//! come in pages of 64, each with a bit for its free slots and the stamp of its last change; two
//! levels of summary bits lead to the lowest page that has one. A dead slot names chunk 0. One
//! whose generations are spent is dead and never free.

use super::{Entity, bits_of, low_bits};
use crate::diag::{Result, fault};
use crate::memory::{Alloc, Grow, Vec, prefetch};

const ROW_BITS: u32 = 14;
const GENERATION_SHIFT: u32 = 40;
const LAST_GENERATION: u64 = u64::MAX >> GENERATION_SHIFT;
const PAGE: usize = 64;
const MAX_PAGES: usize = 1 << 26;

pub const MAX_CHUNKS: usize = (1 << (GENERATION_SHIFT - ROW_BITS)) - 2;
pub const MAX_ENTITIES: usize = (1 << 31) - 1;

#[derive(Clone, Copy)]
struct Page {
    free: u64,
    stamp: u64,
}

pub struct Index {
    slots: Vec<u64>,
    pages: Vec<Page>,
    /// A bit for each page that has a free slot, and a bit for each word of those that is not 0.
    summary: [Vec<u64>; 2],
    /// No page before this one has a free slot.
    cursor: usize,
    /// Slots that are alive, retired or reserved.
    used: usize,
    /// Live entities, the globals among them.
    live: usize,
    /// The most that `live` may be.
    limit: usize,
    /// Slots for which all of the vectors have room.
    capacity: usize,
    /// What `max_entities` preallocated.
    floor: usize,
}

#[inline(always)]
fn place(chunk: u32, row: u32) -> u64 {
    u64::from(chunk) << ROW_BITS | u64::from(row)
}

#[inline(always)]
fn generation(entity: Entity) -> u64 {
    entity.0 >> 32
}

impl Index {
    pub fn new(alloc: Alloc) -> Self {
        Self {
            slots: Vec::new_in(alloc),
            pages: Vec::new_in(alloc),
            summary: [Vec::new_in(alloc), Vec::new_in(alloc)],
            cursor: 0,
            used: 1,
            live: 0,
            limit: MAX_ENTITIES + 1,
            capacity: 0,
            floor: 0,
        }
    }

    /// Sets the limit, beside the globals, and preallocates for it.
    pub fn limit_to(&mut self, entities: usize) -> Result {
        if entities > MAX_ENTITIES {
            return Err(fault!(Limit, "max_entities is over 2,147,483,647; lower it, or pass 0"));
        }
        self.limit = entities + 1;
        self.floor = (entities + 2).div_ceil(PAGE);
        self.hold_pages(self.floor)
    }

    pub fn live(&self) -> usize {
        self.live
    }

    /// The chunk id and row of a live entity.
    #[inline(always)]
    pub fn find(&self, entity: Entity) -> Option<(u32, u32)> {
        let slot = *self.slots.get(entity.slot())?;
        // The chunk is not 0, and nothing is left above it, only if the generations are equal.
        let chunk = (slot >> ROW_BITS) ^ generation(entity) << (GENERATION_SHIFT - ROW_BITS);
        (chunk.wrapping_sub(1) <= MAX_CHUNKS as u64)
            .then_some((chunk as u32, slot as u32 & ((1 << ROW_BITS) - 1)))
    }

    #[inline(always)]
    pub fn prefetch(&self, entity: Entity) {
        prefetch(self.slots.as_ptr().wrapping_add(entity.slot()));
    }

    pub fn slot_count(&self) -> usize {
        self.slots.len()
    }

    /// The entity that lives in a slot.
    pub fn occupant(&self, slot: usize) -> Option<Entity> {
        let entity = Entity(self.slots.get(slot)? >> GENERATION_SHIFT << 32 | slot as u64);
        self.find(entity).map(|_| entity)
    }

    /// Whether one entity can be spawned as things are, and leave room for `promised` more.
    #[inline(always)]
    pub fn has_room(&self, promised: usize) -> bool {
        self.live < self.limit && self.used.saturating_add(promised) < self.capacity
    }

    pub fn check_limit(&self, count: usize) -> Result {
        if count <= self.limit - self.live
            && count <= (MAX_PAGES * (PAGE / 2) - self.used / 2).saturating_mul(2) - 2
        {
            return Ok(());
        }
        Err(fault!(
            Limit,
            "too many entities for max_entities, or for 2,147,483,647; destroy some, or raise the limit"
        ))
    }

    /// Makes room for `count` more entities, or as many as the limit allows.
    pub fn reserve(&mut self, count: usize) -> Result {
        let slots = self.used.saturating_add(count.min(self.limit - self.live));
        if slots <= self.capacity {
            return Ok(());
        }
        self.hold_pages(slots.div_ceil(PAGE).max(self.capacity / PAGE * 2).min(MAX_PAGES))
    }

    /// Each vector, with how many items it needs for this many pages.
    fn word_vectors(&mut self, pages: usize) -> [(&mut Vec<u64>, usize); 3] {
        let [low, high] = &mut self.summary;
        [
            (&mut self.slots, pages.saturating_mul(PAGE)),
            (low, pages.div_ceil(64)),
            (high, pages.div_ceil(64 * 64)),
        ]
    }

    #[cold]
    fn hold_pages(&mut self, pages: usize) -> Result {
        for (words, len) in self.word_vectors(pages) {
            words.room(len.saturating_sub(words.len()))?;
        }
        self.pages.room(pages.saturating_sub(self.pages.len()))?;
        self.capacity = self.capacity.max(pages * PAGE);
        Ok(())
    }

    pub fn capacity(&self) -> usize {
        self.capacity
    }

    /// Gives back the room beyond `slots`, but not what is used or was preallocated.
    pub fn trim_to(&mut self, slots: usize) {
        let pages = slots.div_ceil(PAGE).max(self.pages.len()).max(self.floor);
        self.word_vectors(pages).into_iter().for_each(|(words, len)| words.trim_to(len));
        self.pages.trim_to(pages);
        self.capacity = self.capacity.min(pages * PAGE);
    }

    #[inline(never)]
    fn summarise(&mut self, page: usize, has_free: bool) {
        let (mut at, mut set) = (page, has_free);
        for level in &mut self.summary {
            let word = &mut level[at / 64];
            *word = *word & !(1 << (at % 64)) | u64::from(set) << (at % 64);
            (at, set) = (at / 64, *word != 0);
        }
    }

    /// Moves the cursor to the lowest page with a free slot, which may be a new one.
    #[inline(never)]
    fn seek(&mut self, now: u64) {
        let [low, high] = &self.summary;
        if let Some(top) = (self.cursor / (64 * 64)..high.len()).find(|&top| high[top] != 0) {
            let word = top * 64 + high[top].trailing_zeros() as usize;
            self.cursor = word * 64 + low[word].trailing_zeros() as usize;
            return;
        }
        self.cursor = self.pages.len();
        // Slot 0 is never free, so that handle 0 is no entity.
        self.pages.put(Page { free: if self.cursor == 0 { !1 } else { !0 }, stamp: now });
        self.fit_to_pages();
        self.summarise(self.cursor, true);
    }

    fn fit_to_pages(&mut self) {
        for (words, len) in self.word_vectors(self.pages.len()) {
            assert!(len <= words.capacity(), "no room was made");
            words.resize(len, 0);
        }
    }

    #[inline(always)]
    fn open_page(&mut self, now: u64) -> (&mut Page, &mut [u64; PAGE], usize) {
        if self.pages.get(self.cursor).is_none_or(|page| page.free == 0) {
            self.seek(now);
        }
        let first = self.cursor * PAGE;
        // SAFETY: the cursor is on a page, and every page has its slots.
        unsafe {
            (
                self.pages.get_unchecked_mut(self.cursor),
                &mut *self.slots.as_mut_ptr().add(first).cast(),
                first,
            )
        }
    }

    /// Makes an entity for one row. There must be room.
    #[inline(always)]
    pub fn take_one(&mut self, chunk: u32, row: u32, now: u64) -> Entity {
        let (page, slots, first) = self.open_page(now);
        let at = page.free.trailing_zeros() as usize % PAGE;
        *page = Page { free: page.free & (page.free - 1), stamp: now };
        let entity = Entity(slots[at] >> GENERATION_SHIFT << 32 | (first + at) as u64);
        slots[at] |= place(chunk, row);
        if page.free == 0 {
            self.summarise(self.cursor, false);
        }
        self.used += 1;
        self.live += 1;
        entity
    }

    /// Makes an entity for each row from `row` on. There must be room.
    pub fn take_many(
        &mut self,
        chunk: u32,
        row: u32,
        mut entities: &mut [core::mem::MaybeUninit<Entity>],
        now: u64,
    ) {
        self.used += entities.len();
        self.live += entities.len();
        let mut next = place(chunk, row);
        while !entities.is_empty() {
            let (page, slots, first) = self.open_page(now);
            let mut free = page.free;
            while free != 0 && !entities.is_empty() {
                let at = free.trailing_zeros() as usize;
                let run = ((free >> at).trailing_ones() as usize).min(entities.len());
                let taken;
                (taken, entities) = entities.split_at_mut(run);
                for (step, (slot, entity)) in slots[at..at + run].iter_mut().zip(taken).enumerate()
                {
                    entity.write(Entity(
                        *slot >> GENERATION_SHIFT << 32 | (first + at + step) as u64,
                    ));
                    *slot |= next + step as u64;
                }
                next += run as u64;
                free &= !(low_bits(run) << at);
            }
            *page = Page { free, stamp: now };
            if free == 0 {
                self.summarise(self.cursor, false);
            }
        }
    }

    /// Records where an entity now is.
    ///
    /// # Safety
    /// The entity is alive.
    #[inline(always)]
    pub unsafe fn relocate(&mut self, entity: Entity, chunk: u32, row: u32, now: u64) {
        // SAFETY: a live entity has a slot, and that a page.
        unsafe {
            *self.slots.get_unchecked_mut(entity.slot()) =
                generation(entity) << GENERATION_SHIFT | place(chunk, row);
            self.pages.get_unchecked_mut(entity.slot() / PAGE).stamp = now;
        }
    }

    /// Ends a live entity's life, and gives its bit among its page's free slots; none if it is spent.
    #[inline(always)]
    unsafe fn kill(&mut self, entity: Entity) -> u64 {
        // SAFETY: a live entity has a slot.
        unsafe {
            *self.slots.get_unchecked_mut(entity.slot()) =
                (generation(entity) + 1) << GENERATION_SHIFT
        };
        if generation(entity) == LAST_GENERATION {
            self.retire();
            return 0;
        }
        1 << (entity.slot() % PAGE)
    }

    #[inline(always)]
    unsafe fn free_in_page(&mut self, at: usize, freed: u64, now: u64) {
        // SAFETY: every slot has a page.
        let page = unsafe { self.pages.get_unchecked_mut(at) };
        let was_full = page.free == 0;
        *page = Page { free: page.free | freed, stamp: now };
        if was_full {
            self.summarise(at, freed != 0);
            self.cursor = self.cursor.min(at);
        }
    }

    /// # Safety
    /// The entity is alive.
    #[inline(always)]
    pub unsafe fn release_one(&mut self, entity: Entity, now: u64) {
        (self.live, self.used) = (self.live - 1, self.used - 1);
        // SAFETY: the caller's promise.
        unsafe {
            let freed = self.kill(entity);
            self.free_in_page(entity.slot() / PAGE, freed, now);
        }
    }

    /// # Safety
    /// The entities are alive and distinct.
    pub unsafe fn release(&mut self, entities: &[Entity], now: u64) {
        (self.live, self.used) = (self.live - entities.len(), self.used - entities.len());
        let mut rest = entities;
        // Neighbouring rows mostly share a page, so its bits are gathered before they are stored.
        while let Some(first) = rest.first() {
            let (at, mut freed) = (first.slot() / PAGE, 0);
            while let [entity, tail @ ..] = rest
                && entity.slot() / PAGE == at
            {
                // SAFETY: the caller's promise.
                freed |= unsafe { self.kill(*entity) };
                rest = tail;
            }
            // SAFETY: the page is that of an entity.
            unsafe { self.free_in_page(at, freed, now) };
        }
    }

    #[cold]
    fn retire(&mut self) {
        self.used += 1;
    }

    /// Makes room for [`Self::mirror`].
    pub fn reserve_like(&mut self, source: &Self) -> Result {
        if source.slots.len() <= self.capacity {
            Ok(())
        } else {
            self.hold_pages(source.pages.len())
        }
    }

    /// Becomes equal to `source`, by copying the pages whose stamps differ.
    pub fn mirror(&mut self, source: &Self) {
        let (known, count) = (self.pages.len(), source.pages.len());
        assert!(source.slots.len() <= self.capacity, "no room was made");
        (count..known).for_each(|page| self.summarise(page, false));
        let differs =
            |pages: &[Page], at: usize| at >= known || pages[at].stamp != source.pages[at].stamp;
        self.pages.resize(count, Page { free: 0, stamp: 0 });
        // SAFETY: there is room, and the pages that are new count as different, so they are copied.
        unsafe { self.slots.set_len(count.min(known) * PAGE) };
        self.word_vectors(count).into_iter().skip(1).for_each(|(words, len)| words.resize(len, 0));
        let mut at = 0;
        while at < count {
            let first = at;
            while at < count && differs(&self.pages, at) {
                let had_free = core::mem::replace(&mut self.pages[at], source.pages[at]).free != 0;
                if had_free != (source.pages[at].free != 0) {
                    self.summarise(at, !had_free);
                }
                at += 1;
            }
            if at > first {
                let slots = &source.slots[first * PAGE..at * PAGE];
                // SAFETY: there is room for all of the source's slots.
                unsafe {
                    self.slots
                        .as_mut_ptr()
                        .add(first * PAGE)
                        .copy_from_nonoverlapping(slots.as_ptr(), slots.len())
                };
            }
            at += 1;
        }
        // SAFETY: every slot up to there was kept or copied.
        unsafe { self.slots.set_len(count * PAGE) };
        (self.cursor, self.used, self.live) = (source.cursor, source.used, source.live);
    }

    /// Hashes what decides the handles to come, beside who is alive: the generation of each dead
    /// slot, and which are retired. A slot that was never used counts as none.
    pub fn hash_of_dead_slots(&self) -> u64 {
        let dead = (1..self.slots.len()).filter(|&slot| self.occupant(slot).is_none());
        dead.fold(0, |sum, slot| {
            let retired = !self.pages[slot / PAGE].free >> (slot % PAGE) & 1;
            match self.slots[slot] | retired {
                0 => sum,
                state => sum.wrapping_add(crate::memory::fold(0, slot as u64, state)),
            }
        })
    }

    /// Whether the bitmaps and counts agree with the slots.
    pub fn is_consistent(&self) -> bool {
        let bit = |level: usize, at: usize| self.summary[level][at / 64] >> (at % 64) & 1 != 0;
        let free: usize = self.pages.iter().map(|page| page.free.count_ones() as usize).sum();
        let pages_agree = self.pages.iter().enumerate().all(|(at, page)| {
            bit(0, at) == (page.free != 0)
                && (page.free == 0 || at >= self.cursor)
                && bits_of(page.free)
                    .all(|slot| self.slots[at * PAGE + slot] << (64 - GENERATION_SHIFT) == 0)
        });
        pages_agree
            && self.summary[0].iter().enumerate().all(|(at, &word)| bit(1, at) == (word != 0))
            && self.slots.len() == self.pages.len() * PAGE
            && self.used + free == self.slots.len()
            && self.live == (0..self.slots.len()).filter_map(|slot| self.occupant(slot)).count()
    }
}
