//! Any call at any time, with wrong handles, ids, flags, sizes, counts and NULLs, also from inside
//! callbacks. No model says what each should return. But none may crash, one that fails must say
//! so and change nothing, and the world must stay valid and free all that it took.

mod arguments;
mod calls;
mod inspect;
mod links;
mod types;

use std::cell::{Cell, RefCell};
use std::ffi::c_void;

use ingot_ffi::*;

use crate::sim::dice::Dice;
use crate::support::{Failure, Host, PoolKind, desc};
use arguments::{Arguments, Known, LARGEST};

pub struct Wild {
    /// First, so that jobs finish while the rest is there.
    host: Host,
    known: RefCell<Known>,
    /// How many callbacks are running, and how many more calls they may make in this step.
    depth: Cell<u32>,
    budget: Cell<u32>,
    seed: Cell<u64>,
    jobs_in_flight: Cell<bool>,
    /// Memory ran out while listeners' commands played, and no capture has succeeded since.
    may_have_leftovers: Cell<bool>,
    /// The clock of traces, and the spans that the profiler's hooks have open.
    now: Cell<u64>,
    open_spans: Cell<u64>,
}

impl Wild {
    pub fn new(setup: &[u8]) -> Box<Self> {
        let dice = &mut Dice::new(setup);
        // Callbacks make calls that are only detected, not safe, beside another thread.
        let pool = dice.pick_where(&PoolKind::ALL, |pool| pool.threads() == 0);
        let mut host = Host::without_world(pool.expect("some pools have no thread"));
        host.allocator.set_cap(32 << 20);
        let chunk_capacity = dice.pick(&[64, 64, 64, 0, 16384, 32, 100, 1 << 31]);
        let max_entities = dice.pick(&[0, 0, 0, 1, 100, usize::MAX / 2, usize::MAX]);
        if host.open(ingot_world_desc { chunk_capacity, max_entities, ..desc() }) != INGOT_OK {
            assert_eq!(host.open(ingot_world_desc { chunk_capacity: 64, ..desc() }), INGOT_OK);
        }
        let (known, depth, budget, seed, jobs_in_flight, now, open_spans) = Default::default();
        let wild = Box::new(Self {
            host,
            known,
            depth,
            budget,
            seed,
            jobs_in_flight,
            may_have_leftovers: Cell::new(false),
            now,
            open_spans,
        });
        wild.known.borrow_mut().targets = vec![vec![0; LARGEST / 8]; 4];
        for _ in 0..16 {
            wild.make_object(dice);
        }
        wild
    }

    pub fn step(&self, bytes: &[u8]) {
        let dice = &mut Dice::new(bytes);
        let before = (!self.jobs_in_flight.get()).then(|| self.checksum());
        self.host.errors.take();
        self.seed.set(dice.seed());
        self.budget.set(8);
        let target = self.pick(dice, |a| a.entity());
        self.known.borrow_mut().targets[dice.below(4)][0] = target;
        if dice.one_in(16) {
            self.host.allocator.fail(Failure::From(dice.below(4) as u64));
        }
        let (name, status) = self.call(dice, std::ptr::null_mut());
        self.host.allocator.fail(Failure::Never);
        self.budget.set(0);
        let expected = (INGOT_OK..=INGOT_OPAQUE).contains(&status) && status != INGOT_CORRUPT
            || status == INGOT_CYCLE;
        assert!(expected, "{name} returned {status}");
        assert_eq!(self.open_spans.get(), 0, "{name} left a span open");
        let sequence =
            ["ingot_commands_playback", "ingot_update", "ingot_system_run"].contains(&name);
        // A capture plays those first, and they stay played if it then fails.
        let plays_leftovers = name == "ingot_snapshot_capture" && self.may_have_leftovers.get();
        if self.host.errors.heard_of(INGOT_OUT_OF_MEMORY, "a listener's command")
            || sequence && status == INGOT_OUT_OF_MEMORY
        {
            self.may_have_leftovers.set(true);
        } else if plays_leftovers && status == INGOT_OK {
            self.may_have_leftovers.set(false);
        }
        if self.jobs_in_flight.get() && dice.one_in(3) {
            ok!(ingot_sync(self.host.world));
            self.jobs_in_flight.set(false);
        }
        if self.jobs_in_flight.get() {
            return;
        }
        if status != INGOT_OK && !sequence {
            // A call that is given no world, query or buffer has nobody to tell.
            let told = self.host.errors.heard(status) || status == INGOT_INVALID_ARGUMENT;
            assert!(told, "{name} returned {status} and told nobody");
            let before = before.filter(|_| !plays_leftovers);
            assert!(before.is_none_or(|sum| sum == self.checksum()), "{name} failed halfway");
        }
        self.host.validate();
    }

    /// `None` while an entity has an opaque component.
    fn checksum(&self) -> Option<u64> {
        let mut sum = 0;
        let status = c!(ingot_world_checksum(self.host.world, &mut sum));
        assert!(matches!(status, INGOT_OK | INGOT_OPAQUE), "the checksum gave {status}");
        (status == INGOT_OK).then_some(sum)
    }

    /// Picks arguments. No call is made meanwhile, so callbacks are free to learn of new objects.
    fn pick<R>(&self, dice: &mut Dice, pick: impl FnOnce(&mut Arguments) -> R) -> R {
        pick(&mut Arguments { dice, known: &self.known.borrow() })
    }

    /// The body of every callback: a few more calls, for as long as the step's budget lasts.
    fn reenter(&self, lane: *mut ingot_commands, view: *const ingot_view) {
        self.seed.update(|seed| seed.wrapping_add(1));
        let dice = &mut Dice::seeded(self.seed.get());
        self.depth.update(|depth| depth + 1);
        while self.budget.get() > 0 && !dice.one_in(4) {
            self.budget.update(|budget| budget - 1);
            match dice.below(3) {
                0 if !view.is_null() => self.use_view(dice, view),
                1 if !lane.is_null() => _ = self.record(dice, lane),
                _ => _ = self.call(dice, lane),
            }
        }
        self.depth.update(|depth| depth - 1);
    }
}

unsafe extern "C" fn on_view(user: *mut c_void, view: *const ingot_view) {
    // SAFETY: `user` is the `Wild` that owns the world, and the world passes a view.
    unsafe { (*user.cast::<Wild>()).reenter((*view).commands, view) };
}

/// For async jobs, where a call of the world cannot always be detected.
unsafe extern "C" fn on_async_view(user: *mut c_void, view: *const ingot_view) {
    // SAFETY: `user` is the `Wild` that owns the world, and the world passes a view.
    let (wild, lane) = unsafe { (&*user.cast::<Wild>(), (*view).commands) };
    if wild.budget.get() > 0 {
        let dice = &mut Dice::seeded(wild.seed.get());
        wild.use_view(dice, view);
        wild.record(dice, lane);
    }
}

unsafe extern "C" fn on_event(user: *mut c_void, event: *const ingot_event) {
    // SAFETY: `user` is the `Wild` that owns the world, and the world passes an event.
    unsafe { (*user.cast::<Wild>()).reenter((*event).commands, std::ptr::null()) };
}

unsafe extern "C" fn on_run(user: *mut c_void, _: *mut ingot_world, _: f32) {
    // SAFETY: `user` is the `Wild` that owns the world.
    unsafe { &*user.cast::<Wild>() }.reenter(std::ptr::null_mut(), std::ptr::null());
}

unsafe extern "C" fn on_condition(user: *mut c_void, _: *const ingot_world) -> bool {
    // SAFETY: `user` is the `Wild` that owns the world.
    let wild = unsafe { &*user.cast::<Wild>() };
    wild.reenter(std::ptr::null_mut(), std::ptr::null());
    !wild.seed.get().is_multiple_of(3)
}
