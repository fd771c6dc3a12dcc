// A type's name without RTTI, the same under GCC, Clang and MSVC, and a hash of it.
//
// Compilers differ in how they print a template's arguments, and leave out the defaults, so only the
// template's own name is taken from the compiler. All of this runs at compile time.
#ifndef INGOT_CPP_TYPE_NAME_HPP
#define INGOT_CPP_TYPE_NAME_HPP

#include <string_view>

#include "basics.hpp"

#if defined(_MSC_VER) && !defined(__clang__)
#define INGOT_DETAIL_SIGNATURE __FUNCSIG__
#else
#define INGOT_DETAIL_SIGNATURE __PRETTY_FUNCTION__
#endif

namespace ingot::detail {

// GCC leaves the function's own namespace out of the names in a signature, so no type lives in this one.
namespace compiler {

template <class T>
constexpr const char* signature() noexcept {
    return INGOT_DETAIL_SIGNATURE;
}

template <auto Value>
constexpr const char* value_signature() noexcept {
    return INGOT_DETAIL_SIGNATURE;
}

template <template <class...> class Template>
constexpr const char* template_signature() noexcept {
    return INGOT_DETAIL_SIGNATURE;
}

} // namespace compiler

/// Cuts from a signature what stands where `known` does in `probe`.
constexpr std::string_view argument_in(std::string_view text, std::string_view probe, std::string_view known) noexcept {
    return text.substr(probe.rfind(known), text.size() - probe.size() + known.size());
}

/// The name in this compiler's own spelling.
template <class T>
constexpr std::string_view spelling() noexcept {
    return argument_in(compiler::signature<T>(), compiler::signature<double>(), "double");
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

template <std::size_t Capacity>
struct fixed_name {
    char text[Capacity + 1] = {};
    std::size_t size = 0;

    constexpr void append(std::string_view more) noexcept {
        for (const char c : more) text[size++] = c;
    }
};

constexpr bool is_digit(char c) noexcept { return c >= '0' && c <= '9'; }
constexpr bool is_word_character(char c) noexcept {
    return c == '_' || is_digit(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

/// Removes `prefix` from the front of `text`, if it is there.
constexpr bool consume(std::string_view& text, std::string_view prefix) noexcept {
    if (text.substr(0, prefix.size()) != prefix) return false;
    text.remove_prefix(prefix.size());
    return true;
}

/// The identifier or number that ends `text`.
constexpr std::string_view last_word(std::string_view text) noexcept {
    std::size_t begin = text.size();
    while (begin > 0 && is_word_character(text[begin - 1])) --begin;
    return text.substr(begin);
}

/// `Outer<A>::Inner` for `Outer<A>::Inner<B>`. Any other name stays whole.
constexpr std::string_view without_arguments(std::string_view text) noexcept {
    while (text.back() == ' ') text.remove_suffix(1);
    int depth = 0;
    for (std::size_t end = text.size(); end > 0 && text.back() == '>'; --end) {
        depth += (text[end - 1] == '>') - (text[end - 1] == '<');
        if (depth == 0) return text.substr(0, end - 1);
    }
    return text;
}

/// The spelling of the template that T comes from.
template <class T>
struct template_of {
    static constexpr std::string_view spelled() noexcept { return without_arguments(spelling<T>()); }
};

#ifdef __clang__
// Clang prints a type by its preferred name, where libc++ gives one: `std::string`.
template <template <class...> class C, class... Ts>
struct template_of<C<Ts...>> {
    static constexpr std::string_view spelled() noexcept {
        if (spelling<C<Ts...>>().back() == '>') return without_arguments(spelling<C<Ts...>>());
        return argument_in(compiler::template_signature<C>(), compiler::template_signature<list>(),
                           "ingot::detail::list");
    }
};
#endif

/// Writes a name, as far as it fits, and notes what else the compiler's spelling told.
struct name_writer {
    char* text = nullptr;
    std::size_t capacity = 0, size = 0;
    /// A hash of what the name leaves out, although it tells types apart.
    std::uint64_t omitted = 0;
    /// False where compilers, or two files, may spell the type in different ways.
    bool portable = true;
    bool in_function = false, in_anonymous_namespace = false;

    constexpr void put(std::string_view more) noexcept {
        for (const char c : more) {
            if (size < capacity) text[size] = c;
            ++size;
        }
    }
    constexpr void omit(std::string_view more) noexcept { omitted = mix(omitted, size, hash_text(more)); }

    template <class Integer>
    constexpr void put_number(Integer value) noexcept {
        const int digit = static_cast<int>(value % 10);
        if (value / 10 != 0) put_number(value / 10);
        else if (digit < 0) put("-");
        put({&"0123456789"[digit < 0 ? -digit : digit], 1});
    }

    /// Writes a class, enum or template that has no arguments, from a compiler's spelling.
    constexpr void put_qualified(std::string_view rest) noexcept {
        (void)(consume(rest, "struct ") || consume(rest, "class ") || consume(rest, "union ") ||
               consume(rest, "enum "));
        while (!rest.empty() && rest.back() == ' ') rest.remove_suffix(1);
        if (last_word(rest).empty()) portable = false;
        else omit_function(rest);
        for (std::size_t end = 0; (end = rest.find("::")) != rest.npos; rest.remove_prefix(end + 2)) {
            put_scope(rest.substr(0, end));
        }
        put(rest);
    }

private:
    static constexpr bool is_anonymous(std::string_view scope) noexcept {
        return scope == "{anonymous}" || scope == "(anonymous namespace)" || scope == "`anonymous namespace'" ||
               scope == "`anonymous-namespace'";
    }

    /// Clang names a type inside a function without that function, and so then must the others.
    constexpr void omit_function(std::string_view& name) noexcept {
        std::size_t begin = 0, after_function = 0;
        int depth = 0;
        for (std::size_t at = 0; at + 1 < name.size(); ++at) {
            depth += (name[at] == '(') - (name[at] == ')');
            if (depth != 0 || name[at] != ':' || name[at + 1] != ':') continue;
            const std::string_view scope = name.substr(begin, at - begin);
            begin = at + 2;
            if (!is_anonymous(scope) && scope.find_first_of(")'") != scope.npos) after_function = begin;
        }
        if (after_function == 0) return;
        in_function = true;
        name.remove_prefix(after_function);
    }

    // GCC prints inline namespaces and Clang does not, and neither tells which are inline. So every
    // compiler drops the namespaces that are named as inline ones are: `__cxx11`, `_V2`, `v1`.
    constexpr void put_scope(std::string_view scope) noexcept {
        if (scope.substr(0, 2) == "__" || scope.substr(0, 2) == "_V") return;
        if (scope.size() > 1 && scope[0] == 'v' && is_digit(scope[1])) return omit(scope);
        if (is_anonymous(scope)) {
            in_anonymous_namespace = true;
            scope = "{anonymous}";
        }
        if (scope.find_first_of("<>") != scope.npos) portable = false;
        put(scope);
        put("::");
    }
};

template <class T>
struct speller;

/// Stands for a template's argument that is a value. As a pointer, it matches no pattern for templates.
template <auto Value>
struct value_argument {};
template <auto Value>
using constant = value_argument<Value>*;

template <class... Arguments>
constexpr void put_list(name_writer& name, std::string_view open, std::string_view close) noexcept {
    name.put(open);
    [[maybe_unused]] std::string_view separator;
    ((name.put(separator), speller<Arguments>::write(name), separator = ","), ...);
    name.put(close);
}

template <class T, class... Arguments>
struct template_speller {
    static constexpr void write(name_writer& name) noexcept {
        name.put_qualified(template_of<T>::spelled());
        put_list<Arguments...>(name, "<", ">");
    }
};

template <class T>
constexpr void put_integer_type(name_writer& name) noexcept {
    using Signed = std::make_signed_t<T>;
    if (std::is_unsigned_v<T>) name.put("unsigned ");
    // int64_t is `long` on some platforms and `long long` on others, and needs one name on all.
    if (std::is_same_v<Signed, long long>) name.omit("long");
    name.put(std::is_same_v<Signed, short> ? "short" : "long");
}

template <class T, class... Candidates>
constexpr bool is_one_of = (... || std::is_same_v<T, Candidates>);

template <class T>
struct speller {
    static constexpr void write(name_writer& name) noexcept {
        if constexpr (std::is_array_v<T>) {
            speller<std::remove_extent_t<T>>::write(name);
            name.put("[");
            if (std::extent_v<T> > 0) name.put_number(std::extent_v<T>);
            name.put("]");
        } else if constexpr (std::is_const_v<T>) {
            if (!std::is_pointer_v<T>) name.put("const ");
            speller<std::remove_const_t<T>>::write(name);
            if (std::is_pointer_v<T>) name.put("const");
        } else if constexpr (std::is_volatile_v<T>) {
            speller<std::remove_volatile_t<T>>::write(name);
            name.put(" volatile");
        } else if constexpr (std::is_reference_v<T>) {
            speller<std::remove_reference_t<T>>::write(name);
            name.put(std::is_lvalue_reference_v<T> ? "&" : "&&");
        } else if constexpr (std::is_pointer_v<T>) {
            speller<std::remove_pointer_t<T>>::write(name);
            name.put("*");
        } else if constexpr (is_one_of<T, short, unsigned short, long, unsigned long, long long, unsigned long long>) {
            put_integer_type<T>(name);
        } else if constexpr (std::is_class_v<T> || std::is_union_v<T> || std::is_enum_v<T>) {
            name.put_qualified(spelling<T>());
        } else {
            name.put(spelling<T>());
            if constexpr (std::is_arithmetic_v<T>) name.portable &= spelling<T>().find("__") == std::string_view::npos;
            else name.portable &= std::is_void_v<T>;
        }
    }
};

template <class Result, class... Parameters>
struct speller<Result(Parameters...)> {
    static constexpr void write(name_writer& name) noexcept {
        speller<Result>::write(name);
        put_list<Parameters...>(name, "(", ")");
    }
};

template <auto Value>
constexpr void put_value(name_writer& name) noexcept {
    using Type = std::remove_cv_t<decltype(Value)>;
    if constexpr (std::is_same_v<Type, bool>) {
        name.put(Value ? "true" : "false");
    } else if constexpr (std::is_integral_v<Type>) {
        name.put_number(+Value);
        name.omitted = mix(name.omitted, name.size, sizeof(Type), std::is_signed_v<Type>);
    } else {
        constexpr std::string_view text =
            argument_in(compiler::value_signature<Value>(), compiler::value_signature<true>(), "true");
        if constexpr (std::is_enum_v<Type>) {
            speller<Type>::write(name);
            name.put("::");
            if (is_digit(last_word(text)[0])) name.put_number(+raw(Value));
            else name.put(last_word(text));
        } else {
            name.put(text);
            name.portable = false;
        }
    }
}

template <auto Value>
struct speller<value_argument<Value>*> {
    static constexpr void write(name_writer& name) noexcept { put_value<Value>(name); }
};

// No pattern matches every mixture of types and values. These are the usual ones, and glm's.
template <template <class...> class C, class... Ts>
struct speller<C<Ts...>> : template_speller<C<Ts...>, Ts...> {};
template <template <auto, auto...> class C, auto V, auto... Vs>
struct speller<C<V, Vs...>> : template_speller<C<V, Vs...>, constant<V>, constant<Vs>...> {};
template <template <class, auto, auto...> class C, class T, auto V, auto... Vs>
struct speller<C<T, V, Vs...>> : template_speller<C<T, V, Vs...>, T, constant<V>, constant<Vs>...> {};
template <template <class, class, auto, auto...> class C, class T, class U, auto V, auto... Vs>
struct speller<C<T, U, V, Vs...>> : template_speller<C<T, U, V, Vs...>, T, U, constant<V>, constant<Vs>...> {};
template <template <auto, class, class...> class C, auto V, class T, class... Ts>
struct speller<C<V, T, Ts...>> : template_speller<C<V, T, Ts...>, constant<V>, T, Ts...> {};
template <template <class, auto, class, class...> class C, class T, auto V, class U, class... Us>
struct speller<C<T, V, U, Us...>> : template_speller<C<T, V, U, Us...>, T, constant<V>, U, Us...> {};
template <template <auto, class, auto> class C, auto V, class T, auto W>
struct speller<C<V, T, W>> : template_speller<C<V, T, W>, constant<V>, T, constant<W>> {};
template <template <auto, auto, class, auto> class C, auto U, auto V, class T, auto W>
struct speller<C<U, V, T, W>> : template_speller<C<U, V, T, W>, constant<U>, constant<V>, T, constant<W>> {};

/// What writing the name finds out, with no text.
template <class T>
constexpr name_writer name_facts() noexcept {
    name_writer name;
    speller<T>::write(name);
    return name;
}

template <class T>
constexpr auto type_name() noexcept {
    constexpr std::size_t size = name_facts<T>().size;
    fixed_name<size> name{{}, size};
    name_writer writer{name.text, size};
    speller<T>::write(writer);
    return name;
}

/// The name without its arguments, cut to a length that holds those of the standard library.
template <class T>
constexpr fixed_name<31> template_name() noexcept {
    fixed_name<31> name;
    name_writer writer{name.text, 31};
    writer.put_qualified(template_of<T>::spelled());
    return name;
}

/// Whether T comes from one of these templates. No header need declare them.
template <class T, class... Names>
constexpr bool comes_from(Names... names) noexcept {
    constexpr auto name = template_name<T>();
    return (... || (std::string_view(name.text) == names));
}

} // namespace ingot::detail

#endif
