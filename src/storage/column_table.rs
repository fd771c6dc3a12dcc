//! For each component that some query looks up: its column in each chunk, by the chunk's id.
//!
//! A lookup then goes from an entity's slot straight to its column, and not through the chunk and its
//! archetype. Other components have no table, and a chunk that comes or goes touches only the tables of
//! its own components. An id past a table's end says nothing, and the reader asks the chunk.

use super::{Chunk, Column, Store, Tables};
use crate::diag::Result;
use crate::memory::{Alloc, Grow, Ref, UncheckedCell, Vec};

/// This bounds a table at 128 KiB. It covers 33 million entities in full chunks.
const MOST_IDS: usize = 1 << 14;

pub struct ColumnTable(pub UncheckedCell<Vec<Option<Ref<Column>>>>);

impl ColumnTable {
    pub(super) fn new(alloc: Alloc) -> Self {
        Self(UncheckedCell::new(Vec::new_in(alloc)))
    }

    /// Returns `None` for an id that the table does not cover, and `Some(None)` where no chunk has the
    /// id, or that chunk lacks the component.
    #[inline(always)]
    pub fn get(&self, chunk: u64) -> Option<Option<Ref<Column>>> {
        self.0.read().get(usize::try_from(chunk).ok()?).copied()
    }

    fn is_open(&self) -> bool {
        !self.0.read().is_empty()
    }
}

impl Tables {
    /// Finds a component's column in the chunk with an id, without its table.
    #[inline(never)]
    pub fn search_column(&self, store: &Store, chunk: usize) -> Option<Ref<Column>> {
        let chunk = self.chunks.get(chunk)?;
        // SAFETY: whoever keeps the column drops it when its chunk goes.
        chunk.column_of(store.component.id).map(|column| unsafe { Ref::to(column) })
    }

    /// Gives a component a table, which it keeps until the world ends.
    pub fn open_column_table(&self, store: &Store) -> Result {
        if store.columns.is_open() || store.locals.is_some() {
            return Ok(());
        }
        let ids = self.column_table_len.get().max(self.ids_to_cover(self.chunks.count.get()));
        self.fit_column_table(store, ids)?;
        self.column_table_len.set(ids);
        Ok(())
    }

    /// Makes sure that `count` chunks can be given ids, and that the tables cover those.
    #[inline]
    pub fn reserve_chunk_ids(&self, count: usize) -> Result {
        self.chunks.reserve(count)?;
        let len = self.column_table_len.get();
        if len == 0 || len > count || len == MOST_IDS {
            return Ok(());
        }
        self.fit_column_tables(count)
    }

    fn ids_to_cover(&self, chunks: usize) -> usize {
        self.chunks.by_id.read().len().max(chunks + 1).min(MOST_IDS).next_power_of_two()
    }

    /// Grows or shrinks every table, for a world of this many chunks.
    #[cold]
    pub(super) fn fit_column_tables(&self, chunks: usize) -> Result {
        let ids = self.ids_to_cover(chunks);
        for store in self.stores.iter().filter(|store| store.columns.is_open()) {
            self.fit_column_table(&store, ids)?;
        }
        self.column_table_len.update(|len| if len == 0 { 0 } else { ids });
        Ok(())
    }

    #[inline(never)]
    fn fit_column_table(&self, store: &Store, ids: usize) -> Result {
        let mut columns = store.columns.0.write();
        columns.truncate(ids);
        columns.trim_to(ids);
        let known = columns.len();
        columns.make_room(ids - known)?;
        (known..ids).for_each(|id| columns.push_reserved(self.search_column(store, id)));
        Ok(())
    }

    /// Enters the columns of a chunk that has just got its id.
    #[inline]
    pub fn enter_columns(&self, chunk: Ref<Chunk>) {
        if self.column_table_len.get() > 0 {
            update_tables(chunk, true);
        }
    }

    /// Takes a chunk's columns out of the tables, if they are in them.
    #[inline]
    pub(super) fn withdraw_columns(&self, chunk: Ref<Chunk>) {
        if self.column_table_len.get() > 0 {
            update_tables(chunk, false);
        }
    }

    /// Whether each entry of a component's table is what a search finds.
    pub fn has_right_columns(&self, store: &Store) -> bool {
        let columns = store.columns.0.read();
        columns.iter().enumerate().all(|(id, &column)| column == self.search_column(store, id))
    }
}

#[inline(never)]
fn update_tables(chunk: Ref<Chunk>, enters: bool) {
    for (member, column) in chunk.columns().filter(|(member, _)| member.store.columns.is_open()) {
        // SAFETY: a chunk's columns are withdrawn before it is freed.
        let own = Some(unsafe { Ref::to(column) });
        let mut columns = member.store.columns.0.write();
        // A spare, or a chunk that was replaced, still has the id that is now another's.
        match columns.get_mut(chunk.id.get() as usize) {
            Some(entry) if enters => *entry = own,
            Some(entry) if *entry == own => *entry = None,
            _ => (),
        }
    }
}
