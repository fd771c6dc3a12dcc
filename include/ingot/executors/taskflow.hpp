// Runs Ingot's jobs on Taskflow.
//
//     tf::Executor workers;
//     ingot::taskflow_executor pool(workers);
//     ingot_world_set_executor(world, pool.executor());
//
// Several worlds may share one, from one thread or from many. They must start no job after its end.
#ifndef INGOT_EXECUTORS_TASKFLOW_HPP
#define INGOT_EXECUTORS_TASKFLOW_HPP

#include "adapter.h"

#include <taskflow/taskflow.hpp>

#include <cstddef>
#include <cstdint>

namespace ingot {

class taskflow_executor {
public:
    /// Every worker of `workers`, which must outlive it, may help the owner, who may be one of them.
    explicit taskflow_executor(tf::Executor &workers) : workers_(workers) {
        const std::size_t count = workers.num_workers();
        const auto helpers = static_cast<std::uint32_t>(count < INGOT_ADAPTER_MAX_HELPERS ? count : INGOT_ADAPTER_MAX_HELPERS);
        ingot_adapter_new(helpers, submit, &workers, &adapter_);
    }

    taskflow_executor(const taskflow_executor &) = delete;
    taskflow_executor &operator=(const taskflow_executor &) = delete;

    ~taskflow_executor() {
        const auto is_idle = [this] { return ingot_adapter_is_idle(adapter_); };
        // The only worker that could run what is queued may be this one.
        if (!is_idle() && workers_.this_worker_id() >= 0) workers_.corun_until(is_idle);
        ingot_adapter_free(adapter_);
    }

    /// For ingot_world_desc or ingot_world_set_executor; it lives as long as this object. It is NULL,
    /// which leaves all work to the owner, if malloc failed.
    const ingot_executor *executor() const noexcept { return ingot_adapter_executor(adapter_); }

private:
    static bool submit(void *workers, void (*run)(void *), void *argument) noexcept {
        static_cast<tf::Executor *>(workers)->silent_async([run, argument] { run(argument); });
        return true;
    }

    tf::Executor &workers_;
    ingot_adapter *adapter_ = nullptr;
};

}  // namespace ingot

#endif
