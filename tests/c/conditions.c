/* A system's condition: when it is asked, what it sees, and what passing over a system leaves. */
#include "support/fixture.h"

#define COUNT (8 * CHUNK)

typedef struct gate {
    size_t work; /* first, so that the counting callbacks can take the gate */
    size_t asked, frees;
    bool open;
} gate;

static bool is_open(void *user, const ingot_world *own) {
    gate *g = user;
    CHECK(own == world);
    g->asked++;
    return g->open;
}

static void free_gate(void *user) { ((gate *)user)->frees++; }

static void count_run(void *counter, ingot_world *own, float dt) { (void)own, (void)dt, count_call(counter); }

static void count_view(void *counter, const ingot_view *view) { (void)view, count_call(counter); }

static void every_kind_of_system_is_passed_over_while_its_condition_is_false(void) {
    gate job = {0}, once = {0}, run = {0};
    CROWD(COUNT, {B, 0, NULL});
    ingot_system swept = ADD_SYSTEM(0, "job", .query = QUERY({A, 0}), count_rows, .user = &job, .condition = is_open);
    ADD_SYSTEM(INGOT_ONCE, "once", .fn = count_view, .user = &once, .condition = is_open);
    ADD_SYSTEM(0, "run", .run = count_run, .user = &run, .condition = is_open);
    for (int frame = 0; frame < 6; frame++) {
        job.open = frame % 2, once.open = frame % 3 == 0, run.open = frame == 5;
        CHECK_OK(ingot_update(world, 0));
    }
    CHECK(job.asked == 6 && once.asked == 6 && run.asked == 6);
    CHECK(job.work == 3 * COUNT && once.work == 2 && run.work == 1);

    job.open = false;
    CHECK_OK(ingot_system_run(world, swept, 0));
    CHECK_OK(ingot_system_enable(world, swept, false));
    CHECK_OK(ingot_update(world, 0));
    CHECK(job.asked == 7 && job.work == 3 * COUNT);
}

static void a_groups_condition_is_asked_once_and_covers_all_that_is_in_it(void) {
    gate outer = {0}, inner = {0}, member = {.open = true};
    size_t before = 0, after = 0;
    CROWD(COUNT, {B, 0, NULL});
    ingot_query *rows = QUERY({A, INGOT_READ});
    ADD_SYSTEM(INGOT_FUSE, "before", .query = rows, count_rows, .user = &before);
    ingot_system group = ADD_SYSTEM(0, "outer", .user = &outer, free_gate, .condition = is_open);
    ingot_system nested = ADD_SYSTEM(0, "inner", group, .user = &inner, .condition = is_open);
    ADD_SYSTEM(INGOT_FUSE, "deep", nested, rows, count_rows, .user = &inner);
    ADD_SYSTEM(0, "deep run", nested, .run = count_run, .user = &inner);
    ADD_SYSTEM(INGOT_FUSE, "member", group, rows, count_rows, .user = &member, .condition = is_open);
    ADD_SYSTEM(INGOT_FUSE, "after", .query = rows, count_rows, .user = &after);
    for (int frame = 0; frame < 4; frame++) {
        outer.open = frame & 2, inner.open = frame & 1;
        CHECK_OK(ingot_update(world, 0));
    }
    CHECK(outer.asked == 4 && inner.asked == 2 && member.asked == 2);
    CHECK(inner.work == COUNT + 1 && member.work == 2 * COUNT && before == 4 * COUNT && after == 4 * COUNT);
    outer.open = false;
    CHECK_OK(ingot_system_run(world, group, 0));
    CHECK(outer.asked == 5 && inner.asked == 2 && outer.frees == 0);
    close_world();
    CHECK(outer.frees == 1);
}

static bool all_were_incremented_an_odd_time(void *user, const ingot_world *own) {
    (void)user;
    int32_t first = *(const int32_t *)ingot_get(own, crowd[0], B);
    for (size_t i = 0; i < COUNT; i++) CHECK(value_of(crowd[i], B) == first);
    return first % 2;
}

static void start_increment(void *query, ingot_world *own, float dt) {
    (void)own, (void)dt;
    CHECK_OK(ingot_each_async(JOB(.query = query, .fn = increment_first_column, .grain = CHUNK), NULL));
}

static void it_sees_all_the_work_of_the_systems_before_it(void) {
    for (int by_async_job = 0; by_async_job < 2; by_async_job++) {
        reopen_world(world_desc(CHUNK));
        CROWD(COUNT, {B, 0, NULL}, {E, 0, NULL});
        ingot_query *first = QUERY({B, INGOT_WRITE}), *second = QUERY({E, INGOT_WRITE});
        if (by_async_job) ADD_SYSTEM(0, "before", .run = start_increment, .user = first);
        if (!by_async_job) ADD_SYSTEM(INGOT_FUSE, "before", .query = first, increment_first_column, .grain = CHUNK);
        ADD_SYSTEM(INGOT_FUSE, "odd", .query = second, increment_first_column, .grain = CHUNK,
                   .condition = all_were_incremented_an_odd_time);
        ADD_SYSTEM(INGOT_FUSE, "after", .query = second, increment_first_column, .grain = CHUNK);
        for (int frame = 0; frame < 5; frame++) CHECK_OK(ingot_update(world, 0));
        for (size_t i = 0; i < COUNT; i++) CHECK(value_of(crowd[i], E) == 3 + 5);
    }
}

static void record_spawn(void *user, const ingot_view *view) {
    (void)user;
    CHECK_OK(ingot_cmd_spawn(view->commands, VALUES({A, 0, NULL}), NULL));
}

static void a_system_that_is_passed_over_loses_no_commands_of_others(void) {
    gate shut = {0};
    size_t rows = 0;
    ADD_SYSTEM(INGOT_ONCE, "first", INGOT_PRE_UPDATE, .fn = record_spawn);
    ADD_SYSTEM(0, "shut run", INGOT_PRE_UPDATE, .run = count_run, .user = &shut, .condition = is_open);
    ingot_system group = ADD_SYSTEM(0, "shut group", INGOT_PRE_UPDATE, .user = &shut, .condition = is_open);
    ADD_SYSTEM(INGOT_ONCE, "inside", group, .fn = record_spawn);
    ADD_SYSTEM(0, "count", .query = QUERY({A, 0}), count_rows, .user = &rows);
    ADD_SYSTEM(INGOT_ONCE, "second", .fn = record_spawn);
    ADD_SYSTEM(INGOT_ONCE, "shut last", .fn = record_spawn, .user = &shut, .condition = is_open);
    CHECK_OK(ingot_update(world, 0));
    CHECK(shut.asked == 3 && shut.work == 0 && rows == 1 && ingot_entity_count(world) == 2);
}

static void changes_wait_for_a_system_that_is_passed_over(void) {
    gate watcher = {.open = true};
    CROWD(COUNT, {B, 0, NULL});
    ADD_SYSTEM(0, "watch", .query = QUERY({A, INGOT_CHANGED}), count_rows, .user = &watcher, .condition = is_open);
    CHECK_OK(ingot_update(world, 0));
    CHECK_OK(ingot_set(world, crowd[0], A, I32(1)));
    watcher.open = false;
    CHECK_OK(ingot_update(world, 0));
    watcher.open = true;
    CHECK_OK(ingot_update(world, 0));
    CHECK(watcher.work == COUNT + CHUNK);
}

static bool try_to_change_the_world(void *system, const ingot_world *own) {
    CHECK(ingot_entity_count(own) == 1 && value_of(crowd[0], A) == 0 && checksum() != 0);
    REFUSED(ingot_destroy(world, crowd[0]), INGOT_BUSY, "");
    REFUSED(ingot_update(world, 0), INGOT_BUSY, "");
    REFUSED(ingot_system_run(world, *(const ingot_system *)system, 0), INGOT_BUSY, "");
    ingot_world_free(world);
    CHECK_HEARD(INGOT_BUSY, "ingot_world_free");
    return true;
}

static void it_may_read_and_not_change_the_world(void) {
    static ingot_system system;
    CROWD(1, {B, 0, NULL});
    system = ADD_SYSTEM(0, "nosy", .query = QUERY({A, INGOT_WRITE}), increment_first_column, .user = &system,
                        .condition = try_to_change_the_world);
    CHECK_OK(ingot_update(world, 0));
    CHECK(value_of(crowd[0], A) == 1);
}

static ingot_system_stats listed[3];

static void keep_fused(void *count, const ingot_system_stats *stats) {
    if (stats->group == INGOT_UPDATE) listed[(*(size_t *)count)++] = *stats;
}

static void it_ends_the_stage_before_it_and_adds_no_sync_point(void) {
    gate shut = {0};
    size_t count = 0;
    ingot_world_stats stats = {.struct_size = sizeof stats};
    CROWD(COUNT, {B, 0, NULL});
    ingot_query *rows = QUERY({A, INGOT_READ});
    ADD_SYSTEM(INGOT_FUSE, "before", .query = rows, ignore_view);
    ADD_SYSTEM(INGOT_FUSE, "shut", .query = rows, ignore_view, .user = &shut, .condition = is_open);
    ADD_SYSTEM(INGOT_FUSE, "after", .query = rows, ignore_view);
    CHECK_OK(ingot_update(world, 0));
    CHECK_OK(ingot_stats_systems(world, keep_fused, &count));
    CHECK_OK(ingot_stats_world(world, &stats));
    CHECK(count == 3 && listed[0].stage_end == INGOT_REASON_CONDITION && stats.sync_points == 1);
    CHECK(listed[0].runs == 1 && listed[1].runs == 0 && listed[2].runs == 1);
}

int main(int argc, char **argv) {
    RUN_ON_EVERY_POOL(every_kind_of_system_is_passed_over_while_its_condition_is_false);
    RUN_ON_EVERY_POOL(a_groups_condition_is_asked_once_and_covers_all_that_is_in_it);
    RUN_ON_EVERY_POOL(it_sees_all_the_work_of_the_systems_before_it);
    RUN_ON_EVERY_POOL(a_system_that_is_passed_over_loses_no_commands_of_others);
    RUN(changes_wait_for_a_system_that_is_passed_over);
    RUN(it_may_read_and_not_change_the_world);
    RUN(it_ends_the_stage_before_it_and_adds_no_sync_point);
    return 0;
}
