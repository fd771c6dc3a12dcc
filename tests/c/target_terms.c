/* INGOT_OF_TARGET: a column of pointers to a component of each row's target. */
#include "support/lists.h"
#include "support/locals.h"
#include "support/relations.h"
#include "support/ways.h"

#define COUNT (9 * CHUNK + 5)
#define OF_TARGET (INGOT_READ | INGOT_OF_TARGET)

static const void *expected[COUNT];

static void check_last_column(void *term, const ingot_view *view) {
    const void *const *pointers = view->columns[*(size_t *)term];
    CHECK(pointers && !view->mask && view->count <= 256);
    for (uint32_t row = 0; row < view->count; row++)
        CHECK(pointers[row] == expected[((const int32_t *)view->columns[0])[row]]);
    count_visits(NULL, view);
}

/* The last term's column has what ingot_get gives for each row's target by this relation. Returns the rows visited. */
static size_t check_column(ingot_component by, const ingot_term *terms, size_t term_count) {
    size_t last = term_count - 1;
    for (size_t i = 0; i < COUNT; i++)
        expected[i] = ingot_get(world, ingot_target(world, crowd[i], by), terms[last].component);
    return visits_of(new_sweep(new_query(INGOT_MASKED, terms, term_count), check_last_column, &last));
}

/* Gives five in six of the crowd a target, which has many components or none. */
static void aim_the_crowd(ingot_component by, size_t stride) {
    ingot_entity targets[] = {
        SPAWN({B, 0, NULL}, {E, INGOT_START_DISABLED, NULL}, {S, 0, I32(1)}, {NUMBERS, 0, NUMBER_LIST(1)}),
        SPAWN({B, 0, NULL}, {E, 0, NULL}, {LOCAL, 0, NULL}, {INGOT_TAG_INACTIVE, 0, NULL}),
        SPAWN({B, 0, NULL}, {E, 0, NULL}, {S, 0, I32(2)}),
        SPAWN({B, 0, NULL}, {E, 0, NULL}, {S, 0, I32(2)}),
        spawn(NULL, 0),
    };
    for (size_t i = 0; i < COUNT; i++) {
        if (i % 6) CHECK_OK(ingot_add(world, crowd[i], by, TO(targets[i / stride % COUNT_OF(targets)])));
    }
}

static void spawn_crowd_in_one_chunk(void) {
    reopen_world(world_desc(0));
    register_locals();
    register_lists();
    register_relations();
    CROWD(COUNT, {E, 0, NULL});
}

FOR_EACH_RELATION(each_row_gets_its_targets_value_or_null_and_none_is_filtered) {
    register_locals();
    register_lists();
    CROWD(COUNT, {TAG, 0, NULL});
    aim_the_crowd(relation, 2);
    const ingot_component components[] = {B, E, S, NUMBERS, LOCAL, LINK, relation};
    for (size_t i = 0; i < COUNT_OF(components); i++) {
        const ingot_term place = {A, INGOT_READ}, last = {components[i], OF_TARGET};
        CHECK(check_column(relation, TERMS(place, {relation, INGOT_OPTIONAL}, last)) == COUNT);
        CHECK(check_column(relation, TERMS(place, {relation, INGOT_READ}, last)) == COUNT - (COUNT + 5) / 6);
    }
}

static void the_pointers_follow_targets_that_move_change_and_die(void) {
    spawn_crowd_in_one_chunk();
    aim_the_crowd(FOLLOWS, 1);
    disable_every(500, COUNT);
    ingot_snapshot *snapshot = capture();
    for (int step = 0; step < 5; step++) {
        if (step == 1) CHECK_OK(ingot_bulk_add(QUERY({B, 0}), TAG, NULL));
        if (step == 2) CHECK_OK(ingot_destroy(world, ingot_target(world, crowd[2], FOLLOWS)));
        if (step == 3) CHECK_OK(ingot_bulk_remove(QUERY({B, 0}), B));
        if (step == 4) CHECK_OK(ingot_snapshot_restore(snapshot));
        CHECK(check_column(FOLLOWS, TERMS({A, INGOT_READ}, {E, 0}, {FOLLOWS, INGOT_OPTIONAL}, {B, OF_TARGET})) ==
              COUNT - 2);
    }
}

/* The targets fill several chunks, of which some lack B. */
static void targets_may_lie_any_number_of_rows_apart(void) {
    static ingot_entity targets[COUNT];
    register_relations();
    for (size_t i = 0; i < COUNT; i++) targets[i] = SPAWN({i / CHUNK % 3 == 1 ? E : B, 0, NULL}, {S, 0, NULL});
    CROWD(COUNT, {FOLLOWS, 0, NULL});
    const size_t gaps[] = {1, 2, 7, 8, 9, CHUNK, COUNT - 1};
    for (size_t gap = 0; gap < COUNT_OF(gaps); gap++) {
        for (size_t sharing = 1; sharing < 4; sharing++) {
            for (size_t i = 0; i < COUNT; i++) {
                ingot_entity target = i % 100 == 99 ? 0 : targets[i / sharing * gaps[gap] % COUNT];
                CHECK_OK(ingot_set(world, crowd[i], FOLLOWS, TO(target)));
            }
            CHECK(check_column(FOLLOWS, TERMS({A, INGOT_READ}, {FOLLOWS, 0}, {B, OF_TARGET})) == COUNT);
            CHECK(check_column(FOLLOWS, TERMS({A, INGOT_READ}, {FOLLOWS, 0}, {S, OF_TARGET})) == COUNT);
        }
    }
}

static void check_tagged_targets(void *user, const ingot_view *view) {
    const void *const *pointers = view->columns[2];
    for (uint32_t row = 0; row < view->count; row++)
        CHECK((pointers[row] != NULL) == ingot_has(world, ingot_target(world, view->entities[row], FOLLOWS), TAG));
    count_rows(user, view);
}

static void for_a_tag_the_pointer_tells_whether_the_target_has_it(void) {
    register_relations();
    CROWD(COUNT, {FOLLOWS, 0, NULL});
    for (size_t i = 0; i < COUNT; i += 3) CHECK_OK(ingot_add(world, crowd[i], TAG, NULL));
    for (size_t gap = 0; gap < 4; gap++) {
        size_t rows = 0;
        for (size_t i = 0; i < COUNT; i++) CHECK_OK(ingot_set(world, crowd[i], FOLLOWS, TO(crowd[i * gap % COUNT])));
        CHECK_OK(ingot_each(QUERY({A, 0}, {FOLLOWS, 0}, {TAG, OF_TARGET}), check_tagged_targets, &rows));
        CHECK(rows == COUNT);
    }
}

static void the_term_goes_by_the_nearest_relation_before_it(void) {
    spawn_crowd_in_one_chunk();
    aim_the_crowd(FOLLOWS, 1);
    aim_the_crowd(SERVES, 3);
    const ingot_term place = {A, INGOT_READ}, follows = {FOLLOWS, INGOT_OPTIONAL}, serves = {SERVES, INGOT_OPTIONAL};
    const ingot_term last = {B, OF_TARGET};
    CHECK(check_column(SERVES, TERMS(place, follows, serves, {E, 0}, last)) == COUNT);
    CHECK(check_column(FOLLOWS, TERMS(place, serves, last, follows, last)) == COUNT);
    CHECK(check_column(FOLLOWS, TERMS(place, follows, {SERVES, OF_TARGET}, last)) == COUNT);
    CHECK(check_column(FOLLOWS, TERMS(place, follows, {SERVES, INGOT_LOOKUP | INGOT_READ}, last)) == COUNT);
}

static void the_term_needs_a_relation_and_only_reads(void) {
    const uint32_t wrong[] = {
        0,
        INGOT_WRITE,
        INGOT_READ | INGOT_WRITE,
        INGOT_READ | INGOT_OPTIONAL,
        INGOT_READ | INGOT_NONE,
        INGOT_READ | INGOT_LOOKUP,
        INGOT_READ | INGOT_CHANGED,
    };
    ingot_query *query = NULL;
    for (size_t i = 0; i < COUNT_OF(wrong); i++) {
        const ingot_query_desc *desc =
            INGOT_DESC(ingot_query_desc, 0, TERMS({INGOT_PARENT, 0}, {B, wrong[i] | INGOT_OF_TARGET}));
        REFUSED(ingot_query_new(world, desc, &query), INGOT_INVALID_ARGUMENT, "INGOT_OF_TARGET");
    }
    const ingot_query_desc *too_early =
        INGOT_DESC(ingot_query_desc, 0, TERMS({A, 0}, {B, OF_TARGET}, {INGOT_PARENT, 0}));
    REFUSED(ingot_query_new(world, too_early, &query), INGOT_INVALID_ARGUMENT, "relation");
    CHECK(!query);
}

static void the_term_conflicts_as_a_lookup_does(void) {
    size_t rows = 0;
    register_relations();
    ingot_entity target = SPAWN({B, 0, NULL}, {E, 0, NULL});
    SPAWN({FOLLOWS, 0, TO(target)});
    ingot_query *reader = QUERY({FOLLOWS, 0}, {B, OF_TARGET}, {E, OF_TARGET});
    CHECK_OK(ingot_each_async(JOB(.name = "homing", .query = reader, .fn = count_rows, .user = &rows), NULL));
    REFUSED(ingot_set(world, target, B, NULL), INGOT_BUSY, "homing");
    CHECK(value_of(target, B) == 0 && rows == 0);
    CHECK_OK(ingot_each_async(JOB(.query = QUERY({B, INGOT_WRITE}), .fn = ignore_view), NULL));
    CHECK(rows == 1);
}

static void copy_from_target(void *user, const ingot_view *view) {
    (void)user;
    for (uint32_t row = 0; row < view->count; row++) {
        ((int32_t *)view->columns[0])[row] = *((const int32_t *const *)view->columns[2])[row] + 1;
    }
}

static void a_job_that_writes_what_it_reads_of_targets_goes_in_order(void) {
    register_relations();
    CROWD(COUNT, {B, 0, NULL}, {FOLLOWS, 0, NULL});
    for (size_t i = 0; i < COUNT; i++) CHECK_OK(ingot_set(world, crowd[i], FOLLOWS, TO(crowd[i ? i - 1 : 0])));
    run_sweep(new_sweep(QUERY({B, INGOT_WRITE}, {FOLLOWS, 0}, {B, OF_TARGET}), copy_from_target, NULL));
    for (int32_t i = 0; i < COUNT; i++) CHECK(value_of(crowd[i], B) == i + 1);
}

static void a_fused_system_sees_all_that_the_one_before_wrote_of_targets(void) {
    register_relations();
    CROWD(COUNT, {B, 0, NULL}, {FOLLOWS, 0, NULL});
    for (size_t i = 0; i < COUNT; i++) CHECK_OK(ingot_set(world, crowd[i], FOLLOWS, TO(crowd[COUNT - 1 - i])));
    ADD_SYSTEM(INGOT_FUSE, "move", .query = QUERY({A, INGOT_WRITE}), increment_first_column, .grain = CHUNK);
    ADD_SYSTEM(INGOT_FUSE, "home", .query = QUERY({B, INGOT_WRITE}, {FOLLOWS, 0}, {A, OF_TARGET}), copy_from_target,
               .grain = CHUNK);
    CHECK_OK(ingot_update(world, 0));
    for (int32_t i = 0; i < COUNT; i++) CHECK(value_of(crowd[i], B) == COUNT - i + 1);
}

int main(int argc, char **argv) {
    RUN_IN_EVERY_WAY(each_row_gets_its_targets_value_or_null_and_none_is_filtered);
    RUN_IN_EVERY_WAY(the_pointers_follow_targets_that_move_change_and_die);
    RUN_IN_EVERY_WAY(targets_may_lie_any_number_of_rows_apart);
    RUN(for_a_tag_the_pointer_tells_whether_the_target_has_it);
    RUN(the_term_goes_by_the_nearest_relation_before_it);
    RUN(the_term_needs_a_relation_and_only_reads);
    RUN_ON(RUNS_IN_WAIT, the_term_conflicts_as_a_lookup_does);
    RUN_IN_EVERY_WAY(a_job_that_writes_what_it_reads_of_targets_goes_in_order);
    RUN_ON_EVERY_POOL(a_fused_system_sees_all_that_the_one_before_wrote_of_targets);
    return 0;
}
