//! Changes to entities, single and bulk.
//!
//! A structural change runs in this order: check, reserve all memory, tell ON_REMOVE and ON_REPLACE
//! listeners, commit without failing, tell ON_ADD and ON_SET listeners. Until it commits it leaves
//! nothing that a user can see. [`quick`] has the same changes for the usual case, in which nothing
//! needs reserving.
//!
//! In every call, values' data is null or holds live values of its component.
#![allow(unsafe_code)]

mod bulk;
mod edit;
mod input;
pub mod quick;
mod spawn;
pub mod write;

pub use bulk::Bulk;
pub use input::{Staged, refuse_placeholders};
pub use spawn::Spawn;

use crate::component::{Component, ComponentId, Moment, Registry};
use crate::diag::{Result, Status};
use crate::memory::{Alloc, Grow, Ref, Vec, sort};
use crate::query::Queries;
use crate::storage::{Archetype, Edge, Partition, Rows, SharedValue, Storage};
use input::Input;

pub trait Notify {
    /// Calls the listeners of those of the rows' components that the event `concerns`. They can
    /// change values, but not the structure.
    fn notify(&self, moment: Moment, rows: Rows, concerns: &dyn Fn(ComponentId) -> bool);
}

/// A shared value that a caller gave with INGOT_MOVE.
struct Moved {
    component: Ref<Component>,
    source: *mut u8,
    /// Where it went, with a hold; none if an equal one was interned already.
    taken: Option<Ref<SharedValue>>,
}

/// A change's plan. It is empty between changes, and keeps its memory.
pub struct Scratch {
    inputs: Vec<Input>,
    ids: Vec<ComponentId>,
    /// The partitions that will get rows.
    targets: Vec<Ref<Partition>>,
    /// For a spawn: each run of entities that go to one partition.
    runs: Vec<(Ref<Partition>, usize)>,
    moved: Vec<Moved>,
    spans: Vec<bulk::Span>,
    words: Vec<u64>,
    /// The rows of which listeners will hear once a bulk change is whole.
    arrivals: Vec<(Rows, Moment)>,
}

impl Scratch {
    pub fn new(alloc: Alloc) -> Self {
        Self {
            inputs: Vec::new_in(alloc),
            ids: Vec::new_in(alloc),
            targets: Vec::new_in(alloc),
            runs: Vec::new_in(alloc),
            moved: Vec::new_in(alloc),
            spans: Vec::new_in(alloc),
            words: Vec::new_in(alloc),
            arrivals: Vec::new_in(alloc),
        }
    }
}

/// One structural change under way.
pub struct Change<'a> {
    pub registry: &'a Registry,
    pub storage: &'a Storage,
    pub queries: &'a Queries,
    pub listeners: &'a dyn Notify,
    /// Listeners cannot reach it, since they cannot start a structural change.
    pub plan: &'a mut Scratch,
}

impl Change<'_> {
    /// The archetype of the ids in the plan.
    fn archetype_of_ids(&mut self) -> Result<Ref<Archetype>> {
        sort(&mut self.plan.ids, &|a, b| a < b);
        match self.storage.find_archetype(&self.plan.ids) {
            Some(known) => Ok(known),
            None => self
                .storage
                .create_archetype(self.registry, &self.plan.ids, &|new| self.queries.announce(new)),
        }
    }

    /// The archetype that has the component if `from` lacks it, and lacks it if `from` has it.
    fn neighbour(
        &mut self,
        from: Ref<Archetype>,
        component: ComponentId,
    ) -> Result<Ref<Archetype>> {
        if let Some(known) = self.storage.follow_edge(from, component) {
            return Ok(known);
        }
        self.plan.ids.clear();
        let added = (!from.has(component)).then_some(component);
        from.ids()
            .filter(|&id| id != component)
            .chain(added)
            .try_for_each(|id| self.plan.ids.add(id))?;
        let to = self.archetype_of_ids()?;
        self.storage.edges.write().add(Edge { from, component, to })?;
        Ok(to)
    }

    /// Opens the partition of `archetype` whose shared values are the inputs', and otherwise those
    /// of `from`, and takes it into the plan.
    fn target(
        &mut self,
        archetype: Ref<Archetype>,
        from: Option<Ref<Partition>>,
    ) -> Result<Ref<Partition>> {
        self.plan.targets.room(1)?;
        let value = |at: usize| {
            let component = archetype.component(archetype.shared[at]);
            let given = self.plan.inputs.iter().filter_map(|input| input.interned);
            let kept = from.iter().flat_map(|from| from.values.iter().map(|link| link.value()));
            given
                .chain(kept)
                .find(|value| value.store.component == component)
                .expect("a value for each shared component")
        };
        let partition = self.storage.open_partition(archetype, &value)?;
        self.take_into_plan(partition).map(|()| partition)
    }

    /// Keeps a partition open until the change ends.
    fn take_into_plan(&mut self, partition: Ref<Partition>) -> Result {
        if !partition.planned.get() {
            self.plan.targets.add(partition)?;
            partition.planned.set(true);
        }
        Ok(())
    }

    /// Empties the plan. After a failure that puts back all that it took.
    fn finish<T>(&mut self, result: Result<T>) -> Result<T> {
        self.clear(result.as_ref().err().map(|error| error.status()));
        result
    }

    fn clear(&mut self, failure: Option<Status>) {
        let (storage, plan) = (self.storage, &mut *self.plan);
        while let Some(span) = plan.spans.pop() {
            span.discard(storage, failure.is_some());
        }
        while let Some(partition) = plan.targets.pop() {
            partition.planned.set(false);
            partition.incoming.set(0);
            storage.settle(partition);
        }
        while let Some(input) = plan.inputs.pop() {
            input.discard(storage, failure.is_none());
        }
        while let Some(Moved { component, source, taken }) = plan.moved.pop() {
            // SAFETY: a source that was not taken is still live, and the caller gave it up. After a
            // failure this is the last hold on a value that was taken, so it goes back.
            unsafe {
                match taken {
                    Some(value) => {
                        storage.release_value_with(value, &|own| component.relocate(source, own, 1))
                    }
                    None if failure.is_none() => component.destroy(source, 1),
                    None => (),
                }
            }
        }
        plan.ids.clear();
        plan.runs.clear();
        plan.words.clear();
        plan.arrivals.clear();
        if failure == Some(Status::OutOfMemory) {
            storage.trim_pools();
        }
    }
}
