//! Recording: each command is checked in full, then written with copies of its values.
//!
//! In every call, values' data is null or a live value of its component.
#![allow(clippy::missing_safety_doc, reason = "stated once above")]

use super::{Command, Lane, Op};
use crate::component::{ComponentId, Copying, Value, ValueFlags};
use crate::diag::{Result, fault};
use crate::memory::{Ref, copy_small};
use crate::storage::Entity;
use crate::types::{Form, Type};
use core::ptr::{NonNull, null};

/// The room that a value's data takes among commands, which are aligned to 8.
#[inline(always)]
fn padded(size: usize, align: usize) -> u64 {
    (size.next_multiple_of(8) + align.saturating_sub(8)) as u64
}

impl Lane {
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

    /// Writes a command that is all in its header.
    #[inline(always)]
    fn write_bare(&self, op: Op, entity: Entity, argument: u64) -> Result {
        self.check_open()?;
        self.check_target(entity)?;
        let size = size_of::<Command>() as u32;
        let command =
            Command { op, has_placeholders: false, value_count: 0, size, entity, argument };
        // SAFETY: the room was claimed for it.
        self.claim(size as usize).map(|at| unsafe { at.write(command) })
    }

    /// Writes a command with values, and leaves `extra` bytes behind them for the caller.
    #[inline(always)]
    unsafe fn write(
        &self,
        op: Op,
        entity: Entity,
        argument: u64,
        values: &[Value],
        extra: usize,
    ) -> Result<Ref<Command>> {
        let fixed = (size_of::<Command>() + size_of_val(values) + extra).next_multiple_of(8);
        let (mut size, mut has_placeholders) = (fixed as u64, false);
        for value in values {
            let component = self.registry.check(value, 1)?;
            if !value.data.is_null() {
                size += padded(component.size, component.align);
                if component.has_handles() {
                    // SAFETY: as the module says.
                    has_placeholders |= unsafe { self.check_handles(value, 0..component.size) }?;
                }
            } else if !matches!(op, Op::Patch | Op::BulkRemove) {
                // Whether the entity will have the component is not known until playback.
                component.require_value(value.data)?;
            }
        }
        let (Ok(value_count), true) = (u16::try_from(values.len()), size < 1 << 31) else {
            return Err(fault!(Limit, "a command holds at most 65,535 values and 2 GiB; split it"));
        };
        let at = self.claim(size as usize)?;
        // SAFETY: the room was claimed for all that is written here; and as the module says.
        unsafe {
            at.write(Command {
                op,
                has_placeholders,
                value_count,
                size: size as u32,
                entity,
                argument,
            });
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
                        match value.flags.contains(ValueFlags::MOVE) {
                            true => component.relocate_unguarded(data, value.data.cast_mut(), 1),
                            false => component.copy_unguarded(data, value.data, 1),
                        }
                        copy.flags |= ValueFlags::MOVE;
                        self.owning.set(true);
                    }
                }
                at.add(1).cast::<Value>().add(slot).write(copy);
            }
            Ok(Ref::new(NonNull::new_unchecked(at)))
        }
    }

    /// Checks the placeholders in some bytes of a value, and tells whether there are any.
    #[inline(never)]
    unsafe fn check_handles(&self, value: &Value, bytes: core::ops::Range<usize>) -> Result<bool> {
        let mut found = Ok(false);
        let mut check = |placeholder| {
            found = found.and_then(|_| self.check_placeholder(Entity(placeholder)).map(|()| true));
        };
        let component = self.registry.known(value.component);
        // SAFETY: as the module says.
        unsafe { component.fields().each_placeholder(value.data, bytes, &mut check) };
        found.map_err(|error| error.component(value.component))
    }

    /// The one copy of [`Self::write`] for the commands that are not hot.
    #[inline(never)]
    unsafe fn write_any(
        &self,
        op: Op,
        entity: Entity,
        argument: u64,
        values: &[Value],
        extra: usize,
    ) -> Result<Ref<Command>> {
        // SAFETY: as the module says.
        unsafe { self.write(op, entity, argument, values, extra) }
    }

    /// Records a spawn, or with a `source` an instantiation, and returns its placeholder.
    #[inline]
    pub unsafe fn spawn(&self, source: Option<Entity>, values: &[Value]) -> Result<Entity> {
        self.check_open()?;
        self.registry.check_distinct(values, &[])?;
        let placeholder = self.next_placeholder()?;
        // SAFETY: as the module says.
        unsafe {
            if let Some(source) = source {
                source.check_mortal()?;
                self.check_target(source)?;
                self.write_any(Op::Instantiate, source, placeholder.0, values, 0)?;
            } else {
                self.write(Op::Spawn, Entity::NONE, placeholder.0, values, 0)?;
            }
        }
        self.spend();
        Ok(placeholder)
    }

    #[inline]
    pub fn destroy(&self, entity: Entity) -> Result {
        entity.check_mortal()?;
        self.write_bare(Op::Destroy, entity, 0)
    }

    #[inline]
    pub unsafe fn add(&self, entity: Entity, value: Value) -> Result {
        self.check_open()?;
        self.check_target(entity)?;
        // SAFETY: as the module says.
        unsafe { self.write(Op::Add, entity, 0, &[value], 0) }.map(drop)
    }

    pub unsafe fn set(&self, entity: Entity, value: Value) -> Result {
        self.check_open()?;
        self.check_target(entity)?;
        // SAFETY: as the module says.
        unsafe { self.write_any(Op::Set, entity, 0, &[value], 0) }.map(drop)
    }

    #[inline]
    pub fn remove(&self, entity: Entity, component: ComponentId) -> Result {
        self.registry.get(component)?;
        self.write_bare(Op::Remove, entity, component.0.into())
    }

    pub unsafe fn edit(&self, entity: Entity, add: &[Value], remove: &[ComponentId]) -> Result {
        self.check_open()?;
        self.check_target(entity)?;
        self.registry.check_distinct(add, remove)?;
        // SAFETY: as the module says; the extra bytes were claimed for the ids.
        unsafe {
            let command =
                self.write_any(Op::Edit, entity, remove.len() as u64, add, size_of_val(remove))?;
            command.extra::<ComponentId>().copy_from_nonoverlapping(remove.as_ptr(), remove.len());
        }
        Ok(())
    }

    /// `bytes` is good for `size` bytes.
    pub unsafe fn patch(
        &self,
        entity: Entity,
        id: ComponentId,
        offset: usize,
        size: usize,
        bytes: *const u8,
    ) -> Result {
        self.check_open()?;
        self.check_target(entity)?;
        let component = self.registry.get(id)?;
        if component.is_shared() {
            return Err(fault!(InvalidArgument, "a shared value cannot be patched; record a set")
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
        // SAFETY: the caller's promise; the extra bytes were claimed for the copy.
        unsafe {
            let has_placeholders =
                self.check_handles(&Value::new(id, bytes), offset..offset + size)?;
            let argument = offset as u64 | (size as u64) << 32;
            let command =
                self.write_any(Op::Patch, entity, argument, &[Value::new(id, null())], size)?;
            let copy = command.extra::<u8>();
            if size > 0 {
                copy.copy_from_nonoverlapping(bytes, size);
            }
            command.as_ptr().add(1).cast::<Value>().write(Value::new(id, copy));
            (*command.as_ptr()).has_placeholders = has_placeholders;
        }
        Ok(())
    }

    pub fn enable(&self, entity: Entity, component: ComponentId, enabled: bool) -> Result {
        self.registry.get(component)?.require_enableable()?;
        self.write_bare(Op::Enable, entity, u64::from(component.0) | u64::from(enabled) << 32)
    }

    pub unsafe fn send(&self, event: Value) -> Result {
        self.check_open()?;
        // SAFETY: as the module says.
        unsafe { self.write_any(Op::Send, Entity::NONE, 0, &[event], 0) }.map(drop)
    }

    /// Records a change to what a query matches. On success the command owns `selection`.
    pub(crate) unsafe fn bulk(
        &self,
        op: Op,
        selection: [*const (); 2],
        value: Option<Value>,
    ) -> Result {
        self.check_open()?;
        let argument = value.map_or(0, |value| value.component.0.into());
        // SAFETY: as the module says; the extra bytes were claimed for the pointers.
        unsafe {
            let command = self.write_any(
                op,
                Entity::NONE,
                argument,
                value.as_slice(),
                size_of_val(&selection),
            )?;
            command.extra::<[*const (); 2]>().write(selection);
        }
        self.owning.set(true);
        Ok(())
    }
}
