/* Ingot's scenes that look for the one call that stalls a frame. */
#include <float.h>

#include "stage.h"

/* Fills a new world with entities of one component, one at a time, and lowers each of `times` to what
 * its spawn took. A shared component has a value of its own for each entity. */
static void time_each_spawn(size_t size, uint32_t flags, float *times) {
    stage s = stage_new();
    ingot_component component = stage_component(&s, "Load", 0, size, flags);
    double before = bench_now();
    for (size_t i = 0; i < s.count; i++) {
        ingot_spawn(s.world, &(ingot_value){component, 0, flags & INGOT_SHARED ? &i : NULL}, 1, NULL);
        double after = bench_now();
        if (after - before < times[i]) times[i] = (float)(after - before);
        before = after;
    }
    bench_fold_number(ingot_entity_count(s.world));
    stage_free(&s);
}

/* Each spawn counts with the better of two fills. A stall of Ingot's comes at the same spawn in both,
 * and one of the machine's does not. */
static void report_worst_spawn(size_t size, uint32_t flags) {
    size_t count = bench_count();
    float *times = bench_array(count, sizeof *times);
    while (bench_round()) {
        for (size_t i = 0; i < count; i++) times[i] = FLT_MAX;
        for (int fill = 0; fill < 2; fill++) time_each_spawn(size, flags, times);
        float worst = 0;
        for (size_t i = 0; i < count; i++) worst = times[i] > worst ? times[i] : worst;
        bench_report("worst", worst);
    }
    free(times);
}

BENCH_SCENE(worst_large) { report_worst_spawn(64 * 1024, 0); }

BENCH_SCENE(worst_value) { report_worst_spawn(sizeof(size_t), INGOT_SHARED); }

BENCH_SCENE(worst_entity) { report_worst_spawn(sizeof(Position), 0); }

/* The world is its own, since a stage ends the program at a refusal. */
BENCH_SCENE(refused_spawn) {
    enum { TOO_MANY = 65535 };
    stage s = {0};
    BENCH_REQUIRE(ingot_world_new(NULL, &s.world) == INGOT_OK);
    ingot_value *values = bench_array(TOO_MANY, sizeof *values);
    for (size_t i = 0; i < TOO_MANY; i++) values[i].component = stage_component(&s, "Kind%zu", i, 0, 0);
    while (bench_round()) {
        bench_start();
        ingot_status status = ingot_spawn(s.world, values, TOO_MANY, NULL);
        bench_stop("refuse");
        BENCH_REQUIRE(status == INGOT_LIMIT);
    }
    free(values);
    stage_free(&s);
}
