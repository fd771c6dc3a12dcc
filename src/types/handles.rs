//! Finding and replacing the entity handles in a value, through containers too.

use super::{Fields, Form, Type};
use core::ops::Range;

/// One walk over the handles in a value.
struct HandleWalk<'a> {
    /// Only the handles that lie wholly at these addresses are visited.
    window: Range<usize>,
    /// Whether containers are updated, and not only read.
    writes: bool,
    /// Only the handles that have all of these bits are visited.
    bits: u64,
    visit: &'a mut dyn FnMut(*mut u64),
}

impl HandleWalk<'_> {
    /// # Safety
    /// What lies in the window is part of a live value of the fields, at `value`.
    unsafe fn fields(&mut self, fields: &Fields, value: *mut u8) {
        for run in fields.runs.handles.iter() {
            // SAFETY: the caller's promise.
            unsafe { self.values(run.of, value.wrapping_add(run.offset), run.count) };
        }
    }

    /// # Safety
    /// What lies in the window is part of `count` live values of the type, which holds handles.
    #[inline(always)]
    unsafe fn values(&mut self, of: Type, values: *mut u8, count: usize) {
        let Some(form) = of.form() else {
            for handle in (0..count).map(|at| values.cast::<u64>().wrapping_add(at)) {
                // SAFETY: the caller's promise.
                if self.holds(handle.cast(), size_of::<u64>())
                    && unsafe { handle.read_unaligned() } & self.bits == self.bits
                {
                    (self.visit)(handle);
                }
            }
            return;
        };
        for at in 0..count {
            // SAFETY: the caller's promise.
            unsafe { self.nested(form, values.wrapping_add(at * of.size()), of.size()) };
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
                    let (writes, bits) = (self.writes, self.bits);
                    let mut inner =
                        HandleWalk { window: 0..usize::MAX, writes, bits, visit: self.visit };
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

impl Fields {
    /// Calls `visit` with each placeholder in the part `bytes` of a value.
    ///
    /// # Safety
    /// `part` points to those bytes of a live value of these fields.
    pub unsafe fn each_placeholder(
        &self,
        part: *const u8,
        bytes: Range<usize>,
        visit: &mut dyn FnMut(u64),
    ) {
        let window = part.addr()..part.addr() + bytes.len();
        // SAFETY: the caller's promise; the walk gives only handles that lie in the part.
        unsafe {
            let visit = &mut |handle: *mut u64| visit(handle.read_unaligned());
            HandleWalk { window, writes: false, bits: 1 << 63, visit }
                .fields(self, part.cast_mut().wrapping_sub(bytes.start));
        }
    }

    /// Replaces each handle in the part `bytes` of a value.
    ///
    /// # Safety
    /// `part` points to those bytes of a live value of these fields, which nothing else uses.
    pub unsafe fn map_handles(&self, part: *mut u8, bytes: Range<usize>, map: &dyn Fn(u64) -> u64) {
        let window = part.addr()..part.addr() + bytes.len();
        // SAFETY: the caller's promise; the walk gives only handles that lie in the part.
        unsafe {
            let visit =
                &mut |handle: *mut u64| handle.write_unaligned(map(handle.read_unaligned()));
            HandleWalk { window, writes: true, bits: 0, visit }
                .fields(self, part.wrapping_sub(bytes.start));
        }
    }
}
