//! The steps that capture and restore, with a ring of snapshots.

use std::ptr;

use ingot_ffi::*;

use super::dice::Dice;
use super::kinds::Kind;
use super::model::Model;
use super::{ENTITY_STEPS, Fingerprint, Sim};

const RING: usize = 4;

pub struct Snapshot {
    raw: *mut ingot_snapshot,
    twins: *mut ingot_snapshot,
    holds: Option<(Model, Fingerprint)>,
}

impl Sim {
    pub(super) fn use_snapshot(&mut self, dice: &mut Dice) {
        let index = dice.below(RING).min(self.snapshots.len());
        if index == self.snapshots.len() {
            self.add_snapshot();
        }
        match dice.below(8) {
            7 => self.free_snapshot(index),
            3.. if self.snapshots[index].holds.is_some() => {
                if !dice.one_in(4) {
                    self.play_all();
                }
                self.restore(index);
            }
            _ => self.capture(index),
        }
    }

    /// Captures, changes the entities in every way, and restores: to no effect, if all is well.
    pub fn run_ahead_and_back(&mut self, dice: &mut Dice) {
        if self.has_unplayed_commands() {
            return;
        }
        let index = self.snapshots.len();
        self.add_snapshot();
        self.capture(index);
        if self.snapshots[index].holds.is_some() {
            // With other components too, for archetypes that the script itself never makes.
            let palette = self.palette.clone();
            self.palette.extend(dice.pick_where(&Kind::ALL, |kind| !palette.contains(&kind)));
            for _ in 0..dice.below(12) {
                self.take(dice.pick(&ENTITY_STEPS), &mut Dice::seeded(dice.seed()));
            }
            self.palette = palette;
            self.restore(index);
        }
        self.free_snapshot(index);
    }

    fn add_snapshot(&mut self) {
        let (mut raw, mut twins) = (ptr::null_mut(), ptr::null_mut());
        self.succeed(|client| named!(ingot_snapshot_new(client.world(), &mut raw)));
        ok!(ingot_snapshot_new(self.reference.twin.world(), &mut twins));
        self.snapshots.push(Snapshot { raw, twins, holds: None });
    }

    fn free_snapshot(&mut self, index: usize) {
        self.note(format_args!("free snapshot {index}"));
        let snapshot = self.snapshots.remove(index);
        c!(ingot_snapshot_free(snapshot.raw));
        c!(ingot_snapshot_free(snapshot.twins));
    }

    fn capture(&mut self, index: usize) {
        self.note(format_args!("capture {index}"));
        let raw = self.snapshots[index].raw;
        let outcome = self.call(|_| named!(ingot_snapshot_capture(raw)));
        if self.reference.model.rows.values().any(|row| row[Kind::MoveOnly].is_some()) {
            return self.expect(outcome, INGOT_NOT_COPYABLE);
        }
        self.expect(outcome, INGOT_OK);
        self.snapshots[index].holds = Some((self.reference.model.clone(), self.fingerprint()));
        ok!(ingot_snapshot_capture(self.snapshots[index].twins));
    }

    fn restore(&mut self, index: usize) {
        self.note(format_args!("restore {index}"));
        let raw = self.snapshots[index].raw;
        let outcome = self.call(|_| named!(ingot_snapshot_restore(raw)));
        if self.has_unplayed_commands() {
            return self.expect(outcome, INGOT_BUSY);
        }
        self.expect(outcome, INGOT_OK);
        ok!(ingot_snapshot_restore(self.snapshots[index].twins));
        let (model, fingerprint) = self.snapshots[index].holds.clone().expect("it was captured");
        let discarded = std::mem::replace(&mut self.reference.model, model);
        let gone = |entity: &u64| !self.reference.model.rows.contains_key(entity);
        discarded.rows.into_keys().filter(gone).for_each(|entity| self.verify_dead(entity));
        self.queries.iter_mut().chain(&mut self.watchers).for_each(|query| query.last_run = None);
        if self.fingerprint() != fingerprint {
            self.verify();
            panic!("the restore gave the right entities in another order");
        }
    }
}
