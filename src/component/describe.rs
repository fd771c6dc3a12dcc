//! What a user says of a component, checked and turned into a [`Component`] and back.

use super::{Component, ComponentId};
use crate::diag::{Error, Result, c_str, fault};
use crate::memory::{Alloc, Grow, Name, Vec, hash_bytes, sort};
use core::cell::Cell;
use core::ffi::{CStr, c_char, c_void};
use core::ptr::{NonNull, null, null_mut};

pub const MAX_ALIGN: usize = 4096;
pub const MAX_SIZE: usize = 1 << 30;

pub const FIELD_BYTES: u32 = 0;
pub const FIELD_ENTITY: u32 = 1;
pub const FIELD_PADDING: u32 = 2;

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct ComponentFlags: u32 {
        const ENABLEABLE = 0x1;
        const SHARED = 0x2;
        const TRIVIALLY_RELOCATABLE = 0x4;
        const REPLACE_HOOKS = 0x8;
    }
}

/// Laid out as `ingot_hooks`.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct Hooks {
    pub struct_size: u32,
    pub user: *mut c_void,
    pub construct: Option<unsafe extern "C" fn(*mut c_void, *mut c_void, usize)>,
    pub copy: Option<unsafe extern "C" fn(*mut c_void, *mut c_void, *const c_void, usize)>,
    pub relocate: Option<unsafe extern "C" fn(*mut c_void, *mut c_void, *mut c_void, usize)>,
    pub destroy: Option<unsafe extern "C" fn(*mut c_void, *mut c_void, usize)>,
    pub equals: Option<unsafe extern "C" fn(*mut c_void, *const c_void, *const c_void) -> bool>,
    pub hash: Option<unsafe extern "C" fn(*mut c_void, *const c_void) -> u64>,
}

impl Hooks {
    fn kinds(&self) -> [bool; 6] {
        let Self { construct, copy, relocate, destroy, equals, hash, .. } = self;
        [
            construct.is_some(),
            copy.is_some(),
            relocate.is_some(),
            destroy.is_some(),
            equals.is_some(),
            hash.is_some(),
        ]
    }
}

/// Laid out as `ingot_field`.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Field {
    pub name: *const c_char,
    pub kind: u32,
    pub offset: u32,
    pub size: u32,
}

impl Field {
    fn bytes(&self) -> core::ops::Range<usize> {
        self.offset as usize..(self.offset as usize).saturating_add(self.size as usize)
    }

    fn shape(&self) -> (u32, u32, u32) {
        (self.kind, self.offset, self.size)
    }
}

#[derive(Clone, Copy, Default)]
pub struct ComponentDesc<'a> {
    pub name: &'a CStr,
    pub flags: ComponentFlags,
    pub size: usize,
    pub align: usize,
    pub default_value: *const u8,
    pub hooks: Option<&'a Hooks>,
    pub fields: &'a [Field],
}

impl ComponentDesc<'_> {
    fn alignment(&self) -> usize {
        match (self.align, self.size) {
            (0, 0) => 1,
            (0, size) => 1 << size.trailing_zeros().min(4),
            (align, _) => align,
        }
    }

    pub(super) fn own_hooks(&self) -> Hooks {
        Hooks { struct_size: size_of::<Hooks>() as u32, ..self.hooks.copied().unwrap_or_default() }
    }

    pub(super) fn check(&self) -> Result {
        self.first_fault().map_or(Ok(()), |error| Err(error.about(self.name.as_ptr())))
    }

    fn first_fault(&self) -> Option<Error> {
        let (hooks, align) = (self.own_hooks(), self.alignment());
        let shared = self.flags.contains(ComponentFlags::SHARED);
        let owning = hooks.destroy.is_some();
        Some(if self.name.is_empty() {
            fault!(InvalidArgument, "the name is empty; a component is known by its name")
        } else if self.name.to_bytes().starts_with(b"ingot.") {
            fault!(
                InvalidArgument,
                "the name {} is reserved; choose one that does not begin with \"ingot.\""
            )
        } else if !ComponentFlags::all().contains(self.flags) {
            fault!(InvalidArgument, "{} has unknown flags; use only those for components")
        } else if !align.is_power_of_two() || align > MAX_ALIGN {
            fault!(InvalidArgument, "the alignment of {} must be 0 or a power of two up to 4096")
        } else if self.size > MAX_SIZE {
            fault!(Limit, "the size of {} is over 1 GiB; keep a pointer to the data in it instead")
        } else if !self.size.is_multiple_of(align) {
            fault!(
                InvalidArgument,
                "the size of {} is not a multiple of its alignment; use sizeof and alignof"
            )
        } else if shared && self.flags.contains(ComponentFlags::ENABLEABLE) {
            fault!(InvalidArgument, "{} cannot be both shared and enableable; choose one")
        } else if self.size == 0 && (shared || hooks.kinds().contains(&true)) {
            fault!(
                InvalidArgument,
                "{} is a tag, which has no value to share or to call hooks on; give it a size"
            )
        } else if owning
            && hooks.relocate.is_none()
            && !self.flags.contains(ComponentFlags::TRIVIALLY_RELOCATABLE)
        {
            fault!(
                InvalidArgument,
                "{} has a destroy hook; add a relocate hook or INGOT_TRIVIALLY_RELOCATABLE"
            )
        } else if shared
            && (owning || hooks.equals.is_some())
            && (hooks.equals.is_none() || hooks.hash.is_none())
        {
            fault!(
                InvalidArgument,
                "{} is shared and has a destroy or equals hook; give both equals and hash"
            )
        } else if owning && hooks.copy.is_none() && !self.default_value.is_null() {
            fault!(
                NotCopyable,
                "the default value of {} cannot be copied; add a copy hook, or use construct"
            )
        } else if self.fields.iter().any(|field| field.kind > FIELD_PADDING) {
            fault!(
                InvalidArgument,
                "a field of {} has an unknown kind; use an INGOT_FIELD_ constant"
            )
        } else if self.fields.iter().any(|field| field.size == 0 || field.bytes().end > self.size) {
            fault!(
                InvalidArgument,
                "a field of {} is empty or ends outside it; check its offset and size"
            )
        } else if self
            .fields
            .iter()
            .any(|field| field.kind == FIELD_ENTITY && !field.size.is_multiple_of(8))
        {
            fault!(
                InvalidArgument,
                "an entity field of {} must hold whole handles; make its size a multiple of 8"
            )
        } else {
            return None;
        })
    }
}

impl Component {
    /// # Safety
    /// The description passed its check, and its pointers and hooks are good.
    pub(super) unsafe fn new(
        alloc: Alloc,
        id: ComponentId,
        desc: &ComponentDesc<'_>,
    ) -> Result<Self> {
        let hooks = desc.own_hooks();
        let plain = hooks.copy.is_none() && hooks.relocate.is_none() && hooks.destroy.is_none();
        let mut component = Self {
            id,
            flags: desc.flags - ComponentFlags::REPLACE_HOOKS,
            size: desc.size,
            align: desc.alignment(),
            plain,
            simple: plain
                && hooks.construct.is_none()
                && !desc.flags.contains(ComponentFlags::SHARED),
            copyable: hooks.copy.is_some() || hooks.destroy.is_none(),
            name: Name::new(alloc, desc.name)?,
            seed: Self::seed_of(desc.name),
            observers: Default::default(),
            usage: Default::default(),
            hooks: Cell::new(hooks),
            has_hooks: hooks.kinds().contains(&true),
            default: null_mut(),
            fields: Vec::new_in(alloc),
            field_names: Vec::new_in(alloc),
            handles: Vec::new_in(alloc),
            significant: Vec::new_in(alloc),
            alloc,
        };
        // SAFETY: the caller's promise; the block for the default has the component's layout.
        unsafe {
            component.copy_fields(desc)?;
            if desc.size > 0 && !desc.default_value.is_null() {
                let block = alloc.take(component.layout())?.as_ptr();
                component.copy(block, desc.default_value, 1);
                component.default = block;
            }
        }
        Ok(component)
    }

    pub(super) fn seed_of(name: &CStr) -> u64 {
        hash_bytes(name.count_bytes() as u64, name.to_bytes())
    }

    /// # Safety
    /// Each field's name is null or a C string.
    unsafe fn copy_fields(&mut self, desc: &ComponentDesc<'_>) -> Result {
        for field in desc.fields {
            let mut name = null();
            if !field.name.is_null() {
                // SAFETY: the caller's promise.
                let copy = Name::new(self.alloc, unsafe { c_str(field.name) })?;
                name = copy.as_ptr();
                self.field_names.add(copy)?;
            }
            self.fields.add(Field { name, ..*field })?;
        }
        let mut sorted = Vec::new_in(self.alloc);
        desc.fields.iter().try_for_each(|field| sorted.add(field))?;
        sort(&mut sorted, &|a, b| a.offset < b.offset);
        if sorted.windows(2).any(|pair| pair[0].bytes().end > pair[1].bytes().start) {
            return Err(fault!(
                InvalidArgument,
                "two fields of {} overlap; describe each byte once"
            )
            .about(desc.name.as_ptr()));
        }
        let mut start = 0;
        for field in sorted {
            if field.kind == FIELD_ENTITY {
                self.handles.add(field.bytes())?;
            } else if field.kind == FIELD_PADDING {
                self.significant.add(start..field.bytes().start)?;
                start = field.bytes().end;
            }
        }
        self.significant.add(start..self.size)?;
        self.significant.retain(|bytes| !bytes.is_empty());
        Ok(())
    }

    /// Whether a second registration of this name describes the same type.
    pub(super) fn agrees_with(&self, desc: &ComponentDesc<'_>) -> bool {
        self.flags == desc.flags - ComponentFlags::REPLACE_HOOKS
            && (self.size, self.align) == (desc.size, desc.alignment())
            && self.hooks.get().kinds() == desc.own_hooks().kinds()
            && self.fields.len() == desc.fields.len()
            && self
                .fields
                .iter()
                .all(|own| desc.fields.iter().any(|field| field.shape() == own.shape()))
    }

    /// # Safety
    /// No other thread uses the component, and the hooks are of the same kinds as the old ones.
    pub unsafe fn replace_hooks(&self, desc: &ComponentDesc<'_>) {
        self.hooks.set(desc.own_hooks());
    }

    pub fn describe(&self) -> ComponentDesc<'_> {
        ComponentDesc {
            name: self.name.as_c_str(),
            flags: self.flags,
            size: self.size,
            align: self.align,
            default_value: self.default,
            hooks: self.has_hooks.then(|| self.hooks()),
            fields: &self.fields,
        }
    }
}

impl Drop for Component {
    fn drop(&mut self) {
        if let Some(default) = NonNull::new(self.default) {
            // SAFETY: `new` allocated and made this value, and nothing else owns it.
            unsafe {
                self.destroy(default.as_ptr(), 1);
                self.alloc.give(default, self.layout());
            }
        }
    }
}
