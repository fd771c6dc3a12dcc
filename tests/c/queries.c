/* What a query matches, and the views in which it hands the matches out. */
#include "support/fixture.h"

/* Every way of asking gives exactly these entities, in one order. */
static void check_matches(const ingot_term *terms, size_t term_count, const entity_list *expected) {
    static entity_list collected, other;
    for (int masked = 0; masked < 2; masked++) {
        ingot_query *query = new_query(masked ? INGOT_MASKED : 0, terms, term_count);
        collect(query, &collected);
        CHECK(count_of(query) == expected->count && collected.count == expected->count);
        for (size_t i = 0; i < expected->count; i++) CHECK(occurrences(&collected, expected->at[i]) == 1);
        visit(query);
        CHECK(same_lists(&seen, &collected));

        ingot_iter iter;
        other.count = 0;
        CHECK_OK(ingot_iter_begin(&iter, query));
        for (const ingot_view *view; (view = ingot_iter_next(&iter));) append_rows(&other, view);
        ingot_iter_end(&iter);
        CHECK(same_lists(&other, &collected));

        other.count = 0;
        CHECK_OK(ingot_each_parallel(JOB(INGOT_SERIAL, .query = query, .fn = append_rows, .user = &other)));
        CHECK(same_lists(&other, &collected));
        ingot_query_free(query);
    }
}

enum { MISSING, ON, OFF, STATES };

static void put_in_state(ingot_entity entity, ingot_component component, int state) {
    ingot_value value = {component, state == OFF ? INGOT_START_DISABLED : 0, NULL};
    if (state != MISSING) CHECK_OK(ingot_edit(world, entity, &value, 1, NULL, 0));
}

static const struct {
    uint32_t match;
    bool passes[STATES];
} match_table[] = {
    {INGOT_ALL, {false, true, false}},    {INGOT_ANY, {false, true, false}},
    {INGOT_NONE, {true, false, true}},    {INGOT_DISABLED, {false, false, true}},
    {INGOT_PRESENT, {false, true, true}}, {INGOT_ABSENT, {true, false, false}},
    {INGOT_OPTIONAL, {true, true, true}}, {INGOT_LOOKUP | INGOT_READ, {true, true, true}},
};

/* Entity i has the first component in state i % 3 and the second in state i / 3 % 3. */
static void check_every_pair_of_terms(ingot_component first, ingot_component second, int second_states) {
    enum { COUNT = 300 };
    static entity_list expected;
    CROWD(COUNT, {TAG, 0, NULL});
    for (int i = 0; i < COUNT; i++) {
        put_in_state(crowd[i], first, i % STATES);
        put_in_state(crowd[i], second, i / STATES % second_states);
    }
    for (size_t a = 0; a < COUNT_OF(match_table); a++) {
        for (size_t b = 0; b < COUNT_OF(match_table); b++) {
            bool either = match_table[a].match == INGOT_ANY && a == b;
            expected.count = 0;
            for (int i = 0; i < COUNT; i++) {
                int passed = match_table[a].passes[i % STATES] + match_table[b].passes[i / STATES % second_states];
                if (passed >= (either ? 1 : 2)) append(&expected, crowd[i]);
            }
            check_matches(TERMS({first, match_table[a].match}, {second, match_table[b].match}), &expected);
        }
    }
}

static void terms_on_two_enableable_components_follow_the_match_table(void) {
    check_every_pair_of_terms(E, COMPONENT(.name = "Awake", .flags = INGOT_ENABLEABLE), STATES);
}

static void a_plain_component_matches_as_if_enabled(void) { check_every_pair_of_terms(E, B, OFF); }

static void a_shared_component_matches_as_if_enabled(void) { check_every_pair_of_terms(E, S, OFF); }

static void prefabs_and_inactive_entities_match_only_a_term_for_their_tag(void) {
    ingot_entity plain = spawn(NULL, 0), prefab = SPAWN({INGOT_TAG_PREFAB, 0, NULL});
    ingot_entity inactive = SPAWN({INGOT_TAG_INACTIVE, 0, NULL});
    ingot_entity both = SPAWN({INGOT_TAG_PREFAB, 0, NULL}, {INGOT_TAG_INACTIVE, 0, NULL});
    check_matches(NULL, 0, &(entity_list){1, {plain}});
    check_matches(TERMS({INGOT_TAG_PREFAB, 0}), &(entity_list){1, {prefab}});
    check_matches(TERMS({INGOT_TAG_INACTIVE, INGOT_OPTIONAL}), &(entity_list){2, {plain, inactive}});
    check_matches(TERMS({INGOT_TAG_PREFAB, INGOT_ANY}, {INGOT_TAG_INACTIVE, INGOT_ANY}),
                  &(entity_list){3, {prefab, inactive, both}});
    CHECK_OK(ingot_bulk_destroy(new_query(0, NULL, 0)));
    CHECK(ingot_entity_count(world) == 3);
}

static void check_columns(void *rows, const ingot_view *view) {
    const int32_t *a = view->columns[0], *b = view->columns[1], *e = view->columns[3], *s = view->columns[4];
    CHECK(view->count > 0 && !view->mask && !view->commands && view->worker == 0 && !view->columns[2]);
    for (uint32_t row = 0; row < view->count; row++) {
        ingot_entity entity = view->entities[row];
        CHECK(entity == crowd[a[row]] && e + row == ingot_get(world, entity, E) && *s == a[row] % 2);
        CHECK((b ? b + row : NULL) == ingot_get(world, entity, B));
    }
    count_rows(rows, view);
}

static void a_view_has_a_column_for_each_term_with_access(void) {
    size_t rows = 0;
    CROWD(700, {E, 0, NULL}, {OWNED, 0, NULL});
    disable_every(7, 700);
    for (int i = 0; i < 700; i++) CHECK_OK(ingot_add(world, crowd[i], S, I32(i % 2)));
    for (int i = 0; i < 700; i += 3) CHECK_OK(ingot_add(world, crowd[i], B, NULL));
    ingot_query *query =
        QUERY({A, INGOT_READ}, {B, INGOT_READ | INGOT_OPTIONAL}, {OWNED, 0}, {E, INGOT_WRITE}, {S, INGOT_READ});
    CHECK_OK(ingot_each(query, check_columns, &rows));
    CHECK(rows == 600);
}

static void check_mask(void *rows, const ingot_view *view) {
    size_t matches = 0;
    for (uint32_t row = 0; row < view->count; row++) {
        CHECK(row_matches(view, row) == ingot_view_is_enabled(view, 0, row));
        matches += row_matches(view, row);
    }
    CHECK(matches > 0 && !view->mask == (matches == view->count));
    if (view->mask && view->count % 64) CHECK(view->mask[view->count / 64] >> view->count % 64 == 0);
    tally(rows, matches);
}

static void a_mask_is_null_where_all_rows_match_and_clear_past_the_last_row(void) {
    reopen_world(world_desc(256));
    CROWD(1000, {E, 0, NULL});
    disable_every(1, 256);
    for (int i = 512; i < 1000; i += 97) CHECK_OK(ingot_enable(world, crowd[i], E, false));
    for (int off = 0; off < 2; off++) {
        size_t iterated = 0, in_job = 0;
        ingot_query *query = new_query(INGOT_MASKED, TERMS({E, INGOT_READ}));
        CHECK_OK(ingot_each(query, check_mask, &iterated));
        CHECK_OK(ingot_each_parallel(JOB(.query = query, .fn = check_mask, .user = &in_job, .grain = 64)));
        CHECK(iterated == 738u - (unsigned)off && in_job == iterated);
        CHECK_OK(ingot_enable(world, crowd[999], E, false));
    }
}

static void scatter_by_index(void *user, const ingot_view *view) {
    entity_list *list = user;
    size_t index = view->index;
    for (uint32_t row = 0; row < view->count; row++) {
        if (!row_matches(view, row)) continue;
        CHECK(index < list->count);
        list->at[index++] = view->entities[row];
    }
}

static void the_index_counts_the_matches_before_a_view(void) {
    static entity_list expected, scattered;
    reopen_world(world_desc(256));
    CROWD(2000, {E, 0, NULL});
    disable_every(5, 2000);
    for (int i = 0; i < 2000; i += 3) CHECK_OK(ingot_add(world, crowd[i], S, I32(i % 20)));
    for (int way = 0; way < 6; way++) {
        ingot_query *query = new_query(INGOT_INDEXED | (way % 2 ? INGOT_MASKED : 0), TERMS({E, INGOT_READ}));
        collect(query, &expected);
        scattered = (entity_list){.count = expected.count};
        if (way / 2 == 0) {
            CHECK_OK(ingot_each(query, scatter_by_index, &scattered));
        } else if (way / 2 == 1) {
            CHECK_OK(ingot_each_parallel(JOB(.query = query, .fn = scatter_by_index, .user = &scattered, .grain = 64)));
        } else {
            ingot_system system = ADD_SYSTEM(INGOT_FUSE, "scatter", 0, query, scatter_by_index, .user = &scattered);
            CHECK_OK(ingot_update(world, 0));
            CHECK_OK(ingot_system_remove(world, system));
        }
        CHECK(same_lists(&scattered, &expected));
    }
}

static void collecting_stops_at_the_capacity_and_gives_the_full_number(void) {
    ingot_entity some[71] = {0};
    size_t total = 0;
    CROWD(200, {E, 0, NULL});
    disable_every(4, 200);
    ingot_query *query = QUERY({E, 0});
    CHECK_OK(ingot_query_entities(query, NULL, 0, &total));
    CHECK(total == 150 && visit(query) == 150);
    CHECK_OK(ingot_query_entities(query, some, 70, &total));
    CHECK(total == 150 && some[70] == 0 && memcmp(some, seen.at, 70 * sizeof *some) == 0);
}

static void a_query_may_have_64_terms(void) {
    ingot_term terms[64];
    ingot_entity entity = spawn(NULL, 0);
    for (int i = 0; i < 64; i++) {
        char name[16];
        snprintf(name, sizeof name, "Part%d", i);
        terms[63 - i] = (ingot_term){COMPONENT(.name = name, .size = 4, .flags = INGOT_ENABLEABLE), INGOT_WRITE};
        CHECK_OK(ingot_add(world, entity, terms[63 - i].component, I32(63 - i)));
    }
    ingot_query *query = new_query(INGOT_MASKED, terms, 64);
    memset(terms, 0, sizeof terms);
    ingot_iter iter;
    CHECK_OK(ingot_iter_begin(&iter, query));
    const ingot_view *view = ingot_iter_next(&iter);
    for (int i = 0; i < 64; i++) CHECK(*(int32_t *)view->columns[i] == i);
    CHECK_OK(ingot_view_enable(view, 63, 0, false));
    ingot_iter_end(&iter);
    CHECK(count_of(query) == 0);
}

static void visit_pairs(void *query, const ingot_view *view) {
    for (uint32_t row = 0; row < view->count; row++) {
        CHECK_OK(ingot_each(query, increment_first_column, NULL));
        ++*(int32_t *)ingot_get_mut(world, crowd[0], B);
    }
}

static void a_callback_may_iterate_its_own_query_again(void) {
    CROWD(100, {B, 0, NULL});
    ingot_query *query = QUERY({A, INGOT_WRITE});
    CHECK_OK(ingot_each(query, visit_pairs, query));
    for (int i = 0; i < 100; i++) CHECK(value_of(crowd[i], A) == i + 100);
    CHECK(value_of(crowd[0], B) == 100);
}

static void loops_may_interleave_and_end_early_in_any_order(void) {
    ingot_iter first, second;
    CROWD(200, {B, 0, NULL});
    ingot_query *query = QUERY({A, INGOT_WRITE});
    CHECK_OK(ingot_iter_begin(&first, query));
    const ingot_view *held = ingot_iter_next(&first);
    ingot_entity head = held->entities[0];
    CHECK_OK(ingot_iter_begin(&second, query));
    CHECK(ingot_iter_next(&second)->entities[0] == head && ingot_iter_next(&second)->entities[0] != head);
    CHECK(held->entities[0] == head);
    ingot_iter_end(&first);
    REFUSED(ingot_destroy(world, head), INGOT_BUSY, "iterat");
    ingot_iter_end(&second);
    CHECK_OK(ingot_destroy(world, head));
}

static void a_freed_query_lasts_while_something_uses_it(void) {
    size_t in_loop = 0, in_job = 0, in_system = 0;
    ingot_query *queries[4];
    for (int i = 0; i < 4; i++) queries[i] = QUERY({A, INGOT_READ});
    CROWD(300, {B, 0, NULL});
    ingot_iter iter;
    ADD_SYSTEM(.name = "count", .query = queries[0], .fn = count_rows, .user = &in_system);
    CHECK_OK(ingot_cmd_bulk_destroy(buffer, queries[1]));
    CHECK_OK(ingot_each_async(JOB(.query = queries[2], .fn = count_rows, .user = &in_job, .grain = CHUNK), NULL));
    CHECK_OK(ingot_iter_begin(&iter, queries[3]));
    for (int i = 0; i < 4; i++) ingot_query_free(queries[i]);
    for (const ingot_view *view; (view = ingot_iter_next(&iter));) in_loop += view->count;
    ingot_iter_end(&iter);
    CHECK_OK(ingot_sync(world));
    SPAWN({A, 0, NULL}, {TAG, 0, NULL});
    CHECK_OK(ingot_update(world, 0));
    play();
    CHECK(in_loop == 300 && in_job == 300 && in_system == 301 && ingot_entity_count(world) == 0);
}

int main(int argc, char **argv) {
    RUN(terms_on_two_enableable_components_follow_the_match_table);
    RUN(a_plain_component_matches_as_if_enabled);
    RUN(a_shared_component_matches_as_if_enabled);
    RUN(prefabs_and_inactive_entities_match_only_a_term_for_their_tag);
    RUN(a_view_has_a_column_for_each_term_with_access);
    RUN_ON_EVERY_POOL(a_mask_is_null_where_all_rows_match_and_clear_past_the_last_row);
    RUN_ON_EVERY_POOL(the_index_counts_the_matches_before_a_view);
    RUN(collecting_stops_at_the_capacity_and_gives_the_full_number);
    RUN(a_query_may_have_64_terms);
    RUN(a_callback_may_iterate_its_own_query_again);
    RUN(loops_may_interleave_and_end_early_in_any_order);
    RUN_ON_EVERY_POOL(a_freed_query_lasts_while_something_uses_it);
    return 0;
}
