//! Every value is dropped exactly once, whatever becomes of the call, the handle or the world.
#![allow(unsafe_code)]

use crate::support::*;
use ingot_ecs::*;
use std::alloc::{GlobalAlloc, Layout};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

#[test]
fn values_are_dropped_when_replaced_removed_or_destroyed() -> Result {
    let (token, mut world) = (Arc::new(0), world());
    let owned = || Owned(token.clone());
    let entities = world.spawn_many((0..300).map(|at| (Stunned(1), owned(), Position(at))))?;
    assert_eq!(holders(&token), 300);
    world.set(entities[0], owned())?;
    world.add(entities[1], owned())?;
    world.add(entities[2], (Frozen, owned()))?;
    world.add(entities[3], Frozen)?;
    assert_eq!(holders(&token), 300);
    world.remove::<Owned>(entities[4])?;
    world.destroy(entities[5])?;
    world.compact()?;
    assert_eq!(holders(&token), 298);
    drop(world);
    assert_eq!(holders(&token), 0);
    Ok(())
}

#[test]
fn a_refused_call_drops_its_values() -> Result {
    let token = Arc::new(0);
    let both = || (Owned(token.clone()), Material(token.clone()));
    let mut world = World::builder().max_entities(10).build()?;
    let entity = world.spawn(())?;
    let statuses = [
        world.spawn((both().0, both().0)).map(drop),
        world.spawn_many((0..50).map(|_| both())).map(drop),
        world.add(Entity::NONE, both()),
        world.set(entity, both().1),
    ]
    .map(|result| result.unwrap_err().status());
    assert_eq!(
        statuses,
        [Status::InvalidArgument, Status::Limit, Status::NoEntity, Status::NoComponent]
    );
    assert_eq!((holders(&token), world.entity_count()), (0, 1));
    Ok(())
}

#[test]
fn duplicates_of_a_shared_value_are_dropped() -> Result {
    let (token, mut world) = (Arc::new(0), world());
    let entities = world.spawn_many((0..5).map(|_| Material(token.clone())))?;
    world.set(entities[0], Material(token.clone()))?;
    assert_eq!(holders(&token), 1);
    entities.into_iter().try_for_each(|entity| world.destroy(entity))?;
    world.compact()?;
    assert_eq!(holders(&token), 0);
    Ok(())
}

#[test]
fn handles_may_be_dropped_outlive_their_world_or_be_forgotten() -> Result {
    let (token, mut world) = (Arc::new(0), world());
    world.spawn(Owned(token.clone()))?;
    let (query, kept) = (Query::<&Owned>::new(&mut world)?, world.snapshot()?);
    // As `mem::forget`, but leak checkers still find it.
    static FORGOTTEN: OnceLock<Snapshot> = OnceLock::new();
    FORGOTTEN.set(world.snapshot()?).unwrap();
    let dropped = world.snapshot()?;
    assert_eq!(holders(&token), 4);
    std::thread::spawn(|| drop(dropped)).join().unwrap();
    world.update(0.0)?;
    assert_eq!(holders(&token), 3);
    drop(world);
    assert_eq!(holders(&token), 0);

    let mut other = World::new();
    assert_eq!(query.each(&mut other, |_| unreachable!()).unwrap_err().status(), Status::Mismatch);
    assert_eq!(other.restore(&kept).unwrap_err().status(), Status::Mismatch);
    let system = System::each("stray", &query, |_| unreachable!());
    assert_eq!(other.add_system(system).unwrap_err().status(), Status::Mismatch);
    Ok(())
}

#[test]
fn a_component_may_hold_a_query_of_its_own_world() -> Result {
    #[derive(Clone)]
    struct Holder(Arc<Query<&'static Position>>);
    components! { Holder.cloned(); }

    let mut world = world();
    let query = Arc::new(Query::new(&mut world)?);
    let watcher = Arc::downgrade(&query);
    let entity = world.spawn(Holder(query))?;
    assert_eq!(world.get::<Holder>(entity).unwrap().0.count(&world)?, 0);
    let snapshot = world.snapshot()?;
    world.destroy(entity)?;
    drop(snapshot);
    world.compact()?;
    assert_eq!(watcher.strong_count(), 0);
    Ok(())
}

/// Gives a set number of blocks, and counts those that are out.
struct Rationed {
    left: AtomicUsize,
    out: AtomicUsize,
}

// SAFETY: its blocks are the system allocator's.
unsafe impl GlobalAlloc for Rationed {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        if self.left.fetch_update(Relaxed, Relaxed, |left| left.checked_sub(1)).is_err() {
            return std::ptr::null_mut();
        }
        self.out.fetch_add(1, Relaxed);
        // SAFETY: the caller promises the same.
        unsafe { std::alloc::System.alloc(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        self.out.fetch_sub(1, Relaxed);
        // SAFETY: the caller promises the same.
        unsafe { std::alloc::System.dealloc(block, layout) }
    }
}

#[test]
fn running_out_of_memory_at_any_point_leaks_nothing() {
    static HEAP: Rationed = Rationed { left: AtomicUsize::new(0), out: AtomicUsize::new(0) };
    let tokens = [0, 1, 2].map(Arc::new);
    let scene = || -> Result {
        let mut world = World::builder().allocator(&HEAP).chunk_capacity(64).build()?;
        let row = |at: usize| (Owned(tokens[0].clone()), Material(tokens[at % 3].clone()));
        world.spawn_many((0..200).map(row))?;
        let snapshot = world.snapshot()?;
        let query = Query::<(Entity, &Owned, Commands)>::new(&mut world)?;
        query.each(&mut world, |(_, _, commands)| _ = commands.spawn(row(1)))?;
        query.par_each(&mut world, |(entity, _, commands)| commands.add(entity, row(2)))?;
        world.restore(&snapshot)
    };
    let failures = (0..).take_while(|&blocks| {
        HEAP.left.store(blocks, Relaxed);
        let result = scene();
        assert_eq!((HEAP.out.load(Relaxed), tokens.each_ref().map(holders)), (0, [0; 3]));
        result
            .inspect_err(|error| assert_eq!(error.status(), Status::OutOfMemory, "{error}"))
            .is_err()
    });
    assert!(failures.count() > 20);
}

#[test]
fn a_panic_in_a_destructor_aborts() {
    struct Bomb(u8);
    impl Drop for Bomb {
        fn drop(&mut self) {
            panic!("bomb {}", self.0);
        }
    }
    components! { Bomb; }
    assert_aborts("bomb 1", || {
        let mut world = world();
        let entity = world.spawn(Bomb(1)).unwrap();
        world.destroy(entity).unwrap();
    });
}
