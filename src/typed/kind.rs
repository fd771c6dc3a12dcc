//! A component type as the core needs it, and the table from types to a world's ids.
//!
//! Every type with a size gets a hash hook, so the core never reads its padding. One without a
//! destructor or a clone is plain to the core, which keeps it on the quick paths. The core would
//! duplicate such a value, so the typed layer makes no call that does unless it is `copyable`.

use super::component::Duplicate;
use super::hasher::Steady;
use super::{Component, Error, Result, Status};
use crate::diag::Quoted;
use crate::raw::{self, ComponentFlags, ComponentId, Field, Hooks, Value, ValueFlags};
use alloc::ffi::CString;
use alloc::vec::Vec;
use core::any::TypeId;
use core::ffi::c_void;
use core::hash::{Hash, Hasher};
use core::mem::needs_drop;
use core::ptr::{NonNull, null, null_mut, slice_from_raw_parts, slice_from_raw_parts_mut};
use hashbrown::HashTable;

pub struct Kind {
    pub name: &'static str,
    pub size: usize,
    pub copyable: bool,
    type_id: TypeId,
    align: usize,
    flags: ComponentFlags,
    hooks: Hooks,
    fields: *const [Field],
}

// The core calls these hooks with live values of `T`, and `to` with room for `count` of them.

unsafe extern "C" fn destroy<T>(_: *mut c_void, values: *mut c_void, count: usize) {
    // SAFETY: as said above.
    unsafe { slice_from_raw_parts_mut(values.cast::<T>(), count).drop_in_place() }
}

unsafe extern "C" fn clone<T: Component>(
    _: *mut c_void,
    to: *mut c_void,
    from: *const c_void,
    count: usize,
) {
    let Duplicate::With(clone) = T::INFO.duplicate else { unreachable!() };
    for row in 0..count {
        // SAFETY: as said above.
        unsafe { to.cast::<T>().add(row).write(clone(&*from.cast::<T>().add(row))) };
    }
}

unsafe extern "C" fn equals<T: Component>(
    _: *mut c_void,
    a: *const c_void,
    b: *const c_void,
) -> bool {
    // SAFETY: as said above.
    T::INFO.equals.is_some_and(|equals| unsafe { equals(&*a.cast(), &*b.cast()) })
}

unsafe extern "C" fn hash<T: Component>(_: *mut c_void, value: *const c_void) -> u64 {
    let mut state = Steady::default();
    if let Some(hash) = T::INFO.hash {
        // SAFETY: as said above.
        hash(unsafe { &*value.cast() }, &mut state);
    }
    state.finish()
}

impl Kind {
    #[inline(always)]
    pub const fn of<T: Component>() -> &'static Self {
        const { &Self::describe::<T>() }
    }

    const fn describe<T: Component>() -> Self {
        let (info, size) = (T::INFO, size_of::<T>());
        assert!(size > 0 || !needs_drop::<T>(), "a tag cannot have a destructor; give it a field");
        let cloned = matches!(info.duplicate, Duplicate::With(_));
        let fields = info.entity_fields;
        Self {
            name: info.name,
            size,
            copyable: !matches!(info.duplicate, Duplicate::Never),
            type_id: TypeId::of::<T>(),
            align: if size > 0 { align_of::<T>() } else { 1 },
            flags: info.flags.union(ComponentFlags::TRIVIALLY_RELOCATABLE),
            hooks: Hooks {
                struct_size: size_of::<Hooks>() as u32,
                user: null_mut(),
                construct: None,
                copy: if cloned { Some(clone::<T>) } else { None },
                relocate: None,
                assign: None,
                destroy: if needs_drop::<T>() { Some(destroy::<T>) } else { None },
                equals: if info.equals.is_some() { Some(equals::<T>) } else { None },
                hash: if size > 0 { Some(hash::<T>) } else { None },
            },
            fields: slice_from_raw_parts(fields.as_ptr().cast(), fields.len()),
        }
    }

    pub const fn is_shared(&self) -> bool {
        self.flags.contains(ComponentFlags::SHARED)
    }

    /// For a constant, so that the mistake does not compile.
    pub const fn require_enableable(&self) {
        let enableable = self.flags.contains(ComponentFlags::ENABLEABLE);
        assert!(enableable, "the component has no enabled bit; describe it as `enableable`");
    }

    pub const fn require_shared(&self) {
        assert!(self.is_shared(), "the component is not shared; describe it as `shared`");
    }

    /// A value that the core takes over if its call succeeds.
    #[inline(always)]
    pub fn value(&self, id: ComponentId, data: *mut u8) -> Value {
        let plain = self.hooks.copy.is_none() && self.hooks.destroy.is_none();
        Value {
            component: id,
            flags: if plain { ValueFlags::empty() } else { ValueFlags::MOVE },
            data: if self.size == 0 { null() } else { data },
        }
    }
}

/// A pointer from the core as one to a `T`. The core has none for a tag.
#[inline(always)]
pub fn pointer<T>(data: *const u8) -> *mut T {
    if size_of::<T>() == 0 { NonNull::dangling().as_ptr() } else { data.cast_mut().cast() }
}

/// The types that a world knows.
#[derive(Default)]
pub struct Kinds {
    ids: HashTable<(TypeId, ComponentId)>,
    /// By id, from the first user's on.
    known: Vec<&'static Kind>,
}

#[inline(always)]
fn spread(type_id: TypeId) -> u64 {
    let mut state = Steady::default();
    type_id.hash(&mut state);
    state.finish()
}

impl Kinds {
    #[inline(always)]
    pub fn find(&self, kind: &Kind) -> Option<ComponentId> {
        self.ids.find(spread(kind.type_id), |known| known.0 == kind.type_id).map(|known| known.1)
    }

    /// None for a built-in component.
    pub fn get(&self, id: ComponentId) -> Option<&'static Kind> {
        self.known.get(id.index().wrapping_sub(ComponentId::FIRST_USER.index())).copied()
    }

    pub fn named(&self, name: &[u8]) -> Option<&'static Kind> {
        self.known.iter().copied().find(|kind| kind.name.as_bytes() == name)
    }

    /// Registers a type that is not yet known.
    #[cold]
    pub fn add(
        &mut self,
        call: &str,
        world: &raw::World,
        kind: &'static Kind,
    ) -> Result<ComponentId> {
        let name = c_name(call, kind.name)?;
        // The core would give both types one id.
        if world.registry.find(&name).is_some() && !kind.name.starts_with("ingot.") {
            let name = Quoted(name.as_bytes());
            let text = format_args!("{call}: another type is named {name}; rename one of them");
            return Err(Error::new(Status::Mismatch, text));
        }
        let desc = raw::ComponentDesc {
            name: &name,
            flags: kind.flags,
            size: kind.size,
            align: kind.align,
            default_value: null(),
            hooks: Some(&kind.hooks),
            // SAFETY: they are a constant's, and an `EntityField` is laid out as a `Field`.
            fields: unsafe { &*kind.fields },
        };
        // SAFETY: the hooks are those of the type, which is `Send` and `Sync`.
        let id = unsafe { world.register(&desc) };
        let id = id.map_err(|error| Error::of(call, &error, Some(world)))?;
        self.ids.insert_unique(spread(kind.type_id), (kind.type_id, id), |known| spread(known.0));
        self.known.push(kind);
        Ok(id)
    }
}

/// A user's name, for the core.
pub fn c_name(call: &str, name: &str) -> Result<CString> {
    CString::new(name).map_err(|_| {
        let name = Quoted(name.as_bytes());
        let text = format_args!("{call}: the name {name} holds a NUL; take it out");
        Error::new(Status::InvalidArgument, text)
    })
}
