//! Changes that move no row: values and enabled bits. A listener or an iteration may make them, so
//! they use no part of a structural change's plan.

use super::input::{Input, refuse_placeholders};
use crate::component::{Component, Copying};
use crate::diag::Result;
use crate::memory::Ref;
use crate::query::Selection;
use crate::storage::{Column, Row, Storage};
use core::convert::Infallible;
use core::sync::atomic::Ordering::Relaxed;

/// Gives `write` an input that does not point into the world, for this many entities.
unsafe fn with_input(
    storage: &Storage,
    component: Ref<Component>,
    (data, moved): (*const u8, bool),
    entities: usize,
    write: &dyn Fn(&Input),
) -> Result {
    component.require_value(data)?;
    let mut input = Input::new(component, data);
    input.moved = moved && !input.data.is_null() && component.copying != Copying::Bytes;
    // SAFETY: as the folder says.
    unsafe {
        refuse_placeholders(&component, data)?;
        input.stage(storage, entities)?;
    }
    write(&input);
    input.discard(storage, true);
    Ok(())
}

/// Sets a value of a component that is not shared, and that the row has.
pub unsafe fn set(
    storage: &Storage,
    at: Row,
    component: Ref<Component>,
    data: *const u8,
    moved: bool,
) -> Result {
    let column = at.chunk.column_of(component.id).expect("the row has the component");
    // SAFETY: as the folder says; copying plain bytes allows for overlap.
    unsafe {
        if component.copying == Copying::Bytes && component.size > 0 && !data.is_null() {
            refuse_placeholders(&component, data)?;
            component.copy(column.at(at.row, component.size), data, 1);
            column.written.store(storage.now(), Relaxed);
            return Ok(());
        }
        with_input(storage, component, (data, moved), 1, &|input| {
            input.overwrite(column, at.alone(), storage.now())
        })
    }
}

/// Sets a component that is not shared, for each match that has it.
pub unsafe fn set_all(
    storage: &Storage,
    selection: Selection,
    component: Ref<Component>,
    data: *const u8,
) -> Result {
    let write = |input: &Input| {
        let Ok(()) = selection.each_chunk::<Infallible>(storage, &mut |chunk, matched| {
            if let Some(column) = chunk.column_of(component.id) {
                // SAFETY: the input is staged; and as the folder says.
                selection.query.each_run(matched, chunk, &mut |rows| unsafe {
                    input.overwrite(column, rows, storage.now())
                });
            }
            Ok(())
        });
    };
    // SAFETY: as the folder says. The value is for many entities, however many match.
    unsafe { with_input(storage, component, (data, false), 2, &write) }
}

/// Sets a bit while no job uses the component. Tells whether the column has bits.
#[inline(always)]
pub fn enable(storage: &Storage, column: &Column, row: u32, enabled: bool) -> bool {
    let Some(mask) = column.mask() else { return false };
    // Without a branch, since whether the bit changes is often unpredictable.
    let changed = mask.replace(row, !enabled) == enabled;
    column.toggled.store(
        core::hint::select_unpredictable(changed, storage.now(), column.toggled.load(Relaxed)),
        Relaxed,
    );
    true
}

/// Sets the bit of each match that has the component.
pub fn enable_all(storage: &Storage, selection: Selection, component: &Component, enabled: bool) {
    let Ok(()) = selection.each_chunk::<Infallible>(storage, &mut |chunk, matched| {
        let Some((column, mask)) =
            chunk.column_of(component.id).and_then(|column| Some((column, column.mask()?)))
        else {
            return Ok(());
        };
        let mut changed = 0;
        selection.query.each_window(matched, chunk, 0..chunk.rows(), &mut |first, words| {
            for (at, word) in (first as usize / 64..).zip(words) {
                let old = mask.load(at);
                let new = if enabled { old & !word } else { old | word };
                mask.store(at, new);
                changed |= old ^ new;
            }
        });
        if changed != 0 {
            column.toggled.store(storage.now(), Relaxed);
            component.usage.note_toggle();
        }
        Ok(())
    });
}
