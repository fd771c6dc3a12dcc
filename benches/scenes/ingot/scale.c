/* Ingot's scenes that make `count` of one kind of thing, to be run at two sizes.
 *
 * Each reports its laps, and as "bytes" what the things took from malloc.
 */
#include <stdio.h>

#include "stage.h"

/* A new stage for each round, and the memory that it holds so far. */
static bool next_stage(stage *s, double *bytes) {
    if (s->world) stage_free(s);
    if (!bench_round()) return false;
    *s = stage_new();
    *bytes = bench_allocated_bytes();
    return true;
}

static void stop_and_weigh(const char *lap, double before) {
    bench_stop(lap);
    bench_report("bytes", bench_allocated_bytes() - before);
}

static void time_destroying(stage *s) {
    BENCH_REQUIRE(ingot_entity_count(s->world) == s->count);
    bench_start();
    for (size_t i = 0; i < s->count; i++) ingot_destroy(s->world, s->entities[i]);
    bench_stop("destroy");
    BENCH_REQUIRE(ingot_entity_count(s->world) == 0);
}

static void move_and_count(void *rows, const ingot_view *view) {
    *(size_t *)rows += view->count;
    stage_move(NULL, view);
}

static void time_a_sweep(stage *s, ingot_query *movers) {
    size_t rows = 0;
    bench_start();
    ingot_each(movers, move_and_count, &rows);
    bench_stop("use");
    BENCH_REQUIRE(rows == s->count);
}

BENCH_SCENE(many_entities) {
    double bytes;
    for (stage s = {0}; next_stage(&s, &bytes);) {
        bench_start();
        stage_fill(&s, WITH_VELOCITY | WITH_HEALTH);
        stop_and_weigh("make", bytes);
        time_a_sweep(&s, stage_movers(&s));
        time_destroying(&s);
    }
}

/* One entity in each archetype, and a query that is older than all of them. */
BENCH_SCENE(many_archetypes) {
    enum { TAGS = 24 };
    double bytes;
    for (stage s = {0}; next_stage(&s, &bytes);) {
        BENCH_REQUIRE(s.count <= 1 << TAGS);
        ingot_component tags[TAGS];
        for (size_t k = 0; k < TAGS; k++) tags[k] = stage_component(&s, "Tag%zu", k, 0, 0);
        ingot_query *movers = stage_movers(&s);
        bench_start();
        for (size_t i = 0; i < s.count; i++) stage_spawn_tagged(&s, i, WITH_VELOCITY, tags, i);
        stop_and_weigh("make", bytes);
        time_a_sweep(&s, movers);
        time_destroying(&s);
    }
}

/* One entity for each value, found again through a filter. */
BENCH_SCENE(many_values) {
    double bytes;
    for (stage s = {0}; next_stage(&s, &bytes);) {
        ingot_component team = stage_component(&s, "Team", 0, sizeof(size_t), INGOT_SHARED);
        ingot_query *query = QUERY(&s, 0, {s.position, INGOT_WRITE}, {s.velocity, INGOT_READ}, {team, 0});
        bench_start();
        for (size_t i = 0; i < s.count; i++) stage_spawn(&s, i, WITH_VELOCITY, &(ingot_value){team, 0, &i}, 1);
        stop_and_weigh("make", bytes);

        size_t rows = 0;
        bench_start();
        for (size_t i = 0; i < s.count; i++) {
            ingot_query_filter(query, team, &i);
            ingot_each(query, move_and_count, &rows);
        }
        bench_stop("use");
        BENCH_REQUIRE(rows == s.count);
        time_destroying(&s);
    }
}

/* Each type is registered and added to one entity, then found by name and read. */
BENCH_SCENE(many_components) {
    double bytes;
    for (stage s = {0}; next_stage(&s, &bytes);) {
        bench_start();
        for (size_t i = 0; i < s.count; i++) {
            stage_spawn(&s, i, WITH_VELOCITY, NULL, 0);
            ingot_add(s.world, s.entities[i], stage_component(&s, "Type%zu", i, sizeof i, 0), &i);
        }
        stop_and_weigh("make", bytes);

        bench_start();
        for (size_t i = 0; i < s.count; i++) {
            char name[32];
            snprintf(name, sizeof name, "Type%zu", i);
            const size_t *value = ingot_get(s.world, s.entities[i], ingot_component_find(s.world, name));
            BENCH_REQUIRE(value && *value == i);
        }
        bench_stop("use");
        time_destroying(&s);
    }
}

/* Each system has a query and an archetype of its own, and is ordered after the one before. */
BENCH_SCENE(many_systems) {
    enum { FRAMES = 10 };
    double bytes;
    for (stage s = {0}; next_stage(&s, &bytes);) {
        size_t rows = 0;
        bench_start();
        for (size_t i = 0; i < s.count; i++) {
            ingot_component tag = stage_component(&s, "Tag%zu", i, 0, 0);
            stage_spawn_tagged(&s, i, WITH_VELOCITY, &tag, 1);
            char name[32], previous[32];
            snprintf(name, sizeof name, "move %zu", i + 1);
            snprintf(previous, sizeof previous, "?move %zu", i);
            ingot_system_desc desc = {.struct_size = sizeof desc, .name = name, .fn = move_and_count, .user = &rows};
            desc.query = QUERY(&s, 0, {s.position, INGOT_WRITE}, {s.velocity, INGOT_READ}, {tag, 0});
            desc.after = (const char *[]){previous, NULL};
            ingot_system_add(s.world, &desc, NULL);
        }
        ingot_update(s.world, BENCH_DT); /* builds the plan */
        stop_and_weigh("make", bytes);

        bench_start();
        for (int frame = 0; frame < FRAMES; frame++) ingot_update(s.world, BENCH_DT);
        bench_stop("use");
        BENCH_REQUIRE(rows == (1 + FRAMES) * s.count);
        time_destroying(&s);
    }
}

/* Unlike commands in turn, which cannot be played in bulk: spawn, then add to its placeholder. */
BENCH_SCENE(many_commands) {
    double bytes;
    for (stage s = {0}; next_stage(&s, &bytes);) {
        ingot_commands *commands = NULL;
        ingot_commands_new(s.world, &commands);
        bench_start();
        for (size_t i = 0; i < s.count / 2; i++) {
            Position position = bench_position(i);
            ingot_entity placeholder = 0;
            ingot_cmd_spawn(commands, &(ingot_value){s.position, 0, &position}, 1, &placeholder);
            ingot_cmd_add(commands, placeholder, s.velocity, &position);
        }
        stop_and_weigh("make", bytes);

        bench_start();
        ingot_commands_playback(commands, NULL);
        bench_stop("use");
        BENCH_REQUIRE(stage_matches(stage_movers(&s)) == s.count / 2);

        bench_start();
        ingot_commands_free(commands);
        bench_stop("destroy");
    }
}
