/* Ingot's scenes that do a little work in a world that holds, or once held, much else. */
#include <stdio.h>

#include "stage.h"

/* ---- Status tags that come and go ---- */

enum { STATUSES = 16, CHANGES = 20, SYSTEMS = 20, EARLY = 600, LATE = 21600, TIMED = 50 };

static ingot_system add_movers(stage *s) {
    ingot_system group = 0;
    ingot_system_add(s->world, INGOT_DESC(ingot_system_desc, .name = "movers"), &group);
    for (int i = 0; i < SYSTEMS; i++) {
        char name[32];
        snprintf(name, sizeof name, "move %d", i);
        ingot_system_desc desc = {.struct_size = sizeof desc, .name = name, .group = group, .fn = stage_move};
        desc.query = stage_movers(s);
        ingot_system_add(s->world, &desc, NULL);
    }
    return group;
}

static void churn_frame(stage *s, const ingot_component *statuses, size_t frame) {
    for (size_t i = frame * CHANGES; i < (frame + 1) * CHANGES; i++) {
        ingot_entity entity = s->entities[bench_random(2 * i, (uint32_t)s->count)];
        ingot_component status = statuses[bench_random(2 * i + 1, STATUSES)];
        if (ingot_has(s->world, entity, status)) ingot_remove(s->world, entity, status);
        else ingot_add(s->world, entity, status, NULL);
    }
    ingot_update(s->world, BENCH_DT);
}

/* Plays up to frame `end`, and reports the mean of the last frames. To keep a round short, the systems
 * run in only one of a hundred frames until shortly before those. */
static void churn_until(stage *s, const ingot_component *statuses, ingot_system movers, size_t frame, size_t end,
                        const char *figure) {
    for (; frame < end - TIMED; frame++) {
        ingot_system_enable(s->world, movers, frame % 100 == 0 || frame + 2 * TIMED >= end);
        churn_frame(s, statuses, frame);
    }
    double started = bench_now();
    for (; frame < end; frame++) churn_frame(s, statuses, frame);
    bench_report(figure, (bench_now() - started) / TIMED);
}

BENCH_SCENE(tag_churn) {
    while (bench_round()) {
        stage s = stage_new();
        ingot_component statuses[STATUSES];
        for (size_t k = 0; k < STATUSES; k++) statuses[k] = stage_component(&s, "Status%zu", k, 0, 0);
        stage_fill(&s, WITH_VELOCITY | WITH_TRANSFORM);
        ingot_system movers = add_movers(&s);
        churn_until(&s, statuses, movers, 0, EARLY, "early");
        churn_until(&s, statuses, movers, EARLY, LATE, "late");
        stage_fold(&s, s.position);
        stage_free(&s);
    }
}

/* ---- Emptied archetypes ---- */

BENCH_SCENE(each_of_few) {
    enum { CALLS = 1000 };
    stage s = stage_new();
    ingot_query *movers = stage_movers(&s);
    stage_fill(&s, WITH_VELOCITY);
    for (size_t k = bench_option("emptied", 0); k > 0; k--) {
        ingot_component kind = stage_component(&s, "Kind%zu", k, 0, 0);
        ingot_add(s.world, s.entities[0], kind, NULL);
        BENCH_REQUIRE(stage_matches(movers) == s.count);
        ingot_remove(s.world, s.entities[0], kind);
    }
    while (bench_round()) {
        double started = bench_now();
        for (int i = 0; i < CALLS; i++) ingot_each(movers, stage_move, NULL);
        bench_report("each", (bench_now() - started) / CALLS);
    }
    stage_fold(&s, s.position);
    stage_free(&s);
}

/* ---- Many shared values ---- */

static float *x_of(stage *s, ingot_entity entity) { return ingot_get_mut(s->world, entity, s->position); }

BENCH_SCENE(snapshot_one_write) {
    stage s = stage_new();
    ingot_component cell = stage_component(&s, "Cell", 0, sizeof(size_t), INGOT_SHARED);
    size_t values = bench_option("values", 1);
    BENCH_REQUIRE(values >= 1);
    for (size_t i = 0; i < s.count; i++) stage_spawn(&s, i, 0, &(ingot_value){cell, 0, &(size_t){i % values}}, 1);
    ingot_snapshot *snapshot = NULL;
    ingot_snapshot_new(s.world, &snapshot);
    ingot_snapshot_capture(snapshot);

    for (size_t round = 0; bench_round(); round++) {
        ingot_entity entity = s.entities[bench_random(round, (uint32_t)s.count)];
        float captured = *x_of(&s, entity) += 1;
        bench_start();
        ingot_snapshot_capture(snapshot);
        bench_stop("capture");

        *x_of(&s, entity) += 1;
        bench_start();
        ingot_snapshot_restore(snapshot);
        bench_stop("restore");
        BENCH_REQUIRE(*(const float *)ingot_get(s.world, entity, s.position) == captured);
    }
    stage_fold(&s, s.position);
    stage_free(&s);
}

static void read_positions(void *sum, const ingot_view *view) {
    const Position *positions = view->columns[0];
    uint32_t bits = 0;
    for (uint32_t row = 0; row < view->count; row++) bits += bench_bits(&positions[row]);
    *(uint32_t *)sum += bits;
}

/* Each material is used by one archetype. */
BENCH_SCENE(draw_loop) {
    enum { MATERIALS = 1000 };
    stage s = stage_new();
    ingot_component material = stage_component(&s, "Material", 0, sizeof(size_t), INGOT_SHARED);
    for (size_t i = 0; i < s.count; i++) {
        size_t number = i % MATERIALS;
        const ingot_value values[] = {{material, 0, &number}, {stage_component(&s, "Kind%zu", number, 0, 0), 0, NULL}};
        stage_spawn(&s, i, 0, values, 2);
    }
    ingot_query *query = QUERY(&s, 0, {s.position, INGOT_READ}, {material, INGOT_READ});

    while (bench_round()) {
        uint32_t swept = 0, drawn = 0;
        ingot_query_filter(query, material, NULL);
        bench_start();
        ingot_each(query, read_positions, &swept);
        bench_stop("sweep");

        const void *materials[MATERIALS];
        size_t count = 0;
        bench_start();
        ingot_shared_values(s.world, material, materials, MATERIALS, &count);
        for (size_t i = 0; i < count; i++) {
            ingot_query_filter(query, material, materials[i]);
            ingot_each(query, read_positions, &drawn);
        }
        bench_stop("loop");
        BENCH_REQUIRE(drawn == swept);
        bench_fold_number(drawn);
    }
    stage_free(&s);
}
