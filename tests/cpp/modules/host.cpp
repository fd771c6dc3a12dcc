// Several shared objects use one world. The arguments are three builds of module.cpp, of which the
// second registers in the other order.
#include <dlfcn.h>

#include "check.h"
#include "module.hpp"

struct loaded {
    explicit loaded(const char* file) : path(file), library(dlopen(file, RTLD_NOW | RTLD_LOCAL)) {
        if (!library) check_fail(__FILE__, __LINE__, dlerror());
        api = reinterpret_cast<decltype(&get_module_api)>(dlsym(library, "get_module_api"))();
    }
    void unload() {
        CHECK(dlclose(library) == 0);
        CHECK(!dlopen(path, RTLD_NOW | RTLD_NOLOAD));
    }
    const module_api* operator->() const { return api; }

    const char* path;
    void* library;
    const module_api* api;
};

static void modules_agree_on_the_ids_of_each_world(const loaded& a, const loaded& b) {
    auto first = ingot::world::create().or_abort(), second = ingot::world::create().or_abort();
    // With a wrapper of its own, a module has only the names to go by.
    auto borrowed = ingot::world::borrow(first.handle()).or_abort();
    a->register_both(first);
    b->register_both(borrowed);
    b->register_both(second);
    a->register_both(second);

    ingot_component ids[4][2];
    a->ids(first, ids[0]);
    b->ids(borrowed, ids[1]);
    a->ids(second, ids[2]);
    b->ids(second, ids[3]);
    CHECK(ids[0][0] == ids[1][0] && ids[0][1] == ids[1][1] && ids[2][0] == ids[3][0] && ids[2][1] == ids[3][1]);
    CHECK(ids[0][0] != 0 && ids[0][0] != ids[0][1] && ids[0][0] != ids[2][0]);
    CHECK(a->holds(first, b->spawn(borrowed, 1), 1, 0));
}

static void values_outlive_their_module_and_only_new_hooks_run(loaded& old, const loaded& other, const loaded& next) {
    auto world = ingot::world::create().or_abort();
    old->register_both(world);
    other->register_both(world);
    const ingot::entity e[] = {old->spawn(world, 0), other->spawn(world, 1), old->spawn(world, 2)};
    old->increment(world);

    const auto destroy_hook_is_in = [&](const loaded& expected, const loaded& idle, ingot::entity victim) {
        expected->destructions();
        idle->destructions();
        world.destroy(victim).or_abort();
        return expected->destructions() > 0 && idle->destructions() == 0;
    };
    CHECK(destroy_hook_is_in(old, other, e[0]));
    old.unload();
    next->replace_hooks(world);
    next->increment(world);
    CHECK(next->holds(world, e[1], 1, 6) && other->holds(world, e[2], 2, 6));
    CHECK(destroy_hook_is_in(next, other, e[1]));
    world.validate().or_abort();
}

int main(int argc, char** argv) {
    CHECK(argc == 4);
    // All are loaded at once, so that none takes the address of another and stands in for it.
    loaded first(argv[1]), reversed(argv[2]), next(argv[3]);
    modules_agree_on_the_ids_of_each_world(first, reversed);
    values_outlive_their_module_and_only_new_hooks_run(first, reversed, next);
}
