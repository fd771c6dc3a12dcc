//! A world's checksum, and the first difference between two worlds.
//!
//! The checksum is a sum with a term for each entity and for each component of each, so it does not
//! depend on order or layout. A component counts by its name, and so not by when it was registered.

use crate::component::{Component, ComponentId, Registry};
use crate::memory::{Ref, hash_bytes, mix};
use crate::storage::{Chunk, Column, Entity, Row, Storage};

/// Odd, so that no two handles start a hash alike.
const SPREAD: u64 = 0xd6e8_feb8_6659_fd93;

#[inline(always)]
fn start(seed: u64, entity: Entity, enabled: bool) -> u64 {
    (entity.0 << 1 | u64::from(enabled)).wrapping_mul(SPREAD) ^ seed
}

fn term(component: &Component, column: &Column, row: u32, entity: Entity) -> u64 {
    let state = start(component.seed, entity, column.is_enabled(row));
    mix(if component.size == 0 {
        state
    } else {
        // SAFETY: the row holds a live value.
        unsafe { component.hash(state, column.at(row, component.stride())) }
    })
}

/// The sum of [`term`] over a column of plain bytes. Inlined with a constant size, it has no loop
/// within a value.
#[inline(always)]
fn sum_bytes(seed: u64, column: &Column, entities: &[Entity], size: usize) -> u64 {
    let (mut sum, mut value) = (0u64, column.data().cast_const());
    for (word, entities) in entities.chunks(64).enumerate() {
        let mut disabled = column.mask().map_or(0, |mask| mask.load(word));
        for &entity in entities {
            // SAFETY: the row holds a live value without padding.
            let bytes = unsafe { core::slice::from_raw_parts(value, size) };
            sum = sum.wrapping_add(mix(hash_bytes(start(seed, entity, disabled & 1 == 0), bytes)));
            (value, disabled) = (value.wrapping_add(size), disabled >> 1);
        }
    }
    sum
}

fn sum_chunk(chunk: Ref<Chunk>) -> u64 {
    let entities = chunk.handles();
    let own = entities.iter().fold(0u64, |sum, entity| sum.wrapping_add(mix(entity.0)));
    chunk.archetype.members.iter().enumerate().fold(own, |sum, (at, member)| {
        let (component, column) = (&*member.component, chunk.column(at));
        sum.wrapping_add(match if component.is_just_bytes() { component.stride() } else { 0 } {
            0 => (0..).zip(entities).fold(0u64, |sum, (row, &entity)| {
                sum.wrapping_add(term(component, column, row, entity))
            }),
            4 => sum_bytes(component.seed, column, entities, 4),
            8 => sum_bytes(component.seed, column, entities, 8),
            12 => sum_bytes(component.seed, column, entities, 12),
            16 => sum_bytes(component.seed, column, entities, 16),
            size => sum_bytes(component.seed, column, entities, size),
        })
    })
}

pub fn checksum(storage: &Storage) -> u64 {
    storage.chunks.read().iter().flatten().fold(0, |sum, &chunk| sum.wrapping_add(sum_chunk(chunk)))
}

/// The first component of `own` that `other` lacks, or has with another term.
fn first_unlike(own: Row, other: Row, others: &Registry) -> Option<Ref<Component>> {
    let members = own
        .chunk
        .archetype
        .members
        .iter()
        .enumerate()
        .filter(|(_, member)| member.id != ComponentId::GLOBALS);
    let alike = |at: usize, component: &Component| {
        let twin = others.try_get(component.id).filter(|twin| twin.seed == component.seed);
        let twin = twin.or_else(|| others.find(component.name.as_c_str()))?;
        let theirs = term(&twin, other.chunk.column_of(twin.id)?, other.row, other.entity());
        (term(component, own.chunk.column(at), own.row, own.entity()) == theirs).then_some(())
    };
    members
        .map(|(at, member)| (at, member.component))
        .find(|(at, component)| alike(*at, component).is_none())
        .map(|found| found.1)
}

/// The entity with the lowest slot that differs, and its first component that does; no component
/// if it is alive in only one of the worlds.
pub fn diff(
    a: (&Storage, &Registry),
    b: (&Storage, &Registry),
) -> Option<(Entity, Option<Ref<Component>>)> {
    let slots = a.0.index.read().slot_count().max(b.0.index.read().slot_count());
    (0..slots).find_map(|slot| {
        let entity = a.0.index.read().occupant(slot).or_else(|| b.0.index.read().occupant(slot))?;
        let Some((in_a, in_b)) = a.0.locate(entity).zip(b.0.locate(entity)) else {
            return Some((entity, None));
        };
        first_unlike(in_a, in_b, b.1)
            .or_else(|| first_unlike(in_b, in_a, a.1))
            .map(|component| (entity, Some(component)))
    })
}
