/* The code in docs/changing-entities.md. */
#include "manual.h"

typedef struct {
    ingot_entity target, last_shot;
} Aim;

int main(void) {
    ingot_world *world = new_world();
    ingot_field fields[] = {INGOT_FIELD(Aim, target, INGOT_FIELD_ENTITY), INGOT_FIELD(Aim, last_shot, INGOT_FIELD_ENTITY)};
    ingot_component aim;
    CHECK_OK(ingot_component_register(
        world, INGOT_DESC(ingot_component_desc, .name = "Aim", .size = sizeof(Aim), .fields = fields, .field_count = 2), &aim));
    ingot_value values[] = {{new_component(world, "Bullet", 0), 0, NULL}, {new_component(world, "Speed", 4), 0, NULL}};
    ingot_entity turret = spawn_with(world, aim, &(Aim){INGOT_GLOBALS, 0});
    ingot_commands *commands;
    CHECK_OK(ingot_commands_new(world, &commands));
#include "changing-entities-1.inc"
    const Aim *patched = ingot_get(world, turret, aim);
    CHECK(skipped == 0 && ingot_has(world, real, values[0].component));
    CHECK(patched->target == INGOT_GLOBALS && patched->last_shot == real);
    ingot_world_free(world);
}
