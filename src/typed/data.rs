//! What a query gives for each entity, and for each run of rows.

use super::kind::{Kind, pointer};
use super::terms::Terms;
use super::view::View;
use super::{Commands, Component, Entity, for_tuples};
use crate::raw::{Cursor, TermFlags};
use core::marker::PhantomData;
use core::slice;

/// The first parameter of a [`Query`](crate::Query): what its closures are given.
///
/// | Data | Matches | For an entity | For a chunk |
/// |---|---|---|---|
/// | `&T`, `&mut T` | with an enabled `T` | `&T`, `&mut T` | `&[T]`, `&mut [T]` |
/// | [`Shared<T>`] | with a shared `T` | `&T` | `&T` |
/// | `Option` of those | all | `Some` where it has a `T`, enabled or not | the same |
/// | [`Entity`] | all | `Entity` | `&[Entity]` |
/// | [`Lookup<T>`] | all | `Lookup<T>` | `Lookup<T>` |
/// | [`Commands`] | all | `Commands` | `Commands` |
/// | [`DeltaTime`] | all | `f32` | `f32` |
/// | [`Tracer`](crate::Tracer) | all | `Tracer` | `Tracer` |
/// | a tuple of up to twelve | what all match | a tuple | a tuple |
pub trait Data: Sealed {
    /// What a closure gets for one entity.
    type Item<'a>;
    /// What a closure gets for neighbouring entities of one chunk.
    type Chunk<'a>;

    // `'a: 'a` keeps the lifetime a parameter in implementations whose types do not use it.

    /// # Safety
    /// The row is in the view, and nothing else that is alive was made from it.
    #[doc(hidden)]
    unsafe fn item<'a>(columns: Self::Columns<'a>, row: usize) -> Self::Item<'a>
    where
        'a: 'a;

    /// # Safety
    /// As for `item`, for each of the rows.
    #[doc(hidden)]
    unsafe fn chunk<'a>(columns: Self::Columns<'a>, first: usize, count: usize) -> Self::Chunk<'a>
    where
        'a: 'a;
}

pub trait Sealed {
    const TERMS: Terms;
    /// What it takes from a view, once.
    type Columns<'a>: Copy;

    /// # Safety
    /// The view's query has these terms from `term` on.
    unsafe fn columns(view: View<'_>, term: usize) -> Self::Columns<'_>;
}

/// Data that is one component of the entity itself.
pub trait Own: Data {}

/// Implements both traits. Each closure-like part is the body of the method of that name.
macro_rules! data {
    (
        impl[$($generics:tt)*] $type:ty, terms = $terms:expr;
        columns($view:pat, $term:pat) -> $columns:ty = $take:expr;
        item($from:pat, $row:pat) -> $item:ty = $one:expr;
        chunk($first:pat, $count:pat) -> $chunk:ty = $many:expr;
    ) => {
        #[allow(unused_unsafe, reason = "some bodies are safe")]
        impl<$($generics)*> Sealed for $type {
            const TERMS: Terms = $terms;
            type Columns<'a> = $columns;

            #[inline(always)]
            unsafe fn columns($view: View<'_>, $term: usize) -> Self::Columns<'_> {
                // SAFETY: the caller's promise.
                unsafe { $take }
            }
        }

        #[allow(unused_unsafe, reason = "some bodies are safe")]
        impl<$($generics)*> Data for $type {
            type Item<'a> = $item;
            type Chunk<'a> = $chunk;

            #[inline(always)]
            unsafe fn item<'a>($from: Self::Columns<'a>, $row: usize) -> $item where 'a: 'a {
                // SAFETY: the caller's promise; no other term of the query aliases one that writes.
                unsafe { $one }
            }

            #[inline(always)]
            unsafe fn chunk<'a>($from: Self::Columns<'a>, $first: usize, $count: usize) -> $chunk where 'a: 'a {
                // SAFETY: as in `item`.
                unsafe { $many }
            }
        }
    };
}

const fn column_of<T: Component>(flags: TermFlags) -> Terms {
    assert!(!Kind::of::<T>().is_shared(), "the component is shared; query it as `Shared<T>`");
    Terms::One(Kind::of::<T>(), flags)
}

data! {
    impl[T: Component] &T, terms = column_of::<T>(TermFlags::READ);
    columns(view, term) -> *const T = view.column::<T>(term);
    item(values, row) -> &'a T = &*values.add(row);
    chunk(first, count) -> &'a [T] = slice::from_raw_parts(values.add(first), count);
}

data! {
    impl[T: Component] &mut T, terms = column_of::<T>(TermFlags::WRITE);
    columns(view, term) -> *mut T = view.column(term);
    item(values, row) -> &'a mut T = &mut *values.add(row);
    chunk(first, count) -> &'a mut [T] = slice::from_raw_parts_mut(values.add(first), count);
}

/// In a query, the value of a [shared](crate::Info::shared) component: one `&T` for a whole chunk.
pub struct Shared<T>(PhantomData<T>);

data! {
    impl[T: Component] Shared<T>, terms = {
        Kind::of::<T>().require_shared();
        Terms::One(Kind::of::<T>(), TermFlags::READ)
    };
    columns(view, term) -> &'a T = &*view.column(term);
    item(value, _) -> &'a T = value;
    chunk(_, _) -> &'a T = value;
}

impl<T: Component> Own for &T {}
impl<T: Component> Own for &mut T {}
impl<T: Component> Own for Shared<T> {}

data! {
    impl[D: Own] Option<D>, terms = D::TERMS.optional();
    columns(view, term) -> Option<D::Columns<'a>> = view.cursor.has(term).then(|| D::columns(view, term));
    item(columns, row) -> Option<D::Item<'a>> = columns.map(|columns| D::item(columns, row));
    chunk(first, count) -> Option<D::Chunk<'a>> = columns.map(|columns| D::chunk(columns, first, count));
}

data! {
    impl[] Entity, terms = Terms::NONE;
    columns(view, _) -> *const Entity = view.cursor.view.entities.cast();
    item(entities, row) -> Entity = *entities.add(row);
    chunk(first, count) -> &'a [Entity] = slice::from_raw_parts(entities.add(first), count);
}

/// In a system's query, the `dt` that [`World::update`](crate::World::update) was given, as an
/// `f32`. It is 0 where the query is run directly.
#[non_exhaustive]
pub struct DeltaTime;

data! {
    impl[] DeltaTime, terms = Terms::NONE;
    columns(view, _) -> f32 = view.cursor.view.dt;
    item(dt, _) -> f32 = dt;
    chunk(_, _) -> f32 = dt;
}

data! {
    impl[] Commands<'_>, terms = Terms::Commands;
    columns(view, _) -> Commands<'a> = Commands::new(view.core, &*view.lane);
    item(commands, _) -> Commands<'a> = commands;
    chunk(_, _) -> Commands<'a> = commands;
}

/// In a query, reads the `T` of any entity: a target's, or with [`Entity::GLOBALS`] a singleton.
/// The query cannot also have `&mut T`.
pub struct Lookup<'a, T> {
    cursor: &'a Cursor,
    term: u32,
    values: PhantomData<&'a T>,
}

impl<T> Clone for Lookup<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Lookup<'_, T> {}

impl<'a, T: Component> Lookup<'a, T> {
    /// As [`World::get`](crate::World::get), but not for a tag.
    #[inline]
    pub fn get(&self, entity: Entity) -> Option<&'a T> {
        const { assert!(size_of::<T>() > 0, "a tag has no value; use `is_enabled`") };
        let value = self.cursor.lookup(self.term, entity.0).ok()?;
        // SAFETY: it is null or a `T`, which neither this query nor one that runs with it writes.
        unsafe { pointer::<T>(value).as_ref() }
    }

    /// As [`World::is_enabled`](crate::World::is_enabled).
    #[inline]
    pub fn is_enabled(&self, entity: Entity) -> bool {
        matches!(self.cursor.lookup_is_enabled(self.term, entity.0), Ok(true))
    }
}

data! {
    impl[T: Component] Lookup<'_, T>, terms = Terms::One(Kind::of::<T>(), TermFlags::LOOKUP.union(TermFlags::READ));
    columns(view, term) -> Lookup<'a, T> = Lookup { cursor: view.cursor, term: term as u32, values: PhantomData };
    item(lookup, _) -> Lookup<'a, T> = lookup;
    chunk(_, _) -> Lookup<'a, T> = lookup;
}

macro_rules! tuple {
    ($($name:ident $at:tt)*) => {
        data! {
            impl[$($name: Data),*] ($($name,)*), terms = Terms::Many(&[$($name::TERMS),*]);
            columns(view, mut term) -> ($($name::Columns<'a>,)*) = ($({
                term += const { $name::TERMS.len() };
                $name::columns(view, term - const { $name::TERMS.len() })
            },)*);
            item(columns, row) -> ($($name::Item<'a>,)*) = ($($name::item(columns.$at, row),)*);
            chunk(first, count) -> ($($name::Chunk<'a>,)*) = ($($name::chunk(columns.$at, first, count),)*);
        }
    };
}
for_tuples!(tuple);
