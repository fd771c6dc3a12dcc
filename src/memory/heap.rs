//! The host's allocator behind a lock, with a count of bytes for each purpose.

use super::lock::Waiting;
use super::{Ref, Surplus};
use crate::diag::{Error, Result};
use allocator_api2::alloc::{AllocError, Allocator};
use core::alloc::Layout;
use core::ffi::c_void;
use core::ptr::NonNull;
use core::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use spin::mutex::SpinMutex;

#[derive(Clone, Copy)]
pub struct HostAllocator {
    pub user: *mut c_void,
    pub alloc: unsafe extern "C" fn(*mut c_void, usize, usize) -> *mut c_void,
    pub free: unsafe extern "C" fn(*mut c_void, *mut c_void, usize, usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// Component values, handles and enabled bits.
    Columns,
    Index,
    /// Archetypes, partitions, chunk headers and shared values.
    Structure,
    Queries,
    Commands,
    /// Jobs, systems and listeners.
    Schedule,
    Snapshots,
    Trace,
    /// The world itself, and its registry.
    Other,
}

const PURPOSES: usize = Purpose::Other as usize + 1;

struct Account {
    heap: NonNull<Heap>,
    bytes: AtomicUsize,
}

pub struct Heap {
    host: SpinMutex<HostAllocator>,
    waiting: Waiting,
    pub surplus: Surplus,
    accounts: [Account; PURPOSES],
}

impl Heap {
    /// # Safety
    /// `host` behaves as an allocator, on any thread, until [`Heap::destroy`].
    pub unsafe fn create(host: HostAllocator) -> Result<Ref<Self>> {
        // SAFETY: the caller's promise; the block has the layout of a `Heap`.
        unsafe {
            let block = (host.alloc)(host.user, size_of::<Self>(), align_of::<Self>());
            let heap = NonNull::new(block.cast::<Self>()).ok_or(Error::OUT_OF_MEMORY)?;
            let accounts = core::array::from_fn(|_| Account { heap, bytes: AtomicUsize::new(0) });
            accounts[Purpose::Other as usize].bytes.store(size_of::<Self>(), Relaxed);
            heap.write(Self {
                host: SpinMutex::new(host),
                waiting: Waiting::default(),
                surplus: Surplus::default(),
                accounts,
            });
            Ok(Ref::new(heap))
        }
    }

    /// # Safety
    /// Everything from the heap has been freed.
    pub unsafe fn destroy(heap: Ref<Self>) {
        debug_assert_eq!(heap.total(), size_of::<Self>(), "the world leaked");
        let host = *heap.host.lock();
        // SAFETY: this is the block that `create` took.
        unsafe {
            (host.free)(host.user, heap.as_ptr().cast(), size_of::<Self>(), align_of::<Self>())
        };
    }

    pub fn account(&self, purpose: Purpose) -> Alloc {
        // SAFETY: the heap is the last thing that a world frees.
        Alloc(unsafe { Ref::to(&self.accounts[purpose as usize]) })
    }

    pub fn bytes(&self, purpose: Purpose) -> usize {
        self.accounts[purpose as usize].bytes.load(Relaxed)
    }

    pub fn total(&self) -> usize {
        self.accounts.iter().map(|account| account.bytes.load(Relaxed)).sum()
    }
}

/// The heap, for one purpose. Any thread may use it.
#[derive(Clone, Copy)]
pub struct Alloc(Ref<Account>);

impl Alloc {
    #[inline]
    pub(super) fn surplus(&self) -> &Surplus {
        // SAFETY: the heap outlives its accounts.
        unsafe { &self.0.heap.as_ref().surplus }
    }

    #[inline]
    pub fn waiting(&self) -> &Waiting {
        // SAFETY: the heap outlives its accounts.
        unsafe { &self.0.heap.as_ref().waiting }
    }

    #[inline(always)]
    pub fn take(self, layout: Layout) -> Result<NonNull<u8>> {
        self.try_take(layout).ok_or(Error::OUT_OF_MEMORY)
    }

    /// [`Self::take`], with a result that fits in a register.
    #[inline(never)]
    fn try_take(self, layout: Layout) -> Option<NonNull<u8>> {
        debug_assert!(layout.size() > 0);
        // SAFETY: the heap outlives its accounts, and its allocator is called under the lock.
        let block = unsafe {
            let host = self.waiting().lock(&self.0.heap.as_ref().host);
            (host.alloc)(host.user, layout.size(), layout.align())
        };
        let block = NonNull::new(block.cast())?;
        self.0.bytes.fetch_add(layout.size(), Relaxed);
        Some(block)
    }

    /// # Safety
    /// `block` came from [`Self::take`] with this layout, and is no longer used.
    #[inline(never)]
    pub unsafe fn give(self, block: NonNull<u8>, layout: Layout) {
        self.0.bytes.fetch_sub(layout.size(), Relaxed);
        // SAFETY: the caller's promise; the allocator is called under the lock.
        unsafe {
            let host = self.waiting().lock(&self.0.heap.as_ref().host);
            (host.free)(host.user, block.as_ptr().cast(), layout.size(), layout.align());
        }
    }

    pub fn boxed<T>(self, value: T) -> Result<Ref<T>> {
        let block = if size_of::<T>() == 0 {
            NonNull::dangling()
        } else {
            self.take(Layout::new::<T>())?.cast()
        };
        // SAFETY: the block is fresh, has the layout of a `T`, and stays until `unbox`.
        unsafe {
            block.write(value);
            Ok(Ref::new(block))
        }
    }

    /// # Safety
    /// `object` came from [`Self::boxed`], and is no longer used.
    pub unsafe fn unbox<T: ?Sized>(self, object: Ref<T>) {
        let layout = Layout::for_value::<T>(&object);
        // SAFETY: the caller's promise.
        unsafe {
            object.as_ptr().drop_in_place();
            if layout.size() > 0 {
                self.give(object.raw().cast(), layout);
            }
        }
    }
}

// SAFETY: blocks stay good until they are given back, through any copy of the handle. The
// collections that use this never ask for 0 bytes.
unsafe impl Allocator for Alloc {
    fn allocate(&self, layout: Layout) -> core::result::Result<NonNull<[u8]>, AllocError> {
        let block = self.take(layout).map_err(|_| AllocError)?;
        Ok(NonNull::slice_from_raw_parts(block, layout.size()))
    }

    unsafe fn deallocate(&self, block: NonNull<u8>, layout: Layout) {
        // SAFETY: the trait asks the same of its caller.
        unsafe { self.give(block, layout) }
    }
}
