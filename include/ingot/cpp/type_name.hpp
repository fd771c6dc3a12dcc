// A type's name without RTTI, spelled alike by GCC, Clang and MSVC, and a hash of it.
//
// All of it runs at compile time. Nothing in the C++ layer has static storage that code refers to:
// GCC makes such symbols unique to the process, and their shared object can then not be unloaded.
#ifndef INGOT_CPP_TYPE_NAME_HPP
#define INGOT_CPP_TYPE_NAME_HPP

#include <string_view>

#include "basics.hpp"

namespace ingot::detail {

// GCC leaves the function's own namespace out of the names in a signature, so no type lives in this one.
namespace compiler {

template <class T>
constexpr const char* signature() noexcept {
#if defined(_MSC_VER) && !defined(__clang__)
    return __FUNCSIG__;
#else
    return __PRETTY_FUNCTION__;
#endif
}

} // namespace compiler

/// The name in this compiler's own spelling. A known type shows where it stands in the signature.
template <class T>
constexpr std::string_view spelling() noexcept {
    constexpr std::string_view known = "double", probe = compiler::signature<double>(), text = compiler::signature<T>();
    return text.substr(probe.rfind(known), text.size() - probe.size() + known.size());
}

template <std::size_t Capacity>
struct fixed_name {
    char text[Capacity + 1] = {};
    std::size_t size = 0;

    constexpr void append(std::string_view more) noexcept {
        for (const char c : more) text[size++] = c;
    }
};

constexpr bool is_word_character(char c) noexcept {
    return c == '_' || (c >= '0' && c <= '9') || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

/// Removes `prefix` from the front of `text`, if it is there.
constexpr bool consume(std::string_view& text, std::string_view prefix) noexcept {
    if (text.substr(0, prefix.size()) != prefix) return false;
    text.remove_prefix(prefix.size());
    return true;
}

/// Drops what compilers disagree on. The result is never longer than `text`.
template <std::size_t Capacity>
constexpr fixed_name<Capacity> normalize(std::string_view text) noexcept {
    fixed_name<Capacity> name;
    while (!text.empty()) {
        const bool in_word = name.size > 0 && is_word_character(name.text[name.size - 1]);
        if (!in_word) {
            if (consume(text, "struct ") || consume(text, "class ") || consume(text, "union ") ||
                consume(text, "enum ")) {
                continue;
            }
            if (consume(text, "(anonymous namespace)") || consume(text, "`anonymous namespace'") ||
                consume(text, "`anonymous-namespace'")) {
                name.append("{anonymous}");
                continue;
            }
        }
        if (text[0] != ' ' || (in_word && text.size() > 1 && is_word_character(text[1]))) {
            name.append(text.substr(0, 1));
        }
        text.remove_prefix(1);
    }
    return name;
}

template <class T>
constexpr auto type_name() noexcept {
    return normalize<spelling<T>().size()>(spelling<T>());
}

template <class... Values>
constexpr std::uint64_t mix(std::uint64_t hash, Values... values) noexcept {
    ((hash = (hash ^ static_cast<std::uint64_t>(values)) * 0x9e3779b97f4a7c15u, hash ^= hash >> 29), ...);
    return hash;
}

constexpr std::uint64_t hash_text(std::string_view text) noexcept {
    std::uint64_t hash = mix(0, text.size());
    for (const char c : text) hash = mix(hash, static_cast<unsigned char>(c));
    return hash;
}

} // namespace ingot::detail

#endif
