//! A change to a world, as data: it can be made at once, recorded, or applied to the model.

use std::collections::HashMap;
use std::fmt;

use ingot_ffi::*;

use super::kinds::{Kind, Val};
use super::lists::{Splice, items_for, summary};
use super::query::Query;

/// Stands for a placeholder in a [`Change`]: this bit and a number.
pub const SYMBOL: ingot_entity = 1 << 63;

/// What symbols stand for: placeholders while recording, and handles in the model's playback.
#[derive(Default)]
pub struct Symbols(pub HashMap<ingot_entity, ingot_entity>);

impl Symbols {
    pub fn resolve(&self, entity: ingot_entity) -> ingot_entity {
        if entity & SYMBOL == 0 { entity } else { self.0[&entity] }
    }
}

/// How a value reaches a call.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Passing {
    Copied,
    Moved,
    /// As a pointer to this entity's own value, and to those that follow it in memory.
    Borrowed(ingot_entity),
}

/// One `ingot_value`.
#[derive(Clone, PartialEq)]
pub struct Given {
    pub kind: Kind,
    /// Empty for NULL data.
    pub vals: Vec<Val>,
    pub per_entity: bool,
    pub passing: Passing,
    pub disabled: bool,
    /// The items of a borrowed list, in place of those that `vals` stands for.
    pub lent_items: Option<Vec<Val>>,
}

impl Given {
    pub fn new(kind: Kind, val: Option<Val>) -> Self {
        let passing = if kind == Kind::MoveOnly { Passing::Moved } else { Passing::Copied };
        let vals = Vec::from_iter(val);
        Self { kind, vals, per_entity: false, passing, disabled: false, lent_items: None }
    }

    /// The items of the `index`th list.
    pub fn items(&self, index: usize) -> Vec<Val> {
        let made = || Some(items_for(self.kind, *self.vals.get(index)?));
        self.lent_items.clone().or_else(made).unwrap_or_default()
    }

    /// The first value as it reads back, or the default.
    pub fn val(&self) -> Val {
        if self.kind.is_list() {
            return summary(&self.items(0));
        }
        self.vals.first().copied().unwrap_or(self.kind.default_val())
    }

    /// What the `index`th entity of the call gets, passed in the plainest way.
    pub fn single(&self, index: usize) -> Self {
        let val = self.vals.get(if self.per_entity { index } else { 0 });
        let lent_items = self.lent_items.clone();
        Self { disabled: self.disabled, lent_items, ..Self::new(self.kind, val.copied()) }
    }
}

impl fmt::Debug for Given {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{:?}={:?}", self.kind, &self.vals[..self.vals.len().min(3)])?;
        if self.passing != Passing::Copied {
            write!(f, " {:x?}", self.passing)?;
        }
        f.write_str(if self.per_entity { " per entity" } else { "" })?;
        f.write_str(if self.disabled { " disabled" } else { "" })
    }
}

/// What can be done to one entity, and but for `Edit` and the last three to a query.
#[derive(Clone, Debug)]
pub enum Action {
    Destroy,
    Add(Given),
    Remove(Kind),
    Edit(Vec<Given>, Vec<Kind>),
    Set(Given),
    Enable(Kind, bool),
    /// Writes the link of a `Linked`: recorded as a patch, made at once through `ingot_get_mut`.
    Patch(ingot_entity),
    Splice(Splice),
    /// Puts a source before this one.
    Reorder(Kind, ingot_entity),
}

impl Action {
    /// Whether it gives a relation. In bulk, the result then depends on the order of iteration, which
    /// the model does not know in the middle of a playback.
    pub fn links(&self) -> bool {
        matches!(self, Self::Add(given) | Self::Set(given) if given.kind.is_relation())
    }

    /// The components whose values it overwrites, in an entity that has them.
    pub fn overwrites(&self) -> Vec<Kind> {
        let valued = |given: &Given| (!given.vals.is_empty()).then_some(given.kind);
        match self {
            Self::Add(given) => Vec::from_iter(valued(given)),
            Self::Edit(add, _) => add.iter().filter_map(valued).collect(),
            Self::Set(given) => vec![given.kind],
            Self::Patch(_) => vec![Kind::Linked],
            Self::Destroy | Self::Remove(_) | Self::Enable(..) => vec![],
            Self::Splice(_) | Self::Reorder(..) => vec![],
        }
    }
}

#[derive(Clone, Debug)]
pub enum Change {
    /// Instantiates if there is a source. Only a `count` of 1 can be recorded, under `symbol`.
    Spawn {
        source: Option<ingot_entity>,
        values: Vec<Given>,
        count: usize,
        symbol: u64,
    },
    One(ingot_entity, Action),
    Bulk(Query, Action),
    DestroyMany(Vec<ingot_entity>),
    Send(Given),
}

impl Change {
    pub fn values_mut(&mut self) -> &mut [Given] {
        match self {
            Self::Spawn { values, .. } | Self::One(_, Action::Edit(values, _)) => values,
            Self::One(_, Action::Add(given) | Action::Set(given))
            | Self::Bulk(_, Action::Add(given) | Action::Set(given))
            | Self::Send(given) => std::slice::from_mut(given),
            _ => &mut [],
        }
    }

    /// The same change with every symbol replaced.
    pub fn resolved(&self, symbols: &Symbols) -> Self {
        let mut change = self.clone();
        let resolve = |entity: &mut ingot_entity| *entity = symbols.resolve(*entity);
        let vals = change.values_mut().iter_mut().flat_map(|given| &mut given.vals);
        vals.for_each(|val| resolve(&mut val.link));
        if let Self::One(entity, _) | Self::Spawn { source: Some(entity), .. } = &mut change {
            resolve(entity);
        }
        match &mut change {
            // A sibling whose spawn was skipped is missing, and does not mean "last".
            Self::One(entity, Action::Reorder(_, link))
                if *link != 0 && symbols.resolve(*link) == 0 =>
            {
                (*entity, *link) = (0, 0)
            }
            Self::One(_, Action::Patch(link) | Action::Reorder(_, link)) => resolve(link),
            Self::One(_, Action::Splice(splice)) => {
                splice.items.iter_mut().for_each(|item| resolve(&mut item.link));
            }
            _ => {}
        }
        change
    }
}
