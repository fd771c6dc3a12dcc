/* INGOT_ONCE: one call with a view of no rows, however many entities there are. */
#include "support/fixture.h"

static const size_t populations[] = {0, 1, 1000};

static void spawn_one(void *calls, const ingot_view *view) {
    CHECK(view->count == 0 && !view->mask && view->dt == 0.5f);
    CHECK_OK(ingot_cmd_spawn(view->commands, VALUES({B, 0, NULL}), NULL));
    count_call(calls);
}

static void a_system_runs_once_a_frame(void) {
    for (size_t i = 0; i < COUNT_OF(populations); i++) {
        size_t calls = 0;
        reopen_world(world_desc(CHUNK));
        CROWD(populations[i], {E, 0, NULL});
        ingot_system bare = ADD_SYSTEM(INGOT_ONCE, "bare", .fn = spawn_one, .user = &calls);
        ADD_SYSTEM(INGOT_ONCE | INGOT_FUSE, "no terms", .query = new_query(0, NULL, 0), .fn = spawn_one,
                   .user = &calls);
        ADD_SYSTEM(INGOT_ONCE | INGOT_FUSE, "lookup", .query = QUERY({E, INGOT_LOOKUP | INGOT_READ}), .fn = spawn_one,
                   .user = &calls, .grain = 1);
        for (int frame = 0; frame < 10; frame++) CHECK_OK(ingot_update(world, 0.5f));
        CHECK_OK(ingot_system_run(world, bare, 0.5f));
        CHECK(calls == 31 && ingot_entity_count(world) == populations[i] + 31);
    }
}

static void advance_singleton(void *user, const ingot_view *view) {
    (void)user;
    CHECK(view->count == 0);
    ++*(int32_t *)ingot_lookup_mut(view, 0, INGOT_GLOBALS);
}

static void a_job_runs_once(void) {
    for (size_t i = 0; i < COUNT_OF(populations); i++) {
        size_t frees = 0;
        reopen_world(world_desc(CHUNK));
        CROWD(populations[i], {B, 0, NULL});
        CHECK_OK(ingot_add(world, INGOT_GLOBALS, B, NULL));
        const ingot_job_desc *job = JOB(INGOT_ONCE, .query = QUERY({B, INGOT_LOOKUP | INGOT_WRITE}), advance_singleton,
                                        &frees, count_call);
        CHECK_OK(ingot_each_async(job, NULL));
        CHECK_OK(ingot_each_async(job, NULL));
        CHECK_OK(ingot_each_parallel(job));
        CHECK(value_of(INGOT_GLOBALS, B) == 3 && frees == 3);
    }
}

static void add_singleton_to_rows(void *user, const ingot_view *view) {
    (void)user;
    const int32_t *singleton = ingot_lookup(view, 1, INGOT_GLOBALS);
    for (uint32_t row = 0; row < view->count; row++) ((int32_t *)view->columns[0])[row] += *singleton;
}

static void it_keeps_its_place_among_fused_systems_and_needs_no_sync_point(void) {
    ingot_world_stats stats = {.struct_size = sizeof stats};
    CROWD(1000, {E, 0, NULL});
    CHECK_OK(ingot_add(world, INGOT_GLOBALS, B, I32(1)));
    ingot_query *rows = QUERY({E, INGOT_WRITE}, {B, INGOT_LOOKUP | INGOT_READ});
    ADD_SYSTEM(INGOT_FUSE, "before", .query = rows, .fn = add_singleton_to_rows, .grain = CHUNK);
    ADD_SYSTEM(INGOT_FUSE | INGOT_ONCE, "tick", .query = QUERY({B, INGOT_LOOKUP | INGOT_WRITE}),
               .fn = advance_singleton);
    ADD_SYSTEM(INGOT_FUSE, "after", .query = rows, .fn = add_singleton_to_rows, .grain = CHUNK);
    CHECK_OK(ingot_update(world, 0));
    CHECK_OK(ingot_stats_world(world, &stats));
    CHECK(stats.sync_points == 1);
    for (size_t i = 0; i < 1000; i++) CHECK(value_of(crowd[i], E) == 1 + 2);
}

static void a_query_with_any_term_but_a_lookup_is_refused(void) {
    const uint32_t terms[] = {INGOT_ALL, INGOT_READ, INGOT_NONE, INGOT_ANY, INGOT_OPTIONAL | INGOT_READ, INGOT_ABSENT};
    size_t frees = 0;
    for (size_t i = 0; i < COUNT_OF(terms); i++) {
        ingot_query *query = QUERY({B, INGOT_LOOKUP | INGOT_READ}, {A, terms[i]});
        const ingot_job_desc *job = JOB(INGOT_ONCE, .query = query, ignore_view, &frees, count_call);
        REFUSED(ingot_each_parallel(job), INGOT_INVALID_ARGUMENT, "INGOT_ONCE");
        REFUSED(ingot_each_async(job, NULL), INGOT_INVALID_ARGUMENT, "INGOT_ONCE");
        REFUSED(ingot_system_add(world, SYSTEM(INGOT_ONCE, "once", 0, query, ignore_view, NULL, &frees, count_call),
                                 NULL),
                INGOT_INVALID_ARGUMENT, "INGOT_ONCE");
    }
    CHECK(frees == 0);
}

int main(int argc, char **argv) {
    RUN_ON_EVERY_POOL(a_system_runs_once_a_frame);
    RUN_ON_EVERY_POOL(a_job_runs_once);
    RUN_ON_EVERY_POOL(it_keeps_its_place_among_fused_systems_and_needs_no_sync_point);
    RUN(a_query_with_any_term_but_a_lookup_is_refused);
    return 0;
}
