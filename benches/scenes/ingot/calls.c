/* Ingot's scenes for a game's single calls: lookups, copies, kinds that take turns, and captures under churn. */
#include <ingot/table.h>

#include "stage.h"

static const Pair ADDED = {100, 100};

typedef struct lookups {
    const stage *stage;
    bool writes, by_table;
    uint64_t sum;
} lookups;

static void look_up_all(void *user, const ingot_view *view) {
    lookups *l = user;
    const ingot_entity *entities = l->stage->entities;
    size_t count = l->stage->count;
    uint64_t sum = 0;
    if (l->writes) {
        for (size_t i = 0; i < count; i++) sum += bench_bits(ingot_lookup_mut(view, 1, entities[i]));
    } else if (l->by_table) {
        const ingot_table positions = ingot_table_of(view, 1);
        for (size_t i = 0; i < count; i++) sum += bench_bits(ingot_table_get(&positions, entities[i]));
    } else {
        for (size_t i = 0; i < count; i++) sum += bench_bits(ingot_lookup(view, 1, entities[i]));
    }
    l->sum = sum;
}

/* The work of the scene `get`, from the view of one more entity. */
BENCH_SCENE(lookup) {
    stage s = stage_new();
    bench_inputs inputs = bench_inputs_new();
    lookups l = {&s, bench_option("write", 0), bench_option("table", 0), 0};
    stage_fill(&s, WITH_VELOCITY | WITH_HEALTH);
    stage_shuffle(&s, &inputs);
    ingot_spawn(s.world, &(ingot_value){s.tag, 0, NULL}, 1, NULL);
    ingot_query *query = QUERY(&s, 0, {s.tag, 0}, {s.position, INGOT_LOOKUP | (l.writes ? INGOT_WRITE : INGOT_READ)});
    while (bench_round()) {
        bench_start();
        ingot_each(query, look_up_all, &l);
        bench_stop("get");
        bench_fold_number(l.sum);
    }
    bench_inputs_free(&inputs);
    stage_free(&s);
}

/* With spawn=1 the same entities are spawned from the prefab's values. */
BENCH_SCENE(instantiate) {
    bool spawns = bench_option("spawn", 0);
    Position position = bench_position(0);
    Velocity velocity = bench_velocity(0);
    Health health = bench_health(0);
    while (bench_round()) {
        stage s = stage_new();
        ingot_value values[] = {
            {s.position, 0, &position}, {s.velocity, 0, &velocity}, {s.health, 0, &health}, {INGOT_TAG_PREFAB, 0, NULL}};
        ingot_entity prefab = 0;
        ingot_spawn(s.world, values, 4, &prefab);
        bench_start();
        if (spawns) {
            for (size_t i = 0; i < s.count; i++) ingot_spawn(s.world, values, 3, &s.entities[i]);
        } else {
            for (size_t i = 0; i < s.count; i++) ingot_instantiate(s.world, prefab, NULL, 0, 1, &s.entities[i]);
        }
        bench_stop("spawn");
        ingot_remove(s.world, prefab, INGOT_TAG_PREFAB); /* the peers' checksums count theirs */
        for (size_t k = 0; k < 3; k++) stage_fold(&s, values[k].component);
        stage_free(&s);
    }
}

typedef struct kinds {
    ingot_component ids[BENCH_TURNS];
    size_t mask; /* entity i's is ids[i & mask] */
} kinds;

static kinds kinds_new(stage *s) {
    kinds k = {.mask = bench_turn_mask()};
    for (size_t i = 0; i < BENCH_TURNS; i++) k.ids[i] = stage_component(s, "Kind%zu", i, sizeof(Pair), 0);
    return k;
}

static void fold_kinds(stage *s, const kinds *k) {
    for (size_t i = 0; i < BENCH_TURNS; i++) stage_fold(s, k->ids[i]);
}

BENCH_SCENE(spawn_turns) {
    bench_inputs in = bench_inputs_new();
    while (bench_round()) {
        stage s = stage_new();
        kinds k = kinds_new(&s);
        bench_start();
        for (size_t i = 0; i < s.count; i++) {
            ingot_value values[] = {
                {s.position, 0, &in.positions[i]}, {s.velocity, 0, &in.velocities[i]}, {k.ids[i & k.mask], 0, &ADDED}};
            ingot_spawn(s.world, values, 3, &s.entities[i]);
        }
        bench_stop("spawn");
        stage_fold(&s, s.position);
        fold_kinds(&s, &k);
        stage_free(&s);
    }
    bench_inputs_free(&in);
}

BENCH_SCENE(add_turns) {
    stage s = stage_new();
    kinds k = kinds_new(&s);
    stage_fill(&s, WITH_VELOCITY);
    while (bench_round()) {
        bench_start();
        for (size_t i = 0; i < s.count; i++) ingot_add(s.world, s.entities[i], k.ids[i & k.mask], &ADDED);
        bench_stop("add");
        fold_kinds(&s, &k);
        bench_start();
        for (size_t i = 0; i < s.count; i++) ingot_remove(s.world, s.entities[i], k.ids[i & k.mask]);
        bench_stop("remove");
    }
    stage_fold(&s, s.position);
    fold_kinds(&s, &k);
    stage_free(&s);
}

/* Before each capture, 100 random entities are destroyed, and each is spawned again with the same values.
 * The last capture is restored over an emptied world, so the checksum is of what it holds. */
BENCH_SCENE(capture_churn) {
    enum { REPLACED = 100, WITH = WITH_VELOCITY | WITH_HEALTH };
    stage s = stage_new();
    stage_fill(&s, WITH);
    ingot_snapshot *snapshot = NULL;
    ingot_snapshot_new(s.world, &snapshot);
    ingot_snapshot_capture(snapshot);
    for (uint64_t draw = 0; bench_round();) {
        for (size_t k = 0; k < REPLACED; k++) {
            size_t i = bench_random(draw++, (uint32_t)s.count);
            ingot_destroy(s.world, s.entities[i]);
            stage_spawn(&s, i, WITH, NULL, 0);
        }
        bench_start();
        ingot_snapshot_capture(snapshot);
        bench_stop("capture");
    }
    ingot_bulk_destroy(stage_movers(&s));
    ingot_snapshot_restore(snapshot);
    stage_fold(&s, s.position);
    stage_free(&s);
}
