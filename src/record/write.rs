//! Recording: each command is checked in full, then written with copies of its values.

use super::action::{Encoded, Span};
use super::command::Marks;
use super::{Action, Bulk, Command, Lane, Op, State};
use crate::component::{Component, ComponentId, Copying, Splice, Value, ValueFlags};
use crate::diag::{Result, fault};
use crate::memory::{Ref, copy_small};
use crate::query::{Query, Selection};
use crate::storage::Entity;
use crate::types::{Form, RawList, Type, Words};
use core::ops::Range;
use core::ptr::{null, slice_from_raw_parts};

/// The room that a value's data takes among commands, which are aligned to 8.
#[inline(always)]
fn padded(size: usize, align: usize) -> u64 {
    (size.next_multiple_of(8) + align.saturating_sub(8)) as u64
}

impl Lane {
    #[inline(always)]
    fn component(&self, id: ComponentId) -> Result<Ref<Component>> {
        self.fail_job_for_memory(self.registry.get(id))
    }

    #[inline(always)]
    fn check_target(&self, entity: Entity) -> Result {
        if entity.0.cast_signed() > 0 {
            Ok(())
        } else if entity.is_placeholder() {
            self.check_placeholder(entity)
        } else {
            Err(entity.missing())
        }
    }

    /// Checks an action's entity and values, and writes it. `has_placeholders` tells of its extra bytes.
    ///
    /// # Safety
    /// The data of each value is null or a live value of its component, and so are a patch's bytes
    /// part of one. A value with MOVE is raw after a success.
    #[inline(never)]
    unsafe fn record(&self, action: Action<'_>, mut has_placeholders: bool) -> Result {
        let Encoded { op, target, argument, values, extra } = action.encode();
        if self.state.get() != State::Open {
            self.check_restricted(action)?;
        }
        target.map_or(Ok(()), |entity| self.check_target(entity))?;
        let unpadded = size_of::<Command>() + size_of_val(values) + extra.len();
        let fixed = unpadded.next_multiple_of(8);
        let mut size = fixed as u64;
        for value in values {
            // SAFETY: the caller's promise.
            let component = self.fail_job_for_memory(unsafe { self.registry.check(value, 1) })?;
            if component.needs_check {
                // SAFETY: the caller's promise.
                size += unsafe {
                    Self::check_stored(
                        &component,
                        value.data,
                        target.filter(|_| op != Op::Instantiate).unwrap_or_default(),
                    )
                }?;
            }
            if !value.data.is_null() {
                size += padded(component.size, component.align);
                if component.has_handles() || component.fields().contents.may_hide_handles {
                    // SAFETY: the caller's promise.
                    has_placeholders |= unsafe { self.check_handles(value, 0..component.size) }?;
                }
            } else {
                // Whether the entity will have the component is not known until playback.
                component.require_value(value.data)?;
            }
        }
        let (Ok(value_count), true) = (u16::try_from(values.len()), size < 1 << 31) else {
            return Err(fault!(Limit, "a command holds at most 65,535 values and 2 GiB; split it"));
        };
        let at = self.claim(size as usize)?;
        // SAFETY: the room was claimed for all that is written here; and the caller's promise.
        unsafe {
            let (marks, entity) =
                (Marks::new(has_placeholders, fixed - unpadded), target.unwrap_or_default());
            at.write(Command { op, marks, value_count, size: size as u32, entity, argument });
            if extra.len() > 0 {
                at.cast::<u8>()
                    .add(unpadded - extra.len())
                    .copy_from_nonoverlapping(extra.cast(), extra.len());
            }
            let mut free = at.cast::<u8>().add(fixed);
            for (slot, value) in values.iter().enumerate() {
                let component = self.registry.try_get(value.component).unwrap_unchecked();
                let mut copy = Value {
                    flags: value.flags & ValueFlags::START_DISABLED,
                    data: null(),
                    ..*value
                };
                if !value.data.is_null() && component.size > 0 {
                    let data = free.add(free.addr().wrapping_neg() & (component.align - 1));
                    free = free.add(padded(component.size, component.align) as usize);
                    copy.data = data;
                    if component.copying == Copying::Bytes {
                        copy_small(data, value.data, component.size);
                    } else {
                        copy.flags
                            .set(ValueFlags::MOVE, !component.is_immovable && !component.is_list());
                        (*at).marks = (*at).marks.with_immovable(component.is_immovable);
                        free = self.write_owning(&component, *value, data, free);
                    }
                }
                at.add(1).cast::<Value>().add(slot).write(copy);
            }
        }
        Ok(())
    }

    /// Refuses an action that a lane which is not simply open does not take.
    #[cold]
    fn check_restricted(&self, action: Action<'_>) -> Result {
        self.check_open()?;
        if action.is_all_local(&|id| self.registry.try_get(id).is_some_and(|own| own.is_local())) {
            return Ok(());
        }
        Err(fault!(
            Busy,
            "in a restore a listener may record only commands on local components; do the rest after it returns"
        ))
    }

    /// Checks a value that [needs it](Component::needs_check) for an entity, and returns the room that a list's items take.
    ///
    /// # Safety
    /// Its data is null or a live value that has passed the registry's check.
    #[inline(never)]
    unsafe fn check_stored(component: &Component, data: *const u8, source: Entity) -> Result<u64> {
        component.require_mortal_end(source.0)?;
        // SAFETY: the caller's promise.
        let list =
            component.is_list().then(|| unsafe { data.cast::<RawList>().as_ref() }).flatten();
        Ok(list
            .map_or(0, |list| padded(list.count * component.item.size(), component.item.align())))
    }

    /// Makes a value that is more than its bytes at `data`. A list's items go to the
    /// `free` room, where what is left of that is returned.
    ///
    /// # Safety
    /// As [`Self::record`]. There is room for the value, and for a list's items.
    #[inline(never)]
    unsafe fn write_owning(
        &self,
        component: &Component,
        value: Value,
        data: *mut u8,
        free: *mut u8,
    ) -> *mut u8 {
        let item = component.item;
        // SAFETY: the caller's promise.
        unsafe {
            if component.is_list() {
                let list = value.data.cast::<RawList>().read();
                let (items, bytes) = (
                    free.add(free.addr().wrapping_neg() & (item.align() - 1)),
                    list.count * item.size(),
                );
                if bytes > 0 {
                    items.copy_from_nonoverlapping(list.items, bytes);
                }
                data.cast::<RawList>().write(RawList { items, count: list.count });
                return free.add(padded(bytes, item.align()) as usize);
            }
            self.in_hook(|| match value.flags.contains(ValueFlags::MOVE) {
                true => component.relocate_unguarded(data, value.data.cast_mut(), 1),
                false => component.copy_unguarded(data, value.data, 1),
            });
        }
        self.owning.set(true);
        free
    }

    /// Checks the placeholders in some bytes of a value, and tells whether there are any.
    ///
    /// # Safety
    /// The value's data points to those bytes of a live value.
    #[inline(never)]
    unsafe fn check_handles(&self, value: &Value, bytes: Range<usize>) -> Result<bool> {
        let mut found = Ok(false);
        let component = self.registry.known(value.component);
        // SAFETY: the caller's promise.
        self.in_hook(|| unsafe {
            let check = &mut |placeholder| {
                if found.is_ok() {
                    found = self.check_placeholder(Entity(placeholder)).map(|()| true);
                }
            };
            component.fields().each_placeholder(value.data, bytes.clone(), check);
            if component.fields().contents.may_hide_handles && matches!(found, Ok(false)) {
                let note = &mut |word| {
                    if matches!(found, Ok(false)) {
                        found = Ok(self.can_resolve(Entity(word)));
                    }
                };
                component.fields().each_word(value.data, bytes, Words::Unnamed, note);
            }
        });
        found.map_err(|error| error.component(value.component))
    }

    /// [`Self::record`], by the quick form if it can, for an action with a target and at most one value.
    /// The general form makes the action from a copy of `part`, so that the quick one keeps it in registers.
    ///
    /// # Safety
    /// As [`Self::record`].
    #[inline(always)]
    unsafe fn record_for_entity<T: Copy>(
        &self,
        part: T,
        action: impl Fn(&T) -> Action<'_>,
    ) -> Result {
        let Encoded { op, target, argument, values, extra } = action(&part).encode();
        let entity = target.unwrap_or_default();
        debug_assert!(extra.is_empty());
        // SAFETY: the caller's promise.
        unsafe {
            match entity.0.cast_signed() > 0
                && self.record_plain(op, (entity, argument), values).is_some()
            {
                true => Ok(()),
                false => self.record(action(&{ part }), false),
            }
        }
    }

    /// Records a spawn, or with a `source` an instantiation, and returns its placeholder.
    ///
    /// # Safety
    /// As [`Self::record`].
    #[inline]
    pub unsafe fn spawn(&self, source: Option<Entity>, values: &[Value]) -> Result<Entity> {
        self.check_open()?;
        self.fail_job_for_memory(self.registry.check_distinct(values, &[]))?;
        let placeholder = self.next_placeholder()?;
        // SAFETY: the caller's promise.
        unsafe {
            if let Some(source) = source {
                source.check_mortal()?;
                self.record(Action::Instantiate { source, placeholder, values }, false)?;
            } else if self.record_plain(Op::Spawn, (Entity::NONE, placeholder.0), values).is_none()
            {
                self.record(Action::Spawn { placeholder, values }, false)?;
            }
        }
        self.advance_placeholder();
        Ok(placeholder)
    }

    #[inline]
    pub fn destroy(&self, entity: Entity) -> Result {
        entity.check_mortal()?;
        // SAFETY: it has no value.
        unsafe { self.record_for_entity((), |()| Action::Destroy(entity)) }
    }

    /// # Safety
    /// As [`Self::record`].
    #[inline]
    pub unsafe fn add(&self, entity: Entity, value: Value) -> Result {
        // SAFETY: the caller's promise.
        unsafe { self.record_for_entity(value, |value| Action::Add(entity, value)) }
    }

    /// # Safety
    /// As [`Self::record`].
    #[inline]
    pub unsafe fn set(&self, entity: Entity, value: Value) -> Result {
        // SAFETY: the caller's promise.
        unsafe { self.record_for_entity(value, |value| Action::Set(entity, value)) }
    }

    #[inline]
    pub fn remove(&self, entity: Entity, component: ComponentId) -> Result {
        self.component(component)?;
        // SAFETY: it has no value.
        unsafe { self.record_for_entity((), |()| Action::Remove(entity, component)) }
    }

    /// # Safety
    /// As [`Self::record`].
    pub unsafe fn edit(&self, entity: Entity, add: &[Value], remove: &[ComponentId]) -> Result {
        self.check_open()?;
        self.fail_job_for_memory(self.registry.check_distinct(add, remove))?;
        // SAFETY: the caller's promise.
        unsafe { self.record(Action::Edit { entity, add, remove }, false) }
    }

    /// # Safety
    /// `bytes` is null, or good for `size` bytes.
    pub unsafe fn patch(
        &self,
        entity: Entity,
        id: ComponentId,
        offset: usize,
        size: usize,
        bytes: *const u8,
    ) -> Result {
        self.check_open()?;
        let component = self.component(id)?;
        if component.is_shared() || component.is_list() || component.is_relation() {
            return Err(fault!(
                InvalidArgument,
                "a shared value, a list or a relation cannot be patched; record a set"
            )
            .component(id));
        }
        if offset.checked_add(size).is_none_or(|end| end > component.size) {
            return Err(fault!(
                InvalidArgument,
                "the bytes end outside the component; check offset and size"
            )
            .component(id));
        }
        let (fields, is_flat) =
            (component.fields(), |of: Type| !matches!(of.form(), Some(Form::Container { .. })));
        if fields.contents.containers && size > 0 && !fields.all_in(offset..offset + size, &is_flat)
        {
            let text =
                fault!(InvalidArgument, "a container cannot be patched as bytes; record a set");
            return Err(text.component(id));
        }
        if bytes.is_null() && size > 0 {
            return Err(
                fault!(InvalidArgument, "bytes is NULL; pass the bytes to write").component(id)
            );
        }
        let patch = Action::Patch {
            entity,
            component: id,
            offset: offset as u32,
            bytes: slice_from_raw_parts(bytes, size),
        };
        // SAFETY: the caller's promise.
        unsafe {
            self.record(patch, self.check_handles(&Value::new(id, bytes), offset..offset + size)?)
        }
    }

    /// # Safety
    /// The splice's items are null or live.
    pub unsafe fn splice(&self, entity: Entity, id: ComponentId, splice: &Splice) -> Result {
        self.check_open()?;
        self.component(id)?.check_splice(splice)?;
        let Splice { at, removed, items, added } = *splice;
        let list = RawList { items: items.cast_mut(), count: added };
        let value = Value::new(id, if items.is_null() { null() } else { (&raw const list).cast() });
        // SAFETY: the caller's promise.
        unsafe { self.record(Action::Splice(entity, &value, &Span { at, removed, added }), false) }
    }

    pub fn reorder(&self, source: Entity, relation: ComponentId, before: Entity) -> Result {
        self.check_open()?;
        self.component(relation)?.require_relation()?;
        if before != Entity::NONE {
            self.check_target(before)?;
        }
        // SAFETY: it has no value.
        unsafe { self.record(Action::Reorder { source, relation, before: &before }, false) }
    }

    pub fn enable(&self, entity: Entity, component: ComponentId, enabled: bool) -> Result {
        self.component(component)?.require_enableable()?;
        // SAFETY: it has no value.
        unsafe { self.record(Action::Enable(entity, component, enabled), false) }
    }

    /// # Safety
    /// As [`Self::record`].
    pub unsafe fn send(&self, event: Value) -> Result {
        // SAFETY: the caller's promise.
        unsafe { self.record(Action::Send(&event), false) }
    }

    /// Records a change to what a query matches at playback. On success the command holds the
    /// query, and its present filters.
    ///
    /// # Safety
    /// As [`Self::record`].
    pub unsafe fn bulk(&self, query: Ref<Query>, bulk: Bulk) -> Result {
        query.world.require(self.buffer.world)?;
        if self.is_worker_lane() {
            return Err(fault!(
                InvalidArgument,
                "a job's lane takes no bulk command; record it on the buffer"
            ));
        }
        if let Bulk::Remove(component) = bulk {
            self.component(component)?;
        }
        let (selection, (kind, values)) = (Selection::of(query), bulk.split());
        // SAFETY: the caller's promise.
        unsafe { self.record(Action::Bulk(&selection, kind, values), false) }?;
        selection.retain();
        self.owning.set(true);
        Ok(())
    }
}
