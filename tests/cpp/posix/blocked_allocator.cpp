// A thread that waits for the host's allocator sleeps. This program's own nanosleep sees that.
#include "../support/fixtures.hpp"

#include <sched.h>

#include <atomic>
#include <thread>

static std::atomic<bool> block_next{false}, blocked{false}, slept{false};

extern "C" int nanosleep(const timespec*, timespec*) {
    slept = true;
    return sched_yield();
}

/// When told to, it does not return until another thread has slept. So a waiter that only spins hangs.
static void* allocate(void*, size_t size, size_t align) {
    if (block_next.exchange(false)) {
        blocked = true;
        while (!slept) sched_yield();
    }
    return ::operator new(size, std::align_val_t{align});
}

static void release(void*, void* block, size_t, size_t align) { ::operator delete(block, std::align_val_t{align}); }

int main() {
    const ingot_allocator allocator = {sizeof allocator, nullptr, allocate, release};
    ingot_world_desc desc{};
    desc.allocator = &allocator;
    auto world = small_world(desc);
    CHECK_DONE(world.register_components<Number, Dead>());
    auto buffer = world.make_commands().or_abort();

    block_next = true;
    std::thread recorder([&] {
        while (!blocked) CHECK_DONE(buffer.spawn(Number{}));
    });
    while (!blocked) sched_yield();
    // The first thing that this allocates is the C++ layer's own room for the callback.
    CHECK_DONE(world.on_send<Dead>([] {}));
    recorder.join();
    CHECK(slept);
}
