/* Snapshots: a restored world cannot be told from one that never ran ahead, and only what differs is copied. */
#include "support/scene.h"

/* Changes that a rollback must leave no trace of. */
static void run_astray(int32_t salt) {
    ingot_query *all = QUERY({A, 0});
    run_frames(3);
    CHECK(visit(all) > 100);
    for (int i = 0; i < 100; i++)
        CHECK_OK(ingot_edit(world, seen.at[i], VALUES({S, 0, I32(salt + i % 9)}, {B, 0, NULL}), NULL, 0));
    CHECK_OK(ingot_bulk_add(all, TAG, NULL));
    CHECK_OK(ingot_add(world, INGOT_GLOBALS, B, I32(salt)));
    CHECK_OK(ingot_spawn_many(world, VALUES({OWNED, 0, NULL}), 5000, NULL));
    if (salt % 2) CHECK_OK(ingot_bulk_destroy(new_query(0, NULL, 0)));
    if (salt % 4 < 2) CHECK_OK(ingot_world_compact(world));
}

static void a_restored_world_goes_on_as_one_that_never_ran_ahead(void) {
    static outcome at_capture, later;
    build_scene(0, CHUNK);
    run_frames(4);
    take_outcome(&at_capture);
    run_frames(7);
    take_outcome(&later);

    reopen_world(world_desc(CHUNK));
    build_scene(0, CHUNK);
    run_frames(4);
    ingot_snapshot *snapshot = capture();
    for (int32_t salt = 0; salt < 4; salt++) {
        run_astray(salt);
        CHECK_OK(ingot_snapshot_restore(snapshot));
        CHECK_OK(ingot_world_validate(world));
        CHECK(has_outcome(&at_capture));
        run_frames(7);
        CHECK(has_outcome(&later));
    }
}

static void a_restore_revives_old_handles_and_gives_new_ones_out_again(void) {
    ingot_entity old = SPAWN({A, 0, I32(1)}, {E, INGOT_START_DISABLED, NULL}), first[100], second[100];
    ingot_snapshot *snapshot = capture();
    CHECK_OK(ingot_destroy(world, old));
    CHECK_OK(ingot_spawn_many(world, NULL, 0, 100, first));
    CHECK_OK(ingot_snapshot_restore(snapshot));
    CHECK(value_of(old, A) == 1 && !ingot_is_enabled(world, old, E) && ingot_entity_count(world) == 1);
    CHECK(!ingot_is_alive(world, first[0]) && !ingot_is_alive(world, first[99]));
    CHECK_OK(ingot_destroy(world, old));
    CHECK_OK(ingot_spawn_many(world, NULL, 0, 100, second));
    CHECK(memcmp(first, second, sizeof first) == 0);
}

static void snapshots_may_be_restored_in_any_order(void) {
    static outcome outcomes[8];
    ingot_snapshot *ring[8];
    build_scene(INGOT_FUSE, 0);
    for (int i = 0; i < 8; i++) ring[i] = new_snapshot();
    for (int step = 0; step < 40; step++) {
        run_frames(1);
        CHECK_OK(ingot_snapshot_capture(ring[step % 8]));
        take_outcome(&outcomes[step % 8]);
        if (step < 8) continue;
        int other = step * step % 7;
        CHECK_OK(ingot_snapshot_restore(ring[other]));
        CHECK(has_outcome(&outcomes[other]));
    }
}

static void components_queries_filters_systems_and_listeners_stay_and_no_listener_runs(void) {
    size_t events = 0, rows = 0;
    CROWD(100, {S, 0, I32(1)});
    ingot_snapshot *snapshot = capture();
    ingot_component late = COMPONENT(.name = "Late", .size = 4);
    CHECK_OK(ingot_bulk_destroy(QUERY({A, 0})));
    CHECK_OK(ingot_world_compact(world));
    SPAWN({A, 0, NULL}, {late, 0, NULL}, {S, 0, I32(2)});
    ingot_query *query = QUERY({A, INGOT_READ}, {S, 0});
    CHECK_OK(ingot_query_filter(query, S, I32(1)));
    ADD_SYSTEM(.name = "count", .query = query, .fn = count_rows, .user = &rows);
    listen_to(INGOT_ON_ADD, A, count_events, &events);
    listen_to(INGOT_ON_REMOVE, A, count_events, &events);

    CHECK_OK(ingot_snapshot_restore(snapshot));
    CHECK(events == 0 && ingot_component_find(world, "Late") == late && count_of(QUERY({late, 0})) == 0);
    SPAWN({A, 0, NULL}, {late, 0, NULL}, {S, 0, I32(2)});
    run_frames(1);
    CHECK(events == 1 && rows == 100);
}

static void a_snapshot_owns_its_values_until_it_is_freed(void) {
    ingot_component mesh = register_owned("Mesh", INGOT_SHARED, owned_hooks);
    CROWD(100, {OWNED, 0, NULL}, {mesh, 0, NULL});
    ingot_snapshot *snapshot = capture();
    ingot_query *all = QUERY({A, 0});
    for (int round = 0; round < 2; round++) {
        CHECK_OK(ingot_bulk_destroy(all));
        CHECK_OK(ingot_world_compact(world));
        CHECK(distinct_values(mesh) == 0 && ledger.live == 101);
        CHECK_OK(ingot_snapshot_restore(snapshot));
        CHECK(distinct_values(mesh) == 1 && owned_number(ingot_get(world, crowd[99], mesh)) == OWNED_DEFAULT);
    }
    ingot_snapshot_free(snapshot);
    CHECK(ledger.live == 101);
    CHECK_OK(ingot_bulk_destroy(all));
    CHECK(ledger.live == 0);
}

static void a_component_that_cannot_be_copied_is_refused_by_name_while_an_entity_has_it(void) {
    ingot_hooks hooks = owned_hooks;
    hooks.copy = NULL;
    ingot_component unique = register_owned("Unique", 0, hooks);
    CROWD(100, {OWNED, 0, NULL});
    ingot_snapshot *snapshot = capture();
    uint64_t captured = checksum();
    CHECK_OK(ingot_set(world, crowd[0], A, I32(-1)));
    CHECK_OK(ingot_add(world, crowd[50], unique, NULL));
    REFUSED_WHOLE(ingot_snapshot_capture(snapshot), INGOT_NOT_COPYABLE, "Unique");
    CHECK_OK(ingot_snapshot_restore(snapshot));
    CHECK(checksum() == captured);
    CHECK_OK(ingot_snapshot_capture(snapshot));
}

static void restoring_is_refused_before_a_capture_and_while_commands_wait(void) {
    ingot_entity entity = SPAWN({A, 0, NULL});
    ingot_snapshot *snapshot = new_snapshot();
    REFUSED_WHOLE(ingot_snapshot_restore(snapshot), INGOT_INVALID_ARGUMENT, "captur");
    CHECK_OK(ingot_cmd_destroy(buffer, entity));
    CHECK_OK(ingot_snapshot_capture(snapshot));
    REFUSED_WHOLE(ingot_snapshot_restore(snapshot), INGOT_BUSY, "commands");
    CHECK_OK(ingot_commands_playback(buffer, NULL));
    CHECK_OK(ingot_snapshot_restore(snapshot));
    CHECK(ingot_is_alive(world, entity));
}

static size_t copies_made_by(ingot_status (*call)(ingot_snapshot *), ingot_snapshot *snapshot) {
    size_t before = ledger.copies;
    CHECK_OK(call(snapshot));
    return ledger.copies - before;
}

static void touch(ingot_entity entity) { ((owned *)ingot_get_mut(world, entity, OWNED))->number++; }

static void only_columns_that_differ_are_copied(void) {
    CROWD(16 * CHUNK, {OWNED, 0, NULL}, {E, 0, NULL});
    ingot_snapshot *snapshot = new_snapshot();
    CHECK(copies_made_by(ingot_snapshot_capture, snapshot) == 16 * CHUNK);
    ingot_status (*const calls[])(ingot_snapshot *) = {ingot_snapshot_capture, ingot_snapshot_restore};
    for (int round = 0; round < 4; round++) {
        CHECK(copies_made_by(calls[round % 2], snapshot) == 0);
        CHECK_OK(ingot_each(QUERY({A, INGOT_WRITE}, {OWNED, INGOT_READ}), increment_first_column, NULL));
        CHECK_OK(ingot_bulk_enable(QUERY({A, 0}), E, round % 2));
        CHECK(copies_made_by(calls[round % 2], snapshot) == 0);
        touch(crowd[100]);
        touch(crowd[900]);
        CHECK(copies_made_by(calls[round % 2], snapshot) == 2 * CHUNK);
    }
    CHECK(owned_number(ingot_get(world, crowd[100], OWNED)) == OWNED_DEFAULT + 2);
}

static void a_ring_of_eight_copies_only_what_changed_in_eight_frames(void) {
    ingot_snapshot *ring[8];
    CROWD(32 * CHUNK, {OWNED, 0, NULL});
    for (int i = 0; i < 8; i++) ring[i] = capture();
    for (size_t frame = 0; frame < 24; frame++) {
        touch(crowd[frame * CHUNK]);
        CHECK(copies_made_by(ingot_snapshot_capture, ring[frame % 8]) == (frame < 8 ? frame + 1 : 8) * CHUNK);
    }
    CHECK(copies_made_by(ingot_snapshot_restore, ring[4]) == 3 * CHUNK);
    CHECK(copies_made_by(ingot_snapshot_capture, ring[5]) == CHUNK);
}

/* Both branches write once, so a version that a restore turned back would make them look alike. */
static void two_futures_of_one_capture_are_told_apart(void) {
    ingot_entity entity = SPAWN({A, 0, NULL}, {E, 0, NULL});
    ingot_snapshot *root = capture(), *futures[2];
    for (int i = 0; i < 2; i++) {
        CHECK_OK(ingot_snapshot_restore(root));
        CHECK_OK(ingot_set(world, entity, A, I32(i + 1)));
        futures[i] = capture();
    }
    for (int i = 0; i < 4; i++) {
        CHECK_OK(ingot_snapshot_restore(futures[i % 2]));
        CHECK(value_of(entity, A) == i % 2 + 1);
    }
}

static void a_write_through_a_pointer_is_captured_each_time(void) {
    ingot_entity entity = SPAWN({A, 0, NULL});
    ingot_snapshot *snapshot = capture();
    for (int32_t number = 1; number < 4; number++) {
        *(int32_t *)ingot_get_mut(world, entity, A) = number;
        CHECK_OK(ingot_snapshot_capture(snapshot));
        *(int32_t *)ingot_get_mut(world, entity, A) = -1;
        CHECK_OK(ingot_snapshot_restore(snapshot));
        CHECK(value_of(entity, A) == number);
    }
}

int main(int argc, char **argv) {
    RUN_ON(THREE_THREADS, a_restored_world_goes_on_as_one_that_never_ran_ahead);
    RUN(a_restore_revives_old_handles_and_gives_new_ones_out_again);
    RUN(snapshots_may_be_restored_in_any_order);
    RUN(components_queries_filters_systems_and_listeners_stay_and_no_listener_runs);
    RUN(a_snapshot_owns_its_values_until_it_is_freed);
    RUN(a_component_that_cannot_be_copied_is_refused_by_name_while_an_entity_has_it);
    RUN(restoring_is_refused_before_a_capture_and_while_commands_wait);
    RUN(only_columns_that_differ_are_copied);
    RUN(a_ring_of_eight_copies_only_what_changed_in_eight_frames);
    RUN(two_futures_of_one_capture_are_told_apart);
    RUN(a_write_through_a_pointer_is_captured_each_time);
    return 0;
}
