//! What `ingot/table.h` needs to look entities up without a call.

use core::ffi::c_void;

use ingot_ecs::raw::{Cursor, LookupTable};

use crate::ingot_view;

/// A lookup term of one view, for the inline functions of `ingot/table.h`. Its fields are private.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct ingot_table {
    pub blocks: *const usize,
    pub slot_count: usize,
    pub columns: *const *const *mut c_void,
    pub chunk_count: usize,
    pub stride: usize,
    pub view: *const ingot_view,
    pub term: u32,
}

/// Fills in a table for `ingot_table_of`. It cannot fail: if the view or the term is wrong, each
/// `ingot_table_get` is refused as `ingot_lookup` is.
///
/// Whoever holds the view.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ingot_table_init(
    view: *const ingot_view,
    term: u32,
    out: *mut ingot_table,
) {
    // SAFETY: as the crate says.
    let found = unsafe { Cursor::of(view.cast()) }.and_then(|cursor| cursor.lookup_table(term));
    // Programs hold the inline code, and with it the layout of the index. Should that layout ever
    // change, this function must give counts of 0, which send each lookup to `ingot_lookup`.
    let LookupTable { slots, slot_count, columns, chunk_count, stride } = found.unwrap_or_default();
    let (blocks, columns) = (slots.cast(), columns.cast());
    if !out.is_null() {
        let table = ingot_table { blocks, slot_count, columns, chunk_count, stride, view, term };
        // SAFETY: as the crate says.
        unsafe { out.write(table) };
    }
}
