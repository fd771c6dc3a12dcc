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
use super::query::Query;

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

#[derive(Clone, Default, PartialEq)]
pub struct Row([Option<Cell>; Kind::COUNT]);

impl Index<Kind> for Row {
    type Output = Option<Cell>;

    fn index(&self, kind: Kind) -> &Option<Cell> {
        &self.0[kind as usize]
    }
}

impl IndexMut<Kind> for Row {
    fn index_mut(&mut self, kind: Kind) -> &mut Option<Cell> {
        &mut self.0[kind as usize]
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

    fn partition(&self) -> u64 {
        self.cells().fold(0, |key, (kind, cell)| {
            let val = if kind.is_shared() { cell.val } else { Val::default() };
            mix(mix(key, (kind as u64) << 8 | u64::from(val.payload)), val.link)
        })
    }

    /// Adds a component, or overwrites it if there is a value.
    pub fn add(&mut self, given: &Given, now: u64) {
        let kind = given.kind;
        self[kind].get_or_insert(Cell::new(kind.default_val(), true, now));
        if let Some(&val) = given.vals.first() {
            self.set(kind, val, now);
        }
        if given.disabled {
            self.enable(kind, false, now);
        }
    }

    pub fn set(&mut self, kind: Kind, val: Val, now: u64) {
        let cell = self[kind].as_mut().expect("the entity has the component");
        if !kind.is_shared() || cell.val != val {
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
    /// By partition and component; `None` is for rows that came or left.
    touched_at: HashMap<(u64, Option<Kind>), u64>,
}

impl Model {
    pub fn new() -> Self {
        Self { rows: [(INGOT_GLOBALS, Box::default())].into(), dead: vec![], touched_at: [].into() }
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
        let old = match row {
            Some(row) => self.rows.insert(entity, Box::new(row)),
            None => {
                self.dead.truncate(15);
                self.dead.insert(0, entity);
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
        let toggled = bits().any(|kind| row[kind].is_some_and(|cell| cell.toggled_at > last_run));
        let must =
            watched().any(|kind| row[kind].is_some_and(|c| toggled || c.changed_at > last_run));
        (must, must || touched(None) || watched().chain(bits()).any(|kind| touched(Some(kind))))
    }
}
