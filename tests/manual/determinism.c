/* The code in docs/determinism.md. */
#include "manual.h"

static ingot_snapshot *ring[8];
static uint64_t sent;

static void send_to_peers(int frame, uint64_t fingerprint) { sent = fingerprint; }

static void simulate(ingot_world *world, int frame) { spawn_with(world, new_component(world, "Born", sizeof frame), &frame); }

static uint64_t exchange(ingot_world *world, int frame) {
    sent = 0;
#include "determinism-2.inc"
    return sent;
}

int main(void) {
    ingot_world *world = new_world();
    int frame, late = 9;
    for (int i = 0; i < 8; i++) CHECK_OK(ingot_snapshot_new(world, &ring[i]));
    uint64_t at_first = exchange(world, 0);
    for (frame = 0; frame < 12; frame++) {
        CHECK_OK(ingot_snapshot_capture(ring[frame % 8]));
        simulate(world, frame);
    }
    uint64_t before_rollback = exchange(world, frame);
#include "determinism-1.inc"
    CHECK(before_rollback != at_first && exchange(world, frame) == before_rollback);
    ingot_world_free(world);
}
