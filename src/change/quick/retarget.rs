//! The quick form of giving a relation that an entity has already: another live target, for which no row moves.

use super::super::relate::{is_prefab, link_row};
use super::super::write;
use crate::component::{ComponentId, Value};
use crate::storage::{Entity, Storage};

/// # Safety
/// A structural change may begin. The data is null or a live value of the component.
pub unsafe fn retarget(storage: &Storage, entity: Entity, value: &Value) -> Option<()> {
    let (id, relation) = (value.component, storage.relation(value.component)?);
    let component = relation.component;
    (value.flags.is_empty() && !value.data.is_null() && !component.observers.watch_writes())
        .then_some(())?;
    // SAFETY: the caller's promise.
    let target = Entity(unsafe { component.target_in(value.data) });
    let (at, to) = (storage.find_row(entity)?, storage.find_row(target)?);
    let can_link =
        |end: Entity| end != Entity::GLOBALS && storage.has_room_for_links(&relation, end.slot());
    // A parent at the old one's depth is neither the entity nor below it.
    let stays =
        id != ComponentId::PARENT || to.chunk.depth() + 1 == at.chunk.depth() && !is_prefab(to);
    (stays && at.chunk.archetype.has(id) && [entity, target].into_iter().all(can_link))
        .then_some(())?;
    // SAFETY: the caller's promise; the row has the relation, and both ends have room for links.
    unsafe {
        write::set(storage, at, component, value.data, false).ok()?;
        link_row(storage, &component, at);
    }
    Some(())
}
