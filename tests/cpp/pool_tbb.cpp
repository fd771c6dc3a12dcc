// The oneTBB adapter, with the real library.
// needs: tbb
#include "pool_gate.h"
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

// The owner would never come back from the second task, nor from a wait for the first.
static void the_owner_neither_waits_for_nor_runs_the_hosts_long_tasks(uint64_t expected) {
    tbb::task_arena arena(2);
    ingot::tbb_executor pool(arena);
    tbb::task_group host;
    gate busy{};
    for (int task = 0; task < 2; task++) {
        arena.execute([&] { host.run([&] { pass_gate(&busy); }); });
        await(&busy.begun, 1);
    }
    CHECK(scene_checksum(pool.executor()) == expected);
    CHECK(ingot_detail_load(&busy.begun) == 1);
    ingot_detail_store(&busy.open, 1);
    arena.execute([&] { host.wait(); });
}

static void a_world_finishes_its_job_after_the_executor_has_gone() {
    tbb::task_arena arena(2);
    auto *pool = new ingot::tbb_executor(arena);
    scene_outlive(pool->executor(), [](void *gone) { delete static_cast<ingot::tbb_executor *>(gone); }, pool);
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
    the_owner_neither_waits_for_nor_runs_the_hosts_long_tasks(expected);
    a_world_finishes_its_job_after_the_executor_has_gone();
    it_finishes_when_tbb_has_no_worker_to_spare(expected);
}
