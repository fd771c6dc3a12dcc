/* INGOT_ON_REPLACE and INGOT_ON_SET: around each call that overwrites a value, and around no other. */
#include "support/paths.h"

#define COUNT (3 * CHUNK + 5)

/* What was heard, for each of the two kinds. */
static struct { size_t entities; int64_t sum; } told[2];

static void hear(void *user, const ingot_event *event) {
    (void)user;
    for (size_t i = 0; i < event->count; i++) {
        int32_t value = ((const int32_t *)event->values)[event->component == S ? 0 : i];
        CHECK(value == value_of(event->entities[i], event->component));
        told[event->kind == INGOT_ON_SET].entities++;
        told[event->kind == INGOT_ON_SET].sum += value;
    }
    CHECK(told[1].entities <= told[0].entities);
}

static void listen_to_both(ingot_component component) {
    memset(told, 0, sizeof told);
    listen_to(INGOT_ON_SET, component, hear, NULL);
    listen_to(INGOT_ON_REPLACE, component, hear, NULL);
}

static bool was_told(size_t entities, int32_t old_value, int32_t new_value) {
    bool right = told[0].entities == entities && told[1].entities == entities &&
                 told[0].sum == (int64_t)entities * old_value && told[1].sum == (int64_t)entities * new_value;
    memset(told, 0, sizeof told);
    return right;
}

static void a_set_or_an_add_that_overwrites_tells_the_old_value_and_the_new(void) {
    const ingot_component components[] = {B, E, S};
    ingot_query *all = QUERY({A, 0});
    for (size_t i = 0; i < COUNT_OF(components); i++) {
        ingot_component component = components[i];
        listen_to_both(component);
        create(0, COUNT, VALUES({A, 0, NULL}, {component, 0, I32(1)}));
        create(0, 10, VALUES({A, 0, NULL}));
        CHECK(was_told(0, 0, 0));
        apply(all, SET, component, I32(2));
        CHECK(was_told(COUNT, 1, 2));
        apply(all, SET, component, I32(2));
        CHECK(was_told(COUNT, 2, 2));
        apply(all, ADD, component, I32(3));
        CHECK(was_told(COUNT, 2, 3));
        apply(all, SET, component, NULL);
        CHECK(was_told(COUNT + 10, 3, 0));
        apply(all, ADD, component, NULL);
        apply(all, ADD, TAG, NULL);
        if (component == E) apply(all, DISABLE, E, NULL);
        apply(all, DESTROY, 0, NULL);
        CHECK(was_told(0, 0, 0));
    }
}

static void rows_that_join_those_of_a_shared_value_are_told_once(void) {
    CROWD(5, {S, 0, I32(1)});
    CROWD(5, {S, 0, I32(3)});
    listen_to_both(S);
    apply(QUERY({A, 0}), SET, S, I32(3));
    CHECK(was_told(10, (1 + 3) / 2, 3));
}

static void a_patch_and_an_edit_that_moves_the_row_tell_too(void) {
    ingot_entity entity = SPAWN({A, 0, NULL}, {B, 0, I32(1)});
    listen_to_both(B);
    CHECK_OK(ingot_cmd_patch(buffer, entity, B, 0, sizeof(int32_t), I32(2)));
    CHECK(play() == 0 && was_told(1, 1, 2));
    CHECK_OK(ingot_edit(world, entity, VALUES({B, 0, I32(3)}, {TAG, 0, NULL}), IDS(A)));
    CHECK(was_told(1, 2, 3));
}

static void a_write_through_a_pointer_a_copy_and_a_restore_tell_nothing(void) {
    ingot_entity entity = SPAWN({B, 0, I32(1)});
    ingot_snapshot *snapshot = capture();
    listen_to_both(B);
    ++*(int32_t *)ingot_get_mut(world, entity, B);
    CHECK_OK(ingot_each(QUERY({B, INGOT_WRITE}), increment_first_column, NULL));
    CHECK_OK(ingot_instantiate(world, entity, VALUES({B, 0, I32(9)}), 3, NULL));
    CHECK_OK(ingot_snapshot_restore(snapshot));
    CHECK(was_told(0, 0, 0));
}

static void a_call_that_overwrites_is_structural_while_there_is_a_listener(void) {
    const uint32_t kinds[] = {INGOT_ON_REPLACE, INGOT_ON_SET};
    ingot_entity entity = SPAWN({A, 0, NULL}, {B, 0, NULL});
    ingot_query *query = QUERY({A, INGOT_READ});
    for (size_t i = 0; i < 2 * COUNT_OF(kinds); i++) {
        size_t events = 0;
        ingot_iter iter;
        ingot_listener listener = listen_to(kinds[i / 2], B, count_events, &events);
        CHECK_OK(i % 2 ? ingot_iter_begin(&iter, query) : ingot_each_async(JOB(.query = query, .fn = ignore_view),
                                                                           NULL));
        REFUSED(ingot_set(world, entity, B, I32(-1)), INGOT_BUSY, "");
        REFUSED(ingot_bulk_set(query, B, I32(-1)), INGOT_BUSY, "");
        CHECK(value_of(entity, B) == (int32_t)i);
        CHECK_OK(ingot_unlisten(world, listener));
        CHECK_OK(ingot_set(world, entity, B, I32(i + 1)));
        if (i % 2) ingot_iter_end(&iter);
        CHECK_OK(ingot_sync(world));
        CHECK(events == 0);
    }
}

static void record_destroy(void *user, const ingot_event *event) {
    (void)user;
    for (size_t i = 0; i < event->count; i++) CHECK_OK(ingot_cmd_destroy(event->commands, event->entities[i]));
}

static void commands_from_before_the_write_are_played_after_it(void) {
    CROWD(COUNT, {B, 0, I32(1)});
    listen_to(INGOT_ON_REPLACE, B, record_destroy, NULL);
    listen_to_both(B);
    apply(QUERY({A, 0}), SET, B, I32(2));
    CHECK(was_told(COUNT, 1, 2) && ingot_entity_count(world) == 0);
}

static void scribble(void *source, const ingot_event *event) {
    (void)event;
    *(int32_t *)ingot_get_mut(world, *(const ingot_entity *)source, A) = -1;
}

static void a_value_in_the_world_is_read_as_it_was_when_the_call_began(void) {
    ingot_entity source = SPAWN({A, 0, NULL}), entity = SPAWN({B, 0, NULL});
    ingot_query *holders = QUERY({B, 0});
    listen_to(INGOT_ON_REPLACE, B, scribble, &source);
    for (int32_t way = 0; way < 4; way++) {
        CHECK_OK(ingot_set(world, source, A, I32(way + 1)));
        const void *value = ingot_get(world, source, A);
        if (way == 0) CHECK_OK(ingot_set(world, entity, B, value));
        if (way == 1) CHECK_OK(ingot_add(world, entity, B, value));
        if (way == 2) CHECK_OK(ingot_bulk_set(holders, B, value));
        if (way == 3) CHECK_OK(ingot_edit(world, entity, VALUES({B, 0, value}, {TAG, 0, NULL}), NULL, 0));
        CHECK(value_of(source, A) == -1 && value_of(entity, B) == way + 1);
    }
}

int main(int argc, char **argv) {
    RUN_ON_EVERY_PATH(a_set_or_an_add_that_overwrites_tells_the_old_value_and_the_new);
    RUN_ON_EVERY_PATH(rows_that_join_those_of_a_shared_value_are_told_once);
    RUN(a_patch_and_an_edit_that_moves_the_row_tell_too);
    RUN(a_write_through_a_pointer_a_copy_and_a_restore_tell_nothing);
    RUN_ON(RUNS_IN_WAIT, a_call_that_overwrites_is_structural_while_there_is_a_listener);
    RUN_ON_EVERY_PATH(commands_from_before_the_write_are_played_after_it);
    RUN(a_value_in_the_world_is_read_as_it_was_when_the_call_began);
    return 0;
}
