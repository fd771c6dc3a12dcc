//! A thread's floating-point mode: how it rounds, and what it does with tiny numbers.
//!
//! A job runs in the mode that the owner had when it started it, whichever thread takes a piece.
//! Ingot itself does no arithmetic on floats, so only callbacks can tell.

/// The control bits of the processor's registers. It is empty where the mode cannot be changed.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct FloatMode(u64);

impl FloatMode {
    #[inline]
    pub fn current() -> Self {
        Self(registers::read())
    }

    /// Runs `call` in this mode, and then gives the thread its own again.
    #[inline]
    pub fn during(self, call: impl FnOnce()) {
        let own = Self::current();
        if own != self {
            // SAFETY: both modes were read from a thread of this process.
            unsafe { registers::write(self.0) };
        }
        call();
        if own != self {
            // SAFETY: the mode was read from this thread.
            unsafe { registers::write(own.0) };
        }
    }
}

/// MXCSR without its exception flags, and above it the x87 control word.
#[cfg(all(any(target_arch = "x86_64", target_arch = "x86"), target_feature = "sse"))]
mod registers {
    use core::arch::asm;

    const FLAGS: u32 = 0x3f;

    fn read_both() -> (u32, u16) {
        let (mut sse, mut x87) = (0u32, 0u16);
        // SAFETY: the instructions only store to these two.
        unsafe {
            asm!("stmxcsr [{}]", "fnstcw [{}]", in(reg) &raw mut sse, in(reg) &raw mut x87,
                options(nostack, preserves_flags));
        }
        (sse, x87)
    }

    pub fn read() -> u64 {
        let (sse, x87) = read_both();
        u64::from(sse & !FLAGS) | u64::from(x87) << 32
    }

    /// # Safety
    /// `mode` came from [`read`].
    pub unsafe fn write(mode: u64) {
        let (sse, x87) = (mode as u32 | read_both().0 & FLAGS, (mode >> 32) as u16);
        // SAFETY: the caller's promise, so no reserved bit is set.
        unsafe {
            asm!("ldmxcsr [{}]", "fldcw [{}]", in(reg) &raw const sse, in(reg) &raw const x87,
                options(nostack, readonly));
        }
    }
}

/// FPCR.
#[cfg(all(target_arch = "aarch64", target_feature = "neon"))]
mod registers {
    use core::arch::asm;

    pub fn read() -> u64 {
        let mode;
        // SAFETY: the instruction only reads the register.
        unsafe { asm!("mrs {}, fpcr", out(reg) mode, options(nomem, nostack, preserves_flags)) };
        mode
    }

    /// # Safety
    /// `mode` came from [`read`].
    pub unsafe fn write(mode: u64) {
        // SAFETY: the caller's promise, so no reserved bit is set.
        unsafe { asm!("msr fpcr, {}", in(reg) mode, options(nostack, preserves_flags)) };
    }
}

#[cfg(not(any(
    all(any(target_arch = "x86_64", target_arch = "x86"), target_feature = "sse"),
    all(target_arch = "aarch64", target_feature = "neon")
)))]
mod registers {
    pub fn read() -> u64 {
        0
    }

    /// # Safety
    /// None is needed here.
    pub unsafe fn write(_: u64) {}
}
