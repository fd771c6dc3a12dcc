//! Another Rust library in the same host, with its own standard library, allocator and unwinding.

/// Allocates `count` bytes, sends them through a panic, and returns how many arrived.
#[unsafe(no_mangle)]
pub extern "C" fn other_unwind(count: usize) -> usize {
    let caught = std::panic::catch_unwind(|| std::panic::resume_unwind(Box::new(vec![0u8; count])));
    caught.err().and_then(|payload| payload.downcast::<Vec<u8>>().ok()).map_or(0, |bytes| bytes.len())
}
