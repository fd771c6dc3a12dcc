//! Changes that move no row: values and enabled bits. A listener or an iteration may make them, so
//! they use no part of a structural change's plan.

use super::input::{Input, refuse_placeholders};
use crate::component::{Component, ComponentId, Copying};
use crate::diag::Result;
use crate::memory::Ref;
use crate::query::Selection;
use crate::storage::{Row, Storage};
use core::convert::Infallible;

/// Gives `write` an input that does not point into the world, for this many entities.
///
/// # Safety
/// `data` is null or a live value of the component. With `moved` the caller gives it up, and
/// `entities` is 1. For one entity, `write` uses the input exactly once.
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
    // SAFETY: the caller's promise.
    unsafe {
        refuse_placeholders(&component, data)?;
        input.stage(storage, entities)?;
    }
    write(&input);
    // SAFETY: the input was written.
    unsafe { input.discard(storage, true) };
    Ok(())
}

/// Sets a value of a component that is not shared, and that the row has.
///
/// # Safety
/// The row is live, and no job uses the component. `data` is null or a live value of it, which
/// with `moved` the caller gives up.
pub unsafe fn set(
    storage: &Storage,
    at: Row,
    component: Ref<Component>,
    data: *const u8,
    moved: bool,
) -> Result {
    let column = at.chunk.column_of(component.id).expect("the row has the component");
    // SAFETY: the caller's promise; copying plain bytes allows for overlap.
    unsafe {
        if component.copying == Copying::Bytes && component.size > 0 && !data.is_null() {
            refuse_placeholders(&component, data)?;
            component.copy(column.at(at.row, component.size), data, 1);
            storage.stamp(&at.chunk, &column.written);
            return Ok(());
        }
        with_input(storage, component, (data, moved), 1, &|input| {
            input.overwrite(column, at.alone(), storage)
        })
    }
}

/// Sets a component that is not shared, for each match that has it.
///
/// # Safety
/// No job uses the component or writes a bit that the query tests. `data` is null or a live value
/// of the component.
pub unsafe fn set_all(
    storage: &Storage,
    selection: Selection,
    component: Ref<Component>,
    data: *const u8,
) -> Result {
    let write = |input: &Input| {
        let Ok(()) = selection.each_chunk::<Infallible>(storage, &mut |chunk, matched| {
            if let Some(column) = chunk.column_of(component.id) {
                // SAFETY: the input is staged; and the caller's promise.
                selection.query.each_run(matched, chunk, &mut |rows| unsafe {
                    input.overwrite(column, rows, storage)
                });
            }
            Ok(())
        });
    };
    // SAFETY: the caller's promise. The value is for many entities, however many match.
    unsafe { with_input(storage, component, (data, false), 2, &write) }
}

/// Sets the bit of a component that the row has, and that is enableable, while no job uses it.
pub fn enable(storage: &Storage, at: Row, id: ComponentId, enabled: bool) {
    let column = at.chunk.column_of(id).expect("the row has the component");
    if column.mask().is_some_and(|mask| mask.replace(at.row, !enabled) == enabled) {
        storage.stamp(&at.chunk, &column.toggled);
        at.chunk.archetype.store_of(id).counts.note_toggle();
    }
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
            storage.stamp(&chunk, &column.toggled);
            chunk.archetype.store_of(component.id).counts.note_toggle();
        }
        Ok(())
    });
}
