//! The report's page in headless Chromium. Run with `--ignored`; `CHROMIUM` names the browser.

use std::path::Path;
use std::process::Command;

use ingot_ffi::*;
use serde_json::{Value, json};

use crate::scene::{HOSTILE_NAMES, Scene, Span, items};
use crate::support::PoolKind;

/// Loads a scene's page with `probe.js` behind it, and returns what that saw.
fn probe(scene: &Scene, name: &str) -> Value {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("page-{name}"));
    std::fs::create_dir_all(&folder).unwrap();
    let page =
        format!("{}<script>{}</script>", scene.text(ingot_report_html), include_str!("probe.js"));
    std::fs::write(folder.join("report.html"), page).unwrap();
    let mut browser = Command::new(std::env::var_os("CHROMIUM").unwrap_or("chromium".into()));
    browser.args([
        "--headless",
        "--disable-gpu",
        "--disable-quic",
        "--no-first-run",
        "--disable-sync",
    ]);
    browser.args([
        "--disable-background-networking",
        "--disable-component-update",
        "--window-size=1280,1000",
    ]);
    // Chromium refuses to start as root with its sandbox.
    #[cfg(unix)]
    if std::os::unix::fs::MetadataExt::uid(&folder.metadata().unwrap()) == 0 {
        browser.arg("--no-sandbox");
    }
    browser.arg(format!("--user-data-dir={}", folder.join("profile").display()));
    let output = browser
        .arg("--dump-dom")
        .arg(folder.join("report.html"))
        .output()
        .expect("Chromium starts");
    let dom = String::from_utf8_lossy(&output.stdout);
    let seen = dom.split_once("<!--seen ").and_then(|(_, rest)| rest.split_once("-->"));
    let (seen, _) =
        seen.unwrap_or_else(|| panic!("{dom}\n{}", String::from_utf8_lossy(&output.stderr)));
    let seen: Value = serde_json::from_str(seen).unwrap();
    assert_eq!(
        (&seen["errors"], &seen["title"], &seen["injected"]),
        (&json!([]), &json!("Ingot report"), &json!(0))
    );
    assert_eq!(
        seen["sections"],
        json!(["Advice", "Timeline", "Systems", "Archetypes", "Components", "Memory"])
    );
    seen
}

#[test]
#[ignore = "needs Chromium"]
fn the_page_shows_names_as_text_and_sorts_its_archetypes() {
    let scene = Scene::hostile();
    let (seen, report) = (probe(&scene, "hostile"), scene.report());
    let mut names = HOSTILE_NAMES.map(|(_, text)| text);
    names[3] = r"line\u000abreak\u0009tab\u0001\u007f";
    assert_eq!(seen["advice"], json!(names));
    assert_eq!(seen["systems"].as_array().unwrap()[2..8], names);
    assert_eq!(seen["syncAfter"], json!([names[5]]));

    assert_eq!(seen["byDefault"], json!(["4,000", "1,000", "700", "300", "80", "9"]));
    assert_eq!(seen["afterClick"], json!(["9", "80", "300", "700", "1,000", "4,000"]));
    assert_eq!(seen["byName"], json!([2, 1, 0, 5, 3, 4].map(|at| names[at])));
    let number = |value: &Value| value.as_f64().unwrap();
    let mut shares: Vec<_> = items(&report["archetypes"])
        .map(|a| number(&a["entities"]) / number(&a["capacity"]))
        .collect();
    shares.sort_by(|a, b| b.total_cmp(a));
    assert_eq!(items(&seen["bars"]).count(), shares.len());
    assert!(
        items(&seen["bars"]).zip(&shares).all(|(bar, share)| (number(bar) - share).abs() < 0.01),
        "{}",
        seen["bars"]
    );

    assert_eq!(seen["spans"], Span::all(&report["timeline"]).len());
    assert_eq!(seen["spansOutside"], 0);
}

#[test]
#[ignore = "needs Chromium"]
fn the_page_of_an_empty_world_draws() {
    let seen = probe(&Scene::new(PoolKind::Absent), "empty");
    assert_eq!((&seen["spans"], &seen["byDefault"]), (&json!(0), &json!([])));
}
