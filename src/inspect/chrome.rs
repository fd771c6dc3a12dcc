//! Events as Chrome trace JSON, which Perfetto opens.

use super::output::Arg::{self, Literal, Micros, Number, Text};
use super::output::Output;
use crate::access::MAX_JOBS;
use crate::diag::trace::{Event, Kind, SERIAL, Track};
use crate::jobs::MAX_HELPERS;

/// Events in the order in which they were recorded, and how many more there was no room for.
#[derive(Clone, Copy)]
pub struct Recording<'a> {
    pub events: &'a [Event],
    pub dropped: u64,
}

/// The category of a span, and a template for its counts.
fn describe(event: &Event) -> (&'static str, &'static str) {
    const CUT: &str = r#""rows":$,"pieces":$"#;
    match event.kind {
        Kind::Frame => ("frame", r#""sync_points":$,"changes":$"#),
        Kind::Group => ("group", ""),
        Kind::Stage => ("stage", CUT),
        Kind::Run => ("run", r#""changes":$"#),
        Kind::System => ("system", r#""entities":$"#),
        Kind::Job => ("job", CUT),
        Kind::Piece => ("piece", r#""rows":$,"piece":$"#),
        Kind::Wait => ("wait", ""),
        Kind::Sync => ("sync", ""),
        Kind::Playback => ("playback", r#""commands":$,"skipped":$"#),
        Kind::Delay => ("delay", ""),
        Kind::User | Kind::Counter => ("user", ""),
    }
}

/// Viewers colour and sum spans by name, so those that borrow the name of a system or job say what
/// they are.
fn prefix(kind: Kind) -> &'static str {
    match kind {
        Kind::Stage => "stage: ",
        Kind::Piece => "piece: ",
        Kind::Wait => "wait: ",
        Kind::Delay => "delay: ",
        _ => "",
    }
}

fn thread_id(track: Track) -> Arg<'static> {
    Number(u64::from(track.slot) * u64::from(MAX_HELPERS + 1) + u64::from(track.worker) + 1)
}

/// Helpers are numbered for each job, so jobs that are in flight together need tracks apart.
fn name_tracks(out: &mut Output<'_>, events: &[Event]) {
    let mut helpers = [0; MAX_JOBS];
    for &Event { track, .. } in events {
        let most = &mut helpers[usize::from(track.slot)];
        *most = track.worker.max(*most);
    }
    out.item(r#"{"ph":"M","pid":1,"name":"process_name","args":{"name":"Ingot"}}"#, &[]);
    for (slot, helpers) in (0..).zip(helpers) {
        for worker in u16::from(slot > 0)..helpers + 1 {
            let head = concat!("\n", r#"{"ph":"M","pid":1,"tid":$,"name":"thread_name","args":"#);
            out.item(head, &[thread_id(Track { slot, worker })]);
            let numbers = [Number(worker.into()), Number(slot.into())];
            match (worker, slot) {
                (0, _) => out.put(r#"{"name":"owner"}}"#, &[]),
                (_, 0) => out.put(r#"{"name":"helper $"}}"#, &numbers[..1]),
                _ => out.put(r#"{"name":"helper $ of job slot $"}}"#, &numbers),
            }
        }
    }
}

fn write_span(out: &mut Output<'_>, event: &Event, origin: u64) {
    let (category, counts) = describe(event);
    out.item(
        concat!("\n", r#"{"ph":"X","pid":1,"tid":$,"ts":$,"dur":$,"cat":"$","name":"$$","args":{"#),
        &[
            thread_id(event.track),
            Micros(event.begin - origin),
            Micros(event.duration()),
            Literal(category),
            Literal(prefix(event.kind)),
            Text(event.name.bytes()),
        ],
    );
    let [first, second] = event.counts;
    let used = counts.bytes().filter(|&byte| byte == b'$').count();
    out.put(counts, &[Number(first), Number(second & !SERIAL)][..used]);
    out.put(if second & SERIAL == 0 { "}}" } else { r#","serial":true}}"# }, &[]);
}

/// Leaves out the spans that are shorter than `shortest`. Times count from the earliest event, since
/// a JSON number cannot hold a clock's full reading to the nanosecond.
pub fn write(out: &mut Output<'_>, Recording { events, dropped }: Recording<'_>, shortest: u64) {
    let origin = events.iter().map(|event| event.begin).min().unwrap_or(0);
    out.put(r#"{"displayTimeUnit":"ns","traceEvents":["#, &[]);
    name_tracks(out, events);
    let (mut last, mut omitted) = (origin, 0);
    // Backwards, so that of two spans with the same times the outer one comes first.
    for event in events.iter().rev().filter(|event| event.kind != Kind::Counter) {
        last = last.max(event.end);
        if event.duration() < shortest {
            omitted += 1;
        } else if !out.has_failed() {
            write_span(out, event, origin);
        }
    }
    for event in events.iter().filter(|event| event.kind == Kind::Counter) {
        out.item(
            concat!("\n", r#"{"ph":"C","pid":1,"ts":$,"name":"$","args":{"value":$}}"#),
            &[Micros(event.begin - origin), Text(event.name.bytes()), Number(event.counts[0])],
        );
    }
    if dropped > 0 {
        out.item(
            concat!("\n", r#"{"ph":"i","pid":1,"tid":1,"s":"t","ts":$,"name":"$ events dropped"}"#),
            &[Micros(last - origin), Number(dropped)],
        );
    }
    out.put(
        concat!("\n", r#"],"otherData":{"dropped":$,"origin_ns":"$"}}"#),
        &[Number(dropped + omitted), Number(origin)],
    );
}
