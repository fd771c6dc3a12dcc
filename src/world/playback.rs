//! Plays commands through the same changes as the calls that they stand for.
//!
//! Runs of like commands are played together, and leave rows exactly where single calls would. So
//! nothing depends on where a job's pieces, or a lane's blocks, happened to end.

mod long_run;

use super::World;
use crate::change::{Spawn, quick, reorder};
use crate::component::{Moment, Splice, StorageKind, Value, ValueFlags};
use crate::diag::trace::{Kind, Track};
use crate::diag::{Error, Result, Status, fault};
use crate::memory::{LINE, Ref, prefetch_start};
use crate::record::{Action, Batch, Buffer, Bulk, Command, Lane, Op, Reader, Role, State};
use crate::schedule::{System, SystemId};
use crate::storage::Entity;
use crate::types::{RawList, Words};
use core::sync::atomic::Ordering::Relaxed;
use long_run::LONG;

/// The lengths of the runs of spawns that are played in bulk.
const SHORTEST_RUN: usize = 8;
const LONGEST_RUN: usize = 256;
/// At this streak one command is played by itself, as what ended a long run must be, and the next may
/// begin another.
const AFTER_LONG_RUN: usize = LONG - 1;
/// Rows are fetched up to this many commands ahead, and slots up to twice as many. Playback is a
/// frame's serial part, and in a large world it mostly waits for memory.
const AHEAD: usize = 16;
/// How many bytes ahead the commands themselves are fetched.
const BYTES_AHEAD: usize = 1024;
/// With fewer entities, fetching their rows costs more than it saves.
const UNCACHED_FROM: usize = 1 << 16;

/// Listeners are taken to be in a cycle once one call has led to this many of their commands, and
/// to this many more for each entity that was alive.
const MAX_QUEUED: u64 = 1 << 23;
const QUEUED_PER_ENTITY: u64 = 16;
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
    follows_jobs: bool,
    played: u64,
    /// A second reader, and how many commands it has passed.
    prefetcher: (Reader, u64),
    /// Spawns to play singly before a run is looked for again.
    singles: usize,
}

impl Player<'_> {
    /// Returns the commands from `first` on that lie back to back, do the same, and hold no
    /// placeholder.
    #[inline(always)]
    fn like_commands(&self, first: Ref<Command>) -> impl Iterator<Item = Ref<Command>> {
        self.reader.following(first, &self.buffer.lane).take_while(move |next| {
            next.op == first.op && next.size == first.size && !next.marks.has_placeholders()
        })
    }

    /// Fetches the slots of the commands to come, whatever they do; and a step later, the rows that
    /// they will vacate.
    #[inline(always)]
    fn prefetch_commands(&mut self) {
        let (mut prefetcher, mut passed) = if self.prefetcher.1 < self.played {
            (self.reader, self.played)
        } else {
            self.prefetcher
        };
        if passed < self.played + AHEAD as u64 {
            let index = self.world.storage.index.read();
            if index.live() >= UNCACHED_FROM {
                self.fetch_rows(passed - self.played);
            }
            while passed < self.played + 2 * AHEAD as u64
                && let Some(command) = prefetcher.peek(&self.buffer.lane)
            {
                index.prefetch(command.entity);
                prefetch_start(command.as_ptr().wrapping_byte_add(BYTES_AHEAD).cast(), 2 * LINE);
                prefetcher.skip(command);
                passed += 1;
            }
            self.prefetcher = (prefetcher, passed);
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
        let (mut ahead, mut count) = (self.like_commands(first), 0);
        for command in self.like_commands(first) {
            if play(command).is_none() {
                break;
            }
            // The prefetcher has fetched the first slots. This gains on them, and then keeps its distance.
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
        // SAFETY: playback has passed the structural guard, and a command holds live values.
        unsafe {
            match first.op {
                Op::Spawn if self.singles == 0 => self.spawn_run(first),
                Op::Destroy => {
                    self.play_each(first, |command| quick::destroy(storage, command.entity))
                }
                Op::Add => self.play_each(first, |command| {
                    quick::add(storage, command.entity, *command.values().first()?)
                }),
                Op::Remove => self.play_each(first, |command| {
                    // With the operation known, decoding takes no jump.
                    match (command.op == Op::Remove).then(|| command.decode())? {
                        Action::Remove(entity, id) => quick::remove(storage, entity, id),
                        _ => None,
                    }
                }),
                _ => 0,
            }
        }
    }

    fn spawn_run(&mut self, first: Ref<Command>) -> usize {
        let (world, values) = (self.world, first.values());
        let follows = |&(at, next): &(u64, Ref<Command>)| {
            next.argument == first.argument + at && spawn_alike(first, next)
        };
        let count =
            (0..LONGEST_RUN as u64).zip(self.like_commands(first)).take_while(follows).count();
        let is_plain_and_unobserved = |value: &Value| {
            let component = world.registry.known(value.component);
            !value.flags.contains(ValueFlags::MOVE)
                && component.storage == StorageKind::Column
                && !component.observers.any(Moment::Add)
        };
        // Where this fails, the single spawns get as far as they can and say why.
        self.singles = count;
        if count < SHORTEST_RUN || !values.iter().all(is_plain_and_unobserved) {
            return 0;
        }
        let spawned = self.buffer.reserve_resolved(Entity(first.argument), count).and_then(|out| {
            let spawn = Spawn { source: None, values, count, stride: first.size as usize, out };
            // SAFETY: the commands are that far apart, and each holds plain values laid out alike.
            world.change(|change| unsafe { change.spawn(&spawn) })
        });
        if spawned.is_ok() { core::mem::take(&mut self.singles) } else { 0 }
    }

    /// Replaces the placeholders in what a command holds.
    fn resolve_values(&self, command: Ref<Command>) {
        let resolve = |id, part: *const u8, bytes: Option<core::ops::Range<usize>>| {
            let (component, buffer) = (self.world.registry.known(id), self.buffer);
            let (part, bytes) = (part.cast_mut(), bytes.unwrap_or(0..component.size));
            // Recording has not checked the handles that a later description added. A foreign
            // placeholder there stays as it is, and the change refuses it.
            let resolved = |word| buffer.try_resolve(word).map(|entity| entity.0);
            for words in [Words::Placeholders, Words::Unnamed] {
                // SAFETY: the command owns these bytes of the value.
                unsafe { component.map_words(part, bytes.clone(), words, &resolved) };
            }
        };
        let given = command.values().iter().filter(|value| !value.data.is_null());
        given.for_each(|value| resolve(value.component, value.data, None));
        if let Action::Patch { component, offset, bytes, .. } = command.decode() {
            resolve(component, bytes.cast(), Some(offset as usize..offset as usize + bytes.len()));
        }
    }

    /// # Safety
    /// The values are a command's.
    unsafe fn play_spawn(
        &mut self,
        source: Option<Entity>,
        placeholder: Entity,
        values: &[Value],
    ) -> Result {
        self.singles = self.singles.saturating_sub(1);
        let (world, out) = (self.world, self.buffer.reserve_resolved(placeholder, 1)?);
        // SAFETY: playback has passed the structural guard, and a command holds live values.
        unsafe {
            let quick = match source {
                None => quick::spawn(&world.storage, values),
                Some(source) => {
                    values.is_empty().then(|| quick::instantiate(&world.storage, source)).flatten()
                }
            };
            match quick {
                Some(spawned) => out.write(spawned),
                None => world.change(|change| {
                    change.spawn(&Spawn { source, values, count: 1, stride: 0, out })
                })?,
            }
        }
        Ok(())
    }

    /// Plays one command. On success the command owns nothing any more.
    #[inline(never)]
    fn play_one(&mut self, command: Ref<Command>) -> Result {
        let (world, buffer) = (self.world, self.buffer);
        if command.marks.has_placeholders() {
            self.resolve_values(command);
        }
        let real = |entity| buffer.resolve(entity);
        // SAFETY: recording checked the command, and it holds live values of its components.
        unsafe {
            let edit = |entity, add: &[Value], remove: &[_]| {
                world.change(|change| change.edit(real(entity), add, remove, false))
            };
            match command.decode() {
                Action::Spawn { placeholder, values } => self.play_spawn(None, placeholder, values),
                Action::Instantiate { source, placeholder, values } => {
                    self.play_spawn(Some(real(source)), placeholder, values)
                }
                Action::Destroy(entity) => world.apply_destroy(real(entity)),
                Action::Add(entity, value) => quick::add(&world.storage, real(entity), *value)
                    .map_or_else(|| edit(entity, &[*value], &[]), Ok),
                Action::Remove(entity, component) => edit(entity, &[], &[component]),
                Action::Edit { entity, add, remove } => edit(entity, add, remove),
                Action::Set(entity, value) => {
                    quick::set(&world.storage, real(entity), value.component, value.data)
                        .map_or_else(|| world.apply_set(real(entity), *value), Ok)
                }
                Action::Patch { entity, component, offset, bytes } => {
                    world.apply_patch(real(entity), component, offset as usize, bytes)
                }
                Action::Enable(entity, component, enabled) => {
                    world.enable(real(entity), component, enabled, |result| result)
                }
                Action::Splice(entity, list, span) => {
                    let items = list
                        .data
                        .cast::<RawList>()
                        .as_ref()
                        .map_or(core::ptr::null(), |own| own.items);
                    let splice =
                        Splice { at: span.at, removed: span.removed, items, added: span.added };
                    world.apply_splice(real(entity), &world.registry.known(list.component), &splice)
                }
                Action::Reorder { source, relation, before: &before } => match real(before) {
                    // Its spawn was skipped.
                    Entity::NONE if before != Entity::NONE => Err(Entity::NONE.missing()),
                    before => reorder(
                        &world.storage,
                        &world.registry.known(relation),
                        real(source),
                        before,
                    ),
                },
                Action::Send(event) => {
                    return world.apply_send(*event, false).map(|()| world.dispose(command));
                }
                Action::Bulk(&selection, kind, values) => {
                    let played =
                        world.change(|change| change.bulk(selection, Bulk::join(kind, values)));
                    return played.map(|()| world.dispose(command));
                }
            }?;
            if command.marks.has_immovable() {
                command.destroy_values(&world.registry, true);
            }
        }
        Ok(())
    }

    #[cold]
    fn skip(&self, command: Ref<Command>, error: Error) {
        // Targets are resolved by now, so a placeholder is one that a value was refused for.
        let is_routine = matches!(error.status(), Status::NoEntity | Status::NoComponent)
            && !Entity(error.refusal().entity).is_placeholder();
        if !is_routine {
            self.world.report_in_frame(self.call, error, self.buffer.role == Role::World);
        }
        // SAFETY: the command failed, and the reader passes it next.
        unsafe { self.world.dispose(command) };
        self.count_skipped();
    }

    #[cold]
    fn count_skipped(&self) {
        self.buffer.skipped.update(|skipped| skipped + 1);
        if let Some(system) = self.system_of(self.reader.batch) {
            system.stats.skipped.update(|skipped| skipped + 1);
        }
    }

    fn system_of(&self, batch: Option<Ref<Batch>>) -> Option<Ref<System>> {
        self.world.schedule.try_get(SystemId(batch?.system.get()))
    }

    /// Adds the changes made since `since` to the system whose commands made them.
    fn charge_changes(&self, batch: Option<Ref<Batch>>, since: &mut u64) {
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
        let limit = MAX_QUEUED + QUEUED_PER_ENTITY * self.world.entity_count() as u64;
        // `streak` counts the spawns and destroys since the last command of another kind.
        let (mut checked, mut streak) = (0, 0);
        loop {
            if !is_queue && self.world.access.has_backlog() {
                self.world.play_queue()?;
            } else if is_queue && self.played >= limit.min(checked + RECYCLE_EVERY) {
                checked = self.played;
                if self.played >= limit && self.reader.peek(&self.buffer.lane).is_some() {
                    return Err(self.world.endless_listeners());
                }
                // The prefetcher may be behind the reader, in a block that is given back.
                self.prefetcher = (self.reader, self.played);
                // SAFETY: no job records into the queue, and both readers are at the same command.
                unsafe { self.buffer.recycle_played(self.reader) };
            }
            let next = self.reader.peek(&self.buffer.lane);
            if self.reader.batch != batch {
                self.charge_changes(core::mem::replace(&mut batch, self.reader.batch), &mut since);
            }
            let Some(command) = next else { return Ok(()) };
            let has_failed = batch.is_some_and(|batch| batch.failed.load(Relaxed));
            if streak >= LONG && command.op == Op::Destroy && !has_failed {
                let count = self.play_long_run();
                self.played += count as u64;
                // If it ended soon, the next try waits longer.
                streak = count.min(AFTER_LONG_RUN);
                continue;
            }
            self.prefetch_commands();
            let mut count = 0;
            if has_failed {
                // SAFETY: the command is not played, and the reader passes it next.
                unsafe { self.world.dispose(command) };
            } else {
                if streak != AFTER_LONG_RUN {
                    count = self.play_run(command);
                }
                match if count == 0 { self.play_one(command) } else { Ok(()) } {
                    Ok(()) => (),
                    Err(error) if error.status() == Status::OutOfMemory => return Err(error),
                    Err(error) => self.skip(command, error),
                }
            }
            self.reader.skip_run(command, count.max(1));
            self.played += count.max(1) as u64;
            let is_alike = matches!(command.op, Op::Spawn | Op::Destroy);
            streak = if is_alike { streak + count.max(1) } else { 0 };
        }
    }
}

impl World {
    /// Plays what is left in a buffer. The caller has passed the structural guard.
    ///
    /// A host may free its pool once it starts no more jobs. So the pool is used only where the playback
    /// `follows_jobs` of the same call.
    pub(super) fn play(&self, buffer: &Buffer, call: &str, follows_jobs: bool) -> Result {
        if buffer.lost.load(Relaxed) {
            buffer.lost.store(false, Relaxed);
            return Err(fault!(
                OutOfMemory,
                "a job ran out of memory, so all of its commands were dropped; call again to play the rest"
            ));
        }
        self.update_quick_paths();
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
            follows_jobs,
            played: 0,
            prefetcher: (buffer.reader.get(), 0),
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
    pub(super) fn play_queue(&self) -> Result {
        let queue = self.queue();
        match self.play(&queue, "a listener's command", false) {
            Err(error) if error.status() == Status::Limit => {
                self.empty_buffer(&queue);
                queue.trim();
                self.report_in_frame("a listener's command", error, true);
            }
            played => played.map(|()| queue.reset())?,
        }
        self.close_queue();
        Ok(())
    }

    /// Closes the listeners' buffer, which has just been reset, until the next event.
    pub(super) fn close_queue(&self) {
        self.queue().lane.state.set(State::Closed);
        self.access.set_backlog(false);
    }

    /// Plays the listeners' commands after a call that has succeeded. Their failure is reported,
    /// and does not fail that call.
    #[inline]
    pub(super) fn play_queue_or_report(&self) {
        if self.access.has_backlog()
            && let Err(error) = self.listeners.play.get()(self)
        {
            self.report("a listener's command", error);
        }
    }

    /// Returns how many commands were skipped, in this call and in those that ran out of memory.
    pub fn playback(&self, lane: &Lane) -> Result<usize> {
        let buffer = self.idle_buffer(lane)?;
        self.access.require_structural()?;
        if buffer.finished.get() {
            lane.check_open()?;
        }
        self.play(&buffer, "ingot_commands_playback", false)?;
        buffer.finished.set(true);
        Ok(buffer.skipped.get())
    }
}
