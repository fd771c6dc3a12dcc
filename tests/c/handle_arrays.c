/* The handles that ingot_destroy_many takes, and those that a spawn writes, may lie in a component. */
#include "support/described.h"

/* Either side of a list that is copied to the stack, and of a chunk's rows. */
static const size_t lengths[] = {1, 4, 32, 33, CHUNK, CHUNK + 1, 3 * CHUNK};
#define LONGEST (3 * CHUNK)

static ingot_component open_with_list(size_t length) {
    reopen_world(world_desc(CHUNK));
    return COMPONENT(.name = "List", .size = length * sizeof(ingot_entity));
}

static void check_crowd_is(bool alive, size_t first, size_t count) {
    for (size_t i = first; i < first + count; i++) CHECK(ingot_is_alive(world, crowd[i]) == alive);
}

/* The holder dies first, and the row that fills its hole lists the bystanders. */
static void a_list_may_name_the_entity_that_holds_it(void) {
    for (size_t k = 0; k < COUNT_OF(lengths); k++) {
        size_t length = lengths[k];
        ingot_component list = open_with_list(length);
        CROWD(2 * length, {TAG, 0, NULL});
        CHECK_OK(ingot_add(world, crowd[0], list, crowd));
        CHECK_OK(ingot_add(world, crowd[length], list, crowd + length));
        CHECK_OK(ingot_destroy_many(world, ingot_get(world, crowd[0], list), length));
        check_crowd_is(false, 0, length);
        check_crowd_is(true, length, length);
    }
}

/* The holder is the last row, so the first death moves it, and the last frees the chunk that it was in. */
static void a_list_may_be_moved_by_the_deaths(void) {
    for (size_t k = 0; k < COUNT_OF(lengths); k++) {
        size_t length = lengths[k];
        ingot_component list = open_with_list(length);
        CROWD(length + 1, {list, 0, NULL});
        CHECK_OK(ingot_set(world, crowd[length], list, crowd));
        CHECK_OK(ingot_destroy_many(world, ingot_get(world, crowd[length], list), length));
        check_crowd_is(false, 0, length);
        check_crowd_is(true, length, 1);
    }
}

static void wipe_and_destroy(void *user, void *values, size_t count) {
    for (vector *value = values; value < (vector *)values + count; value++) {
        /* Volatile, or the compiler drops stores that come just before a free. */
        for (size_t i = 0; i < value->count * value->item_size; i++) ((volatile char *)value->items)[i] = 0;
    }
    vector_destroy(user, values, count);
}

static void a_list_may_be_owned_by_a_value_that_dies(void) {
    ingot_component children = COMPONENT(.name = "Children", .size = sizeof(vector), .flags = INGOT_TRIVIALLY_RELOCATABLE,
                                         .hooks = INGOT_DESC(ingot_hooks, .copy = vector_copy, .destroy = wipe_and_destroy));
    for (size_t k = 0; k < COUNT_OF(lengths); k++) {
        size_t length = lengths[k];
        ingot_entity *holder = &crowd[length / 2];
        CROWD(length, {TAG, 0, NULL});
        CHECK_OK(ingot_add(world, *holder, children, &(vector){(char *)crowd, length, sizeof *crowd, 0}));
        const vector *own = ingot_get(world, *holder, children);
        CHECK_OK(ingot_destroy_many(world, (const void *)own->items, length));
        CHECK(ingot_entity_count(world) == 0 && vectors.live == 0);
    }
}

/* Each row names two entities of its own chunk, so the column is a list of twice as many handles as a chunk has rows. */
static void a_list_may_be_a_whole_column(void) {
    ingot_component pair = open_with_list(2);
    CROWD(2 * CHUNK + CHUNK, {pair, 0, NULL});
    for (size_t i = 0; i < CHUNK; i++) CHECK_OK(ingot_set(world, crowd[i], pair, &crowd[2 * (CHUNK - 1 - i)]));
    CHECK_OK(ingot_destroy_many(world, ingot_get(world, crowd[0], pair), 2 * CHUNK));
    check_crowd_is(false, 0, 2 * CHUNK);
    check_crowd_is(true, 2 * CHUNK, CHUNK);
}

/* The new rows join the holder's chunk, which grows and so moves the output. */
static void a_spawn_may_write_its_handle_into_a_chunk_that_it_grows(void) {
    ingot_entity holder = SPAWN({LINK, 0, NULL}, {A, 0, I32(-1)});
    for (int32_t i = 0; i < 2 * CHUNK; i++) {
        linked *own = ingot_get_mut(world, holder, LINK);
        CHECK_OK(ingot_spawn(world, VALUES({LINK, 0, NULL}, {A, 0, I32(i)}), &own->target));
        CHECK(value_of(target_of(holder, LINK), A) == i);
    }
}

static void so_may_a_bulk_spawn_and_an_instantiation(void) {
    int32_t numbers[LONGEST];
    for (int32_t i = 0; i < LONGEST; i++) numbers[i] = i;
    for (size_t k = 0; k < 2 * COUNT_OF(lengths); k++) {
        size_t length = lengths[k / 2];
        ingot_component list = open_with_list(length);
        ingot_entity holder = SPAWN({list, 0, NULL}, {A, 0, I32(-1)});
        ingot_entity *out = ingot_get_mut(world, holder, list);
        ingot_value values[] = {{A, INGOT_PER_ENTITY, numbers}, {list, 0, NULL}};
        CHECK_OK(k % 2 ? ingot_instantiate(world, holder, values, 1, length, out)
                       : ingot_spawn_many(world, values, 2, length, out));
        const ingot_entity *written = ingot_get(world, holder, list);
        for (size_t i = 0; i < length; i++) {
            CHECK(value_of(written[i], A) == (int32_t)i);
            /* A copy has the source's value as it was when the call began. */
            CHECK(*(const ingot_entity *)ingot_get(world, written[i], list) == 0);
        }
    }
}

int main(int argc, char **argv) {
    RUN(a_list_may_name_the_entity_that_holds_it);
    RUN(a_list_may_be_moved_by_the_deaths);
    RUN(a_list_may_be_owned_by_a_value_that_dies);
    RUN(a_list_may_be_a_whole_column);
    RUN(a_spawn_may_write_its_handle_into_a_chunk_that_it_grows);
    RUN(so_may_a_bulk_spawn_and_an_instantiation);
    return 0;
}
