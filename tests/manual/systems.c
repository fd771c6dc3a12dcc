/* The code in docs/systems.md. */
#include "manual.h"

#include "systems-2.inc"

static char order[3];

static void steer(void *user, const ingot_view *view) { strcat(order, "s"); }
static void integrate(void *user, const ingot_view *view) { strcat(order, "i"); }

static void integrate_runs_after_steer_and_needs_no_wind(void) {
    ingot_world *world = new_world();
    ingot_component position = new_component(world, "Position", sizeof(float));
    ingot_query *moving = new_query(world, position, INGOT_WRITE);
    float dt = 1;
    spawn_with(world, position, NULL);
    CHECK_OK(ingot_system_add(world, INGOT_DESC(ingot_system_desc, .name = "steer", .query = moving, .fn = steer), NULL));
#include "systems-1.inc"
    CHECK(!strcmp(order, "si"));
    ingot_world_free(world);
}

static void the_clock_counts_once_a_frame_unless_it_is_paused(void) {
    ingot_world *world = new_world();
    ingot_component time_left = new_component(world, "TimeLeft", sizeof(float));
    ingot_component paused = new_component(world, "Paused", 0);
    CHECK_OK(ingot_add(world, INGOT_GLOBALS, time_left, &(float){10}));
    CHECK_OK(ingot_spawn_many(world, NULL, 0, 5000, NULL));
#include "systems-3.inc"
    CHECK_OK(ingot_update(world, 1));
    CHECK_OK(ingot_add(world, INGOT_GLOBALS, paused, NULL));
    CHECK_OK(ingot_update(world, 2));
    CHECK(*(const float *)ingot_get(world, INGOT_GLOBALS, time_left) == 9);
    ingot_world_free(world);
}

int main(void) {
    integrate_runs_after_steer_and_needs_no_wind();
    the_clock_counts_once_a_frame_unless_it_is_paused();
}
