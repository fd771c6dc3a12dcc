// Hooks leave with their module, and those of another module that has the type take over.
//
// A module lists each type with hooks that it instantiates, whether or not that code ever runs. Its
// first use of such a type in a world attaches it to that world's state. When its statics are
// destroyed, each world that has its hooks gets those of the state's creator or of another attached
// module. If none has the type, the next module to use it gives the hooks.
#ifndef INGOT_CPP_HANDOVER_HPP
#define INGOT_CPP_HANDOVER_HPP

#include "component.hpp"
#include "state.hpp"

namespace ingot::detail {

/// Returns false if the module is new to the state and there is no memory.
inline bool attach(state* home, code_module* guest) noexcept {
    if (guest == home->creator) return true;
    const scoped_lock locked(home->adding);
    for (const attachment* link = home->attachments; link; link = link->next_of_state) {
        if (link->guest == guest) return true;
    }
    void* block = home->allocate(sizeof(attachment), alignof(attachment));
    if (!block) return false;
    home->attachments = ::new (block) attachment{home, guest, home->attachments, nullptr};
    guest->link(home->attachments);
    return true;
}

/// Takes an attachment that its module has unlinked out of its state too, and frees it.
inline void detach(attachment* link) noexcept {
    state* home = link->home;
    const scoped_lock locked(home->adding);
    attachment** at = &home->attachments;
    while (*at != link) at = &(*at)->next_of_state;
    *at = link->next_of_state;
    home->deallocate(link, sizeof(attachment), alignof(attachment));
}

/// Some module's code for a type, or NULL. The creator comes first, since it is the last to go.
inline const type_code* find_heir(state* home, const type_code& leaving) noexcept {
    const scoped_lock locked(home->adding);
    const type_code* heir = home->creator->find(leaving);
    for (const attachment* link = home->attachments; link && !heir; link = link->next_of_state) {
        heir = link->guest->find(leaving);
    }
    return heir;
}

/// Removes all that a state has of one type's code, whose module is already detached.
inline void hand_over(state* home, const type_code& leaving) noexcept {
    // The next module to be loaded may have the same addresses.
    if (state::entry* own = home->find(leaving.hash, leaving.own_key())) own->id = 0;
    state::entry* type = home->find(leaving.hash, leaving.key());
    if (!home->world || !type || type->hooks_from != leaving.source) return;

    const type_code* heir = find_heir(home, leaving);
    if (heir) (void)ingot_sync(home->world);
    const bool replaced = heir && heir->replace_hooks(home->world) == INGOT_OK;
    type->hooks_from = replaced ? heir->source : nullptr;
    type->orphaned = !replaced;
    (void)home->errors.flush(INGOT_OK);
}

/// Its destructor runs when the module is unloaded.
struct INGOT_DETAIL_PER_MODULE departure {
    ~departure() {
        code_module& self = this_module::self;
        self.departed = true;
        while (attachment* link = self.unlink_first()) {
            state* home = link->home;
            detach(link);
            for (const type_code* type = self.types; type; type = type->next) hand_over(home, *type);
        }
    }

    static bool enlist(type_code& type) noexcept {
        static const departure at_unload;
        type.next = std::exchange(this_module::self.types, &type);
        return true;
    }
};

template <class T>
struct INGOT_DETAIL_PER_MODULE code_of {
    /// Naming this puts T on the module's list.
    INGOT_DETAIL_GLUE static const type_code& get() noexcept {
        (void)&listed;
        return code;
    }

private:
    static std::uint64_t key() noexcept { return key_of<T>(); }
    static ingot_status replace_hooks(ingot_world* world) noexcept {
        return register_type<T>(world, INGOT_REPLACE_HOOKS).code();
    }

    static inline type_code code{info<T>::key, key, replace_hooks, &this_module::self, nullptr};
    static inline const bool listed = departure::enlist(code);
};

} // namespace ingot::detail

#endif
