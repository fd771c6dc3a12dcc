/* A world that keeps a pool busy, for the tests of real pools in C and C++: every ticket that a
 * world may hold is open at once, and the jobs record commands. */
#ifndef INGOT_TESTS_POOL_SCENE_H
#define INGOT_TESTS_POOL_SCENE_H

#include "check.h"

#include <string.h>

/* More jobs than may be in flight, each on a component of its own, so that none conflict. */
enum { SCENE_JOBS = INGOT_MAX_JOBS + 6, SCENE_ENTITIES = 1500, SCENE_FRAMES = 4 };

static inline void scene_stir(void *user, const ingot_view *view) {
    (void)user;
    uint64_t *values = (uint64_t *)view->columns[0];
    for (uint32_t i = 0; i < view->count; i++) {
        values[i] = values[i] * 31 + view->entities[i];
        if (view->commands && values[i] % 13 == 0) CHECK_OK(ingot_cmd_destroy(view->commands, view->entities[i]));
    }
}

static inline ingot_query *scene_add_counter(ingot_world *world, int number, ingot_value *value) {
    char name[32];
    snprintf(name, sizeof name, "Counter%d", number);
    ingot_component_desc component;
    memset(&component, 0, sizeof component);
    component.struct_size = sizeof component;
    component.name = name;
    component.size = sizeof(uint64_t);
    CHECK_OK(ingot_component_register(world, &component, &value->component));

    const ingot_term term = {value->component, INGOT_WRITE};
    const ingot_query_desc desc = {sizeof desc, 0, &term, 1};
    ingot_query *query = NULL;
    CHECK_OK(ingot_query_new(world, &desc, &query));
    return query;
}

/* Plays the scene in a new world, and returns the checksum. `executor` may be NULL. */
static inline uint64_t scene_checksum(const ingot_executor *executor) {
    ingot_world *world = NULL;
    ingot_commands *commands = NULL;
    CHECK_OK(ingot_world_new(NULL, &world));
    CHECK_OK(ingot_world_set_executor(world, executor));
    CHECK_OK(ingot_commands_new(world, &commands));

    ingot_value values[SCENE_JOBS];
    ingot_query *queries[SCENE_JOBS];
    memset(values, 0, sizeof values);
    for (int i = 0; i < SCENE_JOBS; i++) queries[i] = scene_add_counter(world, i, &values[i]);

    ingot_job_desc job;
    memset(&job, 0, sizeof job);
    job.struct_size = sizeof job;
    job.fn = scene_stir;
    job.grain = 64;
    for (int frame = 0; frame < SCENE_FRAMES; frame++) {
        CHECK_OK(ingot_spawn_many(world, values, SCENE_JOBS, SCENE_ENTITIES, NULL));
        for (int i = 0; i < SCENE_JOBS; i++) {
            job.query = queries[i];
            job.commands = i % 32 == 0 ? commands : NULL;
            CHECK_OK(ingot_each_async(&job, NULL));
        }
        CHECK_OK(ingot_sync(world));
        CHECK_OK(ingot_commands_playback(commands, NULL));
        CHECK_OK(ingot_commands_reset(commands));
    }
    CHECK(ingot_entity_count(world) > 0 && ingot_entity_count(world) < SCENE_FRAMES * SCENE_ENTITIES);

    uint64_t checksum = 0;
    CHECK_OK(ingot_world_checksum(world, &checksum));
    ingot_world_free(world);
    return checksum;
}

/* Has `end` free the executor while a job is in flight, and sees the world finish that job. */
static inline void scene_outlive(const ingot_executor *executor, void (*end)(void *pool), void *pool) {
    ingot_world *world = NULL;
    CHECK_OK(ingot_world_new(NULL, &world));
    CHECK_OK(ingot_world_set_executor(world, executor));
    ingot_value value;
    ingot_job_desc job;
    memset(&value, 0, sizeof value);
    memset(&job, 0, sizeof job);
    job.struct_size = sizeof job;
    job.fn = scene_stir;
    job.grain = 64;
    job.query = scene_add_counter(world, 0, &value);
    ingot_entity entities[SCENE_ENTITIES];
    CHECK_OK(ingot_spawn_many(world, &value, 1, SCENE_ENTITIES, entities));

    CHECK_OK(ingot_each_async(&job, NULL));
    end(pool);
    CHECK_OK(ingot_sync(world));
    for (int i = 0; i < SCENE_ENTITIES; i++) CHECK(*(const uint64_t *)ingot_get(world, entities[i], value.component) == entities[i]);
    ingot_world_free(world);
}

#endif
