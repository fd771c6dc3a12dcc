//! A value as a stream of the bytes that count, and hashing and comparing by that.
//!
//! The stream has the data in the order of the fields, without padding. A container is its items
//! and then their number. So it is the same on platforms that lay the type out differently, and two
//! values are equal exactly if their streams are.

use super::runs::Run;
use super::{Fields, Form, Type};
use crate::memory::{Hasher, hash_bytes};
use core::mem::MaybeUninit;
use core::slice::from_raw_parts;

type Sink<'a> = &'a mut dyn FnMut(&[u8]);

/// How much of two containers' streams is compared in one pass over them.
const WINDOW: usize = 8192;

/// # Safety
/// `values` are `count` live values of the type.
unsafe fn stream_values(of: Type, values: *const u8, count: usize, sink: Sink<'_>) {
    let each = (0..count).map(|at| values.wrapping_add(at * of.size()));
    // SAFETY: the caller's promise; runs lie within a value, and a container gives live items.
    unsafe {
        match of.form() {
            Some(Form::Struct(fields)) if !of.contents().is_dense() => {
                each.for_each(|value| fields.stream(value, sink))
            }
            Some(&Form::Container { item, ref functions }) => each.for_each(|value| {
                let mut total = 0u64;
                functions.read_items(value, &mut |items, count| {
                    total += count as u64;
                    stream_values(item, items, count, sink);
                });
                sink(&total.to_le_bytes());
            }),
            _ => sink(from_raw_parts(values, count * of.size())),
        }
    }
}

/// Streams one value, and gives `visit` the parts that fall in the window from `start` on, each
/// with its place there. Returns the length of the whole stream.
///
/// # Safety
/// `value` is a live value of the type.
unsafe fn stream_window(
    of: Type,
    value: *const u8,
    start: usize,
    visit: &mut dyn FnMut(usize, &[u8]),
) -> usize {
    let mut len = 0;
    let mut clip = |bytes: &[u8]| {
        let (first, end) = (len.max(start), (len + bytes.len()).min(start + WINDOW));
        if first < end {
            visit(first - start, &bytes[first - len..end - len]);
        }
        len += bytes.len();
    };
    // SAFETY: the caller's promise.
    unsafe { stream_values(of, value, 1, &mut clip) };
    len
}

/// A container pushes its items, which may be temporaries, so two cannot be walked side by side.
/// This copies a window of one's stream to the stack, and compares the other's with that.
///
/// # Safety
/// Both are live values of the type.
#[inline(never)]
unsafe fn streams_equal(of: Type, a: *const u8, b: *const u8) -> bool {
    let mut window = [MaybeUninit::<u8>::uninit(); WINDOW];
    for start in (0..).step_by(WINDOW) {
        let (mut filled, mut equal) = (0, true);
        // SAFETY: the caller's promise; the window is written from its start, up to `filled`.
        let (own, other) = unsafe {
            let own = stream_window(of, a, start, &mut |at, bytes| {
                filled = at + bytes.len();
                window[at..filled].write_copy_of_slice(bytes);
            });
            let known = window[..filled].assume_init_ref();
            let compare = &mut |at, bytes: &[u8]| {
                equal &= known.get(at..at + bytes.len()) == Some(bytes);
            };
            (own, stream_window(of, b, start, compare))
        };
        if !equal || own != other || own <= start + WINDOW {
            return equal && own == other;
        }
    }
    unreachable!()
}

impl Fields {
    /// # Safety
    /// `value` is a live value of these fields.
    unsafe fn stream(&self, value: *const u8, sink: Sink<'_>) {
        for run in self.runs.data.iter() {
            // SAFETY: the caller's promise; runs lie within a value.
            unsafe { stream_values(run.of, value.add(run.offset), run.count, sink) };
        }
    }

    /// Takes a value into a hash. For a dense one that is [`hash_bytes`] of its bytes.
    ///
    /// # Safety
    /// `value` is a live value of these fields.
    #[inline]
    pub unsafe fn hash(&self, state: u64, value: *const u8) -> u64 {
        // SAFETY: the caller's promise.
        unsafe {
            match self.runs.data[..] {
                [Run { offset, count, of: Type::BuiltIn(_) }] => {
                    hash_bytes(state, from_raw_parts(value.add(offset), count))
                }
                _ => self.hash_stream(state, value),
            }
        }
    }

    /// # Safety
    /// As [`Self::hash`].
    #[inline(never)]
    unsafe fn hash_stream(&self, state: u64, value: *const u8) -> u64 {
        let mut hasher = Hasher::new(state);
        // SAFETY: the caller's promise.
        unsafe { self.stream(value, &mut |bytes| hasher.write(bytes)) };
        if self.contents.containers {
            hasher.write(&hasher.written().to_le_bytes());
        }
        hasher.finish()
    }

    /// # Safety
    /// Both are live values of these fields.
    pub unsafe fn equals(&self, a: *const u8, b: *const u8) -> bool {
        self.runs.data.iter().all(|run| {
            let mut offsets = run.bytes().step_by(run.of.size());
            // SAFETY: the caller's promise; runs lie within a value.
            unsafe {
                match run.of.form() {
                    None => {
                        from_raw_parts(a.add(run.offset), run.count)
                            == from_raw_parts(b.add(run.offset), run.count)
                    }
                    Some(Form::Struct(inner)) => {
                        offsets.all(|at| inner.equals(a.add(at), b.add(at)))
                    }
                    Some(_) => offsets.all(|at| streams_equal(run.of, a.add(at), b.add(at))),
                }
            }
        })
    }
}
