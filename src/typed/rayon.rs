//! A rayon pool as a [`Dispatch`].
//!
//! rayon cannot take back a closure, so none belongs to a task: when one gets a thread, it serves
//! whichever task still wants a call. So `wait` never waits for the queue, and a pool that is busy
//! for many frames does not fill up with closures.

extern crate std;

use crate::jobs::MAX_HELPERS;
use crate::{Dispatch, Task};
use alloc::sync::Arc;
use alloc::vec::Vec;
use core::fmt;
use rayon_core::ThreadPool;
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};

/// Runs a world's jobs on a rayon pool. The world may be used from inside that pool, even by its
/// only thread.
///
/// ```
/// let mut world = ingot_ecs::World::new();
/// world.set_dispatch(ingot_ecs::Rayon::global())?;
/// # Ok::<(), ingot_ecs::Error>(())
/// ```
pub struct Rayon {
    pool: Option<Arc<ThreadPool>>,
    board: Arc<Board>,
}

/// A task that has not been waited for.
struct Open {
    ticket: u64,
    task: *const Task,
    /// Calls that may still begin, and calls that have begun and not ended.
    wanted: u32,
    running: u32,
}

// SAFETY: a task is `Sync`.
unsafe impl Send for Open {}

#[derive(Default)]
struct State {
    open: Vec<Open>,
    last_ticket: u64,
    /// Closures that rayon has and has not begun.
    queued: u32,
}

impl State {
    fn position(&self, ticket: u64) -> usize {
        self.open.iter().position(|open| open.ticket == ticket).expect("the ticket is open")
    }
}

#[derive(Default)]
struct Board {
    state: Mutex<State>,
    call_ended: Condvar,
}

impl Board {
    fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn help(&self) {
        let mut state = self.lock();
        state.queued -= 1;
        let Some(open) = state.open.iter_mut().find(|open| open.wanted > 0) else { return };
        (open.wanted, open.running) = (open.wanted - 1, open.running + 1);
        let (ticket, task) = (open.ticket, open.task);
        drop(state);
        // SAFETY: the task stays until `wait` returns, which it does not while this call is counted.
        unsafe { (*task).run() };
        let mut state = self.lock();
        let at = state.position(ticket);
        state.open[at].running -= 1;
        self.call_ended.notify_all();
    }
}

impl Rayon {
    /// Uses rayon's global pool, or the pool that the world is used from. The calling thread works
    /// too, so one thread of the pool is left out.
    pub fn global() -> Self {
        Self { pool: None, board: Arc::default() }
    }

    /// Uses every thread of this pool, beside the calling thread.
    pub fn new(pool: Arc<ThreadPool>) -> Self {
        Self { pool: Some(pool), board: Arc::default() }
    }
}

impl fmt::Debug for Rayon {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Rayon").field("pool", &self.pool).finish_non_exhaustive()
    }
}

// SAFETY: a call begins only while its task wants one, and `wait` ends that and then outlasts the
// calls that began. The mutex orders each call after `start` and before the end of `wait`.
unsafe impl Dispatch for Rayon {
    fn helpers(&self) -> u32 {
        let threads = match &self.pool {
            Some(pool) => pool.current_num_threads(),
            None => rayon_core::current_num_threads() - 1,
        };
        threads.min(MAX_HELPERS as usize) as u32
    }

    unsafe fn start(&self, task: &Task) -> u64 {
        let mut state = self.board.lock();
        state.last_ticket += 1;
        let ticket = state.last_ticket;
        state.open.push(Open { ticket, task, wanted: task.count(), running: 0 });
        let wanted: u32 = state.open.iter().map(|open| open.wanted).sum();
        let missing = wanted.saturating_sub(state.queued);
        state.queued += missing;
        drop(state);
        for _ in 0..missing {
            let board = self.board.clone();
            match &self.pool {
                Some(pool) => pool.spawn(move || board.help()),
                None => rayon_core::spawn(move || board.help()),
            }
        }
        ticket
    }

    unsafe fn wait(&self, ticket: u64) {
        let mut state = self.board.lock();
        let at = state.position(ticket);
        state.open[at].wanted = 0;
        let runs = |state: &mut State| state.open[state.position(ticket)].running > 0;
        let waited = self.board.call_ended.wait_while(state, runs);
        waited.unwrap_or_else(PoisonError::into_inner).open.retain(|open| open.ticket != ticket);
    }

    fn relax(&self) -> Option<unsafe extern "C" fn()> {
        extern "C" fn yield_now() {
            std::thread::yield_now();
        }
        Some(yield_now)
    }
}
