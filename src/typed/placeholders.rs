//! Finds the placeholders that playback would not replace, so that none stays in the world unnoticed.
//!
//! The core replaces those in the described fields of a command's values. That leaves values written
//! through `&mut T`, and types without a description. In those, a placeholder is known by its bits,
//! which are unique in the world: in the value's own bytes, or in what its hash function is given.

use super::kind::Kind;
use super::terms::Terms;
use super::view::View;
use super::world::Core;
use super::{Entity, Error, Result, Status};
use crate::raw::{self, ComponentId, Lane, TermFlags};
use core::hash::Hasher;
use core::mem::MaybeUninit;

const HANDLE: usize = size_of::<Entity>();

/// Reads bytes that may be padding. Returns `None` on a target without inline assembly.
///
/// # Safety
/// `at` is good for reading a handle's bytes.
#[inline(always)]
#[allow(unreachable_code, unused_mut, unused_variables, reason = "it depends on the target")]
unsafe fn read_any(at: *const u8) -> Option<raw::Entity> {
    // SAFETY: the caller's promise.
    let mut word = unsafe { at.cast::<MaybeUninit<raw::Entity>>().read_unaligned() };
    #[cfg(any(
        target_arch = "aarch64",
        target_arch = "arm",
        target_arch = "arm64ec",
        target_arch = "loongarch64",
        target_arch = "riscv32",
        target_arch = "riscv64",
        target_arch = "s390x",
        target_arch = "x86",
        target_arch = "x86_64",
    ))]
    // SAFETY: the compiler must take it that the assembly wrote all of this local copy, and any bits
    // are a handle.
    return Some(unsafe {
        core::arch::asm!("/* {} */", in(reg) &raw mut word, options(nostack, preserves_flags));
        word.assume_init()
    });
    None
}

/// Keeps the first wanted handle that is hashed.
struct Search<'a> {
    is_wanted: &'a dyn Fn(raw::Entity) -> bool,
    found: Option<raw::Entity>,
}

impl Hasher for Search<'_> {
    fn finish(&self) -> u64 {
        0
    }

    fn write(&mut self, _: &[u8]) {}

    fn write_u64(&mut self, bits: u64) {
        self.found =
            self.found.or(Some(raw::Entity(bits)).filter(|&handle| (self.is_wanted)(handle)));
    }
}

/// Looks for a wanted handle anywhere in a value that has no description.
///
/// # Safety
/// It is a live value of this kind.
unsafe fn search(
    kind: &Kind,
    value: *const u8,
    is_wanted: &dyn Fn(raw::Entity) -> bool,
) -> Option<raw::Entity> {
    let offsets =
        (0..kind.size.saturating_sub(HANDLE - 1)).step_by(kind.align.min(align_of::<Entity>()));
    // SAFETY: the caller's promise; each word lies within the value.
    unsafe {
        let mut words = offsets.filter_map(|offset| read_any(value.add(offset)));
        words.find(|&word| is_wanted(word)).or_else(|| {
            let mut search = Search { is_wanted, found: None };
            (kind.feed)(value, &mut search);
            search.found
        })
    }
}

/// Refuses a command's value that holds one of the lane's placeholders where the core cannot see it.
///
/// # Safety
/// It is a live value of this kind, which nothing else has.
#[inline(always)]
pub unsafe fn refuse_unseen(call: &str, lane: &Lane, kind: &Kind, value: *mut u8) -> Result {
    if kind.description.is_some() || kind.size < size_of::<usize>() || lane.given() == 0 {
        return Ok(());
    }
    // SAFETY: the caller's promise.
    if unsafe { has_unnamed(lane, kind, value, kind.entity_offsets()) } {
        let text = "its value holds a placeholder that would never be replaced; derive Component \
                    for it, or name the field in Info::entity_fields";
        return Err(Error::about(Status::NoEntity, call, kind.name, text));
    }
    Ok(())
}

/// Searches a value while its `named` entity fields are cleared.
///
/// # Safety
/// As for [`refuse_unseen`], and the value has an entity at each of these offsets.
unsafe fn has_unnamed(lane: &Lane, kind: &Kind, value: *mut u8, named: &[usize]) -> bool {
    // SAFETY: the caller's promise.
    unsafe {
        let Some((&offset, rest)) = named.split_first() else {
            return search(kind, value, &|handle| lane.gave(handle)).is_some();
        };
        let field = value.add(offset).cast::<Entity>();
        let handle = field.read_unaligned();
        field.write_unaligned(Entity::NONE);
        let found = has_unnamed(lane, kind, value, rest);
        field.write_unaligned(handle);
        found
    }
}

/// Looks for a wanted placeholder anywhere in a component's value.
///
/// # Safety
/// It is a live value of this kind, which has this id.
unsafe fn find(
    core: &Core,
    (kind, id): (&Kind, ComponentId),
    value: *const u8,
    is_wanted: &dyn Fn(raw::Entity) -> bool,
) -> Option<raw::Entity> {
    // SAFETY: the caller's promise.
    unsafe {
        match kind.description {
            Some(_) => {
                let mut search = Search { is_wanted, found: None };
                let note = &mut |placeholder| search.write_u64(placeholder);
                core.raw.registry.known(id).fields().each_placeholder(value, 0..kind.size, note);
                search.found
            }
            None => search(kind, value, is_wanted),
        }
    }
}

/// A placeholder that a closure wrote through `&mut T`.
pub struct Written {
    entity: raw::Entity,
    kind: &'static Kind,
    id: ComponentId,
    placeholder: raw::Entity,
}

// SAFETY: a kind is a constant, and its pointers are to other constants.
unsafe impl Send for Written {}

impl Written {
    /// Refuses it if the component still holds it, now that the commands were played.
    ///
    /// # Safety
    /// The world is borrowed, and no job runs.
    pub unsafe fn check(&self, core: &Core) -> Result {
        let Self { entity, kind, id, placeholder } = *self;
        let value =
            core.raw.has(entity, id).then(|| core.raw.get(entity, id, Result::ok)).flatten();
        // SAFETY: it is the entity's value.
        let find =
            |value| unsafe { find(core, (kind, id), value, &|handle| handle == placeholder) };
        if value.and_then(find).is_none() {
            return Ok(());
        }
        let text = format_args!(
            "a placeholder was written to it through `&mut`, in entity {:?}, and will never be \
             replaced; give the value to Commands::set",
            Entity(entity)
        );
        Err(Error::about(Status::NoEntity, "Commands::spawn", kind.name, text))
    }
}

impl View<'_> {
    /// Notes the lane's placeholders in the values that the view may write.
    ///
    /// # Safety
    /// The view's query begins with these terms and has commands, and nothing borrows its values.
    #[inline(never)]
    pub(super) unsafe fn note_written_placeholders(self, terms: Terms) {
        let mut positions = 0..;
        terms.each(&mut |kind, flags| {
            let term = positions.next().expect("the range has no end");
            let component = self.cursor.query.terms[term].component;
            let may_hold = match kind.description {
                Some(_) => component.has_handles(),
                None => kind.size >= size_of::<usize>(),
            };
            if !(may_hold && flags.contains(TermFlags::WRITE)) {
                return;
            }
            // SAFETY: the caller's promise; a column has a value for each of the view's entities.
            unsafe {
                let note = |entity, value: *const u8| {
                    let (id, is_wanted) = (component.id, |handle| (*self.lane).gave(handle));
                    if let Some(placeholder) = find(self.core, (kind, id), value, &is_wanted) {
                        self.core.mailbox.note_written(Written { entity, kind, id, placeholder });
                    }
                };
                if flags.contains(TermFlags::LOOKUP) {
                    let value = self.cursor.lookup(term as u32, raw::Entity::GLOBALS).ok();
                    value
                        .filter(|value| !value.is_null())
                        .inspect(|&value| note(raw::Entity::GLOBALS, value));
                } else if self.cursor.has(term) {
                    let (view, values) = (&self.cursor.view, self.column::<u8>(term));
                    for row in 0..view.count as usize {
                        note(*view.entities.add(row), values.add(row * kind.size));
                    }
                }
            }
        });
    }
}
