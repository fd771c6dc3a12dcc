//! Events, and listeners that observe components.

use core::ffi::c_void;

use ingot_ecs::raw::{Cleanup, ComponentId, ListenerDesc, ListenerFn, Moment, fault};

use crate::convert::{status, write_optional};
use crate::{descriptor, ingot_commands, ingot_component, ingot_entity, ingot_status, ingot_world};

/// The id of a listener in one world.
pub type ingot_listener = u64;

/// Event kind: a value was sent with `ingot_send` or `ingot_cmd_send`.
pub const INGOT_ON_SEND: u32 = 1u32;
/// Event kind: entities got the component. They already have it, and all else that the call gives
/// them.
pub const INGOT_ON_ADD: u32 = 2u32;
/// Event kind: entities are about to lose the component, in whatever way. They still have it.
pub const INGOT_ON_REMOVE: u32 = 3u32;
/// Event kind: a set, add, edit or patch is about to overwrite the entities' values, which are still
/// the old ones. It may be single, bulk or played. A write through a pointer is no such event, nor is
/// giving the component to an entity that lacked it. While a component has a listener of this kind
/// or the next, a call that overwrites it is structural.
pub const INGOT_ON_REPLACE: u32 = 4u32;
/// Event kind: the same call has overwritten the values, which are the new ones.
pub const INGOT_ON_SET: u32 = 5u32;

/// What a listener hears. Ingot owns it, and it and all that it points to live until the listener
/// returns. Later versions may add fields at the end.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct ingot_event {
    /// One of `INGOT_ON_*`.
    pub kind: u32,
    /// The component, or the type of the event that was sent.
    pub component: ingot_component,
    /// How many entities or sent values.
    pub count: usize,
    /// NULL for `INGOT_ON_SEND`.
    pub entities: *const ingot_entity,
    /// `count` values, or the one value of a shared component.
    pub values: *const c_void,
    /// Where the listener records changes. The commands of all listeners join one queue, which is
    /// played first in, first out: after each single call or played command, and once after a whole
    /// bulk call, before that call returns.
    ///
    /// If memory runs out there, the call still succeeds, `on_error` hears of it, and the queue
    /// waits for the next structural call. Listeners that lead to over 2^23 commands, and 16 more for
    /// each entity alive, are taken to be in a cycle: the queue is dropped, and `on_error` hears
    /// `INGOT_LIMIT`.
    pub commands: *mut ingot_commands,
}

/// What to listen for.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct ingot_listener_desc {
    /// `sizeof` this struct.
    pub struct_size: u32,
    /// One of `INGOT_ON_*`.
    pub kind: u32,
    /// The component to observe, or the type of the event, which is a registered component too.
    pub component: ingot_component,
    /// Called on the owner.
    pub r#fn: Option<unsafe extern "C" fn(user: *mut c_void, event: *const ingot_event)>,
    /// Passed to `fn`. It must stay good until the listener is removed.
    pub user: *mut c_void,
    /// If given, called once on the owner when `user` is no longer needed; but not where the
    /// descriptor was refused.
    pub free_user: Option<unsafe extern "C" fn(user: *mut c_void)>,
}

/// Adds a listener, which lives until `ingot_unlisten` or until the world is freed. Listeners run
/// in the order in which they were added. One that a listener adds first hears the next event.
/// `out` may be NULL.
///
/// Owner. Fails with `INGOT_BUSY` or `INGOT_OUT_OF_MEMORY`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ingot_listen(
    world: *mut ingot_world,
    desc: *const ingot_listener_desc,
    out: *mut ingot_listener,
) -> ingot_status {
    // SAFETY: as the crate says.
    unsafe {
        status("ingot_listen", world, |world, _| {
            let desc = descriptor::read(desc)?;
            let moment = Moment::ALL.into_iter().find(|&moment| moment as u32 == desc.kind);
            let callback = desc
                .r#fn
                .ok_or(fault!(InvalidArgument, "fn is NULL; pass the function to call"))?;
            let desc = ListenerDesc {
                moment: moment
                    .ok_or(fault!(InvalidArgument, "unknown kind; use an INGOT_ON_ constant"))?,
                component: ComponentId(desc.component),
                callback: core::mem::transmute::<
                    unsafe extern "C" fn(*mut c_void, *const ingot_event),
                    ListenerFn,
                >(callback),
                cleanup: Cleanup { user: desc.user, free: desc.free_user },
            };
            world.listen(&desc).map(|id| write_optional(out, id))
        })
    }
}

/// Removes a listener. It is not called again, even where it removes itself.
///
/// Owner. Fails with `INGOT_BUSY`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ingot_unlisten(
    world: *mut ingot_world,
    listener: ingot_listener,
) -> ingot_status {
    // SAFETY: as the crate says.
    unsafe { status("ingot_unlisten", world, |world, _| world.unlisten(listener)) }
}

/// Calls the listeners of an event at once. The caller keeps the value. A callback uses
/// `ingot_cmd_send` in its place.
///
/// Structural. Fails with `INGOT_BUSY` or `INGOT_OUT_OF_MEMORY`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ingot_send(
    world: *mut ingot_world,
    event: ingot_component,
    value: *const c_void,
) -> ingot_status {
    // SAFETY: as the crate says.
    unsafe { status("ingot_send", world, |world, _| world.send(ComponentId(event), value.cast())) }
}
