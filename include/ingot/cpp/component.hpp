// From a C++ type to an ingot_component_desc: its name, layout, default, hooks and fields.
#ifndef INGOT_CPP_COMPONENT_HPP
#define INGOT_CPP_COMPONENT_HPP

#include "describe.hpp"

namespace ingot {

/// The built-in tags. A query passes over their entities unless it names the tag.
struct prefab {};
struct inactive {};

/// The built-in list of an entity's name, which messages show. Names need not be unique.
struct name : list_of<char> {};

/// The built-in relation of the hierarchy. It cascades, so children are destroyed with their parent.
struct parent {
    entity target;
};

namespace detail {

template <class T> constexpr ingot_component built_in_id = 0;
template <> inline constexpr ingot_component built_in_id<prefab> = INGOT_TAG_PREFAB;
template <> inline constexpr ingot_component built_in_id<inactive> = INGOT_TAG_INACTIVE;
template <> inline constexpr ingot_component built_in_id<name> = INGOT_NAME;
template <> inline constexpr ingot_component built_in_id<parent> = INGOT_PARENT;

/// The type that a component's descriptor is about: that of a list's items, or else its own.
template <class T, class = void>
struct value_or_item {
    using type = T;
};
template <class T>
struct value_or_item<T, std::void_t<list_item<T>>> {
    using type = list_item<T>;
};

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
constexpr std::size_t storage_of() noexcept {
    if constexpr (has_trait<T, storage_member>) return component_traits<T>::storage;
    else return is_list<T> ? INGOT_STORAGE_LIST : std::is_same_v<T, parent> ? INGOT_STORAGE_CASCADE : 0;
}

/// Whether T, or the items of a list, have any of the facts in contents.hpp.
template <class T>
constexpr bool holds(std::uint32_t facts) noexcept {
    constexpr types::contents found = types::contents_of<typename value_or_item<T>::type>;
    return found.has(facts);
}

template <class T>
constexpr bool can_copy() noexcept {
    if constexpr (is_list<T>) return true;
    else if constexpr (has_trait<T, copyable_member>) return component_traits<T>::copyable;
    else return std::is_copy_constructible_v<T> && !holds<T>(types::cannot_copy);
}

/// What is known about a component at compile time.
template <class T>
struct info {
    static_assert(std::is_class_v<T> || std::is_union_v<T> || (std::is_enum_v<T> && !std::is_same_v<T, entity>),
                  "a component is a struct, class, union or enum of your own: wrap this type in one");
    static_assert(std::is_same_v<T, std::remove_cv_t<T>>, "name the component without const here");

    using value = typename value_or_item<T>::type;
    static constexpr std::size_t storage = storage_of<T>();
    static constexpr bool local = storage == INGOT_STORAGE_LOCAL;
    static constexpr bool relation = storage == INGOT_STORAGE_RELATION || storage == INGOT_STORAGE_CASCADE;
    static constexpr bool movable = std::is_move_constructible_v<T>;
    static constexpr std::uint32_t flags = flags_of<T>();
    static constexpr bool shared = (flags & INGOT_SHARED) != 0;
    static constexpr bool enableable = (flags & INGOT_ENABLEABLE) != 0;
    static constexpr bool copyable = can_copy<T>();
    /// Plain bytes, which need no hook to be copied, moved or destroyed.
    static constexpr bool plain = is_list<T> || (std::is_trivially_copyable_v<T> && copyable);
    static constexpr bool tag = plain && std::is_empty_v<T>;
    static constexpr bool has_default = std::is_default_constructible_v<T> && (flags & INGOT_NO_DEFAULT) == 0;
    static constexpr bool hashed = has_trait<T, hash_member>;
    static constexpr std::size_t size = tag ? 0 : sizeof(value);
    static constexpr ingot_component built_in = built_in_id<T>;
    /// Whether registering T gives the world functions of this module.
    static constexpr bool has_code = !plain || hashed || holds<T>(types::holds_code);
    static constexpr bool named = has_trait<T, name_member>;
    /// Whether another type in this module may have this `key`. key_of tells them apart.
    static constexpr bool may_have_namesake = !named && built_in == 0 && types::may_have_namesake<T>();
    /// It covers the layout, so that a namesake with another layout does not find this type's id, and is
    /// refused when it registers. That of a built-in component is its id.
    static constexpr std::uint64_t key =
        built_in != 0 ? built_in
                      : mix(hash_text(name_of<T>().text), named ? 0 : types::origin_of<T>(),
                            types::contents_of<value>.shape, alignof(value), flags, storage, plain, copyable, hashed);

    static_assert(movable || local, "a component must be movable, since rows move, unless it has INGOT_STORAGE_LOCAL");
    static_assert(movable || (flags & INGOT_TRIVIALLY_RELOCATABLE) == 0 || !local,
                  "a type that cannot be moved cannot have INGOT_TRIVIALLY_RELOCATABLE");
    static_assert(is_list<T> ? storage == INGOT_STORAGE_LIST : storage == 0 || local || relation,
                  "component_traits::storage is INGOT_STORAGE_LOCAL, _RELATION or _CASCADE; a list has none, and "
                  "derives from ingot::list_of<Item>");
    static_assert(storage == 0 || (!shared && (!enableable || is_list<T>)),
                  "no list, relation or local component can be shared, and only a list can be enableable");
    static_assert(!relation || (plain && !hashed && holds<T>(types::holds_handle)),
                  "a relation is plain bytes without a hash, and its first member is its target, an ingot::entity");
    static_assert(!std::is_same_v<T, list_of<value>>, "give the list a type: struct Path : ingot::list_of<Item> {};");
    static_assert(!is_list<T> || (sizeof(T) == sizeof(ingot_list) && !hashed),
                  "a list has no members or hash of its own: put them in its items, or in another component");
    static_assert(!is_list<T> || (std::is_trivially_copyable_v<value> && std::is_default_constructible_v<value> &&
                                  !std::is_empty_v<value>),
                  "a list's items are plain bytes with a default: keep others in a std::vector inside a component");
    static_assert(!holds<T>(types::holds_list),
                  "a list is a component, and cannot be a member or an item: use a std::vector there");

    static_assert(built_in != 0 || is_list<T> || std::string_view(name_of<T>().text).substr(0, 7) != "ingot::",
                  "this type of Ingot's has no meaning here, and is not a component");
    static_assert(named || name_facts<T>().portable,
                  "compilers spell this type's name in different ways: give it a component_traits::name");
    static_assert((flags & ~(INGOT_ENABLEABLE | INGOT_SHARED | INGOT_TRIVIALLY_RELOCATABLE | INGOT_UNHASHED |
                             INGOT_NO_DEFAULT)) == 0,
                  "component_traits::flags holds a flag that is not a component's");
    static_assert(!tag || (flags & INGOT_NO_DEFAULT) == 0, "a tag has no value, so INGOT_NO_DEFAULT means nothing");
    static_assert(!(shared && enableable), "a shared component cannot be enableable");
    static_assert(!shared || hashed || !holds<T>(plain ? types::holds_garbage : types::holds_opaque),
                  "Ingot cannot compare all of this shared component: write INGOT_FIELDS(Type, members...) for each "
                  "class in it, or give it component_traits::hash and operator==");

    static_assert(!holds<T>(types::fields_left_out),
                  "data_fields leaves out a member: replace it by INGOT_FIELDS(Type, members...)");
    static_assert(!holds<T>(types::friend_left_out), "inside a class, write `friend INGOT_FIELDS(Type, members...);`");
    static_assert(!holds<T>(types::handle_in_unknown_members),
                  "an entity lies among members that Ingot cannot find: write INGOT_FIELDS(Type, members...) for "
                  "the struct that has it");
    static_assert(!holds<T>(types::handle_in_unknown_container),
                  "entities lie in a container that Ingot does not know: specialise ingot::container_traits for it, "
                  "list its members with INGOT_FIELDS, or set component_traits::allow_hidden_entities");
    static_assert(!holds<T>(types::handle_in_recursion),
                  "entities lie in a type that contains itself: keep its nodes in one vector, or set "
                  "component_traits::allow_hidden_entities");
    static_assert(!holds<T>(types::handle_without_update),
                  "the items hold entities, so container_traits needs `update`");
};

/// T's key in the table of ids.
template <class T>
INGOT_DETAIL_GLUE std::uint64_t key_of() noexcept {
    if constexpr (info<T>::may_have_namesake) return info<T>::key + types::rank<T>::get();
    else return info<T>::key;
}

/// The direct bases of an aggregate, as a list. Those of another class are unknown.
template <class T>
constexpr auto find_bases() noexcept {
    if constexpr (types::is_struct_aggregate<T>) return typename types::aggregate<T>::bases{};
    else return list<>{};
}
template <class T>
using bases_of = decltype(find_bases<T>());

template <class T>
struct hooks_of {
    static void construct(void*, void* dst, std::size_t count) noexcept {
        for (std::size_t i = 0; i < count; ++i) ::new (slot(dst, i)) T();
    }
    static void copy(void*, void* dst, const void* src, std::size_t count) noexcept {
        for (std::size_t i = 0; i < count; ++i) ::new (slot(dst, i)) T(static_cast<const T*>(src)[i]);
    }
    static void assign(void*, void* dst, const void* src, std::size_t count) noexcept {
        for (std::size_t i = 0; i < count; ++i) static_cast<T*>(dst)[i] = static_cast<const T*>(src)[i];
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
            if constexpr (info<T>::has_default) hooks.construct = construct;
            if constexpr (info<T>::copyable) hooks.copy = copy;
            if constexpr (info<T>::copyable && !holds<T>(types::cannot_assign)) hooks.assign = assign;
            if constexpr (info<T>::movable && (info<T>::flags & INGOT_TRIVIALLY_RELOCATABLE) == 0) {
                hooks.relocate = relocate;
            }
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

/// Whether the world knows T's name as that of another C++ type. Any thread may ask.
template <class T>
bool is_namesake([[maybe_unused]] const ingot_world* world) noexcept {
    if constexpr (info<T>::named) {
        return false;
    } else {
        constexpr auto name = name_of<T>();
        return types::is_claimed_by_another(world, name.text, types::identity_of<T>());
    }
}

/// A component's fields. Where none is typed, the library takes a value with a destructor to be opaque, and
/// does not look for placeholders among bytes. One field of a registered type then stands for them.
template <class T>
span<ingot_field> component_fields(types::field_list& described) noexcept {
    using value = typename info<T>::value;
    const span<ingot_field> all = described.fields();
    if constexpr (info<T>::tag) {
        return {};
    } else if constexpr (info<T>::plain && !(types::has_room_for_handle<value> && holds<T>(types::holds_unknown))) {
        return all;
    } else {
        for (const ingot_field& field : all) {
            if (field.kind >= INGOT_FIELD_BOOL) return all;
        }
        all[0] = {nullptr, types::struct_kind<value, list<>>(described.types()), 0, sizeof(value)};
        return {all.data(), 1};
    }
}

/// The default of a component that is too large for the stack.
template <class T>
INGOT_DETAIL_PER_MODULE const T* large_default() noexcept {
    static types::bytes_of<T> room;
    static const T* const value = ::new (static_cast<void*>(&room)) T();
    return value;
}

/// Registers T and the types inside it. `target` is an ingot_world* on the owner, or an ingot_commands*
/// on any thread.
template <class T, class Target>
INGOT_DETAIL_OUT_OF_LINE result<ingot_component> register_type(Target* target, std::uint32_t extra_flags) noexcept {
    constexpr auto name = name_of<T>();
    using value = typename info<T>::value;
    constexpr bool has_default = info<T>::has_default || info<T>::tag;
    const ingot_hooks hooks = hooks_of<T>::table();
    types::registry registry(target);
    if constexpr (!info<T>::named) types::claim(registry, name.text, types::identity_of<T>());
    types::description<value, list<>> described(registry);
    const span<ingot_field> all_fields = component_fields<T>(described.list);

    auto desc = descriptor<ingot_component_desc>();
    desc.flags = info<T>::flags | extra_flags | (has_default ? 0 : INGOT_NO_DEFAULT);
    desc.name = name.text;
    desc.size = info<T>::size;
    desc.align = info<T>::tag ? 0 : alignof(value);
    desc.storage = info<T>::storage;
    desc.hooks = info<T>::plain && !info<T>::hashed ? nullptr : &hooks;
    desc.fields = all_fields.data();
    desc.field_count = all_fields.size();

    // Plain bytes get a default value, not a construct hook, and so outlive the module that registered them.
    if constexpr (!info<T>::plain || info<T>::tag || !has_default || std::is_trivially_default_constructible_v<value>) {
        return registry.add_component(desc);
    } else if constexpr (sizeof(value) > types::largest_on_stack) {
        desc.default_value = large_default<value>();
        return registry.add_component(desc);
    } else {
        types::bytes_of<value> room{};
        desc.default_value = ::new (static_cast<void*>(&room)) value();
        return registry.add_component(desc);
    }
}

} // namespace detail
} // namespace ingot

#endif
