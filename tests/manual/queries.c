/* The code in docs/queries.md. */
#include "manual.h"

#include <ingot/mask.h>

typedef struct {
    float x;
} Vector;

static void move(void *user, const ingot_view *view) {
    Vector *positions = view->columns[0];
    const Vector *velocities = view->columns[1];
#include "queries-3.inc"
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
    ingot_world_free(world);
}
