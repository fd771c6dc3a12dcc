//! Components by id and by name, and the checks on values that every path shares.
//!
//! Jobs look ids up while the owner registers more. So the table only appends, and one that it has
//! outgrown is kept until the world ends.

use super::{Component, ComponentDesc, ComponentId};
use crate::diag::{Result, fault};
use crate::memory::{Alloc, Grow, Part, Ref, Spread, Table, Vec};
use core::ffi::CStr;
use core::ptr::null_mut;
use core::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use core::sync::atomic::{AtomicPtr, AtomicUsize};

pub const MAX_COMPONENTS: usize = 1 << 20;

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

impl Spread for Ref<Component> {
    fn spread(&self) -> u64 {
        self.seed
    }
}

type Entry = Option<Ref<Component>>;

struct Owned {
    /// The last is in use.
    tables: Vec<Vec<Entry>>,
    names: Table<Ref<Component>>,
}

pub struct Registry {
    table: AtomicPtr<Entry>,
    len: AtomicUsize,
    owned: Part<Owned>,
    globals: Option<Ref<Component>>,
    alloc: Alloc,
}

impl Registry {
    pub fn new(alloc: Alloc) -> Result<Self> {
        let owned = Part::new(Owned { tables: Vec::new_in(alloc), names: Table::new_in(alloc) });
        let mut registry = Self {
            table: AtomicPtr::new(null_mut()),
            len: AtomicUsize::new(0),
            owned,
            globals: None,
            alloc,
        };
        let tag = |name| ComponentDesc { name, ..ComponentDesc::default() };
        // SAFETY: a tag's description holds no pointer.
        unsafe {
            registry.append(ComponentId::PREFAB, &tag(c"ingot.prefab"))?;
            registry.append(ComponentId::INACTIVE, &tag(c"ingot.inactive"))?;
            registry.globals = Some(alloc.boxed(Component::new(
                alloc,
                ComponentId::GLOBALS,
                &tag(c"ingot.globals"),
            )?)?);
        }
        Ok(registry)
    }

    /// Gives the component of this name, and makes it if it is new.
    ///
    /// # Safety
    /// The description's pointers and hooks are good.
    pub unsafe fn register(&self, desc: &ComponentDesc<'_>) -> Result<Ref<Component>> {
        desc.check()?;
        if let Some(known) = self.find(desc.name) {
            if known.agrees_with(desc) {
                return Ok(known);
            }
            let text = fault!(
                Mismatch,
                "the name is registered with other flags, size, alignment, fields or kinds of hook; \
                 describe it alike everywhere, or rename it"
            );
            return Err(text.component(known.id));
        }
        let id = self.len.load(Relaxed).max(ComponentId::FIRST_USER.index());
        if id - ComponentId::FIRST_USER.index() == MAX_COMPONENTS {
            return Err(fault!(
                Limit,
                "a world has at most 1,048,576 components; use values in place of types"
            ));
        }
        // SAFETY: the caller's promise.
        unsafe { self.append(ComponentId(id as u32), desc) }
    }

    unsafe fn append(&self, id: ComponentId, desc: &ComponentDesc<'_>) -> Result<Ref<Component>> {
        let Owned { tables, names } = &mut *self.owned.write();
        names.room(1)?;
        if tables.last().is_none_or(|table| table.capacity() <= id.index()) {
            let mut table = Vec::new_in(self.alloc);
            table.room((id.index() * 2).max(96))?;
            tables.room(1)?;
            tables.last().into_iter().flatten().for_each(|&entry| table.put(entry));
            self.table.store(table.as_mut_ptr(), Release);
            tables.put(table);
        }
        // SAFETY: the caller's promise.
        let component = self.alloc.boxed(unsafe { Component::new(self.alloc, id, desc) }?)?;
        names.put(component);
        let last = tables.len() - 1;
        (tables[last].len()..id.index()).for_each(|_| tables[last].put(None));
        tables[last].put(Some(component));
        self.len.store(id.index() + 1, Release);
        Ok(component)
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
        self.owned
            .read()
            .names
            .find(Component::seed_of(name), |known| known.name.as_c_str() == name)
            .copied()
    }

    pub fn iter(&self) -> impl Iterator<Item = Ref<Component>> {
        (0..self.len.load(Acquire)).filter_map(|id| self.try_get(ComponentId(id as u32)))
    }

    /// Checks a value that is to be given to `count` entities.
    #[inline(always)]
    pub fn check(&self, value: &Value, count: usize) -> Result<Ref<Component>> {
        let component = self.get(value.component)?;
        if !(value.flags.is_empty() && component.copyable) {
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
        if clash == 0 {
            return Ok(());
        }
        match ids().enumerate().find(|&(at, id)| {
            clash >> (id.0 % 64) & 1 != 0 && ids().take(at).any(|other| other == id)
        }) {
            Some((_, id)) => {
                Err(fault!(InvalidArgument, "it is named twice; name it once").component(id))
            }
            None => Ok(()),
        }
    }
}

impl Drop for Registry {
    fn drop(&mut self) {
        // SAFETY: each came from `boxed`, and the registry is the last part to use it.
        self.iter()
            .chain(self.globals)
            .for_each(|component| unsafe { self.alloc.unbox(component) });
    }
}
