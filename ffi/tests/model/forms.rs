//! Every form of change, one at a time, on a world whose chunks are full. Random scripts come to
//! some of these too seldom to be relied on.

use std::cell::RefCell;
use std::collections::BTreeSet;

use crate::memory::{assert_starved, count_failures};
use crate::sim::change::{Action, Change, Given, SYMBOL};
use crate::sim::dice::Dice;
use crate::sim::kinds::Kind;
use crate::sim::query::Query;
use crate::sim::{Conditions, Sim};
use crate::support::Failure;

/// Each change that concerns `kind`, and whether to record it. `has` has the component, and
/// `lacks` does not.
fn changes_of(kind: Kind, has: u64, lacks: u64, all: &Query) -> Vec<(Change, bool)> {
    let given = || Given::new(kind, Some(kind.val(9, has)));
    let spawn =
        |source, count| Change::Spawn { source, values: vec![given()], count, symbol: SYMBOL };
    let bulk = |action| Change::Bulk(all.clone(), action);
    let switched_off = Given { disabled: true, ..Given::new(Kind::Flag, None) };
    let recordable = [
        spawn(None, 1),
        spawn(Some(lacks), 1),
        Change::One(lacks, Action::Add(given())),
        Change::One(lacks, Action::Edit(vec![given()], vec![Kind::Byte])),
        Change::One(has, Action::Set(given())),
        Change::One(has, Action::Remove(kind)),
        Change::One(has, Action::Enable(Kind::Flag, false)),
        Change::One(has, Action::Edit(vec![switched_off], vec![])),
        Change::One(has, Action::Patch(lacks)),
        Change::One(has, Action::Destroy),
        Change::Send(given()),
        bulk(Action::Add(given())),
        bulk(Action::Remove(kind)),
        bulk(Action::Destroy),
    ];
    let others = [
        spawn(None, 150),
        spawn(Some(has), 150),
        bulk(Action::Set(given())),
        bulk(Action::Enable(Kind::Flag, false)),
    ];
    let both = recordable.into_iter().flat_map(|change| [(change.clone(), false), (change, true)]);
    both.chain(others.map(|change| (change, false))).collect()
}

/// A world with no memory to spare, and the changes to try on it.
fn scene(kind: Kind) -> (Sim, Vec<(Change, bool)>) {
    // Zeros make every choice the plainest, so the queries match everything.
    let mut sim = Sim::new(&[0; 64], Conditions::default());
    sim.palette = vec![kind, Kind::Flag, Kind::Byte];
    for (kinds, count) in [([kind, Kind::Flag], 64), ([Kind::Byte, Kind::Flag], 66)] {
        let values = kinds.map(|kind| Given::new(kind, None)).to_vec();
        sim.make(&Change::Spawn { source: None, values, count, symbol: 0 });
    }
    sim.compact(&mut Dice::seeded(0));
    let find = |has| sim.subject.order().into_iter().find(|&e| sim.subject.has(e, kind) == has);
    let [has, lacks] = [true, false].map(|has| find(has).expect("both were spawned"));
    let changes = changes_of(kind, has, lacks, &sim.queries[0]);
    (sim, changes)
}

/// Each kind of component that is tried, with the number of each form.
fn forms() -> impl Iterator<Item = (Kind, usize)> {
    let kinds = [Kind::Linked, Kind::SelfPointing, Kind::SharedOwning, Kind::SharedBag].into_iter();
    kinds.flat_map(|kind| (0..scene(kind).1.len()).map(move |form| (kind, form)))
}

fn make_or_record(sim: &mut Sim, (change, recorded): &(Change, bool)) {
    if *recorded {
        sim.record(0, change.clone());
        sim.play(0);
    } else {
        sim.make(change);
    }
    sim.verify();
}

#[test]
fn every_form_of_change_stamps_what_it_changed_and_nothing_elsewhere() {
    for (kind, form) in forms() {
        let (mut sim, changes) = scene(kind);
        sim.watch_everything();
        sim.run_watchers();
        make_or_record(&mut sim, &changes[form]);
        sim.run_watchers();
    }
}

#[test]
fn every_allocation_of_every_form_of_change_fails_in_turn() {
    let starved = RefCell::new(BTreeSet::new());
    for (kind, form) in forms() {
        count_failures(|failure| {
            let (mut sim, changes) = scene(kind);
            let before = sim.tally.requests;
            sim.plan_failure(failure);
            make_or_record(&mut sim, &changes[form]);
            starved.borrow_mut().extend(&sim.tally.starved);
            let requests = sim.tally.requests - before;
            matches!(failure, Failure::Once(at) | Failure::From(at) if at < requests)
        });
    }
    let functions = "spawn spawn_many instantiate add remove edit set bulk_add bulk_remove bulk_set \
                     cmd_spawn cmd_instantiate cmd_destroy cmd_add cmd_remove cmd_edit cmd_set \
                     cmd_patch cmd_enable cmd_send cmd_bulk_add cmd_bulk_remove cmd_bulk_destroy \
                     commands_playback";
    assert_starved(&starved.take(), functions);
}
