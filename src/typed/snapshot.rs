//! Rollback, and telling whether and where two worlds differ.

use super::handle::{Handle, Object};
use super::{Entity, Error, Result, Status, World};
use crate::diag::Quoted;
use crate::raw;
use core::fmt;

/// A world's entities and values as they once were, from [`World::snapshot`].
///
/// Dropping it frees it at the world's next frame, compaction, new query or new snapshot.
///
/// ```
/// # use ingot_ecs::*;
/// #[derive(Clone, Copy, Hash)]
/// struct Score(u32);
/// impl Component for Score {
///     const INFO: Info<Self> = Info::new("Score").copied().hashed();
/// }
///
/// let mut world = World::new();
/// let player = world.spawn(Score(1))?;
/// let (snapshot, checksum) = (world.snapshot()?, world.checksum());
///
/// world.destroy(player)?;
/// world.restore(&snapshot)?;
/// assert!(world.is_alive(player));
/// assert_eq!(world.checksum(), checksum);
/// # Ok::<(), Error>(())
/// ```
pub struct Snapshot(Handle<raw::Snapshot>);

impl fmt::Debug for Snapshot {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Snapshot").finish_non_exhaustive()
    }
}

/// Where two worlds first differ, from [`World::diff`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Difference {
    /// Of the entities that differ, that with the lowest slot.
    pub entity: Entity,
    /// The name of its first component that differs; `None` if it is alive in only one world.
    pub component: Option<&'static str>,
}

const NEVER_BUSY: &str = "no job runs while the world is borrowed";

impl World {
    /// Captures the world in a new snapshot. Every component that an entity has must be
    /// [copied](crate::Info::copied), [cloned](crate::Info::cloned) or shared.
    pub fn snapshot(&mut self) -> Result<Snapshot> {
        const CALL: &str = "World::snapshot";
        self.free_dropped();
        let empty = self.core.check(CALL, self.raw().new_snapshot())?;
        let snapshot = Snapshot(Handle::new(self, empty, Object::Snapshot));
        self.capture_as(CALL, &snapshot).map(|()| snapshot)
    }

    /// Captures the world again in one of its snapshots, copying only what differs.
    pub fn capture(&mut self, snapshot: &mut Snapshot) -> Result {
        self.capture_as("World::capture", snapshot)
    }

    fn capture_as(&mut self, call: &str, snapshot: &Snapshot) -> Result {
        let snapshot = snapshot.0.get(call, self)?;
        // The core would copy the bytes of any value without a destructor.
        let kinds = self.core.kinds.read();
        let live = self.raw().storage.live.iter(|partition| &partition.links);
        let mut present = live.flat_map(|partition| partition.archetype().lasting().ids());
        if let Some(kind) = present.find_map(|id| kinds.get(id).filter(|kind| !kind.copyable)) {
            let (name, cure) =
                (Quoted(kind.name.as_bytes()), "describe it as `copied` or `cloned`");
            let text = format_args!("{call}: component {name}: it cannot be copied; {cure}");
            return Err(Error::new(Status::NotCopyable, text));
        }
        self.core.check(call, self.raw().capture(&snapshot))
    }

    /// Puts back the entities, values, enabled bits, iteration order and handles to come, copying
    /// only what differs. Types, queries, systems and snapshots stay, so it can be repeated.
    pub fn restore(&mut self, snapshot: &Snapshot) -> Result {
        const CALL: &str = "World::restore";
        let snapshot = snapshot.0.get(CALL, self)?;
        self.core.check(CALL, self.raw().restore(&snapshot))
    }

    /// A hash of the live entities' handles, components, enabled bits and
    /// [hashed](crate::Info::hashed) values, and not of their order or layout.
    pub fn checksum(&self) -> u64 {
        self.raw().checksum().expect(NEVER_BUSY)
    }

    /// The first difference in what the checksums count, if there is one. Components are matched by
    /// name.
    pub fn diff(&self, other: &Self) -> Option<Difference> {
        let (entity, component) = self.raw().diff(other.raw()).expect(NEVER_BUSY)?;
        let kind = component.and_then(|component| {
            [self, other]
                .iter()
                .find_map(|world| world.core.kinds.read().named(component.name.bytes()))
        });
        Some(Difference { entity: Entity(entity), component: kind.map(|kind| kind.name) })
    }
}
