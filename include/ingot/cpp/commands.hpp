// Changes made later: recording into a lane or a buffer, and playing a buffer back.
#ifndef INGOT_CPP_COMMANDS_HPP
#define INGOT_CPP_COMMANDS_HPP

#include "values.hpp"

namespace ingot {
namespace detail {

/// Stands for a by_command, whose lane only a first use needs.
template <class Recorder>
struct by_recorder {
    by_command registrar() const noexcept { return {home, recorder.handle()}; }
    state* home;
    const Recorder& recorder;
};

/// The id of the component to patch. If T was `Deduced` from a member, it may be only a base of the one meant.
template <class T, bool Deduced>
INGOT_DETAIL_OUT_OF_LINE result<ingot_component> patched_id(by_command by) noexcept {
    if constexpr (Deduced) {
        if (is_base<T>(by.home) || (is_base<void>(by.home) && !find_id<T>(by.home))) {
            check_read<checked_form>(by.home);
            return refuse(by.home, "a component may inherit the member that patch was given; name the component, "
                                   "as in patch<Health>(e, &Health::value, 1)");
        }
    }
    return with_output<ingot_component>([&](ingot_component* id) { return resolve<T>(by, *id); });
}

/// The recording calls, for a `Self` that has handle() and home(). They mirror the world's.
template <class Form, class Self>
class recorder {
public:
    /// Gives a placeholder, good in later commands of this buffer or of this call of the callback.
    template <class... Values>
    INGOT_DETAIL_GLUE result_in<Form, entity> spawn(Values&&... values) const noexcept {
        ingot_entity made = 0;
        const status outcome = with_values(ids(), [&](const ingot_value* array, std::size_t count) {
            return ingot_cmd_spawn(lane(), array, count, &made);
        }, std::forward<Values>(values)...);
        return deliver(result<entity>(outcome, entity{made}));
    }
    template <class... Values>
    result_in<Form, entity> instantiate(entity source, Values&&... values) const noexcept {
        ingot_entity made = 0;
        const status outcome = with_values(ids(), [&](const ingot_value* array, std::size_t count) {
            return ingot_cmd_instantiate(lane(), raw(source), array, count, &made);
        }, std::forward<Values>(values)...);
        return deliver(result<entity>(outcome, entity{made}));
    }
    status_in<Form> destroy(entity e) const noexcept { return deliver(status{ingot_cmd_destroy(lane(), raw(e))}); }

    template <class... Values>
    INGOT_DETAIL_GLUE status_in<Form> add(entity e, Values&&... values) const noexcept {
        return edit<>(e, std::forward<Values>(values)...);
    }
    template <class T, class... More>
    status_in<Form> add(entity e) const noexcept {
        return edit<>(e, default_of<T>(), default_of<More>()...);
    }
    template <class T, class... More>
    status_in<Form> remove(entity e) const noexcept {
        return edit<T, More...>(e);
    }
    template <class... Removed, class... Values>
    INGOT_DETAIL_GLUE status_in<Form> edit(entity e, Values&&... added) const noexcept {
        return deliver(edit_entity<ingot_cmd_add, ingot_cmd_remove, ingot_cmd_edit, Removed...>(
            ids(), lane(), e, std::forward<Values>(added)...));
    }

    // With their types named, the calls above take only rvalues. These take the rest.

    template <class T, class... More>
    result_in<Form, entity> spawn(const named<T>& value, const named<More>&... more) const noexcept {
        return spawn(value, more...);
    }
    template <class T, class... More>
    result_in<Form, entity> instantiate(entity source, const named<T>& value,
                                        const named<More>&... more) const noexcept {
        return instantiate(source, value, more...);
    }
    template <class T, class... More>
    status_in<Form> add(entity e, const named<T>& value, const named<More>&... more) const noexcept {
        return edit<>(e, value, more...);
    }

    template <class T>
    INGOT_DETAIL_GLUE status_in<Form> set(entity e, const T& value) const noexcept {
        return deliver(with_copy(ids(), value, [&](ingot_component id, const void* data) {
            return ingot_cmd_set(lane(), raw(e), id, data);
        }));
    }
    /// Sets one member and leaves the others as playback finds them. The component is the member's class.
    /// If a component derives from that class, name the one that is meant: `patch<Health>(e, &Health::value, 1)`.
    template <class Component = void, class Member, class Owner>
    INGOT_DETAIL_GLUE status_in<Form> patch(entity e, Member Owner::*member,
                                            const std::remove_cv_t<Member>& value) const noexcept {
        using T = std::conditional_t<std::is_void_v<Component>, Owner, Component>;
        static_assert(std::is_trivially_copyable_v<Member>, "patch writes bytes, so the member must be plain bytes");
        static_assert(!std::is_trivially_copyable_v<Member> || !holds<std::remove_cv_t<Member>>(types::holds_container),
                      "an optional, a variant or another container cannot be patched: set the whole component");
        static_assert(!info<T>::shared && !info<T>::relation,
                      "a shared component or a relation cannot be patched: use set");
        static_assert(std::is_convertible_v<Member Owner::*, Member T::*>,
                      "the member is not one of the component's own, or of a public base that is not virtual");
        constexpr bool deduced = std::is_void_v<Component>;
        ingot_component id = cached_id<T>(ids().home);
        if (!id || (deduced && is_base<T>(ids().home))) {
            const result<ingot_component> found = patched_id<T, deduced>(ids().registrar());
            if (!found) return deliver(status{found});
            id = *found;
        }
        const std::size_t offset = member_offset<T, Member>(member);
        return deliver(status{ingot_cmd_patch(lane(), raw(e), id, offset, sizeof(Member), address(value))});
    }
    template <class T>
    status_in<Form> enable(entity e, bool enabled = true) const noexcept {
        return deliver(with_id<enableable<T>>(ids(), [&](ingot_component id) {
            return ingot_cmd_enable(lane(), raw(e), id, enabled);
        }));
    }
    /// Appends to the list T.
    template <class T>
    status_in<Form> push_back(entity e, const listed_item<T>& added) const noexcept {
        return splice<T>(e, INGOT_END, 0, {address(added), 1});
    }
    /// As list_ref::splice, in the list as playback finds it.
    template <class T>
    status_in<Form> splice(entity e, std::size_t at, std::size_t removed,
                           given_items<listed_item<T>> added = {}) const noexcept {
        return deliver(with_id<T>(ids(), [&](ingot_component id) {
            return ingot_cmd_splice(lane(), raw(e), id, at, removed, added.data(), added.size());
        }));
    }
    template <class Relation = parent>
    status_in<Form> reorder(entity source, entity before) const noexcept {
        return deliver(with_id<relation<Relation>>(ids(), [&](ingot_component id) {
            return ingot_cmd_reorder(lane(), raw(source), id, raw(before));
        }));
    }
    template <class Event>
    status_in<Form> send(const Event& event) const noexcept {
        return deliver(with_copy(ids(), event, [&](ingot_component id, const void* data) {
            return ingot_cmd_send(lane(), id, data);
        }));
    }

    // The query is matched at playback. A job's lane refuses these.

    template <class QueryForm, class... Terms>
    status_in<Form> bulk_destroy(const basic_query<QueryForm, Terms...>& matching) const noexcept {
        return deliver(status{ingot_cmd_bulk_destroy(lane(), access::bulk_handle(matching))});
    }
    template <class T, class QueryForm, class... Terms>
    status_in<Form> bulk_add(const basic_query<QueryForm, Terms...>& matching, const T& value) const noexcept {
        return deliver(with_copy(ids(), value, [&](ingot_component id, const void* data) {
            return ingot_cmd_bulk_add(lane(), access::bulk_handle(matching), id, data);
        }));
    }
    template <class T, class QueryForm, class... Terms>
    status_in<Form> bulk_add(const basic_query<QueryForm, Terms...>& matching) const noexcept {
        return deliver(with_id<defaulted<T>>(ids(), [&](ingot_component id) {
            return ingot_cmd_bulk_add(lane(), access::bulk_handle(matching), id, nullptr);
        }));
    }
    template <class T, class QueryForm, class... Terms>
    status_in<Form> bulk_remove(const basic_query<QueryForm, Terms...>& matching) const noexcept {
        return deliver(with_id<T>(ids(), [&](ingot_component id) {
            return ingot_cmd_bulk_remove(lane(), access::bulk_handle(matching), id);
        }));
    }

protected:
    template <class Outcome>
    INGOT_DETAIL_GLUE auto deliver(const Outcome& outcome) const noexcept {
        return detail::deliver<Form>(access::home(self()), outcome);
    }

private:
    const Self& self() const noexcept { return *static_cast<const Self*>(this); }
    ingot_commands* lane() const noexcept { return self().handle(); }
    by_recorder<Self> ids() const noexcept { return {access::home(self()), self()}; }
};

} // namespace detail

/// Records into a lane or buffer that someone else owns. A job, system or listener gets one as a
/// parameter, good until it returns. It converts to the other form.
template <class Form>
class basic_commands : public detail::recorder<Form, basic_commands<Form>> {
public:
    template <class OtherForm>
    basic_commands(const basic_commands<OtherForm>& other) noexcept
        : basic_commands(detail::access::home(other), other.handle()) {}

    ingot_commands* handle() const noexcept { return handle_; }

private:
    friend struct detail::access;
    basic_commands(detail::state* home, ingot_commands* handle) noexcept : home_(home), handle_(handle) {}
    detail::state* home() const noexcept { return home_; }

    detail::state* home_;
    ingot_commands* handle_;
};

/// Owns a command buffer, from world::make_commands. It records as `commands` does.
template <class Form>
class basic_command_buffer : public detail::recorder<Form, basic_command_buffer<Form>> {
public:
    basic_command_buffer() noexcept = default;

    /// Makes the changes, and gives the number of commands that were skipped.
    result_in<Form, std::size_t> playback() noexcept {
        return this->deliver(detail::with_output<std::size_t>([&](std::size_t* skipped) {
            return detail::flushed(home(), ingot_commands_playback(handle(), skipped));
        }));
    }
    /// Drops what was recorded, keeps the memory, and allows recording again.
    status_in<Form> reset() noexcept { return this->deliver(status{ingot_commands_reset(handle())}); }
    /// What a placeholder became, from playback until reset; otherwise entity::none.
    [[nodiscard]] entity resolve(entity placeholder) const noexcept {
        return entity{ingot_commands_resolve(handle(), detail::raw(placeholder))};
    }

    template <class AnyForm>
    operator basic_commands<AnyForm>() & noexcept {
        return detail::access::make<basic_commands<AnyForm>>(home(), handle());
    }
    ingot_commands* handle() const noexcept { return buffer_.get(); }

private:
    friend struct detail::access;
    explicit basic_command_buffer(detail::owned<ingot_commands> buffer) noexcept : buffer_(std::move(buffer)) {}
    detail::state* home() const noexcept { return buffer_.home(); }

    detail::owned<ingot_commands> buffer_;
};

} // namespace ingot

#endif
