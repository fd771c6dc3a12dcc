//! Arrays that grow without copying much of what they hold, so that no one call pays for their whole size.

use super::{Alloc, Grow, Vec};
use crate::diag::{Error, Result};
use core::alloc::Layout;
use core::ptr::{NonNull, null_mut};
use core::sync::atomic::{AtomicPtr, Ordering};

/// The items that one entry of a directory leads to. They lie back to back.
const BLOCK: usize = 1 << 15;
/// An array doubles until it has room for this many items, which for the index is a megabyte.
pub const DOUBLES_TO: usize = 1 << 17;

/// One allocation: a whole number of blocks, or in a small array a part of the first.
struct Extent<T> {
    base: NonNull<T>,
    items: usize,
}

/// An array of plain items. It [doubles](DOUBLES_TO) while it is small, and then only gains blocks.
pub struct Paged<T: Copy> {
    /// The items, while they all lie in one extent.
    whole: Option<NonNull<T>>,
    /// For each block, where item 0 would lie if the whole array were laid out around it.
    directory: Vec<*mut T>,
    len: usize,
    capacity: usize,
    extents: Vec<Extent<T>>,
}

impl<T: Copy> Paged<T> {
    pub fn new(alloc: Alloc) -> Self {
        let (directory, extents) = (Vec::new_in(alloc), Vec::new_in(alloc));
        Self { whole: None, directory, len: 0, capacity: 0, extents }
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.len
    }

    /// Returns where each block's item 0 would lie, for `ingot/table.h`, which knows [`BLOCK`] too.
    pub fn directory(&self) -> *const *mut T {
        self.directory.as_ptr()
    }

    /// The address of an item. The other items of its block, within the capacity, follow it.
    ///
    /// # Safety
    /// `at` is below the capacity.
    #[inline(always)]
    pub unsafe fn in_block(&self, at: usize) -> *mut T {
        // SAFETY: the caller's promise, so the directory has the block.
        unsafe { self.directory.get_unchecked(at / BLOCK) }.wrapping_add(at)
    }

    /// [`Self::in_block`], for a caller that waits for the item. A read of the directory must first wait
    /// for `at`, which adds a tenth to an add or a get; so one extent is reached without it.
    ///
    /// # Safety
    /// `at` is below the capacity.
    #[inline(always)]
    pub unsafe fn item(&self, at: usize) -> *mut T {
        // SAFETY: the caller's promise.
        unsafe { self.whole.map_or_else(|| self.in_block(at), |items| items.as_ptr().add(at)) }
    }

    #[inline(always)]
    pub fn get(&self, at: usize) -> Option<&T> {
        // SAFETY: the items below the length have been written.
        (at < self.len).then(|| unsafe { &*self.item(at) })
    }

    /// Asks for an item ahead of its use, if there is one.
    #[inline(always)]
    pub fn prefetch(&self, at: usize) {
        if at < self.len {
            // SAFETY: the length is within the capacity.
            super::prefetch(unsafe { self.in_block(at) });
        }
    }

    /// Makes room for this many items in all.
    pub fn make_room(&mut self, items: usize) -> Result {
        if items <= self.capacity {
            Ok(())
        } else if self.capacity < DOUBLES_TO {
            self.move_from(0, items.max(DOUBLES_TO.min(self.capacity * 2)))
        } else {
            self.move_from(self.extents.len(), items)
        }
    }

    /// Gives back the room beyond `items`, if the memory to move into can be had.
    pub fn trim_to(&mut self, items: usize) {
        let (items, mut start) = (items.max(self.len), 0);
        if Self::rounded(items) < self.capacity {
            let fits = |extent: &&Extent<T>| {
                start += extent.items;
                start <= Self::rounded(items)
            };
            let kept = self.extents.iter().take_while(fits).count();
            let _ = self.move_from(kept, items);
            self.directory.trim();
            self.extents.trim();
        }
    }

    fn rounded(items: usize) -> usize {
        items.next_multiple_of(if items > BLOCK { BLOCK } else { 8 })
    }

    /// Replaces the extents from the `first` on by one, so that there is room for `items` in all.
    #[cold]
    fn move_from(&mut self, first: usize, items: usize) -> Result {
        let start: usize = self.extents[..first].iter().map(|extent| extent.items).sum();
        let end = Self::rounded(items.min(isize::MAX as usize));
        let mut extent: Option<Extent<T>> = None;
        if end > start {
            let layout = Layout::array::<T>(end - start).map_err(|_| Error::OUT_OF_MEMORY)?;
            self.extents.make_room(1)?;
            let (alloc, missing) = (
                *self.extents.allocator(),
                end.div_ceil(BLOCK).saturating_sub(self.directory.len()),
            );
            let base = alloc.take(layout)?;
            // SAFETY: nothing has kept the block.
            let give_back = |_: &Error| unsafe { alloc.give(base, layout) };
            self.directory.make_room(missing).inspect_err(give_back)?;
            for at in (start..self.len).step_by(BLOCK) {
                // SAFETY: both have room for this block's items, which are below the length.
                unsafe {
                    base.cast::<T>()
                        .add(at - start)
                        .as_ptr()
                        .copy_from_nonoverlapping(self.in_block(at), BLOCK.min(self.len - at))
                };
            }
            extent = Some(Extent { base: base.cast(), items: end - start });
        }
        // SAFETY: the items were copied, and the directory is rewritten next.
        unsafe { self.free_from(first) };
        self.directory.truncate(start.div_ceil(BLOCK));
        if let Some(extent) = extent {
            (start..end).step_by(BLOCK).for_each(|_| {
                self.directory.push_reserved(extent.base.as_ptr().wrapping_sub(start))
            });
            self.extents.push_reserved(extent);
        }
        self.whole = match &self.extents[..] {
            [only] => Some(only.base),
            _ => None,
        };
        self.capacity = end.max(start);
        Ok(())
    }

    /// Frees the extents from the `first` on.
    ///
    /// # Safety
    /// No item is read through the directory until its entries for them have been replaced.
    unsafe fn free_from(&mut self, first: usize) {
        let alloc = *self.extents.allocator();
        for &Extent { base, items } in &self.extents[first..] {
            // SAFETY: `move_from` allocated it with this layout; and the caller's promise.
            unsafe { alloc.give(base.cast(), Layout::array::<T>(items).unwrap_unchecked()) };
        }
        self.extents.truncate(first);
    }

    /// Sets the length, within the room that was made. New items get `fill`.
    pub fn resize(&mut self, len: usize, fill: T) {
        assert!(len <= self.capacity, "no room was made");
        while self.len < len {
            let count = (BLOCK - self.len % BLOCK).min(len - self.len);
            // SAFETY: these items lie in one block, below the capacity.
            unsafe {
                let first = self.in_block(self.len);
                (0..count).for_each(|at| first.add(at).write(fill));
            }
            self.len += count;
        }
        self.len = len;
    }

    /// Appends an item for which room was made.
    pub fn push_reserved(&mut self, item: T) {
        self.resize(self.len + 1, item);
    }

    pub fn pop(&mut self) -> Option<T> {
        let last = *self.get(self.len.checked_sub(1)?)?;
        self.len -= 1;
        Some(last)
    }

    /// Takes some items from another array, and grows to their end. They begin within the length.
    pub fn copy_from(&mut self, source: &Self, items: core::ops::Range<usize>) {
        assert!(
            items.start <= self.len && items.end <= self.capacity.min(source.len),
            "no room was made"
        );
        let mut at = items.start;
        while at < items.end {
            let count = (BLOCK - at % BLOCK).min(items.end - at);
            // SAFETY: these items lie in one block of each, which has room for them.
            unsafe { self.in_block(at).copy_from_nonoverlapping(source.in_block(at), count) };
            at += count;
        }
        self.len = self.len.max(items.end);
    }
}

impl<T: Copy> Drop for Paged<T> {
    fn drop(&mut self) {
        // SAFETY: the array is not used again.
        unsafe { self.free_from(0) };
    }
}

/// The first segment of a [`Segmented`] array; each later one is twice the one before.
const FIRST_SEGMENT: usize = 16;
/// Enough for every component's id.
const SEGMENTS: usize = 17;

/// An array, by component id, whose items never move. Any thread may read it while one grows it.
pub struct Segmented<T> {
    segments: [AtomicPtr<T>; SEGMENTS],
    alloc: Alloc,
}

/// The segment that an item lies in, and its place there.
#[inline(always)]
fn locate(at: usize) -> (usize, usize) {
    let segment = (at / FIRST_SEGMENT + 1).ilog2() as usize;
    (segment, at + FIRST_SEGMENT - (FIRST_SEGMENT << segment))
}

impl<T: Default> Segmented<T> {
    pub fn new(alloc: Alloc) -> Self {
        Self { segments: core::array::from_fn(|_| AtomicPtr::new(null_mut())), alloc }
    }

    /// Returns `None` for an item that nothing has asked [`Self::open`] for, or one near it.
    #[inline]
    pub fn get(&self, at: usize) -> Option<&T> {
        let (segment, place) = locate(at);
        let items = NonNull::new(self.segments.get(segment)?.load(Ordering::Acquire))?;
        // SAFETY: a segment is published whole, and has this place.
        Some(unsafe { items.add(place).as_ref() })
    }

    /// Returns an item, which at first is the default. One thread at a time may call this.
    pub fn open(&self, at: usize) -> Result<&T> {
        if self.get(at).is_none() {
            let segment = locate(at).0;
            let items = self.alloc.take(Self::layout(segment))?.cast::<T>();
            // SAFETY: the block has room for that many.
            (0..FIRST_SEGMENT << segment)
                .for_each(|place| unsafe { items.add(place).write(T::default()) });
            self.segments[segment].store(items.as_ptr(), Ordering::Release);
        }
        self.get(at).ok_or(Error::OUT_OF_MEMORY)
    }
}

impl<T> Segmented<T> {
    fn layout(segment: usize) -> Layout {
        const { assert!(!core::mem::needs_drop::<T>()) };
        Layout::array::<T>(FIRST_SEGMENT << segment).expect("at most 2^20 small items")
    }
}

impl<T> Drop for Segmented<T> {
    fn drop(&mut self) {
        for (segment, items) in self.segments.iter_mut().enumerate() {
            if let Some(items) = NonNull::new(*items.get_mut()) {
                // SAFETY: `open` allocated it with this layout.
                unsafe { self.alloc.give(items.cast(), Self::layout(segment)) };
            }
        }
    }
}
