// What a program in Microsoft's C++ ABI needs beyond MinGW's libraries: the helpers that the compiler
// calls, and the compiled parts of libstdc++ under Microsoft's names. A test that uses a further one
// fails to link, and names it.
#include <chrono>
#include <condition_variable>
#include <cstdio>
#include <cstdlib>
#include <list>
#include <malloc.h>
#include <map>
#include <new>
#include <stdexcept>
#include <thread>
#include <unordered_map>

// ---- Helpers that the compiler calls ----

#pragma comment(linker, "/alternatename:__image_base__=__ImageBase")
#pragma comment(linker, "/alternatename:_setjmp=__intrinsic_setjmp")
#pragma comment(linker, "/alternatename:__chkstk=___chkstk_ms /include:___chkstk_ms")
#pragma comment(linker, "/alternatename:??_7type_info@@6B@=type_info_vtable")

extern "C" {
int _fltused = 0;
void *type_info_vtable[1];
void __std_terminate() { std::abort(); }

// The guard of a local static is 0 before its initialisation, -1 during it, and then the least int.
// The compiler's code calls these where the guard is above the epoch, and initialises on seeing -1.
thread_local int _Init_thread_epoch = INT_MIN;
void _Init_thread_header(int *guard) {
    for (int seen = 0; !__atomic_compare_exchange_n(guard, &seen, -1, false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST); seen = 0) {
        if (seen == INT_MIN) return;
        sched_yield();
    }
}
void _Init_thread_footer(int *guard) { __atomic_store_n(guard, INT_MIN, __ATOMIC_SEQ_CST); }
void _Init_thread_abort(int *guard) { __atomic_store_n(guard, 0, __ATOMIC_SEQ_CST); }
}

// ---- Allocation, which a test may replace ----

#define REPLACEABLE __attribute__((weak))

static void *or_abort(void *block) {
    if (!block) std::__throw_bad_alloc();
    return block;
}

REPLACEABLE void *operator new(size_t size) { return or_abort(std::malloc(size ? size : 1)); }
REPLACEABLE void *operator new(size_t size, const std::nothrow_t &) noexcept { return std::malloc(size ? size : 1); }
REPLACEABLE void *operator new[](size_t size) { return operator new(size); }
REPLACEABLE void *operator new[](size_t size, const std::nothrow_t &tag) noexcept { return operator new(size, tag); }
REPLACEABLE void operator delete(void *block) noexcept { std::free(block); }
REPLACEABLE void operator delete(void *block, size_t) noexcept { operator delete(block); }
REPLACEABLE void operator delete(void *block, const std::nothrow_t &) noexcept { operator delete(block); }
REPLACEABLE void operator delete[](void *block) noexcept { operator delete(block); }
REPLACEABLE void operator delete[](void *block, size_t) noexcept { operator delete(block); }

using std::align_val_t;
REPLACEABLE void *operator new(size_t size, align_val_t align, const std::nothrow_t &) noexcept {
    return _aligned_malloc(size ? size : 1, size_t(align));
}
REPLACEABLE void *operator new(size_t size, align_val_t align) { return or_abort(operator new(size, align, std::nothrow)); }
REPLACEABLE void *operator new[](size_t size, align_val_t align) { return operator new(size, align); }
REPLACEABLE void operator delete(void *block, align_val_t) noexcept { _aligned_free(block); }
REPLACEABLE void operator delete(void *block, size_t, align_val_t align) noexcept { operator delete(block, align); }
REPLACEABLE void operator delete(void *block, align_val_t align, const std::nothrow_t &) noexcept { operator delete(block, align); }
REPLACEABLE void operator delete[](void *block, align_val_t align) noexcept { operator delete(block, align); }
REPLACEABLE void operator delete[](void *block, size_t, align_val_t align) noexcept { operator delete(block, align); }

// ---- libstdc++ ----

// Returns what libstdc++'s function with a GNU symbol does. The two ABIs pass pointers and integers
// alike, with `this` first.
#define FORWARD(Result, symbol, ...)                   \
    extern Result gnu_##symbol(...) __asm__(#symbol); \
    return gnu_##symbol(__VA_ARGS__)

[[noreturn]] static void fail(const char *what) {
    std::fprintf(stderr, "the standard library failed: %s\n", what);
    std::abort();
}

namespace std {

const nothrow_t nothrow{};

void terminate() noexcept { fail("terminate"); }
void __throw_bad_alloc() { fail("bad_alloc"); }
void __throw_bad_array_new_length() { fail("bad_array_new_length"); }
void __throw_bad_function_call() { fail("bad_function_call"); }
void __throw_system_error(int) { fail("system_error"); }
void __throw_length_error(const char *what) { fail(what); }
void __throw_logic_error(const char *what) { fail(what); }
void __throw_out_of_range(const char *what) { fail(what); }
void __throw_out_of_range_fmt(const char *what, ...) { fail(what); }

exception::~exception() noexcept = default;
const char *exception::what() const noexcept { return "std::exception"; }
bad_alloc::~bad_alloc() noexcept = default;
const char *bad_alloc::what() const noexcept { return "std::bad_alloc"; }

using node = _Rb_tree_node_base;
node *_Rb_tree_increment(node *at) noexcept { FORWARD(node *, _ZSt18_Rb_tree_incrementPSt18_Rb_tree_node_base, at); }
node *_Rb_tree_decrement(node *at) noexcept { FORWARD(node *, _ZSt18_Rb_tree_decrementPSt18_Rb_tree_node_base, at); }
const node *_Rb_tree_increment(const node *at) noexcept { return _Rb_tree_increment(const_cast<node *>(at)); }
const node *_Rb_tree_decrement(const node *at) noexcept { return _Rb_tree_decrement(const_cast<node *>(at)); }
void _Rb_tree_insert_and_rebalance(bool left, node *added, node *parent, node &header) noexcept {
    FORWARD(void, _ZSt29_Rb_tree_insert_and_rebalancebPSt18_Rb_tree_node_baseS0_RS_, left, added, parent, &header);
}
node *_Rb_tree_rebalance_for_erase(node *const erased, node &header) noexcept {
    FORWARD(node *, _ZSt28_Rb_tree_rebalance_for_erasePSt18_Rb_tree_node_baseRS_, erased, &header);
}

size_t _Hash_bytes(const void *bytes, size_t size, size_t seed) { FORWARD(size_t, _ZSt11_Hash_bytesPKvyy, bytes, size, seed); }

namespace __detail {

size_t _Prime_rehash_policy::_M_next_bkt(size_t count) const {
    FORWARD(size_t, _ZNKSt8__detail20_Prime_rehash_policy11_M_next_bktEy, this, count);
}
pair<bool, size_t> _Prime_rehash_policy::_M_need_rehash(size_t buckets, size_t items, size_t added) const {
    using answer = pair<bool, size_t>;
    FORWARD(answer, _ZNKSt8__detail20_Prime_rehash_policy14_M_need_rehashEyyy, this, buckets, items, added);
}

void _List_node_base::_M_hook(_List_node_base *const next) noexcept { FORWARD(void, _ZNSt8__detail15_List_node_base7_M_hookEPS0_, this, next); }
void _List_node_base::_M_unhook() noexcept { FORWARD(void, _ZNSt8__detail15_List_node_base9_M_unhookEv, this); }
void _List_node_base::_M_transfer(_List_node_base *const first, _List_node_base *const last) noexcept {
    FORWARD(void, _ZNSt8__detail15_List_node_base11_M_transferEPS0_S1_, this, first, last);
}
void _List_node_base::swap(_List_node_base &a, _List_node_base &b) noexcept { FORWARD(void, _ZNSt8__detail15_List_node_base4swapERS0_S1_, &a, &b); }

}  // namespace __detail

chrono::steady_clock::time_point chrono::steady_clock::now() noexcept {
    timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return time_point(chrono::seconds(now.tv_sec) + chrono::nanoseconds(now.tv_nsec));
}

condition_variable::condition_variable() noexcept = default;
condition_variable::~condition_variable() noexcept = default;
void condition_variable::wait(unique_lock<mutex> &lock) { _M_cond.wait(*lock.mutex()); }
void condition_variable::notify_one() noexcept { _M_cond.notify_one(); }
void condition_variable::notify_all() noexcept { _M_cond.notify_all(); }

thread::_State::~_State() = default;
void thread::_M_start_thread(_State_ptr state, void (*)()) {
    auto run = [](void *owned) -> void * {
        _State_ptr(static_cast<_State *>(owned))->_M_run();
        return nullptr;
    };
    if (pthread_create(&_M_id._M_thread, nullptr, run, state.release()) != 0) fail("no thread could be started");
}
void thread::join() {
    if (pthread_join(_M_id._M_thread, nullptr) != 0) fail("the thread cannot be joined");
    _M_id = id();
}

}  // namespace std
