// Tells apart types that have one name: those of two anonymous namespaces or functions, and those that
// differ only in what a name leaves out.
//
// A name must be the same on every machine, so it cannot hold the difference. A number, the identity,
// does. Each world keeps the identity of the first type to use a name, and refuses any other.
#ifndef INGOT_CPP_IDENTITY_HPP
#define INGOT_CPP_IDENTITY_HPP

#include <atomic>

#include "field_list.hpp"

namespace ingot::detail::types {

// A module that is built again, or twice, from one source has the same types in its anonymous namespaces.
#ifdef __BASE_FILE__
constexpr std::uint64_t this_source_file = hash_text(__BASE_FILE__);
#else
constexpr std::uint64_t this_source_file = 0;
#endif

/// As much of the identity as the compiler knows.
template <class T>
constexpr std::uint64_t origin_of() noexcept {
    constexpr name_writer name = name_facts<T>();
    if constexpr (name.in_anonymous_namespace) return mix(name.omitted, this_source_file);
    else return name.omitted + name.in_function;
}

/// Whether one module may have another type of this name and origin. Clang's spelling of a type does not
/// show whether it is inside a function.
template <class T>
constexpr bool may_have_namesake() noexcept {
#ifdef __clang__
    return true;
#else
    return name_facts<T>().in_anonymous_namespace || name_facts<T>().in_function;
#endif
}

/// Counts a module's types of one name and origin.
template <std::uint64_t Name>
struct INGOT_DETAIL_PER_MODULE namesakes {
    static inline std::atomic<std::uint32_t> count{0};
};

template <class T>
struct INGOT_DETAIL_PER_MODULE rank {
    /// How many of this module's types of that name and origin were used before T.
    INGOT_DETAIL_GLUE static std::uint32_t get() noexcept {
        const std::uint32_t known = from_one.load(std::memory_order_relaxed);
        return (known ? known : take()) - 1;
    }

private:
    INGOT_DETAIL_OUT_OF_LINE static std::uint32_t take() noexcept {
        static const std::uint32_t taken = ++namesakes<mix(hash_text(type_name<T>().text), origin_of<T>())>::count;
        from_one.store(taken, std::memory_order_relaxed);
        return taken;
    }

    static inline std::atomic<std::uint32_t> from_one{0};
};

template <class T>
std::uint64_t identity_of() noexcept {
    constexpr std::uint64_t origin = origin_of<T>();
    if constexpr (may_have_namesake<T>()) return origin + (std::uint64_t{rank<T>::get()} << 32);
    else return origin;
}

/// The world keeps an identity as the one constant of an enum. That enum's name is all that the message
/// of a mismatch can show, so it gives the cure.
struct claim_title {
    explicit claim_title(const char* name) noexcept {
        std::snprintf(text, sizeof text, "%.100s#%016llx (two types have one name: give one a component_traits::name)",
                      name, static_cast<unsigned long long>(hash_text(name)));
    }
    char text[192];
};

/// Fails with INGOT_MISMATCH if another identity has claimed the name.
INGOT_DETAIL_OUT_OF_LINE inline void claim(registry& types, const char* name, std::uint64_t identity) noexcept {
    const claim_title title(name);
    const ingot_constant owner{"identity", static_cast<std::int64_t>(identity)};
    auto desc = descriptor<ingot_type_desc>();
    desc.name = title.text;
    desc.size = sizeof owner.value;
    desc.element = INGOT_FIELD_I64;
    desc.constants = &owner;
    desc.constant_count = 1;
    types.add_named_type(desc);
}

INGOT_DETAIL_OUT_OF_LINE inline bool is_claimed_by_another(const ingot_world* world, const char* name,
                                                           std::uint64_t identity) noexcept {
    const ingot_type type = ingot_type_find(world, claim_title(name).text);
    auto desc = descriptor<ingot_type_desc>();
    return type != 0 && ingot_type_info(world, type, &desc) == INGOT_OK && desc.constant_count == 1 &&
           desc.constants->value != static_cast<std::int64_t>(identity);
}

} // namespace ingot::detail::types

#endif
