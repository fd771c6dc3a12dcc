//! The entity index: for each slot its generation, chunk and row, in 8 bytes.
//!
//! The lowest free slot is taken first, so handles do not depend on the order of destruction. Each
//! page has a bit for its free slots, and two levels of summary bits lead to the lowest page that
//! has one. A dead slot names chunk 0. One whose generations are spent is dead and never free.

mod claim;

use super::pages::{PAGE, StampedPages};
use super::{Entity, bits_of, low_bits};
use crate::diag::{Error, Result, fault};
use crate::memory::{Alloc, DOUBLES_TO, Grow, Vec, fold};
use core::mem::MaybeUninit;

// Fixed widths keep the limit on chunks independent of their capacity, and the shifts constant.
// `ingot/table.h` compiles them into programs.
const ROW_BITS: u32 = 14;
const GENERATION_SHIFT: u32 = 40;

const MAX_PAGES: usize = 1 << 26;
/// The index doubles up to this many pages, and then grows by as many.
const GROWTH_PAGES: usize = DOUBLES_TO / PAGE;

pub const MAX_CHUNKS: usize = (1 << (GENERATION_SHIFT - ROW_BITS)) - 2;
pub const MAX_ENTITIES: usize = (1 << 31) - 1;

/// What is kept for a page as a whole.
#[derive(Clone, Copy)]
struct PageBits {
    /// A bit for each free slot.
    free: u64,
}

/// A bit for each page that has a free slot, and a bit for each word of those that is not 0.
struct Summary([Vec<u64>; 2]);

impl Summary {
    fn levels(&mut self, pages: usize) -> impl Iterator<Item = (&mut Vec<u64>, usize)> {
        self.0.iter_mut().zip([pages.div_ceil(64), pages.div_ceil(64 * 64)])
    }

    /// Gives it a bit for each of this many pages, within the room that was made.
    #[inline(never)]
    fn fit(&mut self, pages: usize) {
        for (words, len) in self.levels(pages) {
            words.truncate(len);
            (words.len()..len).for_each(|_| words.push_reserved(0));
        }
    }

    #[inline(never)]
    fn set(&mut self, page: usize, has_free: bool) {
        let (mut at, mut set) = (page, has_free);
        for level in &mut self.0 {
            let word = &mut level[at / 64];
            *word = *word & !(1 << (at % 64)) | u64::from(set) << (at % 64);
            (at, set) = (at / 64, *word != 0);
        }
    }

    /// Returns the first page from `next` on that has a free slot, given that all from `pages` on have.
    fn first_from(&self, mut next: usize, pages: usize) -> usize {
        while next < pages {
            match self.0[0][next / 64] >> (next % 64) {
                0 => next = ((next | 63) + 1).min(pages),
                word => return next + word.trailing_zeros() as usize,
            }
        }
        next
    }

    /// Returns the lowest page with a free slot, given that none before `from` has one.
    fn lowest(&self, from: usize) -> Option<usize> {
        let [low, high] = &self.0;
        let top = (from / (64 * 64)..high.len()).find(|&top| high[top] != 0)?;
        let word = top * 64 + high[top].trailing_zeros() as usize;
        Some(word * 64 + low[word].trailing_zeros() as usize)
    }
}

pub struct Index {
    pages: StampedPages<u64, PageBits>,
    summary: Summary,
    /// No page before this one has a free slot.
    cursor: usize,
    /// Slots that are alive, retired or reserved.
    used: usize,
    /// Live entities, the globals among them.
    live: usize,
    /// The most that `live` may be.
    limit: usize,
    /// Slots for which the pages and the summary have room.
    capacity: usize,
    /// The pages that `max_entities` preallocated.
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

/// The handle of the entity that is, or will next be, in a slot with this word.
#[inline(always)]
fn handle(word: u64, slot: usize) -> Entity {
    Entity(word >> GENERATION_SHIFT << 32 | slot as u64)
}

/// Counts a slot whose generations are spent as used for good, and returns the bit for its place in its page. It is
/// a call so that the usual case is a branch, and not arithmetic for every entity.
#[cold]
#[inline(never)]
fn retire(at: usize, used: &mut usize) -> u64 {
    *used += 1;
    1 << at
}

/// What a slot says of where its entity is.
#[derive(Clone, Copy)]
pub struct Place(u64);

impl Place {
    #[inline(always)]
    pub fn chunk(self) -> u32 {
        (self.0 >> ROW_BITS) as u32 & ((1 << (GENERATION_SHIFT - ROW_BITS)) - 1)
    }

    #[inline(always)]
    pub fn row(self) -> u32 {
        self.0 as u32 & ((1 << ROW_BITS) - 1)
    }
}

fn too_many_entities() -> Error {
    fault!(
        Limit,
        "too many entities for max_entities, or for 2,147,483,647; destroy some, or raise the limit"
    )
}

impl Index {
    pub fn new(alloc: Alloc) -> Self {
        Self {
            pages: StampedPages::new(alloc),
            summary: Summary([Vec::new_in(alloc), Vec::new_in(alloc)]),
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
        self.make_room(self.floor)
    }

    pub fn live(&self) -> usize {
        self.live
    }

    /// Returns the chunk id and row of a live entity.
    #[inline(always)]
    pub fn find(&self, entity: Entity) -> Option<(u32, u32)> {
        let (chunk, row) = self.read_slot(entity)?;
        (chunk.wrapping_sub(1) <= MAX_CHUNKS as u64).then_some((chunk as u32, row))
    }

    /// As [`Self::find`], but for a dead entity the id may be 0, or beyond those of all chunks.
    #[inline(always)]
    pub fn read_slot(&self, entity: Entity) -> Option<(u64, u32)> {
        let word = *self.pages.get(entity.slot())?;
        // Nothing is left above the chunk only if the generations are equal.
        let chunk = (word >> ROW_BITS) ^ generation(entity) << (GENERATION_SHIFT - ROW_BITS);
        Some((chunk, word as u32 & ((1 << ROW_BITS) - 1)))
    }

    /// Returns the slots' [directory](crate::memory::Paged::directory).
    pub fn directory(&self) -> *const *mut u64 {
        self.pages.directory()
    }

    /// Returns where an entity is, without a look at its generation.
    ///
    /// # Safety
    /// The entity is alive, or is none.
    #[inline(always)]
    pub unsafe fn place_of(&self, entity: Entity) -> Place {
        // SAFETY: the caller's promise; slot 0 is there, and names chunk 0.
        Place(unsafe { *self.pages.get_unchecked(entity.slot()) })
    }

    /// Returns the id of the chunk that has the entity in a slot, or 0.
    #[inline(always)]
    pub fn chunk_of(&self, slot: usize) -> u32 {
        self.pages.get(slot).map_or(0, |&word| Place(word).chunk())
    }

    #[inline(always)]
    pub fn prefetch(&self, entity: Entity) {
        self.pages.prefetch(entity.slot());
    }

    pub fn slot_count(&self) -> usize {
        self.pages.slot_count()
    }

    /// Returns the entity that lives in a slot.
    pub fn occupant(&self, slot: usize) -> Option<Entity> {
        let word = *self.pages.get(slot)?;
        (Place(word).chunk() != 0).then(|| handle(word, slot))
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
        Err(too_many_entities())
    }

    /// Makes room for `count` more entities, or as many as the limit allows.
    pub fn reserve(&mut self, count: usize) -> Result {
        let (slots, pages) =
            (self.used.saturating_add(count.min(self.limit - self.live)), self.capacity / PAGE);
        if slots <= self.capacity {
            return Ok(());
        }
        let grown = match pages < GROWTH_PAGES {
            true => GROWTH_PAGES.min(pages * 2),
            false => pages + GROWTH_PAGES,
        };
        self.make_room(slots.div_ceil(PAGE).max(grown).min(MAX_PAGES))
    }

    #[cold]
    fn make_room(&mut self, pages: usize) -> Result {
        self.pages.make_room(pages)?;
        for (words, len) in self.summary.levels(pages) {
            words.make_room(len.saturating_sub(words.len()))?;
        }
        self.capacity = self.capacity.max(pages * PAGE);
        Ok(())
    }

    pub fn capacity(&self) -> usize {
        self.capacity
    }

    /// Whether [`Self::trim_to`] this many slots could give anything back.
    pub fn has_room_beyond(&self, slots: usize) -> bool {
        self.pages.capacity() * PAGE > slots
    }

    /// Gives back the room beyond `slots`, but not what is used or was preallocated.
    pub fn trim_to(&mut self, slots: usize) {
        let pages = slots.div_ceil(PAGE).max(self.pages.headers().len()).max(self.floor);
        self.pages.trim_to(pages);
        self.summary.levels(pages).for_each(|(words, len)| words.trim_to(len));
        self.capacity = self.capacity.min(pages * PAGE);
    }

    /// Moves the cursor to the lowest page with a free slot, which may be a new one.
    #[inline(never)]
    fn seek(&mut self, now: u64) {
        self.cursor = self.summary.lowest(self.cursor).unwrap_or_else(|| {
            let page = self.pages.headers().len();
            // Slot 0 is never free, so that handle 0 is no entity.
            self.pages.push_page(PageBits { free: if page == 0 { !1 } else { !0 } }, now);
            self.summary.fit(page + 1);
            self.summary.set(page, true);
            page
        });
    }

    /// Moves the cursor to a page with a free slot, and returns its first slot.
    #[inline(always)]
    fn open_page(&mut self, now: u64) -> usize {
        if self.pages.headers().get(self.cursor).is_none_or(|page| page.own.free == 0) {
            self.seek(now);
        }
        self.cursor * PAGE
    }

    /// Makes an entity for one row, for which room was reserved.
    #[inline(always)]
    pub fn take_one(&mut self, chunk: u32, row: u32, now: u64) -> Entity {
        let first = self.open_page(now);
        // SAFETY: the cursor is on a page.
        let (bits, words) = unsafe { self.pages.write_page(self.cursor, now) };
        let (at, left) = (bits.free.trailing_zeros() as usize % PAGE, bits.free & (bits.free - 1));
        let word = words[at];
        (bits.free, words[at]) = (left, word | place(chunk, row));
        self.used += 1;
        self.live += 1;
        if left == 0 {
            self.summary.set(self.cursor, false);
        }
        handle(word, first + at)
    }

    /// Makes an entity for each row from `row` on, for which room was reserved.
    pub fn take_many(
        &mut self,
        chunk: u32,
        row: u32,
        mut entities: &mut [MaybeUninit<Entity>],
        now: u64,
    ) {
        self.used += entities.len();
        self.live += entities.len();
        let mut next = place(chunk, row);
        while !entities.is_empty() {
            let first = self.open_page(now);
            // SAFETY: the cursor is on a page.
            let (bits, words) = unsafe { self.pages.write_page(self.cursor, now) };
            let mut free = bits.free;
            while free != 0 && !entities.is_empty() {
                let at = free.trailing_zeros() as usize;
                let run = ((free >> at).trailing_ones() as usize).min(entities.len());
                let taken;
                (taken, entities) = entities.split_at_mut(run);
                for (step, (word, entity)) in words[at..at + run].iter_mut().zip(taken).enumerate()
                {
                    entity.write(handle(*word, first + at + step));
                    *word |= next + step as u64;
                }
                next += run as u64;
                free &= !(low_bits(run) << at);
            }
            bits.free = free;
            if free == 0 {
                self.summary.set(self.cursor, false);
            }
        }
    }

    /// Records that an entity has come to another row.
    ///
    /// # Safety
    /// The entity is alive.
    #[inline(always)]
    pub unsafe fn relocate(&mut self, entity: Entity, chunk: u32, row: u32, now: u64) {
        let word = generation(entity) << GENERATION_SHIFT | place(chunk, row);
        // SAFETY: a live entity has a slot.
        unsafe { self.pages.write_slot(entity.slot(), word, now) };
    }

    /// Records that entities have come to rows of one chunk, in a loop that keeps the index's pointers
    /// in registers.
    ///
    /// # Safety
    /// The entities are alive.
    #[inline(never)]
    pub unsafe fn relocate_all(
        &mut self,
        moves: impl Iterator<Item = (Entity, u32)>,
        chunk: u32,
        now: u64,
    ) {
        for (entity, row) in moves {
            // SAFETY: the caller's promise.
            unsafe { self.relocate(entity, chunk, row, now) };
        }
    }

    /// Ends the lives of entities.
    ///
    /// # Safety
    /// The entities are alive and distinct.
    #[inline(always)]
    pub(super) unsafe fn release(&mut self, mut entities: &[Entity], now: u64) {
        (self.live, self.used) = (self.live - entities.len(), self.used - entities.len());
        // Neighbouring rows mostly share a page, so its bits are gathered before they are stored.
        while let [first, rest @ ..] = entities {
            let (page, mut dead, mut spent) = (first.slot() / PAGE, 0, 0u64);
            // SAFETY: a live entity has a slot.
            let (bits, words) = unsafe { self.pages.write_page(page, now) };
            let mut end_life = |entity: Entity, at: usize| {
                let is_spent;
                (words[at], is_spent) =
                    (generation(entity) << GENERATION_SHIFT).overflowing_add(1 << GENERATION_SHIFT);
                dead |= 1 << at;
                if is_spent {
                    spent |= retire(at, &mut self.used);
                }
            };
            end_life(*first, first.slot() % PAGE);
            let places = rest.iter().map(|&entity| (entity, entity.slot() ^ (page * PAGE)));
            let on_page = places.take_while(|&(_, at)| at < PAGE);
            entities = &rest[on_page.inspect(|&(entity, at)| end_life(entity, at)).count()..];
            let (was_full, freed) = (bits.free == 0, dead & !spent);
            bits.free |= freed;
            if was_full {
                self.summary.set(page, freed != 0);
                self.cursor = self.cursor.min(page);
            }
        }
    }

    /// Returns the slots that the next entities will get, in order and without end.
    pub fn upcoming(&self) -> impl Iterator<Item = usize> {
        let headers = self.pages.headers();
        let has_free = |page: usize| headers.get(page).is_none_or(|own| own.own.free != 0);
        let mut next = self.cursor.min(headers.len());
        let pages = core::iter::repeat_with(move || {
            let page =
                if has_free(next) { next } else { self.summary.first_from(next, headers.len()) };
            next = page + 1;
            page
        });
        pages.flat_map(|page| {
            bits_of(headers.get(page).map_or(!0, |own| own.own.free))
                .map(move |bit| page * PAGE + bit)
        })
    }

    /// Returns those of some slots of a page whose entities do not live in another index.
    pub fn absent_from(&self, other: &Self, page: usize, slots: u64) -> u64 {
        let stamp = |own: &Self| own.pages.headers().get(page).map(|header| header.stamp);
        let differs =
            |&bit: &usize| self.occupant(page * PAGE + bit) != other.occupant(page * PAGE + bit);
        let doubted = if stamp(self) == stamp(other) { 0 } else { slots };
        bits_of(doubted).filter(differs).fold(0, |word, bit| word | 1 << bit)
    }

    /// Makes room for [`Self::mirror`].
    pub fn reserve_like(&mut self, source: &Self) -> Result {
        if source.slot_count() <= self.capacity {
            Ok(())
        } else {
            self.make_room(source.pages.headers().len())
        }
    }

    /// Becomes equal to `source`.
    pub fn mirror(&mut self, source: &Self) {
        let pages = source.pages.headers().len();
        self.summary.fit(pages.max(self.pages.headers().len()));
        self.pages.mirror(&source.pages, |page, old, new| {
            let [had_free, has_free] =
                [old, new].map(|bits| bits.is_some_and(|bits| bits.free != 0));
            if had_free != has_free {
                self.summary.set(page, has_free);
            }
        });
        self.summary.fit(pages);
        (self.cursor, self.used, self.live) = (source.cursor, source.used, source.live);
    }

    fn dead_slots(&self) -> impl Iterator<Item = (usize, u64)> {
        let dead = (1..self.slot_count()).filter(|&slot| self.occupant(slot).is_none());
        dead.filter_map(|slot| Some((slot, *self.pages.get(slot)?)))
    }

    /// Hashes what decides the handles to come, beside who is alive: the generation of each dead
    /// slot, and which are retired. A slot that was never used counts as none.
    pub fn hash_of_dead_slots(&self) -> u64 {
        self.dead_slots().fold(0, |sum, (slot, word)| {
            let retired = !self.pages.headers()[slot / PAGE].own.free >> (slot % PAGE) & 1;
            match word | retired {
                0 => sum,
                state => sum.wrapping_add(fold(0, slot as u64, state)),
            }
        })
    }

    /// Whether the bitmaps and counts agree with the slots.
    pub fn is_consistent(&self) -> bool {
        let (headers, [low, high]) = (self.pages.headers(), &self.summary.0);
        let bit = |words: &[u64], at: usize| words[at / 64] >> (at % 64) & 1 != 0;
        let free: usize = headers.iter().map(|page| page.own.free.count_ones() as usize).sum();
        let pages_agree = headers.iter().enumerate().all(|(at, page)| {
            bit(low, at) == (page.own.free != 0)
                && (page.own.free == 0 || at >= self.cursor)
                && bits_of(page.own.free).all(|slot| self.occupant(at * PAGE + slot).is_none())
        });
        pages_agree
            && low.iter().enumerate().all(|(at, &word)| bit(high, at) == (word != 0))
            && self.dead_slots().all(|(_, word)| word << (64 - GENERATION_SHIFT) == 0)
            && self.used + free == self.slot_count()
            && self.live + self.dead_slots().count() + 1 == self.slot_count()
    }
}
