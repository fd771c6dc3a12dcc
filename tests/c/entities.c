/* Spawning, changing, reading and destroying entities. */
#include "support/paths.h"

static void a_destroyed_handle_never_lives_again(void) {
    static entity_list dead;
    CHECK(!ingot_is_alive(world, 0));
    for (int i = 0; i < 1000; i++) {
        ingot_entity entity = SPAWN({A, 0, NULL});
        CHECK(ingot_is_alive(world, entity) && !ingot_is_placeholder(entity) && occurrences(&dead, entity) == 0);
        if (i > 0) CHECK(!ingot_is_alive(world, dead.at[i - 1]) && !ingot_has(world, dead.at[i - 1], A));
        CHECK_OK(ingot_destroy(world, entity));
        append(&dead, entity);
        if (i % 100 == 0) CHECK_OK(ingot_world_compact(world));
    }
}

static void work_on_nothing_succeeds(void) {
    ingot_entity source = SPAWN({B, 0, NULL});
    uint64_t before = checksum();
    create(0, 0, VALUES({A, 0, NULL}, {S, 0, I32(1)}, {OWNED, 0, NULL}));
    create(source, 0, NULL, 0);
    for (int v = ADD; v <= DESTROY; v++) apply(QUERY({A, 0}), (verb)v, E, NULL);
    apply(QUERY({A, 0}), ADD, S, I32(2));
    CHECK_OK(ingot_reserve(world, NULL, 0, 0));
    CHECK_OK(ingot_destroy_many(world, NULL, 0));
    CHECK_OK(ingot_get_many(world, NULL, 0, A, NULL));
    CHECK_OK(ingot_edit(world, source, NULL, 0, NULL, 0));
    CHECK(play() == 0);
    CHECK(checksum() == before && distinct_values(S) == 0);
}

static void a_batch_gets_the_handles_and_values_of_single_spawns(void) {
    ingot_entity singles[300];
    int32_t numbers[300];
    CROWD(200, {B, 0, NULL});
    for (size_t i = 0; i < 200; i += 3) CHECK_OK(ingot_destroy(world, crowd[199 - i]));
    ingot_snapshot *start = capture();
    for (int i = 0; i < 300; i++) {
        numbers[i] = i * i;
        singles[i] = SPAWN({B, 0, &numbers[i]}, {E, INGOT_START_DISABLED, I32(3)}, {A, 0, I32(i)});
    }
    uint64_t expected = checksum();
    CHECK_OK(ingot_snapshot_restore(start));
    CROWD(300, {E, INGOT_START_DISABLED, I32(3)}, {B, INGOT_PER_ENTITY, numbers});
    CHECK(memcmp(singles, crowd, sizeof singles) == 0 && checksum() == expected);
}

static void destroy_many_passes_over_dead_and_repeated_handles(void) {
    size_t removals = 0;
    CROWD(3, {OWNED, 0, NULL});
    listen_to(INGOT_ON_REMOVE, OWNED, count_events, &removals);
    ingot_entity dead = dead_entity();
    CHECK_OK(ingot_destroy_many(world, LIST(ingot_entity, crowd[0], dead, crowd[2], crowd[0], crowd[2])));
    CHECK(ingot_entity_count(world) == 1 && value_of(crowd[1], A) == 1 && removals == 2 && ledger.live == 1);
}

static void adding_again_overwrites_with_a_value_and_keeps_with_null(void) {
    const ingot_component kinds[] = {B, E, S};
    CROWD(150, {B, 0, I32(17)}, {E, 0, I32(17)}, {S, 0, I32(17)});
    disable_every(2, 150);
    ingot_query *all = QUERY({A, 0});
    for (size_t k = 0; k < COUNT_OF(kinds); k++) {
        apply(all, ADD, kinds[k], NULL);
        for (int i = 0; i < 150; i++) CHECK(value_of(crowd[i], kinds[k]) == 17);
        apply(all, ADD, kinds[k], I32(42));
        for (int i = 0; i < 150; i++) CHECK(value_of(crowd[i], kinds[k]) == 42);
    }
    for (int i = 0; i < 150; i++) CHECK(ingot_is_enabled(world, crowd[i], E) == (i % 2 == 1));
}

static void setting_null_writes_the_default_where_the_component_is_present(void) {
    ingot_component preset = COMPONENT(.name = "Preset", .size = 4, .default_value = I32(11));
    ingot_entity lacking = SPAWN({A, 0, NULL});
    CROWD(100, {preset, 0, I32(5)});
    apply(QUERY({A, 0}), SET, preset, NULL);
    for (int i = 0; i < 100; i++) CHECK(value_of(crowd[i], preset) == 11);
    CHECK(!ingot_has(world, lacking, preset));
}

static void removing_keeps_the_other_values_and_succeeds_where_there_is_nothing_to_remove(void) {
    CROWD(200, {B, 0, I32(8)}, {S, 0, I32(9)});
    ingot_query *all = QUERY({A, 0});
    apply(all, REMOVE, B, NULL);
    apply(all, REMOVE, B, NULL);
    for (int i = 0; i < 200; i++) {
        CHECK(!ingot_has(world, crowd[i], B) && value_of(crowd[i], A) == i && value_of(crowd[i], S) == 9);
    }
    apply(all, REMOVE, S, NULL);
    apply(all, REMOVE, A, NULL);
    CHECK(ingot_entity_count(world) == 200 && ingot_components_of(world, crowd[0], NULL, 0) == 0);
}

static void an_edit_adds_overwrites_and_removes_together(void) {
    ingot_entity entity = SPAWN({A, 0, I32(1)}, {E, 0, I32(2)}, {TAG, 0, NULL});
    CHECK_OK(ingot_edit(world, entity, VALUES({S, 0, I32(3)}, {E, INGOT_START_DISABLED, NULL}, {A, 0, I32(4)}),
                        IDS(TAG, B)));
    CHECK(value_of(entity, A) == 4 && value_of(entity, E) == 2 && value_of(entity, S) == 3);
    CHECK(!ingot_is_enabled(world, entity, E) && !ingot_has(world, entity, TAG));
}

typedef struct roster {
    ingot_entity members[20 * CHUNK]; /* so many that the list is not simply copied */
} roster;

static void copy_rosters(void *user, void *to, const void *from, size_t count) {
    (void)user;
    memcpy(to, from, count * sizeof(roster));
}

static void wipe_rosters(void *user, void *rosters, size_t count) {
    (void)user;
    memset(rosters, 0, count * sizeof(roster));
}

static bool same_rosters(void *user, const void *a, const void *b) {
    (void)user;
    return memcmp(a, b, sizeof(roster)) == 0;
}

static uint64_t hash_roster(void *user, const void *value) {
    (void)user;
    return ((const roster *)value)->members[0];
}

static void destroy_many_reads_all_of_a_list_in_a_shared_value_that_dies_first(void) {
    static roster all;
    const ingot_hooks *hooks =
        INGOT_DESC(ingot_hooks, .copy = copy_rosters, .destroy = wipe_rosters, .equals = same_rosters, .hash = hash_roster);
    ingot_component listed = COMPONENT(.name = "Roster", .flags = INGOT_SHARED | INGOT_TRIVIALLY_RELOCATABLE,
                                       .size = sizeof(roster), .hooks = hooks);
    CHECK_OK(ingot_spawn_many(world, VALUES({A, 0, NULL}), COUNT_OF(all.members), all.members));
    for (size_t i = 0; i < 2 * CHUNK; i++) CHECK_OK(ingot_add(world, all.members[i], listed, &all));
    const roster *own = ingot_get(world, all.members[0], listed);
    CHECK_OK(ingot_destroy_many(world, own->members, COUNT_OF(own->members)));
    CHECK(ingot_entity_count(world) == 0);
}

static void components_of_lists_ascending_ids_up_to_the_capacity(void) {
    ingot_entity entity = SPAWN({TAG, 0, NULL}, {A, 0, NULL}, {INGOT_TAG_INACTIVE, 0, NULL}, {S, 0, NULL});
    ingot_component ids[5] = {0};
    CHECK(ingot_components_of(world, entity, ids, 2) == 4 && ids[0] == INGOT_TAG_INACTIVE && ids[2] == 0);
    CHECK(ingot_components_of(world, entity, ids, 5) == 4 && ids[4] == 0);
    for (int i = 1; i < 4; i++) CHECK(ids[i - 1] < ids[i] && ingot_has(world, entity, ids[i]));
    CHECK(ingot_components_of(world, dead_entity(), ids, 5) == 0);
}

static void reading_what_is_not_there_is_no_error(void) {
    const ingot_entity lacking[] = {0, dead_entity(), SPAWN({B, 0, NULL})};
    for (size_t i = 0; i < COUNT_OF(lacking); i++) {
        CHECK(!ingot_get(world, lacking[i], A) && !ingot_get_mut(world, lacking[i], A));
        CHECK(!ingot_has(world, lacking[i], A));
        CHECK(!ingot_is_enabled(world, lacking[i], A) && !ingot_is_enabled(world, lacking[i], E));
    }
    CHECK(ingot_is_enabled(world, lacking[2], B));
    CHECK(!ingot_has(world, lacking[2], 0) && !ingot_has(world, lacking[2], UINT32_MAX));
    CHECK(!ingot_is_alive(world, UINT64_MAX) && !ingot_is_alive(world, UINT32_MAX));
}

static void get_many_is_get_for_each(void) {
    const ingot_component kinds[] = {A, S, TAG, B};
    const void *values[301];
    CROWD(301, {S, 0, I32(4)}, {TAG, 0, NULL});
    for (int i = 0; i < 300; i += 5) {
        CHECK_OK(ingot_destroy(world, crowd[i]));
        CHECK_OK(ingot_remove(world, crowd[i + 1], A));
        CHECK_OK(ingot_set(world, crowd[i + 2], S, I32(i)));
    }
    crowd[3] = 0;
    crowd[4] = UINT64_MAX;
    for (size_t k = 0; k < COUNT_OF(kinds); k++) {
        CHECK_OK(ingot_get_many(world, crowd, 301, kinds[k], values));
        for (int i = 0; i < 301; i++) CHECK(values[i] == ingot_get(world, crowd[i], kinds[k]));
    }
}

static void get_many_may_write_over_its_handles_but_not_ahead_of_them(void) {
    union {
        ingot_entity entities[41];
        const void *values[41];
    } both;
    CROWD(40, {TAG, 0, NULL});
    memcpy(both.entities, crowd, 40 * sizeof *crowd);
    REFUSED(ingot_get_many(world, both.entities, 40, A, both.values + 1), INGOT_INVALID_ARGUMENT, "within");
    CHECK_OK(ingot_get_many(world, both.entities, 40, A, both.values));
    for (int i = 0; i < 40; i++) CHECK(both.values[i] && both.values[i] == ingot_get(world, crowd[i], A));
}

static void a_pointer_outlives_calls_that_are_not_structural(void) {
    CROWD(3, {E, 0, NULL});
    int32_t *pointer = ingot_get_mut(world, crowd[1], A);
    COMPONENT(.name = "Late", .size = 4);
    CHECK_OK(ingot_enable(world, crowd[1], E, false));
    CHECK_OK(ingot_bulk_set(QUERY({A, 0}), E, I32(1)));
    CHECK_OK(ingot_cmd_destroy(buffer, crowd[1]));
    *pointer = 99;
    CHECK(value_of(crowd[1], A) == 99);
}

static void a_spawn_may_take_its_value_from_a_chunk_that_it_grows(void) {
    ingot_entity last = SPAWN({A, 0, I32(5)}, {OWNED, 0, NULL});
    for (int i = 0; i < 200; i++) {
        last = spawn((ingot_value[]){{A, 0, ingot_get(world, last, A)}, {OWNED, 0, ingot_get(world, last, OWNED)}}, 2);
        CHECK(value_of(last, A) == 5);
    }
    reopen_world(world_desc(CHUNK));
    CROWD(200, {B, 0, ingot_get(world, SPAWN({A, 0, I32(6)}, {B, 0, NULL}), A)});
    for (int i = 0; i < 200; i++) CHECK(value_of(crowd[i], B) == 6);
}

static void an_added_value_may_lie_in_a_row_that_the_call_moves(void) {
    CROWD(100, {TAG, 0, NULL});
    CHECK_OK(ingot_add(world, crowd[3], B, ingot_get(world, crowd[3], A)));
    CHECK_OK(ingot_add(world, crowd[4], B, ingot_get(world, crowd[98], A)));
    CHECK_OK(ingot_add(world, crowd[5], S, ingot_get(world, crowd[5], A)));
    CHECK(value_of(crowd[3], B) == 3 && value_of(crowd[4], B) == 98 && value_of(crowd[5], S) == 5);
    CHECK_OK(ingot_edit(world, crowd[5], VALUES({B, 0, ingot_get(world, crowd[5], S)}), IDS(S)));
    CHECK(value_of(crowd[5], B) == 5);
    CHECK_OK(ingot_bulk_add(QUERY({A, 0}), E, ingot_get(world, crowd[50], A)));
    for (int i = 0; i < 100; i++) CHECK(value_of(crowd[i], E) == 50);
}

static void values_are_read_as_they_were_when_the_call_began(void) {
    ingot_entity entity = SPAWN({A, 0, I32(1)}, {B, 0, I32(2)});
    for (int moves = 0; moves < 2; moves++) {
        ingot_value swap[] = {{A, 0, ingot_get(world, entity, B)}, {B, 0, ingot_get(world, entity, A)}, {TAG, 0, NULL}};
        CHECK_OK(ingot_edit(world, entity, swap, moves ? 3 : 2, NULL, 0));
        CHECK(value_of(entity, A) == 2 - moves && value_of(entity, B) == 1 + moves);
    }
}

static void an_instance_copies_its_source_and_takes_the_given_values(void) {
    ingot_entity prefab =
        SPAWN({INGOT_TAG_PREFAB, 0, NULL}, {A, 0, I32(1)}, {B, 0, I32(2)}, {S, 0, I32(3)}, {OWNED, 0, NULL});
    create(prefab, 150, VALUES({B, 0, I32(20)}, {A, 0, NULL}, {S, 0, NULL}, {E, INGOT_START_DISABLED, I32(40)}));
    CHECK(visit(QUERY({A, 0})) == 150 && ledger.live == 151);
    for (size_t i = 0; i < 150; i++) {
        ingot_entity copy = seen.at[i];
        CHECK(value_of(copy, A) == 1 && value_of(copy, B) == 20 && value_of(copy, S) == 3 && value_of(copy, E) == 40);
        CHECK(!ingot_has(world, copy, INGOT_TAG_PREFAB) && !ingot_is_enabled(world, copy, E));
    }
    CHECK(value_of(prefab, B) == 2 && !ingot_has(world, prefab, E));
}

static void an_instance_refers_to_itself_where_its_source_did(void) {
    ingot_component other = register_linked("Other", 0), given = register_linked("Given", 0);
    ingot_entity bystander = spawn(NULL, 0), source = SPAWN({other, 0, &(linked){0, bystander}});
    CHECK_OK(ingot_add(world, source, LINK, &(linked){source, source}));
    create(source, 100, VALUES({given, 0, &(linked){0, source}}));
    CHECK(visit(QUERY({given, 0})) == 100);
    for (size_t i = 0; i < 100; i++) {
        ingot_entity copy = seen.at[i];
        CHECK(target_of(copy, LINK) == copy && target_of(copy, other) == bystander && target_of(copy, given) == source);
        CHECK(((const linked *)ingot_get(world, copy, LINK))->number == source);
    }
}

static void instances_may_join_the_chunk_of_their_source(void) {
    int32_t numbers[200];
    for (int i = 0; i < 200; i++) numbers[i] = i;
    ingot_entity source = SPAWN({A, 0, I32(7)}, {B, 0, NULL}, {OWNED, 0, NULL});
    CHECK_OK(ingot_instantiate(world, source, VALUES({B, INGOT_PER_ENTITY, numbers}), 200, crowd));
    for (int i = 0; i < 200; i++) CHECK(value_of(crowd[i], A) == 7 && value_of(crowd[i], B) == i);
}

int main(int argc, char **argv) {
    RUN(a_destroyed_handle_never_lives_again);
    RUN_ON_EVERY_PATH(work_on_nothing_succeeds);
    RUN(a_batch_gets_the_handles_and_values_of_single_spawns);
    RUN(destroy_many_passes_over_dead_and_repeated_handles);
    RUN(destroy_many_reads_all_of_a_list_in_a_shared_value_that_dies_first);
    RUN_ON_EVERY_PATH(adding_again_overwrites_with_a_value_and_keeps_with_null);
    RUN_ON_EVERY_PATH(setting_null_writes_the_default_where_the_component_is_present);
    RUN_ON_EVERY_PATH(removing_keeps_the_other_values_and_succeeds_where_there_is_nothing_to_remove);
    RUN(an_edit_adds_overwrites_and_removes_together);
    RUN(components_of_lists_ascending_ids_up_to_the_capacity);
    RUN(reading_what_is_not_there_is_no_error);
    RUN(get_many_is_get_for_each);
    RUN(get_many_may_write_over_its_handles_but_not_ahead_of_them);
    RUN(a_pointer_outlives_calls_that_are_not_structural);
    RUN(a_spawn_may_take_its_value_from_a_chunk_that_it_grows);
    RUN(an_added_value_may_lie_in_a_row_that_the_call_moves);
    RUN(values_are_read_as_they_were_when_the_call_began);
    RUN_ON_EVERY_PATH(an_instance_copies_its_source_and_takes_the_given_values);
    RUN_ON_EVERY_PATH(an_instance_refers_to_itself_where_its_source_did);
    RUN(instances_may_join_the_chunk_of_their_source);
    return 0;
}
