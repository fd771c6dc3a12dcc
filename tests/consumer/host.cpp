// A C++ host that runs one parallel job on the ready pool, using only what the package gives it.
#include <ingot/executors/threads.h>
#include <ingot/ingot.hpp>

#include <string>

struct Health { int points; };
struct Name { std::string text; };

static bool heals_everyone(const ingot_executor* executor) {
    constexpr int entities = 10000;
    const std::string name = "a name that is too long to lie inside its string";
    ingot::world world = ingot::world::create().or_abort();
    world.set_executor(executor).or_abort();
    world.batch(entities).with(Health{10}).with(Name{name}).spawn().or_abort();
    world.each_parallel([](Health& health) { health.points += 5; }).or_abort();

    int healed = 0;
    world.each([&](const Health& health, const Name& own) { healed += health.points == 15 && own.text == name; }).or_abort();
    return healed == entities;
}

int main() {
    ingot_threads* pool;
    if (ingot_threads_new(2, &pool) != INGOT_OK) return EXIT_FAILURE;
    const bool healed = heals_everyone(ingot_threads_executor(pool));
    ingot_threads_free(pool);
    return healed ? EXIT_SUCCESS : EXIT_FAILURE;
}
