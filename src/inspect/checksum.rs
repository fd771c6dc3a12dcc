//! A world's checksum and fingerprint, and the first difference between two worlds.
//!
//! The checksum is a sum with a term for each entity and for each component of each, so it does not
//! depend on order or layout. A component counts by its name, and so not by when it was registered.

use crate::component::{Component, ComponentId, Registry};
use crate::diag::{Result, fault};
use crate::memory::{Ref, fold, hash_inline, mix, prefetch};
use crate::storage::{Chunk, Entity, Partition, Row, Storage, Values, bits_of};
use core::slice::from_raw_parts;

/// The rows whose keys are worked out at once, and then serve every column.
const TILE: usize = 128;

/// What an entity's terms start from.
#[inline(always)]
fn key_of(entity: Entity) -> u64 {
    mix(entity.0)
}

/// Sums the terms of values that are just bytes. Inlined with a constant size, it has no loop within
/// a value.
///
/// # Safety
/// `values` holds a value of `size` initialised bytes for each key.
#[inline(always)]
unsafe fn sum_bytes(seed: u64, keys: &[u64], values: *const u8, size: usize) -> u64 {
    let (mut sum, mut value) = (0u64, values);
    // Plain loops, since a closure that is not inlined would lose the constant size.
    let (groups, rest) = keys.as_chunks::<4>();
    // SAFETY: the caller's promise.
    unsafe {
        for group in groups {
            // The next tile of this column is read only after this tile of all the others.
            prefetch(value.wrapping_add(TILE * size));
            for key in group {
                sum = sum.wrapping_add(hash_inline(key ^ seed, from_raw_parts(value, size)));
                value = value.add(size);
            }
        }
        for key in rest {
            sum = sum.wrapping_add(hash_inline(key ^ seed, from_raw_parts(value, size)));
            value = value.add(size);
        }
    }
    sum
}

/// Sums the terms of a column's values, for the rows from `first` on.
#[inline(never)]
fn sum_values(column: &Values, first: usize, keys: &[u64]) -> u64 {
    let component = &*column.component;
    let (seed, size, fields) = (component.seed, component.size, component.fields());
    let values = column.at(first);
    let is_bytes = fields.contents.is_dense() && component.hooks().hash.is_none();
    // SAFETY: the rows hold live values, and a dense one has no padding.
    unsafe {
        match size {
            _ if !is_bytes => (0..).zip(keys).fold(0, |sum, (row, key)| {
                sum.wrapping_add(component.hash(fields, key ^ seed, values.add(row * size)))
            }),
            4 => sum_bytes(seed, keys, values, 4),
            8 => sum_bytes(seed, keys, values, 8),
            12 => sum_bytes(seed, keys, values, 12),
            16 => sum_bytes(seed, keys, values, 16),
            size => sum_bytes(seed, keys, values, size),
        }
    }
}

/// Hashes the first value alone; it gives the same for all where values do not count.
fn hash_of(column: &Values) -> u64 {
    let component = &*column.component;
    if !component.is_hashed() {
        return component.seed;
    }
    // SAFETY: the row holds a live value.
    unsafe { component.hash(component.fields(), component.seed, column.at(0)) }
}

fn sum_chunk(chunk: Ref<Chunk>) -> u64 {
    let rows = chunk.all_rows();
    let per_row = |component: &Component| component.is_hashed() && !component.is_shared();
    let (mut sum, mut key_sum, mut keys) = (0u64, 0u64, [0; TILE]);
    for (first, entities) in (0..).step_by(TILE).zip(chunk.handles().chunks(TILE)) {
        for (key, entity) in keys.iter_mut().zip(entities) {
            prefetch(core::ptr::from_ref(entity).wrapping_add(TILE));
            *key = key_of(*entity);
            key_sum = key_sum.wrapping_add(*key);
        }
        for column in rows.values() {
            if per_row(&column.component) {
                sum = sum.wrapping_add(sum_values(&column, first, &keys[..entities.len()]));
            }
            for word in (0..entities.len()).step_by(64) {
                for bit in bits_of(column.disabled_from(first + word)) {
                    sum = sum.wrapping_add(mix(keys[word + bit] ^ column.component.seed));
                }
            }
        }
    }
    // What all the rows have in common is one factor of their keys' sum: being alive, tags, shared
    // values, and the components whose values do not count.
    let common = rows.values().filter(|column| !per_row(&column.component));
    let factor = common.fold(0u64, |all, column| all.wrapping_add(hash_of(&column)));
    sum.wrapping_add(key_sum.wrapping_mul(mix(factor) | 1))
}

/// Refuses a world in which some entity has a value that should count, and that cannot be read.
fn check_readable(storage: &Storage) -> Result {
    let hidden = |component: &Component| {
        component.is_hashed() && component.is_opaque() && component.hooks().hash.is_none()
    };
    for chunk in storage.tables.partitions.live().filter_map(|partition| partition.chunks.first()) {
        if let Some(member) =
            chunk.archetype.members.iter().find(|member| hidden(&member.component))
        {
            let text = fault!(
                Opaque,
                "it holds an address, or owns something that no typed field shows; describe what is \
                 inside, give it a hash hook, or leave its value out with INGOT_UNHASHED"
            );
            return Err(text.entity(chunk.handles()[0]).component(member.id));
        }
    }
    Ok(())
}

pub fn checksum(storage: &Storage) -> Result<u64> {
    check_readable(storage)?;
    let chunks = storage.tables.partitions.live().flat_map(|partition| partition.iter());
    let columns = chunks.fold(0u64, |sum, chunk| sum.wrapping_add(sum_chunk(chunk)));
    Ok(columns.wrapping_add(storage.sides.checksum()))
}

/// The term for the order of a partition's rows, and for its place among its archetype's.
fn order_term(partition: Ref<Partition>) -> u64 {
    let first_of =
        |partition: Ref<Partition>| partition.chunks.first().map(|chunk| chunk.handles()[0]);
    let mut before = partition.siblings.previous().and_then(first_of).map_or(0, |first| !first.0);
    let mut add = |sum: u64, entity: &Entity| {
        sum.wrapping_add(fold(0, core::mem::replace(&mut before, entity.0), entity.0))
    };
    partition.iter().fold(0, |sum, chunk| chunk.handles().iter().fold(sum, &mut add))
}

/// Returns the checksum, with the order of iteration, that of shared values, and the handles to come.
/// The order of archetypes follows from their names, and so needs no term.
pub fn fingerprint(storage: &Storage) -> Result<u64> {
    let sum = |sum: u64, term| sum.wrapping_add(term);
    let values = checksum(storage)?;
    let rows = storage.tables.partitions.live().map(order_term).fold(0, sum);
    let shared = storage
        .tables
        .stores
        .of_shared()
        .filter(|store| !store.used.is_empty() && !store.component.id.is_hidden())
        .map(|store| {
            let component = store.component;
            store.used.iter(|value| &value.links).fold(component.seed, |state, value| {
                // SAFETY: interned values are live.
                let hash = || unsafe { component.hash(component.fields(), state, value.data) };
                if component.is_hashed() { hash() } else { mix(state) }
            })
        });
    let orders = fold(storage.tables.pools.capacity.into(), rows, shared.fold(0, sum));
    Ok(fold(orders, values, storage.index.read().hash_of_dead_slots()))
}

/// Returns the first by name of the components of `own` that `other` lacks, or has with another value
/// or bit.
fn first_unlike(own: Row, other: Row) -> Option<Ref<Component>> {
    let (own, other) = (own.alone(), other.alone());
    let is_alike = |mine: &Values, theirs: &Values| {
        mine.component.seed == theirs.component.seed
            && mine.is_enabled(0) == theirs.is_enabled(0)
            && hash_of(mine) == hash_of(theirs)
    };
    // Where both worlds registered in one order, the twin is the next of the other's.
    let mut in_step = other.values();
    let unlike = own.values().filter(|mine| {
        !in_step.next().is_some_and(|theirs| is_alike(mine, &theirs))
            && !other.values().any(|theirs| is_alike(mine, &theirs))
    });
    unlike.map(|mine| mine.component).min_by(by_name)
}

fn by_name(a: &Ref<Component>, b: &Ref<Component>) -> core::cmp::Ordering {
    a.name.bytes().cmp(b.name.bytes())
}

/// An entity that differs, and of its components that do the first by name. It has none if it is
/// alive in only one of the worlds, or differs only in the order of sources.
pub type Difference = (Entity, Option<Ref<Component>>);

/// Returns the difference with the lowest slot.
pub fn diff(a: &Storage, (b, b_names): (&Storage, &Registry)) -> Result<Option<Difference>> {
    check_readable(a)?;
    check_readable(b).map_err(|error| {
        // The message looks ids up in the first world, so the name is given as text.
        let name = b_names.known(ComponentId(error.refusal().component)).name.as_ptr();
        let text = fault!(
            Opaque,
            "in the second world, {} holds what no typed field shows; describe what is inside, give \
             it a hash hook, or leave its value out with INGOT_UNHASHED"
        );
        text.about(name)
    })?;
    let slots = a.index.read().slot_count().max(b.index.read().slot_count());
    Ok((0..slots).find_map(|slot| {
        let entity = a.index.read().occupant(slot).or_else(|| b.index.read().occupant(slot))?;
        let Some((in_a, in_b)) = a.find_row(entity).zip(b.find_row(entity)) else {
            return Some((entity, None));
        };
        let first =
            first_unlike(in_a, in_b).into_iter().chain(first_unlike(in_b, in_a)).min_by(by_name);
        (first.is_some() || a.sides.hash(slot) != b.sides.hash(slot)).then_some((entity, first))
    }))
}
