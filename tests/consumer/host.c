/* A C host that runs one parallel job on the ready pool, using only what the package gives it. */
#include <ingot/executors/threads.h>

#include <stdio.h>

enum { ENTITIES = 10000 };

static void on_error(void *user, ingot_status status, const char *message) {
    (void)user, (void)status;
    fprintf(stderr, "%s\n", message);
    exit(EXIT_FAILURE);
}

static void heal(void *user, const ingot_view *view) {
    int *health = view->columns[0];
    (void)user;
    for (uint32_t row = 0; row < view->count; row++) health[row] += 5;
}

int main(void) {
    static ingot_entity entities[ENTITIES];
    ingot_threads *pool;
    ingot_world *world;
    ingot_component health;
    ingot_query *living;
    if (ingot_threads_new(2, &pool) != INGOT_OK) return EXIT_FAILURE;
    ingot_world_new(INGOT_DESC(ingot_world_desc, .executor = ingot_threads_executor(pool), .on_error = on_error), &world);
    ingot_component_register(world, INGOT_DESC(ingot_component_desc, .name = "Health", .size = sizeof(int)), &health);
    ingot_spawn_many(world, &(ingot_value){health, 0, &(int){10}}, 1, ENTITIES, entities);
    ingot_query_new(world, INGOT_DESC(ingot_query_desc, .terms = &(ingot_term){health, INGOT_WRITE}, .term_count = 1), &living);
    ingot_each_parallel(INGOT_DESC(ingot_job_desc, .query = living, .fn = heal));

    int healed = 0;
    for (int i = 0; i < ENTITIES; i++) healed += *(const int *)ingot_get(world, entities[i], health) == 15;
    ingot_world_free(world);
    ingot_threads_free(pool);
    return healed == ENTITIES ? EXIT_SUCCESS : EXIT_FAILURE;
}
