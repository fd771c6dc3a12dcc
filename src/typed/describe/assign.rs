//! Copying over a live value without giving up its memory.

use crate::typed::for_tuples;
use alloc::boxed::Box;
use alloc::collections::VecDeque;
use alloc::vec::Vec;

/// Copies over a live value and keeps its memory, at any depth, so that capturing and restoring
/// allocate nothing once the vectors have grown.
///
/// The derive macros implement it for a type that is `Clone`, field by field. A type that has an
/// `impl Drop`, or an opaque or skipped field, is copied by its own `clone_from`.
#[diagnostic::on_unimplemented(
    message = "snapshots cannot copy `{Self}`",
    note = "derive Clone for the component and its arguments, or mark it `#[ingot(no_clone)]`",
    note = "for an argument that is described by hand, add `impl Assign for {Self} {{}}`"
)]
pub trait Assign: Clone {
    /// Makes this value equal to `from`.
    #[inline]
    fn assign_from(&mut self, from: &Self) {
        self.clone_from(from);
    }
}

fn assign_each<'a, T: Assign + 'a>(
    to: impl IntoIterator<Item = &'a mut T>,
    from: impl IntoIterator<Item = &'a T>,
) {
    to.into_iter().zip(from).for_each(|(to, from)| to.assign_from(from));
}

impl<T: Assign> Assign for Vec<T> {
    fn assign_from(&mut self, from: &Self) {
        self.truncate(from.len());
        assign_each(&mut *self, from);
        self.extend_from_slice(&from[self.len()..]);
    }
}

impl<T: Assign> Assign for VecDeque<T> {
    fn assign_from(&mut self, from: &Self) {
        self.truncate(from.len());
        assign_each(&mut *self, from);
        self.extend(from.range(self.len()..).cloned());
    }
}

impl<T: Assign> Assign for Box<[T]> {
    fn assign_from(&mut self, from: &Self) {
        if self.len() == from.len() { assign_each(self, from) } else { self.clone_from(from) }
    }
}

impl<T: Assign, const N: usize> Assign for [T; N] {
    fn assign_from(&mut self, from: &Self) {
        assign_each(self, from);
    }
}

impl<T: Assign> Assign for Box<T> {
    fn assign_from(&mut self, from: &Self) {
        T::assign_from(self, from);
    }
}

impl<T: Assign> Assign for Option<T> {
    fn assign_from(&mut self, from: &Self) {
        match (self, from) {
            (Some(to), Some(from)) => to.assign_from(from),
            (to, _) => to.clone_from(from),
        }
    }
}

macro_rules! tuple {
    ($($name:ident $at:tt)*) => {
        impl<$($name: Assign),*> Assign for ($($name,)*) {
            fn assign_from(&mut self, from: &Self) {
                $(self.$at.assign_from(&from.$at);)*
            }
        }
    };
}
for_tuples!(tuple);
