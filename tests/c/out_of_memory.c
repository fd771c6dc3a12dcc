/* What each kind of call leaves when memory runs out, and how the work goes on afterwards. */
#include "support/scene.h"

#define BIG_SIZE MIB

static ingot_component BIG;
static const unsigned char *big_value;

/* No pool has a block of BIG to spare, so a call that stores one must allocate. */
static void register_big(void) {
    static unsigned char value[BIG_SIZE];
    big_value = value;
    BIG = COMPONENT(.name = "Big", .size = BIG_SIZE);
}

static void allow_only(size_t bytes) { heap.cap = heap.bytes + bytes; }

static void allow_all(void) { heap.cap = HEAP_CAP; }

static void a_world_that_cannot_be_made_is_reported_and_leaks_nothing(void) {
    close_world();
    ingot_world_desc desc = world_desc(0);
    desc.max_entities = 1000;
    for (heap.cap = 0; ingot_world_new(&desc, &world) != INGOT_OK; heap.cap += 64) {
        CHECK_HEARD(INGOT_OUT_OF_MEMORY, "ingot_world_new");
        CHECK(!world && heap.bytes == 0);
    }
    allow_all();
}

static void a_change_that_runs_out_changes_nothing_and_no_listener_hears_of_it(void) {
    static outcome before;
    size_t events = 0;
    ingot_entity out[3] = {0};
    owned value;
    register_big();
    owned_init(&value, 1);
    CROWD(3, {B, 0, NULL});
    CROWD(3, {B, 0, NULL}, {TAG, 0, NULL});
    ingot_query *all = QUERY({A, 0});
    listen_to(INGOT_ON_REMOVE, B, count_events, &events);
    listen_to(INGOT_ON_ADD, BIG, count_events, &events);
    take_outcome(&before);
    allow_only(BIG_SIZE / 2);
    REFUSED(ingot_spawn(world, VALUES({OWNED, INGOT_MOVE, &value}, {BIG, 0, NULL}, {S, 0, NULL}), out),
            INGOT_OUT_OF_MEMORY, "memory");
    REFUSED(ingot_add(world, crowd[0], BIG, NULL), INGOT_OUT_OF_MEMORY, "memory");
    REFUSED(ingot_edit(world, crowd[0], VALUES({A, 0, I32(9)}, {BIG, 0, NULL}), IDS(B)), INGOT_OUT_OF_MEMORY, "memory");
    REFUSED(ingot_cmd_add(buffer, crowd[0], BIG, big_value), INGOT_OUT_OF_MEMORY, "memory");
    allow_only(5 * BIG_SIZE);
    REFUSED(ingot_bulk_add(all, BIG, NULL), INGOT_OUT_OF_MEMORY, "memory");
    REFUSED(ingot_spawn_many(world, VALUES({BIG, 0, NULL}), 6, NULL), INGOT_OUT_OF_MEMORY, "memory");
    REFUSED(ingot_instantiate(world, crowd[0], VALUES({BIG, 0, NULL}), 6, NULL), INGOT_OUT_OF_MEMORY, "memory");
    REFUSED(ingot_reserve(world, VALUES({BIG, 0, NULL}), 6), INGOT_OUT_OF_MEMORY, "memory");
    allow_all();
    CHECK(play() == 0 && has_outcome(&before) && events == 0 && out[0] == 0 && distinct_values(S) == 0);
    owned_drop(&value);
    CHECK_OK(ingot_bulk_add(all, BIG, NULL));
    CHECK(events == 6);
}

static void playback_keeps_the_rest_and_goes_on_from_there(void) {
    size_t events = 0;
    ingot_entity first, second;
    register_big();
    listen_to(INGOT_ON_SEND, TAG, count_events, &events);
    CHECK_OK(ingot_cmd_spawn(buffer, VALUES({A, 0, NULL}), &first));
    CHECK_OK(ingot_cmd_send(buffer, TAG, NULL));
    CHECK_OK(
        ingot_cmd_spawn(buffer, VALUES({BIG, 0, NULL}, {OWNED, 0, NULL}, {LINK, 0, &(linked){0, first}}), &second));
    CHECK_OK(ingot_cmd_add(buffer, first, LINK, &(linked){0, second}));
    allow_only(BIG_SIZE / 2);
    for (int attempt = 0; attempt < 2; attempt++) {
        REFUSED(ingot_commands_playback(buffer, NULL), INGOT_OUT_OF_MEMORY, "memory");
        CHECK(ingot_entity_count(world) == 1 && events == 1);
    }
    allow_all();
    size_t skipped = 9;
    CHECK_OK(ingot_commands_playback(buffer, &skipped));
    first = ingot_commands_resolve(buffer, first);
    second = ingot_commands_resolve(buffer, second);
    CHECK(skipped == 0 && events == 1 && ingot_entity_count(world) == 2);
    CHECK(target_of(first, LINK) == second && target_of(second, LINK) == first);
}

static void tag_all_and_give_one_a_big_value(void *value, const ingot_view *view) {
    for (uint32_t row = 0; row < view->count; row++) {
        ingot_entity entity = view->entities[row];
        ingot_status status = ingot_cmd_edit(view->commands, entity, VALUES({TAG, 0, NULL}, {OWNED, 0, NULL}), NULL, 0);
        CHECK(status == INGOT_OK || status == INGOT_OUT_OF_MEMORY);
        if (entity != crowd[100]) continue;
        CHECK_STATUS(ingot_cmd_add(view->commands, entity, BIG, value), value ? INGOT_OUT_OF_MEMORY : INGOT_OK);
    }
}

static void a_lane_that_runs_out_drops_all_commands_of_its_job_and_no_others(void) {
    register_big();
    CROWD(300, {E, 0, NULL});
    CHECK_OK(ingot_cmd_add(buffer, crowd[0], B, NULL));
    allow_only(BIG_SIZE - 1);
    CHECK_OK(ingot_each_parallel(JOB(.query = QUERY({A, 0}), .fn = tag_all_and_give_one_a_big_value,
                                     .user = (void *)big_value, .commands = buffer, .grain = CHUNK)));
    allow_all();
    CHECK(heard.count > 0 && heard.status == INGOT_OUT_OF_MEMORY);
    heard.count = 0;
    CHECK_OK(ingot_cmd_add(buffer, crowd[1], B, NULL));
    REFUSED(ingot_commands_playback(buffer, NULL), INGOT_OUT_OF_MEMORY, "memory");
    play();
    CHECK(count_of(QUERY({TAG, 0})) == 0 && count_of(QUERY({B, 0})) == 2 && ledger.live == 0);
}

/* The lane has room, but INGOT_NAME is made at its first use, and there is no memory for that. */
static void tag_and_name_without_memory(void *way, const ingot_view *view) {
    ingot_commands *lane = view->commands;
    ingot_entity entity = view->entities[0];
    const ingot_component name = INGOT_NAME;
    CHECK_OK(ingot_cmd_add(lane, entity, TAG, NULL));
    allow_only(0);
    ingot_status status;
    switch (*(int *)way) {
    case 0: status = ingot_cmd_add(lane, entity, name, NULL); break;
    case 1: status = ingot_cmd_set(lane, entity, name, NULL); break;
    case 2: status = ingot_cmd_remove(lane, entity, name); break;
    case 3: status = ingot_cmd_edit(lane, entity, NULL, 0, &name, 1); break;
    case 4: status = ingot_cmd_splice(lane, entity, name, 0, 0, "a", 1); break;
    default: status = ingot_cmd_spawn(lane, VALUES({name, 0, NULL}), NULL);
    }
    allow_all();
    CHECK_STATUS(status, INGOT_OUT_OF_MEMORY);
}

static void a_job_that_cannot_make_a_built_in_component_drops_all_of_its_commands(void) {
    SPAWN({A, 0, NULL});
    ingot_query *all = QUERY({A, 0}), *tagged = QUERY({TAG, 0});
    for (int way = 0; way < 6; way++) {
        CHECK_OK(
            ingot_each_parallel(JOB(.query = all, .fn = tag_and_name_without_memory, .user = &way, .commands = buffer)));
        CHECK_HEARD(INGOT_OUT_OF_MEMORY, "memory");
        REFUSED(ingot_commands_playback(buffer, NULL), INGOT_OUT_OF_MEMORY, "dropped");
        play();
        CHECK(count_of(tagged) == 0);
    }
}

static void tag_and_give_up(void *user, const ingot_view *view) {
    (void)user;
    CHECK_OK(ingot_cmd_add(view->commands, view->entities[0], TAG, NULL));
    if (view->entities[0] == crowd[0]) CHECK_OK(ingot_cmd_out_of_memory(view->commands));
}

static void a_callback_that_runs_out_has_the_commands_of_its_job_dropped_and_no_others(void) {
    CROWD(300, {E, 0, NULL});
    CHECK_OK(ingot_cmd_add(buffer, crowd[0], B, NULL));
    CHECK_OK(ingot_cmd_out_of_memory(buffer));
    CHECK_OK(
        ingot_each_parallel(JOB(.query = QUERY({A, 0}), .fn = tag_and_give_up, .commands = buffer, .grain = CHUNK)));
    REFUSED(ingot_commands_playback(buffer, NULL), INGOT_OUT_OF_MEMORY, "dropped");
    play();
    CHECK(count_of(QUERY({TAG, 0})) == 0 && count_of(QUERY({B, 0})) == 1);
}

static void record_a_big_spawn(void *user, const ingot_event *event) {
    (void)user;
    CHECK_OK(ingot_cmd_spawn(event->commands, VALUES({BIG, 0, NULL}), NULL));
}

static void a_call_succeeds_although_its_listeners_commands_must_wait(void) {
    register_big();
    listen_to(INGOT_ON_ADD, A, record_a_big_spawn, NULL);
    ingot_query *big = QUERY({BIG, 0});
    allow_only(BIG_SIZE / 2);
    ingot_entity entity = SPAWN({A, 0, NULL});
    CHECK_HEARD(INGOT_OUT_OF_MEMORY, "memory");
    allow_all();
    CHECK_OK(ingot_set(world, entity, A, I32(1)));
    CHECK(count_of(big) == 0);
    CHECK_OK(ingot_add(world, entity, B, NULL));
    CHECK(count_of(big) == 1);
}

static void a_frame_stops_where_it_is_and_the_next_first_plays_what_was_left(void) {
    size_t early = 0, late = 0;
    register_big();
    CROWD(200, {E, 0, NULL});
    ADD_SYSTEM(.name = "early", .group = INGOT_PRE_UPDATE, .query = QUERY({TAG, 0}), .fn = count_rows, .user = &early);
    ADD_SYSTEM(.name = "record", .query = QUERY({A, 0}, {TAG, INGOT_NONE}), .fn = tag_all_and_give_one_a_big_value);
    ADD_SYSTEM(.name = "late", .group = INGOT_POST_UPDATE, .query = QUERY({A, 0}), .fn = count_rows, .user = &late);
    allow_only(BIG_SIZE - 1);
    REFUSED(ingot_update(world, 0), INGOT_OUT_OF_MEMORY, "memory");
    CHECK(late == 0 && count_of(QUERY({TAG, 0})) == 101);
    allow_all();
    run_frames(1);
    CHECK(early == 200 && late == 200 && ingot_has(world, crowd[100], BIG));
}

static void a_capture_or_restore_that_runs_out_leaves_the_world_and_the_snapshot(void) {
    static outcome small, large;
    register_big();
    CROWD(200, {OWNED, 0, NULL}, {S, 0, NULL});
    take_outcome(&small);
    ingot_snapshot *of_small = capture();
    CHECK_OK(ingot_bulk_set(QUERY({A, 0}), A, I32(-1)));
    CHECK_OK(ingot_add(world, crowd[150], BIG, NULL));
    take_outcome(&large);
    ingot_snapshot *of_large = capture();

    allow_only(BIG_SIZE / 2);
    REFUSED(ingot_snapshot_capture(of_small), INGOT_OUT_OF_MEMORY, "memory");
    allow_all();
    CHECK(has_outcome(&large));
    CHECK_OK(ingot_snapshot_restore(of_small));
    CHECK_OK(ingot_world_compact(world));

    allow_only(BIG_SIZE / 2);
    REFUSED(ingot_snapshot_restore(of_large), INGOT_OUT_OF_MEMORY, "memory");
    allow_all();
    CHECK(has_outcome(&small));
    CHECK_OK(ingot_snapshot_restore(of_large));
    CHECK(has_outcome(&large));
}

static void a_reservation_that_loses_its_room_keeps_its_archetype(void) {
    register_big();
    const ingot_value values[] = {{BIG, 0, NULL}, {S, 0, I32(1)}};
    CHECK_OK(ingot_reserve(world, values, COUNT_OF(values), 2));
    spawn(values, COUNT_OF(values));
    ingot_query *squad = QUERY({S, 0});

    /* The chunk moves whole, and there is no memory for another to hold the row that is still promised. */
    allow_only(BIG_SIZE / 2);
    CHECK_OK(ingot_bulk_add(squad, TAG, NULL));
    allow_all();

    /* A large spare chunk puts the idle over their budget, so that empty archetypes go. */
    CROWD(4, {BIG, 0, NULL});
    CHECK_OK(ingot_destroy_many(world, crowd, 4));
    for (int frame = 0; frame < 100; frame++) CHECK_OK(ingot_update(world, 1));
    CHECK_OK(ingot_world_validate(world));
    CHECK(value_of(spawn(values, COUNT_OF(values)), S) == 1 && count_of(squad) == 2);
}

int main(int argc, char **argv) {
    RUN(a_world_that_cannot_be_made_is_reported_and_leaks_nothing);
    RUN(a_change_that_runs_out_changes_nothing_and_no_listener_hears_of_it);
    RUN(playback_keeps_the_rest_and_goes_on_from_there);
    RUN_ON_EVERY_POOL(a_lane_that_runs_out_drops_all_commands_of_its_job_and_no_others);
    RUN(a_job_that_cannot_make_a_built_in_component_drops_all_of_its_commands);
    RUN_ON_EVERY_POOL(a_callback_that_runs_out_has_the_commands_of_its_job_dropped_and_no_others);
    RUN(a_call_succeeds_although_its_listeners_commands_must_wait);
    RUN_ON_EVERY_POOL(a_frame_stops_where_it_is_and_the_next_first_plays_what_was_left);
    RUN(a_capture_or_restore_that_runs_out_leaves_the_world_and_the_snapshot);
    RUN(a_reservation_that_loses_its_room_keeps_its_archetype);
    return 0;
}
