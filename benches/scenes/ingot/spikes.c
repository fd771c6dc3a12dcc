/* Ingot's scenes that look for the one call that stalls a frame. */
#include "stage.h"

/* Fills a new world with entities of one component, one at a time, and reports the slowest spawn. A
 * shared component has a value of its own for each entity. */
static void report_worst_spawn(size_t size, uint32_t flags) {
    while (bench_round()) {
        stage s = stage_new();
        ingot_component component = stage_component(&s, "Load", 0, size, flags);
        double worst = 0, before = bench_now();
        for (size_t i = 0; i < s.count; i++) {
            ingot_spawn(s.world, &(ingot_value){component, 0, flags & INGOT_SHARED ? &i : NULL}, 1, NULL);
            double after = bench_now();
            if (after - before > worst) worst = after - before;
            before = after;
        }
        bench_report("worst", worst);
        bench_fold_number(ingot_entity_count(s.world));
        stage_free(&s);
    }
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
