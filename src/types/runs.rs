//! Fields flattened into runs, so that a walk over a value meets no member that it need not.

use super::{Fields, Form, Member, Type, TypeId};
use crate::diag::Result;
use crate::memory::{Alloc, Grow, Vec};
use core::ops::Range;

/// A struct with more runs than this is referred to, and not copied into the one that holds it.
const MOST_INLINED: usize = 16;

/// `count` values of one type, back to back.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Run {
    pub offset: usize,
    pub count: usize,
    pub of: Type,
}

impl Run {
    pub fn bytes(&self) -> Range<usize> {
        self.offset..self.offset + self.count * self.of.size()
    }
}

/// Each list is in the order of [`Fields::data`].
pub(super) struct Runs {
    /// All that is not padding. Dense values are runs of [`TypeId::BYTES`].
    pub data: Vec<Run>,
    /// Handles, the bytes that could hide some, and the structs and containers that hold either.
    pub handles: Vec<Run>,
}

/// Appends a run, or lengthens the last one by it.
fn extend(runs: &mut Vec<Run>, run: Run) -> Result {
    match runs.last_mut() {
        Some(last) if last.of == run.of && last.bytes().end == run.offset => {
            last.count += run.count
        }
        _ => runs.try_push(run)?,
    }
    Ok(())
}

/// Appends a member, or the runs that `list` gives for it where it is one small struct.
fn flatten(runs: &mut Vec<Run>, member: &Member, list: fn(&Runs) -> &[Run]) -> Result {
    match member.of.form() {
        Some(Form::Struct(inner))
            if member.count() == 1 && list(&inner.runs).len() <= MOST_INLINED =>
        {
            let shifted = |run: &Run| Run { offset: member.offset + run.offset, ..*run };
            list(&inner.runs).iter().try_for_each(|run| extend(runs, shifted(run)))
        }
        _ => extend(runs, Run { offset: member.offset, count: member.count(), of: member.of }),
    }
}

impl Runs {
    pub fn new(alloc: Alloc) -> Self {
        Self { data: Vec::new_in(alloc), handles: Vec::new_in(alloc) }
    }

    /// The member is not padding.
    #[inline(never)]
    pub fn append(&mut self, member: &Member, searches_bytes: bool) -> Result {
        let contents = member.of.contents();
        if contents.is_dense() {
            let of = Type::BuiltIn(TypeId::BYTES);
            extend(&mut self.data, Run { offset: member.offset, count: member.size, of })?;
        } else {
            flatten(&mut self.data, member, |runs| &runs.data)?;
        }
        if contents.handles
            || contents.may_hide_handles
            || searches_bytes && member.may_hide_handle()
        {
            flatten(&mut self.handles, member, |runs| &runs.handles)?;
        }
        Ok(())
    }
}

impl Fields {
    /// Whether `test` holds for the type of each of these bytes. It sees no struct, and no item of
    /// a container.
    pub fn all_in(&self, bytes: Range<usize>, test: &dyn Fn(Type) -> bool) -> bool {
        let first = self.members.partition_point(|member| member.bytes().end <= bytes.start);
        let touched = self.members[first..].iter().take_while(|member| member.offset < bytes.end);
        { touched }.all(|member| {
            let Some(Form::Struct(inner)) = member.of.form() else { return test(member.of) };
            let step = member.of.size();
            let start = bytes.start.saturating_sub(member.offset);
            let end = (bytes.end - member.offset).min(member.size);
            (start / step..end.div_ceil(step)).all(|item| {
                inner.all_in(start.saturating_sub(item * step)..step.min(end - item * step), test)
            })
        })
    }

    /// Whether both pass over the same bytes, as far as their runs show it.
    pub fn has_same_padding(&self, other: &Self) -> bool {
        self.runs.data[..] == other.runs.data[..]
    }

    /// Zeroes the padding that lies in the value itself.
    ///
    /// # Safety
    /// `value` is a value of these fields, which nothing else uses.
    pub unsafe fn clear_padding(&self, value: *mut u8) {
        for member in self.members.iter().filter(|member| member.of.contents().padding) {
            let at = value.wrapping_add(member.offset);
            // SAFETY: the caller's promise; members lie within the value.
            unsafe {
                match member.of.form() {
                    None => at.write_bytes(0, member.size),
                    Some(Form::Struct(inner)) => (0..member.count())
                        .for_each(|item| inner.clear_padding(at.add(item * member.of.size()))),
                    Some(_) => (),
                }
            }
        }
    }
}
