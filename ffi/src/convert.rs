//! Every cast and check between the C types and the core's, and how a result becomes a status.

use core::ffi::{CStr, c_char, c_void};
use core::mem::{MaybeUninit, offset_of};
use core::ptr::NonNull;

use ingot_ecs::raw::{
    self, Cursor, Entity, Error, Heard, Lane, Query, Ref, Result, Snapshot, World, fault,
};

use crate::*;

/// Fails the build unless a C struct and the core's twin of it are laid out alike.
macro_rules! twins {
    ($c:ty, $core:ty, $($field:ident),*) => {
        const _: () = assert!(
            size_of::<$c>() == size_of::<$core>() $(&& offset_of!($c, $field) == offset_of!($core, $field))*
        );
    };
}

twins!(ingot_value, raw::Value, component, flags, data);
twins!(ingot_term, raw::Term, component, flags);
twins!(ingot_field, raw::Field, name, kind, offset, size);
twins!(ingot_hooks, raw::Hooks, user, construct, copy, relocate, destroy, equals, hash, assign);
twins!(ingot_container, raw::Container, user, read, update, rebuild);
twins!(ingot_constant, raw::Constant, name, value);
twins!(ingot_rename, raw::Rename, component, field, to);
twins!(ingot_view, raw::View, count, worker, entities, columns, mask, commands, index, dt);
twins!(ingot_event, raw::Event, kind, component, count, entities, values, commands);
twins!(ingot_list, raw::RawList, items, count);
twins!(ingot_change, raw::Difference, kind, component, entity, before, after, enabled);
twins!(ingot_task, ingot_ecs::Task,);

/// A pointer that a caller got from Ingot, and through which a world can be reached.
pub(crate) trait Handle {
    type Object;

    /// Whether a call with it may come from any thread, while the owner changes the world.
    const IS_FREE: bool = false;

    /// The world, the object, and the job that a call with it comes from.
    ///
    /// # Safety
    /// `this` came from Ingot, and it and its world outlive the results.
    unsafe fn open<'a>(this: NonNull<Self>) -> Option<(&'a World, Self::Object, *const c_char)>;

    /// Takes note of a refused read of which no `on_error` heard.
    ///
    /// # Safety
    /// The handle came from Ingot, and is still alive.
    unsafe fn note_unheard(_: *const Self) {}
}

macro_rules! handle {
    ($c:ty => $core:ty, |$object:ident| $owner:expr, $job:expr, $is_free:expr) => {
        impl Handle for $c {
            type Object = Ref<$core>;
            const IS_FREE: bool = $is_free;

            #[inline(always)]
            unsafe fn open<'a>(
                this: NonNull<Self>,
            ) -> Option<(&'a World, Self::Object, *const c_char)> {
                // SAFETY: Ingot gave the pointer out for this type, and it and its world are alive.
                unsafe {
                    let $object = Ref::<$core>::new(this.cast());
                    Some((World::of($owner), $object, $job))
                }
            }
        }
    };
}

impl Handle for ingot_world {
    type Object = Ref<World>;

    #[inline(always)]
    unsafe fn open<'a>(this: NonNull<Self>) -> Option<(&'a World, Self::Object, *const c_char)> {
        // SAFETY: Ingot gave the pointer out for a world, which is alive.
        unsafe { Some((this.cast().as_ref(), Ref::new(this.cast()), core::ptr::null())) }
    }
}

handle!(ingot_query => Query, |query| query.world, core::ptr::null(), false);
handle!(ingot_snapshot => Snapshot, |snapshot| snapshot.world, core::ptr::null(), false);
handle!(ingot_commands => Lane, |lane| lane.buffer.world, lane.job(), true);

impl Handle for ingot_view {
    type Object = Ref<Cursor>;

    #[inline(always)]
    unsafe fn open<'a>(this: NonNull<Self>) -> Option<(&'a World, Self::Object, *const c_char)> {
        // SAFETY: the view is still good, or a copy of one, which has no cursor.
        unsafe {
            let cursor = Cursor::of(this.as_ptr().cast())?;
            Some((World::of(cursor.query.world), Ref::to(cursor), cursor.job))
        }
    }

    unsafe fn note_unheard(this: *const Self) {
        // SAFETY: the view is still good.
        unsafe { Cursor::of(this.cast()) }.into_iter().for_each(|cursor| cursor.refused.set(true));
    }
}

/// The object behind a handle, unless that is NULL.
///
/// # Safety
/// `handle` is NULL, or came from Ingot and outlives the result.
#[inline(always)]
pub(crate) unsafe fn object<H: Handle>(handle: *const H) -> Option<H::Object> {
    // SAFETY: the caller's promise.
    unsafe { H::open(NonNull::new(handle.cast_mut())?) }.map(|(_, object, _)| object)
}

/// The same, for a handle that is an argument beside the first.
///
/// # Safety
/// `query` is NULL, or came from Ingot and outlives the result.
pub(crate) unsafe fn query_at(query: *const ingot_query) -> Result<Ref<Query>> {
    // SAFETY: the caller's promise.
    unsafe { object(query) }
        .ok_or(fault!(InvalidArgument, "query is NULL; pass one from ingot_query_new"))
}

#[cold]
#[inline(never)]
fn refuse(world: &World, call: &str, error: Error, job: *const c_char) -> ingot_status {
    world.report(call, error.or_job(job)) as ingot_status
}

/// [`refuse`], for a call with a handle that [is free](Handle::IS_FREE).
#[cold]
#[inline(never)]
fn refuse_anywhere(world: &World, call: &str, error: Error, job: *const c_char) -> ingot_status {
    if job.is_null() {
        world.report_anywhere(call, error) as ingot_status
    } else {
        refuse(world, call, error, job)
    }
}

/// # Safety
/// `handle` came from Ingot, and is still alive.
#[cold]
#[inline(never)]
unsafe fn refuse_read<H: Handle>(handle: *const H, world: &World, call: &str, error: Error) {
    if world.report_read(call, error) == Heard::No {
        // SAFETY: the caller's promise.
        unsafe { H::note_unheard(handle) };
    }
}

/// Turns the result of one of the core's calls on a single entity into a status.
#[inline(always)]
pub(crate) fn answer(world: &World, call: &str, result: Result) -> ingot_status {
    result.map_or_else(|error| refuse(world, call, error, core::ptr::null()), |()| INGOT_OK)
}

/// [`answer`], for a call that returns a value in its place.
#[inline(always)]
pub(crate) fn answer_read<T: Default>(world: &World, call: &str, result: Result<T>) -> T {
    result.map_err(|error| world.report_read(call, error)).unwrap_or_default()
}

/// The world behind a handle, unless that is NULL.
///
/// # Safety
/// `world` is NULL, or came from Ingot and outlives the result.
#[inline(always)]
pub(crate) unsafe fn world_at<'a>(world: *const ingot_world) -> Option<&'a World> {
    // SAFETY: the caller's promise.
    unsafe { world.cast::<World>().as_ref() }
}

/// Runs the body of a call that returns a status, and reports its error. With a NULL handle there
/// is nobody to report to.
///
/// # Safety
/// `handle` is NULL, or came from Ingot and is still alive.
#[inline(always)]
pub(crate) unsafe fn status<H: Handle>(
    call: &str,
    handle: *const H,
    body: impl FnOnce(&World, H::Object) -> Result,
) -> ingot_status {
    // SAFETY: the caller's promise.
    let opened = NonNull::new(handle.cast_mut()).and_then(|handle| unsafe { H::open(handle) });
    let Some((world, object, job)) = opened else { return INGOT_INVALID_ARGUMENT };
    let refuse = if H::IS_FREE { refuse_anywhere } else { refuse };
    body(world, object).map_or_else(|error| refuse(world, call, error, job), |()| INGOT_OK)
}

/// [`status`], for a call that returns a value in its place. A refusal gives NULL, false or 0.
///
/// # Safety
/// `handle` is NULL, or came from Ingot and is still alive.
#[inline(always)]
pub(crate) unsafe fn read<H: Handle, T: Default>(
    call: &str,
    handle: *const H,
    body: impl FnOnce(&World, H::Object) -> Result<T>,
) -> T {
    // SAFETY: the caller's promise.
    let opened = NonNull::new(handle.cast_mut()).and_then(|handle| unsafe { H::open(handle) });
    let Some((world, object, job)) = opened else { return T::default() };
    // SAFETY: it was just opened.
    let refuse = |error: Error| unsafe { refuse_read(handle, world, call, error.or_job(job)) };
    body(world, object).map_err(refuse).unwrap_or_default()
}

#[inline(always)]
pub(crate) fn check_array<T>(items: *const T, count: usize) -> Result<*mut T> {
    if count > isize::MAX as usize / size_of::<T>() {
        Err(fault!(InvalidArgument, "a count is larger than any array; check it for an overflow"))
    } else if !items.is_null() {
        Ok(items.cast_mut())
    } else if count == 0 {
        Ok(NonNull::dangling().as_ptr())
    } else {
        Err(fault!(InvalidArgument, "an array is NULL but its count is not 0; pass the array"))
    }
}

/// An array of a C type, as one of the core's twin of it.
///
/// # Safety
/// `items` is NULL, or points to `count` items that outlive the result. `C` and `T` are laid out
/// alike.
#[inline(always)]
pub(crate) unsafe fn array<'a, C, T>(items: *const C, count: usize) -> Result<&'a [T]> {
    const { assert!(size_of::<C>() == size_of::<T>()) };
    // SAFETY: the caller's promise.
    check_array(items, count)
        .map(|items| unsafe { core::slice::from_raw_parts(items.cast(), count) })
}

/// An array as C is given one: NULL where it is empty.
pub(crate) fn first_or_null<T>(items: &[T]) -> *const T {
    items.first().map_or(core::ptr::null(), |_| items.as_ptr())
}

/// Room for an array. A capacity that is too large to be true only means that all will fit.
///
/// # Safety
/// `items` is NULL, or has room for all that will be written, which nothing else uses meanwhile.
/// `C` and `T` are laid out alike.
pub(crate) unsafe fn output_array<'a, C, T>(
    items: *mut C,
    capacity: usize,
) -> Result<&'a mut [MaybeUninit<T>]> {
    const { assert!(size_of::<C>() == size_of::<T>()) };
    let capacity =
        capacity.min((usize::MAX - items.addr()).min(isize::MAX as usize) / size_of::<C>());
    // SAFETY: the caller's promise.
    check_array(items, capacity)
        .map(|items| unsafe { core::slice::from_raw_parts_mut(items.cast(), capacity) })
}

/// An output that the call cannot do without.
///
/// # Safety
/// `out` is NULL, or is room for a `T` that nothing else uses while the result lives.
#[inline(always)]
pub(crate) unsafe fn output<'a, T>(out: *mut T) -> Result<&'a mut MaybeUninit<T>> {
    // SAFETY: the caller's promise.
    unsafe { out.cast::<MaybeUninit<T>>().as_mut() }
        .ok_or(fault!(InvalidArgument, "an output is NULL; pass where to write it"))
}

/// Writes an output that may be NULL.
///
/// # Safety
/// `out` is NULL, or is room for a `T`.
#[inline(always)]
pub(crate) unsafe fn write_optional<T>(out: *mut T, value: T) {
    if !out.is_null() {
        // SAFETY: the caller's promise.
        unsafe { out.write(value) };
    }
}

/// # Safety
/// `name` is NULL, or a C string that outlives the result.
pub(crate) unsafe fn name<'a>(name: *const c_char) -> Option<&'a CStr> {
    // SAFETY: the caller's promise.
    (!name.is_null()).then(|| unsafe { raw::c_str(name) })
}

/// A list that ends in NULL, or is NULL.
///
/// # Safety
/// `list` is NULL, or ends in NULL and outlives the result.
pub(crate) unsafe fn names<'a>(list: *const *const c_char) -> &'a [*const c_char] {
    if list.is_null() {
        return &[];
    }
    // SAFETY: the caller's promise.
    unsafe {
        core::slice::from_raw_parts(
            list,
            (0..).take_while(|&at| !list.add(at).read().is_null()).count(),
        )
    }
}

#[inline(always)]
pub(crate) fn value(component: ingot_component, data: *const c_void) -> raw::Value {
    raw::Value::new(raw::ComponentId(component), data.cast())
}

pub(crate) fn handles(out: *mut ingot_entity) -> *mut Entity {
    out.cast()
}

pub(crate) fn view_fn(callback: ingot_view_fn) -> Result<raw::ViewFn> {
    // SAFETY: the two differ only in which twin their pointer is to.
    unsafe { core::mem::transmute::<ingot_view_fn, Option<raw::ViewFn>>(callback) }
        .ok_or(fault!(InvalidArgument, "fn is NULL; pass the function to call"))
}
