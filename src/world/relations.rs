//! Reading links and names, and reordering sources.
//!
//! Only a structural call changes a link or a relation's value, so a job may read both.

use super::World;
use crate::change::reorder;
use crate::component::ComponentId;
use crate::diag::Result;
use crate::storage::{Entity, Node, Row};
use crate::types::RawList;

/// Returns the name of the entity in a row, if it has one.
///
/// # Safety
/// Nothing writes the name while the result is in use.
#[inline(never)]
pub(super) unsafe fn name_in<'a>(at: Row) -> Option<&'a [u8]> {
    let column = at.chunk.column_of(ComponentId::NAME)?;
    // SAFETY: the row has a live list of bytes; and the caller's promise.
    unsafe {
        let list = *column.at(at.row, size_of::<RawList>()).cast::<RawList>();
        Some(if list.count == 0 {
            &[]
        } else {
            core::slice::from_raw_parts(list.items, list.count)
        })
    }
}

impl World {
    /// Follows one of an entity's links. Gives none for a dead entity, and for what is no relation.
    #[inline(always)]
    fn follow(
        &self,
        entity: Entity,
        relation: ComponentId,
        link: impl FnOnce(Node) -> u32,
    ) -> Entity {
        let relation = self
            .storage
            .relation(relation)
            .filter(|_| self.is_alive(entity) && !self.access.is_rebuilding());
        relation.map_or(Entity::NONE, |own| {
            self.storage.linked_entity(link(own.nodes.get(entity.slot() as u32)))
        })
    }

    pub fn target(&self, source: Entity, relation: ComponentId) -> Entity {
        self.follow(source, relation, |node| node.target)
    }

    pub fn first_source(&self, target: Entity, relation: ComponentId) -> Entity {
        self.follow(target, relation, |node| node.first)
    }

    pub fn next_source(&self, source: Entity, relation: ComponentId) -> Entity {
        self.follow(source, relation, Node::next_source)
    }

    /// Returns the one after `entity` in a walk below `root`, which begins with `root` itself.
    pub fn next_descendant(&self, root: Entity, entity: Entity) -> Entity {
        let Some(hierarchy) = self.storage.sides.hierarchy.get().filter(|_| self.is_alive(root))
        else {
            return Entity::NONE;
        };
        let next = |_| hierarchy.nodes.next_below(root.slot() as u32, entity.slot() as u32, true).0;
        self.follow(entity, ComponentId::PARENT, next)
    }

    /// Returns the first child of that name. With no parent it returns the root of that name that has
    /// the lowest slot.
    pub fn find_child(&self, parent: Entity, name: &[u8]) -> Result<Entity> {
        self.access.require_component(ComponentId::NAME, false)?;
        // SAFETY: no job writes names.
        let is_named = |at: Row| unsafe { name_in(at) } == Some(name);
        if parent != Entity::NONE {
            let some = |child: Entity| (child != Entity::NONE).then_some(child);
            let first = some(self.first_source(parent, ComponentId::PARENT));
            let mut children = core::iter::successors(first, |&own| {
                some(self.next_source(own, ComponentId::PARENT))
            });
            return Ok(children
                .find(|&child| self.storage.find_row(child).is_some_and(is_named))
                .unwrap_or_default());
        }
        let Some(store) = self.storage.tables.stores.get(ComponentId::NAME) else {
            return Ok(Entity::NONE);
        };
        let archetypes = store.archetypes.read();
        let roots = archetypes.iter().filter(|own| !own.has_parent && !own.has_singletons());
        let mut lowest = Entity::NONE;
        for partition in roots.flat_map(|own| own.partitions.iter(|partition| &partition.siblings))
        {
            for chunk in partition.iter() {
                for entity in chunk.all_rows().iter().filter(|&at| is_named(at)).map(Row::entity) {
                    if lowest == Entity::NONE || entity.slot() < lowest.slot() {
                        lowest = entity;
                    }
                }
            }
        }
        Ok(lowest)
    }

    pub fn reorder(&self, source: Entity, relation: ComponentId, before: Entity) -> Result {
        self.structural(|| reorder(&self.storage, &*self.registry.get(relation)?, source, before))
            .map_err(|error| error.or_entity(source))
    }
}
