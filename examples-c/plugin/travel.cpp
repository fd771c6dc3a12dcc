// The plugin that is reloaded. Travellers walk and rest in turn, and pick up a souvenir on each walk.
#include "components.hpp"

static ingot::system_id walk_system;

static void walk(ingot::entity self, Distance& distance, Backpack& backpack, ingot::commands commands) {
    distance.miles += 10;
    backpack.items.push_back(SOUVENIR);
    commands.add<Resting>(self).or_abort();
}

static ingot::status load(ingot::world& world) {
    // First of all, since the hooks of the build before this one point at code that is gone.
    if (const auto replaced = world.replace_hooks<Backpack>(); !replaced) return replaced;
    if (const auto registered = world.register_components<Distance, Resting>(); !registered) return registered;
    if (world.entity_count() == 0) {
        if (const auto spawned = world.batch(1000).with(Distance{}).with(Backpack{}).spawn(); !spawned) return spawned;
    }
    backpack_moves = 0;

    const auto added = world.add_system<ingot::without<Resting>>("walk", walk);
    if (added) walk_system = *added;
    return added;
}

static ingot::status unload(ingot::world& world) { return world.remove_system(walk_system); }

const plugin_api* get_plugin_api() {
    static const plugin_api api = {load, unload, report};
    return &api;
}
