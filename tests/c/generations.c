/* Wearing out a slot of the entity index. A program of its own, since it takes millions of calls. */
#include "support/fixture.h"

/* More than the generations of one slot. */
#define LIVES ((1u << 24) + 1000)

static void a_worn_out_slot_is_retired_and_no_old_handle_lives_again(void) {
    ingot_world_desc desc = world_desc(CHUNK);
    desc.max_entities = 1;
    reopen_world(desc);
    ingot_entity first = dead_entity(), previous = first;
    for (uint32_t life = 1; life < LIVES; life++) {
        ingot_entity entity = spawn(NULL, 0);
        CHECK(entity != first && entity != previous && !ingot_is_alive(world, first));
        CHECK_OK(ingot_destroy(world, entity));
        previous = entity;
    }
    CHECK_OK(ingot_world_compact(world));
    CHECK(spawn(NULL, 0) != first && ingot_entity_count(world) == 1);
}

int main(int argc, char **argv) {
    RUN(a_worn_out_slot_is_retired_and_no_old_handle_lives_again);
    return 0;
}
