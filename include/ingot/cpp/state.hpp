// What the C++ layer keeps beside each world: the ids of types, the queries of world::each, and
// the memory of callbacks. There is no global or static state, so worlds and modules cannot disagree.
//
// The state is counted, since queries, buffers, snapshots and callbacks may outlive the
// ingot::world that made them. Only the owner changes it. Jobs read the table of ids meanwhile,
// which is sound because an entry is published whole and stays until the state goes.
#ifndef INGOT_CPP_STATE_HPP
#define INGOT_CPP_STATE_HPP

#include <atomic>

#include "component.hpp"

namespace ingot::detail {

class state {
public:
    /// What a key stands for: a component or a query.
    struct entry {
        std::uint64_t key;
        ingot_component id;
        ingot_query* query;
        entry* next;
    };

    /// NULL once an owning ingot::world has freed it.
    ingot_world* world = nullptr;

    /// A state with one reference, which uses the descriptor's allocator and error handler.
    static result<state*> create(const ingot_world_desc& desc) noexcept {
        auto allocator = descriptor<ingot_allocator>();
        allocator.alloc = [](void*, std::size_t size, std::size_t align) noexcept {
            return ::operator new(size, std::align_val_t{align}, std::nothrow);
        };
        allocator.free = [](void*, void* block, std::size_t, std::size_t align) noexcept {
            ::operator delete(block, std::align_val_t{align});
        };
        if (desc.allocator) {
            if (desc.allocator->struct_size < sizeof allocator || !desc.allocator->alloc || !desc.allocator->free) {
                return report(desc.on_error, desc.user, INGOT_INVALID_ARGUMENT,
                              "an allocator needs struct_size, alloc and free");
            }
            allocator = *desc.allocator;
        }
        void* block = allocator.alloc(allocator.user, sizeof(state), alignof(state));
        if (!block) return report(desc.on_error, desc.user, INGOT_OUT_OF_MEMORY, "out of memory");
        return {status{}, ::new (block) state(allocator, desc)};
    }

    void retain() noexcept { ++references_; }
    void release() noexcept {
        if (--references_ > 0) return;
        free_spares();
        for (auto& bucket : buckets_) {
            for (entry* e = bucket.load(std::memory_order_relaxed); e;) {
                deallocate(std::exchange(e, e->next), sizeof(entry), alignof(entry));
            }
        }
        const ingot_allocator allocator = allocator_;
        allocator.free(allocator.user, this, sizeof(state), alignof(state));
    }

    /// Reports a failure that the C++ layer found itself, as the library reports its own.
    status fail(ingot_status code, const char* reason, const char* component = nullptr) const noexcept {
        return report(on_error_, user_, code, reason, component);
    }

    // The host's allocator is promised one caller at a time, and a job may be refilling its lane
    // while the owner allocates here. So the world allocates through the same lock.

    void* allocate(std::size_t size, std::size_t align) noexcept {
        const guard locked(allocating_);
        return allocator_.alloc(allocator_.user, size, align);
    }
    void deallocate(void* block, std::size_t size, std::size_t align) noexcept {
        const guard locked(allocating_);
        allocator_.free(allocator_.user, block, size, align);
    }
    ingot_allocator locked_allocator() noexcept {
        auto allocator = descriptor<ingot_allocator>();
        allocator.user = this;
        allocator.alloc = [](void* self, std::size_t size, std::size_t align) noexcept {
            return static_cast<state*>(self)->allocate(size, align);
        };
        allocator.free = [](void* self, void* block, std::size_t size, std::size_t align) noexcept {
            static_cast<state*>(self)->deallocate(block, size, align);
        };
        return allocator;
    }

    /// The block of a finished job's callback waits for the next job, so a steady frame allocates nothing.
    struct spare {
        spare* next;
        std::size_t size, align;
    };
    void keep_spare(void* block, std::size_t size, std::size_t align) noexcept {
        spares_ = ::new (block) spare{spares_, size, align};
    }
    void* take_spare(std::size_t size, std::size_t align) noexcept {
        for (spare** link = &spares_; *link; link = &(*link)->next) {
            if ((*link)->size == size && (*link)->align == align) return std::exchange(*link, (*link)->next);
        }
        return nullptr;
    }
    void free_spares() noexcept {
        while (spare* block = spares_) {
            spares_ = block->next;
            deallocate(block, block->size, block->align);
        }
    }

    INGOT_DETAIL_GLUE entry* find(std::uint64_t key) const noexcept {
        entry* e = buckets_[key % bucket_count].load(std::memory_order_acquire);
        while (e && e->key != key) e = e->next;
        return e;
    }
    /// Adds an entry for a new key, if memory can be had and `fill` then succeeds.
    template <class Fill>
    status insert(std::uint64_t key, Fill fill) noexcept {
        void* block = allocate(sizeof(entry), alignof(entry));
        if (!block) return fail(INGOT_OUT_OF_MEMORY, "out of memory");
        entry* fresh = ::new (block) entry{key, 0, nullptr, nullptr};
        const status filled = fill(*fresh);
        if (filled) {
            fresh->next = buckets_[key % bucket_count].load(std::memory_order_relaxed);
            buckets_[key % bucket_count].store(fresh, std::memory_order_release);
        } else {
            deallocate(block, sizeof(entry), alignof(entry));
        }
        return filled;
    }
    /// Their entries stay, and make their query again when it is next needed.
    void free_queries() noexcept {
        for (auto& bucket : buckets_) {
            for (entry* e = bucket.load(std::memory_order_relaxed); e; e = e->next) {
                ingot_query_free(std::exchange(e->query, nullptr));
            }
        }
    }

private:
    using error_handler = decltype(ingot_world_desc::on_error);
    static constexpr std::size_t bucket_count = 256;

    struct guard {
        explicit guard(std::atomic<bool>& flag) noexcept : held(flag) {
            while (held.exchange(true, std::memory_order_acquire)) {}
        }
        ~guard() { held.store(false, std::memory_order_release); }
        std::atomic<bool>& held;
    };

    state(const ingot_allocator& allocator, const ingot_world_desc& desc) noexcept
        : allocator_(allocator), on_error_(desc.on_error), user_(desc.user) {}

    INGOT_DETAIL_COLD static status report(error_handler on_error, void* user, ingot_status code, const char* reason,
                                           const char* component = nullptr) noexcept {
        if (on_error) {
            char message[512];
            if (component) {
                std::snprintf(message, sizeof message, "ingot.hpp: component \"%.256s\": %s", component, reason);
            } else {
                std::snprintf(message, sizeof message, "ingot.hpp: %s", reason);
            }
            on_error(user, code, message);
        }
        return status{code, reason};
    }

    std::atomic<entry*> buckets_[bucket_count] = {};
    ingot_allocator allocator_;
    error_handler on_error_;
    void* user_;
    spare* spares_ = nullptr;
    std::size_t references_ = 1;
    std::atomic<bool> allocating_{false};
};

inline ingot_world* world_of(const state* home) noexcept { return home ? home->world : nullptr; }

constexpr status no_world() noexcept {
    return status{INGOT_INVALID_ARGUMENT, "the object is empty, or its world is gone"};
}

inline status refuse(const state* home, const char* reason) noexcept {
    return home ? home->fail(INGOT_INVALID_ARGUMENT, reason) : no_world();
}

template <class T>
INGOT_DETAIL_COLD status refuse_component(const state* home, ingot_status code, const char* reason) noexcept {
    constexpr auto name = name_of<T>();
    return home ? home->fail(code, reason, name.text) : no_world();
}

/// The id if this state has it, or 0. Any thread may ask at any time.
template <class T>
INGOT_DETAIL_GLUE ingot_component cached_id(const state* home) noexcept {
    if constexpr (info<T>::built_in != 0) {
        return info<T>::built_in;
    } else {
        const state::entry* known = home ? home->find(info<T>::key) : nullptr;
        return known ? known->id : 0;
    }
}

template <class T>
INGOT_DETAIL_COLD result<ingot_component> enrol(state* home, std::uint32_t extra_flags) noexcept {
    if (!world_of(home)) return no_world();
    if (cached_id<T>(home)) return register_type<T>(home->world, extra_flags);
    const status inserted = home->insert(info<T>::key, [&](state::entry& fresh) -> status {
        const auto id = register_type<T>(home->world, extra_flags);
        if (id) fresh.id = *id;
        return id;
    });
    return {inserted, cached_id<T>(home)};
}

/// How the owner gets an id: it registers a type that is new.
struct registering {
    template <class T>
    INGOT_DETAIL_GLUE static status resolve(state* home, ingot_component& id) noexcept {
        id = cached_id<T>(home);
        if (id) return {};
        const result<ingot_component> enrolled = enrol<T>(home, 0);
        if (enrolled) id = *enrolled;
        return enrolled;
    }
};

/// How a command gets an id. It may be recorded on any thread, so it cannot register.
struct registered {
    template <class T>
    INGOT_DETAIL_GLUE static status resolve(state* home, ingot_component& id) noexcept {
        id = cached_id<T>(home);
        if (id) return {};
        return refuse_component<T>(home, INGOT_INVALID_ARGUMENT,
                                   "a command cannot register a type; call world.register_components first");
    }
};

template <class T>
INGOT_DETAIL_COLD ingot_component id_by_name(const state* home) noexcept {
    constexpr auto name = name_of<T>();
    const ingot_component id = world_of(home) ? ingot_component_find(home->world, name.text) : 0;
    auto known = descriptor<ingot_component_desc>();
    if (!id || ingot_component_info(home->world, id, &known) != INGOT_OK) return 0;
    const bool owning = known.hooks && known.hooks->destroy;
    const bool fits = known.size == info<T>::size && (info<T>::tag || known.align >= alignof(T));
    if (fits && owning != info<T>::plain) return id;
    (void)refuse_component<T>(home, INGOT_MISMATCH, "the world knows this name with another layout");
    return 0;
}

/// How a read gets an id: it changes nothing, but finds what C or another wrapper registered.
template <class T>
INGOT_DETAIL_GLUE ingot_component find_id(const state* home) noexcept {
    const ingot_component id = cached_id<T>(home);
    return id ? id : id_by_name<T>(home);
}

/// Makes a C call with the id of T.
template <class Ids, class T, class Call>
INGOT_DETAIL_GLUE status with_id(state* home, Call call) noexcept {
    ingot_component id = 0;
    const status resolved = Ids::template resolve<T>(home, id);
    return resolved ? status{call(id)} : resolved;
}

/// A callback, as the `user` of a C descriptor.
template <class F>
struct closure {
    state* home;
    F fn;
};

/// Moves `fn` into memory of its own and sets the descriptor's `user` and `free_user`, for a C call
/// that keeps it. `Recycle` is for callbacks that come and go every frame.
template <bool Recycle, class F, class Desc, class Call>
status with_closure(state* home, F& fn, Desc& desc, Call call) noexcept {
    static constexpr std::size_t size = sizeof(closure<F>) + sizeof(state::spare), align = alignof(closure<F>);
    if (!world_of(home)) return no_world();
    void* block = Recycle ? home->take_spare(size, align) : nullptr;
    if (!block) block = home->allocate(size, align);
    if (!block) return home->fail(INGOT_OUT_OF_MEMORY, "out of memory");

    home->retain();
    desc.user = ::new (block) closure<F>{home, std::move(fn)};
    desc.free_user = [](void* user) noexcept {
        state* keeper = static_cast<closure<F>*>(user)->home;
        static_cast<closure<F>*>(user)->~closure();
        if constexpr (Recycle) keeper->keep_spare(user, size, align);
        else keeper->deallocate(user, size, align);
        keeper->release();
    };
    const status outcome{call()};
    if (!outcome) desc.free_user(desc.user);
    return outcome;
}

inline void free_handle(ingot_query* query) noexcept { ingot_query_free(query); }
inline void free_handle(ingot_snapshot* snapshot) noexcept { ingot_snapshot_free(snapshot); }
// A buffer that a job still uses is refused, which on_error hears of; the world then frees it.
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

/// The way to the private constructors of public types.
struct access {
    template <class T, class... Args>
    static T make(Args&&... args) noexcept {
        return T(std::forward<Args>(args)...);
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
