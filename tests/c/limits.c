/* Limits, and counts that no machine could meet: each is refused at once. */
#include "support/fixture.h"

static void open_world_for(size_t max_entities) {
    ingot_world_desc desc = world_desc(CHUNK);
    desc.max_entities = max_entities;
    reopen_world(desc);
}

static void max_entities_is_exact_and_a_batch_past_it_makes_none(void) {
    ingot_entity out[3] = {0};
    open_world_for(100);
    CROWD(98, {B, 0, NULL});
    REFUSED_WHOLE(ingot_spawn_many(world, NULL, 0, 3, out), INGOT_LIMIT, "max_entities");
    REFUSED_WHOLE(ingot_instantiate(world, crowd[0], NULL, 0, 3, out), INGOT_LIMIT, "max_entities");
    REFUSED_WHOLE(ingot_reserve(world, NULL, 0, 3), INGOT_LIMIT, "max_entities");
    CHECK_OK(ingot_spawn_many(world, NULL, 0, 2, NULL));
    REFUSED_WHOLE(ingot_spawn(world, NULL, 0, out), INGOT_LIMIT, "max_entities");
    CHECK(out[0] == 0);
    CHECK_OK(ingot_destroy(world, crowd[50]));
    spawn(NULL, 0);
    CHECK(ingot_entity_count(world) == 100);
}

static void recorded_spawns_fill_the_world_and_the_rest_are_skipped(void) {
    open_world_for(100);
    for (int i = 0; i < 103; i++) CHECK_OK(ingot_cmd_spawn(buffer, VALUES({OWNED, 0, NULL}), NULL));
    CHECK(play() == 3 && ingot_entity_count(world) == 100 && ledger.live == 100);
    CHECK(heard.count == 3 && heard.status == INGOT_LIMIT);
    heard.count = 0;
}

static void a_reorder_before_a_skipped_spawn_is_skipped(void) {
    open_world_for(3);
    ingot_entity parent = spawn(NULL, 0), unborn = 0;
    ingot_entity first = SPAWN({INGOT_PARENT, 0, &parent}), second = SPAWN({INGOT_PARENT, 0, &parent});
    CHECK_OK(ingot_cmd_spawn(buffer, VALUES({INGOT_PARENT, 0, &parent}), &unborn));
    CHECK_OK(ingot_cmd_reorder(buffer, first, INGOT_PARENT, unborn));
    CHECK(play() == 2 && ingot_next_source(world, first, INGOT_PARENT) == second);
    CHECK_HEARD(INGOT_LIMIT, "max_entities");
}

static void max_entities_preallocates_the_entity_index(void) {
    open_world_for(0);
    size_t without = heap.bytes;
    open_world_for(100000);
    CHECK(heap.bytes - without >= 4 * 100000);
}

static void a_count_past_a_limit_is_refused_before_any_memory_is_asked_for(void) {
    const size_t counts[] = {SIZE_MAX, SIZE_MAX / 2 + 1, UINT32_MAX};
    ingot_entity source = SPAWN({A, 0, NULL}), out = 0;
    ingot_world *made = NULL;
    for (size_t i = 0; i < COUNT_OF(counts); i++) {
        size_t granted = heap.granted;
        ingot_world_desc desc = world_desc(0);
        desc.max_entities = counts[i];
        REFUSED(ingot_spawn_many(world, VALUES({A, 0, NULL}), counts[i], &out), INGOT_LIMIT, "entities");
        REFUSED(ingot_spawn_many(world, NULL, 0, counts[i], NULL), INGOT_LIMIT, "entities");
        REFUSED(ingot_instantiate(world, source, NULL, 0, counts[i], NULL), INGOT_LIMIT, "entities");
        REFUSED(ingot_reserve(world, VALUES({A, 0, NULL}), counts[i]), INGOT_LIMIT, "entities");
        REFUSED(ingot_world_new(&desc, &made), INGOT_LIMIT, "max_entities");
        CHECK(heap.granted - granted < 16 * KIB);
    }
    CHECK(out == 0 && !made && ingot_entity_count(world) == 1);
}

static void a_count_that_does_not_fit_in_memory_is_refused_and_keeps_none(void) {
    ingot_component bulky = COMPONENT(.name = "Bulky", .size = 4096);
    ingot_entity source = SPAWN({bulky, 0, NULL});
    heap.cap = 16 * MIB;
    for (size_t count = 10000; count <= 10000000; count *= 10) {
        REFUSED_WHOLE(ingot_spawn_many(world, VALUES({bulky, 0, NULL}), count, NULL), INGOT_OUT_OF_MEMORY, "memory");
        REFUSED_WHOLE(ingot_instantiate(world, source, NULL, 0, count, NULL), INGOT_OUT_OF_MEMORY, "memory");
        REFUSED_WHOLE(ingot_reserve(world, VALUES({bulky, 0, NULL}), count), INGOT_OUT_OF_MEMORY, "memory");
    }
    CHECK_OK(ingot_spawn_many(world, VALUES({LINK, 0, NULL}), 100000, NULL));
}

/* An array of this many cannot exist, so the status may speak of the argument or of a limit. */
#define ABSURD(call)                                                      \
    do {                                                                  \
        ingot_status status = call;                                       \
        CHECK(status == INGOT_INVALID_ARGUMENT || status == INGOT_LIMIT); \
        check_refused(__FILE__, __LINE__, #call, status, status, "");     \
    } while (0)

static void an_array_length_that_overflows_is_refused_before_the_array_is_read(void) {
    ingot_entity entity = SPAWN({A, 0, NULL});
    ingot_value value = {B, 0, NULL};
    ingot_component component;
    const void *pointer;
    uint64_t before = checksum();
    for (size_t length = SIZE_MAX; length >= SIZE_MAX / 4; length /= 2) {
        ABSURD(ingot_spawn(world, &value, length, NULL));
        ABSURD(ingot_cmd_spawn(buffer, &value, length, NULL));
        ABSURD(ingot_edit(world, entity, &value, length, NULL, 0));
        ABSURD(ingot_edit(world, entity, NULL, 0, &A, length));
        ABSURD(ingot_destroy_many(world, &entity, length));
        ABSURD(ingot_get_many(world, &entity, length, A, &pointer));
        ABSURD(ingot_component_register(
            world, INGOT_DESC(ingot_component_desc, 0, "x", 16, .fields = &linked_target, length), &component));
    }
    ABSURD(ingot_component_register(world, INGOT_DESC(ingot_component_desc, 0, "x", SIZE_MAX), &component));
    CHECK(play() == 0 && checksum() == before);
}

static void a_query_with_65_terms_is_past_the_limit(void) {
    ingot_term terms[65];
    ingot_query *query = NULL;
    for (int i = 0; i < 65; i++) terms[i] = (ingot_term){COMPONENT(.name = (char[]){'T', (char)('0' + i), 0}), 0};
    REFUSED(ingot_query_new(world, INGOT_DESC(ingot_query_desc, 0, terms, 65), &query), INGOT_LIMIT, "64");
    CHECK(!query);
}

static void an_entity_may_have_a_thousand_components(void) {
    static ingot_value values[1000];
    static int32_t numbers[1000];
    for (int i = 0; i < 1000; i++) {
        char name[32];
        snprintf(name, sizeof name, "Part%d", i);
        numbers[i] = i;
        values[i] = (ingot_value){COMPONENT(i % 3   ? 0
                                            : i % 2 ? INGOT_SHARED
                                                    : INGOT_ENABLEABLE,
                                            name, 4),
                                  0, &numbers[i]};
    }
    CHECK_OK(ingot_cmd_spawn(buffer, values, 1000, NULL));
    spawn(values, 1000);
    play();
    ingot_query *both = new_query(0, NULL, 0);
    CHECK_OK(ingot_bulk_remove(both, values[500].component));
    CHECK(visit(both) == 2);
    for (int i = 0; i < 1000; i++) CHECK(i == 500 || value_of(seen.at[i % 2], values[i].component) == i);
}

static void a_call_that_names_too_many_components_is_refused_before_any_work(void) {
    enum { TOO_MANY = 65535 };
    static ingot_value values[TOO_MANY];
    ingot_entity entity = spawn(NULL, 0);
    for (int i = 0; i < TOO_MANY; i++) {
        char name[32];
        snprintf(name, sizeof name, "Tag%d", i);
        values[i] = (ingot_value){COMPONENT(.name = name), 0, NULL};
    }
    size_t calls = heap.calls;
    REFUSED(ingot_spawn(world, values, TOO_MANY, NULL), INGOT_LIMIT, "65,534");
    REFUSED(ingot_spawn_many(world, values, TOO_MANY, 2, NULL), INGOT_LIMIT, "65,534");
    REFUSED(ingot_instantiate(world, entity, values, TOO_MANY, 1, NULL), INGOT_LIMIT, "65,534");
    REFUSED(ingot_reserve(world, values, TOO_MANY, 1), INGOT_LIMIT, "65,534");
    REFUSED(ingot_edit(world, entity, values, TOO_MANY, NULL, 0), INGOT_LIMIT, "65,534");
    REFUSED(ingot_cmd_spawn(buffer, values, TOO_MANY, NULL), INGOT_LIMIT, "65,534");
    CHECK(heap.calls == calls && ingot_entity_count(world) == 1);
}

int main(int argc, char **argv) {
    RUN(max_entities_is_exact_and_a_batch_past_it_makes_none);
    RUN(recorded_spawns_fill_the_world_and_the_rest_are_skipped);
    RUN(a_reorder_before_a_skipped_spawn_is_skipped);
    RUN(max_entities_preallocates_the_entity_index);
    RUN(a_count_past_a_limit_is_refused_before_any_memory_is_asked_for);
    RUN(a_count_that_does_not_fit_in_memory_is_refused_and_keeps_none);
    RUN(an_array_length_that_overflows_is_refused_before_the_array_is_read);
    RUN(a_query_with_65_terms_is_past_the_limit);
    RUN(an_entity_may_have_a_thousand_components);
    RUN(a_call_that_names_too_many_components_is_refused_before_any_work);
    return 0;
}
