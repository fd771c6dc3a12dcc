/* Registering components, and values of every size and alignment. */
#include "support/paths.h"

static void a_known_name_with_the_same_layout_gives_the_same_id(void) {
    CHECK(A >= 64 && A != B);
    CHECK(COMPONENT(.name = "Alpha", .size = 4) == A);
    CHECK(COMPONENT(.name = "Alpha", .size = 4, .align = 4) == A);
    CHECK(register_linked("Link", 0) == LINK);
    CHECK(ingot_component_find(world, "Alpha") == A);
    CHECK(ingot_component_find(world, "Alph") == 0 && ingot_component_find(world, "alpha") == 0);
}

static void a_known_name_with_another_layout_is_a_mismatch(void) {
    ingot_hooks fewer = owned_hooks;
    fewer.construct = NULL;
    ingot_field moved = {"target", INGOT_FIELD_ENTITY, 0, 8};
    const ingot_component_desc *descs[] = {
        INGOT_DESC(ingot_component_desc, .name = "Alpha", .size = 8),
        INGOT_DESC(ingot_component_desc, .name = "Alpha", .size = 4, .align = 2),
        INGOT_DESC(ingot_component_desc, .name = "Alpha", .size = 4, .flags = INGOT_ENABLEABLE),
        INGOT_DESC(ingot_component_desc, .name = "Alpha", .size = 8, .flags = INGOT_REPLACE_HOOKS),
        INGOT_DESC(ingot_component_desc, .name = "Link", .size = sizeof(linked)),
        INGOT_DESC(ingot_component_desc, .name = "Link", .size = sizeof(linked), .fields = &moved, .field_count = 1),
        INGOT_DESC(ingot_component_desc, .name = "Owned", .size = sizeof(owned)),
        INGOT_DESC(ingot_component_desc, .name = "Owned", .size = sizeof(owned), .hooks = &fewer),
    };
    for (size_t i = 0; i < COUNT_OF(descs); i++) {
        ingot_component out = 9;
        REFUSED(ingot_component_register(world, descs[i], &out), INGOT_MISMATCH, descs[i]->name);
        CHECK(out == 9);
    }
}

static void construct_from_user(void *user, void *dst, size_t count) {
    for (size_t i = 0; i < count; i++) ((int32_t *)dst)[i] = *(int32_t *)user;
}

static void the_first_hooks_stay_until_they_are_replaced(void) {
    static int32_t first = 1, second = 2;
    const ingot_hooks *newer = INGOT_DESC(ingot_hooks, &second, construct_from_user);
    ingot_component id =
        COMPONENT(.name = "Made", .size = 4, .hooks = INGOT_DESC(ingot_hooks, &first, construct_from_user));
    CHECK(COMPONENT(.name = "Made", .size = 4, .hooks = newer) == id);
    ingot_entity old = SPAWN({id, 0, NULL});
    CHECK(COMPONENT(.name = "Made", .size = 4, .hooks = newer, .flags = INGOT_REPLACE_HOOKS) == id);
    CHECK(value_of(SPAWN({id, 0, NULL}), id) == 2 && value_of(old, id) == 1);
}

static void info_gives_copies_that_live_as_long_as_the_world(void) {
    char name[] = "Aim", field_name[] = "at";
    linked initial = {42, 0};
    ingot_field field = {field_name, INGOT_FIELD_ENTITY, 8, 8};
    ingot_component id = COMPONENT(INGOT_ENABLEABLE, name, sizeof initial, 8, &initial, NULL, &field, 1);
    name[0] = field_name[0] = 'x';
    initial.number = field.offset = 0;

    ingot_component_desc info = {.struct_size = sizeof info}, hooked = info;
    CHECK_OK(ingot_component_info(world, id, &info));
    CHECK_OK(ingot_component_info(world, OWNED, &hooked));
    for (int i = 0; i < 1000; i++) {
        char filler[32];
        snprintf(filler, sizeof filler, "Filler%d", i);
        ingot_component filler_id = COMPONENT(.name = filler, .size = 4);
        CHECK(ingot_component_find(world, filler) == filler_id);
    }
    CHECK_OK(ingot_world_compact(world));
    CHECK(strcmp(info.name, "Aim") == 0 && info.flags == INGOT_ENABLEABLE && info.size == 16 && info.align == 8);
    CHECK(((const linked *)info.default_value)->number == 42 && !info.hooks && info.field_count == 1);
    CHECK(strcmp(info.fields->name, "at") == 0 && info.fields->offset == 8 && info.fields->kind == INGOT_FIELD_ENTITY);
    CHECK(hooked.hooks->copy == owned_copy && hooked.hooks->user == &ledger);
    CHECK(register_component(&info) == id && register_component(&hooked) == OWNED);
}

static void the_default_alignment_is_the_largest_power_of_two_up_to_16_that_divides_the_size(void) {
    const size_t expected[][2] = {{1, 1}, {3, 1}, {6, 2}, {12, 4}, {24, 8}, {48, 16}, {64, 16}};
    for (size_t i = 0; i < COUNT_OF(expected); i++) {
        char name[] = {(char)('a' + i), 0};
        ingot_component_desc info = {.struct_size = sizeof info};
        CHECK_OK(ingot_component_info(world, COMPONENT(.name = name, .size = expected[i][0]), &info));
        CHECK(info.align == expected[i][1]);
    }
}

static void a_missing_value_is_the_default_or_constructed_or_zero(void) {
    ingot_component preset = COMPONENT(.name = "Preset", .size = 4, .default_value = I32(11));
    create(0, 100, VALUES({preset, 0, NULL}, {OWNED, 0, NULL}, {B, 0, NULL}));
    create(0, 100, VALUES({B, 0, NULL}));
    ingot_query *all = QUERY({B, 0});
    apply(all, ADD, preset, NULL);
    apply(all, ADD, OWNED, NULL);
    apply(all, ADD, A, NULL);
    CHECK(visit(all) == 200);
    for (size_t i = 0; i < 200; i++) {
        CHECK(value_of(seen.at[i], preset) == 11 && value_of(seen.at[i], A) == 0 && value_of(seen.at[i], B) == 0);
        CHECK(owned_number(ingot_get(world, seen.at[i], OWNED)) == OWNED_DEFAULT);
    }
}

/* Sends values of this layout through a spawn, moves of whole chunks and of some rows, and a snapshot. */
static void check_layout_survives(size_t size, size_t align, uint32_t flags, size_t count) {
    reopen_world(world_desc(CHUNK));
    unsigned char *storage = malloc(size + align);
    unsigned char *value = storage + (align - (uintptr_t)storage % align) % align;
    for (size_t i = 0; i < size; i++) value[i] = (unsigned char)(i * 7 + 1);
    ingot_component id = COMPONENT(.name = "Shaped", .size = size, .align = align, .flags = flags);
    create(0, count, VALUES({id, 0, value}, {E, 0, NULL}));
    CROWD(count, {E, 0, NULL});
    disable_every(3, count);
    apply(QUERY({A, 0}), ADD, id, value);
    apply(QUERY({E, 0}), ADD, B, NULL);
    ingot_snapshot *snapshot = capture();
    apply(QUERY({id, 0}), SET, id, NULL);
    CHECK_OK(ingot_snapshot_restore(snapshot));
    CHECK(visit(QUERY({id, 0})) == 2 * count);
    for (size_t i = 0; i < seen.count; i++) {
        const void *stored = ingot_get(world, seen.at[i], id);
        CHECK((uintptr_t)stored % align == 0 && memcmp(stored, value, size) == 0);
    }
    free(storage);
}

static void values_of_every_size_keep_their_bytes(void) {
    for (size_t size = 1; size <= 33; size++) check_layout_survives(size, 1, 0, 70);
    check_layout_survives(MIB + 1, 1, 0, 2);
}

static void values_keep_their_alignment(void) {
    for (size_t align = 2; align <= 4096; align *= 2) {
        check_layout_survives(align, align, 0, 70);
        check_layout_survives(align, align, INGOT_SHARED, 70);
    }
    /* Enough for slabs that begin at an offset of their own. */
    for (size_t align = 128; align <= 4096; align *= 2) check_layout_survives(2 * align, align, 0, 1000);
}

static void a_tag_has_no_value_whatever_its_alignment(void) {
    ingot_component wide = COMPONENT(.name = "Wide", .align = 32);
    create(0, 100, VALUES({wide, 0, NULL}));
    create(0, 100, VALUES({A, 0, NULL}));
    apply(QUERY({A, 0}), ADD, wide, NULL);
    ingot_query *tagged = QUERY({wide, INGOT_READ});
    CHECK(visit(tagged) == 200);
    CHECK(ingot_has(world, seen.at[0], wide) && !ingot_get(world, seen.at[0], wide));
    apply(tagged, REMOVE, wide, NULL);
    CHECK(count_of(tagged) == 0 && ingot_entity_count(world) == 200);
}

static void hooks_on_a_tag_are_refused(void) {
    ingot_component out = 0;
    const ingot_component_desc *desc = INGOT_DESC(ingot_component_desc, .name = "Hooked", .hooks = &owned_hooks);
    REFUSED(ingot_component_register(world, desc, &out), INGOT_INVALID_ARGUMENT, "tag");
    CHECK(ingot_component_find(world, "Hooked") == 0);
}

static void a_name_is_only_text_in_a_message(void) {
    ingot_component odd = COMPONENT(.name = "100%s %n {} ns::Vec<3>", .size = 4);
    REFUSED(ingot_set(world, spawn(NULL, 0), odd, NULL), INGOT_NO_COMPONENT, "100%s %n {} ns::Vec<3>");
}

int main(int argc, char **argv) {
    RUN(a_known_name_with_the_same_layout_gives_the_same_id);
    RUN(a_known_name_with_another_layout_is_a_mismatch);
    RUN(the_first_hooks_stay_until_they_are_replaced);
    RUN(info_gives_copies_that_live_as_long_as_the_world);
    RUN(the_default_alignment_is_the_largest_power_of_two_up_to_16_that_divides_the_size);
    RUN_ON_EVERY_PATH(a_missing_value_is_the_default_or_constructed_or_zero);
    RUN_ON_EVERY_PATH(values_of_every_size_keep_their_bytes);
    RUN_ON_EVERY_PATH(values_keep_their_alignment);
    RUN_ON_EVERY_PATH(a_tag_has_no_value_whatever_its_alignment);
    RUN(hooks_on_a_tag_are_refused);
    RUN(a_name_is_only_text_in_a_message);
    return 0;
}
