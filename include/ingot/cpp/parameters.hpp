// What a callback may take beside components, entities and commands.
#ifndef INGOT_CPP_PARAMETERS_HPP
#define INGOT_CPP_PARAMETERS_HPP

#include "../table.h"
#include "list_ref.hpp"

namespace ingot {

/// In a system: the `dt` that the frame was given.
struct delta_time {
    float value;
    constexpr operator float() const noexcept { return value; }
};

/// From 0 to the executor's helpers; unique among the running calls of one job.
struct worker_index {
    std::uint32_t value;
    constexpr operator std::uint32_t() const noexcept { return value; }
};

/// How many matching entities come before this one, or before these spans.
struct match_index {
    std::size_t value;
    constexpr operator std::size_t() const noexcept { return value; }
};

/// Beside spans: they then also cover rows that do not match, and this tells which do.
struct row_mask {
    /// Row i matches if bit i % 64 of word i / 64 is set. NULL where all rows match.
    const std::uint64_t* words;
    constexpr bool operator[](std::size_t row) const noexcept {
        return !words || (words[row / 64] >> row % 64 & 1) != 0;
    }
};

namespace detail {
struct view_term {
    const ingot_view* view;
    std::uint32_t term;
};
} // namespace detail

/// The component T of any entity; `lookup<const T>` only reads. It filters nothing.
template <class Form, class T>
class basic_lookup {
    using component = std::remove_const_t<T>;
    static constexpr bool gives_const = std::is_const_v<T> || detail::is_list<T>;

public:
    /// NULL for a dead entity, or one that lacks the component. A list is always const here.
    [[nodiscard]] std::conditional_t<detail::is_list<T>, const T, T>* get(entity e) const noexcept {
        using value = detail::valued<component>;
        if constexpr (gives_const) {
            return static_cast<const value*>(ingot_table_get(&through_, detail::raw(e)));
        } else {
            return static_cast<value*>(ingot_lookup_mut(through_.view, through_.term, detail::raw(e)));
        }
    }
    /// The entity's list, to change. It fails for a dead entity, or one that lacks the list.
    [[nodiscard]] result_in<Form, basic_list_ref<Form, T>> list(entity e) const noexcept {
        void* found = ingot_lookup_mut(through_.view, through_.term, detail::raw(e));
        return detail::deliver_list<Form, T>(
            home_, status{}, found, {detail::list_place::by_lookup, through_.term, detail::raw(e), through_.view});
    }
    /// Whether the entity has the component, and has it enabled.
    [[nodiscard]] bool is_enabled(entity e) const noexcept {
        return ingot_lookup_is_enabled(through_.view, through_.term, detail::raw(e));
    }
    status_in<Form> enable(entity e, bool enabled = true) const noexcept {
        static_assert(!std::is_const_v<T>, "a lookup of a const component only reads");
        static_assert(sizeof(detail::enableable<component>) > 0);
        const status done{ingot_lookup_enable(through_.view, through_.term, detail::raw(e), enabled)};
        return detail::deliver<Form>(home_, done);
    }

private:
    friend struct detail::access;
    basic_lookup(detail::state* home, const ingot_view* view, std::uint32_t term) noexcept
        : home_(home), through_(open(view, term)) {}

    /// A write may have to mark its column, so it is a call and needs no table.
    static auto open(const ingot_view* view, std::uint32_t term) noexcept {
        if constexpr (gives_const) return ingot_table_of(view, term);
        else return detail::view_term{view, term};
    }

    detail::state* home_;
    std::conditional_t<gives_const, ingot_table, detail::view_term> through_;
};

/// The T of entity::globals; `singleton<const T>` only reads. For conflicts it is a lookup. It is never
/// null: if the world lacks it, the callback is not called, and the call that runs it fails with
/// INGOT_NO_COMPONENT.
template <class T>
class singleton {
public:
    T& operator*() const noexcept { return *value_; }
    T* operator->() const noexcept { return value_; }

private:
    friend struct detail::access;
    explicit singleton(T* value) noexcept : value_(value) {}

    T* value_;
};

/// The T of the current entity's target by a relation, to read. It is null where there is no target, or that
/// lacks T. It filters nothing, and for conflicts it is a lookup.
template <class Relation, class T>
class of_target {
public:
    const T* get() const noexcept { return value_; }
    const T& operator*() const noexcept { return *value_; }
    const T* operator->() const noexcept { return value_; }
    explicit operator bool() const noexcept { return value_ != nullptr; }

private:
    friend struct detail::access;
    explicit of_target(const T* value) noexcept : value_(value) {}

    const T* value_;
};

/// The T of the current entity's parent. A query that also writes T goes parents first.
template <class T>
using of_parent = of_target<parent, T>;

/// The enabled bit of the current entity's T; `enabled_ref<const T>` only reads. Like a reference,
/// it matches where T is enabled, unless `present<T>` or `disabled<T>` says otherwise.
template <class T>
class enabled_ref {
public:
    [[nodiscard]] bool get() const noexcept { return ingot_view_is_enabled(view_, term_, row_); }
    /// It cannot fail: the component, the access and the row were all checked by the compiler.
    void set(bool enabled) const noexcept {
        static_assert(!std::is_const_v<T>, "an enabled_ref of a const component only reads");
        status{ingot_view_enable(view_, term_, row_, enabled)}.or_abort();
    }

private:
    friend struct detail::access;
    enabled_ref(const ingot_view* view, std::uint32_t term, std::uint32_t row) noexcept
        : view_(view), term_(term), row_(row) {}

    const ingot_view* view_;
    std::uint32_t term_, row_;
};

} // namespace ingot

#endif
