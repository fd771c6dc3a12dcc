//! Finding and replacing the entity handles in a value, through containers too.

use super::{Fields, Form, Type, TypeId};
use core::mem::MaybeUninit;
use core::ops::Range;

/// Which words a walk visits.
#[derive(Clone, Copy, PartialEq)]
pub enum Words {
    Handles,
    Placeholders,
    /// Words with a placeholder's top bit, in bytes that [may hide](super::Contents::may_hide_handles)
    /// a handle. Only one that is exactly a placeholder which is good now may be taken for one.
    Unnamed,
}

/// One walk over some words in a value.
struct Walk<'a> {
    words: Words,
    /// Where the value begins, and the addresses of the part of it that is there.
    origin: usize,
    window: Range<usize>,
    /// Whether containers are updated, and not only read.
    writes: bool,
    visit: &'a mut dyn FnMut(*mut u64),
}

impl Walk<'_> {
    /// # Safety
    /// What lies in the window is part of a live value of the fields, at `value`.
    unsafe fn fields(&mut self, fields: &Fields, value: *mut u8) {
        for run in fields.runs.handles.iter() {
            // SAFETY: the caller's promise.
            unsafe { self.values(run.of, value.wrapping_add(run.offset), run.count) };
        }
    }

    /// # Safety
    /// What lies in the window is part of `count` live values of the type.
    #[inline(always)]
    unsafe fn values(&mut self, of: Type, values: *mut u8, count: usize) {
        let (contents, unnamed) = (of.contents(), self.words == Words::Unnamed);
        let bits = if self.words == Words::Handles { 0 } else { 1 << 63 };
        // SAFETY: the caller's promise. Bytes and opaque fields may never have been written, so they
        // are read in a way that the compiler can assume nothing of.
        unsafe {
            match of.form() {
                None if of.id() == TypeId::ENTITY && !unnamed => {
                    for handle in (0..count).map(|at| values.cast::<u64>().wrapping_add(at)) {
                        if self.holds(handle.cast(), size_of::<u64>())
                            && handle.read_unaligned() & bits == bits
                        {
                            (self.visit)(handle);
                        }
                    }
                }
                None if of.id() != TypeId::ENTITY && unnamed => {
                    let first = self.origin.wrapping_sub(values.addr()) % align_of::<u64>();
                    for at in (first..count.saturating_sub(7)).step_by(align_of::<u64>()) {
                        let word = values.wrapping_add(at);
                        if self.holds(word, size_of::<u64>())
                            && read_word(word.cast()) & bits == bits
                        {
                            (self.visit)(word.cast());
                        }
                    }
                }
                Some(form)
                    if if unnamed { contents.may_hide_handles } else { contents.handles } =>
                {
                    (0..count).for_each(|at| {
                        self.nested(form, values.wrapping_add(at * of.size()), of.size())
                    })
                }
                _ => (),
            }
        }
    }

    /// # Safety
    /// As [`Self::values`], for one value of `size` bytes.
    #[inline(never)]
    unsafe fn nested(&mut self, form: &Form, value: *mut u8, size: usize) {
        // SAFETY: the caller's promise; a container gives live items.
        unsafe {
            match *form {
                Form::Struct(ref fields) => self.fields(fields, value),
                Form::Container { item, ref functions } if self.holds(value, size) => {
                    let (words, writes) = (self.words, self.writes);
                    let mut inner =
                        Walk { words, origin: 0, window: 0..usize::MAX, writes, visit: self.visit };
                    let visit = &mut |items, count| inner.values(item, items, count);
                    if writes {
                        functions.update_items(value, visit)
                    } else {
                        functions.read_items(value, visit)
                    }
                }
                _ => (),
            }
        }
    }

    #[inline(always)]
    fn holds(&self, at: *mut u8, size: usize) -> bool {
        self.window.contains(&at.addr()) && size <= self.window.end - at.addr()
    }
}

/// Reads a word that may be padding, which no plain read may do in Rust.
///
/// # Safety
/// The word can be read. It may have any alignment.
#[inline(always)]
unsafe fn read_word(word: *const u64) -> u64 {
    // SAFETY: the caller's promise.
    let mut copy = unsafe { word.cast::<MaybeUninit<u64>>().read_unaligned() };
    let place = copy.as_mut_ptr();
    #[cfg(any(
        target_arch = "x86",
        target_arch = "x86_64",
        target_arch = "arm",
        target_arch = "aarch64",
        target_arch = "riscv64"
    ))]
    // SAFETY: it does nothing, but the compiler must take it that it wrote the copy.
    unsafe {
        core::arch::asm!("/* {} */", in(reg) place, options(nostack, preserves_flags))
    };
    // SAFETY: any bits are a word. On a target without assembly, only that the read is volatile keeps
    // the compiler from assuming anything of padding.
    unsafe { place.read_volatile() }
}

impl Fields {
    /// # Safety
    /// `part` points to the `bytes` of a live value of these fields.
    #[inline(always)]
    unsafe fn walk(
        &self,
        (part, bytes): (*mut u8, Range<usize>),
        words: Words,
        writes: bool,
        visit: &mut dyn FnMut(*mut u64),
    ) {
        let (value, window) =
            (part.wrapping_sub(bytes.start), part.addr()..part.addr() + bytes.len());
        // SAFETY: the caller's promise.
        unsafe { Walk { words, origin: value.addr(), window, writes, visit }.fields(self, value) };
    }

    /// Calls `visit` with each such word in the part `bytes` of a value.
    ///
    /// # Safety
    /// `part` points to those bytes of a live value of these fields.
    pub unsafe fn each_word(
        &self,
        part: *const u8,
        bytes: Range<usize>,
        words: Words,
        visit: &mut dyn FnMut(u64),
    ) {
        // SAFETY: the caller's promise; the walk gives only words that lie in the part.
        unsafe {
            self.walk((part.cast_mut(), bytes), words, false, &mut |word| visit(read_word(word)))
        };
    }

    /// [`Self::each_word`], for the placeholders among the handles.
    ///
    /// # Safety
    /// `part` points to the `bytes` of a live value of these fields.
    pub unsafe fn each_placeholder(
        &self,
        part: *const u8,
        bytes: Range<usize>,
        visit: &mut dyn FnMut(u64),
    ) {
        // SAFETY: the caller's promise.
        unsafe { self.each_word(part, bytes, Words::Placeholders, visit) };
    }

    /// Replaces each such word in the part `bytes` of a value, where `map` gives another.
    ///
    /// # Safety
    /// `part` points to those bytes of a live value of these fields, which nothing else uses.
    pub unsafe fn map_words(
        &self,
        part: *mut u8,
        bytes: Range<usize>,
        words: Words,
        map: &dyn Fn(u64) -> Option<u64>,
    ) {
        // SAFETY: the caller's promise; the walk gives only words that lie in the part.
        unsafe {
            let replace = &mut |word: *mut u64| {
                map(read_word(word)).into_iter().for_each(|new| word.write_unaligned(new))
            };
            self.walk((part, bytes), words, true, replace);
        }
    }
}
