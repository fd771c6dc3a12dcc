/* A fused stage that is too large for the cache goes a slice at a time. It must still end as the
 * unfused systems do: values, bits, handles and iteration order. */
#include <ingot/executors/threads.h>
#include <ingot/mask.h>
#include <stdlib.h>

#include "check.h"

enum { COUNT = 250001, FRAMES = 3 };

typedef struct {
    ingot_component number, awake, mark, ballast;
} scene;

typedef struct {
    uint64_t checksum, order;
    uint32_t longest_view;
} outcome;

static void stir(void *user, const ingot_view *view) {
    (void)user;
    uint32_t *numbers = view->columns[0];
    for (uint32_t row = 0; row < view->count; row++) {
        numbers[row] = numbers[row] * 1664525u + 1013904223u;
        CHECK_OK(ingot_view_enable(view, 1, row, numbers[row] >> 28 != 0));
    }
}

static void add_to_awake(void *user, const ingot_view *view) {
    (void)user;
    uint32_t *numbers = view->columns[0], row;
    ingot_rows rows = ingot_rows_of(view);
    while (ingot_rows_next(&rows, &row)) numbers[row] += 7;
}

static void replace_some_asleep(void *user, const ingot_view *view) {
    const scene *ids = user;
    const uint32_t *numbers = view->columns[0];
    for (uint32_t row = 0; row < view->count; row++) {
        if (numbers[row] >> 8 & 7) continue;
        ingot_value values[] = {{ids->number, 0, &numbers[row]}, {ids->awake, 0, NULL}};
        CHECK_OK(ingot_cmd_destroy(view->commands, view->entities[row]));
        CHECK_OK(ingot_cmd_spawn(view->commands, values, 2, NULL));
    }
}

static void mark_some(void *user, const ingot_view *view) {
    const scene *ids = user;
    const uint32_t *numbers = view->columns[0];
    for (uint32_t row = 0; row < view->count; row++) {
        if (numbers[row] >> 12 & 63) continue;
        CHECK_OK(ingot_cmd_add(view->commands, view->entities[row], ids->mark, NULL));
    }
}

static void measure(void *longest, const ingot_view *view) {
    uint32_t *most = longest;
    if (view->worker == 0 && view->count > *most) *most = view->count;
}

static void hash_order(void *order, const ingot_view *view) {
    uint64_t *hash = order;
    for (uint32_t row = 0; row < view->count; row++) *hash = *hash * 1099511628211u + view->entities[row];
}

static ingot_component add_component(ingot_world *world, const char *name, size_t size, uint32_t flags) {
    ingot_component id;
    CHECK_OK(ingot_component_register(
        world, INGOT_DESC(ingot_component_desc, .name = name, .size = size, .flags = flags), &id));
    return id;
}

static outcome play(uint32_t fuse, const ingot_executor *executor) {
    outcome result = {0, 0, 0};
    ingot_world *world;
    CHECK_OK(ingot_world_new(INGOT_DESC(ingot_world_desc, .executor = executor), &world));
    scene ids;
    ids.number = add_component(world, "Number", sizeof(uint32_t), 0);
    ids.awake = add_component(world, "Awake", 0, INGOT_ENABLEABLE);
    ids.mark = add_component(world, "Mark", 0, 0);
    ids.ballast = add_component(world, "Ballast", 64, 0); /* makes the stage large; the respawned lack it */

    uint32_t *seeds = malloc(COUNT * sizeof *seeds);
    CHECK(seeds);
    for (uint32_t i = 0; i < COUNT; i++) seeds[i] = i * 2654435761u;
    ingot_value values[] = {{ids.number, INGOT_PER_ENTITY, seeds}, {ids.awake, 0, NULL}, {ids.ballast, 0, NULL}};
    CHECK_OK(ingot_spawn_many(world, values, 3, COUNT, NULL));
    free(seeds);

    struct {
        ingot_view_fn fn;
        void *user;
        uint32_t flags, number, awake;
    } systems[] = {
        {stir, NULL, 0, INGOT_WRITE, INGOT_PRESENT | INGOT_WRITE},
        {add_to_awake, NULL, INGOT_MASKED, INGOT_WRITE, INGOT_ALL},
        {replace_some_asleep, &ids, 0, INGOT_READ, INGOT_DISABLED},
        {mark_some, &ids, 0, INGOT_READ, INGOT_ALL},
        {measure, &result.longest_view, 0, INGOT_READ, INGOT_PRESENT},
    };
    ingot_query *query = NULL;
    for (size_t i = 0; i < sizeof systems / sizeof *systems; i++) {
        ingot_term terms[] = {{ids.number, systems[i].number}, {ids.awake, systems[i].awake},
                              {ids.ballast, INGOT_READ | INGOT_OPTIONAL}};
        CHECK_OK(ingot_query_new(
            world, INGOT_DESC(ingot_query_desc, .flags = systems[i].flags, .terms = terms, .term_count = 3),
            &query));
        CHECK_OK(ingot_system_add(world,
                                  INGOT_DESC(ingot_system_desc, .flags = fuse, .query = query,
                                             .fn = systems[i].fn, .user = systems[i].user),
                                  NULL));
    }
    for (int frame = 0; frame < FRAMES; frame++) CHECK_OK(ingot_update(world, 1));
    CHECK_OK(ingot_world_validate(world));
    CHECK_OK(ingot_world_checksum(world, &result.checksum));
    CHECK_OK(ingot_each(query, hash_order, &result.order));
    ingot_world_free(world);
    return result;
}

int main(void) {
    ingot_threads *pool;
    CHECK_OK(ingot_threads_new(3, &pool));
    outcome unfused = play(0, NULL), fused = play(INGOT_FUSE, NULL);
    outcome threaded = play(INGOT_FUSE, ingot_threads_executor(pool));
    ingot_threads_free(pool);

    CHECK(fused.longest_view < unfused.longest_view); /* or the stage was not sliced */
    CHECK(fused.checksum == unfused.checksum && fused.order == unfused.order);
    CHECK(threaded.checksum == unfused.checksum && threaded.order == unfused.order);
    return 0;
}
