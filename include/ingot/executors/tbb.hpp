// Runs Ingot's jobs on oneTBB. Link with -ltbb.
//
//     ingot::tbb_executor pool;  // or pool(arena)
//     ingot_world_set_executor(world, pool.executor());
//
// Several worlds may share one, from one thread or from many. They must start no job after its end.
#ifndef INGOT_EXECUTORS_TBB_HPP
#define INGOT_EXECUTORS_TBB_HPP

#include "adapter.h"

#include <oneapi/tbb/task_arena.h>
#include <oneapi/tbb/task_group.h>

#include <cstdint>

namespace ingot {

class tbb_executor {
public:
    /// Works in the calling thread's arena, or in a new one if that thread has none yet.
    tbb_executor() : tbb_executor(attached_) {}

    /// Works in `arena`, which must outlive it. The owner counts as one of the arena's threads.
    explicit tbb_executor(tbb::task_arena &arena) : arena_(arena) {
        const auto helpers = static_cast<std::uint32_t>(arena.max_concurrency() - 1);
        ingot_adapter_new(helpers < INGOT_ADAPTER_MAX_HELPERS ? helpers : INGOT_ADAPTER_MAX_HELPERS, submit, this, &adapter_);
    }

    tbb_executor(const tbb_executor &) = delete;
    tbb_executor &operator=(const tbb_executor &) = delete;

    ~tbb_executor() {
        arena_.execute([this] { calls_.wait(); });
        ingot_adapter_free(adapter_);
    }

    /// For ingot_world_desc or ingot_world_set_executor; it lives as long as this object. It is NULL,
    /// which leaves all work to the owner, if malloc failed.
    const ingot_executor *executor() const noexcept { return ingot_adapter_executor(adapter_); }

private:
    static bool submit(void *user, void (*run)(void *), void *argument) noexcept {
        tbb_executor &self = *static_cast<tbb_executor *>(user);
        self.arena_.execute([&] { self.calls_.run([run, argument] { run(argument); }); });
        return true;
    }

    tbb::task_arena attached_{tbb::task_arena::attach{}};
    tbb::task_arena &arena_;
    // Isolated, because it outlives whichever task of the host first starts a job from it.
    tbb::task_group_context context_{tbb::task_group_context::isolated};
    tbb::task_group calls_{context_};
    ingot_adapter *adapter_ = nullptr;
};

}  // namespace ingot

#endif
