//! Adding, removing and setting components of one entity, in one move.

use super::Change;
use super::relate::{cycle, is_prefab, link_row, live_below_prefab};
use crate::component::{ComponentId, Moment, Value};
use crate::diag::Result;
use crate::memory::{Grow, Ref};
use crate::storage::{Archetype, Chunk, Entity, Home, Partition, Row};

/// A row that is alone in its partition moves without being copied from this size on.
const LARGE_ROW_BYTES: usize = 4096;

/// Where an entity is, and where it goes.
struct Edit {
    entity: Entity,
    from: Row,
    to: Ref<Partition>,
    /// The header that takes over the row's blocks, if its chunk is relinked. The commit follows the
    /// making of it at once.
    heir: Option<Ref<Chunk>>,
}

/// Whether a chunk of one row had better go to a partition whole. It then leaves no spare behind, so
/// that the singletons cost their own size however many there are.
fn is_worth_relinking(chunk: Ref<Chunk>, to: &Partition) -> bool {
    let (archetype, home) = (chunk.archetype, chunk.partition());
    (archetype.row_bytes >= LARGE_ROW_BYTES || archetype.has_singletons())
        && chunk.capacity() == 1
        && home.chunks.first() == home.chunks.last()
        && home.promised.get() == 0
        && to.chunks.is_empty()
        && to.spares().next().is_none()
}

impl Change<'_> {
    /// With `resets`, a null value is the default even where the entity has the component.
    ///
    /// # Safety
    /// The data of each value is null or a live value of its component.
    pub unsafe fn edit(
        &mut self,
        entity: Entity,
        add: &[Value],
        remove: &[ComponentId],
        resets: bool,
    ) -> Result {
        if let ([value], []) = (add, remove)
            // SAFETY: the caller's promise.
            && unsafe { super::quick::retarget(self.storage, entity, value) }.is_some()
        {
            return Ok(());
        }
        // SAFETY: the caller's promise; the commit follows a complete plan.
        let result = unsafe {
            self.plan_edit(entity, add, remove, resets).map(|edit| self.commit_edit(edit))
        };
        self.finish(result)
    }

    /// # Safety
    /// As [`Self::edit`].
    unsafe fn plan_edit(
        &mut self,
        entity: Entity,
        add: &[Value],
        remove: &[ComponentId],
        resets: bool,
    ) -> Result<Edit> {
        self.registry.check_distinct(add, remove)?;
        // SAFETY: the caller's promise.
        unsafe { self.take_inputs(add, 1, 0) }?;
        let (from, tables) = (self.storage.require(entity)?, &self.storage.tables);
        let (old, home) = (from.chunk.archetype, from.chunk.partition());
        for at in 0..self.plan.inputs.len() {
            let input = &mut self.plan.inputs[at];
            let (component, is_given) = (input.component, resets || !input.data.is_null());
            input.overwrites = is_given && component.size > 0 && old.has(component.id);
            if is_given || !old.has(component.id) {
                component.require_value(input.data)?;
                if component.is_shared() {
                    // SAFETY: the caller's promise.
                    unsafe { self.intern(at, 0) }?;
                }
            }
        }
        if !self.plan.locals.is_empty() {
            // SAFETY: the caller's promise.
            unsafe { self.plan_locals(entity, resets) }?;
        }
        let archetype = self.edited(old, remove)?;
        if self.plan.links || self.storage.sides.is_marked(entity.slot()) {
            // The caller's list may lie in the row that is about to move.
            let stores = remove.iter().filter_map(|&id| tables.stores.get(id));
            stores
                .filter(|own| own.locals.is_some() || own.relation.is_some())
                .try_for_each(|own| self.plan.removed.try_push(own))?;
            // SAFETY: the caller's promise.
            unsafe { self.plan_links(entity, from, archetype) }?;
        }
        let (to, target) = self.target(archetype, Some(home))?;
        let relinks =
            to != home && self.plan.moves.is_empty() && is_worth_relinking(from.chunk, &to);
        // A relinked row stays where it is, so a value that only joins it can be read in place.
        let must_stage =
            |input: &super::input::Input| input.overwrites || input.component.is_list();
        if !relinks
            || !remove.is_empty()
            || !self.plan.locals.is_empty()
            || self.plan.inputs.iter().any(must_stage)
        {
            for input in self.plan.inputs.iter_mut() {
                // SAFETY: the caller's promise.
                unsafe { input.stage(self.storage, 1) }?;
            }
        }
        let heir = match relinks {
            true if archetype != old => {
                Some(tables.new_chunk(archetype, 1, Home::World, Some(&old))?)
            }
            _ => relinks.then_some(from.chunk),
        };
        if !relinks {
            self.plan.targets.list[target].incoming += usize::from(to != home);
            self.reserve_targets()?;
        }
        Ok(Edit { entity, from, to, heir })
    }

    /// Stages the local values that the entity is to get, and makes room for the new ones.
    ///
    /// # Safety
    /// As [`Self::edit`].
    #[inline(never)]
    unsafe fn plan_locals(&mut self, entity: Entity, resets: bool) -> Result {
        let storage = self.storage;
        for input in self.plan.locals.iter_mut() {
            let has = storage.local_value(entity, input.component.id).is_some();
            input.overwrites = has && input.component.size > 0 && (resets || !input.data.is_null());
            if input.overwrites || !has {
                input.component.require_value(input.data)?;
                // SAFETY: the caller's promise.
                unsafe { input.stage(storage, 1) }?;
            }
            if !has {
                storage.reserve_local(input.component, entity.slot())?;
            }
            input.is_new = !has;
        }
        Ok(())
    }

    /// Checks the relations that the entity is given, and its place in the hierarchy once it has the
    /// archetype `new`. Where its depth changes, it plans the moves of all below it.
    ///
    /// # Safety
    /// As [`Self::edit`].
    #[inline(never)]
    unsafe fn plan_links(&mut self, entity: Entity, from: Row, new: Ref<Archetype>) -> Result {
        let (old, old_depth) = (from.chunk.archetype, from.chunk.depth());
        let (is_prefab_now, mut parent) = (new.has(ComponentId::PREFAB), None);
        for input in self.plan.inputs.iter().filter(|input| input.component.is_relation()) {
            if input.overwrites || !old.has(input.component.id) {
                // SAFETY: the caller's promise.
                let target = unsafe { input.target(0) };
                let row = self.plan_target(input.component, entity, target)?;
                parent = row
                    .filter(|_| input.component.id == ComponentId::PARENT)
                    .map(|row| (target, row))
                    .or(parent);
            }
        }
        let mut depth = if new.has_parent { old_depth } else { 0 };
        if let Some((parent, row)) = parent {
            depth = row.chunk.depth() + 1;
            // Only the parent's ancestor at the entity's own depth could be the entity.
            if self
                .find_upward(parent, depth.saturating_sub(old_depth), &|slot| {
                    slot as usize == entity.slot()
                })
                .is_some()
            {
                return Err(cycle(entity, parent));
            }
        }
        if is_prefab_now && !is_prefab(from) {
            self.check_children_are_prefabs(entity, &|_| false)?;
        } else if !is_prefab_now && new.has_parent && (parent.is_some() || is_prefab(from)) {
            let parent =
                parent.or_else(|| self.parent_of(entity)).filter(|&(_, row)| is_prefab(row));
            parent.map_or(Ok(()), |(parent, _)| Err(live_below_prefab(entity, parent)))?;
        }
        if depth != old_depth {
            let name = |error: crate::diag::Error| {
                error.entity(entity).about_slot(parent.map_or(entity, |own| own.0).slot())
            };
            self.plan.depth = self.storage.open_depth(self.registry, depth).map_err(name)?;
            self.plan_descendants(entity, depth).map_err(name)?;
        }
        Ok(())
    }

    /// Returns the archetype that has the inputs' components too, and lacks the removed ones.
    fn edited(&mut self, old: Ref<Archetype>, remove: &[ComponentId]) -> Result<Ref<Archetype>> {
        let super::Plan { inputs, ids, .. } = &mut *self.plan;
        let added = inputs.iter().map(|input| input.component.id).filter(|&id| !old.has(id));
        let mut differences = added.clone().chain(remove.iter().copied().filter(|&id| old.has(id)));
        match (differences.next(), differences.next()) {
            (None, _) => Ok(old),
            (Some(only), None) => self.toggled(old, only),
            _ => {
                old.ids()
                    .filter(|id| !remove.contains(id) && *id != ComponentId::DEPTH)
                    .chain(added)
                    .try_for_each(|id| ids.try_push(id))?;
                self.archetype_of_ids()
            }
        }
    }

    /// Tells listeners of the local values that are about to go or be overwritten.
    #[inline(never)]
    fn announce_locals(&self, entity: Entity) {
        let removed = self.plan.removed.iter().filter_map(|store| store.locals);
        removed.for_each(|locals| self.notify_of(Moment::Remove, &locals.component, entity));
        let written = self.plan.locals.iter().filter(|input| input.overwrites);
        written.for_each(|input| self.notify_of(Moment::Replace, &input.component, entity));
    }

    /// Changes the local values and the links of an entity whose columns are as they will be.
    ///
    /// # Safety
    /// As [`Self::commit_edit`].
    #[inline(never)]
    unsafe fn commit_sides(&self, entity: Entity, at: Row) {
        let storage = self.storage;
        // SAFETY: the plan made room, and staged the values.
        unsafe {
            for store in self.plan.removed.iter() {
                store
                    .relation
                    .into_iter()
                    .for_each(|own| own.nodes.unlink(entity.slot() as u32, storage.clock.now()));
                if let Some(locals) = store.locals {
                    storage.remove_local(&locals, entity, at, || {
                        store.counts.removed.update(|count| count + 1)
                    });
                }
            }
            for input in self.plan.locals.iter().filter(|input| input.overwrites || input.is_new) {
                input.give_local(storage, at, 0);
                let store = storage.tables.stores.get(input.component.id).expect("it is in use");
                store.counts.added.update(|count| count + u64::from(input.is_new));
            }
            let relations = self.plan.inputs.iter().filter(|input| input.component.is_relation());
            relations.for_each(|input| link_row(storage, &input.component, at));
        }
    }

    fn notify_of_writes(&self, moment: Moment, at: Row) {
        let written = || self.plan.inputs.iter().filter(|input| input.overwrites);
        if written().any(|input| input.component.observers.any(moment)) {
            let concerns = |id| written().any(|input| input.component.id == id);
            self.listeners.notify(moment, at.alone(), &concerns);
        }
    }

    /// # Safety
    /// [`Self::plan_edit`] has just given the edit.
    unsafe fn commit_edit(&mut self, Edit { entity, mut from, to, heir }: Edit) {
        let (storage, old, new) = (self.storage, from.chunk.archetype, to.archetype);
        let has_sides = self.plan.links
            || !self.plan.locals.is_empty()
            || storage.sides.is_marked(entity.slot());
        if old != new {
            if old.observers.any(Moment::Remove) {
                self.listeners.notify(Moment::Remove, from.alone(), &|id| !new.has(id));
            }
            let lost = old.members.iter().filter(|member| !new.has(member.id));
            lost.for_each(|member| member.store.counts.removed.update(|count| count + 1));
        }
        self.notify_of_writes(Moment::Replace, from);
        if has_sides {
            self.announce_locals(entity);
            // SAFETY: the plan reserved room, and these rows get no new column.
            unsafe { self.commit_moves() };
            from = storage.find_row(entity).expect("it is alive");
        }
        let mut at = from;
        if let Some(heir) = heir {
            // SAFETY: the partition has no chunk, and the inputs fill the new columns next.
            unsafe { storage.relink(from.chunk, heir, to) };
            at.chunk = heir;
        } else if to != from.chunk.partition() {
            let chunk = to.chunk_with_room().expect("room was reserved");

            // SAFETY: the inputs fill the new columns next.
            at = unsafe { storage.move_any_row((entity, from), (to, chunk)) };
        }
        for input in self.plan.inputs.iter() {
            let column =
                at.chunk.column_of(input.component.id).expect("the entity has what was added");
            // SAFETY: a new column's row is raw, an old one's is live; and the caller's promise.
            unsafe {
                if !old.has(input.component.id) {
                    input.add(column, at.alone(), storage);
                    new.store_of(input.component.id).counts.added.update(|count| count + 1);
                    continue;
                }
                if input.disabled && column.is_enabled(at.row) {
                    storage.stamp(&at.chunk, &column.toggled);
                }
                if input.overwrites {
                    input.overwrite(column, at.alone(), storage);
                } else {
                    input.disable(column, at.alone());
                }
            }
        }
        if has_sides {
            // SAFETY: the caller's promise.
            unsafe { self.commit_sides(entity, at) };
        }
        if old != new && new.observers.any(Moment::Add) {
            self.listeners.notify(Moment::Add, at.alone(), &|id| !old.has(id));
        }
        self.notify_of_writes(Moment::Set, at);
        for input in self.plan.locals.iter().filter(|input| input.overwrites || input.is_new) {
            self.notify_of(
                if input.is_new { Moment::Add } else { Moment::Set },
                &input.component,
                entity,
            );
        }
    }
}
