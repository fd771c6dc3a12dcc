//! What a query gives of entities other than its matches: lookups and singletons.

use super::data::{Optional, Sealed, data};
use super::kind::{Kind, pointer};
use super::list_mut::ListAccess;
use super::placeholders::Written;
use super::terms::Terms;
use super::view::View;
use super::world::Core;
use super::{Component, Data, Entity, Error, List, ListMut, Result, Status};
use crate::raw::{self, TermFlags};
use core::marker::PhantomData;

/// In a query, reads the `T` of any entity: a target's, or with [`Entity::GLOBALS`] a singleton.
/// The query cannot also have `&mut T`.
pub struct Lookup<'a, T> {
    view: View<'a>,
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
        let (cursor, term) = (self.view.cursor, self.term);
        let quick = cursor.quick_lookup::<false>(term, entity.0).map(<*mut u8>::cast_const);
        let found = quick.or_else(|| cursor.lookup(term, entity.0).ok())?;
        // SAFETY: it is null or a `T`, which neither this query nor one that runs with it writes.
        let value = unsafe { pointer::<T>(found).as_ref() };
        if value.is_none() && entity.0.is_placeholder() {
            refuse_placeholder("Lookup::get", self.view.core, entity);
        }
        value
    }

    /// As [`World::is_enabled`](crate::World::is_enabled).
    #[inline]
    pub fn is_enabled(&self, entity: Entity) -> bool {
        let enabled = matches!(self.view.cursor.lookup_is_enabled(self.term, entity.0), Ok(true));
        if !enabled && entity.0.is_placeholder() {
            refuse_placeholder("Lookup::is_enabled", self.view.core, entity);
        }
        enabled
    }
}

/// Leaves an error for the query's caller, since the answer would pass for "no such entity".
#[cold]
fn refuse_placeholder(call: &str, core: &Core, entity: Entity) {
    core.mailbox.fail(Error::of(call, entity.0.missing(), Some(&core.raw)));
}

data! {
    impl[T: Component] Lookup<'_, T>, terms = Terms::One(Kind::of::<T>(), TermFlags::LOOKUP.union(TermFlags::READ));
    columns(view, term) -> Lookup<'a, T> = Lookup { view, term: term as u32, values: PhantomData };
    item(lookup, _) -> Lookup<'a, T> = lookup;
    chunk(_, _) -> Lookup<'a, T> = lookup;
}

/// In a query, writes the `T` of any entity. Such a query runs on one thread, in order, and has no
/// other term that borrows `T`. What it gives is borrowed from it, so only one is in use at a time:
///
/// ```compile_fail,E0499
/// # use ingot_ecs::*;
/// # #[derive(Component)] struct A(u8);
/// fn swap(mut lookup: LookupMut<A>, a: Entity, b: Entity) {
///     std::mem::swap(lookup.get_mut(a).unwrap(), lookup.get_mut(b).unwrap());
/// }
/// ```
pub struct LookupMut<'a, T> {
    view: View<'a>,
    term: u32,
    values: PhantomData<&'a mut T>,
}

impl<T: Component> LookupMut<'_, T> {
    /// As [`Lookup::get`]. It marks nothing as changed.
    #[inline]
    pub fn get(&self, entity: Entity) -> Option<&T> {
        Lookup { view: self.view, term: self.term, values: PhantomData }.get(entity)
    }

    /// As [`World::get_mut`](crate::World::get_mut), but not for a tag.
    #[inline]
    pub fn get_mut(&mut self, entity: Entity) -> Option<&mut T> {
        const { Kind::of::<T>().require_writable() };
        // SAFETY: only this lookup reaches a `T`, and it stays borrowed.
        self.find(entity).map(|value| unsafe { &mut *value })
    }

    /// As [`Lookup::is_enabled`].
    #[inline]
    pub fn is_enabled(&self, entity: Entity) -> bool {
        Lookup::<T> { view: self.view, term: self.term, values: PhantomData }.is_enabled(entity)
    }

    /// As [`World::enable`](crate::World::enable), for a tag too. If the query filters by that bit,
    /// it may or may not see the change in this run, since it picks its matches some rows ahead.
    #[inline]
    pub fn enable(&mut self, entity: Entity, enabled: bool) -> Result {
        const { Kind::of::<T>().require_enableable() };
        let View { cursor, core, .. } = self.view;
        core.check("LookupMut::enable", cursor.lookup_enable(self.term, entity.0, enabled))
    }

    /// Stamps an entity's value, and has it searched for placeholders once commands have played.
    #[inline]
    fn find(&self, entity: Entity) -> Option<*mut T> {
        self.get(entity)?;
        let (View { cursor, core, records, .. }, kind) = (self.view, Kind::of::<T>());
        let component = cursor.query.terms[self.term as usize].component;
        if records && kind.may_hold_handles(&component) {
            core.mailbox.note_written(Written::anything(entity.0, kind, component.id));
        }
        cursor.lookup_mut(self.term, entity.0).ok().map(<*mut u8>::cast)
    }
}

impl<T: Component + Copy> LookupMut<'_, List<T>> {
    /// As [`World::list_mut`](crate::World::list_mut).
    #[inline]
    pub fn list_mut(&mut self, entity: Entity) -> Option<ListMut<'_, T>> {
        let access = ListAccess::of_term(self.view, self.term as usize);
        // SAFETY: as in `get_mut`, and `find` has stamped it.
        self.find(entity).map(|list| unsafe { access.lend(entity, list) })
    }
}

// As with `SingletonMut`, only one of these is alive at a time.
data! {
    impl[T: Component] LookupMut<'_, T>, terms = Terms::One(Kind::of::<T>(), TermFlags::LOOKUP.union(TermFlags::WRITE));
    columns(view, term) -> (View<'a>, u32) = (view, term as u32);
    item((view, term), _) -> LookupMut<'a, T> = LookupMut { view, term, values: PhantomData };
    chunk(_, _) -> LookupMut<'a, T> = LookupMut { view, term, values: PhantomData };
}

/// In a query, the world's [singleton](crate::World::set_singleton) `T`, as a `&T`.
///
/// If the world lacks it, the closure is not called, and the call that ran the query returns
/// [`Status::NoComponent`]. `Option<Singleton<T>>` gives `None` instead.
///
/// ```
/// # use ingot_ecs::*;
/// #[derive(Component)]
/// struct Speed(f32);
/// #[derive(Component)]
/// struct Gravity(f32);
///
/// let mut world = World::new();
/// world.set_singleton(Gravity(-10.0))?;
/// let stone = world.spawn(Speed(0.0))?;
/// let falling = Query::<(&mut Speed, Singleton<Gravity>)>::new(&mut world)?;
/// falling.par_each(&mut world, |(speed, gravity)| speed.0 += gravity.0)?;
/// assert_eq!(world.get::<Speed>(stone).unwrap().0, -10.0);
/// # Ok::<(), Error>(())
/// ```
pub struct Singleton<T>(PhantomData<T>);

/// Like [`Singleton`], as a `&mut T`. Such a query runs on one thread, in order.
pub struct SingletonMut<T>(PhantomData<T>);

const fn singleton_term<T: Component>(access: TermFlags) -> Terms {
    assert!(size_of::<T>() > 0, "a tag has no value; use `Lookup::is_enabled`");
    if access.contains(TermFlags::WRITE) {
        Kind::of::<T>().require_writable();
    }
    Terms::One(Kind::of::<T>(), TermFlags::LOOKUP.union(access))
}

/// Turns what a lookup gave for the singleton into a pointer that is not null.
#[inline(always)]
fn require<T: Component>(view: View<'_>, found: raw::Result<*const u8>) -> Result<*mut T> {
    const CALL: &str = "Singleton";
    const TEXT: &str =
        "the world has no such singleton; call World::set_singleton, or ask for an Option";
    match view.core.check(CALL, found)? {
        value if value.is_null() => {
            Err(Error::about(Status::NoComponent, CALL, Kind::of::<T>().name, TEXT))
        }
        value => Ok(pointer(value)),
    }
}

#[inline(always)]
fn read(view: View<'_>, term: usize) -> raw::Result<*const u8> {
    view.cursor.lookup(term as u32, raw::Entity::GLOBALS)
}

data! {
    impl[T: Component] Singleton<T>, terms = singleton_term::<T>(TermFlags::READ);
    columns(view, term) -> &'a T = &*require(view, read(view, term))?;
    item(value, _) -> &'a T = value;
    chunk(_, _) -> &'a T = value;
}

// The core runs a job that writes through a lookup on one thread, and no reference leaves a call of
// the closure. So only one of these is alive at a time.
data! {
    impl[T: Component] SingletonMut<T>, terms = singleton_term::<T>(TermFlags::WRITE);
    columns(view, term) -> *mut T = {
        let found = view.cursor.lookup_mut(term as u32, raw::Entity::GLOBALS);
        require(view, found.map(<*mut u8>::cast_const))?
    };
    item(value, _) -> &'a mut T = &mut *value;
    chunk(_, _) -> &'a mut T = &mut *value;
}

macro_rules! optional {
    ($($type:ident)*) => {$(
        impl<T: Component> Optional for $type<T> {
            #[inline(always)]
            fn is_present(view: View<'_>, term: usize) -> bool {
                !read(view, term).is_ok_and(<*const u8>::is_null)
            }
        }
    )*};
}
optional!(Singleton SingletonMut);
