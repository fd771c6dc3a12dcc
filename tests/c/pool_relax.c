/* Threads that wait for a blocked allocator give up their processors, through the pool's `relax`. */
#include "pool_gate.h"

#include <ingot/executors/threads.h>
#include <string.h>

#ifdef __linux__
#include <sys/resource.h>
#endif

enum { THREADS = 8, ENTITIES = 64 * THREADS };

static const ingot_executor *real;
static ingot_detail_atomic recording, blocked, relaxed;

static void count_and_relax(void) {
    ingot_detail_store(&relaxed, 1);
    real->relax();
}

/* Once the threads are recording, it blocks until one of the others has relaxed. */
static void *blocking_alloc(void *user, size_t size, size_t align) {
    (void)user;
    if (ingot_detail_load(&recording) == THREADS) {
        ingot_detail_store(&blocked, 1);
        await(&relaxed, 1);
    }
    char *block = malloc(size + align + sizeof block);
    CHECK(block != NULL);
    char *aligned = block + sizeof block + align - (uintptr_t)(block + sizeof block) % align;
    memcpy(aligned - sizeof block, &block, sizeof block);
    return aligned;
}

static void blocking_free(void *user, void *aligned, size_t size, size_t align) {
    (void)user, (void)size, (void)align;
    char *block;
    memcpy(&block, (char *)aligned - sizeof block, sizeof block);
    free(block);
}

/* Each thread takes one view, and then records more than any buffer has room for. */
static void record(void *component, const ingot_view *view) {
    ingot_detail_add(&recording, 1);
    await(&recording, THREADS);
    const ingot_value value = {*(ingot_component *)component, 0, NULL};
    for (uint32_t i = 0; i < view->count * 100; i++) CHECK_OK(ingot_cmd_spawn(view->commands, &value, 1, NULL));
}

static void threads_that_record_relax_while_the_allocator_blocks(void) {
    ingot_executor executor = *real;
    executor.relax = count_and_relax;
    const ingot_allocator *allocator = INGOT_DESC(ingot_allocator, .alloc = blocking_alloc, .free = blocking_free);
    ingot_world *world = NULL;
    CHECK_OK(ingot_world_new(INGOT_DESC(ingot_world_desc, .allocator = allocator, .executor = &executor), &world));
    ingot_component component = 0;
    CHECK_OK(ingot_component_register(world, INGOT_DESC(ingot_component_desc, .name = "Mass", .size = 4), &component));
    CHECK_OK(ingot_spawn_many(world, &(ingot_value){component, 0, NULL}, 1, ENTITIES, NULL));

    ingot_job_desc job = {.struct_size = sizeof job, .fn = record, .user = &component, .grain = 64};
    const ingot_term term = {component, INGOT_READ};
    CHECK_OK(ingot_query_new(world, INGOT_DESC(ingot_query_desc, .terms = &term, .term_count = 1), &job.query));
    CHECK_OK(ingot_commands_new(world, &job.commands));
    CHECK_OK(ingot_each_parallel(&job));
    CHECK(ingot_detail_load(&blocked) && ingot_detail_load(&relaxed));
    CHECK_OK(ingot_commands_playback(job.commands, NULL));
    CHECK(ingot_entity_count(world) == ENTITIES * 101);
    ingot_world_free(world);
}

/* Only a thread that sleeps lets one of lower priority run, and Linux counts those switches. */
static void relaxing_sleeps(void) {
#ifdef __linux__
    struct rusage before, after;
    CHECK(getrusage(RUSAGE_SELF, &before) == 0);
    for (int i = 0; i < 200; i++) real->relax();
    CHECK(getrusage(RUSAGE_SELF, &after) == 0);
    CHECK(after.ru_nvcsw - before.ru_nvcsw >= 50);
#endif
}

int main(void) {
    ingot_threads *pool = NULL;
    CHECK_OK(ingot_threads_new(THREADS, &pool));
    real = ingot_threads_executor(pool);
    threads_that_record_relax_while_the_allocator_blocks();
    relaxing_sleeps();
    ingot_threads_free(pool);
    return 0;
}
