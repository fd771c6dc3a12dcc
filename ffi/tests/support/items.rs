//! Shows an [`Owned`] as a container, so that the world sees into it with no `equals` or `hash` hook.
//!
//! The items are temporaries, each with the value's payload and link. What is in their padding, and
//! where their runs are cut, follows from the value's address, and so differs between equal values.

use std::ffi::{CStr, c_void};
use std::mem::offset_of;
use std::ops::Range;

use ingot_ffi::*;

use super::{Ledger, Owned, desc, user};

#[derive(Clone, Copy)]
#[repr(C)]
struct Item {
    payload: u8,
    padding: [u8; 7],
    link: ingot_entity,
}

pub fn field(name: &'static CStr, kind: ingot_type, bytes: Range<usize>) -> ingot_field {
    ingot_field { name: name.as_ptr(), kind, offset: bytes.start as u32, size: bytes.len() as u32 }
}

/// # Safety
/// The world is live, and the descriptor's pointers are good.
unsafe fn register(world: *mut ingot_world, desc: &ingot_type_desc) -> Result<ingot_type, i32> {
    let mut id = 0;
    // SAFETY: the caller's promise.
    let status = unsafe { ingot_type_register(world, desc, &mut id) };
    if status == INGOT_OK { Ok(id) } else { Err(status) }
}

/// # Safety
/// The world is live, and the fields came from [`field`].
pub unsafe fn register_struct(
    world: *mut ingot_world,
    name: &CStr,
    size: usize,
    fields: &[ingot_field],
) -> Result<ingot_type, ingot_status> {
    let (name, field_count, fields) = (name.as_ptr(), fields.len(), fields.as_ptr());
    // SAFETY: the caller's promise.
    unsafe { register(world, &ingot_type_desc { name, size, fields, field_count, ..desc() }) }
}

/// # Safety
/// The world is live, and the ledger outlives the components that are registered with the type.
pub(super) unsafe fn register_container(
    world: *mut ingot_world,
    ledger: &Ledger,
) -> Result<ingot_type, ingot_status> {
    let link = offset_of!(Item, link);
    let fields = [
        field(c"payload", INGOT_FIELD_U8, 0..1),
        field(c"", INGOT_FIELD_PADDING, 1..link),
        field(c"link", INGOT_FIELD_ENTITY, link..size_of::<Item>()),
    ];
    let container =
        &ingot_container { user: user(ledger), read: Some(read), update: Some(update), ..desc() };
    let (name, size) = (c"Items".as_ptr(), size_of::<Owned>());
    // SAFETY: the caller's promise.
    unsafe {
        let element = register_struct(world, c"Item", size_of::<Item>(), &fields)?;
        register(world, &ingot_type_desc { name, size, element, container, ..desc() })
    }
}

/// Gives the items to `visit`, and returns the link that they all have afterwards.
///
/// # Safety
/// `user` is a ledger, `value` an `Owned`, and `visit` takes `context`.
unsafe fn show(
    user: *mut c_void,
    value: *const c_void,
    visit: ingot_items_fn,
    context: *mut c_void,
) -> ingot_entity {
    // SAFETY: the caller's promise.
    let (ledger, owned) = unsafe { (&*user.cast::<Ledger>(), &*value.cast::<Owned>()) };
    ledger.check(owned, "items");
    let (payload, noise) = (owned.payload as u8, value.addr() / size_of::<Owned>());
    let mut items = [Item { payload, padding: [noise as u8; 7], link: owned.link }; 4];
    let items = &mut items[..=usize::from(payload % 4)];
    for run in items.chunks_mut(1 + noise % 3) {
        // SAFETY: the caller's promise.
        unsafe { visit.expect("a function")(context, run.as_mut_ptr().cast(), run.len()) };
    }
    if items.iter().any(|item| (item.payload, item.link) != (payload, items[0].link)) {
        ledger.faults.add(format!("the items of {owned:x?} were not all changed alike"));
    }
    items[0].link
}

unsafe extern "C" fn read(
    user: *mut c_void,
    value: *const c_void,
    visit: ingot_items_fn,
    context: *mut c_void,
) {
    // SAFETY: `register_container` gave `user`, and the world passes the rest.
    unsafe { show(user, value, visit, context) };
}

unsafe extern "C" fn update(
    user: *mut c_void,
    value: *mut c_void,
    visit: ingot_items_fn,
    context: *mut c_void,
) {
    // SAFETY: `register_container` gave `user`, and the world passes the rest, for writing.
    unsafe { (*value.cast::<Owned>()).link = show(user, value, visit, context) };
}
