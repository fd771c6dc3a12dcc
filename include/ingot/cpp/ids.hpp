// From a type to its id in one world: a look into the state's table, and registration the first time.
//
// Each type has a common entry, under key_of<T>. Some also have one for each module, under an address in
// that module, and it is then this entry that a call looks for: a type with hooks, so that each module's
// first use takes the slow path and attaches the module (see handover.hpp); and a type that may have a
// namesake, since an address tells the two apart at no cost.
#ifndef INGOT_CPP_IDS_HPP
#define INGOT_CPP_IDS_HPP

#include "handover.hpp"
#include "inheritance.hpp"
#include "requirements.hpp"

namespace ingot::detail {

/// How the owner registers a type.
struct by_owner {
    static constexpr bool may_replace_hooks = true;
    by_owner registrar() const noexcept { return *this; }
    ingot_world* target() const noexcept { return home->world; }
    void ran_out_of_memory() const noexcept {}
    state* home;
};

/// How a command registers a type, on any thread.
struct by_command {
    static constexpr bool may_replace_hooks = false;
    by_command registrar() const noexcept { return *this; }
    ingot_commands* target() const noexcept { return lane; }
    /// The lane knows nothing of the wrapper's own allocations, and its job must not lose just one command.
    void ran_out_of_memory() const noexcept { ingot_cmd_out_of_memory(lane); }
    state* home;
    ingot_commands* lane;
};

/// An address that no other type of this module has.
template <class T>
struct INGOT_DETAIL_PER_MODULE marker {
    static std::uint64_t address() noexcept { return reinterpret_cast<std::uintptr_t>(&byte); }
    static inline char byte;
};

/// How the calling module knows a type. A slow path takes it from its caller, since the dynamic linker
/// may pick another module's copy of the slow path.
struct module_use {
    /// The key of the entry that a call looks for.
    std::uint64_t key;
    /// NULL if the type needs no code.
    const type_code* code;
};

template <class T>
INGOT_DETAIL_GLUE module_use use_of() noexcept {
    // Only a type with code has its entry cleared with its module, so a marker's key also covers the type.
    if constexpr (info<T>::has_code) return {code_of<T>::get().own_key(), &code_of<T>::get()};
    else if constexpr (info<T>::may_have_namesake) return {info<T>::key + marker<T>::address(), nullptr};
    else return {info<T>::key, nullptr};
}

/// The id if this state has it, or 0. Any thread may ask at any time.
template <class T>
INGOT_DETAIL_GLUE ingot_component cached_id([[maybe_unused]] const state* home) noexcept {
    if constexpr (info<T>::built_in != 0) {
        return info<T>::built_in;
    } else {
        const state::entry* known = home ? home->find(info<T>::key, use_of<T>().key) : nullptr;
        return known ? known->id.load(std::memory_order_acquire) : 0;
    }
}

/// Registers a type with hooks, and notes whose they are. The module is attached first, so that the
/// world never has hooks that the state does not know of.
template <class T, class Registrar>
result<ingot_component> register_with_code(Registrar by, const type_code& code, state::entry& type,
                                           bool replace) noexcept {
    if (!attach(by.home, code.source)) return by.home->out_of_memory();
    if (type.orphaned) {
        if constexpr (Registrar::may_replace_hooks) replace = true;
        else return refuse(by.home, "a command's type has lost its hooks with their module; call replace_hooks");
    }
    constexpr auto name = name_of<T>();
    const bool gives_hooks = replace || !ingot_component_find(by.home->world, name.text);
    const result<ingot_component> id = register_type<T>(by.target(), replace ? INGOT_REPLACE_HOOKS : 0);
    if (id && gives_hooks) {
        type.hooks_from = code.source;
        type.orphaned = false;
    }
    return id;
}

template <class T, class Registrar>
result<ingot_component> register_and_enter(Registrar by, module_use use, bool replace) noexcept {
    if (!world_of(by.home)) return no_world();
    state::entry* type = by.home->find_or_add(info<T>::key, key_of<T>());
    state::entry* own = type ? by.home->find_or_add(info<T>::key, use.key) : nullptr;
    if (!own || !note_bases<T>(by.home)) return by.home->out_of_memory();
    result<ingot_component> id = status{};
    if constexpr (info<T>::has_code) {
        if (use.code->source->departed) return register_type<T>(by.target(), 0);
        id = register_with_code<T>(by, *use.code, *type, replace);
    } else {
        id = register_type<T>(by.target(), replace ? INGOT_REPLACE_HOOKS : 0);
    }
    if (id) own->id = type->id = *id;
    constexpr auto name = name_of<T>();
    if (id.code() == INGOT_BUSY && !replace) by.home->errors.blame_first_use(id, name.text);
    return id;
}

template <class T, class Registrar>
INGOT_DETAIL_OUT_OF_LINE result<ingot_component> enrol(Registrar by, module_use use, bool replace) noexcept {
    const result<ingot_component> id = register_and_enter<T>(by, use, replace);
    if (id.code() == INGOT_OUT_OF_MEMORY) by.ran_out_of_memory();
    return id;
}

/// Gives the id of T, which it registers if it is new.
template <class T, class Registrar>
INGOT_DETAIL_GLUE status resolve(Registrar by, ingot_component& id) noexcept {
    id = cached_id<T>(by.home);
    if constexpr (info<T>::built_in == 0) {
        if (INGOT_DETAIL_UNLIKELY(!id)) {
            const result<ingot_component> enrolled = enrol<T>(by.registrar(), use_of<T>(), false);
            if (!enrolled) return enrolled;
            id = *enrolled;
        }
    }
    return {};
}

/// The id of a type that another module has registered through this state, or 0.
inline ingot_component share_id(state* home, std::uint64_t hash, std::uint64_t key, module_use use) noexcept {
    const state::entry* type = home->find(hash, key);
    const ingot_component id = type ? type->id.load() : 0;
    // A type that has lost its hooks must go on taking the slow path, until a call that registers gives it some.
    if (!id || type->orphaned) return id;
    if (use.code && (use.code->source->departed || !attach(home, use.code->source))) return id;
    if (state::entry* own = home->find_or_add(hash, use.key)) own->id = id;
    return id;
}

template <class T>
INGOT_DETAIL_OUT_OF_LINE ingot_component id_by_name(state* home, [[maybe_unused]] module_use use) noexcept {
    if (!world_of(home)) return 0;
    if constexpr (info<T>::has_code || info<T>::may_have_namesake) {
        if (const ingot_component id = share_id(home, info<T>::key, key_of<T>(), use)) return id;
    }
    constexpr auto name = name_of<T>();
    const ingot_component id = ingot_component_find(home->world, name.text);
    auto known = descriptor<ingot_component_desc>();
    if (!id || ingot_component_info(home->world, id, &known) != INGOT_OK) return 0;
    if (is_namesake<T>(home->world)) {
        home->errors.refuse_read(INGOT_MISMATCH, "two types have this name: give one a component_traits::name",
                                 name.text);
        return 0;
    }
    const bool owning = known.hooks && known.hooks->destroy;
    const bool fits = known.storage == info<T>::storage && known.size == info<T>::size &&
                      (info<T>::tag || known.align >= alignof(typename info<T>::value));
    if (fits && owning != info<T>::plain) return id;
    home->errors.refuse_read(INGOT_MISMATCH, "the world knows this name with another layout", name.text);
    return 0;
}

/// How a read gets an id: it registers nothing, but finds what C or another wrapper registered.
template <class T>
INGOT_DETAIL_GLUE ingot_component find_id(state* home) noexcept {
    const ingot_component id = cached_id<T>(home);
    return INGOT_DETAIL_UNLIKELY(!id) ? id_by_name<T>(home, use_of<T>()) : id;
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
