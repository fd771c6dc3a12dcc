/* Command buffers, the lanes of jobs, and placeholders. */
#include "support/fixture.h"

static ingot_entity record_spawn(ingot_commands *commands, const ingot_value *values, size_t value_count) {
    ingot_entity placeholder = 0;
    CHECK_OK(ingot_cmd_spawn(commands, values, value_count, &placeholder));
    CHECK(ingot_is_placeholder(placeholder) && !ingot_is_alive(world, placeholder));
    return placeholder;
}

static ingot_entity resolve(ingot_entity placeholder) { return ingot_commands_resolve(buffer, placeholder); }

static void commands_wait_for_playback_and_keep_the_values_that_they_were_given(void) {
    ingot_entity entity = SPAWN({B, 0, I32(1)});
    int32_t value = 17;
    uint64_t before = checksum();
    CHECK_OK(ingot_cmd_add(buffer, entity, A, &value));
    value = 42;
    CHECK_OK(ingot_cmd_add(buffer, entity, A, &value));
    CHECK_OK(ingot_cmd_add(buffer, entity, E, ingot_get(world, entity, B)));
    value = 0;
    CHECK(checksum() == before);
    CHECK_OK(ingot_set(world, entity, B, I32(2)));
    CHECK(play() == 0 && value_of(entity, A) == 42 && value_of(entity, E) == 1);
}

static uint32_t next_random(uint32_t *state) { return (*state = *state * 1664525u + 1013904223u) >> 8; }

/* Makes one call, or records it. `handles` holds entities or placeholders, and grows with each spawn. */
static ingot_status random_call(bool record, uint32_t kind, ingot_component c, int32_t number, entity_list *handles) {
    ingot_entity e = handles->at[(size_t)number % handles->count], *made = &handles->at[handles->count];
    ingot_value value = {c, 0, &number};
    if (c == S) number %= 3;
    if (kind < 2) handles->count++;
    switch (kind) {
    case 0: return record ? ingot_cmd_spawn(buffer, &value, 1, made) : ingot_spawn(world, &value, 1, made);
    case 1:
        e = handles->at[0];
        return record ? ingot_cmd_instantiate(buffer, e, &value, 1, made)
                      : ingot_instantiate(world, e, &value, 1, 1, made);
    case 2:
        if (e == handles->at[0]) return INGOT_OK;
        return record ? ingot_cmd_destroy(buffer, e) : ingot_destroy(world, e);
    case 3: return record ? ingot_cmd_add(buffer, e, c, &number) : ingot_add(world, e, c, &number);
    case 4: return record ? ingot_cmd_remove(buffer, e, c) : ingot_remove(world, e, c);
    case 5: return record ? ingot_cmd_set(buffer, e, c, &number) : ingot_set(world, e, c, &number);
    case 6: return record ? ingot_cmd_enable(buffer, e, E, number % 2) : ingot_enable(world, e, E, number % 2);
    default: return record ? ingot_cmd_edit(buffer, e, &value, 1, &TAG, 1) : ingot_edit(world, e, &value, 1, &TAG, 1);
    }
}

static void runs_of_like_commands_end_as_the_calls_would(void) {
    static entity_list handles;
    const ingot_component components[] = {A, B, E, S};
    CROWD(150, {TAG, 0, NULL}, {E, 0, NULL});
    ingot_snapshot *start = capture();
    for (uint32_t seed = 0; seed < 20; seed++) {
        uint64_t sums[2];
        size_t failed = 0;
        for (int record = 0; record < 2; record++) {
            uint32_t random = seed;
            CHECK_OK(ingot_snapshot_restore(start));
            for (handles.count = 0; handles.count < 150;) append(&handles, crowd[handles.count]);
            for (int run = 0; run < 30; run++) {
                uint32_t kind = next_random(&random) % 8, length = 1 + next_random(&random) % 100;
                ingot_component component = components[next_random(&random) % 4];
                while (length--) {
                    failed += random_call(record, kind, component, (int32_t)next_random(&random), &handles) != INGOT_OK;
                }
            }
            if (record) CHECK(play() == failed);
            CHECK(heard.count == (record ? 0 : failed));
            heard.count = 0;
            sums[record] = checksum();
        }
        CHECK(sums[0] == sums[1]);
    }
}

static void a_command_for_a_dead_entity_or_a_missing_component_is_skipped_in_silence(void) {
    ingot_entity doomed = spawn(NULL, 0), bare = spawn(NULL, 0), orphan = 0;
    CHECK_OK(ingot_cmd_destroy(buffer, doomed));
    CHECK_OK(ingot_cmd_destroy(buffer, doomed));
    CHECK(play() == 1 && !ingot_is_alive(world, doomed));

    CHECK_OK(ingot_cmd_instantiate(buffer, doomed, NULL, 0, &orphan));
    CHECK_OK(ingot_cmd_add(buffer, orphan, A, NULL));
    CHECK_OK(ingot_cmd_remove(buffer, doomed, A));
    CHECK_OK(ingot_cmd_set(buffer, bare, A, NULL));
    CHECK_OK(ingot_cmd_patch(buffer, bare, A, 0, 1, "x"));
    CHECK_OK(ingot_cmd_enable(buffer, bare, E, true));
    CHECK_OK(ingot_cmd_remove(buffer, bare, A));
    CHECK_OK(ingot_cmd_add(buffer, bare, B, I32(1)));
    size_t skipped = 0;
    CHECK_OK(ingot_commands_playback(buffer, &skipped));
    CHECK(skipped == 6 && resolve(orphan) == 0 && value_of(bare, B) == 1);
}

static void any_other_failed_command_is_skipped_and_reported(void) {
    ingot_hooks hooks = owned_hooks;
    hooks.copy = NULL;
    ingot_entity source = SPAWN({register_owned("Unique", 0, hooks), 0, NULL});
    CHECK_OK(ingot_cmd_instantiate(buffer, source, NULL, 0, NULL));
    CHECK_OK(ingot_cmd_add(buffer, source, A, NULL));
    CHECK(play() == 1 && ingot_has(world, source, A) && ingot_entity_count(world) == 1);
    CHECK_HEARD(INGOT_NOT_COPYABLE, "Unique");
}

static void a_played_buffer_needs_a_reset(void) {
    ingot_entity entity = spawn(NULL, 0);
    ingot_query *query = new_query(0, NULL, 0);
    record_spawn(buffer, NULL, 0);
    CHECK_OK(ingot_commands_playback(buffer, NULL));
    REFUSED(ingot_cmd_spawn(buffer, NULL, 0, NULL), INGOT_PLAYED_BACK, "ingot_commands_reset");
    REFUSED(ingot_cmd_destroy(buffer, entity), INGOT_PLAYED_BACK, "ingot_commands_reset");
    REFUSED(ingot_cmd_send(buffer, A, NULL), INGOT_PLAYED_BACK, "ingot_commands_reset");
    REFUSED(ingot_cmd_bulk_destroy(buffer, query), INGOT_PLAYED_BACK, "ingot_commands_reset");
    REFUSED(ingot_each_parallel(JOB(.query = query, .fn = ignore_view, .commands = buffer)), INGOT_PLAYED_BACK,
            "ingot_commands_reset");
    CHECK_OK(ingot_commands_reset(buffer));
    CHECK_OK(ingot_cmd_destroy(buffer, entity));
    CHECK(play() == 0 && ingot_entity_count(world) == 1);
}

static void a_query_is_matched_at_playback_even_in_archetypes_that_playback_makes(void) {
    ingot_query *old = QUERY({A, 0});
    CHECK(visit(old) == 0);
    record_spawn(buffer, VALUES({A, 0, NULL}, {TAG, 0, NULL}));
    CHECK_OK(ingot_cmd_bulk_add(buffer, old, B, I32(1)));
    record_spawn(buffer, VALUES({A, 0, NULL}, {E, 0, NULL}));
    ingot_entity direct = SPAWN({A, 0, NULL});
    play();
    CHECK(visit(old) == 3 && count_of(QUERY({B, 0})) == 2 && value_of(direct, B) == 1);
}

static void a_patch_sets_only_its_bytes(void) {
    ingot_component text = COMPONENT(.name = "Text", .size = 8);
    ingot_entity entity = SPAWN({text, 0, "abcdefg"});
    CHECK_OK(ingot_cmd_patch(buffer, entity, text, 2, 3, "XYZ"));
    CHECK_OK(ingot_set(world, entity, text, "1234567"));
    CHECK(play() == 0 && strcmp(ingot_get(world, entity, text), "12XYZ67") == 0);
}

static void placeholders_resolve_from_playback_until_reset(void) {
    ingot_entity first = record_spawn(buffer, VALUES({A, 0, I32(1)})), copy = 0;
    CHECK_OK(ingot_cmd_add(buffer, first, B, I32(2)));
    CHECK_OK(ingot_cmd_instantiate(buffer, first, VALUES({A, 0, I32(3)}), &copy));
    CHECK(resolve(first) == 0);
    CHECK_OK(ingot_commands_playback(buffer, NULL));
    CHECK(value_of(resolve(first), A) == 1 && value_of(resolve(copy), A) == 3 && value_of(resolve(copy), B) == 2);
    CHECK(resolve(0) == 0 && ingot_commands_resolve(new_buffer(), first) == 0);
    CHECK_OK(ingot_commands_reset(buffer));
    CHECK(resolve(first) == 0);
    record_spawn(buffer, NULL, 0);
    CHECK_OK(ingot_commands_playback(buffer, NULL));
    CHECK(resolve(first) == 0);
}

static ingot_component FLEET, PAIR;

/* Each row spawns a bullet that holds the row's number, and refers to it in every way. */
static void fire_bullets(void *user, const ingot_view *view) {
    (void)user;
    ingot_commands *commands = view->commands ? view->commands : buffer;
    for (uint32_t row = 0; row < view->count; row++) {
        ingot_entity turret = view->entities[row];
        linked link = {0, 0};
        CHECK_OK(ingot_cmd_spawn(commands, VALUES({B, 0, (const int32_t *)view->columns[0] + row}), &link.target));
        ingot_entity pair[] = {turret, link.target};
        CHECK_OK(ingot_cmd_spawn(commands, VALUES({PAIR, 0, pair}, {TAG, 0, NULL}), NULL));
        CHECK_OK(ingot_cmd_add(commands, turret, PAIR, pair));
        CHECK_OK(ingot_cmd_add(commands, turret, FLEET, &link));
        CHECK_OK(ingot_cmd_patch(commands, turret, LINK, offsetof(linked, target), sizeof link.target, &link.target));
        link.number = turret;
        CHECK_OK(ingot_cmd_send(commands, LINK, &link));
    }
}

static void check_shot(void *shots, const ingot_event *event) {
    for (size_t i = 0; i < event->count; i++) {
        const linked *link = (const linked *)event->values + i;
        CHECK(value_of(link->target, B) == value_of(link->number, A));
    }
    count_events(shots, event);
}

static void placeholders_resolve_in_components_shared_values_events_and_patches(void) {
    for (int in_job = 0; in_job < 2; in_job++) {
        size_t shots = 0;
        reopen_world(world_desc(CHUNK));
        FLEET = register_linked("Fleet", INGOT_SHARED);
        PAIR = COMPONENT(.name = "Pair", .size = 16, .fields = &(ingot_field){NULL, INGOT_FIELD_ENTITY, 0, 16},
                         .field_count = 1);
        listen_to(INGOT_ON_SEND, LINK, check_shot, &shots);
        CROWD(300, {LINK, 0, NULL});
        ingot_query *turrets = QUERY({A, INGOT_READ});
        CHECK_OK(in_job
                     ? ingot_each_parallel(JOB(.query = turrets, .fn = fire_bullets, .commands = buffer, .grain = 64))
                     : ingot_each(turrets, fire_bullets, NULL));
        CHECK(play() == 0 && shots == 300 && visit(QUERY({TAG, 0})) == 300);
        for (int i = 0; i < 300; i++) {
            ingot_entity bullet = target_of(crowd[i], LINK);
            CHECK(value_of(bullet, B) == i && target_of(crowd[i], FLEET) == bullet &&
                  target_of(crowd[i], PAIR) == bullet);
            CHECK(target_of(seen.at[i], PAIR) == bullet);
        }
    }
}

static void bytes_outside_an_entity_field_are_left_alone(void) {
    ingot_entity placeholder = record_spawn(buffer, NULL, 0), entity = spawn(NULL, 0);
    CHECK_OK(ingot_cmd_add(buffer, entity, LINK, &(linked){placeholder, 0}));
    play();
    CHECK(((const linked *)ingot_get(world, entity, LINK))->number == placeholder && target_of(entity, LINK) == 0);
}

static void check_foreign(ingot_commands *commands, ingot_entity placeholder, ingot_entity entity) {
    linked link = {0, placeholder};
    REFUSED(ingot_cmd_destroy(commands, placeholder), INGOT_NO_ENTITY, "placeholder");
    REFUSED(ingot_cmd_add(commands, placeholder, A, NULL), INGOT_NO_ENTITY, "placeholder");
    REFUSED(ingot_cmd_instantiate(commands, placeholder, NULL, 0, NULL), INGOT_NO_ENTITY, "placeholder");
    REFUSED(ingot_cmd_spawn(commands, VALUES({LINK, 0, &link}), NULL), INGOT_NO_ENTITY, "placeholder");
    REFUSED(ingot_cmd_set(commands, entity, LINK, &link), INGOT_NO_ENTITY, "placeholder");
    REFUSED(ingot_cmd_send(commands, LINK, &link), INGOT_NO_ENTITY, "placeholder");
    REFUSED(ingot_cmd_patch(commands, entity, LINK, 8, 8, &placeholder), INGOT_NO_ENTITY, "placeholder");
}

static void a_placeholder_is_refused_by_the_world_by_another_buffer_and_after_a_reset(void) {
    ingot_entity entity = SPAWN({LINK, 0, NULL}), placeholder = record_spawn(buffer, NULL, 0);
    REFUSED_WHOLE(ingot_destroy(world, placeholder), INGOT_NO_ENTITY, "placeholder");
    REFUSED_WHOLE(ingot_add(world, placeholder, A, NULL), INGOT_NO_ENTITY, "placeholder");
    REFUSED_WHOLE(ingot_instantiate(world, placeholder, NULL, 0, 1, NULL), INGOT_NO_ENTITY, "placeholder");
    ingot_commands *other = new_buffer();
    record_spawn(other, NULL, 0);
    check_foreign(other, placeholder, entity);
    play();
    record_spawn(buffer, NULL, 0);
    check_foreign(buffer, placeholder, entity);
    CHECK(play() == 0 && ingot_entity_count(world) == 3);
}

static void use_the_previous_placeholder(void *user, const ingot_view *view) {
    ingot_entity *previous = user;
    check_foreign(view->commands, *previous, view->entities[0]);
    ingot_entity own = 0;
    CHECK_OK(ingot_cmd_spawn(view->commands, NULL, 0, &own));
    check_foreign(view->commands, *previous, view->entities[0]);
    *previous = own;
}

static void a_placeholder_from_a_lane_is_good_only_in_that_call(void) {
    CROWD(200, {E, 0, NULL});
    disable_every(30, 200);
    ingot_commands *other = new_buffer();
    ingot_entity previous = record_spawn(other, NULL, 0);
    CHECK_OK(ingot_each_parallel(JOB(INGOT_SERIAL, .query = QUERY({E, 0}), .fn = use_the_previous_placeholder,
                                     .user = &previous, .commands = buffer)));
    check_foreign(buffer, previous, crowd[0]);
    CHECK_OK(ingot_commands_playback(buffer, NULL));
    CHECK(resolve(previous) == 0);
}

static void send_each_number(void *offset, const ingot_view *view) {
    for (uint32_t row = 0; row < view->count; row++) {
        CHECK_OK(ingot_cmd_send(view->commands, B, I32(((const int32_t *)view->columns[0])[row] + *(int32_t *)offset)));
    }
}

static void expect_next_number(void *next, const ingot_event *event) {
    for (size_t i = 0; i < event->count; i++) CHECK(((const int32_t *)event->values)[i] == (*(int32_t *)next)++);
}

static void the_commands_of_a_job_stand_where_it_was_started_in_iteration_order(void) {
    int32_t next = 0, offsets[] = {1, 1002};
    ingot_job second = 0;
    CROWD(1000, {TAG, 0, NULL});
    ingot_query *query = QUERY({A, INGOT_READ});
    listen_to(INGOT_ON_SEND, B, expect_next_number, &next);
    for (int i = 0; i < 2; i++) {
        CHECK_OK(ingot_cmd_send(buffer, B, I32(offsets[i] - 1)));
        CHECK_OK(ingot_each_async(
            JOB(.query = query, .fn = send_each_number, .user = &offsets[i], .commands = buffer, .grain = 64),
            &second));
    }
    CHECK_OK(ingot_cmd_send(buffer, B, I32(2002)));
    CHECK_OK(ingot_job_wait(world, second));
    CHECK_OK(ingot_sync(world));
    CHECK(play() == 0 && next == 2003);
}

static void misuse_the_lane(void *query, const ingot_view *view) {
    REFUSED(ingot_cmd_bulk_destroy(view->commands, query), INGOT_INVALID_ARGUMENT, "lane");
    REFUSED(ingot_cmd_bulk_add(view->commands, query, B, NULL), INGOT_INVALID_ARGUMENT, "lane");
    REFUSED(ingot_cmd_bulk_remove(view->commands, query, A), INGOT_INVALID_ARGUMENT, "lane");
    REFUSED(ingot_commands_reset(view->commands), INGOT_INVALID_ARGUMENT, "lane");
    REFUSED(ingot_commands_free(view->commands), INGOT_INVALID_ARGUMENT, "lane");
    CHECK_OK(ingot_cmd_add(view->commands, view->entities[0], B, NULL));
}

static void a_lane_takes_no_bulk_command_and_cannot_be_reset_or_freed(void) {
    ingot_entity entity = SPAWN({A, 0, NULL});
    ingot_query *query = QUERY({A, 0});
    CHECK_OK(ingot_each_parallel(JOB(.query = query, .fn = misuse_the_lane, .user = query, .commands = buffer)));
    CHECK(play() == 0 && ingot_has(world, entity, B));
}

static void check_buffer_is_busy(void *calls, const ingot_event *event) {
    (void)event;
    REFUSED(ingot_commands_reset(buffer), INGOT_BUSY, "");
    REFUSED(ingot_commands_free(buffer), INGOT_BUSY, "");
    count_call(calls);
}

static void a_buffer_that_a_job_or_playback_uses_cannot_be_reset_or_freed(void) {
    size_t calls = 0;
    CHECK_OK(ingot_cmd_send(buffer, A, NULL));
    CHECK_OK(ingot_each_async(JOB(.query = QUERY({A, 0}), .fn = ignore_view, .commands = buffer), NULL));
    check_buffer_is_busy(&calls, NULL);
    CHECK_OK(ingot_sync(world));
    listen_to(INGOT_ON_SEND, A, check_buffer_is_busy, &calls);
    play();
    CHECK(calls == 2);
}

int main(int argc, char **argv) {
    RUN(commands_wait_for_playback_and_keep_the_values_that_they_were_given);
    RUN(runs_of_like_commands_end_as_the_calls_would);
    RUN(a_command_for_a_dead_entity_or_a_missing_component_is_skipped_in_silence);
    RUN(any_other_failed_command_is_skipped_and_reported);
    RUN(a_played_buffer_needs_a_reset);
    RUN(a_query_is_matched_at_playback_even_in_archetypes_that_playback_makes);
    RUN(a_patch_sets_only_its_bytes);
    RUN(placeholders_resolve_from_playback_until_reset);
    RUN_ON_EVERY_POOL(placeholders_resolve_in_components_shared_values_events_and_patches);
    RUN(bytes_outside_an_entity_field_are_left_alone);
    RUN(a_placeholder_is_refused_by_the_world_by_another_buffer_and_after_a_reset);
    RUN_ON_EVERY_POOL(a_placeholder_from_a_lane_is_good_only_in_that_call);
    RUN_ON_EVERY_POOL(the_commands_of_a_job_stand_where_it_was_started_in_iteration_order);
    RUN_ON_EVERY_POOL(a_lane_takes_no_bulk_command_and_cannot_be_reset_or_freed);
    RUN_ON_EVERY_POOL(a_buffer_that_a_job_or_playback_uses_cannot_be_reset_or_freed);
    return 0;
}
