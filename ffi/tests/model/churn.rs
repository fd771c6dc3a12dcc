//! A game that runs for long keeps its size: entities, shared values, queries, jobs and snapshots
//! come and go for many frames, and the memory that the world holds stays flat.

use std::ffi::c_void;
use std::ptr;

use ingot_ffi::*;

use crate::script::scaled;
use crate::sim::change::{Action, Change, Given, SYMBOL, Symbols};
use crate::sim::client::Client;
use crate::sim::dice::{Dice, mix};
use crate::sim::kinds::Kind;
use crate::support::{PoolKind, desc};

const POPULATION: u64 = 600;
const PALETTE: [Kind; 4] = [Kind::Vector, Kind::Flag, Kind::SelfPointing, Kind::SharedOwning];

/// Destroys one row in sixteen, by a rule that moves with time.
unsafe extern "C" fn reap(_: *mut c_void, view: *const ingot_view) {
    // SAFETY: the world passes a view, which has `count` entities.
    let (view, entities) =
        unsafe { (&*view, std::slice::from_raw_parts((*view).entities, (*view).count as usize)) };
    for &entity in entities {
        if Dice::seeded(mix(mix(0, entity), view.dt.to_bits().into())).one_in(16) {
            c!(ingot_cmd_destroy(view.commands, entity));
        }
    }
}

unsafe extern "C" fn look(_: *mut c_void, _: *const ingot_view) {}

/// Fills the world up again, half at once and half through commands, with new shared values.
fn respawn(client: &Client, buffer: *mut ingot_commands, frame: u64, dice: &mut Dice) {
    for i in c!(ingot_entity_count(client.world()))..POPULATION {
        let given = |kind: Kind| Given::new(kind, (!kind.is_tag()).then(|| kind.val(1, frame / 4)));
        let values = dice.some(&PALETTE, 4).into_iter().map(given).collect();
        let spawn = Change::Spawn { source: None, values, count: 1, symbol: SYMBOL };
        let outcome = match i % 2 {
            0 => client.make(&spawn, &mut vec![]),
            _ => client.record(buffer, &spawn, &mut Symbols::default()),
        };
        assert_eq!(outcome.1, INGOT_OK);
    }
    ok!(ingot_commands_playback(buffer, ptr::null_mut()));
    ok!(ingot_commands_reset(buffer));
    let remove = Change::One(dice.pick(&client.order()), Action::Remove(dice.pick(&PALETTE)));
    assert_eq!(client.make(&remove, &mut vec![]).1, INGOT_OK);
}

/// Makes a query, filters it on a value that is new, runs a job on it and frees it.
fn use_a_query_once(client: &Client, frame: u64) {
    let kind = Kind::SharedOwning;
    let (term, mut query) =
        (ingot_term { component: client.id(kind), flags: INGOT_READ }, ptr::null_mut());
    let query_desc = ingot_query_desc { terms: &term, term_count: 1, ..desc() };
    ok!(ingot_query_new(client.world(), &query_desc, &mut query));
    let mut value = client.ledger(kind).expect("it owns").values([(1, frame / 2)]);
    ok!(ingot_query_filter(query, term.component, value.as_ptr()));
    ok!(ingot_each_async(&ingot_job_desc { query, r#fn: Some(look), ..desc() }, ptr::null_mut()));
    c!(ingot_query_free(query));
    ok!(ingot_sync(client.world()));
}

#[test]
fn churn_leaves_memory_flat() {
    let frames = u64::from(scaled(2500).max(1000));
    let client = Client::plain(PoolKind::InWait);
    let (world, dice) = (client.world(), &mut Dice::seeded(1));
    let (mut query, mut buffer, mut ring) =
        (ptr::null_mut(), ptr::null_mut(), [ptr::null_mut(); 4]);
    ok!(ingot_query_new(world, &desc(), &mut query));
    let reaper = ingot_system_desc { name: c"reap".as_ptr(), query, r#fn: Some(reap), ..desc() };
    ok!(ingot_system_add(world, &reaper, ptr::null_mut()));
    ok!(ingot_commands_new(world, &mut buffer));
    for snapshot in &mut ring {
        ok!(ingot_snapshot_new(world, snapshot));
    }
    let mut warm = 0;
    for frame in 0..frames {
        ok!(ingot_update(world, frame as f32));
        respawn(&client, buffer, frame, dice);
        use_a_query_once(&client, frame);
        ok!(ingot_snapshot_capture(ring[frame as usize % ring.len()]));
        if frame > 4 && dice.one_in(10) {
            ok!(ingot_snapshot_restore(dice.pick(&ring)));
        }
        if frame == 500 {
            warm = client.host.allocator.peak_bytes();
        }
    }
    client.host.validate();
    client.host.errors.assert_none();
    // Pools keep the most that they ever held, and chance sets a new record now and then.
    let peak = client.host.allocator.peak_bytes();
    println!("{warm} bytes at most after 500 frames, {peak} after {frames}");
    assert!(peak <= warm + warm / 4, "memory grew from {warm} to {peak} bytes");
}
