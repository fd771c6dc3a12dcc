/* What counts in a value that has fields: not its padding, and nothing that is opaque in silence. */
#include "support/described.h"
#include "support/paths.h"

typedef struct nested {
    bool alive;
    gappy parts[2];
    uint8_t rank;
    ingot_entity friends[2];
} nested;

static ingot_component register_nested(const char *name, uint32_t flags) {
    ingot_type part = TYPE(.name = "Gappy", .size = sizeof(gappy), GAPPY_FIELDS);
    return COMPONENT(flags, name, sizeof(nested),
                     FIELDS(INGOT_FIELD(nested, friends, INGOT_FIELD_ENTITY),
                            INGOT_PADDING_AFTER(nested, friends, nested),
                            INGOT_FIELD(nested, rank, INGOT_FIELD_U8), INGOT_PADDING_AFTER(nested, rank, ingot_entity),
                            INGOT_FIELD(nested, parts, part), INGOT_PADDING_AFTER(nested, parts, uint8_t),
                            INGOT_FIELD(nested, alive, INGOT_FIELD_BOOL), INGOT_PADDING_AFTER(nested, alive, gappy)));
}

/* All members are zero. */
static void nested_fill(nested *value, int rubbish) {
    memset(value, rubbish, sizeof *value);
    memset(&value->alive, 0, sizeof value->alive);
    for (int i = 0; i < 2; i++) gappy_fill(&value->parts[i], 0, rubbish);
    memset(&value->rank, 0, sizeof value->rank);
    memset(value->friends, 0, sizeof value->friends);
}

static void the_macros_give_a_members_name_and_place_and_the_gap_behind_it(void) {
    const ingot_field parts = INGOT_FIELD(nested, parts, 77), inner = INGOT_PADDING_AFTER(gappy, small, uint32_t);
    const ingot_field last = INGOT_PADDING_AFTER(gappy, last, gappy);
    const ingot_field none = INGOT_PADDING_AFTER(gappy, large, uint16_t);
    CHECK(strcmp(parts.name, "parts") == 0 && parts.kind == 77 && parts.offset == 4 && parts.size == 24);
    CHECK(!inner.name && inner.kind == INGOT_FIELD_PADDING && inner.offset == 1 && inner.size == 3);
    CHECK(last.offset == 10 && last.size == 2 && none.offset == 8 && none.size == 0);
}

static void every_byte_of_a_member_counts_and_none_of_padding(void) {
    ingot_component plain = register_nested("Plain", 0), shared = register_nested("Common", INGOT_SHARED);
    nested padding, zero;
    nested_fill(&padding, 1);
    nested_fill(&zero, 0);
    ingot_entity entity = SPAWN({plain, 0, &zero}, {shared, 0, &zero});
    uint64_t before = checksum();
    for (size_t at = 0; at < sizeof(nested); at++) {
        nested value;
        bool is_padding = ((const unsigned char *)&padding)[at];
        nested_fill(&value, 0);
        ((unsigned char *)&value)[at] = 1;
        CHECK_OK(ingot_set(world, entity, plain, &value));
        CHECK((checksum() == before) == is_padding);
        CHECK_OK(ingot_set(world, entity, plain, &zero));
        CHECK_OK(ingot_set(world, entity, shared, &value));
        CHECK((checksum() == before) == is_padding);
        CHECK_OK(ingot_set(world, entity, shared, &zero));
    }
}

static void shared_values_that_differ_only_in_padding_are_one(void) {
    ingot_component shared = register_nested("Common", INGOT_SHARED);
    ingot_query *query = QUERY({shared, INGOT_READ});
    nested value;
    for (int rubbish = 0; rubbish < 10; rubbish++) {
        nested_fill(&value, rubbish);
        create(0, 10, VALUES({shared, 0, &value}));
    }
    CROWD(100, {B, 0, NULL});
    nested_fill(&value, 0xEE);
    apply(QUERY({B, 0}), ADD, shared, &value);
    nested_fill(&value, 0xFF);
    CHECK_OK(ingot_query_filter(query, shared, &value));
    CHECK(distinct_values(shared) == 1 && count_of(query) == 200);
}

static void the_checksum_follows_the_order_of_fields_and_not_their_layout_or_names(void) {
    const uint8_t packed[] = {7, 7, 7, 7, 7, 0, 0}, reversed[] = {0, 0, 9, 9, 7, 7, 7, 7, 7, 9, 9, 9};
    uint64_t sums[2];
    for (int i = 0; i < 2; i++) {
        reopen_world(world_desc(CHUNK));
        ingot_component component =
            i ? COMPONENT(0, "Thing", 7, FIELDS({"a", INGOT_FIELD_U8, 0, 1}, {"b", INGOT_FIELD_U32, 1, 4},
                                                {"c", INGOT_FIELD_U16, 5, 2}))
              : COMPONENT(0, "Thing", 12, FIELDS({NULL, INGOT_FIELD_U8, 8, 1}, {NULL, INGOT_FIELD_U32, 4, 4},
                                                 {NULL, INGOT_FIELD_U16, 0, 2},
                                                 {NULL, INGOT_FIELD_PADDING, 2, 2}, {NULL, INGOT_FIELD_PADDING, 9, 3}));
        SPAWN({component, 0, i ? packed : reversed});
        sums[i] = checksum();
    }
    CHECK(sums[0] == sums[1]);
}

static void check_opaque(ingot_component component, const char *name) {
    ingot_world *other = NULL;
    ingot_entity differing = 7;
    const char *part = NULL;
    uint64_t sum = 7, before = checksum();
    CHECK_OK(ingot_world_new(INGOT_DESC(ingot_world_desc, .on_error = on_error, .user = &heard), &other));
    CHECK_OK(ingot_reserve(world, VALUES({component, 0, NULL}), 10));
    CHECK(checksum() == before);
    const ingot_entity holders[] = {INGOT_GLOBALS, SPAWN({A, 0, NULL}), SPAWN({INGOT_TAG_PREFAB, 0, NULL})};
    for (size_t i = 0; i < COUNT_OF(holders); i++) {
        before = checksum();
        CHECK_OK(ingot_add(world, holders[i], component, NULL));
        REFUSED(ingot_world_checksum(world, &sum), INGOT_OPAQUE, name);
        REFUSED(ingot_world_fingerprint(world, &sum), INGOT_OPAQUE, name);
        REFUSED(ingot_world_diff(world, other, &differing, &part), INGOT_OPAQUE, name);
        REFUSED(ingot_world_diff(other, world, &differing, &part), INGOT_OPAQUE, name);
        CHECK_OK(ingot_remove(world, holders[i], component));
        CHECK(sum == 7 && differing == 7 && !part && checksum() == before);
    }
    ingot_world_free(other);
}

static ingot_hooks without_hash(void) {
    ingot_hooks hooks = owned_hooks;
    hooks.equals = NULL;
    hooks.hash = NULL;
    return hooks;
}

static void an_opaque_component_is_refused_by_name_while_an_entity_has_it(void) {
    const ingot_field address = {"address", INGOT_FIELD_OPAQUE, 0, 8};
    ingot_type pointer = TYPE(.name = "Pointer", .size = 8, FIELDS(address));
    ingot_hooks hooks = without_hash();
    check_opaque(COMPONENT(0, "Direct", 8, FIELDS(address)), "Direct");
    check_opaque(COMPONENT(INGOT_SHARED, "Common", 8, FIELDS(address)), "Common");
    check_opaque(COMPONENT(0, "Nested", 16, FIELDS({"pointers", pointer, 0, 16})), "Nested");
    check_opaque(register_vector("Listed", 0, vector_of("Pointers", pointer)), "Listed");
    check_opaque(register_owned("Owning", 0, hooks), "Owning");
    check_opaque(COMPONENT(0, "Untyped", sizeof(owned), .hooks = &hooks,
                           FIELDS({"all", INGOT_FIELD_BYTES, 0, sizeof(owned)})),
                 "Untyped");
}

static void a_hash_hook_speaks_for_a_value_whatever_its_fields_say(void) {
    ingot_component component = COMPONENT(0, "Hashed", sizeof(owned), .hooks = &owned_hooks,
                                          FIELDS({"all", INGOT_FIELD_OPAQUE, 0, sizeof(owned)}));
    ingot_entity entity = SPAWN({component, 0, NULL});
    uint64_t before = checksum();
    CHECK_OK(ingot_add(world, entity, A, NULL));
    SPAWN({component, 0, NULL});
    CHECK_OK(ingot_remove(world, entity, A));
    CHECK(visit(QUERY({component, 0})) == 2 && seen.at[1] == entity);
    CHECK_OK(ingot_destroy(world, seen.at[0]));
    CHECK(checksum() == before);
    ((owned *)ingot_get_mut(world, entity, component))->number++;
    CHECK(checksum() != before);
}

static void only_having_an_unhashed_component_counts(void) {
    const uint32_t flags[] = {0, INGOT_SHARED, INGOT_ENABLEABLE};
    for (size_t i = 0; i < COUNT_OF(flags); i++) {
        ingot_world *worlds[2];
        ingot_component cache = 0;
        ingot_entity entity = 0, differing;
        uint64_t sums[2], prints[2];
        const char *part;
        close_world();
        for (int twin = 0; twin < 2; twin++) {
            open_world(world_desc(CHUNK));
            cache = COMPONENT(flags[i] | INGOT_UNHASHED, "Cache", 4, FIELDS({"address", INGOT_FIELD_OPAQUE, 0, 4}));
            entity = SPAWN({cache, 0, I32(twin)});
            worlds[twin] = world, sums[twin] = checksum(), prints[twin] = fingerprint();
        }
        CHECK_OK(ingot_world_diff(worlds[0], world, &differing, &part));
        CHECK(sums[0] == sums[1] && prints[0] == prints[1] && differing == 0 && !part);
        CHECK_OK(ingot_remove(world, entity, cache));
        CHECK_OK(ingot_world_diff(worlds[0], world, &differing, &part));
        CHECK(checksum() != sums[0] && differing == entity && strcmp(part, "Cache") == 0);
        ingot_world_free(worlds[0]);
    }
}

static void shared_values_are_told_apart_although_they_are_unhashed_or_opaque(void) {
    ingot_component shared = COMPONENT(INGOT_SHARED | INGOT_UNHASHED, "Mesh", 4,
                                       FIELDS({NULL, INGOT_FIELD_OPAQUE, 0, 4}));
    ingot_component refused = 0;
    for (int i = 0; i < 30; i++) CHECK(value_of(SPAWN({shared, 0, I32(i % 3)}), shared) == i % 3);
    CHECK(distinct_values(shared) == 3);
    REFUSED(ingot_component_register(world, COMPONENT_DESC(INGOT_SHARED | INGOT_TRIVIALLY_RELOCATABLE, "Owning", 8,
                .hooks = &vector_hooks, FIELDS({NULL, INGOT_FIELD_OPAQUE, 0, 8})), &refused),
            INGOT_INVALID_ARGUMENT, "equals");
}

static void a_diff_names_the_first_component_by_name_and_sees_into_containers(void) {
    ingot_world *first = NULL;
    ingot_entity entity = 0, differing;
    const char *part;
    close_world();
    for (int twin = 0; twin < 2; twin++) {
        first = world;
        open_world(world_desc(CHUNK));
        ingot_component last = COMPONENT(.name = "Zeta", .size = 4), padded = register_nested("Gaps", 0);
        ingot_component list = register_vector("List", 0, vector_of("Numbers", INGOT_FIELD_I32));
        nested value;
        nested_fill(&value, twin);
        entity = SPAWN({last, 0, I32(twin)}, {padded, 0, &value}, {list, 0, VECTOR(int32_t, 1, twin)});
    }
    CHECK_OK(ingot_world_diff(first, world, &differing, &part));
    CHECK(differing == entity && strcmp(part, "List") == 0);
    ingot_world_free(first);
}

int main(int argc, char **argv) {
    RUN(the_macros_give_a_members_name_and_place_and_the_gap_behind_it);
    RUN(every_byte_of_a_member_counts_and_none_of_padding);
    RUN_ON_EVERY_PATH(shared_values_that_differ_only_in_padding_are_one);
    RUN(the_checksum_follows_the_order_of_fields_and_not_their_layout_or_names);
    RUN(an_opaque_component_is_refused_by_name_while_an_entity_has_it);
    RUN(a_hash_hook_speaks_for_a_value_whatever_its_fields_say);
    RUN(only_having_an_unhashed_component_counts);
    RUN(shared_values_are_told_apart_although_they_are_unhashed_or_opaque);
    RUN(a_diff_names_the_first_component_by_name_and_sees_into_containers);
    return 0;
}
