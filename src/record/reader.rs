//! A position in a buffer, which walks its commands in the order of playback.

use super::{Batch, Command, Lane};
use crate::memory::Ref;
use core::ptr::{NonNull, null_mut};
use core::sync::atomic::Ordering::Relaxed;

/// Commands that are recorded on the buffer's own lane while it reads are read too.
#[derive(Clone, Copy, Default)]
pub struct Reader {
    /// In the buffer's own lane; null before the first command.
    own: *mut Command,
    /// The batch that it is in, the next piece of that, and the place in the current piece's list.
    pub batch: Option<Ref<Batch>>,
    piece: usize,
    inner: *mut Command,
}

impl Reader {
    /// The next command, which stays the next until it is skipped.
    #[inline(always)]
    pub fn peek(&mut self, lane: &Lane) -> Option<Ref<Command>> {
        loop {
            let at = match self.batch {
                Some(batch) if self.inner.is_null() => {
                    self.next_piece(batch);
                    continue;
                }
                Some(_) => &mut self.inner,
                None => {
                    if self.own.is_null() {
                        self.own = lane.head.get();
                    }
                    if self.own.is_null() || self.own.cast() == lane.at.get() {
                        return None;
                    }
                    &mut self.own
                }
            };
            // SAFETY: every place in a list, short of the lane's end, holds a command or a jump.
            let command = unsafe {
                if let Some(target) = Command::jump(*at) {
                    *at = target;
                    continue;
                }
                Ref::new(NonNull::new_unchecked(*at))
            };
            let Some(batch) = command.batch() else { return Some(command) };
            self.skip(command);
            if batch.any.load(Relaxed) {
                (self.batch, self.piece, self.inner) = (Some(batch), 0, null_mut());
            }
        }
    }

    /// Where it is in the buffer's own lane.
    pub(super) fn position(&self) -> *mut Command {
        self.own
    }

    fn next_piece(&mut self, batch: Ref<Batch>) {
        if self.piece == batch.pieces {
            self.batch = None;
        } else {
            self.inner = batch.segment(self.piece).head.get();
            self.piece += 1;
        }
    }

    /// The command that [`Self::peek`] gave, and those that lie back to back with it.
    #[inline(always)]
    pub fn following(
        &self,
        first: Ref<Command>,
        lane: &Lane,
    ) -> impl Iterator<Item = Ref<Command>> + use<> {
        let (mut at, end) = (first.as_ptr(), lane.at.get());
        // SAFETY: every place in a list, short of the lane's end, holds a command or a jump.
        core::iter::from_fn(move || unsafe {
            let command = (at.cast() != end && Command::jump(at).is_none())
                .then(|| Ref::new(NonNull::new_unchecked(at)))?;
            at = at.byte_add(command.size as usize);
            Some(command)
        })
    }

    /// Moves past the command that [`Self::peek`] gave.
    #[inline(always)]
    pub fn skip(&mut self, command: Ref<Command>) {
        self.skip_run(command, 1);
    }

    /// Moves past that command and those after it, `count` in all and each of its size.
    #[inline(always)]
    pub fn skip_run(&mut self, first: Ref<Command>, count: usize) {
        let next = first.as_ptr().wrapping_byte_add(first.size as usize * count);
        if self.batch.is_some() { self.inner = next } else { self.own = next }
    }
}
