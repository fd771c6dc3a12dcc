// Several shared objects use one world. The arguments are three builds of module.cpp, of which the
// second registers in the other order.
#include <dlfcn.h>

#include "check.h"
#include "module.hpp"

static const char *first_path, *reversed_path, *next_path;

struct loaded {
    explicit loaded(const char* file) : path(file), library(dlopen(file, RTLD_NOW | RTLD_LOCAL)) {
        if (!library) check_fail(__FILE__, __LINE__, dlerror());
        api = reinterpret_cast<decltype(&get_module_api)>(dlsym(library, "get_module_api"))();
    }
    loaded(const loaded&) = delete;
    ~loaded() {
        if (library) unload();
    }
    void unload() {
        CHECK(dlclose(std::exchange(library, nullptr)) == 0);
        CHECK(!dlopen(path, RTLD_NOW | RTLD_NOLOAD));
    }
    const module_api* operator->() const { return api; }

    const char* path;
    void* library;
    const module_api* api;
};

// Each test loads all of its modules at once, so that none takes the address of another and stands in for it.

static void modules_agree_on_the_ids_of_each_world() {
    const loaded a(first_path), b(reversed_path);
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

static bool destroy_hook_is_in(const loaded& expected, ingot::world& world, ingot::entity victim) {
    expected->destructions();
    world.destroy(victim).or_abort();
    return expected->destructions() > 0;
}

static void values_outlive_their_module_and_only_new_hooks_run() {
    loaded old(first_path), other(reversed_path), next(next_path);
    auto world = ingot::world::create().or_abort();
    old->register_both(world);
    other->register_both(world);
    const ingot::entity e[] = {old->spawn(world, 0), other->spawn(world, 1), old->spawn(world, 2)};
    old->increment(world);

    CHECK(destroy_hook_is_in(old, world, e[0]));
    old.unload();
    next->replace_hooks(world);
    next->increment(world);
    CHECK(next->holds(world, e[1], 1, 6) && other->holds(world, e[2], 2, 6));
    CHECK(destroy_hook_is_in(next, world, e[1]));
    // It does not have the hooks, so it leaves them where they are.
    other.unload();
    CHECK(destroy_hook_is_in(next, world, e[2]));
    world.validate().or_abort();
}

static void the_host_takes_over_a_type_that_it_has_not_yet_used() {
    loaded plugin(first_path);
    auto world = ingot::world::create().or_abort();
    const ingot::entity early = plugin->spawn_bag(world);
    plugin.unload();
    world.add<ingot::inactive>(early).or_abort();
    auto buffer = world.make_commands().or_abort();
    const ingot::entity late = buffer.spawn(Bag{{buffer.spawn().or_abort()}, "late"}).or_abort();
    buffer.playback().or_abort();
    CHECK(world.get<Bag>(early)->owner == "plugin" &&
          world.is_alive(world.get<Bag>(buffer.resolve(late))->items.at(0)));
    world.checksum().or_abort();
}

static void a_module_that_has_only_read_a_type_takes_it_over_in_each_world() {
    loaded writer(first_path), reader(reversed_path);
    ingot::world worlds[] = {ingot::world::create().or_abort(), ingot::world::create().or_abort()};
    const ingot::entity e[] = {writer->spawn(worlds[0], 0), writer->spawn(worlds[1], 1)};
    for (int i = 0; i < 2; ++i) CHECK(reader->holds(worlds[i], e[i], i, 0));
    {
        auto gone = ingot::world::create().or_abort();
        writer->spawn(gone, 2);
    }
    worlds[0].each_async([](ingot::entity) {}).or_abort();
    writer.unload();
    for (int i = 0; i < 2; ++i) CHECK(destroy_hook_is_in(reader, worlds[i], e[i]));
}

static void a_type_that_no_module_had_gets_the_hooks_of_the_next_to_use_it() {
    for (const bool asks : {true, false}) {
        loaded old(first_path), next(next_path);
        auto world = ingot::world::create().or_abort();
        const ingot::entity e = old->spawn(world, 0);
        old.unload();
        CHECK(next->holds(world, e, 0, 0));
        if (asks) next->replace_hooks(world);
        else next->spawn(world, 1);
        CHECK(destroy_hook_is_in(next, world, e));
    }
}

static void a_module_is_loaded_again_in_its_old_place() {
    auto world = ingot::world::create().or_abort();
    for (int round = 0; round < 3; ++round) {
        const loaded plugin(first_path);
        plugin->spawn_bag(world);
        CHECK(destroy_hook_is_in(plugin, world, plugin->spawn(world, round)));
    }
    CHECK(world.entity_count() == 3);
}

int main(int argc, char** argv) {
    CHECK(argc == 4);
    first_path = argv[1], reversed_path = argv[2], next_path = argv[3];
    modules_agree_on_the_ids_of_each_world();
    values_outlive_their_module_and_only_new_hooks_run();
    the_host_takes_over_a_type_that_it_has_not_yet_used();
    a_module_that_has_only_read_a_type_takes_it_over_in_each_world();
    a_type_that_no_module_had_gets_the_hooks_of_the_next_to_use_it();
    a_module_is_loaded_again_in_its_old_place();
}
