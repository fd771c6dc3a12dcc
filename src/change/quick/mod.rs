//! The usual case of each single call: plain values, room at hand, nobody listening. Whether a call
//! is such a case is decided here and nowhere else.
//!
//! Each function gives up before it changes anything, and the general form then does the work or says
//! what is wrong. Where one succeeds, the world is exactly what the general form would have left.

mod copies;
mod retarget;
mod spawn;
mod values;

pub use copies::Copies;
pub use retarget::retarget;
pub use spawn::{instantiate, spawn};
pub use values::{enable, get, get_mut, is_enabled, set};

use super::input::refuse_placeholders;
use crate::component::{Component, ComponentId, Copying, Moment, Value};
use crate::memory::{Ref, copy_inline, copy_small};
use crate::storage::{Chunk, Doomed, Entity, Entry, Partition, Row, Shortcut, Storage};
use core::cell::Cell;

/// Writes a value to a raw row that is not yet in use, if that needs no hook and no refusal. With a
/// null `to` it only tells whether it could.
///
/// # Safety
/// `to` is null or room for a value of the component, and `data` is null or one.
#[inline(never)]
unsafe fn write_unusual(component: &Component, to: *mut u8, data: *const u8) -> bool {
    // SAFETY: the caller's promise.
    unsafe {
        let allowed = component.copying == Copying::Bytes
            && !component.is_relation()
            && (!data.is_null()
                || component.hooks().construct.is_none() && component.has_default())
            && refuse_placeholders(component, data).is_ok();
        if allowed && component.size > 0 && !to.is_null() {
            component.repeat(to, data, 1);
        }
        allowed
    }
}

/// Returns the shortcut from a chunk's partition for a component, if there is one or one can be made.
#[inline(always)]
fn shortcut(storage: &Storage, chunk: Ref<Chunk>, id: ComponentId) -> Option<Shortcut> {
    let (from, epoch) = (chunk.partition(), storage.tables.partitions.epoch.get());
    let holds = |place: &Cell<Option<Shortcut>>| {
        place.get().is_some_and(|own| own.id == id && own.epoch == epoch)
    };
    let mut place = &from.shortcut;
    if !holds(place) {
        // Where kinds take turns, it is read where it is: copying it would cost more than looking there.
        match storage.tables.archetypes.former_shortcut(&from, id) {
            Some(own) if own.from.get() == Some(from) && holds(&own.shortcut) => {
                place = &own.shortcut
            }
            _ => find_shortcut(storage, from, id).then_some(())?,
        }
    }
    // SAFETY: in each case there is one in that place.
    Some(unsafe { place.get().unwrap_unchecked() })
}

/// Whether the component is the [recent](crate::storage::Sides::recent) local one.
#[inline(always)]
fn is_recent_local(storage: &Storage, id: ComponentId) -> bool {
    id == storage.sides.recent.get().0
}

/// Adds the [recent](crate::storage::Sides::recent) local component.
///
/// # Safety
/// As [`spawn()`].
#[inline(never)]
unsafe fn add_local(storage: &Storage, entity: Entity, data: *const u8) -> Option<()> {
    let (at, (store, locals)) = (storage.locate(entity)?, storage.sides.recent.get().1?);
    let (component, size) = (&*locals.component, locals.component.size);
    let is_plain = || component.copying == Copying::Bytes && !component.has_handles();
    if component.observers.any(Moment::Add) || size > 0 && (data.is_null() || !is_plain()) {
        return None;
    }
    // SAFETY: the caller's promise; the value is plain, and small since it has its place in a page.
    unsafe {
        let place = storage.try_add_local(&locals, entity, at)?;
        store.counts.added.update(|count| count + 1);
        if size > 0 {
            copy_inline(place, data, size);
        }
    }
    Some(())
}

/// Removes the [recent](crate::storage::Sides::recent) local component.
///
/// # Safety
/// As [`destroy`].
#[inline(never)]
unsafe fn remove_local(storage: &Storage, entity: Entity) -> Option<()> {
    let (at, (store, locals)) = (storage.locate(entity)?, storage.sides.recent.get().1?);
    (!locals.component.observers.any(Moment::Remove)).then_some(())?;
    let count = || store.counts.removed.update(|count| count + 1);
    // SAFETY: the caller's promise.
    unsafe { storage.remove_local(&locals, entity, at, count) };
    Some(())
}

/// Gives a partition its shortcut for a component, and tells whether there is one. A local component has none,
/// and becomes the recent one.
#[inline(never)]
fn find_shortcut(storage: &Storage, from: Ref<Partition>, id: ComponentId) -> bool {
    if let local @ Some(_) = storage.tables.stores.get(id).and_then(|own| Some((own, own.locals?)))
    {
        storage.sides.recent.set((id, local));
        return false;
    }
    let find = || {
        let (old, new) = (from.archetype, storage.tables.archetypes.neighbour(from.archetype, id)?);
        let larger = if old.has(id) { old } else { new };
        // The prefab tag and relations are bound by the rules of the hierarchy.
        let is_free = |entry: &&Entry| {
            let is_special = id == ComponentId::PREFAB || id.is_hidden();
            !entry.shared && (entry.is_writable || entry.stride == 0) && !is_special
        };
        let entry = larger.find(id).filter(is_free)?;
        let (column, fills_as_bytes) = (entry.column, entry.fills_as_bytes.get());
        // A new listener makes every shortcut lapse.
        if larger.member(column).component.observers.any(if larger == new {
            Moment::Add
        } else {
            Moment::Remove
        }) {
            return None;
        }
        let to = new
            .sole_partition()
            .or_else(|| storage.tables.partitions.find(new, &|at| from.values[at].value()))?;
        Some(Shortcut {
            id,
            column,
            adds: larger == new,
            fills_as_bytes,
            size: entry.stride,
            store: larger.member(column).store,
            to,
            epoch: storage.tables.partitions.epoch.get(),
        })
    };
    let Some(found) = find() else { return false };
    from.shortcut.set(Some(found));
    if let Some(former) = storage.tables.archetypes.former_shortcut(&from, id) {
        former.from.set(Some(from));
        former.shortcut.set(Some(found));
    }
    true
}

/// Moves a row to an archetype that has one more column, or lacks that one. The others only
/// shift by one, so it needs no map of columns.
///
/// # Safety
/// As [`Storage::move_row`], with a new column filled before.
#[inline(always)]
unsafe fn move_by_one(
    storage: &Storage,
    from: (Entity, Row),
    to: (Ref<Partition>, Ref<Chunk>),
    column: u16,
    adds: bool,
) {
    /// It finds the row again, so that the usual case need not keep it in memory.
    ///
    /// # Safety
    /// As [`move_by_one`].
    #[inline(never)]
    unsafe fn move_with_calls(storage: &Storage, entity: Entity, to: (Ref<Partition>, Ref<Chunk>)) {
        if let Some(from) = storage.locate(entity) {
            // SAFETY: the caller's promise.
            unsafe { storage.move_any_row((entity, from), to) };
        }
    }
    let column_in = |old: u16| {
        if adds {
            Some(old + u16::from(old >= column))
        } else {
            (old != column).then(|| old - u16::from(old > column))
        }
    };
    // SAFETY: the caller's promise.
    unsafe {
        if from.1.chunk.archetype.moves_inline {
            storage.move_row::<true>(from, to, column_in);
        } else {
            move_with_calls(storage, from.0, to);
        }
    }
}

/// Whether an entity's row moves inline, it has nothing in a side, and no listener hears of its death.
#[inline(always)]
fn dies_quietly(storage: &Storage, entity: Entity, at: Row) -> bool {
    let archetype = at.chunk.archetype;
    entity != Entity::GLOBALS
        && archetype.moves_inline
        && !archetype.observers.any(Moment::Remove)
        && !storage.sides.is_marked(entity.slot())
}

/// Destroys an entity that [dies quietly](dies_quietly).
///
/// # Safety
/// No iteration or job is under way.
#[inline(never)]
pub unsafe fn destroy(storage: &Storage, entity: Entity) -> Option<()> {
    let at = storage.locate(entity).filter(|&at| dies_quietly(storage, entity, at))?;
    // SAFETY: the entity is in that row; and the caller's promise.
    unsafe { storage.destroy::<true>(Doomed::One(entity, at)) };
    Some(())
}

/// # Safety
/// As [`spawn()`].
#[inline(always)]
pub unsafe fn add(storage: &Storage, entity: Entity, value: Value) -> Option<()> {
    value.flags.is_empty().then_some(())?;
    // SAFETY: the caller's promise.
    unsafe {
        match is_recent_local(storage, value.component) {
            true => add_local(storage, entity, value.data),
            false => add_data(storage, entity, value.component, value.data),
        }
    }
}

/// # Safety
/// As [`spawn()`].
#[inline(never)]
unsafe fn add_data(
    storage: &Storage,
    entity: Entity,
    id: ComponentId,
    data: *const u8,
) -> Option<()> {
    let from = storage.locate(entity)?;
    let Some(Shortcut { column, adds, fills_as_bytes, size, store, to, .. }) =
        shortcut(storage, from.chunk, id)
    else {
        // SAFETY: the caller's promise.
        return is_recent_local(storage, id)
            .then(|| unsafe { add_local(storage, entity, data) })?;
    };
    adds.then_some(())?;
    let chunk = to.chunk_with_room()?;
    // SAFETY: the value is read before any row moves, into the row that the entity then gets, in a
    // column of that chunk; and the caller's promise.
    unsafe {
        let place = chunk.column_unchecked(column).at(chunk.rows(), size as usize);
        if fills_as_bytes && (size == 0 || !data.is_null()) {
            if size > 0 {
                copy_small(place, data, size as usize);
            }
        } else if !write_unusual(&store.component, place, data) {
            return None;
        }
        move_by_one(storage, (entity, from), (to, chunk), column, true);
    }
    store.counts.added.update(|count| count + 1);
    Some(())
}

/// # Safety
/// As [`destroy`].
#[inline(always)]
pub unsafe fn remove(storage: &Storage, entity: Entity, id: ComponentId) -> Option<()> {
    // SAFETY: the caller's promise.
    unsafe {
        match is_recent_local(storage, id) {
            true => remove_local(storage, entity),
            false => remove_column(storage, entity, id),
        }
    }
}

/// # Safety
/// As [`destroy`].
#[inline(never)]
unsafe fn remove_column(storage: &Storage, entity: Entity, id: ComponentId) -> Option<()> {
    let from = storage.locate(entity)?;
    let Some(Shortcut { column, adds, store, to, .. }) = shortcut(storage, from.chunk, id) else {
        // SAFETY: the caller's promise.
        return is_recent_local(storage, id).then(|| unsafe { remove_local(storage, entity) })?;
    };
    if adds {
        return Some(());
    }
    // SAFETY: the new archetype has no column that the old one lacks; and the caller's promise.
    unsafe { move_by_one(storage, (entity, from), (to, to.chunk_with_room()?), column, false) };
    store.counts.removed.update(|count| count + 1);
    Some(())
}
