// What the C++ layer keeps beside each world: the ids of types, the queries of world::each, and
// the memory of callbacks. No id is kept in a static, so worlds and modules cannot disagree.
//
// The state is counted, since queries, buffers, snapshots and callbacks may outlive the
// ingot::world that made them. Any thread may read its table or add to it, which is sound because an
// entry is published whole and stays until the state goes.
#ifndef INGOT_CPP_STATE_HPP
#define INGOT_CPP_STATE_HPP

#include <new>

#include "module.hpp"
#include "reporter.hpp"

namespace ingot::detail {

class state {
public:
    /// What a key stands for: a component or a query. Either is 0 until it is known.
    struct entry {
        std::uint64_t key;
        entry* next;
        std::atomic<ingot_component> id{0};
        /// Whether the component's hooks were those of a module that has been unloaded.
        std::atomic<bool> orphaned{false};
        /// The module whose hooks the component has, if they were given through this state.
        std::atomic<const code_module*> hooks_from{nullptr};
        std::atomic<ingot_query*> query{nullptr};
    };

    /// NULL once an owning ingot::world has freed it.
    ingot_world* world = nullptr;
    /// Set while the world is freed, and so runs destructors.
    bool closing = false;
    reporter errors;
    /// The module that made this state, and so outlives it.
    code_module* const creator = &this_module::self;
    /// The other modules that have used types with hooks here.
    attachment* attachments = nullptr;
    /// Guards `attachments`, and additions to the table.
    std::atomic<bool> adding{false};
    std::atomic<bool> making_query{false};

    /// A state with one reference, which uses the descriptor's allocator and error handlers.
    INGOT_DETAIL_OUT_OF_LINE static result<state*> create(const ingot_world_desc& desc) noexcept {
        auto allocator = descriptor<ingot_allocator>();
        allocator.alloc = [](void*, std::size_t size, std::size_t align) noexcept {
            return ::operator new(size, std::align_val_t{align}, std::nothrow);
        };
        allocator.free = [](void*, void* block, std::size_t, std::size_t align) noexcept {
            ::operator delete(block, std::align_val_t{align});
        };
        if (desc.allocator) {
            if (desc.allocator->struct_size < sizeof allocator || !desc.allocator->alloc || !desc.allocator->free) {
                return reporter::fail_early(desc, INGOT_INVALID_ARGUMENT,
                                            "an allocator needs struct_size, alloc and free");
            }
            allocator = *desc.allocator;
        }
        void* block = allocator.alloc(allocator.user, sizeof(state), alignof(state));
        if (!block) return reporter::fail_early(desc, INGOT_OUT_OF_MEMORY, "out of memory");
        return {status{}, ::new (block) state(allocator, desc)};
    }

    void retain() noexcept { references_.fetch_add(1, std::memory_order_relaxed); }
    void release() noexcept {
        if (references_.fetch_sub(1, std::memory_order_acq_rel) == 1) destroy();
    }

    status out_of_memory() noexcept { return errors.fail(INGOT_OUT_OF_MEMORY, "out of memory"); }

    // The host's allocator is promised one caller at a time, and a job may be refilling its lane
    // while the owner allocates here. So the world allocates through the same lock. The parentheses
    // round `free` keep the macro of a debug C runtime away.

    INGOT_DETAIL_OUT_OF_LINE void* allocate(std::size_t size, std::size_t align) noexcept {
        const scoped_lock locked(allocating_);
        return allocator_.alloc(allocator_.user, size, align);
    }
    INGOT_DETAIL_OUT_OF_LINE void deallocate(void* block, std::size_t size, std::size_t align) noexcept {
        const scoped_lock locked(allocating_);
        (allocator_.free)(allocator_.user, block, size, align);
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

    /// The block of a finished job's callback waits for the next job, so a steady frame allocates
    /// nothing. Only the owner uses these.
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

    /// `hash` picks the bucket, so that the compiler knows it even for a key that is an address.
    INGOT_DETAIL_GLUE entry* find(std::uint64_t hash, std::uint64_t key) const noexcept {
        entry* e = buckets_[hash % bucket_count].load(std::memory_order_acquire);
        while (e && INGOT_DETAIL_UNLIKELY(e->key != key)) e = e->next;
        return e;
    }
    INGOT_DETAIL_GLUE entry* find(std::uint64_t key) const noexcept { return find(key, key); }

    /// Returns NULL if the key is new and there is no memory.
    INGOT_DETAIL_OUT_OF_LINE entry* find_or_add(std::uint64_t hash, std::uint64_t key) noexcept {
        const scoped_lock locked(adding);
        if (entry* known = find(hash, key)) return known;
        void* block = allocate(sizeof(entry), alignof(entry));
        if (!block) return nullptr;
        std::atomic<entry*>& bucket = buckets_[hash % bucket_count];
        entry* fresh = ::new (block) entry{key, bucket.load(std::memory_order_relaxed)};
        bucket.store(fresh, std::memory_order_release);
        return fresh;
    }
    entry* find_or_add(std::uint64_t key) noexcept { return find_or_add(key, key); }

    /// Their entries stay, and make their query again when it is next needed.
    void free_queries() noexcept {
        for (auto& bucket : buckets_) {
            for (entry* e = bucket.load(std::memory_order_acquire); e; e = e->next) {
                ingot_query_free(e->query.exchange(nullptr));
            }
        }
    }

private:
    static constexpr std::size_t bucket_count = 256;

    state(const ingot_allocator& allocator, const ingot_world_desc& desc) noexcept
        : errors(desc), allocator_(allocator) {}

    INGOT_DETAIL_OUT_OF_LINE void destroy() noexcept {
        free_spares();
        while (attachment* link = attachments) {
            attachments = link->next_of_state;
            link->guest->unlink(link);
            deallocate(link, sizeof(attachment), alignof(attachment));
        }
        for (auto& bucket : buckets_) {
            for (entry* e = bucket.load(std::memory_order_relaxed); e;) {
                deallocate(std::exchange(e, e->next), sizeof(entry), alignof(entry));
            }
        }
        const ingot_allocator allocator = allocator_;
        this->~state();
        (allocator.free)(allocator.user, this, sizeof(state), alignof(state));
    }

    std::atomic<entry*> buckets_[bucket_count] = {};
    ingot_allocator allocator_;
    spare* spares_ = nullptr;
    std::atomic<std::size_t> references_{1};
    std::atomic<bool> allocating_{false};
};

inline ingot_world* world_of(const state* home) noexcept { return home ? home->world : nullptr; }

constexpr status no_world() noexcept {
    return status{INGOT_INVALID_ARGUMENT, "the object is empty, or its world is gone"};
}

inline status refuse(state* home, const char* reason) noexcept {
    return home ? home->errors.fail(INGOT_INVALID_ARGUMENT, reason) : no_world();
}

/// The status of a C call that has run jobs, systems or commands: see reporter::flush.
INGOT_DETAIL_GLUE status flushed(state* home, ingot_status code) noexcept {
    return home ? home->errors.flush(code) : status{code};
}

} // namespace ingot::detail

#endif
