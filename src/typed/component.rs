//! What a user says of a component type.

use crate::raw::{ComponentFlags, Field, TypeId};
use core::hash::{Hash, Hasher};
use core::marker::PhantomData;

/// A type whose values entities can have.
///
/// ```
/// use ingot_ecs::{Component, Info};
///
/// #[derive(Clone, Copy, Hash)]
/// struct Health(u32);
///
/// impl Component for Health {
///     const INFO: Info<Self> = Info::new("Health").copied().hashed();
/// }
/// ```
///
/// A type of size zero is a tag. It takes no memory, so it cannot have a destructor:
///
/// ```compile_fail,E0080
/// # use ingot_ecs::*;
/// struct Guard;
/// impl Drop for Guard { fn drop(&mut self) {} }
/// impl Component for Guard { const INFO: Info<Self> = Info::new("Guard"); }
/// World::new().register::<Guard>();
/// ```
///
/// A panic in a component's `drop`, `clone`, `eq` or `hash` aborts the process if the world called
/// it. Change filters and snapshots do not notice what is changed through a `&T`, as in an atomic.
pub trait Component: Sized + Send + Sync + 'static {
    /// Its name, and what a world may do with its values.
    const INFO: Info<Self>;
}

/// How a value is duplicated.
pub(super) enum Duplicate<T> {
    Never,
    Bytes,
    With(fn(&T) -> T),
}

/// The description of a [`Component`], built in a constant.
pub struct Info<T: 'static> {
    pub(super) name: &'static str,
    pub(super) flags: ComponentFlags,
    pub(super) duplicate: Duplicate<T>,
    pub(super) equals: Option<fn(&T, &T) -> bool>,
    pub(super) hash: Option<fn(&T, &mut dyn Hasher)>,
    pub(super) entity_fields: &'static [EntityField<T>],
}

impl<T> Info<T> {
    /// Checksums, messages and traces know the component by `name`. No two types in one world may
    /// have the same name, and names that begin with `ingot.` are reserved.
    pub const fn new(name: &'static str) -> Self {
        Self {
            name,
            flags: ComponentFlags::empty(),
            duplicate: Duplicate::Never,
            equals: None,
            hash: None,
            entity_fields: &[],
        }
    }

    /// Snapshots copy its bytes. They refuse a component that is neither this nor [`Self::cloned`].
    pub const fn copied(self) -> Self
    where
        T: Copy,
    {
        Self { duplicate: Duplicate::Bytes, ..self }
    }

    /// Snapshots clone its values. Not for a tag.
    pub const fn cloned(self) -> Self
    where
        T: Clone,
    {
        assert!(size_of::<T>() > 0, "a tag has no value to clone or to share; use `copied`");
        Self { duplicate: Duplicate::With(T::clone), ..self }
    }

    /// Its values count in [checksums](crate::World::checksum) and [diffs](crate::World::diff).
    /// Without this or [`Self::hashed_by`], only its presence and its enabled bit do.
    pub const fn hashed(self) -> Self
    where
        T: Hash,
    {
        self.hashed_by(|value, mut state| value.hash(&mut state))
    }

    /// Like [`Self::hashed`], for a type that is not [`Hash`].
    ///
    /// ```
    /// # use ingot_ecs::{Component, Info};
    /// struct Speed(f32);
    ///
    /// impl Component for Speed {
    ///     const INFO: Info<Self> =
    ///         Info::<Self>::new("Speed").hashed_by(|speed, state| state.write_u32(speed.0.to_bits()));
    /// }
    /// ```
    pub const fn hashed_by(self, hash: fn(&T, &mut dyn Hasher)) -> Self {
        Self { hash: Some(hash), ..self }
    }

    /// Each entity that has it also has a bit, set at first. While the bit is clear, queries treat
    /// the component as missing. Toggling it moves no row.
    pub const fn enableable(self) -> Self {
        Self { flags: self.flags.union(ComponentFlags::ENABLEABLE), ..self }
    }

    /// Equal values are stored once, and their entities together. A shared value is read-only:
    /// [set](crate::World::set) it to change it. It is cloned and hashed, and cannot be enableable.
    pub const fn shared(self) -> Self
    where
        T: Clone + Eq + Hash,
    {
        let flags = self.flags.union(ComponentFlags::SHARED);
        Self { flags, equals: Some(T::eq), ..self.cloned().hashed() }
    }

    /// The fields in which [`Commands`](crate::Commands) replace a placeholder with the entity that
    /// it became. See [`entity_field!`](crate::entity_field).
    pub const fn entity_fields(self, entity_fields: &'static [EntityField<T>]) -> Self {
        Self { entity_fields, ..self }
    }
}

/// A field of `T` that is an [`Entity`](crate::Entity), from [`entity_field!`](crate::entity_field).
#[repr(transparent)]
pub struct EntityField<T>(Field, PhantomData<fn(T) -> T>);

impl<T> EntityField<T> {
    /// # Safety
    /// Every `T` has an `Entity` at `offset`. The function only proves the field's type.
    #[doc(hidden)]
    pub const unsafe fn at(offset: usize, _: fn(&T) -> crate::Entity) -> Self {
        let (name, offset) = (core::ptr::null(), offset as u32);
        Self(Field { name, kind: TypeId::ENTITY, offset, size: 8 }, PhantomData)
    }
}

/// Names a field of type [`Entity`](crate::Entity), for [`Info::entity_fields`].
///
/// ```
/// use ingot_ecs::{Component, Entity, Info, entity_field};
///
/// struct Turret {
///     bullet: Entity,
/// }
///
/// impl Component for Turret {
///     const INFO: Info<Self> = Info::new("Turret").entity_fields(&[entity_field!(Self, bullet)]);
/// }
/// ```
///
/// A field of another type is refused, and so is one of a union:
///
/// ```compile_fail,E0308
/// struct Turret { bullet: Box<ingot_ecs::Entity> }
/// ingot_ecs::entity_field!(Turret, bullet);
/// ```
///
/// ```compile_fail,E0133
/// union Turret { bullet: ingot_ecs::Entity, nothing: () }
/// ingot_ecs::entity_field!(Turret, bullet);
/// ```
#[macro_export]
macro_rules! entity_field {
    ($type:ty, $($field:tt).+) => {
        const {
            let offset = ::core::mem::offset_of!($type, $($field).+);
            let read: fn(&$type) -> $crate::Entity = |value| value.$($field).+;
            // SAFETY: safe code reads an entity from the field at this offset.
            unsafe { $crate::EntityField::<$type>::at(offset, read) }
        }
    };
}
