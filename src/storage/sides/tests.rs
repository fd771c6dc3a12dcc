//! A side of one number for each entity, which shows that every loop over the sides does its part.

use super::{Side, Sides};
use crate::component::{ComponentDesc, ComponentFlags, Value};
use crate::diag::{Result, Status, fault};
use crate::memory::{Alloc, HostAllocator, Ref, UncheckedCell};
use crate::query::{QueryFlags, Term, TermFlags};
use crate::record::Bulk;
use crate::storage::pages::{PAGE, StampedPages};
use crate::storage::{Entity, Index};
use crate::world::{Reporter, World, WorldDesc};
use alloc::alloc::{Layout, alloc, dealloc};
use core::ffi::c_void;
use core::ptr::{null, null_mut};

pub struct Marks(UncheckedCell<StampedPages<u64, ()>>);

impl Marks {
    pub fn new(alloc: Alloc) -> Self {
        Self(UncheckedCell::new(StampedPages::new(alloc)))
    }

    fn put(&self, slot: usize, mark: u64, now: u64) {
        let mut pages = self.0.write();
        pages.make_room(slot / PAGE + 1).unwrap();
        (pages.headers().len()..=slot / PAGE).for_each(|_| pages.push_page((), now));
        // SAFETY: the slot's page was just made sure of.
        *unsafe { pages.write_slot(slot, now) }.1 = mark;
    }
}

impl Side for Marks {
    fn release(&self, slot: usize, now: u64) {
        self.put(slot, 0, now);
    }

    fn reserve_like(&self, source: &Sides) -> Result {
        self.0.write().make_room(source.marks.0.read().headers().len())
    }

    fn mirror(&self, source: &Sides) {
        self.0.write().mirror(&source.marks.0.read(), |_, _, _| ());
    }

    fn hash(&self, slot: usize) -> u64 {
        self.0.read().get(slot).copied().unwrap_or(0)
    }

    fn validate(&self, index: &Index) -> Result {
        let mut slots = 0..self.0.read().slot_count();
        match slots.all(|slot| self.hash(slot) == 0 || index.is_in_sides(slot)) {
            true => Ok(()),
            false => Err(fault!(Corrupt, "a mark is of no entity")),
        }
    }

    fn trim(&self) {
        self.0.write().trim_to(0);
    }
}

unsafe extern "C" fn take(_: *mut c_void, size: usize, align: usize) -> *mut c_void {
    // SAFETY: the world never asks for 0 bytes.
    unsafe { alloc(Layout::from_size_align(size, align).unwrap()).cast() }
}

unsafe extern "C" fn give(_: *mut c_void, block: *mut c_void, size: usize, align: usize) {
    // SAFETY: `take` gave the block, with this layout.
    unsafe { dealloc(block.cast(), Layout::from_size_align(size, align).unwrap()) }
}

/// A world of 200 entities in chunks of 64, each with an enableable tag and a mark.
struct Scene {
    world: Ref<World>,
    term: Term,
    entities: [Entity; 200],
}

impl Scene {
    fn new() -> Self {
        let allocator = HostAllocator { user: null_mut(), alloc: take, free: give };
        let desc = WorldDesc {
            chunk_capacity: 64,
            max_entities: 0,
            allocator,
            reporter: Reporter::default(),
        };
        let tag = ComponentDesc {
            name: c"Tag",
            flags: ComponentFlags::ENABLEABLE,
            ..ComponentDesc::default()
        };
        let mut entities = [Entity::NONE; 200];
        // SAFETY: the allocator is the global one, a tag has no value, and `entities` has the room.
        let (world, component) = unsafe {
            let world = World::create(&desc).unwrap();
            let component = world.register(&tag).unwrap();
            world
                .spawn_many(None, &[Value::new(component, null())], 200, entities.as_mut_ptr())
                .unwrap();
            (world, component)
        };
        let scene = Self { world, term: Term { component, flags: TermFlags::empty() }, entities };
        entities.iter().for_each(|&entity| scene.mark(entity, entity.0));
        scene
    }

    fn mark(&self, entity: Entity, mark: u64) {
        let storage = &self.world.storage;
        storage.sides.marks.put(entity.slot(), mark, storage.clock.now());
        storage.index.write().note_in_sides(entity, storage.clock.now());
    }

    /// Asserts that exactly the live entities have their marks.
    fn check(&self, alive: usize) {
        self.world.validate().unwrap();
        assert_eq!(self.world.entity_count(), alive);
        for entity in self.entities {
            let mark = if self.world.is_alive(entity) { entity.0 } else { 0 };
            assert_eq!(self.world.storage.sides.marks.hash(entity.slot()), mark);
        }
    }
}

impl Drop for Scene {
    fn drop(&mut self) {
        // SAFETY: the world is not used again.
        unsafe { World::free(self.world) }.unwrap();
    }
}

#[test]
fn every_kind_of_death_releases_an_entitys_state() {
    let scene = Scene::new();
    let (world, entities) = (&scene.world, &scene.entities);
    world.destroy(entities[0], |result| result).unwrap();
    scene.check(199);
    // SAFETY: the list lies outside the world.
    unsafe { world.destroy_many(&entities[1..4]) }.unwrap();
    scene.check(196);
    let buffer = world.new_buffer().unwrap();
    buffer.destroy(entities[4]).unwrap();
    world.playback(&buffer).unwrap();
    scene.check(195);
    // The first chunk then matches in part, and the others whole.
    world.enable(entities[5], scene.term.component, false, |result| result).unwrap();
    let query = world.new_query(&[scene.term], QueryFlags::empty()).unwrap();
    // SAFETY: a destroy takes no value.
    unsafe { world.bulk(query, Bulk::Destroy) }.unwrap();
    scene.check(1);
}

#[test]
fn a_restore_brings_back_the_state_and_who_has_some() {
    let scene = Scene::new();
    let (world, snapshot) = (&scene.world, scene.world.new_snapshot().unwrap());
    world.capture(&snapshot).unwrap();
    scene.mark(scene.entities[150], 1);
    // SAFETY: the list lies outside the world.
    unsafe { world.destroy_many(&scene.entities[..70]) }.unwrap();
    world.compact().unwrap();
    world.restore(&snapshot).unwrap();
    scene.check(200);
    // SAFETY: the list lies outside the world.
    unsafe { world.destroy_many(&scene.entities[..70]) }.unwrap();
    scene.check(130);
}

#[test]
fn checksums_and_diffs_cover_the_state() {
    let (a, b) = (Scene::new(), Scene::new());
    assert_eq!(a.world.checksum().unwrap(), b.world.checksum().unwrap());
    assert!(a.world.diff(&b.world).unwrap().is_none());
    b.mark(b.entities[77], 1);
    assert_ne!(a.world.checksum().unwrap(), b.world.checksum().unwrap());
    assert_eq!(a.world.diff(&b.world).unwrap().map(|found| found.0), Some(b.entities[77]));
}

#[test]
fn validation_asks_each_side_and_compacting_trims_it() {
    let scene = Scene::new();
    let (world, marks) = (&scene.world, &scene.world.storage.sides.marks);
    let bytes = || world.world_stats().unwrap().bytes.index;
    world.compact().unwrap();
    let before = bytes();
    marks.0.write().make_room(1000).unwrap();
    assert!(bytes() > before + 1000 * PAGE);
    world.compact().unwrap();
    assert!(bytes() <= before);
    marks.put(0, 1, world.storage.clock.now());
    assert_eq!(world.validate().unwrap_err().status(), Status::Corrupt);
}
