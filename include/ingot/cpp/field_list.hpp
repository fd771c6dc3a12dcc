// The part of describing a type that no template decides: a list of fields, and registering a type.
#ifndef INGOT_CPP_FIELD_LIST_HPP
#define INGOT_CPP_FIELD_LIST_HPP

#include "members.hpp"
#include "status.hpp"

namespace ingot::detail::types {

/// Registers types with a world, or through a command buffer. After a failure it registers no more.
class registry {
public:
    explicit registry(ingot_world* world) noexcept : world_(world) {}
    explicit registry(ingot_commands* commands) noexcept : commands_(commands) {}

    status outcome;

    /// Registers a type under a name that ends in a hash of its shape, so that no two shapes have one
    /// name. `identity` tells apart C++ types that have one name and shape, but other functions.
    INGOT_DETAIL_OUT_OF_LINE ingot_type add_type(const char* name, std::uint64_t identity,
                                                 ingot_type_desc desc) noexcept {
        std::uint64_t hash = mix(identity, desc.size, desc.element, desc.container && desc.container->rebuild);
        for (const ingot_field& field : span(desc.fields, desc.field_count)) {
            hash = mix(hash, hash_text(field.name ? field.name : ""), field.kind, field.offset, field.size);
        }
        for (const ingot_constant& one : span(desc.constants, desc.constant_count)) {
            hash = mix(hash, hash_text(one.name), one.value);
        }
        char unique[128];
        std::snprintf(unique, sizeof unique, "%.100s#%016llx", name, static_cast<unsigned long long>(hash));
        desc.name = unique;
        return add_named_type(desc);
    }

    INGOT_DETAIL_OUT_OF_LINE ingot_type add_named_type(const ingot_type_desc& desc) noexcept {
        ingot_type type = INGOT_FIELD_OPAQUE;
        if (!outcome) return type;
        outcome = status{world_ ? ingot_type_register(world_, &desc, &type)
                                : ingot_cmd_type_register(commands_, &desc, &type)};
        return type;
    }

    INGOT_DETAIL_OUT_OF_LINE result<ingot_component> add_component(const ingot_component_desc& desc) noexcept {
        ingot_component id = 0;
        if (!outcome) return outcome;
        outcome = status{world_ ? ingot_component_register(world_, &desc, &id)
                                : ingot_cmd_component_register(commands_, &desc, &id)};
        return {outcome, id};
    }

private:
    ingot_world* world_ = nullptr;
    ingot_commands* commands_ = nullptr;
};

/// A byte of which bit-fields use only a part, as a container whose one item has the other bits clear.
/// `user` holds the bits that count.
struct partial_byte {
    static unsigned char masked(void* user, unsigned char byte) noexcept {
        return static_cast<unsigned char>(byte & reinterpret_cast<std::uintptr_t>(user));
    }
    static void read(void* user, const void* value, ingot_items_fn fn, void* context) noexcept {
        unsigned char item = masked(user, *static_cast<const unsigned char*>(value));
        fn(context, &item, 1);
    }
    static bool rebuild(void* user, void* value, std::size_t count, ingot_items_fn fn, void* context) noexcept {
        unsigned char item = 0;
        if (count == 1) fn(context, &item, 1);
        *static_cast<unsigned char*>(value) = item;
        return count == 1 && item == masked(user, item);
    }

    static ingot_type kind(registry& types, unsigned char bits) noexcept {
        auto container = descriptor<ingot_container>();
        container.user = reinterpret_cast<void*>(std::uintptr_t{bits});
        container.read = read;
        container.rebuild = rebuild;
        auto desc = descriptor<ingot_type_desc>();
        desc.size = 1;
        desc.element = INGOT_FIELD_U8;
        desc.container = &container;
        return types.add_type("bit-fields", bits, desc);
    }
};

/// What adding a member needs of its type.
struct member_type {
    ingot_type (*kind)(registry&);
    /// 0 for a member that holds nothing.
    std::size_t size;
    std::size_t align;
    bool may_be_bit_field;
};

/// The members of a struct that lies at `base`.
struct placed_members {
    std::uint32_t base;
    span<const member_type> types;
    const std::uint32_t* offsets;
    /// Each has a final zero. NULL if there are none.
    const char* names;

    const char* name(std::size_t index) const noexcept {
        const char* found = names;
        while (found && index > 0) index -= *found++ == 0;
        return found;
    }
};

/// The fields of one struct, in an array of its maker's.
class field_list {
public:
    struct range {
        std::uint32_t begin, end;
        explicit operator bool() const noexcept { return begin < end; }
    };

    field_list(registry& types, span<ingot_field> room) noexcept : types_(types), room_(room) {}

    registry& types() const noexcept { return types_; }
    span<ingot_field> fields() const noexcept { return {room_.data(), count_}; }

    INGOT_DETAIL_OUT_OF_LINE void add(const char* name, ingot_type kind, std::uint32_t offset,
                                      std::size_t size) noexcept {
        if (count_ < room_.size()) room_[count_++] = {name, kind, offset, static_cast<std::uint32_t>(size)};
        else types_.outcome = status{INGOT_LIMIT, "a struct has more fields than its members account for"};
    }

    /// Adds the members that have an offset. Returns whether any is detached.
    INGOT_DETAIL_OUT_OF_LINE bool add(const placed_members& members) noexcept {
        bool detached = false;
        for (std::size_t i = 0; i < members.types.size(); ++i) {
            const member_type& type = members.types[i];
            if (type.size == 0) continue;
            if (members.offsets[i] >= detached_clear) detached = true;
            else add(members.name(i), type.kind(types_), members.base + members.offsets[i], type.size);
        }
        return detached;
    }

    /// Makes opaque each gap between the members that neither alignment nor a table of virtual functions explains.
    INGOT_DETAIL_OUT_OF_LINE void add_unexplained(const placed_members& members, range whole, std::size_t whole_align,
                                                  bool polymorphic) noexcept {
        bool has_alignas = whole_align > sizeof(std::uint64_t);
        for (const member_type& type : members.types) has_alignas &= type.align < whole_align;
        each_gap(whole, [&](range gap) {
            const std::size_t end = gap.end - whole.begin;
            std::size_t align = whole_align;
            for (std::size_t i = 0; i < members.types.size(); ++i) {
                if (members.offsets[i] == end && (!has_alignas || end % align != 0)) align = members.types[i].align;
            }
            const std::size_t table = polymorphic && gap.begin == whole.begin ? sizeof(void*) : 0;
            if (gap.end - gap.begin >= align + table) add(nullptr, INGOT_FIELD_OPAQUE, gap.begin, gap.end - gap.begin);
        });
    }

    /// Makes a member a handle, or an array of them, whether or not the list has it yet.
    void add_handles(std::uint32_t offset, std::size_t size) noexcept {
        for (ingot_field& field : fields()) {
            if (field.offset != offset || field.size != size) continue;
            field.kind = INGOT_FIELD_ENTITY;
            return;
        }
        add(nullptr, INGOT_FIELD_ENTITY, offset, size);
    }

    /// Adds a byte of which `bits` hold a value. It lengthens a run of the same kind that ends there.
    INGOT_DETAIL_OUT_OF_LINE void add_byte(ingot_type kind, std::uint32_t offset, unsigned char bits) noexcept {
        if (bits == 0) return;
        if (bits != 0xff) return add(nullptr, partial_byte::kind(types_, bits), offset, 1);
        ingot_field* last = count_ > 0 ? &room_[count_ - 1] : nullptr;
        if (last && !last->name && last->kind == kind && last->offset + last->size == offset) ++last->size;
        else add(nullptr, kind, offset, 1);
    }

    /// The first bytes of a range that no field covers.
    INGOT_DETAIL_OUT_OF_LINE range gap_in(range rest) const noexcept {
        for (bool moved = true; moved;) {
            moved = false;
            for (const ingot_field& field : fields()) {
                if (field.offset > rest.begin || field.offset + field.size <= rest.begin) continue;
                rest.begin = field.offset + field.size;
                moved = true;
            }
        }
        for (const ingot_field& field : fields()) {
            if (field.offset > rest.begin && field.offset < rest.end) rest.end = field.offset;
        }
        return rest;
    }

    /// Calls `visit` with each gap in a range. It may fill the gap.
    template <class Visit>
    void each_gap(range whole, Visit visit) noexcept {
        for (range gap = gap_in(whole); gap; gap = gap_in({gap.end, whole.end})) visit(gap);
    }

    INGOT_DETAIL_OUT_OF_LINE void fill(range whole, ingot_type kind) noexcept {
        each_gap(whole, [&](range gap) { add(nullptr, kind, gap.begin, gap.end - gap.begin); });
    }

    /// Puts the fields in the order of their offsets, however their members were listed.
    INGOT_DETAIL_OUT_OF_LINE void sort() noexcept {
        for (std::size_t i = 1; i < count_; ++i) {
            for (std::size_t at = i; at > 0 && room_[at - 1].offset > room_[at].offset; --at) {
                std::swap(room_[at - 1], room_[at]);
            }
        }
    }

    /// Settles what bases do to each other: one may lie in the tail of an opaque one, or use its names.
    void reconcile_bases() noexcept {
        for (ingot_field& field : fields()) {
            for (ingot_field& later : span(&field + 1, static_cast<std::size_t>(fields().end() - &field - 1))) {
                if (field.name && later.name && std::string_view(field.name) == later.name) later.name = nullptr;
                if (field.kind == INGOT_FIELD_OPAQUE && later.offset > field.offset &&
                    later.offset - field.offset < field.size) {
                    field.size = later.offset - field.offset;
                }
            }
        }
    }

private:
    registry& types_;
    span<ingot_field> room_;
    std::size_t count_ = 0;
};

} // namespace ingot::detail::types

#endif
