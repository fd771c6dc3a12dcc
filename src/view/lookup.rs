//! The calls that take a view: its own rows' bits, and other entities through lookups.

use super::Cursor;
use crate::component::{END, Splice};
use crate::diag::{Error, Result, fault};
use crate::query::TermInfo;
use crate::storage::{Column, Entity, Row};
use crate::types::RawList;
use core::ptr::null_mut;

/// A row of one column.
type Place<'a> = Option<(&'a Column, Row)>;

/// The arrays behind a lookup term. They stay in place until the next structural change.
#[derive(Default)]
pub struct LookupTable {
    pub slots: *const *mut u64,
    pub slot_count: usize,
    /// Each is null or a column, which begins with the address of its values.
    pub columns: *const *const *mut u8,
    pub chunk_count: usize,
    pub stride: usize,
}

#[cold]
fn read_only(term: &TermInfo) -> Error {
    fault!(UndeclaredAccess, "its term does not allow writing; add INGOT_WRITE to it")
        .component(term.id)
}

impl Cursor {
    #[inline(always)]
    fn term(&self, term: u32) -> Result<&TermInfo> {
        let missing = || {
            fault!(
                InvalidArgument,
                "the query has no such term; pass a position in its list of terms"
            )
        };
        self.query.terms.get(term as usize).ok_or_else(missing)
    }

    /// An iteration's callback may have run another, which must hear of what is written after it.
    #[inline(always)]
    fn version_to_stamp(&self, term: &TermInfo) -> u64 {
        if self.job.is_null() && term.store.watched_at.get() > self.version {
            self.storage.clock.now()
        } else {
            self.version
        }
    }

    #[inline(always)]
    fn place_in_view(&self, term: u32, row: u32) -> Result<(&TermInfo, Place<'_>)> {
        let info = self.term(term)?;
        if info.reaches_others() {
            let text = fault!(
                UndeclaredAccess,
                "its term is a lookup, or is of a target; use the ingot_lookup calls with the entity"
            );
            return Err(text.component(info.id));
        }
        let Some(chunk) = self.chunk.filter(|_| row < self.view.count) else {
            return Err(fault!(
                InvalidArgument,
                "the row is not in the view; pass one below view->count"
            ));
        };
        // SAFETY: the query has the term, and the chunk is the view's.
        let column = unsafe { self.matched.column(chunk, term as usize) };
        Ok((info, column.map(|column| (column, Row { chunk, row: self.first + row }))))
    }

    #[inline(always)]
    fn place_of_entity(&self, term: u32, entity: Entity) -> Result<(&TermInfo, Place<'_>)> {
        let info = self.term(term)?;
        if !info.is_lookup() {
            return Err(fault!(
                UndeclaredAccess,
                "its term is no lookup; add a term with INGOT_LOOKUP"
            )
            .component(info.id));
        }
        // SAFETY: the entry is of the chunk's archetype, and no chunk is freed while a view is good.
        let column =
            |at: Row| Some(unsafe { at.chunk.column_unchecked(at.chunk.find(info.id)?.column) });
        Ok((info, self.storage.locate(entity).and_then(|at| Some((column(at)?, at)))))
    }

    #[inline(always)]
    fn toggle(
        &self,
        info: &TermInfo,
        place: Place<'_>,
        enabled: bool,
        missing: impl FnOnce() -> Error,
    ) -> Result {
        if !info.writes {
            return Err(read_only(info));
        }
        info.component.require_enableable()?;
        let (column, Row { chunk, row }) = place.ok_or_else(missing)?;
        if column.mask().is_some_and(|mask| mask.set_shared(row, !enabled)) {
            self.storage.stamp_at(&chunk, &column.toggled, self.version_to_stamp(info));
            info.store.counts.note_toggle();
        }
        Ok(())
    }

    /// Whether the view's entities have a term's component, which is not local.
    #[inline]
    pub(crate) fn has(&self, term: usize) -> bool {
        term < self.query.terms.len()
            // SAFETY: the query has the term, and the chunk is the view's.
            && self.chunk.is_some_and(|chunk| unsafe { self.matched.column(chunk, term) }.is_some())
    }

    #[inline]
    pub fn is_enabled(&self, term: u32, row: u32) -> Result<bool> {
        Ok(match self.place_in_view(term, row)? {
            (_, Some((column, at))) => column.is_enabled(at.row),
            (info, None) => self.local_value(info, self.entity_in(row)).is_some(),
        })
    }

    #[inline]
    pub fn enable(&self, term: u32, row: u32, enabled: bool) -> Result {
        let (info, place) = self.place_in_view(term, row)?;
        self.toggle(info, place, enabled, || self.entity_in(row).lacks(info.id))
    }

    /// Returns none for a row that is not in the view.
    fn entity_in(&self, row: u32) -> Entity {
        if row < self.view.count {
            // SAFETY: the view has that many handles.
            unsafe { *self.view.entities.add(row as usize) }
        } else {
            Entity::NONE
        }
    }

    #[inline(always)]
    fn local_value(&self, info: &TermInfo, entity: Entity) -> Option<*mut u8> {
        info.store.locals.and_then(|_| self.storage.local_value(entity, info.id))
    }

    /// # Safety
    /// The splice's items are null or live.
    #[inline(never)]
    unsafe fn splice_at(
        &self,
        info: &TermInfo,
        place: Place<'_>,
        entity: Entity,
        splice: &Splice,
    ) -> Result {
        // SAFETY: the caller's promise.
        unsafe { info.component.check_direct_splice(splice) }
            .map_err(|error| error.or_entity(entity))?;
        if !info.writes {
            return Err(read_only(info).entity(entity));
        }
        let (column, Row { chunk, row }) =
            place.ok_or_else(|| self.storage.why_missing(entity, info.id))?;
        // SAFETY: the term may write the list, and a job's stock serves only this world's lists.
        unsafe {
            info.component.splice(
                column.at(row, size_of::<RawList>()).cast(),
                splice,
                self.stock.as_deref(),
            )
        }
        .map_err(|error| error.entity(entity).component(info.id))?;
        self.storage.stamp_at(&chunk, &column.written, self.version_to_stamp(info));
        Ok(())
    }

    /// The usual case of [`Self::splice`]: one more item, for which the list has room. It tells whether
    /// it was that case. Making the view has stamped the column.
    ///
    /// # Safety
    /// As [`Self::splice`].
    #[inline(always)]
    pub unsafe fn try_append(
        &self,
        term: u32,
        row: u32,
        Splice { at, removed, items, added }: Splice,
    ) -> bool {
        let Some(info) =
            self.query.terms.get(term as usize).filter(|info| info.writes && !info.is_lookup())
        else {
            return false;
        };
        // SAFETY: the caller's promise. The view has a column for each term, and this may write its own.
        (at, removed, added) == (END, 0, 1)
            && row < self.view.count
            && unsafe {
                let lists = (*self.view.columns.add(term as usize)).cast::<RawList>();
                !lists.is_null()
                    && info.component.try_append(lists.wrapping_add(row as usize), items)
            }
    }

    /// # Safety
    /// The splice's items are null or live.
    pub unsafe fn splice(&self, term: u32, row: u32, splice: &Splice) -> Result {
        // SAFETY: the caller's promise.
        unsafe {
            if self.try_append(term, row, *splice) {
                return Ok(());
            }
            let (info, place) = self.place_in_view(term, row)?;
            self.splice_at(info, place, self.entity_in(row), splice)
        }
    }

    /// # Safety
    /// The splice's items are null or live.
    pub unsafe fn lookup_splice(&self, term: u32, entity: Entity, splice: &Splice) -> Result {
        let (info, place) = self.place_of_entity(term, entity)?;
        // SAFETY: the caller's promise.
        unsafe { self.splice_at(info, place, entity, splice) }
    }

    /// The usual case of [`Self::lookup`], or with `WRITES` of [`Self::lookup_mut`]: the term allows it,
    /// the component's table covers the entity's chunk, and the column needs no new stamp.
    #[inline(always)]
    pub fn quick_lookup<const WRITES: bool>(&self, term: u32, entity: Entity) -> Option<*mut u8> {
        let info = self.query.terms.get(term as usize)?;
        (info.looks_up_values && (!WRITES || info.writes)).then_some(())?;
        let (chunk, row) = self.storage.index.read().read_slot(entity)?;
        let Some(column) = info.store.columns.get(chunk)? else { return Some(null_mut()) };
        let is_stamped = || {
            column.written.load(core::sync::atomic::Ordering::Relaxed)
                >= self.version_to_stamp(info)
        };
        (!WRITES || is_stamped()).then(|| column.at(row, info.stride as usize))
    }

    /// Returns what [`Self::quick_lookup`] reads through, if the term allows reading.
    #[inline]
    pub fn lookup_table(&self, term: u32) -> Option<LookupTable> {
        let info = self.query.terms.get(term as usize).filter(|info| info.looks_up_values)?;
        let (index, columns) = (self.storage.index.read(), info.store.columns.0.read());
        Some(LookupTable {
            slots: index.directory(),
            slot_count: index.slot_count(),
            columns: columns.as_ptr().cast(),
            chunk_count: columns.len(),
            stride: info.stride as usize,
        })
    }

    /// Returns an entity's value, or null for a dead entity, a missing component and a tag.
    #[inline]
    pub fn lookup(&self, term: u32, entity: Entity) -> Result<*const u8> {
        let (info, place) = self.place_of_entity(term, entity)?;
        if !info.gives {
            return Err(fault!(
                UndeclaredAccess,
                "its term does not allow reading; add INGOT_READ to it"
            )
            .component(info.id));
        }
        Ok(match place {
            Some((column, at)) => column.at(at.row, info.stride as usize),
            None => self.local_value(info, entity).unwrap_or(null_mut()),
        })
    }

    #[inline]
    pub fn lookup_mut(&self, term: u32, entity: Entity) -> Result<*mut u8> {
        let (info, place) = self.place_of_entity(term, entity)?;
        if !info.writes {
            return Err(read_only(info));
        }
        let Some((column, Row { chunk, row })) = place else {
            return Ok(self.local_value(info, entity).unwrap_or(null_mut()));
        };
        self.storage.stamp_at(&chunk, &column.written, self.version_to_stamp(info));
        Ok(column.at(row, info.stride as usize))
    }

    #[inline]
    pub fn lookup_is_enabled(&self, term: u32, entity: Entity) -> Result<bool> {
        Ok(match self.place_of_entity(term, entity)? {
            (_, Some((column, at))) => column.is_enabled(at.row),
            (info, None) => self.local_value(info, entity).is_some(),
        })
    }

    #[inline]
    pub fn lookup_enable(&self, term: u32, entity: Entity, enabled: bool) -> Result {
        let (info, place) = self.place_of_entity(term, entity)?;
        self.toggle(info, place, enabled, || self.storage.why_missing(entity, info.id))
    }
}
