//! Systems and groups, and the steps that running one comes to. The world runs the steps.
//!
//! Steps are built when a frame starts, and only if systems have changed; so a change made during
//! a frame takes effect after it. A system that is removed then stays allocated until it ends.
#![allow(unsafe_code)]

mod order;
mod steps;
mod system;

pub use steps::{Reason, Step};
pub use system::{Body, ConditionFn, RunFn, System, SystemDesc, SystemId};

use crate::diag::{Result, fault};
use crate::memory::{Alloc, Grow, Hashed, List, Ref, Table, UncheckedCell, Vec, hash_bytes, mix};
use core::cell::Cell;
use core::ffi::CStr;

pub const MAX_DEPTH: u32 = 64;

#[derive(Clone, Copy)]
struct ById(Ref<System>);

impl Hashed for ById {
    fn stored_hash(&self) -> u64 {
        mix(self.0.id.0.into())
    }
}

impl Hashed for Ref<System> {
    fn stored_hash(&self) -> u64 {
        hash_bytes(0, self.name.bytes())
    }
}

pub struct Schedule {
    /// The parent of the built-in groups.
    pub root: Ref<System>,
    by_id: UncheckedCell<Table<ById>>,
    by_name: UncheckedCell<Table<Ref<System>>>,
    last_id: Cell<u32>,
    /// Counts changes to the systems.
    revision: Cell<u64>,
    /// Counts runs of a frame or of one system.
    pub run: Cell<u64>,
    removed: List<System>,
    /// The text of the last error about a cycle.
    listing: UncheckedCell<Vec<u8>>,
    edges: UncheckedCell<Vec<(u32, u32)>>,
    ready: UncheckedCell<Vec<u32>>,
    alloc: Alloc,
}

impl Schedule {
    pub fn new(alloc: Alloc) -> Result<Self> {
        let group = |name| SystemDesc { name: Some(name), ..SystemDesc::default() };
        // SAFETY: the description has no `after` or `before`.
        let root = unsafe { System::new(alloc, SystemId(0), None, &group(c"frame")) }?;
        let schedule = Self {
            root: alloc.boxed(root)?,
            by_id: UncheckedCell::new(Table::new_in(alloc)),
            by_name: UncheckedCell::new(Table::new_in(alloc)),
            last_id: Cell::new(SystemId::FIRST_USER.0 - 1),
            revision: Cell::new(1),
            run: Cell::new(1),
            removed: List::default(),
            listing: UncheckedCell::new(Vec::new_in(alloc)),
            edges: UncheckedCell::new(Vec::new_in(alloc)),
            ready: UncheckedCell::new(Vec::new_in(alloc)),
            alloc,
        };
        for (id, name) in (1..).zip([c"ingot.pre_update", c"ingot.update", c"ingot.post_update"]) {
            // SAFETY: the description has no `after` or `before`.
            unsafe { schedule.insert(SystemId(id), schedule.root, &group(name)) }?;
        }
        Ok(schedule)
    }

    pub fn try_get(&self, id: SystemId) -> Option<Ref<System>> {
        self.by_id.read().find(mix(id.0.into()), |known| known.0.id == id).map(|known| known.0)
    }

    pub fn get(&self, id: SystemId) -> Result<Ref<System>> {
        self.try_get(id).ok_or(fault!(
            InvalidArgument,
            "unknown or removed system; pass an id that ingot_system_add gave"
        ))
    }

    fn find(&self, name: &[u8]) -> Option<Ref<System>> {
        self.by_name.read().find(hash_bytes(0, name), |known| known.name.bytes() == name)
    }

    /// Adds a system. On success it owns its cleanup and holds its query.
    ///
    /// # Safety
    /// The description's `after` and `before` hold C strings.
    pub unsafe fn add(&self, desc: &SystemDesc<'_>) -> Result<SystemId> {
        desc.check()?;
        let parent = self.get(if desc.group.0 == 0 { SystemId::UPDATE } else { desc.group })?;
        if !parent.is_group() {
            return Err(fault!(InvalidArgument, "{} is no group; add one with neither fn nor run")
                .about(parent.name.as_ptr()));
        }
        if let Some(name) = desc.name.filter(|name| self.find(name.to_bytes()).is_some()) {
            return Err(fault!(
                InvalidArgument,
                "a system is already named {}; choose another name"
            )
            .about(name.as_ptr()));
        }
        let Some(id) = self.last_id.get().checked_add(1).filter(|_| parent.depth <= MAX_DEPTH)
        else {
            return Err(fault!(
                Limit,
                "groups nest at most 64 deep, and ids end at 2^32; flatten the groups"
            ));
        };
        // SAFETY: the caller's promise.
        unsafe { self.insert(SystemId(id), parent, desc) }?;
        self.last_id.set(id);
        if let Body::Job { query, .. } = desc.body {
            query.retain();
        }
        Ok(SystemId(id))
    }

    /// # Safety
    /// The description's `after` and `before` hold C strings.
    unsafe fn insert(&self, id: SystemId, parent: Ref<System>, desc: &SystemDesc<'_>) -> Result {
        self.by_id.write().make_room(1)?;
        self.by_name.write().make_room(1)?;
        // SAFETY: the caller's promise.
        let system =
            self.alloc.boxed(unsafe { System::new(self.alloc, id, Some(parent), desc) }?)?;
        self.by_id.write().push_reserved(ById(system));
        if desc.name.is_some_and(|name: &CStr| !name.is_empty()) {
            self.by_name.write().push_reserved(system);
        }
        parent.children.push(system, |system| &system.links);
        parent.ordered.set(false);
        self.revision.update(|revision| revision + 1);
        Ok(())
    }

    pub fn enable(&self, system: Ref<System>, enabled: bool) {
        if system.enabled.replace(enabled) != enabled {
            self.revision.update(|revision| revision + 1);
        }
        if !enabled {
            self.pass_over(system);
        }
    }

    /// Keeps a system, or all that is in a group, from being called in the rest of this run.
    pub fn pass_over(&self, system: Ref<System>) {
        system.each_below(&|system| system.stopped_in.set(self.run.get()));
    }

    /// Removes a system, or a group with all that is in it. They wait for [`Self::take_removed`].
    pub fn remove(&self, system: Ref<System>) -> Result {
        if system.id < SystemId::FIRST_USER {
            return Err(fault!(
                InvalidArgument,
                "the built-in group {} cannot be removed; disable it"
            )
            .about(system.name.as_ptr()));
        }
        self.detach(system);
        Ok(())
    }

    fn detach(&self, top: Ref<System>) {
        self.enable(top, false);
        self.revision.update(|revision| revision + 1);
        top.each_below(&|system| {
            self.by_id.write().remove(ById(system).stored_hash(), |known| known.0 == system);
            self.by_name.write().remove(system.stored_hash(), |&known| known == system);
            if let Some(parent) = system.parent {
                parent.children.remove(system, |system| &system.links);
                parent.ordered.set(false);
            }
            self.removed.push(system, |system| &system.links);
        });
    }

    /// Removes every system, when the world ends.
    pub fn remove_all(&self) {
        self.root.children().for_each(|group| self.detach(group));
    }

    /// Frees one removed system, and returns what it held.
    ///
    /// # Safety
    /// No frame is running, since its steps may name the system.
    pub unsafe fn take_removed(&self) -> Option<(Body, crate::jobs::Cleanup)> {
        let system = self.removed.first()?;
        self.removed.remove(system, |system| &system.links);
        let held = (system.body, system.cleanup);
        // SAFETY: it is in no table or list, and steps that name it are rebuilt before they are used.
        unsafe { self.alloc.unbox(system) };
        Some(held)
    }
}

impl Drop for Schedule {
    fn drop(&mut self) {
        self.remove_all();
        // SAFETY: a world is not freed during a frame.
        while unsafe { self.take_removed() }.is_some() {}
        // SAFETY: `new` boxed it, and it has no children left.
        unsafe { self.alloc.unbox(self.root) };
    }
}
