/* Parallel and async jobs: their workers, lookups, conflicts, and the owner's work beside them. */
#include "support/fixture.h"

#define COUNT 1000

static ingot_job start(const char *name, ingot_query *query, ingot_view_fn fn, void *user) {
    ingot_job job = 0;
    CHECK_OK(ingot_each_async(JOB(.name = name, .query = query, .fn = fn, .user = user, .grain = CHUNK), &job));
    return job;
}

/* The job adds one to `finished` when it has been finished. */
static ingot_job start_watched(ingot_query *query, size_t *finished) {
    ingot_job job = 0;
    CHECK_OK(ingot_each_async(JOB(.query = query, .fn = ignore_view, .user = finished, .free_user = count_call), &job));
    return job;
}

static void increment_as_a_unique_worker(void *user, const ingot_view *view) {
    size_t *running = user;
    CHECK(view->worker <= pool.executor.helpers && tally(&running[view->worker], 1) == 1 && !view->commands);
    increment_first_column(NULL, view);
    tally(&running[view->worker], (size_t)-1);
}

static void a_job_visits_every_match_once_whatever_the_grain(void) {
    const size_t grains[] = {0, 1, 64, 65, 700, SIZE_MAX};
    size_t running[9] = {0};
    reopen_world(world_desc(256));
    CROWD(COUNT, {E, 0, NULL});
    disable_every(9, COUNT);
    for (int i = 0; i < COUNT; i += 7) CHECK_OK(ingot_add(world, crowd[i], S, I32(i % 40)));
    ingot_query *query = QUERY({A, INGOT_WRITE}, {E, 0});
    for (size_t g = 0; g < COUNT_OF(grains); g++) {
        CHECK_OK(ingot_each_parallel(
            JOB(.query = query, .fn = increment_as_a_unique_worker, .user = running, .grain = grains[g])));
    }
    for (int i = 0; i < COUNT; i++) CHECK(value_of(crowd[i], A) == i + (i % 9 ? 6 : 0));
}

static size_t arrivals;

/* Returns only once a second thread has come here too. */
static void meet_another_thread(void) {
    tally(&arrivals, 1);
    while (tally(&arrivals, 0) < 2) continue;
}

static void meet_another_worker(void *rows, const ingot_view *view) {
    meet_another_thread();
    count_rows(rows, view);
}

static void helpers_work_beside_the_owner(void) {
    size_t rows = 0;
    arrivals = 0;
    CROWD(COUNT, {B, 0, NULL});
    CHECK_OK(
        ingot_each_parallel(JOB(.query = QUERY({A, 0}), .fn = meet_another_worker, .user = &rows, .grain = CHUNK)));
    CHECK(rows == COUNT);
}

static void the_executor_can_be_changed_and_taken_away(void) {
    CROWD(COUNT, {B, 0, NULL});
    const ingot_job_desc *job = JOB(.query = QUERY({B, INGOT_WRITE}), .fn = increment_first_column, .grain = CHUNK);
    CHECK_OK(ingot_world_set_executor(world, NULL));
    CHECK_OK(ingot_each_parallel(job));
    CHECK(pool.starts == 0);
    CHECK_OK(ingot_world_set_executor(world, &pool.executor));
    CHECK_OK(ingot_each_parallel(job));
    CHECK(pool.starts == 1 && value_of(crowd[COUNT - 1], B) == 2);
}

/* Each entity's B becomes one more than that of the entity before it, which is right only in order. */
static void extend_the_chain(void *user, const ingot_view *view) {
    (void)user;
    for (uint32_t row = 0; row < view->count; row++) {
        int32_t place = ((const int32_t *)view->columns[0])[row];
        if (place == 0) continue;
        int32_t *own = view->columns[2] ? (int32_t *)view->columns[2] + row : ingot_lookup_mut(view, 1, crowd[place]);
        *own = *(const int32_t *)ingot_lookup(view, 1, crowd[place - 1]) + 1;
    }
}

static void a_job_that_writes_what_it_looks_up_runs_in_order(void) {
    CROWD(COUNT, {B, 0, NULL});
    ingot_query *queries[] = {
        QUERY({A, INGOT_READ}, {B, INGOT_LOOKUP | INGOT_WRITE}, {E, INGOT_OPTIONAL}),
        QUERY({A, INGOT_READ}, {B, INGOT_LOOKUP | INGOT_READ}, {B, INGOT_WRITE}),
    };
    for (int q = 0; q < 2; q++) {
        CHECK_OK(ingot_bulk_set(queries[q], B, NULL));
        CHECK_OK(ingot_each_parallel(JOB(.query = queries[q], .fn = extend_the_chain, .grain = CHUNK)));
        for (int i = 0; i < COUNT; i++) CHECK(value_of(crowd[i], B) == i);
    }
}

static void look_around(void *dead, const ingot_view *view) {
    CHECK(!view->columns[1] && *(const int32_t *)ingot_lookup(view, 1, INGOT_GLOBALS) == 8);
    CHECK(*(const int32_t *)ingot_lookup(view, 1, crowd[0]) == 9 && !ingot_lookup_is_enabled(view, 1, crowd[0]));
    CHECK(*(const int32_t *)ingot_lookup(view, 2, crowd[0]) == 10 && ingot_lookup_is_enabled(view, 2, crowd[0]));
    const ingot_entity lacking[] = {0, *(ingot_entity *)dead, view->entities[0]};
    for (size_t i = 0; i < COUNT_OF(lacking); i++) {
        CHECK(!ingot_lookup(view, 1, lacking[i]) && !ingot_lookup_mut(view, 1, lacking[i]));
        CHECK(!ingot_lookup_is_enabled(view, 1, lacking[i]));
    }
    REFUSED(ingot_lookup_enable(view, 1, lacking[1], true), INGOT_NO_ENTITY, "entity");
    REFUSED(ingot_lookup_enable(view, 1, lacking[2], true), INGOT_NO_COMPONENT, "Energy");
    CHECK_OK(ingot_lookup_enable(view, 1, crowd[0], true));
}

static void a_lookup_reaches_any_entity_and_gives_null_where_there_is_nothing(void) {
    ingot_entity dead = dead_entity();
    CHECK_OK(ingot_add(world, INGOT_GLOBALS, E, I32(8)));
    CROWD(1, {E, INGOT_START_DISABLED, I32(9)}, {S, 0, I32(10)}, {INGOT_TAG_PREFAB, 0, NULL});
    SPAWN({B, 0, NULL});
    ingot_query *query = QUERY({B, 0}, {E, INGOT_LOOKUP | INGOT_WRITE}, {S, INGOT_LOOKUP | INGOT_READ});
    CHECK_OK(ingot_each_parallel(JOB(.query = query, .fn = look_around, .user = &dead)));
    CHECK(ingot_is_enabled(world, crowd[0], E));
}

static void overreach(void *calls, const ingot_view *view) {
    ingot_entity entity = view->entities[0];
    REFUSED(ingot_view_enable(view, 0, 0, false), INGOT_UNDECLARED_ACCESS, "Energy");
    CHECK_MENTIONS("greedy");
    DENIED(ingot_lookup(view, 0, entity), INGOT_UNDECLARED_ACCESS, "INGOT_LOOKUP");
    DENIED(ingot_lookup_is_enabled(view, 0, entity), INGOT_UNDECLARED_ACCESS, "INGOT_LOOKUP");
    DENIED(ingot_lookup_mut(view, 1, entity), INGOT_UNDECLARED_ACCESS, "INGOT_WRITE");
    REFUSED(ingot_lookup_enable(view, 1, entity, false), INGOT_UNDECLARED_ACCESS, "INGOT_WRITE");
    REFUSED(ingot_view_enable(view, 2, 0, false), INGOT_INVALID_ARGUMENT, "Alpha");
    REFUSED(ingot_view_enable(view, 3, 0, false), INGOT_NO_COMPONENT, "Awake");
    CHECK(ingot_view_is_enabled(view, 2, 0) && !ingot_view_is_enabled(view, 3, 0));
    REFUSED(ingot_view_enable(view, 5, 0, false), INGOT_INVALID_ARGUMENT, "term");
    REFUSED(ingot_view_enable(view, 4, 1, false), INGOT_INVALID_ARGUMENT, "row");
    DENIED(ingot_view_is_enabled(view, 0, 1), INGOT_INVALID_ARGUMENT, "row");
    DENIED(ingot_lookup(view, UINT32_MAX, entity), INGOT_INVALID_ARGUMENT, "term");
    count_call(calls);
}

static void a_view_gives_only_the_access_that_its_terms_declare(void) {
    size_t calls = 0;
    ingot_component awake = COMPONENT(INGOT_ENABLEABLE, "Awake"), armed = COMPONENT(INGOT_ENABLEABLE, "Armed");
    CROWD(1, {E, 0, NULL}, {armed, 0, NULL});
    ingot_query *query = QUERY({E, INGOT_READ}, {E, INGOT_LOOKUP | INGOT_READ}, {A, INGOT_WRITE},
                               {awake, INGOT_WRITE | INGOT_OPTIONAL}, {armed, INGOT_WRITE});
    uint64_t before = checksum();
    CHECK_OK(ingot_each_parallel(JOB(.name = "greedy", .query = query, .fn = overreach, .user = &calls)));
    CHECK(calls == 1 && checksum() == before);
}

static void a_job_first_finishes_exactly_the_jobs_that_it_conflicts_with(void) {
    const struct {
        ingot_term first, second;
        bool conflict;
    } pairs[] = {
        {{A, INGOT_READ}, {A, INGOT_READ}, false},
        {{A, INGOT_WRITE}, {B, INGOT_WRITE}, false},
        {{A, INGOT_WRITE}, {A, INGOT_ALL}, false},
        {{E, INGOT_WRITE}, {E, INGOT_ABSENT}, false},
        {{A, INGOT_WRITE}, {A, INGOT_READ}, true},
        {{A, INGOT_WRITE}, {A, INGOT_WRITE}, true},
        {{A, INGOT_WRITE}, {A, INGOT_LOOKUP | INGOT_READ}, true},
        {{A, INGOT_READ}, {A, INGOT_LOOKUP | INGOT_WRITE}, true},
        {{A, INGOT_WRITE}, {A, INGOT_CHANGED}, true},
        {{E, INGOT_WRITE}, {E, INGOT_NONE}, true},
        {{E, INGOT_WRITE}, {E, INGOT_ALL}, true},
        {{E, INGOT_WRITE}, {E, INGOT_ANY}, true},
        {{E, INGOT_WRITE}, {E, INGOT_DISABLED}, true},
    };
    CROWD(COUNT, {B, 0, NULL}, {E, 0, NULL}, {LINK, 0, NULL});
    for (size_t i = 0; i < 4 * COUNT_OF(pairs); i++) {
        size_t finished = 0, bystander = 0;
        const ingot_term terms[] = {pairs[i / 4].first, pairs[i / 4].second};
        start_watched(QUERY({LINK, INGOT_WRITE}), &bystander);
        start_watched(QUERY(terms[i % 2]), &finished);
        const ingot_job_desc *next = JOB(.query = QUERY(terms[1 - i % 2]), .fn = ignore_view);
        CHECK_OK(i % 4 < 2 ? ingot_each_parallel(next) : ingot_each_async(next, NULL));
        CHECK(finished == pairs[i / 4].conflict && bystander == 0);
        CHECK_OK(ingot_sync(world));
        CHECK(finished == 1 && bystander == 1);
    }
}

static void copy_second_column_to_first(void *user, const ingot_view *view) {
    (void)user;
    memcpy(view->columns[0], view->columns[1], view->count * sizeof(int32_t));
}

static void a_chain_of_async_jobs_gives_the_result_of_running_them_in_turn(void) {
    CROWD(COUNT, {B, 0, NULL});
    ingot_query *grow = QUERY({A, INGOT_WRITE}), *copy = QUERY({B, INGOT_WRITE}, {A, INGOT_READ});
    ingot_job last = 0;
    for (int round = 0; round < 20; round++) {
        start("copy", copy, copy_second_column_to_first, NULL);
        last = start("grow", grow, increment_first_column, NULL);
    }
    CHECK_OK(ingot_job_wait(world, last));
    for (int i = 0; i < COUNT; i++) CHECK(value_of(crowd[i], A) == i + 20 && value_of(crowd[i], B) == i + 19);
}

static void waiting_finishes_one_job_and_may_be_repeated(void) {
    size_t first = 0, second = 0;
    CROWD(COUNT, {B, 0, NULL});
    ingot_job job = start_watched(QUERY({A, INGOT_READ}), &first);
    CHECK_OK(ingot_job_wait(world, job));
    start_watched(QUERY({A, INGOT_READ}), &second);
    CHECK_OK(ingot_job_wait(world, job));
    CHECK(first == 1 && second == 0);
    CHECK_OK(ingot_sync(world));
}

static void one_job_too_many_finishes_the_oldest(void) {
    size_t finished[INGOT_MAX_JOBS + 3] = {0};
    CROWD(COUNT, {B, 0, NULL});
    ingot_query *query = QUERY({A, INGOT_READ});
    for (size_t i = 0; i < COUNT_OF(finished); i++) {
        start_watched(query, &finished[i]);
        for (size_t j = 0; j <= i; j++) CHECK(finished[j] == (j + INGOT_MAX_JOBS <= i));
    }
    CHECK_OK(ingot_sync(world));
}

static void a_job_with_no_match_still_frees_its_user_and_a_refused_one_does_not(void) {
    size_t freed = 0;
    CHECK_OK(
        ingot_each_parallel(JOB(.query = QUERY({A, 0}), .fn = ignore_view, .user = &freed, .free_user = count_call)));
    REFUSED(ingot_each_parallel(JOB(.query = QUERY({A, 0}), .user = &freed, .free_user = count_call)),
            INGOT_INVALID_ARGUMENT, "fn");
    CHECK(freed == 1);
}

static void the_owner_works_beside_a_job_on_what_the_job_leaves_alone(void) {
    CROWD(COUNT, {B, 0, NULL}, {E, 0, NULL});
    ingot_query *others = QUERY({E, INGOT_WRITE | INGOT_PRESENT}, {B, INGOT_READ});
    for (int round = 0; round < 20; round++) {
        ingot_job job = start("move", QUERY({A, INGOT_WRITE}, {B, INGOT_READ}), increment_first_column, NULL);
        for (int i = 0; i < 20; i++) {
            char name[32];
            snprintf(name, sizeof name, "Late%d.%d", round, i);
            ingot_query_free(QUERY({COMPONENT(.name = name, .size = 4), 0}));
            CHECK_OK(ingot_enable(world, crowd[i], E, round % 2));
            CHECK(value_of(crowd[i], B) == 0 && ingot_has(world, crowd[i], A));
        }
        CHECK_OK(ingot_each(others, increment_first_column, NULL));
        CHECK_OK(ingot_cmd_spawn(buffer, VALUES({TAG, 0, NULL}), NULL));
        CHECK(count_of(QUERY({A, INGOT_WRITE})) == COUNT);
        CHECK_OK(ingot_job_wait(world, job));
    }
    for (int i = 0; i < COUNT; i++) CHECK(value_of(crowd[i], A) == i + 20 && value_of(crowd[i], E) == 20);
}

static void the_owner_is_refused_what_would_race_with_a_job(void) {
    const void *value = NULL;
    size_t total = 0;
    uint64_t sum = 0;
    ingot_iter iter;
    ingot_component awake = COMPONENT(INGOT_ENABLEABLE, "Awake");
    CROWD(COUNT, {B, 0, NULL}, {E, 0, NULL}, {awake, 0, NULL});
    ingot_entity entity = crowd[0];
    ingot_query *all = QUERY({A, 0});
    start("integrate", QUERY({E, INGOT_WRITE}, {B, INGOT_READ}, {awake, 0}), increment_first_column, NULL);
    DENIED(ingot_get(world, entity, E), INGOT_BUSY, "integrate");
    CHECK_MENTIONS("Energy");
    CHECK_MENTIONS("ingot_sync");
    DENIED(ingot_is_enabled(world, entity, E), INGOT_BUSY, "integrate");
    DENIED(ingot_get_mut(world, entity, B), INGOT_BUSY, "integrate");
    REFUSED(ingot_get_many(world, &entity, 1, E, &value), INGOT_BUSY, "integrate");
    REFUSED(ingot_set(world, entity, B, NULL), INGOT_BUSY, "integrate");
    REFUSED(ingot_enable(world, entity, awake, false), INGOT_BUSY, "integrate");
    REFUSED(ingot_bulk_set(all, B, NULL), INGOT_BUSY, "integrate");
    REFUSED(ingot_bulk_set(QUERY({E, 0}), A, NULL), INGOT_BUSY, "integrate");
    REFUSED(ingot_bulk_enable(all, awake, false), INGOT_BUSY, "integrate");
    REFUSED(ingot_each(QUERY({E, INGOT_READ | INGOT_PRESENT}), ignore_view, NULL), INGOT_BUSY, "integrate");
    REFUSED(ingot_iter_begin(&iter, QUERY({B, INGOT_WRITE})), INGOT_BUSY, "integrate");
    REFUSED(ingot_query_count(QUERY({E, INGOT_NONE}), &total), INGOT_BUSY, "integrate");
    REFUSED(ingot_query_entities(QUERY({E, 0}), NULL, 0, &total), INGOT_BUSY, "integrate");
    REFUSED(ingot_world_checksum(world, &sum), INGOT_BUSY, "integrate");
    CHECK(!value && total == 0 && sum == 0);
    CHECK_OK(ingot_sync(world));
    CHECK(value_of(entity, E) == 1);
}

static void read_the_world(void *query) {
    meet_another_thread();
    for (int round = 0; round < 20; round++) {
        size_t rows = 0;
        const void *values[10];
        CHECK_OK(ingot_each(query, count_rows, &rows));
        CHECK(rows == COUNT / 2 && count_of(query) == rows && ingot_entity_count(world) == COUNT);
        CHECK_OK(ingot_query_entities(query, NULL, 0, &rows));
        CHECK_OK(ingot_get_many(world, crowd, 10, A, values));
        CHECK(value_of(crowd[round], A) == round && ingot_is_enabled(world, crowd[round], E) == (round % 2));
        CHECK(distinct_values(S) == 1 && ingot_component_find(world, "Alpha") == A);
    }
}

static void record_spawns(void *commands) {
    meet_another_thread();
    for (int i = 0; i < 5000; i++)
        CHECK_OK(ingot_cmd_spawn(commands, VALUES({OWNED, 0, NULL}, {S, 0, I32(i % 3)}), NULL));
}

/* Calls `work` on the pool's threads and on this one together, behind the world's back. */
static void run_on_threads(void (*work)(void *), void *theirs, uint32_t count, void *ours) {
    const ingot_executor *real = ingot_threads_executor(pool.threads);
    ingot_task task = {work, theirs, "host", count, 0};
    arrivals = 0;
    uint64_t ticket = real->start(real->user, &task);
    work(ours);
    if (ticket) real->wait(real->user, ticket);
}

static void several_threads_may_read_at_once_even_through_a_query_that_has_not_run(void) {
    ingot_query *query = QUERY({A, INGOT_READ}, {E, 0}, {S, 0});
    CHECK_OK(ingot_query_filter(query, S, I32(0)));
    CROWD(COUNT, {E, 0, NULL}, {S, 0, NULL});
    disable_every(2, COUNT);
    run_on_threads(read_the_world, query, 3, query);
    CHECK_OK(ingot_bulk_destroy(query));
}

static void different_buffers_may_record_at_once(void) {
    ingot_commands *other = new_buffer();
    run_on_threads(record_spawns, other, 1, buffer);
    CHECK_OK(ingot_commands_playback(other, NULL));
    CHECK(play() == 0 && ingot_entity_count(world) == 10000 && ledger.live == 10000);
}

int main(int argc, char **argv) {
    RUN_ON_EVERY_POOL(a_job_visits_every_match_once_whatever_the_grain);
    RUN_ON(THREE_THREADS, helpers_work_beside_the_owner);
    RUN_ON(THREE_THREADS, the_executor_can_be_changed_and_taken_away);
    RUN_ON_EVERY_POOL(a_job_that_writes_what_it_looks_up_runs_in_order);
    RUN_ON_EVERY_POOL(a_lookup_reaches_any_entity_and_gives_null_where_there_is_nothing);
    RUN_ON_EVERY_POOL(a_view_gives_only_the_access_that_its_terms_declare);
    RUN_ON_EVERY_POOL(a_job_first_finishes_exactly_the_jobs_that_it_conflicts_with);
    RUN_ON_EVERY_POOL(a_chain_of_async_jobs_gives_the_result_of_running_them_in_turn);
    RUN_ON_EVERY_POOL(waiting_finishes_one_job_and_may_be_repeated);
    RUN_ON_EVERY_POOL(one_job_too_many_finishes_the_oldest);
    RUN_ON_EVERY_POOL(a_job_with_no_match_still_frees_its_user_and_a_refused_one_does_not);
    RUN_ON_EVERY_POOL(the_owner_works_beside_a_job_on_what_the_job_leaves_alone);
    RUN_ON_EVERY_POOL(the_owner_is_refused_what_would_race_with_a_job);
    RUN_ON(THREE_THREADS, several_threads_may_read_at_once_even_through_a_query_that_has_not_run);
    RUN_ON(THREE_THREADS, different_buffers_may_record_at_once);
    return 0;
}
