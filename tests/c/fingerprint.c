/* ingot_world_fingerprint: equal for worlds that go on alike, and different for those that may not. */
#include "support/described.h"
#include "support/scene.h"

/* Builds a new world each way. The two must have one checksum. */
static bool same_fingerprint(void (*build)(bool way)) {
    uint64_t sums[2], prints[2];
    for (int way = 0; way < 2; way++) {
        reopen_world(world_desc(CHUNK));
        build(way);
        sums[way] = checksum(), prints[way] = fingerprint();
    }
    CHECK(sums[0] == sums[1]);
    return prints[0] == prints[1];
}

static void reorder_rows(bool way) {
    CROWD(10, {B, 0, NULL});
    if (way) CHECK_OK(ingot_add(world, crowd[3], TAG, NULL));
    if (way) CHECK_OK(ingot_remove(world, crowd[3], TAG));
}

static void reorder_shared_values(bool way) {
    CROWD(2, {B, 0, NULL});
    for (int i = 0; i < 2; i++) CHECK_OK(ingot_add(world, crowd[i ^ way], S, I32(i ^ way)));
}

static void reorder_free_slots(bool way) {
    CROWD(2, {B, 0, NULL});
    for (int i = 0; i < 2; i++) CHECK_OK(ingot_destroy(world, crowd[i ^ way]));
}

static void age_a_free_slot(bool way) {
    for (int i = 0; i <= way; i++) dead_entity();
}

static void use_up_a_slot(bool way) {
    if (way) dead_entity();
}

/* What the fingerprint stands for: the order of iteration, and the next handles. */
static void take_future(entity_list *future) {
    collect(new_query(0, NULL, 0), future);
    for (int i = 0; i < 4; i++) append(future, spawn(NULL, 0));
}

static void it_differs_exactly_where_the_order_or_the_next_handles_do(void) {
    void (*const builds[])(bool) = {reorder_rows, reorder_shared_values, reorder_free_slots, age_a_free_slot,
                                    use_up_a_slot};
    size_t differing = 0;
    for (size_t i = 0; i < COUNT_OF(builds); i++) {
        static entity_list futures[2];
        for (int way = 0; way < 2; way++) {
            reopen_world(world_desc(CHUNK));
            builds[i](way);
            take_future(&futures[way]);
        }
        CHECK(same_fingerprint(builds[i]) == same_lists(&futures[0], &futures[1]));
        differing += !same_lists(&futures[0], &futures[1]);
    }
    CHECK(differing >= 3);
}

static void it_covers_values_and_bits(void) {
    ingot_entity entity = SPAWN({A, 0, NULL}, {E, 0, NULL});
    uint64_t before = fingerprint();
    CHECK_OK(ingot_set(world, entity, A, I32(1)));
    CHECK(fingerprint() != before);
    CHECK_OK(ingot_set(world, entity, A, I32(0)));
    CHECK_OK(ingot_enable(world, entity, E, false));
    CHECK(fingerprint() != before);
    CHECK_OK(ingot_enable(world, entity, E, true));
    CHECK(fingerprint() == before);
}

static void register_in_another_order(bool way) {
    const char *const names[] = {"North", "East", "South", "West"};
    for (int i = 0; way && i < 4; i++) COMPONENT(.name = names[3 - i]);
    if (way) COMPONENT(.name = "Unused", .size = 4);
    CROWD(64, {B, 0, NULL});
    for (size_t i = 0; i < 64; i++) {
        for (int bit = 0; bit < 4; bit++) {
            if (i >> bit & 1) CHECK_OK(ingot_add(world, crowd[i], COMPONENT(.name = names[bit]), NULL));
        }
    }
}

/* Spawns an entity that holds the first letter of the component's name, so the order of events decides the handles. */
static void spawn_initial(void *name, const ingot_event *event) {
    CHECK_OK(ingot_cmd_spawn(event->commands, VALUES({A, 0, I32(*(const char *)name)}), NULL));
}

static void listen_after_registering_in_another_order(bool way) {
    static char names[4][8] = {"North", "East", "South", "West"};
    const uint32_t kinds[] = {INGOT_ON_ADD, INGOT_ON_REPLACE, INGOT_ON_SET, INGOT_ON_REMOVE};
    ingot_value values[4];
    for (int i = 0; way && i < 4; i++) COMPONENT(0, names[3 - i], 4);
    for (int i = 0; i < 4; i++) values[i] = (ingot_value){COMPONENT(0, names[i], 4), 0, &kinds[0]};
    for (int i = 0; i < 16; i++) listen_to(kinds[i / 4], values[i % 4].component, spawn_initial, names[i % 4]);
    ingot_entity entity = spawn(values, 4);
    CHECK_OK(ingot_edit(world, entity, values, 4, NULL, 0));
    CHECK_OK(ingot_destroy(world, entity));
    CHECK(ingot_entity_count(world) == 16);
}

static void use_memory_in_another_way(bool way) {
    if (way) CHECK_OK(ingot_reserve(world, VALUES({TAG, 0, NULL}, {S, 0, I32(9)}), 5000));
    if (way) visit(QUERY({A, INGOT_WRITE | INGOT_CHANGED}));
    CROWD(300, {S, 0, NULL});
    CHECK_OK(ingot_destroy_many(world, crowd + 20, 200));
    if (way) CHECK_OK(ingot_world_compact(world));
}

static void mispredict(bool way) {
    build_scene(0, 0);
    run_frames(2);
    if (way) {
        ingot_snapshot *snapshot = capture();
        CROWD(500, {COMPONENT(.name = "Mispredicted"), 0, NULL});
        run_frames(3);
        CHECK_OK(ingot_snapshot_restore(snapshot));
    }
    run_frames(2);
}

static void registration_memory_and_rollback_do_not_count(void) {
    CHECK(same_fingerprint(register_in_another_order));
    CHECK(same_fingerprint(listen_after_registering_in_another_order));
    CHECK(same_fingerprint(use_memory_in_another_way));
    CHECK(same_fingerprint(mispredict));
}

static void record_and_ask(void *user, const ingot_event *event) {
    CHECK_OK(ingot_cmd_spawn(event->commands, NULL, 0, NULL));
    REFUSED(ingot_world_fingerprint(world, user), INGOT_BUSY, "");
}

static void it_is_refused_while_the_world_is_about_to_change(void) {
    uint64_t sum = 7;
    CROWD(100, {B, 0, NULL});
    uint64_t before = fingerprint();
    CHECK_OK(ingot_each_async(JOB(.query = QUERY({A, INGOT_READ}), .fn = ignore_view), NULL));
    CHECK(fingerprint() == before);
    CHECK_OK(ingot_each_async(JOB(.query = QUERY({B, INGOT_WRITE}), .fn = ignore_view), NULL));
    REFUSED(ingot_world_fingerprint(world, &sum), INGOT_BUSY, "ingot_sync");
    CHECK_OK(ingot_sync(world));
    listen_to(INGOT_ON_SEND, TAG, record_and_ask, &sum);
    CHECK_OK(ingot_send(world, TAG, NULL));
    REFUSED(ingot_world_fingerprint(world, NULL), INGOT_INVALID_ARGUMENT, "NULL");
    CHECK(sum == 7);
}

int main(int argc, char **argv) {
    RUN(it_differs_exactly_where_the_order_or_the_next_handles_do);
    RUN(it_covers_values_and_bits);
    RUN_ON(THREE_THREADS, registration_memory_and_rollback_do_not_count);
    RUN_ON(RUNS_IN_WAIT, it_is_refused_while_the_world_is_about_to_change);
    return 0;
}
