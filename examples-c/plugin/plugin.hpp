// What the host knows of a plugin. It knows none of the components.
#ifndef PLUGIN_HPP
#define PLUGIN_HPP

#include <ingot/ingot.hpp>

struct plugin_api {
    void (*load)(ingot::direct::world& world);
    /// Removes the plugin's systems and listeners, whose code is about to go.
    void (*unload)(ingot::direct::world& world);
    /// Prints the ids that the plugin sees, and how often its code has moved a Backpack.
    void (*report)(const ingot::direct::world& world);
};

extern "C" __attribute__((visibility("default"))) const plugin_api* get_plugin_api();

#endif
