//! Copying, filling and prefetching raw bytes.

use core::mem::MaybeUninit;

/// The most that [`copy_inline`] is worth using for.
pub const INLINE_BYTES: usize = 128;

/// Copies the first and the last `T` of a range, which may overlap.
///
/// # Safety
/// Both ranges are good for `size` bytes, and that is at least the size of a `T`.
#[inline(always)]
unsafe fn copy_ends<T>(to: *mut u8, from: *const u8, size: usize) {
    let tail = size - size_of::<T>();
    // SAFETY: the caller's promise.
    unsafe {
        let first = from.cast::<MaybeUninit<T>>().read_unaligned();
        let last = from.add(tail).cast::<MaybeUninit<T>>().read_unaligned();
        to.cast::<MaybeUninit<T>>().write_unaligned(first);
        to.add(tail).cast::<MaybeUninit<T>>().write_unaligned(last);
    }
}

/// Copies the first and the last `BYTES` of a range, 16 at a time, which keeps them off the stack.
///
/// # Safety
/// Both ranges are good for `size` bytes, and that is at least `BYTES`. They are one, or apart.
#[inline(always)]
unsafe fn copy_ends_in_steps<const BYTES: usize>(to: *mut u8, from: *const u8, size: usize) {
    for start in [0, size - BYTES] {
        for step in 0..BYTES / 16 {
            let at = start + step * 16;
            // SAFETY: the caller's promise.
            unsafe { to.add(at).copy_from(from.add(at), 16) };
        }
    }
}

/// `memmove`, without the call for the sizes that most components have.
///
/// # Safety
/// Both ranges are good for `size` bytes.
#[inline(always)]
pub unsafe fn copy_small(to: *mut u8, from: *const u8, size: usize) {
    // SAFETY: the caller's promise, and each arm covers sizes from one to two of its type.
    unsafe {
        if size.wrapping_sub(8) <= 8 {
            copy_ends::<u64>(to, from, size);
        } else if size.wrapping_sub(4) <= 4 {
            copy_ends::<u32>(to, from, size);
        } else {
            to.copy_from(from, size);
        }
    }
}

/// Copies without any call, so that a loop around it keeps its values in registers.
///
/// # Safety
/// Both ranges are good for `size` bytes, which is 1 to [`INLINE_BYTES`]. They are one, or apart.
#[inline(always)]
pub unsafe fn copy_inline(to: *mut u8, from: *const u8, size: usize) {
    // SAFETY: the caller's promise, and each arm covers sizes from one to two of its type.
    unsafe {
        if size.wrapping_sub(8) <= 8 {
            return copy_ends::<u64>(to, from, size);
        }
        match size {
            65.. => copy_ends_in_steps::<64>(to, from, size),
            33.. => copy_ends_in_steps::<32>(to, from, size),
            17.. => copy_ends_in_steps::<16>(to, from, size),
            4.. => copy_ends::<u32>(to, from, size),
            2.. => copy_ends::<u16>(to, from, size),
            _ => copy_ends::<u8>(to, from, 1),
        }
    }
}

/// Writes `count` copies of one value.
///
/// # Safety
/// `to` is good for `count` values of `size` bytes, and does not overlap `from`.
pub unsafe fn fill(to: *mut u8, from: *const u8, size: usize, count: usize) {
    /// Doubling stops here, so that the source of each copy stays in the nearest cache.
    const PATTERN: usize = 4096;
    let total = size * count;
    // SAFETY: every copy stays within `total` bytes, and reads only what was written before it.
    unsafe {
        let mut done = count.min(8) * size;
        (0..count.min(8)).for_each(|row| copy_small(to.add(row * size), from, size));
        let mut pattern = done;
        while done < total {
            let step = pattern.min(total - done);
            to.add(done).copy_from_nonoverlapping(to, step);
            done += step;
            if pattern < PATTERN {
                pattern = done;
            }
        }
    }
}

/// Asks for a cache line ahead of its use. Any address will do.
#[inline(always)]
pub fn prefetch<T>(at: *const T) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch never faults, and every x86-64 has SSE.
    unsafe {
        core::arch::x86_64::_mm_prefetch::<{ core::arch::x86_64::_MM_HINT_T0 }>(at.cast());
    }
    #[cfg(target_arch = "aarch64")]
    // SAFETY: a prefetch never faults, and changes no register.
    unsafe {
        core::arch::asm!("prfm pldl1keep, [{}]", in(reg) at.addr(), options(nostack, nomem, preserves_flags));
    }
    let _ = at;
}

/// Asks for the first few cache lines of a block; the processor finds the rest by itself.
#[inline(always)]
pub fn prefetch_start(block: *const u8, bytes: usize) {
    (0..2).for_each(|line| prefetch(block.wrapping_add(line * 64)));
    if bytes > 128 {
        (2..6).for_each(|line| prefetch(block.wrapping_add(line * 64)));
    }
}
