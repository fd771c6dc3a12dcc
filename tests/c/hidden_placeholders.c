/* Placeholders in the bytes that a typed description cannot see into: INGOT_FIELD_BYTES and INGOT_FIELD_OPAQUE. */
#include "support/described.h"
#include "support/paths.h"

#define WORDS 3

typedef struct order {
    uint64_t number;
    uint64_t words[WORDS];
} order;

static const ingot_type blind_kinds[] = {INGOT_FIELD_BYTES, INGOT_FIELD_OPAQUE};
static ingot_component ORDER;

static void register_order(ingot_type kind) {
    ORDER = COMPONENT(.name = kind == INGOT_FIELD_BYTES ? "Bytes" : "Opaque", .size = sizeof(order),
                      FIELDS(INGOT_FIELD(order, number, INGOT_FIELD_U64), INGOT_FIELD(order, words, kind)));
}

static ingot_entity record_spawn(ingot_commands *commands, int32_t b) {
    ingot_entity placeholder = 0;
    CHECK_OK(ingot_cmd_spawn(commands, VALUES({B, 0, I32(b)}), &placeholder));
    return placeholder;
}

static const order *order_of(ingot_entity entity, ingot_component component) {
    const order *value = ingot_get(world, entity, component);
    CHECK(value);
    return value;
}

static void give_each_row_a_child(void *user, const ingot_view *view) {
    ingot_commands *commands = view->commands ? view->commands : buffer;
    (void)user;
    for (uint32_t row = 0; row < view->count; row++) {
        ingot_entity child = record_spawn(commands, ((const int32_t *)view->columns[0])[row]);
        CHECK_OK(record_change(&(change){ADD, ORDER, &(order){7, {child, 9, child}}}, commands, view->entities[row]));
    }
}

static void a_placeholder_in_a_bytes_or_opaque_field_is_resolved(void) {
    CROWD(3 * CHUNK, {TAG, 0, NULL});
    for (size_t k = 0; k < COUNT_OF(blind_kinds); k++) {
        register_order(blind_kinds[k]);
        record_and_play(QUERY({A, INGOT_READ}), give_each_row_a_child, NULL);
        for (int32_t i = 0; i < 3 * CHUNK; i++) {
            const order *value = order_of(crowd[i], ORDER);
            CHECK(value->number == 7 && value->words[1] == 9 && value->words[0] == value->words[2]);
            CHECK(value_of(value->words[0], B) == i);
        }
    }
}

static void a_spawn_a_set_and_a_patch_resolve_it_too(void) {
    for (size_t k = 0; k < COUNT_OF(blind_kinds); k++) {
        register_order(blind_kinds[k]);
        ingot_entity set = SPAWN({ORDER, 0, NULL}), patched = SPAWN({ORDER, 0, NULL}), spawned = 0;
        ingot_entity child = record_spawn(buffer, 5);
        order value = {0, {0, child, 0}};
        CHECK_OK(ingot_cmd_spawn(buffer, VALUES({ORDER, 0, &value}), &spawned));
        CHECK_OK(ingot_cmd_set(buffer, set, ORDER, &value));
        CHECK_OK(ingot_cmd_patch(buffer, patched, ORDER, offsetof(order, words) + sizeof child, sizeof child, &child));
        CHECK_OK(ingot_commands_playback(buffer, NULL));
        ingot_entity holders[] = {ingot_commands_resolve(buffer, spawned), set, patched};
        for (size_t i = 0; i < COUNT_OF(holders); i++) CHECK(value_of(order_of(holders[i], ORDER)->words[1], B) == 5);
        CHECK_OK(ingot_commands_reset(buffer));
    }
}

static void it_is_found_in_a_registered_struct_and_in_a_containers_items(void) {
    ingot_type blob = TYPE(.name = "Blob", .size = sizeof(order), FIELDS({NULL, INGOT_FIELD_BYTES, 0, sizeof(order)}));
    ingot_component nested = COMPONENT(.name = "Nested", .size = sizeof(order), FIELDS({NULL, blob, 0, sizeof(order)}));
    ingot_component listed = register_vector("Listed", 0, vector_of("Blobs", blob));
    ingot_entity holder = spawn(NULL, 0), child = record_spawn(buffer, 5);
    CHECK_OK(ingot_cmd_add(buffer, holder, nested, &(order){child, {0}}));
    CHECK_OK(ingot_cmd_add(buffer, holder, listed, VECTOR(order, {1, {0}}, {2, {0, 0, child}})));
    CHECK(play() == 0);
    CHECK(value_of(order_of(holder, nested)->number, B) == 5);
    const vector *list = ingot_get(world, holder, listed);
    order second;
    CHECK(list && list->count == 2);
    memcpy(&second, list->items + sizeof second, sizeof second);
    CHECK(second.number == 2 && value_of(second.words[2], B) == 5);
}

static void what_only_looks_like_one_is_neither_changed_nor_refused(void) {
    for (size_t k = 0; k < COUNT_OF(blind_kinds); k++) {
        register_order(blind_kinds[k]);
        ingot_entity stale = record_spawn(buffer, 1);
        play();
        ingot_entity foreign = record_spawn(new_buffer(), 2), good = record_spawn(buffer, 3);
        /* A number field is no place for a handle, and `good + 1` has not been given out. */
        order values[] = {{good, {stale, foreign, UINT64_MAX}}, {0, {good + 1, (uint64_t)1 << 63, 0}}, {0, {0}}};
        memcpy((char *)values[2].words + 1, &good, sizeof good);
        ingot_entity holders[COUNT_OF(values)];
        for (size_t i = 0; i < COUNT_OF(values); i++) {
            holders[i] = spawn(NULL, 0);
            CHECK_OK(ingot_cmd_add(buffer, holders[i], ORDER, &values[i]));
        }
        CHECK(play() == 0);
        for (size_t i = 0; i < COUNT_OF(values); i++) {
            CHECK(memcmp(order_of(holders[i], ORDER), &values[i], sizeof(order)) == 0);
        }
    }
}

static void a_list_that_is_not_typed_has_only_the_handles_that_it_names(void) {
    ingot_entity holder = spawn(NULL, 0), child = record_spawn(buffer, 5);
    CHECK_OK(ingot_cmd_add(buffer, holder, LINK, &(linked){child, child}));
    CHECK(play() == 0);
    const linked *value = ingot_get(world, holder, LINK);
    CHECK(value && value->number == child && value_of(value->target, B) == 5);
}

int main(int argc, char **argv) {
    RUN_ON_EVERY_PATH(a_placeholder_in_a_bytes_or_opaque_field_is_resolved);
    RUN(a_spawn_a_set_and_a_patch_resolve_it_too);
    RUN(it_is_found_in_a_registered_struct_and_in_a_containers_items);
    RUN(what_only_looks_like_one_is_neither_changed_nor_refused);
    RUN(a_list_that_is_not_typed_has_only_the_handles_that_it_names);
    return 0;
}
