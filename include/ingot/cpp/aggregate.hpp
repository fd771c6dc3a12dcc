// What an aggregate is made of, found by trying which lists of initialisers it takes.
//
// A structured binding gives the members, but one that is wrong is a hard error. So the probes here
// first count the elements, and look for all that a binding refuses: members in both a base and the
// derived struct, anonymous unions, and a specialisation of std::tuple_size.
#ifndef INGOT_CPP_AGGREGATE_HPP
#define INGOT_CPP_AGGREGATE_HPP

#include "preprocessor.hpp"
#include "traits.hpp"
#include "type_name.hpp"

// Marks what takes the addresses of members in bytes that are no object, and may be packed.
#if defined(__GNUC__) || defined(__clang__)
#define INGOT_DETAIL_ADDRESSES_ONLY __attribute__((no_sanitize("alignment", "vptr")))
#else
#define INGOT_DETAIL_ADDRESSES_ONLY
#endif

#if defined(__clang__)
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wmissing-braces"
#pragma clang diagnostic ignored "-Wmissing-field-initializers"
#pragma clang diagnostic ignored "-Wundefined-internal"
#elif defined(__GNUC__)
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wnon-template-friend"
#endif

namespace ingot::detail::types {

/// Initialises any element but an array, into which it elides the braces. The qualifiers let a member's
/// own converting constructor win, where the two would be ambiguous.
struct anything {
    template <class U> operator U() const&&;
    template <class U> operator U&() const&;
};

/// For repeating `anything` once for each index.
template <std::size_t Index>
using anything_at = std::enable_if_t<Index + 1 != 0, anything>;

/// Initialises just the elements for which `Test::of<U>` holds. Its other conversion is private, since a
/// missing or deleted one would elide the braces round a nested struct.
template <class Test>
class only {
    template <class U, std::enable_if_t<!Test::template of<U>, long> = 0> operator U() const&&;

public:
    template <class U, std::enable_if_t<Test::template of<U>, int> = 0> operator U() const&&;
};

struct no_type {
    template <class U> static constexpr bool of = false;
};

/// For each number N of members: `T{{}, ... N times, More{}...}`, and a structured binding.
template <std::size_t N>
struct arity;
/// The time to compile this header grows with its square.
constexpr std::size_t most_members = 100;

template <>
struct arity<0> {
    template <class T, class... More>
    static auto initialise(More... more) -> decltype(T{static_cast<More&&>(more)...});
};

#define INGOT_DETAIL_ARITY(tens, units) \
    template <> \
    struct arity<10 * tens + units> { \
        template <class T, class... More> \
        static auto initialise(More... more) \
            -> decltype(T{INGOT_DETAIL_COUNT(BRACES, tens, units), static_cast<More&&>(more)...}); \
        template <class T, class Visit> \
        INGOT_DETAIL_ADDRESSES_ONLY static constexpr auto bind(const T& value, Visit visit) noexcept { \
            const auto& [INGOT_DETAIL_COUNT(NAMES, tens, units)] = value; \
            return visit(INGOT_DETAIL_COUNT(NAMES, tens, units)); \
        } \
    };
#define INGOT_DETAIL_ARITIES(tens) \
    INGOT_DETAIL_ARITY(tens, 1) INGOT_DETAIL_ARITY(tens, 2) INGOT_DETAIL_ARITY(tens, 3) INGOT_DETAIL_ARITY(tens, 4) \
    INGOT_DETAIL_ARITY(tens, 5) INGOT_DETAIL_ARITY(tens, 6) INGOT_DETAIL_ARITY(tens, 7) INGOT_DETAIL_ARITY(tens, 8) \
    INGOT_DETAIL_ARITY(tens, 9) INGOT_DETAIL_ARITY(tens, 10)

INGOT_DETAIL_ARITIES(0) INGOT_DETAIL_ARITIES(1) INGOT_DETAIL_ARITIES(2) INGOT_DETAIL_ARITIES(3) INGOT_DETAIL_ARITIES(4)
INGOT_DETAIL_ARITIES(5) INGOT_DETAIL_ARITIES(6) INGOT_DETAIL_ARITIES(7) INGOT_DETAIL_ARITIES(8) INGOT_DETAIL_ARITIES(9)

// The first way to count gives each element `{}`. An array of any length is then one element, but every
// element needs a default.

template <class T, std::size_t N, class... More>
constexpr auto takes_braces(int) noexcept -> decltype((void)arity<N>::template initialise<T>(More{}...), true) {
    return true;
}
template <class T, std::size_t N, class... More>
constexpr bool takes_braces(...) noexcept {
    return false;
}

constexpr std::size_t uncounted = ~std::size_t{0};

template <class T, std::size_t N = 0>
constexpr std::size_t count_braces() noexcept {
    if constexpr (N < most_members && takes_braces<T, N + (N < most_members)>(0)) return count_braces<T, N + 1>();
    else return takes_braces<T, N>(0) && !takes_braces<T, N, anything>(0) ? N : uncounted;
}

// The second way gives each element `anything`, and so one to each item of an array. The number of
// initialisers before an element is its position.

template <std::size_t N>
using indices = std::make_index_sequence<N>;

template <class T, class... Middle, std::size_t... Before, std::size_t... After>
constexpr auto takes_flat(std::index_sequence<Before...>, std::index_sequence<After...>) noexcept
    -> decltype((void)T{anything_at<Before>{}..., Middle{}..., anything_at<After>{}...}, true) {
    return true;
}
template <class T, class... Middle>
constexpr bool takes_flat(...) noexcept {
    return false;
}

template <class T, std::size_t... Before, std::size_t... Inside, std::size_t... After>
constexpr auto takes_group(std::index_sequence<Before...>, std::index_sequence<Inside...>,
                           std::index_sequence<After...>) noexcept
    -> decltype((void)T{anything_at<Before>{}..., {anything_at<Inside>{}...}, anything_at<After>{}...},
                true) {
    return true;
}
template <class T>
constexpr bool takes_group(...) noexcept {
    return false;
}

constexpr std::size_t most_positions = 400;

template <class T, std::size_t N = 0>
constexpr std::size_t count_positions() noexcept {
    if constexpr (N > most_positions) {
        return uncounted;
    } else if constexpr (takes_flat<T>(indices<N>{}, indices<0>{}) && !takes_flat<T>(indices<N + 1>{}, indices<0>{})) {
        // A class whose constructor takes anything by value makes `anything` ambiguous, and may still follow.
        return takes_group<T>(indices<N>{}, indices<0>{}, indices<0>{}) ? uncounted : N;
    } else {
        return count_positions<T, N + 1>();
    }
}

/// How many of the `Left` positions from `At` on belong to the element there. Braces round just that
/// many leave room for the others, and for no more.
template <class T, std::size_t At, std::size_t Left, std::size_t Width = 1>
constexpr std::size_t width_at() noexcept {
    if constexpr (Width > Left) return 1;
    else if constexpr (takes_group<T>(indices<At>{}, indices<Width>{}, indices<Left - Width>{}) &&
                       !takes_group<T>(indices<At>{}, indices<Width>{}, indices<Left - Width + 1>{})) return Width;
    else return width_at<T, At, Left, Width + 1>();
}

template <class T, std::size_t Positions, std::size_t At = 0, std::size_t... Found>
constexpr auto element_positions() noexcept {
    if constexpr (Positions == uncounted || At == Positions) return std::index_sequence<Found...>{};
    else return element_positions<T, Positions, At + width_at<T, At, Positions - At>(), Found..., At>();
}

/// An aggregate's elements: its direct bases, then its own members.
template <class T, std::size_t Braces = count_braces<T>()>
struct elements {
    static constexpr bool counted = true;
    using positions = indices<Braces>;
    template <std::size_t At, class Probe>
    static constexpr bool takes = takes_braces<T, At, Probe>(0);
};

template <class T>
struct elements<T, uncounted> {
    static constexpr std::size_t flat = count_positions<T>();
    static constexpr bool counted = flat != uncounted;
    using positions = decltype(element_positions<T, flat>());
    template <std::size_t At, class Probe>
    static constexpr bool takes = takes_flat<T, Probe>(indices<At>{}, indices<flat - At - 1>{});
};

/// Whether the element at a position passes a test. One that is made from any value, as std::any is, passes none.
template <class T, std::size_t At, class Test>
constexpr bool passes() noexcept {
    if constexpr (elements<T>::template takes<At, only<Test>>) return !elements<T>::template takes<At, only<no_type>>;
    else return false;
}

template <class T, class Test, std::size_t... At>
constexpr std::size_t count_passing(std::index_sequence<At...>) noexcept {
    return (std::size_t{0} + ... + passes<T, At, Test>());
}

/// How many of an aggregate's elements pass a test. An array counts as its first item.
template <class T, class Test>
constexpr std::size_t elements_passing = count_passing<T, Test>(typename elements<T>::positions{});

// A conversion cannot return the type that it was asked for. It instantiates found_base instead, which
// defines the function that base_slot has declared, and that function's type tells.

template <class T, std::size_t At>
struct base_slot {
    friend auto base_in(base_slot);
};

template <class T, std::size_t At, class Base>
struct found_base : std::true_type {
    friend auto base_in(base_slot<T, At>) { return static_cast<Base*>(nullptr); }
};

/// Tests for the base that follows `Earlier`. A member may have the type of one of those.
template <class T, class... Earlier>
struct next_base {
    template <class U>
    static constexpr bool of =
        std::conjunction_v<std::is_class<U>, std::negation<std::is_const<U>>, std::negation<std::is_same<U, T>>,
                           std::is_base_of<U, T>, std::negation<std::is_base_of<U, Earlier>>...,
                           found_base<T, sizeof...(Earlier), U>>;
};

template <class T, class... Found>
constexpr auto find_bases() noexcept {
    constexpr std::size_t at = sizeof...(Found);
    if constexpr (at == elements<T>::positions::size()) {
        return list<Found...>{};
    } else if constexpr (sizeof(base_slot<T, at>) > 0 && passes<T, at, next_base<T, Found...>>()) {
        return find_bases<T, Found..., std::remove_pointer_t<decltype(base_in(base_slot<T, at>{}))>>();
    } else {
        return list<Found...>{};
    }
}

/// Tests for an anonymous union or struct. GCC spells a named member's unnamed type alike, so that passes too.
struct unnamed_type {
    template <class U>
    static constexpr bool test() noexcept {
        if constexpr (std::is_class_v<U> || std::is_union_v<U>) {
            constexpr std::string_view head = without_arguments(spelling<U>());
            return head.empty() || !is_word_character(head.back());
        } else {
            return false;
        }
    }
    template <class U> static constexpr bool of = test<U>();
};

template <class T> using tuple_size_of = decltype(std::tuple_size<T>::value);

template <class T>
constexpr bool is_struct_aggregate = std::is_class_v<T> && std::is_aggregate_v<T>;

template <class T, class Bases = decltype(find_bases<T>())>
struct aggregate;

template <class T, class... Bases>
struct aggregate<T, list<Bases...>> {
    using bases = list<Bases...>;
    static constexpr bool counted = elements<T>::counted;
    static constexpr std::size_t own_members = elements<T>::positions::size() - sizeof...(Bases);
    static constexpr bool has_unnamed = elements_passing<T, unnamed_type> > 0;
    static constexpr bool only_bases = counted && own_members == 0;
    static constexpr bool takes_binding = own_members > 0 && own_members <= most_members &&
                                          (... && std::is_empty_v<Bases>) && !has_unnamed &&
                                          !is_valid<tuple_size_of, T>;
};

} // namespace ingot::detail::types

#if defined(__clang__)
#pragma clang diagnostic pop
#elif defined(__GNUC__)
#pragma GCC diagnostic pop
#endif

#endif
