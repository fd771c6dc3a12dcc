//! Finds the rows in which two columns' bytes differ, where few do.
//!
//! The comparison runs at the speed of memory only while it takes no branch that depends on the bytes.
//! So one loop lists the blocks that differ, and another then looks into those.

use crate::memory::prefetch;
use crate::storage::Entity;
use core::slice::from_raw_parts;

const BLOCK: usize = 64;
/// How many blocks are compared before those that differ are looked into.
const STRETCH: usize = 256;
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
        let (mut differing, mut count) = ([0u8; STRETCH], 0);
        for (at, (own, other)) in own.iter().zip(other).enumerate() {
            [own, other].iter().for_each(|block| prefetch(block.as_ptr().wrapping_add(AHEAD)));
            differing[count % STRETCH] = at as u8;
            count +=
                usize::from(difference(own, other).iter().fold(0, |any, bits| any | bits) != 0);
        }
        let start_of = |at: u8| (stretch * STRETCH + usize::from(at)) * BLOCK;
        let differing = &differing[..count];
        differing
            .iter()
            .for_each(|&at| prefetch(handles.as_ptr().wrapping_add(start_of(at) / size)));
        for &at in differing {
            let words = difference(&own[usize::from(at)], &other[usize::from(at)]);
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
