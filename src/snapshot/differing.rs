//! Finds the rows in which two columns' bytes differ, where few do.
//!
//! The comparison runs at the speed of memory only while it takes no branch that depends on the bytes.
//! So one loop marks the blocks that differ, and another then looks into those.

use crate::memory::prefetch;
use crate::storage::{Entity, bits_of};
use core::slice::from_raw_parts;

const BLOCK: usize = 64;
/// How many blocks are compared before those that differ are looked into.
const STRETCH: usize = 64;
/// How many bytes ahead both columns are fetched. The processor alone stops at the end of each page.
const AHEAD: usize = 1024;

/// Returns each word's differing bits.
#[inline(always)]
fn difference(own: &[u8; BLOCK], other: &[u8; BLOCK]) -> [u64; BLOCK / 8] {
    let (own, other, mut words) = (own.as_chunks().0, other.as_chunks().0, [0; BLOCK / 8]);
    for (at, word) in words.iter_mut().enumerate() {
        *word = u64::from_le_bytes(own[at]) ^ u64::from_le_bytes(other[at]);
    }
    words
}

/// In this form the compiler uses vectors, and takes no branch.
#[inline(always)]
fn differs(own: &[u8; BLOCK], other: &[u8; BLOCK]) -> bool {
    own.iter().zip(other).fold(0, |any, (own, other)| any | own ^ other) != 0
}

/// Calls `visit` with each row that differs, and perhaps with neighbours. It fetches their `handles` ahead.
///
/// # Safety
/// Both columns hold an initialised value of `size` bytes for each handle.
#[inline(never)]
pub unsafe fn each_differing_row(
    columns: [*mut u8; 2],
    size: usize,
    handles: &[Entity],
    visit: &mut dyn FnMut(usize),
) {
    let bytes = handles.len() * size;
    // SAFETY: the caller's promise.
    let [(own, own_rest), (other, other_rest)] =
        columns.map(|values| unsafe { from_raw_parts(values, bytes) }.as_chunks::<BLOCK>());
    for (stretch, (own, other)) in own.chunks(STRETCH).zip(other.chunks(STRETCH)).enumerate() {
        let differing = own
            .iter()
            .zip(other)
            .fold(0u64, |bits, (own, other)| {
                [own, other].iter().for_each(|block| prefetch(block.as_ptr().wrapping_add(AHEAD)));
                bits << 1 | u64::from(differs(own, other))
            })
            .reverse_bits()
            >> (STRETCH - own.len());
        let start_of = |at: usize| (stretch * STRETCH + at) * BLOCK;
        bits_of(differing)
            .for_each(|at| prefetch(handles.as_ptr().wrapping_add(start_of(at) / size)));
        for at in bits_of(differing) {
            let words = difference(&own[at], &other[at]);
            let set =
                (0..).zip(words).fold(0u8, |set, (word, bits)| set | u8::from(bits != 0) << word);
            let (low, high) = (set.trailing_zeros() as usize % 8, (set | 1).ilog2() as usize);
            let first = start_of(at) + low * 8 + words[low].trailing_zeros() as usize / 8;
            let last = start_of(at) + high * 8 + (words[high] | 1).ilog2() as usize / 8;
            (first / size..last / size + 1).for_each(&mut *visit);
        }
    }
    if own_rest != other_rest {
        ((bytes - own_rest.len()) / size..handles.len()).for_each(visit);
    }
}
