//! The deaths of entities that have links: they take the sources of cascading relations with them, and
//! leave those of other relations without a target.
//!
//! The doomed are collected first, then told to listeners, and then destroyed. The list, and the stack
//! of the search that makes it, run through the [scratch](crate::storage::Sides::scratch) of their
//! slots, so none of this needs memory or recursion.

use super::Change;
use crate::component::{ComponentId, Moment};
use crate::diag::Result;
use crate::memory::Ref;
use crate::query::Selection;
use crate::storage::{Doomed, Entity, Relation, Sides};
use core::cell::Cell;

/// Ends the list and the stack. It is the slot of the globals, which never die.
const END: u32 = 1;

/// Entities that are about to die, each after all that die because it does.
pub(super) struct Cascade<'a> {
    sides: &'a Sides,
    first: u32,
    last: u32,
}

impl<'a> Cascade<'a> {
    pub fn new(sides: &'a Sides) -> Self {
        Self { sides, first: END, last: END }
    }

    fn link(&self, slot: u32) -> &Cell<u32> {
        self.sides.scratch(slot).expect("a linked entity has scratch")
    }

    fn is_doomed(&self, slot: u32) -> bool {
        self.link(slot).get() != 0
    }

    /// Returns the next source that dies with a target and is not yet doomed, after the one that
    /// was last found or with 0 the first.
    fn next_source(&self, target: u32, mut after: u32) -> Option<u32> {
        for relation in self.sides.relations.read().iter().filter(|own| own.component.cascades()) {
            // A source is found in the first relation in which it has this target.
            let mut source = match (after, relation.nodes.get(after)) {
                (0, _) => relation.nodes.get(target).first,
                (_, node) if node.target == target => node.next,
                _ => continue,
            };
            while source != 0 {
                if !self.is_doomed(source) {
                    return Some(source);
                }
                source = relation.nodes.get(source).next;
            }
            after = 0;
        }
        None
    }

    /// Dooms a linked entity, and all that die with it.
    #[inline(never)]
    pub fn add(&mut self, root: Entity) {
        let (mut top, mut after) = (root.slot() as u32, 0);
        if self.is_doomed(top) {
            return;
        }
        self.link(top).set(END);
        while top != END {
            if let Some(source) = self.next_source(top, after) {
                self.link(source).set(top);
                (top, after) = (source, 0);
                continue;
            }
            let below = self.link(top).replace(END);
            match core::mem::replace(&mut self.last, top) {
                END => self.first = top,
                last => self.link(last).set(top),
            }
            (top, after) = (below, top);
        }
    }

    /// The next is read before each is given.
    fn iter(&self) -> impl Iterator<Item = u32> {
        let mut next = self.first;
        core::iter::from_fn(move || {
            let slot = Some(next).filter(|&slot| slot != END)?;
            next = self.link(slot).get();
            Some(slot)
        })
    }
}

impl Change<'_> {
    /// Tells listeners of the doomed, and of the sources that are about to lose their targets.
    #[inline(never)]
    pub(super) fn announce_cascade(&self, cascade: &Cascade<'_>) {
        for slot in cascade.iter() {
            let rows = self.storage.linked_row(slot).1.alone();
            self.announce_deaths(rows);
            self.announce_local_deaths(rows);
        }
        let is_heard = |own: &&Ref<Relation>| own.component.observers.any(Moment::Replace);
        for relation in self.storage.sides.relations.read().iter().filter(is_heard) {
            for source in cascade.iter().flat_map(|slot| relation.nodes.sources(slot)) {
                if !cascade.is_doomed(source) {
                    self.notify_of(
                        Moment::Replace,
                        &relation.component,
                        self.storage.linked_entity(source),
                    );
                }
            }
        }
    }

    /// Clears the target of a source that was unlinked and lives on, and keeps it for listeners.
    fn orphan(&self, relation: &Relation, source: u32) {
        let (component, at) = (relation.component, self.storage.linked_row(source).1);
        let column = at.chunk.column_of(component.id).expect("a source has the relation");
        // SAFETY: the row has a live value, which begins with a handle.
        unsafe { column.at(at.row, component.size).cast::<Entity>().write_unaligned(Entity::NONE) };
        self.storage.stamp(&at.chunk, &column.written);
        if component.observers.any(Moment::Set) {
            let (first, last) = relation.orphans.get();
            if last != 0 {
                relation.nodes.set_next_orphan(last, source, self.storage.clock.now());
            }
            relation.orphans.set((if first == 0 { source } else { first }, source));
        }
    }

    /// Takes all the links of one of the doomed, and orphans its sources that live on.
    #[inline(always)]
    fn unlink_doomed(&self, cascade: &Cascade<'_>, slot: u32) {
        let now = self.storage.clock.now();
        for relation in self.storage.sides.relations.read().iter() {
            relation.nodes.unlink(slot, now);
            while let source @ 1.. = relation.nodes.get(slot).first {
                relation.nodes.unlink(source, now);
                if !cascade.is_doomed(source) {
                    self.orphan(relation, source);
                }
            }
        }
    }

    /// Destroys the doomed, and then tells listeners of the sources that have lost their targets.
    ///
    /// # Safety
    /// Nothing refers to a row or a chunk.
    #[inline(never)]
    pub(super) unsafe fn commit_cascade(&self, cascade: Cascade<'_>) {
        for slot in cascade.iter() {
            self.unlink_doomed(&cascade, slot);
            cascade.link(slot).set(0);
            let (entity, at) = self.storage.linked_row(slot);
            // SAFETY: the entity is in that row, and has no link left; and the caller's promise.
            unsafe { self.storage.destroy::<false>(Doomed::One(entity, at)) };
        }
        self.announce_orphans();
    }

    /// [`Self::commit_cascade`], where `remove` ends some of the doomed itself once none has a link.
    ///
    /// # Safety
    /// Nothing refers to a row or a chunk once `remove` has returned.
    pub(super) unsafe fn commit_cascade_around(&self, cascade: Cascade<'_>, remove: &dyn Fn()) {
        cascade.iter().for_each(|slot| self.unlink_doomed(&cascade, slot));
        remove();
        for slot in cascade.iter() {
            cascade.link(slot).set(0);
            let entity = self.storage.linked_entity(slot);
            if let Some(at) = self.storage.find_row(entity) {
                // SAFETY: the entity is in that row, and has no link left; and the caller's promise.
                unsafe { self.storage.destroy::<false>(Doomed::One(entity, at)) };
            }
        }
        self.announce_orphans();
    }

    fn announce_orphans(&self) {
        let (storage, relations) = (self.storage, self.storage.sides.relations.read());
        for relation in relations.iter() {
            let mut next = relation.orphans.take().0;
            while let source @ 1.. = next {
                next = relation.nodes.get(source).next;
                relation.nodes.set_next_orphan(source, 0, storage.clock.now());
                self.notify_of(Moment::Set, &relation.component, storage.linked_entity(source));
            }
        }
    }

    /// Whether some match has a link.
    pub(super) fn matches_linked(&self, selection: Selection) -> bool {
        let sides = &self.storage.sides;
        let search = &mut |chunk, matched| {
            let mut found = false;
            selection.query.each_run(matched, chunk, &mut |rows| {
                found = found || rows.handles().iter().any(|entity| sides.is_linked(entity.slot()))
            });
            if found { Err(()) } else { Ok(()) }
        };
        !sides.relations.read().is_empty() && selection.each_chunk(self.storage, search).is_err()
    }

    /// Destroys the matches one by one, with all that die with them.
    ///
    /// # Safety
    /// Nothing refers to a row or a chunk.
    #[inline(never)]
    pub(super) unsafe fn destroy_linked(&mut self, selection: Selection) -> Result {
        self.list_matches(selection, ComponentId::NONE, [true; 2])?;
        let (storage, mut cascade) = (self.storage, Cascade::new(&self.storage.sides));
        self.plan.entities.retain(|&(entity, _)| {
            let is_linked = storage.sides.is_linked(entity.slot());
            if is_linked {
                cascade.add(entity);
            }
            !is_linked
        });
        let unlinked = || {
            self.plan
                .entities
                .iter()
                .filter_map(|&(entity, _)| Some((entity, storage.find_row(entity)?)))
        };
        for (_, at) in unlinked() {
            self.announce_deaths(at.alone());
            self.announce_local_deaths(at.alone());
        }
        self.announce_cascade(&cascade);
        // SAFETY: each entity is in the row that was just found; and the caller's promise.
        unsafe {
            unlinked().for_each(|(entity, at)| storage.destroy::<false>(Doomed::One(entity, at)));
            self.commit_cascade(cascade);
        }
        Ok(())
    }
}
