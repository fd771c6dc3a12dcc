//! How calls reach the subject: with the allocator set to fail where the conditions say. A call
//! that runs out of memory must have changed nothing, and must work when it is made again.

use std::collections::BTreeSet;

use ingot_ffi::*;

use super::Sim;
use super::calls::Outcome;
use super::client::Client;
use crate::support::Failure;

#[derive(Default)]
pub struct Tally {
    pub steps: u64,
    /// The script's own calls on the subject: not those of callbacks, or those that verify.
    pub calls: u64,
    /// The allocations that those asked for.
    pub requests: u64,
    /// The functions that have returned `INGOT_OUT_OF_MEMORY`.
    pub starved: BTreeSet<&'static str>,
    /// Whether a callback could not record, so that the script went another way from there.
    pub lost_commands: bool,
}

impl Sim {
    pub fn plan_failure(&mut self, failure: Failure) {
        self.conditions.failure = failure;
    }

    /// Lets the planned failure strike during `work`, and says whether it did. It strikes once.
    pub(super) fn exposed<R>(&mut self, work: impl FnOnce(&mut Self) -> R) -> (R, bool) {
        let (failure, before) = (self.conditions.failure, self.subject.host.allocator.requests());
        self.subject.host.allocator.fail(failure);
        let result = work(self);
        let allocator = &self.subject.host.allocator;
        let struck = allocator.fail(Failure::Never) > 0;
        let requests = allocator.requests() - before;
        self.tally.requests += requests;
        self.conditions.failure = match failure {
            Failure::Once(at) if at >= requests => Failure::Once(at - requests),
            Failure::From(at) if at >= requests => Failure::From(at - requests),
            _ => Failure::Never,
        };
        if struck {
            self.note(format_args!("  (the allocator failed: {failure:?})"));
        }
        (result, struck)
    }

    /// Makes a call, twice if the first runs out of memory; `between` checks what that left.
    pub(super) fn attempt(
        &mut self,
        mut call: impl FnMut(&Client) -> Outcome,
        between: fn(&Self),
    ) -> Outcome {
        self.tally.calls += 1;
        // Helpers allocate at any time, so steps with jobs expose themselves as a whole.
        let (mut outcome, struck) = if self.runners.is_empty() {
            self.exposed(|sim| call(&sim.subject))
        } else {
            (call(&self.subject), self.subject.host.allocator.refusals() > 0)
        };
        if outcome.1 == INGOT_OUT_OF_MEMORY {
            let allocator = &self.subject.host.allocator;
            assert!(allocator.fail(Failure::Never) > 0 || struck, "{} had all it asked", outcome.0);
            self.conditions.failure = Failure::Never;
            self.note(format_args!("  ({} ran out of memory)", outcome.0));
            self.tally.starved.insert(outcome.0);
            assert!(self.subject.host.errors.heard(INGOT_OUT_OF_MEMORY), "on_error was not told");
            between(self);
            outcome = call(&self.subject);
        } else if struck && self.runners.is_empty() && !self.listeners.is_empty() {
            // Listeners' commands that could not be played wait for any structural call.
            ok!(ingot_destroy_many(self.subject.world(), std::ptr::null(), 0));
        }
        self.subject.assert_no_faults();
        self.reference.heard.extend(self.journal.heard.take());
        self.tally.lost_commands |= self.journal.lost_commands.take();
        outcome
    }

    /// Makes a call that is all or nothing.
    pub(super) fn call(&mut self, call: impl FnMut(&Client) -> Outcome) -> Outcome {
        self.attempt(call, |sim| {
            assert!(sim.journal.heard.borrow().is_empty(), "listeners heard of a call that failed");
            if sim.runners.is_empty() {
                sim.verify();
            }
        })
    }

    #[track_caller]
    pub(super) fn succeed(&mut self, call: impl FnMut(&Client) -> Outcome) {
        let outcome = self.call(call);
        self.expect(outcome, INGOT_OK);
    }

    /// Checks a call's status, and that listeners and `on_error` heard what the reference says.
    #[track_caller]
    pub(super) fn expect(&mut self, (name, status): Outcome, wanted: ingot_status) {
        let errors = self.subject.host.errors.take();
        assert_eq!(status, wanted, "the status of {name}; on_error heard {errors:?}");
        let mut wanted = std::mem::take(&mut self.reference.failures);
        wanted.retain(|status| !matches!(*status, INGOT_NO_ENTITY | INGOT_NO_COMPONENT));
        wanted.extend((status != INGOT_OK && name != "ingot_get_mut").then_some(status));
        let heard = errors.iter().map(|error| error.0).filter(|&s| s != INGOT_OUT_OF_MEMORY);
        assert_eq!(heard.collect::<Vec<_>>(), wanted, "in {name} on_error heard {errors:?}");
        let extra = self.reference.heard.front().map(|heard| &heard.event);
        assert_eq!(extra, None, "{name} raised an event too many");
    }
}
