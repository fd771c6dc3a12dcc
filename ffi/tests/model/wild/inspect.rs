//! One random call out of tracing, statistics and reports.

use std::ffi::{CStr, c_char, c_void};
use std::ptr::null_mut;

use ingot_ffi::*;

use super::Wild;
use crate::sim::calls::Outcome;
use crate::sim::dice::Dice;
use crate::support::{desc, user};

impl Wild {
    pub(super) fn inspect(&self, dice: &mut Dice) -> Outcome {
        let world = self.world(dice);
        match dice.below(11) {
            0..=2 => self.pick(dice, |a| {
                let hooked = a.dice.one_in(3);
                let trace = ingot_trace_desc {
                    user: user(self),
                    clock: a.maybe(clock as _),
                    max_bytes: a.count(64 << 10),
                    begin: a.maybe(begin as _).filter(|_| hooked),
                    end: a.maybe(end as _).filter(|_| hooked),
                    ..desc()
                };
                let mut trace = a.sized(trace);
                named!(ingot_trace_start(world, a.pointer(&mut trace)))
            }),
            3 if dice.one_in(2) => named!(ingot_trace_stop(world)),
            3 => named!(ingot_trace_clear(world)),
            4 => self.within_a_span(dice, world),
            5 | 6 => self.read_statistics(dice, world),
            _ => self.write_output(dice, world),
        }
    }

    fn within_a_span(&self, dice: &mut Dice, world: *mut ingot_world) -> Outcome {
        let mut span = ingot_span::default();
        let (span, name) = self.pick(dice, |a| (a.or_null(&raw mut span), a.name()));
        let outcome = named!(ingot_span_begin(span, world, name));
        if outcome.1 == INGOT_OK {
            self.reenter(null_mut(), std::ptr::null());
        }
        (0..=dice.below(2)).for_each(|_| c!(ingot_span_end(span)));
        outcome
    }

    fn read_statistics(&self, dice: &mut Dice, world: *mut ingot_world) -> Outcome {
        self.pick(dice, |a| match a.dice.below(4) {
            0 => named!(ingot_stats_archetypes(world, a.maybe(visit as _), null_mut())),
            1 => named!(ingot_stats_components(world, a.maybe(visit as _), null_mut())),
            2 => named!(ingot_stats_systems(world, a.maybe(visit as _), null_mut())),
            _ => {
                let mut stats = a.sized(desc::<ingot_world_stats>());
                named!(ingot_stats_world(world, a.pointer(&mut stats)))
            }
        })
    }

    fn write_output(&self, dice: &mut Dice, world: *mut ingot_world) -> Outcome {
        let room = if dice.one_in(4) { dice.below(8 << 10) } else { usize::MAX };
        let mut sink = Sink { text: Vec::new(), room, refused: false };
        let (write, to) = (self.pick(dice, |a| a.maybe(write as _)), (&raw mut sink).cast());
        let outcome = match dice.below(3) {
            0 => named!(ingot_trace_write(world, write, to)),
            1 => named!(ingot_report_json(world, write, to)),
            _ => named!(ingot_report_html(world, write, to)),
        };
        assert_eq!(outcome.1 == INGOT_WRITE_FAILED, sink.refused, "{outcome:?}");
        let is_text = !sink.text.is_empty() && str::from_utf8(&sink.text).is_ok();
        assert!(outcome.1 != INGOT_OK || is_text, "{} wrote no UTF-8", outcome.0);
        outcome
    }
}

struct Sink {
    text: Vec<u8>,
    room: usize,
    refused: bool,
}

unsafe extern "C" fn write(user: *mut c_void, bytes: *const c_void, size: usize) -> bool {
    // SAFETY: `user` is the caller's sink, and the world passes that many bytes.
    let (sink, bytes) =
        unsafe { (&mut *user.cast::<Sink>(), std::slice::from_raw_parts(bytes.cast(), size)) };
    assert!(!sink.refused, "a callback that failed was called again");
    sink.text.extend_from_slice(bytes);
    sink.refused = sink.text.len() > sink.room;
    !sink.refused
}

/// Reads the statistics, so that a sanitizer checks them.
unsafe extern "C" fn visit<T: Copy>(_: *mut c_void, stats: *const T) {
    // SAFETY: the world passes statistics.
    std::hint::black_box(unsafe { *stats });
}

unsafe extern "C" fn clock(user: *mut c_void) -> u64 {
    // SAFETY: `user` is the `Wild` that owns the world.
    let now = unsafe { &(*user.cast::<Wild>()).now };
    now.replace(now.get() + 1000)
}

/// A span's token is its depth.
unsafe extern "C" fn begin(user: *mut c_void, name: *const c_char) -> u64 {
    // SAFETY: `user` is the `Wild` that owns the world, and the world passes a name.
    let (open, name) = unsafe { (&(*user.cast::<Wild>()).open_spans, CStr::from_ptr(name)) };
    std::hint::black_box(name);
    open.replace(open.get() + 1)
}

unsafe extern "C" fn end(user: *mut c_void, token: u64) {
    // SAFETY: `user` is the `Wild` that owns the world.
    let open = unsafe { &(*user.cast::<Wild>()).open_spans };
    assert_eq!(open.replace(token), token + 1, "spans do not nest");
}
