//! The naive world: a map from handles to rows, with no chunks and no shortcuts.
//!
//! For change filters it keeps two bounds. A cell knows when it last changed or was toggled, which
//! says what a run must report. A partition knows when a writer or a row last came to it, which
//! says what a run may report, wherever its chunks begin.

use std::collections::{BTreeMap, HashMap};
use std::fmt;
use std::ops::{Index, IndexMut};

use ingot_ffi::*;

use super::change::Given;
use super::dice::mix;
use super::kinds::{Kind, Val};
use super::lists::summary;
use super::query::{Match, Query, Term};

pub fn slot(entity: ingot_entity) -> u32 {
    entity as u32
}

#[derive(Clone, Copy)]
pub struct Cell {
    pub val: Val,
    pub enabled: bool,
    /// These two are not compared.
    pub changed_at: u64,
    pub toggled_at: u64,
}

impl Cell {
    pub fn new(val: Val, enabled: bool, now: u64) -> Self {
        Self { val, enabled, changed_at: now, toggled_at: 0 }
    }
}

impl PartialEq for Cell {
    fn eq(&self, other: &Self) -> bool {
        (self.val, self.enabled) == (other.val, other.enabled)
    }
}

impl fmt::Debug for Cell {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{:?}{}", self.val, if self.enabled { "" } else { " off" })
    }
}

#[derive(Clone)]
pub struct Row {
    cells: [Option<Cell>; Kind::COUNT],
    /// The items of its lists. Their cells sum them up, so they are not compared.
    lists: BTreeMap<Kind, Vec<Val>>,
}

impl Default for Row {
    fn default() -> Self {
        Self { cells: [None; _], lists: [].into() }
    }
}

impl PartialEq for Row {
    fn eq(&self, other: &Self) -> bool {
        self.cells == other.cells
    }
}

impl Index<Kind> for Row {
    type Output = Option<Cell>;

    fn index(&self, kind: Kind) -> &Option<Cell> {
        &self.cells[kind as usize]
    }
}

impl IndexMut<Kind> for Row {
    fn index_mut(&mut self, kind: Kind) -> &mut Option<Cell> {
        &mut self.cells[kind as usize]
    }
}

impl fmt::Debug for Row {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_map().entries(self.cells()).finish()
    }
}

impl Row {
    pub fn cells(&self) -> impl Iterator<Item = (Kind, Cell)> {
        Kind::ALL.into_iter().filter_map(|kind| Some((kind, self[kind]?)))
    }

    pub fn partition(&self) -> u64 {
        self.cells().filter(|(kind, _)| !kind.is_local()).fold(0, |key, (kind, cell)| {
            let val = if kind.is_shared() { cell.val } else { Val::default() };
            mix(mix(key, (kind as u64) << 8 | u64::from(val.payload)), val.link)
        })
    }

    /// Adds a component, or overwrites it if there is a value.
    pub fn add(&mut self, given: &Given, now: u64) {
        let kind = given.kind;
        if self[kind].is_none() || !given.vals.is_empty() {
            self[kind].get_or_insert(Cell::new(kind.default_val(), true, now));
            self.overwrite(given, now);
        }
        if given.disabled {
            self.enable(kind, false, now);
        }
    }

    pub fn overwrite(&mut self, given: &Given, now: u64) {
        match given.kind.is_list() {
            true => self.set_items(given.kind, given.items(0), now),
            false => self.set(given.kind, given.val(), now),
        }
    }

    pub fn items(&self, kind: Kind) -> &[Val] {
        self[kind].map_or(&[], |_| &self.lists[&kind])
    }

    pub fn set_items(&mut self, kind: Kind, items: Vec<Val>, now: u64) {
        self.set(kind, summary(&items), now);
        self.lists.insert(kind, items);
    }

    /// A relation's target, or 0.
    pub fn target(&self, kind: Kind) -> ingot_entity {
        self[kind].map_or(0, |cell| cell.val.link)
    }

    pub fn set(&mut self, kind: Kind, val: Val, now: u64) {
        let cell = self[kind].as_mut().expect("the entity has the component");
        if !kind.is_shared() && !kind.is_relation() || cell.val != val {
            (cell.val, cell.changed_at) = (val, now);
        }
    }

    pub fn enable(&mut self, kind: Kind, enabled: bool, now: u64) {
        let cell = self[kind].as_mut().expect("the entity has the component");
        if cell.enabled != enabled {
            (cell.enabled, cell.changed_at, cell.toggled_at) = (enabled, now, now);
        }
    }
}

/// What a snapshot puts back.
#[derive(Clone)]
pub struct Model {
    pub rows: BTreeMap<ingot_entity, Box<Row>>,
    /// The handles that died last, for scripts to use again.
    pub dead: Vec<ingot_entity>,
    /// By relation and target, in order. None is empty.
    pub sources: BTreeMap<(Kind, ingot_entity), Vec<ingot_entity>>,
    /// When a live entity last gained or lost a component.
    came_or_went_at: BTreeMap<ingot_entity, BTreeMap<Kind, u64>>,
    /// By partition and component; `None` is for rows that came or left.
    touched_at: HashMap<(u64, Option<Kind>), u64>,
}

impl Model {
    pub fn new() -> Self {
        let (dead, sources, came_or_went_at, touched_at) = Default::default();
        let rows = [(INGOT_GLOBALS, Box::default())].into();
        Self { rows, dead, sources, came_or_went_at, touched_at }
    }

    /// As `ingot_entity_count`.
    pub fn count(&self) -> usize {
        self.rows.len() - 1
    }

    pub fn cell(&self, entity: ingot_entity, kind: Kind) -> Option<Cell> {
        self.rows.get(&entity)?[kind]
    }

    pub fn matches(&self, query: &Query) -> Vec<ingot_entity> {
        self.rows
            .iter()
            .filter(|&(&entity, row)| query.matches(entity, row))
            .map(|r| *r.0)
            .collect()
    }

    /// Makes, changes or destroys an entity, and returns what it was.
    pub fn replace(&mut self, entity: ingot_entity, row: Option<Row>, now: u64) -> Row {
        let arrives = row.as_ref().map(Row::partition);
        self.relink(entity, row.as_ref());
        if let Some(row) = &row {
            self.note_edit(entity, row, now);
        }
        let old = match row {
            Some(row) => self.rows.insert(entity, Box::new(row)),
            None => {
                self.dead.truncate(15);
                self.dead.insert(0, entity);
                self.came_or_went_at.remove(&entity);
                self.rows.remove(&entity)
            }
        };
        let leaves = old.as_deref().map(Row::partition);
        if arrives != leaves {
            arrives
                .into_iter()
                .chain(leaves)
                .for_each(|partition| self.stamp(partition, None, now));
        }
        *old.unwrap_or_default()
    }

    /// Notes what an entity that lives on is about to gain and lose, and the rows that may move.
    fn note_edit(&mut self, entity: ingot_entity, new: &Row, now: u64) {
        let Some(old) = self.rows.get(&entity) else { return };
        let reparented = old.target(Kind::Parent) != new.target(Kind::Parent);
        let differs = |&kind: &Kind| old[kind].is_some() != new[kind].is_some();
        for kind in Vec::from_iter(Kind::ALL.into_iter().filter(differs)) {
            self.came_or_went_at.entry(entity).or_default().insert(kind, now);
            if kind.is_local() {
                self.touch(entity, kind, now);
            }
        }
        for moved in if reparented { self.tree(entity) } else { vec![] } {
            self.stamp(self.rows[&moved].partition(), None, now);
        }
    }

    /// Notes that a writer of `kind` came to the entity, whether or not it wrote.
    pub fn touch(&mut self, entity: ingot_entity, kind: Kind, now: u64) {
        self.stamp(self.rows[&entity].partition(), Some(kind), now);
    }

    fn stamp(&mut self, partition: u64, kind: Option<Kind>, now: u64) {
        let time = self.touched_at.entry((partition, kind)).or_default();
        *time = now.max(*time);
    }

    /// Whether the next run of `query` must, and whether it may, report an entity that matches.
    pub fn reports(&self, query: &Query, entity: ingot_entity) -> (bool, bool) {
        let Some(last_run) = query.last_run.filter(|_| query.watches_changes()) else {
            return (true, true);
        };
        let row = &self.rows[&entity];
        let partition = row.partition();
        let touched = |kind| self.touched_at.get(&(partition, kind)).is_some_and(|&t| t > last_run);
        let watched = || query.terms.iter().filter(|term| term.changed).map(|term| term.kind);
        let bits = || query.terms.iter().filter(|term| term.reads_bit()).map(|term| term.kind);
        // Where an Any term is met by a component without a bit, the others' bits decide nothing.
        let any = || query.terms.iter().filter(|term| term.matching == Match::Any);
        let is_met = any().any(|t| row[t.kind].is_some() && !t.reads_bit() && !t.kind.is_local());
        let has_say =
            |t: &&Term| t.reads_bit() && (t.changed || t.matching != Match::Any || !is_met);
        let was_toggled = |t: &Term| row[t.kind].is_some_and(|cell| cell.toggled_at > last_run);
        let toggled = query.terms.iter().filter(has_say).any(was_toggled);
        let came_or_went = |entity, kind| self.came_or_went(entity, kind) > last_run;
        let locals = || query.terms.iter().filter(|term| term.kind.is_local() && term.filters());
        let decides = |term: &&Term| term.matching != Match::Any;
        let toggled = toggled || locals().filter(decides).any(|t| came_or_went(entity, t.kind));
        let must =
            watched().any(|kind| row[kind].is_some_and(|c| toggled || c.changed_at > last_run));
        if query.parents_first {
            return (must || self.ancestry_changed(query, entity, last_run), true);
        }
        let any_local = Kind::LOCALS.into_iter().filter(|_| locals().next().is_some());
        let mut reasons = watched().chain(bits()).chain(any_local);
        (must, must || touched(None) || reasons.any(|kind| touched(Some(kind))))
    }

    fn came_or_went(&self, entity: ingot_entity, kind: Kind) -> u64 {
        self.came_or_went_at.get(&entity).and_then(|kinds| kinds.get(&kind).copied()).unwrap_or(0)
    }

    /// Whether the entity's parent, or a value that `query` reads of a target, has changed.
    fn ancestry_changed(&self, query: &Query, entity: ingot_entity, since: u64) -> bool {
        let changed = |entity, kind| {
            let written = |cell: Cell| cell.changed_at > since.max(cell.toggled_at);
            self.came_or_went(entity, kind) > since || self.cell(entity, kind).is_some_and(written)
        };
        let through_target = |(index, term): (u32, &Term)| {
            let target = || self.rows[&entity].target(query.relation_before(index));
            term.matching == Match::OfTarget && changed(target(), term.kind)
        };
        changed(entity, Kind::Parent) || (0..).zip(&query.terms).any(through_target)
    }
}
