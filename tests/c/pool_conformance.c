/* The conformance check passes every lawful pool, however odd, and names the fault of a broken one. */
#include "check.h"

#include <ingot/executors/conformance.h>
#include <ingot/executors/threads.h>

enum { HELPERS = 3 };

static const ingot_task *tasks[INGOT_MAX_JOBS]; /* by slot */
static const ingot_task *newest;
static const ingot_executor *real; /* a true pool, for adapters to wrap */

static void call(const ingot_task *task, uint32_t times) {
    while (times--) task->work(task->job);
}

/* ---- Lawful parts ---------------------------------------------------------------------- */

static uint64_t start_never(void *user, const ingot_task *task) {
    (void)user, (void)task;
    return 0;
}

static uint64_t start_inline(void *user, const ingot_task *task) {
    call(task, task->count);
    return start_never(user, task);
}

static uint64_t start_queueing(void *user, const ingot_task *task) {
    (void)user;
    newest = tasks[task->slot] = task;
    return task->slot + 1;
}

static void wait_dropping(void *user, uint64_t ticket) {
    (void)user, (void)ticket;
}

static void wait_running_its_own(void *user, uint64_t ticket) {
    (void)user;
    const ingot_task *task = tasks[ticket - 1];
    tasks[ticket - 1] = NULL;
    if (task) call(task, task->count);
}

static void wait_running_all(void *user, uint64_t ticket) {
    (void)ticket;
    for (uint32_t slot = 0; slot < INGOT_MAX_JOBS; slot++) wait_running_its_own(user, slot + 1);
}

/* ---- Broken parts ---------------------------------------------------------------------- */

static uint64_t start_counting_the_owner_too(void *user, const ingot_task *task) {
    call(task, task->count + 1);
    return start_never(user, task);
}

static uint64_t start_calling_every_helper(void *user, const ingot_task *task) {
    call(task, HELPERS);
    return start_never(user, task);
}

static uint64_t start_passing_the_task(void *user, const ingot_task *task) {
    task->work((void *)task);
    return start_never(user, task);
}

static uint64_t start_with_the_slot_as_ticket(void *user, const ingot_task *task) {
    return start_queueing(user, task) - 1;
}

static uint64_t start_running_leftovers(void *user, const ingot_task *task) {
    if (newest) call(newest, 1);
    return start_queueing(user, task);
}

static void wait_running_the_newest(void *user, uint64_t ticket) {
    (void)user, (void)ticket;
    call(newest, newest->count);
}

/* Waits for the ticket before, and so is always one behind. */
static uint64_t overdue;

static void wait_one_behind(void *user, uint64_t ticket) {
    if (overdue) real->wait(user, overdue);
    overdue = ticket;
}

/* ---- Tests ----------------------------------------------------------------------------- */

static const char *verdict(uint64_t (*start)(void *, const ingot_task *), void (*wait)(void *, uint64_t)) {
    memset(tasks, 0, sizeof tasks);
    newest = NULL;
    return ingot_conformance_check(INGOT_DESC(ingot_executor, .helpers = HELPERS, .start = start, .wait = wait));
}

static bool says(const char *fault, const char *words) {
    if (fault && strstr(fault, words)) return true;
    fprintf(stderr, "the check said: %s\n", fault ? fault : "no fault");
    return false;
}

static void the_ready_made_pool_passes(void) {
    for (uint32_t threads = 1; threads <= 8; threads *= 2) {
        ingot_threads *pool = NULL;
        CHECK_OK(ingot_threads_new(threads, &pool));
        CHECK(ingot_conformance_check(ingot_threads_executor(pool)) == NULL);
        ingot_threads_free(pool);
    }
}

static void pools_that_run_inline_late_or_never_pass(void) {
    CHECK(verdict(start_inline, wait_dropping) == NULL);
    CHECK(verdict(start_never, wait_dropping) == NULL);
    CHECK(verdict(start_queueing, wait_dropping) == NULL);
    CHECK(verdict(start_queueing, wait_running_its_own) == NULL);
    CHECK(verdict(start_queueing, wait_running_all) == NULL);
}

static void one_thread_that_declares_eight_helpers_passes(void) {
    ingot_threads *pool = NULL;
    CHECK_OK(ingot_threads_new(2, &pool));
    ingot_executor boastful = *ingot_threads_executor(pool);
    boastful.helpers = 8;
    CHECK(ingot_conformance_check(&boastful) == NULL);
    ingot_threads_free(pool);
}

static void an_incomplete_descriptor_fails(void) {
    CHECK(says(ingot_conformance_check(NULL), "is NULL"));
    CHECK(says(ingot_conformance_check(&(ingot_executor){.start = start_never, .wait = wait_dropping}), "struct_size"));
    CHECK(says(verdict(NULL, wait_dropping), "start or wait is NULL"));
    CHECK(says(verdict(start_never, NULL), "start or wait is NULL"));
}

static void wrong_calls_fail(void) {
    CHECK(says(verdict(start_counting_the_owner_too, wait_dropping), "more than task->count"));
    CHECK(says(verdict(start_calling_every_helper, wait_dropping), "more than task->count"));
    CHECK(says(verdict(start_passing_the_task, wait_dropping), "not task->job"));
}

static void mixed_up_tickets_fail(void) {
    CHECK(says(verdict(start_with_the_slot_as_ticket, wait_running_all), "start returned 0"));
    CHECK(says(verdict(start_queueing, wait_running_the_newest), "keep each open ticket's task apart"));
}

static void a_call_after_its_wait_fails(void) {
    CHECK(says(verdict(start_running_leftovers, wait_dropping), "a call began afterwards"));
}

static void a_wait_that_returns_early_fails(void) {
    ingot_threads *pool = NULL;
    CHECK_OK(ingot_threads_new(2, &pool));
    real = ingot_threads_executor(pool);
    ingot_executor hasty = *real;
    hasty.wait = wait_one_behind;
    CHECK(says(ingot_conformance_check(&hasty), "wait returned"));
    wait_one_behind(real->user, 0);
    ingot_threads_free(pool);
}

static uint64_t start_another_check(void *user, const ingot_task *task) {
    (void)task;
    CHECK(says(ingot_conformance_check(user), "another check is running"));
    return 0;
}

static void a_second_check_at_once_is_refused(void) {
    ingot_executor nested = {sizeof nested, .helpers = 1, .user = &nested, .start = start_another_check, .wait = wait_dropping};
    CHECK(ingot_conformance_check(&nested) == NULL);
}

int main(void) {
    the_ready_made_pool_passes();
    pools_that_run_inline_late_or_never_pass();
    one_thread_that_declares_eight_helpers_passes();
    an_incomplete_descriptor_fails();
    wrong_calls_fail();
    mixed_up_tickets_fail();
    a_call_after_its_wait_fails();
    a_wait_that_returns_early_fails();
    a_second_check_at_once_is_refused();
    return 0;
}
