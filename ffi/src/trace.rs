//! Tracing: spans on a timeline, recorded for Perfetto or handed to the host's profiler.

use core::ffi::{CStr, c_char, c_void};
use core::mem::MaybeUninit;

use ingot_ecs::raw::{Result, TraceDesc, UserSpan, World, Write, fault};

use crate::convert::{output, status};
use crate::{convert, descriptor, ingot_status, ingot_view, ingot_world};

/// Where spans go. Give `clock` to record them, or `begin` and `end` for a profiler of your own, or
/// all three.
///
/// The callbacks are called on every thread that works for the world, on several at once, and may
/// not call Ingot. They and `user` must stay good until tracing is stopped or started again, or the
/// world is freed.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct ingot_trace_desc {
    /// `sizeof` this struct.
    pub struct_size: u32,
    /// Passed to the callbacks.
    pub user: *mut c_void,
    /// Nanoseconds from any origin, the same on all threads and never going back. Recording needs
    /// it, and so do the times in the statistics.
    pub clock: Option<unsafe extern "C" fn(user: *mut c_void) -> u64>,
    /// The most memory for recorded events. It is allocated at once; when it is full, later events
    /// are dropped and counted. The default is 16 MiB, or with `begin` to record nothing.
    pub max_bytes: usize,
    /// A span begins. `name` lives only for this call. What it returns is passed to `end`.
    pub begin: Option<unsafe extern "C" fn(user: *mut c_void, name: *const c_char) -> u64>,
    /// That span ends, on the same thread. The spans of one thread nest. An executor's `wait` may
    /// return on another thread, so the owner's spans all end before it, and begin again after it.
    pub end: Option<unsafe extern "C" fn(user: *mut c_void, token: u64)>,
}

/// Takes the next `size` bytes of an output, which live only for this call. It returns false to
/// stop the output, and is then not called again. It may not call the world.
pub type ingot_write_fn =
    Option<unsafe extern "C" fn(user: *mut c_void, bytes: *const c_void, size: usize) -> bool>;

/// A span of your own, usually on the stack. Its contents are private.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct ingot_span {
    pub opaque: [u64; 24],
}

/// What an `ingot_span` holds. Unlike an `Option`, it is sure to be empty when it is all zero.
#[repr(C)]
struct Slot {
    open: bool,
    span: MaybeUninit<UserSpan>,
}

const _: () = assert!(
    size_of::<Slot>() <= size_of::<ingot_span>() && align_of::<Slot>() <= align_of::<ingot_span>()
);

impl From<Option<UserSpan>> for Slot {
    fn from(span: Option<UserSpan>) -> Self {
        Self { open: span.is_some(), span: span.map_or(MaybeUninit::uninit(), MaybeUninit::new) }
    }
}

/// The body of each call that writes an output.
///
/// # Safety
/// `world` is NULL or alive, and `write` may be called with `user`.
pub(crate) unsafe fn write_output(
    call: &str,
    world: *const ingot_world,
    (write, user): (ingot_write_fn, *mut c_void),
    produce: fn(&World, Write<'_>) -> Result,
) -> ingot_status {
    // SAFETY: as the crate says.
    unsafe {
        status(call, world, |world, _| {
            let write =
                write.ok_or(fault!(InvalidArgument, "write is NULL; pass the function to call"))?;
            produce(world, &mut |bytes| write(user, bytes.as_ptr().cast(), bytes.len()))
        })
    }
}

/// Switches tracing on, and forgets what was recorded before.
///
/// Structural, though it moves nothing; and not from a system. Fails with `INGOT_BUSY`, also while a
/// span is open, or with `INGOT_OUT_OF_MEMORY`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ingot_trace_start(
    world: *mut ingot_world,
    desc: *const ingot_trace_desc,
) -> ingot_status {
    // SAFETY: as the crate says.
    unsafe {
        status("ingot_trace_start", world, |world, _| {
            let ingot_trace_desc { user, clock, max_bytes, begin, end, .. } =
                descriptor::read(desc)?;
            world.start_trace(&TraceDesc { user, clock, max_bytes, begin, end })
        })
    }
}

/// Switches tracing off, if it is on. What was recorded stays.
///
/// Structural, though it moves nothing; and not from a system. Fails with `INGOT_BUSY`, also while a
/// span is open.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ingot_trace_stop(world: *mut ingot_world) -> ingot_status {
    // SAFETY: as the crate says.
    unsafe { status("ingot_trace_stop", world, |world, _| world.stop_trace()) }
}

/// Forgets what was recorded. While tracing is on, it goes on in the same memory; otherwise that
/// memory is freed.
///
/// Structural, though it moves nothing; and not from a system. Fails with `INGOT_BUSY`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ingot_trace_clear(world: *mut ingot_world) -> ingot_status {
    // SAFETY: as the crate says.
    unsafe { status("ingot_trace_clear", world, |world, _| world.clear_trace()) }
}

/// Writes what was recorded as Chrome trace JSON, which ui.perfetto.dev opens. Tracing may be on or
/// off. It allocates nothing.
///
/// Structural, though it moves nothing. Fails with `INGOT_BUSY`, or with `INGOT_WRITE_FAILED` after
/// part of the output.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ingot_trace_write(
    world: *const ingot_world,
    write: ingot_write_fn,
    user: *mut c_void,
) -> ingot_status {
    // SAFETY: as the crate says.
    unsafe { write_output("ingot_trace_write", world, (write, user), World::write_trace) }
}

/// # Safety
/// `name` is NULL, or a C string that outlives the result.
unsafe fn span_name<'a>(name: *const c_char) -> Result<&'a CStr> {
    // SAFETY: as the crate says.
    unsafe { convert::name(name) }.ok_or(fault!(InvalidArgument, "name is NULL; name the span"))
}

/// Begins a span on the owner's track. After a success, call `ingot_span_end` on the owner,
/// and end inner spans before outer ones. While tracing is off, it succeeds and records nothing. A
/// recording keeps the first 90 bytes of a name.
///
/// Owner. Fails with `INGOT_BUSY`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ingot_span_begin(
    span: *mut ingot_span,
    world: *mut ingot_world,
    name: *const c_char,
) -> ingot_status {
    // SAFETY: as the crate says; and the type fits in an `ingot_span`.
    unsafe {
        status("ingot_span_begin", world, |world, _| {
            output(span.cast::<Slot>())?.write(world.begin_span(span_name(name)?)?.into());
            Ok(())
        })
    }
}

/// `ingot_span_begin` for a job or a system: the span is on the track of the worker that holds the
/// view, and must end while the view lives.
///
/// Whoever holds the view.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ingot_view_span_begin(
    span: *mut ingot_span,
    view: *const ingot_view,
    name: *const c_char,
) -> ingot_status {
    // SAFETY: as the crate says; and the type fits in an `ingot_span`.
    unsafe {
        status("ingot_view_span_begin", view, |world, cursor| {
            output(span.cast::<Slot>())?
                .write(world.begin_span_in(&cursor, span_name(name)?).into());
            Ok(())
        })
    }
}

/// Ends a span, whose world must still be alive. It does nothing for NULL, or for a span that has
/// ended or is all zero. A span may be moved, but only one copy of it may be ended.
///
/// The owner, or whoever holds the view that it was begun for.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ingot_span_end(span: *mut ingot_span) {
    // SAFETY: as the crate says; and beginning it wrote this type.
    unsafe {
        if let Some(slot) = span.cast::<Slot>().as_mut()
            && core::mem::take(&mut slot.open)
        {
            slot.span.assume_init_read().end();
        }
    }
}
