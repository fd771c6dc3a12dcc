// The sweep as a C++ user writes it: a lambda for one entity, which the header makes a loop of.
#include <ingot/ingot.hpp>

#include "inputs.h"

static void move(Position &p, const Velocity &v, const float &dt) {
    p.x += v.x * dt;
    p.y += v.y * dt;
    p.z += v.z * dt;
}

// Not static, so that the compiler does not know `dt`.
__attribute__((noinline)) void sweep_by_value(ingot::world &world, float dt) {
    world.each([=](Position &p, const Velocity &v) { move(p, v, dt); }).or_abort();
}

__attribute__((noinline)) void sweep_by_reference(ingot::world &world, float dt) {
    world.each([&](Position &p, const Velocity &v) { move(p, v, dt); }).or_abort();
}

BENCH_SCENE(sweep) {
    ingot::world world = ingot::world::create().or_abort();
    for (size_t i = 0, count = bench_count(); i < count; i++) {
        world.spawn(bench_position(i), bench_velocity(i)).or_abort();
    }
    const bool by_reference = bench_option("reference", 0);
    while (bench_round()) {
        bench_start();
        (by_reference ? sweep_by_reference : sweep_by_value)(world, BENCH_DT);
        bench_stop("sweep");
    }
    world.each([](const Position &p) { bench_fold(&p, 1, sizeof p); }).or_abort();
}
