/* Commits the fault that its argument names. `cargo xtask sanitize` requires a report of each, and none without one. */
#include "check.h"

#include <pthread.h>
#include <string.h>

#define COUNT 1024

static ingot_world *world;
static ingot_component number;
static ingot_entity entities[COUNT];
static ingot_query *query;

/* The block goes back to the library's pool, and not to malloc. */
static void read_a_freed_block(void) {
    const volatile uint64_t *stale = ingot_get(world, entities[COUNT / 2], number);
    CHECK_OK(ingot_bulk_destroy(query));
    (void)*stale;
}

/* Only the library reads past the end, so this shows that its own code is instrumented. */
static void pass_a_short_value(void) {
    void *half = calloc(1, sizeof(uint32_t));
    CHECK_OK(ingot_set(world, entities[0], number, half));
    free(half);
}

static void *leak_a_world(void *unused) {
    ingot_world *leaked;
    CHECK_OK(ingot_world_new(NULL, &leaked));
    return unused;
}

static void write_rows(void *user, const ingot_view *view) {
    (void)user;
    for (uint32_t row = 0; row < view->count; row++) ((uint64_t *)view->columns[0])[row]++;
}

/* Orders nothing in ThreadSanitizer's eyes, unlike a join. */
static int thread_is_done;

static void *run_a_job(void *unused) {
    CHECK_OK(ingot_each_parallel(INGOT_DESC(ingot_job_desc, .query = query, .fn = write_rows)));
    __atomic_store_n(&thread_is_done, 1, __ATOMIC_RELAXED);
    return unused;
}

/* Both accesses are in the library's own code. */
static void *set_a_value(void *unused) {
    CHECK_OK(ingot_set(world, entities[0], number, &(uint64_t){1}));
    __atomic_store_n(&thread_is_done, 1, __ATOMIC_RELAXED);
    return unused;
}

static void *read_a_value(void *pointer) {
    (void)*(volatile uint64_t *)pointer;
    return NULL;
}

static void race(void *(*theirs)(void *), void *(*ours)(void *), void *argument) {
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, theirs, NULL) == 0);
    while (ours && !__atomic_load_n(&thread_is_done, __ATOMIC_RELAXED)) continue;
    if (ours) ours(argument);
    CHECK(pthread_join(thread, NULL) == 0);
}

int main(int argc, char **argv) {
    CHECK(argc == 2);
    CHECK_OK(ingot_world_new(INGOT_DESC(ingot_world_desc, .chunk_capacity = 64), &world));
    CHECK_OK(ingot_component_register(world, INGOT_DESC(ingot_component_desc, .name = "Number", .size = 8), &number));
    CHECK_OK(ingot_spawn_many(world, &(ingot_value){number, 0, NULL}, 1, COUNT, entities));
    ingot_term term = {number, INGOT_WRITE};
    CHECK_OK(ingot_query_new(world, INGOT_DESC(ingot_query_desc, .terms = &term, .term_count = 1), &query));

    if (strcmp(argv[1], "freed-block") == 0) read_a_freed_block();
    if (strcmp(argv[1], "short-value") == 0) pass_a_short_value();
    /* On a thread that ends, so that no stale copy of the pointer stays on a stack. */
    if (strcmp(argv[1], "leak") == 0) race(leak_a_world, NULL, NULL);
    if (strcmp(argv[1], "racing-job") == 0) race(run_a_job, read_a_value, ingot_get_mut(world, entities[0], number));
    if (strcmp(argv[1], "two-owners") == 0) race(set_a_value, set_a_value, NULL);
    ingot_world_free(world);
    return 0;
}
