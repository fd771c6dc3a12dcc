/* Descriptions of types that are wrong. Each is refused by name, and registers nothing. */
#include "support/described.h"

#define INVALID(call, cause) REFUSED(call, INGOT_INVALID_ARGUMENT, cause)

static void check_type_name_is_free(const char *name) {
    CHECK(ingot_type_find(world, name) == 0);
    ingot_type other = TYPE(.name = name, .size = 123, FIELDS({"text", INGOT_FIELD_CHAR, 0, 123}));
    CHECK(ingot_type_find(world, name) == other);
}

static void refuse_type(ingot_type_desc desc, const char *cause, const char *field) {
    static unsigned serial;
    char name[32];
    ingot_type type = 0;
    snprintf(name, sizeof name, "Wrong%u", serial++);
    desc.name = name;
    INVALID(ingot_type_register(world, &desc, &type), cause);
    CHECK_MENTIONS(name);
    CHECK_MENTIONS(field);
    INVALID(ingot_cmd_type_register(buffer, &desc, &type), cause);
    CHECK_MENTIONS(name);
    CHECK_MENTIONS(field);
    CHECK(type == 0);
    check_type_name_is_free(name);
}

/* The fields are wrong for 16 bytes, of a struct and of a component alike. */
static void refuse_fields(const char *cause, const char *field, const ingot_field *fields, size_t count) {
    const ingot_component_desc *desc = COMPONENT_DESC(.name = "Wrong", .size = 16, .fields = fields, count);
    ingot_component component = 0;
    INVALID(ingot_component_register(world, desc, &component), cause);
    CHECK_MENTIONS("Wrong");
    CHECK_MENTIONS(field);
    INVALID(ingot_cmd_component_register(buffer, desc, &component), cause);
    CHECK_MENTIONS("Wrong");
    CHECK_MENTIONS(field);
    CHECK(component == 0 && ingot_component_find(world, "Wrong") == 0);
    refuse_type(*TYPE_DESC(.size = 16, .fields = fields, count), cause, field);
}

#define REFUSE_FIELDS(cause, ...) refuse_fields(cause, "culprit", LIST(ingot_field, __VA_ARGS__))

static void typed_fields_must_cover_every_byte(void) {
    REFUSE_FIELDS("before", {"culprit", INGOT_FIELD_U32, 4, 12});
    REFUSE_FIELDS("before", {"a", INGOT_FIELD_U8, 0, 1}, {"culprit", INGOT_FIELD_U32, 4, 12});
    REFUSE_FIELDS("after", {"a", INGOT_FIELD_U64, 0, 8}, {"culprit", INGOT_FIELD_U8, 8, 7});
    REFUSE_FIELDS("after", {"culprit", INGOT_FIELD_BOOL, 8, 1}, {"a", INGOT_FIELD_ENTITY, 0, 8});
}

static void a_field_must_lie_in_the_value_and_beside_the_others(void) {
    REFUSE_FIELDS("outside", {"culprit", INGOT_FIELD_U32, 0, 20});
    REFUSE_FIELDS("outside", {"a", INGOT_FIELD_U32, 0, 16}, {"culprit", INGOT_FIELD_U8, 16, 1});
    REFUSE_FIELDS("outside", {"culprit", INGOT_FIELD_U8, UINT32_MAX, 17});
    REFUSE_FIELDS("empty", {"a", INGOT_FIELD_U32, 0, 16}, {"culprit", INGOT_FIELD_U8, 16, 0});
    REFUSE_FIELDS("overlaps", {"a", INGOT_FIELD_U32, 0, 12}, {"culprit", INGOT_FIELD_U64, 8, 8});
    REFUSE_FIELDS("overlaps", {"a", INGOT_FIELD_U32, 0, 16}, {"culprit", INGOT_FIELD_PADDING, 15, 1});
    REFUSE_FIELDS("twice", {"culprit", INGOT_FIELD_U64, 0, 8}, {"culprit", INGOT_FIELD_U64, 8, 8});
}

static void a_field_must_hold_whole_values_of_a_known_kind(void) {
    ingot_type three = TYPE(.name = "Three", .size = 3, FIELDS({NULL, INGOT_FIELD_U8, 0, 3}));
    REFUSE_FIELDS("multiple", {"culprit", three, 0, 16});
    REFUSE_FIELDS("multiple", {"culprit", INGOT_FIELD_F64, 0, 12}, {"b", INGOT_FIELD_F32, 12, 4});
    REFUSE_FIELDS("multiple", {"culprit", INGOT_FIELD_ENTITY, 0, 4});
    REFUSE_FIELDS("unknown kind", {"culprit", INGOT_FIELD_OPAQUE + 1, 0, 16});
    REFUSE_FIELDS("unknown kind", {"culprit", three + 1000, 0, 16});
    REFUSE_FIELDS("unknown kind", {"culprit", UINT32_MAX, 0, 16});
}

static void a_field_without_a_name_is_named_by_its_place(void) {
    refuse_fields("overlaps", "2", LIST(ingot_field, {NULL, INGOT_FIELD_U32, 0, 4}, {NULL, INGOT_FIELD_U32, 4, 12},
                                        {NULL, INGOT_FIELD_U32, 8, 4}));
}

static void a_type_is_one_thing_with_a_size(void) {
    const ingot_field *all = &(ingot_field){NULL, INGOT_FIELD_U32, 0, 4};
    refuse_type(*TYPE_DESC(.size = 4), "one thing", "");
    refuse_type(*TYPE_DESC(INGOT_FIELD_U32, .size = 4, .fields = all, 1), "one thing", "");
    refuse_type(*TYPE_DESC(.size = 4, .fields = all, 1, CONSTANTS({"A", 1})), "one thing", "");
    refuse_type(*TYPE_DESC(.size = 4, .fields = all, 1, .container = &vector_container), "one thing", "");
    refuse_type(*TYPE_DESC(INGOT_FIELD_U32, .size = 4, CONSTANTS({"A", 1}), &vector_container), "one thing", "");
    refuse_type(*TYPE_DESC(INGOT_FIELD_U32, .container = &vector_container), "size", "");
}

static void an_enum_is_an_integer_with_named_constants_that_fit(void) {
    refuse_type(*TYPE_DESC(INGOT_FIELD_F32, .size = 4, CONSTANTS({"A", 1})), "integer", "");
    refuse_type(*TYPE_DESC(INGOT_FIELD_ENTITY, .size = 8, CONSTANTS({"A", 1})), "integer", "");
    refuse_type(*TYPE_DESC(INGOT_FIELD_U8, .size = 4, CONSTANTS({"A", 1})), "integer", "");
    refuse_type(*TYPE_DESC(INGOT_FIELD_U8, .size = 1, CONSTANTS({"A", 255}, {"Culprit", 256})), "hold", "Culprit");
    refuse_type(*TYPE_DESC(INGOT_FIELD_U8, .size = 1, CONSTANTS({"Culprit", -1})), "hold", "Culprit");
    refuse_type(*TYPE_DESC(INGOT_FIELD_I8, .size = 1, CONSTANTS({"A", -128}, {"Culprit", 128})), "hold", "Culprit");
    refuse_type(*TYPE_DESC(INGOT_FIELD_I8, .size = 1, CONSTANTS({"Culprit", 0}, {"Culprit", 1})), "twice", "Culprit");
    refuse_type(*TYPE_DESC(INGOT_FIELD_I8, .size = 1, CONSTANTS({NULL, 0})), "no name", "");
    refuse_type(*TYPE_DESC(INGOT_FIELD_I8, .size = 1, CONSTANTS({"", 0})), "no name", "");
}

static void a_container_has_known_items_and_the_functions_that_they_need(void) {
    const ingot_container *blind = INGOT_DESC(ingot_container, .update = vector_update);
    const ingot_container *read_only = INGOT_DESC(ingot_container, .read = vector_read);
    ingot_type link = TYPE(.name = "Link", .size = sizeof(linked), .fields = &linked_target, 1);
    refuse_type(*TYPE_DESC(INGOT_FIELD_U8, .size = 8, .container = blind), "read", "");
    refuse_type(*TYPE_DESC(INGOT_FIELD_ENTITY, .size = 8, .container = read_only), "update", "");
    refuse_type(*TYPE_DESC(link, .size = 8, .container = read_only), "update", "");
    refuse_type(*TYPE_DESC(vector_of("Links", link), .size = 8, .container = read_only), "update", "");
    refuse_type(*TYPE_DESC(INGOT_FIELD_PADDING, .size = 8, .container = read_only), "element", "");
    refuse_type(*TYPE_DESC(UINT32_MAX, .size = 8, .container = read_only), "element", "");
    TYPE(INGOT_FIELD_U8, "Bytes", 8, .container = read_only);
}

static void missing_arguments_and_reserved_names_are_refused(void) {
    ingot_type_desc desc = *TYPE_DESC(.name = "Good", .size = 4, FIELDS({NULL, INGOT_FIELD_U32, 0, 4})), info = desc;
    ingot_type type = 0;
    INVALID(ingot_type_register(world, NULL, &type), "NULL");
    INVALID(ingot_type_register(world, &desc, NULL), "NULL");
    INVALID(ingot_type_register(world, &(ingot_type_desc){.name = "Good"}, &type), "struct_size");
    INVALID(ingot_type_register(world, TYPE_DESC(.size = 4, .fields = desc.fields, 1), &type), "name");
    INVALID(ingot_type_register(world, TYPE_DESC(.name = "", 4, desc.fields, 1), &type), "name");
    INVALID(ingot_type_register(world, TYPE_DESC(.name = "ingot.x", 4, desc.fields, 1), &type), "ingot.x");
    INVALID(ingot_type_register(world, TYPE_DESC(.name = "Good", 4, NULL, 1), &type), "NULL");
    INVALID(ingot_type_register(world, TYPE_DESC(INGOT_FIELD_U32, "Good", 4, .constant_count = 1), &type), "NULL");
    INVALID(ingot_type_register(world, TYPE_DESC(INGOT_FIELD_U32, "Good", 4, .container = &(ingot_container){0}),
                                &type),
            "struct_size");
    REFUSED(ingot_type_register(world, TYPE_DESC(.name = "Good", SIZE_MAX, desc.fields, 1), &type), INGOT_LIMIT,
            "Good");
    CHECK_STATUS(ingot_type_register(NULL, &desc, &type), INGOT_INVALID_ARGUMENT);
    CHECK_STATUS(ingot_cmd_type_register(NULL, &desc, &type), INGOT_INVALID_ARGUMENT);
    INVALID(ingot_type_info(world, UINT32_MAX, &info), "type");
    INVALID(ingot_type_info(world, INGOT_FIELD_OPAQUE + 1, &info), "type");
    INVALID(ingot_type_info(world, INGOT_FIELD_U8, NULL), "NULL");
    INVALID(ingot_component_register(world, COMPONENT_DESC(.name = "Stored", .size = 4, .storage = 1), &type),
            "storage");
    CHECK(type == 0 && info.size == 4);
    check_type_name_is_free("Good");
}

static void types_nest_32_deep_and_no_deeper(void) {
    ingot_type type = INGOT_FIELD_ENTITY;
    for (int depth = 1; depth <= 32; depth++) {
        char name[32];
        snprintf(name, sizeof name, "Level%d", depth);
        type = TYPE(.name = name, .size = 8, FIELDS({"inner", type, 0, 8}));
    }
    refuse_type(*TYPE_DESC(.size = 8, FIELDS({"culprit", type, 0, 8})), "32 deep", "culprit");
    refuse_type(*TYPE_DESC(type, .size = 8, .container = &vector_container), "32 deep", "");

    ingot_component deep = COMPONENT(.name = "Deep", .size = 8, FIELDS({"outer", type, 0, 8}));
    ingot_entity placeholder;
    CHECK_OK(ingot_cmd_spawn(buffer, NULL, 0, &placeholder));
    CHECK_OK(ingot_cmd_add(buffer, INGOT_GLOBALS, deep, &placeholder));
    CHECK_OK(ingot_commands_playback(buffer, NULL));
    CHECK(*(const ingot_entity *)ingot_get(world, INGOT_GLOBALS, deep) == ingot_commands_resolve(buffer, placeholder));
}

static void a_default_that_holds_a_placeholder_is_refused(void) {
    ingot_entity placeholder;
    ingot_component component = 0;
    CHECK_OK(ingot_cmd_spawn(buffer, NULL, 0, &placeholder));
    ingot_type link = TYPE(.name = "Link", .size = sizeof(linked), .fields = &linked_target, 1);
    const linked links[2] = {{1, INGOT_GLOBALS}, {2, placeholder}};
    const ingot_component_desc *wrong[] = {
        COMPONENT_DESC(0, "Wrong", sizeof(linked), 0, &links[1], NULL, &linked_target, 1),
        COMPONENT_DESC(INGOT_SHARED, "Wrong", sizeof links, 0, links, FIELDS({"links", link, 0, sizeof links})),
        COMPONENT_DESC(INGOT_TRIVIALLY_RELOCATABLE, "Wrong", sizeof(vector), 0, VECTOR(linked, links[0], links[1]),
                       &vector_hooks, FIELDS({"links", vector_of("Links", link), 0, sizeof(vector)})),
    };
    for (size_t i = 0; i < COUNT_OF(wrong); i++) {
        REFUSED(ingot_component_register(world, wrong[i], &component), INGOT_NO_ENTITY, "placeholder");
        CHECK_MENTIONS("Wrong");
        REFUSED(ingot_cmd_component_register(buffer, wrong[i], &component), INGOT_NO_ENTITY, "placeholder");
    }
    CHECK(component == 0 && ingot_component_find(world, "Wrong") == 0 && vectors.live == 0);
    COMPONENT(0, "Right", sizeof(linked), 0, &(linked){placeholder, INGOT_GLOBALS}, NULL, &linked_target, 1);
}

int main(int argc, char **argv) {
    RUN(typed_fields_must_cover_every_byte);
    RUN(a_field_must_lie_in_the_value_and_beside_the_others);
    RUN(a_field_must_hold_whole_values_of_a_known_kind);
    RUN(a_field_without_a_name_is_named_by_its_place);
    RUN(a_type_is_one_thing_with_a_size);
    RUN(an_enum_is_an_integer_with_named_constants_that_fit);
    RUN(a_container_has_known_items_and_the_functions_that_they_need);
    RUN(missing_arguments_and_reserved_names_are_refused);
    RUN(types_nest_32_deep_and_no_deeper);
    RUN(a_default_that_holds_a_placeholder_is_refused);
    return 0;
}
