// A host that has much to lose to a careless Rust archive: libm, exceptions, and another Rust library.
#include <cerrno>
#include <cmath>
#include <stdexcept>
#include <string>

#include "check.h"

extern "C" size_t other_unwind(size_t count);

// libm's fmod sets errno, and the one that Rust bundles does not.
static bool fmod_is_from_libm() {
    volatile double one = 1, zero = 0;
    double (*volatile remainder)(double, double) = fmod;
    errno = 0;
    return std::isnan(remainder(one, zero)) && errno == EDOM;
}

int main() {
    ingot_world *world;
    CHECK_OK(ingot_world_new(nullptr, &world));
    CHECK_OK(ingot_spawn(world, nullptr, 0, nullptr));
    std::string caught;
    try {
        throw std::runtime_error("thrown");
    } catch (const std::exception &error) {
        caught = error.what();
    }
    CHECK(caught == "thrown");
    CHECK(other_unwind(1000) == 1000);
    CHECK(ingot_entity_count(world) == 1);
    ingot_world_free(world);
    puts(fmod_is_from_libm() ? "fmod is libm's" : "fmod was replaced");
}
