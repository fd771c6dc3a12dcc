//! What a user says of a component, checked and turned into a [`Component`] and back.

use super::{Component, ComponentId, Copying};
use crate::access::Access;
use crate::diag::{Error, Result, fault};
use crate::memory::{Alloc, Name, Ref, hash_bytes, mix};
use crate::types::{Field, Fields, MAX_SIZE};
use core::cell::Cell;
use core::ffi::{CStr, c_void};
use core::ptr::{NonNull, null_mut};
use core::sync::atomic::AtomicPtr;

pub const MAX_ALIGN: usize = 4096;

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct ComponentFlags: u32 {
        const ENABLEABLE = 0x1;
        const SHARED = 0x2;
        const TRIVIALLY_RELOCATABLE = 0x4;
        const REPLACE_HOOKS = 0x8;
        const NO_DEFAULT = 0x80;
        const UNHASHED = 0x800_0000;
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
    pub assign: Option<unsafe extern "C" fn(*mut c_void, *mut c_void, *const c_void, usize)>,
}

impl Hooks {
    /// Which hooks there are, but for `assign`, which changes no result.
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

    fn any(&self) -> bool {
        self.kinds().contains(&true) || self.assign.is_some()
    }

    /// Whether a value with these hooks holds something that the fields do not show.
    pub(super) fn is_opaque_with(&self, fields: &Fields) -> bool {
        fields.contents.opaque || self.destroy.is_some() && !fields.typed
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

    fn own_hooks(&self) -> Hooks {
        Hooks { struct_size: size_of::<Hooks>() as u32, ..self.hooks.copied().unwrap_or_default() }
    }

    /// Checks all but the fields. The caller names the component in an error.
    pub(super) fn check(&self) -> Result {
        let (hooks, align) = (self.own_hooks(), self.alignment());
        let shared = self.flags.contains(ComponentFlags::SHARED);
        let owning = hooks.destroy.is_some();
        Err(if self.name.is_empty() {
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
        } else if self.size == 0 && (shared || hooks.any()) {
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
        } else if owning && hooks.copy.is_none() && !self.default_value.is_null() {
            fault!(
                NotCopyable,
                "the default value of {} cannot be copied; add a copy hook, or use construct"
            )
        } else if self.flags.contains(ComponentFlags::NO_DEFAULT)
            && (hooks.construct.is_some() || !self.default_value.is_null())
        {
            fault!(
                InvalidArgument,
                "{} has INGOT_NO_DEFAULT beside a default value or a construct hook; drop one"
            )
        } else {
            return Ok(());
        })
    }

    /// Checks what depends on the fields. The caller names the component in an error.
    ///
    /// # Safety
    /// The default value is null, or a live value of the fields.
    pub(super) unsafe fn check_with(&self, fields: &Fields) -> Result {
        let hooks = self.own_hooks();
        let hidden = hooks.destroy.is_some() && hooks.is_opaque_with(fields);
        if self.flags.contains(ComponentFlags::SHARED)
            && (hidden || hooks.equals.is_some())
            && (hooks.equals.is_none() || hooks.hash.is_none())
        {
            return Err(fault!(
                InvalidArgument,
                "{} is shared, and has an equals hook or owns what no typed field shows; give both \
                 equals and hash"
            ));
        }
        let mut refusal: Option<Error> = None;
        if !self.default_value.is_null() {
            let text = fault!(
                NoEntity,
                "the default value of {} holds a placeholder; use 0, and record the value as a command"
            );
            let refuse = &mut |placeholder| refusal = Some(text.entity(placeholder));
            // SAFETY: the caller's promise.
            unsafe { fields.each_placeholder(self.default_value, 0..self.size, refuse) };
        }
        refusal.map_or(Ok(()), Err)
    }
}

impl Component {
    /// Makes a component that has no id yet.
    ///
    /// # Safety
    /// The description passed its checks with these fields, and its pointers and hooks are good.
    pub(super) unsafe fn new(
        alloc: Alloc,
        access: Ref<Access>,
        desc: &ComponentDesc<'_>,
        fields: Ref<Fields>,
    ) -> Result<Self> {
        let hooks = desc.own_hooks();
        let component = Self {
            id: ComponentId::NONE,
            flags: desc.flags - ComponentFlags::REPLACE_HOOKS,
            size: desc.size,
            align: desc.alignment(),
            copying: match (hooks.copy, hooks.relocate, hooks.destroy) {
                (None, None, None) => Copying::Bytes,
                (None, _, Some(_)) => Copying::MoveOnly,
                _ => Copying::Hooks,
            },
            name: Name::new(alloc, desc.name)?,
            seed: Self::seed_of(desc.name),
            observers: Default::default(),

            hooks: Cell::new(hooks),
            default: Cell::new(null_mut()),
            lacks_default: desc.flags.contains(ComponentFlags::NO_DEFAULT).into(),
            fields: AtomicPtr::new(fields.as_ptr()),
            access,
            alloc,
        };
        if desc.size > 0 && !desc.default_value.is_null() {
            let block = alloc.take(component.layout())?.as_ptr();
            // SAFETY: the caller's promise; the block has the component's layout.
            unsafe { component.copy_unguarded(block, desc.default_value, 1) };
            component.default.set(block);
        }
        Ok(component)
    }

    pub(super) fn seed_of(name: &CStr) -> u64 {
        mix(hash_bytes(name.count_bytes() as u64, name.to_bytes()))
    }

    /// Whether a second registration of this name describes the same type.
    pub(super) fn agrees_with(&self, desc: &ComponentDesc<'_>, fields: &Fields) -> bool {
        let mut differing = self.describe().flags ^ (desc.flags - ComponentFlags::REPLACE_HOOKS);
        // A module that does not say what is inside a value need not know that it has no default.
        if self.fields().is_complete() != fields.is_complete() || !self.default.get().is_null() {
            differing -= ComponentFlags::NO_DEFAULT;
        }
        differing.is_empty()
            && (self.size, self.align) == (desc.size, desc.alignment())
            && self.hooks().kinds() == desc.own_hooks().kinds()
            && self.fields().agrees_with(fields)
    }

    /// # Safety
    /// No other thread uses the component, and the hooks are of the same kinds as the old ones.
    pub unsafe fn replace_hooks(&self, desc: &ComponentDesc<'_>) {
        self.hooks.set(desc.own_hooks());
    }

    pub fn describe(&self) -> ComponentDesc<'_> {
        let no_default =
            if self.has_default() { ComponentFlags::empty() } else { ComponentFlags::NO_DEFAULT };
        ComponentDesc {
            name: self.name.as_c_str(),
            flags: self.flags | no_default,
            size: self.size,
            align: self.align,
            default_value: self.default.get(),
            hooks: Some(self.hooks()).filter(|hooks| hooks.any()),
            fields: &self.fields().listed,
        }
    }

    /// Destroys the default value, when the world ends.
    ///
    /// # Safety
    /// No default value is made afterwards.
    pub unsafe fn drop_default(&self) {
        if let Some(default) = NonNull::new(self.default.replace(null_mut())) {
            // SAFETY: `new` allocated and made this value, and nothing else owns it.
            unsafe {
                self.destroy_unguarded(default.as_ptr(), 1);
                self.alloc.give(default, self.layout());
            }
        }
    }
}

impl Drop for Component {
    fn drop(&mut self) {
        // SAFETY: the component is not used again.
        unsafe { self.drop_default() };
    }
}
