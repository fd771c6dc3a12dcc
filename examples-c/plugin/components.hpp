// The components that both plugins use.
#ifndef COMPONENTS_HPP
#define COMPONENTS_HPP

#include <cstdio>
#include <string>
#include <vector>

#include "plugin.hpp"

/// Each module has its own, so it shows whose hooks the world calls.
inline int backpack_moves = 0;

/// Plain bytes, which need no code of any plugin.
struct Distance { int miles; };
struct Resting {};

/// It owns memory, so the world calls hooks to move, copy and destroy it.
struct Backpack {
    std::vector<std::string> items;

    Backpack() = default;
    Backpack(const Backpack&) = default;
    Backpack(Backpack&& other) noexcept : items(std::move(other.items)) { ++backpack_moves; }
};

inline void report(const ingot::direct::world& world) {
    std::printf("Distance is %u, Backpack is %u, hooks %s\n", world.id<Distance>(), world.id<Backpack>(),
                std::exchange(backpack_moves, 0) > 0 ? "ran here" : "ran elsewhere");
}

#endif
