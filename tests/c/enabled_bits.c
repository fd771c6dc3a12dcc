/* Enabled bits: they follow their entity through every change, and jobs may toggle them. */
#include "support/paths.h"

static void a_change_by_query_passes_over_disabled_entities(void) {
    const verb verbs[] = {DESTROY, ADD, SET, SET, REMOVE};
    for (size_t v = 0; v < COUNT_OF(verbs); v++) {
        const ingot_component targets[] = {0, LINK, S, B, B};
        reopen_world(world_desc(CHUNK));
        CROWD(1000, {E, 0, NULL}, {S, 0, NULL}, {B, 0, NULL});
        disable_every(100, 1000);
        apply(QUERY({E, 0}), verbs[v], targets[v], verbs[v] == SET ? I32(1) : NULL);
        for (int i = 0; i < 1000; i++) {
            ingot_entity entity = crowd[i];
            bool untouched = ingot_has(world, entity, B) && !ingot_has(world, entity, LINK) &&
                             value_of(entity, S) == 0 && value_of(entity, B) == 0;
            CHECK(untouched == (i % 100 == 0));
            if (!ingot_is_alive(world, entity)) continue;
            CHECK(value_of(entity, A) == i && ingot_is_enabled(world, entity, E) == !untouched);
        }
    }
}

static void check_that_bits_follow_rows(uint32_t chunk_capacity, int count) {
    reopen_world(world_desc(chunk_capacity));
    ingot_component picked = COMPONENT(.name = "Picked", .flags = INGOT_ENABLEABLE);
    CROWD((size_t)count, {E, 0, NULL}, {picked, 0, NULL});
    disable_every(3, (size_t)count);
    for (int i = 0; i < count; i++) CHECK_OK(ingot_enable(world, crowd[i], picked, i % 7 < 3 || i > count * 3 / 5));
    size_t kept = count_of(QUERY({picked, 0}));
    apply(QUERY({picked, 0}), ADD, S, I32(1));
    apply(QUERY({A, 0}), ADD, TAG, NULL);
    apply(QUERY({A, 0}), REMOVE, S, NULL);
    apply(QUERY({picked, INGOT_DISABLED}), DESTROY, 0, NULL);
    CHECK_OK(ingot_world_compact(world));
    CHECK(visit(new_query(INGOT_MASKED, TERMS({picked, 0}))) == kept && ingot_entity_count(world) == kept);
    for (size_t i = 0; i < kept; i++)
        CHECK(ingot_is_enabled(world, seen.at[i], E) == (value_of(seen.at[i], A) % 3 != 0));
}

static void bits_follow_rows_that_move_and_rows_that_fill_holes(void) {
    check_that_bits_follow_rows(CHUNK, 500);
    check_that_bits_follow_rows(16384, 4000);
}

static void removing_some_enableable_components_keeps_the_bits_of_the_others(void) {
    ingot_component e[4];
    ingot_value mixed[4], plain[4];
    for (int i = 0; i < 4; i++) {
        char name[] = {'E', (char)('0' + i), 0};
        e[i] = COMPONENT(.name = name, .size = 4, .flags = INGOT_ENABLEABLE);
        plain[i] = (ingot_value){e[i], 0, NULL};
        mixed[i] = (ingot_value){e[i], i == 0 || i == 3 ? INGOT_START_DISABLED : 0, NULL};
    }
    spawn_crowd(100, mixed, 4);
    for (int i = 0; i < 50; i += 2) {
        CHECK_OK(ingot_edit(world, crowd[i], NULL, 0, IDS(e[1], e[3])));
        CHECK_OK(ingot_cmd_edit(buffer, crowd[i + 1], NULL, 0, IDS(e[3], e[1])));
    }
    play();
    apply(QUERY({e[1], 0}), REMOVE, e[1], NULL);
    apply(QUERY({e[3], INGOT_PRESENT}), REMOVE, e[3], NULL);
    for (int i = 0; i < 100; i++)
        CHECK(!ingot_is_enabled(world, crowd[i], e[0]) && ingot_is_enabled(world, crowd[i], e[2]));

    apply(QUERY({A, 0}), DESTROY, 0, NULL);
    create(0, 100, plain, 4);
    create(0, 100, VALUES({A, 0, NULL}, plain[0], plain[2]));
    CHECK(count_of(QUERY({e[0], 0}, {e[2], 0})) == 200 && count_of(QUERY({e[3], 0})) == 100);
}

static void counts_agree_with_bits_that_are_set_twice(void) {
    CROWD(200, {E, 0, NULL});
    SPAWN({A, 0, NULL});
    ingot_query *all = QUERY({A, 0}), *on = QUERY({E, 0}), *off = QUERY({E, INGOT_DISABLED});
    disable_every(4, 200);
    disable_every(2, 200);
    apply(on, ENABLE, E, NULL);
    apply(off, DISABLE, E, NULL);
    CHECK(count_of(on) == 100 && visit(on) == 100 && count_of(off) == 100 && visit(off) == 100);
    for (int round = 0; round < 4; round++) {
        apply(all, round < 2 ? DISABLE : ENABLE, E, NULL);
        CHECK(count_of(on) == (round < 2 ? 0u : 200u) && visit(off) == 200 - count_of(on));
    }
    apply(on, DISABLE, E, NULL);
    CHECK(count_of(on) == 0);
}

static void a_tag_added_through_a_query_for_its_absence_starts_enabled(void) {
    ingot_component awake = COMPONENT(.name = "Awake", .flags = INGOT_ENABLEABLE);
    CROWD(30, {awake, INGOT_START_DISABLED, NULL});
    spawn_crowd(170, NULL, 0);
    apply(QUERY({awake, INGOT_NONE}), ADD, awake, NULL);
    CHECK(count_of(QUERY({awake, 0})) == 170 && visit(QUERY({awake, 0})) == 170);
    CHECK(count_of(QUERY({awake, INGOT_DISABLED})) == 30 && count_of(QUERY({awake, INGOT_ABSENT})) == 0);
}

static void instances_take_the_bits_of_their_prefab(void) {
    ingot_entity prefab = SPAWN({INGOT_TAG_PREFAB, 0, NULL}, {E, INGOT_START_DISABLED, NULL});
    ingot_query *off = QUERY({E, INGOT_DISABLED});
    create(prefab, 4 * CHUNK, NULL, 0);
    create(prefab, 4 * CHUNK, VALUES({E, 0, I32(1)}));
    CHECK(count_of(off) == 8 * CHUNK);
    CHECK_OK(ingot_enable(world, prefab, E, true));
    create(prefab, 3, NULL, 0);
    create(prefab, 5, VALUES({E, INGOT_START_DISABLED, NULL}));
    CHECK(visit(off) == 8 * CHUNK + 5 && visit(QUERY({E, 0})) == 3);
}

static void flip_some_rows(void *user, const ingot_view *view) {
    (void)user;
    for (uint32_t row = 0; row < view->count; row++) {
        if (((const int32_t *)view->columns[0])[row] % 3 == 0) continue;
        CHECK_OK(ingot_view_enable(view, 1, row, !ingot_view_is_enabled(view, 1, row)));
    }
}

static void workers_toggle_rows_of_one_chunk(void) {
    reopen_world(world_desc(4096));
    CROWD(3000, {E, 0, NULL});
    ingot_query *query = QUERY({A, INGOT_READ}, {E, INGOT_WRITE | INGOT_PRESENT});
    for (int round = 0; round < 21; round++) {
        CHECK_OK(ingot_each_parallel(JOB(.query = query, .fn = flip_some_rows, .grain = 1)));
    }
    for (int i = 0; i < 3000; i++) CHECK(ingot_is_enabled(world, crowd[i], E) == (i % 3 == 0));
    CHECK(count_of(QUERY({E, 0})) == 1000);
}

/* Rows of one piece reach entities far apart, so that the bits of one word belong to different workers. */
static void flip_scattered_entities(void *user, const ingot_view *view) {
    (void)user;
    for (uint32_t row = 0; row < view->count; row++) {
        int32_t place = ((const int32_t *)view->columns[0])[row] * 67 % 3000;
        if (place % 3 == 0) continue;
        CHECK_OK(ingot_lookup_enable(view, 1, crowd[place], !ingot_lookup_is_enabled(view, 1, crowd[place])));
    }
}

static void workers_toggle_neighbouring_rows_through_lookups(void) {
    CROWD(3000, {E, 0, NULL});
    ingot_query *query = QUERY({A, INGOT_READ}, {E, INGOT_WRITE | INGOT_LOOKUP});
    for (int round = 0; round < 21; round++) {
        CHECK_OK(ingot_each_parallel(JOB(INGOT_DISJOINT, .query = query, .fn = flip_scattered_entities, .grain = 64)));
    }
    for (int i = 0; i < 3000; i++) CHECK(ingot_is_enabled(world, crowd[i], E) == (i % 3 == 0));
    CHECK(count_of(QUERY({E, 0})) == 1000);
}

static void disable_while_reading_the_mask(void *rows, const ingot_view *view) {
    for (uint32_t row = 0; row < view->count; row++) CHECK_OK(ingot_view_enable(view, 0, row, false));
    for (uint32_t row = 0; row < view->count; row++) tally(rows, row_matches(view, row));
}

static void a_view_stays_as_it_was_handed_out(void) {
    for (int masked = 0; masked < 2; masked++) {
        size_t rows = 0;
        CROWD(200, {E, 0, NULL});
        disable_every(10, 200);
        ingot_query *query = new_query(masked ? INGOT_MASKED : 0, TERMS({E, INGOT_WRITE}));
        CHECK_OK(ingot_each(query, disable_while_reading_the_mask, &rows));
        CHECK(rows == 180 && count_of(query) == 0);
    }
}

static void disable_everything(void *views, const ingot_view *view) {
    (void)view;
    tally(views, 1);
    disable_every(1, 200);
}

static void a_later_view_sees_bits_that_an_earlier_callback_cleared(void) {
    size_t views = 0;
    CROWD(200, {E, 0, NULL});
    disable_every(10, 200);
    CHECK_OK(ingot_each(QUERY({E, INGOT_READ}), disable_everything, &views));
    CHECK(views == 1);
}

int main(int argc, char **argv) {
    RUN_ON_EVERY_PATH(a_change_by_query_passes_over_disabled_entities);
    RUN_ON_EVERY_PATH(bits_follow_rows_that_move_and_rows_that_fill_holes);
    RUN_ON_EVERY_PATH(removing_some_enableable_components_keeps_the_bits_of_the_others);
    RUN_ON_EVERY_PATH(counts_agree_with_bits_that_are_set_twice);
    RUN_ON_EVERY_PATH(a_tag_added_through_a_query_for_its_absence_starts_enabled);
    RUN_ON_EVERY_PATH(instances_take_the_bits_of_their_prefab);
    RUN_ON_EVERY_POOL(workers_toggle_rows_of_one_chunk);
    RUN_ON_EVERY_POOL(workers_toggle_neighbouring_rows_through_lookups);
    RUN(a_view_stays_as_it_was_handed_out);
    RUN(a_later_view_sees_bits_that_an_earlier_callback_cleared);
    return 0;
}
