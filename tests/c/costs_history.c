/* A world's memory follows what is alive in it, and not all that it has ever held. */
#include "support/costs.h"

enum { UNITS = 1000, ALL_SETS = 1 << MAX_STATUSES, KINDS = 1000, WAVE = 2000 };

/* ---- Status tags that come and go ---- */

/* Returns the most memory held in the last 50 of these frames. Each hundredth frame iterates. */
static size_t churn(size_t frames, ingot_query *units, bool updates) {
    size_t peak = 0;
    for (size_t left = frames; left > 0; left--) {
        flip_statuses(20, UNITS, MAX_STATUSES);
        if (left % 100 == 0) CHECK(visit(units) == UNITS);
        if (updates) idle(1);
        if (left <= 50 && heap.bytes > peak) peak = heap.bytes;
    }
    return peak;
}

static void check_six_minutes_of_churn(bool updates) {
    open_game();
    CHECK_OK(ingot_spawn_many(world, VALUES({BODY, 0, NULL}), UNITS, crowd));
    ingot_query *units = QUERY({BODY, INGOT_WRITE});
    size_t early = churn(600, units, updates);
    CHECK_AT_MOST(churn(21000, units, updates), 2 * early);
}

static void tag_churn_stays_within_twice_the_memory_of_frame_600(void) { check_six_minutes_of_churn(true); }

static void tag_churn_stays_as_small_in_a_world_that_is_never_updated(void) { check_six_minutes_of_churn(false); }

/* ---- Waves that are spawned and destroyed ---- */

/* Returns the memory held while the wave was alive. */
static size_t run_wave(const ingot_value *values, size_t value_count) {
    CHECK_OK(ingot_spawn_many(world, values, value_count, WAVE, crowd));
    size_t bytes = heap.bytes;
    CHECK_OK(ingot_destroy_many(world, crowd, WAVE));
    return bytes;
}

static void waves_of_many_kinds_share_their_memory(void) {
    open_game();
    ingot_component bulk = COMPONENT(.name = "Bulk", .size = 256);
    for (size_t i = 0; i < KINDS; i++)
        CHECK_AT_MOST(run_wave(VALUES({bulk, 0, NULL}, {register_numbered("Kind", i, 0), 0, NULL})), 32 * MIB);
}

static void waves_share_memory_where_each_kind_has_data_of_its_own(void) {
    open_game();
    for (size_t i = 0; i < KINDS; i++)
        CHECK_AT_MOST(run_wave(VALUES({BODY, 0, NULL}, {register_numbered("Kind", i, 192), 0, NULL})), 32 * MIB);
}

static void waves_share_memory_where_their_data_differs_in_size(void) {
    open_game();
    for (size_t i = 0; i < 200; i++)
        CHECK_AT_MOST(run_wave(VALUES({register_numbered("Kind", i, 4 + 4 * i), 0, NULL})), 32 * MIB);
}

static void waves_share_memory_where_commands_spawn_and_destroy_them(void) {
    open_game();
    ingot_component bulk = COMPONENT(.name = "Bulk", .size = 1024);
    ingot_query *all = QUERY({bulk, 0});
    for (size_t i = 0; i < 200; i++) {
        const ingot_value values[] = {{bulk, 0, NULL}, {register_numbered("Kind", i, 4), 0, NULL}};
        for (size_t n = 0; n < 500; n++) CHECK_OK(ingot_cmd_spawn(buffer, values, COUNT_OF(values), NULL));
        CHECK_OK(ingot_cmd_bulk_destroy(buffer, all));
        CHECK(play() == 0 && ingot_entity_count(world) == 0);
        CHECK_AT_MOST(heap.bytes, 32 * MIB);
    }
}

static void an_idle_world_gives_back_the_memory_of_one_great_wave(void) {
    open_game();
    ingot_component bulk = COMPONENT(.name = "Bulk", .size = 1024);
    CHECK_OK(ingot_spawn_many(world, VALUES({bulk, 0, NULL}), 100000, NULL));
    CHECK_OK(ingot_bulk_destroy(QUERY({bulk, 0})));
    idle(IDLE_FRAMES);
    CHECK_AT_MOST(heap.bytes, 32 * MIB);
}

/* ---- 65,536 archetypes, of which 1,024 keep an entity ---- */

static bool survives(uint32_t set) { return set % 64 == 21; }

static size_t bytes_of_a_new_world_of_the_survivors(void) {
    open_game();
    for (uint32_t set = 0; set < ALL_SETS; set++) {
        if (survives(set)) spawn_with_set(set);
    }
    CHECK(visit(QUERY({BODY, INGOT_READ})) == ALL_SETS / 64);
    CHECK_OK(ingot_world_compact(world));
    return heap.bytes;
}

/* Makes an entity of every set. Those that do not survive die in batches of `alive_at_once`. */
static void visit_every_set(size_t alive_at_once) {
    static ingot_entity doomed[ALL_SETS];
    size_t count = 0;
    open_game();
    ingot_query *all = QUERY({BODY, INGOT_READ});
    for (uint32_t set = 0; set < ALL_SETS; set++) {
        ingot_entity entity = spawn_with_set(set);
        if (!survives(set)) doomed[count++] = entity;
        if (count < alive_at_once && set + 1 < ALL_SETS) continue;
        if (count > ALL_SETS / 2) CHECK(count_of(all) == ALL_SETS);
        CHECK_OK(ingot_destroy_many(world, doomed, count));
        count = 0;
    }
    CHECK(visit(all) == ALL_SETS / 64);
}

static void check_compacting(size_t alive_at_once) {
    size_t fresh = bytes_of_a_new_world_of_the_survivors();
    visit_every_set(alive_at_once);
    CHECK_OK(ingot_world_compact(world));
    CHECK_AT_MOST(heap.bytes, 3 * fresh);
}

static void compacting_after_archetypes_came_and_went_leaves_about_a_new_world(void) { check_compacting(1); }

static void compacting_after_all_were_alive_at_once_leaves_about_a_new_world(void) { check_compacting(ALL_SETS); }

/* ---- Buffers ---- */

static void record_and_reset_a_million_commands(void) {
    ingot_entity entity = SPAWN({A, 0, NULL});
    for (int32_t i = 0; i < 1000000; i++) CHECK_OK(ingot_cmd_set(buffer, entity, A, &i));
    CHECK(play() == 0 && value_of(entity, A) == 999999 && heap.bytes > 8 * MIB);
}

static void check_that_the_buffer_still_works(void) {
    CHECK_OK(ingot_cmd_spawn(buffer, VALUES({B, 0, NULL}), NULL));
    CHECK(play() == 0 && count_of(QUERY({B, 0})) == 1);
}

static void trimming_a_reset_buffer_gives_its_memory_back(void) {
    size_t before = heap.bytes;
    record_and_reset_a_million_commands();
    CHECK_OK(ingot_commands_trim(buffer));
    CHECK_AT_MOST(heap.bytes, before + 128 * KIB);
    check_that_the_buffer_still_works();
}

static void compacting_trims_the_buffers_too(void) {
    size_t before = heap.bytes;
    record_and_reset_a_million_commands();
    CHECK_OK(ingot_world_compact(world));
    CHECK_AT_MOST(heap.bytes, before + 128 * KIB);
    check_that_the_buffer_still_works();
}

static void trimming_and_compacting_keep_the_commands_that_wait(void) {
    record_and_reset_a_million_commands();
    for (int32_t i = 0; i < 3000; i++) {
        CHECK_OK(ingot_cmd_spawn(buffer, VALUES({B, 0, &i}, {OWNED, 0, NULL}), &crowd[i]));
        if (i == 1000) CHECK_OK(ingot_commands_trim(buffer));
        if (i == 2000) CHECK_OK(ingot_world_compact(world));
    }
    CHECK_OK(ingot_commands_playback(buffer, NULL));
    CHECK_OK(ingot_commands_trim(buffer));
    for (int32_t i = 0; i < 3000; i++) CHECK(value_of(ingot_commands_resolve(buffer, crowd[i]), B) == i);
    CHECK_AT_MOST(heap.bytes, 2 * MIB);
}

int main(int argc, char **argv) {
    RUN(tag_churn_stays_within_twice_the_memory_of_frame_600);
    RUN(tag_churn_stays_as_small_in_a_world_that_is_never_updated);
    RUN(waves_of_many_kinds_share_their_memory);
    RUN(waves_share_memory_where_each_kind_has_data_of_its_own);
    RUN(waves_share_memory_where_their_data_differs_in_size);
    RUN(waves_share_memory_where_commands_spawn_and_destroy_them);
    RUN(an_idle_world_gives_back_the_memory_of_one_great_wave);
    RUN(compacting_after_archetypes_came_and_went_leaves_about_a_new_world);
    RUN(compacting_after_all_were_alive_at_once_leaves_about_a_new_world);
    RUN(trimming_a_reset_buffer_gives_its_memory_back);
    RUN(compacting_trims_the_buffers_too);
    RUN(trimming_and_compacting_keep_the_commands_that_wait);
    return 0;
}
