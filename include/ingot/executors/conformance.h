/* A check that a host runs on its own ingot_executor, in a test: header-only C99 or C++.
 *
 *     const char *fault = ingot_conformance_check(&executor);
 *     if (fault) fprintf(stderr, "%s\n", fault);
 *
 * It plays the owner with tasks of its own, so a faulty adapter gets a message here, where a world
 * would get corrupt memory. */
#ifndef INGOT_EXECUTORS_CONFORMANCE_H
#define INGOT_EXECUTORS_CONFORMANCE_H

#include "../ingot.h"
#include "detail/os.h"

#include <string.h>

/* NULL if the executor kept every rule; otherwise a static text that names a rule that it broke,
 * and the cure. It takes under a second, and hangs if `wait` does. A check is refused while another
 * runs. Run it while no world has a job on the executor, and after a fault let the pool drain. */
static inline const char *ingot_conformance_check(const ingot_executor *executor);

/* ---- The rest is private --------------------------------------------------------------- */

enum {
    INGOT_DETAIL_NO_FAULT,
    INGOT_DETAIL_WRONG_JOB,
    INGOT_DETAIL_TOO_MANY_CALLS,
    INGOT_DETAIL_RAN_PAST_WAIT,
    INGOT_DETAIL_BEGAN_AFTER_WAIT,
    INGOT_DETAIL_NO_TICKET
};

enum {
    INGOT_DETAIL_SLOW_TASKS = 8,
    INGOT_DETAIL_WAIT_ORDERS = 3,
    INGOT_DETAIL_PROBES = INGOT_DETAIL_SLOW_TASKS + (INGOT_DETAIL_WAIT_ORDERS + 1) * INGOT_MAX_JOBS,
    /* How long a slow call takes, and how long the owner gives the pool to begin one. */
    INGOT_DETAIL_NAPS = 3,
    INGOT_DETAIL_NAP_MS = 5
};

/* A task that records what is done with it. Each is used once, so a late call cannot be mistaken
 * for one of a newer task. */
typedef struct ingot_detail_probe {
    ingot_task task;
    uint64_t ticket;
    uint32_t slow_call; /* which call dawdles, counting from 1; 0 for none */
    ingot_detail_atomic begun, ended;
    ingot_detail_atomic closed; /* 0 while calls are allowed; then the fault that one would be */
    bool written;               /* not atomic, so that ThreadSanitizer checks the pool's ordering */
} ingot_detail_probe;

typedef struct ingot_detail_trial {
    ingot_detail_probe probes[INGOT_DETAIL_PROBES];
    uint32_t used;
    ingot_detail_atomic fault; /* the first one seen */
} ingot_detail_trial;

/* Static, because a faulty pool may call with any pointer, and after the check has returned. */
static inline ingot_detail_trial *ingot_detail_the_trial(void) {
    static ingot_detail_trial trial;
    return &trial;
}

static inline void ingot_detail_blame(uint32_t fault) {
    ingot_detail_replace(&ingot_detail_the_trial()->fault, INGOT_DETAIL_NO_FAULT, fault);
}

/* Naps until the value is not 0, but not for long: the pool may be running this inline, or never. */
static inline void ingot_detail_linger(ingot_detail_atomic *until) {
    for (int nap = 0; nap < INGOT_DETAIL_NAPS && !ingot_detail_load(until); nap++) ingot_detail_nap(INGOT_DETAIL_NAP_MS);
}

/* A probe's job is its `ticket` field, so that passing the task in place of the job shows. */
static inline void ingot_detail_probe_work(void *job) {
    ingot_detail_probe *probes = ingot_detail_the_trial()->probes;
    uintptr_t offset = (uintptr_t)job - (uintptr_t)&probes->ticket;
    if (offset % sizeof *probes != 0 || offset / sizeof *probes >= INGOT_DETAIL_PROBES) {
        ingot_detail_blame(INGOT_DETAIL_WRONG_JOB);
        return;
    }
    ingot_detail_probe *probe = &probes[offset / sizeof *probes];
    uint32_t call = ingot_detail_add(&probe->begun, 1) + 1;
    uint32_t closed = ingot_detail_load(&probe->closed);
    if (closed) ingot_detail_blame(closed);
    if (call > probe->task.count) ingot_detail_blame(INGOT_DETAIL_TOO_MANY_CALLS);
    if (call == probe->slow_call) ingot_detail_linger(&probe->closed);
    ingot_detail_add(&probe->ended, 1);
    if (call == 1) probe->written = true;
}

/* From now on, no call of the probe may run or begin. */
static inline void ingot_detail_probe_close(ingot_detail_probe *probe, uint32_t if_running, uint32_t if_late) {
    uint32_t ended = ingot_detail_load(&probe->ended);
    if (ingot_detail_load(&probe->begun) != ended) ingot_detail_blame(if_running);
    ingot_detail_store(&probe->closed, if_late);
    if (ingot_detail_load(&probe->begun) != ended) ingot_detail_blame(if_late);
    if (ingot_detail_load(&ingot_detail_the_trial()->fault)) return;
    if (ended > 0 && !probe->written) ingot_detail_blame(if_running);
}

static inline ingot_detail_probe *ingot_detail_probe_start(const ingot_executor *executor, uint32_t slot, uint32_t count,
                                                           uint32_t slow_call) {
    ingot_detail_trial *trial = ingot_detail_the_trial();
    ingot_detail_probe *probe = &trial->probes[trial->used++];
    probe->task.work = ingot_detail_probe_work;
    probe->task.job = &probe->ticket;
    probe->task.name = "ingot.conformance";
    probe->task.count = count;
    probe->task.slot = slot;
    probe->slow_call = slow_call;
    probe->ticket = executor->start(executor->user, &probe->task);
    if (!probe->ticket) ingot_detail_probe_close(probe, INGOT_DETAIL_NO_TICKET, INGOT_DETAIL_NO_TICKET);
    return probe;
}

static inline void ingot_detail_probe_wait(const ingot_executor *executor, ingot_detail_probe *probe) {
    if (!probe->ticket) return;
    executor->wait(executor->user, probe->ticket);
    ingot_detail_probe_close(probe, INGOT_DETAIL_RAN_PAST_WAIT, INGOT_DETAIL_BEGAN_AFTER_WAIT);
}

/* Waits while a call is under way: the first to begin, or the last. */
static inline void ingot_detail_try_slow_calls(const ingot_executor *executor) {
    for (uint32_t i = 0; i < INGOT_DETAIL_SLOW_TASKS; i++) {
        ingot_detail_probe *probe = ingot_detail_probe_start(executor, 0, executor->helpers, i % 2 ? executor->helpers : 1);
        if (probe->ticket) ingot_detail_linger(&probe->begun);
        ingot_detail_probe_wait(executor, probe);
    }
}

/* Waits at once, most often before any call has begun. */
static inline void ingot_detail_try_quick_waits(const ingot_executor *executor) {
    for (uint32_t i = 0; i < INGOT_MAX_JOBS; i++) {
        ingot_detail_probe_wait(executor, ingot_detail_probe_start(executor, i, 1 + i % executor->helpers, 0));
    }
}

/* Opens every ticket that a world can, and waits for them oldest first, newest first and mixed. */
static inline void ingot_detail_try_open_tickets(const ingot_executor *executor) {
    const uint32_t strides[INGOT_DETAIL_WAIT_ORDERS] = {1, INGOT_MAX_JOBS - 1, 27};
    for (int order = 0; order < INGOT_DETAIL_WAIT_ORDERS; order++) {
        ingot_detail_probe *open[INGOT_MAX_JOBS];
        for (uint32_t i = 0; i < INGOT_MAX_JOBS; i++) {
            open[i] = ingot_detail_probe_start(executor, i, 1 + i % executor->helpers, i % 32 == 0 ? 1 : 0);
        }
        for (uint32_t i = 0; i < INGOT_MAX_JOBS; i++) {
            ingot_detail_probe_wait(executor, open[i * strides[order] % INGOT_MAX_JOBS]);
        }
    }
}

static inline const char *ingot_detail_fault_text(uint32_t fault) {
    switch (fault) {
    case INGOT_DETAIL_WRONG_JOB:
        return "work was called with a pointer that is not task->job; call task->work(task->job)";
    case INGOT_DETAIL_TOO_MANY_CALLS:
        return "work was called more than task->count times; make at most that many calls, and keep each open "
               "ticket's task apart, for example by task->slot";
    case INGOT_DETAIL_RAN_PAST_WAIT:
        return "wait returned while a call was still running; wait until every call of that ticket has returned";
    case INGOT_DETAIL_BEGAN_AFTER_WAIT:
        return "wait returned, and a call began afterwards; run or cancel the ticket's queued calls first";
    case INGOT_DETAIL_NO_TICKET:
        return "start returned 0 while a call was running or still to come; return a ticket that is not 0, such "
               "as task->slot + 1";
    default:
        return NULL;
    }
}

static inline const char *ingot_conformance_check(const ingot_executor *executor) {
    if (!executor) return "the executor is NULL";
    if (executor->struct_size < offsetof(ingot_executor, wait) + sizeof executor->wait) {
        return "struct_size is too small; set it to sizeof(ingot_executor)";
    }
    if (!executor->start || !executor->wait) return "start or wait is NULL; give both, even where one does nothing";
    if (executor->helpers == 0) return NULL; /* a world has nothing to ask of it */

    static ingot_detail_atomic in_use;
    if (ingot_detail_replace(&in_use, 0, 1)) return "another check is running; run one at a time";
    ingot_detail_trial *trial = ingot_detail_the_trial();
    memset((void *)trial, 0, sizeof *trial);
    ingot_detail_try_slow_calls(executor);
    ingot_detail_try_quick_waits(executor);
    ingot_detail_try_open_tickets(executor);
    ingot_detail_linger(&trial->fault); /* gives stragglers time to show */
    const char *text = ingot_detail_fault_text(ingot_detail_load(&trial->fault));
    ingot_detail_store(&in_use, 0);
    return text;
}

#endif
