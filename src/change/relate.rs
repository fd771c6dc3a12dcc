//! What a change must check, reserve and link when it gives or takes a relation.
//!
//! Depth is part of a partition's key. So an entity that gets another depth takes all below it along,
//! each to another partition, and a partition may both give and get rows in one change.

use super::Change;
use super::input::Input;
use crate::component::{Component, ComponentId};
use crate::diag::{Error, Result, fault};
use crate::memory::{Grow, Ref};
use crate::storage::{Archetype, Entity, Nodes, Partition, Row, Storage};

/// Whether the entities in a row's chunk are prefabs.
pub(super) fn is_prefab(at: Row) -> bool {
    at.chunk.find(ComponentId::PREFAB).is_some()
}

#[cold]
pub(super) fn live_below_prefab(child: Entity, parent: Entity) -> Error {
    let text = fault!(
        InvalidArgument,
        "it would be a live child of the prefab {}; give INGOT_TAG_PREFAB to the child first, or instantiate"
    );
    text.entity(child).about_slot(parent.slot())
}

#[cold]
pub(super) fn cycle(child: Entity, parent: Entity) -> Error {
    let text =
        fault!(Cycle, "it would be its own ancestor below {}; give that another parent first");
    text.entity(child).component(ComponentId::PARENT).about_slot(parent.slot())
}

/// Makes the link of the entity in a row agree with its value, whose target becomes 0 if it is dead.
/// One that keeps its target keeps its place.
///
/// # Safety
/// The row has a live value of the relation. There is room for the links of both ends.
#[inline(never)]
pub(super) unsafe fn link_row(storage: &Storage, component: &Component, at: Row) {
    let relation = storage.relation(component.id).expect("it was opened");
    let column = at.chunk.column_of(component.id).expect("the row has the relation");
    let (source, value) =
        (at.entity().slot() as u32, column.at(at.row, component.size).cast::<Entity>());
    // SAFETY: the caller's promise; a relation begins with a handle.
    let target = unsafe { value.read_unaligned() };
    if storage.index.read().find(target).is_none() {
        // SAFETY: as above.
        unsafe { value.write_unaligned(Entity::NONE) };
        relation.nodes.unlink(source, storage.clock.now());
    } else if relation.nodes.get(source).target != target.slot() as u32 {
        storage.link(&relation, source, target.slot() as u32, 0);
    }
}

/// Puts a source before another of its target, or last.
pub fn reorder(storage: &Storage, component: &Component, source: Entity, before: Entity) -> Result {
    component.require_relation()?;
    let has = |entity| match storage.require(entity)?.chunk.find(component.id) {
        Some(_) => Ok(entity.slot() as u32),
        None => Err(entity.lacks(component.id)),
    };
    let slot = has(source)?;
    let relation = storage.relation(component.id).expect("an entity has it");
    let node = relation.nodes.get(slot);
    let next = if before == Entity::NONE {
        0
    } else {
        storage.require(before).map(|_| before.slot() as u32)?
    };
    if next != 0 && (node.target == 0 || relation.nodes.get(next).target != node.target) {
        let text =
            fault!(InvalidArgument, "{} is no source of the same target; pass one that is, or 0");
        return Err(text.entity(source).component(component.id).about_slot(before.slot()));
    }
    if node.target != 0 && next != slot && next != node.next {
        storage.link(&relation, slot, node.target, next);
    }
    Ok(())
}

impl Input {
    /// Returns the target in a relation's value for the n-th entity.
    ///
    /// # Safety
    /// The input's data is null, or has a live value for that entity.
    #[inline]
    pub(super) unsafe fn target(&self, entity: usize) -> Entity {
        // SAFETY: the caller's promise. Null data has no stride.
        Entity(unsafe { self.component.target_in(self.at(entity)) })
    }

    /// Sets that target to 0, in a copy of the values for so many entities.
    ///
    /// # Safety
    /// As [`Self::stage`]. The target is not 0.
    #[cold]
    pub(super) unsafe fn clear_target(
        &mut self,
        storage: &Storage,
        entity: usize,
        entities: usize,
    ) -> Result {
        if self.data.is_null() {
            self.data = self.component.describe().default_value;
        }
        // SAFETY: the caller's promise. A relation is plain, and so is never moved in place of being staged.
        unsafe {
            self.stage(storage, entities)?;
            self.at(entity).cast::<Entity>().cast_mut().write_unaligned(Entity::NONE);
        }
        Ok(())
    }
}

impl Change<'_> {
    /// Checks a target that is given, and makes room for its links. Returns its row, unless it is dead.
    /// `source` is for the message, and may be none.
    #[inline(never)]
    pub(super) fn plan_target(
        &self,
        component: Ref<Component>,
        source: Entity,
        target: Entity,
    ) -> Result<Option<Row>> {
        let (storage, at) = (self.storage, self.storage.find_row(target));
        component.require_mortal_end(target.0).and(component.require_mortal_end(source.0))?;
        if at.is_none() && component.cascades() {
            let error = match (target, source) {
                (Entity::NONE, _) => {
                    fault!(NoEntity, "its target is 0; give a live one, or remove the relation")
                        .entity(source)
                }
                (_, Entity::NONE) => {
                    fault!(NoEntity, "it is given as the target, but is dead; give a live one")
                        .entity(target)
                }
                _ => fault!(
                    NoEntity,
                    "it is given as the target of {}, but is dead; give a live one"
                )
                .entity(target)
                .about_slot(source.slot()),
            };
            return Err(error.component(component.id));
        }
        let relation = storage.open_relation(component)?;
        if at.is_some() {
            storage.reserve_links(&relation, target.slot())?;
        }
        if source != Entity::NONE {
            storage.reserve_links(&relation, source.slot())?;
        }
        Ok(at)
    }

    /// Returns the first of an entity and its ancestors that passes a test, among at most `steps`.
    pub(super) fn find_upward(
        &self,
        from: Entity,
        steps: u32,
        test: &dyn Fn(u32) -> bool,
    ) -> Option<u32> {
        let hierarchy = self.storage.sides.hierarchy.get()?;
        let parent_of =
            |&slot: &u32| Some(hierarchy.nodes.get(slot).target).filter(|&parent| parent != 0);
        core::iter::successors(Some(from.slot() as u32), parent_of)
            .take(steps as usize)
            .find(|&slot| test(slot))
    }

    /// Refuses making a prefab of an entity that has a live child, unless that `becomes_one` too.
    pub(super) fn check_children_are_prefabs(
        &self,
        entity: Entity,
        becomes_one: &dyn Fn(u32) -> bool,
    ) -> Result {
        let Some(hierarchy) = self.storage.sides.hierarchy.get() else { return Ok(()) };
        let mut children =
            hierarchy.nodes.sources(entity.slot() as u32).filter(|&child| !becomes_one(child));
        match children.find(|&child| !is_prefab(self.storage.linked_row(child).1)) {
            Some(child) => Err(live_below_prefab(self.storage.linked_entity(child), entity)),
            None => Ok(()),
        }
    }

    /// Returns an entity's parent, with its row.
    pub(super) fn parent_of(&self, entity: Entity) -> Option<(Entity, Row)> {
        let parent = self.storage.sides.hierarchy.get()?.nodes.get(entity.slot() as u32).target;
        (parent != 0).then(|| self.storage.linked_row(parent))
    }

    /// Opens and holds the partition of `archetype` at a depth, with the other shared values of `from`.
    /// Returns it with its place among the targets.
    #[inline(never)]
    pub(super) fn target_at_depth(
        &mut self,
        archetype: Ref<Archetype>,
        from: Ref<Partition>,
        depth: u32,
    ) -> Result<(Ref<Partition>, usize)> {
        let depth = self.storage.open_depth(self.registry, depth)?;
        let (own, others) = (usize::from(depth.is_some()), usize::from(from.archetype.has_parent));
        // The depth comes first among a partition's values.
        let value = |at: usize| {
            depth.filter(|_| at == 0).unwrap_or_else(|| from.values[at - own + others].value())
        };
        self.plan.targets.make_room()?;
        let partition = self.storage.tables.open_partition(archetype, &value)?;
        Ok((partition, self.plan.targets.hold(partition)))
    }

    /// Plans moving an entity's row to one of the targets.
    pub(super) fn plan_move(
        &mut self,
        entity: Entity,
        (to, target): (Ref<Partition>, usize),
    ) -> Result {
        self.plan.targets.list[target].incoming += 1;
        self.plan.moves.try_push((entity, to))
    }

    /// Plans the moves of all that lies below an entity which comes to be at `depth`. It passes over the
    /// entities that the change [lists](super::Plan::is_listed), and what lies below those.
    #[inline(never)]
    pub(super) fn plan_descendants(&mut self, root: Entity, mut depth: u32) -> Result {
        let Some(hierarchy) = self.storage.sides.hierarchy.get() else { return Ok(()) };
        let (nodes, top): (&Nodes, _) = (&hierarchy.nodes, root.slot() as u32);
        let (mut slot, mut descends) = (top, true);
        loop {
            let climbed;
            (slot, climbed) = nodes.next_below(top, slot, descends);
            if slot == 0 {
                return Ok(());
            }
            (depth, descends) = (depth.wrapping_add_signed(-climbed), !self.plan.is_listed(slot));
            if descends {
                let (entity, at) = self.storage.linked_row(slot);
                let to = self.target_at_depth(at.chunk.archetype, at.chunk.partition(), depth)?;
                self.plan_move(entity, to)?;
            }
        }
    }

    /// Makes room in each target for the rows that it will get.
    pub(super) fn reserve_targets(&self) -> Result {
        let mut targets = self.plan.targets.list.iter();
        targets.try_for_each(|to| self.storage.tables.reserve_rows(&to.partition, to.incoming))
    }

    /// Moves the rows, and leaves their new columns raw.
    ///
    /// # Safety
    /// Room was reserved for the moves, and the caller fills those columns, which are plain.
    #[inline(never)]
    pub(super) unsafe fn commit_moves(&self) {
        for &(entity, to) in self.plan.moves.iter() {
            let at = self.storage.find_row(entity).expect("it is alive");
            // SAFETY: the caller's promise, and the plan holds the partition.
            unsafe {
                self.storage.move_any_row(
                    (entity, at),
                    (to, to.chunk_with_room().expect("room was reserved")),
                )
            };
        }
    }
}
