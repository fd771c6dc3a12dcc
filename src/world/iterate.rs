//! Making queries, and going over them on the calling thread.

use super::World;
use crate::access::Hold;
use crate::component::ComponentId;
use crate::diag::{Result, fault};
use crate::memory::Ref;
use crate::query::{Context, Query, QueryFlags, Selection, Term};
use crate::storage::{Entity, bits_of};
use crate::view::{Iteration, View, ViewFn};
use core::convert::Infallible;
use core::ffi::c_void;
use core::mem::MaybeUninit;

impl World {
    pub fn new_query(&self, terms: &[Term], flags: QueryFlags) -> Result<Ref<Query>> {
        self.access.require_owner()?;
        let context = Context {
            world: self.id,
            registry: &self.registry,
            storage: &self.storage,
            access: &self.access,
        };
        self.queries.create(context, terms, flags)
    }

    /// # Safety
    /// The query is of this world, and on success the caller does not use it again.
    pub unsafe fn free_query(&self, query: Ref<Query>) -> Result {
        self.access.require_outside_jobs()?;
        // SAFETY: the caller's promise.
        unsafe { self.queries.release(&self.storage, query) };
        Ok(())
    }

    /// Sets a query's filter on a shared component, or with null data lifts it.
    ///
    /// # Safety
    /// `data` is null or a live value of the component.
    pub unsafe fn filter(&self, query: Ref<Query>, shared: ComponentId, data: *const u8) -> Result {
        let component = self.component(shared)?;
        // A hook may free the query.
        let query = query.retain();
        // SAFETY: the caller's promise; the hold is the one that was just taken.
        unsafe {
            let result = query.filter(&self.storage, component, data);
            self.queries.release(&self.storage, query);
            result
        }
    }

    /// Refuses finding out which rows a query matches while a job may toggle a bit that it tests.
    pub(super) fn check_matching(&self, query: &Query) -> Result {
        self.access.require_owner()?;
        query
            .terms
            .iter()
            .filter(|term| term.tests_bits)
            .try_for_each(|term| self.access.require_component(term.id, false))
    }

    pub fn count(&self, query: Ref<Query>) -> Result<usize> {
        self.check_matching(&query)?;
        let mut count = 0;
        let Ok(()) =
            Selection::of(query).each_chunk::<Infallible>(&self.storage, &mut |chunk, matched| {
                count += query.count_in(matched, chunk, 0..chunk.rows());
                Ok(())
            });
        Ok(count)
    }

    pub fn matches(&self, query: &Query, entity: Entity) -> Result<bool> {
        self.check_matching(query).map_err(|error| error.entity(entity))?;
        Ok(self.storage.find_row(entity).is_some_and(|row| query.matches_row(row)))
    }

    /// Writes as many matches as fit, and returns how many there are.
    pub fn collect(&self, query: Ref<Query>, out: &mut [MaybeUninit<Entity>]) -> Result<usize> {
        self.check_matching(&query)?;
        let mut total = 0;
        let Ok(()) =
            Selection::of(query).each_chunk::<Infallible>(&self.storage, &mut |chunk, matched| {
                let handles = chunk.handles();
                let mut places = out.get_mut(total..).unwrap_or_default().iter_mut();
                total += query.count_in(matched, chunk, 0..chunk.rows());
                if matched.tests_bits() {
                    query.each_window(matched, chunk, 0..chunk.rows(), &mut |first, words| {
                        for (base, &word) in (first as usize..).step_by(64).zip(words) {
                            bits_of(word)
                                .zip(&mut places)
                                .for_each(|(bit, place)| _ = place.write(handles[base + bit]));
                        }
                    });
                } else {
                    places.zip(handles).for_each(|(place, &entity)| _ = place.write(entity));
                }
                Ok(())
            });
        Ok(total)
    }

    /// # Safety
    /// `at` has room for an iteration, which stays there until [`Self::close`].
    #[inline(always)]
    unsafe fn open(&self, query: Ref<Query>, at: *mut Iteration, hold: Hold) -> Result {
        if !self.access.is_free_of_jobs() {
            self.check_uses(&query)?;
        }
        self.access.hold(hold);
        // SAFETY: the caller's promise.
        unsafe {
            at.write(Iteration::new(
                &self.storage,
                Selection::of(query).retain(),
                self.access.loop_aborts(),
            ));
            (*at).prepare().inspect_err(|_| self.close(&mut *at, hold))
        }
    }

    #[cold]
    fn check_uses(&self, query: &Query) -> Result {
        self.access.require_owner()?;
        query.uses().try_for_each(|term| self.access.require_component(term.id, term.writes))
    }

    /// # Safety
    /// [`Self::open`] began the iteration with this hold, and it is not used again.
    #[inline(always)]
    unsafe fn close(&self, iteration: &mut Iteration, hold: Hold) {
        if iteration.loop_aborts == self.access.loop_aborts() {
            iteration.catch_up();
        }
        // SAFETY: the iteration held its selection.
        unsafe {
            iteration.release_scratch();
            self.queries.release_selection(&self.storage, iteration.selection);
        }
        self.access.release(hold);
    }

    /// # Safety
    /// The callback may be called with `user`.
    #[inline]
    pub unsafe fn each(&self, query: Ref<Query>, callback: ViewFn, user: *mut c_void) -> Result {
        let mut place = MaybeUninit::<Iteration>::uninit();
        let iteration = place.as_mut_ptr();
        // SAFETY: the caller's promise; no reference to the iteration lives across the callback.
        unsafe {
            self.open(query, iteration, Hold::Callback)?;
            Iteration::run(iteration, callback, user);
            self.close(&mut *iteration, Hold::Callback);
            if (*iteration).cursor.refused.get() {
                return Err(fault!(
                    JobFault,
                    "the work is done, but a read through a view was refused and gave nothing; \
                     check the term, or give the world an on_error to hear why"
                ));
            }
        }
        Ok(())
    }

    /// # Safety
    /// `at` has room for an iteration, which on success stays there until [`Self::end_loop`].
    pub unsafe fn begin_loop(&self, query: Ref<Query>, at: *mut Iteration) -> Result {
        // SAFETY: the caller's promise.
        unsafe { self.open(query, at, Hold::Loop) }
    }

    /// Returns the next view, which is good until the next call, or null at the end.
    ///
    /// # Safety
    /// The loop has begun, and not ended.
    #[inline]
    pub unsafe fn next_view(iteration: *mut Iteration) -> *const View {
        // SAFETY: the caller's promise; the loop holds its query, and so is of a live world.
        let (world, state) =
            unsafe { (Self::of((&*iteration).selection.query.world), &mut *iteration) };
        if state.loop_aborts != world.access.loop_aborts() {
            let text = fault!(
                Busy,
                "a listener or a free_user left a loop open, which ended every loop; end it there"
            );
            world.report("ingot_iter_next", text);
        } else if state.advance() {
            return iteration.cast();
        }
        core::ptr::null()
    }

    /// # Safety
    /// The loop has begun, and not ended.
    pub unsafe fn end_loop(iteration: *mut Iteration) {
        // SAFETY: the caller's promise; the loop holds its query, and so is of a live world.
        unsafe {
            let iteration = &mut *iteration;
            Self::of(iteration.selection.query.world).close(iteration, Hold::Loop);
        }
    }
}
