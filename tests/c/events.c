/* Events, observers, and the commands of listeners. */
#include "support/paths.h"

static char trace[64];

static void note(void *letter, const ingot_event *event) {
    (void)event;
    CHECK(strlen(trace) + 1 < sizeof trace);
    strcat(trace, letter);
}

static bool sending_calls(const char *expected) {
    trace[0] = 0;
    CHECK_OK(ingot_send(world, TAG, NULL));
    return strcmp(trace, expected) == 0;
}

static void keep_sent_value(void *kept, const ingot_event *event) {
    CHECK(event->kind == INGOT_ON_SEND && event->count == 1 && !event->entities && event->commands);
    *(intptr_t *)kept = event->component == OWNED ? owned_number(event->values) : *(const int32_t *)event->values;
}

static void a_sent_value_reaches_the_listeners_of_its_component_at_once(void) {
    intptr_t kept = 0;
    size_t others = 0;
    listen_to(INGOT_ON_SEND, A, keep_sent_value, &kept);
    listen_to(INGOT_ON_SEND, OWNED, keep_sent_value, &kept);
    listen_to(INGOT_ON_ADD, A, count_events, &others);
    listen_to(INGOT_ON_SEND, B, count_events, &others);
    CHECK_OK(ingot_send(world, A, I32(5)));
    CHECK(kept == 5);
    CHECK_OK(ingot_send(world, OWNED, NULL));
    CHECK_OK(ingot_send(world, E, I32(6)));
    CHECK(kept == OWNED_DEFAULT && others == 0 && ledger.live == 0 && ingot_entity_count(world) == 0);
}

static ingot_listener meddler, victim;

static void meddle(void *freed, const ingot_event *event) {
    note("m", event);
    CHECK_OK(ingot_unlisten(world, meddler));
    CHECK_OK(ingot_unlisten(world, victim));
    for (int i = 0; i < 20; i++) listen_to(INGOT_ON_SEND, TAG, note, i ? "" : "n");
    CHECK(*(size_t *)freed == 0);
}

static void listeners_run_in_order_and_may_come_and_go_during_an_event(void) {
    size_t freed = 0;
    ingot_listener first = listen_to(INGOT_ON_SEND, TAG, note, "a");
    CHECK_OK(
        ingot_listen(world, INGOT_DESC(ingot_listener_desc, INGOT_ON_SEND, TAG, meddle, &freed, count_call), &meddler));
    listen_to(INGOT_ON_SEND, TAG, note, "b");
    victim = listen_to(INGOT_ON_SEND, TAG, note, "v");
    listen_to(INGOT_ON_SEND, TAG, note, "c");
    CHECK(sending_calls("ambc") && freed == 1);
    CHECK(sending_calls("abcn"));
    CHECK_OK(ingot_unlisten(world, first));
    listen_to(INGOT_ON_SEND, TAG, note, "z");
    REFUSED(ingot_unlisten(world, first), INGOT_INVALID_ARGUMENT, "listener");
    CHECK(sending_calls("bcnz"));
    close_world();
    CHECK(freed == 1);
}

/* Lists the entities, which must have the component now, with the values that the event gives. */
static void observe(void *list, const ingot_event *event) {
    CHECK(event->count > 0 && event->commands);
    CHECK_OK(ingot_world_validate(world));
    for (size_t i = 0; i < event->count; i++) {
        ingot_entity entity = event->entities[i];
        CHECK(ingot_has(world, entity, event->component) && ingot_has(world, entity, A));
        if (event->component != TAG) {
            CHECK(((const int32_t *)event->values)[event->component == S ? 0 : i] ==
                  value_of(entity, event->component));
            CHECK(value_of(entity, event->component) == 7);
        }
        append(list, entity);
    }
}

static entity_list added, removed;

/* Whether the list holds `count` entities, each once. Empties it. */
static bool heard_of(entity_list *list, size_t count) {
    bool right = list->count == count;
    for (size_t i = 0; i < list->count; i++) right = right && occurrences(list, list->at[i]) == 1;
    list->count = 0;
    return right;
}

static void observers_hear_once_of_each_entity_that_gains_or_loses_a_component(void) {
    for (int k = 0; k < 3; k++) {
        const ingot_component component = (ingot_component[]){B, S, TAG}[k];
        const void *seven = component == TAG ? NULL : I32(7);
        reopen_world(world_desc(CHUNK));
        listen_to(INGOT_ON_ADD, component, observe, &added);
        listen_to(INGOT_ON_REMOVE, component, observe, &removed);
        ingot_query *all = QUERY({A, 0}), *enabled = QUERY({E, 0}), *disabled = QUERY({E, INGOT_DISABLED});
        CROWD(200, {E, 0, NULL});
        disable_every(4, 200);

        apply(enabled, ADD, component, seven);
        CHECK(heard_of(&added, 150));
        apply(all, ADD, component, seven);
        CHECK(heard_of(&added, 50));
        create(0, 100, VALUES({component, 0, seven}, {A, 0, NULL}));
        CHECK(heard_of(&added, 100));
        create(crowd[1], 100, NULL, 0);
        CHECK(heard_of(&added, 100) && heard_of(&removed, 0));

        apply(disabled, REMOVE, component, NULL);
        CHECK(heard_of(&removed, 50));
        apply(enabled, DESTROY, 0, NULL);
        CHECK(heard_of(&removed, 250));
        apply(all, REMOVE, component, NULL);
        apply(all, DESTROY, 0, NULL);
        CHECK(heard_of(&removed, 100) && heard_of(&added, 0));
    }
}

static void setting_toggling_and_other_moves_are_not_observed(void) {
    size_t events = 0;
    CROWD(100, {E, 0, NULL}, {S, 0, NULL});
    for (uint32_t kind = INGOT_ON_SEND; kind <= INGOT_ON_REMOVE; kind++) {
        listen_to(kind, E, count_events, &events);
        listen_to(kind, S, count_events, &events);
    }
    ingot_query *all = QUERY({A, 0});
    apply(all, SET, E, I32(1));
    apply(all, SET, S, I32(1));
    apply(all, ADD, S, I32(2));
    apply(all, DISABLE, E, NULL);
    apply(all, ADD, B, NULL);
    apply(all, REMOVE, B, NULL);
    CHECK_OK(ingot_world_compact(world));
    CHECK(events == 0);
}

static void check_edit_is_whole(void *calls, const ingot_event *event) {
    ingot_entity entity = event->entities[0];
    bool after = event->kind == INGOT_ON_ADD;
    CHECK(ingot_has(world, entity, TAG) == !after && ingot_has(world, entity, B) == after &&
          value_of(entity, A) == after);
    if (after) CHECK(value_of(entity, S) == 2 && !ingot_is_enabled(world, entity, E));
    count_call(calls);
}

static void observers_see_all_of_an_edit_or_none_of_it(void) {
    size_t calls = 0;
    ingot_entity entity = SPAWN({A, 0, NULL}, {TAG, 0, NULL});
    listen_to(INGOT_ON_ADD, B, check_edit_is_whole, &calls);
    listen_to(INGOT_ON_REMOVE, TAG, check_edit_is_whole, &calls);
    CHECK_OK(ingot_edit(world, entity,
                        VALUES({B, 0, NULL}, {S, 0, I32(2)}, {E, INGOT_START_DISABLED, NULL}, {A, 0, I32(1)}),
                        IDS(TAG)));
    CHECK(calls == 2);
}

static void overwrite_a(void *user, const ingot_event *event) {
    (void)user;
    CHECK_OK(ingot_set(world, event->entities[0], A, I32(-1)));
}

static void a_listener_cannot_change_the_value_that_its_call_was_given(void) {
    ingot_entity entity = SPAWN({A, 0, I32(5)}, {TAG, 0, NULL});
    listen_to(INGOT_ON_REMOVE, TAG, overwrite_a, NULL);
    CHECK_OK(ingot_edit(world, entity, VALUES({B, 0, ingot_get(world, entity, A)}), IDS(TAG)));
    CHECK(value_of(entity, B) == 5 && value_of(entity, A) == -1);
}

static void record_for_each(void *c, const ingot_event *event) {
    for (size_t i = 0; i < event->count; i++) CHECK_OK(record_change(c, event->commands, event->entities[i]));
}

static void what_an_observer_adds_is_there_on_return(void) {
    listen_to(INGOT_ON_ADD, A, record_for_each, &(change){ADD, B, I32(3)});
    create(0, 100, VALUES({A, 0, NULL}));
    CHECK(count_of(QUERY({B, 0})) == 100);
    create(0, 100, VALUES({TAG, 0, NULL}));
    apply(QUERY({TAG, 0}), ADD, A, NULL);
    CHECK(visit(QUERY({B, 0})) == 200 && value_of(seen.at[199], B) == 3);
}

static void an_observer_may_destroy_the_entity_that_it_hears_of(void) {
    for (int destroy = 0; destroy < 2; destroy++) {
        size_t destructions = 0;
        reopen_world(world_desc(CHUNK));
        listen_to(INGOT_ON_REMOVE, B, record_for_each, &(change){DESTROY, 0, NULL});
        listen_to(INGOT_ON_REMOVE, OWNED, count_events, &destructions);
        CROWD(150, {B, 0, NULL}, {OWNED, 0, NULL});
        apply(QUERY({A, 0}), destroy ? DESTROY : REMOVE, B, NULL);
        CHECK(destructions == 150 && ingot_entity_count(world) == 0 && ledger.live == 0);
    }
}

static void spawn_a_follower(void *user, const ingot_event *event) {
    (void)user;
    for (size_t i = 0; i < event->count; i++) {
        ingot_entity follower = 0;
        CHECK_OK(ingot_cmd_spawn(event->commands, NULL, 0, &follower));
        CHECK_OK(ingot_cmd_add(event->commands, event->entities[i], LINK, &(linked){0, follower}));
        CHECK_OK(ingot_cmd_add(event->commands, follower, LINK, &(linked){0, event->entities[i]}));
    }
}

static void an_observer_may_spawn_during_a_spawn(void) {
    listen_to(INGOT_ON_ADD, A, spawn_a_follower, NULL);
    create(0, 200, VALUES({A, 0, NULL}));
    CHECK(ingot_entity_count(world) == 400 && visit(QUERY({A, 0})) == 200);
    for (size_t i = 0; i < 200; i++) CHECK(target_of(target_of(seen.at[i], LINK), LINK) == seen.at[i]);
}

static void flip_the_crowd(void *user, const ingot_event *event) {
    (void)user, (void)event;
    for (int i = 0; i < 200; i++) {
        if (ingot_is_alive(world, crowd[i])) CHECK_OK(ingot_enable(world, crowd[i], E, i % 2 == 0));
    }
}

static void a_bulk_call_changes_the_entities_that_matched_when_it_began(void) {
    for (int destroy = 0; destroy < 2; destroy++) {
        reopen_world(world_desc(CHUNK));
        CROWD(200, {E, 0, NULL}, {B, 0, NULL});
        disable_every(2, 200);
        listen_to(INGOT_ON_REMOVE, B, flip_the_crowd, NULL);
        apply(QUERY({E, 0}), destroy ? DESTROY : REMOVE, B, NULL);
        for (int i = 0; i < 200; i++) CHECK(ingot_has(world, crowd[i], B) == (i % 2 == 0));
    }
}

/* Event n sends 2n and 2n + 1, so first in, first out hears 1, 2, 3 and so on. */
static void branch(void *next, const ingot_event *event) {
    for (size_t i = 0; i < event->count; i++) {
        int32_t number = ((const int32_t *)event->values)[i];
        CHECK(number == (*(int32_t *)next)++);
        for (int child = 0; child < 2 && number < 512; child++)
            CHECK_OK(ingot_cmd_send(event->commands, A, I32(2 * number + child)));
    }
}

static void the_queue_plays_first_in_first_out_and_before_the_next_command(void) {
    int32_t next = 1;
    listen_to(INGOT_ON_SEND, A, branch, &next);
    CHECK_OK(ingot_cmd_send(buffer, A, I32(1)));
    CHECK_OK(ingot_cmd_send(buffer, A, I32(1024)));
    play();
    CHECK(next == 1025);
}

static void count_followers(void *followers, const ingot_event *event) {
    *(size_t *)followers += event->count * count_of(QUERY({LINK, 0}));
}

static void the_queue_plays_after_each_single_change_and_once_after_a_bulk_call(void) {
    size_t followers = 0;
    for (int i = 0; i < 4; i++) SPAWN({A, 0, NULL}, {S, 0, I32(i)});
    listen_to(INGOT_ON_ADD, B, spawn_a_follower, NULL);
    listen_to(INGOT_ON_ADD, B, count_followers, &followers);
    apply(QUERY({A, 0}), ADD, B, NULL);
    CHECK(followers == (path == IN_BULK || path == RECORDED_BULK ? 0u : 2u + 4 + 6));
}

typedef struct cascade {
    size_t length;
    uintptr_t lowest, highest;
} cascade;

static void fall_over(void *user, const ingot_event *event) {
    cascade *c = user;
    uintptr_t frame = (uintptr_t)__builtin_frame_address(0);
    if (frame < c->lowest) c->lowest = frame;
    if (frame > c->highest) c->highest = frame;
    if (++c->length == 100000) return;
    if (event->kind == INGOT_ON_SEND) CHECK_OK(ingot_cmd_spawn(event->commands, VALUES({A, 0, NULL}), NULL));
    if (event->kind == INGOT_ON_ADD) CHECK_OK(ingot_cmd_destroy(event->commands, event->entities[0]));
    if (event->kind == INGOT_ON_REMOVE) CHECK_OK(ingot_cmd_send(event->commands, A, NULL));
}

static void a_long_cascade_uses_no_stack(void) {
    cascade c = {0, UINTPTR_MAX, 0};
    for (uint32_t kind = INGOT_ON_SEND; kind <= INGOT_ON_REMOVE; kind++) listen_to(kind, A, fall_over, &c);
    CHECK_OK(ingot_send(world, A, NULL));
    CHECK(c.length == 100000 && c.highest - c.lowest < 64 * KIB);
}

static void misuse_the_queue(void *calls, const ingot_event *event) {
    CHECK(ingot_commands_reset(event->commands) != INGOT_OK && ingot_commands_free(event->commands) != INGOT_OK);
    CHECK(ingot_commands_playback(event->commands, NULL) != INGOT_OK && heard.count == 3);
    heard.count = 0;
    CHECK_OK(ingot_cmd_bulk_destroy(event->commands, QUERY({A, 0})));
    count_call(calls);
}

static void the_queue_takes_bulk_commands_but_is_not_the_listeners_to_play_or_free(void) {
    size_t calls = 0;
    CROWD(100, {B, 0, NULL});
    listen_to(INGOT_ON_SEND, TAG, misuse_the_queue, &calls);
    CHECK_OK(ingot_send(world, TAG, NULL));
    CHECK(calls == 1 && ingot_entity_count(world) == 0);
}

static void leave_a_loop_open(void *iter, const ingot_event *event) {
    (void)event;
    CHECK_OK(ingot_iter_begin(iter, QUERY({A, INGOT_WRITE})));
    CHECK(ingot_iter_next(iter));
}

static void a_loop_that_a_listener_leaves_open_gives_no_view_of_rows_that_are_gone(void) {
    ingot_iter iter;
    CROWD(1000, {B, 0, NULL});
    listen_to(INGOT_ON_SEND, TAG, leave_a_loop_open, &iter);
    CHECK_OK(ingot_cmd_send(buffer, TAG, NULL));
    CHECK_OK(ingot_cmd_bulk_destroy(buffer, QUERY({A, 0})));
    play();
    DENIED(ingot_iter_next(&iter), INGOT_BUSY, "listener");
    ingot_iter_end(&iter);
    SPAWN({A, 0, NULL});
    CHECK(visit(QUERY({A, 0})) == 1);
}

int main(int argc, char **argv) {
    RUN(a_sent_value_reaches_the_listeners_of_its_component_at_once);
    RUN(listeners_run_in_order_and_may_come_and_go_during_an_event);
    RUN_ON_EVERY_PATH(observers_hear_once_of_each_entity_that_gains_or_loses_a_component);
    RUN_ON_EVERY_PATH(setting_toggling_and_other_moves_are_not_observed);
    RUN(observers_see_all_of_an_edit_or_none_of_it);
    RUN(a_listener_cannot_change_the_value_that_its_call_was_given);
    RUN_ON_EVERY_PATH(what_an_observer_adds_is_there_on_return);
    RUN_ON_EVERY_PATH(an_observer_may_destroy_the_entity_that_it_hears_of);
    RUN_ON_EVERY_PATH(an_observer_may_spawn_during_a_spawn);
    RUN_ON_EVERY_PATH(a_bulk_call_changes_the_entities_that_matched_when_it_began);
    RUN(the_queue_plays_first_in_first_out_and_before_the_next_command);
    RUN_ON_EVERY_PATH(the_queue_plays_after_each_single_change_and_once_after_a_bulk_call);
    RUN(a_long_cascade_uses_no_stack);
    RUN(the_queue_takes_bulk_commands_but_is_not_the_listeners_to_play_or_free);
    RUN(a_loop_that_a_listener_leaves_open_gives_no_view_of_rows_that_are_gone);
    return 0;
}
