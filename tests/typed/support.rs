//! Components, a thread pool and a way to watch a process abort, for all of these tests.
#![allow(unsafe_code)]

use ingot_ecs::{Component, Dispatch, Entity, Info, Query, Task, World, entity_field};
use std::cell::RefCell;
use std::hash::{Hash, Hasher};
use std::sync::Arc;
use std::thread::JoinHandle;

macro_rules! components {
    ($($type:ident $(.$option:ident($($argument:expr)?))*;)*) => {$(
        impl Component for $type {
            const INFO: Info<Self> = Info::new(stringify!($type))$(.$option($($argument)?))*;
        }
    )*};
}
pub(crate) use components;

#[derive(Clone, Copy, Debug, PartialEq, Hash)]
pub struct Position(pub i64);
#[derive(Clone, Copy, Debug, PartialEq, Hash)]
pub struct Speed(pub i32);
#[derive(Clone, Copy, Debug, PartialEq, Hash)]
pub struct Stunned(pub u8);
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Frozen;
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Team(pub &'static str);
#[derive(Clone, Copy, Debug, PartialEq, Hash)]
pub struct Target(pub u8, pub Entity);

/// Its live values are counted by the `Arc`.
#[derive(Clone, Debug)]
pub struct Owned(#[expect(dead_code)] pub Arc<u32>);
/// Like [`Owned`], but shared.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Material(pub Arc<u32>);

impl Hash for Material {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.hash(state);
    }
}

components! {
    Position.copied().hashed();
    Speed.copied().hashed();
    Stunned.copied().hashed().enableable();
    Frozen.copied();
    Team.shared();
    Target.copied().hashed().entity_fields(&[entity_field!(Self, 1)]);
    Owned.cloned();
    Material.shared();
}

/// The values that hold `token`.
pub fn holders(token: &Arc<u32>) -> usize {
    Arc::strong_count(token) - 1
}

/// With small chunks, so that a few hundred entities fill several.
pub fn world() -> World {
    World::builder().chunk_capacity(128).build().unwrap()
}

/// Every entity with its position, in iteration order.
pub fn positions(world: &mut World) -> Vec<(Entity, i64)> {
    let mut all = Vec::new();
    let query = Query::<(Entity, &Position)>::new(world).unwrap();
    query.read(world, |(entity, position)| all.push((entity, position.0))).unwrap();
    all
}

/// Starts a thread for each call.
#[derive(Default)]
pub struct Threads(RefCell<Vec<JoinHandle<()>>>);

// SAFETY: `wait` joins every thread that `start` made.
unsafe impl Dispatch for Threads {
    fn helpers(&self) -> u32 {
        3
    }

    unsafe fn start(&self, task: &Task) -> u64 {
        // SAFETY: the task stays until the threads are joined.
        let task: &'static Task = unsafe { &*std::ptr::from_ref(task) };
        self.0.borrow_mut().extend((0..task.count()).map(|_| std::thread::spawn(|| task.run())));
        1
    }

    unsafe fn wait(&self, _: u64) {
        self.0.take().into_iter().for_each(|thread| thread.join().unwrap());
    }
}

pub fn threaded_world() -> World {
    let mut world = world();
    world.set_dispatch(Threads::default()).unwrap();
    world
}

/// Runs the calling test again in a child, where `scene` must panic with `message` and abort.
pub fn assert_aborts(message: &str, scene: impl FnOnce()) {
    const CHILD: &str = "INGOT_TEST_CHILD";
    if std::env::var_os(CHILD).is_some() {
        let _ = std::panic::catch_unwind(std::panic::AssertUnwindSafe(scene));
        return;
    }
    let mut child = std::process::Command::new(std::env::current_exe().unwrap());
    child.args(["--exact", "--nocapture", std::thread::current().name().unwrap()]).env(CHILD, "1");
    let output = child.output().unwrap();
    let said = String::from_utf8_lossy(&output.stderr);
    assert!(!output.status.success() && said.contains(message), "{}: {said}", output.status);
}
