/* The open tickets of an executor that drops the calls that have not begun. Not part of the API.
 *
 * A ticket is a slot, whose one atomic word counts the calls that are pending and those that run.
 * Helpers take pending calls from any slot. `wait` clears the pending ones, and so waits only for
 * calls that are at work on its own job. */
#ifndef INGOT_EXECUTORS_DETAIL_TICKETS_H
#define INGOT_EXECUTORS_DETAIL_TICKETS_H

#include "../../ingot.h"
#include "os.h"

#include <stdlib.h>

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

/* The first member of each such executor's own struct, so `executor.user` points to both. */
typedef struct ingot_detail_tickets {
    ingot_detail_slot table[INGOT_MAX_JOBS];
    ingot_executor executor;
    ingot_detail_atomic outliving; /* the tickets that were open when the host freed the executor */
    void *block;                   /* what malloc gave, before it was aligned */
    ingot_detail_monitor waiting;  /* where owners sleep */
    char padding[INGOT_DETAIL_LINE];
} ingot_detail_tickets;

/* Opens a ticket for the task. Returns 0 where the owner is to do the job alone: no call is wanted,
 * or other worlds hold every slot. (task->slot will not do: it is unique only within one world.) */
static inline uint64_t ingot_detail_open_ticket(ingot_detail_tickets *tickets, const ingot_task *task) {
    uint32_t calls = task->count < tickets->executor.helpers ? task->count : tickets->executor.helpers;
    for (uint32_t i = 0; calls > 0 && i < INGOT_MAX_JOBS; i++) {
        ingot_detail_slot *slot = &tickets->table[i];
        if (ingot_detail_replace(&slot->state, INGOT_DETAIL_FREE, INGOT_DETAIL_OPEN) != INGOT_DETAIL_FREE &&
            ingot_detail_replace(&slot->state, 0, INGOT_DETAIL_OPEN) != 0) {
            continue;
        }
        slot->work = task->work;
        slot->job = task->job;
        ingot_detail_store(&slot->state, INGOT_DETAIL_OPEN | calls);
        return i + 1;
    }
    return 0;
}

/* Makes one of the slot's pending calls, if any is left. */
static inline bool ingot_detail_call(ingot_detail_tickets *tickets, ingot_detail_slot *slot, uint32_t state) {
    for (;;) {
        if (!(state & INGOT_DETAIL_PENDING)) return false;
        uint32_t found = ingot_detail_replace(&slot->state, state, state - 1 + INGOT_DETAIL_ONE_RUNNING);
        if (found == state) break;
        state = found;
    }
    slot->work(slot->job);
    state = ingot_detail_add(&slot->state, -INGOT_DETAIL_ONE_RUNNING);
    if ((state & INGOT_DETAIL_OWNER_ASLEEP) && (state & INGOT_DETAIL_RUNNING) == INGOT_DETAIL_ONE_RUNNING) {
        ingot_detail_lock(&tickets->waiting);
        ingot_detail_unlock(&tickets->waiting);
        ingot_detail_wake_all(&tickets->waiting);
    }
    return true;
}

/* Makes one pending call of each ticket. Returns whether there was any. */
static inline bool ingot_detail_call_each(ingot_detail_tickets *tickets) {
    bool worked = false;
    for (uint32_t i = 0, state; i < INGOT_MAX_JOBS && (state = ingot_detail_load(&tickets->table[i].state)) != 0; i++) {
        if (ingot_detail_call(tickets, &tickets->table[i], state)) worked = true;
    }
    return worked;
}

static inline void ingot_detail_release_tickets(ingot_detail_tickets *tickets) {
    ingot_detail_monitor_destroy(&tickets->waiting);
    free(tickets->block);
}

static inline void ingot_detail_wait(void *user, uint64_t ticket) {
    ingot_detail_tickets *tickets = (ingot_detail_tickets *)user;
    ingot_detail_atomic *state = &tickets->table[ticket - 1].state;
    /* Cancels the calls that have not begun. */
    uint32_t running = ingot_detail_and(state, ~(uint32_t)INGOT_DETAIL_PENDING) & INGOT_DETAIL_RUNNING;
    for (int spin = 0; running && spin < INGOT_DETAIL_SPINS; spin++) {
        ingot_detail_pause();
        running = ingot_detail_load(state) & INGOT_DETAIL_RUNNING;
    }
    if (running) {
        ingot_detail_lock(&tickets->waiting);
        ingot_detail_add(state, INGOT_DETAIL_OWNER_ASLEEP);
        while (ingot_detail_load(state) & INGOT_DETAIL_RUNNING) ingot_detail_sleep(&tickets->waiting);
        ingot_detail_unlock(&tickets->waiting);
    }
    ingot_detail_store(state, INGOT_DETAIL_FREE);
    if (ingot_detail_load(&tickets->outliving) && ingot_detail_add(&tickets->outliving, -1) == 1) {
        ingot_detail_release_tickets(tickets);
    }
}

/* Returns a zeroed struct of `size` bytes that begins with the tickets and has no helpers, or NULL. */
static inline void *ingot_detail_new_tickets(size_t size, uint64_t (*start)(void *user, const ingot_task *task)) {
    char *block = (char *)calloc(1, size + INGOT_DETAIL_LINE);
    if (!block) return NULL;
    void *aligned = block + INGOT_DETAIL_LINE - (uintptr_t)block % INGOT_DETAIL_LINE;
    ingot_detail_tickets *tickets = (ingot_detail_tickets *)aligned;
    tickets->block = block;
    tickets->executor.struct_size = sizeof tickets->executor;
    tickets->executor.user = tickets;
    tickets->executor.start = start;
    tickets->executor.wait = ingot_detail_wait;
    tickets->executor.relax = ingot_detail_relax;
    if (ingot_detail_monitor_init(&tickets->waiting)) return tickets;
    free(block);
    return NULL;
}

/* Frees that struct, which no helper may use any more. Where a world still has a job in flight, as
 * when C++ destroys the executor just before the world, the last `wait` frees it instead. */
static inline void ingot_detail_free_tickets(ingot_detail_tickets *tickets) {
    uint32_t still_open = 0;
    for (uint32_t i = 0; i < INGOT_MAX_JOBS; i++) {
        if (ingot_detail_load(&tickets->table[i].state) & INGOT_DETAIL_OPEN) still_open++;
    }
    tickets->executor.helpers = 0;
    ingot_detail_store(&tickets->outliving, still_open);
    if (still_open == 0) ingot_detail_release_tickets(tickets);
}

#endif
