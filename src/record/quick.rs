//! The usual case of recording: plain values without flags, an open lane, and room in its block.
//!
//! It makes one pass, and writes into the free room before it knows that the command is such a case. It
//! takes that room only at the end, so giving up leaves no trace. The command is the one that the
//! general form would have written.

use super::command::Marks;
use super::{Command, Lane, Op, State};
use crate::component::Value;
use crate::memory::copy_inline;
use crate::storage::Entity;
use core::ptr::null;

impl Lane {
    /// `entity` has been checked, and no component is named twice.
    ///
    /// # Safety
    /// The data of each value is null or a live value of its component.
    #[inline(always)]
    pub(super) unsafe fn record_plain(
        &self,
        op: Op,
        (entity, argument): (Entity, u64),
        values: &[Value],
    ) -> Option<()> {
        let (at, room) = (self.at.get(), self.room());
        let value_count = u16::try_from(values.len()).ok()?;
        let mut size = size_of::<Command>() + size_of_val(values);
        (self.state.get() == State::Open && size <= room).then_some(())?;
        // SAFETY: each write is within the room; and the caller's promise.
        unsafe {
            for (slot, value) in values.iter().enumerate() {
                let component = self.registry.try_get(value.component)?;
                (value.flags.is_empty() && component.is_plain()).then_some(())?;
                let (mut data, bytes) = (null(), component.size);
                if bytes > 0 {
                    let free = at.add(size);
                    size += bytes.next_multiple_of(8);
                    (size <= room && !value.data.is_null()).then_some(())?;
                    copy_inline(free, value.data, bytes);
                    data = free.cast_const();
                }
                at.cast::<Command>()
                    .add(1)
                    .cast::<Value>()
                    .add(slot)
                    .write(Value { data, ..*value });
            }
            let (marks, size) = (Marks::default(), size as u32);
            self.take_room(size as usize).write(Command {
                op,
                marks,
                value_count,
                size,
                entity,
                argument,
            });
        }
        Some(())
    }
}
