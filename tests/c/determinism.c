/* The same calls give the same handles, values and iteration order, whatever else differs. */
#include "support/scene.h"

#define FRAMES 12

static outcome expected;

/* Plays the scene with no pool, no fusion and the default grain, and leaves a fresh world. */
static void play_the_reference(void) {
    CHECK_OK(ingot_world_set_executor(world, NULL));
    build_scene(0, 0);
    run_frames(FRAMES);
    take_outcome(&expected);
    CHECK(expected.order.count == SCENE_POPULATION && !ingot_is_alive(world, crowd[0]));
    reopen_world(world_desc(CHUNK));
}

static void neither_pool_nor_fusion_nor_grain_changes_a_scene(void) {
    const struct {
        uint32_t flags;
        size_t grain;
    } ways[] = {{0, 64}, {INGOT_FUSE, 0}, {INGOT_FUSE, 100}, {INGOT_SERIAL, 0}};
    play_the_reference();
    for (size_t i = 0; i < COUNT_OF(ways); i++) {
        reopen_world(world_desc(CHUNK));
        build_scene(ways[i].flags, ways[i].grain);
        run_frames(FRAMES);
        CHECK(has_outcome(&expected));
    }
}

static void breed_and_die(void *user, const ingot_view *view) {
    (void)user;
    for (uint32_t row = 0; row < view->count; row++) {
        int32_t number = ((const int32_t *)view->columns[0])[row];
        if (number % 3 == 0) CHECK_OK(ingot_cmd_destroy(view->commands, view->entities[row]));
        if (number % 3 == 1)
            CHECK_OK(ingot_cmd_spawn(view->commands, VALUES({A, 0, I32(number / 3)}, {S, 0, I32(number % 2)}), NULL));
    }
}

static void long_runs_of_parallel_spawns_and_destroys_give_one_order(void) {
    for (int pooled = 0; pooled < 2; pooled++) {
        reopen_world(world_desc(256));
        if (!pooled) CHECK_OK(ingot_world_set_executor(world, NULL));
        CROWD(2000, {S, 0, NULL});
        ingot_query *query = QUERY({A, INGOT_WRITE});
        for (int round = 0; round < 6; round++) {
            size_t grain = pooled ? 64 : 0;
            CHECK_OK(
                ingot_each_async(JOB(.query = query, .fn = breed_and_die, .commands = buffer, .grain = grain), NULL));
            CHECK_OK(ingot_each_parallel(JOB(.query = query, .fn = increment_first_column, .grain = grain)));
            play();
        }
        if (!pooled) take_outcome(&expected);
    }
    CHECK(has_outcome(&expected));
}

static void compacting_reserving_capturing_and_failed_calls_change_no_order(void) {
    ingot_snapshot *snapshot;
    play_the_reference();
    snapshot = new_snapshot();
    CHECK_OK(ingot_reserve(world, VALUES({A, 0, NULL}, {E, 0, NULL}, {S, 0, I32(1)}), 500));
    CHECK_OK(ingot_reserve(world, VALUES({A, 0, NULL}, {E, 0, NULL}, {S, 0, I32(1)}, {LINK, 0, NULL}, {OWNED, 0, NULL}),
                           500));
    build_scene(0, 0);
    for (int frame = 0; frame < FRAMES; frame++) {
        REFUSED(ingot_spawn_many(world, VALUES({A, 0, NULL}, {E, 0, NULL}, {LINK, 0, NULL}, {S, 0, I32(1)}),
                                 HEAP_CAP / 16, NULL),
                INGOT_OUT_OF_MEMORY, "memory");
        run_frames(1);
        CHECK_OK(frame % 2 ? ingot_world_compact(world) : ingot_snapshot_capture(snapshot));
    }
    CHECK(has_outcome(&expected));
}

static void a_value_that_comes_back_takes_the_same_place_with_or_without_a_compaction(void) {
    for (int compact = 0; compact < 2; compact++) {
        reopen_world(world_desc(CHUNK));
        ingot_entity leaver = SPAWN({S, 0, I32(1)}), loner = SPAWN({B, 0, NULL});
        SPAWN({S, 0, I32(2)});
        SPAWN({A, 0, NULL});
        CHECK_OK(ingot_destroy_many(world, LIST(ingot_entity, leaver, loner)));
        if (compact) CHECK_OK(ingot_world_compact(world));
        SPAWN({S, 0, I32(3)});
        SPAWN({S, 0, I32(1)});
        SPAWN({B, 0, NULL});
        if (!compact) take_outcome(&expected);
    }
    CHECK(has_outcome(&expected));
}

static void the_handles_to_come_do_not_depend_on_the_order_of_destruction(void) {
    ingot_entity handles[2][150];
    for (int backwards = 0; backwards < 2; backwards++) {
        reopen_world(world_desc(CHUNK));
        CROWD(200, {B, 0, NULL});
        for (int i = 0; i < 200; i += 2) CHECK_OK(ingot_destroy(world, crowd[backwards ? 198 - i : i]));
        CHECK_OK(ingot_spawn_many(world, NULL, 0, 150, handles[backwards]));
    }
    CHECK(memcmp(handles[0], handles[1], sizeof handles[0]) == 0);
}

int main(int argc, char **argv) {
    RUN_ON_EVERY_POOL(neither_pool_nor_fusion_nor_grain_changes_a_scene);
    RUN_ON_EVERY_POOL(long_runs_of_parallel_spawns_and_destroys_give_one_order);
    RUN(compacting_reserving_capturing_and_failed_calls_change_no_order);
    RUN(a_value_that_comes_back_takes_the_same_place_with_or_without_a_compaction);
    RUN(the_handles_to_come_do_not_depend_on_the_order_of_destruction);
    return 0;
}
