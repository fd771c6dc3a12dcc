//! Turns bytes into choices, so that a seeded test and a fuzzer drive the same code.

/// Reads its bytes one by one, and goes on with a generator seeded by them once they run out.
#[derive(Clone)]
pub struct Dice<'a> {
    bytes: &'a [u8],
    state: u64,
}

/// Folds a word into a hash.
pub fn mix(hash: u64, word: u64) -> u64 {
    let product = u128::from(hash ^ word ^ 0x5bd1_e995_7f4a_7c15) * 0x9e37_79b9_7f4a_7c15;
    (product >> 64) as u64 ^ product as u64 ^ hash.rotate_left(23)
}

impl<'a> Dice<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, state: 0 }
    }

    pub fn seeded(state: u64) -> Self {
        Self { bytes: &[], state }
    }

    pub fn byte(&mut self) -> u8 {
        let given = self.bytes.split_off_first().copied();
        self.state = mix(self.state, given.map_or(256, u64::from));
        given.unwrap_or((self.state >> 32) as u8)
    }

    /// A seed that depends on all choices so far.
    pub fn seed(&mut self) -> u64 {
        self.byte();
        self.state
    }

    pub fn below(&mut self, bound: usize) -> usize {
        let low = usize::from(self.byte());
        (if bound <= 64 { low } else { low | usize::from(self.byte()) << 8 }) % bound
    }

    /// False for a zero byte, so that the plain case is the one that inputs shrink to.
    pub fn one_in(&mut self, n: usize) -> bool {
        self.below(n) == n - 1
    }

    pub fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.below(items.len())]
    }

    pub fn pick_where<T: Copy>(&mut self, items: &[T], keep: impl Fn(T) -> bool) -> Option<T> {
        let kept: Vec<T> = items.iter().copied().filter(|&item| keep(item)).collect();
        (!kept.is_empty()).then(|| self.pick(&kept))
    }

    /// Up to `most` different items, in any order.
    pub fn some<T: Copy>(&mut self, items: &[T], most: usize) -> Vec<T> {
        let mut left = items.to_vec();
        let count = self.below(most.min(items.len()) + 1);
        (0..count).map(|_| left.swap_remove(self.below(left.len()))).collect()
    }

    /// A number of rows, often next to a multiple of 64.
    pub fn rows(&mut self) -> usize {
        match self.below(4) {
            0 => self.below(5),
            1 => 64 * (1 + self.below(3)) - 1 + self.below(3),
            2 => self.below(64),
            _ => self.below(400),
        }
    }
}
