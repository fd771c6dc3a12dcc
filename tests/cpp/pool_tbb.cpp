// The oneTBB adapter, with the real library.
// needs: tbb
#include "pool_scene.h"

#include <ingot/executors/conformance.h>
#include <ingot/executors/tbb.hpp>

#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/parallel_for.h>

#include <atomic>
#include <chrono>
#include <thread>

using tbb::global_control;

static void check_executor(const ingot::tbb_executor &pool, uint64_t expected) {
    CHECK(ingot_conformance_check(pool.executor()) == nullptr);
    CHECK(scene_checksum(pool.executor()) == expected);
}

static void it_works_in_arenas_of_any_size(uint64_t expected) {
    check_executor(ingot::tbb_executor(), expected);
    for (int threads : {1, 2, 4}) {
        tbb::task_arena arena(threads);
        ingot::tbb_executor pool(arena);
        CHECK(pool.executor()->helpers == uint32_t(threads - 1));
        check_executor(pool, expected);
    }
}

static void by_default_it_takes_the_arena_of_its_caller() {
    tbb::task_arena(3).execute([] { CHECK(ingot::tbb_executor().executor()->helpers == 2); });
}

static void it_finishes_when_tbb_has_no_worker_to_spare(uint64_t expected) {
    global_control only_the_owner(global_control::max_allowed_parallelism, 1);
    tbb::task_arena arena(4);
    check_executor(ingot::tbb_executor(arena), expected);
}

static void owners_that_are_tbb_tasks_share_it(uint64_t expected) {
    tbb::task_arena arena(4);
    ingot::tbb_executor pool(arena);
    for (int round = 0; round < 2; round++) {
        arena.execute([&] { tbb::parallel_for(0, 6, [&](int) { CHECK(scene_checksum(pool.executor()) == expected); }); });
    }
}

struct nested_loop {
    static constexpr int length = 50;
    std::atomic<int> done{0};

    static void run(void *job) {
        tbb::parallel_for(0, length, [job](int) {
            static_cast<nested_loop *>(job)->done++;
            std::this_thread::sleep_for(std::chrono::milliseconds(1));
        });
    }
};

static void a_worker_begins_before_the_wait_which_cancels_no_nested_loop() {
    tbb::task_arena arena(2);
    ingot::tbb_executor pool(arena);
    const ingot_executor &executor = *pool.executor();
    nested_loop loop;
    const ingot_task task{nested_loop::run, &loop, "nested", 1, 0};
    const uint64_t ticket = executor.start(executor.user, &task);
    for (int naps = 0; loop.done == 0; naps++) {
        CHECK(naps < 60000);
        std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
    // The owner may be another thread from call to call.
    std::thread([&] { executor.wait(executor.user, ticket); }).join();
    CHECK(loop.done == nested_loop::length);
}

int main() {
    global_control whatever_the_machine_has(global_control::max_allowed_parallelism, 4);
    const uint64_t expected = scene_checksum(nullptr);
    it_works_in_arenas_of_any_size(expected);
    by_default_it_takes_the_arena_of_its_caller();
    owners_that_are_tbb_tasks_share_it(expected);
    a_worker_begins_before_the_wait_which_cancels_no_nested_loop();
    it_finishes_when_tbb_has_no_worker_to_spare(expected);
}
