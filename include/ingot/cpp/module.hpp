// What each executable or shared object knows of itself: the types that it has hooks for, and the
// worlds in which it has used them. handover.hpp uses both when the module is unloaded.
#ifndef INGOT_CPP_MODULE_HPP
#define INGOT_CPP_MODULE_HPP

#include "lock.hpp"

namespace ingot::detail {

class state;
struct code_module;

/// One module's code for one type.
struct type_code {
    /// info<T>::key, which picks the type's bucket in a state's table.
    std::uint64_t hash;
    /// key_of<T>, which tells the type from its namesakes and is the same in every module.
    std::uint64_t (*key)();
    /// Makes this code the type's hooks.
    ingot_status (*replace_hooks)(ingot_world* world);
    code_module* source;
    type_code* next;

    /// The key under which a state keeps the type's id for this module alone.
    std::uint64_t own_key() const noexcept { return reinterpret_cast<std::uintptr_t>(this); }
};

/// Joins a module to a state that another module made. It is in a list of each.
struct attachment {
    state* home;
    code_module* guest;
    attachment* next_of_state;
    attachment* next_of_module;
};

/// It has no destructor, so it stays good while the module's other statics go.
struct code_module {
    /// It grows only while the module's statics are initialised.
    type_code* types = nullptr;
    attachment* attachments = nullptr;
    /// Guards `attachments`, since different worlds may have different threads.
    std::atomic<bool> linking{false};
    /// Set once the module has handed its hooks over.
    std::atomic<bool> departed{false};

    void link(attachment* added) noexcept {
        const scoped_lock locked(linking);
        added->next_of_module = std::exchange(attachments, added);
    }
    void unlink(const attachment* removed) noexcept {
        const scoped_lock locked(linking);
        attachment** at = &attachments;
        while (*at && *at != removed) at = &(*at)->next_of_module;
        if (*at) *at = removed->next_of_module;
    }
    attachment* unlink_first() noexcept {
        const scoped_lock locked(linking);
        return attachments ? std::exchange(attachments, attachments->next_of_module) : nullptr;
    }

    /// This module's code for the same type, or NULL.
    const type_code* find(const type_code& other) const noexcept {
        const type_code* type = types;
        while (type && (type->hash != other.hash || type->key() != other.key())) type = type->next;
        return type;
    }
};

struct INGOT_DETAIL_PER_MODULE this_module {
    static inline code_module self;
};

} // namespace ingot::detail

#endif
