// Runs Ingot's jobs on oneTBB. Link with -ltbb.
//
//     ingot::tbb_executor pool;  // or pool(arena)
//     ingot_world_set_executor(world, pool.executor());
//
// Several worlds may share one, from one thread or from many. It must outlive them.
#ifndef INGOT_EXECUTORS_TBB_HPP
#define INGOT_EXECUTORS_TBB_HPP

#include "../ingot.h"

#include <oneapi/tbb/task_arena.h>
#include <oneapi/tbb/task_group.h>

#include <atomic>
#include <cstdint>

namespace ingot {

class tbb_executor {
public:
    /// Works in the calling thread's arena, or in a new one if that thread has none yet.
    tbb_executor() : tbb_executor(attached_) {}

    /// Works in `arena`, which must outlive it. The owner takes one of the arena's places.
    explicit tbb_executor(tbb::task_arena &arena) : arena_(arena) {
        executor_.struct_size = sizeof executor_;
        executor_.helpers = static_cast<std::uint32_t>(arena.max_concurrency() - 1);
        executor_.user = this;
        executor_.start = start;
        executor_.wait = wait;
    }

    tbb_executor(const tbb_executor &) = delete;
    tbb_executor &operator=(const tbb_executor &) = delete;

    /// For ingot_world_desc or ingot_world_set_executor; it lives as long as this object.
    const ingot_executor *executor() const noexcept { return &executor_; }

private:
    struct slot {
        std::atomic<bool> open{false};
        // Isolated, because it outlives whichever task of the host first starts a job from it.
        tbb::task_group_context context{tbb::task_group_context::isolated};
        tbb::task_group calls{context};
    };

    static std::uint64_t start(void *user, const ingot_task *task) noexcept {
        tbb_executor &self = *static_cast<tbb_executor *>(user);
        // task->slot will not do: it is unique only within one world.
        for (std::uint32_t i = 0; i < INGOT_MAX_JOBS; i++) {
            slot &taken = self.slots_[i];
            if (taken.open.exchange(true, std::memory_order_acquire)) continue;
            self.arena_.execute([&] {
                for (std::uint32_t call = 0; call < task->count; call++) {
                    taken.calls.run([task] { task->work(task->job); });
                }
            });
            return i + 1;
        }
        return 0;  // other worlds hold every slot: the owner does this job alone
    }

    // Late calls find no work and return at once. Cancelling them would also cancel any TBB
    // algorithm that a running callback is in the middle of.
    static void wait(void *user, std::uint64_t ticket) noexcept {
        tbb_executor &self = *static_cast<tbb_executor *>(user);
        slot &taken = self.slots_[ticket - 1];
        self.arena_.execute([&] { taken.calls.wait(); });
        taken.open.store(false, std::memory_order_release);
    }

    tbb::task_arena attached_{tbb::task_arena::attach{}};
    tbb::task_arena &arena_;
    slot slots_[INGOT_MAX_JOBS];
    ingot_executor executor_{};
};

}  // namespace ingot

#endif
