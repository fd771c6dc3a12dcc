//! Each rule of advice, with a scene that triggers it and near misses that must not.

use std::ptr::{null, null_mut};

use ingot_ffi::*;

use crate::scene::{Scene, items, ok, value};
use crate::support::{PoolKind, desc};

/// Each piece of advice, as its rule, its subject and its evidence.
fn advice(scene: &Scene) -> Vec<[String; 3]> {
    let report = scene.report();
    assert!(items(&report["advice"]).all(|advice| advice["cure"].as_str().unwrap().ends_with('.')));
    let parts = |advice: &serde_json::Value| {
        ["rule", "subject", "evidence"].map(|key| advice[key].as_str().unwrap().to_owned())
    };
    items(&report["advice"]).map(parts).collect()
}

#[track_caller]
fn assert_advises(scene: Scene, rule: &str, subject: &str, evidence: &str) {
    let found = advice(&scene);
    assert!(
        matches!(&found[..], [[r, s, e]] if r == rule && s == subject && e.contains(evidence)),
        "{found:?}"
    );
}

#[track_caller]
fn assert_silent(scene: Scene) {
    assert_eq!(advice(&scene), [[""; 3]; 0]);
}

#[test]
fn a_shared_component_with_nearly_as_many_values_as_entities() {
    let scene = |values: u32, entities_each| {
        let scene = Scene::new(PoolKind::Absent);
        let tint = scene.component(c"Tint", 4, INGOT_SHARED);
        (0..values).for_each(|at| scene.spawn_sharing(entities_each, (tint, at), &[]));
        scene.spawn_sharing(20, (tint, 0), &[]);
        scene
    };
    assert_advises(
        scene(200, 1),
        "many-shared-values",
        "Tint",
        "220 entities have 200 different values",
    );
    assert_silent(scene(200, 20));
    assert_silent(scene(25, 1));
}

#[test]
fn a_component_that_comes_and_goes() {
    // Of `holders`, 50 lose the component in each frame that is `due`, and get it back in the next.
    let scene = |holders: usize, due: fn(usize) -> bool| {
        let scene = Scene::new(PoolKind::Absent);
        let burning = scene.component(c"Burning", 4, 0);
        let entities = scene.spawn(holders, &[value(burning)]);
        scene.start();
        for frame in 0..64 {
            for &entity in &entities[..50] {
                if due(frame) {
                    ok!(ingot_remove(scene.world, entity, burning));
                } else {
                    ok!(ingot_add(scene.world, entity, burning, null()));
                }
            }
            scene.frames(1);
        }
        scene
    };
    let evidence = "In 64 traced frames it was added in 16 and removed in 16, from 800 entities";
    assert_advises(scene(50, |frame| frame % 4 == 0), "comes-and-goes", "Burning", evidence);
    assert_silent(scene(50, |frame| frame >= 3 && frame != 5));
    assert_silent(scene(50, |frame| frame % 16 == 0));
    assert_silent(scene(10_000, |frame| frame % 4 == 0));
}

#[test]
fn a_component_that_is_only_ever_removed_does_not_come_and_go() {
    let scene = Scene::new(PoolKind::Absent);
    let fresh = scene.component(c"Fresh", 0, 0);
    let query = scene.query(0, &[(fresh, 0)]);
    scene.start();
    for _ in 0..64 {
        scene.spawn(50, &[value(fresh)]);
        ok!(ingot_bulk_remove(query, fresh));
        scene.frames(1);
    }
    assert_silent(scene);
}

#[test]
fn an_enableable_component_that_never_toggles() {
    let scene = |entities, frames, toggles: &[bool]| {
        let scene = Scene::new(PoolKind::Absent);
        let visible = scene.component(c"Visible", 4, INGOT_ENABLEABLE);
        let made = scene.spawn(entities, &[value(visible)]);
        toggles
            .iter()
            .for_each(|&enabled| ok!(ingot_enable(scene.world, made[0], visible, enabled)));
        scene.frames(frames);
        scene
    };
    assert_advises(
        scene(100, 40, &[true]),
        "never-toggled",
        "Visible",
        "100 entities have it, but in 40 frames",
    );
    assert_silent(scene(100, 40, &[false, true]));
    assert_silent(scene(100, 3, &[]));
    assert_silent(scene(0, 40, &[]));
}

#[test]
fn a_large_component_in_a_hot_sweep() {
    let scene = |size, entities, flags| {
        let scene = Scene::new(PoolKind::Absent);
        let brain = scene.component(c"Brain", size, 0);
        scene.spawn(entities, &[value(brain)]);
        scene.job(c"think", scene.query(0, &[(brain, flags)]), 0, 0);
        scene.start();
        scene.frames(3);
        scene
    };
    let evidence = r#"512 bytes, and the system "think" sweeps 4000 of them: 2000 KiB"#;
    assert_advises(scene(512, 4000, INGOT_READ), "large-in-sweep", "Brain", evidence);
    assert_silent(scene(64, 32_000, INGOT_READ));
    assert_silent(scene(512, 100, INGOT_READ));
    assert_silent(scene(512, 4000, 0));
    assert_silent(scene(512, 4000, INGOT_READ | INGOT_LOOKUP));
}

#[test]
fn a_run_system_that_splits_a_stage_or_adds_a_sync_point() {
    // A letter is a job, `r` and `s` are `run` systems, and those after `/` are in the next group.
    let scene = |plan: &str, flags| {
        let scene = Scene::new(PoolKind::Absent);
        let (_, query) = scene.crowd(c"Position", 10);
        for (group, names) in (INGOT_UPDATE..).zip(plan.split('/')) {
            for letter in names.bytes() {
                let name = std::ffi::CString::new([letter]).unwrap();
                if b"rs".contains(&letter) {
                    scene.run(&name, group, |_| ());
                } else {
                    scene.job_with(
                        &name,
                        ingot_system_desc { query, group, flags, ..desc() },
                        |_| (),
                    );
                }
            }
        }
        scene.frames(1);
        scene
    };
    let split = r#""b" and "c", so it adds a sync point and keeps them out of one stage."#;
    assert_advises(scene("abrc", INGOT_FUSE), "extra-sync-point", "r", split);
    assert_advises(
        scene("arsb", 0),
        "extra-sync-point",
        "r",
        r#""a" and "b", so it adds a sync point."#,
    );
    assert_eq!(scene("arb", 0).stats().sync_points, 1 + scene("rab", 0).stats().sync_points);
    for plan in ["rab", "abr", "ar/b", "a/rb", "rabs"] {
        assert_silent(scene(plan, INGOT_FUSE));
    }
}

#[test]
fn a_system_that_sweeps_a_singleton() {
    let scene = |matching: u32, is_singleton: bool, holders: usize| {
        let scene = Scene::new(PoolKind::Absent);
        let (velocity, gravity) =
            (scene.crowd(c"Velocity", 10).0, scene.crowd(c"Gravity", holders).0);
        if is_singleton {
            ok!(ingot_add(scene.world, INGOT_GLOBALS, gravity, null()));
        }
        let terms = [(velocity, INGOT_WRITE), (gravity, INGOT_READ | matching)];
        scene.job(c"fall", scene.query(0, &terms), 0, 0);
        scene.frames(1);
        scene
    };
    for matching in [INGOT_ALL, INGOT_PRESENT] {
        assert_advises(scene(matching, true, 0), "sweeps-singleton", "Gravity", r#""fall""#);
    }
    assert_silent(scene(INGOT_LOOKUP, true, 0));
    assert_silent(scene(INGOT_OPTIONAL, true, 0));
    assert_silent(scene(INGOT_ALL, true, 1));
    assert_silent(scene(INGOT_ALL, false, 0));
}

#[test]
fn a_system_with_too_few_pieces_for_its_workers() {
    let scene = |pool, flags, grain, cost| {
        let scene = Scene::new(pool);
        let settings =
            ingot_system_desc { query: scene.crowd(c"Path", 1024).1, flags, grain, ..desc() };
        scene.job_with(c"find", settings, scene.work(cost));
        scene.start();
        scene.frames(3);
        scene
    };
    let evidence =
        "4 workers, but the number of pieces is 2, for 1024 rows. The longest took 512 µs";
    assert_advises(scene(PoolKind::Never, 0, 512, 1000), "too-few-pieces", "find", evidence);
    assert_silent(scene(PoolKind::Never, 0, 256, 1000));
    assert_silent(scene(PoolKind::Never, 0, 512, 10));
    assert_silent(scene(PoolKind::Never, INGOT_SERIAL, 512, 1000));
    assert_silent(scene(PoolKind::Absent, 0, 1024, 1000));
}

#[test]
fn a_job_is_judged_by_its_last_launch() {
    let scene = |rows, grains: &[usize]| {
        let scene = Scene::new(PoolKind::Never);
        let ((_, query), work) = (scene.crowd(c"Path", rows), scene.work(10_000));
        scene.start();
        for &grain in grains {
            ok!(ingot_each_async(
                &ingot_job_desc { grain, ..Scene::job_desc(c"find", query, &work) },
                null_mut()
            ));
        }
        ok!(ingot_sync(scene.world));
        scene
    };
    assert_advises(scene(1024, &[64, 1024, 1024]), "too-few-pieces", "find", "pieces is 1,");
    assert_silent(scene(1024, &[1024, 64]));
    // No grain could cut these any finer.
    assert_silent(scene(100, &[64]));
}
