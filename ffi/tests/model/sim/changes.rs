//! The steps that change entities at once: one, many, or all that match a query.

use ingot_ffi::*;

use super::Sim;
use super::calls::Arguments;
use super::change::{Action, Change, Passing};
use super::choose::Chooser;
use super::dice::Dice;
use super::kinds::Kind;

impl Sim {
    pub(super) fn chooser<'a>(&self, dice: &mut Dice<'a>) -> Chooser<'a> {
        let palette = self.palette.clone();
        let links = vec![0, self.pick_entity(dice), self.pick_entity(dice)];
        Chooser { noise: Dice::seeded(dice.seed()), shape: dice.clone(), palette, links }
    }

    /// Makes a change in the subject and in the reference.
    pub fn make(&mut self, change: &Change) {
        self.note(format_args!("{change:x?}"));
        let mut spawned = vec![];
        let outcome = self.call(|client| {
            let outcome = client.make(change, &mut spawned);
            assert!(outcome.1 == INGOT_OK || spawned.iter().all(|&out| out == 0), "output written");
            outcome
        });
        let made = match change {
            Change::One(_, Action::Patch(_)) => self.reference.write_in_place(change),
            _ => self.reference.call(change),
        };
        self.expect(outcome, *made.as_ref().err().unwrap_or(&INGOT_OK));
        assert!(made.iter().all(|made| *made == spawned), "{spawned:x?}, and the twin's {made:x?}");
    }

    /// Now and then, has a value be a pointer into the subject: to one entity's, or to a stretch
    /// of a column.
    pub(super) fn borrow_values(&self, change: &mut Change, dice: &mut Dice) {
        let target = if let Change::One(entity, _) = *change { entity } else { 0 };
        for given in change.values_mut() {
            let (kind, count) = (given.kind, given.vals.len());
            if count == 0 || given.passing != Passing::Copied || !dice.one_in(3) {
                continue;
            }
            let model = &self.reference.model;
            let mut lenders = if count > 1 { self.subject.order() } else { vec![target] };
            if count == 1 && !dice.one_in(3) {
                lenders = vec![self.pick_entity(dice)];
            }
            let start = lenders.iter().position(|&entity| model.cell(entity, kind).is_some());
            let Some(lenders) = start.and_then(|at| lenders.get(at..at + count)) else { continue };
            let Some(vals) = lenders.iter().map(|&e| Some(model.cell(e, kind)?.val)).collect()
            else {
                continue;
            };
            // Where blocks end depends on the conditions, so it decides only how values are passed.
            given.vals = vals;
            let address = |entity| self.subject.get(entity, kind).addr();
            if lenders.windows(2).all(|w| address(w[0]) + kind.spec().size == address(w[1])) {
                given.passing = Passing::Borrowed(lenders[0]);
            }
        }
    }

    pub fn single_calls(&mut self, dice: &mut Dice) {
        let mut chooser = self.chooser(dice);
        let (shape, alike) = (chooser.shape.clone(), chooser.noise.one_in(2));
        for _ in 0..chooser.noise.pick(&[1, 1, 4, 30, 300]) {
            if alike {
                chooser.shape = shape.clone();
            }
            chooser.links[1] = self.pick_entity(&mut chooser.noise);
            let mut change = chooser.change(chooser.links[1], 0);
            self.borrow_values(&mut change, &mut chooser.noise);
            self.make(&change);
        }
    }

    pub fn spawn_many(&mut self, dice: &mut Dice) {
        let source = Some(self.pick_entity(dice)).filter(|&e| e != INGOT_GLOBALS && dice.one_in(3));
        let count = (dice.rows() * self.scale).max(usize::from(source.is_some()));
        let mut chooser = self.chooser(dice);
        let mut change = chooser.spawn(source, count, 0);
        self.borrow_values(&mut change, &mut chooser.noise);
        self.make(&change);
    }

    /// Destroys a stretch of rows, or rows here and there, with dead and repeated handles mixed in.
    pub(super) fn destroy_many(&mut self, dice: &mut Dice) {
        let mut entities = self.subject.order();
        if dice.one_in(2) {
            entities.drain(..dice.below(entities.len() + 1));
            entities.truncate(dice.rows());
        } else {
            let share = dice.pick(&[1, 10, 32, 62]);
            entities.retain(|_| dice.below(64) < share);
        }
        entities.extend(dice.some(&entities, 3));
        entities.extend(dice.some(&self.reference.model.dead, 2));
        if dice.one_in(2) {
            (1..entities.len()).for_each(|i| entities.swap(i, dice.below(i + 1)));
        }
        self.make(&Change::DestroyMany(entities));
    }

    pub(super) fn bulk_call(&mut self, dice: &mut Dice) {
        let query = self.queries[dice.below(self.queries.len())].clone();
        let mut chooser = self.chooser(dice);
        let mut change = Change::Bulk(query, chooser.bulk_action(false));
        self.borrow_values(&mut change, &mut chooser.noise);
        self.make(&change);
    }

    pub(super) fn reserve_and_spawn(&mut self, dice: &mut Dice) {
        let (count, at_once) = (dice.rows(), dice.one_in(2));
        let mut one = self.chooser(dice).spawn(None, 1, 0);
        let values = one.values_mut();
        values.iter_mut().for_each(|given| *given = given.single(0));
        values.iter_mut().filter(|given| given.kind == Kind::MoveOnly).for_each(|g| g.vals.clear());
        let values = values.to_vec();
        if !self.reference.has_room_for(count) {
            return;
        }
        self.note(format_args!("reserve {count} of {values:?}"));
        self.succeed(|client| {
            let arguments = Arguments::new(client, &values);
            let (values, value_count) = arguments.list();
            named!(ingot_reserve(client.world(), values, value_count, count))
        });
        let before = self.tally.requests;
        if at_once && count > 0 {
            self.make(&Change::Spawn { source: None, values, count, symbol: 0 });
        } else {
            (0..count).for_each(|_| self.make(&one));
        }
        assert!(self.tally.requests == before || !self.listeners.is_empty(), "a spawn allocated");
    }
}
