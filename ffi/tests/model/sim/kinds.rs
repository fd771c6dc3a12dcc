//! The components that scripts use, one for each thing that storage treats apart, and the bytes
//! that stand for a value of each.

use std::ffi::CStr;
use std::ops::Range;
use std::sync::LazyLock;

use ingot_ffi::*;

use crate::support::{Owned, Ownership};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Kind {
    Byte,
    Odd,
    Vector,
    Quad,
    Switch,
    Tag,
    Flag,
    Aligned,
    Large,
    Linked,
    Team,
    SharedLinked,
    SharedOwning,
    Owning,
    SelfPointing,
    MoveOnly,
    Prefab,
    Inactive,
}

use Kind::*;

/// What the model knows of a value. Every byte of the real one follows from it, but padding.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Val {
    pub payload: u8,
    pub link: ingot_entity,
}

impl std::fmt::Debug for Val {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self.link {
            0 => write!(f, "{:#x}", self.payload),
            link => write!(f, "{:#x}->{link:x}", self.payload),
        }
    }
}

pub struct Spec {
    pub name: &'static CStr,
    pub size: usize,
    pub align: usize,
    pub flags: u32,
}

pub const PADDING: Range<usize> = 4..8;
pub const LINK: Range<usize> = 8..16;
const LARGEST: usize = 4100;

/// The bytes of a plain value, by payload. Payload 0 is all zeros.
static PATTERNS: LazyLock<Vec<Vec<u8>>> = LazyLock::new(|| {
    let pattern = |payload: u8| (0..LARGEST).map(move |i| payload.wrapping_mul((2 * i + 1) as u8));
    (0..=255).map(|payload| pattern(payload).collect()).collect()
});

impl Kind {
    pub const COUNT: usize = 18;
    #[rustfmt::skip]
    pub const ALL: [Kind; Self::COUNT] = [
        Byte, Odd, Vector, Quad, Switch, Tag, Flag, Aligned, Large, Linked, Team, SharedLinked,
        SharedOwning, Owning, SelfPointing, MoveOnly, Prefab, Inactive,
    ];

    pub fn spec(self) -> Spec {
        const OWNED: usize = size_of::<Owned>();
        let (name, size, align, flags) = match self {
            Byte => (c"Byte", 1, 1, 0),
            Odd => (c"Odd", 7, 1, 0),
            Vector => (c"Vector", 12, 4, 0),
            Quad => (c"Quad", 16, 16, 0),
            Switch => (c"Switch", 4, 4, INGOT_ENABLEABLE),
            Tag => (c"Tag", 0, 32, 0),
            Flag => (c"Flag", 0, 1, INGOT_ENABLEABLE),
            Aligned => (c"Aligned", 256, 256, 0),
            Large => (c"Large", LARGEST, 4, 0),
            Linked => (c"Linked", 24, 8, INGOT_ENABLEABLE),
            Team => (c"Team", 8, 8, INGOT_SHARED),
            SharedLinked => (c"SharedLinked", 128, 128, INGOT_SHARED),
            SharedOwning => (c"SharedOwning", OWNED, 8, INGOT_SHARED),
            Owning => (c"Owning", OWNED, 8, INGOT_ENABLEABLE),
            SelfPointing => (c"SelfPointing", OWNED, 8, 0),
            MoveOnly => (c"MoveOnly", OWNED, 8, 0),
            Prefab | Inactive => (c"", 0, 1, 0),
        };
        Spec { name, size, align, flags }
    }

    pub fn built_in(self) -> Option<ingot_component> {
        match self {
            Prefab => Some(INGOT_TAG_PREFAB),
            Inactive => Some(INGOT_TAG_INACTIVE),
            _ => None,
        }
    }

    pub fn ownership(self) -> Option<Ownership> {
        match self {
            Owning => Some(Ownership::Relocatable),
            SelfPointing | SharedOwning => Some(Ownership::SelfPointing),
            MoveOnly => Some(Ownership::MoveOnly),
            _ => None,
        }
    }

    pub fn is_tag(self) -> bool {
        self.spec().size == 0
    }

    pub fn is_shared(self) -> bool {
        self.spec().flags & INGOT_SHARED != 0
    }

    pub fn is_enableable(self) -> bool {
        self.spec().flags & INGOT_ENABLEABLE != 0
    }

    /// Plain bytes with a [`PADDING`] and a [`LINK`] field.
    pub fn has_fields(self) -> bool {
        matches!(self, Linked | SharedLinked)
    }

    pub fn default_val(self) -> Val {
        let payload = match self {
            Vector | Team | Large => 2,
            _ if self.ownership().is_some() => Owned::DEFAULT_PAYLOAD as u8,
            _ => 0,
        };
        Val { payload, link: 0 }
    }

    /// As much of a payload and a link as this component holds.
    pub fn val(self, payload: u8, link: ingot_entity) -> Val {
        let linked = self.has_fields() || self.ownership().is_some();
        Val {
            payload: if self.is_tag() { 0 } else { payload },
            link: if linked { link } else { 0 },
        }
    }

    /// Writes a plain value.
    pub fn encode(self, val: Val, padding: u8, bytes: &mut [u8]) {
        bytes.copy_from_slice(&PATTERNS[usize::from(val.payload)][..self.spec().size]);
        if self.has_fields() {
            bytes[PADDING].fill(padding);
            bytes[LINK].copy_from_slice(&val.link.to_ne_bytes());
        }
    }

    /// Reads a plain value, and fails on one that is torn.
    pub fn decode(self, bytes: &[u8]) -> Val {
        let pattern = &PATTERNS[usize::from(bytes[0])][..bytes.len()];
        let mut link = [0; 8];
        let whole = if self.has_fields() {
            link.copy_from_slice(&bytes[LINK]);
            let same = |range: Range<usize>| bytes[range.clone()] == pattern[range];
            same(0..PADDING.start) && same(LINK.end..bytes.len())
        } else {
            bytes == pattern
        };
        assert!(whole, "not a value of {self:?}: {:x?}...", &bytes[..bytes.len().min(24)]);
        Val { payload: bytes[0], link: u64::from_ne_bytes(link) }
    }
}
