//! Component types: their registry, their layout, and how their values are made, moved and compared.
#![allow(unsafe_code)]

mod describe;
mod registry;
mod values;

pub use describe::{ComponentDesc, ComponentFlags, Hooks};
pub use registry::{MAX_COLUMNS, Registration, Registry, Value, ValueFlags, too_many_columns};

use crate::access::Access;
use crate::diag::{Result, fault};
use crate::memory::{Alloc, Name, Ref};
use crate::types::Fields;
use core::cell::Cell;
use core::sync::atomic::{AtomicBool, AtomicPtr, Ordering::Relaxed};

#[repr(transparent)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ComponentId(pub u32);

impl ComponentId {
    pub const NONE: Self = Self(0);
    pub const PREFAB: Self = Self(1);
    pub const INACTIVE: Self = Self(2);
    /// Keeps the globals entity in archetypes of its own. Users cannot name it.
    pub const GLOBALS: Self = Self(3);
    pub const FIRST_USER: Self = Self(64);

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
}

/// A registered type. It lives as long as the world, at one address.
pub struct Component {
    pub id: ComponentId,
    pub flags: ComponentFlags,
    /// 0 for a tag.
    pub size: usize,
    pub align: usize,
    pub copying: Copying,
    pub name: Name,
    /// A hash of the name: how checksums and the order of archetypes know it.
    pub seed: u64,
    pub observers: Observers,

    hooks: Cell<Hooks>,
    /// Null for the construct hook or zero bytes.
    default: Cell<*mut u8>,
    /// As [`ComponentFlags::NO_DEFAULT`], which a better description may bring later.
    lacks_default: AtomicBool,
    fields: AtomicPtr<Fields>,
    access: Ref<Access>,
    alloc: Alloc,
}

impl Component {
    #[inline(always)]
    pub fn is_shared(&self) -> bool {
        self.flags.contains(ComponentFlags::SHARED)
    }

    /// Whether overwriting a value is a structural change: it may move the row, or call listeners.
    #[inline]
    pub fn sets_structurally(&self) -> bool {
        self.is_shared() || self.observers.watch_writes()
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
        self.size == 0 || !self.lacks_default.load(Relaxed)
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

    #[inline(always)]
    pub fn require_copyable(&self) -> Result {
        if self.copying != Copying::MoveOnly {
            return Ok(());
        }
        Err(fault!(
            NotCopyable,
            "it has a destroy hook and no copy hook; add one, or pass values with INGOT_MOVE"
        )
        .component(self.id))
    }
}
