// Each function makes one kind of call that succeeds. GCC must not conclude from it that the function seldom
// runs, since it then compiles all of the function for size, and a game's loops with it.
#include <ingot/ingot.hpp>
#include <vector>

struct Heat { float value; };
struct Path { std::vector<float> steps; };

#define CALLER(name, ...) \
    extern "C" void hot_##name([[maybe_unused]] ingot::direct::world& world) { __VA_ARGS__; }

CALLER(create, auto own = ingot::direct::world::create())
CALLER(borrow, auto own = ingot::direct::world::borrow(world.handle()))
CALLER(assign, world = {})
CALLER(register, world.register_components<Heat, Path>())
CALLER(replace_hooks, world.replace_hooks<Path>())
CALLER(spawn, world.spawn(Heat{}))
CALLER(get, (void)world.get<Heat>(ingot::entity::globals))
CALLER(each, world.each([](Heat&) {}))
CALLER(each_async, world.each_async([](Heat&) {}))
CALLER(make_query, (void)world.make_query<Heat>())
CALLER(add_system, world.add_system("warm", [](Heat&) {}))
CALLER(listen, world.on_add<Heat>([](const Heat&) {}))
CALLER(make_snapshot, (void)world.make_snapshot())
CALLER(patch, world.make_commands().patch(ingot::entity::globals, &Heat::value, 1.0f))

// This one shows that the test sees such a function.
[[gnu::cold]] void seldom();
extern "C" void cold_caller() { seldom(); }
