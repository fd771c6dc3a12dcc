//! Components by id and by name.
//!
//! Jobs look ids up while another thread registers more. So the table only appends, and one that it
//! has outgrown is kept until the world ends, as is a description that another has replaced.

use super::list::ListPools;
use super::{Component, ComponentDesc, ComponentFlags, ComponentId, StorageKind, built_in};
use crate::access::Access;
use crate::diag::{Error, Result, fault};
use crate::memory::{Alloc, Grow, Hashed, Heap, Lock, Purpose, Ref, SharedPool, Table, Vec};
use crate::types::{Fields, Types};
use core::ffi::CStr;
use core::ptr::null_mut;
use core::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use core::sync::atomic::{AtomicBool, AtomicPtr, AtomicUsize};

pub const MAX_COMPONENTS: usize = 1 << 20;

impl Hashed for Ref<Component> {
    fn stored_hash(&self) -> u64 {
        self.seed
    }
}

/// Says why an id names no component.
#[cold]
#[inline(never)]
fn unknown(id: ComponentId) -> Error {
    if built_in::is_made_on_demand(id) {
        return Error::OUT_OF_MEMORY;
    }
    fault!(
        InvalidArgument,
        "unknown component id; use one that ingot_component_register gave for this world"
    )
    .component(id)
}

type Entry = Option<Ref<Component>>;

struct Owned {
    /// The last is in use.
    tables: Vec<Vec<AtomicPtr<Component>>>,
    names: Table<Ref<Component>>,
    descriptions: Vec<Ref<Fields>>,
    /// Those that users cannot name.
    hidden: [Entry; 2],
    /// Made with the first list.
    list_pools: Option<Ref<ListPools>>,
}

pub struct Registry {
    table: AtomicPtr<AtomicPtr<Component>>,
    len: AtomicUsize,
    owned: Lock<Owned>,

    /// Some component has gained handles since the archetypes last looked.
    pub gained_handles: AtomicBool,
    pub types: Types,
    access: Ref<Access>,
    heap: Ref<Heap>,
    alloc: Alloc,
}

/// What registering came to.
pub struct Registration {
    pub component: Ref<Component>,
    /// The component's description when the given one was compared with it.
    pub compared: Ref<Fields>,
    /// For a known name: the description that was given, if it should replace the component's.
    pub better: Option<Fields>,
}

impl Owned {
    fn find(&self, name: &CStr) -> Entry {
        self.names.find(Component::seed_of(name), |known| known.name.as_c_str() == name)
    }
}

impl Registry {
    /// `access` is not used until a hook runs.
    pub fn new(heap: Ref<Heap>, access: Ref<Access>) -> Result<Self> {
        let alloc = heap.account(Purpose::Other);
        let owned = Owned {
            tables: Vec::new_in(alloc),
            names: Table::new_in(alloc),
            descriptions: Vec::new_in(alloc),
            hidden: [None; 2],
            list_pools: None,
        };
        let registry = Self {
            table: AtomicPtr::new(null_mut()),
            len: AtomicUsize::new(0),
            owned: Lock::new(alloc, owned),
            gained_handles: AtomicBool::new(false),
            types: Types::new(alloc),
            access,
            heap,
            alloc,
        };
        // The tags share one description.
        let fields = registry.built_in(ComponentId::PREFAB)?.kept_fields();
        for id in [ComponentId::INACTIVE, ComponentId::GLOBALS] {
            let desc = built_in::describe(id).expect("it is built in");
            // SAFETY: a tag's description holds no pointer.
            unsafe { registry.make(&desc, fields, false, Some(id)) }?;
        }
        Ok(registry)
    }

    /// Returns a built-in component, and makes it when it is first asked for, so that a world pays
    /// only for those that it uses. Any thread may call this.
    #[cold]
    pub fn built_in(&self, id: ComponentId) -> Result<Ref<Component>> {
        let Some(desc) = built_in::describe(id) else { return Err(unknown(id)) };
        loop {
            if let Some(known) = self.try_get(id).or_else(|| self.hidden(id)) {
                return Ok(known);
            }
            // SAFETY: the description is a good one, with no pointer but to its fields.
            unsafe { self.insert(&desc, desc.own_fields(self.alloc, &self.types)?, Some(id)) }?;
        }
    }

    fn hidden(&self, id: ComponentId) -> Entry {
        self.owned.lock().hidden.into_iter().flatten().find(|known| known.id == id)
    }

    /// Turns the fields that a user gave into those of the value.
    fn fields_of_value(&self, desc: &ComponentDesc<'_>, given: Fields) -> Result<Fields> {
        if desc.storage == StorageKind::List {
            given.into_list(self.alloc, desc.size)
        } else {
            Ok(given)
        }
    }

    fn open_list_pools(&self) -> Result<Ref<ListPools>> {
        let pools = &mut self.owned.lock().list_pools;
        pools.map_or_else(|| Ok(*pools.insert(self.alloc.boxed(ListPools::new(&self.heap))?)), Ok)
    }

    /// Gives back the memory that no list uses. Only the owner may call this.
    pub fn trim_lists(&self) {
        let pools = self.owned.lock().list_pools;
        pools.into_iter().for_each(|pools| pools.each(SharedPool::trim));
    }

    /// The same, where most of it has lain unused since the last call.
    pub fn trim_idle_lists(&self) {
        let pools = self.owned.lock().list_pools;
        pools.into_iter().for_each(|pools| pools.each(SharedPool::trim_if_idle));
    }

    /// Gives the component of this name, and makes it if it is new. Any thread may call this.
    ///
    /// # Safety
    /// The description's pointers and hooks are good.
    pub unsafe fn register(&self, desc: &ComponentDesc<'_>) -> Result<Registration> {
        // SAFETY: the caller's promise.
        let checked = desc.check().and_then(|()| unsafe {
            let fields = desc.own_fields(self.alloc, &self.types)?;
            desc.check_with(&fields).map(|()| fields)
        });
        let fields = checked.map_err(|error| error.about(desc.name.as_ptr()))?;
        let Some(component) = self.find(desc.name) else {
            // SAFETY: the caller's promise, and the description was checked.
            return match unsafe { self.insert(desc, fields, None) }? {
                Some(component) => {
                    Ok(Registration { component, compared: component.kept_fields(), better: None })
                }
                // SAFETY: the caller's promise. This time the name is found.
                None => unsafe { self.register(desc) },
            };
        };
        let (compared, agrees) = {
            let _lock = self.owned.lock();
            (component.kept_fields(), component.agrees_with(desc, &fields))
        };
        if !agrees {
            let text = fault!(
                Mismatch,
                "the name is registered with other flags, storage, size, alignment, fields or kinds of hook; \
                 describe it alike everywhere, or rename it"
            );
            return Err(text.component(component.id));
        }
        // The functions of containers are hooks too.
        let replaces =
            desc.flags.contains(ComponentFlags::REPLACE_HOOKS) && fields.contents.containers;
        let better = (replaces || fields.says_more_than(compared.described()))
            .then(|| self.fields_of_value(desc, fields))
            .transpose()?;
        Ok(Registration { component, compared, better })
    }

    /// Returns `None` if another thread registered the name first. Only a built-in one has an `id` yet.
    ///
    /// # Safety
    /// As [`Component::new`].
    unsafe fn insert(
        &self,
        desc: &ComponentDesc<'_>,
        fields: Fields,
        id: Option<ComponentId>,
    ) -> Result<Entry> {
        let fields = self.alloc.boxed(self.fields_of_value(desc, fields)?)?;
        // SAFETY: the caller's promise. Unless the component was made, nothing has kept the fields.
        unsafe {
            let made = self.make(desc, fields, true, id);
            if !matches!(made, Ok(Some(_))) {
                self.alloc.unbox(fields);
            }
            made
        }
    }

    /// [`Self::insert`], with fields that the registry has already, or that it `adopts`.
    ///
    /// # Safety
    /// As [`Component::new`].
    #[inline(never)]
    unsafe fn make(
        &self,
        desc: &ComponentDesc<'_>,
        fields: Ref<Fields>,
        adopts: bool,
        id: Option<ComponentId>,
    ) -> Result<Entry> {
        let pools =
            (desc.storage == StorageKind::List).then(|| self.open_list_pools()).transpose()?;
        // SAFETY: the caller's promise.
        let made = unsafe { Component::new(self.alloc, self.access, desc, fields, pools) }?;
        // Making and dropping a component may run hooks, so neither is done under the lock.
        let component = self.alloc.boxed(made)?;
        let published = self.publish(component, adopts.then_some(fields), id);
        if !matches!(published, Ok(Some(_))) {
            // SAFETY: nothing has kept it.
            unsafe { self.alloc.unbox(component) };
        }
        published
    }

    /// Gives a component that no other thread knows its id, and puts it in the tables.
    fn publish(
        &self,
        component: Ref<Component>,
        fields: Option<Ref<Fields>>,
        id: Option<ComponentId>,
    ) -> Result<Entry> {
        let (owned, len) = (&mut *self.owned.lock(), self.len.load(Relaxed));
        let id = id.unwrap_or(ComponentId(len as u32).max(ComponentId::FIRST_USER));
        let hidden = usize::from(id == ComponentId::DEPTH);
        if owned.find(component.name.as_c_str()).is_some()
            || id.is_hidden() && owned.hidden[hidden].is_some()
        {
            return Ok(None);
        }
        if id.index() == ComponentId::FIRST_USER.index() + MAX_COMPONENTS {
            return Err(fault!(
                Limit,
                "a world has at most 1,048,576 components; use values in place of types"
            ));
        }
        let Owned { tables, names, descriptions, .. } = owned;
        descriptions.make_room(1)?;
        names.make_room(1)?;
        if tables.last().is_none_or(|table| table.len() <= id.index()) {
            let (mut table, size) = (Vec::new_in(self.alloc), (id.index() * 2).max(36));
            table.make_room(size)?;
            tables.make_room(1)?;
            let old = |at| {
                tables
                    .last()
                    .and_then(|old| old.get(at))
                    .map_or(null_mut(), |own: &AtomicPtr<_>| own.load(Relaxed))
            };
            (0..size).for_each(|at| table.push_reserved(AtomicPtr::new(old(at))));
            self.table.store(table.as_mut_ptr(), Release);
            tables.push_reserved(table);
        }
        // SAFETY: nothing else refers to the component yet.
        unsafe { (*component.as_ptr()).id = id };
        fields.into_iter().for_each(|fields| descriptions.push_reserved(fields));
        if id.is_hidden() {
            owned.hidden[hidden] = Some(component);
        } else {
            names.push_reserved(component);
            tables[tables.len() - 1][id.index()].store(component.as_ptr(), Release);
            self.len.store(len.max(id.index() + 1), Release);
        }
        Ok(Some(component))
    }

    /// Gives a description an address, at which it stays until the world ends.
    pub fn keep(&self, fields: Fields) -> Result<Ref<Fields>> {
        let descriptions = &mut self.owned.lock().descriptions;
        descriptions.make_room(1)?;
        self.alloc.boxed(fields).inspect(|&kept| descriptions.push_reserved(kept))
    }

    /// Gives a component the description `fields` in place of `compared`, with which it agrees. Where
    /// that changes how its shared values compare, the caller has interned those anew.
    ///
    /// Returns false, and changes nothing, if another thread has replaced `compared` meanwhile. The
    /// caller then registers again.
    #[must_use]
    pub fn redescribe(
        &self,
        component: &Component,
        compared: Ref<Fields>,
        fields: Ref<Fields>,
        flags: ComponentFlags,
    ) -> bool {
        // Under the lock, so that `register` sees the description and the flag change together.
        let _lock = self.owned.lock();
        if component.kept_fields() != compared {
            return false;
        }
        if flags.contains(ComponentFlags::NO_DEFAULT) && component.default.get().is_null() {
            component.lacks_default.store(true, Relaxed);
        }
        component.fields.store(fields.as_ptr(), Release);
        component.note_description();
        self.gained_handles
            .fetch_or(fields.contents.handles && !compared.contents.handles, Release);
        true
    }

    #[inline(always)]
    pub fn try_get(&self, id: ComponentId) -> Entry {
        // SAFETY: a table that is read after the length has at least that many entries, and a
        // component stays until the world ends.
        (id.index() < self.len.load(Acquire)).then(|| unsafe {
            let entry = (*self.table.load(Acquire).add(id.index())).load(Acquire);
            core::ptr::NonNull::new(entry).map(|component| Ref::new(component))
        })?
    }

    #[inline(always)]
    pub fn get(&self, id: ComponentId) -> Result<Ref<Component>> {
        self.try_get(id).map_or_else(|| self.get_unused(id), Ok)
    }

    #[cold]
    #[inline(never)]
    fn get_unused(&self, id: ComponentId) -> Result<Ref<Component>> {
        self.open_unused(id).ok_or_else(|| unknown(id))
    }

    #[cold]
    #[inline(never)]
    fn open_unused(&self, id: ComponentId) -> Entry {
        built_in::is_made_on_demand(id).then(|| self.built_in(id).ok())?
    }

    /// For an id that was checked before, or that came from an archetype.
    #[inline(never)]
    pub fn known(&self, id: ComponentId) -> Ref<Component> {
        self.try_get(id).or_else(|| self.hidden(id)).expect("a registered component")
    }

    pub fn find(&self, name: &CStr) -> Entry {
        self.owned.lock().find(name)
    }

    /// [`Self::find`], for the built-in ones that have not been made yet too.
    pub fn find_id(&self, name: &CStr) -> Option<ComponentId> {
        self.find(name).map(|component| component.id).or_else(|| built_in::find(name))
    }

    pub fn iter(&self) -> impl Iterator<Item = Ref<Component>> {
        (0..self.len.load(Acquire)).filter_map(|id| self.try_get(ComponentId(id as u32)))
    }
}

impl Drop for Registry {
    fn drop(&mut self) {
        let owned = self.owned.lock();
        // SAFETY: each came from `boxed`, and the registry is the last part to use it.
        unsafe {
            let hidden = owned.hidden.into_iter().flatten();
            self.iter().chain(hidden).for_each(|component| self.alloc.unbox(component));
            owned.descriptions.iter().for_each(|&kept| self.alloc.unbox(kept));
            owned.list_pools.into_iter().for_each(|pools| self.alloc.unbox(pools));
        }
    }
}
