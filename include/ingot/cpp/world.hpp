// The world: where every other object comes from, and the changes that are made at once.
#ifndef INGOT_CPP_WORLD_HPP
#define INGOT_CPP_WORLD_HPP

#include "batch.hpp"
#include "listeners.hpp"
#include "query.hpp"
#include "snapshot.hpp"
#include "systems.hpp"

namespace ingot {

/// Owns a world. The const calls are ingot.h's [read] calls, but for validate, checksum and diff.
/// A type is registered by the first call that is not const and names it. An empty world, one that
/// was default-constructed or moved from, refuses every call.
class world {
    using ids = detail::registering;

public:
    world() noexcept = default;
    world(world&& other) noexcept { swap(other); }
    world& operator=(world&& other) noexcept {
        world(std::move(other)).swap(*this);
        return *this;
    }
    ~world() {
        if (role_ == role::owner) {
            // Jobs read the state, so they finish first. What callbacks captured then sees the world gone.
            (void)ingot_sync(handle());
            ingot_world_free(std::exchange(home_->world, nullptr));
        }
        if (role_ == role::borrower) home_->free_queries();
        if (role_ != role::alias) home_->release();
    }

    /// `desc.struct_size` need not be set.
    static result<world> create(ingot_world_desc desc = {}) noexcept {
        const auto home = detail::state::create(desc);
        if (!home) return status{home};
        world made(*home, role::borrower);
        const ingot_allocator allocator = made.home_->locked_allocator();
        desc.struct_size = sizeof desc;
        if (desc.allocator) desc.allocator = &allocator;
        if (const status created{ingot_world_new(&desc, &made.home_->world)}; !created) return created;
        made.role_ = role::owner;
        return {status{}, std::move(made)};
    }

    /// A typed face on a world that C code owns. It, and the objects that it makes, must go before
    /// that world does; its systems and listeners may stay. Of `desc`, only the allocator and
    /// on_error count, for the wrapper's own memory and errors.
    static result<world> borrow(ingot_world* foreign, const ingot_world_desc& desc = {}) noexcept {
        const auto home = detail::state::create(desc);
        if (!home) return status{home};
        world made(*home, role::borrower);
        if (!foreign) return detail::refuse(made.home_, "the world to borrow is NULL");
        made.home_->world = foreign;
        return {status{}, std::move(made)};
    }

    /// For the C API. NULL where this is empty.
    ingot_world* handle() const noexcept { return detail::world_of(home_); }

    status set_executor(const ingot_executor* executor) noexcept {
        return status{ingot_world_set_executor(handle(), executor)};
    }
    /// Gives back the memory that no live entity needs.
    status compact() noexcept {
        const status compacted{ingot_world_compact(handle())};
        if (compacted) home_->free_spares();
        return compacted;
    }
    status validate() const noexcept { return status{ingot_world_validate(handle())}; }
    [[nodiscard]] std::uint64_t entity_count() const noexcept { return ingot_entity_count(handle()); }

    // ---- Components

    /// Registers types in this order, ahead of their use. Commands need that, and so do worlds that
    /// must iterate alike, since iteration order follows ids.
    template <class... Ts>
    status register_components() noexcept {
        return detail::with_ids<ids, Ts...>(home_, [](const ingot_component*, std::size_t) { return INGOT_OK; });
    }
    /// Registers a type, and makes the calling module's hooks its hooks. For a module that was reloaded.
    template <class T>
    status replace_hooks() noexcept {
        return detail::enrol<T>(home_, INGOT_REPLACE_HOOKS);
    }
    /// The id for the C API, or 0 where the type is not registered.
    template <class T>
    [[nodiscard]] ingot_component id() const noexcept {
        return detail::find_id<T>(home_);
    }

    // ---- Entities. Values that are lvalues are copied, and rvalues moved.

    template <class... Values>
    result<entity> spawn(Values&&... values) noexcept {
        return detail::with_output<entity, ingot_entity>([&](ingot_entity* out) {
            return detail::with_values<ids>(home_, [&](const ingot_value* array, std::size_t count) {
                return ingot_spawn(handle(), array, count, out);
            }, std::forward<Values>(values)...);
        });
    }
    /// A copy of `source`, without the tag `prefab`, and with these values.
    template <class... Values>
    result<entity> instantiate(entity source, Values&&... values) noexcept {
        return detail::with_output<entity, ingot_entity>([&](ingot_entity* out) {
            return detail::with_values<ids>(home_, [&](const ingot_value* array, std::size_t count) {
                return ingot_instantiate(handle(), detail::raw(source), array, count, 1, out);
            }, std::forward<Values>(values)...);
        });
    }
    /// Starts to describe `count` entities, to be spawned in one call.
    batch_builder<> batch(std::size_t count) noexcept { return detail::access::make<batch_builder<>>(home_, count); }
    /// Sets memory aside, so that spawning `count` entities with such values allocates nothing.
    template <class... Values>
    status reserve(std::size_t count, const Values&... values) noexcept {
        return detail::with_values<ids>(home_, [&](const ingot_value* array, std::size_t value_count) {
            return ingot_reserve(handle(), array, value_count, count);
        }, detail::placement_of(values)...);
    }
    status destroy(entity e) noexcept { return status{ingot_destroy(handle(), detail::raw(e))}; }
    /// Passes over handles that are dead or repeated.
    status destroy_many(span<const entity> entities) noexcept {
        return status{ingot_destroy_many(handle(), detail::raw_array(entities.data()), entities.size())};
    }

    /// Adds or overwrites.
    template <class... Values>
    status add(entity e, Values&&... values) noexcept {
        return edit<>(e, std::forward<Values>(values)...);
    }
    /// Adds the default of each that is missing.
    template <class T, class... More>
    status add(entity e) noexcept {
        return edit<>(e, detail::default_of<T>(), detail::default_of<More>()...);
    }
    /// Succeeds where the entity lacks them.
    template <class T, class... More>
    status remove(entity e) noexcept {
        return edit<T, More...>(e);
    }
    /// Removes and adds in one move: `edit<Walking>(e, Running{})`.
    template <class... Removed, class... Values>
    status edit(entity e, Values&&... added) noexcept {
        return detail::change<ids, ingot_add, ingot_remove, ingot_edit, Removed...>(home_, handle(), e,
                                                                                    std::forward<Values>(added)...);
    }
    /// Overwrites a component that the entity has.
    template <class T>
    status set(entity e, const T& value) noexcept {
        return detail::with_copy<ids>(home_, value, [&](ingot_component component, const void* data) {
            return ingot_set(handle(), detail::raw(e), component, data);
        });
    }
    template <class T>
    status enable(entity e, bool enabled = true) noexcept {
        return detail::with_id<ids, detail::enableable<T>>(home_, [&](ingot_component component) {
            return ingot_enable(handle(), detail::raw(e), component, enabled);
        });
    }

    // ---- Reading. A dead entity, a missing component or an unknown type gives false or NULL.

    [[nodiscard]] bool is_alive(entity e) const noexcept { return ingot_is_alive(handle(), detail::raw(e)); }
    template <class T>
    [[nodiscard]] bool has(entity e) const noexcept {
        return read<T>(ingot_has, e);
    }
    template <class T>
    [[nodiscard]] bool is_enabled(entity e) const noexcept {
        return read<T>(ingot_is_enabled, e);
    }
    /// Good until the next structural change or job.
    template <class T>
    [[nodiscard]] const T* get(entity e) const noexcept {
        return static_cast<const T*>(read<detail::valued<T>>(ingot_get, e));
    }
    /// Marks the column changed.
    template <class T>
    [[nodiscard]] T* get_mut(entity e) noexcept {
        return static_cast<T*>(read<detail::writable<detail::valued<T>>>(ingot_get_mut, e));
    }
    /// `get` for each entity, with the cache misses overlapped.
    template <class T>
    status get_many(span<const entity> entities, span<const T*> out) const noexcept {
        if (!handle()) return detail::no_world();
        if (entities.size() != out.size()) return detail::refuse(home_, "get_many needs one output for each entity");
        if (const ingot_component component = id<detail::valued<T>>()) {
            const ingot_entity* handles = detail::raw_array(entities.data());
            return status{ingot_get_many(handle(), handles, entities.size(), component, untyped(out))};
        }
        for (const T*& value : out) value = nullptr;
        return {};
    }
    /// Writes as many as fit of the values that some entity has, and gives their full number.
    template <class T>
    result<std::size_t> shared_values(span<const T*> out) const noexcept {
        if (!handle()) return detail::no_world();
        return detail::with_output<std::size_t>([&](std::size_t* total) {
            const ingot_component component = id<detail::shared<T>>();
            return component ? ingot_shared_values(handle(), component, untyped(out), out.size(), total) : INGOT_OK;
        });
    }

    // ---- Iteration. The callback's parameters and the filters make the query, which the world keeps.

    /// In order, on this thread.
    template <class... Filters, class F>
    INGOT_DETAIL_GLUE status each(F fn) noexcept {
        // Not through with_query, whose lambda cannot portably be forced inline.
        using shape = detail::shape_of<F, Filters...>;
        ingot_query* kept = nullptr;
        if (const status found = shape::cached(home_, &kept); !found) return found;
        return detail::runner<shape>::each(home_, kept, fn);
    }
    /// On the executor; it returns when all is done.
    template <class... Filters, class F>
    status each_parallel(F fn, const job_options& options = {}) noexcept {
        return with_query<status, F, Filters...>([&](auto run, ingot_query* q) {
            return run.each_parallel(home_, q, fn, options);
        });
    }
    /// On the executor; it returns at once. The job keeps `fn` until it is finished.
    template <class... Filters, class F>
    result<job_id> each_async(F fn, const job_options& options = {}) noexcept {
        return with_query<result<job_id>, F, Filters...>([&](auto run, ingot_query* q) {
            return run.each_async(home_, q, fn, options);
        });
    }
    status wait(job_id job) noexcept { return status{ingot_job_wait(handle(), detail::raw(job))}; }
    /// Finishes all jobs.
    status sync() noexcept { return status{ingot_sync(handle())}; }

    template <class... Terms>
    result<query<Terms...>> make_query() noexcept {
        return detail::access::adopt<query<Terms...>, ingot_query>(home_, [&](ingot_query** out) {
            return detail::shape<Terms...>::create(home_, out);
        });
    }
    result<command_buffer> make_commands() noexcept {
        return detail::access::adopt<command_buffer, ingot_commands>(home_, [&](ingot_commands** out) {
            return ingot_commands_new(handle(), out);
        });
    }

    // ---- Systems

    /// A callback as for each_parallel, which may also take `delta_time` and `commands`. Or one that
    /// takes `(world&)` or `(world&, delta_time)`, and has the world to itself on the owner.
    template <class... Filters, class F>
    result<system_id> add_system(const system_options& options, F fn) noexcept {
        if constexpr (detail::takes<F, world>) {
            static_assert(sizeof...(Filters) == 0, "a system that takes the world has no query to filter");
            return detail::scheduler::add(home_, options, fn, nullptr, nullptr, run_alone<F>);
        } else {
            using shape = detail::shape_of<F, Filters...>;
            ingot_query* own = nullptr;
            if (const status made = shape::create(home_, &own); !made) return made;
            const auto added =
                detail::scheduler::add(home_, options, fn, own, detail::parallel_visitor<shape, F>(), nullptr);
            ingot_query_free(own);
            return added;
        }
    }
    /// The same over a query of your own, whose shared filters you can go on changing.
    template <class... Terms, class F>
    result<system_id> add_system(const system_options& options, const query<Terms...>& over, F fn) noexcept {
        const ingot_view_fn visit = detail::parallel_visitor<detail::shape<Terms...>, F>();
        return detail::scheduler::add(home_, options, fn, over.handle(), visit, nullptr);
    }
    result<system_id> add_group(const system_options& options) noexcept {
        return detail::scheduler::add_group(home_, options);
    }
    status remove_system(system_id system) noexcept {
        return status{ingot_system_remove(handle(), detail::raw(system))};
    }
    status enable_system(system_id system, bool enabled = true) noexcept {
        return status{ingot_system_enable(handle(), detail::raw(system), enabled)};
    }
    /// One system or group, even a disabled one, and then its commands.
    status run_system(system_id system, float dt) noexcept {
        return status{ingot_system_run(handle(), detail::raw(system), dt)};
    }
    /// One frame.
    status update(float dt) noexcept { return status{ingot_update(handle(), dt)}; }

    // ---- Events and observers. A listener takes any of `const T&`, `commands` and, but for an event, `entity`.

    template <class Event, class F>
    result<listener_id> on_send(F fn) noexcept {
        return detail::listener<INGOT_ON_SEND, Event, F>::add(home_, fn);
    }
    /// Once the entity has T, and all else that the call gives it.
    template <class T, class F>
    result<listener_id> on_add(F fn) noexcept {
        return detail::listener<INGOT_ON_ADD, T, F>::add(home_, fn);
    }
    /// While the entity still has T, however it loses it.
    template <class T, class F>
    result<listener_id> on_remove(F fn) noexcept {
        return detail::listener<INGOT_ON_REMOVE, T, F>::add(home_, fn);
    }
    status unlisten(listener_id listener) noexcept { return status{ingot_unlisten(handle(), detail::raw(listener))}; }
    /// Calls the listeners at once. Callbacks use commands::send.
    template <class Event>
    status send(const Event& event) noexcept {
        return detail::with_copy<ids>(home_, event, [&](ingot_component component, const void* data) {
            return ingot_send(handle(), component, data);
        });
    }

    // ---- Rollback

    result<snapshot> make_snapshot() noexcept {
        return detail::access::adopt<snapshot, ingot_snapshot>(home_, [&](ingot_snapshot** out) {
            return ingot_snapshot_new(handle(), out);
        });
    }
    /// Of handles, components, values and enabled bits. See component_traits for padding, and for
    /// values that own something.
    result<std::uint64_t> checksum() const noexcept {
        return detail::with_output<std::uint64_t>(
            [&](std::uint64_t* out) { return ingot_world_checksum(handle(), out); });
    }
    /// Where to look when two checksums differ.
    result<difference> diff(const world& other) const noexcept {
        difference found;
        const status compared{
            ingot_world_diff(handle(), other.handle(), detail::raw_array(&found.entity), &found.component)};
        return {compared, found};
    }

private:
    /// An alias holds no reference to its state: it is empty, or lent to a run system.
    enum class role : unsigned char { alias, borrower, owner };

    world(detail::state* home, role kind) noexcept : home_(home), role_(kind) {}

    void swap(world& other) noexcept {
        std::swap(home_, other.home_);
        std::swap(role_, other.role_);
    }

    template <class T, class Function>
    auto read(Function function, entity e) const noexcept {
        const ingot_component component = id<T>();
        using answer = decltype(function(handle(), 0, 0));
        return component ? function(handle(), detail::raw(e), component) : answer{};
    }

    template <class T>
    static const void** untyped(span<const T*> pointers) noexcept {
        return static_cast<const void**>(static_cast<void*>(pointers.data()));
    }

    template <class Result, class F, class... Filters, class Call>
    Result with_query(Call call) noexcept {
        using shape = detail::shape_of<F, Filters...>;
        ingot_query* kept = nullptr;
        if (const status found = shape::cached(home_, &kept); !found) return found;
        return call(detail::runner<shape>{}, kept);
    }

    template <class F>
    static void run_alone(void* user, ingot_world*, [[maybe_unused]] float dt) noexcept {
        auto* callback = static_cast<detail::closure<F>*>(user);
        world lent(callback->home, role::alias);
        if constexpr (std::is_invocable_v<F&, world&>) callback->fn(lent);
        else callback->fn(lent, delta_time{dt});
    }

    detail::state* home_ = nullptr;
    role role_ = role::alias;
};

} // namespace ingot

#endif
