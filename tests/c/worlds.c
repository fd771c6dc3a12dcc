/* Making and freeing worlds, the globals entity, checksums and differences. */
#include "support/fixture.h"

static void a_world_needs_no_descriptor(void) {
    const ingot_world_desc *descs[] = {NULL, INGOT_DESC(ingot_world_desc, .chunk_capacity = 0)};
    for (size_t i = 0; i < COUNT_OF(descs); i++) {
        ingot_world *plain = NULL;
        CHECK_OK(ingot_world_new(descs[i], &plain));
        CHECK_OK(ingot_spawn_many(plain, NULL, 0, 5000, NULL));
        CHECK_STATUS(ingot_destroy(plain, 0), INGOT_NO_ENTITY);
        CHECK(ingot_entity_count(plain) == 5000);
        ingot_world_free(plain);
    }
}

static void the_allocator_and_executor_descriptors_are_copied(void) {
    ingot_allocator allocator = heap_allocator;
    ingot_executor executor = pool.executor;
    ingot_world_desc desc = world_desc(CHUNK);
    desc.allocator = &allocator;
    desc.executor = &executor;
    reopen_world(desc);
    memset(&allocator, 0, sizeof allocator);
    memset(&executor, 0, sizeof executor);
    CROWD(1000, {B, 0, NULL});
    CHECK_OK(ingot_each_parallel(JOB(.query = QUERY({A, INGOT_READ}), .fn = ignore_view, .grain = CHUNK)));
    CHECK(pool.starts > 0);
}

static void every_free_accepts_null(void) {
    ingot_world_free(NULL);
    ingot_query_free(NULL);
    ingot_snapshot_free(NULL);
    CHECK_OK(ingot_commands_free(NULL));
}

static void each_status_has_a_name_of_its_own(void) {
    for (ingot_status status = INGOT_OK; status <= INGOT_WRITE_FAILED; status++) {
        for (ingot_status other = -1; other < status; other++) {
            CHECK(strcmp(ingot_status_name(status), ingot_status_name(other)) != 0);
        }
    }
}

static void no_view_is_longer_than_the_chunk_capacity(void) {
    for (uint32_t capacity = 64; capacity <= 16384; capacity *= 2) {
        reopen_world(world_desc(capacity));
        CHECK_OK(ingot_spawn_many(world, VALUES({A, 0, NULL}), 2 * capacity + 1, NULL));
        ingot_iter iter;
        size_t rows = 0;
        CHECK_OK(ingot_iter_begin(&iter, QUERY({A, INGOT_READ})));
        for (const ingot_view *view; (view = ingot_iter_next(&iter)); rows += view->count) {
            CHECK(view->count >= 1 && view->count <= capacity);
        }
        ingot_iter_end(&iter);
        CHECK(rows == 2 * capacity + 1);
    }
}

static void freeing_a_world_finishes_jobs_and_frees_all_that_was_made_from_it(void) {
    size_t rows = 0, removals = 0, freed = 0;
    CROWD(500, {OWNED, 0, NULL}, {S, 0, NULL});
    ingot_query *query = QUERY({A, INGOT_READ});
    capture();
    CHECK_OK(ingot_cmd_spawn(buffer, VALUES({OWNED, 0, NULL}), NULL));
    CHECK_OK(ingot_cmd_bulk_destroy(buffer, query));
    listen_to(INGOT_ON_REMOVE, OWNED, count_events, &removals);
    CHECK_OK(
        ingot_listen(world, INGOT_DESC(ingot_listener_desc, INGOT_ON_ADD, B, count_events, &freed, count_call), NULL));
    ADD_SYSTEM(.name = "idle", .query = query, .fn = ignore_view, .user = &freed, .free_user = count_call);
    CHECK_OK(ingot_each_async(JOB(.query = query, .fn = ignore_view, .user = &freed, .free_user = count_call), NULL));
    CHECK_OK(ingot_each_async(JOB(.query = query, .fn = count_rows, .user = &rows, .grain = CHUNK), NULL));
    ingot_world_free(world);
    world = NULL;
    CHECK(rows == 500 && removals == 0 && freed == 3);
}

static void the_globals_entity_is_alive_but_never_matched_or_counted(void) {
    CHECK(ingot_is_alive(world, INGOT_GLOBALS));
    CHECK_OK(ingot_edit(world, INGOT_GLOBALS, VALUES({A, 0, I32(5)}, {S, 0, I32(6)}, {E, 0, NULL}), NULL, 0));
    ingot_entity twin = SPAWN({A, 0, NULL}, {S, 0, I32(6)}, {E, 0, NULL});
    ingot_query *queries[] = {new_query(0, NULL, 0), QUERY({A, INGOT_READ}), QUERY({S, 0}), QUERY({B, INGOT_NONE})};
    CHECK_OK(ingot_query_filter(queries[2], S, I32(6)));
    for (size_t i = 0; i < COUNT_OF(queries); i++) {
        CHECK(count_of(queries[i]) == 1 && visit(queries[i]) == 1 && seen.at[0] == twin);
    }
    CHECK(ingot_entity_count(world) == 1);
    CHECK_OK(ingot_bulk_set(queries[0], A, I32(9)));
    CHECK_OK(ingot_bulk_destroy(queries[0]));
    CHECK(ingot_entity_count(world) == 0 && value_of(INGOT_GLOBALS, A) == 5 && value_of(INGOT_GLOBALS, S) == 6);
}

static ingot_entity spawn_with_everything(void) {
    return SPAWN({A, 0, NULL}, {E, 0, NULL}, {S, 0, NULL}, {OWNED, 0, NULL});
}

/* Makes one of several changes to an entity from spawn_with_everything, and names the component; NULL after the last.
 */
static const char *make_change(int which, ingot_entity entity) {
    switch (which) {
    case 0: CHECK_OK(ingot_set(world, entity, A, I32(1))); return "Alpha";
    case 1: CHECK_OK(ingot_enable(world, entity, E, false)); return "Energy";
    case 2: CHECK_OK(ingot_set(world, entity, S, I32(1))); return "Squad";
    case 3: CHECK_OK(ingot_add(world, entity, TAG, NULL)); return "Marked";
    case 4: CHECK_OK(ingot_remove(world, entity, A)); return "Alpha";
    case 5: ((owned *)ingot_get_mut(world, entity, OWNED))->number++; return "Owned";
    case 6: CHECK_OK(ingot_add(world, entity, INGOT_TAG_INACTIVE, NULL)); return "ingot.";
    default: return NULL;
    }
}

static void the_checksum_covers_handles_components_values_and_bits(void) {
    ingot_entity entity = spawn_with_everything();
    ingot_snapshot *start = capture();
    uint64_t before = checksum();
    for (int which = 0; make_change(which, entity); which++) {
        CHECK(checksum() != before);
        CHECK_OK(ingot_snapshot_restore(start));
    }
    CHECK_OK(ingot_add(world, INGOT_GLOBALS, TAG, NULL));
    CHECK(checksum() != before);
    CHECK_OK(ingot_snapshot_restore(start));
    CHECK_OK(ingot_destroy(world, entity));
    spawn_with_everything();
    CHECK(checksum() != before);
}

static void the_checksum_tells_which_entity_has_which_value(void) {
    CROWD(2, {TAG, 0, NULL});
    uint64_t before = checksum();
    CHECK_OK(ingot_set(world, crowd[0], A, I32(1)));
    CHECK_OK(ingot_set(world, crowd[1], A, I32(0)));
    CHECK(checksum() != before);
}

static void the_checksum_ignores_order_layout_and_component_ids(void) {
    uint64_t sums[2];
    for (int second = 0; second < 2; second++) {
        reopen_world(world_desc(second ? 1024 : 64));
        if (second) COMPONENT(.name = "Unused", .size = 8);
        ingot_component late = COMPONENT(.name = "Late", .size = sizeof(int32_t));
        CROWD(300, {E, 0, NULL}, {OWNED, 0, NULL});
        disable_every(7, 300);
        for (int step = 0; step < 300; step++) {
            int i = second ? 299 - step : step;
            CHECK_OK(ingot_edit(world, crowd[i], VALUES({late, 0, I32(i)}, {S, 0, I32(i % 3)}), NULL, 0));
        }
        sums[second] = checksum();
    }
    CHECK(sums[0] == sums[1]);
}

static void the_checksum_ignores_padding_and_unhashed_values(void) {
    ingot_hooks unhashed = owned_hooks;
    unhashed.hash = NULL;
    ingot_component opaque = register_owned("Opaque", INGOT_UNHASHED, unhashed);
    ingot_field padding = {NULL, INGOT_FIELD_PADDING, 1, 3};
    ingot_component padded = COMPONENT(.name = "Padded", .size = 8, .fields = &padding, .field_count = 1);
    ingot_entity entity = SPAWN({opaque, 0, NULL}, {padded, 0, NULL});
    uint64_t before = checksum();
    ((owned *)ingot_get_mut(world, entity, opaque))->number++;
    CHECK(checksum() == before);
    for (int byte = 0; byte < 8; byte++) {
        unsigned char value[8] = {0};
        value[byte] = 1;
        CHECK_OK(ingot_set(world, entity, padded, value));
        CHECK((checksum() == before) == (byte >= 1 && byte <= 3));
    }
}

/* Returns the first world, and leaves an equal one with another layout in `world`. */
static ingot_world *open_twins(void) {
    ingot_world *first = world;
    for (int twin = 0; twin < 2; twin++) {
        if (twin) open_world(world_desc(256));
        for (size_t i = 0; i < 200; i++) crowd[i] = spawn_with_everything();
    }
    return first;
}

/* Whether the difference between two worlds, taken both ways, is this entity and a name that begins so. */
static bool differ_at(const ingot_world *other, ingot_entity expected, const char *name) {
    for (int swapped = 0; swapped < 2; swapped++) {
        ingot_entity entity = 12345;
        const char *component = "unwritten";
        CHECK_OK(ingot_world_diff(swapped ? other : world, swapped ? world : other, &entity, &component));
        if (entity != expected || !component != !name) return false;
        if (name && strncmp(component, name, strlen(name)) != 0) return false;
    }
    return true;
}

static void a_diff_names_the_first_entity_and_component_that_differ(void) {
    ingot_world *first = open_twins();
    ingot_snapshot *start = capture();
    CHECK(differ_at(first, 0, NULL) && differ_at(world, 0, NULL));
    const char *name;
    for (int which = 0; (name = make_change(which, crowd[100])); which++) {
        CHECK_OK(ingot_add(world, crowd[150], B, NULL));
        CHECK(differ_at(first, crowd[100], name));
        CHECK_OK(ingot_snapshot_restore(start));
    }
    CHECK_OK(ingot_add(world, INGOT_GLOBALS, B, NULL));
    CHECK(differ_at(first, INGOT_GLOBALS, "Beta"));
    ingot_world_free(first);
}

static void a_diff_names_no_component_for_an_entity_that_lives_in_one_world(void) {
    ingot_world *first = open_twins();
    CHECK(differ_at(first, spawn(NULL, 0), NULL));
    CHECK_OK(ingot_destroy(world, crowd[70]));
    CHECK(differ_at(first, crowd[70], NULL));
    ingot_world_free(first);
}

static void a_diff_matches_components_by_name(void) {
    ingot_world *first = world;
    ingot_entity entity = SPAWN({COMPONENT(.name = "Late", .size = 4), 0, I32(3)});
    open_world(world_desc(CHUNK));
    COMPONENT(.name = "Unused", .size = 4);
    ingot_component late = COMPONENT(.name = "Late", .size = 4);
    SPAWN({late, 0, I32(3)});
    CHECK(differ_at(first, 0, NULL));
    CHECK_OK(ingot_set(world, entity, late, I32(4)));
    CHECK(differ_at(first, entity, "Late"));
    ingot_world_free(first);
}

int main(int argc, char **argv) {
    RUN(a_world_needs_no_descriptor);
    RUN_ON(RUNS_INLINE, the_allocator_and_executor_descriptors_are_copied);
    RUN(every_free_accepts_null);
    RUN(each_status_has_a_name_of_its_own);
    RUN(no_view_is_longer_than_the_chunk_capacity);
    RUN_ON_EVERY_POOL(freeing_a_world_finishes_jobs_and_frees_all_that_was_made_from_it);
    RUN(the_globals_entity_is_alive_but_never_matched_or_counted);
    RUN(the_checksum_covers_handles_components_values_and_bits);
    RUN(the_checksum_tells_which_entity_has_which_value);
    RUN(the_checksum_ignores_order_layout_and_component_ids);
    RUN(the_checksum_ignores_padding_and_unhashed_values);
    RUN(a_diff_names_the_first_entity_and_component_that_differ);
    RUN(a_diff_names_no_component_for_an_entity_that_lives_in_one_world);
    RUN(a_diff_matches_components_by_name);
    return 0;
}
