// The reads of one entity. They have no status, so a refusal looks like an answer of NULL or false;
// each such answer is therefore checked, and any other costs nothing more.
#ifndef INGOT_CPP_WORLD_READS_HPP
#define INGOT_CPP_WORLD_READS_HPP

#include "ids.hpp"
#include "world_base.hpp"

namespace ingot::detail {

/// A dead entity, a missing component or an unknown type gives false or NULL. A read that is refused aborts
/// in the direct form. In the checked form it gives false or NULL too, and is reported at once.
template <class Form>
class world_reads : public world_base {
public:
    /// The id for the C API, or 0 where the type is not registered.
    template <class T>
    [[nodiscard]] ingot_component id() const noexcept {
        const ingot_component component = find_id<T>(home_);
        if (!component && handle()) check_read<Form>(home_);
        return component;
    }

    [[nodiscard]] bool is_alive(entity e) const noexcept { return presence(ingot_is_alive(handle(), raw(e))); }
    template <class T>
    [[nodiscard]] bool has(entity e) const noexcept {
        const ingot_component component = id<T>();
        return presence(component && ingot_has(handle(), raw(e), component));
    }
    template <class T>
    [[nodiscard]] bool is_enabled(entity e) const noexcept {
        return read<T>(ingot_is_enabled, e);
    }
    /// Good until the next structural change or job. A job takes a lookup in its place.
    template <class T>
    [[nodiscard]] const T* get(entity e) const noexcept {
        return static_cast<const T*>(read<valued<T>>(ingot_get, e));
    }
    /// Marks the column changed.
    template <class T>
    [[nodiscard]] T* get_mut(entity e) noexcept {
        return static_cast<T*>(read<writable<valued<T>>>(ingot_get_mut, e));
    }

protected:
    world_reads() noexcept = default;
    world_reads(state* home, world_role role) noexcept : world_base(home, role) {}

private:
    /// A destructor may ask what exists, and finds nothing while the world is freed.
    bool presence(bool found) const noexcept {
        if (!found && !handle() && !(home_ && home_->closing)) check_read<Form>(home_);
        return found;
    }

    template <class T, class Function>
    INGOT_DETAIL_GLUE auto read(Function function, entity e) const noexcept {
        const ingot_component component = find_id<T>(home_);
        using answer = decltype(function(handle(), 0, 0));
        const answer found = component ? function(handle(), raw(e), component) : answer{};
        if (!found && (!handle() || home_->errors.has_refused_read() || !home_->errors.is_listening())) {
            check_miss(e, std::is_pointer_v<answer> ? component : 0);
        }
        return found;
    }

    /// `wanted` is the component if its value was asked for, or else 0.
    INGOT_DETAIL_COLD void check_miss([[maybe_unused]] entity e,
                                      [[maybe_unused]] ingot_component wanted) const noexcept {
        check_read<Form>(home_);
        if constexpr (std::is_same_v<Form, direct_form>) {
            // A borrowed world's messages go to its owner, but only a refusal hides a value that is there.
            if (wanted && !home_->errors.is_listening() && ingot_has(handle(), raw(e), wanted)) {
                status{INGOT_BUSY, "get was refused in or beside a job, or in a hook; take a lookup"}.or_abort("", 0);
            }
        }
    }
};

} // namespace ingot::detail

#endif
