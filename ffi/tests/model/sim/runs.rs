//! The steps that make queries and run them: as iterations, jobs and systems.
//!
//! A kernel first runs on the subject. Once it is done it runs on the reference, one entity at a
//! time in iteration order, and must read there what it read in the subject.

use std::collections::HashMap;
use std::ptr;
use std::rc::Rc;
use std::sync::atomic::Ordering::SeqCst;

use ingot_ffi::*;

use super::Sim;
use super::change::{Action, Change, Given, Symbols};
use super::dice::Dice;
use super::kernel::{Kernel, Runner};
use super::kinds::Kind;
use super::query::{Access, Match, Query, Term};
use super::verify::assert_same_entities;
use crate::support::{desc, lock, user};

/// A kernel that was started on the subject, and that the reference has yet to follow.
pub struct Run {
    pub runner: Rc<Runner>,
    pub time: u64,
    /// The buffer that it records into, and the place of its commands there.
    commands: Option<(usize, usize)>,
    /// It is no job, and so has no plan that settles beforehand what has changed.
    is_iteration: bool,
}

impl Sim {
    pub(super) fn new_query(&mut self, dice: &mut Dice) -> Query {
        let (mut query, mut raw) = (Query::choose(dice, &self.palette), ptr::null_mut());
        self.note(format_args!("new query {query:?}"));
        self.succeed(|client| query.create(client, &mut raw));
        query.raw = raw;
        query
    }

    pub(super) fn replace_query(&mut self, dice: &mut Dice) {
        let index = dice.below(self.queries.len());
        let query = self.new_query(dice);
        self.note(format_args!("free query {index}, and put the new one there"));
        c!(ingot_query_free(std::mem::replace(&mut self.queries[index], query).raw));
    }

    pub(super) fn filter_query(&mut self, dice: &mut Dice) {
        let index = dice.below(self.queries.len());
        let query = self.queries[index].clone();
        let Some(kind) = query.pick_filterable(dice) else { return };
        let used = self.reference.model.cell(self.pick_entity(dice), kind).map(|cell| cell.val);
        let val = dice.pick(&[used, used, Some(kind.default_val()), Some(kind.val(99, 0)), None]);
        if val == query.filters.get(&kind).copied() {
            return;
        }
        self.note(format_args!("filter query {index}: {kind:?} is {val:?}"));
        self.succeed(|client| query.send_filter(client, kind, val));
        let query = &mut self.queries[index];
        query.filters.remove(&kind);
        query.filters.extend(val.map(|val| (kind, val)));
        query.last_run = None;
    }

    /// Sets up a kernel for a query, with the buffer that it records into.
    fn prepare(&mut self, query: Query, dice: &mut Dice) -> (Runner, Option<usize>) {
        let targets = (0..5).map(|_| self.pick_entity(dice)).collect();
        let mut kernel = Kernel::choose(dice, query, targets);
        if self.conditions.passive_watchers && kernel.query.watches_changes() {
            (kernel.writes, kernel.records) = (0, 0);
        }
        let buffer = Some(dice.below(self.buffers.len())).filter(|_| kernel.records != 0);
        (Runner::new(kernel, &self.subject, &self.palette), buffer)
    }

    pub(super) fn begin(&mut self, runner: Runner, buffer: Option<usize>) -> Run {
        let commands = buffer.map(|index| (index, self.buffers[index].recorded.len()));
        buffer.inspect(|&index| self.buffers[index].recorded.push(vec![]));
        let runner = Rc::new(runner);
        self.runners.push(runner.clone());
        self.reference.now += 2;
        Run { runner, time: self.reference.now - 1, commands, is_iteration: false }
    }

    /// Runs a kernel on the reference, and returns the commands that it records. `sequence` says
    /// that the subject's callbacks came in order.
    pub(super) fn follow(
        &mut self,
        run: &Run,
        order: &[ingot_entity],
        sequence: bool,
    ) -> Vec<Change> {
        let (kernel, visits) = (&run.runner.kernel, run.runner.take_visits());
        let query = &kernel.query;
        let seen: HashMap<_, _> = visits.iter().map(|visit| (visit.entity, visit)).collect();
        let mut wanted = self.in_order(query, order);
        // An index counts the matches that a change filter passes over, too.
        let indices: HashMap<_, _> = wanted.iter().copied().zip(0..).collect();
        let mut visited = 0;
        wanted.retain(|entity| {
            let model = &self.reference.model;
            let (must, may) = model.reports(query, *entity);
            // An iteration comes to a chunk after its earlier callbacks have written there.
            let watches = |kind| query.terms_on(kind).any(|term| term.changed);
            let writes_ahead = |term: &Term| {
                (term.matching, term.access) == (Match::Lookup, Access::Write) && watches(term.kind)
            };
            let partition = |own| model.rows.get(own).map(|row| row.partition());
            let may = may
                || run.is_iteration
                    && kernel.writes > 0
                    && query.terms.iter().any(writes_ahead)
                    && kernel.lookup_targets.iter().any(|own| partition(own) == partition(entity));
            let below_a_visit = || model.ancestors(*entity).any(|above| seen.contains_key(&above));
            let must = must || query.parents_first && below_a_visit();
            let (was_seen, room) = (seen.contains_key(entity), visited < run.runner.row_limit);
            assert!(was_seen || !must || !room, "{query:?} missed {entity:x}");
            assert!(!was_seen || may, "{query:?} reported {entity:x}, to which nothing came");
            visited += usize::from(was_seen);
            was_seen
        });
        assert_eq!(visits.len(), wanted.len(), "{query:?} visited a row twice, or one too many");
        if sequence {
            let entities: Vec<_> = visits.iter().map(|visit| visit.entity).collect();
            assert_same_entities(&entities, &wanted, query);
        }
        let now = std::mem::replace(&mut self.reference.now, run.time);
        self.touch_columns(query);
        let mut commands = vec![];
        for entity in wanted {
            let (digest, recorded) = kernel.run(entity, &self.palette, &mut self.reference);
            assert_eq!(seen[&entity].digest, digest, "what {query:?} read at {entity:x}");
            assert!(
                seen[&entity].index.is_none_or(|seen| seen == indices[&entity]),
                "index of {entity:x}"
            );
            commands.extend(recorded);
        }
        self.reference.now = now;
        commands
    }

    /// A writer may stamp any chunk that has its column and that the query's archetypes hold.
    fn touch_columns(&mut self, query: &Query) {
        let mut wide = query.clone();
        for term in &mut wide.terms {
            term.matching = match term.matching {
                _ if term.kind.is_local() => Match::Optional,
                Match::All | Match::Disabled => Match::Present,
                Match::None if term.kind.is_enableable() => Match::Optional,
                Match::Any => Match::Optional,
                other => other,
            };
        }
        let writers = query.terms.iter().filter(|term| term.access == Access::Write);
        for term in writers.filter(|term| term.matching != Match::Lookup) {
            for entity in self.reference.model.matches(&wide) {
                self.reference.model.touch(entity, term.kind, self.reference.now);
            }
        }
    }

    pub(super) fn iterate(&mut self, dice: &mut Dice) {
        self.iterate_as(dice, false);
    }

    /// A loop that takes no view. No callback runs, so its allocations can be made to fail.
    pub(super) fn begin_and_leave(&mut self, dice: &mut Dice) {
        let query = self.queries[dice.below(self.queries.len())].clone();
        self.note(format_args!("begin and leave a loop: {query:?}"));
        let mut iter = ingot_iter { opaque: [0; 160] };
        let iter = &raw mut iter;
        self.succeed(|_| named!(ingot_iter_begin(iter, query.raw)));
        c!(ingot_iter_end(iter));
    }

    /// A loop in which, with a view in hand, the owner sets a value or looks through another query.
    /// That query must still hear of what is written to the view afterwards.
    pub(super) fn interrupted_iteration(&mut self, dice: &mut Dice) {
        let query = self.queries[dice.below(self.queries.len())].clone();
        if query.watches_changes() {
            return;
        }
        let (wanted, mut seen) = (self.in_order(&query, &self.subject.order()), vec![]);
        let (mut runner, _) = self.prepare(query.clone(), dice);
        runner.kernel.records = 0;
        self.note(format_args!("begin a loop: {:x?}", runner.kernel));
        let runner = self.begin(runner, None).runner;
        let (mut iter, callback) = (ingot_iter { opaque: [0; 160] }, Runner::callback);
        let iter = &raw mut iter;
        ok!(ingot_iter_begin(iter, query.raw));
        self.touch_columns(&query);
        let views = std::iter::from_fn(|| Some(c!(ingot_iter_next(iter))).filter(|v| !v.is_null()));
        for (number, view) in views.enumerate() {
            match dice.below(2 + number) {
                0 => {
                    self.iterate_as(dice, true);
                    self.run_watchers();
                    self.touch_columns(&query);
                }
                1 => self.pick_set(dice).iter().for_each(|(_, set)| _ = self.make(set)),
                _ => {}
            }
            c!(callback(user(&*runner), view));
            for visit in runner.take_visits() {
                let (digest, _) =
                    runner.kernel.run(visit.entity, &self.palette, &mut self.reference);
                assert_eq!(visit.digest, digest, "what the loop read at {:x}", visit.entity);
                seen.push(visit.entity);
            }
        }
        c!(ingot_iter_end(iter));
        self.note(format_args!("end the loop"));
        self.runners.pop();
        assert_same_entities(&seen, &wanted, &query);
    }

    /// A change of one value that is not structural, if the dice allow.
    fn pick_set(&self, dice: &mut Dice) -> Option<(Kind, Change)> {
        let structural = |kind: Kind| {
            kind.is_shared() || kind.is_relation() || self.reference.hears_overwrites(kind)
        };
        let kind = dice.pick_where(&self.palette, |kind| !structural(kind) && !kind.is_tag())?;
        let val = Some(kind.val(dice.byte(), 0)).filter(|_| kind != Kind::MoveOnly);
        Some((kind, Change::One(self.pick_entity(dice), Action::Set(Given::new(kind, val)))))
    }

    fn iterate_as(&mut self, dice: &mut Dice, passive: bool) {
        let (index, by_loop) = (dice.below(self.queries.len()), dice.one_in(2));
        let row_limit = if by_loop && dice.one_in(3) { dice.rows() } else { usize::MAX };
        let (query, order) = (self.queries[index].raw, self.subject.order());
        let (mut runner, buffer) = self.prepare(self.queries[index].clone(), dice);
        runner.buffer = buffer.map_or(ptr::null_mut(), |index| self.buffers[index].raw);
        runner.row_limit = row_limit;
        if passive {
            (runner.kernel.writes, runner.kernel.records) = (0, 0);
        }
        self.note(format_args!(
            "iterate {index} (loop: {by_loop}, {row_limit:x} rows), {buffer:?}"
        ));
        self.note(format_args!("  {:x?}", runner.kernel));
        let run = Run { is_iteration: true, ..self.begin(runner, buffer) };
        let mut reached_end = true;
        self.succeed(|_| match by_loop {
            false => named!(ingot_each(query, Some(Runner::callback), user(&*run.runner))),
            true => ("ingot_iter_begin", iterate_by_loop(query, &run.runner, &mut reached_end)),
        });
        self.runners.pop();
        let commands = self.follow(&run, &order, true);
        run.commands.inspect(|&(index, at)| self.buffers[index].recorded[at] = commands);
        if reached_end {
            self.queries[index].last_run = Some(run.time);
        }
    }

    /// Starts jobs that overlap, works on the owner meanwhile, and finishes them.
    pub(super) fn run_jobs(&mut self, dice: &mut Dice) {
        let order = self.subject.order();
        let (runs, _) = self.exposed(|sim| sim.start_and_finish_jobs(dice));
        self.runners.clear();
        let mut starved = vec![];
        for (run, serial) in runs {
            assert_eq!(run.runner.frees.load(SeqCst), 1, "calls of free_user");
            let commands = self.follow(&run, &order, serial);
            let Some((index, at)) = run.commands else { continue };
            if !run.runner.lost_commands.load(SeqCst) {
                self.buffers[index].recorded[at] = commands;
            } else if !starved.contains(&index) {
                starved.push(index);
            }
        }
        for index in starved {
            self.tally.lost_commands = true;
            let status = c!(ingot_commands_playback(self.buffers[index].raw, ptr::null_mut()));
            assert_eq!(status, INGOT_OUT_OF_MEMORY, "playback after a lane ran out of memory");
            self.play(index);
        }
    }

    fn start_and_finish_jobs(&mut self, dice: &mut Dice) -> Vec<(Run, bool)> {
        let count = if dice.one_in(60) { INGOT_MAX_JOBS + 2 } else { dice.pick(&[1, 1, 2, 4]) };
        let (mut runs, mut job) = (vec![], 0);
        for _ in 0..count {
            let index = dice.below(self.queries.len());
            let (mut runner, mut buffer) = self.prepare(self.queries[index].clone(), dice);
            if count > 4 {
                (runner.kernel.records, buffer) = (0, None);
            }
            let (serial, blocking) = (dice.one_in(5), count <= 4 && dice.one_in(3));
            let grain = dice.pick(&[0, 1, 64, 100, 500]);
            self.note(format_args!(
                "job {index} (serial: {serial}, blocking: {blocking}), {buffer:?}"
            ));
            self.note(format_args!("  grain {grain}, {:x?}", runner.kernel));
            let run = self.begin(runner, buffer);
            let desc = ingot_job_desc {
                flags: u32::from(serial) * INGOT_SERIAL,
                query: self.queries[index].raw,
                r#fn: Some(Runner::callback),
                user: user(&*run.runner),
                free_user: Some(Runner::count_free),
                commands: buffer.map_or(ptr::null_mut(), |index| self.buffers[index].raw),
                grain,
                ..desc()
            };
            self.succeed(|_| match blocking {
                true => named!(ingot_each_parallel(&desc)),
                false => named!(ingot_each_async(&desc, &mut job)),
            });
            self.queries[index].last_run = Some(run.time);
            if !blocking {
                self.work_beside(&run.runner.kernel.query, dice);
            }
            runs.push((run, serial));
        }
        if job != 0 && dice.one_in(2) {
            self.succeed(|client| named!(ingot_job_wait(client.world(), job)));
        }
        self.succeed(|client| named!(ingot_sync(client.world())));
        runs
    }

    /// One call on the owner while a job on `flying` is in flight.
    fn work_beside(&mut self, flying: &Query, dice: &mut Dice) {
        match (dice.below(6), self.pick_set(dice)) {
            (0, _) => self.replace_query(dice),
            (1, _) => self.filter_query(dice),
            (2, Some((_, set))) => self.record(dice.below(self.buffers.len()), set),
            (3.., Some((kind, set @ Change::One(entity, _)))) => {
                let uses = |runner: &Rc<Runner>| runner.kernel.query.terms_on(kind).count() > 0;
                let races = flying.terms_on(kind).any(|term| term.access != Access::Filter);
                if !self.runners.iter().any(uses) {
                    self.make(&set);
                } else if races && self.reference.model.cell(entity, kind).is_some() {
                    let outcome = self.call(|client| client.make(&set, &mut vec![]));
                    self.expect(outcome, INGOT_BUSY);
                }
            }
            _ => {
                let outcome = self.call(|client| named!(ingot_world_compact(client.world())));
                self.expect(outcome, INGOT_BUSY);
            }
        }
    }

    /// Adds a system, runs it once and removes it.
    pub(super) fn run_system(&mut self, dice: &mut Dice) {
        let order = self.subject.order();
        let query =
            Query { last_run: None, ..self.queries[dice.below(self.queries.len())].clone() };
        let (runner, _) = self.prepare(query, dice);
        self.note(format_args!("system {:x?}", runner.kernel));
        let run = self.begin(runner, None);
        let desc = ingot_system_desc {
            flags: dice.pick(&[0, INGOT_FUSE, INGOT_SERIAL]),
            grain: dice.pick(&[0, 64, 200]),
            ..run.runner.system(c"once")
        };
        let mut system = 0;
        self.succeed(|client| named!(ingot_system_add(client.world(), &desc, &mut system)));
        let outcome = self.call(|client| named!(ingot_system_run(client.world(), system, 0.5)));
        let commands = self.follow(&run, &order, desc.flags == INGOT_SERIAL);
        self.reference.play(&commands, &mut Symbols::default());
        self.expect(outcome, INGOT_OK);
        self.succeed(|client| named!(ingot_system_remove(client.world(), system)));
        assert_eq!(run.runner.frees.load(SeqCst), 1, "calls of free_user");
        self.runners.clear();
    }
}

/// Leaves the loop once the runner has had its rows.
fn iterate_by_loop(query: *mut ingot_query, runner: &Runner, reached_end: &mut bool) -> i32 {
    let mut iter = ingot_iter { opaque: [0xa5a5; 160] };
    let iter = &raw mut iter;
    let status = c!(ingot_iter_begin(iter, query));
    if status != INGOT_OK {
        return status;
    }
    *reached_end = false;
    while !*reached_end && lock(&runner.visits).len() < runner.row_limit {
        let (view, callback) = (c!(ingot_iter_next(iter)), Runner::callback);
        *reached_end = view.is_null();
        if !*reached_end {
            c!(callback(user(runner), view));
        }
    }
    c!(ingot_iter_end(iter));
    status
}
