// From a type to its fields, and to the types that those name, which are registered on the way.
#ifndef INGOT_CPP_DESCRIBE_HPP
#define INGOT_CPP_DESCRIBE_HPP

#include <cfloat>

#include "contents.hpp"
#include "identity.hpp"

namespace ingot::detail::types {

template <class T>
struct INGOT_DETAIL_PER_MODULE large_zeros {
    static inline bytes_of<T> bytes;
};

/// Where a source's members lie. No T is made: zeros stand in for one, and only bit-fields are read.
template <class T, class Locate>
auto locate_in_zeros(Locate locate_in) noexcept {
    if constexpr (sizeof(T) > largest_on_stack) {
        return locate_in(reinterpret_cast<const T&>(large_zeros<T>::bytes));
    } else if constexpr (decltype(locate_in(std::declval<const T&>()))::has_reference) {
        // A reference must not be null, even if nothing is read through it.
        alignas(T) alignas(std::max_align_t) const void* pointers[sizeof(T) / sizeof(void*) + 1];
        for (const void*& one : pointers) one = pointers;
        return locate_in(reinterpret_cast<const T&>(pointers));
    } else {
        const bytes_of<T> zeros{};
        return locate_in(reinterpret_cast<const T&>(zeros));
    }
}

template <class T, class Path>
ingot_type kind_of(registry& types) noexcept;

template <class T, class Path, class Form = form_of<T, Path>>
struct fields_of {
    /// The most fields that `add` gives, with padding round them.
    static constexpr std::size_t most = 2;

    /// Adds the fields, but for padding, of a T that lies at `base`.
    static void add(field_list& list, std::uint32_t base) noexcept {
        if constexpr (!std::is_same_v<Form, empty_form>)
            list.add(nullptr, kind_of<T, Path>(list.types()), base, sizeof(T));
    }
};

template <class T>
constexpr field_list::range range_of(std::uint32_t base) noexcept {
    return {base, base + static_cast<std::uint32_t>(sizeof(T))};
}

template <class Member>
constexpr bool is_handles = is_one_of<Member, entity, ingot_entity>;
template <class Member, std::size_t N>
constexpr bool is_handles<Member[N]> = is_handles<Member>;
template <class Member, std::size_t N>
constexpr bool is_handles<std::array<Member, N>> = is_handles<Member>;

template <class T, auto... Members>
void add_entity_fields([[maybe_unused]] field_list& list, [[maybe_unused]] std::uint32_t base,
                       [[maybe_unused]] fields<Members...> listed) noexcept {
    static_assert((... && is_handles<std::remove_cv_t<typename pointee<decltype(Members)>::type>>),
                  "entity_fields lists a member that is neither an entity nor an array of entities");
    if constexpr (sizeof...(Members) > 0) {
        const auto members = locate_in_zeros<T>([&](const T& object) { return locate_pointers(object, listed); });
        const std::uint32_t* offset = members.offsets;
        (list.add_handles(base + *offset++, sizeof(typename pointee<decltype(Members)>::type)), ...);
    }
}

/// Adds the bytes of a T's value that no field has yet, by what the compiler knows of its padding.
template <class T>
void add_value_bytes(field_list& list, std::uint32_t base, bool only_numbers) noexcept {
    const ingot_type kind = only_numbers ? INGOT_FIELD_BYTES : INGOT_FIELD_OPAQUE;
    bytes_of<T> bits;
    find_value_bits(bits);
    list.each_gap(range_of<T>(base), [&](field_list::range gap) {
        for (std::uint32_t at = gap.begin; at < gap.end; ++at) list.add_byte(kind, at, bits.at[at - base]);
    });
}

template <class T, class Path>
struct fields_of<T, Path, unknown_form> {
    static constexpr bool by_bytes = std::is_trivially_copyable_v<T> && !has_no_padding<T> && knows_padding<T>();
    static constexpr std::size_t most =
        by_bytes ? sizeof(T) : 2 * count_of(fields_trait<T, entity_fields_member>()) + 1;

    static void add(field_list& list, std::uint32_t base) noexcept {
        add_entity_fields<T>(list, base, fields_trait<T, entity_fields_member>());
        const bool only_numbers = has_known_elements<T, inside<Path, T>>() || holds_only_numbers<T>();
        if constexpr (by_bytes) add_value_bytes<T>(list, base, only_numbers);
        else list.fill(range_of<T>(base), has_no_padding<T> && only_numbers ? INGOT_FIELD_BYTES : INGOT_FIELD_OPAQUE);
    }
};

template <class T, class Path, class... Bases>
struct fields_of<T, Path, bases_form<list<Bases...>>> {
    static constexpr std::size_t most = (1 + ... + fields_of<Bases, inside<Path, T>>::most);

    static void add(field_list& list, std::uint32_t base) noexcept {
        const auto bases = locate_in_zeros<T>(
            [](const T& object) { return locate<T, Bases...>(nullptr, object, static_cast<const Bases&>(object)...); });
        const std::uint32_t* offset = bases.offsets;
        (fields_of<Bases, inside<Path, T>>::add(list, base + *offset++), ...);
        if constexpr (sizeof...(Bases) > 1) list.reconcile_bases();
    }
};

template <class Member, class Path>
constexpr member_type member_type_of() noexcept {
    if constexpr (std::is_reference_v<Member>) {
        return {nullptr, 0, alignof(void*), false};
    } else {
        constexpr bool integer =
            std::is_integral_v<Member> || (std::is_enum_v<Member> && !std::is_same_v<Member, entity>);
        constexpr bool empty = std::is_same_v<form_of<Member, Path>, empty_form>;
        return {kind_of<Member, Path>, empty ? 0 : sizeof(Member), alignof(Member), integer};
    }
}

/// False where every member is known to have an address.
template <class T, class Source>
constexpr bool may_detach() noexcept {
    if constexpr (std::is_same_v<Source, from_binding<T>>) return !is_valid<all_have_addresses, T>;
    else return std::is_same_v<Source, from_macro<T>>;
}

template <class T, class Path, class Source>
struct fields_of<T, Path, members_form<Source>> {
    using members = members_from<Source, T>;
    static constexpr bool by_bytes = !Source::complete && knows_padding<T>();
    // A bit-field may give a part of a byte, whole bytes, another part, and padding.
    static constexpr std::size_t most = by_bytes ? sizeof(T) : 4 * members::count + 1;

    static void add(field_list& list, std::uint32_t base) noexcept { add(list, base, typename members::types{}); }

private:
    template <class... Members>
    static void add(field_list& list, std::uint32_t base, detail::list<Members...>) noexcept {
        const member_type member_types[] = {member_type_of<Members, inside<Path, T>>()..., {}};
        const members found = locate_in_zeros<T>(Source::of);
        const placed_members placed{base, {member_types, members::count}, found.offsets, found.names};
        [[maybe_unused]] const bool detached = list.add(placed);
        add_entity_fields<T>(list, base, fields_trait<T, entity_fields_member>());
        if constexpr (members::has_reference) {
            list.fill(range_of<T>(base), INGOT_FIELD_OPAQUE);
        } else {
            if constexpr (may_detach<T, Source>()) {
                if (detached) add_detached(list, placed);
            }
            // A list that may have left a member out must not turn that member into padding.
            if constexpr (by_bytes) add_value_bytes<T>(list, base, holds_only_numbers<T>());
            else if constexpr (!Source::complete)
                list.add_unexplained(placed, range_of<T>(base), alignof(T), std::is_polymorphic_v<T>);
        }
    }

    /// Finds bit-fields and packed members, by setting each free bit and seeing whose value it changes.
    static void add_detached(field_list& list, const placed_members& placed) noexcept {
        const auto probe = [&](bytes_of<T>& zeros) {
            list.each_gap(range_of<T>(placed.base), [&](field_list::range gap) {
                for (std::uint32_t at = gap.begin; at < gap.end;) at += add_detached_at(list, placed, zeros, at);
            });
        };
        if constexpr (sizeof(T) <= largest_on_stack) {
            bytes_of<T> zeros{};
            probe(zeros);
        } else if (auto* zeros = new (std::nothrow) bytes_of<T>()) {
            probe(*zeros);
            delete zeros;
        } else {
            list.types().outcome = status{INGOT_OUT_OF_MEMORY};
        }
    }

    /// Adds the packed member that begins at a byte, or else that byte's bits. Returns how many bytes it has passed.
    static std::uint32_t add_detached_at(field_list& list, const placed_members& placed, bytes_of<T>& zeros,
                                         std::uint32_t at) noexcept {
        unsigned char bits = 0;
        for (int bit = 0; bit < 8; ++bit) {
            zeros.at[at - placed.base] = static_cast<unsigned char>(1 << bit);
            const members seen = Source::of(reinterpret_cast<const T&>(zeros));
            zeros.at[at - placed.base] = 0;
            for (std::size_t i = 0; i < members::count; ++i) {
                if (seen.offsets[i] != detached_set) continue;
                bits = static_cast<unsigned char>(bits | 1 << bit);
                const member_type& type = placed.types[i];
                if (type.may_be_bit_field) continue;
                list.add(placed.name(i), type.kind(list.types()), at, type.size);
                return static_cast<std::uint32_t>(type.size);
            }
        }
        list.add_byte(INGOT_FIELD_BYTES, at, bits);
        return 1;
    }
};

template <class Source>
constexpr bool is_tuple = false;
template <class... Arguments>
constexpr bool is_tuple<members_form<from_tuple<Arguments...>>> = true;

/// All of a type's fields, with its padding.
template <class T, class Path>
struct description {
    ingot_field room[fields_of<T, Path>::most + 1];
    field_list list;

    explicit description(registry& types) noexcept : list(types, room) {
        fields_of<T, Path>::add(list, 0);
        list.fill(range_of<T>(0), INGOT_FIELD_PADDING);
        // Each library lays a tuple out in its own order, and a checksum must not follow that.
        if constexpr (!is_tuple<form_of<T, Path>>) list.sort();
    }
};

template <class T>
ingot_type add_type(registry& types, ingot_type_desc desc) noexcept {
    constexpr auto name = type_name<T>();
    constexpr std::uint64_t whole_name = hash_text(name.text);
    desc.size = sizeof(T);
    return types.add_type(name.text, desc.container ? whole_name + identity_of<T>() : whole_name, desc);
}

template <class T, class Path>
ingot_type struct_kind(registry& types) noexcept {
    const description<T, Path> described(types);
    auto desc = descriptor<ingot_type_desc>();
    desc.fields = described.list.fields().data();
    desc.field_count = described.list.fields().size();
    return add_type<T>(types, desc);
}

/// The C functions of an adapter.
template <class T, class Adapter>
struct container_of {
    using item = item_of<Adapter>;

    static void read(void*, const void* value, ingot_items_fn fn, void* context) noexcept {
        Adapter::read(*static_cast<const T*>(value), item_visitor<const item>(fn, context));
    }
    static void update(void*, void* value, ingot_items_fn fn, void* context) noexcept {
        Adapter::update(*static_cast<T*>(value), item_visitor<item>(fn, context));
    }
    static bool rebuild(void*, void* value, std::size_t count, ingot_items_fn fn, void* context) noexcept {
        return Adapter::rebuild(*static_cast<T*>(value), count, item_visitor<item>(fn, context));
    }
};

/// The cases of kind_of.
template <class T, class Path>
struct kind_by_form {
    static ingot_type of([[maybe_unused]] registry& types, scalar_form) noexcept {
        [[maybe_unused]] auto desc = descriptor<ingot_type_desc>();
        if constexpr (is_valid<listed_constants, T>) {
            const auto constants = ingot_constants(about<T>{});
            desc.element = scalar_kind<T>();
            desc.constants = constants.data();
            desc.constant_count = constants.size();
            return add_type<T>(types, desc);
        } else if constexpr (std::is_same_v<T, long double> && LDBL_MANT_DIG == 64) {
            const ingot_field extended[] = {{nullptr, INGOT_FIELD_U8, 0, 10},
                                            {nullptr, INGOT_FIELD_PADDING, 10, sizeof(T) - 10}};
            desc.fields = extended;
            desc.field_count = 2;
            return add_type<T>(types, desc);
        } else {
            return scalar_kind<T>();
        }
    }
    static ingot_type of(registry&, empty_form) noexcept { return INGOT_FIELD_PADDING; }
    static ingot_type of(registry&, opaque_form) noexcept { return INGOT_FIELD_OPAQUE; }

    template <std::size_t Depth>
    static ingot_type of(registry&, repeated_form<Depth>) noexcept {
        return INGOT_FIELD_OPAQUE;
    }
    template <class Item>
    static ingot_type of(registry& types, array_form<Item>) noexcept {
        return kind_of<Item, Path>(types);
    }

    template <class Adapter>
    static ingot_type of(registry& types, container_form<Adapter>) noexcept {
        using item = item_of<Adapter>;
        using functions = container_of<T, Adapter>;
        constexpr bool changes = contents_of<item, inside<Path, T>>.has(may_be_updated);
        auto container = descriptor<ingot_container>();
        container.read = functions::read;
        if constexpr (changes && can_update<Adapter, T>) container.update = functions::update;
        if constexpr (can_rebuild<Adapter, T>) container.rebuild = functions::rebuild;
        auto desc = descriptor<ingot_type_desc>();
        desc.element = item_kind<item>(types);
        desc.container = &container;
        return add_type<T>(types, desc);
    }
    template <template <class, bool> class Adapter>
    static ingot_type of(registry& types, keyed_form<Adapter>) noexcept {
        return of(types, container_form<keyed_adapter<T, Path, Adapter>>{});
    }

    /// The forms that have fields of their own.
    static ingot_type of(registry& types, ...) noexcept { return struct_kind<T, Path>(types); }

private:
    /// An item needs a type of just its size, so a struct wraps one that is an array, or has no sized kind.
    template <class Item>
    static ingot_type item_kind(registry& types) noexcept {
        using inner = inside<Path, T>;
        using form = form_of<Item, inner>;
        constexpr bool sized = std::is_same_v<form, scalar_form>
                                   ? scalar_kind<Item>() != INGOT_FIELD_BYTES
                                   : !is_one_of<form, empty_form, opaque_form> && !is_array<form> && !is_repeated<form>;
        if constexpr (sized) return kind_of<Item, inner>(types);
        else return struct_kind<Item, inner>(types);
    }
};

template <class T, class Path>
ingot_type kind_of(registry& types) noexcept {
    return kind_by_form<T, Path>::of(types, form_of<T, Path>{});
}

} // namespace ingot::detail::types

#endif
