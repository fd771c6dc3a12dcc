//! What the world under test is held to: the model, and a twin world that gets each change as
//! one plain call per entity. Handles come from the twin, so nothing here knows how they are made.
//!
//! Which events a call raises is predicted. Their order depends on rows, so it is taken from what
//! the listeners heard, and with it the order of their commands.

use std::collections::VecDeque;

use ingot_ffi::*;

use super::change::{Action, Change, Given, Symbols};
use super::client::Client;
use super::kinds::{Kind, Val};
use super::listeners::{Event, Heard, Subscription};
use super::model::{Model, Row};
use crate::support::{PoolKind, desc};

/// The handles that a change made, or the status that refuses it.
pub type Made = Result<Vec<ingot_entity>, ingot_status>;

pub struct Reference {
    pub model: Model,
    pub twin: Box<Client>,
    /// Moves on with every run of a query.
    pub now: u64,
    pub subscriptions: Vec<Subscription>,
    /// What the real listeners heard, and the model has yet to account for.
    pub heard: VecDeque<Heard>,
    /// The statuses of commands that failed, the listeners' too.
    pub failures: Vec<ingot_status>,
    max_entities: usize,
    raised: Vec<Event>,
}

impl Reference {
    pub fn new(max_entities: usize) -> Self {
        let mut kinds = Kind::ALL;
        kinds.reverse();
        let settings = ingot_world_desc { chunk_capacity: 256, ..desc() };
        Self {
            model: Model::new(),
            twin: Client::new(settings, PoolKind::Absent, kinds, 0),
            now: 1,
            subscriptions: vec![],
            heard: VecDeque::new(),
            failures: vec![],
            max_entities: if max_entities == 0 { usize::MAX } else { max_entities },
            raised: vec![],
        }
    }

    pub fn has_room_for(&self, count: usize) -> bool {
        self.model.count() + count <= self.max_entities
    }

    /// One call, with the commands of its listeners.
    pub fn call(&mut self, change: &Change) -> Made {
        let made = self.apply(change);
        let (mut queue, mut symbols) = (VecDeque::new(), Symbols::default());
        self.account_for_events(&mut queue);
        while let Some(command) = queue.pop_front() {
            let made = self.apply(&command.resolved(&symbols));
            self.note_played(&command, made, &mut symbols);
            self.account_for_events(&mut queue);
        }
        made
    }

    /// A change that the subject makes through a pointer, of which no listener hears.
    pub fn write_in_place(&mut self, change: &Change) -> Made {
        let made = self.apply(change);
        self.raised.clear();
        made
    }

    /// Whether a call that overwrites this component is structural.
    pub fn hears_overwrites(&self, kind: Kind) -> bool {
        let hears = |to: &Subscription| matches!(to.moment, INGOT_ON_REPLACE | INGOT_ON_SET);
        self.subscriptions.iter().any(|to| to.kind == kind && hears(to))
    }

    /// Plays commands, and returns how many of them were skipped.
    pub fn play(&mut self, commands: &[Change], symbols: &mut Symbols) -> usize {
        let mut skipped = 0;
        for command in commands {
            let made = self.call(&command.resolved(symbols));
            skipped += usize::from(made.is_err());
            self.note_played(command, made, symbols);
        }
        skipped
    }

    fn note_played(&mut self, command: &Change, made: Made, symbols: &mut Symbols) {
        self.failures.extend(made.as_ref().err());
        if let Change::Spawn { symbol, .. } = *command {
            symbols.0.insert(symbol, made.map_or(0, |entities| entities[0]));
        }
    }

    fn account_for_events(&mut self, queue: &mut VecDeque<Change>) {
        let mut raised = std::mem::take(&mut self.raised);
        let mut heard = vec![];
        for entry in self.heard.drain(..raised.len().min(self.heard.len())) {
            heard.push(entry.event);
            queue.extend(entry.commands);
        }
        // The sort is stable, so the listeners of one event stay in their order.
        let key = |event: &Event| (event.to.moment, event.to.kind, event.entity);
        raised.sort_by_key(key);
        heard.sort_by_key(key);
        for (i, event) in raised.iter().enumerate() {
            assert_eq!(heard.get(i), Some(event), "heard on the left, expected on the right");
        }
    }

    fn raise(&mut self, moment: u32, kind: Kind, entity: ingot_entity, val: Val) {
        for &to in self.subscriptions.iter().filter(|to| (to.moment, to.kind) == (moment, kind)) {
            let row = (moment == INGOT_ON_ADD).then(|| self.model.rows[&entity].clone());
            self.raised.push(Event { to, entity, val, row });
        }
    }

    fn apply(&mut self, change: &Change) -> Made {
        match *change {
            Change::Spawn { source, ref values, count, .. } => {
                return self.spawn(source, values, count);
            }
            Change::One(entity, ref action) => self.act(entity, action)?,
            Change::Bulk(ref query, ref action) => {
                for entity in self.model.matches(query) {
                    if let Action::Enable(kind, _) = *action {
                        self.model.touch(entity, kind, self.now);
                    }
                    assert!(matches!(self.act(entity, action), Ok(()) | Err(INGOT_NO_COMPONENT)));
                }
            }
            Change::DestroyMany(ref entities) => {
                for &entity in entities {
                    assert!(matches!(
                        self.act(entity, &Action::Destroy),
                        Ok(()) | Err(INGOT_NO_ENTITY)
                    ));
                }
            }
            Change::Send(ref given) => {
                let val = given.vals.first().copied().unwrap_or(given.kind.default_val());
                self.raise(INGOT_ON_SEND, given.kind, 0, val);
            }
        }
        Ok(vec![])
    }

    fn spawn(&mut self, source: Option<ingot_entity>, values: &[Given], count: usize) -> Made {
        let mut template = match source {
            Some(source) => Row::clone(self.model.rows.get(&source).ok_or(INGOT_NO_ENTITY)?),
            None => Row::default(),
        };
        if !self.has_room_for(count) {
            return Err(INGOT_LIMIT);
        }
        template[Kind::Prefab] = None;
        let replaced = |given: &Given| given.kind == Kind::MoveOnly && !given.vals.is_empty();
        if template[Kind::MoveOnly].is_some() && !values.iter().any(replaced) {
            return Err(INGOT_NOT_COPYABLE);
        }
        let spawn = |index| {
            let values: Vec<_> = values.iter().map(|given| given.single(index)).collect();
            let one = Change::Spawn { source, values: values.clone(), count: 1, symbol: 0 };
            let entity = self.tell_twin(&one)[0];
            assert!(entity != 0 && !self.model.rows.contains_key(&entity), "{entity:x} is taken");
            assert!(!self.model.dead.contains(&entity), "{entity:x} was given out again");
            let mut row = Row::default();
            for (kind, mut cell) in template.cells() {
                cell.changed_at = self.now;
                // A shared value is shared with the source, not copied.
                if Some(cell.val.link) == source && !kind.is_shared() {
                    cell.val.link = entity;
                }
                row[kind] = Some(cell);
            }
            values.iter().for_each(|given| row.add(given, self.now));
            self.replace(entity, Some(row));
            entity
        };
        Ok((0..count).map(spawn).collect())
    }

    fn act(&mut self, entity: ingot_entity, action: &Action) -> Result<(), ingot_status> {
        let mut row = Row::clone(self.model.rows.get(&entity).ok_or(INGOT_NO_ENTITY)?);
        let present = |kind: Kind| row[kind].ok_or(INGOT_NO_COMPONENT);
        let now = self.now;
        let mut written = vec![];
        match *action {
            Action::Destroy => {}
            Action::Add(ref given) => {
                row.add(given, now);
                written.push(given.kind);
            }
            Action::Remove(kind) => row[kind] = None,
            Action::Edit(ref add, ref remove) => {
                add.iter().for_each(|given| row.add(given, now));
                remove.iter().for_each(|&kind| row[kind] = None);
                written.extend(add.iter().map(|given| given.kind));
            }
            Action::Set(Given { kind, ref vals, .. }) => {
                present(kind)?;
                row.set(kind, vals.first().copied().unwrap_or(kind.default_val()), now);
                written.push(kind);
            }
            Action::Enable(kind, enabled) => {
                written.extend((present(kind)?.enabled != enabled).then_some(kind));
                row.enable(kind, enabled, now);
            }
            Action::Patch(link) => {
                let val = Val { link, ..present(Kind::Linked)?.val };
                row.set(Kind::Linked, val, now);
                written.push(Kind::Linked);
            }
        }
        for kind in action.overwrites() {
            if let (Some(old), Some(new)) = (self.model.cell(entity, kind), row[kind]) {
                self.raise(INGOT_ON_REPLACE, kind, entity, old.val);
                self.raise(INGOT_ON_SET, kind, entity, new.val);
            }
        }
        let mut plain = Change::One(entity, action.clone());
        plain.values_mut().iter_mut().for_each(|given| *given = given.single(0));
        self.tell_twin(&plain);
        self.replace(entity, (!matches!(action, Action::Destroy)).then_some(row));
        written.into_iter().for_each(|kind| self.model.touch(entity, kind, now));
        Ok(())
    }

    fn replace(&mut self, entity: ingot_entity, row: Option<Row>) {
        let new = row.clone().unwrap_or_default();
        let old = self.model.replace(entity, row, self.now);
        for (moment, has, lacks) in [(INGOT_ON_REMOVE, &old, &new), (INGOT_ON_ADD, &new, &old)] {
            for (kind, cell) in has.cells().filter(|&(kind, _)| lacks[kind].is_none()) {
                self.raise(moment, kind, entity, cell.val);
            }
        }
    }

    fn tell_twin(&self, change: &Change) -> Vec<ingot_entity> {
        let mut spawned = vec![];
        let (name, status) = self.twin.make(change, &mut spawned);
        assert_eq!(status, INGOT_OK, "the twin's {name}: {:?}", self.twin.host.errors.take());
        spawned
    }
}
