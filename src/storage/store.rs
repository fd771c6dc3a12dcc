//! What the storage keeps for each component that has been used.

use super::column_table::ColumnTable;
use super::{Archetype, Locals, Nodes, Relation, SharedValue, Tables};
use crate::component::{Component, ComponentId, Moment};
use crate::diag::Result;
use crate::diag::trace::Churn;
use crate::memory::{
    Alloc, Links, List, Purpose, Ref, Segmented, Sharded, Slabs, UncheckedCell, Vec,
};
use core::cell::Cell;
use core::sync::atomic::{AtomicBool, AtomicPtr, Ordering};

/// What has been done with a component, for statistics and advice. It is aligned, since the owner
/// writes it while workers read the rest of the store.
#[derive(Default)]
#[repr(align(64))]
pub struct Counts {
    /// Entities that gained it, and that lost it, other than by being spawned or destroyed.
    pub added: Cell<u64>,
    pub removed: Cell<u64>,
    /// The same, frame by frame, while tracing is on.
    pub churn: Cell<Churn>,
    toggled: AtomicBool,
}

impl Counts {
    /// Whether any entity's bit was ever cleared.
    pub fn was_toggled(&self) -> bool {
        self.toggled.load(Ordering::Relaxed)
    }

    #[inline(always)]
    pub fn note_toggle(&self) {
        if !self.was_toggled() {
            self.toggled.store(true, Ordering::Relaxed);
        }
    }
}

pub struct Store {
    pub component: Ref<Component>,
    /// Its side, if it is local or a relation.
    pub locals: Option<Ref<Locals>>,
    pub relation: Option<Ref<Relation>>,
    /// Empty unless some query has looked the component up.
    pub columns: ColumnTable,
    /// The archetypes that have the component, in no order.
    pub archetypes: UncheckedCell<Vec<Ref<Archetype>>>,
    /// Counts the times that one of them got its first row, lost its last, or changed its first chunk.
    pub occupancy_changes: Cell<u64>,
    /// The version of the last iteration whose change filter goes by this component's stamps.
    pub watched_at: Cell<u64>,
    /// The values that some entity has, in the order in which they came into use.
    pub used: List<SharedValue>,
    pub values: UncheckedCell<Sharded<SharedValue>>,
    /// The default value, while it is interned.
    pub(super) default: Cell<Option<Ref<SharedValue>>>,
    /// For the columns of full chunks.
    pub(super) blocks: UncheckedCell<Slabs>,
    pub counts: Counts,
    links: Links<Store>,
    shared_links: Links<Store>,
}

/// A query may be made, and so a store opened, while other threads look stores up.
pub struct Stores {
    by_id: Segmented<AtomicPtr<Store>>,
    all: List<Store>,
    shared: List<Store>,
    /// Where [`Self::round_robin`] goes on.
    turn: Cell<Option<Ref<Store>>>,
    alloc: Alloc,
}

impl Stores {
    pub(super) fn new(alloc: Alloc) -> Self {
        Self {
            by_id: Segmented::new(alloc),
            all: List::default(),
            shared: List::default(),
            turn: Cell::new(None),
            alloc,
        }
    }

    /// Returns `None` for a component that has never been used.
    #[inline]
    pub fn get(&self, id: ComponentId) -> Option<Ref<Store>> {
        let store = core::ptr::NonNull::new(self.by_id.get(id.index())?.load(Ordering::Acquire))?;
        // SAFETY: a store stays until the world ends.
        Some(unsafe { Ref::new(store) })
    }

    pub fn iter(&self) -> impl Iterator<Item = Ref<Store>> + use<> {
        self.all.iter(|store| &store.links)
    }

    pub fn of_shared(&self) -> impl Iterator<Item = Ref<Store>> + use<> {
        self.shared.iter(|store| &store.shared_links)
    }

    /// Goes round all of them once, from the one that the last caller stopped at.
    pub(super) fn round_robin(&self) -> impl Iterator<Item = Ref<Store>> {
        let first = self.turn.get().or(self.all.first());
        let next = move |store: &Ref<Store>| {
            store.links.next().or(self.all.first()).filter(|&next| Some(next) != first)
        };
        core::iter::successors(first, next).inspect(|&store| self.turn.set(Some(store)))
    }
}

impl Drop for Stores {
    fn drop(&mut self) {
        // SAFETY: `create_store` boxed each, and its archetypes and values are gone.
        self.iter().for_each(|store| unsafe { self.free(store) });
    }
}

impl Stores {
    /// # Safety
    /// `create_store` boxed the store and its side, which are empty and not used again.
    unsafe fn free(&self, store: Ref<Store>) {
        // SAFETY: the caller's promise.
        unsafe {
            store.locals.into_iter().for_each(|own| self.alloc.unbox(own));
            store.relation.into_iter().for_each(|own| self.alloc.unbox(own));
            self.alloc.unbox(store);
        }
    }
}

impl Tables {
    #[inline]
    pub fn open_store(&self, component: Ref<Component>) -> Result<Ref<Store>> {
        self.stores.get(component.id).map_or_else(|| self.create_store(component), Ok)
    }

    /// # Safety
    /// Nothing else refers to the store.
    unsafe fn give_side(&self, store: Ref<Store>) -> Result {
        let (component, alloc, pools) = (store.component, self.stores.alloc, &self.pools);
        // SAFETY: the caller's promise, and the pools outlive the stores.
        unsafe {
            if component.is_local() {
                let columns = pools.heap.account(Purpose::Columns);
                let locals = Locals::new(columns, Ref::to(&pools.small_blocks), component);
                (*store.as_ptr()).locals = Some(alloc.boxed(locals)?);
            } else if component.is_relation() {
                let nodes = Nodes::new(alloc, Ref::to(&pools.structure));
                let relation = Relation { component, nodes, orphans: Cell::default() };
                (*store.as_ptr()).relation = Some(alloc.boxed(relation)?);
            }
        }
        Ok(())
    }

    #[cold]
    fn create_store(&self, component: Ref<Component>) -> Result<Ref<Store>> {
        let stores = &self.stores;
        let (slot, columns) =
            (stores.by_id.open(component.id.index())?, self.pools.heap.account(Purpose::Columns));
        let block = component.stride().saturating_mul(self.pools.capacity as usize);
        let store = stores.alloc.boxed(Store {
            component,
            locals: None,
            relation: None,
            columns: ColumnTable::new(stores.alloc),
            archetypes: UncheckedCell::new(Vec::new_in(stores.alloc)),
            occupancy_changes: Cell::new(0),
            watched_at: Cell::new(0),
            used: List::default(),
            values: UncheckedCell::new(Sharded::new(stores.alloc)),
            default: Cell::new(None),
            blocks: UncheckedCell::new(Slabs::new(
                columns,
                block,
                component.align.max(64),
                component.id.index(),
            )),
            counts: Counts::default(),
            links: Links::default(),
            shared_links: Links::default(),
        })?;
        // SAFETY: nothing has kept the store.
        unsafe { self.give_side(store).inspect_err(|_| stores.free(store)) }?;
        slot.store(store.as_ptr(), Ordering::Release);
        stores.all.push(store, |store| &store.links);
        if component.is_shared() {
            stores.shared.push(store, |store| &store.shared_links);
        }
        Ok(store)
    }

    /// Counts a listener in the component, and one for ON_ADD or ON_REMOVE in its archetypes too.
    pub fn count_listener(&self, component: &Component, moment: Moment, by: i32) {
        component.observers.adjust(moment, by);
        if let Some(store) = self.stores.get(component.id) {
            if matches!(moment, Moment::Add | Moment::Remove) {
                let archetypes = store.archetypes.read();
                archetypes.iter().for_each(|archetype| archetype.observers.adjust(moment, by));
            }
            self.choose_paths(&store);
        }
    }

    /// Decides anew which quick paths are open to a component, after its description or its
    /// listeners have changed.
    pub fn choose_paths(&self, store: &Store) {
        let component = &*store.component;
        for archetype in store.archetypes.read().iter() {
            archetype
                .find(component.id)
                .into_iter()
                .for_each(|entry| entry.choose_paths(component));
        }
        self.partitions.invalidate_shortcuts();
    }
}
