//! Plays commands through the same changes as the calls that they stand for.
//!
//! Runs of like commands are played together, and leave rows exactly where single calls would. So
//! nothing depends on where a job's pieces, or a lane's blocks, happened to end.

use super::World;
use super::buffers::selection_of;
use crate::change::{Bulk, Spawn, quick};
use crate::component::{Moment, Value, ValueFlags};
use crate::diag::trace::{Kind, Track};
use crate::diag::{Error, Result, Status, fault};
use crate::memory::{LINE, Ref, prefetch_start};
use crate::record::{Batch, Buffer, Command, Lane, Op, Reader, State};
use crate::schedule::{System, SystemId};
use crate::storage::Entity;
use core::sync::atomic::Ordering::Relaxed;

/// The lengths of the runs of spawns that are played in bulk.
const SHORTEST_RUN: usize = 8;
const LONGEST_RUN: usize = 256;
/// How many commands ahead slots are fetched.
const AHEAD: usize = 16;
/// How many bytes ahead the commands themselves are fetched.
const BYTES_AHEAD: usize = 1024;
/// With fewer entities, fetching their rows costs more than it saves.
const UNCACHED_FROM: usize = 1 << 16;

/// Listeners are taken to be in a cycle once one call has led to this many of their commands, and
/// to this many more for each entity that was alive.
const MOST_LED_TO: u64 = 1 << 23;
const LED_TO_PER_ENTITY: u64 = 16;
/// After how many of the listeners' commands their memory is used again.
const RECYCLE_EVERY: u64 = 4096;

/// Whether two spawns have the same components, laid out alike.
#[inline(always)]
fn spawn_alike(first: Ref<Command>, next: Ref<Command>) -> bool {
    let shape = |command: Ref<Command>, value: &Value| {
        (
            value.component,
            value.flags,
            if value.data.is_null() { 0 } else { value.data.addr() - command.as_ptr().addr() },
        )
    };
    next.value_count == first.value_count
        && first.values().iter().zip(next.values()).all(|(a, b)| shape(first, a) == shape(next, b))
}

/// One playback of one buffer.
struct Player<'a> {
    world: &'a World,
    buffer: &'a Buffer,
    reader: Reader,
    call: &'a str,
    played: u64,
    /// A second reader, and how many commands it has passed.
    scout: (Reader, u64),
    /// Spawns to play singly before a run is looked for again.
    singles: usize,
}

impl Player<'_> {
    /// The commands from `first` on that lie back to back, do the same, and hold no placeholder.
    #[inline(always)]
    fn run(&self, first: Ref<Command>) -> impl Iterator<Item = Ref<Command>> {
        self.reader.following(first, &self.buffer.lane).take_while(move |next| {
            next.op == first.op && next.size == first.size && !next.has_placeholders
        })
    }

    /// Fetches the slots of the commands to come, whatever they do; and a step later, the rows that
    /// they will vacate.
    #[inline(always)]
    fn look_ahead(&mut self) {
        let (mut scout, mut passed) =
            if self.scout.1 < self.played { (self.reader, self.played) } else { self.scout };
        if passed < self.played + AHEAD as u64 {
            let index = self.world.storage.index.read();
            if index.live() >= UNCACHED_FROM {
                self.fetch_rows(passed - self.played);
            }
            while passed < self.played + 2 * AHEAD as u64
                && let Some(command) = scout.peek(&self.buffer.lane)
            {
                index.prefetch(command.entity);
                prefetch_start(command.as_ptr().wrapping_byte_add(BYTES_AHEAD).cast(), 2 * LINE);
                scout.skip(command);
                passed += 1;
            }
            self.scout = (scout, passed);
        }
    }

    #[inline(never)]
    fn fetch_rows(&self, commands: u64) {
        let mut reader = self.reader;
        for _ in 0..commands {
            let Some(command) = reader.peek(&self.buffer.lane) else { return };
            if matches!(command.op, Op::Destroy | Op::Add | Op::Remove | Op::Edit)
                && let Some(row) = self.world.storage.locate(command.entity)
            {
                row.prefetch();
            }
            reader.skip(command);
        }
    }

    /// Plays the run from `first` on for as long as `play` can, and tells how far that was.
    #[inline(always)]
    fn play_each(&self, first: Ref<Command>, play: impl Fn(Ref<Command>) -> Option<()>) -> usize {
        let (mut ahead, mut count) = (self.run(first), 0);
        for command in self.run(first) {
            if play(command).is_none() {
                break;
            }
            // The scout has fetched the first slots. This gains on them, and then keeps its distance.
            if let Some(later) = if count < AHEAD { ahead.nth(1) } else { ahead.next() } {
                self.world.storage.index.read().prefetch(later.entity);
            }
            count += 1;
        }
        count
    }

    /// Plays some commands from `first` on together, if it can, and tells how many.
    #[inline(always)]
    fn play_run(&mut self, first: Ref<Command>) -> usize {
        let storage = &self.world.storage;
        match first.op {
            Op::Spawn if self.singles == 0 => self.spawn_run(first),
            Op::Destroy => self.play_each(first, |command| quick::destroy(storage, command.entity)),
            Op::Add => {
                let add = |command: Ref<Command>| {
                    let value = command.values().first().filter(|value| value.flags.is_empty())?;
                    // SAFETY: the command holds a value of the component.
                    unsafe { quick::add(storage, command.entity, value.component, value.data) }
                };
                self.play_each(first, add)
            }
            Op::Remove => self.play_each(first, |command| {
                quick::remove(storage, command.entity, command.component())
            }),
            _ => 0,
        }
    }

    fn spawn_run(&mut self, first: Ref<Command>) -> usize {
        let (world, values) = (self.world, first.values());
        let follows = |&(at, next): &(u64, Ref<Command>)| {
            next.argument == first.argument + at && spawn_alike(first, next)
        };
        let count = (0..LONGEST_RUN as u64).zip(self.run(first)).take_while(follows).count();
        let quiet = |value: &Value| {
            !value.flags.contains(ValueFlags::MOVE)
                && !world.registry.known(value.component).observers.any(Moment::Add)
        };
        // Where this fails, the single spawns get as far as they can and say why.
        self.singles = count;
        if count < SHORTEST_RUN || !values.iter().all(quiet) {
            return 0;
        }
        let spawned = self.buffer.outcomes(Entity(first.argument), count).and_then(|out| {
            let spawn = Spawn { source: None, values, count, stride: first.size as usize, out };
            // SAFETY: the commands are that far apart, and each holds plain values laid out alike.
            world.change(|change| unsafe { change.spawn(&spawn) })
        });
        if spawned.is_ok() { core::mem::take(&mut self.singles) } else { 0 }
    }

    fn resolve_values(&self, command: Ref<Command>) {
        for value in command.values().iter().filter(|value| !value.data.is_null()) {
            let component = self.world.registry.known(value.component);
            let resolve = &|handle| self.buffer.resolve(Entity(handle)).0;
            // SAFETY: the command owns these bytes of the value.
            unsafe {
                component.map_handles(value.data.cast_mut(), command.bytes(component.size), resolve)
            };
        }
    }

    /// On success the command owns nothing any more.
    #[inline(never)]
    fn play_one(&mut self, command: Ref<Command>) -> Result {
        let (world, entity, values) =
            (self.world, self.buffer.resolve(command.entity), command.values());
        if command.has_placeholders {
            self.resolve_values(command);
        }
        // SAFETY: recording checked the command, and it holds live values of its components.
        unsafe {
            match command.op {
                Op::Spawn | Op::Instantiate => {
                    self.singles = self.singles.saturating_sub(1);
                    let out = self.buffer.outcomes(Entity(command.argument), 1)?;
                    let source = (command.op == Op::Instantiate).then_some(entity);
                    if let Some(spawned) =
                        source.is_none().then(|| quick::spawn(&world.storage, values)).flatten()
                    {
                        out.write(spawned);
                        return Ok(());
                    }
                    world.change(|change| {
                        change.spawn(&Spawn { source, values, count: 1, stride: 0, out })
                    })
                }
                Op::Destroy => {
                    world.storage.require(entity).map(|_| world.apply_destroy(&[entity]))
                }
                Op::Add | Op::Edit => {
                    world.change(|change| change.edit(entity, values, command.removed(), false))
                }
                Op::Remove => {
                    world.change(|change| change.edit(entity, &[], &[command.component()], false))
                }
                Op::Set => world
                    .try_set(entity, values[0].component, values[0].data)
                    .map_or_else(|| world.apply_set(entity, values[0]), Ok),
                Op::Enable => {
                    world.enable(entity, command.component(), command.argument >> 32 != 0)
                }
                Op::Patch => world.apply_patch(entity, values[0], command.bytes(0)),
                Op::Send => world.apply_send(values[0], false).map(|()| world.dispose(command)),
                _ => self.play_bulk(command).map(|()| world.dispose(command)),
            }
        }
    }

    fn play_bulk(&self, command: Ref<Command>) -> Result {
        let bulk = match command.op {
            Op::BulkAdd => Bulk::Add(Value::new(command.component(), command.values()[0].data)),
            Op::BulkRemove => Bulk::Remove(command.component()),
            _ => Bulk::Destroy,
        };
        let selection = selection_of(command).expect("every other command was handled");
        // SAFETY: the command holds a live value of the component.
        self.world.change(|change| unsafe { change.bulk(selection, bulk) })
    }

    #[cold]
    fn skip(&self, command: Ref<Command>, error: &Error) {
        if !matches!(error.status(), Status::NoEntity | Status::NoComponent) {
            self.world.report(self.call, error);
        }
        self.world.dispose(command);
        self.buffer.skipped.update(|skipped| skipped + 1);
        if let Some(system) = self.system_of(self.reader.batch) {
            system.stats.skipped.update(|skipped| skipped + 1);
        }
    }

    fn system_of(&self, batch: Option<Ref<Batch>>) -> Option<Ref<System>> {
        self.world.schedule.try_get(SystemId(batch?.system))
    }

    /// Adds the changes made since `since` to the system whose commands made them.
    fn credit(&self, batch: Option<Ref<Batch>>, since: &mut u64) {
        let changes = self
            .world
            .storage
            .changes
            .get()
            .wrapping_sub(core::mem::replace(since, self.world.storage.changes.get()));
        if let Some(system) = self.system_of(batch) {
            system.stats.changes.update(|sum| sum + changes);
        }
    }

    /// Plays the listeners' commands after each command, unless these are the listeners' own.
    fn play_all(&mut self, is_queue: bool) -> Result {
        let (mut batch, mut since) = (self.reader.batch, self.world.storage.changes.get());
        let limit = MOST_LED_TO + LED_TO_PER_ENTITY * self.world.entity_count() as u64;
        let mut checked = 0;
        loop {
            if !is_queue && self.world.access.has_backlog() {
                self.world.drain()?;
            } else if is_queue && self.played >= limit.min(checked + RECYCLE_EVERY) {
                checked = self.played;
                if self.played >= limit && self.reader.peek(&self.buffer.lane).is_some() {
                    return Err(self.world.endless_listeners());
                }
                // The scout may be behind the reader, in a block that is given back.
                self.scout = (self.reader, self.played);
                self.buffer.recycle_played(self.reader);
            }
            let next = self.reader.peek(&self.buffer.lane);
            if self.reader.batch != batch {
                self.credit(core::mem::replace(&mut batch, self.reader.batch), &mut since);
            }
            let Some(command) = next else { return Ok(()) };
            self.look_ahead();
            let mut count = 0;
            if batch.is_some_and(|batch| batch.failed.load(Relaxed)) {
                self.world.dispose(command);
            } else {
                count = self.play_run(command);
                match if count == 0 { self.play_one(command) } else { Ok(()) } {
                    Ok(()) => (),
                    Err(error) if error.status() == Status::OutOfMemory => return Err(error),
                    Err(error) => self.skip(command, &error),
                }
            }
            self.reader.skip_run(command, count.max(1));
            self.played += count.max(1) as u64;
        }
    }
}

impl World {
    /// Plays what is left in a buffer. The caller has passed the structural guard.
    pub(super) fn play(&self, buffer: &Buffer, call: &str) -> Result {
        if buffer.lost.load(Relaxed) {
            buffer.lost.store(false, Relaxed);
            return Err(fault!(
                OutOfMemory,
                "a job ran out of memory, so all of its commands were dropped; call again to play the rest"
            ));
        }
        self.catch_up_with_descriptions();
        let is_queue = core::ptr::eq(buffer, &*self.queue());
        if !is_queue {
            buffer.lane.state.set(State::Played);
        }
        let span = self.trace.begin(
            Kind::Playback,
            if is_queue { c"listeners' commands" } else { c"playback" },
            Track::OWNER,
        );
        let mut player = Player {
            world: self,
            buffer,
            reader: buffer.reader.get(),
            call,
            played: 0,
            scout: (buffer.reader.get(), 0),
            singles: 0,
        };
        buffer.users.update(|users| users + 1);
        let result = player.play_all(is_queue);
        buffer.users.update(|users| users - 1);
        buffer.reader.set(player.reader);
        self.trace.end(span, [player.played, buffer.skipped.get() as u64]);
        result
    }

    /// Plays the listeners' commands, and those that they lead to, in one loop.
    #[inline(never)]
    pub(super) fn drain(&self) -> Result {
        let queue = self.queue();
        match self.play(&queue, "a listener's command") {
            Err(error) if error.status() == Status::Limit => {
                self.empty_buffer(&queue);
                queue.trim();
                self.report("a listener's command", &error);
            }
            played => played.map(|()| queue.reset())?,
        }
        self.close_queue();
        Ok(())
    }

    /// After the queue was reset.
    pub(super) fn close_queue(&self) {
        self.queue().lane.state.set(State::Closed);
        self.access.set_backlog(false);
    }

    /// After a call that has succeeded, whatever becomes of the listeners' commands.
    #[inline]
    pub(super) fn drain_or_report(&self) {
        if self.access.has_backlog()
            && let Err(error) = self.drain()
        {
            self.report("a listener's command", &error);
        }
    }

    /// Returns how many commands were skipped, in this call and in those that ran out of memory.
    pub fn playback(&self, lane: &Lane) -> Result<usize> {
        let buffer = self.idle_buffer(lane)?;
        self.access.structural()?;
        if buffer.finished.get() {
            lane.check_open()?;
        }
        self.play(&buffer, "ingot_commands_playback")?;
        buffer.finished.set(true);
        Ok(buffer.skipped.get())
    }
}
