//! All that the library takes from its surroundings: the C runtime's allocator for worlds that are
//! given none, and a way to stop after a panic.
//!
//! Without the feature `c-runtime` the object needs only `memcpy` and its kin.

use core::ffi::{c_char, c_void};
use core::ptr::null_mut;
use core::sync::atomic::{AtomicPtr, Ordering};

type AllocFn = unsafe extern "C" fn(*mut c_void, usize, usize) -> *mut c_void;
type FreeFn = unsafe extern "C" fn(*mut c_void, *mut c_void, usize, usize);
type FatalFn = unsafe extern "C" fn(*const c_char, *const c_char, u32);

/// The functions of an `ingot_allocator` for a world that is given none. They ignore `user`.
#[cfg(feature = "c-runtime")]
pub(crate) const DEFAULT_ALLOCATOR: Option<(AllocFn, FreeFn)> = Some((heap::alloc, heap::release));
#[cfg(not(feature = "c-runtime"))]
pub(crate) const DEFAULT_ALLOCATOR: Option<(AllocFn, FreeFn)> = None;

/// An `Option<FatalFn>`.
static FATAL_HANDLER: AtomicPtr<()> = AtomicPtr::new(null_mut());

pub(crate) fn set_fatal_handler(handler: Option<FatalFn>) {
    let address = handler.map_or(null_mut(), |handler| handler as *mut ());
    FATAL_HANDLER.store(address, Ordering::Release);
}

/// Any alignment from `malloc`, which every C runtime has; their aligned allocators all differ.
///
/// cbindgen:ignore
#[cfg(feature = "c-runtime")]
mod heap {
    use core::ffi::c_void;

    unsafe extern "C" {
        safe fn malloc(size: usize) -> *mut c_void;
        fn free(block: *mut c_void);
    }

    const POINTER: usize = size_of::<*mut c_void>();

    /// Whether `malloc` aligns such a block by itself. Some align a small one only to its size.
    fn is_natural(size: usize, align: usize) -> bool {
        align <= 2 * POINTER && align <= size
    }

    /// A block that is not natural lies inside a larger one, whose address is stored just before it.
    pub(super) extern "C" fn alloc(_user: *mut c_void, size: usize, align: usize) -> *mut c_void {
        if is_natural(size, align) {
            return malloc(size);
        }
        let outer = malloc(size.saturating_add(align).saturating_add(POINTER));
        if outer.is_null() {
            return outer;
        }
        let offset = POINTER + ((outer.addr() + POINTER).wrapping_neg() & (align - 1));
        // SAFETY: `offset` is at least `POINTER` and below `POINTER + align`, so both the stored
        // address and the `size` bytes after it are inside the outer block.
        unsafe {
            let block = outer.byte_add(offset);
            block.cast::<*mut c_void>().sub(1).write_unaligned(outer);
            block
        }
    }

    /// # Safety
    ///
    /// `block` came from [`alloc`] with this size and alignment, and was not released since.
    pub(super) unsafe extern "C" fn release(
        _user: *mut c_void,
        block: *mut c_void,
        size: usize,
        align: usize,
    ) {
        // SAFETY: the same size and alignment chose the same case in `alloc`, so this is the
        // address that `malloc` returned.
        unsafe {
            if is_natural(size, align) {
                free(block);
            } else {
                free(block.cast::<*mut c_void>().sub(1).read_unaligned());
            }
        }
    }

    #[cfg(test)]
    mod tests {
        use core::ptr::null_mut;

        use super::{alloc, release};

        #[test]
        fn blocks_have_every_alignment_and_their_whole_size() {
            for align in (0..=16).map(|power| 1 << power) {
                for size in [1, 7, 8, 16, 17, 4096, 100_000] {
                    let block = alloc(null_mut(), size, align);
                    assert!(!block.is_null());
                    assert_eq!(block.addr() % align, 0);
                    // SAFETY: the block has `size` bytes, and is released as it was allocated.
                    unsafe {
                        block.cast::<u8>().write_bytes(0xAB, size);
                        release(null_mut(), block, size, align);
                    }
                }
            }
        }
    }
}

/// What Rust's standard library would provide.
///
/// cbindgen:ignore
#[cfg(feature = "standalone")]
mod standalone {
    use core::alloc::{GlobalAlloc, Layout};
    use core::fmt::{self, Write};
    use core::panic::PanicInfo;
    use core::sync::atomic::Ordering;

    use super::{FATAL_HANDLER, FatalFn};

    /// The crate `alloc` does not link without a global allocator. Ingot takes every byte from a
    /// world's allocator, so this one has nothing to give.
    struct NoMemory;

    // SAFETY: an allocator may always fail, and then never has a block to take back.
    unsafe impl GlobalAlloc for NoMemory {
        unsafe fn alloc(&self, _: Layout) -> *mut u8 {
            core::ptr::null_mut()
        }

        unsafe fn dealloc(&self, _: *mut u8, _: Layout) {}
    }

    #[global_allocator]
    static GLOBAL: NoMemory = NoMemory;

    /// A C string on the stack. What does not fit is cut off, and the last byte stays zero.
    struct Message {
        bytes: [u8; 512],
        len: usize,
    }

    impl Write for Message {
        fn write_str(&mut self, text: &str) -> fmt::Result {
            let fits = text.floor_char_boundary(self.bytes.len() - 1 - self.len);
            self.bytes[self.len..][..fits].copy_from_slice(&text.as_bytes()[..fits]);
            self.len += fits;
            if fits == text.len() { Ok(()) } else { Err(fmt::Error) }
        }
    }

    #[panic_handler]
    fn panic(info: &PanicInfo) -> ! {
        let address = FATAL_HANDLER.load(Ordering::Acquire);
        // SAFETY: `set_fatal_handler` stored a `FatalFn`, or null, which is `None`.
        let handler = unsafe { core::mem::transmute::<*mut (), Option<FatalFn>>(address) };
        if let Some(handler) = handler {
            let mut message = Message { bytes: [0; _], len: 0 };
            // An error only says that the message was cut off.
            let _ = write!(message, "{}", info.message());
            let (file, line) =
                info.location().map_or((c"", 0), |at| (at.file_as_c_str(), at.line()));
            // SAFETY: the host gave this function for this use, and both strings end in a zero.
            unsafe { handler(message.bytes.as_ptr().cast(), file.as_ptr(), line) };
        }
        abort()
    }

    #[cfg(feature = "c-runtime")]
    unsafe extern "C" {
        safe fn abort() -> !;
    }

    /// Traps; or, on a processor that is not named here, stops the thread for good.
    #[cfg(not(feature = "c-runtime"))]
    fn abort() -> ! {
        loop {
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            // SAFETY: the instruction only raises an exception.
            unsafe {
                core::arch::asm!("ud2", options(nomem, nostack))
            };
            #[cfg(any(target_arch = "arm", target_arch = "aarch64"))]
            // SAFETY: the instruction only raises an exception.
            unsafe {
                core::arch::asm!("udf #0", options(nomem, nostack))
            };
            #[cfg(target_arch = "wasm32")]
            core::arch::wasm32::unreachable();
            #[cfg(not(target_arch = "wasm32"))]
            core::hint::spin_loop();
        }
    }

    /// Panics, for the test of the fatal-error handler. It is in no build that ships.
    #[cfg(feature = "test-panic")]
    #[unsafe(no_mangle)]
    extern "C" fn ingot_test_panic(padding: u32) {
        panic!("provoked with {padding}{:é<1$}", "", padding as usize);
    }
}
