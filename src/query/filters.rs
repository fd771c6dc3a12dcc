//! A query's filters on shared values. A set of them never changes, so whatever began with one
//! keeps it by holding it.

use super::Query;
use super::terms::Rule;
use crate::component::Component;
use crate::diag::{Result, fault};
use crate::memory::{Ref, Slice};
use crate::storage::{SharedValue, Storage};
use core::sync::atomic::{AtomicUsize, Ordering};

pub struct Filters {
    /// At least one, each of another component, and each held.
    pub values: Slice<Ref<SharedValue>>,
    holders: AtomicUsize,
}

impl Ref<Filters> {
    #[inline]
    pub(super) fn retain(self) -> Self {
        self.holders.fetch_add(1, Ordering::Relaxed);
        self
    }
}

impl Filters {
    /// Gives up a hold, and frees the set with the last.
    ///
    /// # Safety
    /// The caller has a hold, and does not use the set again through it.
    #[inline(never)]
    pub(super) unsafe fn release(filters: Option<Ref<Self>>, storage: &Storage) {
        if let Some(filters) = filters
            && filters.holders.fetch_sub(1, Ordering::AcqRel) == 1
        {
            // SAFETY: nothing holds the set, which held its values; `create` took both from this pool.
            unsafe {
                filters.values.iter().for_each(|&value| storage.tables.release_value(value));
                storage.tables.pools.structure.unbox(filters.values);
                storage.tables.pools.structure.unbox(filters);
            }
        }
    }

    fn create(
        storage: &Storage,
        mut values: impl Iterator<Item = Ref<SharedValue>> + Clone,
    ) -> Result<Option<Ref<Self>>> {
        let count = values.clone().count();
        if count == 0 {
            return Ok(None);
        }
        let values =
            storage.tables.pools.structure.array(count, |_| values.next().expect("counted"))?;
        let filters =
            storage.tables.pools.structure.boxed(Self { values, holders: AtomicUsize::new(1) });
        // SAFETY: nothing else has the array.
        let filters =
            filters.inspect_err(|_| unsafe { storage.tables.pools.structure.unbox(values) })?;
        values.iter().for_each(|value| _ = value.retain());
        Ok(Some(filters))
    }
}

impl Query {
    /// Whether its filters are held, and hold their values. It is for validation.
    pub fn holds_its_filters(&self) -> bool {
        self.filters.get().is_none_or(|filters| {
            filters.holders.load(Ordering::Relaxed) > 0
                && filters.values.iter().all(|value| value.has_outside_hold())
        })
    }

    /// Sets the filter on one component, or with null lifts it.
    ///
    /// # Safety
    /// `data` is null or a value of the component.
    pub unsafe fn filter(
        &self,
        storage: &Storage,
        component: Ref<Component>,
        data: *const u8,
    ) -> Result {
        let requires = self
            .terms
            .iter()
            .any(|term| term.id == component.id && matches!(term.rule, Rule::All | Rule::Present));
        if !(component.is_shared() && requires) {
            let text = fault!(
                InvalidArgument,
                "a filter needs a shared component that the query requires; add a term for it"
            );
            return Err(text.component(component.id));
        }
        let value = if data.is_null() {
            None
        } else {
            // SAFETY: the caller's promise.
            Some(unsafe { storage.tables.intern(component, data, false) }?.0)
        };
        let old = self.filters.get();
        let old_values = old.as_ref().map_or(&[][..], |old| &old.values).iter().copied();
        let mut result = Ok(());
        if old_values.clone().find(|old| old.store.component == component) != value {
            let others = old_values.filter(|old| old.store.component != component);
            result = Filters::create(storage, others.chain(value)).map(|new| {
                self.filters.set(new);
                self.filtered_at.set(storage.clock.now());
                // SAFETY: the query held the old set, and has the new one now.
                unsafe { Filters::release(old, storage) };
            });
        }
        // SAFETY: interning gave this hold.
        value.into_iter().for_each(|value| unsafe { storage.tables.release_value(value) });
        result
    }
}
