//! Executors that take every liberty that `ingot_executor` allows, and one that is ordinary.
//! Each checks that the world keeps to the rules for counts, slots and tickets.

use std::collections::{BTreeMap, VecDeque};
use std::ffi::c_void;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::thread::JoinHandle;

use ingot_ffi::*;

use super::{Faults, desc, lock, user};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum PoolKind {
    /// No executor at all.
    Absent,
    /// Makes every call inside `start`, and gives no ticket.
    Inline,
    /// Gives a ticket and makes no call.
    Never,
    /// Makes a ticket's calls inside its `wait`.
    InWait,
    /// Its only thread is the owner, which works off the calls of all tickets in any `wait`.
    OwnerOnly,
    /// Declares eight helpers and has one thread.
    OneThread,
    /// Three helpers on three threads.
    Threads,
}

impl PoolKind {
    pub const ALL: [Self; 7] = [
        Self::Absent,
        Self::Inline,
        Self::Never,
        Self::InWait,
        Self::OwnerOnly,
        Self::OneThread,
        Self::Threads,
    ];

    pub fn helpers(self) -> u32 {
        match self {
            Self::Absent => 0,
            Self::OneThread => 8,
            _ => 3,
        }
    }

    pub fn threads(self) -> u32 {
        match self {
            Self::OneThread => 1,
            Self::Threads => 3,
            _ => 0,
        }
    }
}

#[derive(Clone, Copy)]
struct Call {
    ticket: u64,
    work: unsafe extern "C" fn(*mut c_void),
    job: *mut c_void,
}

// SAFETY: a task may be worked on by any thread.
unsafe impl Send for Call {}

struct Ticket {
    slot: u32,
    unfinished: u32,
}

#[derive(Default)]
struct State {
    queue: VecDeque<Call>,
    open: BTreeMap<u64, Ticket>,
    starts: u64,
    closing: bool,
}

struct Shared {
    kind: PoolKind,
    state: Mutex<State>,
    changed: Condvar,
    faults: Faults,
}

/// Serves one world.
pub struct Pool {
    shared: Arc<Shared>,
    threads: Vec<JoinHandle<()>>,
}

impl Pool {
    pub fn new(kind: PoolKind) -> Self {
        let (state, changed, faults) = Default::default();
        let shared = Arc::new(Shared { kind, state, changed, faults });
        let spawn = |shared: Arc<Shared>| std::thread::spawn(move || shared.serve());
        let threads = (0..kind.threads()).map(|_| spawn(shared.clone())).collect();
        Self { shared, threads }
    }

    pub fn kind(&self) -> PoolKind {
        self.shared.kind
    }

    /// `None` for [`PoolKind::Absent`].
    pub fn desc(&self) -> Option<ingot_executor> {
        (self.kind() != PoolKind::Absent).then(|| ingot_executor {
            helpers: self.kind().helpers(),
            user: user(&*self.shared),
            start: Some(start),
            wait: Some(wait),
            ..desc()
        })
    }

    /// Calls of `start` so far.
    pub fn starts(&self) -> u64 {
        lock(&self.shared.state).starts
    }

    pub fn open_tickets(&self) -> usize {
        lock(&self.shared.state).open.len()
    }
}

impl Drop for Pool {
    fn drop(&mut self) {
        if self.open_tickets() != 0 {
            self.shared.faults.add("a ticket was never waited for".into());
        }
        lock(&self.shared.state).closing = true;
        self.shared.changed.notify_all();
        for thread in self.threads.drain(..) {
            thread.join().expect("a pool thread only calls C functions");
        }
    }
}

impl Shared {
    fn sleep<'a>(&self, state: MutexGuard<'a, State>) -> MutexGuard<'a, State> {
        self.changed.wait(state).unwrap_or_else(PoisonError::into_inner)
    }

    fn serve(&self) {
        let mut state = lock(&self.state);
        while !state.closing {
            state = match state.queue.pop_front() {
                Some(call) => self.make(call, state),
                None => self.sleep(state),
            };
        }
    }

    /// Makes one call, with the lock released meanwhile.
    fn make<'a>(&'a self, call: Call, state: MutexGuard<'a, State>) -> MutexGuard<'a, State> {
        drop(state);
        // SAFETY: the call is unfinished, so its ticket's `wait` has not returned.
        unsafe { (call.work)(call.job) };
        let mut state = lock(&self.state);
        state.open.entry(call.ticket).and_modify(|ticket| ticket.unfinished -= 1);
        self.changed.notify_all();
        state
    }

    /// The next call that the owner makes while it waits for `ticket`.
    fn next_for_owner(&self, state: &mut State, ticket: u64) -> Option<Call> {
        match self.kind {
            PoolKind::OwnerOnly => state.queue.pop_back(),
            PoolKind::InWait => {
                let at = state.queue.iter().position(|call| call.ticket == ticket)?;
                state.queue.remove(at)
            }
            _ => None,
        }
    }
}

unsafe extern "C" fn start(user: *mut c_void, task: *const ingot_task) -> u64 {
    // SAFETY: `desc` gave `user`, the pool outlives the world, and the world passes a task.
    let (pool, task) = unsafe { (&*user.cast::<Shared>(), &*task) };
    let (slot, count) = (task.slot, task.count);
    let mut state = lock(&pool.state);
    let taken = state.open.values().any(|ticket| ticket.slot == slot);
    if taken || slot >= INGOT_MAX_JOBS || count > pool.kind.helpers() {
        pool.faults.add(format!("a task with count {count} and slot {slot} (taken: {taken})"));
    }
    state.starts += 1;
    let ticket = state.starts;
    let work = task.work.expect("a task has work");
    let call = Call { ticket, work, job: task.job };
    if pool.kind == PoolKind::Inline {
        for _ in 0..count {
            state = pool.make(call, state);
        }
        return 0;
    }
    let unfinished = if pool.kind == PoolKind::Never { 0 } else { count };
    state.open.insert(ticket, Ticket { slot, unfinished });
    state.queue.extend((0..unfinished).map(|_| call));
    pool.changed.notify_all();
    ticket
}

unsafe extern "C" fn wait(user: *mut c_void, ticket: u64) {
    // SAFETY: `desc` gave `user`, and the pool outlives the world.
    let pool = unsafe { &*user.cast::<Shared>() };
    let mut state = lock(&pool.state);
    while let Some(call) = pool.next_for_owner(&mut state, ticket) {
        state = pool.make(call, state);
    }
    while state.open.get(&ticket).is_some_and(|ticket| ticket.unfinished > 0) {
        state = pool.sleep(state);
    }
    if state.open.remove(&ticket).is_none() {
        pool.faults.add(format!("a wait for ticket {ticket}, which is not open"));
    }
}
