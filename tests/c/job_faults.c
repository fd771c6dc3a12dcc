/* A read without a status that is refused in a job or through a view, and a command that a frame loses. With no
 * on_error, the call that ran it says so, after doing all its work. */
#include "support/fixture.h"

#define COUNT (4 * CHUNK)

static ingot_query *writer;

/* Messages go to `heard` all the same, through on_message. */
static void open_without_on_error(void) {
    ingot_world_desc desc = world_desc(CHUNK);
    desc.on_error = NULL;
    desc.on_message = on_error;
    desc.message_user = &heard;
    reopen_world(desc);
    CROWD(COUNT, {E, 0, NULL});
    writer = QUERY({E, INGOT_WRITE});
}

typedef enum read_kind { GET, GET_MUT, IS_ENABLED, MATCHES, LOOKUP, LOOKUP_MUT, LOOKUP_BIT, VIEW_BIT,
                        READ_KINDS } read_kind;

static const char *const read_names[READ_KINDS] = {
    "ingot_get",    "ingot_get_mut",    "ingot_is_enabled",        "ingot_query_matches",
    "ingot_lookup", "ingot_lookup_mut", "ingot_lookup_is_enabled", "ingot_view_is_enabled",
};

static read_kind reading;

static bool is_answered(const ingot_view *view, ingot_entity entity) {
    switch (reading) {
    case GET: return ingot_get(world, entity, E);
    case GET_MUT: return ingot_get_mut(world, entity, E);
    case IS_ENABLED: return ingot_is_enabled(world, entity, E);
    case MATCHES: return ingot_query_matches(writer, entity);
    case LOOKUP: return ingot_lookup(view, 0, entity);
    case LOOKUP_MUT: return ingot_lookup_mut(view, 0, entity);
    case LOOKUP_BIT: return ingot_lookup_is_enabled(view, 0, entity);
    default: return ingot_view_is_enabled(view, 9, 0);
    }
}

/* The last view makes the read that is refused. Every view does its work, and records. */
static void work_and_misread(void *user, const ingot_view *view) {
    increment_first_column(user, view);
    if (view->entities[view->count - 1] == crowd[COUNT - 1]) CHECK(!is_answered(view, crowd[0]));
    for (uint32_t row = 0; view->commands && row < view->count; row++) {
        CHECK_OK(ingot_cmd_set(view->commands, view->entities[row], A, I32(-1)));
    }
}

#define MISREADING_JOB(...) JOB(.query = writer, .fn = work_and_misread, .grain = CHUNK, __VA_ARGS__)

/* on_message heard the refusal, and then the fault with the name of the refused call. Nothing is left to tell. */
static void check_fault_was_told(int32_t runs) {
    CHECK(heard.count == 2);
    heard.count = 1;
    CHECK_HEARD(INGOT_JOB_FAULT, read_names[reading]);
    CHECK_OK(ingot_sync(world));
    for (size_t i = 0; i < COUNT; i++) CHECK(value_of(crowd[i], E) == runs);
}

static void a_blocking_job_finishes_and_gives_the_fault(void) {
    for (reading = GET; reading < READ_KINDS; reading = (read_kind)(reading + 1)) {
        size_t frees = 0;
        open_without_on_error();
        CHECK_STATUS(ingot_each_parallel(MISREADING_JOB(.user = &frees, .free_user = count_call)), INGOT_JOB_FAULT);
        check_fault_was_told(1);
        CHECK(frees == 1);
        CHECK_OK(ingot_each_parallel(JOB(.query = writer, .fn = ignore_view)));
    }
}

static void a_frame_finishes_and_gives_the_fault(void) {
    size_t later_rows = 0;
    reading = GET;
    open_without_on_error();
    ingot_system system = ADD_SYSTEM(.name = "misread", .query = writer, .fn = work_and_misread, .grain = CHUNK);
    ADD_SYSTEM(.name = "later", .group = INGOT_POST_UPDATE, .query = writer, .fn = count_rows, .user = &later_rows);
    CHECK_STATUS(ingot_update(world, 0), INGOT_JOB_FAULT);
    check_fault_was_told(1);
    CHECK(later_rows == COUNT && value_of(crowd[0], A) == -1);
    CHECK_STATUS(ingot_system_run(world, system, 0), INGOT_JOB_FAULT);
    check_fault_was_told(2);
    CHECK_OK(ingot_system_enable(world, system, false));
    CHECK_OK(ingot_update(world, 0));
}

/* A pool may finish a job within the call that starts it, which then gives the fault. */
static void an_async_job_gives_the_fault_once_from_the_call_that_finishes_it(void) {
    reading = LOOKUP;
    for (int way = 0; way < 4; way++) {
        ingot_job job = 0;
        open_without_on_error();
        ingot_status started = ingot_each_async(MISREADING_JOB(.name = "misread"), &job), finished = INGOT_OK;
        if (way == 0) finished = ingot_job_wait(world, job);
        if (way == 1) finished = ingot_sync(world);
        if (way == 2) finished = ingot_each_parallel(JOB(.query = writer, .fn = ignore_view));
        if (way == 3) finished = ingot_each_async(JOB(.query = writer, .fn = ignore_view), NULL);
        CHECK(job != 0 && started + finished == INGOT_JOB_FAULT);
        CHECK(pool.kind == NO_POOL || pool.kind == RUNS_INLINE || started == INGOT_OK);
        check_fault_was_told(1);
    }
}

static void the_owners_read_that_races_with_a_job_is_a_fault(void) {
    for (reading = GET; reading <= MATCHES; reading = (read_kind)(reading + 1)) {
        open_without_on_error();
        CHECK_OK(ingot_each_async(JOB(.query = writer, .fn = increment_first_column), NULL));
        CHECK(value_of(crowd[5], A) == 5 && !is_answered(NULL, crowd[0]));
        CHECK_STATUS(ingot_sync(world), INGOT_JOB_FAULT);
        check_fault_was_told(1);
    }
}

static void run_misreading_job(void *status, ingot_world *own, float dt) {
    (void)own, (void)dt;
    *(ingot_status *)status = ingot_each_parallel(MISREADING_JOB(.name = "inner"));
}

static void a_run_system_gets_the_fault_of_its_own_job(void) {
    ingot_status status = INGOT_OK;
    reading = GET;
    open_without_on_error();
    ADD_SYSTEM(.name = "outer", .run = run_misreading_job, .user = &status);
    CHECK_OK(ingot_update(world, 0));
    CHECK_STATUS(status, INGOT_JOB_FAULT);
    check_fault_was_told(1);
}

static void make_calls_that_are_no_fault(void *dead, const ingot_view *view) {
    ingot_entity gone = *(const ingot_entity *)dead;
    CHECK(!ingot_is_alive(world, gone) && !ingot_has(world, crowd[0], B) && ingot_component_find(world, "Beta") == B);
    CHECK(!ingot_lookup(view, 1, gone) && !ingot_lookup(view, 1, crowd[0]));
    CHECK_STATUS(ingot_destroy(world, crowd[0]), INGOT_BUSY);
}

static void a_refusal_with_a_status_or_outside_jobs_is_no_fault(void) {
    open_without_on_error();
    ingot_entity dead = dead_entity();
    ingot_query *query = QUERY({A, 0}, {B, INGOT_LOOKUP | INGOT_READ});
    DENIED(ingot_get(world, crowd[0], 9999), INGOT_INVALID_ARGUMENT, "component");
    CHECK_OK(ingot_each_parallel(JOB(.query = query, .fn = make_calls_that_are_no_fault, .user = &dead)));
    CHECK(heard.count > 0 && heard.status == INGOT_BUSY);
    heard.count = 0;
}

static void check_comes_first(void *calls, ingot_status status, const char *message) {
    CHECK(heard.count == 0 && status == INGOT_BUSY && strstr(message, "ingot_get"));
    count_call(calls);
}

static void on_error_hears_of_it_in_place_of_the_status(void) {
    static size_t messages;
    ingot_world_desc desc = world_desc(CHUNK);
    desc.on_message = check_comes_first;
    desc.message_user = &messages;
    messages = 0, reading = GET;
    reopen_world(desc);
    CROWD(COUNT, {E, 0, NULL});
    ADD_SYSTEM(.name = "misread", .query = QUERY({E, INGOT_WRITE}), .fn = work_and_misread, .grain = CHUNK);
    CHECK_OK(ingot_update(world, 0));
    CHECK_HEARD(INGOT_BUSY, "ingot_get");
    CHECK(messages == 1);
}

static void a_world_with_no_callback_at_all_still_gives_the_fault(void) {
    reading = GET;
    reopen_world(*INGOT_DESC(ingot_world_desc, CHUNK, .executor = world_desc(0).executor));
    CROWD(COUNT, {E, 0, NULL});
    ADD_SYSTEM(.name = "misread", .query = QUERY({E, INGOT_WRITE}), .fn = work_and_misread, .grain = CHUNK);
    CHECK_STATUS(ingot_update(world, 0), INGOT_JOB_FAULT);
    CHECK(strcmp(ingot_status_name(INGOT_JOB_FAULT), "INGOT_JOB_FAULT") == 0);
}

static void an_iteration_gives_the_fault_of_a_read_through_its_view(void) {
    for (reading = LOOKUP; reading < READ_KINDS; reading = (read_kind)(reading + 1)) {
        open_without_on_error();
        CHECK_STATUS(ingot_each(writer, work_and_misread, NULL), INGOT_JOB_FAULT);
        CHECK(heard.count == 2);
        heard.count = 1;
        CHECK_HEARD(INGOT_JOB_FAULT, "view");
        for (size_t i = 0; i < COUNT; i++) CHECK(value_of(crowd[i], E) == 1);
        CHECK_OK(ingot_each(writer, ignore_view, NULL));
        CHECK_OK(ingot_update(world, 0));
    }
}

static void with_on_error_that_iteration_succeeds(void) {
    reading = LOOKUP;
    CROWD(COUNT, {E, 0, NULL});
    CHECK_OK(ingot_each(QUERY({E, INGOT_WRITE}), work_and_misread, NULL));
    CHECK_HEARD(INGOT_UNDECLARED_ACCESS, "ingot_lookup");
}

/* A world for two entities, of which crowd[0] is one. */
static void open_nearly_full(bool has_on_error) {
    ingot_world_desc desc = world_desc(CHUNK);
    desc.max_entities = 2;
    if (!has_on_error) desc.on_error = NULL, desc.on_message = on_error, desc.message_user = &heard;
    reopen_world(desc);
    CROWD(1, {E, 0, NULL});
}

static void record_a_spawn_too_many(ingot_commands *commands) {
    for (int i = 0; i < 2; i++) CHECK_OK(ingot_cmd_spawn(commands, NULL, 0, NULL));
    CHECK_OK(ingot_cmd_set(commands, crowd[0], A, I32(-1)));
}

static void overfill(void *user, const ingot_view *view) { (void)user, record_a_spawn_too_many(view->commands); }
static void overfill_on_event(void *user, const ingot_event *event) { (void)user, record_a_spawn_too_many(event->commands); }
static void send_tag(void *user, const ingot_view *view) { (void)user, CHECK_OK(ingot_cmd_send(view->commands, TAG, NULL)); }

static void a_frame_gives_the_fault_of_a_command_that_it_lost(void) {
    for (int way = 0; way < 4; way++) {
        open_nearly_full(false);
        listen_to(INGOT_ON_SEND, TAG, overfill_on_event, NULL);
        ingot_system system = ADD_SYSTEM(.name = "overfill", .fn = way < 2 ? overfill : send_tag, .flags = INGOT_ONCE);
        CHECK_STATUS(way % 2 ? ingot_system_run(world, system, 0) : ingot_update(world, 0), INGOT_JOB_FAULT);
        CHECK(heard.count == 2);
        heard.count = 1;
        CHECK_HEARD(INGOT_JOB_FAULT, "max_entities");
        CHECK(ingot_entity_count(world) == 2 && value_of(crowd[0], A) == -1);
        CHECK_OK(ingot_system_remove(world, system));
        CHECK_OK(ingot_update(world, 0));
    }
}

static void record_for_what_is_gone(void *dead, const ingot_view *view) {
    CHECK_OK(ingot_cmd_destroy(view->commands, *(const ingot_entity *)dead));
    CHECK_OK(ingot_cmd_set(view->commands, crowd[0], B, NULL));
}

static void a_skip_that_is_ordinary_counted_or_heard_is_no_fault(void) {
    open_nearly_full(false);
    ingot_entity dead = dead_entity();
    ADD_SYSTEM(.name = "late", .fn = record_for_what_is_gone, .user = &dead, .flags = INGOT_ONCE);
    CHECK_OK(ingot_update(world, 0));
    CHECK_NOTHING_HEARD();

    record_a_spawn_too_many(buffer);
    CHECK(play() == 1);
    CHECK_HEARD(INGOT_LIMIT, "max_entities");
    CHECK_OK(ingot_update(world, 0));

    open_nearly_full(true);
    ADD_SYSTEM(.name = "overfill", .fn = overfill, .flags = INGOT_ONCE);
    CHECK_OK(ingot_update(world, 0));
    CHECK_HEARD(INGOT_LIMIT, "max_entities");
}

int main(int argc, char **argv) {
    RUN_ON_EVERY_POOL(a_blocking_job_finishes_and_gives_the_fault);
    RUN_ON_EVERY_POOL(a_frame_finishes_and_gives_the_fault);
    RUN_ON_EVERY_POOL(an_async_job_gives_the_fault_once_from_the_call_that_finishes_it);
    RUN_ON_EVERY_POOL(the_owners_read_that_races_with_a_job_is_a_fault);
    RUN_ON_EVERY_POOL(a_run_system_gets_the_fault_of_its_own_job);
    RUN_ON_EVERY_POOL(a_refusal_with_a_status_or_outside_jobs_is_no_fault);
    RUN_ON_EVERY_POOL(on_error_hears_of_it_in_place_of_the_status);
    RUN_ON_EVERY_POOL(a_world_with_no_callback_at_all_still_gives_the_fault);
    RUN(an_iteration_gives_the_fault_of_a_read_through_its_view);
    RUN(with_on_error_that_iteration_succeeds);
    RUN_ON_EVERY_POOL(a_frame_gives_the_fault_of_a_command_that_it_lost);
    RUN(a_skip_that_is_ordinary_counted_or_heard_is_no_fault);
    return 0;
}
