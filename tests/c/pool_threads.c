/* The ready-made pool, driven with tasks of the test's own. */
#include "pool_gate.h"
#include "pool_scene.h"

#include <ingot/executors/threads.h>

/* Far longer than a helper or an owner spins. */
enum { ASLEEP_MS = 20 };

static uint64_t start(ingot_threads *pool, void (*work)(void *), void *job, uint32_t count) {
    const ingot_executor *executor = ingot_threads_executor(pool);
    ingot_task task = {.work = work, .job = job, .name = "test", .count = count};
    return executor->start(executor->user, &task);
}

static void finish(ingot_threads *pool, uint64_t ticket) {
    const ingot_executor *executor = ingot_threads_executor(pool);
    CHECK(ticket != 0);
    executor->wait(executor->user, ticket);
}

static ingot_threads *new_pool(uint32_t threads) {
    ingot_threads *pool = NULL;
    CHECK_OK(ingot_threads_new(threads, &pool));
    return pool;
}

static void bad_arguments_are_refused(void) {
    ingot_threads *pool = NULL;
    CHECK_STATUS(ingot_threads_new(2, NULL), INGOT_INVALID_ARGUMENT);
    CHECK_STATUS(ingot_threads_new(INGOT_THREADS_MAX + 1, &pool), INGOT_LIMIT);
    CHECK(pool == NULL);
    CHECK(ingot_threads_executor(NULL) == NULL);
    ingot_threads_free(NULL);
}

static void the_owner_counts_as_one_thread(void) {
    const uint32_t asked[] = {1, 2, 5, 0};
    for (size_t i = 0; i < sizeof asked / sizeof *asked; i++) {
        ingot_threads *pool = new_pool(asked[i]);
        CHECK(ingot_threads_executor(pool)->helpers + 1 == (asked[i] ? asked[i] : ingot_detail_cores()));
        ingot_threads_free(pool);
    }
}

static void a_pool_without_helpers_gives_no_ticket(void) {
    ingot_threads *pool = new_pool(1);
    gate g = {0};
    CHECK(start(pool, pass_gate, &g, 1) == 0);
    ingot_threads_free(pool);
    CHECK(g.begun == 0);
}

static void sleeping_helpers_all_wake_and_run_at_once(void) {
    ingot_threads *pool = new_pool(5);
    for (uint32_t count = 1; count <= 4; count++) {
        ingot_detail_nap(ASLEEP_MS);
        gate g = {0};
        uint64_t ticket = start(pool, pass_gate, &g, count);
        await(&g.begun, count);
        ingot_detail_store(&g.open, 1);
        finish(pool, ticket);
        CHECK(ingot_detail_load(&g.begun) == count && ingot_detail_load(&g.ended) == count);
    }
    ingot_threads_free(pool);
}

static void a_long_job_does_not_keep_the_next_from_sleeping_helpers(void) {
    ingot_threads *pool = new_pool(4);
    gate gates[3] = {{0}};
    uint64_t tickets[3];
    for (int i = 0; i < 3; i++) {
        ingot_detail_nap(ASLEEP_MS);
        tickets[i] = start(pool, pass_gate, &gates[i], 1);
        await(&gates[i].begun, 1);
    }
    for (int i = 0; i < 3; i++) {
        ingot_detail_store(&gates[i].open, 1);
        finish(pool, tickets[i]);
        CHECK(gates[i].ended == 1);
    }
    ingot_threads_free(pool);
}

static void waiting_cancels_calls_that_have_not_begun(void) {
    ingot_threads *pool = new_pool(2);
    gate busy = {0}, queued = {0};
    uint64_t tickets[INGOT_MAX_JOBS];
    tickets[0] = start(pool, pass_gate, &busy, 1);
    await(&busy.begun, 1);
    for (uint32_t i = 1; i < INGOT_MAX_JOBS; i++) tickets[i] = start(pool, pass_gate, &queued, 1);
    CHECK(start(pool, pass_gate, &queued, 1) == 0); /* one too many: left to its owner */
    for (uint32_t i = 1; i < INGOT_MAX_JOBS; i++) finish(pool, tickets[i]);
    ingot_detail_store(&busy.open, 1);
    finish(pool, tickets[0]);
    ingot_detail_nap(ASLEEP_MS);
    ingot_threads_free(pool);
    CHECK(queued.begun == 0);
}

static void dawdle(void *job) {
    gate *g = job;
    ingot_detail_nap(ASLEEP_MS * (1 + (int)ingot_detail_add(&g->begun, 1)));
    ingot_detail_add(&g->ended, 1);
}

static void an_owner_that_fell_asleep_wakes_after_the_last_call(void) {
    ingot_threads *pool = new_pool(4);
    gate g = {0};
    uint64_t ticket = start(pool, dawdle, &g, 3);
    await(&g.begun, 3);
    finish(pool, ticket);
    CHECK(g.ended == 3);
    ingot_threads_free(pool);
}

/* Work as Ingot cuts it: whoever comes claims the next piece. The values are plain memory. */
enum { PIECES = 16, ROUNDS = 5000, OWNERS = 3 };

typedef struct sweep {
    ingot_detail_atomic next;
    uint32_t values[PIECES];
} sweep;

static void claim_pieces(void *job) {
    sweep *s = job;
    for (uint32_t piece; (piece = ingot_detail_add(&s->next, 1)) < PIECES;) {
        ingot_detail_pause();
        s->values[piece]++;
    }
}

static INGOT_DETAIL_THREAD_MAIN own_many_jobs(void *pool) {
    sweep s = {0};
    for (uint32_t round = 1; round <= ROUNDS; round++) {
        s.next = 0;
        uint64_t ticket = start(pool, claim_pieces, &s, 1 + round % 3);
        claim_pieces(&s);
        finish(pool, ticket);
        for (int piece = 0; piece < PIECES; piece++) CHECK(s.values[piece] == round);
        if (round % 500 == 0) ingot_detail_nap(1);
    }
    return 0;
}

static void owners_on_several_threads_share_a_pool(void) {
    ingot_threads *pool = new_pool(4);
    ingot_detail_thread owners[OWNERS];
    for (int i = 0; i < OWNERS; i++) CHECK(ingot_detail_thread_start(&owners[i], own_many_jobs, pool));
    for (int i = 0; i < OWNERS; i++) ingot_detail_thread_join(owners[i]);
    ingot_threads_free(pool);
}

static void free_pool(void *pool) { ingot_threads_free(pool); }

static void a_world_finishes_its_job_after_the_pool_is_freed(void) {
    ingot_threads *pool = new_pool(3);
    scene_outlive(ingot_threads_executor(pool), free_pool, pool);
}

int main(void) {
    bad_arguments_are_refused();
    the_owner_counts_as_one_thread();
    a_pool_without_helpers_gives_no_ticket();
    sleeping_helpers_all_wake_and_run_at_once();
    a_long_job_does_not_keep_the_next_from_sleeping_helpers();
    waiting_cancels_calls_that_have_not_begun();
    an_owner_that_fell_asleep_wakes_after_the_last_call();
    owners_on_several_threads_share_a_pool();
    a_world_finishes_its_job_after_the_pool_is_freed();
    return 0;
}
