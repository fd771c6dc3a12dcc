//! Relations, and the hierarchy.

use core::ffi::c_char;

use ingot_ecs::raw::{ComponentId, Entity, fault};

use crate::convert::{self, object, read, status};
use crate::{ingot_commands, ingot_component, ingot_entity, ingot_status, ingot_world};

/// Storage: a relation. The value begins with a handle, its target; the entity that has it is a
/// source, and may be the target too. It has no hooks.
///
/// Ingot keeps each target's sources in order: a new one comes last, and one that is set to the same
/// target keeps its place. A bulk call adds them in the order of iteration. Prefabs and inactive
/// entities count as sources. The order is part of checksums and snapshots.
///
/// Like a shared value it cannot be written through a pointer or patched, and setting it is
/// structural. Different targets do not split chunks. When a target dies, its sources' targets become
/// 0, which listeners hear of as a set; a dead target that is given is stored as 0.
pub const INGOT_STORAGE_RELATION: u32 = 0x300u32;

/// Storage: a relation whose sources are destroyed with their target, on every path.
///
/// A target that is 0 or dead is `INGOT_NO_ENTITY`. Before any of them goes, `INGOT_ON_REMOVE` is
/// called for all, for children before their parents. Destroying by handle needs no memory and no
/// stack, however long the chain, and a ring of them ends, though it has no such order. `INGOT_GLOBALS` can have no such relation,
/// and be no target of one.
pub const INGOT_STORAGE_CASCADE: u32 = 0x400u32;

/// Built-in relation that cascades, "ingot.parent"; its value is only the handle. Remove it to make a
/// root. A call that would make a cycle is `INGOT_CYCLE`, and one that would put an entity below more
/// than 4,096 ancestors is `INGOT_LIMIT`; a bulk call then changes no entity. Setting or removing it
/// may move the rows of descendants.
///
/// A prefab's descendants are prefabs. Spawning and instantiating add the tag; any other call that
/// would break this is `INGOT_INVALID_ARGUMENT`. `INGOT_TAG_INACTIVE` is not inherited.
pub const INGOT_PARENT: ingot_component = 4u32;

/// The target of an entity's relation, or 0.
///
/// Read-only, and never refused, even in a job.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ingot_target(
    world: *const ingot_world,
    source: ingot_entity,
    relation: ingot_component,
) -> ingot_entity {
    // SAFETY: as the crate says.
    unsafe { object(world) }
        .map_or(0, |world| world.target(Entity(source), ComponentId(relation)).0)
}

/// The first entity whose relation has this target, or 0.
///
/// Read-only, and never refused, even in a job.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ingot_first_source(
    world: *const ingot_world,
    target: ingot_entity,
    relation: ingot_component,
) -> ingot_entity {
    // SAFETY: as the crate says.
    unsafe { object(world) }
        .map_or(0, |world| world.first_source(Entity(target), ComponentId(relation)).0)
}

/// The next source of the same target, or 0.
///
/// Read-only, and never refused, even in a job.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ingot_next_source(
    world: *const ingot_world,
    source: ingot_entity,
    relation: ingot_component,
) -> ingot_entity {
    // SAFETY: as the crate says.
    unsafe { object(world) }
        .map_or(0, |world| world.next_source(Entity(source), ComponentId(relation)).0)
}

/// The one after `entity` in a walk below `root`, depth first and parents first, or 0 at the end.
/// Begin with `root` for `entity`.
///
/// Read-only, and never refused, even in a job.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ingot_next_descendant(
    world: *const ingot_world,
    root: ingot_entity,
    entity: ingot_entity,
) -> ingot_entity {
    // SAFETY: as the crate says.
    unsafe { object(world) }
        .map_or(0, |world| world.next_descendant(Entity(root), Entity(entity)).0)
}

/// The first child with this `INGOT_NAME`, or 0. With parent 0 it scans the named roots, prefabs too,
/// and gives the one with the lowest slot. A refusal gives 0 too, and `on_error` hears of it.
///
/// Read-only.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ingot_find_child(
    world: *const ingot_world,
    parent: ingot_entity,
    name: *const c_char,
) -> ingot_entity {
    // SAFETY: as the crate says.
    unsafe {
        read("ingot_find_child", world, |world, _| {
            let name = convert::name(name)
                .ok_or(fault!(InvalidArgument, "name is NULL; pass the name to look for"))?;
            world.find_child(Entity(parent), name.to_bytes())
        })
        .0
    }
}

/// Puts a source before another of the same target, or last where `before` is 0.
///
/// Structural. Fails with `INGOT_INVALID_ARGUMENT` for a source of another target, `INGOT_NO_ENTITY`,
/// `INGOT_NO_COMPONENT` or `INGOT_BUSY`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ingot_reorder(
    world: *mut ingot_world,
    source: ingot_entity,
    relation: ingot_component,
    before: ingot_entity,
) -> ingot_status {
    // SAFETY: as the crate says.
    unsafe {
        status("ingot_reorder", world, |world, _| {
            world.reorder(Entity(source), ComponentId(relation), Entity(before))
        })
    }
}

/// Records `ingot_reorder`. Where `before` is a placeholder whose spawn is skipped, this is skipped
/// too, as for a dead sibling.
///
/// Recording.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ingot_cmd_reorder(
    commands: *mut ingot_commands,
    source: ingot_entity,
    relation: ingot_component,
    before: ingot_entity,
) -> ingot_status {
    // SAFETY: as the crate says.
    unsafe {
        status("ingot_cmd_reorder", commands, |_, lane| {
            lane.reorder(Entity(source), ComponentId(relation), Entity(before))
                .map_err(|error| error.or_entity(source))
        })
    }
}
