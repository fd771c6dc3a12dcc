//! Terms: what a user says of each, checked and unpacked.

use super::Context;
use crate::access::JobLocks;
use crate::component::{Component, ComponentId};
use crate::diag::{Result, fault};
use crate::memory::{Alloc, Grow, Ref, Vec};
use crate::storage::{Locals, Relation, Store};

pub const MAX_TERMS: usize = 64;

bitflags::bitflags! {
    #[repr(transparent)]
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct TermFlags: u32 {
        const READ = 0x100;
        const WRITE = 0x200;
        const ANY = 0x400;
        const NONE = 0x800;
        const DISABLED = 0x1000;
        const PRESENT = 0x2000;
        const ABSENT = 0x4000;
        const OPTIONAL = 0x8000;
        const LOOKUP = 0x10000;
        const CHANGED = 0x20000;
        const OF_TARGET = 0x40000;
    }

    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct QueryFlags: u32 {
        const MASKED = 0x100000;
        const INDEXED = 0x200000;
        const PARENTS_FIRST = 0x400000;
    }
}

/// Laid out as `ingot_term`.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Term {
    pub component: ComponentId,
    pub flags: TermFlags,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Rule {
    All,
    Any,
    None,
    Disabled,
    Present,
    Absent,
    Optional,
    Lookup,
    Target,
}

impl Rule {
    /// What turns a word of disabled rows into one of rows that pass.
    #[inline(always)]
    pub fn inversion(self) -> u64 {
        if matches!(self, Self::All | Self::Any) { !0 } else { 0 }
    }
}

pub struct TermInfo {
    pub component: Ref<Component>,
    pub store: Ref<Store>,
    pub locks: Ref<JobLocks>,
    pub id: ComponentId,
    pub(crate) stride: u32,
    pub(super) rule: Rule,
    /// It has INGOT_READ or INGOT_WRITE.
    pub gives: bool,
    pub writes: bool,
    /// It is a lookup that gives values.
    pub looks_up_values: bool,
    /// It reads values, bits or stamps, and so races with a writer.
    pub reads: bool,
    /// It has INGOT_CHANGED.
    pub watches: bool,
    /// Whether a row matches depends on its enabled bit.
    pub tests_bits: bool,
    /// For `INGOT_OF_TARGET`: the relation that leads to the target.
    pub relation: Option<Ref<Relation>>,
}

impl TermInfo {
    pub fn is_lookup(&self) -> bool {
        self.rule == Rule::Lookup
    }

    /// Whether it is about other entities than the row's.
    pub fn reaches_others(&self) -> bool {
        matches!(self.rule, Rule::Lookup | Rule::Target)
    }

    /// Returns its component's values, if that is local and decides whether a row matches.
    #[inline(always)]
    pub(super) fn tested_locals(&self) -> Option<Ref<Locals>> {
        self.store.locals.filter(|_| !self.reaches_others() && self.rule != Rule::Optional)
    }

    /// Whether its column in a view is an array of pointers.
    #[inline]
    pub fn has_pointers(&self) -> bool {
        self.rule == Rule::Target
            || self.gives && self.stride > 0 && self.component.is_local() && !self.is_lookup()
    }

    /// Every match has the component.
    pub fn is_required(&self) -> bool {
        matches!(self.rule, Rule::All | Rule::Disabled | Rule::Present)
    }

    pub(super) fn check_all(
        alloc: Alloc,
        context: Context<'_>,
        terms: &[Term],
    ) -> Result<Vec<Self>> {
        if terms.len() > MAX_TERMS {
            return Err(fault!(Limit, "a query has at most 64 terms; split it"));
        }
        let mut checked = Vec::new_in(alloc);
        checked.make_room(terms.len())?;
        for term in terms {
            let component = context.registry.get(term.component)?;
            let store = context.storage.tables.open_store(component)?;
            // SAFETY: a component's locks stay where they are until the world ends.
            let locks = unsafe { Ref::to(context.access.locks.open(component.id.index())?) };
            let own = checked.iter().rev().filter(|earlier: &&Self| !earlier.reaches_others());
            let relation = own.filter_map(|earlier| earlier.store.relation).next();
            let info = Self::check(store, locks, term.flags, relation)
                .map_err(|error| error.component(term.component))?;
            if info.reaches_others() && info.gives {
                context.storage.tables.open_column_table(&store)?;
            }
            checked.push_reserved(info);
        }
        Ok(checked)
    }

    /// `relation` is that of the nearest earlier term that has one.
    fn check(
        store: Ref<Store>,
        locks: Ref<JobLocks>,
        flags: TermFlags,
        relation: Option<Ref<Relation>>,
    ) -> Result<Self> {
        let component = store.component;
        if !TermFlags::all().contains(flags) {
            return Err(fault!(
                InvalidArgument,
                "unknown flags on its term; use only those for terms"
            ));
        }
        let rule = match flags - TermFlags::READ - TermFlags::WRITE - TermFlags::CHANGED {
            rule if rule.is_empty() => Rule::All,
            TermFlags::ANY => Rule::Any,
            TermFlags::NONE => Rule::None,
            TermFlags::DISABLED => Rule::Disabled,
            TermFlags::PRESENT => Rule::Present,
            TermFlags::ABSENT => Rule::Absent,
            TermFlags::OPTIONAL => Rule::Optional,
            TermFlags::LOOKUP => Rule::Lookup,
            _ if flags == TermFlags::OF_TARGET | TermFlags::READ && relation.is_some() => {
                Rule::Target
            }
            rule if rule.contains(TermFlags::OF_TARGET) => {
                return Err(fault!(
                    InvalidArgument,
                    "INGOT_OF_TARGET goes with INGOT_READ alone, after a term for a relation; check the flags and the order"
                ));
            }
            _ => {
                return Err(fault!(
                    InvalidArgument,
                    "its term has several ways to match; give one, or add a term"
                ));
            }
        };
        let (writes, watches) =
            (flags.contains(TermFlags::WRITE), flags.contains(TermFlags::CHANGED));
        if writes {
            component.require_writable()?;
        }
        if watches && component.is_local() {
            return Err(fault!(
                InvalidArgument,
                "writes of a local component are not tracked; put INGOT_CHANGED on another term"
            ));
        }
        if watches && rule == Rule::Lookup {
            return Err(fault!(
                InvalidArgument,
                "a lookup filters nothing; put INGOT_CHANGED on another term"
            ));
        }
        let gives = writes || flags.contains(TermFlags::READ);
        let has_bits = component.is_enableable();
        Ok(Self {
            component,
            store,
            locks,
            id: component.id,
            stride: component.stride() as u32,
            rule,
            gives,
            writes,
            looks_up_values: gives && rule == Rule::Lookup,
            // A view gives the bit of any term that has one.
            reads: gives || watches || (has_bits && rule != Rule::Absent),
            watches,
            tests_bits: has_bits
                && matches!(rule, Rule::All | Rule::Any | Rule::None | Rule::Disabled),
            relation: relation.filter(|_| rule == Rule::Target),
        })
    }
}
