// Changes made later: recording into a lane or a buffer, and playing a buffer back.
#ifndef INGOT_CPP_COMMANDS_HPP
#define INGOT_CPP_COMMANDS_HPP

#include "values.hpp"

namespace ingot {

template <class... Terms>
class query;

namespace detail {

/// The recording calls, for a `Self` that has handle() and home(). They mirror the world's.
template <class Self>
class recorder {
public:
    /// Gives a placeholder, good in later commands of this buffer or of this call of the callback.
    template <class... Values>
    result<entity> spawn(Values&&... values) const noexcept {
        return with_output<entity, ingot_entity>([&](ingot_entity* out) {
            return with_values<registered>(ids(), [&](const ingot_value* array, std::size_t count) {
                return ingot_cmd_spawn(lane(), array, count, out);
            }, std::forward<Values>(values)...);
        });
    }
    template <class... Values>
    result<entity> instantiate(entity source, Values&&... values) const noexcept {
        return with_output<entity, ingot_entity>([&](ingot_entity* out) {
            return with_values<registered>(ids(), [&](const ingot_value* array, std::size_t count) {
                return ingot_cmd_instantiate(lane(), raw(source), array, count, out);
            }, std::forward<Values>(values)...);
        });
    }
    status destroy(entity e) const noexcept { return status{ingot_cmd_destroy(lane(), raw(e))}; }

    template <class... Values>
    status add(entity e, Values&&... values) const noexcept {
        return edit<>(e, std::forward<Values>(values)...);
    }
    template <class T, class... More>
    status add(entity e) const noexcept {
        return edit<>(e, default_of<T>(), default_of<More>()...);
    }
    template <class T, class... More>
    status remove(entity e) const noexcept {
        return edit<T, More...>(e);
    }
    template <class... Removed, class... Values>
    status edit(entity e, Values&&... added) const noexcept {
        return change<registered, ingot_cmd_add, ingot_cmd_remove, ingot_cmd_edit, Removed...>(
            ids(), lane(), e, std::forward<Values>(added)...);
    }

    template <class T>
    status set(entity e, const T& value) const noexcept {
        return with_copy<registered>(ids(), value, [&](ingot_component id, const void* data) {
            return ingot_cmd_set(lane(), raw(e), id, data);
        });
    }
    /// Sets one member and leaves the others as playback finds them.
    template <class T, class Member>
    status patch(entity e, Member T::*member, const std::remove_cv_t<Member>& value) const noexcept {
        static_assert(std::is_trivially_copyable_v<Member>, "patch writes bytes, so the member must be plain bytes");
        static_assert(!info<T>::shared, "a shared component cannot be patched: use set");
        return with_id<registered, T>(ids(), [&](ingot_component id) {
            return ingot_cmd_patch(lane(), raw(e), id, offset_of<T>(member), sizeof(Member), address(value));
        });
    }
    template <class T>
    status enable(entity e, bool enabled = true) const noexcept {
        return with_id<registered, enableable<T>>(ids(), [&](ingot_component id) {
            return ingot_cmd_enable(lane(), raw(e), id, enabled);
        });
    }
    template <class Event>
    status send(const Event& event) const noexcept {
        return with_copy<registered>(ids(), event, [&](ingot_component id, const void* data) {
            return ingot_cmd_send(lane(), id, data);
        });
    }

    // The query is matched at playback. A job's lane refuses these three.

    template <class... Terms>
    status bulk_destroy(const query<Terms...>& matching) const noexcept {
        return status{ingot_cmd_bulk_destroy(lane(), matching.handle())};
    }
    template <class T, class... Terms>
    status bulk_add(const query<Terms...>& matching, const T& value) const noexcept {
        return with_copy<registered>(ids(), value, [&](ingot_component id, const void* data) {
            return ingot_cmd_bulk_add(lane(), matching.handle(), id, data);
        });
    }
    template <class T, class... Terms>
    status bulk_add(const query<Terms...>& matching) const noexcept {
        return with_id<registered, defaulted<T>>(ids(), [&](ingot_component id) {
            return ingot_cmd_bulk_add(lane(), matching.handle(), id, nullptr);
        });
    }
    template <class T, class... Terms>
    status bulk_remove(const query<Terms...>& matching) const noexcept {
        return with_id<registered, T>(ids(), [&](ingot_component id) {
            return ingot_cmd_bulk_remove(lane(), matching.handle(), id);
        });
    }

private:
    ingot_commands* lane() const noexcept { return static_cast<const Self*>(this)->handle(); }
    state* ids() const noexcept { return static_cast<const Self*>(this)->home(); }
};

} // namespace detail

/// Records into a lane or buffer that someone else owns. A job, system or listener gets one as a
/// parameter, good until it returns. The types that it names must be registered beforehand.
class commands : public detail::recorder<commands> {
public:
    ingot_commands* handle() const noexcept { return handle_; }

private:
    friend struct detail::access;
    friend class detail::recorder<commands>;
    commands(detail::state* home, ingot_commands* handle) noexcept : home_(home), handle_(handle) {}
    detail::state* home() const noexcept { return home_; }

    detail::state* home_;
    ingot_commands* handle_;
};

/// Owns a command buffer, from world::make_commands. It records as `commands` does.
class command_buffer : public detail::recorder<command_buffer> {
public:
    command_buffer() noexcept = default;

    /// Makes the changes, and gives the number of commands that were skipped.
    result<std::size_t> playback() noexcept {
        return detail::with_output<std::size_t>([&](std::size_t* skipped) {
            return ingot_commands_playback(handle(), skipped);
        });
    }
    /// Drops what was recorded, keeps the memory, and allows recording again.
    status reset() noexcept { return status{ingot_commands_reset(handle())}; }
    /// What a placeholder became, from playback until reset; otherwise entity::none.
    [[nodiscard]] entity resolve(entity placeholder) const noexcept {
        return entity{ingot_commands_resolve(handle(), detail::raw(placeholder))};
    }

    operator commands() & noexcept { return detail::access::make<commands>(home(), handle()); }
    ingot_commands* handle() const noexcept { return buffer_.get(); }

private:
    friend struct detail::access;
    friend class detail::recorder<command_buffer>;
    explicit command_buffer(detail::owned<ingot_commands> buffer) noexcept : buffer_(std::move(buffer)) {}
    detail::state* home() const noexcept { return buffer_.home(); }

    detail::owned<ingot_commands> buffer_;
};

} // namespace ingot

#endif
