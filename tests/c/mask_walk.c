/* ingot/mask.h gives exactly the matching rows of a masked query, in order. */
#include <ingot/mask.h>

#include "check.h"

enum { COUNT = 5000 };

typedef struct {
    ingot_entity seen[COUNT];
    size_t count, masked, whole;
} walk;

static void collect(void *user, const ingot_view *view) {
    walk *found = user;
    ingot_rows rows = ingot_rows_of(view);
    uint32_t row;
    *(view->mask ? &found->masked : &found->whole) += 1;
    while (ingot_rows_next(&rows, &row)) {
        CHECK(row < view->count && found->count < COUNT);
        found->seen[found->count++] = view->entities[row];
    }
    CHECK(!ingot_rows_next(&rows, &row));
}

int main(void) {
    static ingot_entity entities[COUNT];
    static walk found;
    ingot_world *world;
    ingot_component awake;
    ingot_query *query;
    CHECK_OK(ingot_world_new(INGOT_DESC(ingot_world_desc, .chunk_capacity = 1024), &world));
    CHECK_OK(ingot_component_register(
        world, INGOT_DESC(ingot_component_desc, .name = "Awake", .flags = INGOT_ENABLEABLE), &awake));
    CHECK_OK(ingot_spawn_many(world, &(ingot_value){awake, 0, NULL}, 1, COUNT, entities));

    /* Scattered bits, then a gap of several words, then whole chunks, the last of them part-filled. */
    size_t expected = 0;
    for (size_t i = 0; i < COUNT; i++) {
        bool on = i < 1200 ? i % 3 == 0 : i >= 1500;
        CHECK_OK(ingot_enable(world, entities[i], awake, on));
        if (on) entities[expected++] = entities[i];
    }
    CHECK_OK(ingot_query_new(world,
                             INGOT_DESC(ingot_query_desc, .flags = INGOT_MASKED,
                                        .terms = &(ingot_term){awake, INGOT_ALL}, .term_count = 1),
                             &query));
    CHECK_OK(ingot_each(query, collect, &found));
    CHECK(found.count == expected && found.masked > 0 && found.whole > 0);
    for (size_t i = 0; i < expected; i++) CHECK(found.seen[i] == entities[i]);
    ingot_world_free(world);
    return 0;
}
