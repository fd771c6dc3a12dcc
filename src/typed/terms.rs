//! A query's terms as a constant, so that the compiler checks its borrows.
//!
//! Types cannot be compared in a constant, so their names are. One type has one name, and a world
//! refuses two types with the same.

use super::kind::Kind;
use super::{Result, World};
use crate::raw::{Term, TermFlags};
use alloc::vec::Vec;

#[derive(Clone, Copy)]
pub enum Terms {
    One(&'static Kind, TermFlags),
    /// No term for the core, but the query needs a lane.
    Commands,
    Many(&'static [Terms]),
}

const fn same(a: &str, b: &str) -> bool {
    let (a, b, mut at) = (a.as_bytes(), b.as_bytes(), 0);
    while at < a.len() && at < b.len() && a[at] == b[at] {
        at += 1;
    }
    at == a.len() && at == b.len()
}

/// What to count in a tree of terms.
#[derive(Clone, Copy)]
enum Wanted {
    Terms,
    Flagged(TermFlags),
    /// Terms that give a reference to the component of this name.
    Borrows(&'static str),
    Commands,
    /// Terms that write what another term of this tree borrows.
    Clashes(&'static Terms),
}

impl Terms {
    pub const NONE: Self = Self::Many(&[]);

    const fn count(self, wanted: Wanted) -> usize {
        const BORROWS: TermFlags = TermFlags::READ.union(TermFlags::WRITE);
        match (self, wanted) {
            (Self::Many([]), _) => 0,
            (Self::Many([first, rest @ ..]), _) => {
                first.count(wanted) + Self::Many(rest).count(wanted)
            }
            (Self::One(..), Wanted::Terms) | (Self::Commands, Wanted::Commands) => 1,
            (Self::One(_, flags), Wanted::Flagged(any)) => flags.intersects(any) as usize,
            (Self::One(kind, flags), Wanted::Borrows(name)) => {
                (flags.intersects(BORROWS) && same(kind.name, name)) as usize
            }
            (Self::One(kind, flags), Wanted::Clashes(all)) => {
                (flags.contains(TermFlags::WRITE) && all.count(Wanted::Borrows(kind.name)) > 1)
                    as usize
            }
            _ => 0,
        }
    }

    /// How many terms the core gets.
    pub const fn len(self) -> usize {
        self.count(Wanted::Terms)
    }

    pub const fn records(self) -> bool {
        self.count(Wanted::Commands) > 0
    }

    pub const fn aliases(&'static self) -> bool {
        self.count(Wanted::Clashes(self)) > 0
    }

    /// Whether going over it changes nothing, not even what counts as changed.
    pub const fn only_reads(self) -> bool {
        !self.records()
            && self.count(Wanted::Flagged(TermFlags::WRITE.union(TermFlags::CHANGED))) == 0
    }

    /// The same term, which also matches where the component is missing.
    pub const fn optional(self) -> Self {
        let Self::One(kind, flags) = self else { panic!("only a component can be optional") };
        Self::One(kind, flags.union(TermFlags::OPTIONAL))
    }

    /// Appends the core's terms, and registers their types.
    pub fn flatten(self, call: &str, world: &mut World, out: &mut Vec<Term>) -> Result {
        match self {
            Self::One(kind, flags) => out.push(Term { component: world.id(call, kind)?, flags }),
            Self::Commands => (),
            Self::Many(all) => all.iter().try_for_each(|terms| terms.flatten(call, world, out))?,
        }
        Ok(())
    }
}
