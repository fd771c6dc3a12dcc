// The plugin that stays. It wakes the travellers, and tells what the last of them carries.
#include "components.hpp"

static ingot::system_id journal_system;

static void write_journal(ingot::direct::world& world) {
    auto resting = world.make_query<const Distance, const Backpack, ingot::with<Resting>>();
    std::string entry;
    resting.each([&](const Distance& distance, const Backpack& backpack) {
        entry = std::to_string(distance.miles) + " miles with";
        for (const std::string& item : backpack.items) entry += " [" + item + "]";
    });
    std::printf("%zu travellers, %s\n", resting.count(), entry.c_str());
    resting.bulk_remove<Resting>();
}

static void load(ingot::direct::world& world) {
    // In the other order than travel.cpp: the name is the identity, so the ids still agree.
    world.register_components<Distance, Backpack>();
    journal_system =
        world.add_system(ingot::system_options("journal").group(ingot::system_id::post_update), write_journal);
}

static void unload(ingot::direct::world& world) { world.remove_system(journal_system); }

const plugin_api* get_plugin_api() {
    static const plugin_api api = {load, unload, report};
    return &api;
}
