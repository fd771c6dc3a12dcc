//! Fetches a fused stage's next slice while its members work on this one.
//!
//! Left alone, the first member to touch a column waits for memory while the others leave it idle.
//! A few lines before each callback keep memory and processor busy together.

use super::Member;
use super::plan::{Plan, SLICE, Span};
use crate::memory::prefetch;

const MAX_STREAMS: usize = 16;
/// Of a larger value a callback may use only a part.
const MAX_STRIDE: usize = 64;
const LINE: usize = 64;
/// Lines that are fetched together.
const BURST: usize = 4;

#[derive(Clone, Copy, Default)]
struct Stream {
    /// Fetched so far, wanted so far, and the column's end.
    at: *const u8,
    due: *const u8,
    end: *const u8,
    /// The bytes to fetch before each callback.
    step: usize,
}

pub struct Ahead {
    streams: [Stream; MAX_STREAMS],
    len: usize,
}

impl Ahead {
    pub fn new(plan: &Plan, members: &[Member], span: &Span) -> Self {
        let mut ahead = Self { streams: [Stream::default(); MAX_STREAMS], len: 0 };

        for member in span.each_member() {
            let matched = plan.matches[span.matches as usize + member];
            for (at, term) in
                members[member].query.terms.iter().enumerate().filter(|(_, term)| term.gives)
            {
                let stride = term.component.stride();
                let Some(column) =
                    matched.column(span.chunk, at).filter(|_| (1..=MAX_STRIDE).contains(&stride))
                else {
                    continue;
                };
                let (at, end) = (
                    column.at(span.first + SLICE, stride).cast_const(),
                    column.at(span.end + SLICE, stride).cast_const(),
                );
                if ahead.len < MAX_STREAMS
                    && ahead.streams[..ahead.len].iter().all(|known| known.at != at)
                {
                    let step =
                        (SLICE as usize * stride).div_ceil(span.members.count_ones() as usize);
                    ahead.streams[ahead.len] = Stream { at, due: at, end, step };
                    ahead.len += 1;
                }
            }
        }
        ahead
    }

    #[inline(always)]
    pub fn fetch(&mut self) {
        for stream in &mut self.streams[..self.len] {
            stream.due = stream.due.wrapping_add(stream.step).min(stream.end);
            while stream.at < stream.due {
                (0..BURST).for_each(|line| prefetch(stream.at.wrapping_add(line * LINE)));
                stream.at = stream.at.wrapping_add(BURST * LINE);
            }
        }
    }
}
