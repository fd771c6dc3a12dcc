//! What a user says of a component, checked and turned into a [`Component`] and back.

use super::list::ListPools;
use super::{Component, ComponentId, Copying};
use crate::access::Access;
use crate::diag::{Error, Result, fault};
use crate::memory::{Alloc, Grow, Name, Ref, Vec, hash_bytes, mix};
use crate::types::{Field, Fields, MAX_SIZE, RawList, TypeId, Types};
use core::alloc::Layout;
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

/// Where a component's values live. The numbers are those of the C API.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum StorageKind {
    #[default]
    Column = 0,
    Local = 0x100,
    List = 0x200,
    Relation = 0x300,
    Cascade = 0x400,
}

impl StorageKind {
    pub const ALL: [Self; 5] =
        [Self::Column, Self::Local, Self::List, Self::Relation, Self::Cascade];

    #[inline(always)]
    pub(super) fn is_relation(self) -> bool {
        matches!(self, Self::Relation | Self::Cascade)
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
    pub storage: StorageKind,
    /// No entity may get a copy of another's value, even if it has no hooks. Only Rust has such types.
    pub is_unique: bool,
    /// For a Rust type of which no value can be made from outside.
    pub is_unloadable: bool,
}

/// The field that a relation begins with.
const TARGET: Field = Field { name: core::ptr::null(), kind: TypeId::ENTITY, offset: 0, size: 8 };

fn no_target() -> Error {
    fault!(
        InvalidArgument,
        "the relation {} must begin with its target; make its first member an ingot_entity"
    )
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

    /// Whether a value has a destructor, and no way to be moved.
    fn is_immovable(&self) -> bool {
        let hooks = self.own_hooks();
        hooks.destroy.is_some()
            && hooks.relocate.is_none()
            && !self.flags.contains(ComponentFlags::TRIVIALLY_RELOCATABLE)
    }

    fn check_storage(&self) -> Result {
        let is_list = self.storage == StorageKind::List;
        Err(if self.storage == StorageKind::Column {
            return Ok(());
        } else if self.flags.contains(ComponentFlags::SHARED) {
            fault!(
                InvalidArgument,
                "{} has a storage, which does not go with INGOT_SHARED; drop one"
            )
        } else if self.flags.contains(ComponentFlags::ENABLEABLE) && !is_list {
            fault!(
                InvalidArgument,
                "{} is local or a relation, and so has no enabled bit; drop INGOT_ENABLEABLE"
            )
        } else if self.storage != StorageKind::Local && self.own_hooks().any() {
            fault!(
                InvalidArgument,
                "{} is a list or a relation, and so has no hooks; make it plain data"
            )
        } else if is_list && self.size == 0 {
            fault!(InvalidArgument, "the items of the list {} have no size; give that of one item")
        } else if self.storage.is_relation() && self.size < size_of::<u64>() {
            no_target()
        } else {
            return Ok(());
        })
    }

    /// Checks and copies the fields. A relation's target need not be listed among untyped ones.
    ///
    /// # Safety
    /// The description passed [`Self::check`], and each field's name is null or a C string.
    pub(super) unsafe fn own_fields(&self, alloc: Alloc, types: &Types) -> Result<Fields> {
        let (mut given, mut with_target) = (self.fields, Vec::new_in(alloc));
        let is_other = |field: &Field| field.kind < TypeId::BOOL && field.offset >= TARGET.size;
        if self.storage.is_relation() && given.iter().all(is_other) {
            given.iter().chain([&TARGET]).try_for_each(|&field| with_target.try_push(field))?;
            given = &with_target;
        }
        // SAFETY: the caller's promise.
        let fields = unsafe { Fields::new(alloc, types, given, self.size, false) }?;
        if self.storage.is_relation() && !fields.has_handle_at(0) {
            Err(no_target())
        } else {
            Ok(fields)
        }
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
            fault!(
                InvalidArgument,
                "{} has unknown flags; use only those for components, and put an INGOT_STORAGE_ in storage"
            )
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
        } else if let Err(error) = self.check_storage() {
            error
        } else if self.is_immovable() && self.storage != StorageKind::Local {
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
        let mut found = None;
        if !self.default_value.is_null() {
            let refuse = &mut |placeholder| found = Some(placeholder);
            // SAFETY: the caller's promise.
            unsafe { fields.each_placeholder(self.default_value, 0..self.size, refuse) };
        }
        let Some(placeholder) = found else { return Ok(()) };
        let text = fault!(
            NoEntity,
            "the default value of {} holds a placeholder; use 0, and record the value as a command"
        );
        Err(text.entity(placeholder))
    }
}

impl Component {
    /// Makes a component that has no id yet.
    ///
    /// # Safety
    /// The description passed its checks with these fields, and its pointers and hooks are good. There
    /// are pools exactly if it is a list.
    pub(super) unsafe fn new(
        alloc: Alloc,
        access: Ref<Access>,
        desc: &ComponentDesc<'_>,
        fields: Ref<Fields>,
        list_pools: Option<Ref<ListPools>>,
    ) -> Result<Self> {
        let hooks = desc.own_hooks();
        // SAFETY: the checks covered the size and the alignment.
        let item = unsafe { Layout::from_size_align_unchecked(desc.size, desc.alignment()) };
        let value = if list_pools.is_some() { Layout::new::<RawList>() } else { item };
        let copying = match (hooks.copy, hooks.relocate, hooks.destroy) {
            _ if list_pools.is_some() => Copying::List,
            (None, None, None) => Copying::Bytes,
            (None, _, Some(_)) => Copying::MoveOnly,
            _ => Copying::Hooks,
        };
        let component = Self {
            id: ComponentId::NONE,
            flags: desc.flags - ComponentFlags::REPLACE_HOOKS,
            size: value.size(),
            align: value.align(),
            copying,
            storage: desc.storage,
            needs_check: matches!(copying, Copying::MoveOnly | Copying::List)
                || desc.storage == StorageKind::Cascade,
            is_immovable: desc.is_immovable(),
            is_unique: desc.is_unique,
            is_unloadable: desc.is_unloadable,
            item,
            list_pools,
            name: Name::new(alloc, desc.name)?,
            seed: Self::seed_of(desc.name),
            observers: Default::default(),

            hooks: Cell::new(hooks),
            default: Cell::new(null_mut()),
            lacks_default: desc.flags.contains(ComponentFlags::NO_DEFAULT).into(),
            is_plain: false.into(),
            fields: AtomicPtr::new(fields.as_ptr()),
            access,
            alloc,
        };
        component.note_description();
        if desc.size > 0 && !desc.default_value.is_null() {
            let block = alloc.take(item)?.as_ptr();
            // SAFETY: the caller's promise; the block has the component's layout.
            unsafe {
                match copying {
                    Copying::List => {
                        block.copy_from_nonoverlapping(desc.default_value, item.size())
                    }
                    _ => component.copy_unguarded(block, desc.default_value, 1),
                }
            };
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
        let own = self.fields().described();
        // A module that does not say what is inside a value need not know that it has no default.
        if own.is_complete() != fields.is_complete() || !self.default.get().is_null() {
            differing -= ComponentFlags::NO_DEFAULT;
        }
        differing.is_empty()
            && (self.item.size(), self.item.align(), self.storage)
                == (desc.size, desc.alignment(), desc.storage)
            && self.hooks().kinds() == desc.own_hooks().kinds()
            && own.agrees_with(fields)
    }

    /// Whether another world's component of this name is the same type, and is described no better.
    pub fn covers(&self, other: &Self) -> bool {
        let fields = other.fields().described();
        self.agrees_with(&other.describe(), fields)
            && !fields.says_more_than(self.fields().described())
    }

    /// # Safety
    /// No other thread uses the component, and the hooks are of the same kinds as the old ones.
    pub unsafe fn replace_hooks(&self, desc: &ComponentDesc<'_>) {
        self.hooks.set(desc.own_hooks());
    }

    pub fn describe(&self) -> ComponentDesc<'_> {
        let no_default = if self.size > 0 && self.lacks_default() {
            ComponentFlags::NO_DEFAULT
        } else {
            ComponentFlags::empty()
        };
        ComponentDesc {
            name: self.name.as_c_str(),
            flags: self.flags | no_default,
            size: self.item.size(),
            align: self.item.align(),
            default_value: self.default.get(),
            hooks: Some(self.hooks()).filter(|hooks| hooks.any()),
            fields: &self.fields().described().listed,
            storage: self.storage,
            is_unique: self.is_unique,
            is_unloadable: self.is_unloadable,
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
                self.alloc.give(default, self.item);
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
