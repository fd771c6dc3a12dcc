//! Moving and removing rows in bulk: several of a chunk, or a whole chunk by relinking it.
//!
//! A hole takes its partition's last row. Nothing here fails: the caller has reserved room.

use super::{Chunk, Partition, Rows, Storage, Stored};
use crate::memory::Ref;
use core::mem::MaybeUninit;

impl Rows {
    /// # Safety
    /// The rows hold live values, and are treated as raw afterwards.
    pub unsafe fn destroy_values(self) {
        for stored in self.chunk.archetype.stored.iter() {
            let values = self.chunk.column(stored.column).at(self.first, stored.size as usize);
            // SAFETY: the caller's promise.
            unsafe { stored.destroy(values, self.count as usize) };
        }
    }
}

/// The most rows that move or die at once.
pub const BATCH: usize = 1024;

/// Relocates the values at rows `from` to rows `to`. Both lists ascend.
///
/// # Safety
/// The sources are live, and the destinations raw.
#[inline(never)]
unsafe fn gather(
    stored: &Stored,
    to_block: *mut u8,
    to: &[u16],
    from_block: *mut u8,
    from: &[u16],
) {
    /// # Safety
    /// As [`gather`], for plain values of `SIZE` bytes.
    unsafe fn by<const SIZE: usize>(
        to_block: *mut u8,
        to: &[u16],
        from_block: *mut u8,
        from: &[u16],
    ) {
        let (to_block, from_block) = (
            to_block.cast::<MaybeUninit<[u8; SIZE]>>(),
            from_block.cast::<MaybeUninit<[u8; SIZE]>>(),
        );
        for (&to, &from) in to.iter().zip(from) {
            // SAFETY: the rows lie within their blocks.
            unsafe { to_block.add(to.into()).write(from_block.add(from.into()).read()) };
        }
    }
    let size = stored.size as usize;
    let is_run = |rows: &[u16]| usize::from(rows[rows.len() - 1] - rows[0]) == rows.len() - 1;
    // SAFETY: the caller's promise.
    unsafe {
        let relocate = |to: u16, from: u16, count| {
            stored.relocate(
                to_block.add(usize::from(to) * size),
                from_block.add(usize::from(from) * size),
                count,
            );
        };
        match (stored.hooks, size) {
            _ if is_run(to) && is_run(from) => relocate(to[0], from[0], to.len()),
            (None, 4) => by::<4>(to_block, to, from_block, from),
            (None, 8) => by::<8>(to_block, to, from_block, from),
            (None, 12) => by::<12>(to_block, to, from_block, from),
            (None, 16) => by::<16>(to_block, to, from_block, from),
            (None, 64) => by::<64>(to_block, to, from_block, from),
            _ => to.iter().zip(from).for_each(|(&to, &from)| relocate(to, from, 1)),
        }
    }
}

/// The rows `first..first + count`, written into `list`.
fn run(list: &mut [u16; BATCH], first: u32, count: usize) -> &[u16] {
    list[..count].iter_mut().zip(first as u16..).for_each(|(slot, row)| *slot = row);
    &list[..count]
}

impl Storage {
    /// Moves entities from some rows to others, which may be in the same chunk or another archetype.
    /// The sources are left raw and enabled.
    ///
    /// # Safety
    /// The lists ascend, are of one length and not empty. The sources are live; the destinations are
    /// raw and enabled.
    unsafe fn transfer(&self, target: Ref<Chunk>, to: &[u16], source: Ref<Chunk>, from: &[u16]) {
        let (archetype, now) = (source.archetype, self.clock.now());
        let counterpart = |column: u16| target.column_of(archetype.member(column).id);
        // SAFETY: the caller's promise.
        unsafe {
            for stored in archetype.stored.iter() {
                let values = source.column(stored.column);
                match counterpart(stored.column) {
                    Some(column) => {
                        stored.hooks.into_iter().for_each(|_| column.inherit_write(values));
                        gather(stored, column.data(), to, values.data(), from)
                    }
                    None if stored.hooks.is_none() => (),
                    None => from.iter().for_each(|&row| {
                        stored.destroy(values.at(row.into(), stored.size as usize), 1)
                    }),
                }
            }
            for &column in archetype.masked.iter() {
                let (Some(old), new) =
                    (source.column(column).mask(), counterpart(column).and_then(|new| new.mask()))
                else {
                    continue;
                };
                for (&to, &from) in to.iter().zip(from) {
                    // Most bits need no write, and writes to one word would wait for each other.
                    if old.is_disabled(from.into()) {
                        old.replace_unchecked(from.into(), false);
                        new.map(|new| new.replace_unchecked(to.into(), true));
                    }
                }
            }
            let (handles, old_handles) = (target.entities(), source.entities());
            let moves = to.iter().zip(from).map(move |(&to, &from)| {
                let entity = old_handles.add(from.into()).read();
                handles.add(to.into()).write(entity);
                (entity, to.into())
            });
            self.index.write().relocate_all(moves, target.id.get(), now);
        }
    }

    /// Moves up to [`BATCH`] ascending rows of a chunk to the end of another partition, where `arrive`
    /// fills their new columns. Lower rows stay where they are.
    ///
    /// # Safety
    /// The rows are the chunk's, and the partition has room. The chunk and its partition may be freed.
    pub unsafe fn move_rows(
        &self,
        chunk: Ref<Chunk>,
        rows: &[u16],
        to: Ref<Partition>,
        arrive: &mut dyn FnMut(Rows),
    ) {
        let (mut list, mut rest) = ([0; BATCH], rows);
        self.count_changes(rows.len());
        // SAFETY: the caller's promise; new rows are raw and enabled, and so are those that are left.
        unsafe {
            while !rest.is_empty() {
                let new = self.append(to, rest.len());
                let moving;
                (moving, rest) = rest.split_at(new.count as usize);
                self.transfer(new.chunk, run(&mut list, new.first, moving.len()), chunk, moving);
                arrive(new);
            }
            self.close_holes(chunk, rows);
        }
    }

    /// Fills up to [`BATCH`] ascending rows with the partition's last ones.
    ///
    /// # Safety
    /// The holes are rows of the chunk that are raw and enabled. The chunk and its partition may be freed.
    pub(super) unsafe fn close_holes(&self, chunk: Ref<Chunk>, mut holes: &[u16]) {
        let (partition, list) = (chunk.partition(), &mut [0; BATCH]);
        while !holes.is_empty() {
            let last = partition.chunks.last().expect("the chunk is linked");
            let count = holes.len().min(last.rows() as usize);
            let kept = last.rows() - count as u32;
            let mut fillers = run(list, kept, count).len();
            if last == chunk {
                // The holes among the last rows need no filling, and fill nothing.
                let mut late = holes[holes.partition_point(|&hole| u32::from(hole) < kept)..]
                    .iter()
                    .peekable();
                fillers = 0;
                for row in
                    (kept as u16..last.rows() as u16).filter(|row| late.next_if_eq(&row).is_none())
                {
                    list[fillers] = row;
                    fillers += 1;
                }
            } else {
                self.stamp_arrival(&chunk, self.clock.now());
            }
            if chunk.row_stamps.get().is_some() {
                let now = self.clock.now();
                holes[..fillers].iter().for_each(|&hole| chunk.stamp_row(hole.into(), now));
            }
            if fillers > 0 {
                // SAFETY: the holes are raw and enabled, and the fillers are live.
                unsafe { self.transfer(chunk, &holes[..fillers], last, &list[..fillers]) };
            }
            holes = &holes[count..];
            self.stamp(&last, &last.moved);
            last.len.set(kept);
            if kept == 0 {
                // SAFETY: the caller's promise; the partition has rows for as long as holes are left.
                unsafe { self.tables.make_spare(last) };
            }
        }
    }

    /// Moves a whole chunk to another partition, without touching a row or a slot. `heir` takes its
    /// place: one made for it as a donor, or the chunk itself if the archetype stays.
    ///
    /// # Safety
    /// The chunk is full for both archetypes, or the partition has no chunk that is not. The caller
    /// fills new columns, and does not use the chunk again, nor its partition unless that is held.
    pub unsafe fn relink(&self, chunk: Ref<Chunk>, heir: Ref<Chunk>, partition: Ref<Partition>) {
        let (tables, old, now) = (&self.tables, chunk.partition(), self.clock.now());
        tables.unlink_chunk(chunk);
        if heir != chunk {
            // SAFETY: the caller's promise.
            unsafe { tables.adopt(heir, chunk, now) };
        }
        tables.chunks.replace(heir);
        tables.enter_columns(heir);
        heir.arrived.set(now);
        self.count_changes(heir.rows() as usize);
        tables.link_chunk(partition, heir, partition.open_chunk());
        // Only now, so that the values that both partitions have stay in use throughout.
        if old.chunks.is_empty() {
            tables.unlink_partition(old);
            // SAFETY: the caller's promise.
            unsafe { tables.release_if_empty(old) };
        }
    }
}
