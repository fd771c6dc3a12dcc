//! How the world differs from a snapshot, entity by entity.
//!
//! A first pass over the chunks and links whose stamps differ notes each slot that may have changed.
//! The second goes through those in order, and compares the entity there with its captured self.

use super::Content;
use super::differing::each_differing_row;
use crate::component::{Component, ComponentId, Copying, Registry};
use crate::diag::Result;
use crate::memory::{Alloc, Grow, Ref, Vec, prefetch, sort};
use crate::storage::{Chunk, Column, Entity, Member, Nodes, PAGE, Relation, Row, Storage, bits_of};
use core::ptr::null;
use core::sync::atomic::Ordering::Relaxed;

/// How many suspects are looked up together, so that their cache misses overlap.
const BATCH: usize = 32;

/// The numbers are those of the C API.
#[repr(u32)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DifferenceKind {
    Spawned = 1,
    Destroyed,
    Added,
    Removed,
    Written,
    Toggled,
    Reordered,
}

/// Laid out as `ingot_change`.
#[repr(C)]
pub struct Difference {
    pub kind: DifferenceKind,
    pub component: ComponentId,
    pub entity: Entity,
    pub before: *const u8,
    pub after: *const u8,
    pub enabled: bool,
}

/// One component of one entity, in the snapshot or in the world.
#[derive(Clone, Copy)]
struct Held<'a> {
    at: Row,
    column: &'a Column,
    value: *const u8,
}

/// The memory that a comparison needs, which a world keeps from one to the next.
pub struct ChangeScratch {
    listed: Vec<Ref<Component>>,
    suspects: Vec<[u64; 2]>,
}

impl ChangeScratch {
    pub fn new(alloc: Alloc) -> Self {
        Self { listed: Vec::new_in(alloc), suspects: Vec::new_in(alloc) }
    }
}

struct Comparison<'a> {
    then: &'a Content,
    storage: &'a Storage,
    /// In the order of names. Without any, all count.
    listed: &'a [Ref<Component>],
    /// For each page of slots: those that may have changed, and the targets that may have been reordered.
    suspects: &'a mut [[u64; 2]],
}

fn held(at: &Option<Row>, id: ComponentId) -> Option<Held<'_>> {
    let at = at.as_ref()?;
    let (entry, column) = at.chunk.entry_of(id)?;
    Some(Held { at: *at, column, value: column.at(at.row, entry.stride as usize) })
}

/// Whether a value is compared by all of its bytes.
fn is_dense(component: &Component) -> bool {
    component.fields().contents.is_dense()
        && component.hooks().equals.is_none()
        && is_comparable(component)
}

fn is_comparable(component: &Component) -> bool {
    component.copying == Copying::Bytes
        || !component.is_opaque()
        || component.hooks().equals.is_some()
}

impl Comparison<'_> {
    fn counts(&self, id: ComponentId) -> bool {
        if self.listed.is_empty() {
            !id.is_hidden()
        } else {
            self.listed.iter().any(|own| own.id == id)
        }
    }

    /// Whether the entities of a chunk have something that counts.
    #[inline(never)]
    fn concerns(&self, chunk: Ref<Chunk>) -> bool {
        self.listed.is_empty() || self.listed.iter().any(|own| chunk.find(own.id).is_some())
    }

    #[inline]
    fn suspect(&mut self, slot: usize) {
        self.suspects[slot / PAGE][0] |= 1 << (slot % PAGE);
    }

    /// Notes the suspects in the two chunks that have one id.
    fn search_chunks(&mut self, old: Option<Ref<Chunk>>, new: Option<Ref<Chunk>>) {
        let [old, new] = [old, new].map(|chunk| chunk.filter(|&chunk| self.concerns(chunk)));
        let mut common = 0;
        if let Some((old, new)) = old.zip(new).filter(|(old, new)| old.archetype == new.archetype) {
            let stamps = |own: Ref<Chunk>| (own.moved.load(Relaxed), own.arrived.get());
            let moved = stamps(old) != stamps(new);
            common = old.rows().min(new.rows()) as usize;
            for (was, is) in old.handles().iter().zip(new.handles()).take_while(|_| moved) {
                if was != is {
                    self.suspect(was.slot());
                    self.suspect(is.slot());
                }
            }
            for ((member, before), (_, after)) in old.columns().zip(new.columns()) {
                if self.counts(member.id) {
                    self.search_columns(member, [before, after], &new.handles()[..common], moved);
                }
            }
        }
        for chunk in [old, new].into_iter().flatten() {
            chunk.handles()[common..].iter().for_each(|entity| self.suspect(entity.slot()));
        }
    }

    fn search_columns(
        &mut self,
        member: &Member,
        [old, new]: [&Column; 2],
        entities: &[Entity],
        moved: bool,
    ) {
        let (component, rows) = (&*member.component, entities.len());
        let written = moved || old.written.load(Relaxed) != new.written.load(Relaxed);
        let suspect: &mut dyn FnMut(usize) = &mut |row| self.suspect(entities[row].slot());
        if let Some((before, after)) = old.mask().zip(new.mask()) {
            for word in 0..rows.div_ceil(64) {
                let differing =
                    bits_of(before.load(word) ^ after.load(word)).map(|bit| word * 64 + bit);
                differing.filter(|&row| row < rows).for_each(&mut *suspect);
            }
        }
        // SAFETY: both columns have live values in these rows.
        unsafe {
            match component.stride() {
                0 if old.data() != new.data() => (0..rows).for_each(suspect),
                0 => (),
                _ if !written => (),
                size if is_dense(component) => {
                    each_differing_row([old.data(), new.data()], size, entities, suspect)
                }
                size => (0..rows)
                    .filter(|&row| {
                        let [before, after] = [old, new].map(|own| own.at(row as u32, size));
                        !is_comparable(component)
                            || !component.equals(component.fields(), before, after)
                    })
                    .for_each(suspect),
            }
        }
    }

    /// Whether a source of one timeline is the same entity, with the same target, in the other.
    #[inline(never)]
    fn is_kept(&self, old: &Nodes, new: &Nodes, source: u32) -> bool {
        old.get(source).target == new.get(source).target
            && self.then.index.occupant(source as usize)
                == self.storage.index.read().occupant(source as usize)
    }

    /// Notes the targets whose kept sources may be in another order. One is, exactly if some kept source
    /// is followed by another than it was.
    fn search_links(&mut self, relation: Ref<Relation>) -> Result {
        let new = &relation.nodes;
        let Some(old) = self.then.links.of(relation).filter(|_| self.counts(relation.component.id))
        else {
            return Ok(());
        };
        new.each_differing(Some(old), &mut |page| {
            for slot in (0..PAGE).map(|bit| (page * PAGE + bit) as u32) {
                let (before, after) = (old.get(slot), new.get(slot));
                let next_kept =
                    |nodes: &Nodes| nodes.after(slot).find(|&own| self.is_kept(old, new, own));
                // A slot that another source has taken over hides where its neighbours lead.
                if after.target != 0
                    && before.target == after.target
                    && before.next != after.next
                    && (!self.is_kept(old, new, slot) || next_kept(old) != next_kept(new))
                {
                    let target = after.target as usize;
                    self.suspects[target / PAGE][1] |= 1 << (target % PAGE);
                }
            }
            Ok(())
        })
    }

    fn row_then(&self, entity: Entity) -> Option<Row> {
        let (chunk, row) = self.then.index.find(entity)?;
        Some(Row { chunk: self.then.chunks.read()[chunk as usize]?, row })
    }

    fn is_written(&self, component: &Component, old: Held<'_>, new: Held<'_>) -> bool {
        if component.size == 0 || old.value == new.value {
            return false;
        }
        // SAFETY: both are live values.
        unsafe {
            if is_comparable(component) {
                return !component.equals(component.fields(), old.value, new.value);
            }
        }
        let (before, after) = (old.column.written.load(Relaxed), new.column.written.load(Relaxed));
        // Another snapshot's stamps may be older, and yet of other values.
        let was_restored = self.storage.clock.restored_at.get() > self.then.captured_at;
        let stayed = old.at.chunk.id == new.at.chunk.id
            && old.at.chunk.moved.load(Relaxed) == new.at.chunk.moved.load(Relaxed);
        match stayed {
            true => before != after,
            false => {
                after > self.then.captured_at
                    || was_restored && !self.then.was_restored_last(self.storage)
            }
        }
    }

    /// Returns the first by name, after `last`, of the components that count and that either row has.
    fn next_component(
        &self,
        rows: [Option<Row>; 2],
        last: Option<Ref<Component>>,
    ) -> Option<Ref<Component>> {
        let mut next: Option<Ref<Component>> = None;
        for at in rows.into_iter().flatten() {
            for member in at.chunk.archetype.members.iter().filter(|member| !member.id.is_hidden())
            {
                let name = member.component.name.bytes();
                if last.is_none_or(|last| name > last.name.bytes())
                    && next.is_none_or(|next| name < next.name.bytes())
                {
                    next = Some(member.component);
                }
            }
        }
        next
    }

    /// Tells of one entity, which has a row then, now or both.
    fn compare(&self, entity: Entity, rows: [Option<Row>; 2], tell: &mut dyn FnMut(&Difference)) {
        use DifferenceKind::{Added, Destroyed, Removed, Spawned, Toggled, Written};
        let none = Difference {
            kind: Spawned,
            component: ComponentId::NONE,
            entity,
            before: null(),
            after: null(),
            enabled: false,
        };
        if rows[0].is_none() {
            tell(&none);
        }
        let (mut listed, mut last) = (self.listed.iter().copied(), None);
        while let Some(component) =
            if self.listed.is_empty() { self.next_component(rows, last) } else { listed.next() }
        {
            last = Some(component);
            let (old, new) = (held(&rows[0], component.id), held(&rows[1], component.id));
            let [before, after] = [old, new].map(|own| own.map_or(null(), |own| own.value));
            let [was_enabled, enabled] =
                [old, new].map(|own| own.is_some_and(|own| own.column.is_enabled(own.at.row)));
            let change = Difference { component: component.id, before, after, enabled, ..none };
            match (old, new) {
                (None, None) => (),
                (None, Some(_)) => tell(&Difference { kind: Added, ..change }),
                (Some(_), None) => tell(&Difference { kind: Removed, ..change }),
                (Some(old), Some(new)) => {
                    if self.is_written(&component, old, new) {
                        tell(&Difference { kind: Written, ..change });
                    }
                    if was_enabled != enabled {
                        tell(&Difference {
                            kind: Toggled,
                            before: null(),
                            after: null(),
                            ..change
                        });
                    }
                }
            }
        }
        if rows[1].is_none() {
            tell(&Difference { kind: Destroyed, ..none });
        }
    }

    /// Whether the sources that a target has both then and now are in another order.
    fn is_reordered(&self, old: &Nodes, new: &Nodes, target: u32) -> bool {
        let is_kept = |&source: &u32| self.is_kept(old, new, source);
        !old.sources(target).filter(is_kept).eq(new.sources(target).filter(is_kept))
    }

    /// Tells of all suspects, in the order of slots.
    fn compare_suspects(&self, tell: &mut dyn FnMut(&Difference)) {
        let (mut batch, mut count) = ([0; BATCH + PAGE], 0);
        for (page, &[changed, reordered]) in self.suspects.iter().enumerate() {
            for slot in bits_of(changed | reordered).map(|bit| page * PAGE + bit) {
                [&self.then.index, &self.storage.index.read()]
                    .iter()
                    .for_each(|own| own.prefetch(Entity(slot as u64)));
                batch[count] = slot;
                count += 1;
            }
            if count >= BATCH || page + 1 == self.suspects.len() {
                let slots = &batch[..core::mem::take(&mut count)];
                slots.iter().for_each(|&slot| self.prefetch_values(slot));
                slots.iter().for_each(|&slot| self.compare_slot(slot, tell));
            }
        }
    }

    /// Fetches a slot's values of the first component that is listed.
    fn prefetch_values(&self, slot: usize) {
        let Some((entity, component)) = self.then.index.occupant(slot).zip(self.listed.first())
        else {
            return;
        };
        for row in [self.row_then(entity), self.storage.locate(entity)] {
            held(&row, component.id).into_iter().for_each(|own| prefetch(own.value));
        }
    }

    fn compare_slot(&self, slot: usize, tell: &mut dyn FnMut(&Difference)) {
        let may_be_reordered = self.suspects[slot / PAGE][1] >> (slot % PAGE) & 1 != 0;
        let (was, is) = (self.then.index.occupant(slot), self.storage.index.read().occupant(slot));
        for entity in was.into_iter().chain(is.filter(|_| is != was)) {
            let rows = [self.row_then(entity), self.storage.locate(entity)];
            if rows.iter().flatten().any(|at| self.concerns(at.chunk)) {
                self.compare(entity, rows, tell);
            }
        }
        let Some(entity) = is.filter(|_| may_be_reordered && is == was) else { return };
        for &relation in self.storage.sides.relations.read().iter() {
            let component = relation.component.id;
            let old = self.then.links.of(relation).filter(|_| self.counts(component));
            if old.is_some_and(|old| self.is_reordered(old, &relation.nodes, slot as u32)) {
                let kind = DifferenceKind::Reordered;
                tell(&Difference {
                    kind,
                    component,
                    entity,
                    before: null(),
                    after: null(),
                    enabled: false,
                });
            }
        }
    }
}

impl Content {
    /// Whether the world's last restore was of this snapshot, as it is now.
    fn was_restored_last(&self, storage: &Storage) -> bool {
        self.restored_at == storage.clock.restored_at.get()
    }

    /// Tells how the world differs, in some components or without any in all. It can fail only before
    /// it tells of anything.
    pub fn changes(
        &self,
        (storage, registry): (&Storage, &Registry),
        components: &[ComponentId],
        ChangeScratch { listed, suspects }: &mut ChangeScratch,
        tell: &mut dyn FnMut(&Difference),
    ) -> Result {
        self.require_captured()?;
        listed.clear();
        components.iter().try_for_each(|&id| listed.try_push(registry.get(id)?))?;
        sort(listed, &|a, b| a.name.bytes() < b.name.bytes());
        listed.dedup();
        let pages = self.index.slot_count().max(storage.index.read().slot_count()) / PAGE;
        suspects.clear();
        suspects.make_room(pages)?;
        (0..pages).for_each(|_| suspects.push_reserved([0; 2]));
        let mut search = Comparison { then: self, storage, listed, suspects };
        let (table, copies) = (&storage.tables.chunks, self.chunks.read());
        table.each_touched(self.equal_at, copies.len().max(table.by_id.read().len()), |id| {
            search.search_chunks(copies.get(id).copied().flatten(), table.get(id));
            Result::Ok(())
        })?;
        storage
            .sides
            .relations
            .read()
            .iter()
            .try_for_each(|&relation| search.search_links(relation))?;
        search.compare_suspects(tell);
        Ok(())
    }
}
