//! The statistics of archetypes, components, systems and the world.

use std::cell::RefCell;
use std::ffi::{CStr, c_char, c_void};
use std::ptr::{null, null_mut};
use std::rc::Rc;

use ingot_ffi::*;
use serde_json::json;

use crate::scene::{Scene, call, callback, items, ok, value};
use crate::support::{Failure, PoolKind, desc};

type Visit<T> = Option<unsafe extern "C" fn(*mut c_void, *const T)>;
type Lister<T> = unsafe extern "C" fn(*const ingot_world, Visit<T>, *mut c_void) -> ingot_status;

fn collect<T, R>(world: *mut ingot_world, list: Lister<T>, keep: impl Fn(&T) -> R) -> Vec<R> {
    let kept = RefCell::new(Vec::new());
    let push = |stats: &T| kept.borrow_mut().push(keep(stats));
    let (user, visit) = callback(&push);
    ok!(list(world, visit, user));
    kept.into_inner()
}

fn text(name: *const c_char) -> String {
    // SAFETY: Ingot gives C strings.
    unsafe { CStr::from_ptr(name) }.to_string_lossy().into_owned()
}

fn array<'a, T>(items: *const T, count: usize) -> &'a [T] {
    // SAFETY: Ingot gives that many, and they are used within the visit.
    unsafe { std::slice::from_raw_parts(items, count) }
}

/// The systems that are not built in.
fn systems(world: *mut ingot_world) -> Vec<(String, ingot_system_stats)> {
    let mut all = collect(world, ingot_stats_systems, |stats| (text(stats.name), *stats));
    all.retain(|(_, stats)| stats.depth > 0);
    all
}

/// Each system's name, its stage if it has one, and `|` for a sync point.
fn outline(world: *mut ingot_world) -> String {
    let word = |(name, stats): &(String, ingot_system_stats)| {
        let stage = if stats.stage > 0 { stats.stage.to_string() } else { String::new() };
        format!("{name}{stage}{}", if stats.sync_follows { " |" } else { "" })
    };
    systems(world).iter().map(word).collect::<Vec<_>>().join(" ")
}

#[test]
fn an_archetype_tells_its_components_rows_and_bytes() {
    let scene = Scene::new(PoolKind::Absent);
    let position = scene.component(c"Position", 12, 0);
    let stunned = scene.component(c"Stunned", 0, INGOT_ENABLEABLE);
    let team = scene.component(c"Team", 4, INGOT_SHARED);
    scene.spawn_sharing(256, (team, 1), &[position]);
    scene.spawn_sharing(512, (team, 2), &[position]);
    let doomed = scene.spawn(768, &[value(stunned), value(position)]);
    ok!(ingot_destroy_many(scene.world, doomed.as_ptr(), 56));
    ok!(ingot_add(scene.world, INGOT_GLOBALS, position, null()));
    let mut found = collect(scene.world, ingot_stats_archetypes, |stats| {
        let columns = array(stats.columns, stats.column_count).iter();
        let columns: Vec<_> =
            columns.map(|c| (c.component, text(c.name), c.size, c.flags)).collect();
        json!([
            columns,
            stats.entities,
            stats.chunks,
            stats.partitions,
            stats.capacity,
            stats.bytes,
            stats.unused_bytes
        ])
    });
    found.sort_by_key(|archetype| archetype[1].as_u64());
    let (first, row) = (json!([position, "Position", 12, 0]), 12 + 8);
    assert_eq!(
        found,
        [
            json!([
                [first, [stunned, "Stunned", 0, INGOT_ENABLEABLE]],
                712,
                3,
                1,
                768,
                768 * row + 768 / 8,
                56 * row
            ]),
            json!([[first, [team, "Team", 4, INGOT_SHARED]], 768, 3, 2, 768, 768 * row, 0]),
        ]
    );
    assert_eq!((scene.stats().entities, scene.stats().chunks), (712 + 768, 6));
    let expected = json!({
        "columns": [
            {"name": "Position", "size": 12, "shared": false, "enableable": false},
            {"name": "Stunned", "size": 0, "shared": false, "enableable": true},
        ],
        "entities": 712, "chunks": 3, "partitions": 1, "capacity": 768, "bytes": 15456, "unused_bytes": 1120,
    });
    let report = scene.report();
    let reported = items(&report["archetypes"]).filter(|archetype| archetype["entities"] == 712);
    assert_eq!(reported.collect::<Vec<_>>(), [&expected]);
}

#[test]
fn reserved_memory_shows_as_unused_until_it_is_given_back() {
    let scene = Scene::new(PoolKind::Absent);
    let values = [
        value(scene.component(c"Position", 12, 0)),
        value(scene.component(c"Team", 4, INGOT_SHARED)),
    ];
    let list = || collect(scene.world, ingot_stats_archetypes, |stats| *stats);
    ok!(ingot_reserve(scene.world, values.as_ptr(), 2, 1000));
    let [stats] = list()[..] else { panic!("one archetype has memory") };
    assert_eq!(
        [stats.entities, stats.chunks, stats.partitions, stats.bytes - stats.unused_bytes],
        [0; 4]
    );
    assert!(stats.capacity >= 1000);
    ok!(ingot_world_compact(scene.world));
    assert!(list().is_empty());
}

#[test]
fn a_shared_component_counts_each_value_across_archetypes() {
    let scene = Scene::new(PoolKind::Absent);
    let [level, team] = [c"Level", c"Team"].map(|name| scene.component(name, 4, INGOT_SHARED));
    let tag = scene.component(c"Tag", 0, 0);
    scene.spawn_sharing(5, (team, 17), &[]);
    scene.spawn_sharing(300, (team, 34), &[tag]);
    scene.spawn_sharing(400, (team, 17), &[level]);
    scene.spawn_sharing(1, (team, 51), &[level, tag]);
    ok!(ingot_bulk_remove(scene.query(0, &[(level, INGOT_ABSENT)]), tag));
    let found = collect(scene.world, ingot_stats_components, |stats| {
        // SAFETY: each value is a `u32`.
        let read =
            |value: &ingot_value_stats| (unsafe { *value.value.cast::<u32>() }, value.entities);
        let values: Vec<_> = array(stats.values, stats.value_count).iter().map(read).collect();
        json!([
            stats.component,
            text(stats.name),
            stats.entities,
            values,
            stats.added,
            stats.removed
        ])
    });
    assert_eq!(
        found[2..],
        [
            json!([level, "Level", 401, [[0, 401]], 0, 0]),
            json!([team, "Team", 706, [[17, 405], [34, 300], [51, 1]], 0, 0]),
            json!([tag, "Tag", 1, [], 0, 300]),
        ]
    );
    assert_eq!(scene.report()["components"][3]["values"], json!([405, 300, 1]));
}

#[test]
fn each_stage_says_why_it_ends_and_each_serial_system_why_it_is() {
    let scene = Scene::new(PoolKind::Absent);
    let ((a, plain), (b, other)) = (scene.crowd(c"A", 10), scene.crowd(c"B", 10));
    let fused = |name, query| scene.job(name, query, INGOT_FUSE, 0);
    fused(c"a", plain);
    let second = fused(c"b", other);
    fused(c"indexed", scene.query(INGOT_INDEXED, &[(a, INGOT_WRITE)]));
    fused(c"changed", scene.query(0, &[(a, INGOT_WRITE | INGOT_CHANGED)]));
    fused(c"looks", scene.query(0, &[(b, INGOT_READ), (a, INGOT_LOOKUP | INGOT_READ)]));
    fused(c"tangled", scene.query(0, &[(b, INGOT_READ), (a, INGOT_LOOKUP | INGOT_WRITE)]));
    scene.job(c"serial", plain, INGOT_SERIAL, 0);
    scene.run(c"run", 0, |_| ());
    fused(c"last", plain);
    scene.frames(1);
    // Running one system alone must not change what is said of the frame.
    ok!(ingot_system_run(scene.world, second, 0.1));
    assert_eq!(
        outline(scene.world),
        "a1 b1 indexed2 changed3 looks4 tangled5 serial6 | run last7 |"
    );
    let found: Vec<_> =
        systems(scene.world).iter().map(|(_, stats)| (stats.stage_end, stats.serial)).collect();
    assert_eq!(
        found,
        [
            (INGOT_REASON_INDEXED, 0),
            (INGOT_REASON_INDEXED, 0),
            (INGOT_REASON_CHANGED, 0),
            (INGOT_REASON_LOOKUP, 0),
            (INGOT_REASON_SERIAL, 0),
            (INGOT_REASON_NOT_FUSED, INGOT_REASON_LOOKUP),
            (INGOT_REASON_RUN, INGOT_REASON_SERIAL),
            (0, 0),
            (INGOT_REASON_GROUP, 0),
        ]
    );
    let report = scene.report();
    let ends: Vec<_> =
        items(&report["systems"]).filter_map(|system| system["stage_end"].as_str()).collect();
    assert_eq!(ends.join(" "), "indexed indexed changed lookup serial not_fused run group");
}

#[test]
fn a_stage_ends_when_it_is_full() {
    let scene = Scene::new(PoolKind::Absent);
    let (_, query) = scene.crowd(c"A", 1);
    (0..100).for_each(|at| {
        _ = scene.job(&std::ffi::CString::new(format!("s{at}")).unwrap(), query, INGOT_FUSE, 0)
    });
    let first = systems(scene.world)[0].1;
    assert_eq!((first.stage, first.stage_end, first.runs), (1, INGOT_REASON_FULL, 0));
}

#[test]
fn a_system_tells_its_entities_and_the_changes_that_it_caused() {
    let scene = Scene::new(PoolKind::Threads);
    let (alive, mark) =
        (scene.component(c"Alive", 0, INGOT_ENABLEABLE), scene.component(c"Mark", 4, 0));
    scene.spawn(600, &[value(alive)]);
    scene.spawn(400, &[ingot_value { flags: INGOT_START_DISABLED, ..value(alive) }]);
    let settings = ingot_system_desc {
        query: scene.query(0, &[(alive, 0)]),
        flags: INGOT_FUSE,
        grain: 64,
        ..desc()
    };
    let id = scene.job_with(c"mark", settings, move |view| {
        for &entity in array(view.entities, view.count as usize) {
            ok!(ingot_cmd_add(view.commands, entity, mark, null()));
        }
    });
    scene.job(c"look", scene.query(0, &[(alive, INGOT_PRESENT)]), INGOT_FUSE, 0);
    scene.run(c"spawn", INGOT_POST_UPDATE, |world| {
        ok!(ingot_spawn_many(world, null(), 0, 7, null_mut()))
    });
    scene.start();
    scene.frames(1);
    let all = systems(scene.world);
    let found: Vec<_> = all
        .iter()
        .map(|(_, s)| (s.kind, s.group, [s.runs, s.entities, s.rows, s.pieces, s.changes]))
        .collect();
    assert_eq!(
        found,
        [
            (INGOT_KIND_JOB, INGOT_UPDATE, [1, 600, 1000, 16, 600]),
            (INGOT_KIND_JOB, INGOT_UPDATE, [1, 1000, 1000, 16, 0]),
            (INGOT_KIND_RUN, INGOT_POST_UPDATE, [1, 0, 0, 0, 7]),
        ]
    );
    assert!(all[0].1.system == id && all.iter().all(|(_, stats)| stats.time_ns > 0));
}

#[test]
fn a_disabled_group_follows_the_frame_with_a_plan_of_its_own() {
    let scene = Scene::new(PoolKind::Absent);
    let (_, query) = scene.crowd(c"A", 10);
    let group = scene.add(c"fixed", desc());
    for name in [c"x", c"y"] {
        scene.job_with(
            name,
            ingot_system_desc { query, group, flags: INGOT_FUSE, ..desc() },
            |_| (),
        );
    }
    scene.job(c"draw", query, 0, 0);
    ok!(ingot_system_enable(scene.world, group, false));
    ok!(ingot_system_run(scene.world, group, 0.1));
    assert_eq!(outline(scene.world), "draw1 | fixed x2 y2 |");
    let found: Vec<_> =
        systems(scene.world).iter().map(|(_, s)| (s.in_frame, s.depth, s.runs)).collect();
    assert_eq!(found, [(true, 1, 0), (false, 1, 1), (false, 2, 1), (false, 2, 1)]);
}

#[test]
fn systems_are_listed_from_within_a_frame_and_when_their_order_is_bad() {
    let (scene, seen) = (Scene::new(PoolKind::Absent), Rc::new(RefCell::new(Vec::new())));
    let (_, query) = scene.crowd(c"A", 10);
    let (doomed, log) = (scene.job(c"a", query, 0, 0), seen.clone());
    scene.run(c"editor", 0, move |world| {
        log.borrow_mut().push(outline(world));
        ok!(ingot_system_remove(world, doomed));
        log.borrow_mut().push(outline(world));
    });
    scene.job(c"b", query, 0, 0);
    scene.frames(1);
    assert_eq!(*seen.borrow(), ["a1 | editor b2 |", "editor b"]);
    assert_eq!(outline(scene.world), "editor b1 |");
    let after = [c"nobody".as_ptr(), null()];
    scene.add(c"lost", ingot_system_desc { after: after.as_ptr(), ..desc() });
    assert_eq!(outline(scene.world), "editor b lost");
    scene.host.errors.assert_none();
}

#[test]
fn bytes_by_purpose_add_up_to_what_the_allocator_gave() {
    let scene = Scene::new(PoolKind::Threads);
    let ((position, query), mut snapshot) = (scene.crowd(c"Position", 5000), null_mut());
    scene.job_with(c"emit", ingot_system_desc { query, ..desc() }, move |view| {
        ok!(ingot_cmd_spawn(view.commands, &value(position), 1, null_mut()));
    });
    scene.start();
    scene.frames(3);
    ok!(ingot_snapshot_new(scene.world, &mut snapshot));
    ok!(ingot_snapshot_capture(snapshot));
    let s = scene.stats();
    let expected = json!({
        "columns": s.column_bytes, "index": s.index_bytes, "structure": s.structure_bytes, "queries": s.query_bytes,
        "commands": s.command_bytes, "schedule": s.schedule_bytes, "snapshots": s.snapshot_bytes,
        "trace": s.trace_bytes, "other": s.other_bytes, "total": s.bytes,
    });
    let parts: Vec<_> =
        expected.as_object().unwrap().values().map(|bytes| bytes.as_u64().unwrap()).collect();
    assert!(!parts.contains(&0), "{expected}");
    assert_eq!(
        (parts.iter().sum::<u64>(), s.bytes),
        (2 * s.bytes, scene.host.allocator.live_bytes() as u64)
    );
    assert_eq!(scene.report()["world"]["bytes"], expected);
    assert_eq!((s.frames, s.sync_points, s.workers, scene.stats().bytes), (3, 1, 4, s.bytes));
}

#[test]
fn a_pool_that_never_helps_leaves_all_workers_but_one_unused() {
    for pool in [PoolKind::Absent, PoolKind::Never] {
        let scene = Scene::new(pool);
        scene.job(c"move", scene.crowd(c"Position", 5000).1, 0, 1000);
        scene.start();
        scene.frames(2);
        let stats = scene.stats();
        let busy_workers =
            stats.busy_ns as f64 / stats.available_ns as f64 * f64::from(pool.helpers() + 1);
        assert!((0.99..=1.0).contains(&busy_workers), "{busy_workers} under {pool:?}");
        ok!(ingot_trace_clear(scene.world));
        assert_eq!((scene.stats().busy_ns, scene.stats().available_ns), (0, 0));
    }
}

#[test]
fn looking_stamps_nothing() {
    let scene = Scene::new(PoolKind::Absent);
    let (position, _) = scene.crowd(c"Position", 1000);
    scene.spawn_sharing(10, (scene.component(c"Team", 4, INGOT_SHARED), 1), &[position]);
    let watcher = scene.query(0, &[(position, INGOT_READ | INGOT_CHANGED)]);
    scene.job(c"watch", watcher, 0, 0);
    scene.start();
    scene.frames(1);
    assert_eq!(systems(scene.world)[0].1.entities, 1010);
    collect(scene.world, ingot_stats_archetypes, |_| ());
    collect(scene.world, ingot_stats_components, |_| ());
    crate::scene::WRITERS.iter().for_each(|&writer| _ = scene.text(writer));
    scene.frames(1);
    assert_eq!(systems(scene.world)[0].1.entities, 0);
}

#[test]
fn a_listing_is_refused_whole_and_its_visitor_cannot_change_the_world() {
    fn check<T>(list: Lister<T>) {
        let scene = Scene::new(PoolKind::Absent);
        let (position, query) = scene.crowd(c"Position", 10);
        scene.spawn_sharing(10, (scene.component(c"Team", 4, INGOT_SHARED), 1), &[position]);
        let (world, system) = (scene.world, scene.job(c"move", query, 0, 0));
        let meddle =
            |_: &T| [call!(ingot_system_remove(world, system)), call!(ingot_bulk_destroy(query))];
        assert_eq!(collect(world, list, meddle).pop(), Some([INGOT_BUSY; 2]));
        assert_eq!(call!(list(world, None, null_mut())), INGOT_INVALID_ARGUMENT);
        scene.host.allocator.fail(Failure::From(0));
        let never = |_: &T| scene.host.allocator.faults.add("a failed listing visited".into());
        let (user, visit) = callback(&never);
        assert_eq!(call!(list(world, visit, user)), INGOT_OUT_OF_MEMORY);
    }
    check(ingot_stats_archetypes);
    check(ingot_stats_components);
    check(ingot_stats_systems);
}
