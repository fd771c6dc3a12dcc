//! The world: what it owns, and the calls that concern all of it.

use super::bundle::Ids;
use super::handle::Mailbox;
use super::kind::{Kind, Kinds, pointer};
use super::{Bundle, Component, Error, Result, Trace, WorldBuilder};
use crate::Dispatch;
use crate::memory::Part;
use crate::raw::{self, ComponentId, Lane, Ref};
use alloc::boxed::Box;
use alloc::sync::Arc;
use core::cell::Cell;
use core::fmt;
use core::ptr::{NonNull, null_mut};

/// What a [`World`] points to. Systems hold its address, which stays when the world is moved.
pub struct Core {
    pub raw: Ref<raw::World>,
    /// For the commands of queries that run outside job systems. It is empty between calls.
    pub buffer: Ref<Lane>,
    /// Written only under `&mut World`.
    pub kinds: Part<Kinds>,
    pub mailbox: Arc<Mailbox>,
    /// While systems run, the borrow that they are lent; otherwise null.
    pub lent: Cell<*mut World>,
    /// What the trace's callbacks call.
    pub trace: Cell<Trace>,
}

impl Core {
    /// # Safety
    /// The buffer is of this world, which reports to this mailbox, and nothing else has either.
    pub unsafe fn adopt(raw: Ref<raw::World>, buffer: Ref<Lane>, mailbox: Arc<Mailbox>) -> World {
        let (kinds, lent) = (Part::new(Kinds::default()), Cell::new(null_mut()));
        let trace = Cell::new(Trace::OFF);
        let core = Box::leak(Box::new(Self { raw, buffer, kinds, mailbox, lent, trace }));
        // SAFETY: it is freed only when the world is dropped.
        World { core: unsafe { Ref::new(NonNull::from(core)) } }
    }

    #[inline(always)]
    pub fn find(&self, kind: &Kind) -> Option<ComponentId> {
        self.kinds.read().find(kind)
    }

    /// Turns the core's refusal into an error. Call it before the next call of the core.
    #[inline(always)]
    pub fn check<T>(&self, call: &str, result: raw::Result<T>) -> Result<T> {
        result.map_err(|error| Error::of(call, &error, Some(&self.raw)))
    }

    /// Runs something that records or plays commands, and adds what those reported to its result.
    pub fn gather(&self, run: impl FnOnce() -> Result) -> Result {
        let outer = self.mailbox.failure.lock().take();
        let result = run();
        let own = core::mem::replace(&mut *self.mailbox.failure.lock(), outer);
        result.and(own.map_or(Ok(()), Err))
    }
}

/// Aborts if `run` panics. A panic from a [`Dispatch`] would leave a job running without its owner.
#[allow(improper_ctypes_definitions, reason = "only Rust calls it; the ABI is what aborts")]
pub extern "C" fn never_unwind<T>(run: impl FnOnce() -> T) -> T {
    run()
}

/// Entities, their components, and the systems that run on them.
///
/// A call that fails changes no entity, and drops the values that it was given.
pub struct World {
    pub(super) core: Ref<Core>,
}

// SAFETY: the core may change its owner between calls, and components, systems, the allocator and
// the dispatch are all `Send`.
unsafe impl Send for World {}
// SAFETY: methods that take `&self` make only the core's read calls, and components are `Sync`.
unsafe impl Sync for World {}

impl World {
    /// An empty world on the global allocator, in which the calling thread does all the work.
    ///
    /// # Panics
    /// If the allocator gives no memory. [`Self::builder`] returns an error instead.
    pub fn new() -> Self {
        Self::builder().build().unwrap_or_else(|error| panic!("{error}"))
    }

    /// For a world with other settings.
    ///
    /// ```
    /// let world = ingot_ecs::World::builder().max_entities(10_000).build()?;
    /// # Ok::<(), ingot_ecs::Error>(())
    /// ```
    pub fn builder() -> WorldBuilder {
        WorldBuilder::new()
    }

    #[inline(always)]
    pub(super) fn raw(&self) -> &raw::World {
        &self.core.raw
    }

    /// The id of a type, which is registered if it is new.
    #[inline(always)]
    pub(super) fn id(&mut self, call: &str, kind: &'static Kind) -> Result<ComponentId> {
        match self.core.find(kind) {
            Some(id) => Ok(id),
            None => self.core.kinds.write().add(call, self.raw(), kind),
        }
    }

    #[inline(always)]
    pub(super) fn ids<B: Bundle>(&mut self, call: &str) -> Result<Ids<B>> {
        Ids::new(|kind| self.id(call, kind))
    }

    /// Makes component types known. Every call that takes `&mut World` does so for the types that
    /// it is given, so this is needed in two cases:
    ///
    /// - [`Commands`](crate::Commands) refuse a type that the world does not know.
    /// - Iteration order depends on the order in which types became known, and a restore does not
    ///   undo that. Worlds that must agree register all of their types first.
    pub fn register<B: Bundle>(&mut self) -> Result {
        self.ids::<B>("World::register").map(drop)
    }

    /// Sets the thread pool that helps with parallel queries and systems.
    pub fn set_dispatch(&mut self, dispatch: impl Dispatch + Send + 'static) -> Result {
        self.core.check("World::set_dispatch", self.raw().set_dispatch(dispatch))
    }

    /// Gives back the memory that no live entity needs. Iteration order and the handles to come
    /// stay.
    pub fn compact(&mut self) -> Result {
        self.free_dropped();
        self.core.check("World::compact", self.raw().compact())
    }

    /// How many entities are alive.
    pub fn entity_count(&self) -> usize {
        self.raw().entity_count()
    }

    /// The values of a shared component that some entity has, in the order in which they came into
    /// use.
    pub fn shared_values<T: Component>(&self) -> impl Iterator<Item = &T> {
        const { Kind::of::<T>().require_shared() };
        let id = self.core.find(Kind::of::<T>());
        let values = id.and_then(|id| self.raw().shared_values(id).ok());
        // SAFETY: they are values of `T`, and stay while the world is borrowed.
        values.into_iter().flatten().map(|value| unsafe { &*pointer(value) })
    }
}

impl Default for World {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for World {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("World").field("entities", &self.entity_count()).finish_non_exhaustive()
    }
}

impl Drop for World {
    fn drop(&mut self) {
        // SAFETY: handles reach nothing without their world. The core refuses only where a system
        // swapped the world out of its own frame; both are then leaked, and the frame aborts.
        unsafe {
            if raw::World::free(self.core.raw).is_ok() {
                drop(Box::from_raw(self.core.as_ptr()));
            }
        }
    }
}
