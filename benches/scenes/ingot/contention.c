/* Ingot's scene in which more threads than cores record, and wait for an allocator that sometimes blocks. */
#define _GNU_SOURCE
#include <ingot/executors/threads.h>
#include <time.h>

#include "stage.h"

/* A world calls its allocator from one thread at a time. */
static struct {
    bool blocks;
    size_t calls;
} heap;

static void *sleepy_alloc(void *user, size_t size, size_t align) {
    (void)user;
    if (heap.blocks && ++heap.calls % 8 == 0) nanosleep(&(struct timespec){.tv_nsec = 100000}, NULL);
    void *block = NULL;
    return posix_memalign(&block, align < sizeof block ? sizeof block : align, size) == 0 ? block : NULL;
}

static void plain_free(void *user, void *block, size_t size, size_t align) {
    (void)user, (void)size, (void)align;
    free(block);
}

static void record_copies(void *position, const ingot_view *view) {
    const Position *positions = view->columns[0];
    for (uint32_t row = 0; row < view->count; row++) {
        const ingot_value value = {*(ingot_component *)position, 0, &positions[row]};
        BENCH_REQUIRE(ingot_cmd_spawn(view->commands, &value, 1, NULL) == INGOT_OK);
    }
}

/* Each round has a new world, so that the buffer finds no memory that an earlier one left. */
BENCH_SCENE(record_blocked) {
    ingot_threads *pool = NULL;
    BENCH_REQUIRE(ingot_threads_new((uint32_t)bench_option("threads", 1), &pool) == INGOT_OK);
    ingot_world_desc desc = {.struct_size = sizeof desc, .executor = ingot_threads_executor(pool)};
    desc.allocator = INGOT_DESC(ingot_allocator, .alloc = sleepy_alloc, .free = plain_free);
    while (bench_round()) {
        stage s = {.count = bench_count()};
        s.entities = bench_array(s.count, sizeof *s.entities);
        BENCH_REQUIRE(ingot_world_new(&desc, &s.world) == INGOT_OK);
        s.position = stage_component(&s, "Position", 0, sizeof(Position), 0);
        stage_fill(&s, 0);
        ingot_job_desc job = {.struct_size = sizeof job, .fn = record_copies, .user = &s.position};
        job.query = QUERY(&s, 0, {s.position, INGOT_READ});
        BENCH_REQUIRE(ingot_commands_new(s.world, &job.commands) == INGOT_OK);

        heap.blocks = true;
        bench_start();
        BENCH_REQUIRE(ingot_each_parallel(&job) == INGOT_OK);
        bench_stop("record");
        heap.blocks = false;

        BENCH_REQUIRE(ingot_commands_playback(job.commands, NULL) == INGOT_OK);
        BENCH_REQUIRE(ingot_entity_count(s.world) == 2 * s.count);
        stage_fold(&s, s.position);
        stage_free(&s);
    }
    ingot_threads_free(pool);
}
