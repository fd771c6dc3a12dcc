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
#include "detail/tickets.h"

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

/* Ends the threads. A world that uses the pool can then still finish its jobs, be freed or get
 * another executor, but must start no job. It accepts NULL. */
static inline void ingot_threads_free(ingot_threads *pool);

/* ---- The rest is private ------------------------------------------------------------------
 *
 * `start` opens a ticket and bumps `posted`, on which idle helpers spin. So a job moves two cache
 * lines between cores, and takes a lock only where somebody sleeps. */

struct ingot_threads {
    ingot_detail_tickets tickets;
    ingot_detail_atomic posted; /* changes whenever helpers have something new to look at */
    ingot_detail_atomic sleepers;
    ingot_detail_atomic closing;
    char padding[INGOT_DETAIL_LINE];
    ingot_detail_monitor idle; /* where helpers sleep */
    ingot_detail_thread helpers[INGOT_THREADS_MAX - 1];
};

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
        if (!ingot_detail_call_each(&pool->tickets)) ingot_detail_idle(pool, seen);
    }
}

/* Wakes a sleeper for each open call that the helpers who are awake cannot take. */
static inline void ingot_detail_recruit(ingot_threads *pool, uint32_t sleepers) {
    uint32_t calls = 0, awake = pool->tickets.executor.helpers - sleepers;
    for (uint32_t i = 0, state; i < INGOT_MAX_JOBS && (state = ingot_detail_load(&pool->tickets.table[i].state)) != 0; i++) {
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
    uint64_t ticket = ingot_detail_open_ticket(&pool->tickets, task);
    if (!ticket) return 0;
    ingot_detail_add(&pool->posted, 1);
    uint32_t sleepers = ingot_detail_load(&pool->sleepers);
    if (sleepers > 0) ingot_detail_recruit(pool, sleepers);
    return ticket;
}

/* A pool with no threads yet, or NULL. */
static inline ingot_threads *ingot_detail_empty_pool(void) {
    ingot_threads *pool = (ingot_threads *)ingot_detail_new_tickets(sizeof(ingot_threads), ingot_detail_start);
    if (!pool || ingot_detail_monitor_init(&pool->idle)) return pool;
    ingot_detail_free_tickets(&pool->tickets);
    return NULL;
}

static inline ingot_status ingot_threads_new(uint32_t threads, ingot_threads **out) {
    if (!out) return INGOT_INVALID_ARGUMENT;
    if (threads > INGOT_THREADS_MAX) return INGOT_LIMIT;
    if (threads == 0) threads = ingot_detail_cores();
    if (threads > INGOT_THREADS_MAX) threads = INGOT_THREADS_MAX;

    ingot_threads *pool = ingot_detail_empty_pool();
    if (!pool) return INGOT_OUT_OF_MEMORY;
    for (uint32_t *started = &pool->tickets.executor.helpers; *started + 1 < threads; ++*started) {
        if (!ingot_detail_thread_start(&pool->helpers[*started], ingot_detail_helper, pool)) {
            ingot_threads_free(pool);
            return INGOT_OUT_OF_MEMORY;
        }
    }
    *out = pool;
    return INGOT_OK;
}

static inline const ingot_executor *ingot_threads_executor(const ingot_threads *pool) {
    return pool ? &pool->tickets.executor : NULL;
}

static inline void ingot_threads_free(ingot_threads *pool) {
    if (!pool) return;
    ingot_detail_lock(&pool->idle);
    ingot_detail_store(&pool->closing, 1);
    ingot_detail_add(&pool->posted, 1);
    ingot_detail_unlock(&pool->idle);
    ingot_detail_wake_all(&pool->idle);
    for (uint32_t i = 0; i < pool->tickets.executor.helpers; i++) ingot_detail_thread_join(pool->helpers[i]);
    ingot_detail_monitor_destroy(&pool->idle);
    ingot_detail_free_tickets(&pool->tickets);
}

#endif
