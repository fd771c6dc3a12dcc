//! What a worker does with a piece: it hands the rows to each member's callback.

use super::ahead::{Ahead, Streams};
use super::job::Orders;
use super::plan::{Plan, Span};
use crate::record::Lane;
use crate::view::Cursor;
use core::ops::Range;

pub(super) struct Worker<'a> {
    pub orders: &'a Orders,
    /// Raw, since callbacks reach the cursor through their view.
    pub cursor: *mut Cursor,
    pub lane: Option<&'a Lane>,
}

impl Worker<'_> {
    /// Each span passes through every member while it is in cache.
    pub fn run_piece(&mut self, piece: usize) {
        let plan = &self.orders.plan;
        for span in plan.piece(piece) {
            match &plan.sliced {
                Some(streams) => self.run_sliced(streams, span, piece),
                None => span
                    .each_member()
                    .for_each(|member| self.run(span, span.first..span.end, member, piece)),
            }
        }
    }

    #[inline(never)]
    fn run_sliced(&mut self, streams: &Streams, span: &Span, piece: usize) {
        let mut ahead = Ahead::new(streams, span);
        for slice in Plan::slices(span) {
            for member in span.each_member() {
                ahead.fetch();
                self.hand_out(span, slice.clone(), member, piece);
            }
        }
    }

    #[inline(never)]
    pub fn run(&mut self, span: &Span, rows: Range<u32>, at: usize, piece: usize) {
        self.hand_out(span, rows, at, piece);
    }

    /// Hands some of a span's rows to one member.
    #[inline(always)]
    fn hand_out(&mut self, span: &Span, rows: Range<u32>, at: usize, piece: usize) {
        let (member, cursor) = (&self.orders.members[at], self.cursor);

        let lane = self.lane.zip(member.batch);
        if let Some((lane, batch)) = lane {
            lane.open(batch, member.name);
        }
        // SAFETY: the cursor is this worker's, and no reference to it lives across the callback. The
        // callback's user promised that it may be called on any thread.
        unsafe {
            ((*cursor).query, (*cursor).version, (*cursor).job) =
                (member.query, member.version, member.name);
            ((*cursor).index, (*cursor).view.index) = (span.index, 0);
            let matched = self.orders.plan.matches[span.matches as usize + at];
            let call = || {
                (member.callback)(member.user, cursor.cast());
                lane.into_iter().for_each(|(lane, _)| lane.end_scope());
            };
            if member.query.is_whole || rows.is_empty() {
                (*cursor).show_whole(&member.query.terms, span.chunk, matched, rows);
                call();
            } else {
                (*cursor).enter(span.chunk, matched, rows);
                while (*cursor).advance() {
                    call();
                }
            }
        }
        if let Some((lane, _)) = lane {
            lane.close(piece);
        }
    }
}
