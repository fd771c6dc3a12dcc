/* Registering a name again: which descriptions agree, and which of them holds afterwards. */
#include "support/described.h"

#define PAIR(...) COMPONENT_DESC(.name = "Pair", .size = 8, __VA_ARGS__)
#define GAPPY(...) COMPONENT_DESC(.name = "Gappy", .size = sizeof(gappy), __VA_ARGS__)

/* Whichever comes first, the other gets its id or is refused by name. */
static void check_agreement(bool agree, const ingot_component_desc *a, const ingot_component_desc *b) {
    static unsigned serial;
    for (int first = 0; first < 2; first++) {
        ingot_component_desc both[2] = {*a, *b};
        char name[32];
        snprintf(name, sizeof name, "Twice%u", serial++);
        both[0].name = both[1].name = name;
        ingot_component known = register_component(&both[first]), again = 0;
        if (agree) {
            CHECK(register_component(&both[!first]) == known);
        } else {
            REFUSED(ingot_component_register(world, &both[!first], &again), INGOT_MISMATCH, name);
            REFUSED(ingot_cmd_component_register(buffer, &both[!first], &again), INGOT_MISMATCH, name);
        }
        CHECK(again == 0 && register_component(&both[first]) == known);
    }
}

#define AGREE(...) check_agreement(true, __VA_ARGS__)
#define DIFFER(...) check_agreement(false, __VA_ARGS__)

static const ingot_field a_at_0 = {"a", INGOT_FIELD_I32, 0, 4}, b_at_4 = {"b", INGOT_FIELD_I32, 4, 4};

static void the_names_of_fields_count_where_both_have_them(void) {
    const ingot_component_desc *named = PAIR(FIELDS(a_at_0, b_at_4));
    DIFFER(named, PAIR(FIELDS({"b", INGOT_FIELD_I32, 0, 4}, {"a", INGOT_FIELD_I32, 4, 4})));
    DIFFER(named, PAIR(FIELDS(a_at_0, {"c", INGOT_FIELD_I32, 4, 4})));
    DIFFER(named, PAIR(FIELDS({"b", INGOT_FIELD_BYTES, 0, 4})));
    DIFFER(PAIR(FIELDS({"a", INGOT_FIELD_ENTITY, 0, 8})), PAIR(FIELDS({"b", INGOT_FIELD_ENTITY, 0, 8})));
    AGREE(named, PAIR(FIELDS({NULL, INGOT_FIELD_I32, 0, 4}, {NULL, INGOT_FIELD_I32, 4, 4})));
    AGREE(named, PAIR(FIELDS(b_at_4, a_at_0)));
}

static void kinds_count_at_every_depth_and_the_names_of_types_do_not(void) {
    ingot_type pair = TYPE(.name = "Pair", .size = 8, FIELDS(a_at_0, b_at_4));
    ingot_type alias = TYPE(.name = "geometry::Pair", .size = 8, FIELDS(a_at_0, b_at_4));
    ingot_type floats = TYPE(.name = "Floats", .size = 8, FIELDS(a_at_0, {"b", INGOT_FIELD_F32, 4, 4}));
    ingot_type swapped = TYPE(.name = "Swapped", .size = 8,
                              FIELDS({"b", INGOT_FIELD_I32, 0, 4}, {"a", INGOT_FIELD_I32, 4, 4}));
    ingot_type mode = TYPE(INGOT_FIELD_I32, "Mode", 4, CONSTANTS({"Off", 0}));
    AGREE(PAIR(FIELDS({"p", pair, 0, 8})), PAIR(FIELDS({"p", alias, 0, 8})));
    AGREE(PAIR(FIELDS(a_at_0, b_at_4)), PAIR(FIELDS(a_at_0, {"b", mode, 4, 4})));
    DIFFER(PAIR(FIELDS({"p", pair, 0, 8})), PAIR(FIELDS({"p", floats, 0, 8})));
    DIFFER(PAIR(FIELDS({"p", pair, 0, 8})), PAIR(FIELDS({"p", swapped, 0, 8})));
    DIFFER(PAIR(FIELDS(a_at_0, b_at_4)), PAIR(FIELDS(a_at_0, {"b", INGOT_FIELD_U32, 4, 4})));
    DIFFER(COMPONENT_DESC(.size = sizeof(vector), FIELDS({"p", vector_of("Pairs", pair), 0, sizeof(vector)})),
           COMPONENT_DESC(.size = sizeof(vector), FIELDS({"p", vector_of("Others", floats), 0, sizeof(vector)})));
}

static void an_untyped_description_agrees_with_one_that_has_its_handles_and_padding(void) {
    ingot_type handle = TYPE(.name = "Handle", .size = 8, FIELDS({"who", INGOT_FIELD_ENTITY, 0, 8}));
    ingot_type inner = TYPE(.name = "Gappy", .size = sizeof(gappy), GAPPY_FIELDS);
    const ingot_component_desc *with_handle = PAIR(FIELDS({NULL, INGOT_FIELD_ENTITY, 0, 8}));
    AGREE(GAPPY(GAPPY_FIELDS), GAPPY(.fields = NULL));
    AGREE(GAPPY(GAPPY_FIELDS), GAPPY(FIELDS({NULL, INGOT_FIELD_PADDING, 1, 3})));
    AGREE(GAPPY(FIELDS({"inner", inner, 0, sizeof(gappy)})), GAPPY(FIELDS({NULL, INGOT_FIELD_PADDING, 10, 2})));
    AGREE(PAIR(FIELDS({"target", handle, 0, 8})), with_handle);
    DIFFER(GAPPY(GAPPY_FIELDS), GAPPY(FIELDS({NULL, INGOT_FIELD_PADDING, 1, 4})));
    DIFFER(GAPPY(FIELDS({"inner", inner, 0, sizeof(gappy)})), GAPPY(FIELDS({NULL, INGOT_FIELD_PADDING, 9, 2})));
    DIFFER(PAIR(FIELDS({"target", INGOT_FIELD_U64, 0, 8})), with_handle);
}

static void the_assign_hook_does_not_count_and_the_flags_do(void) {
    ingot_hooks without = vector_hooks;
    without.assign = NULL;
    AGREE(PAIR(.flags = INGOT_TRIVIALLY_RELOCATABLE, .hooks = &vector_hooks),
          PAIR(.flags = INGOT_TRIVIALLY_RELOCATABLE, .hooks = &without));
    DIFFER(PAIR(.flags = INGOT_UNHASHED), PAIR(.flags = 0));
    DIFFER(PAIR(.flags = INGOT_NO_DEFAULT), PAIR(.flags = 0));
}

static ingot_entity spawn_gappy(ingot_component component, uint32_t number, int rubbish) {
    gappy value;
    gappy_fill(&value, number, rubbish);
    return SPAWN({component, 0, &value});
}

static void the_typed_description_holds_whichever_came_first(void) {
    ingot_component component = register_component(GAPPY(.fields = NULL));
    ingot_entity entity = spawn_gappy(component, 7, 0x11);
    ingot_snapshot *snapshot = capture();
    register_component(GAPPY(GAPPY_FIELDS));
    register_component(GAPPY(.fields = NULL));
    ingot_component_desc info = {.struct_size = sizeof info};
    CHECK_OK(ingot_component_info(world, component, &info));
    CHECK(info.field_count == 5 && strcmp(info.fields[2].name, "large") == 0);
    uint64_t before = checksum();
    gappy_fill(ingot_get_mut(world, entity, component), 7, 0x22);
    CHECK(checksum() == before);
    CHECK_OK(ingot_snapshot_restore(snapshot));
    CHECK(checksum() == before);
}

static void a_handle_that_the_typed_description_adds_is_resolved(void) {
    ingot_component component = register_component(PAIR(.fields = NULL));
    ingot_type handle = TYPE(.name = "Handle", .size = 8, FIELDS({"who", INGOT_FIELD_ENTITY, 0, 8}));
    ingot_entity holder = SPAWN({component, 0, NULL}), placeholder;
    register_component(PAIR(FIELDS({"target", handle, 0, 8})));
    CHECK_OK(ingot_cmd_spawn(buffer, NULL, 0, &placeholder));
    REFUSED(ingot_set(world, holder, component, &placeholder), INGOT_NO_ENTITY, "placeholder");
    REFUSED(ingot_spawn(world, VALUES({component, 0, &placeholder}), NULL), INGOT_NO_ENTITY, "placeholder");
    CHECK_OK(ingot_cmd_set(buffer, holder, component, &placeholder));
    CHECK_OK(ingot_commands_playback(buffer, NULL));
    CHECK(*(const ingot_entity *)ingot_get(world, holder, component) == ingot_commands_resolve(buffer, placeholder));
}

static void a_placeholder_that_was_recorded_as_bytes_is_reported(void) {
    ingot_component component = register_component(PAIR(.fields = NULL));
    ingot_type handle = TYPE(.name = "Handle", .size = 8, FIELDS({"who", INGOT_FIELD_ENTITY, 0, 8}));
    ingot_entity placeholder;
    CHECK_OK(ingot_cmd_spawn(buffer, NULL, 0, &placeholder));
    CHECK_OK(ingot_cmd_add(buffer, INGOT_GLOBALS, component, &placeholder));
    register_component(PAIR(FIELDS({"target", handle, 0, 8})));
    CHECK(play() == 1 && !ingot_has(world, INGOT_GLOBALS, component));
    CHECK_HEARD(INGOT_NO_ENTITY, "placeholder");
}

static void a_foreign_placeholder_that_was_recorded_as_bytes_is_not_taken_for_another(void) {
    ingot_component component = register_component(PAIR(.fields = NULL));
    ingot_type handle = TYPE(.name = "Handle", .size = 8, FIELDS({"who", INGOT_FIELD_ENTITY, 0, 8}));
    ingot_entity own, foreign;
    CHECK_OK(ingot_cmd_spawn(new_buffer(), NULL, 0, &foreign));
    CHECK_OK(ingot_cmd_spawn(buffer, NULL, 0, &own));
    CHECK_OK(ingot_cmd_spawn(buffer, VALUES({LINK, 0, &(linked){0, own}}, {component, 0, &foreign}), NULL));
    register_component(PAIR(FIELDS({"target", handle, 0, 8})));
    CHECK(play() == 1 && ingot_entity_count(world) == 1);
    CHECK_HEARD(INGOT_NO_ENTITY, "placeholder");
}

static void names_alone_do_not_displace_the_typed_description_of_a_type(void) {
    ingot_type type = TYPE(.name = "Two", .size = 8, FIELDS({NULL, INGOT_FIELD_I32, 0, 4}, {NULL, INGOT_FIELD_F32, 4, 4}));
    ingot_type_desc info = {.struct_size = sizeof info};
    CHECK(TYPE(.name = "Two", .size = 8, FIELDS({"first", INGOT_FIELD_BYTES, 0, 4})) == type);
    CHECK_OK(ingot_type_info(world, type, &info));
    CHECK(info.field_count == 2 && info.fields[0].kind == INGOT_FIELD_I32);
}

static void shared_values_in_use_are_found_by_the_typed_description(void) {
    ingot_component shared = register_component(GAPPY(.flags = INGOT_SHARED));
    ingot_query *query = QUERY({shared, INGOT_READ});
    for (uint32_t number = 0; number < 100; number++) spawn_gappy(shared, number, 0x11);
    CHECK_OK(ingot_query_filter(query, shared, ingot_get(world, spawn_gappy(shared, 5, 0x11), shared)));
    ingot_snapshot *snapshot = capture();
    CHECK(register_component(GAPPY(.flags = INGOT_SHARED, GAPPY_FIELDS)) == shared);
    for (int round = 0; round < 2; round++) {
        for (uint32_t number = 0; number < 100; number++) spawn_gappy(shared, number, 0x22 + round);
        CHECK(distinct_values(shared) == 100 && count_of(query) == 3);
        CHECK_OK(ingot_world_validate(world));
        CHECK_OK(ingot_snapshot_restore(snapshot));
    }
}

static void a_description_that_would_merge_shared_values_in_use_is_refused(void) {
    const ingot_component_desc *typed = GAPPY(.flags = INGOT_SHARED, GAPPY_FIELDS);
    ingot_component shared = register_component(GAPPY(.flags = INGOT_SHARED)), again = 0;
    spawn_gappy(shared, 1, 0x11);
    ingot_entity second = spawn_gappy(shared, 1, 0x22);
    REFUSED_WHOLE(ingot_component_register(world, typed, &again), INGOT_MISMATCH, "Gappy");
    REFUSED_WHOLE(ingot_cmd_component_register(buffer, typed, &again), INGOT_BUSY, "Gappy");
    CHECK_OK(ingot_destroy(world, spawn_gappy(shared, 1, 0x11)));
    CHECK(distinct_values(shared) == 2);

    /* A restore would bring the second value back. */
    ingot_snapshot *snapshot = capture();
    CHECK_OK(ingot_destroy(world, second));
    REFUSED_WHOLE(ingot_component_register(world, typed, &again), INGOT_MISMATCH, "Gappy");
    ingot_snapshot_free(snapshot);
    CHECK(again == 0 && register_component(typed) == shared);
    spawn_gappy(shared, 1, 0x33);
    CHECK(distinct_values(shared) == 1);
}

static void a_type_keeps_its_id_and_its_shape(void) {
    ingot_type pair = TYPE(.name = "Pair", .size = 8, FIELDS(a_at_0, b_at_4)), again = 0;
    ingot_type mode = TYPE(INGOT_FIELD_U8, "Mode", 1, CONSTANTS({"Off", 0}, {"On", 1}));
    ingot_type list = vector_of("List", pair);
    CHECK(pair != mode && mode != list && pair > INGOT_FIELD_OPAQUE);
    CHECK(TYPE(.name = "Pair", .size = 8, FIELDS(a_at_0, b_at_4)) == pair && vector_of("List", pair) == list);
    CHECK(TYPE(INGOT_FIELD_U8, "Mode", 1, CONSTANTS({"On", 1}, {"Off", 0})) == mode);
    const ingot_type_desc *others[] = {
        TYPE_DESC(.name = "Pair", .size = 4, FIELDS(a_at_0)),
        TYPE_DESC(.name = "Pair", .size = 8, FIELDS({"b", INGOT_FIELD_I32, 0, 4}, {"a", INGOT_FIELD_I32, 4, 4})),
        TYPE_DESC(INGOT_FIELD_I64, "Pair", 8, CONSTANTS({"Off", 0})),
        TYPE_DESC(INGOT_FIELD_U8, "Mode", 1, CONSTANTS({"Off", 1}, {"On", 0})),
        TYPE_DESC(INGOT_FIELD_U8, "Mode", 1, CONSTANTS({"Off", 0})),
        TYPE_DESC(INGOT_FIELD_I8, "Mode", 1, CONSTANTS({"Off", 0}, {"On", 1})),
        TYPE_DESC(mode, "List", sizeof(vector), .container = &vector_container),
    };
    for (size_t i = 0; i < COUNT_OF(others); i++) {
        REFUSED(ingot_type_register(world, others[i], &again), INGOT_MISMATCH, others[i]->name);
    }
    CHECK(again == 0);
}

static void info_gives_back_a_copy_of_what_was_registered(void) {
    static const size_t sizes[] = {1, 8, 1, 1, 1, 2, 4, 8, 1, 2, 4, 8, 4, 8, 1, 1};
    ingot_type_desc info = {.struct_size = sizeof info};
    for (ingot_type kind = 0; kind < COUNT_OF(sizes); kind++) {
        CHECK_OK(ingot_type_info(world, kind, &info));
        CHECK(info.size == sizes[kind] && info.name[0] && !info.fields && !info.constants && !info.container);
    }
    char text[] = "Word";
    ingot_type mode = TYPE(INGOT_FIELD_I16, text, 2, CONSTANTS({"Off", -2}, {text, 7}));
    ingot_type pair = TYPE(.name = "Pair", .size = 4, FIELDS({text, mode, 0, 4}));
    ingot_type list = vector_of("List", pair);
    text[0] = '?';
    CHECK_OK(ingot_type_info(world, mode, &info));
    CHECK(strcmp(info.name, "Word") == 0 && info.element == INGOT_FIELD_I16 && info.size == 2);
    CHECK(info.constant_count == 2 && info.constants[0].value == -2 && strcmp(info.constants[1].name, "Word") == 0);
    CHECK_OK(ingot_type_info(world, pair, &info));
    CHECK(info.field_count == 1 && info.fields[0].kind == mode && strcmp(info.fields[0].name, "Word") == 0);
    CHECK(register_type(&info) == pair);
    CHECK_OK(ingot_type_info(world, list, &info));
    CHECK(info.element == pair && info.container->read == vector_read && !info.container->rebuild && !info.fields);
    CHECK(register_type(&info) == list);
}

int main(int argc, char **argv) {
    RUN(the_names_of_fields_count_where_both_have_them);
    RUN(kinds_count_at_every_depth_and_the_names_of_types_do_not);
    RUN(an_untyped_description_agrees_with_one_that_has_its_handles_and_padding);
    RUN(the_assign_hook_does_not_count_and_the_flags_do);
    RUN(the_typed_description_holds_whichever_came_first);
    RUN(a_handle_that_the_typed_description_adds_is_resolved);
    RUN(a_placeholder_that_was_recorded_as_bytes_is_reported);
    RUN(a_foreign_placeholder_that_was_recorded_as_bytes_is_not_taken_for_another);
    RUN(names_alone_do_not_displace_the_typed_description_of_a_type);
    RUN(shared_values_in_use_are_found_by_the_typed_description);
    RUN(a_description_that_would_merge_shared_values_in_use_is_refused);
    RUN(a_type_keeps_its_id_and_its_shape);
    RUN(info_gives_back_a_copy_of_what_was_registered);
    return 0;
}
