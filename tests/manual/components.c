/* The code in docs/components.md. */
#include "manual.h"

static char printed[256];

#define main first_program
#undef puts
#define puts(text) strcpy(printed, text)
#include "components-1.inc"
#undef main

#include "components-3.inc"
#include "components-4.inc"

static void the_first_program_prints_its_missile(void) {
    CHECK(first_program() == 0);
    CHECK(!strcmp(printed, "{\"Missile\":{\"speed\":2.5,\"homing\":true,\"target\":null}}"));
}

static void a_route_shows_its_enum_and_its_points(ingot_world *world) {
#include "components-2.inc"
    ingot_entity_json(world, spawn_with(world, route, &(Route){PATROL, {{1, 2}, {3, 4}}}), printed, sizeof printed);
    CHECK(!strcmp(printed, "{\"Route\":{\"stance\":\"Patrol\",\"stops\":[{\"x\":1.0,\"y\":2.0},{\"x\":3.0,\"y\":4.0}]}}"));
}

static void a_squad_has_its_members_resolved_and_hashed(ingot_world *world) {
    ingot_component squad;
    ingot_commands *commands;
    ingot_entity recruit, leader;
    CHECK_OK(register_squad(world, &squad));
    CHECK_OK(ingot_commands_new(world, &commands));
    CHECK_OK(ingot_cmd_spawn(commands, NULL, 0, &recruit));
    CHECK_OK(ingot_cmd_spawn(commands, &(ingot_value){squad, 0, &(Squad){&recruit, 1}}, 1, &leader));
    CHECK_OK(ingot_commands_playback(commands, NULL));
    recruit = ingot_commands_resolve(commands, recruit);
    leader = ingot_commands_resolve(commands, leader);
    const Squad *stored = ingot_get(world, leader, squad);
    CHECK(stored->count == 1 && stored->members[0] == recruit);

    uint64_t before, emptied, refilled;
    CHECK_OK(ingot_world_checksum(world, &before));
    CHECK_OK(ingot_set(world, leader, squad, &(Squad){NULL, 0}));
    CHECK_OK(ingot_world_checksum(world, &emptied));
    CHECK_OK(ingot_set(world, leader, squad, &(Squad){&recruit, 1}));
    CHECK_OK(ingot_world_checksum(world, &refilled));
    CHECK(emptied != before && refilled == before);
}

static void a_system_registers_the_tag_that_it_adds(ingot_world *world) {
    ingot_component tree = new_component(world, "Tree", 0);
    ingot_entity oak = spawn_with(world, tree, NULL);
    CHECK_OK(ingot_system_add(
        world, INGOT_DESC(ingot_system_desc, .name = "ignite", .query = new_query(world, tree, 0), .fn = ignite), NULL));
    CHECK_OK(ingot_update(world, 0));
    CHECK(ingot_has(world, oak, ingot_component_find(world, "Burning")));
}

int main(void) {
    the_first_program_prints_its_missile();
    ingot_world *world = new_world();
    a_route_shows_its_enum_and_its_points(world);
    a_squad_has_its_members_resolved_and_hashed(world);
    a_system_registers_the_tag_that_it_adds(world);
    ingot_world_free(world);
}
