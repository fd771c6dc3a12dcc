// Reads a callback's parameters, and makes each argument from a view.
//
// Every kind of parameter has one `argument` type. It names the term that it needs, takes what it
// needs from the view once, and then gives a value for each row or run of rows.
#ifndef INGOT_CPP_CALLBACK_HPP
#define INGOT_CPP_CALLBACK_HPP

#include "commands.hpp"
#include "terms.hpp"

namespace ingot::detail {

template <bool Const, class... Params>
struct call_signature {
    using parameters = list<Params...>;
    static constexpr bool is_const = Const;
};

// A noexcept function converts to these too.
template <class R, class... Params>
call_signature<true, Params...> deduce(R (*)(Params...));
template <class R, class F, class... Params>
call_signature<true, Params...> deduce(R (F::*)(Params...) const);
template <class R, class F, class... Params>
call_signature<false, Params...> deduce(R (F::*)(Params...));

template <class F, class = void>
struct callable {
    static_assert(never<F>, "a callback must spell out its parameters' types: no auto, and no overloads");
};
template <class F>
struct callable<F*, void> : decltype(deduce(std::declval<F*>())) {};
template <class F>
struct callable<F, std::void_t<decltype(&F::operator())>> : decltype(deduce(&F::operator())) {};

struct source {
    state* home;
    const ingot_view* view;
    std::uint32_t term;
};

/// What one call of the callback covers. `matches` counts those before it in the view.
struct rows {
    std::size_t first, count, matches;
};

/// The defaults of an argument.
struct any_argument {
    using needs = void;
    static constexpr bool one_row = false, many_rows = false, needs_column = false;
    static constexpr bool is_commands = false, is_singleton = false;
    /// Whether it is a reference to `column[row]`.
    static constexpr bool is_array_element = false;
};

/// A view's column of `T` or `const T`. That of a local component holds pointers.
template <class T, class Component = valued<std::remove_const_t<T>>>
using column_of = std::conditional_t<info<Component>::local, void* const, referable<T>>*;

/// By default, a parameter is a component: a reference or a pointer.
template <class Param, class Bare = bare<Param>>
struct argument : any_argument {
    static_assert(std::is_lvalue_reference_v<Param>, "take a component as T&, const T&, T* or const T*");
    using needs = std::remove_reference_t<Param>;
    static constexpr bool one_row = !info<valued<Bare>>::shared, needs_column = true;
    static constexpr bool is_array_element = one_row && !info<Bare>::local;

    explicit argument(source from) noexcept : column(static_cast<column_of<needs>>(from.view->columns[from.term])) {}
    Param get(rows at) const noexcept {
        if constexpr (info<Bare>::local) return *static_cast<needs*>(column[at.first]);
        else return column[one_row ? at.first : 0];
    }
    column_of<needs> column;
};

template <class Param, class T>
struct argument<Param, T*> : any_argument {
    using needs = T*;
    static constexpr bool one_row = !info<valued<std::remove_const_t<T>>>::shared;

    explicit argument(source from) noexcept : column(static_cast<column_of<T>>(from.view->columns[from.term])) {}
    T* get(rows at) const noexcept {
        if constexpr (info<std::remove_const_t<T>>::local) return column ? static_cast<T*>(column[at.first]) : nullptr;
        else return column && one_row ? column + at.first : column;
    }
    column_of<T> column;
};

template <class Param, class Relation, class T>
struct argument<Param, of_target<Relation, T>> : any_argument {
    using needs = of_target<Relation, T>;
    static constexpr bool one_row = true;

    explicit argument(source from) noexcept : column(static_cast<void* const*>(from.view->columns[from.term])) {}
    needs get(rows at) const noexcept { return access::make<needs>(static_cast<const T*>(column[at.first])); }
    void* const* column;
};

template <class Param, class Form, class T>
struct argument<Param, basic_list_ref<Form, T>> : any_argument {
    using needs = basic_list_ref<Form, T>;
    static constexpr bool one_row = true, needs_column = true;

    explicit argument(source given) noexcept : from(given), column(static_cast<T*>(from.view->columns[from.term])) {}
    needs get(rows at) const noexcept {
        const list_place place{list_place::by_row, from.term, at.first, from.view};
        return access::make<needs>(from.home, column + at.first, place);
    }
    source from;
    const T* column;
};

template <class Param, class T>
struct argument<Param, span<T>> : any_argument {
    static_assert(!std::is_same_v<T, entity>, "take entities as span<const entity>");
    static_assert(!info<valued<std::remove_const_t<T>>>::shared, "a chunk has one shared value: take it as const T&");
    static_assert(!info<std::remove_const_t<T>>::local, "local values do not lie side by side: take one, as T&");
    using needs = referable<T>;
    static constexpr bool many_rows = true;

    explicit argument(source from) noexcept : column(static_cast<T*>(from.view->columns[from.term])) {}
    span<T> get(rows at) const noexcept { return column ? span<T>(column + at.first, at.count) : span<T>(); }
    T* column;
};

template <class Param>
struct argument<Param, entity> : any_argument {
    static constexpr bool one_row = true;

    explicit argument(source from) noexcept : entities(from.view->entities) {}
    entity get(rows at) const noexcept { return entity{entities[at.first]}; }
    const ingot_entity* entities;
};

template <class Param>
struct argument<Param, span<const entity>> : any_argument {
    static constexpr bool many_rows = true;

    explicit argument(source from) noexcept : entities(reinterpret_cast<const entity*>(from.view->entities)) {}
    span<const entity> get(rows at) const noexcept { return {entities + at.first, at.count}; }
    const entity* entities;
};

template <class Param, class T>
struct argument<Param, enabled_ref<T>> : any_argument {
    using needs = T;
    static constexpr bool one_row = info<enableable<std::remove_const_t<T>>>::enableable, needs_column = true;

    explicit argument(source from) noexcept : view(from.view), index(from.term) {}
    enabled_ref<T> get(rows at) const noexcept {
        return access::make<enabled_ref<T>>(view, index, static_cast<std::uint32_t>(at.first));
    }
    const ingot_view* view;
    std::uint32_t index;
};

template <class Param>
struct argument<Param, match_index> : any_argument {
    using needs = match_index;

    explicit argument(source from) noexcept : before(from.view->index) {}
    match_index get(rows at) const noexcept { return {before + at.matches}; }
    std::size_t before;
};

/// An argument that is the same for all rows of a view.
template <class T>
struct uniform : any_argument {
    explicit uniform(T given) noexcept : value(given) {}
    T& get(rows) noexcept { return value; }
    T value;
};

template <class Param, class Form, class T>
struct argument<Param, basic_lookup<Form, T>> : uniform<basic_lookup<Form, T>> {
    using needs = basic_lookup<Form, T>;
    explicit argument(source from) noexcept : uniform<needs>(access::make<needs>(from.home, from.view, from.term)) {}
};
template <class Param, class T>
struct argument<Param, singleton<T>> : uniform<singleton<T>> {
    using needs = singleton<referable<T>>;
    static constexpr bool is_singleton = true;
    explicit argument(source from) noexcept : uniform<needs>(access::make<needs>(find(from))) {}

    /// Reports a singleton that the world lacks.
    static bool is_there(source from, const char* job) noexcept {
        if (find(from)) return true;
        constexpr auto name = name_of<std::remove_const_t<T>>();
        from.home->errors.fail_later(INGOT_NO_COMPONENT, "a callback takes it as a singleton, and was not called; "
                                     "add it to entity::globals, or take a lookup if it may be missing",
                                     name.text, job);
        return false;
    }

private:
    static T* find(source from) noexcept {
        // One value is not worth opening a table for.
        if constexpr (std::is_const_v<T>) return static_cast<T*>(ingot_lookup(from.view, from.term, INGOT_GLOBALS));
        else return access::make<lookup<T>>(from.home, from.view, from.term).get(entity::globals);
    }
};
template <class Param, class Form>
struct argument<Param, basic_commands<Form>> : uniform<basic_commands<Form>> {
    static constexpr bool is_commands = true;
    explicit argument(source from) noexcept
        : uniform<basic_commands<Form>>(access::make<basic_commands<Form>>(from.home, from.view->commands)) {}
};
template <class Param, class Form>
struct argument<Param, basic_world<Form>> : any_argument {
    static_assert(never<Param>,
                  "a callback that runs over entities cannot take the world, since rows must not move under it and it "
                  "may run on several threads: take commands, lookup<T> or singleton<T>; or add a system that takes "
                  "only (world&), and call each in it");
    explicit argument(source) noexcept;
    Param get(rows) const noexcept;
};
template <class Param>
struct argument<Param, delta_time> : uniform<delta_time> {
    explicit argument(source from) noexcept : uniform({from.view->dt}) {}
};
template <class Param>
struct argument<Param, worker_index> : uniform<worker_index> {
    explicit argument(source from) noexcept : uniform({from.view->worker}) {}
};
template <class Param>
struct argument<Param, row_mask> : uniform<row_mask> {
    static constexpr bool many_rows = true;
    explicit argument(source from) noexcept : uniform({from.view->mask}) {}
};

/// The index of the query's term that serves an argument, once it is clear that it can.
template <class Shape, class Argument>
constexpr std::uint32_t term_for() noexcept {
    constexpr auto wanted = request_of(tag<typename Argument::needs>{});
    static_assert((wanted.flags & ~Shape::planned.flags) == 0,
                  "the callback takes match_index: list it in the query too");
    if constexpr (wanted.terms.size() == 0) {
        return 0;
    } else {
        constexpr term last = wanted.terms[wanted.terms.size() - 1];
        constexpr std::uint32_t index = Shape::planned.find(last);
        constexpr term given = Shape::planned.terms[index];
        static_assert((last.access & ~given.access) == 0,
                      "the callback takes a component that the query does not list, or lists only as const");
        static_assert(!Argument::needs_column || given.guarantees_column(),
                      "the query matches entities that lack this component: take a pointer to it");
        return index;
    }
}

template <class T, class... Params>
constexpr bool is_among(list<Params...>) noexcept {
    return (... || std::is_same_v<bare<Params>, T>);
}

/// Whether the callback has a parameter of type T.
template <class F, class T>
constexpr bool takes = is_among<T>(typename callable<F>::parameters{});

template <class... Params>
constexpr bool has_commands(list<Params...>) noexcept {
    return (... || argument<Params>::is_commands);
}
template <class F>
constexpr bool takes_commands = has_commands(typename callable<F>::parameters{});

template <class... Filters, class... Params>
shape<typename argument<Params>::needs..., Filters...> deduce_shape(list<Params...>);

/// The query that a callback's parameters and some filters stand for.
template <class F, class... Filters>
using shape_of = decltype(deduce_shape<Filters...>(typename callable<F>::parameters{}));

} // namespace ingot::detail

#endif
