//! Component types: their registry, their layout, and how their values are made, moved and compared.
#![allow(unsafe_code)]

mod built_in;
mod describe;
mod given;
mod list;
mod registry;
mod values;

pub use describe::{ComponentDesc, ComponentFlags, Hooks, StorageKind};
pub use given::{MAX_COLUMNS, Value, ValueFlags, too_many_columns};
pub use list::{END, Home, Splice};
pub use registry::{Registration, Registry};

use crate::access::Access;
use crate::diag::{Result, fault};
use crate::memory::{Alloc, Name, Ref};
use crate::types::Fields;
use core::alloc::Layout;
use core::cell::Cell;
use core::sync::atomic::{AtomicBool, AtomicPtr, Ordering::Relaxed};

/// The handle of the entity that has the singletons.
pub const GLOBALS_HANDLE: u64 = 1;

#[repr(transparent)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ComponentId(pub u32);

impl ComponentId {
    pub const NONE: Self = Self(0);
    pub const PREFAB: Self = Self(1);
    pub const INACTIVE: Self = Self(2);
    /// Keeps the globals entity in archetypes of its own. Users cannot name it.
    pub const GLOBALS: Self = Self(3);
    pub const PARENT: Self = Self(4);
    pub const NAME: Self = Self(5);
    /// How many ancestors an entity with a parent has, as a shared value. Users cannot name it.
    pub const DEPTH: Self = Self(6);
    pub const FIRST_USER: Self = Self(64);

    /// Whether only Ingot knows of it.
    #[inline(always)]
    pub fn is_hidden(self) -> bool {
        self == Self::GLOBALS || self == Self::DEPTH
    }

    #[inline(always)]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

impl From<ComponentId> for u32 {
    fn from(id: ComponentId) -> Self {
        id.0
    }
}

/// When a listener is called. The numbers are those of the C API.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Moment {
    Send = 1,
    Add,
    Remove,
    Replace,
    Set,
}

impl Moment {
    pub const ALL: [Self; 5] = [Self::Send, Self::Add, Self::Remove, Self::Replace, Self::Set];
}

/// How many listeners there are for each [`Moment`].
#[derive(Default)]
pub struct Observers([Cell<u32>; Moment::ALL.len()]);

impl Observers {
    #[inline(always)]
    pub fn count(&self, moment: Moment) -> u32 {
        self.0[moment as usize - 1].get()
    }

    #[inline(always)]
    pub fn any(&self, moment: Moment) -> bool {
        self.count(moment) != 0
    }

    /// Whether some listener hears of values that are overwritten.
    #[inline]
    pub fn watch_writes(&self) -> bool {
        self.any(Moment::Replace) || self.any(Moment::Set)
    }

    pub fn adjust(&self, moment: Moment, by: i32) {
        self.0[moment as usize - 1].update(|count| count.wrapping_add_signed(by));
    }
}

/// How a component's values are copied, moved and ended.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Copying {
    /// As bytes, with nothing to destroy.
    Bytes,
    /// Through a hook, for at least one of the three.
    Hooks,
    /// They are destroyed through a hook, and cannot be copied.
    MoveOnly,
    /// They move as bytes, and own a block of the world's, so that copying one can fail.
    List,
}

/// A registered type. It lives as long as the world, at one address.
pub struct Component {
    pub id: ComponentId,
    pub flags: ComponentFlags,
    /// 0 for a tag. A list's value is a [`RawList`](crate::types::RawList).
    pub size: usize,
    pub align: usize,
    pub copying: Copying,
    pub storage: StorageKind,
    /// A value that a caller gives may be refused even if it has no flags.
    pub needs_check: bool,
    /// A local value that no hook can relocate, so that it is only ever copied.
    pub is_immovable: bool,
    is_unique: bool,
    /// As [`ComponentDesc::is_unloadable`].
    pub is_unloadable: bool,
    /// What the user described: the value, or one item of a list.
    pub item: Layout,
    list_pools: Option<Ref<list::ListPools>>,
    pub name: Name,
    /// A hash of the name: how checksums and the order of archetypes know it.
    pub seed: u64,
    pub observers: Observers,

    hooks: Cell<Hooks>,
    /// Of an [item](Self::item). Null for the construct hook or zero bytes.
    default: Cell<*mut u8>,
    /// As [`ComponentFlags::NO_DEFAULT`], which a better description may bring later.
    lacks_default: AtomicBool,
    /// As [`Self::is_plain`], which a better description may change.
    is_plain: AtomicBool,
    fields: AtomicPtr<Fields>,
    access: Ref<Access>,
    alloc: Alloc,
}

impl Component {
    #[inline(always)]
    pub fn is_shared(&self) -> bool {
        self.flags.contains(ComponentFlags::SHARED)
    }

    /// Whether a command takes a value by copying a few bytes, with nothing to check or to align.
    #[inline(always)]
    pub fn is_plain(&self) -> bool {
        self.is_plain.load(Relaxed)
    }

    /// Decides [`Self::is_plain`] for the fields that it now has.
    fn note_description(&self) {
        let contents = &self.fields().contents;
        let is_bytes = self.copying == Copying::Bytes && !self.needs_check;
        let is_small = self.size <= crate::memory::INLINE_BYTES && self.align <= 8;
        let is_plain = is_bytes && is_small && !contents.handles && !contents.may_hide_handles;
        self.is_plain.store(is_plain, Relaxed);
    }

    #[inline(always)]
    pub fn is_local(&self) -> bool {
        self.storage == StorageKind::Local
    }

    #[inline(always)]
    pub fn is_list(&self) -> bool {
        self.copying == Copying::List
    }

    /// Whether it is a relation, cascading or not.
    #[inline(always)]
    pub fn is_relation(&self) -> bool {
        self.storage.is_relation()
    }

    #[inline(always)]
    pub fn cascades(&self) -> bool {
        self.storage == StorageKind::Cascade
    }

    /// Refuses a component whose values only a set may change.
    pub fn require_writable(&self) -> Result {
        if self.is_shared() {
            Err(fault!(
                InvalidArgument,
                "a shared value is read-only; use INGOT_READ, and ingot_set to change it"
            ))
        } else if self.is_relation() {
            Err(fault!(
                InvalidArgument,
                "a relation is read-only; use INGOT_READ, and ingot_set to change it"
            ))
        } else {
            Ok(())
        }
        .map_err(|error| error.component(self.id))
    }

    #[cold]
    pub fn holds_placeholder(&self, placeholder: u64) -> crate::diag::Error {
        fault!(NoEntity, "an entity field holds a placeholder; record the value as a command")
            .entity(placeholder)
            .component(self.id)
    }

    pub fn require_relation(&self) -> Result {
        if self.is_relation() {
            return Ok(());
        }
        Err(fault!(InvalidArgument, "it is no relation; register it with INGOT_STORAGE_RELATION")
            .component(self.id))
    }

    /// Refuses the globals at either end of a relation that cascades, since they cannot die.
    pub fn require_mortal_end(&self, entity: u64) -> Result {
        if !self.cascades() || entity != GLOBALS_HANDLE {
            return Ok(());
        }
        let text = fault!(
            InvalidArgument,
            "INGOT_GLOBALS can be neither source nor target of a relation that cascades; use another entity"
        );
        Err(text.component(self.id))
    }

    /// Whether overwriting a value is a structural change: it may move the row or a link, or call
    /// listeners.
    #[inline]
    pub fn sets_structurally(&self) -> bool {
        self.is_shared() || self.is_relation() || self.observers.watch_writes()
    }

    #[inline(always)]
    pub fn is_enableable(&self) -> bool {
        self.flags.contains(ComponentFlags::ENABLEABLE)
    }

    /// The distance between two rows' values: 0 for a tag and for a shared component.
    #[inline(always)]
    pub fn stride(&self) -> usize {
        if self.is_shared() { 0 } else { self.size }
    }

    #[inline(always)]
    pub fn has_default(&self) -> bool {
        self.size == 0 || !self.lacks_default() || self.is_list()
    }

    /// Whether the value, or a list's item, has no default.
    #[inline(always)]
    pub fn lacks_default(&self) -> bool {
        self.lacks_default.load(Relaxed)
    }

    /// Refuses null data, which stands for the default, where there is none.
    #[inline(always)]
    pub fn require_value(&self, data: *const u8) -> Result {
        if !data.is_null() || self.has_default() {
            return Ok(());
        }
        Err(fault!(InvalidArgument, "it has no default value; pass a value").component(self.id))
    }

    #[inline(always)]
    pub fn require_enableable(&self) -> Result {
        if self.is_enableable() {
            return Ok(());
        }
        Err(fault!(InvalidArgument, "it has no enabled bit; register it with INGOT_ENABLEABLE")
            .component(self.id))
    }

    /// Whether one entity's value may be copied, for another or for a snapshot.
    #[inline(always)]
    pub fn is_copyable(&self) -> bool {
        self.copying != Copying::MoveOnly && !self.is_unique
    }

    #[inline(always)]
    pub fn require_copyable(&self) -> Result {
        if self.is_copyable() {
            return Ok(());
        }
        Err(fault!(
            NotCopyable,
            "it has a destroy hook and no copy hook; add one, or pass values with INGOT_MOVE"
        )
        .component(self.id))
    }
}
