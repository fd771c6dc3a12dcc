// The plugin that is reloaded. Travellers walk and rest in turn, and pick up a souvenir on each walk.
#include "components.hpp"

static ingot::system_id walk_system;

static void walk(ingot::entity self, Distance& distance, Backpack& backpack, ingot::direct::commands commands) {
    distance.miles += 10;
    backpack.items.push_back(SOUVENIR);
    commands.add<Resting>(self);
}

static void load(ingot::direct::world& world) {
    // The journal took the hooks over when the build before this one went. This build's are newer.
    world.replace_hooks<Backpack>();
    if (world.entity_count() == 0) world.batch(1000).with(Distance{}).with(Backpack{}).spawn();
    backpack_moves = 0;
    walk_system = world.add_system<ingot::without<Resting>>("walk", walk);
}

static void unload(ingot::direct::world& world) { world.remove_system(walk_system); }

const plugin_api* get_plugin_api() {
    static const plugin_api api = {load, unload, report};
    return &api;
}
