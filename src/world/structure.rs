//! Structural changes made at once: the guard, the change, then the listeners' commands.
//!
//! The `try_` forms are the whole of a usual call. Where one gives `None`, the full form decides.
//! The `apply_` forms are the change alone, which playback shares.

use super::World;
use crate::change::{Bulk, Notify, Spawn, quick, write};
use crate::component::{ComponentId, Moment, Value};
use crate::diag::Result;
use crate::memory::Ref;
use crate::query::{Query, Selection};
use crate::storage::Entity;

impl World {
    #[inline]
    pub(super) fn structural<T>(&self, change: impl FnOnce() -> Result<T>) -> Result<T> {
        self.access.structural()?;
        change().inspect(|_| self.drain_or_report())
    }

    #[inline(always)]
    pub unsafe fn try_spawn(&self, values: &[Value]) -> Option<Entity> {
        // SAFETY: as the folder says.
        if self.access.is_idle() { unsafe { quick::spawn(&self.storage, values) } } else { None }
    }

    /// With a `source`, instantiates that. `out` is null, or has room for `count` handles.
    pub unsafe fn spawn(
        &self,
        source: Option<Entity>,
        values: &[Value],
        count: usize,
        out: *mut Entity,
    ) -> Result {
        let spawn = Spawn { source, values, count, stride: 0, out };
        // SAFETY: as the folder says.
        self.structural(|| self.change(|change| unsafe { change.spawn(&spawn) }))
            .map_err(|error| error.or_entity(source.unwrap_or_default()))
    }

    pub unsafe fn reserve(&self, values: &[Value], count: usize) -> Result {
        // SAFETY: as the folder says.
        self.structural(|| self.change(|change| unsafe { change.reserve(values, count) }))
    }

    #[inline(always)]
    pub fn try_destroy(&self, entity: Entity) -> Option<()> {
        if self.access.is_idle() { quick::destroy(&self.storage, entity) } else { None }
    }

    pub fn destroy(&self, entity: Entity) -> Result {
        let destroy = || {
            entity.check_mortal()?;
            self.storage.require(entity).map(|_| self.apply_destroy(&[entity]))
        };
        self.structural(destroy).map_err(|error| error.or_entity(entity))
    }

    pub fn destroy_many(&self, entities: &[Entity]) -> Result {
        self.structural(|| {
            match entities
                .iter()
                .find(|entity| entity.is_placeholder() || **entity == Entity::GLOBALS)
            {
                Some(entity) => entity.check_mortal().and(Err(entity.missing())),
                None => {
                    self.apply_destroy(entities);
                    Ok(())
                }
            }
        })
    }

    /// Passes over dead handles. Listeners hear of neighbouring rows in one event.
    #[inline(never)]
    pub(super) fn apply_destroy(&self, entities: &[Entity]) {
        /// How far ahead slots are fetched.
        const AHEAD: usize = 8;
        let mut told = 0;
        for (next, &entity) in entities.iter().enumerate() {
            self.storage
                .index
                .read()
                .prefetch(entities.get(next + AHEAD).copied().unwrap_or_default());
            if quick::destroy(&self.storage, entity).is_some() {
                continue;
            }
            let Some(at) = self.storage.locate(entity) else { continue };
            if next >= told && at.chunk.archetype.observers.any(Moment::Remove) {
                let mut rows = at.alone();
                let neighbours =
                    at.chunk.handles()[at.row as usize..].iter().zip(&entities[next..]);
                rows.count = neighbours.take_while(|(a, b)| a == b).count() as u32;
                told = next + rows.count as usize;
                self.notify(Moment::Remove, rows, &|_| true);
            }
            self.storage.destroy_row::<false>(entity, at);
        }
    }

    #[inline(always)]
    pub unsafe fn try_add(&self, entity: Entity, id: ComponentId, data: *const u8) -> Option<()> {
        if self.access.is_idle() {
            // SAFETY: as the folder says.
            unsafe { quick::add(&self.storage, entity, id, data) }
        } else {
            None
        }
    }

    #[inline(always)]
    pub fn try_remove(&self, entity: Entity, id: ComponentId) -> Option<()> {
        if self.access.is_idle() { quick::remove(&self.storage, entity, id) } else { None }
    }

    pub unsafe fn edit(&self, entity: Entity, add: &[Value], remove: &[ComponentId]) -> Result {
        // SAFETY: as the folder says.
        self.structural(|| self.change(|change| unsafe { change.edit(entity, add, remove, false) }))
            .map_err(|error| {
                let only = match (add, remove) {
                    ([value], []) => value.component,
                    ([], [id]) => *id,
                    _ => ComponentId::NONE,
                };
                error.or_entity(entity).or_component(only)
            })
    }

    /// A value has no flags.
    pub unsafe fn bulk(&self, query: Ref<Query>, bulk: Bulk) -> Result {
        self.access.owner()?;
        // A hook or a listener may free the query.
        let selection = Selection::of(query).retain();
        // SAFETY: as the folder says.
        let result = unsafe { self.apply_bulk(selection, bulk) };
        self.queries.release_selection(&self.storage, selection);
        result
    }

    unsafe fn apply_bulk(&self, selection: Selection, bulk: Bulk) -> Result {
        if let Bulk::Set(value) = bulk {
            let component = self.registry.check(&value, 2)?;
            if !component.sets_structurally() {
                component.check_access(true)?;
                self.check_matching(&selection.query)?;
                // SAFETY: as the folder says.
                return unsafe { write::set_all(&self.storage, selection, component, value.data) };
            }
        }
        // SAFETY: as the folder says.
        self.structural(|| self.change(|change| unsafe { change.bulk(selection, bulk) }))
    }

    pub fn bulk_enable(&self, query: Ref<Query>, id: ComponentId, enabled: bool) -> Result {
        let component = self.registry.get(id)?;
        component.require_enableable()?;
        component.check_access(true)?;
        self.check_matching(&query)?;
        write::enable_all(&self.storage, Selection::of(query), &component, enabled);
        Ok(())
    }
}
