//! A change filter on each component, run after every step. With so little between two runs, no
//! other change to a chunk hides a stamp that is missing, or excuses one that is false.

use std::ptr;

use ingot_ffi::*;

use super::Sim;
use super::kernel::{Kernel, Runner};
use super::query::Query;
use crate::support::user;

impl Sim {
    pub fn watch_everything(&mut self) {
        for kind in self.palette.clone() {
            let (query, mut raw) = (Query::watching(kind), ptr::null_mut());
            self.succeed(|client| query.create(client, &mut raw));
            self.watchers.push(Query { raw, ..query });
        }
    }

    pub fn run_watchers(&mut self) {
        let order = if self.watchers.is_empty() { vec![] } else { self.subject.order() };
        for index in 0..self.watchers.len() {
            let query = self.watchers[index].clone();
            let raw = query.raw;
            let run = self.begin(Runner::new(Kernel::onlooker(query), &self.subject, &[]), None);
            self.succeed(|_| named!(ingot_each(raw, Some(Runner::callback), user(&*run.runner))));
            self.runners.pop();
            self.follow(&run, &order, true);
            self.watchers[index].last_run = Some(run.time);
        }
    }
}
