// The lock of the C++ layer's slow paths. <mutex> would slow every build that includes Ingot.
#ifndef INGOT_CPP_LOCK_HPP
#define INGOT_CPP_LOCK_HPP

#include <atomic>

#include "basics.hpp"
#include "os.hpp"

namespace ingot::detail {

/// Holds a flag to the end of its scope. The holder may block, as in the host's allocator, so a
/// waiter spins for a few microseconds only, and then sleeps between its tries.
class scoped_lock {
public:
    explicit scoped_lock(std::atomic<bool>& flag) noexcept : held_(flag) { take(flag); }
    scoped_lock(const scoped_lock&) = delete;
    ~scoped_lock() { held_.store(false, std::memory_order_release); }

private:
    INGOT_DETAIL_OUT_OF_LINE static void take(std::atomic<bool>& held) noexcept {
        int spins_left = 8192;
        while (held.load(std::memory_order_relaxed) || held.exchange(true, std::memory_order_acquire)) {
            if (spins_left > 0) --spins_left;
            else sleep_briefly();
        }
    }

    std::atomic<bool>& held_;
};

} // namespace ingot::detail

#endif
