//! Blocks of any size, in size classes that keep what is freed until they are trimmed.
//!
//! This is why a frame in a steady state does not call the host's allocator. Only the owner uses it.

use super::{Alloc, Grow, LINE, PAGE, Part, Ref, Slice, Vec, set_poisoned};
use crate::diag::{Error, Result};
use core::alloc::Layout;
use core::ptr::{NonNull, null_mut};

const FIRST_SLAB_BYTES: usize = 256;
const SLAB_BYTES: usize = 64 << 10;

struct Class {
    /// Each free block begins with the address of the next.
    free: *mut u8,
    /// How many slabs the class has; each is twice the last.
    slabs: u32,
}

struct Slab {
    base: NonNull<u8>,
    layout: Layout,
    class: usize,
    block: usize,
    /// Counted only while trimming.
    free_bytes: usize,
}

struct State {
    classes: Vec<Class>,
    slabs: Vec<Slab>,
}

pub struct Classes(Part<State>);

/// The class and its block size: steps of 16 bytes up to 64, then four for each doubling. Rounding
/// a multiple of the alignment up to a step leaves a multiple of it. Blocks aligned to more than a
/// cache line have classes of their own.
#[inline]
fn classify(layout: Layout) -> (usize, usize) {
    let last = layout.pad_to_align().size().max(1) - 1;
    let shift = (last | 64).ilog2() as usize - 2;
    let step = last >> shift;
    (((shift - 4) * 4 + step) * 2 + usize::from(layout.align() > LINE), (step + 1) << shift)
}

impl Class {
    /// # Safety
    /// `block` is an unused block of this class, `bytes` long.
    #[inline]
    unsafe fn push(&mut self, block: *mut u8, bytes: usize) {
        set_poisoned(block, size_of::<usize>(), false);
        // SAFETY: every block has room and alignment for a pointer.
        unsafe { block.cast::<*mut u8>().write(self.free) };
        set_poisoned(block, bytes, true);
        self.free = block;
    }
}

/// # Safety
/// `block` is in a free list.
#[inline]
unsafe fn next_free(block: *mut u8) -> *mut u8 {
    set_poisoned(block, size_of::<usize>(), false);
    // SAFETY: `Class::push` wrote it.
    let next = unsafe { block.cast::<*mut u8>().read() };
    set_poisoned(block, size_of::<usize>(), true);
    next
}

impl State {
    #[cold]
    fn refill(&mut self, class: usize, block: usize) -> Result {
        self.classes.room((class + 1).saturating_sub(self.classes.len()))?;
        while self.classes.len() <= class {
            self.classes.put(Class { free: null_mut(), slabs: 0 });
        }
        let list = &mut self.classes[class];
        let blocks =
            ((FIRST_SLAB_BYTES / block).max(1) << list.slabs.min(8)).min(SLAB_BYTES / block).max(1);
        let align = if class % 2 == 1 { PAGE } else { LINE };
        let layout =
            Layout::from_size_align(blocks * block, align).map_err(|_| Error::OUT_OF_MEMORY)?;
        self.slabs.room(1)?;
        let base = self.slabs.allocator().take(layout)?;
        self.slabs.put(Slab { base, layout, class, block, free_bytes: 0 });
        list.slabs += 1;
        // SAFETY: the blocks lie within the new slab.
        (0..blocks).rev().for_each(|at| unsafe { list.push(base.as_ptr().add(at * block), block) });
        Ok(())
    }

    fn slab_of(slabs: &mut [Slab], block: *mut u8) -> &mut Slab {
        let after = slabs.partition_point(|slab| slab.base.as_ptr() <= block);
        &mut slabs[after - 1]
    }
}

impl Classes {
    pub fn new(alloc: Alloc) -> Self {
        Self(Part::new(State { classes: Vec::new_in(alloc), slabs: Vec::new_in(alloc) }))
    }

    pub fn take(&self, layout: Layout) -> Result<NonNull<u8>> {
        debug_assert!(layout.align() <= PAGE);
        let (class, bytes) = classify(layout);
        let mut state = self.0.write();
        if state.classes.get(class).is_none_or(|class| class.free.is_null()) {
            state.refill(class, bytes)?;
        }
        let class = &mut state.classes[class];
        let block = class.free;
        // SAFETY: the list is not empty, so its head is a free block.
        unsafe {
            class.free = next_free(block);
            set_poisoned(block, layout.size(), false);
            Ok(NonNull::new_unchecked(block))
        }
    }

    /// # Safety
    /// `block` came from [`Self::take`] with this layout, and is no longer used.
    pub unsafe fn give(&self, block: NonNull<u8>, layout: Layout) {
        let (class, bytes) = classify(layout);
        // SAFETY: the caller's promise.
        unsafe { self.0.write().classes[class].push(block.as_ptr(), bytes) };
    }

    pub fn boxed<T>(&self, value: T) -> Result<Ref<T>> {
        let block = self.take(Layout::new::<T>())?.cast();
        // SAFETY: the block is fresh, has the layout of a `T`, and stays until `unbox`.
        unsafe {
            block.write(value);
            Ok(Ref::new(block))
        }
    }

    pub fn array<T>(&self, len: usize, mut item: impl FnMut(usize) -> T) -> Result<Slice<T>> {
        let block =
            self.take(Layout::array::<T>(len).map_err(|_| Error::OUT_OF_MEMORY)?)?.cast::<T>();
        // SAFETY: the block is fresh, has room for `len` items, and stays until `unbox`.
        unsafe {
            (0..len).for_each(|at| block.add(at).write(item(at)));
            Ok(Ref::new(NonNull::slice_from_raw_parts(block, len)))
        }
    }

    /// # Safety
    /// `object` came from [`Self::boxed`] or [`Self::array`], and is no longer used.
    pub unsafe fn unbox<T: ?Sized>(&self, object: Ref<T>) {
        let layout = Layout::for_value::<T>(&object);
        // SAFETY: the caller's promise.
        unsafe {
            object.as_ptr().drop_in_place();
            self.give(object.raw().cast(), layout);
        }
    }

    /// Gives back the slabs in which no block is used.
    #[cold]
    pub fn trim(&self) {
        let State { classes, slabs } = &mut *self.0.write();
        super::sort(slabs, &|a, b| a.base < b.base);
        slabs.iter_mut().for_each(|slab| slab.free_bytes = 0);
        let alloc = *slabs.allocator();
        // SAFETY: the lists hold free blocks, each is read before it is linked anew, and a slab is
        // freed only after its blocks have left them.
        unsafe {
            for class in classes.iter_mut() {
                let mut block = class.free;
                while !block.is_null() {
                    let slab = State::slab_of(slabs, block);
                    slab.free_bytes += slab.block;
                    block = next_free(block);
                }
                block = core::mem::replace(&mut class.free, null_mut());
                while !block.is_null() {
                    let (slab, next) = (State::slab_of(slabs, block), next_free(block));
                    if slab.free_bytes < slab.layout.size() {
                        class.push(block, slab.block);
                    }
                    block = next;
                }
            }
            slabs.retain(|slab| {
                let used = slab.free_bytes < slab.layout.size();
                if !used {
                    classes[slab.class].slabs -= 1;
                    set_poisoned(slab.base.as_ptr(), slab.layout.size(), false);
                    alloc.give(slab.base, slab.layout);
                }
                used
            });
        }
        if slabs.is_empty() {
            classes.clear();
            classes.trim();
        }
        slabs.trim();
    }
}

impl Drop for Classes {
    fn drop(&mut self) {
        // Debug builds free only what was given back, so that a leaked block shows.
        if cfg!(debug_assertions) {
            return self.trim();
        }
        let state = self.0.read();
        for slab in state.slabs.iter() {
            set_poisoned(slab.base.as_ptr(), slab.layout.size(), false);
            // SAFETY: the pool's users are gone, and `refill` made the slab with this layout.
            unsafe { state.slabs.allocator().give(slab.base, slab.layout) };
        }
    }
}
