//! Changes that move no row: values and enabled bits. A listener or an iteration may make them, so
//! they use no part of a structural change's plan.

use super::input::{Input, refuse_placeholders};
use crate::component::{Component, ComponentId, Copying, Splice};
use crate::diag::Result;
use crate::memory::Ref;
use crate::query::Selection;
use crate::storage::{Row, Rows, Storage};
use crate::types::RawList;
use core::convert::Infallible;

/// Gives `write` an input that does not point into the world, for this many entities.
///
/// # Safety
/// `data` is null or a live value of the component. With `moved` the caller gives it up, and
/// `entities` is 1. For one entity, `write` uses the input exactly once, and a list is for
/// exactly that many.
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

/// Changes a list that the row has.
///
/// # Safety
/// The row is live, and no job uses the component. The splice's items are null or live.
pub unsafe fn splice(storage: &Storage, at: Row, component: &Component, splice: &Splice) -> Result {
    let column = at.chunk.column_of(component.id).expect("the row has the component");
    // SAFETY: the caller's promise.
    unsafe {
        component.check_direct_splice(splice)?;
        component.splice(column.at(at.row, component.size).cast(), splice, None)?;
    }
    storage.stamp(&at.chunk, &column.written);
    Ok(())
}

/// Sets a value that the row's entity has, of a component that is not shared. The caller links a relation.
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
    // SAFETY: the caller's promise; copying plain bytes allows for overlap.
    unsafe {
        let Some(column) = at.chunk.column_of(component.id) else {
            return with_input(storage, component, (data, moved), 1, &|input| {
                input.give_local(storage, at, 0)
            });
        };
        if component.is_list() {
            let RawList { items, count } =
                data.cast::<RawList>().as_ref().copied().unwrap_or_default();
            return splice(
                storage,
                at,
                &component,
                &Splice { at: 0, removed: crate::component::END, items, added: count },
            );
        }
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

/// Sets such a component for each match that has it.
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
    let locals = storage.locals_of(component.id);
    let each_run = |visit: &mut dyn FnMut(Rows)| {
        let Ok(()) = selection.each_chunk::<Infallible>(storage, &mut |chunk, matched| {
            if locals.is_some() || chunk.find(component.id).is_some() {
                selection.query.each_run(matched, chunk, visit);
            }
            Ok(())
        });
    };
    let write = |input: &Input| {
        // SAFETY: the input is staged; and the caller's promise.
        each_run(&mut |rows| unsafe {
            match rows.chunk.column_of(component.id) {
                Some(column) => input.overwrite(column, rows, storage),
                None => {
                    let has = |at: &Row| locals.is_some_and(|own| own.has(at.entity().slot()));
                    rows.iter().filter(has).for_each(|at| input.give_local(storage, at, 0))
                }
            }
        })
    };
    // The value is for many entities, however many match. Only a list needs their number.
    let mut entities = if component.is_list() { 0 } else { 2 };
    if component.is_list() {
        each_run(&mut |rows| entities += rows.count as usize);
    }
    // SAFETY: the caller's promise.
    unsafe { with_input(storage, component, (data, false), entities, &write) }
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
