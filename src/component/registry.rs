//! Components by id and by name, and the checks on values that every path shares.
//!
//! Jobs look ids up while another thread registers more. So the table only appends, and one that it
//! has outgrown is kept until the world ends, as is a description that another has replaced.

use super::{Component, ComponentDesc, ComponentFlags, ComponentId, Copying};
use crate::access::Access;
use crate::diag::{Error, Result, fault};
use crate::memory::{Alloc, Grow, Hashed, Lock, Ref, Table, Vec};
use crate::types::{Fields, Types};
use core::ffi::CStr;
use core::ptr::null_mut;
use core::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use core::sync::atomic::{AtomicBool, AtomicPtr, AtomicUsize};

pub const MAX_COMPONENTS: usize = 1 << 20;
/// The most that one entity has.
pub const MAX_COLUMNS: usize = u16::MAX as usize - 1;

bitflags::bitflags! {
    #[repr(transparent)]
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct ValueFlags: u32 {
        const PER_ENTITY = 0x10;
        const MOVE = 0x20;
        const START_DISABLED = 0x40;
    }
}

/// Laid out as `ingot_value`.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Value {
    pub component: ComponentId,
    pub flags: ValueFlags,
    /// Null for the default value.
    pub data: *const u8,
}

impl Value {
    #[inline(always)]
    pub fn new(component: ComponentId, data: *const u8) -> Self {
        Self { component, flags: ValueFlags::empty(), data }
    }
}

impl Hashed for Ref<Component> {
    fn stored_hash(&self) -> u64 {
        self.seed
    }
}

#[cold]
pub fn too_many_columns() -> Error {
    fault!(Limit, "an entity has at most 65,534 components; merge some")
}

type Entry = Option<Ref<Component>>;

struct Owned {
    /// The last is in use.
    tables: Vec<Vec<Entry>>,
    names: Table<Ref<Component>>,
    descriptions: Vec<Ref<Fields>>,
}

pub struct Registry {
    table: AtomicPtr<Entry>,
    len: AtomicUsize,
    owned: Lock<Owned>,
    globals: Option<Ref<Component>>,
    /// Some component has gained handles since the archetypes last looked.
    pub gained_handles: AtomicBool,
    pub types: Types,
    access: Ref<Access>,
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
    pub fn new(alloc: Alloc, access: Ref<Access>) -> Result<Self> {
        let (tables, descriptions) = (Vec::new_in(alloc), Vec::new_in(alloc));
        let mut registry = Self {
            table: AtomicPtr::new(null_mut()),
            len: AtomicUsize::new(0),
            owned: Lock::new(alloc, Owned { tables, names: Table::new_in(alloc), descriptions }),
            globals: None,
            gained_handles: AtomicBool::new(false),
            types: Types::new(alloc),
            access,
            alloc,
        };
        // SAFETY: there are no fields, and so no names.
        let empty =
            registry.keep(unsafe { Fields::new(alloc, &registry.types, &[], 0, false) }?)?;
        let tag = |name| {
            let desc = ComponentDesc { name, ..ComponentDesc::default() };
            // SAFETY: a tag's description holds no pointer.
            unsafe { Component::new(alloc, access, &desc, empty) }
        };
        registry.add_built_in(
            &mut registry.owned.lock(),
            ComponentId::PREFAB,
            tag(c"ingot.prefab")?,
        )?;
        registry.add_built_in(
            &mut registry.owned.lock(),
            ComponentId::INACTIVE,
            tag(c"ingot.inactive")?,
        )?;
        let mut globals = tag(c"ingot.globals")?;
        globals.id = ComponentId::GLOBALS;
        registry.globals = Some(alloc.boxed(globals)?);
        Ok(registry)
    }

    /// Gives the component of this name, and makes it if it is new. Any thread may call this.
    ///
    /// # Safety
    /// The description's pointers and hooks are good.
    pub unsafe fn register(&self, desc: &ComponentDesc<'_>) -> Result<Registration> {
        // SAFETY: the caller's promise.
        let checked = desc.check().and_then(|()| unsafe {
            let fields = Fields::new(self.alloc, &self.types, desc.fields, desc.size, false)?;
            desc.check_with(&fields).map(|()| fields)
        });
        let fields = checked.map_err(|error| error.about(desc.name.as_ptr()))?;
        let Some(component) = self.find(desc.name) else {
            // SAFETY: the caller's promise, and the description was checked.
            return match unsafe { self.insert(desc, fields) }? {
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
                "the name is registered with other flags, size, alignment, fields or kinds of hook; \
                 describe it alike everywhere, or rename it"
            );
            return Err(text.component(component.id));
        }
        // The functions of containers are hooks too.
        let replaces =
            desc.flags.contains(ComponentFlags::REPLACE_HOOKS) && fields.contents.containers;
        let better = (replaces || fields.says_more_than(&compared)).then_some(fields);
        Ok(Registration { component, compared, better })
    }

    /// Returns `None` if another thread registered the name first.
    ///
    /// # Safety
    /// As [`Component::new`].
    unsafe fn insert(&self, desc: &ComponentDesc<'_>, fields: Fields) -> Result<Entry> {
        let fields = self.alloc.boxed(fields)?;
        // SAFETY: the caller's promise.
        let made = unsafe { Component::new(self.alloc, self.access, desc, fields) };
        // Making and dropping a component may run hooks, so neither is done under the lock.
        let boxed = made.and_then(|component| self.alloc.boxed(component));
        let inserted = boxed.and_then(|component| self.publish(component, fields));
        if !matches!(inserted, Ok(Some(_))) {
            // SAFETY: nothing has kept either.
            unsafe {
                boxed.into_iter().for_each(|component| self.alloc.unbox(component));
                self.alloc.unbox(fields);
            }
        }
        inserted
    }

    fn publish(&self, component: Ref<Component>, fields: Ref<Fields>) -> Result<Entry> {
        let owned = &mut *self.owned.lock();
        if owned.find(component.name.as_c_str()).is_some() {
            return Ok(None);
        }
        let id = self.len.load(Relaxed).max(ComponentId::FIRST_USER.index());
        if id - ComponentId::FIRST_USER.index() == MAX_COMPONENTS {
            return Err(fault!(
                Limit,
                "a world has at most 1,048,576 components; use values in place of types"
            ));
        }
        owned.descriptions.make_room(1)?;
        self.link(owned, ComponentId(id as u32), component)?;
        owned.descriptions.push_reserved(fields);
        Ok(Some(component))
    }

    /// Adds a built-in component.
    fn add_built_in(&self, owned: &mut Owned, id: ComponentId, component: Component) -> Result {
        let boxed = self.alloc.boxed(component)?;
        // SAFETY: nothing has kept it.
        self.link(owned, id, boxed).inspect_err(|_| unsafe { self.alloc.unbox(boxed) })
    }

    /// Gives a component that no other thread knows its id, and puts it in the tables.
    fn link(&self, owned: &mut Owned, id: ComponentId, component: Ref<Component>) -> Result {
        let Owned { tables, names, .. } = owned;
        names.make_room(1)?;
        if tables.last().is_none_or(|table| table.capacity() <= id.index()) {
            let mut table = Vec::new_in(self.alloc);
            table.make_room((id.index() * 2).max(96))?;
            tables.make_room(1)?;
            tables.last().into_iter().flatten().for_each(|&entry| table.push_reserved(entry));
            self.table.store(table.as_mut_ptr(), Release);
            tables.push_reserved(table);
        }
        // SAFETY: nothing else refers to the component yet.
        unsafe { (*component.as_ptr()).id = id };
        names.push_reserved(component);
        let last = tables.len() - 1;
        (tables[last].len()..id.index()).for_each(|_| tables[last].push_reserved(None));
        tables[last].push_reserved(Some(component));
        self.len.store(id.index() + 1, Release);
        Ok(())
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
        self.gained_handles
            .fetch_or(fields.contents.handles && !compared.contents.handles, Release);
        true
    }

    #[inline(always)]
    pub fn try_get(&self, id: ComponentId) -> Entry {
        (id.index() < self.len.load(Acquire))
            // SAFETY: a table that is read after the length has at least that many entries.
            .then(|| unsafe { *self.table.load(Acquire).add(id.index()) })?
    }

    #[inline(always)]
    pub fn get(&self, id: ComponentId) -> Result<Ref<Component>> {
        self.try_get(id).ok_or_else(|| {
            fault!(
                InvalidArgument,
                "unknown component id; use one that ingot_component_register gave for this world"
            )
            .component(id)
        })
    }

    /// For an id that was checked before, or that came from an archetype.
    pub fn known(&self, id: ComponentId) -> Ref<Component> {
        self.try_get(id)
            .or(self.globals.filter(|_| id == ComponentId::GLOBALS))
            .expect("a registered component")
    }

    pub fn find(&self, name: &CStr) -> Entry {
        self.owned.lock().find(name)
    }

    pub fn iter(&self) -> impl Iterator<Item = Ref<Component>> {
        (0..self.len.load(Acquire)).filter_map(|id| self.try_get(ComponentId(id as u32)))
    }

    /// Checks a value that is to be given to `count` entities.
    #[inline(always)]
    pub fn check(&self, value: &Value, count: usize) -> Result<Ref<Component>> {
        let component = self.get(value.component)?;
        if !value.flags.is_empty() || component.copying == Copying::MoveOnly {
            Self::check_flags(&component, value, count)?;
        }
        Ok(component)
    }

    fn check_flags(component: &Component, value: &Value, count: usize) -> Result {
        if !ValueFlags::all().contains(value.flags) {
            let text = fault!(
                InvalidArgument,
                "unknown flags on a value; use INGOT_PER_ENTITY, INGOT_MOVE or INGOT_START_DISABLED"
            );
            return Err(text.component(component.id));
        }
        if value.flags.contains(ValueFlags::START_DISABLED) {
            component.require_enableable()?;
        }
        if value.data.is_null() {
            Ok(())
        } else if !value.flags.contains(ValueFlags::MOVE) {
            component.require_copyable()
        } else if count > 1 && !value.flags.contains(ValueFlags::PER_ENTITY) {
            Err(fault!(
                InvalidArgument,
                "one value cannot move into several entities; add INGOT_PER_ENTITY, or copy it"
            )
            .component(component.id))
        } else {
            Ok(())
        }
    }

    /// Checks that `removed` are known, and that no component is named twice in the two lists.
    #[inline(always)]
    pub fn check_distinct(&self, values: &[Value], removed: &[ComponentId]) -> Result {
        let ids = || values.iter().map(|value| value.component).chain(removed.iter().copied());
        let (mut seen, mut clash) = (0u64, 0u64);
        ids().for_each(|id| {
            clash |= seen & 1 << (id.0 % 64);
            seen |= 1 << (id.0 % 64);
        });
        removed.iter().try_for_each(|&id| self.get(id).map(drop))?;
        if clash == 0 { Ok(()) } else { Self::refuse_repeats(values, removed) }
    }

    /// Goes through the lists once for each range of ids that occurs, with a bit for each id in it.
    #[inline(never)]
    fn refuse_repeats(values: &[Value], removed: &[ComponentId]) -> Result {
        const RANGE: u32 = 4096;
        if values.len() > MAX_COLUMNS {
            return Err(too_many_columns());
        }
        let ids = || values.iter().map(|value| value.component).chain(removed.iter().copied());
        // An id past the last that a world can have is refused as unknown, by the caller.
        let known =
            |id: &ComponentId| id.index() < MAX_COMPONENTS + ComponentId::FIRST_USER.index();
        let mut done = None;
        while let Some(range) =
            ids().filter(known).map(|id| id.0 / RANGE).filter(|&range| Some(range) > done).min()
        {
            let mut seen = [0u64; RANGE as usize / 64];
            for id in ids().filter(|id| id.0 / RANGE == range) {
                let (word, bit) = (&mut seen[(id.0 % RANGE / 64) as usize], 1 << (id.0 % 64));
                if *word & bit != 0 {
                    let text = fault!(InvalidArgument, "it is named twice; name it once");
                    return Err(text.component(id));
                }
                *word |= bit;
            }
            done = Some(range);
        }
        Ok(())
    }
}

impl Drop for Registry {
    fn drop(&mut self) {
        // SAFETY: each came from `boxed`, and the registry is the last part to use it.
        self.iter()
            .chain(self.globals)
            .for_each(|component| unsafe { self.alloc.unbox(component) });
        // SAFETY: each came from `boxed`, and the components that used them are gone.
        self.owned.lock().descriptions.iter().for_each(|&kept| unsafe { self.alloc.unbox(kept) });
    }
}
