// From a type to its id in one world: a look into the state's table, and registration the first time.
//
// A type with hooks has an entry for each module besides its common one, so that each module's first
// use of it takes the slow path, and attaches the module (see handover.hpp).
#ifndef INGOT_CPP_IDS_HPP
#define INGOT_CPP_IDS_HPP

#include "handover.hpp"
#include "inheritance.hpp"

namespace ingot::detail {

/// How the owner registers a type.
struct by_owner {
    static constexpr bool may_replace_hooks = true;
    by_owner registrar() const noexcept { return *this; }
    ingot_world* target() const noexcept { return home->world; }
    state* home;
};

/// How a command registers a type, on any thread.
struct by_command {
    static constexpr bool may_replace_hooks = false;
    by_command registrar() const noexcept { return *this; }
    ingot_commands* target() const noexcept { return lane; }
    state* home;
    ingot_commands* lane;
};

/// This module's code for T, or NULL if T needs none. A slow path takes it from its caller, since the
/// dynamic linker may pick another module's copy of the slow path.
template <class T>
INGOT_DETAIL_GLUE const type_code* code_for() noexcept {
    if constexpr (has_code<T>) return &code_of<T>::get();
    else return nullptr;
}

/// The id if this state has it, or 0. Any thread may ask at any time.
template <class T>
INGOT_DETAIL_GLUE ingot_component cached_id([[maybe_unused]] const state* home) noexcept {
    if constexpr (info<T>::built_in != 0) {
        return info<T>::built_in;
    } else {
        std::uint64_t key = info<T>::key;
        if constexpr (has_code<T>) key = code_of<T>::get().own_key();
        const state::entry* known = home ? home->find(info<T>::key, key) : nullptr;
        return known ? known->id.load(std::memory_order_acquire) : 0;
    }
}

/// The entry in which a module keeps a type's id, or NULL if there is no memory.
inline state::entry* own_entry(state* home, const type_code& code) noexcept {
    return attach(home, code.source) ? home->find_or_add(code.key, code.own_key()) : nullptr;
}

/// Registers a type with hooks, and notes whose they are. All memory is taken first, so that the world
/// never has hooks that the state does not know of.
template <class T, class Registrar>
result<ingot_component> register_with_code(Registrar by, const type_code& code, state::entry& type,
                                           bool replace) noexcept {
    if (code.source->departed) return register_type<T>(by.target(), 0);
    state::entry* own = own_entry(by.home, code);
    if (!own) return by.home->out_of_memory();
    if (type.orphaned) {
        if constexpr (Registrar::may_replace_hooks) replace = true;
        else return refuse(by.home, "a command's type has lost its hooks with their module; call replace_hooks");
    }
    constexpr auto name = name_of<T>();
    const bool gives_hooks = replace || !ingot_component_find(by.home->world, name.text);
    const result<ingot_component> id = register_type<T>(by.target(), replace ? INGOT_REPLACE_HOOKS : 0);
    if (!id) return id;
    if (gives_hooks) {
        type.hooks_from = code.source;
        type.orphaned = false;
    }
    own->id = *id;
    return id;
}

template <class T, class Registrar>
INGOT_DETAIL_COLD result<ingot_component> enrol(Registrar by, [[maybe_unused]] const type_code* code,
                                                bool replace) noexcept {
    if (!world_of(by.home)) return no_world();
    state::entry* type = by.home->find_or_add(info<T>::key);
    if (!type || !note_bases<T>(by.home)) return by.home->out_of_memory();
    result<ingot_component> id = status{};
    if constexpr (has_code<T>) id = register_with_code<T>(by, *code, *type, replace);
    else id = register_type<T>(by.target(), replace ? INGOT_REPLACE_HOOKS : 0);
    if (id) type->id = *id;
    return id;
}

/// Gives the id of T, which it registers if it is new.
template <class T, class Registrar>
INGOT_DETAIL_GLUE status resolve(Registrar by, ingot_component& id) noexcept {
    id = cached_id<T>(by.home);
    if constexpr (info<T>::built_in == 0) {
        if (!id) {
            const result<ingot_component> enrolled = enrol<T>(by.registrar(), code_for<T>(), false);
            if (!enrolled) return enrolled;
            id = *enrolled;
        }
    }
    return {};
}

/// The id of a type that another module has registered through this state, or 0.
inline ingot_component share_id(state* home, const type_code& code) noexcept {
    const state::entry* type = home->find(code.key);
    const ingot_component id = type ? type->id.load() : 0;
    // A type without hooks must go on taking the slow path, until a call that registers gives it some.
    if (!id || type->orphaned || code.source->departed) return id;
    if (state::entry* own = own_entry(home, code)) own->id = id;
    return id;
}

template <class T>
INGOT_DETAIL_COLD ingot_component id_by_name(state* home, [[maybe_unused]] const type_code* code) noexcept {
    if (!world_of(home)) return 0;
    if constexpr (has_code<T>) {
        if (const ingot_component id = share_id(home, *code)) return id;
    }
    constexpr auto name = name_of<T>();
    const ingot_component id = ingot_component_find(home->world, name.text);
    auto known = descriptor<ingot_component_desc>();
    if (!id || ingot_component_info(home->world, id, &known) != INGOT_OK) return 0;
    const bool owning = known.hooks && known.hooks->destroy;
    const bool fits = known.size == info<T>::size && (info<T>::tag || known.align >= alignof(T));
    if (fits && owning != info<T>::plain) return id;
    home->errors.warn(INGOT_MISMATCH, "the world knows this name with another layout", name.text);
    return 0;
}

/// How a read gets an id: it registers nothing, but finds what C or another wrapper registered.
template <class T>
INGOT_DETAIL_GLUE ingot_component find_id(state* home) noexcept {
    const ingot_component id = cached_id<T>(home);
    return id ? id : id_by_name<T>(home, code_for<T>());
}

/// Makes a C call with the id of T.
template <class T, class Registrar, class Call>
INGOT_DETAIL_GLUE status with_id(Registrar by, Call call) noexcept {
    ingot_component id = 0;
    const status resolved = resolve<T>(by, id);
    return resolved ? status{call(id)} : resolved;
}

} // namespace ingot::detail

#endif
