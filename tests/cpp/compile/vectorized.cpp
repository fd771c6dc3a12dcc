// Callbacks whose loops must be vectorised. Each is alone in using its operation on one float a
// row, so the packed form of the instruction shows that its loop takes several rows at once.
#include <ingot/ingot.hpp>

struct Heat { float value; };
struct Rate { float value; };
struct Active {};
template <> struct ingot::component_traits<Active> { static constexpr uint32_t flags = INGOT_ENABLEABLE; };

ingot::status in_order(ingot::world& world) {
    return world.each([](Heat& heat, const Rate& rate) { heat.value += rate.value; }); // instruction: addps
}

ingot::status with_a_capture_by_reference(ingot::world& world, const float& factor) {
    return world.each_parallel([&](Heat& heat) { heat.value *= factor; }); // instruction: mulps
}

void with_a_singleton(ingot::direct::world& world) {
    world.add_system("spread", [](Heat& heat, ingot::singleton<const Rate> rate) {
        heat.value /= rate->value; // instruction: divps
    });
}

ingot::status masked_in_a_system(ingot::world& world) {
    const auto cool = [](Heat& heat, ingot::delta_time dt) { heat.value -= dt; }; // instruction: subps
    return world.add_system<ingot::with<Active>>("cool", cool);
}
