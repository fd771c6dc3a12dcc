/* Ingot's scenes that change entities: at once, by query, by toggling, and deferred. */
#include "stage.h"

static const Health FULL = {100, 100};

static void fold_all(stage *s) {
    stage_fold(s, s->position);
    stage_fold(s, s->velocity);
    stage_fold(s, s->health);
}

BENCH_SCENE(spawn) {
    bench_inputs in = bench_inputs_new();
    while (bench_round()) {
        stage s = stage_new();
        bench_start();
        for (size_t i = 0; i < s.count; i++) {
            ingot_value values[] = {{s.position, 0, &in.positions[i]},
                                    {s.velocity, 0, &in.velocities[i]},
                                    {s.health, 0, &in.healths[i]}};
            ingot_spawn(s.world, values, 3, &s.entities[i]);
        }
        bench_stop("spawn");
        fold_all(&s);
        stage_free(&s);
    }
    bench_inputs_free(&in);
}

BENCH_SCENE(spawn_many) {
    bench_inputs in = bench_inputs_new();
    while (bench_round()) {
        stage s = stage_new();
        ingot_value values[] = {{s.position, INGOT_PER_ENTITY, in.positions},
                                {s.velocity, INGOT_PER_ENTITY, in.velocities},
                                {s.health, INGOT_PER_ENTITY, in.healths}};
        bench_start();
        ingot_spawn_many(s.world, values, 3, s.count, s.entities);
        bench_stop("spawn");
        fold_all(&s);
        stage_free(&s);
    }
    bench_inputs_free(&in);
}

BENCH_SCENE(destroy) {
    bench_inputs inputs = bench_inputs_new();
    while (bench_round()) {
        stage s = stage_new();
        stage_add_bystanders(&s);
        stage_fill(&s, WITH_VELOCITY | WITH_HEALTH);
        if (bench_option("shuffled", 1)) stage_shuffle(&s, &inputs);
        bench_start();
        for (size_t i = 0; i < s.count; i++) ingot_destroy(s.world, s.entities[i]);
        bench_stop("destroy");
        stage_fold(&s, s.position);
        stage_free(&s);
    }
    bench_inputs_free(&inputs);
}

BENCH_SCENE(destroy_query) {
    while (bench_round()) {
        stage s = stage_new();
        stage_add_bystanders(&s);
        stage_fill(&s, WITH_VELOCITY | WITH_HEALTH);
        ingot_query *query = QUERY(&s, 0, {s.health, 0});
        bench_start();
        ingot_bulk_destroy(query);
        bench_stop("destroy");
        stage_fold(&s, s.position);
        stage_free(&s);
    }
}

BENCH_SCENE(add_remove) {
    stage s = stage_new();
    stage_fill(&s, WITH_VELOCITY);
    while (bench_round()) {
        bench_start();
        for (size_t i = 0; i < s.count; i++) ingot_add(s.world, s.entities[i], s.health, &FULL);
        bench_stop("add");
        stage_fold(&s, s.health);
        bench_start();
        for (size_t i = 0; i < s.count; i++) ingot_remove(s.world, s.entities[i], s.health);
        bench_stop("remove");
    }
    fold_all(&s);
    stage_free(&s);
}

BENCH_SCENE(tag_query) {
    stage s = stage_new();
    stage_fill(&s, WITH_VELOCITY);
    ingot_query *movers = stage_movers(&s), *tagged = QUERY(&s, 0, {s.tag, 0});
    while (bench_round()) {
        bench_start();
        ingot_bulk_add(movers, s.tag, NULL);
        bench_stop("add");
        bench_fold_number(stage_matches(tagged));
        bench_start();
        ingot_bulk_remove(tagged, s.tag);
        bench_stop("remove");
        bench_fold_number(stage_matches(tagged));
    }
    fold_all(&s);
    stage_free(&s);
}

BENCH_SCENE(add_query) {
    stage s = stage_new();
    stage_fill(&s, WITH_VELOCITY);
    ingot_query *movers = stage_movers(&s);
    while (bench_round()) {
        bench_start();
        ingot_bulk_add(movers, s.health, &FULL);
        bench_stop("add");
        stage_fold(&s, s.health);
        bench_start();
        ingot_bulk_remove(movers, s.health);
        bench_stop("remove");
    }
    fold_all(&s);
    stage_free(&s);
}

/* The query matches a random half of each chunk. Adding sorts the rows, so each round takes a new
 * world. With single=1 the same entities, collected beforehand, get a call each. */
BENCH_SCENE(add_half) {
    bool single = bench_option("single", 0);
    while (bench_round()) {
        stage s = stage_new();
        stage_fill(&s, WITH_VELOCITY | WITH_ACTIVE);
        stage_disable(&s, 50);
        ingot_query *active = QUERY(&s, 0, {s.active, 0});
        size_t matches = 0;
        ingot_query_entities(active, s.entities, s.count, &matches);
        bench_start();
        if (single) {
            for (size_t i = 0; i < matches; i++) ingot_add(s.world, s.entities[i], s.health, &FULL);
        } else {
            ingot_bulk_add(active, s.health, &FULL);
        }
        bench_stop("add");
        bench_report("matches", (double)matches);
        bench_fold_number(stage_matches(QUERY(&s, 0, {s.active, 0}, {s.health, 0})));
        fold_all(&s);
        stage_free(&s);
    }
}

BENCH_SCENE(toggle) {
    stage s = stage_new();
    stage_fill(&s, WITH_VELOCITY | WITH_ACTIVE);
    ingot_query *active = QUERY(&s, 0, {s.active, 0});
    while (bench_round()) {
        for (int enabled = 0; enabled < 2; enabled++) {
            bench_start();
            for (size_t i = 0; i < s.count; i++) ingot_enable(s.world, s.entities[i], s.active, enabled);
            bench_stop("toggle");
            bench_fold_number(stage_matches(active));
        }
    }
    stage_free(&s);
}

/* Ends the lap of recording, and times the playback. */
static void play(ingot_commands *commands) {
    bench_stop("record");
    bench_start();
    ingot_commands_playback(commands, NULL);
    ingot_commands_reset(commands);
    bench_stop("play");
}

static ingot_commands *new_commands(stage *s) {
    ingot_commands *commands = NULL;
    ingot_commands_new(s->world, &commands);
    return commands;
}

BENCH_SCENE(deferred_spawn) {
    stage s = stage_new();
    bench_inputs in = bench_inputs_new();
    ingot_commands *commands = new_commands(&s);
    ingot_query *movers = stage_movers(&s);
    while (bench_round()) {
        bench_start();
        for (size_t i = 0; i < s.count; i++) {
            ingot_value values[] = {{s.position, 0, &in.positions[i]},
                                    {s.velocity, 0, &in.velocities[i]},
                                    {s.health, 0, &in.healths[i]}};
            ingot_cmd_spawn(commands, values, 3, NULL);
        }
        play(commands);
        fold_all(&s);
        ingot_bulk_destroy(movers);
    }
    bench_inputs_free(&in);
    stage_free(&s);
}

BENCH_SCENE(deferred_add) {
    stage s = stage_new();
    stage_fill(&s, WITH_VELOCITY);
    ingot_commands *commands = new_commands(&s);
    while (bench_round()) {
        bench_start();
        for (size_t i = 0; i < s.count; i++) ingot_cmd_add(commands, s.entities[i], s.health, &FULL);
        play(commands);
        stage_fold(&s, s.health);
        for (size_t i = 0; i < s.count; i++) ingot_remove(s.world, s.entities[i], s.health);
    }
    fold_all(&s);
    stage_free(&s);
}

BENCH_SCENE(deferred_remove) {
    stage s = stage_new();
    stage_fill(&s, WITH_VELOCITY);
    ingot_commands *commands = new_commands(&s);
    ingot_query *movers = stage_movers(&s), *fighters = QUERY(&s, 0, {s.health, 0});
    while (bench_round()) {
        ingot_bulk_add(movers, s.health, &FULL);
        bench_start();
        for (size_t i = 0; i < s.count; i++) ingot_cmd_remove(commands, s.entities[i], s.health);
        play(commands);
        BENCH_REQUIRE(stage_matches(fighters) == 0);
    }
    stage_free(&s);
}

BENCH_SCENE(deferred_destroy) {
    stage s = stage_new();
    stage_add_bystanders(&s);
    ingot_commands *commands = new_commands(&s);
    while (bench_round()) {
        stage_fill(&s, WITH_VELOCITY | WITH_HEALTH);
        bench_start();
        for (size_t i = 0; i < s.count; i++) ingot_cmd_destroy(commands, s.entities[i]);
        play(commands);
        stage_fold(&s, s.position);
    }
    stage_free(&s);
}
