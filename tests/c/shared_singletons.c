/* A shared component on INGOT_GLOBALS. Setting it relinks the singletons' chunk to another partition. */
#include "support/fixture.h"

typedef enum way { BY_SET, BY_ADD, BY_COMMAND, WAYS } way;

static void set_singleton(way how, ingot_component component, const void *value) {
    if (how == BY_SET) CHECK_OK(ingot_set(world, INGOT_GLOBALS, component, value));
    if (how == BY_ADD) CHECK_OK(ingot_add(world, INGOT_GLOBALS, component, value));
    if (how == BY_COMMAND) CHECK_OK(ingot_cmd_set(buffer, INGOT_GLOBALS, component, value));
    CHECK(play() == 0);
    CHECK_OK(ingot_world_validate(world));
}

static void add_singletons(void) {
    CHECK_OK(ingot_edit(world, INGOT_GLOBALS, VALUES({A, 0, I32(1)}, {E, 0, I32(2)}, {OWNED, 0, NULL}, {S, 0, I32(0)}), NULL, 0));
    CHECK_OK(ingot_enable(world, INGOT_GLOBALS, E, false));
}

static void check_singletons(int32_t shared) {
    CHECK(value_of(INGOT_GLOBALS, S) == shared && value_of(INGOT_GLOBALS, A) == 1 && value_of(INGOT_GLOBALS, E) == 2);
    CHECK(!ingot_is_enabled(world, INGOT_GLOBALS, E));
    CHECK(owned_number(ingot_get(world, INGOT_GLOBALS, OWNED)) == OWNED_DEFAULT);
}

static void a_set_changes_that_value_and_leaves_the_other_singletons_in_place(void) {
    add_singletons();
    const void *place = ingot_get(world, INGOT_GLOBALS, OWNED);
    for (int32_t i = 0; i < 4 * WAYS; i++) {
        /* Every second set gives the value that it already has. */
        set_singleton((way)(i % WAYS), S, I32(i / 2));
        check_singletons(i / 2);
        CHECK(ingot_get(world, INGOT_GLOBALS, OWNED) == place);
    }
}

static void it_shares_a_value_with_entities_and_leaves_theirs_alone(void) {
    add_singletons();
    ingot_entity entity = SPAWN({S, 0, I32(5)});
    set_singleton(BY_SET, S, ingot_get(world, entity, S));
    CHECK(ingot_get(world, INGOT_GLOBALS, S) == ingot_get(world, entity, S) && distinct_values(S) == 1);
    set_singleton(BY_SET, S, I32(6));
    check_singletons(6);
    CHECK(value_of(entity, S) == 5 && count_of(QUERY({S, 0})) == 1);
}

static void the_value_that_it_had_is_destroyed(void) {
    ingot_component common = register_owned("Common", INGOT_SHARED, owned_hooks);
    CHECK_OK(ingot_add(world, INGOT_GLOBALS, common, NULL));
    size_t live = ledger.live;
    for (int how = 0; how < WAYS; how++) {
        owned value;
        owned_init(&value, how);
        set_singleton((way)how, common, &value);
        owned_hooks.destroy(owned_hooks.user, &value, 1);
        CHECK(owned_number(ingot_get(world, INGOT_GLOBALS, common)) == how && ledger.live == live);
    }
}

static void a_restore_undoes_a_set(void) {
    add_singletons();
    ingot_snapshot *before = capture();
    set_singleton(BY_SET, S, I32(7));
    ingot_snapshot *after = capture();
    CHECK_OK(ingot_snapshot_restore(before));
    check_singletons(0);
    CHECK_OK(ingot_snapshot_restore(after));
    check_singletons(7);
}

int main(int argc, char **argv) {
    RUN(a_set_changes_that_value_and_leaves_the_other_singletons_in_place);
    RUN(it_shares_a_value_with_entities_and_leaves_theirs_alone);
    RUN(the_value_that_it_had_is_destroyed);
    RUN(a_restore_undoes_a_set);
    return 0;
}
