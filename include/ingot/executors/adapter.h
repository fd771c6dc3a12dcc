/* Makes an executor from any scheduler that can queue a function: header-only C99 or C++.
 *
 *     static bool submit(void *scheduler, void (*run)(void *), void *argument) {
 *         return my_scheduler_push(scheduler, run, argument);
 *     }
 *
 *     ingot_adapter *adapter;
 *     if (ingot_adapter_new(workers, submit, scheduler, &adapter) != INGOT_OK) ...
 *     ingot_world_set_executor(world, ingot_adapter_executor(adapter));
 *
 * A job never waits for the scheduler, and its owner runs none of the scheduler's other tasks. What
 * is queued belongs to no job: it helps with those that are open when it begins, if there are any.
 * So a scheduler whose workers are all busy only leaves the job to its owner.
 *
 * Several worlds may share an adapter, from one thread or from many. */
#ifndef INGOT_EXECUTORS_ADAPTER_H
#define INGOT_EXECUTORS_ADAPTER_H

#include "../ingot.h"
#include "detail/tickets.h"

typedef struct ingot_adapter ingot_adapter;

/* Arranges one call of `run(argument)`, on any thread and at any time, and returns true; or returns
 * false and arranges none. The owner of a job calls it. At most `helpers` calls are ever queued and
 * not begun. */
typedef bool (*ingot_submit_fn)(void *scheduler, void (*run)(void *argument), void *argument);

/* As many as a world accepts. */
#define INGOT_ADAPTER_MAX_HELPERS 4095u

/* Makes an adapter through which up to `helpers` of the scheduler's workers join the owner in a job.
 * This is the only call that allocates, and it uses malloc.
 *
 * INGOT_INVALID_ARGUMENT: `submit` or `out` is NULL. INGOT_LIMIT: more than
 * INGOT_ADAPTER_MAX_HELPERS. INGOT_OUT_OF_MEMORY. */
static inline ingot_status ingot_adapter_new(uint32_t helpers, ingot_submit_fn submit, void *scheduler, ingot_adapter **out);

/* For ingot_world_desc or ingot_world_set_executor; it lives as long as the adapter. NULL for NULL. */
static inline const ingot_executor *ingot_adapter_executor(const ingot_adapter *adapter);

/* Whether every call that was submitted has returned. True for NULL. */
static inline bool ingot_adapter_is_idle(ingot_adapter *adapter);

/* Blocks until the adapter is idle, which needs the scheduler to be running still, and frees it. A
 * world that uses it can then still finish its jobs, be freed or get another executor, but must start
 * no job. It accepts NULL. */
static inline void ingot_adapter_free(ingot_adapter *adapter);

/* ---- The rest is private --------------------------------------------------------------- */

struct ingot_adapter {
    ingot_detail_tickets tickets;
    ingot_submit_fn submit;
    void *scheduler;
    ingot_detail_atomic queued;     /* calls that were submitted and have not begun */
    ingot_detail_atomic unfinished; /* calls that were submitted and have not returned */
};

/* A call leaves `queued`, then looks for tickets; an owner opens its ticket, then reads `queued`. So
 * each call that the owner counts on will see that ticket. */
static inline void ingot_detail_adapter_run(void *argument) {
    ingot_adapter *adapter = (ingot_adapter *)argument;
    ingot_detail_add(&adapter->queued, -1);
    while (ingot_detail_call_each(&adapter->tickets)) {
    }
    ingot_detail_add(&adapter->unfinished, -1);
}

/* Submits one call. Returns false where enough are queued already, or the scheduler refuses. */
static inline bool ingot_detail_adapter_submit(ingot_adapter *adapter) {
    uint32_t queued = 0, found;
    while ((found = ingot_detail_replace(&adapter->queued, queued, queued + 1)) != queued) {
        if (found >= adapter->tickets.executor.helpers) return false;
        queued = found;
    }
    ingot_detail_add(&adapter->unfinished, 1);
    if (adapter->submit(adapter->scheduler, ingot_detail_adapter_run, adapter)) return true;
    ingot_detail_add(&adapter->queued, -1);
    ingot_detail_add(&adapter->unfinished, -1);
    return false;
}

static inline uint64_t ingot_detail_adapter_start(void *user, const ingot_task *task) {
    ingot_adapter *adapter = (ingot_adapter *)user;
    uint64_t ticket = ingot_detail_open_ticket(&adapter->tickets, task);
    for (uint32_t call = 0; ticket && call < task->count && ingot_detail_adapter_submit(adapter); call++) {
    }
    return ticket;
}

static inline ingot_status ingot_adapter_new(uint32_t helpers, ingot_submit_fn submit, void *scheduler, ingot_adapter **out) {
    if (!submit || !out) return INGOT_INVALID_ARGUMENT;
    if (helpers > INGOT_ADAPTER_MAX_HELPERS) return INGOT_LIMIT;
    ingot_adapter *adapter = (ingot_adapter *)ingot_detail_new_tickets(sizeof(ingot_adapter), ingot_detail_adapter_start);
    if (!adapter) return INGOT_OUT_OF_MEMORY;
    adapter->tickets.executor.helpers = helpers;
    adapter->submit = submit;
    adapter->scheduler = scheduler;
    *out = adapter;
    return INGOT_OK;
}

static inline const ingot_executor *ingot_adapter_executor(const ingot_adapter *adapter) {
    return adapter ? &adapter->tickets.executor : NULL;
}

static inline bool ingot_adapter_is_idle(ingot_adapter *adapter) {
    return !adapter || ingot_detail_load(&adapter->unfinished) == 0;
}

static inline void ingot_adapter_free(ingot_adapter *adapter) {
    while (!ingot_adapter_is_idle(adapter)) ingot_detail_nap(1);
    if (adapter) ingot_detail_free_tickets(&adapter->tickets);
}

#endif
