//! State that is no column: it is keyed by an entity's slot, and stays put when the row moves.
//!
//! There are two kinds, [`Locals`] and [`Relation`]s, and each such component has a side of its own.
//! Both lists are in the order of names, so that nothing depends on which was used first.
//!
//! An entity with state in any side has a mark, which is all that a quick destroy tests. A mark may
//! outlast the state, so nothing that a user can see may depend on one.

use super::pages::PAGE;
use super::slot_pages::SlotPages;
use super::{Entity, Locals, Nodes, Relation, Row, SharedValue, Storage, Store, bits_of};
use crate::component::{Component, ComponentId, Registry};
use crate::diag::{Result, fault};
use crate::memory::{Alloc, Grow, Ref, UncheckedCell, Vec, fold, mix};
use core::alloc::Layout;
use core::cell::Cell;

/// The most ancestors that an entity can have.
pub const MAX_DEPTH: u32 = 4096;

type RecentLocal = (Ref<Store>, Ref<Locals>);

pub struct Sides {
    /// A page's word has the marks. Where a relation has room, its block has a word of scratch for
    /// each slot, which is 0 between changes.
    marks: UncheckedCell<SlotPages>,
    /// Those that have ever had room made in them.
    pub locals: UncheckedCell<Vec<Ref<Locals>>>,
    pub relations: UncheckedCell<Vec<Ref<Relation>>>,
    /// The relation `INGOT_PARENT`, if it is among those.
    pub hierarchy: Cell<Option<Ref<Relation>>>,
    /// The local component that was last added or removed on the quick path.
    pub recent: Cell<(ComponentId, Option<RecentLocal>)>,
    /// The shared values that stand for the depths from 1 on, each held.
    depths: UncheckedCell<Vec<Ref<SharedValue>>>,
}

/// Puts a side into a list by its component's name, unless it is there.
fn enlist<T>(list: &mut Vec<Ref<T>>, side: Ref<T>, component: fn(&T) -> &Component) -> Result {
    if !list.contains(&side) {
        let name = component(&side).name.bytes();
        let at = list.iter().take_while(|own| component(own).name.bytes() < name).count();
        list.try_push(side)?;
        (at..list.len() - 1).rev().for_each(|at| list.swap(at, at + 1));
    }
    Ok(())
}

impl Sides {
    pub(super) fn new(alloc: Alloc) -> Self {
        Self {
            marks: UncheckedCell::new(SlotPages::new(alloc, Layout::new::<u32>())),
            locals: UncheckedCell::new(Vec::new_in(alloc)),
            relations: UncheckedCell::new(Vec::new_in(alloc)),
            hierarchy: Cell::new(None),
            recent: Cell::default(),
            depths: UncheckedCell::new(Vec::new_in(alloc)),
        }
    }

    /// Whether no entity has a mark.
    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.marks.read().pages.is_empty()
    }

    #[inline(always)]
    pub fn is_marked(&self, slot: usize) -> bool {
        self.marks.read().has(slot)
    }

    #[inline(always)]
    fn mark(&self, slot: usize) {
        self.marks.write().pages[slot / PAGE].word |= 1 << (slot % PAGE);
    }

    /// Whether an entity is a source with a target, or a target with a source.
    #[inline]
    pub fn is_linked(&self, slot: usize) -> bool {
        self.is_marked(slot) && self.has_link(slot)
    }

    #[inline(never)]
    fn has_link(&self, slot: usize) -> bool {
        let has_link = |relation: &Ref<Relation>| {
            let node = relation.nodes.get(slot as u32);
            node.target | node.first != 0
        };
        self.relations.read().iter().any(has_link)
    }

    /// Returns a slot's word of scratch, which a linked entity has. A change that sets it clears it.
    #[inline(always)]
    pub fn scratch(&self, slot: u32) -> Option<&Cell<u32>> {
        let block = self.marks.read().page(slot as usize / PAGE).block.cast::<[Cell<u32>; PAGE]>();
        // SAFETY: a block has a word for each slot, and stays until a trim, which no change runs into.
        unsafe { block.as_ref() }.map(|words| &words[slot as usize % PAGE])
    }

    /// Returns the shared value of a depth that some entity has.
    pub fn depth_in_use(&self, depth: u32) -> Option<Ref<SharedValue>> {
        self.depths
            .read()
            .get((depth as usize).wrapping_sub(1))
            .copied()
            .filter(|own| own.uses.get() > 0)
    }

    /// Hashes the order of an entity's sources, and its place among its target's.
    pub fn hash(&self, slot: usize) -> u64 {
        let relations = self.relations.read();
        relations.iter().fold(0, |sum, own| sum.wrapping_add(own.hash(slot as u32)))
    }

    /// Sums [`Self::hash`] over all slots.
    pub fn checksum(&self) -> u64 {
        let mut sum = 0u64;
        for own in self.relations.read().iter() {
            own.nodes.each_linked(&mut |slot, _| sum = sum.wrapping_add(own.hash(slot)));
        }
        sum
    }

    /// Ends the local values of entities that are about to die, and that have no link any more.
    ///
    /// # Safety
    /// Nothing points to those values.
    #[inline(never)]
    pub(super) unsafe fn release(&self, entities: &[Entity]) {
        for slot in entities.iter().map(|entity| entity.slot()).filter(|&slot| self.is_marked(slot))
        {
            debug_assert!(!self.is_linked(slot));
            // SAFETY: the caller's promise.
            self.locals.read().iter().for_each(|locals| unsafe { locals.remove(slot, || ()) });
            self.marks.write().pages[slot / PAGE].word &= !(1 << (slot % PAGE));
        }
    }
}

impl Relation {
    fn hash(&self, slot: u32) -> u64 {
        let node = self.nodes.get(slot);
        match u64::from(node.first) << 32 | u64::from(node.next_source()) {
            0 => 0,
            links => fold(self.component.seed, mix(slot.into()), links),
        }
    }
}

impl Storage {
    /// Returns `None` unless the component is local, and has been used.
    #[inline]
    pub fn locals_of(&self, id: ComponentId) -> Option<Ref<Locals>> {
        self.tables.stores.get(id)?.locals
    }

    /// Returns `None` unless the component is a relation, and has been used.
    #[inline]
    pub fn relation(&self, id: ComponentId) -> Option<Ref<Relation>> {
        self.tables.stores.get(id)?.relation
    }

    /// Returns an entity's local value, which is null for a tag.
    #[inline(never)]
    pub fn local_value(&self, entity: Entity, id: ComponentId) -> Option<*mut u8> {
        let locals = self.locals_of(id)?;
        self.index.read().find(entity).and_then(|_| locals.get(entity.slot()))
    }

    /// Returns the entity that a link names.
    #[inline]
    pub fn linked_entity(&self, slot: u32) -> Entity {
        self.index.read().occupant(slot as usize).unwrap_or_default()
    }

    /// Returns the row of the entity that a link names.
    #[inline(never)]
    pub fn linked_row(&self, slot: u32) -> (Entity, Row) {
        let entity = self.linked_entity(slot);
        (entity, self.locate(entity).expect("links name live entities"))
    }

    /// Makes room for a local value in a slot.
    #[inline(never)]
    pub fn reserve_local(&self, component: Ref<Component>, slot: usize) -> Result {
        let locals = self.tables.open_store(component)?.locals.expect("it is local");
        if locals.count() == 0 {
            enlist(&mut self.sides.locals.write(), locals, |own| &own.component)?;
        }
        // First, so that a slot with room always has a word of marks.
        self.sides.marks.write().open_word(slot / PAGE)?;
        locals.reserve(slot)
    }

    /// Gives the entity in a row a local value, and returns where the caller is to make that.
    ///
    /// # Safety
    /// The entity has no such value, and room was made for one.
    #[inline(always)]
    pub unsafe fn add_local(&self, locals: &Locals, entity: Entity, at: Row) -> *mut u8 {
        // SAFETY: the caller's promise.
        let place = unsafe { locals.insert(entity.slot()) };
        self.sides.mark(entity.slot());
        at.chunk.localized.set(self.clock.now());
        place
    }

    /// [`Self::add_local`], if the entity lacks the value, and its page has the room.
    ///
    /// # Safety
    /// The caller makes the value.
    #[inline(always)]
    pub unsafe fn try_add_local(
        &self,
        locals: &Locals,
        entity: Entity,
        at: Row,
    ) -> Option<*mut u8> {
        let slot = entity.slot();
        let place = locals.try_insert(slot)?;
        self.sides.mark(slot);
        at.chunk.localized.set(self.clock.now());
        Some(place)
    }

    /// Destroys the local value of the entity in a row. If it has one, `on_found` is called before.
    ///
    /// # Safety
    /// Nothing points to the value.
    #[inline(always)]
    pub unsafe fn remove_local(
        &self,
        locals: &Locals,
        entity: Entity,
        at: Row,
        on_found: impl FnOnce(),
    ) {
        let note = || {
            at.chunk.localized.set(self.clock.now());
            on_found();
        };
        // SAFETY: the caller's promise.
        unsafe { locals.remove(entity.slot(), note) }
    }

    /// Returns a relation's side, and lists it.
    pub fn open_relation(&self, component: Ref<Component>) -> Result<Ref<Relation>> {
        let relation = self.tables.open_store(component)?.relation.expect("it is a relation");
        enlist(&mut self.sides.relations.write(), relation, |own| &own.component)?;
        if component.id == ComponentId::PARENT {
            self.sides.hierarchy.set(Some(relation));
        }
        Ok(relation)
    }

    /// Makes room for the links of the entity in a slot, in a relation that was opened.
    #[inline]
    pub fn reserve_links(&self, relation: &Relation, slot: usize) -> Result {
        let page = slot / PAGE;
        if !self.sides.marks.read().is_open(page) {
            self.sides.marks.write().open(&self.tables.pools.structure, page)?;
        }
        if relation.nodes.is_open(page) { Ok(()) } else { relation.nodes.open(page) }
    }

    /// Whether [`Self::reserve_links`] would have nothing to do.
    #[inline]
    pub fn has_room_for_links(&self, relation: &Relation, slot: usize) -> bool {
        self.sides.marks.read().is_open(slot / PAGE) && relation.nodes.is_open(slot / PAGE)
    }

    /// Puts a source among a target's: before another, or with 0 last. Both have room for links.
    #[inline]
    pub fn link(&self, relation: &Relation, source: u32, target: u32, before: u32) {
        if relation.nodes.get(source).target != 0 {
            relation.nodes.unlink(source, self.clock.now());
        }
        relation.nodes.link(source, target, before, self.clock.now());
        self.sides.mark(source as usize);
        self.sides.mark(target as usize);
    }

    /// Returns the shared value that stands for a depth, or `None` for that of a root. The caller
    /// gives an error its two entities.
    #[inline]
    pub fn open_depth(&self, registry: &Registry, depth: u32) -> Result<Option<Ref<SharedValue>>> {
        if depth as usize > self.sides.depths.read().len() {
            self.add_depths(registry, depth)?;
        }
        Ok(self.sides.depths.read().get((depth as usize).wrapping_sub(1)).copied())
    }

    #[cold]
    fn add_depths(&self, registry: &Registry, depth: u32) -> Result {
        if depth > MAX_DEPTH {
            return Err(fault!(
                Limit,
                "with {}, some entity would have more than 4,096 ancestors; flatten the tree"
            ));
        }
        let (component, mut depths) =
            (registry.built_in(ComponentId::DEPTH)?, self.sides.depths.write());
        for next in depths.len() as u32 + 1..=depth {
            depths.make_room(1)?;
            // SAFETY: a depth's value is a `u32`.
            depths.push_reserved(
                unsafe { self.tables.intern(component, (&raw const next).cast(), false) }?.0,
            );
        }
        Ok(())
    }

    /// Makes room for [`Self::restore_links`].
    pub fn reserve_links_like(&self, relation: &Relation, copy: &Nodes) -> Result {
        relation.nodes.each_differing(Some(copy), &mut |page| match copy.is_used(page) {
            true => self.reserve_links(relation, page * PAGE),
            false => Ok(()),
        })
    }

    /// Makes a relation's links those of a copy, or with `None` removes them all.
    pub fn restore_links(&self, relation: &Relation, copy: Option<&Nodes>) {
        relation.nodes.mirror(copy, &|page| {
            let slots = (0..PAGE).map(|bit| page * PAGE + bit);
            let is_linked = |&slot: &usize| relation.nodes.get(slot as u32) != Default::default();
            slots.filter(is_linked).for_each(|slot| self.sides.mark(slot));
        });
    }

    /// Gives back the room that the sides do not use, or with `all` even the links.
    ///
    /// # Safety
    /// No change or iteration is under way. With `all`, the world is ending.
    #[cold]
    pub unsafe fn trim_sides(&self, all: bool) {
        let sides = &self.sides;
        sides.relations.read().iter().for_each(|own| own.nodes.trim(all));
        // SAFETY: the caller's promise; the list held each depth.
        unsafe {
            sides.locals.read().iter().for_each(|own| own.trim());
            for (page, marks) in sides.marks.write().pages.iter_mut().enumerate() {
                let has_state = |&bit: &usize| {
                    let slot = page * PAGE + bit;
                    sides.locals.read().iter().any(|own| own.has(slot))
                        || sides
                            .relations
                            .read()
                            .iter()
                            .any(|own| own.nodes.get(slot as u32) != Default::default())
                };
                marks.word =
                    bits_of(marks.word).filter(has_state).fold(0, |word, bit| word | 1 << bit);
            }
            sides.marks.write().trim(&self.tables.pools.structure, &|page| page.word == 0);
            let mut depths = sides.depths.write();
            // One that a snapshot holds comes back into use with a restore.
            while let Some(&last) = depths.last().filter(|last| all || last.holders.get() == 1) {
                depths.pop();
                self.tables.release_value(last);
            }
            depths.trim();
        }
    }

    /// Destroys the local values of the globals, or of all other entities, when the world ends.
    ///
    /// # Safety
    /// Nothing points to them.
    pub unsafe fn drop_locals(&self, singletons: bool) {
        for locals in self.sides.locals.read().iter() {
            locals.each_slot(&mut |slot| {
                if (slot == Entity::GLOBALS.slot()) == singletons {
                    // SAFETY: the caller's promise.
                    unsafe { locals.remove(slot, || ()) };
                }
            });
        }
    }
}
