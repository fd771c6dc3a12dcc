//! Enums with fields. Rust does not tell where those lie, so the core is shown a temporary that has
//! the variant's number and a pointer for each field of each variant, null in all but one.

use super::containers::{Container, Functions};
use super::shape::{Form, Member};
use super::{Describe, Shape};
use crate::raw::ItemsFn;
use core::ffi::{CStr, c_void};
use core::ptr::null;
use core::slice;

/// A variant, and the pointers to its fields.
#[derive(Clone, Copy)]
pub struct Variant {
    /// As the source has it.
    pub name: &'static CStr,
    /// From `MemberOf::by_pointer`.
    pub members: &'static [Member],
}

/// What the core sees of an enum that has `N` fields in all.
#[repr(C)]
pub struct Parts<const N: usize> {
    variant: u32,
    fields: [*const c_void; N],
}

/// Where the pointers begin in any [`Parts`].
pub const FIELDS_OFFSET: usize = core::mem::offset_of!(Parts<1>, fields);

impl<const N: usize> Parts<N> {
    /// The variant of this number, with no field yet.
    #[inline]
    pub fn new(variant: u32) -> Self {
        Self { variant, fields: [null(); N] }
    }

    /// Adds the field that has this place among all of the enum's.
    #[inline]
    pub fn with<F>(mut self, place: usize, field: *const F) -> Self {
        self.fields[place] = field.cast();
        self
    }
}

/// Takes an enum apart.
pub trait Split<const N: usize> {
    /// The pointers may be read through.
    fn split(&self) -> Parts<N>;
    /// The pointers may be written through.
    fn split_mut(&mut self) -> Parts<N>;
}

/// The shape of an enum with fields.
///
/// # Safety
/// The variants have `N` members in all. `Split` gives the value's own fields, each in the place of
/// a member of its type.
pub const unsafe fn variants_shape<T: Split<N>, const N: usize>(
    variants: &'static [Variant],
) -> Shape<T> {
    /// # Safety
    /// `value` is a live `T`. `visit` may be called with `context`, and only reads the items.
    unsafe extern "C" fn read<T: Split<N>, const N: usize>(
        _: *mut c_void,
        value: *const c_void,
        visit: ItemsFn,
        context: *mut c_void,
    ) {
        // SAFETY: the core passes a live `T`, and a function for its items.
        unsafe {
            let mut parts = (*value.cast::<T>()).split();
            visit(context, (&raw mut parts).cast(), 1);
        }
    }
    /// # Safety
    /// `value` is a live `T` that nothing else uses. `visit` may be called with `context`, and
    /// writes only handles.
    unsafe extern "C" fn update<T: Split<N>, const N: usize>(
        _: *mut c_void,
        value: *mut c_void,
        visit: ItemsFn,
        context: *mut c_void,
    ) {
        // SAFETY: as in `read`, and nothing else has the value.
        unsafe {
            let mut parts = (*value.cast::<T>()).split_mut();
            visit(context, (&raw mut parts).cast(), 1);
        }
    }
    let functions = Functions { read: read::<T, N>, update: update::<T, N> };
    // SAFETY: the caller's promise.
    unsafe { Shape::new(Form::Variants { variants, functions }) }
}

/// One pointer of a [`Parts`]: a container of one field, or of none. Only the core makes references
/// to one, while the enum is borrowed in the same way.
#[repr(transparent)]
pub struct FieldPointer<F>(*mut F);

impl<F: Describe> Describe for FieldPointer<F> {
    const NAME: &'static str = F::NAME;
    const SHAPE: Shape<Self> = Shape::container();
}

impl<F: Describe> Container for FieldPointer<F> {
    type Item = F;

    fn read_items(&self, visit: impl FnMut(&[F])) {
        // SAFETY: it is null, or from `split` or `split_mut`.
        unsafe { self.0.as_ref() }.map(slice::from_ref).into_iter().for_each(visit);
    }

    fn update_items(&mut self, visit: impl FnMut(&mut [F])) {
        // SAFETY: it is null, or from `split_mut`.
        unsafe { self.0.as_mut() }.map(slice::from_mut).into_iter().for_each(visit);
    }
}
