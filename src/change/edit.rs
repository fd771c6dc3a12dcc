//! Adding, removing and setting components of one entity, in one move.

use super::Change;
use crate::component::{ComponentId, Moment, Value};
use crate::diag::Result;
use crate::memory::{Grow, Ref};
use crate::storage::{Archetype, Chunk, Entity, Home, Partition, Row};

/// A row that is alone in its partition moves without being copied from this size on.
const LARGE_ROW_BYTES: usize = 4096;

/// Where an entity is, and where it goes.
struct Edit {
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
        let archetype = self.edited(old, add, remove)?;
        let (to, _) = self.target(archetype, Some(home))?;
        let relinks = to != home && is_worth_relinking(from.chunk, &to);
        // A relinked row stays where it is, so a value that only joins it can be read in place.
        if !relinks || !remove.is_empty() || self.plan.inputs.iter().any(|input| input.overwrites) {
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
        if to != home && !relinks {
            tables.reserve_rows(&to, 1)?;
        }
        Ok(Edit { from, to, heir })
    }

    fn edited(
        &mut self,
        old: Ref<Archetype>,
        add: &[Value],
        remove: &[ComponentId],
    ) -> Result<Ref<Archetype>> {
        let added = add.iter().map(|value| value.component).filter(|&id| !old.has(id));
        let mut differences = added.clone().chain(remove.iter().copied().filter(|&id| old.has(id)));
        match (differences.next(), differences.next()) {
            (None, _) => Ok(old),
            (Some(only), None) => self.neighbour(old, only),
            _ => {
                old.ids()
                    .filter(|id| !remove.contains(id))
                    .chain(added)
                    .try_for_each(|id| self.plan.ids.try_push(id))?;
                self.archetype_of_ids()
            }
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
    unsafe fn commit_edit(&mut self, Edit { from, to, heir }: Edit) {
        let (storage, old, new) = (self.storage, from.chunk.archetype, to.archetype);
        let mut at = from;
        if old != new {
            if old.observers.any(Moment::Remove) {
                self.listeners.notify(Moment::Remove, from.alone(), &|id| !new.has(id));
            }
            let lost = old.members.iter().filter(|member| !new.has(member.id));
            lost.for_each(|member| member.store.counts.removed.update(|count| count + 1));
        }
        self.notify_of_writes(Moment::Replace, from);
        if let Some(heir) = heir {
            // SAFETY: the partition has no chunk, and the inputs fill the new columns next.
            unsafe { storage.relink(from.chunk, heir, to) };
            at.chunk = heir;
        } else if to != from.chunk.partition() {
            let chunk = to.chunk_with_room().expect("room was reserved");

            // SAFETY: the inputs fill the new columns next.
            at = unsafe { storage.move_any_row((from.entity(), from), (to, chunk)) };
        }
        for input in self.plan.inputs.iter() {
            let column =
                at.chunk.column_of(input.component.id).expect("the entity has what was added");
            // SAFETY: a new column's row is raw, an old one's is live; and the caller's promise.
            unsafe {
                if !old.has(input.component.id) {
                    input.fill(column, at.alone(), 0);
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
        if old != new && new.observers.any(Moment::Add) {
            self.listeners.notify(Moment::Add, at.alone(), &|id| !old.has(id));
        }
        self.notify_of_writes(Moment::Set, at);
    }
}
