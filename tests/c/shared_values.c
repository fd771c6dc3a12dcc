/* Shared components: interning, the list of values, and filters. */
#include "support/paths.h"

static bool only_value_is(int32_t expected) {
    const void *values[2] = {NULL, NULL};
    size_t total = 0;
    CHECK_OK(ingot_shared_values(world, S, values, 2, &total));
    return total == 1 && *(const int32_t *)values[0] == expected && !values[1];
}

static ingot_query *filtered(ingot_component shared, const void *value) {
    ingot_query *query = QUERY({shared, INGOT_READ});
    CHECK_OK(ingot_query_filter(query, shared, value));
    return query;
}

static void a_value_is_listed_while_some_entity_has_it(void) {
    ingot_query *all = QUERY({A, 0});
    create(0, 100, VALUES({A, 0, NULL}, {S, 0, I32(17)}));
    CHECK(only_value_is(17));
    apply(all, SET, S, I32(34));
    CHECK(only_value_is(34));
    apply(all, REMOVE, S, NULL);
    CHECK(distinct_values(S) == 0);
    apply(all, ADD, S, I32(17));
    CHECK(only_value_is(17));
    apply(all, DESTROY, 0, NULL);
    CHECK(distinct_values(S) == 0);
}

static void filters_commands_reservations_and_snapshots_list_no_value(void) {
    ingot_entity entity = SPAWN({S, 0, I32(1)});
    capture();
    CHECK_OK(ingot_set(world, entity, S, I32(2)));
    filtered(S, I32(3));
    CHECK_OK(ingot_cmd_set(buffer, entity, S, I32(4)));
    CHECK_OK(ingot_reserve(world, VALUES({S, 0, I32(5)}), 10));
    CHECK(only_value_is(2));
}

static void the_list_of_values_stops_at_the_capacity(void) {
    const void *values[4] = {0};
    size_t total = 0;
    for (int i = 0; i < 10; i++) SPAWN({S, 0, I32(i % 5)}, {i < 5 ? A : B, 0, NULL});
    CHECK_OK(ingot_shared_values(world, S, values, 3, &total));
    CHECK(total == 5 && !values[3] && values[0] != values[1]);
    for (int i = 0; i < 3; i++) CHECK(count_of(filtered(S, values[i])) == 2);
}

static void the_default_is_one_value_whether_given_or_not(void) {
    ingot_component team = COMPONENT(.name = "Team", .size = 4, .flags = INGOT_SHARED, .default_value = I32(9));
    create(0, 2, VALUES({team, 0, NULL}));
    create(0, 2, VALUES({team, 0, I32(9)}));
    create(0, 2, VALUES({team, 0, I32(1)}, {A, 0, NULL}));
    apply(QUERY({A, 0}), SET, team, NULL);
    CHECK(distinct_values(team) == 1 && count_of(filtered(team, I32(9))) == 6);
}

static void two_components_with_equal_bytes_do_not_mix(void) {
    ingot_component team = COMPONENT(.name = "Team", .size = 4, .flags = INGOT_SHARED);
    create(0, 3, VALUES({S, 0, I32(1)}, {team, 0, I32(2)}));
    create(0, 5, VALUES({S, 0, I32(2)}, {team, 0, I32(1)}));
    create(0, 7, VALUES({S, 0, I32(1)}, {team, 0, I32(1)}));
    CHECK(count_of(filtered(S, I32(1))) == 10 && count_of(filtered(team, I32(1))) == 12);
    apply(filtered(team, I32(1)), REMOVE, team, NULL);
    CHECK(distinct_values(team) == 1 && distinct_values(S) == 2 && count_of(filtered(S, I32(1))) == 10);
}

static void adding_a_value_reaches_those_that_have_one_and_those_that_do_not(void) {
    create(0, 100, VALUES({A, 0, NULL}));
    create(0, 100, VALUES({A, 0, NULL}, {S, 0, I32(1)}));
    create(0, 10, VALUES({A, 0, NULL}, {S, 0, I32(2)}));
    apply(QUERY({A, 0}), ADD, S, I32(2));
    CHECK(only_value_is(2) && visit(filtered(S, I32(2))) == 210);
}

static void padding_does_not_tell_values_apart(void) {
    ingot_field padding = {"gap", INGOT_FIELD_PADDING, 1, 2};
    ingot_component padded = COMPONENT(INGOT_SHARED, "Padded", 4, .fields = &padding, .field_count = 1);
    create(0, 1, VALUES({padded, 0, "a..b"}));
    create(0, 1, VALUES({padded, 0, "a::b"}));
    create(0, 1, VALUES({padded, 0, "a..c"}));
    CHECK(distinct_values(padded) == 2 && count_of(filtered(padded, "a--b")) == 2);
}

static uint64_t hash_everything_alike(void *user, const void *value) {
    (void)user, (void)value;
    return 0;
}

static void values_with_hooks_are_interned_by_equals_and_destroyed_when_unused(void) {
    ingot_hooks hooks = owned_hooks;
    hooks.hash = hash_everything_alike;
    ingot_component mesh = register_owned("Mesh", INGOT_SHARED, hooks);
    for (int i = 0; i < 40; i++) {
        owned value;
        owned_init(&value, i % 20);
        create(0, 2, VALUES({mesh, 0, &value}));
        owned_drop(&value);
    }
    CHECK(distinct_values(mesh) == 20 && ledger.live == 20);
    apply(QUERY({mesh, 0}), SET, mesh, NULL);
    CHECK(ledger.live == 1);
    apply(QUERY({mesh, 0}), DESTROY, 0, NULL);
    CHECK(ledger.live == 0);
}

static void a_moved_value_is_consumed_even_where_an_equal_one_is_known(void) {
    ingot_component mesh = register_owned("Mesh", INGOT_SHARED, owned_hooks);
    for (int i = 0; i < 2; i++) {
        owned value;
        owned_init(&value, 3);
        SPAWN({mesh, INGOT_MOVE, &value});
        CHECK(!value.self && ledger.live == 1);
    }
}

static void a_batch_may_give_each_entity_its_own_shared_value(void) {
    int32_t teams[200];
    for (int i = 0; i < 200; i++) teams[i] = i % 7;
    CROWD(200, {S, INGOT_PER_ENTITY, teams});
    for (int i = 0; i < 200; i++) CHECK(value_of(crowd[i], S) == i % 7 && value_of(crowd[i], A) == i);
    CHECK(distinct_values(S) == 7);
}

static void filters_on_several_components_all_apply_until_lifted(void) {
    ingot_component team = COMPONENT(.name = "Team", .size = 4, .flags = INGOT_SHARED);
    for (int i = 0; i < 60; i++) SPAWN({S, 0, I32(i % 3)}, {team, 0, I32(i % 5)}, {i % 2 ? A : B, 0, NULL});
    ingot_query *query = QUERY({S, INGOT_READ}, {team, 0});
    CHECK_OK(ingot_query_filter(query, S, I32(0)));
    CHECK_OK(ingot_query_filter(query, S, I32(1)));
    CHECK(count_of(query) == 20);
    CHECK_OK(ingot_query_filter(query, team, I32(4)));
    CHECK(visit(query) == 4);
    for (int i = 0; i < 4; i++) CHECK(value_of(seen.at[i], S) == 1 && value_of(seen.at[i], team) == 4);
    CHECK_OK(ingot_query_filter(query, S, NULL));
    CHECK(count_of(query) == 12);
    CHECK_OK(ingot_query_filter(query, team, NULL));
    CHECK(count_of(query) == 60);
}

static void a_filter_outlives_its_value(void) {
    ingot_query *query = filtered(S, I32(5));
    for (int round = 0; round < 3; round++) {
        SPAWN({S, 0, I32(100 + round)});
        CHECK(visit(query) == 0);
        create(0, 70, VALUES({S, 0, I32(5)}));
        CHECK(visit(query) == 70);
        apply(query, round ? DESTROY : SET, S, I32(6));
        CHECK_OK(ingot_world_compact(world));
    }
}

static void jobs_iterations_and_commands_keep_the_filters_that_they_began_with(void) {
    size_t in_job = 0, in_loop = 0;
    CROWD(200, {S, 0, I32(1)});
    CROWD(100, {S, 0, I32(1)}, {B, 0, NULL});
    CROWD(50, {S, 0, I32(2)}, {B, 0, NULL});
    ingot_query *query = filtered(S, I32(1));
    ingot_iter iter;
    CHECK_OK(ingot_cmd_bulk_destroy(buffer, query));
    CHECK_OK(ingot_each_async(JOB(.query = query, .fn = count_rows, .user = &in_job, .grain = CHUNK), NULL));
    CHECK_OK(ingot_iter_begin(&iter, query));
    CHECK_OK(ingot_query_filter(query, S, I32(2)));
    for (const ingot_view *view; (view = ingot_iter_next(&iter));) in_loop += view->count;
    ingot_iter_end(&iter);
    CHECK_OK(ingot_sync(world));
    play();
    CHECK(in_job == 300 && in_loop == 300 && ingot_entity_count(world) == 50 && count_of(query) == 50);
}

int main(int argc, char **argv) {
    RUN_ON_EVERY_PATH(a_value_is_listed_while_some_entity_has_it);
    RUN(filters_commands_reservations_and_snapshots_list_no_value);
    RUN(the_list_of_values_stops_at_the_capacity);
    RUN_ON_EVERY_PATH(the_default_is_one_value_whether_given_or_not);
    RUN_ON_EVERY_PATH(two_components_with_equal_bytes_do_not_mix);
    RUN_ON_EVERY_PATH(adding_a_value_reaches_those_that_have_one_and_those_that_do_not);
    RUN_ON_EVERY_PATH(padding_does_not_tell_values_apart);
    RUN_ON_EVERY_PATH(values_with_hooks_are_interned_by_equals_and_destroyed_when_unused);
    RUN(a_moved_value_is_consumed_even_where_an_equal_one_is_known);
    RUN(a_batch_may_give_each_entity_its_own_shared_value);
    RUN(filters_on_several_components_all_apply_until_lifted);
    RUN_ON_EVERY_PATH(a_filter_outlives_its_value);
    RUN_ON_EVERY_POOL(jobs_iterations_and_commands_keep_the_filters_that_they_began_with);
    return 0;
}
