// What a compiler can tell of a class whose members are unknown: which bits hold its value, and whether
// there may be a pointer or a union among them.
//
// GCC and MSVC have a built-in that clears padding. Clang has none, but leaves padding undefined in a
// constant __builtin_bit_cast. No compiler allows such a cast for a type with a pointer or a union.
#ifndef INGOT_CPP_PADDING_HPP
#define INGOT_CPP_PADDING_HPP

#include "traits.hpp"

#if defined(__clang__)
#if __has_builtin(__builtin_bit_cast)
#define INGOT_DETAIL_HAS_BIT_CAST
#endif
#elif defined(__GNUC__) && __GNUC__ >= 11
#define INGOT_DETAIL_HAS_BIT_CAST
#define INGOT_DETAIL_CLEAR_PADDING __builtin_clear_padding
#elif defined(_MSC_VER) && _MSC_VER >= 1928
#define INGOT_DETAIL_HAS_BIT_CAST
#define INGOT_DETAIL_CLEAR_PADDING __builtin_zero_non_value_bits
#endif

namespace ingot::detail::types {

/// The size of the largest value that registration puts on the stack.
constexpr std::size_t largest_on_stack = 4096;

template <class T>
struct alignas(T) bytes_of {
    unsigned char at[sizeof(T)];
};

template <class T>
constexpr bool has_no_padding = std::has_unique_object_representations_v<T>;

/// Whether the tests below may cast bytes to T.
template <class T>
constexpr bool can_cast() noexcept {
#ifdef INGOT_DETAIL_HAS_BIT_CAST
    return sizeof(T) <= largest_on_stack && std::is_trivially_copyable_v<T> && std::is_move_constructible_v<T>;
#else
    return false;
#endif
}

#ifdef INGOT_DETAIL_HAS_BIT_CAST
template <class T>
using constant_cast = std::enable_if_t<((void)__builtin_bit_cast(T, bytes_of<T>{}), true)>;

/// Zeros where the compiler evaluates it, and ones where the program does.
template <class T>
constexpr bytes_of<T> zeros_if_constant() noexcept {
    bytes_of<T> bytes{};
    for (unsigned char& byte : bytes.at) byte = !__builtin_is_constant_evaluated();
    return bytes;
}
#endif

/// True if T is proved to hold only numbers: no pointer, reference or union.
template <class T>
INGOT_DETAIL_PER_MODULE bool holds_only_numbers() noexcept {
    if constexpr (has_no_padding<T> && alignof(T) < alignof(void*)) return true;
#ifdef INGOT_DETAIL_HAS_BIT_CAST
    else if constexpr (can_cast<T>()) {
        // Only a static's initialiser can be constant when its type is not literal.
        static const T cast = __builtin_bit_cast(T, zeros_if_constant<T>());
        for (const volatile unsigned char& byte : reinterpret_cast<const volatile bytes_of<T>&>(cast).at) {
            if (byte != 0) return false;
        }
        return true;
    }
#endif
    else return false;
}

#if defined(INGOT_DETAIL_CLEAR_PADDING)

/// Whether find_value_bits sees into bit-fields.
constexpr bool has_partial_bytes = true;

template <class T>
constexpr bool knows_padding() noexcept {
    return sizeof(T) <= largest_on_stack && !std::is_polymorphic_v<T>;
}

/// Sets the bits that hold T's value, and clears the others.
template <class T>
void find_value_bits(bytes_of<T>& bits) noexcept {
    // GCC takes a type that is not trivially copyable only as a variable.
    union raw_value {
        raw_value() noexcept {}
        ~raw_value() {}
        T value;
    } probe;
    auto* bytes = reinterpret_cast<unsigned char*>(&probe);
    for (std::size_t i = 0; i < sizeof(T); ++i) bytes[i] = 0xff;
    INGOT_DETAIL_CLEAR_PADDING(&probe);
    for (std::size_t i = 0; i < sizeof(T); ++i) bits.at[i] = bytes[i];
}

#elif defined(INGOT_DETAIL_HAS_BIT_CAST)

constexpr bool has_partial_bytes = false;

template <class T>
constexpr bool knows_padding() noexcept {
    if constexpr (can_cast<T>()) return is_valid<constant_cast, T>;
    else return false;
}

template <class T>
struct defined_bytes {
    T value;
    bytes_of<T> bits;

    constexpr defined_bytes() noexcept : value(__builtin_bit_cast(T, bytes_of<T>{})), bits{} {
        const auto bytes = __builtin_bit_cast(bytes_of<T>, value);
        for (std::size_t i = 0; i < sizeof(T); ++i) bits.at[i] = __builtin_constant_p(+bytes.at[i]) ? 0xff : 0;
    }
};

template <class T>
INGOT_DETAIL_PER_MODULE void find_value_bits(bytes_of<T>& bits) noexcept {
    [[clang::require_constant_initialization]] static const defined_bytes<T> defined;
    bits = defined.bits;
}

#else

constexpr bool has_partial_bytes = false;

template <class T>
using constant_cast = std::enable_if_t<never<T>>;

template <class T>
constexpr bool knows_padding() noexcept {
    return false;
}

template <class T>
void find_value_bits(bytes_of<T>& bits) noexcept;

#endif

} // namespace ingot::detail::types

#endif
