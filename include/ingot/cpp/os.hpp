// The two things that the C++ layer asks of the system. Where it can, it avoids <chrono> and <thread>,
// which would slow every build that includes Ingot.
#ifndef INGOT_CPP_OS_HPP
#define INGOT_CPP_OS_HPP

#include <cstdint>

#if defined(__linux__) || defined(__APPLE__)
#include <time.h>
#elif defined(_WIN32)
#include <chrono>
extern "C" __declspec(dllimport) void __stdcall Sleep(unsigned long milliseconds);
#else
#include <chrono>
#include <thread>
#endif

namespace ingot::detail {

/// Sleeps as briefly as the system can. A mere yield would not let a thread of lower priority run.
inline void sleep_briefly() noexcept {
#if defined(__linux__) || defined(__APPLE__)
    const timespec pause = {0, 1000};
    ::nanosleep(&pause, nullptr);
#elif defined(_WIN32)
    ::Sleep(1);
#else
    std::this_thread::sleep_for(std::chrono::microseconds(1));
#endif
}

/// The time of a clock that never goes back.
inline std::uint64_t steady_nanoseconds() noexcept {
#if defined(__linux__) || defined(__APPLE__)
    timespec now = {};
    ::clock_gettime(CLOCK_MONOTONIC, &now);
    return static_cast<std::uint64_t>(now.tv_sec) * 1000000000u + static_cast<std::uint64_t>(now.tv_nsec);
#else
    const auto now = std::chrono::steady_clock::now().time_since_epoch();
    return static_cast<std::uint64_t>(std::chrono::duration_cast<std::chrono::nanoseconds>(now).count());
#endif
}

} // namespace ingot::detail

#endif
