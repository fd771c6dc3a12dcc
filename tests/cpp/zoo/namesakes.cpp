// The other file of names.cpp.
#include "namesakes.hpp"

namespace {
struct State { int mode; };
struct Tally { int count; };
} // namespace

ingot_status add_other_state(ingot::world& world, entity e) { return world.add(e, State{9}).code(); }
ingot_status add_other_tally(ingot::world& world, entity e) { return world.add(e, Tally{9}).code(); }
bool has_other_state(const ingot::world& world, entity e) { return world.has<State>(e); }

// The other file leaves the second argument to its default.
entity spawn_with_stat(ingot::world& world) { return world.spawn(game::Stat<game::Life, float>{5}).or_abort(); }
