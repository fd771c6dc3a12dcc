// Which classes are bases of components, for `patch`.
//
// If Health inherits `value` from Meter, C++ gives `&Health::value` the type of `&Meter::value`. So a
// patch through a member of a component's base cannot tell which component is meant, and is refused.
#ifndef INGOT_CPP_INHERITANCE_HPP
#define INGOT_CPP_INHERITANCE_HPP

#include "component.hpp"
#include "state.hpp"

namespace ingot::detail {

/// A state has this key once it has a component that derives from `Base`. `void` stands for the bases
/// that the compiler does not tell.
template <class Base>
constexpr std::uint64_t base_key() noexcept {
    return mix(hash_text(spelling<Base>()), hash_text("ingot.base"));
}

#if defined(__GNUC__) && !defined(__clang__) && !defined(__EDG__)
template <class T>
struct direct_bases {
    using type = list<__direct_bases(T)...>;
};
#else
template <class T>
struct direct_bases {
    using type = std::conditional_t<std::is_aggregate_v<T>, bases_of<T>, list<void>>;
};
#endif

template <class T>
bool note_bases(state* home) noexcept;

template <class... Bases>
bool note_each_base([[maybe_unused]] state* home, list<Bases...>) noexcept {
    return (... && (home->find_or_add(std::integral_constant<std::uint64_t, base_key<Bases>()>::value) &&
                    note_bases<Bases>(home)));
}

/// Adds the key of each base of T, at any depth. Returns false if there is no memory.
template <class T>
bool note_bases([[maybe_unused]] state* home) noexcept {
    if constexpr (!std::is_class_v<T> || std::is_empty_v<T>) return true;
    else return note_each_base(home, typename direct_bases<T>::type{});
}

/// Whether a registered component derives from T.
template <class T>
INGOT_DETAIL_GLUE bool is_base(const state* home) noexcept {
    constexpr std::uint64_t key = base_key<T>();
    return home && home->find(key);
}

/// The Itanium and Microsoft ABIs both begin a pointer to a data member with its offset. Taking the
/// member's address in an object would need room for one, and a component may be larger than the stack.
template <class T, class Member>
std::size_t member_offset(Member T::*member) noexcept {
#if defined(_MSC_VER)
    int offset;
#else
    std::ptrdiff_t offset;
#endif
    static_assert(sizeof member >= sizeof offset);
    std::memcpy(&offset, &member, sizeof offset);
    return static_cast<std::size_t>(offset);
}

} // namespace ingot::detail

#endif
