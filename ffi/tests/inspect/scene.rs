//! A safe face on one world, with a clock that the test controls.

use std::ffi::{CStr, c_void};
use std::ptr::null;
use std::sync::atomic::{AtomicU64, Ordering::SeqCst};

use ingot_ffi::*;
use serde_json::Value;

use crate::support::{Host, PoolKind, desc, user};

/// Makes a C call whose pointers are to locals or to a live scene, and gives its result.
macro_rules! call {
    ($function:ident($($argument:expr),*)) => {{
        // The arguments are evaluated outside the unsafe block.
        let function = $function;
        $crate::scene::call!(@bind function [] $($argument,)*)
    }};
    (@bind $function:ident [$($bound:ident)*] $next:expr, $($rest:expr,)*) => {
        match $next { argument => $crate::scene::call!(@bind $function [$($bound)* argument] $($rest,)*) }
    };
    (@bind $function:ident [$($bound:ident)*]) => {
        // SAFETY: as said above.
        unsafe { $function($($bound),*) }
    };
}

/// The same, for a call that must succeed.
macro_rules! ok {
    ($($call:tt)*) => { assert_eq!($crate::scene::call!($($call)*), INGOT_OK) };
}
pub(crate) use {call, ok};

/// Names that would break out of a JSON string, a script or an element, each as it must be read back.
pub const HOSTILE_NAMES: [(&CStr, &str); 6] = [
    (cr#"a "quoted" \ $name"#, r#"a "quoted" \ $name"#),
    (
        c"</script><script>document.title='broken'</script>",
        "</script><script>document.title='broken'</script>",
    ),
    (c"<!--<script><img src=x> &amp;", "<!--<script><img src=x> &amp;"),
    (c"line\nbreak\ttab\x01\x7f", "line\nbreak\ttab\x01\x7f"),
    (c"位置 موقع 🎯\u{2028}", "位置 موقع 🎯\u{2028}"),
    (c"bad \xff\xc3 bytes", r"bad \xff\xc3 bytes"),
];

pub type Writer =
    unsafe extern "C" fn(*const ingot_world, ingot_write_fn, *mut c_void) -> ingot_status;
pub const WRITERS: [Writer; 3] = [ingot_trace_write, ingot_report_json, ingot_report_html];

/// Each reading is a nanosecond later than the last. It starts where a double has lost nanoseconds.
pub struct Clock(AtomicU64);

impl Clock {
    pub const ORIGIN: u64 = 1 << 62;

    pub fn advance(&self, nanoseconds: u64) {
        self.0.fetch_add(nanoseconds, SeqCst);
    }

    pub fn peek(&self) -> u64 {
        self.0.load(SeqCst)
    }

    pub unsafe extern "C" fn read(user: *mut c_void) -> u64 {
        // SAFETY: `user` is a scene's clock.
        unsafe { &*user.cast::<Self>() }.0.fetch_add(1, SeqCst)
    }
}

/// The `user` and the function for a callback that takes a pointer to `T`. `closure` must outlive
/// their use.
pub fn callback<T, F: Fn(&T)>(
    closure: &F,
) -> (*mut c_void, Option<unsafe extern "C" fn(*mut c_void, *const T)>) {
    unsafe extern "C" fn forward<T, F: Fn(&T)>(user: *mut c_void, item: *const T) {
        // SAFETY: `user` is the closure, and Ingot passes a good pointer.
        unsafe { (*user.cast::<F>())(&*item) }
    }
    (user(closure), Some(forward::<T, F>))
}

unsafe extern "C" fn free_box<F>(user: *mut c_void) {
    // SAFETY: it is the box that was made for this system, and is freed once.
    drop(unsafe { Box::from_raw(user.cast::<F>()) });
}

pub fn value(component: ingot_component) -> ingot_value {
    ingot_value { component, flags: 0, data: null() }
}

pub struct Scene {
    pub world: *mut ingot_world,
    pub host: Host,
    pub clock: &'static Clock,
    /// Owns the clock, and is dropped after the world.
    _clock: Box<Clock>,
}

impl Scene {
    /// Its chunks have 256 rows.
    pub fn new(pool: PoolKind) -> Self {
        let (host, owned) = (Host::new(256, pool), Box::new(Clock(Clock::ORIGIN.into())));
        // SAFETY: only the test and the world's callbacks use it, while the scene lives.
        let clock = unsafe { &*std::ptr::from_ref(&*owned) };
        Self { world: host.world, host, clock, _clock: owned }
    }

    pub fn trace_desc(&self, max_bytes: usize) -> ingot_trace_desc {
        ingot_trace_desc { user: user(self.clock), clock: Some(Clock::read), max_bytes, ..desc() }
    }

    pub fn start(&self) {
        ok!(ingot_trace_start(self.world, &self.trace_desc(0)));
    }

    pub fn component(&self, name: &CStr, size: usize, flags: u32) -> ingot_component {
        let (desc, mut id) =
            (ingot_component_desc { name: name.as_ptr(), size, flags, ..desc() }, 0);
        ok!(ingot_component_register(self.world, &desc, &mut id));
        id
    }

    pub fn spawn(&self, count: usize, values: &[ingot_value]) -> Vec<ingot_entity> {
        let mut made = vec![0; count];
        ok!(ingot_spawn_many(self.world, values.as_ptr(), values.len(), count, made.as_mut_ptr()));
        made
    }

    /// Spawns entities with a shared `u32`, and the default of each other component.
    pub fn spawn_sharing(
        &self,
        count: usize,
        shared: (ingot_component, u32),
        others: &[ingot_component],
    ) {
        let first = ingot_value { data: user(&shared.1), ..value(shared.0) };
        self.spawn(
            count,
            &[first].into_iter().chain(others.iter().copied().map(value)).collect::<Vec<_>>(),
        );
    }

    /// A new component of 4 bytes on `count` new entities, and a query that writes it.
    pub fn crowd(&self, name: &CStr, count: usize) -> (ingot_component, *mut ingot_query) {
        let component = self.component(name, 4, 0);
        self.spawn(count, &[value(component)]);
        (component, self.query(0, &[(component, INGOT_WRITE)]))
    }

    pub fn query(&self, flags: u32, terms: &[(ingot_component, u32)]) -> *mut ingot_query {
        let terms: Vec<_> =
            terms.iter().map(|&(component, flags)| ingot_term { component, flags }).collect();
        let desc =
            ingot_query_desc { flags, terms: terms.as_ptr(), term_count: terms.len(), ..desc() };
        let mut query = std::ptr::null_mut();
        ok!(ingot_query_new(self.world, &desc, &mut query));
        query
    }

    /// Adds a group, unless `settings` has a body.
    pub fn add(&self, name: &CStr, settings: ingot_system_desc) -> ingot_system {
        let mut id = 0;
        ok!(ingot_system_add(
            self.world,
            &ingot_system_desc { name: name.as_ptr(), ..settings },
            &mut id
        ));
        id
    }

    pub fn job_with<F: Fn(&ingot_view) + Sync + 'static>(
        &self,
        name: &CStr,
        settings: ingot_system_desc,
        body: F,
    ) -> ingot_system {
        let (r#fn, user) = (callback(&body).1, Box::into_raw(Box::new(body)).cast());
        self.add(name, ingot_system_desc { r#fn, user, free_user: Some(free_box::<F>), ..settings })
    }

    /// A job system that takes `cost` nanoseconds for each entity.
    pub fn job(&self, name: &CStr, query: *mut ingot_query, flags: u32, cost: u64) -> ingot_system {
        self.job_with(name, ingot_system_desc { query, flags, ..desc() }, self.work(cost))
    }

    pub fn work(&self, cost: u64) -> impl Fn(&ingot_view) + Sync + 'static {
        let clock = self.clock;
        move |view| clock.advance(cost * u64::from(view.count))
    }

    pub fn run<F: Fn(*mut ingot_world) + 'static>(
        &self,
        name: &CStr,
        group: ingot_system,
        body: F,
    ) {
        unsafe extern "C" fn forward<F: Fn(*mut ingot_world)>(
            user: *mut c_void,
            world: *mut ingot_world,
            _: f32,
        ) {
            // SAFETY: `user` is the closure.
            unsafe { (*user.cast::<F>())(world) }
        }
        let (user, free_user) = (Box::into_raw(Box::new(body)).cast(), Some(free_box::<F> as _));
        self.add(
            name,
            ingot_system_desc { group, run: Some(forward::<F>), user, free_user, ..desc() },
        );
    }

    /// For a job outside any system. `body` must outlive it.
    pub fn job_desc<F: Fn(&ingot_view) + Sync>(
        name: &CStr,
        query: *mut ingot_query,
        body: &F,
    ) -> ingot_job_desc {
        let (user, r#fn) = callback(body);
        ingot_job_desc { name: name.as_ptr(), query, r#fn, user, ..desc() }
    }

    pub fn frames(&self, count: usize) {
        (0..count).for_each(|_| ok!(ingot_update(self.world, 0.1)));
    }

    pub fn stats(&self) -> ingot_world_stats {
        let mut stats = desc::<ingot_world_stats>();
        ok!(ingot_stats_world(self.world, &mut stats));
        stats
    }

    pub fn write<F: FnMut(&[u8]) -> bool>(&self, writer: Writer, mut sink: F) -> ingot_status {
        unsafe extern "C" fn forward<F: FnMut(&[u8]) -> bool>(
            user: *mut c_void,
            bytes: *const c_void,
            size: usize,
        ) -> bool {
            // SAFETY: `user` is the closure, and Ingot passes that many bytes.
            unsafe { (*user.cast::<F>())(std::slice::from_raw_parts(bytes.cast(), size)) }
        }
        call!(writer(self.world, Some(forward::<F> as _), (&raw mut sink).cast()))
    }

    pub fn text(&self, writer: Writer) -> String {
        let mut text = Vec::new();
        let status = self.write(writer, |bytes| {
            text.extend(bytes);
            true
        });
        assert_eq!(status, INGOT_OK, "{:?}", self.host.errors.take());
        String::from_utf8(text).expect("all output is UTF-8")
    }

    pub fn trace(&self) -> Value {
        serde_json::from_str(&self.text(ingot_trace_write)).expect("the trace is JSON")
    }

    pub fn report(&self) -> Value {
        serde_json::from_str(&self.text(ingot_report_json)).expect("the report is JSON")
    }

    /// A traced world in which a component, a system and a piece of advice have each hostile name.
    pub fn hostile() -> Self {
        let scene = Self::new(PoolKind::Inline);
        for (at, (name, _)) in HOSTILE_NAMES.iter().enumerate() {
            let component = scene.component(name, 4, INGOT_ENABLEABLE);
            scene.spawn([700, 9, 4000, 80, 300, 1000][at], &[value(component)]);
            scene.job(name, scene.query(0, &[(component, INGOT_READ)]), INGOT_FUSE, 10);
        }
        scene.start();
        scene.frames(30);
        scene
    }
}

pub fn items(array: &Value) -> impl Iterator<Item = &Value> {
    array.as_array().expect("an array").iter()
}

/// The string at `key` of each item.
pub fn strings<'a>(array: &'a Value, key: &str) -> Vec<&'a str> {
    items(array).map(|item| item[key].as_str().expect("a string")).collect()
}

/// A complete event of a trace, in nanoseconds, with the index of the one that encloses it.
#[derive(Debug)]
pub struct Span {
    pub category: String,
    pub name: String,
    pub track: String,
    pub begin: u64,
    pub end: u64,
    pub args: Value,
    pub parent: Option<usize>,
}

impl Span {
    pub fn count(&self, name: &str) -> u64 {
        self.args[name].as_u64().unwrap_or_else(|| panic!("no {name} in {self:?}"))
    }

    /// The spans of a trace, by track and time. Fails unless each track is named and its spans nest.
    pub fn all(trace: &Value) -> Vec<Self> {
        let events = || items(&trace["traceEvents"]);
        let tracks: Vec<_> =
            events().filter(|event| event["ph"] == "M" && event["name"] == "thread_name").collect();
        let text = |value: &Value| value.as_str().expect("a string").to_owned();
        let time = |value: &Value| (value.as_f64().expect("a time") * 1e3).round() as u64;
        let parse = |event: &Value| Self {
            category: text(&event["cat"]),
            name: text(&event["name"]),
            track: text(
                &tracks.iter().find(|track| track["tid"] == event["tid"]).expect("a named track")["args"]
                    ["name"],
            ),
            begin: time(&event["ts"]),
            end: time(&event["ts"]) + time(&event["dur"]),
            args: event["args"].clone(),
            parent: None,
        };
        let mut spans: Vec<_> = events().filter(|event| event["ph"] == "X").map(parse).collect();
        spans.sort_by_key(|span| (span.track.clone(), span.begin, !span.end));
        let mut open: Vec<usize> = Vec::new();
        for at in 0..spans.len() {
            open.retain(|&outer| {
                spans[outer].track == spans[at].track && spans[outer].end > spans[at].begin
            });
            if let Some(&outer) = open.last() {
                assert!(
                    spans[at].end <= spans[outer].end,
                    "{:?} overlaps {:?}",
                    spans[at],
                    spans[outer]
                );
                spans[at].parent = Some(outer);
            }
            open.push(at);
        }
        spans
    }

    /// The names from the outermost span down to this one, joined by slashes.
    pub fn path(&self, spans: &[Self]) -> String {
        self.parent.map_or(self.name.clone(), |outer| {
            format!("{}/{}", spans[outer].path(spans), self.name)
        })
    }
}
