//! Snapshots of derived components: what they copy, and what that allocates.
#![allow(unsafe_code)]

use crate::support::*;
use ingot_ecs::*;
use std::alloc::{GlobalAlloc, Layout};
use std::cell::Cell;
use std::collections::VecDeque;
use std::sync::atomic::{AtomicIsize, Ordering::Relaxed};

thread_local!(static ALLOCATIONS: Cell<usize> = const { Cell::new(0) });

/// Counts each thread's allocations.
struct Counting;

// SAFETY: its blocks are the system allocator's.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        // SAFETY: the caller promises the same.
        unsafe { std::alloc::System.alloc(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: the caller promises the same.
        unsafe { std::alloc::System.dealloc(block, layout) }
    }
}

#[global_allocator]
static HEAP: Counting = Counting;

#[derive(Describe, Clone, Debug, PartialEq)]
enum Plan {
    Rest,
    Walk { path: Vec<(i32, i32)> },
}

#[derive(Component, Clone, Debug, PartialEq)]
struct Brain<T> {
    name: String,
    recent: Vec<T>,
    plans: [Option<Box<Plan>>; 2],
    queue: (u8, VecDeque<String>),
}

fn brain(seed: u8) -> Brain<u8> {
    let walk = Plan::Walk { path: vec![(seed.into(), 0); 9] };
    Brain {
        name: format!("unit {seed}"),
        recent: vec![seed; 8],
        plans: [Some(Box::new(walk)), None],
        queue: (seed, VecDeque::from([seed.to_string()])),
    }
}

#[test]
fn capturing_and_restoring_vectors_allocates_nothing_once_they_have_grown() -> Result {
    let mut world = world();
    let entities = world.spawn_many((0..200).map(brain))?;
    let (brains, mut snapshot) = (Query::<&mut Brain<u8>>::new(&mut world)?, world.snapshot()?);
    let mut frame = |world: &mut World, number: u8| -> Result {
        brains.each(world, |brain| brain.recent.resize(usize::from(number % 8), number))?;
        world.capture(&mut snapshot)?;
        brains.each(world, |brain| brain.name.clear())?;
        world.restore(&snapshot)
    };
    frame(&mut world, 0)?;
    let before = ALLOCATIONS.get();
    (1..=21).try_for_each(|number| frame(&mut world, number))?;
    assert_eq!(ALLOCATIONS.get(), before);
    assert_eq!(world.get(entities[7]), Some(&Brain { recent: (17..=21).collect(), ..brain(7) }));
    Ok(())
}

#[test]
fn assigning_gives_what_cloning_does() {
    let rest = Some(Box::new(Plan::Rest));
    let values = [
        brain(1),
        Brain { recent: vec![3; 20], plans: [rest.clone(), rest], ..brain(2) },
        Brain { recent: Vec::new(), plans: [None, None], queue: Default::default(), ..brain(3) },
    ];
    for (to, from) in values.iter().flat_map(|to| values.iter().map(move |from| (to, from))) {
        let mut to = to.clone();
        to.assign_from(from);
        assert_eq!(&to, from);
    }
}

#[test]
fn a_type_with_a_destructor_is_copied_by_its_own_clone() -> Result {
    static HOLDERS: [AtomicIsize; 2] = [const { AtomicIsize::new(0) }; 2];
    #[derive(Component)]
    struct Lease(usize);
    impl Lease {
        fn new(slot: usize) -> Self {
            HOLDERS[slot].fetch_add(1, Relaxed);
            Self(slot)
        }
    }
    impl Clone for Lease {
        fn clone(&self) -> Self {
            Self::new(self.0)
        }
    }
    impl Drop for Lease {
        fn drop(&mut self) {
            HOLDERS[self.0].fetch_sub(1, Relaxed);
        }
    }

    let mut world = world();
    let (entity, mut snapshot) = (world.spawn(Lease::new(0))?, world.snapshot()?);
    world.set(entity, Lease::new(1))?;
    world.capture(&mut snapshot)?;
    assert_eq!(HOLDERS.each_ref().map(|count| count.load(Relaxed)), [0, 2]);
    Ok(())
}

#[test]
fn snapshots_hold_exactly_the_types_that_are_clone() {
    #[derive(Component, Clone)]
    struct Tag;
    #[derive(Component, Clone, Copy)]
    struct Plain(u8);
    #[derive(Component)]
    struct Unique(u8);
    #[derive(Component, Clone)]
    #[ingot(no_clone)]
    struct Marked(u8);
    fn status(value: impl Component) -> Option<Status> {
        let mut world = world();
        world.spawn(value).unwrap();
        world.snapshot().err().map(|error| error.status())
    }

    assert_eq!([status(Tag), status(Plain(1))], [None; 2]);
    assert_eq!([status(Unique(1)), status(Marked(1))], [Some(Status::NotCopyable); 2]);
}

#[test]
fn a_component_larger_than_the_stack_never_lies_on_it() -> Result {
    #[derive(Component, Clone, Copy)]
    struct Terrain([[u32; 2048]; 2048]);

    let mut world = world();
    // SAFETY: zeros are a terrain.
    let terrain = unsafe { Box::<[Terrain]>::new_zeroed_slice(1).assume_init() };
    let entity = world.spawn_many(terrain.into_vec())?[0];
    let (snapshot, checksum) = (world.snapshot()?, world.checksum());
    world.get_mut::<Terrain>(entity).unwrap().0[2047][2047] = 1;
    assert_ne!(world.checksum(), checksum);
    world.restore(&snapshot)?;
    assert_eq!(world.checksum(), checksum);
    Ok(())
}
