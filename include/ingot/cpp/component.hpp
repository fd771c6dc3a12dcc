// From a C++ type to an ingot_component_desc: its name, layout, default, hooks and fields.
#ifndef INGOT_CPP_COMPONENT_HPP
#define INGOT_CPP_COMPONENT_HPP

#include <array>
#include <new>

#include "status.hpp"
#include "type_name.hpp"

namespace ingot {

/// Specialise this to say more about a component. Every member is optional:
///
///     static constexpr const char* name = "Target";        // otherwise the type's qualified name
///     static constexpr uint32_t flags = INGOT_ENABLEABLE;  // INGOT_SHARED, INGOT_TRIVIALLY_RELOCATABLE
///     static constexpr bool copyable = false;              // where std::is_copy_constructible is wrong
///     using entity_fields = ingot::fields<&Target::who>;   // playback resolves placeholders in these
///     using data_fields = ingot::fields<&Target::weight>;  // all other members: the rest is padding
///     static uint64_t hash(const Target&);                 // with operator==, in place of the bytes
template <class T>
struct component_traits {};

/// Pointers to data members, for component_traits.
template <auto... Members>
struct fields {};

/// The built-in tags. A query passes over their entities unless it names the tag.
struct prefab {};
struct inactive {};

namespace detail {

template <class Void, template <class> class Member, class Traits>
struct declares : std::false_type {};
template <template <class> class Member, class Traits>
struct declares<std::void_t<Member<Traits>>, Member, Traits> : std::true_type {};

template <class Traits> using name_member = decltype(Traits::name);
template <class Traits> using flags_member = decltype(Traits::flags);
template <class Traits> using copyable_member = decltype(Traits::copyable);
template <class Traits> using hash_member = decltype(&Traits::hash);
template <class Traits> using entity_fields_member = typename Traits::entity_fields;
template <class Traits> using data_fields_member = typename Traits::data_fields;

template <class T, template <class> class Member>
constexpr bool has_trait = declares<void, Member, component_traits<T>>::value;

template <class T>
constexpr auto name_of() noexcept {
    if constexpr (has_trait<T, name_member>) {
        constexpr std::string_view given = component_traits<T>::name;
        fixed_name<given.size()> name;
        name.append(given);
        return name;
    } else {
        return type_name<T>();
    }
}

template <class T>
constexpr std::uint32_t flags_of() noexcept {
    if constexpr (has_trait<T, flags_member>) return component_traits<T>::flags;
    else return 0;
}

template <class T>
constexpr bool can_copy() noexcept {
    if constexpr (has_trait<T, copyable_member>) return component_traits<T>::copyable;
    else return std::is_copy_constructible_v<T>;
}

/// What is known about a component at compile time.
template <class T>
struct info {
    static_assert(std::is_class_v<T> || std::is_union_v<T> || (std::is_enum_v<T> && !std::is_same_v<T, entity>),
                  "a component is a struct, class, union or enum of your own: wrap this type in one");
    static_assert(std::is_same_v<T, std::remove_cv_t<T>>, "name the component without const here");
    static_assert(std::is_move_constructible_v<T>, "a component must be movable, since rows move");

    static constexpr std::uint32_t flags = flags_of<T>();
    static constexpr bool shared = (flags & INGOT_SHARED) != 0;
    static constexpr bool enableable = (flags & INGOT_ENABLEABLE) != 0;
    static constexpr bool copyable = can_copy<T>();
    /// Plain bytes, which need no hook to be copied, moved or destroyed.
    static constexpr bool plain = std::is_trivially_copyable_v<T> && copyable;
    static constexpr bool tag = plain && std::is_empty_v<T>;
    static constexpr bool hashed = has_trait<T, hash_member>;
    static constexpr std::size_t size = tag ? 0 : sizeof(T);
    static constexpr ingot_component built_in =
        std::is_same_v<T, prefab> ? INGOT_TAG_PREFAB : std::is_same_v<T, inactive> ? INGOT_TAG_INACTIVE : 0;
    /// The same in every module. It covers the layout, so that a namesake with another layout does
    /// not find this type's id, and is refused when it registers.
    static constexpr std::uint64_t key =
        mix(hash_text(name_of<T>().text), size, alignof(T), flags, plain, copyable, hashed);

    static_assert(built_in != 0 || std::string_view(name_of<T>().text).substr(0, 7) != "ingot::",
                  "this type of Ingot's has no meaning here, and is not a component");
    static_assert((flags & ~(INGOT_ENABLEABLE | INGOT_SHARED | INGOT_TRIVIALLY_RELOCATABLE)) == 0,
                  "component_traits::flags holds a flag that is not a component's");
    static_assert(!(shared && enableable), "a shared component cannot be enableable");
    static_assert(!shared || plain || hashed,
                  "a shared component that is not plain bytes needs component_traits::hash and operator==");
};

template <class T>
struct check_enableable {
    static_assert(info<T>::enableable,
                  "the component has no enabled bit: give it INGOT_ENABLEABLE in component_traits");
    using type = T;
};
template <class T>
struct check_defaulted {
    static_assert(std::is_default_constructible_v<T>, "the component has no default: pass a value");
    using type = T;
};
template <class T>
struct check_shared {
    static_assert(info<T>::shared, "the component is not shared: give it INGOT_SHARED in component_traits");
    using type = T;
};
template <class T>
struct check_valued {
    static_assert(!info<T>::tag, "a tag has no value: use has<T>, or the filter with<T>");
    using type = T;
};
template <class T>
struct check_writable {
    static_assert(!info<T>::shared, "a shared component is read-only: take it as const, and change it with set");
    using type = T;
};

// Each of these is T, where T is fit for the use; otherwise the compiler says why not.
template <class T> using enableable = typename check_enableable<T>::type;
template <class T> using defaulted = typename check_defaulted<T>::type;
template <class T> using shared = typename check_shared<T>::type;
template <class T> using valued = typename check_valued<T>::type;
template <class T> using writable = typename check_writable<T>::type;

template <class T>
struct hooks_of {
    static void construct(void*, void* dst, std::size_t count) noexcept {
        for (std::size_t i = 0; i < count; ++i) ::new (slot(dst, i)) T();
    }
    static void copy(void*, void* dst, const void* src, std::size_t count) noexcept {
        for (std::size_t i = 0; i < count; ++i) ::new (slot(dst, i)) T(static_cast<const T*>(src)[i]);
    }
    static void relocate(void*, void* dst, void* src, std::size_t count) noexcept {
        for (std::size_t i = 0; i < count; ++i) {
            ::new (slot(dst, i)) T(std::move(static_cast<T*>(src)[i]));
            static_cast<T*>(src)[i].~T();
        }
    }
    static void destroy(void*, void* values, std::size_t count) noexcept {
        for (std::size_t i = 0; i < count; ++i) static_cast<T*>(values)[i].~T();
    }
    static bool equals(void*, const void* a, const void* b) noexcept {
        return *static_cast<const T*>(a) == *static_cast<const T*>(b);
    }
    static std::uint64_t hash(void*, const void* value) noexcept {
        return component_traits<T>::hash(*static_cast<const T*>(value));
    }

    static ingot_hooks table() noexcept {
        auto hooks = descriptor<ingot_hooks>();
        if constexpr (!info<T>::plain) {
            if constexpr (std::is_default_constructible_v<T>) hooks.construct = construct;
            if constexpr (info<T>::copyable) hooks.copy = copy;
            if constexpr ((info<T>::flags & INGOT_TRIVIALLY_RELOCATABLE) == 0) hooks.relocate = relocate;
            hooks.destroy = destroy;
        }
        if constexpr (info<T>::hashed) {
            hooks.equals = equals;
            hooks.hash = hash;
        }
        return hooks;
    }

private:
    static void* slot(void* values, std::size_t index) noexcept { return static_cast<T*>(values) + index; }
};

/// Room for a T that is neither constructed nor destroyed unless its holder does so.
template <class T>
union storage {
    storage() noexcept {}
    ~storage() {}
    T value;
    unsigned char bytes[sizeof(T)];
};

template <class T, class Owner, class Member>
std::size_t offset_of(Member Owner::*member) noexcept {
    storage<T> object;
    return static_cast<std::size_t>(reinterpret_cast<const unsigned char*>(address(object.value.*member)) -
                                    object.bytes);
}

template <class Member>
constexpr bool holds_entities = std::is_same_v<Member, entity> || std::is_same_v<Member, ingot_entity>;
template <class Member, std::size_t N>
constexpr bool holds_entities<Member[N]> = holds_entities<Member>;
template <class Member, std::size_t N>
constexpr bool holds_entities<std::array<Member, N>> = holds_entities<Member>;

template <class T, std::uint32_t Kind, class Owner, class Member>
ingot_field field_of(Member Owner::*member) noexcept {
    static_assert(Kind != INGOT_FIELD_ENTITY || holds_entities<std::remove_cv_t<Member>>,
                  "entity_fields lists a member that is neither an entity nor an array of entities");
    return {nullptr, Kind, static_cast<std::uint32_t>(offset_of<T>(member)), sizeof(Member)};
}

/// A component's fields in order of offset, with room for padding round each.
template <std::size_t Members>
struct field_table {
    ingot_field fields[2 * Members + 1] = {};
    std::size_t count = 0;

    void insert(ingot_field field) noexcept {
        std::size_t at = count++;
        for (; at > 0 && fields[at - 1].offset > field.offset; --at) fields[at] = fields[at - 1];
        fields[at] = field;
    }
    void pad_to(std::uint32_t size) noexcept {
        const field_table members = *this;
        std::uint32_t end = 0;
        for (std::size_t i = 0; i <= members.count; ++i) {
            const std::uint32_t next = i < members.count ? members.fields[i].offset : size;
            if (next > end) insert({nullptr, INGOT_FIELD_PADDING, end, next - end});
            end = next + members.fields[i].size;
        }
    }
};

template <class T, template <class> class Member>
constexpr auto fields_trait() noexcept {
    if constexpr (has_trait<T, Member>) return Member<component_traits<T>>{};
    else return fields<>{};
}

template <class T, auto... Entities, auto... Data>
auto fields_of(fields<Entities...>, fields<Data...>) noexcept {
    field_table<sizeof...(Entities) + sizeof...(Data)> table;
    (table.insert(field_of<T, INGOT_FIELD_ENTITY>(Entities)), ...);
    (table.insert(field_of<T, INGOT_FIELD_BYTES>(Data)), ...);
    if constexpr (has_trait<T, data_fields_member>) table.pad_to(sizeof(T));
    return table;
}

/// `target` is an ingot_world* on the owner, or an ingot_commands* on any thread.
template <class T, class Target>
result<ingot_component> register_type(Target* target, std::uint32_t extra_flags) noexcept {
    constexpr auto name = name_of<T>();
    const ingot_hooks hooks = hooks_of<T>::table();
    const auto table = fields_of<T>(fields_trait<T, entity_fields_member>(), fields_trait<T, data_fields_member>());

    auto desc = descriptor<ingot_component_desc>();
    desc.flags = info<T>::flags | extra_flags;
    desc.name = name.text;
    desc.size = info<T>::size;
    desc.align = info<T>::tag ? 0 : alignof(T);
    desc.hooks = info<T>::plain && !info<T>::hashed ? nullptr : &hooks;
    desc.fields = table.fields;
    desc.field_count = table.count;

    const auto submit = [&](ingot_component* id) {
        if constexpr (std::is_same_v<Target, ingot_world>) return ingot_component_register(target, &desc, id);
        else return ingot_cmd_component_register(target, &desc, id);
    };
    // Plain bytes get a default value, not a construct hook, and so outlive the module that registered them.
    if constexpr (info<T>::plain && !info<T>::tag && std::is_default_constructible_v<T> &&
                  !std::is_trivially_default_constructible_v<T>) {
        alignas(T) unsigned char initial[sizeof(T)] = {};
        desc.default_value = ::new (static_cast<void*>(initial)) T();
        return with_output<ingot_component>(submit);
    } else {
        return with_output<ingot_component>(submit);
    }
}

} // namespace detail
} // namespace ingot

#endif
