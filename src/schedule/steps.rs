//! Turns a group into a flat list of steps: stages, `run` systems and sync points.

use super::{Body, Schedule, System};
use crate::diag::Result;
use crate::jobs::{JobFlags, MAX_MEMBERS};
use crate::memory::{Grow, Part, Ref, Vec};
use crate::query::{Query, QueryFlags};

#[derive(Clone, Copy, PartialEq)]
pub enum Step {
    /// A group begins; it lasts until the matching `Leave`.
    Enter(Ref<System>),
    Leave,
    /// A job system that opens a stage, and one that joins the stage before it.
    Open(Ref<System>),
    Join(Ref<System>),
    Run(Ref<System>),
    /// Commands play. There is one only where a job has run since the last.
    Sync,
}

/// Why a stage does not take in the next system.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Boundary {
    /// The system is in no stage.
    #[default]
    None,
    /// A group ends or begins.
    Group,
    /// A `run` system follows.
    Run,
    /// The stage's system, or the next, lacks INGOT_FUSE.
    NotFused,
    /// The stage's system, or the next, is serial.
    Serial,
    /// The next is indexed, or has a change filter.
    Indexed,
    Changed,
    /// A lookup in the stage conflicts with the next, or one in the next with the stage.
    Lookup,
    /// The stage has all the systems that it can.
    Full,
}

/// Whether one of them reaches other rows of a component that either writes.
fn lookups_conflict(a: &Query, b: &Query) -> bool {
    let used = b.terms.iter().filter(|term| term.reads);
    a.terms.iter().filter(|term| term.reads).any(|x| {
        used.clone()
            .any(|y| x.id == y.id && (x.writes || y.writes) && (x.is_lookup() || y.is_lookup()))
    })
}

struct Builder<'a> {
    schedule: &'a Schedule,
    steps: &'a mut Vec<Step>,
    /// Where the open stage begins.
    stage: Option<usize>,
    unplayed: bool,
    /// Running one system alone must not change what is known of its place in its group.
    describes: bool,
}

impl Builder<'_> {
    fn members(&self) -> impl Iterator<Item = Ref<System>> {
        self.steps[self.stage.unwrap_or(self.steps.len())..].iter().filter_map(|step| match *step {
            Step::Open(system) | Step::Join(system) => Some(system),
            _ => None,
        })
    }

    fn obstacle(&self, next: Ref<System>, query: &Query) -> Option<Boundary> {
        let either = |test: fn(&System) -> bool| {
            self.members().take(1).chain([next]).any(|system| test(&system))
        };
        Some(if either(|system| !system.flags.contains(JobFlags::FUSE)) {
            Boundary::NotFused
        } else if either(System::is_serial) {
            Boundary::Serial
        } else if query.flags.contains(QueryFlags::INDEXED) {
            Boundary::Indexed
        } else if query.watches {
            Boundary::Changed
        } else if self
            .members()
            .filter_map(|member| member.query())
            .any(|other| lookups_conflict(&other, query))
        {
            Boundary::Lookup
        } else if self.members().count() == MAX_MEMBERS {
            Boundary::Full
        } else {
            return None;
        })
    }

    fn end_stage(&mut self, why: Boundary) {
        for member in self.members().filter(|_| self.describes) {
            member.stats.boundary.set(why);
        }
        self.stage = None;
    }

    fn sync(&mut self, why: Boundary) -> Result {
        self.end_stage(why);
        if core::mem::take(&mut self.unplayed) { self.steps.add(Step::Sync) } else { Ok(()) }
    }

    fn visit(&mut self, system: Ref<System>) -> Result {
        match system.body {
            Body::Job { query, .. } => {
                self.obstacle(system, &query).into_iter().for_each(|why| self.end_stage(why));
                let step =
                    if self.stage.is_some() { Step::Join(system) } else { Step::Open(system) };
                self.stage.get_or_insert(self.steps.len());
                self.unplayed = true;
                self.steps.add(step)
            }
            Body::Run(_) => {
                self.sync(Boundary::Run)?;
                self.steps.add(Step::Run(system))
            }
            Body::Group => {
                self.end_stage(Boundary::Group);
                self.steps.add(Step::Enter(system))?;
                self.visit_children(system)?;
                self.sync(Boundary::Group)?;
                self.steps.add(Step::Leave)
            }
        }
    }

    fn visit_children(&mut self, group: Ref<System>) -> Result {
        self.schedule.order(group)?;
        group
            .order
            .read()
            .iter()
            .filter(|child| child.enabled.get())
            .try_for_each(|&child| self.visit(child))
    }
}

impl Schedule {
    /// Whether [`Self::steps`] has nothing to build.
    pub fn is_planned(&self, top: &System) -> bool {
        top.built_for.get() == self.revision.get()
    }

    /// The steps of running a system or group, enabled or not, and then its commands.
    pub fn steps<'a>(&self, top: &'a Ref<System>) -> Result<&'a Part<Vec<Step>>> {
        if !self.is_planned(top) {
            let steps = &mut *top.steps.write();
            steps.clear();
            let describes = top.is_group();
            let mut builder =
                Builder { schedule: self, steps, stage: None, unplayed: false, describes };
            if *top == self.root { builder.visit_children(*top) } else { builder.visit(*top) }?;
            builder.sync(Boundary::Group)?;
            top.built_for.set(self.revision.get());
        }
        Ok(&top.steps)
    }
}
