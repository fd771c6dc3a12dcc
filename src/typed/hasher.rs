//! A hasher without a random seed, which takes an integer alike on every platform.

use crate::memory::{fold, hash_bytes};
use core::hash::Hasher;

#[derive(Default)]
pub struct Steady(u64);

macro_rules! widen {
    ($($write:ident $integer:ty),*) => {$(
        #[inline]
        fn $write(&mut self, value: $integer) {
            self.write_u64(value as u64);
        }
    )*};
}

impl Hasher for Steady {
    #[inline]
    fn finish(&self) -> u64 {
        self.0
    }

    fn write(&mut self, bytes: &[u8]) {
        self.write_usize(bytes.len());
        self.0 = hash_bytes(self.0, bytes);
    }

    #[inline]
    fn write_u64(&mut self, value: u64) {
        self.0 = fold(self.0, value, 0);
    }

    #[inline]
    fn write_u128(&mut self, value: u128) {
        self.write_u64(value as u64);
        self.write_u64((value >> 64) as u64);
    }

    widen!(write_u8 u8, write_u16 u16, write_u32 u32, write_usize usize, write_isize isize);
}
