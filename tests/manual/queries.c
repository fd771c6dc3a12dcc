/* The code in docs/queries.md. */
#include "manual.h"

#include <ingot/mask.h>
#include <ingot/table.h>

typedef struct {
    float x;
} Vector;

static void move(void *user, const ingot_view *view) {
    Vector *positions = view->columns[0];
    const Vector *velocities = view->columns[1];
#include "queries-3.inc"
}

static void give_up(void *user, const ingot_view *view) {
#include "queries-4.inc"
}

/* Of three hunters, only the one whose target is alive and well is left. */
static void check_lookups(ingot_world *world) {
    ingot_component target = new_component(world, "Target", sizeof(ingot_entity));
    ingot_component health = new_component(world, "Health", sizeof(float));
    ingot_entity prey[3], hunters[3];
    CHECK_OK(ingot_spawn_many(world, &(ingot_value){health, INGOT_PER_ENTITY, (float[]){1, 0, 1}}, 1, 3, prey));
    CHECK_OK(ingot_spawn_many(world, &(ingot_value){target, INGOT_PER_ENTITY, prey}, 1, 3, hunters));
    CHECK_OK(ingot_destroy(world, prey[2]));
    ingot_term terms[] = {{target, INGOT_READ}, {health, INGOT_LOOKUP | INGOT_READ}};
    ingot_query *query;
    CHECK_OK(ingot_query_new(world, INGOT_DESC(ingot_query_desc, .terms = terms, .term_count = 2), &query));
    CHECK_OK(ingot_system_add(world, INGOT_DESC(ingot_system_desc, .query = query, .fn = give_up), NULL));
    CHECK_OK(ingot_update(world, 1));
    for (int i = 0; i < 3; i++) CHECK(ingot_is_alive(world, hunters[i]) == (i == 0));
}

int main(void) {
    ingot_world *world = new_world();
    ingot_component position = new_component(world, "Position", sizeof(Vector));
    ingot_component velocity = new_component(world, "Velocity", sizeof(Vector));
#include "queries-1.inc"
#include "queries-2.inc"
    ingot_entity units[2];
    ingot_value values[] = {{position, 0, NULL}, {velocity, 0, &(Vector){2}}, {stunned, 0, NULL}};
    CHECK_OK(ingot_spawn_many(world, values, 3, 2, units));
    CHECK_OK(ingot_enable(world, units[1], stunned, false));
    CHECK_OK(ingot_each(moving, move, NULL));
    for (int i = 0; i < 2; i++) {
        CHECK(ingot_query_matches(moving, units[i]) == (i == 1));
        CHECK(((const Vector *)ingot_get(world, units[i], position))->x == 2 * i);
    }
    check_lookups(world);
    ingot_world_free(world);
}
