/* No single call pays for all that came before it: a singleton costs its own size, and large things grow by pages. */
#include "support/costs.h"

enum { MAP_BYTES = 4 << 20, SETTINGS = 100 };

/* ---- Singletons ---- */

static size_t relocated_maps;

static void relocate_maps(void *user, void *dst, void *src, size_t count) {
    (void)user;
    relocated_maps += count;
    memcpy(dst, src, count * MAP_BYTES);
}

static void destroy_maps(void *user, void *values, size_t count) { (void)user, (void)values, (void)count; }

static void a_singleton_costs_its_own_size(void) {
    open_game();
    CHECK_OK(ingot_add(world, INGOT_GLOBALS, COMPONENT(.name = "Map", .size = MAP_BYTES), NULL));
    for (size_t i = 0; i < SETTINGS; i++)
        CHECK_OK(ingot_add(world, INGOT_GLOBALS, register_numbered("Setting", i, 16), NULL));
    CHECK_AT_MOST(heap.bytes, 10 * MIB);
}

static void singletons_that_are_given_values_cost_their_own_size_and_keep_them(void) {
    static unsigned char tiles[MAP_BYTES];
    ingot_component settings[SETTINGS];
    open_game();
    for (size_t i = 0; i < MAP_BYTES; i++) tiles[i] = (unsigned char)(i % 251);
    ingot_component map = COMPONENT(.name = "Map", .size = MAP_BYTES);
    CHECK_OK(ingot_add(world, INGOT_GLOBALS, map, tiles));
    for (int32_t i = 0; i < SETTINGS; i++) {
        settings[i] = register_numbered("Setting", (size_t)i, sizeof i);
        if (i % 2) CHECK_OK(ingot_add(world, INGOT_GLOBALS, settings[i], &i));
        else CHECK_OK(ingot_cmd_add(buffer, INGOT_GLOBALS, settings[i], &i));
        CHECK(play() == 0);
    }
    for (size_t i = 0; i < SETTINGS; i += 3) CHECK_OK(ingot_remove(world, INGOT_GLOBALS, settings[i]));
    CHECK_AT_MOST(heap.bytes, 10 * MIB);
    CHECK(memcmp(ingot_get(world, INGOT_GLOBALS, map), tiles, MAP_BYTES) == 0);
    for (int32_t i = 0; i < SETTINGS; i++)
        CHECK(i % 3 ? value_of(INGOT_GLOBALS, settings[i]) == i : !ingot_has(world, INGOT_GLOBALS, settings[i]));
}

static void a_singleton_is_not_moved_when_others_come_and_go(void) {
    const ingot_hooks *hooks = INGOT_DESC(ingot_hooks, .relocate = relocate_maps, .destroy = destroy_maps);
    CHECK_OK(ingot_add(world, INGOT_GLOBALS, COMPONENT(.name = "Map", .size = MAP_BYTES, .hooks = hooks), NULL));
    relocated_maps = 0;
    CHECK_OK(ingot_add(world, INGOT_GLOBALS, A, I32(1)));
    CHECK_OK(ingot_add(world, INGOT_GLOBALS, TAG, NULL));
    CHECK_OK(ingot_add(world, INGOT_GLOBALS, S, I32(2)));
    CHECK_OK(ingot_set(world, INGOT_GLOBALS, S, I32(3)));
    CHECK_OK(ingot_edit(world, INGOT_GLOBALS, VALUES({E, 0, NULL}, {OWNED, 0, NULL}), IDS(A, S)));
    CHECK_OK(ingot_cmd_remove(buffer, INGOT_GLOBALS, TAG));
    CHECK(play() == 0);
    CHECK_AT_MOST(relocated_maps, 0);
}

/* ---- The worst single spawn ---- */

/* Spawns entities one by one, each with a value of its own if they are `numbered`. Returns the most
 * memory that one spawn took from the allocator, which bounds what it can have copied. */
static size_t largest_growth(size_t count, ingot_component component, bool numbered) {
    size_t largest = 0;
    for (size_t i = 0; i < count; i++) {
        size_t before = heap.granted;
        SPAWN({component, 0, numbered ? I32(i) : NULL});
        if (heap.granted - before > largest) largest = heap.granted - before;
    }
    return largest;
}

static void a_component_of_64_kib_grows_by_a_few_rows(void) {
    open_game();
    CHECK_AT_MOST(largest_growth(1100, COMPONENT(.name = "Terrain", .size = 64 * KIB), false), 8 * MIB);
}

/* Each value has a chunk. The table of pointers to chunks is flat, since every lookup reads it, and so it doubles. */
static void shared_values_grow_by_pages_but_for_the_table_of_chunks(void) {
    const size_t table_entries = 1 << 18;
    open_game();
    CHECK_AT_MOST(largest_growth(240000, S, true), 2 * MIB + table_entries * sizeof(void *));
}

static void the_entity_index_grows_by_pages(void) {
    open_game();
    CHECK_AT_MOST(largest_growth(1100000, TAG, false), 2 * MIB);
}

static void the_entity_index_uses_the_room_that_a_bulk_spawn_left(void) {
    open_game();
    CHECK_OK(ingot_spawn_many(world, VALUES({TAG, 0, NULL}), 100000, NULL));
    CHECK_AT_MOST(largest_growth(100, TAG, false), 128 * KIB);
}

/* ---- Refusals ---- */

static void a_spawn_of_too_many_components_is_refused_before_it_builds_anything(void) {
    enum { TOO_MANY = 65535 };
    static ingot_value values[TOO_MANY];
    for (size_t i = 0; i < TOO_MANY; i++) values[i].component = register_numbered("Kind", i, 0);
    size_t before = heap.granted;
    REFUSED(ingot_spawn(world, values, TOO_MANY, NULL), INGOT_LIMIT, "components");
    CHECK_AT_MOST(heap.granted - before, 0);
}

int main(int argc, char **argv) {
    RUN(a_singleton_costs_its_own_size);
    RUN(singletons_that_are_given_values_cost_their_own_size_and_keep_them);
    RUN(a_singleton_is_not_moved_when_others_come_and_go);
    RUN(a_component_of_64_kib_grows_by_a_few_rows);
    RUN(shared_values_grow_by_pages_but_for_the_table_of_chunks);
    RUN(the_entity_index_grows_by_pages);
    RUN(the_entity_index_uses_the_room_that_a_bulk_spawn_left);
    RUN(a_spawn_of_too_many_components_is_refused_before_it_builds_anything);
    return 0;
}
