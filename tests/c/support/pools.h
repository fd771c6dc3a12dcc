/* Executors that run a task at every time that ingot_executor allows, and check how they are called. */
#ifndef INGOT_TESTS_POOLS_H
#define INGOT_TESTS_POOLS_H

#include "../check.h"

#include <ingot/executors/threads.h>

#include <string.h>

typedef enum pool_kind {
    NO_POOL,
    RUNS_INLINE,
    RUNS_NEVER,
    RUNS_IN_WAIT,
    OWNER_IS_ITS_THREAD, /* a wait runs every queued task, whichever ticket it is for */
    ONE_THREAD_FOR_EIGHT,
    THREE_THREADS,
    POOL_KINDS
} pool_kind;

static const char *const pool_names[POOL_KINDS] = {
    "no pool", "inline", "never", "in wait", "owner as thread", "one thread for eight", "three threads",
};

typedef struct pool_slot {
    const ingot_task *task; /* while its ticket is open */
    bool queued;
    ingot_task forwarded;
    uint64_t forwarded_ticket;
} pool_slot;

static struct {
    pool_kind kind;
    ingot_executor executor;
    ingot_threads *threads;
    pool_slot slots[INGOT_MAX_JOBS];
    size_t starts, open_tickets;
} pool;

static inline void pool_make_every_call(void *slot) {
    const ingot_task *task = ((pool_slot *)slot)->task;
    for (uint32_t i = 0; i < task->count; i++) task->work(task->job);
}

static inline uint64_t pool_start(void *user, const ingot_task *task) {
    CHECK(user == &pool && task->count <= pool.executor.helpers && task->slot < INGOT_MAX_JOBS);
    pool_slot *slot = &pool.slots[task->slot];
    CHECK(!slot->task);
    *slot = (pool_slot){task, true, *task, 0};
    pool.starts++;
    if (pool.kind == RUNS_INLINE) {
        pool_make_every_call(slot);
        slot->task = NULL;
        return 0;
    }
    if (pool.kind == ONE_THREAD_FOR_EIGHT) {
        slot->forwarded = (ingot_task){pool_make_every_call, slot, task->name, 1, task->slot};
    }
    if (pool.threads) {
        const ingot_executor *real = ingot_threads_executor(pool.threads);
        slot->forwarded_ticket = real->start(real->user, &slot->forwarded);
    }
    pool.open_tickets++;
    return task->slot + 1;
}

static inline void pool_wait(void *user, uint64_t ticket) {
    CHECK(user == &pool && ticket >= 1 && ticket <= INGOT_MAX_JOBS);
    pool_slot *slot = &pool.slots[ticket - 1];
    CHECK(slot->task);
    if (pool.kind == RUNS_IN_WAIT) pool_make_every_call(slot);
    if (pool.kind == OWNER_IS_ITS_THREAD) {
        for (size_t i = INGOT_MAX_JOBS; i-- > 0;) {
            if (pool.slots[i].queued) pool_make_every_call(&pool.slots[i]);
            pool.slots[i].queued = false;
        }
    }
    if (slot->forwarded_ticket) {
        const ingot_executor *real = ingot_threads_executor(pool.threads);
        real->wait(real->user, slot->forwarded_ticket);
    }
    slot->task = NULL;
    pool.open_tickets--;
}

static inline void pool_open(pool_kind kind) {
    uint32_t helpers = kind == NO_POOL ? 0 : kind == ONE_THREAD_FOR_EIGHT ? 8 : 3;
    memset(&pool, 0, sizeof pool);
    pool.kind = kind;
    pool.executor = *INGOT_DESC(ingot_executor, helpers, &pool, pool_start, pool_wait);
    if (kind == ONE_THREAD_FOR_EIGHT) CHECK_OK(ingot_threads_new(2, &pool.threads));
    if (kind == THREE_THREADS) CHECK_OK(ingot_threads_new(4, &pool.threads));
}

static inline void pool_close(void) {
    CHECK(pool.open_tickets == 0);
    ingot_threads_free(pool.threads);
}

#endif
