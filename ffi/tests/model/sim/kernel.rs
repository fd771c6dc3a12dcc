//! The callback of iterations, jobs and systems. One function of a row runs both on real views
//! and on the model; it reads all that its terms allow, and what it does next depends on that.

use std::ffi::{CStr, c_void};
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64, Ordering::SeqCst};

use ingot_ffi::*;

use super::change::{Action, Change, Given, Passing};
use super::choose::reaction;
use super::client::Client;
use super::dice::{Dice, mix};
use super::kinds::{Kind, Val};
use super::lists::Splice;
use super::query::{Access, Match, Query, Term};
use super::reference::Reference;
use super::view_row::ViewRow;
use crate::support::{desc, lock, user};

/// A term, its index in the query, and the entity that it is used on.
pub type Place = (Term, u32, ingot_entity);

pub trait Rows {
    fn get(&self, place: Place) -> Option<(Val, bool)>;
    fn set(&mut self, place: Place, val: Val);
    fn enable(&mut self, place: Place, enabled: bool);
    /// Makes the splice, once it is fitted to the list.
    fn splice(&mut self, place: Place, splice: Splice);
    fn target(&self, entity: ingot_entity, relation: Kind) -> ingot_entity;
}

#[derive(Clone, Debug)]
pub struct Kernel {
    pub query: Query,
    seed: u64,
    /// One row in so many writes, and one in so many records; 0 for none.
    pub writes: usize,
    pub records: usize,
    /// Whether all rows record commands of one shape.
    alike: bool,
    pub lookup_targets: Vec<ingot_entity>,
}

/// What a kernel did with one row.
pub struct Visit {
    pub entity: ingot_entity,
    /// A hash of all that it read.
    pub digest: u64,
    /// Its place among the matches, for an `INGOT_INDEXED` query.
    pub index: Option<usize>,
}

impl Kernel {
    pub fn choose(dice: &mut Dice, query: Query, lookup_targets: Vec<ingot_entity>) -> Self {
        let (writes, records) = (dice.pick(&[1, 2, 40, 0]), dice.pick(&[0, 1, 3, 40]));
        Self { query, writes, records, alike: !dice.one_in(3), seed: dice.seed(), lookup_targets }
    }

    /// For a query without access: it only notes which rows it is shown.
    pub fn onlooker(query: Query) -> Self {
        Self { query, seed: 0, writes: 0, records: 0, alike: true, lookup_targets: vec![] }
    }

    /// Works on one row, and returns a hash of what it read and the commands to record.
    pub fn run(&self, entity: u64, palette: &[Kind], rows: &mut impl Rows) -> (u64, Vec<Change>) {
        let mut digest = mix(self.seed, entity);
        let mut writable = vec![];
        for (index, &term) in (0..).zip(&self.query.terms).filter(|t| t.1.access != Access::Filter)
        {
            let whose = match term.matching {
                Match::Lookup => Dice::seeded(digest).pick(&self.lookup_targets),
                Match::OfTarget => rows.target(entity, self.query.relation_before(index)),
                _ => entity,
            };
            let place = (term, index, whose);
            let Some((val, enabled)) = rows.get(place) else { continue };
            digest = mix(mix(digest, val.link), u64::from(val.payload) << 1 | u64::from(enabled));
            writable.extend((term.access == Access::Write).then_some(place));
        }
        let mut dice = Dice::seeded(digest);
        for place @ (Term { kind, matching, .. }, ..) in writable {
            if self.writes == 0 || !dice.one_in(self.writes) {
                continue;
            }
            if kind.is_list() {
                rows.splice(place, Splice::choose(&mut dice, kind, &[entity]));
            } else if !kind.is_tag() && !dice.one_in(3) {
                rows.set(place, kind.val(dice.byte(), entity));
            }
            // Whether a row that another toggles still matches depends on where views are cut.
            let own_business = matching != Match::Lookup || self.query.terms_on(kind).count() == 1;
            if kind.is_enableable() && own_business && dice.one_in(2) {
                rows.enable(place, dice.one_in(2));
            }
        }
        if self.records == 0 || !dice.one_in(self.records) {
            return (digest, vec![]);
        }
        let (shape, other) =
            (if self.alike { self.seed } else { digest }, dice.pick(&self.lookup_targets));
        (digest, reaction(palette, shape, dice.seed(), [entity, other]))
    }
}

impl Rows for Reference {
    fn get(&self, (term, _, entity): Place) -> Option<(Val, bool)> {
        let cell = self.model.cell(entity, term.kind)?;
        Some((cell.val, cell.enabled || term.matching == Match::OfTarget))
    }

    fn set(&mut self, (term, _, entity): Place, val: Val) {
        let given = Given::new(term.kind, Some(val));
        let moved = given.passing == Passing::Moved;
        let action = if moved { Action::Edit(vec![given], vec![]) } else { Action::Set(given) };
        self.write_in_place(&Change::One(entity, action)).expect("the entity has the component");
    }

    fn enable(&mut self, (term, _, entity): Place, enabled: bool) {
        self.model.touch(entity, term.kind, self.now);
        let change = Change::One(entity, Action::Enable(term.kind, enabled));
        self.call(&change).expect("the entity has the component");
    }

    fn splice(&mut self, (term, _, entity): Place, splice: Splice) {
        let splice = splice.fitted(self.model.rows[&entity].items(term.kind).len());
        self.call(&Change::One(entity, Action::Splice(splice))).expect("the range is in the list");
    }

    fn target(&self, entity: ingot_entity, relation: Kind) -> ingot_entity {
        self.model.rows[&entity].target(relation)
    }
}

/// The `user` of a callback: a kernel, and what it has done in a real world.
pub struct Runner {
    pub kernel: Kernel,
    pub visits: Mutex<Vec<Visit>>,
    pub lost_commands: AtomicBool,
    pub frees: AtomicU32,
    /// Where commands go if the view has no lane.
    pub buffer: *mut ingot_commands,
    /// Rows past this many are passed over.
    pub row_limit: usize,
    client: *const Client,
    palette: Vec<Kind>,
    busy_workers: AtomicU64,
}

impl Runner {
    /// The client must outlive every call of [`Runner::callback`].
    pub fn new(kernel: Kernel, client: &Client, palette: &[Kind]) -> Self {
        Self {
            kernel,
            visits: Mutex::default(),
            lost_commands: false.into(),
            frees: 0.into(),
            buffer: std::ptr::null_mut(),
            row_limit: usize::MAX,
            client,
            palette: palette.to_vec(),
            busy_workers: 0.into(),
        }
    }

    /// The descriptor of a system that runs this.
    pub fn system(&self, name: &CStr) -> ingot_system_desc {
        ingot_system_desc {
            name: name.as_ptr(),
            query: self.kernel.query.raw,
            r#fn: Some(Self::callback),
            user: user(self),
            free_user: Some(Self::count_free),
            ..desc()
        }
    }

    pub fn take_visits(&self) -> Vec<Visit> {
        std::mem::take(&mut *lock(&self.visits))
    }

    /// # Safety
    /// `user` is a `Runner`, and `view` is one of its query's.
    pub unsafe extern "C" fn callback(user: *mut c_void, view: *const ingot_view) {
        // SAFETY: the caller's promise, and that of `new`.
        let (runner, view, client) = unsafe {
            let runner = &*user.cast::<Self>();
            (runner, &*view, &*runner.client)
        };
        client.guard(|| {
            assert!(view.worker <= client.host.pool.kind().helpers(), "worker {}", view.worker);
            let busy = runner.busy_workers.fetch_or(1 << view.worker, SeqCst);
            assert_eq!(busy >> view.worker & 1, 0, "two calls at once as worker {}", view.worker);
            client.guard(|| runner.work(client, view));
            runner.busy_workers.fetch_and(!(1 << view.worker), SeqCst);
        });
    }

    /// # Safety
    /// `user` is a `Runner`.
    pub unsafe extern "C" fn count_free(user: *mut c_void) {
        // SAFETY: the caller's promise.
        unsafe { &*user.cast::<Self>() }.frees.fetch_add(1, SeqCst);
    }

    fn work(&self, client: &Client, view: &ingot_view) {
        let query = &self.kernel.query;
        assert!(view.count > 0 && (query.masked || view.mask.is_null()));
        for (index, term) in (0..).zip(&query.terms).filter(|t| t.1.access == Access::Filter) {
            assert!(
                ViewRow { client, view, row: 0 }.column(index).is_null(),
                "a column for {term:?}"
            );
        }
        let rows = matching_rows(view);
        let room = self.row_limit - lock(&self.visits).len();
        let lane = if view.commands.is_null() { self.buffer } else { view.commands };
        let mut visits = vec![];
        for (rank, row) in rows.into_iter().enumerate().take(room) {
            // SAFETY: a view has `count` entities.
            let entity = unsafe { *view.entities.add(row as usize) };
            let rows = &mut ViewRow { client, view, row };
            let (digest, commands) = self.kernel.run(entity, &self.palette, rows);
            if client.record_all(lane, &commands) < commands.len() {
                self.lost_commands.store(true, SeqCst);
            }
            visits.push(Visit { entity, digest, index: query.indexed.then(|| view.index + rank) });
        }
        lock(&self.visits).append(&mut visits);
    }
}

pub fn matching_rows(view: &ingot_view) -> Vec<u32> {
    if view.mask.is_null() {
        return (0..view.count).collect();
    }
    // SAFETY: a mask has a bit for each row.
    let words = unsafe { std::slice::from_raw_parts(view.mask, view.count.div_ceil(64) as usize) };
    let set = |&row: &u32| words[row as usize / 64] >> (row % 64) & 1 != 0;
    let rows: Vec<u32> = (0..view.count.next_multiple_of(64)).filter(set).collect();
    assert!(rows.iter().all(|&row| row < view.count), "a mask has bits past its count");
    rows
}
