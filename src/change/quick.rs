//! Spawning, destroying, adding and removing for the usual case: plain values, room at hand, nobody listening.
//!
//! Each gives up before it changes anything, and the general change then does the work or says what
//! is wrong. Where one succeeds, the world is exactly what the general change would have left.

use super::input::refuse_placeholders;
use crate::component::{Component, ComponentId, Copying, Moment, Value};
use crate::memory::{Ref, copy_inline, copy_small};
use crate::storage::{Archetype, Chunk, Entity, Partition, Row, Shortcut, Storage};

/// Writes a value to a raw row that is not yet in use, if that needs no hook and no refusal.
#[inline(never)]
unsafe fn write_unusual(component: &Component, to: *mut u8, data: *const u8) -> bool {
    // SAFETY: as the folder says.
    unsafe {
        let allowed = component.copying == Copying::Bytes
            && (!data.is_null()
                || component.hooks().construct.is_none() && component.has_default())
            && refuse_placeholders(component, data).is_ok();
        if allowed && component.size > 0 {
            component.repeat(to, data, 1);
        }
        allowed
    }
}

/// The open partition of the archetype that has the shared ones among the values.
#[inline(never)]
unsafe fn shared_partition(
    storage: &Storage,
    archetype: Ref<Archetype>,
    values: &[Value],
) -> Option<Ref<Partition>> {
    let mut found = [None; 4];
    for (at, &column) in archetype.shared.iter().enumerate() {
        let member = archetype.members[usize::from(column)];
        let value =
            values.iter().find(|value| value.component == member.id && !value.data.is_null());
        let is_bytes =
            member.component.copying == Copying::Bytes && !member.component.has_handles();
        let value = value.filter(|_| is_bytes)?;
        // SAFETY: as the folder says.
        *found.get_mut(at)? = Some(unsafe { member.store.interned(value.data) }?);
    }
    storage.find_partition(archetype, &|at| found[at].expect("each was found"))
}

/// Writes the values to the archetype's next row, if they are exactly its components. The
/// `LEAN` form makes no call, and gives up where it would need one.
#[inline(always)]
unsafe fn write_row<const LEAN: bool>(
    storage: &Storage,
    archetype: Ref<Archetype>,
    values: &[Value],
) -> Option<(Ref<Partition>, Ref<Chunk>)> {
    if values.len() != archetype.members.len()
        || (LEAN && !archetype.lean)
        || archetype.observers.any(Moment::Add)
    {
        return None;
    }
    let partition = match archetype.sole_partition() {
        // SAFETY: as the folder says.
        None if !LEAN => unsafe { shared_partition(storage, archetype, values) },
        sole => sole,
    }?;
    let chunk = storage.peek_room(&partition)?;
    let (row, mut seen) = (Row { chunk, row: chunk.rows() }, 0u64);
    for value in values {
        let entry =
            if LEAN { archetype.guess(value.component) } else { archetype.find(value.component) }
                .filter(|_| value.flags.is_empty())?;
        seen |= 1u64.wrapping_shl(entry.column.into());
        // SAFETY: the row is within the chunk's capacity, and unused; and as the folder says.
        unsafe {
            if entry.stride == 0 {
                continue;
            } else if entry.fills_as_bytes.get() && !value.data.is_null() {
                let copy = if LEAN { copy_inline } else { copy_small };
                copy(row.value(entry), value.data, entry.stride as usize);
            } else if LEAN
                || !write_unusual(&archetype.component(entry.column), row.value(entry), value.data)
            {
                return None;
            }
        }
    }
    // A component that was named twice leaves another's bit clear.
    (seen.trailing_ones() as usize == values.len()).then_some((partition, chunk))
}

#[inline(never)]
unsafe fn write_row_elsewhere(
    storage: &Storage,
    values: &[Value],
) -> Option<(Ref<Partition>, Ref<Chunk>)> {
    let hash = Archetype::hash_of(values.iter().map(|value| value.component));
    let archetype = *storage.archetypes.read().find(hash, |known| known.hash == hash)?;
    if archetype.has(ComponentId::GLOBALS) {
        return None;
    }
    storage.recent.set(Some(archetype));
    // SAFETY: as the folder says.
    unsafe { write_row::<false>(storage, archetype, values) }
}

#[inline(always)]
pub unsafe fn spawn(storage: &Storage, values: &[Value]) -> Option<Entity> {
    if !storage.index.read().has_room(storage.promised.get()) {
        return None;
    }
    // SAFETY: as the folder says; the row that was written is the one that `extend` gives.
    unsafe {
        let recent =
            storage.recent.get().and_then(|recent| write_row::<true>(storage, recent, values));
        let (partition, chunk) = recent.or_else(|| write_row_elsewhere(storage, values))?;
        let row = storage.extend(partition, chunk, 1);
        let entity = storage.index.write().take_one(chunk.id.get(), row, storage.now());
        chunk.entities().add(row as usize).write(entity);
        storage.count_changes(1);
        Some(entity)
    }
}

#[inline(always)]
fn shortcut(storage: &Storage, from: Ref<Partition>, id: ComponentId) -> Option<Shortcut> {
    match from.shortcut.get() {
        Some(known) if known.id == id && known.epoch == storage.epoch.get() => Some(known),
        _ => find_shortcut(storage, from, id).then(|| from.shortcut.get())?,
    }
}

#[inline(never)]
fn find_shortcut(storage: &Storage, from: Ref<Partition>, id: ComponentId) -> bool {
    let find = || {
        let (old, new) = (from.archetype(), storage.follow_edge(from.archetype(), id)?);
        let larger = if old.has(id) { old } else { new };
        let entry = larger.find(id).filter(|entry| !entry.shared)?;
        let (column, fills_as_bytes) = (entry.column, entry.fills_as_bytes.get());
        let to = new
            .sole_partition()
            .or_else(|| storage.find_partition(new, &|at| from.values[at].value()))?;
        Some(Shortcut {
            id,
            column,
            adds: larger == new,
            fills_as_bytes,
            component: larger.component(column),
            to,
            epoch: storage.epoch.get(),
        })
    };
    find().map(|found| from.shortcut.set(Some(found))).is_some()
}

/// Moves a row to an archetype that has one more column, or lacks that one.
#[inline(always)]
unsafe fn move_by_one(
    storage: &Storage,
    from: (Entity, Row),
    to: (Ref<Partition>, Ref<Chunk>),
    column: u16,
    adds: bool,
) {
    #[inline(always)]
    unsafe fn shift<const LEAN: bool>(
        storage: &Storage,
        from: (Entity, Row),
        to: (Ref<Partition>, Ref<Chunk>),
        column: u16,
        adds: bool,
    ) {
        let column_in = |old: u16| {
            if adds {
                Some(old + u16::from(old >= column))
            } else {
                (old != column).then(|| old - u16::from(old > column))
            }
        };
        // SAFETY: a new column was filled before.
        unsafe { storage.move_row::<LEAN>(from, to, column_in) };
    }
    #[inline(never)]
    unsafe fn shift_any(
        storage: &Storage,
        entity: Entity,
        to: (Ref<Partition>, Ref<Chunk>),
        column: u16,
        adds: bool,
    ) {
        // SAFETY: as above.
        storage
            .locate(entity)
            .into_iter()
            .for_each(|from| unsafe { shift::<false>(storage, (entity, from), to, column, adds) });
    }
    // SAFETY: as above.
    unsafe {
        if from.1.chunk.archetype.lean {
            shift::<true>(storage, from, to, column, adds)
        } else {
            shift_any(storage, from.0, to, column, adds)
        }
    }
}

/// Destroys an entity whose values are lean and unobserved.
#[inline(never)]
pub fn destroy(storage: &Storage, entity: Entity) -> Option<()> {
    let at = storage.locate(entity).filter(|_| entity != Entity::GLOBALS)?;
    let archetype = at.chunk.archetype;
    (archetype.lean && !archetype.observers.any(Moment::Remove))
        .then(|| storage.destroy_row::<true>(entity, at))
}

#[inline(never)]
pub unsafe fn add(
    storage: &Storage,
    entity: Entity,
    id: ComponentId,
    data: *const u8,
) -> Option<()> {
    let from = storage.locate(entity)?;
    let Shortcut { column, adds, fills_as_bytes, component, to, .. } =
        shortcut(storage, from.chunk.partition(), id)?;
    if !adds || component.observers.any(Moment::Add) {
        return None;
    }
    let chunk = storage.peek_room(&to)?;
    let place = chunk.column(column).at(chunk.rows(), component.size);
    // SAFETY: the value is read before any row moves, into the row that the entity then gets; and
    // as the folder says.
    unsafe {
        if fills_as_bytes && (component.size == 0 || !data.is_null()) {
            if component.size > 0 {
                copy_small(place, data, component.size);
            }
        } else if !write_unusual(&component, place, data) {
            return None;
        }
        move_by_one(storage, (entity, from), (to, chunk), column, true);
    }
    component.usage.added.update(|count| count + 1);
    Some(())
}

#[inline(never)]
pub fn remove(storage: &Storage, entity: Entity, id: ComponentId) -> Option<()> {
    let from = storage.locate(entity)?;
    let Shortcut { column, adds, component, to, .. } =
        shortcut(storage, from.chunk.partition(), id)?;
    if adds {
        return Some(());
    }
    let chunk = storage.peek_room(&to).filter(|_| !component.observers.any(Moment::Remove))?;
    // SAFETY: the new archetype has no column that the old one lacks.
    unsafe { move_by_one(storage, (entity, from), (to, chunk), column, false) };
    component.usage.removed.update(|count| count + 1);
    Some(())
}
