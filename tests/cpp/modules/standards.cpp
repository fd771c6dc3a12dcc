// Modules from several compilers and standards describe the same components to one world. With -DMODULE
// this is such a module; without, it is their host, whose arguments are their paths.
#include <ingot/ingot.hpp>

#include "check.h"

using spawn_function = void(ingot_world*);

#ifdef MODULE

#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

struct Item { uint8_t kind; ingot::entity owner; };
struct Chest { std::map<std::string, std::vector<Item>> shelves; std::variant<int, Item> lock; unsigned open : 1; };
template <class T, int N = 2> struct Row { T items[N]; };
struct Kind { std::string name; bool rare; };
template <> struct ingot::component_traits<Kind> { static constexpr uint32_t flags = INGOT_SHARED; };

// These are aggregates only in C++17.
struct Gauge {
    Gauge() = default;
    bool on = true;
    float level = 2;
};
struct Dial {
    Dial() = default;
    float level = 3;
};
struct Panel { Dial dial; Gauge gauge; };
struct Timer {
    Timer() = default;
    bool running = true;
    double left = 4;
};

extern "C" __attribute__((visibility("default"))) void spawn_all(ingot_world* raw) {
    const Item item{1, ingot::entity::globals};
    auto world = ingot::world::borrow(raw).or_abort();
    world.spawn(Chest{{{"top", {item}}}, item, 1}, Row<long>{{1, 2}}, Kind{"oak", true}, Gauge(), Panel()).or_abort();
    world.spawn(Timer()).or_abort();
}

#else

#include <dlfcn.h>

#include <vector>

int main(int argc, char** argv) {
    std::vector<spawn_function*> modules;
    for (const char* path : ingot::span(argv + 1, static_cast<size_t>(argc - 1))) {
        void* library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
        if (!library) check_fail(__FILE__, __LINE__, dlerror());
        modules.push_back(reinterpret_cast<spawn_function*>(dlsym(library, "spawn_all")));
    }
    CHECK(modules.size() >= 2);

    const auto checksum = [](spawn_function* first, spawn_function* second) {
        auto world = ingot::world::create().or_abort();
        first(world.handle());
        second(world.handle());
        return world.checksum().or_abort();
    };
    const uint64_t expected = checksum(modules[0], modules[0]);
    for (spawn_function* first : modules) {
        for (spawn_function* second : modules) CHECK(checksum(first, second) == expected);
    }
}

#endif
