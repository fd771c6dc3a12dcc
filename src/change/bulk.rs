//! Structural changes to everything that a query matches.
//!
//! A chunk that matches whole is relinked or dropped. From one that matches in part, the rows are
//! moved, last chunk first and last row first: a hole is then never filled by a row that is still
//! to go. No partition both gives and gets rows, since doing any of these twice changes nothing.

use super::Change;
use crate::component::{ComponentId, Moment, Value};
use crate::diag::Result;
use crate::memory::{Grow, Ref};
use crate::query::{Selection, runs_of};
use crate::storage::{BATCH, Chunk, Home, Partition, Rows, Storage, bits_of};
use core::ops::Range;

#[derive(Clone, Copy)]
pub enum Bulk {
    Destroy,
    Add(Value),
    Remove(ComponentId),
    /// Where the entity has the component.
    Set(Value),
}

#[derive(Clone, Copy, PartialEq)]
enum Fate {
    Stay,
    Overwrite,
    Destroy,
    Move(Ref<Partition>),
}

/// The matching rows of one chunk.
pub(super) struct Span {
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

impl Span {
    fn each_run(&self, words: &[u64], visit: &mut dyn FnMut(Rows)) {
        if self.words.is_empty() {
            visit(self.chunk.all_rows())
        } else {
            runs_of(self.chunk, 0, &words[self.words.clone()], visit)
        }
    }

    pub fn discard(self, storage: &Storage, failed: bool) {
        if let Some(heir) = self.heir.filter(|&heir| failed && heir != self.chunk) {
            // SAFETY: the heir never got the rows, and only this span knew of it.
            unsafe { storage.free_chunk(heir) };
        }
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
    pub unsafe fn bulk(&mut self, selection: Selection, bulk: Bulk) -> Result {
        // SAFETY: as the folder says; the commit follows a complete plan.
        let result = unsafe {
            self.plan_bulk(selection, bulk).map(|announces| self.commit_bulk(bulk, announces))
        };
        self.finish(result)
    }

    /// Tells whether there is room to note the arrivals, for ON_ADD and ON_SET.
    unsafe fn plan_bulk(&mut self, selection: Selection, bulk: Bulk) -> Result<bool> {
        let mut announces = false;
        match bulk {
            // SAFETY: as the folder says. The value is for many entities, however many match.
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
                    false => input.stage(self.storage, 2)?,
                }
            },
            Bulk::Remove(id) => self.registry.get(id).map(drop)?,
            Bulk::Destroy => (),
        }
        self.fix_matches(selection)?;
        let mut last = None;
        for at in 0..self.plan.spans.len() {
            let from = self.plan.spans[at].chunk.partition();
            let has = from.archetype().has(bulk.component());
            let fate = match last {
                Some((partition, fate)) if partition == from => fate,
                _ => self.fate(from, has, bulk)?,
            };
            last = Some((from, fate));
            let span = &mut self.plan.spans[at];
            (span.fate, span.has) = (fate, has);
            if let Fate::Move(to) = fate
                && span.count < self.storage.capacity
            {
                to.incoming.update(|incoming| incoming + span.count as usize);
            }
        }
        self.reserve_moves(announces).map(|()| announces)
    }

    fn fix_matches(&mut self, selection: Selection) -> Result {
        let (spans, words) = (&mut self.plan.spans, &mut self.plan.words);
        selection.each_chunk(self.storage, &mut |chunk, matched| {
            let (start, mut count) = (words.len(), chunk.rows());
            if matched.tests_bits() {
                words.room(count.div_ceil(64) as usize)?;
                selection.query.each_window(matched, chunk, 0..count, &mut |_, window| {
                    window.iter().for_each(|&word| words.put(word))
                });
                count = words[start..].iter().map(|word| word.count_ones()).sum();
                if count == 0 || count == chunk.rows() {
                    words.truncate(start);
                }
            }
            let span = Span {
                chunk,
                count,
                words: start..words.len(),
                fate: Fate::Stay,
                heir: None,
                has: false,
            };
            if count == 0 { Ok(()) } else { spans.add(span) }
        })
    }

    fn fate(&mut self, from: Ref<Partition>, has: bool, bulk: Bulk) -> Result<Fate> {
        let archetype = match (bulk, has) {
            (Bulk::Destroy, _) => return Ok(Fate::Destroy),
            (Bulk::Remove(_) | Bulk::Set(_), false) => return Ok(Fate::Stay),
            (Bulk::Add(_), true) if self.plan.inputs[0].data.is_null() => return Ok(Fate::Stay),
            (Bulk::Add(_) | Bulk::Set(_), true) => from.archetype(),
            (Bulk::Add(_), false) => {
                self.plan.inputs[0].component.require_value(self.plan.inputs[0].data)?;
                self.neighbour(from.archetype(), bulk.component())?
            }
            (Bulk::Remove(id), true) => self.neighbour(from.archetype(), id)?,
        };
        if from.promised.get() > 0 {
            // It may lose the chunk that holds its promised room.
            self.take_into_plan(from)?;
        }
        let to = self.target(archetype, Some(from))?;
        Ok(if to == from { Fate::Overwrite } else { Fate::Move(to) })
    }

    fn reserve_moves(&mut self, announces: bool) -> Result {
        let (storage, mut arrivals) = (self.storage, 0);
        for span in self.plan.spans.iter_mut() {
            let Fate::Move(to) = span.fate else { continue };
            let (chunk, count) = (span.chunk, span.count as usize);
            // A batch may fall a word short, and may straddle several of the smallest chunks.
            arrivals += count.div_ceil(BATCH - 64) * (BATCH / 64 + 1);
            // A last chunk stays whole only if it can be the last of its new partition too.
            let fits = || {
                span.words.is_empty()
                    && to.incoming.get() == count
                    && storage.open_chunk(&to).is_none()
            };
            if span.count < storage.capacity {
                if !fits() {
                    continue;
                }
                to.incoming.set(0);
            }
            span.heir = Some(match to.archetype() == chunk.archetype {
                true => chunk,
                false => storage.new_chunk(
                    to.archetype(),
                    chunk.capacity(),
                    Home::World,
                    Some(&chunk.archetype),
                )?,
            });
        }
        self.plan.targets.iter().try_for_each(|to| storage.reserve_rows(to, to.incoming.get()))?;
        self.plan.arrivals.room(if announces { arrivals } else { 0 })
    }

    /// Tells listeners of the values that are about to go.
    fn tell_before(&self, bulk: Bulk) {
        let component = self.registry.try_get(bulk.component());
        for span in self.plan.spans.iter() {
            let (moment, observers) = match (bulk, span.fate, &component) {
                (_, Fate::Destroy, _) => (Moment::Remove, &span.chunk.archetype.observers),
                (_, Fate::Stay, _) | (.., None) => continue,
                (Bulk::Remove(_), _, Some(lost)) => (Moment::Remove, &lost.observers),
                (.., Some(written)) if span.has && written.size > 0 => {
                    (Moment::Replace, &written.observers)
                }
                _ => continue,
            };
            if observers.any(moment) {
                let concerns = |id| component.is_none_or(|only| only.id == id);
                span.each_run(&self.plan.words, &mut |rows| {
                    self.listeners.notify(moment, rows, &concerns)
                });
            }
        }
    }

    /// Tells listeners of the values that have come. Rows that were overwritten are still in place,
    /// since their partitions gave none.
    fn tell_after(&self, id: ComponentId) {
        let tell = |rows, moment| self.listeners.notify(moment, rows, &|own| own == id);
        self.plan.arrivals.iter().for_each(|&(rows, moment)| tell(rows, moment));
        let component = self.registry.known(id);
        if component.size > 0 && component.observers.any(Moment::Set) {
            for span in self.plan.spans.iter().filter(|span| span.fate == Fate::Overwrite) {
                span.each_run(&self.plan.words, &mut |rows| tell(rows, Moment::Set));
            }
        }
    }

    unsafe fn commit_bulk(&mut self, bulk: Bulk, announces: bool) {
        self.tell_before(bulk);
        let (storage, id) = (self.storage, bulk.component());
        let super::Scratch { spans, words, inputs, arrivals, .. } = &mut *self.plan;
        let mut arrive = |span: &Span, rows: Rows| {
            let (Some(input), Some(column)) = (inputs.first(), rows.chunk.column_of(id)) else {
                return;
            };
            // Rows that move with the component have been given another shared value.
            let moment = if span.has { Moment::Set } else { Moment::Add };
            if !span.has {
                // SAFETY: the column is new to these rows; and as the folder says.
                unsafe { input.fill(column, rows, 0) };
            }
            match arrivals.last_mut() {
                Some((last, told))
                    if (last.chunk, last.first + last.count, *told)
                        == (rows.chunk, rows.first, moment) =>
                {
                    last.count += rows.count
                }
                _ if announces => arrivals.put((rows, moment)),
                _ => (),
            }
        };
        for span in spans.iter().filter(|span| span.fate == Fate::Overwrite) {
            let column = span.chunk.column_of(id).expect("it has the component");
            // SAFETY: the input is staged; and as the folder says.
            span.each_run(words, &mut |rows| unsafe {
                inputs[0].overwrite(column, rows, storage.now())
            });
        }
        let mut gained_or_lost = 0;
        for span in spans.iter() {
            match (span.fate, span.heir) {
                (Fate::Destroy, _) if span.words.is_empty() => storage.destroy_chunk(span.chunk),
                (Fate::Move(to), Some(heir)) => {
                    // SAFETY: the plan chose the chunks that may be relinked, and made their heirs.
                    unsafe { storage.relink(span.chunk, heir, to) };
                    arrive(span, heir.all_rows());
                }
                _ => (),
            }
            if matches!(span.fate, Fate::Move(_)) && span.has == matches!(bulk, Bulk::Remove(_)) {
                gained_or_lost += u64::from(span.count);
            }
        }
        for span in spans.iter().rev() {
            let to = match (span.fate, span.heir) {
                (Fate::Destroy, _) if !span.words.is_empty() => None,
                (Fate::Move(to), None) => Some(to),
                _ => continue,
            };
            // SAFETY: the rows are the chunk's, and the plan reserved room for them.
            each_batch(span, words, &mut |rows| unsafe {
                storage.remove_rows(span.chunk, rows, to, &mut |rows| arrive(span, rows))
            });
        }
        if let Some(component) = self.registry.try_get(id) {
            let usage = &component.usage;
            if matches!(bulk, Bulk::Remove(_)) { &usage.removed } else { &usage.added }
                .update(|count| count + gained_or_lost);
        }
        if !inputs.is_empty() {
            self.tell_after(id);
        }
        self.plan.targets.iter().for_each(|partition| storage.renew_promise(partition));
    }
}

/// Calls `visit` with a span's rows in ascending batches, the highest batch first.
fn each_batch(span: &Span, words: &[u64], visit: &mut dyn FnMut(&[u16])) {
    let (mut rows, mut start) = ([0; BATCH], BATCH);
    let words = &words[span.words.clone()];
    let word_count = if words.is_empty() { span.count.div_ceil(64) as usize } else { words.len() };
    for at in (0..word_count).rev() {
        let word = words
            .get(at)
            .copied()
            .unwrap_or_else(|| crate::storage::low_bits((span.count as usize - at * 64).min(64)));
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
