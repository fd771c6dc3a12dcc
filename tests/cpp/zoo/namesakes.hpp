// What names.cpp asks of another file, which has types of the same names.
#ifndef INGOT_TESTS_NAMESAKES_HPP
#define INGOT_TESTS_NAMESAKES_HPP

#include "zoo.hpp"

namespace game {
struct Life;
template <class Kind, class Unit = float> struct Stat { Unit value; };
} // namespace game

ingot_status add_other_state(ingot::world& world, entity e);
ingot_status add_other_tally(ingot::world& world, entity e);
bool has_other_state(const ingot::world& world, entity e);
entity spawn_with_stat(ingot::world& world);

#endif
