//! How workers share a job's pieces without ever waiting for one another.
//!
//! Each worker has a share of neighbouring pieces, and takes them from the front; so it mostly
//! touches its own cache line, and gets the same rows as in the last frame. Then it takes from the
//! back of the others' shares. Any one worker that runs therefore finishes the job.
//!
//! The executor's `start` and `wait` order the pieces' writes, so nothing here needs to.

use super::atomic::{AtomicU64, Ordering::Relaxed};

#[repr(align(128))]
pub struct Share {
    first: usize,
    len: u64,
    /// Claims from the front in the low half, and from the back in the high half.
    claims: AtomicU64,
}

impl Share {
    /// The share of one of `workers` in `pieces`.
    pub fn new(pieces: usize, workers: usize, worker: usize) -> Self {
        let start = |worker: usize| (pieces as u64 * worker as u64).div_ceil(workers as u64);
        Self {
            first: start(worker) as usize,
            len: start(worker + 1) - start(worker),
            claims: AtomicU64::new(0),
        }
    }

    fn claim(&self, from_front: bool) -> Option<usize> {
        let halves = |claims: u64| (claims & 0xffff_ffff, claims >> 32);
        let (front, back) = halves(self.claims.load(Relaxed));
        if front + back >= self.len {
            return None;
        }
        let (front, back) =
            halves(self.claims.fetch_add(if from_front { 1 } else { 1 << 32 }, Relaxed));
        (front + back < self.len)
            .then(|| self.first + if from_front { front } else { self.len - 1 - back } as usize)
    }
}

/// Calls `run` with each piece that this worker gets.
#[inline]
pub fn claim_pieces(shares: &[Share], worker: usize, mut run: impl FnMut(usize)) {
    for at in (worker..shares.len()).chain(0..worker) {
        while let Some(piece) = shares[at].claim(at == worker) {
            run(piece);
        }
    }
}
