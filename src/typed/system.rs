//! Systems: describing one, adding it to a world, and running frames.

use super::handle::Handle;
use super::kind::c_name;
use super::view::{View, Visitor};
use super::world::{Core, never_unwind};
use super::{Data, Filter, Query, Result, World};
use crate::raw::{self, Body, Cleanup, JobFlags, Ref, SystemDesc};
use alloc::boxed::Box;
use alloc::ffi::CString;
use alloc::vec::Vec;
use core::ffi::{c_char, c_void};

const ADD: &str = "World::add_system";

/// A system or a group in one world.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SystemId(raw::SystemId);

impl SystemId {
    /// The built-in group that runs first.
    pub const PRE_UPDATE: Self = Self(raw::SystemId::PRE_UPDATE);
    /// The built-in group that systems join by default.
    pub const UPDATE: Self = Self(raw::SystemId::UPDATE);
    /// The built-in group that runs last.
    pub const POST_UPDATE: Self = Self(raw::SystemId::POST_UPDATE);
}

/// Boxes a system's closure for a world. The cleanup frees it.
type Install<'a> = Box<dyn FnOnce(&World) -> Result<(Body, Cleanup)> + 'a>;

/// A system or a group, for [`World::add_system`].
///
/// Each has a name that is unique in its world. Those of one group run in the order in which they
/// were added, changed only as far as [`Self::after`] and [`Self::before`] ask. Commands play at a
/// sync point: at the end of each group, and before an exclusive system. A panic in a system aborts
/// the process.
///
/// ```
/// # use ingot_ecs::*;
/// # struct Age(f32);
/// # impl Component for Age { const INFO: Info<Self> = Info::new("Age"); }
/// let mut world = World::new();
/// let tree = world.spawn(Age(0.0))?;
///
/// let ages = Query::<(&mut Age, DeltaTime)>::new(&mut world)?;
/// world.add_system(System::each("grow", &ages, |(age, dt)| age.0 += dt))?;
/// world.update(0.5)?;
/// assert_eq!(world.get::<Age>(tree).unwrap().0, 0.5);
/// # Ok::<(), Error>(())
/// ```
#[must_use = "a system does nothing until it is added to a world"]
pub struct System<'a> {
    name: &'a str,
    install: Install<'a>,
    flags: JobFlags,
    group: SystemId,
    grain: usize,
    after: Vec<&'a str>,
    before: Vec<&'a str>,
}

fn boxed<T>(value: T) -> Cleanup {
    unsafe extern "C" fn free<T>(user: *mut c_void) {
        // SAFETY: it is the box made below, and a cleanup runs once.
        drop(unsafe { Box::from_raw(user.cast::<T>()) });
    }
    Cleanup { user: Box::into_raw(Box::new(value)).cast(), free: Some(free::<T>) }
}

/// The body of an exclusive system.
unsafe extern "C" fn run_alone<R>(user: *mut c_void, _: *mut c_void, dt: f32)
where
    R: FnMut(&mut World, f32) -> Result,
{
    // SAFETY: `user` is this pair, and frames do not nest, so nothing else has it. Systems run only
    // within `run_frame`, which has lent its borrow.
    let (core, run, world) = unsafe {
        let (core, run) = &mut *user.cast::<(Ref<Core>, R)>();
        (*core, run, &mut *core.lent.get())
    };
    let result = run(world, dt);
    // Otherwise the frame would go on in a world that someone else owns.
    assert!(world.core == core, "a system replaced the world that runs it");
    result.unwrap_or_else(|error| core.mailbox.fail(error));
}

impl<'a> System<'a> {
    fn new(name: &'a str, install: Install<'a>) -> Self {
        let (flags, group) = (JobFlags::empty(), SystemId::UPDATE);
        Self { name, install, flags, group, grain: 0, after: Vec::new(), before: Vec::new() }
    }

    /// The closure is of the query's world, and may run on any thread until the system is removed.
    fn job<V>(name: &'a str, query: &'a Handle<raw::Query>, grain: usize, visit: V) -> Self
    where
        V: Fn(View<'_>) + Send + Sync + 'a,
    {
        let install = move |world: &World| {
            let body = Body::Job { query: query.get(ADD, world)?, callback: Visitor::<V>::call };
            Ok((body, boxed(Visitor { core: world.core, visit })))
        };
        Self { grain, ..Self::new(name, Box::new(install)) }
    }

    /// A system that runs as [`Query::par_each`] does. The query may be dropped once it is added.
    pub fn each<D: Data + 'a, F: Filter>(
        name: &'a str,
        query: &'a Query<D, F>,
        visit: impl Fn(D::Item<'_>) + Send + Sync + 'static,
    ) -> Self {
        // SAFETY: the view is of this query.
        Self::job(name, &query.handle, query.grain, move |view| unsafe { view.each::<D>(&visit) })
    }

    /// A system that runs as [`Query::par_each_chunk`] does.
    pub fn each_chunk<D: Data + 'a, F: Filter>(
        name: &'a str,
        query: &'a Query<D, F>,
        visit: impl Fn(D::Chunk<'_>) + Send + Sync + 'static,
    ) -> Self {
        // SAFETY: the view is of this query.
        Self::job(name, &query.handle, query.grain, move |view| unsafe {
            view.each_run::<D>(&visit)
        })
    }

    /// A system that has the world to itself, on the thread that runs the frame, and gets `dt`. It
    /// may do anything but run systems; replacing the world, as by `mem::swap`, aborts the process.
    pub fn exclusive<R>(name: &'a str, run: R) -> Self
    where
        R: FnMut(&mut World, f32) -> Result + Send + 'static,
    {
        Self::new(name, Box::new(|world| Ok((Body::Run(run_alone::<R>), boxed((world.core, run))))))
    }

    /// A group, which runs the systems that are put [in it](Self::in_group).
    pub fn group(name: &'a str) -> Self {
        Self::new(name, Box::new(|_| Ok((Body::Group, Cleanup::default()))))
    }

    /// Puts it in this group, in place of [`SystemId::UPDATE`].
    pub fn in_group(self, group: SystemId) -> Self {
        Self { group, ..self }
    }

    /// It runs after the system of this name in its group. The name is checked when the group runs;
    /// with a `?` in front, that system may be absent.
    pub fn after(mut self, name: &'a str) -> Self {
        self.after.push(name);
        self
    }

    /// The opposite of [`Self::after`].
    pub fn before(mut self, name: &'a str) -> Self {
        self.before.push(name);
        self
    }

    /// Promises that it shares nothing with other systems but what its query names. It may then run
    /// interleaved with neighbours that promise the same: each piece of the rows goes through all of
    /// them while it is in cache.
    pub fn fused(self) -> Self {
        Self { flags: self.flags | JobFlags::FUSE, ..self }
    }
}

fn c_names(names: &[&str]) -> Result<Vec<CString>> {
    names.iter().map(|name| c_name(ADD, name)).collect()
}

fn pointers(names: &[CString]) -> Vec<*const c_char> {
    names.iter().map(|name| name.as_ptr()).collect()
}

impl World {
    /// Adds a system or a group. One that a system adds first runs in the next frame.
    pub fn add_system(&mut self, system: System<'_>) -> Result<SystemId> {
        let name = c_name(ADD, system.name)?;
        let (after, before) = (c_names(&system.after)?, c_names(&system.before)?);
        let (body, cleanup) = (system.install)(self)?;
        let desc = SystemDesc {
            condition: None,
            name: Some(&name),
            flags: system.flags,
            group: system.group.0,
            body,
            cleanup,
            after: &pointers(&after),
            before: &pointers(&before),
            grain: system.grain,
        };
        // SAFETY: the closure is `Send` and `'static`, and a job's is `Sync`.
        let added = self.core.check(ADD, unsafe { self.raw().add_system(&desc) });
        if let (Err(_), Some(free)) = (&added, cleanup.free) {
            // SAFETY: the core did not take the closure.
            unsafe { free(cleanup.user) };
        }
        added.map(SystemId)
    }

    /// Removes a system, or a group with all that is in it.
    pub fn remove_system(&mut self, system: SystemId) -> Result {
        self.core.check("World::remove_system", self.raw().remove_system(system.0))
    }

    /// Frames pass over a system or a group that is disabled.
    pub fn enable_system(&mut self, system: SystemId, enabled: bool) -> Result {
        self.core.check("World::enable_system", self.raw().enable_system(system.0, enabled))
    }

    /// Runs one frame: the three built-in groups, in order.
    ///
    /// If a command or an exclusive system fails, the frame goes on, and then one such error is
    /// returned. Out of memory, it stops where it is; the next call first plays the commands that
    /// were left.
    pub fn update(&mut self, dt: f32) -> Result {
        self.run_frame("World::update", None, dt)
    }

    /// Like [`Self::update`], for one system or group, even a disabled one: for a fixed time step,
    /// and for simulating again after a restore.
    pub fn run_system(&mut self, system: SystemId, dt: f32) -> Result {
        self.run_frame("World::run_system", Some(system.0), dt)
    }

    fn run_frame(&mut self, call: &str, only: Option<raw::SystemId>, dt: f32) -> Result {
        self.free_dropped();
        let core = self.core;
        // The core refuses a frame within a frame; the outer one then needs its borrow back.
        let outer = core.lent.replace(self);
        let result = core.gather(|| core.check(call, never_unwind(|| core.raw.update(only, dt))));
        core.lent.set(outer);
        result
    }
}
