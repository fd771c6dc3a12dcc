// The scene `get` through the C++ header. With lookup=1 it is the scene `lookup`.
#include <ingot/ingot.hpp>
#include <vector>

#include "inputs.h"

struct Onlooker {};

BENCH_SCENE(get) {
    ingot::world world = ingot::world::create().or_abort();
    bench_inputs in = bench_inputs_new();
    std::vector<ingot::entity> ordered, shuffled;
    for (size_t i = 0, count = bench_count(); i < count; i++) {
        ordered.push_back(world.spawn(in.positions[i], in.velocities[i], in.healths[i]).or_abort());
    }
    for (size_t i = 0; i < ordered.size(); i++) shuffled.push_back(ordered[in.shuffled[i]]);
    const bool looks_up = bench_option("lookup", 0);
    if (looks_up) world.spawn(Onlooker{}).or_abort();
    while (bench_round()) {
        uint64_t sum = 0;
        bench_start();
        if (looks_up) {
            world.each<ingot::with<Onlooker>>([&](ingot::entity, ingot::lookup<const Position> positions) {
                for (ingot::entity entity : shuffled) sum += bench_bits(positions.get(entity));
            }).or_abort();
        } else {
            for (ingot::entity entity : shuffled) sum += bench_bits(world.get<Position>(entity));
        }
        bench_stop("get");
        bench_fold_number(sum);
    }
    bench_inputs_free(&in);
}
