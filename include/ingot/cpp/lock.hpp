// The lock of the C++ layer's slow paths. <mutex> and <thread> would slow every build that includes Ingot.
#ifndef INGOT_CPP_LOCK_HPP
#define INGOT_CPP_LOCK_HPP

#include <atomic>

#if defined(_WIN32)
extern "C" __declspec(dllimport) void __stdcall Sleep(unsigned long milliseconds);
#elif defined(__unix__) || defined(__APPLE__)
#include <time.h>
#else
#include <thread>
#endif

#include "basics.hpp"

namespace ingot::detail {

/// Sleeps as briefly as the system can. A mere yield would not let a thread of lower priority run.
inline void sleep_briefly() noexcept {
#if defined(_WIN32)
    ::Sleep(1);
#elif defined(__unix__) || defined(__APPLE__)
    const timespec time = {0, 1000};
    ::nanosleep(&time, nullptr);
#else
    std::this_thread::sleep_for(std::chrono::microseconds(1));
#endif
}

/// Holds a flag to the end of its scope. The holder may block, as in the host's allocator, so a
/// waiter spins for a few microseconds only, and then sleeps between its tries.
class scoped_lock {
public:
    explicit scoped_lock(std::atomic<bool>& flag) noexcept : held_(flag) {
        if (held_.exchange(true, std::memory_order_acquire)) wait(held_);
    }
    scoped_lock(const scoped_lock&) = delete;
    ~scoped_lock() { held_.store(false, std::memory_order_release); }

private:
    INGOT_DETAIL_COLD static void wait(std::atomic<bool>& held) noexcept {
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
