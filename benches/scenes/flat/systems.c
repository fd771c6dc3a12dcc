/* Six systems over flat arrays: as six loops, and with fuse=1 as Ingot would run them if its
 * bookkeeping cost nothing. */
#include <stdlib.h>

#include "inputs.h"

enum { SYSTEMS = 6, STREAMS = 4, SLICE = 128, LINE = 64, BURST = 4 };

static inline void run_system(int system, const bench_inputs *a, Transform *transforms, size_t first, size_t count) {
    Position *positions = a->positions + first;
    Velocity *velocities = a->velocities + first;
    switch (system) {
    case 0: kernel_accelerate(velocities, count, BENCH_DT); break;
    case 1: kernel_move(positions, velocities, count, BENCH_DT); break;
    case 2: kernel_bounce(velocities, positions, count); break;
    case 3: kernel_damage(a->healths + first, positions, count, BENCH_DT); break;
    case 4: kernel_regenerate(a->healths + first, count, BENCH_DT); break;
    default: kernel_place(transforms + first, positions, count); break;
    }
}

/* Each slice passes through all six, and before each a sixth of the next slice is fetched. */
static void run_fused(const bench_inputs *a, Transform *transforms, size_t count) {
    const void *arrays[STREAMS] = {a->velocities, a->positions, a->healths, transforms};
    const size_t sizes[STREAMS] = {sizeof(Velocity), sizeof(Position), sizeof(Health), sizeof(Transform)};
    size_t fetched[STREAMS] = {0};
    for (size_t first = 0; first < count; first += SLICE) {
        for (int system = 0; system < SYSTEMS; system++) {
            for (int k = 0; k < STREAMS; k++) {
                size_t due = (first + SLICE + SLICE * (size_t)(system + 1) / SYSTEMS) * sizes[k];
                for (; fetched[k] < due; fetched[k] += BURST * LINE) {
                    uintptr_t at = (uintptr_t)arrays[k] + fetched[k];
                    for (size_t line = 0; line < BURST; line++) __builtin_prefetch((void *)(at + line * LINE));
                }
            }
            run_system(system, a, transforms, first, count - first < SLICE ? count - first : SLICE);
        }
    }
}

BENCH_SCENE(systems) {
    size_t count = bench_count();
    bool fused = bench_option("fuse", 0);
    bench_inputs arrays = bench_inputs_new();
    Transform *transforms = bench_array(count, sizeof *transforms);
    while (bench_round()) {
        bench_start();
        if (fused) {
            run_fused(&arrays, transforms, count);
        } else {
            for (int system = 0; system < SYSTEMS; system++) run_system(system, &arrays, transforms, 0, count);
        }
        bench_stop("frame");
    }
    bench_fold(arrays.positions, count, sizeof(Position));
    bench_fold(arrays.healths, count, sizeof(Health));
    bench_fold(transforms, count, sizeof(Transform));
    free(transforms);
    bench_inputs_free(&arrays);
}
