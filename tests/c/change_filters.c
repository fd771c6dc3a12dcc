/* INGOT_CHANGED: every way of writing is seen, and no way of reading. */
#include "support/paths.h"

#define COUNT (4 * CHUNK)

/* A query for changes to the component that has seen all so far. */
static ingot_query *watch(ingot_component component) {
    ingot_query *query = QUERY({component, INGOT_READ | INGOT_PRESENT | INGOT_CHANGED});
    CHECK(visit(query) == count_of(query));
    CHECK(visit(query) == 0);
    return query;
}

/* Whether the next run reports this entity's chunk alone, and the run after it nothing. */
static bool reports_only(ingot_query *query, ingot_entity entity) {
    return visit(query) <= CHUNK && occurrences(&seen, entity) == 1 && visit(query) == 0;
}

static void a_write_through_the_world_marks_its_chunk_and_column(void) {
    CROWD(COUNT, {E, 0, NULL});
    ingot_query *changes = watch(E), *bystander = watch(A);
    CHECK(ingot_get_mut(world, crowd[0], E));
    CHECK(reports_only(changes, crowd[0]));
    CHECK_OK(ingot_set(world, crowd[70], E, I32(1)));
    CHECK(reports_only(changes, crowd[70]));
    CHECK_OK(ingot_enable(world, crowd[140], E, false));
    CHECK(reports_only(changes, crowd[140]));
    CHECK_OK(ingot_cmd_patch(buffer, crowd[210], E, 0, 1, "x"));
    play();
    CHECK(reports_only(changes, crowd[210]));
    CHECK(visit(bystander) == 0);
}

static void setting_overwriting_and_toggling_mark_the_chunks_that_they_reach(void) {
    const verb verbs[] = {SET, ADD, DISABLE, ENABLE};
    ingot_component picked = COMPONENT(.name = "Picked", .flags = INGOT_ENABLEABLE);
    CROWD(COUNT, {E, 0, NULL}, {picked, INGOT_START_DISABLED, NULL});
    CHECK_OK(ingot_enable(world, crowd[100], picked, true));
    ingot_query *changes = watch(E);
    for (size_t v = 0; v < COUNT_OF(verbs); v++) {
        apply(QUERY({picked, 0}), verbs[v], E, I32(v + 1));
        CHECK(reports_only(changes, crowd[100]));
    }
    for (size_t v = 0; v < COUNT_OF(verbs); v++) {
        apply(QUERY({A, 0}), verbs[v], E, I32(v + 1));
        CHECK(visit(changes) == COUNT);
    }
    apply(QUERY({A, 0}), ENABLE, E, NULL);
    CHECK(visit(changes) == 0);
}

static void new_entities_added_components_and_new_shared_values_are_changes(void) {
    ingot_query *plain = watch(B), *shared = watch(S);
    create(0, COUNT, VALUES({B, 0, NULL}));
    CHECK(visit(plain) == COUNT);
    CROWD(COUNT, {S, 0, NULL});
    CHECK(visit(shared) == COUNT);
    apply(QUERY({A, 0}), ADD, B, NULL);
    CHECK(visit(plain) == COUNT);
    visit(shared);
    apply(QUERY({A, 0}), SET, S, I32(1));
    CHECK(visit(shared) == COUNT);
}

static void a_toggled_tag_is_a_change(void) {
    ingot_component awake = COMPONENT(.name = "Awake", .flags = INGOT_ENABLEABLE);
    CROWD(COUNT, {awake, INGOT_START_DISABLED, NULL});
    ingot_query *changes = watch(awake);
    apply(QUERY({A, 0}), ENABLE, awake, NULL);
    CHECK(visit(changes) == COUNT);
}

static void a_row_that_moves_takes_its_newness_along(void) {
    CROWD(COUNT, {E, INGOT_START_DISABLED, NULL});
    CHECK_OK(ingot_enable(world, crowd[0], E, true));
    ingot_query *changes = watch(A), *first = QUERY({E, 0}), *all = QUERY({A, 0});
    ingot_entity last = crowd[COUNT - 1];
    CHECK_OK(ingot_set(world, last, A, I32(-1)));
    apply(first, DESTROY, 0, NULL);
    CHECK(visit(changes) > 0 && occurrences(&seen, last) == 1);

    SPAWN({A, 0, NULL}, {E, INGOT_START_DISABLED, NULL}, {TAG, 0, NULL});
    for (int i = 1; i < COUNT; i += 50) {
        visit(changes);
        CHECK_OK(ingot_set(world, crowd[i], A, I32(-1)));
        apply(all, i % 100 == 1 ? ADD : REMOVE, TAG, NULL);
        CHECK_OK(ingot_world_compact(world));
        CHECK(visit(changes) > 0 && occurrences(&seen, crowd[i]) == 1);
    }
}

static void write_through_lookup(void *target, const ingot_view *view) {
    CHECK(ingot_lookup_mut(view, 1, *(ingot_entity *)target));
}

static void toggle_through_lookup(void *target, const ingot_view *view) {
    CHECK_OK(ingot_lookup_enable(view, 1, *(ingot_entity *)target, false));
}

static void a_lookup_marks_the_chunk_that_it_writes(void) {
    CROWD(COUNT, {E, 0, NULL});
    ingot_query *changes = watch(E), *writer = QUERY({A, INGOT_READ}, {E, INGOT_WRITE | INGOT_LOOKUP});
    const ingot_view_fn fns[] = {write_through_lookup, toggle_through_lookup};
    for (int i = 0; i < 2; i++) {
        CHECK_OK(ingot_each(writer, fns[i], &crowd[10]));
        CHECK(reports_only(changes, crowd[10]));
        CHECK_OK(ingot_each_parallel(JOB(.query = writer, .fn = fns[i], .user = &crowd[200])));
        CHECK(reports_only(changes, crowd[200]));
    }
}

static void iterations_jobs_and_systems_mark_what_they_may_write(void) {
    CROWD(COUNT, {B, 0, NULL});
    ingot_query *changes = watch(B), *bystander = watch(A), *writer = QUERY({B, INGOT_WRITE}, {A, INGOT_READ});
    CHECK_OK(ingot_each(writer, increment_first_column, NULL));
    CHECK(visit(changes) == COUNT);
    CHECK_OK(ingot_each_async(JOB(.query = writer, .fn = increment_first_column, .grain = CHUNK), NULL));
    CHECK_OK(ingot_sync(world));
    CHECK(visit(changes) == COUNT);
    ADD_SYSTEM(INGOT_FUSE, "write", .query = writer, .fn = increment_first_column);
    CHECK_OK(ingot_update(world, 0));
    CHECK(visit(changes) == COUNT && visit(bystander) == 0);
}

static void a_write_is_seen_although_its_loop_was_left_early(void) {
    CROWD(COUNT, {B, 0, NULL});
    ingot_query *changes = watch(B);
    ingot_iter iter;
    CHECK_OK(ingot_iter_begin(&iter, QUERY({B, INGOT_WRITE})));
    const ingot_view *view = ingot_iter_next(&iter);
    ingot_entity written = view->entities[0];
    increment_first_column(NULL, view);
    ingot_iter_end(&iter);
    CHECK(reports_only(changes, written));
}

static void read_through_lookup(void *user, const ingot_view *view) {
    (void)user;
    CHECK(ingot_lookup(view, 1, crowd[0]) && ingot_lookup_is_enabled(view, 1, crowd[0]));
}

static bool discard(void *user, const void *bytes, size_t size) {
    (void)user, (void)bytes, (void)size;
    return true;
}

static void reading_marks_nothing(void) {
    const void *values[COUNT];
    CROWD(COUNT, {E, 0, NULL});
    ingot_query *changes = watch(E), *reader = QUERY({E, INGOT_READ}), *writer = QUERY({E, INGOT_WRITE});
    CHECK(ingot_get(world, crowd[0], E) && ingot_is_enabled(world, crowd[0], E));
    CHECK_OK(ingot_get_many(world, crowd, COUNT, E, values));
    CHECK(count_of(writer) == COUNT && visit(reader) == COUNT);
    collect(writer, &seen);
    CHECK_OK(ingot_each_parallel(JOB(.query = reader, .fn = ignore_view)));
    CHECK_OK(ingot_each(QUERY({A, 0}, {E, INGOT_WRITE | INGOT_LOOKUP}), read_through_lookup, NULL));
    CHECK_OK(ingot_instantiate(world, crowd[0], VALUES({INGOT_TAG_INACTIVE, 0, NULL}), 1, NULL));
    CHECK_OK(ingot_add(world, crowd[0], E, NULL));
    CHECK_OK(ingot_world_validate(world));
    CHECK_OK(ingot_report_html(world, discard, NULL));
    checksum();
    capture();
    CHECK(visit(changes) == 0);
}

static void a_run_does_not_see_its_own_writes(void) {
    size_t rows = 0;
    CROWD(COUNT, {B, 0, NULL});
    ingot_query *changes = watch(B), *writer = QUERY({B, INGOT_WRITE | INGOT_CHANGED});
    CHECK(visit(writer) == COUNT);
    CHECK(visit(writer) == 0);
    CHECK(visit(changes) == COUNT);
    CHECK_OK(ingot_set(world, crowd[0], B, I32(1)));
    for (int run = 0; run < 3; run++)
        CHECK_OK(ingot_each_parallel(JOB(.query = writer, .fn = count_rows, .user = &rows)));
    CHECK(rows == CHUNK && reports_only(changes, crowd[0]));
}

static void a_change_to_any_watched_term_is_enough(void) {
    CROWD(COUNT, {B, 0, NULL}, {E, 0, NULL});
    ingot_query *query = QUERY({A, INGOT_CHANGED}, {B, INGOT_CHANGED}, {E, INGOT_READ});
    CHECK(visit(query) == COUNT);
    CHECK_OK(ingot_set(world, crowd[0], A, I32(1)));
    CHECK_OK(ingot_set(world, crowd[100], B, I32(1)));
    CHECK_OK(ingot_set(world, crowd[200], E, I32(1)));
    CHECK(visit(query) == 2 * CHUNK && occurrences(&seen, crowd[200]) == 0);
}

static void only_a_run_that_reaches_its_end_uses_up_changes(void) {
    CROWD(COUNT, {B, 0, NULL});
    ingot_query *changes = watch(B);
    CHECK_OK(ingot_set(world, crowd[0], B, I32(1)));
    CHECK_OK(ingot_set(world, crowd[100], B, I32(1)));
    ingot_iter iter;
    CHECK_OK(ingot_iter_begin(&iter, changes));
    CHECK(ingot_iter_next(&iter));
    ingot_iter_end(&iter);
    collect(changes, &seen);
    CHECK(seen.count == COUNT && count_of(changes) == COUNT);
    CHECK_OK(ingot_bulk_set(changes, A, I32(-1)));
    CHECK(value_of(crowd[200], A) == -1 && visit(changes) == 2 * CHUNK);
}

static void a_write_from_inside_another_run_is_seen_next_time(void) {
    CROWD(COUNT, {B, 0, NULL});
    ingot_query *changes = QUERY({B, INGOT_READ | INGOT_CHANGED});
    ingot_iter iter;
    CHECK_OK(ingot_iter_begin(&iter, changes));
    while (ingot_iter_next(&iter)) CHECK_OK(ingot_each(QUERY({B, INGOT_WRITE}), increment_first_column, NULL));
    ingot_iter_end(&iter);
    CHECK(visit(changes) == COUNT);
}

static void each_system_keeps_its_own_last_run(void) {
    size_t early = 0, late = 0;
    CROWD(COUNT, {B, 0, NULL});
    ingot_query *changes = watch(B);
    ADD_SYSTEM(INGOT_FUSE, "early", .query = changes, .fn = count_rows, .user = &early);
    ingot_system writer =
        ADD_SYSTEM(INGOT_FUSE, "write", .query = QUERY({B, INGOT_WRITE}), .fn = increment_first_column);
    ADD_SYSTEM(INGOT_FUSE, "late", .query = changes, .fn = count_rows, .user = &late);
    CHECK_OK(ingot_update(world, 0));
    CHECK(early == COUNT && late == COUNT);
    CHECK_OK(ingot_system_enable(world, writer, false));
    for (int frame = 0; frame < 3; frame++) CHECK_OK(ingot_update(world, 0));
    CHECK(early == 2 * COUNT && late == COUNT && visit(changes) == COUNT);
}

static void every_chunk_is_reported_after_a_new_filter_or_a_restore(void) {
    size_t in_system = 0;
    CROWD(COUNT, {S, 0, I32(1)});
    CROWD(CHUNK, {S, 0, I32(2)});
    ingot_query *query = QUERY({A, INGOT_READ | INGOT_CHANGED}, {S, 0});
    ADD_SYSTEM(.name = "watch", .query = query, .fn = count_rows, .user = &in_system);
    ingot_snapshot *snapshot = capture();
    const size_t expected[] = {COUNT, CHUNK, COUNT + CHUNK, COUNT + CHUNK};
    for (int step = 0; step < 4; step++) {
        CHECK_OK(step < 3 ? ingot_query_filter(query, S, step < 2 ? I32(step + 1) : NULL)
                          : ingot_snapshot_restore(snapshot));
        in_system = 0;
        CHECK_OK(ingot_update(world, 0));
        CHECK_OK(ingot_update(world, 0));
        CHECK(in_system == expected[step] && visit(query) == expected[step]);
        CHECK(visit(query) == 0);
    }
}

static void run_another_query(void *query, const ingot_view *view) {
    (void)view;
    CHECK_OK(ingot_each(query, ignore_view, NULL));
}

static void a_run_does_not_see_its_own_writes_although_it_ran_another_change_filter(void) {
    CROWD(COUNT, {B, 0, NULL});
    ingot_query *writer = QUERY({B, INGOT_WRITE | INGOT_CHANGED});
    CHECK_OK(ingot_each(writer, run_another_query, watch(A)));
    CHECK(visit(writer) == 0);
}

static void a_view_that_is_written_after_an_inner_run_is_seen_by_the_next(void) {
    CROWD(CHUNK, {B, 0, NULL});
    ingot_query *changes = watch(B);
    ingot_iter iter;
    CHECK_OK(ingot_iter_begin(&iter, QUERY({B, INGOT_WRITE})));
    const ingot_view *view = ingot_iter_next(&iter);
    visit(changes);
    increment_first_column(NULL, view);
    ingot_iter_end(&iter);
    CHECK(visit(changes) == CHUNK);
}

static void a_write_is_reported_once_its_row_comes_to_match(void) {
    const struct { uint32_t match; verb hide, show; } ways[] = {
        {INGOT_ALL, DISABLE, ENABLE},      {INGOT_ANY, DISABLE, ENABLE}, {INGOT_NONE, ENABLE, DISABLE},
        {INGOT_DISABLED, ENABLE, DISABLE}, {INGOT_ALL, REMOVE, ADD},     {INGOT_NONE, ENABLE, REMOVE},
    };
    for (size_t i = 0; i < COUNT_OF(ways); i++) {
        reopen_world(world_desc(CHUNK));
        ingot_component picked = COMPONENT(.name = "Picked", .flags = INGOT_ENABLEABLE);
        CROWD(COUNT, {E, ways[i].hide == ENABLE ? INGOT_START_DISABLED : 0, NULL},
              {picked, INGOT_START_DISABLED, NULL});
        CHECK_OK(ingot_enable(world, crowd[100], picked, true));
        ingot_query *changes = QUERY({A, INGOT_READ | INGOT_CHANGED}, {E, ways[i].match}), *one = QUERY({picked, 0});
        CHECK(visit(changes) == COUNT);
        apply(one, ways[i].hide, E, NULL);
        CHECK_OK(ingot_set(world, crowd[100], A, I32(-1)));
        CHECK(visit(changes) < COUNT && occurrences(&seen, crowd[100]) == 0);
        apply(one, ways[i].show, E, NULL);
        CHECK(visit(changes) < COUNT && occurrences(&seen, crowd[100]) == 1 && visit(changes) == 0);
    }
}

static void a_bit_that_decides_nothing_is_no_change(void) {
    CROWD(COUNT, {E, 0, NULL});
    ingot_query *present = QUERY({A, INGOT_CHANGED}, {E, INGOT_PRESENT});
    ingot_query *optional = QUERY({A, INGOT_CHANGED}, {E, INGOT_OPTIONAL | INGOT_READ});
    ingot_query *enabled = QUERY({A, INGOT_CHANGED}, {E, INGOT_READ});
    CHECK(visit(present) == COUNT && visit(optional) == COUNT && visit(enabled) == COUNT);
    CHECK_OK(ingot_set(world, crowd[0], E, I32(1)));
    CHECK(visit(enabled) == 0);
    disable_every(2, COUNT);
    CHECK(visit(present) == 0 && visit(optional) == 0);
}

int main(int argc, char **argv) {
    RUN(a_write_through_the_world_marks_its_chunk_and_column);
    RUN_ON_EVERY_PATH(setting_overwriting_and_toggling_mark_the_chunks_that_they_reach);
    RUN_ON_EVERY_PATH(new_entities_added_components_and_new_shared_values_are_changes);
    RUN_ON_EVERY_PATH(a_toggled_tag_is_a_change);
    RUN_ON_EVERY_PATH(a_row_that_moves_takes_its_newness_along);
    RUN_ON_EVERY_POOL(a_lookup_marks_the_chunk_that_it_writes);
    RUN_ON_EVERY_POOL(iterations_jobs_and_systems_mark_what_they_may_write);
    RUN(a_write_is_seen_although_its_loop_was_left_early);
    RUN(reading_marks_nothing);
    RUN_ON_EVERY_PATH(a_write_is_reported_once_its_row_comes_to_match);
    RUN(a_bit_that_decides_nothing_is_no_change);
    RUN_ON_EVERY_POOL(a_run_does_not_see_its_own_writes);
    RUN(a_change_to_any_watched_term_is_enough);
    RUN(only_a_run_that_reaches_its_end_uses_up_changes);
    RUN(a_write_from_inside_another_run_is_seen_next_time);
    RUN_ON_EVERY_POOL(each_system_keeps_its_own_last_run);
    RUN(every_chunk_is_reported_after_a_new_filter_or_a_restore);
    RUN(a_run_does_not_see_its_own_writes_although_it_ran_another_change_filter);
    RUN(a_view_that_is_written_after_an_inner_run_is_seen_by_the_next);
    return 0;
}
