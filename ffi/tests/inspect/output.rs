//! What all three outputs share: names stay text, and failures stop them cleanly.

use std::ptr::{null, null_mut};

use ingot_ffi::*;

use crate::scene::{HOSTILE_NAMES, Scene, Span, WRITERS, call, items, strings};
use crate::support::{Failure, PoolKind};

#[test]
fn hostile_names_stay_text_in_the_trace_and_the_report() {
    let (scene, expected) = (Scene::hostile(), HOSTILE_NAMES.map(|(_, text)| text));
    let (report, spans) = (scene.report(), Span::all(&scene.trace()));
    assert_eq!(strings(&report["components"], "name")[2..], expected);
    assert_eq!(strings(&report["systems"], "name")[2..8], expected);
    assert_eq!(strings(&report["advice"], "subject"), expected);
    let columns: Vec<_> =
        items(&report["archetypes"]).map(|archetype| &archetype["columns"][0]["name"]).collect();
    assert!(
        columns.len() == expected.len()
            && expected.iter().all(|name| columns.iter().any(|own| *own == name))
    );
    assert!(expected.iter().all(|name| spans.iter().any(|span| span.name == *name)));
}

#[test]
fn the_page_holds_the_json_report_and_no_markup_from_it() {
    let scene = Scene::hostile();
    let (json, page) = (scene.text(ingot_report_json), scene.text(ingot_report_html));
    let escaped = json.replace('<', r"\u003c").replace('>', r"\u003e").replace('&', r"\u0026");
    assert!(
        page.starts_with("<!doctype html>") && page.ends_with(&format!("{escaped}</script>\n"))
    );
    assert!(!page.contains("http:") && !page.contains("https:"));
}

#[test]
fn markup_is_escaped_only_in_the_page() {
    let scene = Scene::hostile();
    for text in [scene.text(ingot_report_json), scene.text(ingot_trace_write)] {
        assert!(text.contains("</script>") && !text.contains(r"\u003c"));
    }
}

#[test]
fn an_empty_world_has_a_trace_and_a_report() {
    let scene = Scene::new(PoolKind::Absent);
    let report = scene.report();
    assert!(Span::all(&scene.trace()).is_empty() && Span::all(&report["timeline"]).is_empty());
    assert_eq!(items(&report["archetypes"]).chain(items(&report["advice"])).count(), 0);
    assert_eq!(
        strings(&report["systems"], "name"),
        ["ingot.pre_update", "ingot.update", "ingot.post_update"]
    );
}

#[test]
fn a_write_that_fails_is_the_last_and_fails_the_call() {
    let scene = Scene::hostile();
    let bytes = scene.host.allocator.live_bytes();
    for writer in WRITERS {
        let mut whole = 0;
        scene.write(writer, |bytes| {
            whole += 1;
            !bytes.is_empty()
        });
        assert!(whole > 2);
        for failing in [1, 2, whole] {
            let mut calls = 0;
            let status = scene.write(writer, |_| {
                calls += 1;
                calls < failing
            });
            assert_eq!((status, calls), (INGOT_WRITE_FAILED, failing));
            assert!(scene.host.errors.take_one(status).contains("write callback"));
        }
        assert_eq!(call!(writer(scene.world, None, null_mut())), INGOT_INVALID_ARGUMENT);
        scene.host.errors.take_one(INGOT_INVALID_ARGUMENT);
    }
    assert_eq!(scene.host.allocator.live_bytes(), bytes);
}

#[test]
fn a_report_that_runs_out_of_memory_has_written_nothing() {
    let scene = Scene::hostile();
    let (whole, bytes) = (scene.report(), scene.host.allocator.live_bytes());
    for granted in 0.. {
        scene.host.allocator.fail(Failure::From(granted));
        let mut wrote = false;
        let status = scene.write(ingot_report_html, |_| {
            wrote = true;
            true
        });
        assert_eq!(scene.host.allocator.live_bytes(), bytes);
        if status == INGOT_OK {
            assert!(granted > 0 && scene.host.errors.take().len() as u64 == granted);
            break;
        }
        assert_eq!((status, wrote), (INGOT_OUT_OF_MEMORY, false));
    }
    scene.host.allocator.fail(Failure::Never);
    assert_eq!(scene.report(), whole);
}

#[test]
fn a_write_callback_cannot_change_the_world() {
    let scene = Scene::hostile();
    let world = scene.world;
    for writer in WRITERS {
        let status = scene.write(writer, |_| {
            [call!(ingot_trace_clear(world)), call!(ingot_spawn(world, null(), 0, null_mut()))]
                == [INGOT_BUSY; 2]
        });
        assert_eq!(status, INGOT_OK);
    }
}
