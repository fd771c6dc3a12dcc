/* Values that are not plain bytes: each is made once and destroyed once, and only its hooks copy or move it. */
#include "support/paths.h"

static intptr_t number_of(ingot_entity entity, ingot_component component) {
    return owned_number(ingot_get(world, entity, component));
}

static ingot_component register_move_only(const char *name, uint32_t flags) {
    ingot_hooks hooks = owned_hooks;
    hooks.copy = NULL;
    return register_owned(name, flags, hooks);
}

static void taking_out_the_first_a_middle_or_the_last_row_keeps_the_others(void) {
    enum { COUNT = 150 };
    const int rows[] = {0, 70, COUNT - 1};
    for (int i = 0; i < 6; i++) {
        int row = rows[i / 2];
        bool destroy = i % 2;
        reopen_world(world_desc(CHUNK));
        ingot_component second = register_owned("Second", 0, owned_hooks);
        CROWD(COUNT, {OWNED, 0, NULL}, {second, 0, NULL}, {E, INGOT_START_DISABLED, NULL});
        for (int j = 0; j < COUNT; j++) ((owned *)ingot_get_mut(world, crowd[j], second))->number = j;
        CHECK_OK(ingot_enable(world, crowd[row], E, true));
        apply(QUERY({E, 0}), destroy ? DESTROY : REMOVE, OWNED, NULL);
        CHECK(ledger.live == 2 * COUNT - (destroy ? 2u : 1u));
        for (int j = 0; j < COUNT; j++) CHECK((destroy && j == row) || number_of(crowd[j], second) == j);
    }
}

static void a_value_is_destroyed_once_however_it_ends(void) {
    owned five;
    owned_init(&five, 5);
    ingot_query *all = QUERY({A, 0});
    create(0, 200, VALUES({A, 0, NULL}, {OWNED, 0, &five}));
    CHECK(ledger.live == 201);
    for (int overwrite = 0; overwrite < 4; overwrite++) {
        apply(all, overwrite % 2 ? SET : ADD, OWNED, overwrite < 2 ? NULL : &five);
        CHECK(ledger.live == 201 && visit(all) == 200);
        CHECK(number_of(seen.at[199], OWNED) == (overwrite == 1 ? OWNED_DEFAULT : 5));
    }
    apply(all, REMOVE, OWNED, NULL);
    CHECK(ledger.live == 1);
    apply(all, ADD, OWNED, &five);
    apply(all, DESTROY, 0, NULL);
    CHECK(ledger.live == 1);
    create(0, 200, VALUES({OWNED, 0, &five}));
    close_world();
    CHECK(ledger.live == 1);
    owned_drop(&five);
}

static void changing_archetype_copies_no_value(void) {
    CROWD(300, {OWNED, 0, NULL}, {E, 0, NULL});
    disable_every(3, 300);
    size_t copies = ledger.copies;
    apply(QUERY({A, 0}), ADD, TAG, NULL);
    apply(QUERY({E, 0}), ADD, S, I32(1));
    apply(QUERY({A, 0}), SET, S, I32(2));
    apply(QUERY({A, 0}), REMOVE, S, NULL);
    CHECK_OK(ingot_world_compact(world));
    CHECK(ledger.copies == copies && ledger.live == 300);
    for (int i = 0; i < 300; i++) CHECK(number_of(crowd[i], OWNED) == OWNED_DEFAULT);
}

static void a_value_may_be_overwritten_with_itself(void) {
    CROWD(100, {OWNED, 0, NULL});
    ((owned *)ingot_get_mut(world, crowd[50], OWNED))->number = 50;
    CHECK_OK(ingot_set(world, crowd[50], OWNED, ingot_get(world, crowd[50], OWNED)));
    CHECK_OK(ingot_add(world, crowd[50], OWNED, ingot_get(world, crowd[50], OWNED)));
    CHECK_OK(ingot_bulk_set(QUERY({A, 0}), OWNED, ingot_get(world, crowd[50], OWNED)));
    CHECK_OK(ingot_bulk_add(QUERY({A, 0}), OWNED, ingot_get(world, crowd[20], OWNED)));
    for (int i = 0; i < 100; i++) CHECK(number_of(crowd[i], OWNED) == 50);
}

static void a_moved_value_is_relocated_and_left_raw(void) {
    ingot_component unique = register_move_only("Unique", 0);
    owned values[100];
    for (int i = 0; i < 100; i++) owned_init(&values[i], i);
    ingot_entity spawned = SPAWN({unique, INGOT_MOVE, &values[0]}), edited = spawn(NULL, 0), recorded = spawn(NULL, 0);
    CHECK_OK(ingot_edit(world, edited, VALUES({unique, INGOT_MOVE, &values[1]}), NULL, 0));
    CHECK_OK(ingot_edit(world, edited, VALUES({unique, INGOT_MOVE, &values[2]}), NULL, 0));
    CHECK_OK(ingot_cmd_edit(buffer, recorded, VALUES({unique, INGOT_MOVE, &values[3]}), NULL, 0));
    CHECK_OK(ingot_cmd_spawn(buffer, VALUES({unique, INGOT_MOVE, &values[4]}), NULL));
    CROWD(95, {unique, INGOT_MOVE | INGOT_PER_ENTITY, &values[5]});
    for (int i = 0; i < 100; i++) CHECK(!values[i].self);
    play();
    CHECK(number_of(spawned, unique) == 0 && number_of(edited, unique) == 2 && number_of(recorded, unique) == 3);
    for (int i = 0; i < 95; i++) CHECK(number_of(crowd[i], unique) == i + 5);
    CHECK(ledger.live == 99);
}

static void a_failed_move_leaves_the_value_with_the_caller(void) {
    owned value;
    owned_init(&value, 1);
    ingot_value moved = {OWNED, INGOT_MOVE, &value};
    ingot_entity dead = dead_entity();
    REFUSED_WHOLE(ingot_spawn_many(world, &moved, 1, 2, NULL), INGOT_INVALID_ARGUMENT, "INGOT_PER_ENTITY");
    REFUSED_WHOLE(ingot_edit(world, dead, &moved, 1, NULL, 0), INGOT_NO_ENTITY, "entity");
    REFUSED_WHOLE(ingot_spawn(world, VALUES(moved, {9999, 0, NULL}), NULL), INGOT_INVALID_ARGUMENT, "9999");
    REFUSED(ingot_cmd_spawn(buffer, VALUES(moved, {9999, 0, NULL}), NULL), INGOT_INVALID_ARGUMENT, "9999");
    owned_drop(&value);
}

static void a_value_without_a_copy_hook_is_never_copied(void) {
    ingot_component unique = register_move_only("Unique", 0);
    ingot_entity entity = SPAWN({unique, 0, NULL});
    ingot_query *query = QUERY({unique, 0});
    owned value;
    owned_init(&value, 1);
    REFUSED_WHOLE(ingot_spawn(world, VALUES({unique, 0, &value}), NULL), INGOT_NOT_COPYABLE, "Unique");
    REFUSED_WHOLE(ingot_add(world, entity, unique, &value), INGOT_NOT_COPYABLE, "Unique");
    REFUSED_WHOLE(ingot_set(world, entity, unique, &value), INGOT_NOT_COPYABLE, "Unique");
    REFUSED_WHOLE(ingot_bulk_add(query, unique, &value), INGOT_NOT_COPYABLE, "Unique");
    REFUSED_WHOLE(ingot_bulk_set(query, unique, &value), INGOT_NOT_COPYABLE, "Unique");
    REFUSED_WHOLE(ingot_instantiate(world, entity, NULL, 0, 1, NULL), INGOT_NOT_COPYABLE, "Unique");
    REFUSED(ingot_cmd_add(buffer, entity, unique, &value), INGOT_NOT_COPYABLE, "Unique");
    REFUSED(ingot_cmd_set(buffer, entity, unique, &value), INGOT_NOT_COPYABLE, "Unique");
    REFUSED(ingot_cmd_send(buffer, unique, &value), INGOT_NOT_COPYABLE, "Unique");
    REFUSED(ingot_cmd_bulk_add(buffer, query, unique, &value), INGOT_NOT_COPYABLE, "Unique");
    owned_drop(&value);
}

static void sum_destroyed(void *sum, void *values, size_t count) {
    for (size_t i = 0; i < count; i++) tally(sum, (size_t)((int32_t *)values)[i]);
}

static void a_trivially_relocatable_value_needs_only_a_destroy_hook(void) {
    size_t sum = 0;
    int32_t numbers[100];
    for (int i = 0; i < 100; i++) numbers[i] = i + 1;
    ingot_component handle = COMPONENT(.name = "Handle", .size = 4, .flags = INGOT_TRIVIALLY_RELOCATABLE,
                                       .hooks = INGOT_DESC(ingot_hooks, &sum, .destroy = sum_destroyed));
    CROWD(100, {handle, INGOT_MOVE | INGOT_PER_ENTITY, numbers}, {E, 0, NULL});
    disable_every(2, 100);
    apply(QUERY({E, 0}), ADD, B, NULL);
    CHECK(sum == 0);
    apply(QUERY({A, 0}), DESTROY, 0, NULL);
    close_world();
    CHECK(sum == 5050);
}

static void record_copies_of(const owned *value, ingot_commands *commands, ingot_entity target) {
    CHECK_OK(ingot_cmd_spawn(commands, VALUES({OWNED, 0, value}), NULL));
    CHECK_OK(ingot_cmd_instantiate(commands, target, VALUES({OWNED, 0, value}), NULL));
    CHECK_OK(ingot_cmd_add(commands, target, OWNED, value));
    CHECK_OK(ingot_cmd_edit(commands, target, VALUES({OWNED, 0, value}), NULL, 0));
    CHECK_OK(ingot_cmd_set(commands, target, OWNED, value));
    CHECK_OK(ingot_cmd_send(commands, OWNED, value));
}

static void record_copies_for_rows(void *value, const ingot_view *view) {
    for (uint32_t row = 0; row < view->count; row++) record_copies_of(value, view->commands, view->entities[row]);
}

static void unplayed_values_are_destroyed_by_reset_and_by_free(void) {
    owned value;
    owned_init(&value, 1);
    CROWD(200, {B, 0, NULL});
    ingot_query *query = QUERY({A, 0});
    for (int freeing = 0; freeing < 2; freeing++) {
        record_copies_of(&value, buffer, crowd[0]);
        CHECK_OK(ingot_cmd_bulk_add(buffer, query, OWNED, &value));
        CHECK_OK(ingot_each_parallel(
            JOB(.query = query, .fn = record_copies_for_rows, .user = &value, .commands = buffer, .grain = CHUNK)));
        CHECK(ledger.live == 1 + 7 + 200 * 6);
        CHECK_OK(freeing ? ingot_commands_free(buffer) : ingot_commands_reset(buffer));
        CHECK(ledger.live == 1 && ingot_entity_count(world) == 200);
    }
    owned_drop(&value);
}

static void the_value_of_a_skipped_command_is_destroyed(void) {
    owned value;
    owned_init(&value, 1);
    ingot_entity doomed = spawn(NULL, 0);
    record_copies_of(&value, buffer, doomed);
    owned_drop(&value);
    CHECK_OK(ingot_destroy(world, doomed));
    CHECK(play() == 4);
    CHECK(ledger.live == 1 && ingot_entity_count(world) == 1);
}

int main(int argc, char **argv) {
    RUN_ON_EVERY_PATH(taking_out_the_first_a_middle_or_the_last_row_keeps_the_others);
    RUN_ON_EVERY_PATH(a_value_is_destroyed_once_however_it_ends);
    RUN_ON_EVERY_PATH(changing_archetype_copies_no_value);
    RUN(a_value_may_be_overwritten_with_itself);
    RUN(a_moved_value_is_relocated_and_left_raw);
    RUN(a_failed_move_leaves_the_value_with_the_caller);
    RUN(a_value_without_a_copy_hook_is_never_copied);
    RUN_ON_EVERY_PATH(a_trivially_relocatable_value_needs_only_a_destroy_hook);
    RUN_ON_EVERY_POOL(unplayed_values_are_destroyed_by_reset_and_by_free);
    RUN(the_value_of_a_skipped_command_is_destroyed);
    return 0;
}
