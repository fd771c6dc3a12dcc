//! A hash table of small items that know their own hashes, such as pointers to named objects.
//!
//! It keeps the items as untyped words, so that all tables share one copy of the code that grows them.

use super::{Alloc, Grow};
use crate::diag::{Error, Result};
use core::marker::PhantomData;
use core::mem::{MaybeUninit, transmute_copy};
use hashbrown::HashTable;

/// An item of a [`Table`].
pub trait Hashed: Copy {
    fn stored_hash(&self) -> u64;
}

type Words<const N: usize> = MaybeUninit<[usize; N]>;
type HashFn<const N: usize> = fn(&Words<N>) -> u64;

/// Each item is the size of `N` pointers.
pub struct Table<T, const N: usize = 1>(HashTable<Words<N>, Alloc>, PhantomData<T>);

#[inline(never)]
fn reserve<const N: usize>(
    table: &mut HashTable<Words<N>, Alloc>,
    more: usize,
    hash_of: HashFn<N>,
) -> bool {
    table.try_reserve(more, hash_of).is_ok()
}

#[inline(never)]
fn insert<const N: usize>(
    table: &mut HashTable<Words<N>, Alloc>,
    hash: u64,
    item: Words<N>,
    hash_of: HashFn<N>,
) {
    debug_assert!(table.capacity() > table.len(), "no room was made");
    table.insert_unique(hash, item, hash_of);
}

impl<T: Hashed, const N: usize> Table<T, N> {
    const HASH_OF: HashFn<N> = |words| Self::item(words).stored_hash();

    pub fn new_in(alloc: Alloc) -> Self {
        const { assert!(size_of::<T>() == size_of::<Words<N>>()) };
        Self(HashTable::new_in(alloc), PhantomData)
    }

    #[inline(always)]
    fn item(words: &Words<N>) -> T {
        // SAFETY: this is given only the table's own words, which `push_reserved` made of a `T`.
        unsafe { transmute_copy(words) }
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn capacity(&self) -> usize {
        self.0.capacity()
    }

    #[inline]
    pub fn find(&self, hash: u64, mut equals: impl FnMut(&T) -> bool) -> Option<T> {
        self.0.find(hash, |words| equals(&Self::item(words))).map(Self::item)
    }

    pub fn iter(&self) -> impl Iterator<Item = T> {
        self.0.iter().map(Self::item)
    }

    /// Takes out the item that [`Self::find`] would give. Returns whether there was one.
    pub fn remove(&mut self, hash: u64, mut equals: impl FnMut(&T) -> bool) -> bool {
        self.0.find_entry(hash, |words| equals(&Self::item(words))).map(|own| own.remove()).is_ok()
    }

    /// Moves the items whose hashes are `chosen` to a table in which room was made for them.
    pub fn move_to(&mut self, other: &mut Self, chosen: &dyn Fn(u64) -> bool) {
        #[inline(never)]
        fn move_words<const N: usize>(
            [from, to]: [&mut HashTable<Words<N>, Alloc>; 2],
            chosen: &dyn Fn(u64) -> bool,
            hash_of: HashFn<N>,
        ) {
            from.retain(|words| {
                let hash = hash_of(words);
                chosen(hash).then(|| insert(to, hash, *words, hash_of)).is_none()
            });
        }
        move_words([&mut self.0, &mut other.0], chosen, Self::HASH_OF);
    }
}

impl<T: Hashed, const N: usize> Grow<T> for Table<T, N> {
    #[inline]
    fn make_room(&mut self, more: usize) -> Result {
        let has_room = self.capacity() - self.len() >= more;
        (has_room || reserve(&mut self.0, more, Self::HASH_OF))
            .then_some(())
            .ok_or(Error::OUT_OF_MEMORY)
    }

    #[inline]
    fn push_reserved(&mut self, item: T) {
        // SAFETY: the words are the size of a `T`, and may hold any bytes.
        insert(&mut self.0, item.stored_hash(), unsafe { transmute_copy(&item) }, Self::HASH_OF);
    }

    fn trim_to(&mut self, capacity: usize) {
        let capacity = capacity.max(self.len());
        let mut smaller = Self::new_in(*self.0.allocator());
        if capacity * 2 < self.capacity() && smaller.make_room(capacity).is_ok() {
            self.move_to(&mut smaller, &|_| true);
            *self = smaller;
        }
    }
}
