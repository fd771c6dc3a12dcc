//! What the storage keeps for each component, and the interned values of shared ones.

use super::partition::Chain;
use super::{Archetype, Storage};
use crate::component::{Component, Copying};
use crate::diag::{Result, fault};
use crate::memory::{Grow, Heap, Links, List, Part, Purpose, Ref, Slabs, Spread, Table, Vec, mix};
use crate::types::Fields;
use core::alloc::Layout;
use core::cell::Cell;

pub struct Store {
    pub component: Ref<Component>,
    /// Those that have the component.
    pub archetypes: Part<Vec<Ref<Archetype>>>,
    /// The values that some entity has, in the order in which they came into use.
    pub used: List<SharedValue>,
    pub(super) blocks: Part<Slabs>,
    pub values: Part<Table<Ref<SharedValue>>>,
    /// The default value, while it is interned.
    default: Cell<Option<Ref<SharedValue>>>,
    pub(super) links: Links<Store>,
}

impl Store {
    pub(super) fn new(heap: &Heap, component: Ref<Component>, capacity: u32) -> Self {
        let block = component.stride().saturating_mul(capacity as usize);
        Self {
            component,
            archetypes: Part::new(Vec::new_in(heap.account(Purpose::Structure))),
            used: List::default(),
            blocks: Part::new(Slabs::new(
                heap.account(Purpose::Columns),
                block,
                component.align.max(64),
                component.id.index(),
            )),
            values: Part::new(Table::new_in(heap.account(Purpose::Structure))),
            default: Cell::new(None),
            links: Links::default(),
        }
    }

    /// # Safety
    /// `data` is a value of the component.
    unsafe fn find(&self, data: *const u8) -> (u64, Option<Ref<SharedValue>>) {
        // SAFETY: the caller's promise; interned values are live.
        self.component.guarded(|| unsafe {
            let fields = self.component.fields();
            let hash = mix(self.component.hash(fields, 0, data));
            let same = |known: &Ref<SharedValue>| {
                known.hash.get() == hash && self.component.equals(fields, known.data, data)
            };
            (hash, self.values.read().find(hash, same).copied())
        })
    }

    /// The interned equal of a value, without a hold.
    ///
    /// # Safety
    /// `data` is a value of the component.
    pub unsafe fn interned(&self, data: *const u8) -> Option<Ref<SharedValue>> {
        // SAFETY: the caller's promise.
        unsafe { self.find(data) }.1
    }

    /// Hashes the values anew, after `replace_hooks` and by the description that is to come. It
    /// fails before either if that description would make two of the values equal.
    pub fn rehash(&self, better: Option<&Fields>, replace_hooks: impl FnOnce()) -> Result {
        let (component, mut values) = (&*self.component, self.values.write());
        let (mut fresh, fields) =
            (Table::new_in(*values.allocator()), better.unwrap_or(component.fields()));
        fresh.room(values.len())?;
        // Only padding can make values equal that were not, and then no hook or container is called.
        let old = component.fields();
        if component.hooks().equals.is_none() && !old.typed && !fields.has_same_padding(old) {
            // SAFETY: interned values are live.
            let hash = |value: &Ref<SharedValue>| unsafe { fields.hash(0, value.data) };
            for &value in values.iter() {
                // SAFETY: as above.
                let equal =
                    |known: &Ref<SharedValue>| unsafe { fields.equals(known.data, value.data) };
                if fresh.find(hash(&value), equal).is_some() {
                    let text = fault!(
                        Mismatch,
                        "shared values are in use that differ only in the padding which this \
                         description has; register it before any value is given"
                    );
                    return Err(text.component(component.id));
                }
                fresh.insert_unique(hash(&value), value, hash);
            }
            fresh.clear();
        }
        replace_hooks();
        for &value in values.iter() {
            // SAFETY: interned values are live.
            value
                .hash
                .set(mix(component.guarded(|| unsafe { component.hash(fields, 0, value.data) })));
            fresh.put(value);
        }
        *values = fresh;
        Ok(())
    }
}

/// One value of a shared component, followed in memory by its bytes.
pub struct SharedValue {
    pub data: *mut u8,
    pub store: Ref<Store>,
    /// The partitions with rows that have it.
    pub uses: Cell<usize>,
    pub links: Links<SharedValue>,
    /// Partitions, filters, snapshots and changes under way. It is freed with the last.
    pub(crate) holders: Cell<usize>,
    /// One of its chains, and how many others are in the storage's table. Most values occur in one
    /// archetype, and so need no look into that.
    pub(super) chain: Cell<Option<Ref<Chain>>>,
    pub(super) other_chains: Cell<usize>,
    hash: Cell<u64>,
}

impl Spread for Ref<SharedValue> {
    fn spread(&self) -> u64 {
        self.hash.get()
    }
}

impl Ref<SharedValue> {
    pub fn retain(self) -> Self {
        self.holders.update(|holders| holders + 1);
        self
    }
}

/// The layout of a value with its header, and where its bytes begin.
fn layout_of(component: &Component) -> (Layout, usize) {
    Layout::new::<SharedValue>().extend(component.layout()).expect("components are at most 1 GiB")
}

impl Storage {
    /// Gives the interned equal of `data`, or of the default where that is null, with a hold for the
    /// caller. If it is new and `moved` is set, `data` is relocated into it; the flag tells.
    ///
    /// # Safety
    /// `data` is null or a value of the component.
    pub unsafe fn intern(
        &self,
        component: Ref<Component>,
        data: *const u8,
        moved: bool,
    ) -> Result<(Ref<SharedValue>, bool)> {
        let store = self.open_store(component)?;
        let (mut hash, known) =
        // SAFETY: the caller's promise.
            if data.is_null() { (0, store.default.get()) } else { unsafe { store.find(data) } };
        if let Some(known) = known {
            return Ok((known.retain(), false));
        }
        component.require_value(data)?;
        if !data.is_null() && !moved {
            component.require_copyable()?;
        }
        store.values.write().room(1)?;
        let (layout, offset) = layout_of(&component);
        let block = self.structure.take(layout)?;
        // SAFETY: the block has room for the header and, at `offset`, for one value.
        unsafe {
            let own = block.as_ptr().add(offset);
            if moved {
                component.relocate(own, data.cast_mut(), 1)
            } else {
                component.repeat(own, data, 1)
            }
            if component.copying == Copying::Bytes {
                // Otherwise the padding would tell who interned the value.
                component.fields().clear_padding(own);
            }
            if data.is_null() {
                let known;
                (hash, known) = store.find(own);
                if let Some(known) = known {
                    component.destroy(own, 1);
                    self.structure.give(block, layout);
                    store.default.set(Some(known));
                    return Ok((known.retain(), false));
                }
            }
            let (uses, holders, hash) = (Cell::new(0), Cell::new(1), Cell::new(hash));
            block.cast().write(SharedValue {
                data: own,
                store,
                uses,
                links: Links::default(),
                holders,
                chain: Cell::new(None),
                other_chains: Cell::new(0),
                hash,
            });
            let value = Ref::new(block.cast());
            store.values.write().put(value);
            if data.is_null() {
                store.default.set(Some(value));
            }
            Ok((value, moved))
        }
    }

    /// Gives up a hold, and destroys the value with the last.
    pub(crate) fn release_value(&self, value: Ref<SharedValue>) {
        // SAFETY: the value is live, and is about to be freed.
        self.release_value_with(value, &|own| unsafe { value.store.component.destroy(own, 1) });
    }

    /// Like [`Self::release_value`], but `dispose` is what ends the value.
    pub(crate) fn release_value_with(&self, value: Ref<SharedValue>, dispose: &dyn Fn(*mut u8)) {
        value.holders.update(|holders| holders - 1);
        if value.holders.get() > 0 {
            return;
        }
        let store = value.store;
        if let Ok(entry) =
            store.values.write().find_entry(value.hash.get(), |&known| known == value)
        {
            entry.remove();
        }
        store.default.update(|default| default.filter(|&default| default != value));
        dispose(value.data);
        // SAFETY: nothing holds the value, and `intern` made it with this layout.
        unsafe { self.structure.give(value.raw().cast(), layout_of(&store.component).0) };
    }
}
