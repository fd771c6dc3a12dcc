//! Component types: their registry, their layout, and how their values are made, moved and compared.
#![allow(unsafe_code)]

mod describe;
mod registry;
mod values;

pub use describe::{
    ComponentDesc, ComponentFlags, FIELD_BYTES, FIELD_ENTITY, FIELD_PADDING, Field, Hooks,
};
pub use registry::{Registry, Value, ValueFlags};

use crate::diag::trace::Churn;
use crate::diag::{Result, fault};
use crate::memory::{Alloc, Name, Vec};
use core::cell::Cell;
use core::ops::Range;
use core::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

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
}

/// How many listeners there are for each [`Moment`].
#[derive(Default)]
pub struct Observers([Cell<u32>; 3]);

impl Observers {
    #[inline(always)]
    pub fn count(&self, moment: Moment) -> u32 {
        self.0[moment as usize - 1].get()
    }

    #[inline(always)]
    pub fn any(&self, moment: Moment) -> bool {
        self.count(moment) != 0
    }

    pub fn adjust(&self, moment: Moment, by: i32) {
        self.0[moment as usize - 1].update(|count| count.wrapping_add_signed(by));
    }
}

/// What has been done with a component, for advice. Aligned, since the owner writes it while
/// workers read the rest.
#[derive(Default)]
#[repr(align(64))]
pub struct Usage {
    /// Entities that gained it, and that lost it, other than by being spawned or destroyed.
    pub added: Cell<u64>,
    pub removed: Cell<u64>,
    /// The same, frame by frame, while tracing is on.
    pub churn: Cell<Churn>,
    toggled: AtomicBool,
    /// The version of the last iteration with a change filter on it.
    pub watched_at: Cell<u64>,
    /// A bit for each job slot that reads it, and that writes it.
    pub readers: AtomicU64,
    pub writers: AtomicU64,
}

impl Usage {
    /// Whether any entity's bit was ever cleared.
    pub fn was_toggled(&self) -> bool {
        self.toggled.load(Relaxed)
    }

    #[inline(always)]
    pub fn note_toggle(&self) {
        if !self.was_toggled() {
            self.toggled.store(true, Relaxed);
        }
    }
}

/// A registered type. It lives as long as the world, at one address.
pub struct Component {
    pub id: ComponentId,
    pub flags: ComponentFlags,
    /// 0 for a tag.
    pub size: usize,
    pub align: usize,
    /// No hook copies, relocates or destroys it.
    pub plain: bool,
    /// Plain, not shared, and without a construct hook: what the quick paths handle.
    pub simple: bool,
    pub copyable: bool,
    pub name: Name,
    /// A hash of the name: how checksums know it.
    pub seed: u64,
    pub observers: Observers,
    pub usage: Usage,
    hooks: Cell<Hooks>,
    has_hooks: bool,
    /// Null for the construct hook or zero bytes.
    default: *mut u8,
    fields: Vec<Field>,
    field_names: Vec<Name>,
    /// The bytes that hold entity handles.
    handles: Vec<Range<usize>>,
    /// The bytes that are not padding.
    significant: Vec<Range<usize>>,
    alloc: Alloc,
}

impl Component {
    #[inline(always)]
    pub fn is_shared(&self) -> bool {
        self.flags.contains(ComponentFlags::SHARED)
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
    pub fn require_enableable(&self) -> Result {
        if self.is_enableable() {
            return Ok(());
        }
        Err(fault!(InvalidArgument, "it has no enabled bit; register it with INGOT_ENABLEABLE")
            .component(self.id))
    }

    #[inline(always)]
    pub fn require_copyable(&self) -> Result {
        if self.copyable {
            return Ok(());
        }
        Err(fault!(
            NotCopyable,
            "it has a destroy hook and no copy hook; add one, or pass values with INGOT_MOVE"
        )
        .component(self.id))
    }
}
