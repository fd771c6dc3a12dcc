//! Reading and writing single entities' values and bits.
//!
//! The `try_` forms are the whole of a usual call. Where one gives `None`, the full form decides.

use super::World;
use crate::change::{Notify, write};
use crate::component::{ComponentId, Moment, Value, ValueFlags};
use crate::diag::{Result, fault};
use crate::memory::{copy_small, prefetch};
use crate::storage::{Column, Entity, Entry, Row};
use core::mem::MaybeUninit;
use core::ptr::{null, null_mut};
use core::sync::atomic::Ordering::Relaxed;

impl World {
    #[inline(always)]
    fn place(&self, entity: Entity, id: ComponentId) -> Option<(Row, &Entry, &Column)> {
        let at = self.storage.locate(entity)?;
        let entry = at.chunk.lasting().find(id)?;
        Some((at, entry, at.chunk.column(entry.column)))
    }

    #[inline(always)]
    fn free_place(&self, entity: Entity, id: ComponentId) -> Option<(Row, &Entry, &Column)> {
        let at = self.access.is_free_of_jobs().then(|| self.storage.locate(entity))??;
        let entry = at.chunk.lasting().guess(id)?;
        Some((at, entry, at.chunk.column(entry.column)))
    }

    /// Checks the id, and that no job races with this use of the component.
    fn guard(
        &self,
        entity: Entity,
        id: ComponentId,
        writes: bool,
    ) -> Result<crate::memory::Ref<crate::component::Component>> {
        let checked = self
            .registry
            .get(id)
            .and_then(|component| component.check_access(writes).map(|()| component));
        checked.map_err(|error| error.entity(entity))
    }

    #[inline(always)]
    pub fn is_alive(&self, entity: Entity) -> bool {
        self.storage.index.read().find(entity).is_some()
    }

    #[inline(always)]
    pub fn has(&self, entity: Entity, id: ComponentId) -> bool {
        !self.access.is_rebuilding()
            && self.place(entity, id).is_some()
            && id != ComponentId::GLOBALS
    }

    /// For the reads that are never refused. A hook finds no entity while the world is rebuilt.
    pub(super) fn locate_if_whole(&self, entity: Entity) -> Option<Row> {
        if self.access.is_rebuilding() { None } else { self.storage.locate(entity) }
    }

    /// Ascending; none for a dead entity.
    pub fn components_of(&self, entity: Entity) -> impl Iterator<Item = ComponentId> + use<> {
        let ids = self
            .locate_if_whole(entity)
            .into_iter()
            .flat_map(|at| at.chunk.archetype.lasting().ids());
        ids.filter(|&id| id != ComponentId::GLOBALS)
    }

    #[inline(always)]
    pub fn try_is_enabled(&self, entity: Entity, id: ComponentId) -> Option<bool> {
        self.free_place(entity, id)
            .filter(|_| id != ComponentId::GLOBALS)
            .map(|(at, _, column)| column.is_enabled(at.row))
    }

    pub fn is_enabled(&self, entity: Entity, id: ComponentId) -> Result<bool> {
        // Without bits there is nothing that a job could be writing.
        if self.component(id).map_err(|error| error.entity(entity))?.is_enableable() {
            self.guard(entity, id, false)?;
        }
        Ok(self.place(entity, id).is_some_and(|(at, _, column)| column.is_enabled(at.row)))
    }

    #[inline(always)]
    pub fn try_get(&self, entity: Entity, id: ComponentId) -> Option<*const u8> {
        self.free_place(entity, id).map(|(at, entry, _)| at.value(entry).cast_const())
    }

    /// Null for a dead entity, a missing component and a tag.
    #[inline]
    pub fn get(&self, entity: Entity, id: ComponentId) -> Result<*const u8> {
        self.guard(entity, id, false)?;
        Ok(self.place(entity, id).map_or(null(), |(at, entry, _)| at.value(entry)))
    }

    #[inline(always)]
    fn value_to_write(&self, (at, entry, column): (Row, &Entry, &Column)) -> *mut u8 {
        column.written.store(self.storage.now(), Relaxed);
        at.value(entry)
    }

    #[inline(always)]
    pub fn try_get_mut(&self, entity: Entity, id: ComponentId) -> Option<*mut u8> {
        self.free_place(entity, id)
            .filter(|(_, entry, _)| entry.stride > 0)
            .map(|place| self.value_to_write(place))
    }

    pub fn get_mut(&self, entity: Entity, id: ComponentId) -> Result<*mut u8> {
        if self.guard(entity, id, true)?.is_shared() {
            return Err(fault!(InvalidArgument, "a shared value is read-only; use ingot_set")
                .entity(entity)
                .component(id));
        }
        Ok(self
            .place(entity, id)
            .filter(|(_, entry, _)| entry.stride > 0)
            .map_or(null_mut(), |place| self.value_to_write(place)))
    }

    /// `out` is as long as `entities`.
    pub fn get_many(
        &self,
        entities: &[Entity],
        id: ComponentId,
        out: &mut [MaybeUninit<*const u8>],
    ) -> Result {
        /// How far ahead slots are fetched.
        const AHEAD: usize = 16;
        self.guard(Entity::NONE, id, false)?;
        let index = self.storage.index.read();
        for (at, (&entity, out)) in entities.iter().zip(out).enumerate() {
            index.prefetch(entities.get(at + AHEAD).copied().unwrap_or_default());
            let value = self
                .place(entity, id)
                .map_or(null(), |(at, entry, _)| at.value(entry).cast_const());
            prefetch(value);
            out.write(value);
        }
        Ok(())
    }

    #[inline(always)]
    pub unsafe fn try_set(&self, entity: Entity, id: ComponentId, data: *const u8) -> Option<()> {
        let place = self
            .free_place(entity, id)
            .filter(|(_, entry, _)| entry.sets_as_bytes.get() && !data.is_null())?;
        // SAFETY: both hold a plain value, and the copy allows for overlap.
        unsafe { copy_small(self.value_to_write(place), data, place.1.stride as usize) };
        Some(())
    }

    /// The value's only flag may be MOVE.
    pub unsafe fn set(&self, entity: Entity, value: Value) -> Result {
        // SAFETY: as the folder says.
        let set = || unsafe { self.apply_set(entity, value) };
        let component = self.guard(entity, value.component, true)?;
        if component.sets_structurally() { self.structural(set) } else { set() }
            .map_err(|error| error.or_entity(entity).or_component(value.component))
    }

    pub(super) unsafe fn apply_set(&self, entity: Entity, value: Value) -> Result {
        let component = self.registry.check(&value, 1)?;
        let (at, ..) = self
            .place(entity, component.id)
            .ok_or_else(|| self.storage.why_missing(entity, component.id))?;
        // SAFETY: as the folder says.
        unsafe {
            match component.sets_structurally() {
                true => self.change(|change| change.edit(entity, &[value], &[], true)),
                false => write::set(
                    &self.storage,
                    at,
                    component,
                    value.data,
                    value.flags.contains(ValueFlags::MOVE),
                ),
            }
        }
    }

    /// Overwrites the part `bytes` of a value with the data, which is that long.
    pub(super) unsafe fn apply_patch(
        &self,
        entity: Entity,
        part: Value,
        bytes: core::ops::Range<usize>,
    ) -> Result {
        let id = part.component;
        let place = self.place(entity, id).ok_or_else(|| self.storage.why_missing(entity, id))?;
        let component = place.0.chunk.archetype.component(place.1.column);
        let tell = |moment| {
            if component.observers.any(moment) {
                self.notify(moment, place.0.alone(), &|own| own == id);
            }
        };
        if component.size > 0 {
            tell(Moment::Replace);
            let to = self.value_to_write(place).wrapping_add(bytes.start);
            // SAFETY: recording checked that the bytes lie in the value, and listeners move no row.
            unsafe { to.copy_from_nonoverlapping(part.data, bytes.len()) };
            tell(Moment::Set);
        }
        Ok(())
    }

    #[inline(always)]
    pub fn try_enable(&self, entity: Entity, id: ComponentId, enabled: bool) -> Option<()> {
        let (at, _, column) = self.free_place(entity, id)?;
        // A column's first toggle takes the full form, which notes it for the component.
        (column.toggled.load(Relaxed) != 0 && write::enable(&self.storage, column, at.row, enabled))
            .then_some(())
    }

    pub fn enable(&self, entity: Entity, id: ComponentId, enabled: bool) -> Result {
        let component = self.guard(entity, id, true)?;
        component.require_enableable().map_err(|error| error.entity(entity))?;
        let (at, _, column) =
            self.place(entity, id).ok_or_else(|| self.storage.why_missing(entity, id))?;
        write::enable(&self.storage, column, at.row, enabled);
        if !enabled {
            component.usage.note_toggle();
        }
        Ok(())
    }
}
