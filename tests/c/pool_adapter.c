/* The adapter for any scheduler, over schedulers of the test's own. */
#include "pool_gate.h"
#include "pool_scene.h"

#include <ingot/executors/adapter.h>
#include <ingot/executors/conformance.h>

enum { HELPERS = 3 };

/* A scheduler that runs nothing until the test does. */
typedef struct backlog {
    void (*run)(void *);
    void *argument;
    uint32_t count;
    bool refuses;
} backlog;

static bool submit_to_backlog(void *scheduler, void (*run)(void *), void *argument) {
    backlog *b = scheduler;
    if (b->refuses) return false;
    *b = (backlog){run, argument, b->count + 1, false};
    return true;
}

static void run_backlog(backlog *b) {
    for (; b->count > 0; b->count--) b->run(b->argument);
}

static bool submit_inline(void *scheduler, void (*run)(void *), void *argument) {
    (void)scheduler;
    run(argument);
    return true;
}

/* A scheduler with real threads, each of which takes the next call from a backlog. */
typedef struct thread_queue {
    backlog calls;
    bool closing;
    ingot_detail_monitor monitor;
    ingot_detail_thread threads[HELPERS];
} thread_queue;

static bool submit_to_thread_queue(void *scheduler, void (*run)(void *), void *argument) {
    thread_queue *c = scheduler;
    ingot_detail_lock(&c->monitor);
    submit_to_backlog(&c->calls, run, argument);
    ingot_detail_unlock(&c->monitor);
    ingot_detail_wake_one(&c->monitor);
    return true;
}

static INGOT_DETAIL_THREAD_MAIN work_in_thread_queue(void *scheduler) {
    thread_queue *c = scheduler;
    for (;;) {
        ingot_detail_lock(&c->monitor);
        while (c->calls.count == 0 && !c->closing) ingot_detail_sleep(&c->monitor);
        backlog taken = c->calls;
        if (taken.count > 0) c->calls.count--;
        ingot_detail_unlock(&c->monitor);
        if (taken.count == 0) return 0;
        taken.run(taken.argument);
    }
}

static void start_thread_queue(thread_queue *c) {
    CHECK(ingot_detail_monitor_init(&c->monitor));
    for (int i = 0; i < HELPERS; i++) CHECK(ingot_detail_thread_start(&c->threads[i], work_in_thread_queue, c));
}

static void stop_thread_queue(thread_queue *c) {
    ingot_detail_lock(&c->monitor);
    c->closing = true;
    ingot_detail_unlock(&c->monitor);
    ingot_detail_wake_all(&c->monitor);
    for (int i = 0; i < HELPERS; i++) ingot_detail_thread_join(c->threads[i]);
    ingot_detail_monitor_destroy(&c->monitor);
}

static ingot_adapter *new_adapter(ingot_submit_fn submit, void *scheduler) {
    ingot_adapter *adapter = NULL;
    CHECK_OK(ingot_adapter_new(HELPERS, submit, scheduler, &adapter));
    return adapter;
}

static void free_adapter(void *adapter) { ingot_adapter_free(adapter); }

static uint64_t start(ingot_adapter *adapter, gate *g) {
    const ingot_executor *executor = ingot_adapter_executor(adapter);
    return executor->start(executor->user, &(ingot_task){.work = pass_gate, .job = g, .name = "test", .count = HELPERS});
}

static void finish(ingot_adapter *adapter, uint64_t ticket) {
    const ingot_executor *executor = ingot_adapter_executor(adapter);
    CHECK(ticket != 0);
    executor->wait(executor->user, ticket);
}

static void bad_arguments_are_refused(void) {
    ingot_adapter *adapter = NULL;
    CHECK_STATUS(ingot_adapter_new(1, NULL, NULL, &adapter), INGOT_INVALID_ARGUMENT);
    CHECK_STATUS(ingot_adapter_new(1, submit_inline, NULL, NULL), INGOT_INVALID_ARGUMENT);
    CHECK_STATUS(ingot_adapter_new(INGOT_ADAPTER_MAX_HELPERS + 1, submit_inline, NULL, &adapter), INGOT_LIMIT);
    CHECK(adapter == NULL && ingot_adapter_executor(NULL) == NULL && ingot_adapter_is_idle(NULL));
    ingot_adapter_free(NULL);
}

static void it_takes_from_no_helpers_to_the_most_that_a_world_does(uint64_t expected) {
    for (uint32_t helpers = 0; helpers <= INGOT_ADAPTER_MAX_HELPERS; helpers += INGOT_ADAPTER_MAX_HELPERS) {
        ingot_adapter *adapter = NULL;
        CHECK_OK(ingot_adapter_new(helpers, submit_inline, NULL, &adapter));
        CHECK(scene_checksum(ingot_adapter_executor(adapter)) == expected);
        ingot_adapter_free(adapter);
    }
}

static void a_scheduler_that_runs_nothing_stalls_no_frame_and_gets_few_calls(uint64_t expected) {
    backlog b = {0};
    ingot_adapter *adapter = new_adapter(submit_to_backlog, &b);
    CHECK(scene_checksum(ingot_adapter_executor(adapter)) == expected);
    CHECK(b.count == HELPERS && !ingot_adapter_is_idle(adapter));
    run_backlog(&b); /* after the world has gone */
    CHECK(ingot_adapter_is_idle(adapter));
    ingot_adapter_free(adapter);
}

static void a_late_call_skips_the_job_that_ended_and_helps_the_next(void) {
    backlog b = {0};
    ingot_adapter *adapter = new_adapter(submit_to_backlog, &b);
    gate ended = {.open = 1}, next = {.open = 1};
    finish(adapter, start(adapter, &ended));
    uint64_t ticket = start(adapter, &next);
    run_backlog(&b);
    finish(adapter, ticket);
    CHECK(ended.begun == 0 && next.ended == HELPERS);
    ingot_adapter_free(adapter);
}

static void a_scheduler_that_refused_is_asked_again(uint64_t expected) {
    backlog b = {.refuses = true};
    ingot_adapter *adapter = new_adapter(submit_to_backlog, &b);
    CHECK(scene_checksum(ingot_adapter_executor(adapter)) == expected);
    CHECK(ingot_adapter_is_idle(adapter));
    b.refuses = false;
    gate g = {.open = 1};
    finish(adapter, start(adapter, &g));
    CHECK(b.count == HELPERS);
    run_backlog(&b);
    ingot_adapter_free(adapter);
}

static void every_thread_of_a_scheduler_helps_at_once(thread_queue *c) {
    ingot_adapter *adapter = new_adapter(submit_to_thread_queue, c);
    for (int round = 0; round < 20; round++) {
        gate g = {0};
        uint64_t ticket = start(adapter, &g);
        await(&g.begun, HELPERS);
        ingot_detail_store(&g.open, 1);
        finish(adapter, ticket);
        CHECK(g.ended == HELPERS);
    }
    ingot_adapter_free(adapter);
}

static void it_conforms_on_threads_and_a_world_may_outlive_it(thread_queue *c, uint64_t expected) {
    ingot_adapter *adapter = new_adapter(submit_to_thread_queue, c);
    CHECK(ingot_conformance_check(ingot_adapter_executor(adapter)) == NULL);
    CHECK(scene_checksum(ingot_adapter_executor(adapter)) == expected);
    scene_outlive(ingot_adapter_executor(adapter), free_adapter, adapter);
}

int main(void) {
    const uint64_t expected = scene_checksum(NULL);
    bad_arguments_are_refused();
    it_takes_from_no_helpers_to_the_most_that_a_world_does(expected);
    a_scheduler_that_runs_nothing_stalls_no_frame_and_gets_few_calls(expected);
    a_late_call_skips_the_job_that_ended_and_helps_the_next();
    a_scheduler_that_refused_is_asked_again(expected);

    static thread_queue c;
    start_thread_queue(&c);
    every_thread_of_a_scheduler_helps_at_once(&c);
    it_conforms_on_threads_and_a_world_may_outlive_it(&c, expected);
    stop_thread_queue(&c);
    return 0;
}
