/* A battle of a million soldiers, run as heap objects and on Ingot. Every run must end in the same
 * state, bit for bit; the program prints how long each took. Run it with `cargo xtask demo`.
 *
 *   combat/on_ingot.c   the battle as components and systems: read this first
 *   combat/on_heap.c    the same as objects behind pointers
 *   combat/rules.h      the rules, which both follow
 *
 * test-args: --entities 20000 --frames 90 --threads 3 --chunk-capacity 256 */
#define _POSIX_C_SOURCE 200809L /* for clock_gettime */

#include "combat/battle.h"
#include "combat/profile.h"

#include <ingot/executors/threads.h>

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

typedef struct {
    double frame_seconds; /* the median, which a hiccup of the machine does not move */
    Outcome outcome;
} Run;

static double seconds(void) {
#ifdef _WIN32
    LARGE_INTEGER ticks, per_second;
    QueryPerformanceCounter(&ticks);
    QueryPerformanceFrequency(&per_second);
    return (double)ticks.QuadPart / (double)per_second.QuadPart;
#else
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
#endif
}

static uint64_t nanoseconds(void *user) {
    (void)user;
    return (uint64_t)(seconds() * 1e9);
}

static int ascending(const void *left, const void *right) {
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

static Run fight(Battle battle, uint32_t frames) {
    double *times = allocate(frames, sizeof *times);
    for (uint32_t frame = 0; frame < frames; frame++) {
        double start = seconds();
        battle.step(battle.state);
        times[frame] = seconds() - start;
    }
    qsort(times, frames, sizeof *times, ascending);
    Run run = {times[frames / 2], battle.finish(battle.state)};
    free(times);
    return run;
}

/* Prints a row of the table, and fails if the run ended otherwise than the one on the heap. */
static void report(const char *name, uint32_t threads, Run run, Run heap, uint32_t entities) {
    printf("%-16s %7" PRIu32 " %10.3f %11.2f %8.2fx   %016" PRIx64 "\n", name, threads, run.frame_seconds * 1e3,
           run.frame_seconds * 1e9 / entities, heap.frame_seconds / run.frame_seconds, run.outcome.digest);
    fflush(stdout);
    if (run.outcome.digest != heap.outcome.digest || run.outcome.stunned != heap.outcome.stunned) {
        fail("this run ended in another state than the one on the heap");
    }
}

int main(int argc, char **argv) {
    const Options options = parse_options(argc, argv);
    const uint32_t entities = options.entities, frames = options.frames;

    ingot_threads *pool = NULL;
    if (ingot_threads_new(options.threads, &pool) != INGOT_OK) fail("cannot start the threads; try fewer --threads");
    const ingot_executor *executor = ingot_threads_executor(pool);

    printf("Entities: %" PRIu32 ". Frames: %" PRIu32 ". Times are of the median frame.\n\n", entities, frames);
    printf("%-16s %7s %10s %11s %9s   %s\n", "", "threads", "ms/frame", "ns/entity", "speed-up", "final state");
    const Run heap = fight(battle_on_heap(&options), frames);
    report("heap objects", 1, heap, heap, entities);
    report("Ingot, unfused", 1, fight(battle_on_ingot(&options, false, NULL), frames), heap, entities);
    report("Ingot, fused", 1, fight(battle_on_ingot(&options, true, NULL), frames), heap, entities);
    report("Ingot, fused", executor->helpers + 1, fight(battle_on_ingot(&options, true, executor), frames), heap, entities);

    const Outcome end = heap.outcome;
    printf("\nAll runs agree. Deaths: %" PRIu64 ". Respawns: %" PRIu64 ". Standing: %" PRIu32 ", of whom stunned: %" PRIu32 ".\n",
           end.deaths, end.deaths - end.graves, end.soldiers, end.stunned);
    if ((options.trace || options.report) && profile_battle(&options, executor, nanoseconds).digest != end.digest) {
        fail("the traced run ended in another state than the others");
    }
    ingot_threads_free(pool);
    return 0;
}
