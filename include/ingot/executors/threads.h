/* A thread pool for hosts that have none: header-only C99 or C++, on pthreads or Win32.
 *
 *     ingot_threads *pool;
 *     if (ingot_threads_new(0, &pool) != INGOT_OK) ...
 *     ingot_world_set_executor(world, ingot_threads_executor(pool));
 *     ...
 *     ingot_world_free(world);
 *     ingot_threads_free(pool);
 *
 * Several worlds may share a pool, from one thread or from many. */
#ifndef INGOT_EXECUTORS_THREADS_H
#define INGOT_EXECUTORS_THREADS_H

#include "../ingot.h"
#include "detail/cores.h"
#include "detail/os.h"

#include <stdlib.h>

typedef struct ingot_threads ingot_threads;

#define INGOT_THREADS_MAX 256u

/* Makes a pool in which `threads` threads work on a job. The owner is one of them, so it starts
 * one fewer. 0 is one for each physical core that the caller's affinity allows. This is the only
 * call that allocates, and it uses malloc.
 *
 * INGOT_INVALID_ARGUMENT: `out` is NULL. INGOT_LIMIT: more than INGOT_THREADS_MAX.
 * INGOT_OUT_OF_MEMORY: the system refused memory or a thread. */
static inline ingot_status ingot_threads_new(uint32_t threads, ingot_threads **out);

/* For ingot_world_desc or ingot_world_set_executor; it lives as long as the pool. Its `helpers` is
 * the number of threads that were started. NULL for a NULL pool. */
static inline const ingot_executor *ingot_threads_executor(const ingot_threads *pool);

/* Ends the threads. First free the worlds that use the pool, or give them another executor.
 * It accepts NULL. */
static inline void ingot_threads_free(ingot_threads *pool);

/* ---- The rest is private ------------------------------------------------------------------
 *
 * A ticket is a slot, whose one atomic word counts the calls that are pending and those that run.
 * `start` fills a slot and bumps `posted`, on which idle helpers spin. So a job moves two cache
 * lines between cores, and takes a lock only where somebody sleeps. */

enum {
    /* A slot's state. It is 0 until first used, and the lowest free slot is always taken, so a
     * scan ends at the first 0. */
    INGOT_DETAIL_PENDING = 0xfff,
    INGOT_DETAIL_ONE_RUNNING = 0x1000,
    INGOT_DETAIL_RUNNING = 0xfff000,
    INGOT_DETAIL_OWNER_ASLEEP = 0x1000000,
    INGOT_DETAIL_OPEN = 0x2000000,
    INGOT_DETAIL_FREE = 0x4000000,

    /* Roughly 0.1 ms: enough to bridge the gaps between a frame's jobs, and not that between frames. */
    INGOT_DETAIL_SPINS = 4096,
    /* Apple's cores have lines of this size, and Intel's fetch lines of 64 bytes in pairs. */
    INGOT_DETAIL_LINE = 128
};

typedef struct ingot_detail_slot {
    void (*work)(void *job);
    void *job;
    ingot_detail_atomic state;
    char padding[INGOT_DETAIL_LINE - 2 * sizeof(void *) - sizeof(ingot_detail_atomic)];
} ingot_detail_slot;

struct ingot_threads {
    ingot_detail_slot tickets[INGOT_MAX_JOBS];
    ingot_detail_atomic posted; /* changes whenever helpers have something new to look at */
    ingot_detail_atomic sleepers;
    ingot_detail_atomic closing;
    char padding[INGOT_DETAIL_LINE - 3 * sizeof(ingot_detail_atomic)];
    ingot_executor executor;
    ingot_detail_monitor idle;    /* where helpers sleep */
    ingot_detail_monitor waiting; /* where owners sleep */
    ingot_detail_thread helpers[INGOT_THREADS_MAX - 1];
    void *block; /* what malloc gave, before it was aligned */
};

/* Makes one of the slot's pending calls, if any is left. */
static inline bool ingot_detail_call(ingot_threads *pool, ingot_detail_slot *slot, uint32_t state) {
    for (;;) {
        if (!(state & INGOT_DETAIL_PENDING)) return false;
        uint32_t found = ingot_detail_replace(&slot->state, state, state - 1 + INGOT_DETAIL_ONE_RUNNING);
        if (found == state) break;
        state = found;
    }
    slot->work(slot->job);
    state = ingot_detail_add(&slot->state, -INGOT_DETAIL_ONE_RUNNING);
    if ((state & INGOT_DETAIL_OWNER_ASLEEP) && (state & INGOT_DETAIL_RUNNING) == INGOT_DETAIL_ONE_RUNNING) {
        ingot_detail_lock(&pool->waiting);
        ingot_detail_unlock(&pool->waiting);
        ingot_detail_wake_all(&pool->waiting);
    }
    return true;
}

/* Returns once `posted` may differ from `seen`. */
static inline void ingot_detail_idle(ingot_threads *pool, uint32_t seen) {
    for (int spin = 0; spin < INGOT_DETAIL_SPINS; spin++) {
        if (ingot_detail_load(&pool->posted) != seen) return;
        ingot_detail_pause();
    }
    /* A helper writes `sleepers`, then reads `posted`; an owner does the reverse. So at least one
     * sees the other, and no wake-up is lost. */
    ingot_detail_lock(&pool->idle);
    ingot_detail_add(&pool->sleepers, 1);
    if (ingot_detail_load(&pool->posted) == seen) ingot_detail_sleep(&pool->idle);
    ingot_detail_add(&pool->sleepers, -1);
    ingot_detail_unlock(&pool->idle);
}

static inline INGOT_DETAIL_THREAD_MAIN ingot_detail_helper(void *user) {
    ingot_threads *pool = (ingot_threads *)user;
    for (;;) {
        uint32_t seen = ingot_detail_load(&pool->posted);
        if (ingot_detail_load(&pool->closing)) return 0;
        bool worked = false;
        for (uint32_t i = 0, state; i < INGOT_MAX_JOBS && (state = ingot_detail_load(&pool->tickets[i].state)) != 0; i++) {
            if (ingot_detail_call(pool, &pool->tickets[i], state)) worked = true;
        }
        if (!worked) ingot_detail_idle(pool, seen);
    }
}

/* Wakes a sleeper for each open call that the helpers who are awake cannot take. */
static inline void ingot_detail_recruit(ingot_threads *pool, uint32_t sleepers) {
    uint32_t calls = 0, awake = pool->executor.helpers - sleepers;
    for (uint32_t i = 0, state; i < INGOT_MAX_JOBS && (state = ingot_detail_load(&pool->tickets[i].state)) != 0; i++) {
        calls += (state & INGOT_DETAIL_PENDING) + (state & INGOT_DETAIL_RUNNING) / INGOT_DETAIL_ONE_RUNNING;
    }
    if (calls <= awake) return;
    /* Past the lock, each helper that was counted is truly asleep, or has seen the job. */
    ingot_detail_lock(&pool->idle);
    ingot_detail_unlock(&pool->idle);
    if (calls - awake >= sleepers) {
        ingot_detail_wake_all(&pool->idle);
    } else {
        for (; awake < calls; awake++) ingot_detail_wake_one(&pool->idle);
    }
}

static inline uint64_t ingot_detail_start(void *user, const ingot_task *task) {
    ingot_threads *pool = (ingot_threads *)user;
    uint32_t calls = task->count < pool->executor.helpers ? task->count : pool->executor.helpers;
    if (calls == 0) return 0;
    /* task->slot will not do: it is unique only within one world. */
    for (uint32_t i = 0; i < INGOT_MAX_JOBS; i++) {
        ingot_detail_slot *slot = &pool->tickets[i];
        if (ingot_detail_replace(&slot->state, INGOT_DETAIL_FREE, INGOT_DETAIL_OPEN) != INGOT_DETAIL_FREE &&
            ingot_detail_replace(&slot->state, 0, INGOT_DETAIL_OPEN) != 0) {
            continue;
        }
        slot->work = task->work;
        slot->job = task->job;
        ingot_detail_store(&slot->state, INGOT_DETAIL_OPEN | calls);
        ingot_detail_add(&pool->posted, 1);
        uint32_t sleepers = ingot_detail_load(&pool->sleepers);
        if (sleepers > 0) ingot_detail_recruit(pool, sleepers);
        return i + 1;
    }
    return 0; /* other worlds hold every slot: the owner does this job alone */
}

static inline void ingot_detail_wait(void *user, uint64_t ticket) {
    ingot_threads *pool = (ingot_threads *)user;
    ingot_detail_atomic *state = &pool->tickets[ticket - 1].state;
    /* Cancels the calls that have not begun. */
    uint32_t running = ingot_detail_and(state, ~(uint32_t)INGOT_DETAIL_PENDING) & INGOT_DETAIL_RUNNING;
    for (int spin = 0; running && spin < INGOT_DETAIL_SPINS; spin++) {
        ingot_detail_pause();
        running = ingot_detail_load(state) & INGOT_DETAIL_RUNNING;
    }
    if (running) {
        ingot_detail_lock(&pool->waiting);
        ingot_detail_add(state, INGOT_DETAIL_OWNER_ASLEEP);
        while (ingot_detail_load(state) & INGOT_DETAIL_RUNNING) ingot_detail_sleep(&pool->waiting);
        ingot_detail_unlock(&pool->waiting);
    }
    ingot_detail_store(state, INGOT_DETAIL_FREE);
}

/* A pool with no threads yet, or NULL. */
static inline ingot_threads *ingot_detail_empty_pool(void) {
    char *block = (char *)calloc(1, sizeof(ingot_threads) + INGOT_DETAIL_LINE);
    if (!block) return NULL;
    ingot_threads *pool = (ingot_threads *)(void *)(block + INGOT_DETAIL_LINE - (uintptr_t)block % INGOT_DETAIL_LINE);
    pool->block = block;
    pool->executor.struct_size = sizeof pool->executor;
    pool->executor.user = pool;
    pool->executor.start = ingot_detail_start;
    pool->executor.wait = ingot_detail_wait;
    if (ingot_detail_monitor_init(&pool->idle)) {
        if (ingot_detail_monitor_init(&pool->waiting)) return pool;
        ingot_detail_monitor_destroy(&pool->idle);
    }
    free(block);
    return NULL;
}

static inline ingot_status ingot_threads_new(uint32_t threads, ingot_threads **out) {
    if (!out) return INGOT_INVALID_ARGUMENT;
    if (threads > INGOT_THREADS_MAX) return INGOT_LIMIT;
    if (threads == 0) threads = ingot_detail_cores();
    if (threads > INGOT_THREADS_MAX) threads = INGOT_THREADS_MAX;

    ingot_threads *pool = ingot_detail_empty_pool();
    if (!pool) return INGOT_OUT_OF_MEMORY;
    for (; pool->executor.helpers + 1 < threads; pool->executor.helpers++) {
        if (!ingot_detail_thread_start(&pool->helpers[pool->executor.helpers], ingot_detail_helper, pool)) {
            ingot_threads_free(pool);
            return INGOT_OUT_OF_MEMORY;
        }
    }
    *out = pool;
    return INGOT_OK;
}

static inline const ingot_executor *ingot_threads_executor(const ingot_threads *pool) {
    return pool ? &pool->executor : NULL;
}

static inline void ingot_threads_free(ingot_threads *pool) {
    if (!pool) return;
    ingot_detail_lock(&pool->idle);
    ingot_detail_store(&pool->closing, 1);
    ingot_detail_add(&pool->posted, 1);
    ingot_detail_unlock(&pool->idle);
    ingot_detail_wake_all(&pool->idle);
    for (uint32_t i = 0; i < pool->executor.helpers; i++) ingot_detail_thread_join(pool->helpers[i]);
    ingot_detail_monitor_destroy(&pool->waiting);
    ingot_detail_monitor_destroy(&pool->idle);
    free(pool->block);
}

#endif
