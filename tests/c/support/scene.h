/* A small game in a steady state. Each frame its systems write, toggle, spawn, destroy, add, remove, regroup and send
 * events, all in parallel, and what they record depends on the order of iteration and of playback. */
#ifndef INGOT_TESTS_SCENE_H
#define INGOT_TESTS_SCENE_H

#include "fixture.h"

#define SCENE_POPULATION 700
#define SCENE_LIFETIME 5

/* A is an entity's age, from its place in the first crowd onwards. */
static inline int32_t scene_phase(const ingot_view *view, uint32_t row) {
    return ((const int32_t *)view->columns[0])[row] % SCENE_LIFETIME;
}

static inline void scene_tire(void *user, const ingot_view *view) {
    (void)user;
    for (uint32_t row = 0; row < view->count; row++) {
        CHECK_OK(ingot_view_enable(view, 1, row, scene_phase(view, row) % 2 == 0));
    }
}

static inline void scene_equip(void *user, const ingot_view *view) {
    (void)user;
    for (uint32_t row = 0; row < view->count; row++) {
        ingot_entity entity = view->entities[row];
        int32_t phase = scene_phase(view, row);
        if (phase == 1) CHECK_OK(ingot_cmd_add(view->commands, entity, OWNED, NULL));
        if (phase == 2) CHECK_OK(ingot_cmd_set(view->commands, entity, S, I32(1)));
        if (phase == 3) CHECK_OK(ingot_cmd_remove(view->commands, entity, OWNED));
    }
}

static inline void scene_replace(void *user, const ingot_view *view) {
    (void)user;
    for (uint32_t row = 0; row < view->count; row++) {
        if (scene_phase(view, row) != 0) continue;
        linked heir = {view->entities[row], 0};
        const int32_t *age = (const int32_t *)view->columns[0] + row;
        CHECK_OK(ingot_cmd_destroy(view->commands, view->entities[row]));
        CHECK_OK(ingot_cmd_spawn(view->commands, VALUES({A, 0, age}, {E, 0, NULL}, {S, 0, NULL}), &heir.target));
        CHECK_OK(ingot_cmd_send(view->commands, LINK, &heir));
    }
}

static inline void scene_on_heir(void *user, const ingot_event *event) {
    (void)user;
    for (size_t i = 0; i < event->count; i++) {
        const linked *heir = (const linked *)event->values + i;
        linked *history = ingot_get_mut(world, INGOT_GLOBALS, LINK);
        history->number = (history->number * 31 + heir->number) * 31 + heir->target;
        CHECK_OK(ingot_cmd_add(event->commands, heir->target, LINK, heir));
    }
}

static inline void build_scene(uint32_t flags, size_t grain) {
    CROWD(SCENE_POPULATION, {E, 0, NULL}, {S, 0, NULL});
    CHECK_OK(ingot_add(world, INGOT_GLOBALS, LINK, NULL));
    listen_to(INGOT_ON_SEND, LINK, scene_on_heir, NULL);
    ingot_query *ages = QUERY({A, INGOT_READ});
    ADD_SYSTEM(flags, "age", .query = QUERY({A, INGOT_WRITE}), .fn = increment_first_column, .grain = grain);
    ADD_SYSTEM(flags, "tire", .query = QUERY({A, INGOT_READ}, {E, INGOT_WRITE | INGOT_PRESENT}), .fn = scene_tire,
               .grain = grain);
    ADD_SYSTEM(flags, "charge", .query = QUERY({E, INGOT_WRITE}), .fn = increment_first_column, .grain = grain);
    ADD_SYSTEM(flags, "equip", .query = ages, .fn = scene_equip, .grain = grain);
    ADD_SYSTEM(flags, "replace", .query = ages, .fn = scene_replace, .grain = grain);
}

static inline void run_frames(int count) {
    for (int frame = 0; frame < count; frame++) CHECK_OK(ingot_update(world, 1.0f / 60));
}

/* All that a user can tell of a world. */
typedef struct outcome {
    uint64_t checksum;
    entity_list order;
} outcome;

static inline void take_outcome(outcome *out) {
    ingot_query *everything = new_query(0, NULL, 0);
    out->checksum = checksum();
    collect(everything, &out->order);
    ingot_query_free(everything);
}

static inline bool has_outcome(const outcome *expected) {
    static outcome now;
    take_outcome(&now);
    return now.checksum == expected->checksum && same_lists(&now.order, &expected->order);
}

#endif
