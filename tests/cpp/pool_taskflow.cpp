// The Taskflow adapter, with the real library.
// needs: taskflow, exceptions
// standards: c++20
#include "pool_gate.h"
#include "pool_scene.h"

#include <ingot/executors/conformance.h>
#include <ingot/executors/taskflow.hpp>

static void it_works_with_any_number_of_workers(uint64_t expected) {
    for (uint32_t count : {1u, 3u}) {
        tf::Executor workers(count);
        ingot::taskflow_executor pool(workers);
        CHECK(pool.executor()->helpers == count);
        CHECK(ingot_conformance_check(pool.executor()) == nullptr);
        CHECK(scene_checksum(pool.executor()) == expected);
    }
}

static void its_workers_help_before_the_wait() {
    tf::Executor workers(2);
    ingot::taskflow_executor pool(workers);
    const ingot_executor &executor = *pool.executor();
    gate calls{};
    const ingot_task task{pass_gate, &calls, "test", 2, 0};
    const uint64_t ticket = executor.start(executor.user, &task);
    await(&calls.begun, 2);
    ingot_detail_store(&calls.open, 1);
    executor.wait(executor.user, ticket);
    CHECK(ingot_detail_load(&calls.ended) == 2);
}

static void busy_workers_do_not_stall_the_frame(uint64_t expected) {
    tf::Executor workers(2);
    ingot::taskflow_executor pool(workers);
    gate busy{};
    for (uint32_t taken = 1; taken <= 2; taken++) {
        workers.silent_async([&] { pass_gate(&busy); });
        await(&busy.begun, taken);
        CHECK(scene_checksum(pool.executor()) == expected);
    }
    ingot_detail_store(&busy.open, 1);
    workers.wait_for_all();
}

static void the_only_worker_can_be_the_owner_and_end_the_adapter(uint64_t expected) {
    tf::Executor workers(1);
    const auto play = [&] { return scene_checksum(ingot::taskflow_executor(workers).executor()); };
    CHECK(workers.async(play).get() == expected);
}

static void owners_that_are_tasks_share_it(uint64_t expected) {
    tf::Executor workers(3);
    ingot::taskflow_executor pool(workers);
    for (int owner = 0; owner < 4; owner++) workers.silent_async([&] { CHECK(scene_checksum(pool.executor()) == expected); });
    workers.wait_for_all();
}

static void a_world_finishes_its_job_after_the_executor_has_gone() {
    tf::Executor workers(2);
    auto *pool = new ingot::taskflow_executor(workers);
    scene_outlive(pool->executor(), [](void *gone) { delete static_cast<ingot::taskflow_executor *>(gone); }, pool);
}

int main() {
    const uint64_t expected = scene_checksum(nullptr);
    it_works_with_any_number_of_workers(expected);
    its_workers_help_before_the_wait();
    busy_workers_do_not_stall_the_frame(expected);
    the_only_worker_can_be_the_owner_and_end_the_adapter(expected);
    owners_that_are_tasks_share_it(expected);
    a_world_finishes_its_job_after_the_executor_has_gone();
}
