//! Checks the invariants that the other parts keep. It allocates nothing.

use crate::component::{Component, Copying, Moment};
use crate::diag::{Result, fault};
use crate::memory::Ref;
use crate::query::Queries;
use crate::snapshot::Content;
use crate::storage::{
    Archetype, Chunk, Entity, Member, Partition, Row, SharedValue, Shortcut, Storage, Store, Tables,
};
use core::sync::atomic::Ordering::Relaxed;

macro_rules! ensure {
    ($holds:expr, $what:literal) => {
        if !$holds {
            return Err(fault!(
                Corrupt,
                concat!($what, "; look for a stray write, or report a bug")
            ));
        }
    };
}

pub(super) use ensure;

fn check_chunk(storage: &Storage, partition: Ref<Partition>, chunk: Ref<Chunk>) -> Result {
    let (rows, archetype) = (chunk.rows(), chunk.archetype);
    ensure!(
        chunk.partition() == partition && archetype == partition.archetype,
        "a chunk is in another's list"
    );
    ensure!(
        rows > 0 && rows <= chunk.capacity() && chunk.capacity() <= archetype.capacity,
        "a chunk's length is out of range"
    );
    ensure!(
        rows == archetype.capacity || chunk.links.next().is_none(),
        "a chunk before the last is not full"
    );
    ensure!(
        chunk.links.next().map_or(partition.chunks.last(), |next| next.links.previous())
            == Some(chunk),
        "a list of chunks is broken"
    );
    ensure!(
        chunk.links.next().is_none_or(|next| next.sequence.get() > chunk.sequence.get()),
        "chunks are out of order"
    );
    ensure!(
        storage.tables.chunks.by_id.read().get(chunk.id.get() as usize) == Some(&Some(chunk)),
        "a chunk is not under its id"
    );
    for (row, &entity) in (0..).zip(chunk.handles()) {
        ensure!(
            storage.find_row(entity) == Some(Row { chunk, row }),
            "the index does not lead to an entity's row"
        );
    }
    for (member, column) in chunk.columns() {
        let component = member.component;
        let align = if chunk.capacity() >= 64 && !component.is_shared() {
            component.align.max(64)
        } else {
            component.align
        };
        ensure!(
            column.data().is_null() == (component.size == 0)
                && column.data().addr().is_multiple_of(align),
            "a column's block is wrong"
        );
        ensure!(
            column.written.load(Relaxed).max(column.toggled.load(Relaxed)) <= storage.clock.now(),
            "a stamp is ahead of the clock"
        );
        ensure!(
            column.mask().is_some() == component.is_enableable(),
            "a column's mask is missing or stray"
        );
        ensure!(
            (rows..chunk.capacity()).all(|row| column.is_enabled(row)),
            "a bit past a chunk's rows is cleared"
        );
    }
    for values in chunk.all_rows().values().filter(|values| values.component.is_list()) {
        // SAFETY: the rows hold lists of the world's.
        let is_whole =
            |&row: &usize| unsafe { values.component.is_within_room(*values.at(row).cast()) };
        if let Some(row) = (0..rows as usize).find(|row| !is_whole(row)) {
            let text = fault!(Corrupt, "the list's count was overwritten; change it with a splice");
            return Err(text.entity(chunk.handles()[row]).component(values.component.id));
        }
    }
    for values in chunk.all_rows().values().filter(|values| values.component.has_handles()) {
        for (row, &entity) in chunk.handles().iter().enumerate() {
            let (component, mut found) = (values.component, false);
            // SAFETY: the row holds a live value.
            unsafe {
                component
                    .fields()
                    .each_placeholder(values.at(row), 0..component.size, &mut |_| found = true)
            };
            if found {
                let text =
                    fault!(Corrupt, "a placeholder was written into it; record a set or a patch");
                return Err(text.entity(entity).component(component.id));
            }
        }
    }
    let mut shared = archetype.shared.iter().zip(partition.values.iter());
    ensure!(
        shared.all(|(&column, link)| chunk.column(column).data() == link.value().data),
        "a chunk has another's shared value"
    );
    Ok(())
}

fn check_partition(storage: &Storage, partition: Ref<Partition>) -> Result {
    let archetype = partition.archetype;
    ensure!(!partition.chunks.is_empty(), "a live partition has no rows");
    ensure!(partition.values.len() == archetype.shared.len(), "a partition lacks a shared value");
    ensure!(
        storage.tables.partitions.find(archetype, &|at| partition.values[at].value())
            == Some(partition),
        "a partition cannot be found"
    );
    let later = |next: Option<Ref<Partition>>| {
        next.is_none_or(|next| next.sequence.get() > partition.sequence.get())
    };
    ensure!(
        later(partition.links.next()) && later(partition.siblings.next()),
        "partitions are out of order"
    );
    for link in partition.values.iter() {
        ensure!(
            later(link.links.next().map(|next| next.partition)),
            "a chain of partitions is out of order"
        );
        ensure!(link.value().uses.get() > 0, "a shared value in use is not counted");
        if link.links.previous().is_none() {
            let chain = storage.tables.partitions.find_chain(archetype, link.value());
            let whole = chain.is_some_and(|chain| {
                chain.partitions.iter(|link| &link.links).count() == chain.len.get()
            });
            ensure!(whole, "a chain of partitions is miscounted");
        }
    }
    partition.iter().try_for_each(|chunk| check_chunk(storage, partition, chunk))
}

#[inline(never)]
fn check_shortcut(tables: &Tables, from: Ref<Partition>, shortcut: Shortcut) -> Result {
    ensure!(
        shortcut.epoch != tables.partitions.epoch.get()
            || tables.is_open(shortcut.to)
                && tables.archetypes.neighbour(from.archetype, shortcut.id)
                    == Some(shortcut.to.archetype)
                && Some(shortcut.store) == tables.stores.get(shortcut.id),
        "a shortcut leads astray"
    );
    Ok(())
}

/// Checks what an open partition points to, whether or not it has rows.
fn check_open(tables: &Tables, partition: Ref<Partition>) -> Result {
    ensure!(tables.is_open(partition), "an open partition cannot be found");
    ensure!(
        partition.spares().all(|spare| spare.rows() == 0 && spare.archetype == partition.archetype),
        "a spare chunk has rows, or is of another archetype"
    );
    let has_reason =
        !partition.chunks.is_empty() || partition.promised.get() > 0 || partition.is_held();
    ensure!(partition.values.is_empty() || has_reason, "an empty partition is kept");
    let holds = partition.iter().chain(partition.spares()).count()
        + usize::from(!partition.values.is_empty());
    ensure!(partition.archetype.holders() >= holds, "an archetype miscounts what holds it");
    partition.shortcut.get().map_or(Ok(()), |own| check_shortcut(tables, partition, own))?;
    for link in partition.values.iter() {
        let value = link.value();
        ensure!(
            link.partition == partition
                && tables.partitions.find_chain(partition.archetype, value).is_some()
                && value.store.is_interned(value),
            "a partition's shared value cannot be found"
        );
    }
    Ok(())
}

fn check_archetype(tables: &Tables, archetype: Ref<Archetype>) -> Result {
    let is_listed = |member: &Member| {
        tables.stores.get(member.id) == Some(member.store)
            && member.store.archetypes.read().get(member.place()) == Some(&archetype)
    };
    ensure!(archetype.members.iter().all(is_listed), "a component's list lacks an archetype");
    archetype.sole_partition().map_or(Ok(()), |partition| check_open(tables, partition))?;
    ensure!(
        archetype.ids().is_sorted_by(|a, b| a < b),
        "an archetype's components are out of order"
    );
    let found = |(at, id)| archetype.find(id).is_some_and(|entry| usize::from(entry.column) == at);
    ensure!(archetype.ids().enumerate().all(found), "an archetype cannot find its column");
    for moment in [Moment::Add, Moment::Remove] {
        let listeners: u32 =
            archetype.members.iter().map(|member| member.component.observers.count(moment)).sum();
        ensure!(
            archetype.observers.count(moment) == listeners,
            "an archetype miscounts its listeners"
        );
    }
    Ok(())
}

/// Returns how many uses its values have.
fn check_values(tables: &Tables, store: &Store) -> Result<usize> {
    let values = store.values.read();
    ensure!(
        values.iter().all(|value| value.holders.get() > 0),
        "a shared value that nothing holds is kept"
    );
    ensure!(store.default_is_interned(), "a default shared value cannot be found");
    let has_own_chains = |value: Ref<SharedValue>| {
        let chains = value.chains.iter(|chain| &chain.links);
        chains
            .filter(|chain| tables.archetypes.contains(chain.archetype))
            .filter(|chain| tables.partitions.find_chain(chain.archetype, value) == Some(*chain))
            .count()
            == value.chain_count.get()
    };
    ensure!(values.iter().all(has_own_chains), "a shared value's list of chains is wrong");
    let in_use = values.iter().filter(|value| value.uses.get() > 0).count();
    ensure!(
        store.used.iter(|value| &value.links).count() == in_use,
        "the list of shared values is wrong"
    );
    Ok(values.iter().map(|value| value.uses.get()).sum())
}

pub fn validate(storage: &Storage, queries: &Queries) -> Result {
    ensure!(
        storage.index.read().is_consistent(),
        "the index's bitmaps and counts disagree with its slots"
    );
    ensure!(storage.find_row(Entity::GLOBALS).is_some(), "the globals are gone");
    let (mut partitions, mut links, mut chunks, mut rows) = (0, 0, 0, 0);
    for partition in storage.tables.partitions.live() {
        check_partition(storage, partition)?;
        partitions += 1;
        links += partition.values.len();
        partition
            .iter()
            .for_each(|chunk| (chunks, rows) = (chunks + 1, rows + chunk.rows() as usize));
    }
    ensure!(rows == storage.index.read().live(), "the rows and the live entities differ in number");
    ensure!(
        chunks == storage.tables.chunks.by_id.read().iter().flatten().count(),
        "a chunk with an id is in no partition"
    );
    let tables = &storage.tables;
    ensure!(tables.chunks.is_consistent(), "a free chunk id is kept wrongly");
    ensure!(tables.archetypes.is_consistent(), "the tables of archetypes disagree");
    tables.archetypes.iter().try_for_each(|archetype| check_archetype(tables, archetype))?;
    tables.partitions.each_with_values(|partition| check_open(tables, partition))?;
    let former = tables.archetypes.former_shortcuts().iter();
    let mut former = former.filter_map(|own| own.from.get().zip(own.shortcut.get()));
    former.try_for_each(|(from, own)| check_shortcut(tables, from, own))?;
    ensure!(tables.idle_is_consistent(), "the list of spare memory is wrong");
    let siblings = |archetype: Ref<Archetype>| {
        archetype.partitions.iter(|partition| &partition.siblings).count()
    };
    ensure!(
        tables.archetypes.iter().map(siblings).sum::<usize>() == partitions,
        "an archetype's list of partitions is wrong"
    );
    let columns: usize = tables.archetypes.iter().map(|archetype| archetype.members.len()).sum();
    ensure!(
        tables.stores.iter().map(|store| store.archetypes.read().len()).sum::<usize>() == columns,
        "a component's list of archetypes is wrong"
    );
    ensure!(
        tables.stores.iter().all(|store| tables.has_right_columns(&store)),
        "a component's table of columns is wrong"
    );
    let uses = tables
        .stores
        .of_shared()
        .try_fold(0, |sum, store| check_values(tables, &store).map(|uses| sum + uses))?;
    ensure!(uses == links, "shared values are miscounted");
    ensure!(
        queries.iter().all(|query| query.is_consistent(&tables.archetypes)),
        "a query's cache is stale"
    );
    ensure!(queries.iter().all(|query| query.holds_its_filters()), "a filter's value is not held");
    super::validate_sides::validate(storage)
}

pub fn check_snapshot(storage: &Storage, snapshot: &Content) -> Result {
    let (copies, archetypes) = (snapshot.chunks.read(), &storage.tables.archetypes);
    let is_known = |copy: &Ref<Chunk>| {
        archetypes.contains(copy.archetype)
            && copy.archetype.holders() > 0
            && copy.rows() <= copy.capacity()
    };
    ensure!(
        snapshot.is_consistent() && copies.iter().flatten().all(is_known),
        "a snapshot is damaged"
    );
    check_stamps(storage, &copies)
}

/// Whether a value is as its copy is, as far as that can be told.
///
/// # Safety
/// Both are live values of the component.
unsafe fn is_as_copied(component: &Component, value: *const u8, copy: *const u8) -> bool {
    let fields = component.fields();
    // A hook may make a copy differ in what is hidden or does not count.
    let may_differ =
        component.is_opaque() || component.copying != Copying::Bytes && !component.is_hashed();
    // SAFETY: the caller's promise.
    unsafe {
        match component.hooks().hash {
            Some(_) => component.hash(fields, 0, value) == component.hash(fields, 0, copy),
            None => may_differ || fields.equals(value, copy),
        }
    }
}

/// Finds a write that left no stamp: a column that differs from a snapshot's copy with equal stamps.
fn check_stamps(storage: &Storage, copies: &[Option<Ref<Chunk>>]) -> Result {
    let chunks = storage.tables.chunks.by_id.read();
    let pairs = chunks.iter().zip(copies).filter_map(|(own, copy)| own.zip(*copy));
    for (own, copy) in
        pairs.filter(|(own, copy)| own.moved.load(Relaxed) == copy.moved.load(Relaxed))
    {
        for (member, column) in own.columns().filter(|(member, _)| member.component.stride() > 0) {
            let stamp = column.written.load(Relaxed);
            let Some(copied) =
                copy.column_of(member.id).filter(|old| old.written.load(Relaxed) == stamp)
            else {
                continue;
            };
            let (component, size) = (&*member.component, member.component.size);
            // SAFETY: both chunks have these rows.
            let differs = |&row: &u32| unsafe {
                !is_as_copied(component, column.at(row, size), copied.at(row, size))
            };
            if let Some(row) = (0..own.rows().min(copy.rows())).find(differs) {
                let text = fault!(
                    Corrupt,
                    "it was written unnoticed, so a restore leaves it as it is; give its term \
                     INGOT_WRITE, and write through no pointer from before a capture"
                );
                return Err(text.entity(own.handles()[row as usize]).component(member.id));
            }
        }
    }
    Ok(())
}
