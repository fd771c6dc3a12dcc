//! One random call out of the whole API.

use std::ptr::{null, null_mut};

use ingot_ffi::*;

use super::arguments::{Arguments, MOST};
use super::{Wild, on_async_view, on_condition, on_event, on_run, on_view};
use crate::sim::calls::Outcome;
use crate::sim::dice::Dice;
use crate::support::{desc, user};

/// For the calls that have no status.
pub(super) const DONE: Outcome = ("a call without a status", INGOT_OK);

/// Keeps what a call returned, in place of something older once there is plenty.
pub(super) fn learn<T: PartialEq + Copy>(known: &mut Vec<T>, new: T, nothing: T) {
    if new != nothing {
        known.truncate(11);
        known.insert(0, new);
    }
}

impl Wild {
    /// `lane` is that of the callback which is running, if it has one.
    pub(super) fn call(&self, dice: &mut Dice, lane: *mut ingot_commands) -> Outcome {
        let buffer = self.pick(dice, |a| a.object(&a.known.buffers));
        let buffer = if !lane.is_null() && dice.one_in(2) { lane } else { buffer };
        match dice.below(15) {
            0..=2 => self.change(dice),
            3 => self.read(dice),
            4 => self.use_query(dice, buffer),
            5 => self.run_query(dice, buffer),
            6 | 7 => self.record(dice, buffer),
            8 => self.make_object(dice),
            9 => self.schedule(dice),
            10 => self.inspect(dice),
            11 | 12 => self.use_lists_and_links(dice, buffer),
            _ => self.use_object(dice, buffer),
        }
    }

    pub(super) fn world(&self, dice: &mut Dice) -> *mut ingot_world {
        self.pick(dice, |a| a.or_null(self.host.world))
    }

    fn change(&self, dice: &mut Dice) -> Outcome {
        let world = self.world(dice);
        let (entity, (id, data)) = self.pick(dice, |a| (a.entity(), a.component_and_data()));
        let (_values, values, n) = self.pick(dice, |a| a.array(3, Arguments::value));
        let count = self.pick(dice, |a| a.count(MOST));
        let mut spawned = [0; MOST];
        let out = if count > MOST || dice.one_in(4) { null_mut() } else { spawned.as_mut_ptr() };
        let outcome = match dice.below(12) {
            0 => named!(ingot_spawn(world, values, n, out)),
            1 => named!(ingot_spawn_many(world, values, n, count, out)),
            2 => named!(ingot_instantiate(world, entity, values, n, count, out)),
            3 => named!(ingot_reserve(world, values, n, count)),
            4 => named!(ingot_destroy(world, entity)),
            5 => {
                let (_all, all, count) = self.pick(dice, |a| a.array(6, Arguments::entity));
                named!(ingot_destroy_many(world, all, count))
            }
            6 => named!(ingot_add(world, entity, id, data)),
            7 => named!(ingot_remove(world, entity, id)),
            8 => {
                let (_ids, ids, count) = self.pick(dice, |a| a.array(2, Arguments::component));
                named!(ingot_edit(world, entity, values, n, ids, count))
            }
            9 => named!(ingot_set(world, entity, id, data)),
            10 => named!(ingot_enable(world, entity, id, dice.one_in(2))),
            _ => named!(ingot_send(world, id, data)),
        };
        assert!(outcome.1 == INGOT_OK || spawned == [0; MOST], "{} wrote its output", outcome.0);
        learn(&mut self.known.borrow_mut().entities, spawned[0], 0);
        outcome
    }

    fn read(&self, dice: &mut Dice) -> Outcome {
        let (world, room) = (self.world(dice), dice.below(5));
        let (entity, id, name) = self.pick(dice, |a| (a.entity(), a.component(), a.name()));
        let (mut ids, mut values, mut total, mut sum) = (vec![0; room], vec![null(); room], 0, 0);
        let (ids, values, total, sum) = self.pick(dice, |a| {
            let (ids, values) = (a.or_null(ids.as_mut_ptr()), a.or_null(values.as_mut_ptr()));
            (ids, values, a.or_null(&raw mut total), a.or_null(&raw mut sum))
        });
        c!(ingot_is_alive(world, entity));
        c!(ingot_has(world, entity, id));
        c!(ingot_components_of(world, entity, ids, room));
        c!(ingot_is_enabled(world, entity, id));
        c!(ingot_get(world, entity, id));
        c!(ingot_component_find(world, name));
        c!(ingot_type_find(world, name));
        c!(ingot_entity_count(world));
        assert!(!ingot_status_name(id as i32).is_null());
        // Entities that differ in a byte make a change that is lost or misplaced show.
        let value = c!(ingot_get_mut(world, entity, id));
        let byte = dice.byte();
        match dice.below(9) {
            0 => named!(ingot_get_many(world, [entity; 4].as_ptr(), room, id, values)),
            1 => named!(ingot_shared_values(world, id, values, room, total)),
            2 => named!(ingot_world_checksum(world, sum)),
            3 => {
                let mut info = self.pick(dice, |a| a.sized(desc::<ingot_component_desc>()));
                named!(ingot_component_info(world, id, self.pick(dice, |a| a.pointer(&mut info))))
            }
            4 => named!(ingot_world_validate(world)),
            5 => named!(ingot_world_fingerprint(world, sum)),
            6 => self.describe(dice),
            _ if !value.is_null() && self.depth.get() == 0 && !self.is_list(id) => {
                // SAFETY: the world handed out a value, which has a byte at least.
                unsafe { value.cast::<u8>().write(byte) };
                DONE
            }
            _ => named!(ingot_world_diff(world, self.world(dice), sum, &mut null())),
        }
    }

    fn use_query(&self, dice: &mut Dice, buffer: *mut ingot_commands) -> Outcome {
        let (query, (id, data)) =
            self.pick(dice, |a| (a.object(&a.known.queries), a.component_and_data()));
        let (mut entities, mut total) = (vec![0; dice.below(70)], 0);
        let (room, total) = (entities.len(), self.pick(dice, |a| a.or_null(&raw mut total)));
        let out = self.pick(dice, |a| a.or_null(entities.as_mut_ptr()));
        c!(ingot_query_matches(query, self.pick(dice, |a| a.entity())));
        match dice.below(11) {
            0 => named!(ingot_query_filter(query, id, data)),
            1 => named!(ingot_query_count(query, total)),
            2 => named!(ingot_query_entities(query, out, room, total)),
            3 => named!(ingot_bulk_destroy(query)),
            4 => named!(ingot_bulk_add(query, id, data)),
            5 => named!(ingot_bulk_remove(query, id)),
            6 => named!(ingot_bulk_set(query, id, data)),
            7 => named!(ingot_bulk_enable(query, id, dice.one_in(2))),
            8 => named!(ingot_cmd_bulk_destroy(buffer, query)),
            9 => named!(ingot_cmd_bulk_add(buffer, query, id, data)),
            _ => named!(ingot_cmd_bulk_remove(buffer, query, id)),
        }
    }

    fn run_query(&self, dice: &mut Dice, buffer: *mut ingot_commands) -> Outcome {
        let (query, way) = (self.pick(dice, |a| a.object(&a.known.queries)), dice.below(4));
        let callback = self.pick(dice, |a| a.maybe(if way == 3 { on_async_view } else { on_view }));
        let mut job = self.pick(dice, |a| {
            let job = ingot_job_desc {
                flags: a.flags(&[INGOT_SERIAL, INGOT_DISJOINT]) | a.rarely(INGOT_ONCE),
                name: a.name(),
                query,
                r#fn: callback,
                user: user(self),
                commands: if a.dice.one_in(2) { buffer } else { null_mut() },
                grain: a.count(100),
                ..desc()
            };
            a.sized(job)
        });
        let job = self.pick(dice, |a| a.pointer(&mut job));
        match way {
            0 => named!(ingot_each(query, callback, user(self))),
            1 => self.iterate(dice, query),
            2 => named!(ingot_each_parallel(job)),
            _ => {
                let mut number = 0;
                self.jobs_in_flight.set(true);
                let outcome = named!(ingot_each_async(job, &mut number));
                learn(&mut self.known.borrow_mut().numbers, number, 0);
                outcome
            }
        }
    }

    /// A loop that may be left early, or go on past the end.
    fn iterate(&self, dice: &mut Dice, query: *mut ingot_query) -> Outcome {
        let mut iter = ingot_iter { opaque: [u64::MAX; 160] };
        let iter = self.pick(dice, |a| a.or_null(&raw mut iter));
        let outcome = named!(ingot_iter_begin(iter, query));
        if outcome.1 == INGOT_OK || iter.is_null() {
            for _ in 0..dice.below(6) {
                let view = c!(ingot_iter_next(iter));
                if !view.is_null() {
                    self.reenter(null_mut(), view);
                }
            }
            c!(ingot_iter_end(iter));
        }
        outcome
    }

    pub(super) fn use_view(&self, dice: &mut Dice, view: *const ingot_view) {
        let (view, entity) = self.pick(dice, |a| (a.or_null(view.cast_mut()), a.entity()));
        let (term, row) = self.pick(dice, |a| (a.count(4) as u32, a.count(66) as u32));
        c!(ingot_view_is_enabled(view, term, row));
        c!(ingot_view_enable(view, term, row, dice.one_in(2)));
        c!(ingot_lookup(view, term, entity));
        c!(ingot_lookup_mut(view, term, entity));
        c!(ingot_table_init(view, term, &mut ingot_table::default()));
        c!(ingot_lookup_is_enabled(view, term, entity));
        c!(ingot_lookup_enable(view, term, entity, dice.one_in(2)));
        self.splice_in_view(dice, view, term, row);
        let mut span = ingot_span::default();
        c!(ingot_view_span_begin(&mut span, view, self.pick(dice, |a| a.name())));
        c!(ingot_span_end(&mut span));
    }

    pub(super) fn record(&self, dice: &mut Dice, to: *mut ingot_commands) -> Outcome {
        let (entity, (id, data)) = self.pick(dice, |a| (a.entity(), a.component_and_data()));
        let (_values, values, n) = self.pick(dice, |a| a.array(3, Arguments::value));
        let mut out = 0;
        let outcome = match dice.below(11) {
            0 => named!(ingot_cmd_spawn(to, values, n, &mut out)),
            1 => named!(ingot_cmd_instantiate(to, entity, values, n, &mut out)),
            2 => named!(ingot_cmd_destroy(to, entity)),
            3 => named!(ingot_cmd_add(to, entity, id, data)),
            4 => named!(ingot_cmd_remove(to, entity, id)),
            5 => {
                let (_ids, ids, count) = self.pick(dice, |a| a.array(2, Arguments::component));
                named!(ingot_cmd_edit(to, entity, values, n, ids, count))
            }
            6 => named!(ingot_cmd_set(to, entity, id, data)),
            7 => {
                let handles = self.pick(dice, |a| [a.entity(), a.entity()]);
                let (offset, size) = self.pick(dice, |a| (a.count(9), a.count(16)));
                let bytes = self.pick(dice, |a| a.or_null(handles.as_ptr().cast_mut()));
                named!(ingot_cmd_patch(to, entity, id, offset, size, bytes.cast()))
            }
            8 => named!(ingot_cmd_enable(to, entity, id, dice.one_in(2))),
            9 if !to.is_null() => self.register(dice, to),
            _ => named!(ingot_cmd_send(to, id, data)),
        };
        learn(&mut self.known.borrow_mut().entities, out, 0);
        outcome
    }

    pub(super) fn make_object(&self, dice: &mut Dice) -> Outcome {
        if dice.below(5) < 3 {
            return self.register(dice, null_mut());
        }
        let world = self.world(dice);
        let (mut query, mut buffer, mut snapshot) = (null_mut(), null_mut(), null_mut());
        let outcome = self.pick(dice, |a| match a.dice.below(4) {
            0 | 1 => {
                let most = a.dice.pick(&[1, 2, 3, 66]);
                let (_terms, terms, term_count) = a.array(most, Arguments::term);
                let flags = a.flags(&[INGOT_MASKED, INGOT_INDEXED, INGOT_PARENTS_FIRST]);
                let mut new = a.sized(ingot_query_desc { flags, terms, term_count, ..desc() });
                named!(ingot_query_new(world, a.pointer(&mut new), a.or_null(&mut query)))
            }
            2 => named!(ingot_commands_new(world, a.or_null(&mut buffer))),
            _ => named!(ingot_snapshot_new(world, a.or_null(&mut snapshot))),
        });
        let known = &mut *self.known.borrow_mut();
        learn(&mut known.queries, query, null_mut());
        learn(&mut known.buffers, buffer, null_mut());
        learn(&mut known.snapshots, snapshot, null_mut());
        outcome
    }

    fn schedule(&self, dice: &mut Dice) -> Outcome {
        let (world, number) = (self.world(dice), self.pick(dice, |a| a.number()));
        let dt = dice.pick(&[0.5, 0.5, 0.5, 0.0, -1.0, f32::NAN, f32::INFINITY]);
        let (mut system, mut listener) = (0, 0);
        let outcome = match dice.below(10) {
            0 | 1 => self.pick(dice, |a| {
                let (names, role) = ([a.name(), a.name(), null()], a.dice.below(4));
                let mut order = || if a.dice.one_in(6) { names.as_ptr() } else { null() };
                let (after, before) = (order(), order());
                let new = ingot_system_desc {
                    flags: a.flags(&[INGOT_SERIAL, INGOT_DISJOINT, INGOT_FUSE])
                        | a.rarely(INGOT_ONCE),
                    name: a.name(),
                    group: if a.dice.one_in(3) { number as u32 } else { 0 },
                    query: if role < 2 { a.object(&a.known.queries) } else { null_mut() },
                    r#fn: if role < 2 || a.wrong() { Some(on_view) } else { None },
                    run: if role == 2 || a.wrong() { Some(on_run) } else { None },
                    user: user(self),
                    after,
                    before,
                    condition: a.dice.one_in(4).then_some(on_condition as _),
                    grain: a.count(100),
                    ..desc()
                };
                let mut new = a.sized(new);
                named!(ingot_system_add(world, a.pointer(&mut new), &mut system))
            }),
            2 => named!(ingot_system_remove(world, number as u32)),
            3 => named!(ingot_system_enable(world, number as u32, dice.one_in(2))),
            4 => named!(ingot_system_run(world, number as u32, dt)),
            5 | 6 => named!(ingot_update(world, dt)),
            7 | 8 => self.pick(dice, |a| {
                let (kind, component) = (a.dice.below(7) as u32, a.component());
                let r#fn = a.maybe(on_event as _);
                let mut new = a.sized(ingot_listener_desc {
                    kind,
                    component,
                    r#fn,
                    user: user(self),
                    ..desc()
                });
                named!(ingot_listen(world, a.pointer(&mut new), &mut listener))
            }),
            _ => named!(ingot_unlisten(world, number)),
        };
        learn(&mut self.known.borrow_mut().numbers, u64::from(system) | listener, 0);
        outcome
    }

    fn use_object(&self, dice: &mut Dice, buffer: *mut ingot_commands) -> Outcome {
        let world = self.world(dice);
        let (query, snapshot) =
            self.pick(dice, |a| (a.object(&a.known.queries), a.object(&a.known.snapshots)));
        // Freeing is not among the calls that a job may make, and has no status to be refused with.
        let on_owner = self.depth.get() == 0;
        match dice.below(16) {
            0..=3 => named!(ingot_commands_playback(buffer, null_mut())),
            4 if dice.one_in(2) => named!(ingot_commands_trim(buffer)),
            4..=6 => named!(ingot_commands_reset(buffer)),
            7 => {
                c!(ingot_commands_resolve(buffer, self.pick(dice, |a| a.entity())));
                let outcome = named!(ingot_commands_free(buffer));
                self.known.borrow_mut().buffers.retain(|&b| b != buffer || outcome.1 != INGOT_OK);
                outcome
            }
            8 if on_owner => {
                self.known.borrow_mut().queries.retain(|&known| known != query);
                c!(ingot_query_free(query));
                DONE
            }
            9 if on_owner => {
                self.known.borrow_mut().snapshots.retain(|&known| known != snapshot);
                c!(ingot_snapshot_free(snapshot));
                DONE
            }
            10 => named!(ingot_snapshot_capture(snapshot)),
            11 => named!(ingot_snapshot_restore(snapshot)),
            12 => named!(ingot_world_compact(world)),
            13 => named!(ingot_job_wait(world, self.pick(dice, |a| a.number()))),
            14 => {
                let mut executor =
                    self.pick(dice, |a| a.sized(self.host.pool.desc().unwrap_or(desc())));
                named!(ingot_world_set_executor(
                    world,
                    self.pick(dice, |a| a.pointer(&mut executor))
                ))
            }
            _ => named!(ingot_sync(world)),
        }
    }
}
