// The smallest Ingot program in C++: a thousand entities and one system.
#include <ingot/ingot.hpp>

#include <cstdio>

struct Position { float x, y; };
struct Velocity { float x, y; };

int main() {
    // In the direct form a call returns its value, and a failure aborts with a full message.
    auto world = ingot::direct::world::create();
    ingot::entity drops[1000];
    world.batch(1000).with(Position{0, 10}).with(Velocity{0, -1}).spawn(drops);

    // It writes Position and reads Velocity. Give the world an executor, and it runs in parallel.
    world.add_system("move", [](Position& p, const Velocity& v, ingot::delta_time dt) {
        p.x += v.x * dt;
        p.y += v.y * dt;
    });

    world.update(0.5f);
    std::printf("height %.1f\n", world.get<Position>(drops[0])->y); // 9.5
}
