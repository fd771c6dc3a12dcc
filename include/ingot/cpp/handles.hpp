// What keeps a state alive besides its world: the handles of queries, buffers and snapshots, and
// callbacks that the library holds.
#ifndef INGOT_CPP_HANDLES_HPP
#define INGOT_CPP_HANDLES_HPP

#include "state.hpp"

namespace ingot::detail {

/// A callback, as the `user` of a C descriptor.
template <class F>
struct closure {
    state* home;
    F fn;
    /// For messages, or NULL.
    const char* name = nullptr;
};

/// Whether the library has taken a job or a callback. INGOT_JOB_FAULT speaks of work that was done.
inline bool was_taken(ingot_status code) noexcept { return code == INGOT_OK || code == INGOT_JOB_FAULT; }

/// Has `construct` make a closure in memory of its own, and sets the descriptor's `user` and
/// `free_user`, for a C call that keeps it. `Recycle` is for callbacks that come and go every frame.
template <bool Recycle, class Desc, class Construct, class Call>
status with_closure(state* home, Desc& desc, Construct construct, Call call) noexcept {
    using Closure = std::remove_pointer_t<decltype(construct(nullptr))>;
    static constexpr std::size_t size = sizeof(Closure) + sizeof(state::spare), align = alignof(Closure);
    if (!world_of(home)) return no_world();
    void* block = nullptr;
    if constexpr (Recycle) block = home->take_spare(size, align);
    if (!block) block = home->allocate(size, align);
    if (!block) return home->out_of_memory();

    home->retain();
    desc.user = construct(block);
    desc.free_user = [](void* user) noexcept {
        state* keeper = static_cast<Closure*>(user)->home;
        static_cast<Closure*>(user)->~Closure();
        if constexpr (Recycle) keeper->keep_spare(user, size, align);
        else keeper->deallocate(user, size, align);
        keeper->release();
    };
    const ingot_status code = call();
    if (!was_taken(code)) desc.free_user(desc.user);
    return status{code};
}

inline void free_handle(ingot_query* query) noexcept { ingot_query_free(query); }
inline void free_handle(ingot_snapshot* snapshot) noexcept { ingot_snapshot_free(snapshot); }
// A buffer that a job still uses is refused, which is reported; the world then frees it.
inline void free_handle(ingot_commands* commands) noexcept { (void)ingot_commands_free(commands); }

/// Owns a query, buffer or snapshot. The world frees those too, so whichever goes first does it.
template <class Handle>
class owned {
public:
    owned() noexcept = default;
    owned(state* home, Handle* handle) noexcept : home_(home), handle_(handle) { home_->retain(); }
    owned(owned&& other) noexcept { swap(other); }
    owned& operator=(owned&& other) noexcept {
        owned(std::move(other)).swap(*this);
        return *this;
    }
    ~owned() {
        if (Handle* handle = get()) free_handle(handle);
        if (home_) home_->release();
    }

    Handle* get() const noexcept { return world_of(home_) ? handle_ : nullptr; }
    state* home() const noexcept { return home_; }

private:
    void swap(owned& other) noexcept {
        std::swap(home_, other.home_);
        std::swap(handle_, other.handle_);
    }

    state* home_ = nullptr;
    Handle* handle_ = nullptr;
};

/// The way to the private parts of public types.
struct access {
    template <class T, class... Args>
    static T make(Args&&... args) noexcept {
        return T(std::forward<Args>(args)...);
    }

    template <class T>
    static state* home(const T& object) noexcept {
        return object.home();
    }
    template <class Query>
    static ingot_query* bulk_handle(const Query& query) noexcept {
        return query.bulk_handle();
    }

    /// A public owning type, round the handle that `create` writes.
    template <class T, class Handle, class Create>
    static result<T> adopt(state* home, Create create) noexcept {
        const auto handle = with_output<Handle*>(create);
        if (!handle) return status{handle};
        return {status{}, T(owned<Handle>(home, *handle))};
    }
};

} // namespace ingot::detail

#endif
