//! The steps that change entities at once: one, many, or all that match a query.

use ingot_ffi::*;

use super::Sim;
use super::calls::Arguments;
use super::change::{Action, Change, Given, Passing};
use super::choose::Chooser;
use super::dice::Dice;
use super::kinds::Kind;
use super::lists::Source;

impl Sim {
    pub(super) fn chooser<'a>(&self, dice: &mut Dice<'a>) -> Chooser<'a> {
        let palette = self.palette.clone();
        let mut links = vec![0, self.pick_entity(dice), self.pick_entity(dice)];
        if palette.iter().any(|kind| kind.is_relation()) {
            let more = &mut Dice::seeded(dice.seed());
            links.extend((0..more.pick(&[1, 8])).map(|_| self.pick_entity(more)));
        }
        Chooser { noise: Dice::seeded(dice.seed()), shape: dice.clone(), palette, links }
    }

    /// Makes a change in the subject and in the reference, and returns what it spawned.
    pub fn make(&mut self, change: &Change) -> Vec<ingot_entity> {
        self.note(format_args!("{change:x?}"));
        self.note_bulk_order(change);
        let (mut spawned, places) = (vec![], self.places_of_locals(change));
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
        // Only a listener's commands can remove a value and add it again within one call.
        for (before, after) in places.into_iter().zip(self.places_of_locals(change)) {
            let stayed = before == after || before == 0 || after == 0;
            assert!(stayed || !self.listeners.is_empty(), "a local value moved");
        }
        made.unwrap_or_default()
    }

    fn places_of_locals(&self, change: &Change) -> Vec<usize> {
        let Change::One(entity, ref action) = *change else { return vec![] };
        let locals = action.overwrites().into_iter().filter(|kind| kind.is_local());
        locals.map(|kind| self.subject.get(entity, kind).addr()).collect()
    }

    /// Tells the reference in which order a bulk change that comes next will link its sources.
    pub(super) fn note_bulk_order(&mut self, change: &Change) {
        if let Change::Bulk(query, action) = change
            && action.links()
        {
            self.reference.bulk_order = self.in_order(query, &self.subject.order());
        }
    }

    /// Now and then, has a value be a pointer into the subject: to one entity's, or to a stretch
    /// of a column.
    pub(super) fn borrow_values(&self, change: &mut Change, dice: &mut Dice) {
        let target = if let Change::One(entity, _) = *change { entity } else { 0 };
        if let Change::One(_, Action::Splice(splice)) = change
            && dice.one_in(3)
        {
            let lender = if dice.one_in(3) { self.pick_entity(dice) } else { target };
            let row = self.reference.model.rows.get(&lender);
            if let Some(items @ [_, ..]) = row.map(|row| row.items(splice.kind)) {
                let start = dice.below(items.len());
                splice.items =
                    items[start..].iter().copied().take(dice.pick(&[1, 3, 50])).collect();
                splice.source = Source::List(lender, start);
            }
        }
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
            if kind.is_list() {
                if let [lender] = *lenders {
                    given.lent_items = Some(model.rows[&lender].items(kind).to_vec());
                    given.passing = Passing::Borrowed(lender);
                }
                continue;
            }
            let Some(vals) = lenders.iter().map(|&e| Some(model.cell(e, kind)?.val)).collect()
            else {
                continue;
            };
            // Where blocks end depends on the conditions, so it decides only how values are passed.
            given.vals = vals;
            let address = |entity| self.subject.get(entity, kind).addr();
            // Blocks of two partitions may touch by chance, and are no array for that.
            let follows = |w: &[ingot_entity]| {
                model.rows[&w[0]].partition() == model.rows[&w[1]].partition()
                    && address(w[0]) + kind.spec().size == address(w[1])
            };
            if lenders.windows(2).all(follows) {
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
        let tree = source.map_or(vec![], |source| self.reference.model.tree(source));
        let count = (dice.rows() * self.scale / tree.len().isqrt().max(1)).max(tree.len().min(1));
        let mut chooser = self.chooser(dice);
        let mut change = chooser.spawn(source, count, 0);
        self.borrow_values(&mut change, &mut chooser.noise);
        // With one call for each, as the twin gets, a copy under its own source would be copied too.
        if let Change::Spawn { values, count: 2.., .. } = &mut change {
            let inside = |given: &Given| given.vals.iter().any(|val| tree.contains(&val.link));
            values.retain(|given| given.kind != Kind::Parent || !inside(given));
        }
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
        let recordable = matches!(&change, Change::Bulk(_, add @ Action::Add(_)) if add.links());
        if recordable && chooser.noise.one_in(2) {
            return self.record_and_play(&change);
        }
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
        let is_dead = |target| !self.reference.model.rows.contains_key(&target);
        let orphaned =
            values.iter().any(|given| given.kind.cascades() && is_dead(given.val().link));
        if orphaned || !self.reference.has_room_for(count) {
            return;
        }
        self.note(format_args!("reserve {count} of {values:?}"));
        self.succeed(|client| {
            let arguments = Arguments::new(client, &values);
            let (values, value_count) = arguments.list();
            named!(ingot_reserve(client.world(), values, value_count, count))
        });
        // List items, local values and links lie outside the rows, and are not reserved.
        let outside = values.iter().any(|given| given.kind.storage() != 0);
        let (before, may_allocate) = (self.tally.requests, outside || !self.listeners.is_empty());
        if at_once && count > 0 {
            self.make(&Change::Spawn { source: None, values, count, symbol: 0 });
        } else {
            (0..count).for_each(|_| _ = self.make(&one));
        }
        assert!(self.tally.requests == before || may_allocate, "a spawn allocated");
    }
}
