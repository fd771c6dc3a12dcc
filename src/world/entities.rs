//! Reading and writing entities' values and bits in place: the general forms, which decide whatever
//! the quick ones leave.

use super::World;
use crate::change::{Notify, write};
use crate::component::{Component, ComponentId, Moment, Splice, Value, ValueFlags};
use crate::diag::{Result, fault};
use crate::memory::{Ref, prefetch};
use crate::storage::{Entity, Row};
use core::ptr::null_mut;

impl World {
    /// Checks the id, and that no job races with this use of the component.
    fn check_access(
        &self,
        entity: Entity,
        id: ComponentId,
        writes: bool,
    ) -> Result<Ref<Component>> {
        let checked = self
            .registry
            .get(id)
            .and_then(|component| self.access.require_component(id, writes).map(|()| component));
        checked.map_err(|error| error.entity(entity))
    }

    /// Returns the row of an entity that has the component.
    #[inline(never)]
    fn require_with(&self, entity: Entity, id: ComponentId) -> Result<Row> {
        let has = |row: &Row| {
            row.chunk.find(id).is_some() || self.storage.local_value(entity, id).is_some()
        };
        let row = self.storage.find_row(entity).filter(has);
        row.ok_or_else(|| self.storage.why_missing(entity, id))
    }

    /// Returns null for a dead entity, a missing component and a tag.
    #[inline(never)]
    fn value_of(&self, entity: Entity, id: ComponentId) -> *mut u8 {
        self.value_in_column(entity, id)
            .or_else(|| self.storage.local_value(entity, id))
            .unwrap_or(null_mut())
    }

    #[inline(always)]
    fn value_in_column(&self, entity: Entity, id: ComponentId) -> Option<*mut u8> {
        let at = self.storage.locate(entity)?;
        at.chunk.entry_of(id).map(|(entry, column)| column.at(at.row, entry.stride as usize))
    }

    /// Stamps a value that the row's entity has, and returns it.
    fn value_to_write(&self, at: Row, component: &Component) -> *mut u8 {
        let Some(column) = at.chunk.column_of(component.id) else {
            return self
                .storage
                .local_value(at.entity(), component.id)
                .expect("the entity has the component");
        };
        self.storage.stamp(&at.chunk, &column.written);
        column.at(at.row, component.size)
    }

    #[inline(always)]
    pub fn is_alive(&self, entity: Entity) -> bool {
        self.storage.index.read().find(entity).is_some()
    }

    /// Finds a row for the reads that are never refused. A hook finds none while the world is
    /// rebuilt.
    #[inline(always)]
    pub(super) fn locate_unless_rebuilding(&self, entity: Entity) -> Option<Row> {
        if self.access.is_rebuilding() { None } else { self.storage.locate(entity) }
    }

    #[inline(always)]
    pub fn has(&self, entity: Entity, id: ComponentId) -> bool {
        let is_local = || {
            self.storage.sides.is_marked(entity.slot())
                && self.storage.local_value(entity, id).is_some()
        };
        self.locate_unless_rebuilding(entity)
            .is_some_and(|at| at.chunk.find(id).is_some() && !id.is_hidden() || is_local())
    }

    /// Calls `visit` with the id of each component that a live entity has, in ascending order.
    pub fn each_component_of(&self, entity: Entity, mut visit: impl FnMut(ComponentId)) {
        let Some(rows) = self.locate_unless_rebuilding(entity).map(Row::alone) else { return };
        let (mut columns, mut last) =
            (rows.values().map(|own| own.component.id).peekable(), ComponentId::NONE);
        loop {
            let local = self
                .storage
                .local_values(entity)
                .map(|own| own.component.id)
                .filter(|&id| id > last)
                .min();
            while let Some(id) = columns.next_if(|&id| local.is_none_or(|local| id < local)) {
                visit(id);
            }
            let Some(local) = local else { return };
            visit(local);
            last = local;
        }
    }

    pub(super) fn general_is_enabled(&self, entity: Entity, id: ComponentId) -> Result<bool> {
        // Without bits there is nothing that a job could be writing.
        if self.component(id).map_err(|error| error.entity(entity))?.is_enableable() {
            self.check_access(entity, id, false)?;
        }
        let is_enabled =
            |at: Row| at.chunk.column_of(id).is_some_and(|column| column.is_enabled(at.row));
        Ok(self.storage.locate(entity).is_some_and(is_enabled)
            || self.storage.local_value(entity, id).is_some())
    }

    pub(super) fn general_get(&self, entity: Entity, id: ComponentId) -> Result<*const u8> {
        self.check_access(entity, id, false).map(|_| self.value_of(entity, id).cast_const())
    }

    pub(super) fn general_get_mut(&self, entity: Entity, id: ComponentId) -> Result<*mut u8> {
        let component = self.check_access(entity, id, true)?;
        component.require_writable().map_err(|error| error.entity(entity))?;
        let row = self.require_with(entity, id).ok().filter(|_| component.size > 0);
        Ok(row.map_or(null_mut(), |at| self.value_to_write(at, &component)))
    }

    /// The results may replace the handles, so neither is a reference.
    ///
    /// # Safety
    /// `entities` can be read, and `out` has room for as many pointers.
    pub unsafe fn get_many(
        &self,
        entities: *const [Entity],
        id: ComponentId,
        out: *mut *const u8,
    ) -> Result {
        /// How far ahead slots are fetched.
        const AHEAD: usize = 16;
        let (storage, first, count) = (&self.storage, entities.cast::<Entity>(), entities.len());
        if (1..count * size_of::<Entity>()).contains(&out.addr().wrapping_sub(first.addr())) {
            return Err(fault!(InvalidArgument, "out begins within entities; pass another array"));
        }
        let is_local = self.check_access(Entity::NONE, id, false)?.is_local();
        // SAFETY: the caller's promise. A result lies over no handle that is still to be read.
        unsafe {
            if is_local {
                let value = |at| storage.local_value(*first.add(at), id).unwrap_or_default();
                (0..count).for_each(|at| out.add(at).write(value(at)));
                return Ok(());
            }
            let fetch_slot = |at| storage.index.read().prefetch(*first.add(at));
            (0..count.min(AHEAD)).for_each(fetch_slot);
            for at in 0..count {
                if at + AHEAD < count {
                    fetch_slot(at + AHEAD);
                }
                let value = self.value_in_column(*first.add(at), id).unwrap_or_default();
                out.add(at).write(value);
                prefetch(value);
            }
        }
        Ok(())
    }

    /// # Safety
    /// As [`Self::set`].
    pub(super) unsafe fn general_set(&self, entity: Entity, value: Value) -> Result {
        // SAFETY: the caller's promise.
        let set = || unsafe { self.apply_set(entity, value) };
        let component = self.check_access(entity, value.component, true)?;
        if component.sets_structurally() { self.structural(set) } else { set() }
            .map_err(|error| error.or_entity(entity).or_component(value.component))
    }

    /// # Safety
    /// As [`Self::set`], and the caller has passed the guard that the component needs.
    pub(super) unsafe fn apply_set(&self, entity: Entity, value: Value) -> Result {
        // SAFETY: the caller's promise.
        let component = unsafe { self.registry.check(&value, 1) }?;
        let (at, moved) =
            (self.require_with(entity, component.id)?, value.flags.contains(ValueFlags::MOVE));
        // SAFETY: the caller's promise.
        unsafe {
            match component.sets_structurally() {
                true => self.change(|change| change.edit(entity, &[value], &[], true)),
                false => write::set(&self.storage, at, component, value.data, moved),
            }
        }
    }

    /// Overwrites a value from `offset` on.
    ///
    /// # Safety
    /// The bytes lie within a value of the component, and not in the world.
    pub(super) unsafe fn apply_patch(
        &self,
        entity: Entity,
        id: ComponentId,
        offset: usize,
        bytes: *const [u8],
    ) -> Result {
        let (at, component) = (self.require_with(entity, id)?, self.registry.known(id));
        let tell = |moment| match self.storage.local_value(entity, id) {
            _ if !component.observers.any(moment) => (),
            Some(value) => self.notify_local(moment, &component, entity, value),
            None => self.notify(moment, at.alone(), &|own| own == id),
        };
        if component.size > 0 {
            tell(Moment::Replace);
            let to = self.value_to_write(at, &component).wrapping_add(offset);
            // SAFETY: the caller's promise, and listeners move no row.
            unsafe { to.copy_from_nonoverlapping(bytes.cast(), bytes.len()) };
            tell(Moment::Set);
        }
        Ok(())
    }

    /// # Safety
    /// The splice's items are null or live.
    pub unsafe fn splice(&self, entity: Entity, id: ComponentId, splice: &Splice) -> Result {
        // SAFETY: the caller's promise.
        unsafe { self.apply_splice(entity, &*self.check_access(entity, id, true)?, splice) }
    }

    /// # Safety
    /// As [`Self::splice`], and no job uses the component.
    pub(super) unsafe fn apply_splice(
        &self,
        entity: Entity,
        component: &Component,
        splice: &Splice,
    ) -> Result {
        let row =
            component.check_splice(splice).and_then(|()| self.require_with(entity, component.id));
        // SAFETY: the caller's promise.
        row.and_then(|at| unsafe { write::splice(&self.storage, at, component, splice) })
            .map_err(|error| error.or_entity(entity).or_component(component.id))
    }

    pub(super) fn general_enable(&self, entity: Entity, id: ComponentId, enabled: bool) -> Result {
        self.check_access(entity, id, true)?
            .require_enableable()
            .map_err(|error| error.entity(entity))?;
        self.require_with(entity, id).map(|at| write::enable(&self.storage, at, id, enabled))
    }
}
