//! A doubly linked list whose links sit in its items, so that linking cannot fail.

use super::Ref;
use core::cell::Cell;

pub struct Links<T> {
    next: Cell<Option<Ref<T>>>,
    previous: Cell<Option<Ref<T>>>,
}

impl<T> Default for Links<T> {
    fn default() -> Self {
        Self { next: Cell::new(None), previous: Cell::new(None) }
    }
}

impl<T> Links<T> {
    #[inline(always)]
    pub fn next(&self) -> Option<Ref<T>> {
        self.next.get()
    }

    #[inline(always)]
    pub fn previous(&self) -> Option<Ref<T>> {
        self.previous.get()
    }
}

/// An item can be in several lists, so each call says which of its links this list uses.
pub struct List<T>(Links<T>);

impl<T> Default for List<T> {
    fn default() -> Self {
        Self(Links::default())
    }
}

impl<T> List<T> {
    #[inline(always)]
    pub fn first(&self) -> Option<Ref<T>> {
        self.0.next()
    }

    #[inline(always)]
    pub fn last(&self) -> Option<Ref<T>> {
        self.0.previous()
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.first().is_none()
    }

    /// Forgets every item.
    pub fn clear(&self) {
        self.0.next.set(None);
        self.0.previous.set(None);
    }

    /// Puts `item` before `next`, or at the end.
    #[inline]
    pub fn insert(&self, item: Ref<T>, next: Option<Ref<T>>, links: fn(&T) -> &Links<T>) {
        let previous = next.as_deref().map_or(&self.0, links).previous.replace(Some(item));
        previous.as_deref().map_or(&self.0, links).next.set(Some(item));
        links(&item).previous.set(previous);
        links(&item).next.set(next);
    }

    #[inline]
    pub fn push(&self, item: Ref<T>, links: fn(&T) -> &Links<T>) {
        self.insert(item, None, links);
    }

    #[inline]
    pub fn remove(&self, item: Ref<T>, links: fn(&T) -> &Links<T>) {
        let (previous, next) = (links(&item).previous.take(), links(&item).next.take());
        previous.as_deref().map_or(&self.0, links).next.set(next);
        next.as_deref().map_or(&self.0, links).previous.set(previous);
    }

    /// The item last handed out may be removed, and freed, before the next is asked for.
    #[inline]
    pub fn iter(&self, links: fn(&T) -> &Links<T>) -> impl Iterator<Item = Ref<T>> + use<T> {
        core::iter::successors(self.first(), move |item| links(item).next())
    }
}
