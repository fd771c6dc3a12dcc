// The builder that spawns many entities in one call.
#ifndef INGOT_CPP_BATCH_HPP
#define INGOT_CPP_BATCH_HPP

#include <tuple>

#include "values.hpp"

namespace ingot {

/// Made by world::batch. It keeps its own copy of single values, and borrows arrays.
///
///     world.batch(count).with(Velocity{0, 1}).with_each(positions).spawn(handles)
template <class... Values>
class [[nodiscard]] batch_builder {
public:
    /// Gives every entity a copy of this value.
    template <class T>
    auto with(T&& value) && {
        return std::move(*this).append(detail::bare<T>(std::forward<T>(value)), true);
    }

    /// Gives each entity a copy of its own element of an array, vector or span.
    template <class Range>
    auto with_each(const Range& values) && {
        using element = const std::remove_pointer_t<decltype(std::data(values))>;
        return std::move(*this).append(detail::per_entity<element>{values}, std::size(values) == count_);
    }

    /// The same, but moves the elements. On success, those that own something are left as T().
    template <class Range>
    auto with_each_moved(Range&& values) && {
        using element = std::remove_pointer_t<decltype(std::data(values))>;
        return std::move(*this).append(detail::per_entity<element>{values}, std::size(values) == count_);
    }

    /// Spawns the entities. `out` is empty, or has room for exactly their handles.
    status spawn(span<entity> out = {}) const noexcept {
        return submit(out, [&](const ingot_value* values, std::size_t count) {
            return ingot_spawn_many(home_->world, values, count, count_, handles(out));
        });
    }

    /// Spawns them as copies of `source`, to which the batch's values are added.
    status instantiate(entity source, span<entity> out = {}) const noexcept {
        return submit(out, [&](const ingot_value* values, std::size_t count) {
            return ingot_instantiate(home_->world, detail::raw(source), values, count, count_, handles(out));
        });
    }

private:
    template <class...>
    friend class batch_builder;
    friend struct detail::access;

    batch_builder(detail::state* home, std::size_t count, bool sized = true, std::tuple<Values...> values = {})
        : home_(home), count_(count), sized_(sized), values_(std::move(values)) {}

    template <class Value>
    batch_builder<Values..., Value> append(Value value, bool sized) && {
        const auto extend = [&](Values&... earlier) {
            return std::tuple<Values..., Value>(std::move(earlier)..., std::move(value));
        };
        return {home_, count_, sized_ && sized, std::apply(extend, values_)};
    }

    static ingot_entity* handles(span<entity> out) noexcept {
        return out.empty() ? nullptr : detail::raw_array(out.data());
    }

    template <class Call>
    status submit(span<entity> out, Call call) const noexcept {
        if (!detail::world_of(home_)) return detail::no_world();
        if (!sized_ || (!out.empty() && out.size() != count_)) {
            return detail::refuse(home_, "each array of a batch must have one element for each entity");
        }
        const auto stage = [&](const Values&... values) {
            return detail::with_values<detail::registering>(home_, call, values...);
        };
        return std::apply(stage, values_);
    }

    detail::state* home_;
    std::size_t count_;
    bool sized_;
    std::tuple<Values...> values_;
};

} // namespace ingot

#endif
