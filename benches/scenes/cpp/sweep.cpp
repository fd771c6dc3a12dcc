// The sweep as a C++ user writes it: a lambda for one entity, which the header makes a loop of.
#include <ingot/ingot.hpp>

#include "inputs.h"

BENCH_SCENE(sweep) {
    ingot::world world = ingot::world::create().or_abort();
    for (size_t i = 0, count = bench_count(); i < count; i++) {
        world.spawn(bench_position(i), bench_velocity(i)).or_abort();
    }
    auto move = [dt = BENCH_DT](Position &p, const Velocity &v) {
        p.x += v.x * dt;
        p.y += v.y * dt;
        p.z += v.z * dt;
    };
    while (bench_round()) {
        bench_start();
        world.each(move).or_abort();
        bench_stop("sweep");
    }
    world.each([](const Position &p) { bench_fold(&p, 1, sizeof p); }).or_abort();
}
