//! Changes by query that go entity by entity: of local components and relations, which chunks cannot
//! take as a whole. The entities are listed first, in the order of iteration.

use super::relate::{cycle, is_prefab, link_row, live_below_prefab};
use super::{Change, Notify};
use crate::component::{Component, ComponentId, Moment};
use crate::diag::Result;
use crate::memory::{Grow, Ref};
use crate::query::Selection;
use crate::record::Bulk;
use crate::storage::{Entity, MAX_DEPTH, Row};

impl Change<'_> {
    /// Lists the matches that have a component, or lack it, or both, each with whether it has it.
    pub(super) fn list_matches(
        &mut self,
        selection: Selection,
        id: ComponentId,
        [having, lacking]: [bool; 2],
    ) -> Result {
        let (storage, entities, locals) =
            (self.storage, &mut self.plan.entities, self.storage.locals_of(id));
        selection.each_chunk(storage, &mut |chunk, matched| {
            entities.make_room(chunk.rows() as usize)?;
            selection.query.each_run(matched, chunk, &mut |rows| {
                for &entity in rows.handles() {
                    let has = locals
                        .map_or_else(|| chunk.find(id).is_some(), |own| own.has(entity.slot()));
                    if if has { having } else { lacking } {
                        entities.push_reserved((entity, has));
                    }
                }
            });
            Ok(())
        })
    }

    /// Refuses adding or removing the prefab tag where that would leave a live child below a prefab.
    #[inline(never)]
    pub(super) fn check_prefabs(&mut self, selection: Selection, removes: bool) -> Result {
        self.list_matches(selection, ComponentId::PREFAB, [removes, !removes])?;
        self.plan.index_entities(self.storage)?;
        self.plan.entities.iter().try_for_each(|&(entity, _)| match self.parent_of(entity) {
            _ if !removes => {
                self.check_children_are_prefabs(entity, &|child| self.plan.is_listed(child))
            }
            Some((parent, at)) if is_prefab(at) && !self.plan.is_listed(parent.slot() as u32) => {
                Err(live_below_prefab(entity, parent))
            }
            _ => Ok(()),
        })
    }

    /// Adds, sets or removes a local component or a relation.
    ///
    /// # Safety
    /// As [`Self::bulk`].
    #[inline(never)]
    pub(super) unsafe fn bulk_listed(
        &mut self,
        selection: Selection,
        bulk: Bulk,
        component: Ref<Component>,
    ) -> Result {
        // SAFETY: the caller's promise; the commit follows a complete plan.
        unsafe {
            self.plan_listed(selection, bulk, component).map(|()| self.commit_listed(component))
        }
    }

    /// # Safety
    /// As [`Self::bulk`].
    unsafe fn plan_listed(
        &mut self,
        selection: Selection,
        bulk: Bulk,
        component: Ref<Component>,
    ) -> Result {
        let values = bulk.split().1;
        // SAFETY: the caller's promise. The value is for many entities, however many match.
        unsafe { self.take_inputs(values, 2, 0) }?;
        let data = values.first().map(|value| value.data);
        let keeps = matches!(bulk, Bulk::Add(value) if value.data.is_null())
            || data.is_some() && component.size == 0;
        self.list_matches(selection, component.id, [!keeps, matches!(bulk, Bulk::Add(_))])?;
        if matches!(bulk, Bulk::Set(_)) || !self.plan.entities.is_empty() {
            data.map_or(Ok(()), |data| component.require_value(data))?;
        }
        let super::Plan { inputs, locals, entities, .. } = &mut *self.plan;
        inputs
            .iter_mut()
            .chain(locals.iter_mut())
            // SAFETY: the caller's promise.
            .try_for_each(|own| unsafe { own.stage(self.storage, 2) })?;
        if component.is_relation() {
            // SAFETY: as above.
            return unsafe { self.plan_relations(component) };
        }
        let mut lacking = entities.iter().filter(|(_, has)| !has);
        lacking.try_for_each(|(entity, _)| self.storage.reserve_local(component, entity.slot()))
    }

    /// # Safety
    /// The input, if there is one, has null data or a live value.
    unsafe fn plan_relations(&mut self, component: Ref<Component>) -> Result {
        // SAFETY: the caller's promise.
        let target = self.plan.inputs.first().map(|input| unsafe { input.target(0) });
        let is_parent = component.id == ComponentId::PARENT;
        if is_parent {
            self.plan.index_entities(self.storage)?;
        }
        for at in 0..self.plan.entities.len() {
            let (entity, has) = self.plan.entities[at];
            let (from, mut parent) = (self.storage.require(entity)?, None);
            if let Some(target) = target {
                parent = self
                    .plan_target(component, entity, target)?
                    .filter(|_| is_parent)
                    .map(|at| (target, at));
            }
            if let Some((parent, row)) = parent {
                let is_listed = |slot| self.plan.is_listed(slot);
                if let Some(slot) =
                    self.find_upward(parent, if at == 0 { MAX_DEPTH + 1 } else { 0 }, &is_listed)
                {
                    return Err(cycle(self.storage.linked_entity(slot), parent));
                } else if is_prefab(row) && !is_prefab(from) {
                    return Err(live_below_prefab(entity, parent));
                }
            }
            let depth = if is_parent {
                parent.map_or(0, |(_, row)| row.chunk.depth() + 1)
            } else {
                from.chunk.depth()
            };
            let (home, stays) = (from.chunk.partition(), has == target.is_some());
            let archetype =
                if stays { home.archetype } else { self.toggled(home.archetype, component.id)? };
            let name = |error: crate::diag::Error| {
                error.entity(entity).about_slot(target.unwrap_or(entity).slot())
            };
            if !stays || depth != home.depth() {
                let to = self.target_at_depth(archetype, home, depth).map_err(name)?;
                self.plan_move(entity, to)?;
            }
            if depth != home.depth() {
                self.plan_descendants(entity, depth).map_err(name)?;
            }
        }
        self.reserve_targets()
    }

    /// Tells a component's listeners of one entity.
    pub(super) fn notify_of(&self, moment: Moment, component: &Component, entity: Entity) {
        if component.observers.any(moment) {
            notify_of(self.storage, self.listeners, moment, component, entity);
        }
    }

    /// # Safety
    /// [`Self::plan_listed`] has just succeeded for this component.
    unsafe fn commit_listed(&self, component: Ref<Component>) {
        let (storage, plan) = (self.storage, &*self.plan);
        let Some(store) = storage.tables.stores.get(component.id) else { return };
        let input = plan.inputs.first().or(plan.locals.first());
        for &(entity, _) in plan.entities.iter().filter(|(_, has)| *has) {
            self.notify_of(
                if input.is_some() { Moment::Replace } else { Moment::Remove },
                &component,
                entity,
            );
        }
        // SAFETY: the plan reserved room, and the new columns are filled next.
        unsafe { self.commit_moves() };
        for &(entity, has) in plan.entities.iter() {
            let at: Row = storage.find_row(entity).expect("it is alive");
            // SAFETY: the plan reserved room, and has staged the input. A relation is plain.
            unsafe {
                match (input, store.locals, store.relation) {
                    (Some(input), Some(_), _) => input.give_local(storage, at, 0),
                    (None, Some(locals), _) => storage.remove_local(&locals, entity, at, || ()),
                    (Some(input), ..) => {
                        input.overwrite(
                            at.chunk.column_of(component.id).expect("it has moved"),
                            at.alone(),
                            storage,
                        );
                        link_row(storage, &component, at);
                    }
                    (None, _, relation) => relation.into_iter().for_each(|own| {
                        own.nodes.unlink(entity.slot() as u32, storage.clock.now())
                    }),
                }
            }
            let count = if input.is_some() { &store.counts.added } else { &store.counts.removed };
            count.update(|count| count + u64::from(has != input.is_some()));
        }
        for &(entity, has) in plan.entities.iter().filter(|_| input.is_some()) {
            self.notify_of(if has { Moment::Set } else { Moment::Add }, &component, entity);
        }
    }
}

#[inline(never)]
fn notify_of(
    storage: &crate::storage::Storage,
    listeners: &dyn Notify,
    moment: Moment,
    component: &Component,
    entity: Entity,
) {
    if let Some(value) = storage.local_value(entity, component.id) {
        listeners.notify_local(moment, component, entity, value);
    } else if let Some(at) = storage.find_row(entity).filter(|_| !component.is_local()) {
        listeners.notify(moment, at.alone(), &|id| id == component.id);
    }
}
