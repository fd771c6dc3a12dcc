// Lists of a type's members: their types, offsets and names. A list comes from INGOT_FIELDS, from
// public x, y, z and w, from a structured binding, or from component_traits.
#ifndef INGOT_CPP_MEMBERS_HPP
#define INGOT_CPP_MEMBERS_HPP

#include <array>

#include "member_names.hpp"

/// Names all the members of a struct or class, inherited ones too. Write it after the type, in its
/// namespace or the global one; or after `friend` inside a class whose members are private.
///
///     INGOT_FIELDS(Health, points, limit);
///     template <class T> INGOT_FIELDS(Range<T>, low, high);
#define INGOT_FIELDS(Type, ...) \
    inline INGOT_DETAIL_ADDRESSES_ONLY auto ingot_fields [[maybe_unused]] (::ingot::detail::types::about<Type>, \
                                                                           const Type& ingot_object) noexcept { \
        auto ingot_members = ::ingot::detail::types::locate<Type INGOT_DETAIL_EACH( \
            INGOT_DETAIL_MEMBER_TYPE, ingot_object, __VA_ARGS__)>( \
            INGOT_DETAIL_EACH(INGOT_DETAIL_MEMBER_NAME, ~, __VA_ARGS__), \
            ingot_object INGOT_DETAIL_EACH(INGOT_DETAIL_MEMBER, ingot_object, __VA_ARGS__)); \
        constexpr std::size_t ingot_count = decltype(ingot_members)::count; \
        static_assert(::ingot::detail::types::count_names(INGOT_DETAIL_TEXT(__VA_ARGS__)) == ingot_count, \
                      "INGOT_FIELDS takes up to 256 members, and each only once"); \
        static_assert(ingot_count >= ::ingot::detail::types::least_members<Type>(), \
                      "INGOT_FIELDS leaves out a member of " #Type ": list them all, inherited ones too"); \
        return ingot_members; \
    } \
    static_assert(true)

/// Names the constants of an enum. Write it where INGOT_FIELDS would stand.
///
///     INGOT_CONSTANTS(Mode, hold, attack, flee);
#define INGOT_CONSTANTS(Type, ...) \
    inline auto ingot_constants [[maybe_unused]] (::ingot::detail::types::about<Type>) noexcept { \
        constexpr std::size_t ingot_count = 0 INGOT_DETAIL_EACH(INGOT_DETAIL_PLUS_ONE, ~, __VA_ARGS__); \
        static_assert(::ingot::detail::types::count_names(INGOT_DETAIL_TEXT(__VA_ARGS__)) == ingot_count, \
                      "INGOT_CONSTANTS takes up to 256 constants, and each only once"); \
        return std::array<ingot_constant, ingot_count>{{INGOT_DETAIL_EACH(INGOT_DETAIL_CONSTANT, Type, __VA_ARGS__)}}; \
    } \
    static_assert(true)

#define INGOT_DETAIL_TEXT(...) #__VA_ARGS__
#define INGOT_DETAIL_MEMBER(object, name) , object.name
#define INGOT_DETAIL_MEMBER_TYPE(object, name) , decltype(object.name)
#define INGOT_DETAIL_MEMBER_NAME(unused, name) #name "\0"
#define INGOT_DETAIL_PLUS_ONE(unused, name) +1
#define INGOT_DETAIL_CONSTANT(Type, name) {#name, static_cast<std::int64_t>(Type::name)},

namespace ingot::detail::types {

/// The argument by which the macros' functions are found. ingot_world brings in the global namespace.
template <class T, class = ingot_world>
struct about {};

/// The number of names in a list with commas, or 0 if one is there twice.
constexpr std::size_t count_names(std::string_view text) noexcept {
    std::uint64_t seen[256] = {};
    std::size_t count = 0;
    while (!text.empty()) {
        const std::string_view name = last_word(text);
        text.remove_suffix(name.empty() ? 1 : name.size());
        if (name.empty()) continue;
        if (count == 256) return 0;
        seen[count] = hash_text(name);
        for (std::size_t i = 0; i < count; ++i) {
            if (seen[i] == seen[count]) return 0;
        }
        ++count;
    }
    return count;
}

// A bit-field has no address, nor has a packed member under GCC, so a reference to one is to a copy.
// Such a member is detached, and in place of its offset stands whether any bit of it is set.
constexpr std::uint32_t detached_clear = 0xfffffffe, detached_set = 0xffffffff;

inline std::uint32_t offset_in(const volatile void* object, std::size_t object_size, const volatile void* member,
                               std::size_t size) noexcept {
    const std::uintptr_t offset = reinterpret_cast<std::uintptr_t>(member) - reinterpret_cast<std::uintptr_t>(object);
    if (offset < object_size) return static_cast<std::uint32_t>(offset);
    for (std::size_t i = 0; i < size; ++i) {
        if (static_cast<const volatile unsigned char*>(member)[i] != 0) return detached_set;
    }
    return detached_clear;
}

template <class... Members>
struct member_list {
    static constexpr std::size_t count = sizeof...(Members);
    static constexpr bool has_reference = (... || std::is_reference_v<Members>);
    using types = list<Members...>;

    /// The names, each with a final zero, or NULL.
    const char* names;
    std::uint32_t offsets[count + 1];
};

/// 0 for a reference, whose target may be incomplete.
template <class Member>
constexpr std::size_t size_in_place = sizeof(Member);
template <class Target>
constexpr std::size_t size_in_place<Target&> = 0;
template <class Target>
constexpr std::size_t size_in_place<Target&&> = 0;

template <class T, class... Members>
INGOT_DETAIL_ADDRESSES_ONLY member_list<std::remove_cv_t<Members>...>
locate(const char* names, [[maybe_unused]] const T& object,
       const std::remove_reference_t<Members>&... members) noexcept {
    [[maybe_unused]] const void* const whole = __builtin_addressof(object);
    return {names, {offset_in(whole, sizeof(T), __builtin_addressof(members), size_in_place<Members>)...}};
}

template <class T> using listed_members = decltype(ingot_fields(about<T>{}, std::declval<const T&>()));
template <class T> using listed_constants = decltype(ingot_constants(about<T>{}));
template <class T>
using listed_without_friend = decltype(std::declval<T&>().ingot_fields(about<T>{}, std::declval<T&>()));

/// How many members a complete list has at least. An anonymous union counts as one, and a class as none.
template <class T>
constexpr std::size_t least_members() noexcept;

template <class Base>
constexpr std::size_t inherited_members() noexcept {
    if constexpr (is_valid<listed_members, Base>) return listed_members<Base>::count;
    else if constexpr (std::is_empty_v<Base>) return 0;
    else return least_members<Base>() > 0 ? least_members<Base>() : 1;
}

template <class... Bases>
constexpr std::size_t inherited_members(list<Bases...>) noexcept {
    return (std::size_t{0} + ... + inherited_members<Bases>());
}

template <class T>
constexpr std::size_t least_members() noexcept {
    if constexpr (!is_struct_aggregate<T>) return 0;
    else return aggregate<T>::own_members + inherited_members(typename aggregate<T>::bases{});
}

/// Whether a list that has least_members is sure to have them all, so that the rest is padding.
template <class T>
constexpr bool is_countable() noexcept;

template <class... Bases>
constexpr bool are_countable(list<Bases...>) noexcept {
    return (... && (std::is_empty_v<Bases> || is_countable<Bases>()));
}

template <class T>
constexpr bool is_countable() noexcept {
    if constexpr (!is_struct_aggregate<T>) return false;
    else return aggregate<T>::counted && !aggregate<T>::has_unnamed && are_countable(typename aggregate<T>::bases{});
}

// Each source of a list has `of`, which locates the members in an object, and `complete`, which says that
// the bytes between them are known to be padding.

template <class T>
struct from_macro {
    static constexpr bool complete = is_countable<T>();
    static auto of(const T& object) noexcept { return ingot_fields(about<T>{}, object); }
};

template <class Pointer>
struct pointee;
template <class Owner, class Member>
struct pointee<Member Owner::*> {
    using type = Member;
};

template <class T, auto... Members>
INGOT_DETAIL_ADDRESSES_ONLY auto locate_pointers(const T& object, fields<Members...>) noexcept {
    return locate<T, typename pointee<decltype(Members)>::type...>(nullptr, object, object.*Members...);
}

template <auto... A, auto... B>
constexpr fields<A..., B...> join(fields<A...>, fields<B...>) noexcept {
    return {};
}

template <class T>
struct from_traits {
    static constexpr bool complete = is_countable<T>();
    static auto of(const T& object) noexcept {
        return locate_pointers(object,
                               join(fields_trait<T, entity_fields_member>(), fields_trait<T, data_fields_member>()));
    }
};

// The vectors of graphics libraries have constructors and anonymous unions, but public coordinates.
#define INGOT_DETAIL_AXIS(index, name) \
    template <class T, class = std::enable_if_t<std::is_member_object_pointer_v<decltype(&T::name)> && \
                                                std::is_arithmetic_v<decltype(T::name)>>> \
    static auto at(const T& object, std::index_sequence<index>) noexcept { \
        return locate<T, decltype(T::name)>(nullptr, object, object.name); \
    }
struct lower_case_axes {
    static constexpr const char* names = "x\0y\0z\0w";
    INGOT_DETAIL_AXIS(0, x) INGOT_DETAIL_AXIS(1, y) INGOT_DETAIL_AXIS(2, z) INGOT_DETAIL_AXIS(3, w)
};
struct upper_case_axes {
    static constexpr const char* names = "X\0Y\0Z\0W";
    INGOT_DETAIL_AXIS(0, X) INGOT_DETAIL_AXIS(1, Y) INGOT_DETAIL_AXIS(2, Z) INGOT_DETAIL_AXIS(3, W)
};

template <class T, class Axes, class... Found>
struct from_axes {
    static constexpr std::size_t size = (std::size_t{0} + ... + sizeof(Found));
    static constexpr bool packed = (... || (alignof(Found) > alignof(T)));
    static constexpr bool complete = true;
    static member_list<Found...> of(const T& object) noexcept { return at(object, indices<sizeof...(Found)>{}); }

    template <std::size_t... Index>
    static member_list<Found...> at(const T& object, std::index_sequence<Index...>) noexcept {
        return {Axes::names, {Axes::at(object, std::index_sequence<Index>{}).offsets[0]...}};
    }

    template <class U>
    using next = decltype(Axes::at(std::declval<const U&>(), std::index_sequence<sizeof...(Found)>{}));
    template <class Next>
    static auto with(member_list<Next>) noexcept { return from_axes<T, Axes, Found..., Next>::extended(); }

    /// This source with all the further coordinates that T has.
    static auto extended() noexcept {
        if constexpr (is_valid<next, T>) return with(next<T>{});
        else return from_axes{};
    }
};

template <class T, class Axes>
using axes_of = decltype(from_axes<T, Axes>::extended());

/// Whether the coordinates are all that T holds. glm pads its aligned vectors of three.
template <class T, class Axes>
constexpr bool fills() noexcept {
    constexpr std::size_t size = axes_of<T, Axes>::size;
    // GCC would give a copy for each member of a packed struct.
    if constexpr (size == 0 || axes_of<T, Axes>::packed) return false;
    else if constexpr (size == sizeof(T)) return true;
    else return comes_from<T>("glm::vec");
}

template <class T>
struct from_binding {
    struct locator {
        const T& object;
        template <class... Members>
        INGOT_DETAIL_ADDRESSES_ONLY auto operator()(const Members&... members) const noexcept {
            return locate<T, Members...>(nullptr, object, members...);
        }
    };

    static constexpr bool complete = true;
    static auto of(const T& object) noexcept {
        auto members = arity<aggregate<T>::own_members>::bind(object, locator{object});
        members.names = bound_names<T>();
        return members;
    }
};

/// For std::pair and std::tuple.
template <class T, class... Members>
struct from_tuple {
    static constexpr bool complete = true;
    static auto of(const T& object) noexcept { return at(object, indices<sizeof...(Members)>{}); }

    template <std::size_t... Index>
    static auto at(const T& object, std::index_sequence<Index...>) noexcept {
        using std::get;
        constexpr const char* names = comes_from<T>("std::pair") ? "first\0second" : nullptr;
        return locate<T, Members...>(names, object, get<Index>(object)...);
    }
};

template <class Source, class T>
using members_from = decltype(Source::of(std::declval<const T&>()));

} // namespace ingot::detail::types

#endif
