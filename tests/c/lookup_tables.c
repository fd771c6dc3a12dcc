/* Lookups go through tables of columns. Whatever happens to the chunks, ingot_lookup, ingot_lookup_mut and the
 * inline ingot_table_get give what ingot_get gives. */
#include <ingot/table.h>

#include "support/costs.h"
#include "support/locals.h"

#define COUNT (9 * CHUNK + 5)

typedef struct comparison {
    const ingot_entity *entities;
    size_t count;
    ingot_component component;
    bool writes;
    size_t views, found;
} comparison;

static void compare_with_get(void *user, const ingot_view *view) {
    comparison *c = user;
    const ingot_table table = ingot_table_of(view, 1);
    for (size_t i = 0; i < c->count; i++) {
        const void *value = ingot_get(world, c->entities[i], c->component);
        CHECK(ingot_table_get(&table, c->entities[i]) == value && ingot_lookup(view, 1, c->entities[i]) == value);
        CHECK(!c->writes || ingot_lookup_mut(view, 1, c->entities[i]) == value);
        c->found += value != NULL;
    }
    c->views++;
}

/* Its one view is that of the entity with LINK. */
static ingot_query *looking_up(ingot_component component) {
    return QUERY({LINK, 0}, {component, INGOT_LOOKUP | (component == S ? INGOT_READ : INGOT_WRITE)});
}

/* Returns how many of the entities have a value. */
static size_t found_among(ingot_query *query, ingot_component component, const ingot_entity *entities, size_t count) {
    comparison c = {entities, count, component, component != S, 0, 0};
    CHECK_OK(ingot_each(query, compare_with_get, &c));
    CHECK(c.views == 1);
    return c.found;
}

static ingot_query *of_a, *of_b, *of_s;

static void check_crowd(size_t with_a, size_t with_b, size_t with_s) {
    CHECK(found_among(of_a, A, crowd, COUNT) == with_a);
    CHECK(found_among(of_b, B, crowd, COUNT) == with_b);
    CHECK(found_among(of_s, S, crowd, COUNT) == with_s);
    CHECK_OK(ingot_world_validate(world));
}

static void the_tables_follow_every_change_to_the_chunks(void) {
    SPAWN({LINK, 0, NULL});
    of_a = looking_up(A);
    CROWD(COUNT, {S, 0, I32(1)});
    of_b = looking_up(B), of_s = looking_up(S);
    check_crowd(COUNT, 0, COUNT);
    ingot_snapshot *at_first = capture();

    ingot_query *all = QUERY({A, 0});
    CHECK_OK(ingot_bulk_add(all, B, I32(7)));
    check_crowd(COUNT, COUNT, COUNT);
    CHECK_OK(ingot_bulk_set(all, S, I32(2)));
    check_crowd(COUNT, COUNT, COUNT);
    CHECK_OK(ingot_bulk_remove(all, S));
    check_crowd(COUNT, COUNT, 0);
    ingot_snapshot *later = capture();

    /* The emptied chunks' ids go to chunks that lack B. */
    for (size_t i = 0; i < COUNT - 3; i++) CHECK_OK(ingot_remove(world, crowd[i], B));
    check_crowd(COUNT, 3, 0);
    CHECK_OK(ingot_snapshot_restore(at_first));
    check_crowd(COUNT, 0, COUNT);
    CHECK_OK(ingot_snapshot_restore(later));
    check_crowd(COUNT, COUNT, 0);
    CHECK_OK(ingot_destroy_many(world, crowd + 10, COUNT - 10));
    CHECK_OK(ingot_world_compact(world));
    check_crowd(10, 10, 0);
    CHECK_OK(ingot_snapshot_restore(at_first));
    check_crowd(COUNT, 0, COUNT);
}

static void only_a_live_entitys_own_handle_finds_its_value(void) {
    SPAWN({LINK, 0, NULL});
    ingot_entity former = SPAWN({A, 0, NULL});
    CHECK_OK(ingot_destroy(world, former));
    ingot_entity live = SPAWN({A, 0, NULL}), dead = dead_entity(), placeholder = 0;
    CHECK_OK(ingot_cmd_spawn(buffer, NULL, 0, &placeholder));
    CHECK_OK(ingot_add(world, INGOT_GLOBALS, A, I32(3)));
    ingot_query *query = looking_up(A);
    const ingot_entity next_in_its_slot = dead + ((ingot_entity)1 << 32);
    CHECK(found_among(query, A, LIST(ingot_entity, live, INGOT_GLOBALS)) == 2);
    CHECK(found_among(query, A, LIST(ingot_entity, 0, former, dead, next_in_its_slot, placeholder, UINT64_MAX)) == 0);
    for (int bit = 6; bit < 64; bit++) {
        CHECK(found_among(query, A, LIST(ingot_entity, live ^ (ingot_entity)1 << bit)) == 0);
    }
}

static void a_tag_has_no_value_and_a_local_component_is_found_without_a_table(void) {
    register_locals();
    SPAWN({LINK, 0, NULL});
    CROWD(COUNT, {TAG, 0, NULL});
    add_to_every(2, COUNT, LOCAL);
    CHECK(found_among(looking_up(TAG), TAG, crowd, COUNT) == 0);
    CHECK(found_among(looking_up(LOCAL), LOCAL, crowd, COUNT) == (COUNT + 1) / 2);
}

/* A table covers 16,384 chunks, and a block of the index has 32,768 slots. */
static void entities_beyond_a_table_and_a_block_of_slots_are_found(void) {
    enum { ALONE = 16384 + 50, ALL = 32768 + 50 };
    static ingot_entity entities[ALL];
    SPAWN({LINK, 0, NULL});
    ingot_query *query = looking_up(A);
    CHECK_OK(ingot_spawn_many(world, VALUES({A, 0, NULL}), ALL - ALONE, entities + ALONE));
    for (size_t i = 0; i < ALONE; i++) entities[i] = SPAWN({A, 0, NULL}, {S, 0, I32(i)});
    CHECK(found_among(query, A, entities, ALL) == ALL);
}

static void check_numbered(const ingot_entity *entities, size_t count) {
    for (size_t i = 0; i < count; i++) CHECK(value_of(entities[i], A) == (int32_t)i);
    CHECK(found_among(looking_up(A), A, entities, count) == count);
}

/* The index is one allocation up to 131,072 slots, and several from there. */
static void entities_are_found_as_the_index_splits_and_is_one_again(void) {
    enum { FEW = 100000, ALL = 131072 + 5000 };
    static ingot_entity entities[ALL];
    ingot_snapshot *few = NULL;
    SPAWN({LINK, 0, NULL});
    for (size_t i = 0; i < ALL; i++) {
        if (i == FEW) few = capture();
        entities[i] = SPAWN({A, 0, I32(i)});
    }
    for (size_t i = 0; i < ALL; i += 3) CHECK_OK(ingot_add(world, entities[i], B, NULL));
    check_numbered(entities, ALL);
    ingot_snapshot *all = capture();

    CHECK_OK(ingot_snapshot_restore(few));
    CHECK_OK(ingot_world_compact(world));
    for (size_t i = 0; i < FEW; i += 2) CHECK_OK(ingot_add(world, entities[i], TAG, NULL));
    check_numbered(entities, FEW);
    CHECK(!ingot_is_alive(world, entities[ALL - 1]));

    CHECK_OK(ingot_snapshot_restore(all));
    check_numbered(entities, ALL);
}

static void only_a_component_that_is_looked_up_has_a_table_and_compacting_shrinks_it(void) {
    enum { CHUNKS = 1000, TABLE = CHUNKS * sizeof(void *) };
    for (size_t i = 0; i < CHUNKS; i++) SPAWN({A, 0, NULL}, {B, 0, NULL}, {S, 0, I32(i)});
    ingot_query *all = QUERY({A, INGOT_READ});
    size_t before = heap.bytes;
    ingot_query_free(QUERY({B, INGOT_READ}));
    CHECK_AT_MOST(heap.bytes, before + TABLE / 2);
    before = heap.bytes;
    ingot_query_free(QUERY({B, INGOT_LOOKUP | INGOT_READ}));
    CHECK(heap.bytes >= before + TABLE);
    CHECK_AT_MOST(heap.bytes, before + 2 * TABLE);

    CHECK_OK(ingot_bulk_destroy(all));
    CHECK_OK(ingot_world_compact(world));
    size_t compacted = heap.bytes;
    ingot_query_free(QUERY({A, INGOT_LOOKUP | INGOT_READ}));
    CHECK_AT_MOST(heap.bytes, compacted + TABLE / 2);
}

static void misuse_tables(void *calls, const ingot_view *view) {
    static const struct {
        ingot_status status;
        const char *cause;
    } refusals[] = {
        {INGOT_UNDECLARED_ACCESS, "no lookup"},
        {INGOT_UNDECLARED_ACCESS, "INGOT_READ"},
        {INGOT_INVALID_ARGUMENT, "no such term"},
    };
    const ingot_entity entity = view->entities[0];
    for (uint32_t term = 0; term < COUNT_OF(refusals); term++) {
        const ingot_table table = ingot_table_of(view, term);
        CHECK_NOTHING_HEARD();
        CHECK(!ingot_table_get(&table, entity));
        CHECK_HEARD(refusals[term].status, refusals[term].cause);
    }
    const ingot_view copy = *view;
    const ingot_table of_copy = ingot_table_of(&copy, 3), of_null = ingot_table_of(NULL, 3);
    CHECK(!ingot_table_get(&of_copy, entity) && !ingot_table_get(&of_null, entity));
    ingot_table_init(view, 0, NULL);
    tally(calls, 1);
}

static void a_table_refuses_what_a_lookup_refuses(void) {
    size_t calls = 0;
    SPAWN({A, 0, NULL}, {B, 0, NULL});
    /* Both components have tables, which these terms must not reach. */
    looking_up(A), looking_up(B);
    CHECK_OK(ingot_each(QUERY({A, INGOT_READ}, {B, INGOT_LOOKUP}), misuse_tables, &calls));
    CHECK(calls == 1);
}

static void copy_from_target(void *user, const ingot_view *view) {
    (void)user;
    const linked *links = view->columns[0];
    const ingot_table places = ingot_table_of(view, 2);
    for (uint32_t row = 0; row < view->count; row++) {
        const int32_t *place = ingot_table_get(&places, links[row].target);
        ((int32_t *)view->columns[1])[row] = place ? *place : -1;
    }
}

static void the_workers_of_a_system_read_through_tables(void) {
    CROWD(COUNT, {LINK, 0, NULL}, {B, 0, NULL});
    for (size_t i = 1; i < COUNT; i++) CHECK_OK(ingot_set(world, crowd[i], LINK, &(linked){0, crowd[i / 2]}));
    ingot_query *query = QUERY({LINK, INGOT_READ}, {B, INGOT_WRITE}, {A, INGOT_LOOKUP | INGOT_READ});
    ADD_SYSTEM(.name = "copy", .query = query, .fn = copy_from_target, .grain = CHUNK);
    CHECK_OK(ingot_update(world, 1));
    for (size_t i = 0; i < COUNT; i++) CHECK(value_of(crowd[i], B) == (i ? (int32_t)i / 2 : -1));
}

int main(int argc, char **argv) {
    RUN(the_tables_follow_every_change_to_the_chunks);
    RUN(only_a_live_entitys_own_handle_finds_its_value);
    RUN(a_tag_has_no_value_and_a_local_component_is_found_without_a_table);
    RUN(entities_beyond_a_table_and_a_block_of_slots_are_found);
    RUN(entities_are_found_as_the_index_splits_and_is_one_again);
    RUN(only_a_component_that_is_looked_up_has_a_table_and_compacting_shrinks_it);
    RUN(a_table_refuses_what_a_lookup_refuses);
    RUN_ON_EVERY_POOL(the_workers_of_a_system_read_through_tables);
    return 0;
}
