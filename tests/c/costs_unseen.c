/* What a world drops by itself changes no order, handle or query, and touches no steady frame or reservation. */
#include "support/costs.h"

enum { UNITS = 200, STATUSES = 13, FRAMES = 1000 };

static uint64_t fingerprint(void) {
    uint64_t print = 0;
    CHECK_OK(ingot_world_fingerprint(world, &print));
    return print;
}

static void count_archetype(void *count, const ingot_archetype_stats *stats) {
    (void)stats;
    ++*(size_t *)count;
}

/* The archetypes that have entities, or memory for some. */
static size_t archetypes_held(void) {
    size_t count = 0;
    CHECK_OK(ingot_stats_archetypes(world, count_archetype, &count));
    return count;
}

/* Makes and empties far more archetypes and chunks than a world keeps, then leaves it idle. Uses `crowd`. */
static void crowd_out_what_is_empty(void) {
    ingot_component bulk = COMPONENT(.name = "Bulk", .size = 1024);
    for (size_t i = 0; i < 200; i++) {
        ingot_component kind = register_numbered("Kind", i, 0);
        CHECK_OK(ingot_spawn_many(world, VALUES({bulk, 0, NULL}, {kind, 0, NULL}), 500, crowd));
        CHECK_OK(ingot_destroy_many(world, crowd, 500));
    }
    idle(IDLE_FRAMES);
    CHECK_AT_MOST(archetypes_held(), 100);
}

/* ---- Order and handles ---- */

typedef enum upkeep { LEFT_ALONE, COMPACTED_OFTEN, ALL_RESERVED } upkeep;

static ingot_query *open_units(void) {
    open_game();
    CHECK_OK(ingot_spawn_many(world, VALUES({BODY, 0, NULL}), UNITS, crowd));
    return QUERY({BODY, INGOT_READ});
}

/* Plays frames in which statuses change and units are replaced. Returns a hash of every order of iteration and
 * fingerprint on the way, and so of every handle. */
static uint64_t play_frames(ingot_query *units, upkeep kept) {
    uint64_t hash = 0;
    for (size_t frame = 1; frame <= FRAMES; frame++) {
        flip_statuses(20, UNITS, STATUSES);
        ingot_entity *unit = &crowd[roll(UNITS)];
        CHECK_OK(ingot_destroy(world, *unit));
        *unit = spawn_with_set(roll(1 << STATUSES));
        idle(1);
        if (kept == COMPACTED_OFTEN && frame % 7 == 0) CHECK_OK(ingot_world_compact(world));
        if (frame % 10 != 0) continue;
        CHECK(visit(units) == UNITS);
        for (size_t i = 0; i < UNITS; i++) hash = (hash ^ seen.at[i]) * 0x100000001b3u;
        hash += fingerprint();
    }
    return hash;
}

static void order_handles_and_fingerprints_do_not_depend_on_what_was_dropped(void) {
    uint64_t hashes[3];
    size_t held[3];
    for (int kept = LEFT_ALONE; kept <= ALL_RESERVED; kept++) {
        ingot_query *units = open_units();
        for (uint32_t set = 0; kept == ALL_RESERVED && set < 1 << STATUSES; set++) {
            ingot_value values[MAX_STATUSES + 1];
            CHECK_OK(ingot_reserve(world, values, values_of_set(set, values), 4));
        }
        hashes[kept] = play_frames(units, (upkeep)kept);
        held[kept] = archetypes_held();
    }
    CHECK(hashes[LEFT_ALONE] == hashes[COMPACTED_OFTEN] && hashes[LEFT_ALONE] == hashes[ALL_RESERVED]);
    CHECK_AT_MOST(held[LEFT_ALONE], held[ALL_RESERVED] / 2);
}

static void a_snapshot_outlives_the_archetypes_that_it_holds_and_replays_alike(void) {
    ingot_entity handles[UNITS];
    ingot_query *units = open_units();
    play_frames(units, LEFT_ALONE);
    ingot_snapshot *snapshot = capture();
    uint64_t captured = fingerprint(), captured_dice = dice;
    memcpy(handles, crowd, sizeof handles);
    uint64_t first_time = play_frames(units, LEFT_ALONE);

    CHECK_OK(ingot_bulk_destroy(units));
    CHECK_OK(ingot_world_validate(world));
    ingot_component bulk = COMPONENT(.name = "Bulk", .size = 1024);
    for (size_t i = 0; i < 4000; i++)
        CHECK_OK(ingot_destroy(world, SPAWN({bulk, 0, NULL}, {register_numbered("Kind", i, 0), 0, NULL})));
    idle(IDLE_FRAMES);
    CHECK_AT_MOST(archetypes_held(), 2000);

    CHECK_OK(ingot_snapshot_restore(snapshot));
    dice = captured_dice;
    memcpy(crowd, handles, sizeof handles);
    CHECK(fingerprint() == captured && play_frames(units, LEFT_ALONE) == first_time);
}

/* ---- Queries ---- */

static void queries_of_every_age_match_rightly_while_archetypes_come_and_go(void) {
    ingot_query *queries[STATUSES - 1] = {0};
    open_units();
    for (size_t frame = 0; frame < 2 * FRAMES; frame++) {
        flip_statuses(20, UNITS, STATUSES);
        idle(1);
        /* Query i runs in one frame of 2^i, so the later ones sleep through many drops. */
        for (size_t i = 0; i < COUNT_OF(queries) && frame % ((size_t)1 << i) == 0; i++) {
            if (!queries[i]) queries[i] = QUERY({statuses[i], 0}, {statuses[i + 1], INGOT_NONE});
            size_t expected = 0;
            for (size_t n = 0; n < UNITS; n++)
                expected += ingot_has(world, crowd[n], statuses[i]) && !ingot_has(world, crowd[n], statuses[i + 1]);
            CHECK(visit(queries[i]) == expected && count_of(queries[i]) == expected);
            for (size_t n = 0; n < expected; n++) CHECK(ingot_has(world, seen.at[n], statuses[i]));
        }
    }
    CHECK_AT_MOST(archetypes_held(), (1 << STATUSES) / 2);
}

static void filters_see_an_archetype_and_a_shared_value_that_were_dropped_and_came_back(void) {
    open_game();
    ingot_query *changed = QUERY({A, INGOT_READ | INGOT_CHANGED}), *squad = QUERY({S, 0});
    CHECK_OK(ingot_query_filter(squad, S, I32(7)));
    ingot_entity bystander = SPAWN({A, 0, NULL}, {S, 0, I32(8)});
    ingot_entity first = SPAWN({A, 0, NULL}, {B, 0, NULL}, {S, 0, I32(7)});
    CHECK(visit(changed) == 2 && visit(squad) == 1);
    CHECK_OK(ingot_destroy(world, first));
    crowd_out_what_is_empty();
    CHECK(visit(changed) == 0 && visit(squad) == 0);
    CHECK_OK(ingot_edit(world, bystander, VALUES({B, 0, NULL}, {S, 0, I32(7)}), NULL, 0));
    CHECK(visit(changed) == 1 && visit(squad) == 1 && seen.at[0] == bystander);
}

/* ---- Steady frames ---- */

/* The same 500 frames of changes are made again and again, so every second pass undoes the one before. They visit more
 * archetypes than the world keeps. */
static void steady_tag_churn_does_not_call_the_allocator_once_it_is_warm(void) {
    size_t calls = 0;
    open_game();
    CHECK_OK(ingot_spawn_many(world, VALUES({BODY, 0, NULL}), 1000, crowd));
    ADD_SYSTEM(.name = "move", .query = QUERY({BODY, INGOT_WRITE}), .fn = increment_first_column);
    ADD_SYSTEM(.name = "burn", .query = QUERY({BODY, INGOT_READ}, {statuses[0], 0}), .fn = ignore_view);
    for (size_t frame = 0; frame < 4000; frame++) {
        if (frame % 500 == 0) dice = 1;
        if (frame == 3000) calls = heap.calls;
        flip_statuses(20, 1000, MAX_STATUSES);
        idle(1);
    }
    CHECK_AT_MOST(heap.calls - calls, 0);
    CHECK_AT_MOST(archetypes_held(), 4000);
}

/* Each frame fills and empties more than the world would keep for an archetype that nobody uses. */
static void a_large_wave_in_every_frame_does_not_call_the_allocator(void) {
    size_t calls = 0;
    open_game();
    ingot_component bulk = COMPONENT(.name = "Bulk", .size = 1024);
    ingot_query *wave = QUERY({bulk, 0});
    for (size_t frame = 0; frame < 24; frame++) {
        if (frame == 8) calls = heap.calls;
        CHECK_OK(ingot_spawn_many(world, VALUES({bulk, 0, NULL}, {statuses[frame % 2], 0, NULL}), 30000, NULL));
        CHECK_OK(ingot_bulk_destroy(wave));
        idle(1);
    }
    CHECK_AT_MOST(heap.calls - calls, 0);
}

static void a_wave_in_every_second_does_not_call_the_allocator(void) {
    size_t calls = 0;
    open_game();
    ingot_query *wave = QUERY({BODY, 0});
    for (size_t second = 0; second < 40; second++) {
        if (second == 8) calls = heap.calls;
        CHECK_OK(ingot_spawn_many(world, VALUES({BODY, 0, NULL}, {statuses[second % 4], 0, NULL}), 50000, NULL));
        idle(10);
        CHECK_OK(ingot_bulk_destroy(wave));
        idle(50);
    }
    CHECK_AT_MOST(heap.calls - calls, 0);
}

/* ---- Reservations ---- */

static void a_reservation_is_never_taken_back(void) {
    enum { RESERVED = 30000 };
    open_game();
    ingot_component armour = COMPONENT(.name = "Armour", .size = 1024);
    const ingot_value kinds[2][2] = {{{armour, 0, NULL}, {E, 0, NULL}}, {{BODY, 0, NULL}, {S, 0, I32(3)}}};
    for (size_t k = 0; k < 2; k++) CHECK_OK(ingot_reserve(world, kinds[k], 2, RESERVED));
    /* A reservation that is partly used holds for the rest, even once its archetype is empty again. */
    CHECK_OK(ingot_destroy(world, spawn(kinds[0], 2)));
    crowd_out_what_is_empty();
    size_t calls = heap.calls;
    for (size_t i = 1; i < RESERVED; i++) spawn(kinds[0], 2);
    CHECK_OK(ingot_spawn_many(world, kinds[1], 2, RESERVED, NULL));
    CHECK_AT_MOST(heap.calls - calls, 0);
}

int main(int argc, char **argv) {
    RUN(order_handles_and_fingerprints_do_not_depend_on_what_was_dropped);
    RUN(a_snapshot_outlives_the_archetypes_that_it_holds_and_replays_alike);
    RUN(queries_of_every_age_match_rightly_while_archetypes_come_and_go);
    RUN(filters_see_an_archetype_and_a_shared_value_that_were_dropped_and_came_back);
    RUN(steady_tag_churn_does_not_call_the_allocator_once_it_is_warm);
    RUN(a_large_wave_in_every_frame_does_not_call_the_allocator);
    RUN(a_wave_in_every_second_does_not_call_the_allocator);
    RUN(a_reservation_is_never_taken_back);
    return 0;
}
