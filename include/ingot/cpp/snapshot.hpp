// Rollback: a saved state of a world, and where two worlds differ.
#ifndef INGOT_CPP_SNAPSHOT_HPP
#define INGOT_CPP_SNAPSHOT_HPP

#include "form.hpp"
#include "handles.hpp"

namespace ingot {

/// Owns a snapshot, from world::make_snapshot. It holds nothing until it captures.
template <class Form>
class basic_snapshot {
public:
    basic_snapshot() noexcept = default;

    /// Copies what differs from what the snapshot holds. INGOT_NOT_COPYABLE where an entity has a
    /// component that can only be moved.
    status_in<Form> capture() noexcept { return deliver(ingot_snapshot_capture(handle())); }
    /// Puts back entities, values, bits, iteration order and the handles to come. It can be repeated.
    status_in<Form> restore() const noexcept { return deliver(ingot_snapshot_restore(handle())); }

    ingot_snapshot* handle() const noexcept { return snapshot_.get(); }

private:
    friend struct detail::access;
    explicit basic_snapshot(detail::owned<ingot_snapshot> handle) noexcept : snapshot_(std::move(handle)) {}

    status_in<Form> deliver(ingot_status code) const noexcept {
        return detail::deliver<Form>(snapshot_.home(), status{code});
    }

    detail::owned<ingot_snapshot> snapshot_;
};

/// What world::diff finds.
struct difference {
    /// The first entity that differs, or entity::none where the worlds agree.
    ingot::entity entity = ingot::entity::none;
    /// The name of its first component that differs, or NULL where it is alive in only one world.
    /// It lives as long as both worlds.
    const char* component = nullptr;
};

} // namespace ingot

#endif
