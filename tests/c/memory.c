/* How much memory a world takes, and when it takes none. */
#include "support/scene.h"

static void an_empty_world_takes_at_most_16_kib(void) {
    close_world();
    ingot_world_desc desc = world_desc(0);
    CHECK_OK(ingot_world_new(&desc, &world));
    CHECK(heap.bytes > 0 && heap.bytes <= 16 * KIB);
}

static size_t bytes_with_one_entity_for_each_of(int32_t values) {
    reopen_world(world_desc(0));
    for (int32_t i = 0; i < values; i++) SPAWN({A, 0, NULL}, {LINK, 0, NULL}, {S, 0, &i});
    CHECK(distinct_values(S) == (size_t)values);
    return heap.bytes;
}

static void a_shared_value_for_each_entity_is_cheap_however_many_there_are(void) {
    CHECK(bytes_with_one_entity_for_each_of(500) <= 512 * KIB);
    CHECK(bytes_with_one_entity_for_each_of(100000) <= 200 * 512 * KIB);
}

static void a_tag_takes_no_space(void) {
    size_t bytes[2];
    for (size_t tagged = 0; tagged < 2; tagged++) {
        reopen_world(world_desc(0));
        CHECK_OK(ingot_spawn_many(world, (ingot_value[]){{A, 0, NULL}, {TAG, 0, NULL}}, 1 + tagged, 200000, NULL));
        bytes[tagged] = heap.bytes;
    }
    CHECK(bytes[1] < bytes[0] + 200000 / 16);
}

static void spawning_what_was_reserved_allocates_nothing(void) {
    const size_t counts[] = {1, 63, 1000, 20000};
    const ingot_value values[] = {{A, 0, NULL}, {E, 0, NULL}, {OWNED, 0, NULL}, {S, 0, I32(3)}};
    for (size_t i = 0; i < 8 * COUNT_OF(counts); i++) {
        size_t count = counts[i / 8], value_count = 3 + i % 2;
        bool one_by_one = i & 2;
        reopen_world(world_desc(i & 4 ? 0 : CHUNK));
        for (int round = 0; round < 2; round++) {
            uint64_t before = checksum();
            CHECK_OK(ingot_reserve(world, values, value_count, count));
            CHECK(checksum() == before);
            size_t calls = heap.calls;
            for (size_t n = 0; one_by_one && n < count; n++) spawn(values, value_count);
            if (!one_by_one) CHECK_OK(ingot_spawn_many(world, values, value_count, count, NULL));
            CHECK(heap.calls == calls);
        }
    }
}

static void a_reservation_holds_whatever_brings_the_first_rows(void) {
    for (int way = 0; way < 8; way++) {
        reopen_world(world_desc(way & 4 ? 0 : CHUNK));
        const ingot_value values[] = {{A, 0, NULL}, {E, 0, NULL}};
        ingot_entity first = spawn(values, 2);
        ingot_snapshot *one_row = capture();
        ingot_query *lacking = QUERY({A, 0}, {E, INGOT_ABSENT});
        CHECK_OK(ingot_remove(world, first, E));
        CHECK_OK(ingot_world_compact(world));
        CHECK_OK(ingot_reserve(world, values, 2, 1000));
        if (way % 4 == 0) CHECK_OK(ingot_snapshot_restore(one_row));
        if (way % 4 == 1) CHECK_OK(ingot_bulk_add(lacking, E, NULL));
        if (way % 4 == 2) CHECK_OK(ingot_add(world, first, E, NULL));
        if (way % 4 == 3) CHECK_OK(ingot_cmd_bulk_add(buffer, lacking, E, NULL));
        CHECK(play() == 0 && ingot_has(world, first, E));
        size_t calls = heap.calls;
        for (int i = 0; i < 900; i++) spawn(values, 2);
        CHECK(heap.calls == calls);
    }
}

static void two_reservations_that_share_a_component_both_hold(void) {
    const ingot_value kinds[2][2] = {{{A, 0, NULL}, {B, 0, NULL}}, {{A, 0, NULL}, {E, 0, NULL}}};
    for (int i = 0; i < 2; i++) CHECK_OK(ingot_reserve(world, kinds[i], 2, 5000));
    size_t calls = heap.calls;
    for (int i = 0; i < 2; i++) CHECK_OK(ingot_spawn_many(world, kinds[i], 2, 5000, NULL));
    CHECK(heap.calls == calls);
}

static void compacting_gives_memory_back_and_old_queries_go_on_working(void) {
    ingot_component tags[8];
    for (int i = 0; i < 8; i++) tags[i] = COMPONENT(.name = (char[]){'T', (char)('0' + i), 0});
    ingot_component bulky = COMPONENT(.name = "Bulky", .size = 1024);
    ingot_query *all = QUERY({A, INGOT_READ}), *doomed = QUERY({bulky, 0});
    ingot_entity survivor = SPAWN({A, 0, I32(1)});
    size_t before = heap.bytes;
    for (int round = 0; round < 2; round++) {
        for (int set = 0; set < 256; set++) {
            ingot_value values[10] = {{A, 0, NULL}, {bulky, 0, NULL}};
            size_t count = 2;
            for (int i = 0; i < 8; i++) {
                if (set >> i & 1) values[count++] = (ingot_value){tags[i], 0, NULL};
            }
            CHECK_OK(ingot_spawn_many(world, values, count, 8, NULL));
        }
        CHECK_OK(ingot_reserve(world, VALUES({bulky, 0, NULL}), 2000));
        CHECK(visit(all) == 2049 && heap.bytes > 4 * MIB);
        CHECK_OK(ingot_bulk_destroy(doomed));
        CHECK_OK(ingot_world_compact(world));
        /* The slots of the dead stay, for their generations. */
        CHECK(heap.bytes < before + 128 * KIB && visit(all) == 1 && value_of(survivor, A) == 1);
    }
}

static void compacting_gives_memory_back_where_a_few_scattered_entities_survive(void) {
    ingot_component bulky = COMPONENT(.name = "Bulky", .size = 1024);
    for (int32_t group = 0; group < 64; group++) {
        CROWD(4 * CHUNK, {bulky, 0, NULL}, {S, 0, &group}, {E, 0, NULL});
        disable_every(4 * CHUNK, 1);
    }
    size_t full = heap.bytes;
    CHECK_OK(ingot_bulk_destroy(QUERY({E, 0})));
    CHECK_OK(ingot_world_compact(world));
    CHECK(ingot_entity_count(world) == 64 && heap.bytes < full / 8);
}

static void a_steady_frame_with_commands_and_events_does_not_call_the_allocator(void) {
    for (int fused = 0; fused < 2; fused++) {
        reopen_world(world_desc(fused ? 0 : CHUNK));
        build_scene(fused ? INGOT_FUSE : 0, CHUNK);
        run_frames(4 * SCENE_LIFETIME);
        size_t calls = heap.calls;
        run_frames(8 * SCENE_LIFETIME);
        CHECK(heap.calls == calls);
    }
}

static void equip_rows(void *user, const ingot_view *view) {
    (void)user;
    for (uint32_t row = 0; row < view->count; row++)
        CHECK_OK(ingot_cmd_add(view->commands, view->entities[row], OWNED, NULL));
}

static void steady_jobs_buffers_filters_and_bulk_calls_do_not_call_the_allocator(void) {
    size_t calls = 0, events = 0;
    CROWD(1000, {S, 0, NULL}, {E, 0, NULL});
    disable_every(3, 1000);
    ingot_query *some = new_query(INGOT_INDEXED, TERMS({A, INGOT_WRITE}, {E, 0}, {S, 0})), *born = QUERY({OWNED, 0});
    listen_to(INGOT_ON_REMOVE, B, count_events, &events);
    for (int frame = 0; frame < 30; frame++) {
        if (frame == 10) calls = heap.calls;
        CHECK_OK(ingot_each_async(JOB(.name = "equip", .query = some, .fn = equip_rows, .commands = buffer), NULL));
        CHECK_OK(ingot_sync(world));
        CHECK_OK(ingot_cmd_bulk_remove(buffer, born, OWNED));
        play();
        CHECK_OK(ingot_bulk_add(some, B, NULL));
        CHECK_OK(ingot_bulk_remove(some, B));
        CHECK_OK(ingot_bulk_set(some, S, I32(frame + 2)));
        CHECK_OK(ingot_query_filter(some, S, I32(frame + 2)));
        CHECK_OK(ingot_spawn_many(world, VALUES({OWNED, 0, NULL}), 300, NULL));
        CHECK_OK(ingot_bulk_destroy(born));
    }
    CHECK(heap.calls == calls && events == 30 * 666);
}

static void steady_rollback_does_not_call_the_allocator(void) {
    for (int length = 1; length <= 8; length += 7) {
        ingot_snapshot *ring[8];
        size_t calls = 0;
        reopen_world(world_desc(CHUNK));
        build_scene(0, 0);
        for (int i = 0; i < length; i++) ring[i] = capture();
        for (int frame = 0; frame < 160; frame++) {
            if (frame == 120) calls = heap.calls;
            run_frames(1);
            CHECK_OK(ingot_snapshot_capture(ring[frame % length]));
            if (frame % 4 != 3) continue;
            run_frames(1);
            CHECK_OK(ingot_snapshot_restore(ring[(frame - 2) % length]));
        }
        CHECK(heap.calls == calls);
    }
}

static void making_and_freeing_things_leaves_memory_flat(void) {
    size_t bytes = 0;
    CROWD(100, {S, 0, NULL});
    for (int32_t round = 0; round < 2000; round++) {
        if (round == 1000) bytes = heap.bytes;
        ingot_query *query = QUERY({S, 0});
        ingot_commands *commands = new_buffer();
        CHECK_OK(ingot_query_filter(query, S, &round));
        CHECK_OK(ingot_cmd_bulk_add(commands, query, S, I32(round + 1)));
        CHECK_OK(ingot_commands_playback(commands, NULL));
        CHECK_OK(ingot_commands_free(commands));
        ingot_system system = ADD_SYSTEM(.name = "brief", .query = query, .fn = ignore_view);
        run_frames(1);
        CHECK_OK(ingot_system_remove(world, system));
        CHECK_OK(ingot_unlisten(world, listen_to(INGOT_ON_ADD, A, count_events, NULL)));
        ingot_snapshot_free(capture());
        ingot_query_free(query);
    }
    CHECK(heap.bytes <= bytes && value_of(crowd[0], S) == 2000);
}

static void a_reservation_that_was_used_up_keeps_nothing(void) {
    size_t bytes = 0;
    for (int32_t round = 0; round < 100; round++) {
        if (round == 10) bytes = heap.bytes;
        CHECK_OK(ingot_reserve(world, VALUES({A, 0, NULL}, {S, 0, &round}), 1000));
        CROWD(1000, {S, 0, &round});
        CHECK_OK(ingot_destroy_many(world, crowd, 1000));
    }
    CHECK(heap.bytes <= bytes);
}

static void a_snapshot_takes_memory_for_the_entities_and_not_for_their_limit(void) {
    ingot_world_desc desc = world_desc(0);
    desc.max_entities = 1000000;
    reopen_world(desc);
    SPAWN({A, 0, NULL});
    size_t before = heap.bytes;
    capture();
    CHECK(heap.bytes - before < 64 * KIB);
}

int main(int argc, char **argv) {
    RUN(an_empty_world_takes_at_most_16_kib);
    RUN(a_shared_value_for_each_entity_is_cheap_however_many_there_are);
    RUN(a_tag_takes_no_space);
    RUN(spawning_what_was_reserved_allocates_nothing);
    RUN(a_reservation_holds_whatever_brings_the_first_rows);
    RUN(two_reservations_that_share_a_component_both_hold);
    RUN(compacting_gives_memory_back_and_old_queries_go_on_working);
    RUN(compacting_gives_memory_back_where_a_few_scattered_entities_survive);
    RUN_ON_EVERY_POOL(a_steady_frame_with_commands_and_events_does_not_call_the_allocator);
    RUN_ON_EVERY_POOL(steady_jobs_buffers_filters_and_bulk_calls_do_not_call_the_allocator);
    RUN(steady_rollback_does_not_call_the_allocator);
    RUN(making_and_freeing_things_leaves_memory_flat);
    RUN(a_reservation_that_was_used_up_keeps_nothing);
    RUN(a_snapshot_takes_memory_for_the_entities_and_not_for_their_limit);
    return 0;
}
