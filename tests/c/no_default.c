/* INGOT_NO_DEFAULT: no path makes a value from nothing, and every path takes one that is given. */
#include "support/described.h"
#include "support/paths.h"

#define NEEDS_A_VALUE(call) REFUSED_WHOLE(call, INGOT_INVALID_ARGUMENT, "Required")

static const uint32_t variants[] = {0, INGOT_ENABLEABLE, INGOT_SHARED};

static ingot_component reopen_with_required(uint32_t flags) {
    reopen_world(world_desc(CHUNK));
    return COMPONENT(flags | INGOT_NO_DEFAULT, "Required", sizeof(int32_t));
}

static void a_call_that_would_need_the_default_is_refused(void) {
    for (size_t i = 0; i < COUNT_OF(variants); i++) {
        ingot_component required = reopen_with_required(variants[i]);
        const ingot_value none[] = {{A, 0, NULL}, {required, 0, NULL}};
        ingot_entity has = SPAWN({A, 0, NULL}, {required, 0, I32(5)}), lacks = SPAWN({A, 0, NULL});
        ingot_query *both = QUERY({A, 0});
        size_t events = 0;
        /* The quick paths take over once an archetype and its edges are known. */
        CHECK_OK(ingot_add(world, lacks, required, I32(6)));
        CHECK_OK(ingot_remove(world, lacks, required));
        NEEDS_A_VALUE(ingot_spawn(world, none, 2, NULL));
        NEEDS_A_VALUE(ingot_spawn_many(world, none, 2, 100, NULL));
        NEEDS_A_VALUE(ingot_instantiate(world, lacks, none, 2, 3, NULL));
        NEEDS_A_VALUE(ingot_add(world, lacks, required, NULL));
        NEEDS_A_VALUE(ingot_add(world, INGOT_GLOBALS, required, NULL));
        NEEDS_A_VALUE(ingot_edit(world, lacks, none, 2, NULL, 0));
        NEEDS_A_VALUE(ingot_set(world, has, required, NULL));
        NEEDS_A_VALUE(ingot_bulk_add(both, required, NULL));
        NEEDS_A_VALUE(ingot_bulk_set(both, required, NULL));
        listen_to(INGOT_ON_SEND, required, count_events, &events);
        NEEDS_A_VALUE(ingot_send(world, required, NULL));
        CHECK(events == 0 && value_of(has, required) == 5);
    }
}

static void a_command_without_a_value_is_refused_when_it_is_recorded(void) {
    for (size_t i = 0; i < COUNT_OF(variants); i++) {
        ingot_component required = reopen_with_required(variants[i]);
        const ingot_value none[] = {{A, 0, NULL}, {required, 0, NULL}}, given[] = {{A, 0, NULL}, {required, 0, I32(5)}};
        ingot_entity entity = SPAWN({A, 0, NULL});
        /* Each follows a command of its own shape, which it might join. */
        CHECK_OK(ingot_cmd_spawn(buffer, given, 2, NULL));
        NEEDS_A_VALUE(ingot_cmd_spawn(buffer, none, 2, NULL));
        CHECK_OK(ingot_cmd_instantiate(buffer, entity, given, 2, NULL));
        NEEDS_A_VALUE(ingot_cmd_instantiate(buffer, entity, none, 2, NULL));
        CHECK_OK(ingot_cmd_add(buffer, entity, required, I32(5)));
        NEEDS_A_VALUE(ingot_cmd_add(buffer, entity, required, NULL));
        CHECK_OK(ingot_cmd_set(buffer, entity, required, I32(5)));
        NEEDS_A_VALUE(ingot_cmd_set(buffer, entity, required, NULL));
        NEEDS_A_VALUE(ingot_cmd_edit(buffer, entity, none, 2, NULL, 0));
        NEEDS_A_VALUE(ingot_cmd_send(buffer, required, NULL));
        ingot_query *all = QUERY({A, 0});
        NEEDS_A_VALUE(ingot_cmd_bulk_add(buffer, all, required, NULL));
        CHECK(play() == 0 && visit(all) == 3);
        for (size_t e = 0; e < 3; e++) CHECK(value_of(seen.at[e], required) == 5);
    }
}

static void a_call_that_keeps_or_copies_a_value_needs_none(void) {
    for (size_t i = 0; i < COUNT_OF(variants); i++) {
        ingot_component required = reopen_with_required(variants[i]);
        ingot_entity has = SPAWN({required, 0, I32(5)}), copy;
        CHECK_OK(ingot_add(world, has, required, NULL));
        CHECK_OK(ingot_edit(world, has, VALUES({required, 0, NULL}, {B, 0, NULL}), NULL, 0));
        CHECK_OK(ingot_bulk_add(QUERY({B, 0}), required, NULL));
        CHECK_OK(ingot_instantiate(world, has, VALUES({required, 0, NULL}), 1, &copy));
        CHECK(value_of(has, required) == 5 && value_of(copy, required) == 5);
        if (variants[i] == INGOT_SHARED) {
            NEEDS_A_VALUE(ingot_reserve(world, VALUES({required, 0, NULL}), 100));
        } else {
            CHECK_OK(ingot_reserve(world, VALUES({required, 0, NULL}), 100));
        }
    }
}

static void a_value_that_is_given_is_taken(void) {
    for (size_t i = 0; i < COUNT_OF(variants); i++) {
        ingot_component required = reopen_with_required(variants[i]);
        ingot_query *all = QUERY({A, 0});
        create(0, 100, VALUES({A, 0, NULL}, {required, 0, I32(1)}));
        create(0, 100, VALUES({A, 0, NULL}));
        apply(all, ADD, required, I32(2));
        apply(all, ADD, B, NULL);
        ingot_snapshot *snapshot = capture();
        apply(all, SET, required, I32(3));
        CHECK(visit(all) == 200 && value_of(seen.at[0], required) == 3);
        apply(all, DESTROY, 0, NULL);
        CHECK_OK(ingot_snapshot_restore(snapshot));
        CHECK(visit(all) == 200);
        for (size_t e = 0; e < 200; e++) CHECK(value_of(seen.at[e], required) == 2);
    }
}

static void a_module_that_does_not_know_of_the_flag_gets_no_default_either(void) {
    const ingot_component_desc *typed = COMPONENT_DESC(INGOT_NO_DEFAULT, "Required", 4,
                                                       FIELDS({"n", INGOT_FIELD_I32, 0, 4}));
    ingot_component required = register_component(typed);
    CHECK(COMPONENT(0, "Required", 4) == required);
    NEEDS_A_VALUE(ingot_add(world, INGOT_GLOBALS, required, NULL));

    /* The typed description holds although it comes second. */
    reopen_world(world_desc(CHUNK));
    required = COMPONENT(0, "Required", 4);
    CHECK(register_component(typed) == required);
    NEEDS_A_VALUE(ingot_add(world, INGOT_GLOBALS, required, NULL));
}

static void the_flag_goes_with_no_default_value_or_construct_hook(void) {
    ingot_component component;
    NEEDS_A_VALUE(ingot_component_register(world, COMPONENT_DESC(INGOT_NO_DEFAULT, "Required", 4, 0, I32(1)),
                                           &component));
    NEEDS_A_VALUE(ingot_component_register(
        world, COMPONENT_DESC(INGOT_NO_DEFAULT, "Required", sizeof(owned), .hooks = &owned_hooks), &component));
}

int main(int argc, char **argv) {
    RUN(a_call_that_would_need_the_default_is_refused);
    RUN(a_command_without_a_value_is_refused_when_it_is_recorded);
    RUN(a_call_that_keeps_or_copies_a_value_needs_none);
    RUN_ON_EVERY_PATH(a_value_that_is_given_is_taken);
    RUN(a_module_that_does_not_know_of_the_flag_gets_no_default_either);
    RUN(the_flag_goes_with_no_default_value_or_construct_hook);
    return 0;
}
