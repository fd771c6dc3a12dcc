//! Systems: describing one, adding it to a world, and running frames.

use super::error::c_name;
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

type Condition = Box<dyn FnMut(&World) -> bool + Send>;

/// What the core needs of a system's closures.
struct Callbacks {
    body: Body,
    condition: Option<raw::ConditionFn>,
    cleanup: Cleanup,
}

/// Boxes a system's closures for a world. The cleanup frees them.
type Install<'a> = Box<dyn FnOnce(&World, Option<Condition>) -> Result<Callbacks> + 'a>;

/// A system or a group, for [`World::add_system`].
///
/// Each has a name that is unique in its world. Those of one group run in the order in which they
/// were added, changed only as far as [`Self::after`] and [`Self::before`] ask. Commands play at a
/// sync point: at the end of each group, and before an exclusive system. A panic in a system aborts
/// the process.
///
/// ```
/// # use ingot_ecs::*;
/// # #[derive(Component)] struct Age(f32);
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
    condition: Option<Condition>,
    flags: JobFlags,
    /// Its closure may share state between threads, and it has not asked to be parallel.
    serial: bool,
    group: SystemId,
    grain: usize,
    after: Vec<&'a str>,
    before: Vec<&'a str>,
}

/// What a system's `user` points to. The body's state comes first, so its callback sees only that.
#[repr(C)]
struct Installed<S> {
    state: S,
    core: Ref<Core>,
    condition: Option<Condition>,
}

impl<S> Installed<S> {
    fn boxed(world: &World, body: Body, state: S, condition: Option<Condition>) -> Callbacks {
        let is_due = condition.is_some().then_some(Self::is_due as raw::ConditionFn);
        let user = Box::into_raw(Box::new(Self { state, core: world.core, condition })).cast();
        Callbacks { body, condition: is_due, cleanup: Cleanup { user, free: Some(Self::free) } }
    }

    /// # Safety
    /// `user` is this system's box, and `run_frame` is running and has lent its borrow.
    unsafe extern "C" fn is_due(user: *mut c_void, _: *const c_void) -> bool {
        // SAFETY: `user` is the box made above, and no system runs during a condition. Conditions
        // are called only within `run_frame`, which has lent its borrow.
        let (condition, world) = unsafe {
            let this = &mut *user.cast::<Self>();
            (&mut this.condition, &*this.core.lent.get())
        };
        condition.as_mut().is_none_or(|condition| condition(world))
    }

    /// # Safety
    /// `user` is this system's box, which is not used again.
    unsafe extern "C" fn free(user: *mut c_void) {
        // SAFETY: it is the box made above, and a cleanup runs once.
        drop(unsafe { Box::from_raw(user.cast::<Self>()) });
    }
}

/// The body of an exclusive system.
///
/// # Safety
/// `user` is the box of an `Installed<R>`, and `run_frame` is running and has lent its borrow.
unsafe extern "C" fn run_alone<R>(user: *mut c_void, _: *mut c_void, dt: f32)
where
    R: FnMut(&mut World, f32) -> Result,
{
    // SAFETY: `user` is such a box, and frames do not nest, so nothing else has it. Systems run only
    // within `run_frame`, which has lent its borrow.
    let (core, run, world) = unsafe {
        let Installed { state: run, core, .. } = &mut *user.cast::<Installed<R>>();
        (*core, run, &mut *core.lent.get())
    };
    let result = run(world, dt);
    // Otherwise the frame would go on in a world that someone else owns.
    assert!(world.core == core, "a system replaced the world that runs it");
    result.unwrap_or_else(|error| core.mailbox.fail(error));
}

impl<'a> System<'a> {
    fn new(name: &'a str, install: Install<'a>) -> Self {
        Self {
            name,
            install,
            condition: None,
            flags: JobFlags::empty(),
            serial: false,
            group: SystemId::UPDATE,
            grain: 0,
            after: Vec::new(),
            before: Vec::new(),
        }
    }

    /// `visit` is given views of the query, on any thread, until the system is removed. It holds
    /// the user's closure and nothing else.
    fn job<D: Data, F: Filter, V>(name: &'a str, query: &'a Query<D, F>, visit: V) -> Self
    where
        V: Fn(View<'_>) -> Result + Send + Sync + 'a,
    {
        let (handle, grain) = (&query.handle, query.grain);
        let install = move |world: &World, condition| {
            let body = Body::Job { query: handle.get(ADD, world)?, callback: Visitor::<V>::call };
            Ok(Installed::boxed(world, body, Visitor { core: world.core, visit }, condition))
        };
        let flags =
            if Query::<D, F>::TERMS.has_rows() { JobFlags::empty() } else { JobFlags::ONCE };
        let serial = align_of::<V>() >= align_of::<usize>() && grain == 0;
        Self { flags, serial, grain, ..Self::new(name, Box::new(install)) }
    }

    /// A system that calls `visit` for each match. The query may be dropped once it is added.
    ///
    /// It runs once a frame instead if the query asks nothing of entities: if it has no filter, and
    /// only `Commands`, `DeltaTime`, singletons, lookups or a `Tracer`.
    ///
    /// It runs on several threads, unless the closure captures something that may be a pointer, by
    /// its alignment: what it adds to an `Arc<Mutex<_>>` would then depend on timing.
    /// [`Self::parallel`], [`Self::fused`] and [`Query::with_grain`] each lift that.
    pub fn each<D: Data + 'a, F: Filter>(
        name: &'a str,
        query: &'a Query<D, F>,
        visit: impl Fn(D::Item<'_>) + Send + Sync + 'static,
    ) -> Self {
        // SAFETY: the view is of this query, and data without rows ignores the row.
        Self::job(name, query, move |view| unsafe {
            match const { Query::<D, F>::TERMS.has_rows() } {
                true => view.each::<D>(&visit),
                false => view.with_columns::<D>(|columns| visit(D::item(columns, 0))),
            }
        })
    }

    /// Like [`Self::each`], with slices.
    pub fn each_chunk<D: Data + 'a, F: Filter>(
        name: &'a str,
        query: &'a Query<D, F>,
        visit: impl Fn(D::Chunk<'_>) + Send + Sync + 'static,
    ) -> Self {
        // SAFETY: the view is of this query, and data without rows ignores the rows.
        Self::job(name, query, move |view| unsafe {
            match const { Query::<D, F>::TERMS.has_rows() } {
                true => view.each_run::<D>(&visit),
                false => view.with_columns::<D>(|columns| visit(D::chunk(columns, 0, 0))),
            }
        })
    }

    /// A system that has the world to itself, on the thread that runs the frame, and gets `dt`. It
    /// may do anything but run systems; replacing the world, as by `mem::swap`, aborts the process.
    pub fn exclusive<R>(name: &'a str, run: R) -> Self
    where
        R: FnMut(&mut World, f32) -> Result + Send + 'static,
    {
        Self::with_body(name, Body::Run(run_alone::<R>), run)
    }

    /// A group, which runs the systems that are put [in it](Self::in_group).
    pub fn group(name: &'a str) -> Self {
        Self::with_body(name, Body::Group, ())
    }

    fn with_body(name: &'a str, body: Body, state: impl Send + 'a) -> Self {
        let install =
            move |world: &World, condition| Ok(Installed::boxed(world, body, state, condition));
        Self::new(name, Box::new(install))
    }

    /// It is passed over, or for a group all that is in it, whenever `condition` returns false. That
    /// is called on the thread that runs the frame, once the systems before have finished. With
    /// several, all must hold.
    pub fn run_if(self, mut condition: impl FnMut(&World) -> bool + Send + 'static) -> Self {
        let mut earlier = self.condition;
        let all = move |world: &World| {
            earlier.as_mut().is_none_or(|earlier| earlier(world)) && condition(world)
        };
        Self { condition: Some(Box::new(all)), ..self }
    }

    /// Promises that its result does not depend on the order in which threads use what its closure
    /// has captured, so that it may run on several.
    pub fn parallel(self) -> Self {
        Self { serial: false, ..self }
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
        Self { flags: self.flags | JobFlags::FUSE, ..self.parallel() }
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
        let Callbacks { body, condition, cleanup } = (system.install)(self, system.condition)?;
        let desc = SystemDesc {
            name: Some(&name),
            flags: if system.serial { system.flags | JobFlags::SERIAL } else { system.flags },
            condition,
            group: system.group.0,
            body,
            cleanup,
            after: &pointers(&after),
            before: &pointers(&before),
            grain: system.grain,
        };
        // SAFETY: the closure is `Send` and `'static`, and a job's is `Sync`.
        unsafe { self.core.hand_over(ADD, self.raw().add_system(&desc), cleanup) }.map(SystemId)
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
        let run = || core.check(call, never_unwind(|| core.raw.update(only, dt)));
        // SAFETY: the world is borrowed exclusively.
        let result = unsafe { core.gather(run) };
        core.lent.set(outer);
        result
    }
}
