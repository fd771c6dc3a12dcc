/* Atomics, locks and threads for the headers in the folder above, on Win32 and on pthreads.
 * Not part of the API.
 *
 * It uses only what a strict C99 build declares: by the time a host includes it, it is too late to
 * set a feature macro. Every atomic operation is sequentially consistent. */
#ifndef INGOT_EXECUTORS_DETAIL_OS_H
#define INGOT_EXECUTORS_DETAIL_OS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef _WIN32
/* A host that wants all of <windows.h> includes it first. */
#pragma push_macro("WIN32_LEAN_AND_MEAN")
#pragma push_macro("NOMINMAX")
#undef WIN32_LEAN_AND_MEAN
#undef NOMINMAX
#define WIN32_LEAN_AND_MEAN
#define NOMINMAX
#include <windows.h>
#pragma pop_macro("NOMINMAX")
#pragma pop_macro("WIN32_LEAN_AND_MEAN")
#include <process.h>
#if defined(_MSC_VER) && !defined(__clang__)
#include <intrin.h>
#endif
#else
#include <poll.h>
#include <pthread.h>
#include <sys/select.h>
#endif

/* ---- Atomics: each that changes a value returns the old one ---------------------------- */

#ifdef _MSC_VER

/* These are the intrinsics, since Unreal removes the macros that <windows.h> has for them. */
typedef volatile LONG ingot_detail_atomic;

static inline uint32_t ingot_detail_load(ingot_detail_atomic *at) {
#ifdef __clang__
    return (uint32_t)__atomic_load_n(at, __ATOMIC_SEQ_CST);
#else
    return (uint32_t)ReadAcquire(at);
#endif
}
static inline void ingot_detail_store(ingot_detail_atomic *at, uint32_t value) {
    _InterlockedExchange(at, (LONG)value);
}
static inline uint32_t ingot_detail_add(ingot_detail_atomic *at, int32_t amount) {
    return (uint32_t)_InterlockedExchangeAdd(at, amount);
}
static inline uint32_t ingot_detail_and(ingot_detail_atomic *at, uint32_t bits) {
    return (uint32_t)_InterlockedAnd(at, (LONG)bits);
}
/* Stores `value` only where it finds `expected`. */
static inline uint32_t ingot_detail_replace(ingot_detail_atomic *at, uint32_t expected, uint32_t value) {
    return (uint32_t)_InterlockedCompareExchange(at, (LONG)value, (LONG)expected);
}

#else

typedef uint32_t ingot_detail_atomic;

static inline uint32_t ingot_detail_load(ingot_detail_atomic *at) {
    return __atomic_load_n(at, __ATOMIC_SEQ_CST);
}
static inline void ingot_detail_store(ingot_detail_atomic *at, uint32_t value) {
    __atomic_store_n(at, value, __ATOMIC_SEQ_CST);
}
static inline uint32_t ingot_detail_add(ingot_detail_atomic *at, int32_t amount) {
    return __atomic_fetch_add(at, (uint32_t)amount, __ATOMIC_SEQ_CST);
}
static inline uint32_t ingot_detail_and(ingot_detail_atomic *at, uint32_t bits) {
    return __atomic_fetch_and(at, bits, __ATOMIC_SEQ_CST);
}
/* Stores `value` only where it finds `expected`. */
static inline uint32_t ingot_detail_replace(ingot_detail_atomic *at, uint32_t expected, uint32_t value) {
    __atomic_compare_exchange_n(at, &expected, value, false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);
    return expected;
}

#endif

/* One turn of a spin loop: some tens of nanoseconds, with no system call. */
static inline void ingot_detail_pause(void) {
#if defined(_MSC_VER) && !defined(__clang__) && defined(_M_ARM64)
    __isb(_ARM64_BARRIER_SY);
#elif defined(_MSC_VER) && !defined(__clang__)
    YieldProcessor();
#elif defined(__x86_64__) || defined(__i386__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ __volatile__("isb"); /* on most cores `yield` takes no time at all */
#endif
}

/* ---- Locks and threads ----------------------------------------------------------------- */

#ifdef _WIN32

/* A mutex with its condition variable. */
typedef struct ingot_detail_monitor {
    SRWLOCK mutex;
    CONDITION_VARIABLE condition;
} ingot_detail_monitor;

static inline bool ingot_detail_monitor_init(ingot_detail_monitor *monitor) {
    InitializeSRWLock(&monitor->mutex);
    InitializeConditionVariable(&monitor->condition);
    return true;
}
static inline void ingot_detail_monitor_destroy(ingot_detail_monitor *monitor) {
    (void)monitor;
}
static inline void ingot_detail_lock(ingot_detail_monitor *monitor) {
    AcquireSRWLockExclusive(&monitor->mutex);
}
static inline void ingot_detail_unlock(ingot_detail_monitor *monitor) {
    ReleaseSRWLockExclusive(&monitor->mutex);
}
static inline void ingot_detail_sleep(ingot_detail_monitor *monitor) {
    SleepConditionVariableSRW(&monitor->condition, &monitor->mutex, INFINITE, 0);
}
static inline void ingot_detail_wake_one(ingot_detail_monitor *monitor) {
    WakeConditionVariable(&monitor->condition);
}
static inline void ingot_detail_wake_all(ingot_detail_monitor *monitor) {
    WakeAllConditionVariable(&monitor->condition);
}

typedef HANDLE ingot_detail_thread;
/* A thread's function is `static INGOT_DETAIL_THREAD_MAIN name(void *)`, and returns 0. */
#define INGOT_DETAIL_THREAD_MAIN unsigned __stdcall

static inline bool ingot_detail_thread_start(ingot_detail_thread *thread, unsigned(__stdcall *run)(void *), void *user) {
    *thread = (HANDLE)_beginthreadex(NULL, 0, run, user, 0, NULL);
    return *thread != NULL;
}
static inline void ingot_detail_thread_join(ingot_detail_thread thread) {
    WaitForSingleObject(thread, INFINITE);
    CloseHandle(thread);
}
static inline void ingot_detail_nap(int milliseconds) {
    Sleep((DWORD)milliseconds);
}
/* Gives the processor to another thread that is ready, even to one of lower priority. */
static inline void ingot_detail_relax(void) {
    SwitchToThread();
}

#else

/* A mutex with its condition variable. */
typedef struct ingot_detail_monitor {
    pthread_mutex_t mutex;
    pthread_cond_t condition;
} ingot_detail_monitor;

static inline bool ingot_detail_monitor_init(ingot_detail_monitor *monitor) {
    if (pthread_mutex_init(&monitor->mutex, NULL) != 0) return false;
    if (pthread_cond_init(&monitor->condition, NULL) == 0) return true;
    pthread_mutex_destroy(&monitor->mutex);
    return false;
}
static inline void ingot_detail_monitor_destroy(ingot_detail_monitor *monitor) {
    pthread_cond_destroy(&monitor->condition);
    pthread_mutex_destroy(&monitor->mutex);
}
static inline void ingot_detail_lock(ingot_detail_monitor *monitor) {
    pthread_mutex_lock(&monitor->mutex);
}
static inline void ingot_detail_unlock(ingot_detail_monitor *monitor) {
    pthread_mutex_unlock(&monitor->mutex);
}
static inline void ingot_detail_sleep(ingot_detail_monitor *monitor) {
    pthread_cond_wait(&monitor->condition, &monitor->mutex);
}
static inline void ingot_detail_wake_one(ingot_detail_monitor *monitor) {
    pthread_cond_signal(&monitor->condition);
}
static inline void ingot_detail_wake_all(ingot_detail_monitor *monitor) {
    pthread_cond_broadcast(&monitor->condition);
}

typedef pthread_t ingot_detail_thread;
/* A thread's function is `static INGOT_DETAIL_THREAD_MAIN name(void *)`, and returns 0. */
#define INGOT_DETAIL_THREAD_MAIN void *

static inline bool ingot_detail_thread_start(ingot_detail_thread *thread, void *(*run)(void *), void *user) {
    return pthread_create(thread, NULL, run, user) == 0;
}
static inline void ingot_detail_thread_join(ingot_detail_thread thread) {
    pthread_join(thread, NULL);
}
static inline void ingot_detail_nap(int milliseconds) {
    poll(NULL, 0, milliseconds);
}
/* Gives the processor to another thread. It sleeps for some microseconds, since sched_yield would
 * pass over a thread of lower priority. */
static inline void ingot_detail_relax(void) {
    struct timeval moment = {0, 20};
    select(0, NULL, NULL, NULL, &moment);
}

#endif

#endif
