//! A world's checksum and fingerprint, and the first difference between two worlds.
//!
//! The checksum is a sum with a term for each entity and for each component of each, so it does not
//! depend on order or layout. A component counts by its name, and so not by when it was registered.

use crate::component::{Component, ComponentId, Registry};
use crate::diag::{Result, fault};
use crate::memory::{Ref, fold, hash_bytes, mix, prefetch};
use crate::storage::{Chunk, Column, Entity, Partition, Row, Storage, bits_of};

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
    let term = |row: usize, key: u64| {
        // SAFETY: the caller's promise.
        hash_bytes(key ^ seed, unsafe { core::slice::from_raw_parts(values.add(row * size), size) })
    };
    let (groups, rest) = keys.as_chunks::<4>();
    let mut sum = 0u64;
    for (first, group) in (0..).step_by(4).zip(groups) {
        // The next tile of this column is read only after this tile of all the others.
        prefetch(values.wrapping_add((first + TILE) * size));
        sum = (first..).zip(group).fold(sum, |sum, (row, &key)| sum.wrapping_add(term(row, key)));
    }
    (groups.len() * 4..).zip(rest).fold(sum, |sum, (row, &key)| sum.wrapping_add(term(row, key)))
}

/// Sums the terms of a column's values, for the rows from `first` on.
#[inline(never)]
fn sum_values(component: &Component, column: &Column, first: usize, keys: &[u64]) -> u64 {
    let (seed, size, fields) = (component.seed, component.size, component.fields());
    let values = column.at(first as u32, size).cast_const();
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

/// The hash of one value alone; the same for all where values do not count.
fn hash_of(component: &Component, column: &Column, row: u32) -> u64 {
    if !component.is_hashed() {
        return component.seed;
    }
    // SAFETY: the row holds a live value.
    unsafe {
        component.hash(component.fields(), component.seed, column.at(row, component.stride()))
    }
}

fn sum_chunk(chunk: Ref<Chunk>) -> u64 {
    let columns = || chunk.columns().map(|(member, column)| (&*member.component, column));
    let per_row = |component: &Component| component.is_hashed() && !component.is_shared();
    let (mut sum, mut key_sum, mut keys) = (0u64, 0u64, [0; TILE]);
    for (first, entities) in (0..).step_by(TILE).zip(chunk.handles().chunks(TILE)) {
        for (key, entity) in keys.iter_mut().zip(entities) {
            prefetch(core::ptr::from_ref(entity).wrapping_add(TILE));
            *key = key_of(*entity);
            key_sum = key_sum.wrapping_add(*key);
        }
        for (component, column) in columns() {
            if per_row(component) {
                sum =
                    sum.wrapping_add(sum_values(component, column, first, &keys[..entities.len()]));
            }
            let Some(mask) = column.mask() else { continue };
            for word in 0..entities.len().div_ceil(64) {
                for bit in bits_of(mask.load(first / 64 + word)) {
                    sum = sum.wrapping_add(mix(keys[word * 64 + bit] ^ component.seed));
                }
            }
        }
    }
    // What all the rows have in common is one factor of their keys' sum: being alive, tags, shared
    // values, and the components whose values do not count.
    let common = columns().filter(|(component, _)| !per_row(component));
    let factor = common
        .fold(0u64, |all, (component, column)| all.wrapping_add(hash_of(component, column, 0)));
    sum.wrapping_add(key_sum.wrapping_mul(mix(factor) | 1))
}

/// Refuses a world in which some entity has a value that should count, and that cannot be read.
fn check_readable(storage: &Storage) -> Result {
    let hidden = |component: &Component| {
        component.is_hashed() && component.is_opaque() && component.hooks().hash.is_none()
    };
    for chunk in storage.live_partitions().filter_map(|partition| partition.chunks.first()) {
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
    let chunks = storage.live_partitions().flat_map(|partition| partition.iter());
    Ok(chunks.fold(0, |sum, chunk| sum.wrapping_add(sum_chunk(chunk))))
}

/// The term for the order of a partition's rows, and for its place among its archetype's.
fn order_term(partition: Ref<Partition>) -> u64 {
    let first_of =
        |partition: Ref<Partition>| partition.chunks.first().map(|chunk| chunk.handles()[0]);
    let mut before = partition.siblings.previous().and_then(first_of).map_or(0, |first| !first.0);
    let handles = partition.iter().flat_map(|chunk| chunk.handles());
    handles.fold(0, |sum, entity| {
        sum.wrapping_add(fold(0, core::mem::replace(&mut before, entity.0), entity.0))
    })
}

/// Returns the checksum, with the order of iteration, that of shared values, and the handles to come.
/// The order of archetypes follows from their names, and so needs no term.
pub fn fingerprint(storage: &Storage) -> Result<u64> {
    let sum = |sum: u64, term| sum.wrapping_add(term);
    let values = checksum(storage)?;
    let rows = storage.live_partitions().map(order_term).fold(0, sum);
    let shared = storage.shared_stores().filter(|store| !store.used.is_empty()).map(|store| {
        let component = store.component;
        store.used.iter(|value| &value.links).fold(component.seed, |state, value| {
            // SAFETY: interned values are live.
            let hash = || unsafe { component.hash(component.fields(), state, value.data) };
            if component.is_hashed() { hash() } else { mix(state) }
        })
    });
    let orders = fold(storage.capacity.into(), rows, shared.fold(0, sum));
    Ok(fold(orders, values, storage.index.read().hash_of_dead_slots()))
}

/// The components of `own` that `other` lacks, or has with another value or bit.
fn unlike(own: Row, other: Row, others: &Registry) -> impl Iterator<Item = Ref<Component>> {
    let alike = move |component: &Component, column: &Column| {
        let twin = others.try_get(component.id).filter(|twin| twin.seed == component.seed);
        let twin = twin.or_else(|| others.find(component.name.as_c_str()))?;
        let theirs = other.chunk.column_of(twin.id)?;
        let same = column.is_enabled(own.row) == theirs.is_enabled(other.row)
            && hash_of(component, column, own.row) == hash_of(&twin, theirs, other.row);
        same.then_some(())
    };
    own.chunk
        .columns()
        .filter(move |(member, column)| {
            member.id != ComponentId::GLOBALS && alike(&member.component, column).is_none()
        })
        .map(|(member, _)| member.component)
}

/// An entity that differs, and of its components that do the first by name. It has none if it is
/// alive in only one of the worlds.
pub type Difference = (Entity, Option<Ref<Component>>);

/// Returns the difference with the lowest slot.
pub fn diff(a: (&Storage, &Registry), b: (&Storage, &Registry)) -> Result<Option<Difference>> {
    check_readable(a.0)?;
    check_readable(b.0).map_err(|error| {
        // The message looks ids up in the first world, so the name is given as text.
        let name = b.1.known(ComponentId(error.component)).lasting().name.as_ptr();
        let text = fault!(
            Opaque,
            "in the second world, {} holds what no typed field shows; describe what is inside, give \
             it a hash hook, or leave its value out with INGOT_UNHASHED"
        );
        text.about(name)
    })?;
    let slots = a.0.index.read().slot_count().max(b.0.index.read().slot_count());
    Ok((0..slots).find_map(|slot| {
        let entity = a.0.index.read().occupant(slot).or_else(|| b.0.index.read().occupant(slot))?;
        let Some((in_a, in_b)) = a.0.locate(entity).zip(b.0.locate(entity)) else {
            return Some((entity, None));
        };
        let differing = unlike(in_a, in_b, b.1).chain(unlike(in_b, in_a, a.1));
        let first = differing.min_by(|a, b| a.name.bytes().cmp(b.name.bytes()))?;
        Some((entity, Some(first)))
    }))
}
