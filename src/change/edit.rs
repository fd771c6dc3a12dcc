//! Adding, removing and setting components of one entity, in one move.

use super::Change;
use crate::component::{ComponentId, Moment, Value};
use crate::diag::Result;
use crate::memory::{Grow, Ref};
use crate::storage::{Archetype, Column, Entity, Partition, Row};

impl Change<'_> {
    /// With `resets`, a null value is the default even where the entity has the component.
    pub unsafe fn edit(
        &mut self,
        entity: Entity,
        add: &[Value],
        remove: &[ComponentId],
        resets: bool,
    ) -> Result {
        // SAFETY: as the folder says; the commit follows a complete plan.
        let result = unsafe {
            self.plan_edit(entity, add, remove, resets).map(|(from, to)| self.commit_edit(from, to))
        };
        self.finish(result)
    }

    unsafe fn plan_edit(
        &mut self,
        entity: Entity,
        add: &[Value],
        remove: &[ComponentId],
        resets: bool,
    ) -> Result<(Row, Ref<Partition>)> {
        self.registry.check_distinct(add, remove)?;
        // SAFETY: as the folder says.
        unsafe { self.take_inputs(add, 1, 0) }?;
        let from = self.storage.require(entity)?;
        let (old, home) = (from.chunk.archetype, from.chunk.partition());
        for at in 0..self.plan.inputs.len() {
            let input = &mut self.plan.inputs[at];
            let (component, is_given) = (input.component, resets || !input.data.is_null());
            input.overwrites = is_given && component.size > 0 && old.has(component.id);
            if is_given || !old.has(component.id) {
                component.require_value(input.data)?;
                // SAFETY: as the folder says.
                unsafe {
                    match component.is_shared() {
                        true => self.intern(at, 0).map(drop),
                        false => input.stage(self.storage, 1),
                    }
                }?;
            }
        }
        let archetype = self.edited(old, add, remove)?;
        let to = self.target(archetype, Some(home))?;
        if to != home {
            self.storage.reserve_rows(&to, 1)?;
        }
        Ok((from, to))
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
                    .try_for_each(|id| self.plan.ids.add(id))?;
                self.archetype_of_ids()
            }
        }
    }

    fn tell_of_writes(&self, moment: Moment, at: Row) {
        let written = || self.plan.inputs.iter().filter(|input| input.overwrites);
        if written().any(|input| input.component.observers.any(moment)) {
            let concerns = |id| written().any(|input| input.component.id == id);
            self.listeners.notify(moment, at.alone(), &concerns);
        }
    }

    unsafe fn commit_edit(&mut self, from: Row, to: Ref<Partition>) {
        let (storage, old, new) = (self.storage, from.chunk.archetype, to.archetype());
        let mut at = from;
        if old != new {
            if old.observers.any(Moment::Remove) {
                self.listeners.notify(Moment::Remove, from.alone(), &|id| !new.has(id));
            }
            let lost = old.members.iter().filter(|member| !new.has(member.id));
            lost.for_each(|member| member.component.usage.removed.update(|count| count + 1));
        }
        self.tell_of_writes(Moment::Replace, from);
        if to != from.chunk.partition() {
            let chunk = storage.peek_room(&to).expect("room was reserved");
            let column_in = |column: u16| {
                new.find(old.members[usize::from(column)].id).map(|entry| entry.column)
            };
            // SAFETY: the inputs fill the new columns next.
            at =
                unsafe { storage.move_row::<false>((from.entity(), from), (to, chunk), column_in) };
        }
        for input in self.plan.inputs.iter() {
            let column =
                at.chunk.column_of(input.component.id).expect("the entity has what was added");
            // SAFETY: a new column's row is raw, an old one's is live; and as the folder says.
            unsafe {
                if !old.has(input.component.id) {
                    input.fill(column, at.alone(), 0);
                    input.component.usage.added.update(|count| count + 1);
                    continue;
                }
                if input.disabled && column.is_enabled(at.row) {
                    Column::raise(&column.toggled, storage.now());
                }
                if input.overwrites {
                    input.overwrite(column, at.alone(), storage.now());
                } else {
                    input.disable(column, at.alone());
                }
            }
        }
        if old != new && new.observers.any(Moment::Add) {
            self.listeners.notify(Moment::Add, at.alone(), &|id| !old.has(id));
        }
        self.tell_of_writes(Moment::Set, at);
    }
}
