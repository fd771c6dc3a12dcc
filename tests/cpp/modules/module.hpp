// What the host of the module test asks of each shared object.
#ifndef INGOT_TESTS_MODULE_HPP
#define INGOT_TESTS_MODULE_HPP

#include <ingot/ingot.hpp>

#include <string>
#include <vector>

/// The one component that the host has too.
struct Bag {
    std::vector<ingot::entity> items;
    std::string owner;
};

struct module_api {
    /// Registers both components, in an order that depends on the build.
    void (*register_both)(ingot::world& world);
    void (*replace_hooks)(ingot::world& world);
    void (*ids)(const ingot::world& world, ingot_component (&out)[2]);
    ingot::entity (*spawn)(ingot::world& world, int number);
    ingot::entity (*spawn_bag)(ingot::world& world);
    /// Uses the rest of the header, all of which must leave the module free to be unloaded.
    void (*increment)(ingot::world& world);
    bool (*holds)(const ingot::world& world, ingot::entity e, int text, int count);
    /// Of this module's own copy of the destructor, since the last call.
    int (*destructions)();
};

extern "C" const module_api* get_module_api();

#endif
