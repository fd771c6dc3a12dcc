//! Making, changing, reading and destroying entities at once.

use core::ffi::{c_char, c_void};
use core::ptr::{null, null_mut, slice_from_raw_parts};

use ingot_ecs::raw::{ComponentId, Entity};

use crate::convert::{
    self, answer, answer_read, array, check_array, handles, object, output, output_array, status,
    world_at,
};
use crate::{INGOT_INVALID_ARGUMENT, ingot_component, ingot_status, ingot_world};

/// A handle of an entity. 0 is none. Nothing but `ingot_snapshot_restore` makes the handle of a
/// destroyed entity good again.
pub type ingot_entity = u64;

/// The built-in entity whose components are the world's singletons. It is alive, and is part of
/// checksums and snapshots, but no query matches it and no count includes it. Destroying or
/// instantiating it is refused.
pub const INGOT_GLOBALS: ingot_entity = 1u64;

/// Value flag: `data` is an array with one value for each entity.
pub const INGOT_PER_ENTITY: u32 = 1u32 << 4;
/// Value flag: relocate `data` in place of copying it. After a call that succeeds it is raw memory,
/// which the caller must not destroy. Moving into several entities needs `INGOT_PER_ENTITY`.
pub const INGOT_MOVE: u32 = 1u32 << 5;
/// Value flag: clear the enabled bit of an enableable component.
pub const INGOT_START_DISABLED: u32 = 1u32 << 6;

/// A component to give to an entity. The order of such values in an array does not matter, and an
/// array that names a component twice is refused.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct ingot_value {
    /// Which component.
    pub component: ingot_component,
    /// Value flags.
    pub flags: u32,
    /// The value, or NULL for the default.
    pub data: *const c_void,
}

/// Makes an entity with these components. `out` may be NULL.
///
/// Structural. Fails with `INGOT_NOT_COPYABLE`, `INGOT_LIMIT`, `INGOT_BUSY` or
/// `INGOT_OUT_OF_MEMORY`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ingot_spawn(
    world: *mut ingot_world,
    values: *const ingot_value,
    value_count: usize,
    out: *mut ingot_entity,
) -> ingot_status {
    // SAFETY: as the crate says.
    unsafe {
        let Some(world) = world_at(world) else { return INGOT_INVALID_ARGUMENT };
        match array(values, value_count) {
            Ok(values) => world
                .spawn(values, handles(out), move |result| answer(world, "ingot_spawn", result)),
            Err(error) => answer(world, "ingot_spawn", Err(error)),
        }
    }
}

/// Makes `count` entities with these components, or none. `out` is NULL or has room for `count`
/// handles.
///
/// Structural. Fails as `ingot_spawn` does.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ingot_spawn_many(
    world: *mut ingot_world,
    values: *const ingot_value,
    value_count: usize,
    count: usize,
    out: *mut ingot_entity,
) -> ingot_status {
    // SAFETY: as the crate says.
    unsafe {
        status("ingot_spawn_many", world, |world, _| {
            world.spawn_many(None, array(values, value_count)?, count, handles(out))
        })
    }
}

/// Makes `count` copies of an entity and its descendants, in order, with their values and enabled bits.
/// Local components are not copied, and the copies are prefabs only if their root is. Handles of
/// copied entities become those of their copies, except in a shared value, which is read-only.
///
/// `values` are then added to the roots as `ingot_add` adds them. A root has neither a parent nor
/// `INGOT_TAG_PREFAB` unless they give it one. `out` is NULL or has room for `count` roots' handles.
/// Many copies at once get the handles that one call for each would give.
///
/// Structural. Fails with `INGOT_NO_ENTITY`, or as `ingot_spawn` does.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ingot_instantiate(
    world: *mut ingot_world,
    source: ingot_entity,
    values: *const ingot_value,
    value_count: usize,
    count: usize,
    out: *mut ingot_entity,
) -> ingot_status {
    // SAFETY: as the crate says.
    unsafe {
        let Some(world) = world_at(world) else { return INGOT_INVALID_ARGUMENT };
        let reply = move |result| answer(world, "ingot_instantiate", result);
        match array(values, value_count) {
            Ok(values) => world.instantiate(Entity(source), values, count, handles(out), reply),
            Err(error) => reply(Err(error)),
        }
    }
}

/// Sets memory aside, so that spawning `count` more entities with these components allocates
/// nothing, but for what lies outside their rows: lists' items, local values and links.
/// `ingot_world_compact` gives it back.
///
/// Structural. Fails with `INGOT_LIMIT`, `INGOT_BUSY` or `INGOT_OUT_OF_MEMORY`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ingot_reserve(
    world: *mut ingot_world,
    values: *const ingot_value,
    value_count: usize,
    count: usize,
) -> ingot_status {
    // SAFETY: as the crate says.
    unsafe {
        status("ingot_reserve", world, |world, _| world.reserve(array(values, value_count)?, count))
    }
}

/// Destroys an entity and its values, with its descendants and its other sources that cascade. It needs
/// no memory.
///
/// Structural. Fails with `INGOT_NO_ENTITY` or `INGOT_BUSY`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ingot_destroy(
    world: *mut ingot_world,
    entity: ingot_entity,
) -> ingot_status {
    // SAFETY: as the crate says.
    unsafe {
        let Some(world) = world_at(world) else { return INGOT_INVALID_ARGUMENT };
        world.destroy(Entity(entity), move |result| answer(world, "ingot_destroy", result))
    }
}

/// Destroys several entities, and passes over the handles that are dead or repeated. The array may
/// lie in a component, or be owned by one.
///
/// Structural. Fails with `INGOT_NO_ENTITY` for a placeholder, or with `INGOT_BUSY`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ingot_destroy_many(
    world: *mut ingot_world,
    entities: *const ingot_entity,
    count: usize,
) -> ingot_status {
    // SAFETY: as the crate says.
    unsafe {
        status("ingot_destroy_many", world, |world, _| {
            world.destroy_many(array::<_, Entity>(entities, count)?)
        })
    }
}

/// Gives an entity a component, with a copy of `value`, or with the default for NULL.
///
/// Where the entity has the component already, a value overwrites the old one, NULL keeps it, and
/// the enabled bit stays as it is. `ingot_edit`, `ingot_instantiate` and the bulk and recorded
/// forms do the same, but clear the bit if they are given `INGOT_START_DISABLED`.
///
/// Structural. Fails with `INGOT_NO_ENTITY`, `INGOT_NOT_COPYABLE`, `INGOT_LIMIT`, `INGOT_BUSY` or
/// `INGOT_OUT_OF_MEMORY`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ingot_add(
    world: *mut ingot_world,
    entity: ingot_entity,
    component: ingot_component,
    value: *const c_void,
) -> ingot_status {
    // SAFETY: as the crate says.
    unsafe {
        let Some(world) = world_at(world) else { return INGOT_INVALID_ARGUMENT };
        world.add(Entity(entity), convert::value(component, value), move |result| {
            answer(world, "ingot_add", result)
        })
    }
}

/// Takes a component from an entity and destroys its value. It succeeds where the entity lacks the
/// component.
///
/// Structural. Fails with `INGOT_NO_ENTITY`, `INGOT_LIMIT`, `INGOT_BUSY` or `INGOT_OUT_OF_MEMORY`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ingot_remove(
    world: *mut ingot_world,
    entity: ingot_entity,
    component: ingot_component,
) -> ingot_status {
    // SAFETY: as the crate says.
    unsafe {
        let Some(world) = world_at(world) else { return INGOT_INVALID_ARGUMENT };
        world.remove(Entity(entity), ComponentId(component), move |result| {
            answer(world, "ingot_remove", result)
        })
    }
}

/// Adds and removes several components, and moves the entity's row only once.
///
/// Structural. Fails as `ingot_add` does.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ingot_edit(
    world: *mut ingot_world,
    entity: ingot_entity,
    add: *const ingot_value,
    add_count: usize,
    remove: *const ingot_component,
    remove_count: usize,
) -> ingot_status {
    // SAFETY: as the crate says.
    unsafe {
        status("ingot_edit", world, |world, _| {
            world.edit(Entity(entity), array(add, add_count)?, array(remove, remove_count)?)
        })
    }
}

/// Whether the handle names a live entity.
///
/// Read-only, and never refused, even in a job.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ingot_is_alive(world: *const ingot_world, entity: ingot_entity) -> bool {
    // SAFETY: as the crate says.
    unsafe { object(world).is_some_and(|world| world.is_alive(Entity(entity))) }
}

/// Whether the entity is alive and has the component, enabled or not.
///
/// Read-only, and never refused, even in a job.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ingot_has(
    world: *const ingot_world,
    entity: ingot_entity,
    component: ingot_component,
) -> bool {
    // SAFETY: as the crate says.
    unsafe { object(world).is_some_and(|world| world.has(Entity(entity), ComponentId(component))) }
}

/// Returns how many components an entity has, and writes the ids of up to `capacity` of them in
/// ascending order.
///
/// Read-only, and never refused.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ingot_components_of(
    world: *const ingot_world,
    entity: ingot_entity,
    out: *mut ingot_component,
    capacity: usize,
) -> usize {
    // SAFETY: as the crate says.
    unsafe {
        let Some(world) = object(world) else { return 0 };
        let out = output_array(out, capacity).unwrap_or_default();
        let mut count = 0;
        world.each_component_of(Entity(entity), |id| {
            out.get_mut(count).map(|place| place.write(id));
            count += 1;
        });
        count
    }
}

/// For logs and debuggers: writes the entity's components as a JSON object, sorted by name, or `null`
/// for a dead entity. The text is cut to `capacity` bytes, a final zero among them. Returns its full
/// length, without that zero. A value that a job on another thread may be writing shows as `null`.
///
/// Read-only, and never refused, even in a job. It allocates nothing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ingot_entity_json(
    world: *const ingot_world,
    entity: ingot_entity,
    out: *mut c_char,
    capacity: usize,
) -> usize {
    // SAFETY: as the crate says.
    let (world, out) =
        unsafe { (object(world), output_array::<_, u8>(out, capacity).unwrap_or_default()) };
    let mut len = 0;
    if let Some(world) = world {
        world.write_entity_json(Entity(entity), &mut |bytes| {
            out.iter_mut().skip(len).zip(bytes).for_each(|(place, &byte)| _ = place.write(byte));
            len += bytes.len();
            true
        });
    }
    out.iter_mut().take(len + 1).next_back().map(|last| last.write(0));
    len
}

/// Whether the entity has the component and it is enabled, as one that is not enableable always is.
/// A dead entity or a missing component gives false and is no error. A refusal gives false too, and
/// `on_error` hears of it.
///
/// Read-only.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ingot_is_enabled(
    world: *const ingot_world,
    entity: ingot_entity,
    component: ingot_component,
) -> bool {
    // SAFETY: as the crate says.
    unsafe {
        let Some(world) = world_at(world) else { return false };
        world.is_enabled(Entity(entity), ComponentId(component), move |result| {
            answer_read(world, "ingot_is_enabled", result)
        })
    }
}

/// An entity's value, which the world owns. The pointer is good until the next call that is
/// structural or starts a job.
///
/// A dead entity, a missing component or a tag gives NULL and is no error. A refusal gives NULL
/// too, and `on_error` hears of it.
///
/// Read-only.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ingot_get(
    world: *const ingot_world,
    entity: ingot_entity,
    component: ingot_component,
) -> *const c_void {
    // SAFETY: as the crate says.
    unsafe {
        let Some(world) = world_at(world) else { return null() };
        world
            .get(Entity(entity), ComponentId(component), move |result| {
                answer_read(world, "ingot_get", result)
            })
            .cast()
    }
}

/// `ingot_get` for writing. It marks the column as changed, so write before the next iteration
/// starts. It is refused for a shared component and a relation: use `ingot_set`.
///
/// Owner.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ingot_get_mut(
    world: *mut ingot_world,
    entity: ingot_entity,
    component: ingot_component,
) -> *mut c_void {
    // SAFETY: as the crate says.
    unsafe {
        let Some(world) = world_at(world) else { return null_mut() };
        world
            .get_mut(Entity(entity), ComponentId(component), move |result| {
                answer_read(world, "ingot_get_mut", result)
            })
            .cast()
    }
}

/// Writes what `ingot_get` gives for each of `count` entities. It is faster than a loop, because
/// its cache misses overlap. `out` may be the memory of `entities`, but may not begin further into it.
///
/// Read-only. Fails with `INGOT_BUSY`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ingot_get_many(
    world: *const ingot_world,
    entities: *const ingot_entity,
    count: usize,
    component: ingot_component,
    out: *mut *const c_void,
) -> ingot_status {
    // SAFETY: as the crate says.
    unsafe {
        status("ingot_get_many", world, |world, _| {
            let entities = slice_from_raw_parts(check_array(entities, count)?.cast(), count);
            world.get_many(entities, ComponentId(component), check_array(out, count)?.cast())
        })
    }
}

/// Overwrites a value that the entity has with a copy of `value`. NULL writes the default, here and
/// in the bulk and recorded forms.
///
/// Owner; structural for a shared component, a relation, and one with an `INGOT_ON_REPLACE` or
/// `INGOT_ON_SET` listener. Fails with `INGOT_NO_COMPONENT`, or as `ingot_add` does.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ingot_set(
    world: *mut ingot_world,
    entity: ingot_entity,
    component: ingot_component,
    value: *const c_void,
) -> ingot_status {
    // SAFETY: as the crate says.
    unsafe {
        let Some(world) = world_at(world) else { return INGOT_INVALID_ARGUMENT };
        world.set(Entity(entity), convert::value(component, value), move |result| {
            answer(world, "ingot_set", result)
        })
    }
}

/// Sets or clears the bit of an enableable component. No row moves. Where the bit changes, the
/// column is marked as changed.
///
/// Owner. Fails with `INGOT_NO_ENTITY`, `INGOT_NO_COMPONENT` or `INGOT_BUSY`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ingot_enable(
    world: *mut ingot_world,
    entity: ingot_entity,
    component: ingot_component,
    enabled: bool,
) -> ingot_status {
    // SAFETY: as the crate says.
    unsafe {
        let Some(world) = world_at(world) else { return INGOT_INVALID_ARGUMENT };
        world.enable(Entity(entity), ComponentId(component), enabled, move |result| {
            answer(world, "ingot_enable", result)
        })
    }
}

/// Lists the distinct values of a shared component that some entity has. Writes pointers to up to
/// `capacity` of them, which live as those from `ingot_get` do, and their full number to `total`.
///
/// Read-only. Fails with `INGOT_BUSY`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ingot_shared_values(
    world: *const ingot_world,
    component: ingot_component,
    values: *mut *const c_void,
    capacity: usize,
    total: *mut usize,
) -> ingot_status {
    // SAFETY: as the crate says.
    unsafe {
        status("ingot_shared_values", world, |world, _| {
            let (mut places, total) = (output_array(values, capacity)?.iter_mut(), output(total)?);
            let values = world.shared_values(ComponentId(component))?;
            total.write(
                values
                    .map(|value| places.next().map(|place| place.write(value)))
                    .fold(0, |count, _| count + 1),
            );
            Ok(())
        })
    }
}
