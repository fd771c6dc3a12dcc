//! Spawning, instantiating and reserving: one plan serves all three.

use super::Change;
use super::input::Input;
use super::plan::Target;
use crate::component::{ComponentId, Moment, Value};
use crate::diag::Result;
use crate::memory::{Grow, Ref};
use crate::storage::{Archetype, Chunk, Entity, Row, Rows};
use crate::types::Words;
use core::mem::MaybeUninit;

#[derive(Clone, Copy)]
pub struct Spawn<'a> {
    /// The entity to copy.
    pub source: Option<Entity>,
    pub values: &'a [Value],
    pub count: usize,
    /// If not 0, each value is the first of a series this far apart, as in a run of commands. Its
    /// components are plain.
    pub stride: usize,
    /// Null, or room for `count` handles.
    pub out: *mut Entity,
}

/// Returns the column of a chunk whose block `data` lies in, and how far into that.
fn place_in(chunk: Ref<Chunk>, data: *const u8) -> Option<(u16, usize)> {
    chunk.archetype.stored.iter().find_map(|stored| {
        let offset = data.addr().wrapping_sub(chunk.column(stored.column).data().addr());
        (offset < stored.size as usize * chunk.capacity() as usize)
            .then_some((stored.column, offset))
    })
}

/// Whether `data` lies in one of a chunk's blocks.
fn holds(chunk: Ref<Chunk>, data: *const u8) -> bool {
    let offset = data.addr().wrapping_sub(chunk.entities().addr());
    offset < size_of::<Entity>() * chunk.capacity() as usize || place_in(chunk, data).is_some()
}

impl Change<'_> {
    /// # Safety
    /// The data of each value is null or holds live values of its component, as many as its flags and
    /// the stride say.
    pub unsafe fn spawn(&mut self, spawn: &Spawn<'_>) -> Result {
        let (capacity, spawn) = (self.storage.index.read().capacity(), &mut { *spawn });
        // SAFETY: the caller's promise.
        let planned = unsafe { self.plan_spawn(spawn, false) };
        if let Ok(archetype) = planned {
            // SAFETY: the plan is complete.
            unsafe { self.commit_spawn(spawn, archetype) };
        }
        self.finish_spawn(planned.map(drop), capacity)
    }

    /// Sets memory aside for `count` entities. It takes no value from the caller.
    ///
    /// # Safety
    /// As [`Self::spawn`].
    pub unsafe fn reserve(&mut self, values: &[Value], count: usize) -> Result {
        let (storage, capacity) = (self.storage, self.storage.index.read().capacity());
        let mut spawn =
            Spawn { source: None, values, count, stride: 0, out: core::ptr::null_mut() };
        // SAFETY: the caller's promise.
        let planned = unsafe { self.plan_spawn(&mut spawn, true) };
        for &Target { partition, incoming } in
            self.plan.targets.list.iter().filter(|_| planned.is_ok())
        {
            storage.tables.promise(partition, partition.promised.get().max(incoming));
        }
        self.finish_spawn(planned.map(drop), capacity)
    }

    fn finish_spawn(&mut self, result: Result, index_capacity: usize) -> Result {
        let result = self.finish(result);
        if result.is_err() && self.storage.index.read().has_room_beyond(index_capacity) {
            self.storage.index.write().trim_to(index_capacity);
        }
        result
    }

    /// Returns `None` for a count of 0. The spawn's output follows the chunk that it lies in, if that grows.
    ///
    /// # Safety
    /// As [`Self::spawn`].
    unsafe fn plan_spawn(
        &mut self,
        spawn: &mut Spawn<'_>,
        reserving: bool,
    ) -> Result<Option<Ref<Archetype>>> {
        let (storage, count) = (self.storage, spawn.count);
        self.registry.check_distinct(spawn.values, &[])?;
        let source = spawn
            .source
            .map(|source| source.check_mortal().and_then(|()| storage.require(source)))
            .transpose()?;
        storage.index.read().check_limit(count)?;
        // SAFETY: the caller's promise.
        unsafe { self.take_inputs(spawn.values, count, spawn.stride) }?;
        if let Some(source) = source {
            self.copy_source(source).map_err(|error| error.entity(source.entity()))?;
        }
        if reserving {
            self.plan.inputs.iter_mut().for_each(|input| input.moved = false);
        } else {
            self.plan
                .inputs
                .iter()
                .try_for_each(|input| input.component.require_value(input.data))?;
        }
        if count == 0 {
            return Ok(None);
        }
        self.plan.ids.make_room(self.plan.inputs.len())?;
        self.plan.inputs.iter().for_each(|input| self.plan.ids.push_reserved(input.component.id));
        let archetype = self.archetype_of_ids()?;
        // First, since an absurd count fails here at once.
        storage.index.write().reserve(count)?;
        // SAFETY: the caller's promise.
        unsafe { self.assign_partitions(archetype, count) }?;
        // Slots that were promised to other partitions stay free, and after a reservation one more,
        // which keeps the quick spawn open up to the last promised entity.
        let own: usize = self
            .plan
            .targets
            .list
            .iter()
            .map(|to| to.partition.promised.get().min(to.incoming))
            .sum();
        storage.index.write().reserve(
            (count + usize::from(reserving))
                .saturating_add(storage.tables.partitions.promised.get() - own),
        )?;
        if !spawn.out.is_null() {
            // The handles are written before the values, so one that they would overwrite is copied aside.
            let out = spawn.out.addr()..spawn.out.wrapping_add(count).addr();
            for input in self.plan.inputs.iter_mut().filter(|input| input.stride == 0) {
                let data = input.data.addr();
                if data < out.end && out.start < data + input.component.stride() {
                    // SAFETY: the caller's promise.
                    unsafe { input.stage(storage, count) }?;
                }
            }
        }
        for &Target { partition, incoming } in self.plan.targets.list.iter() {
            let growing = partition.would_grow(incoming).filter(|_| !reserving);
            let output = growing.and_then(|chunk| place_in(chunk, spawn.out.cast()));
            if let Some(chunk) = growing {
                // Growing moves the chunk's values, and with them whatever they own.
                let at_risk = |input: &&mut Input| input.stride == 0 || holds(chunk, input.data);
                self.plan
                    .inputs
                    .iter_mut()
                    .filter(at_risk)
                    // SAFETY: the caller's promise.
                    .try_for_each(|input| unsafe { input.stage(storage, count) })?;
            }
            storage.tables.reserve_rows(&partition, incoming)?;
            if let Some((chunk, (column, offset))) = growing.zip(output) {
                spawn.out = chunk.column(column).data().wrapping_add(offset).cast();
            }
        }
        Ok(Some(archetype))
    }

    /// Adds the source's values and bits to the inputs, where the caller gave none.
    fn copy_source(&mut self, source: Row) -> Result {
        let (archetype, inputs) = (source.chunk.archetype, &mut self.plan.inputs);
        let given = inputs.len();
        inputs.make_room(archetype.members.len())?;
        for (member, column) in
            source.chunk.columns().filter(|(member, _)| member.id != ComponentId::PREFAB)
        {
            let component = member.component;
            let input = inputs[..given]
                .iter()
                .position(|input| input.component == component)
                .unwrap_or_else(|| {
                    inputs.push_reserved(Input::new(component, core::ptr::null()));
                    inputs.len() - 1
                });
            let input = &mut inputs[input];
            input.disabled |= !column.is_enabled(source.row);
            if input.data.is_null() && component.size > 0 {
                input.data = column.at(source.row, component.stride());
                if !component.is_shared() {
                    component.require_copyable()?;
                    input.remaps = component.has_handles();
                }
            }
        }
        Ok(())
    }

    /// Finds each entity's partition.
    ///
    /// # Safety
    /// As [`Self::spawn`], for the inputs.
    unsafe fn assign_partitions(&mut self, archetype: Ref<Archetype>, count: usize) -> Result {
        let varies = |input: &Input| input.component.is_shared() && input.stride != 0;
        let step = if self.plan.inputs.iter().any(varies) { 1 } else { count };
        let mut target = 0;
        for entity in (0..count).step_by(step) {
            let mut differs = entity == 0;
            for at in 0..self.plan.inputs.len() {
                let input = &self.plan.inputs[at];
                if input.component.is_shared() && (entity == 0 || varies(input)) {
                    // SAFETY: the caller's promise.
                    differs |= unsafe { self.intern(at, entity) }?;
                }
            }
            if differs {
                let partition;
                (partition, target) = self.target(archetype, None)?;
                self.plan.runs.try_push((partition, 0))?;
            }
            self.plan.runs.last_mut().into_iter().for_each(|(_, len)| *len += step);
            self.plan.targets.list[target].incoming += step;
        }
        Ok(())
    }

    /// # Safety
    /// [`Self::plan_spawn`] has just given the archetype, for this spawn.
    unsafe fn commit_spawn(&mut self, spawn: &Spawn<'_>, archetype: Option<Ref<Archetype>>) {
        let Some(archetype) = archetype else {
            for input in self.plan.inputs.iter().filter(|input| input.moved && input.stride == 0) {
                // SAFETY: the caller gave the value up, and no entity takes it.
                unsafe { input.component.destroy(input.data.cast_mut(), 1) };
            }
            return;
        };
        let mut done = 0;
        for &(partition, len) in self.plan.runs.iter() {
            let end = done + len;
            while done < end {
                // SAFETY: the new rows are written at once, and room was reserved for their entities.
                done += unsafe {
                    let rows = self.storage.append(partition, end - done);
                    self.populate(spawn, rows, done);
                    rows.count as usize
                };
            }
        }
        self.storage.count_changes(spawn.count);
        if archetype.observers.any(Moment::Add) {
            for Target { partition, incoming } in self.plan.targets.list.iter() {
                partition.last_rows(*incoming, &mut |rows| {
                    self.listeners.notify(Moment::Add, rows, &|_| true)
                });
            }
        }
    }

    /// Gives raw rows the entities from the `first` on, and their values.
    ///
    /// # Safety
    /// As [`Self::commit_spawn`], and the rows are raw.
    unsafe fn populate(&self, spawn: &Spawn<'_>, rows: Rows, first: usize) {
        let (chunk, count) = (rows.chunk, rows.count as usize);
        // SAFETY: the rows lie in the chunk, and `out` has room for every entity; and the caller's promise.
        unsafe {
            let handles = chunk.entities().add(rows.first as usize);
            let places =
                core::slice::from_raw_parts_mut(handles.cast::<MaybeUninit<Entity>>(), count);
            self.storage.index.write().take_many(
                chunk.id.get(),
                rows.first,
                places,
                self.storage.clock.now(),
            );
            if !spawn.out.is_null() {
                spawn.out.add(first).copy_from_nonoverlapping(handles, count);
            }
            for input in self.plan.inputs.iter() {
                let component = &*input.component;
                let column =
                    chunk.column_of(component.id).expect("the archetype is that of the inputs");
                input.fill(column, rows, first);
                let Some(source) = spawn.source.filter(|_| input.remaps) else { continue };
                for row in 0..rows.count {
                    let own = *handles.add(row as usize);
                    let value = column.at(rows.first + row, component.size);
                    let remap = |handle| (handle == source.0).then_some(own.0);
                    component.map_words(value, 0..component.size, Words::Handles, &remap);
                }
            }
        }
    }
}
