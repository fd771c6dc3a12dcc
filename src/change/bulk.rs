//! Structural changes to everything that a query matches.
//!
//! A chunk that matches whole is relinked or dropped. From one that matches in part, the rows are
//! moved, last chunk first and last row first: a hole is then never filled by a row that is still
//! to go. No partition both gives and gets rows, since doing any of these twice changes nothing.
//! That does not hold for a parent, so relations go [entity by entity](super::listed).

use super::Change;

use crate::component::{Component, ComponentId, Moment};
use crate::diag::Result;
use crate::memory::{Grow, Ref};
use crate::query::{Selection, runs_of};
use crate::record::Bulk;
use crate::storage::{BATCH, Chunk, Doomed, Home, Partition, Rows, bits_of};
use core::ops::Range;

#[derive(Clone, Copy, PartialEq)]
enum Fate {
    Stay,
    Overwrite,
    Destroy,
    /// To the target at this place in the plan.
    Move(Ref<Partition>, usize),
}

/// The matching rows of one chunk.
pub(super) struct ChunkMatch {
    chunk: Ref<Chunk>,
    count: u32,
    /// Its bits in the plan; none if it is the whole chunk.
    words: Range<usize>,
    fate: Fate,
    /// What takes the chunk's place, if it is relinked.
    heir: Option<Ref<Chunk>>,
    /// Whether its archetype has the component.
    has: bool,
}

impl ChunkMatch {
    fn each_run(&self, words: &[u64], visit: &mut dyn FnMut(Rows)) {
        if self.words.is_empty() {
            // The chunk may have got more rows since.
            visit(Rows { chunk: self.chunk, first: 0, count: self.count })
        } else {
            runs_of(self.chunk, 0, &words[self.words.clone()], visit)
        }
    }

    /// Returns the chunk that was made for it, if the change failed and so never used that.
    pub fn unused_heir(&self, failed: bool) -> Option<Ref<Chunk>> {
        self.heir.filter(|&heir| failed && heir != self.chunk)
    }

    /// Whether it is all the rows of a chunk that would be a full one in that partition too.
    fn is_full_for(&self, to: &Partition) -> bool {
        self.count == to.archetype.capacity && self.count == self.chunk.archetype.capacity
    }
}

impl Bulk {
    fn component(self) -> ComponentId {
        match self {
            Self::Destroy => ComponentId::NONE,
            Self::Add(value) | Self::Set(value) => value.component,
            Self::Remove(id) => id,
        }
    }
}

impl Change<'_> {
    /// # Safety
    /// A value's data is null or a live value of its component.
    pub unsafe fn bulk(&mut self, selection: Selection, bulk: Bulk) -> Result {
        let component = (!matches!(bulk, Bulk::Destroy))
            .then(|| self.registry.get(bulk.component()))
            .transpose()?;
        // SAFETY: the caller's promise; the commit follows a complete plan.
        let result = unsafe {
            match component.filter(|own| own.is_local() || own.is_relation()) {
                Some(component) => self.bulk_listed(selection, bulk, component),
                None if matches!(bulk, Bulk::Destroy) && self.matches_linked(selection) => {
                    self.destroy_linked(selection)
                }
                None => self
                    .plan_bulk(selection, bulk)
                    .map(|announces| self.commit_bulk(bulk, announces)),
            }
        };
        self.finish(result)
    }

    /// Returns whether ON_ADD or ON_SET listeners wait; if so, there is room to note the arrivals.
    ///
    /// # Safety
    /// As [`Self::bulk`].
    unsafe fn plan_bulk(&mut self, selection: Selection, bulk: Bulk) -> Result<bool> {
        let mut announces = false;
        match bulk {
            // SAFETY: the caller's promise. The value is for many entities, however many match.
            Bulk::Add(value) | Bulk::Set(value) => unsafe {
                self.take_inputs(&[value], 2, 0)?;
                let input = &mut self.plan.inputs[0];
                let observers = &input.component.observers;
                announces = observers.any(Moment::Add) || observers.any(Moment::Set);
                if matches!(bulk, Bulk::Set(_)) {
                    input.component.require_value(input.data)?;
                }
                match input.component.is_shared() {
                    true if input.data.is_null() && !input.component.has_default() => (),
                    true => _ = self.intern(0, 0)?,
                    false if input.component.is_list() => (),
                    false => input.stage(self.storage, 2)?,
                }
            },
            Bulk::Remove(id) => self.registry.get(id).map(drop)?,
            Bulk::Destroy => (),
        }
        if bulk.component() == ComponentId::PREFAB
            && self.storage.sides.hierarchy.get().is_some()
            && !matches!(bulk, Bulk::Set(_))
        {
            self.check_prefabs(selection, matches!(bulk, Bulk::Remove(_)))?;
        }
        self.collect_matches(selection)?;
        let (mut last, mut given) = (None, 0);
        for at in 0..self.plan.matches.len() {
            let from = self.plan.matches[at].chunk.partition();
            let (has, fate) = match last {
                Some((partition, known)) if partition == from => known,
                _ => {
                    let has = from.archetype.has(bulk.component());
                    (has, self.fate(from, has, bulk)?)
                }
            };
            last = Some((from, (has, fate)));
            let found = &mut self.plan.matches[at];
            (found.fate, found.has) = (fate, has);
            given += if fate == Fate::Stay { 0 } else { found.count as usize };
            if let Fate::Move(to, target) = fate
                && !found.is_full_for(&to)
            {
                self.plan.targets.list[target].incoming += found.count as usize;
            }
        }
        if let Some(list) = self.plan.inputs.first_mut().filter(|input| input.component.is_list()) {
            // SAFETY: the caller's promise.
            unsafe { list.stage(self.storage, given) }?;
        }
        self.reserve_moves(announces).map(|()| announces)
    }

    fn collect_matches(&mut self, selection: Selection) -> Result {
        let (matches, words) = (&mut self.plan.matches, &mut self.plan.words);
        selection.each_chunk(self.storage, &mut |chunk, matched| {
            let (start, mut count) = (words.len(), chunk.rows());
            if matched.tests_bits() {
                words.make_room(count.div_ceil(64) as usize)?;
                selection.query.each_window(matched, chunk, 0..count, &mut |_, window| {
                    window.iter().for_each(|&word| words.push_reserved(word))
                });
                count = words[start..].iter().map(|word| word.count_ones()).sum();
                if count == 0 || count == chunk.rows() {
                    words.truncate(start);
                }
            }
            let found = ChunkMatch {
                chunk,
                count,
                words: start..words.len(),
                fate: Fate::Stay,
                heir: None,
                has: false,
            };
            if count == 0 { Ok(()) } else { matches.try_push(found) }
        })
    }

    fn fate(&mut self, from: Ref<Partition>, has: bool, bulk: Bulk) -> Result<Fate> {
        let archetype = match (bulk, has) {
            (Bulk::Destroy, _) => return Ok(Fate::Destroy),
            (Bulk::Remove(_) | Bulk::Set(_), false) => return Ok(Fate::Stay),
            (Bulk::Add(_), true) if self.plan.inputs[0].data.is_null() => return Ok(Fate::Stay),
            (Bulk::Add(_) | Bulk::Set(_), true) => from.archetype,
            (Bulk::Add(_), false) => {
                self.plan.inputs[0].component.require_value(self.plan.inputs[0].data)?;
                self.toggled(from.archetype, bulk.component())?
            }
            (Bulk::Remove(id), true) => self.toggled(from.archetype, id)?,
        };
        if from.promised.get() > 0 {
            // It may lose the chunk that holds its promised room.
            self.plan.targets.make_room()?;
            self.plan.targets.hold(from);
        }
        let (to, target) = self.target(archetype, Some(from))?;
        Ok(if to == from { Fate::Overwrite } else { Fate::Move(to, target) })
    }

    fn reserve_moves(&mut self, announces: bool) -> Result {
        let (tables, mut arrivals) = (&self.storage.tables, 0);
        for found in self.plan.matches.iter_mut() {
            let Fate::Move(to, target) = found.fate else { continue };
            let (chunk, count) = (found.chunk, found.count as usize);
            let incoming = &mut self.plan.targets.list[target].incoming;
            if announces {
                // A batch may fall a word short, and may straddle several chunks.
                arrivals +=
                    count.div_ceil(BATCH - 64) * (BATCH / to.archetype.capacity as usize + 2);
            }
            if !found.is_full_for(&to) {
                // A last chunk stays whole only if it can be the last of its new partition too.
                let fits = found.words.is_empty()
                    && *incoming == count
                    && to.open_chunk().is_none()
                    && to.archetype.capacity == chunk.archetype.capacity;
                if !fits {
                    continue;
                }
                *incoming = 0;
            }
            found.heir = Some(match to.archetype == chunk.archetype {
                true => chunk,
                false => tables.new_chunk(
                    to.archetype,
                    chunk.capacity(),
                    Home::World,
                    Some(&chunk.archetype),
                )?,
            });
        }
        self.reserve_targets()?;
        self.plan.arrivals.make_room(arrivals)
    }

    /// Tells listeners of the values that are about to go.
    fn notify_before(&self, bulk: Bulk) {
        let component = self.registry.try_get(bulk.component());
        let is_heard = |own: Ref<Component>| {
            own.observers.any(Moment::Remove) || own.observers.any(Moment::Replace)
        };
        if !matches!(bulk, Bulk::Destroy) && !component.is_some_and(is_heard) {
            return;
        }
        for found in self.plan.matches.iter() {
            let (moment, observers) = match (bulk, found.fate, &component) {
                (_, Fate::Destroy, _) => {
                    found.each_run(&self.plan.words, &mut |rows| {
                        self.announce_deaths(rows);
                        self.announce_local_deaths(rows);
                    });
                    continue;
                }
                (_, Fate::Stay, _) | (.., None) => continue,
                (Bulk::Remove(_), _, Some(lost)) => (Moment::Remove, &lost.observers),
                (.., Some(written)) if found.has && written.size > 0 => {
                    (Moment::Replace, &written.observers)
                }
                _ => continue,
            };
            if observers.any(moment) {
                let concerns = |id| id == bulk.component();
                found.each_run(&self.plan.words, &mut |rows| {
                    self.listeners.notify(moment, rows, &concerns)
                });
            }
        }
    }

    /// Tells listeners of the values that have come. Rows that were overwritten are still in place,
    /// since their partitions gave none.
    fn notify_after(&self, id: ComponentId) {
        let tell = |rows, moment| self.listeners.notify(moment, rows, &|own| own == id);
        self.plan.arrivals.iter().for_each(|&(rows, moment)| tell(rows, moment));
        let component = self.registry.known(id);
        if component.size > 0 && component.observers.any(Moment::Set) {
            for found in self.plan.matches.iter().filter(|found| found.fate == Fate::Overwrite) {
                found.each_run(&self.plan.words, &mut |rows| tell(rows, Moment::Set));
            }
        }
    }

    /// # Safety
    /// [`Self::plan_bulk`] has just succeeded for this change.
    unsafe fn commit_bulk(&mut self, bulk: Bulk, announces: bool) {
        self.notify_before(bulk);
        let (storage, id) = (self.storage, bulk.component());
        let super::Plan { matches, words, inputs, arrivals, .. } = &mut *self.plan;
        let mut arrive = |found: &ChunkMatch, rows: Rows| {
            let Some(input) = inputs.first() else { return };
            let Some(column) = rows.chunk.column_of(id) else { return };
            // Rows that move with the component have been given another shared value.
            let moment = if found.has { Moment::Set } else { Moment::Add };
            if !found.has {
                // SAFETY: the column is new to these rows; and the caller's promise.
                unsafe { input.add(column, rows, storage) };
            }
            match arrivals.last_mut() {
                Some((last, told))
                    if (last.chunk, last.first + last.count, *told)
                        == (rows.chunk, rows.first, moment) =>
                {
                    last.count += rows.count
                }
                _ if announces => arrivals.push_reserved((rows, moment)),
                _ => (),
            }
        };
        for found in matches.iter().filter(|found| found.fate == Fate::Overwrite) {
            let column = found.chunk.column_of(id).expect("it has the component");
            // SAFETY: the input is staged; and the caller's promise.
            found
                .each_run(words, &mut |rows| unsafe { inputs[0].overwrite(column, rows, storage) });
        }
        let (mut gained_or_lost, mut has_loose_rows, has_input) = (0, false, !inputs.is_empty());
        for found in matches.iter() {
            match (found.fate, found.heir) {
                // SAFETY: no other match is of this chunk, and none reads its partition.
                (Fate::Destroy, _) if found.words.is_empty() => unsafe {
                    storage.destroy::<false>(Doomed::All(found.chunk))
                },
                (Fate::Move(to, _), Some(heir)) => {
                    // SAFETY: the plan chose the chunks that may be relinked, and made their heirs.
                    unsafe { storage.relink(found.chunk, heir, to) };
                    if has_input {
                        arrive(found, heir.all_rows());
                    }
                }
                (Fate::Destroy | Fate::Move(..), _) => has_loose_rows = true,
                _ => (),
            }
            if matches!(found.fate, Fate::Move(..)) && found.has == matches!(bulk, Bulk::Remove(_))
            {
                gained_or_lost += u64::from(found.count);
            }
        }
        for found in matches.iter().rev().take_while(|_| has_loose_rows) {
            let to = match (found.fate, found.heir) {
                (Fate::Destroy, _) if !found.words.is_empty() => None,
                (Fate::Move(to, _), None) => Some(to),
                _ => continue,
            };
            // SAFETY: the rows are the chunk's, and the plan reserved room for them.
            each_batch(found, words, &mut |rows| unsafe {
                match to {
                    Some(to) => {
                        storage.move_rows(found.chunk, rows, to, &mut |rows| arrive(found, rows))
                    }
                    None => storage.destroy::<false>(Doomed::Some(found.chunk, rows)),
                }
            });
        }
        if let Some(store) = storage.tables.stores.get(id) {
            if matches!(bulk, Bulk::Remove(_)) {
                &store.counts.removed
            } else {
                &store.counts.added
            }
            .update(|count| count + gained_or_lost);
        }
        if has_input {
            self.notify_after(id);
        }
        self.plan.targets.list.iter().for_each(|to| storage.tables.renew_promise(&to.partition));
    }
}

/// Calls `visit` with a match's rows in ascending batches, the highest batch first.
fn each_batch(found: &ChunkMatch, words: &[u64], visit: &mut dyn FnMut(&[u16])) {
    let (mut rows, mut start) = ([0; BATCH], BATCH);
    let words = &words[found.words.clone()];
    let word_count = if words.is_empty() { found.count.div_ceil(64) as usize } else { words.len() };
    for at in (0..word_count).rev() {
        let word = words
            .get(at)
            .copied()
            .unwrap_or_else(|| crate::storage::low_bits((found.count as usize - at * 64).min(64)));
        let count = word.count_ones() as usize;
        if count > start {
            visit(&rows[start..]);
            start = BATCH;
        }
        start -= count;
        rows[start..]
            .iter_mut()
            .zip(bits_of(word))
            .for_each(|(row, bit)| *row = (at * 64 + bit) as u16);
    }
    if start < BATCH {
        visit(&rows[start..]);
    }
}
