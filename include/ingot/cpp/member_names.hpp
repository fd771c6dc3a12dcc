// The names of an aggregate's members, which C++20 can find and C++17 cannot.
#ifndef INGOT_CPP_MEMBER_NAMES_HPP
#define INGOT_CPP_MEMBER_NAMES_HPP

#include "aggregate.hpp"

#ifdef __clang__
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wundefined-var-template"
#pragma clang diagnostic ignored "-Wundefined-internal"
#endif

namespace ingot::detail::types {

template <class T>
struct holder {
    T value;
};
/// No code refers to this. A constant expression may take its members' addresses, but not read them.
template <class T>
extern const holder<T> declared;

/// Clang before 18 takes a pointer to a member of an object as a template's argument only inside a struct.
template <class Member>
struct pointer {
    const Member* to;
};

template <std::size_t>
struct passed_over {
    template <class Member>
    constexpr passed_over(const Member&) noexcept {}
};

template <class Before>
struct point_at;
template <std::size_t... Before>
struct point_at<std::index_sequence<Before...>> {
    template <class Member, class... After>
    constexpr pointer<Member> operator()(passed_over<Before>..., const Member& member, const After&...) const noexcept {
        return {__builtin_addressof(member)};
    }
};

template <class T, std::size_t Index>
constexpr auto pointer_to_member() noexcept {
    return arity<aggregate<T>::own_members>::bind(declared<T>.value, point_at<indices<Index>>{});
}

/// Well-formed unless a member is a bit-field or a reference, since passing those reads the object.
template <class T>
using all_have_addresses = std::enable_if_t<((void)pointer_to_member<T, 0>(), true)>;

/// Whether a structured binding gives an aggregate's members, each where it lies. It does not for a
/// reference, which shows as a member without an address in a struct that cannot be assigned.
template <class T>
constexpr bool is_bindable() noexcept {
    if constexpr (!aggregate<T>::takes_binding) return false;
    else return std::is_move_assignable_v<T> || is_valid<all_have_addresses, T>;
}

#if (defined(_MSVC_LANG) ? _MSVC_LANG : __cplusplus) >= 202002L

/// The last identifier in a value's spelling, which for a pointer to a member is that member's name.
template <auto Pointer>
constexpr std::string_view member_name() noexcept {
    std::string_view text =
        argument_in(compiler::value_signature<Pointer>(), compiler::value_signature<true>(), "true");
    text = text.substr(0, text.find_last_not_of(")} ") + 1);
    return text.substr(text.find_last_of(".:>") + 1);
}

template <class T, std::size_t... Index>
constexpr auto join_names(std::index_sequence<Index...>) noexcept {
    constexpr std::string_view each[] = {member_name<pointer_to_member<T, Index>()>()...};
    fixed_name<(... + (each[Index].size() + 1))> names;
    for (const std::string_view name : each) {
        names.append(name);
        ++names.size;
    }
    return names;
}

/// The names of an aggregate's members, or NULL if one has no constant address, as a bit-field has not.
template <class T>
INGOT_DETAIL_PER_MODULE const char* bound_names() noexcept {
    if constexpr (is_valid<all_have_addresses, T>) {
        static constexpr auto names = join_names<T>(indices<aggregate<T>::own_members>{});
        return names.text;
    } else {
        return nullptr;
    }
}

#else

template <class T>
const char* bound_names() noexcept {
    return nullptr;
}

#endif

} // namespace ingot::detail::types

#ifdef __clang__
#pragma clang diagnostic pop
#endif

#endif
