// examples-c/minimal.cpp in flecs' C++ API. It is only compiled, to time the compiler.
#include <flecs.h>

#include <cstdio>

struct Position { float x, y; };
struct Velocity { float x, y; };

int main() {
    flecs::world world;
    flecs::entity drops[1000];
    for (flecs::entity &drop : drops) drop = world.entity().set(Position{0, 10}).set(Velocity{0, -1});

    world.system<Position, const Velocity>("move").each([](flecs::iter &it, size_t, Position &p, const Velocity &v) {
        p.x += v.x * it.delta_time();
        p.y += v.y * it.delta_time();
    });

    world.progress(0.5f);
    std::printf("height %.1f\n", drops[0].get<Position>().y);
}
