// How a callback becomes a listener: it is called once for each entity or event of an ingot_event.
#ifndef INGOT_CPP_LISTENERS_HPP
#define INGOT_CPP_LISTENERS_HPP

#include "callback.hpp"

namespace ingot::detail {

template <std::uint32_t Kind, class T, class F, class Parameters = typename callable<F>::parameters>
struct listener;

template <std::uint32_t Kind, class T, class F, class... Params>
struct listener<Kind, T, F, list<Params...>> {
    static result<listener_id> add(state* home, F& fn) noexcept {
        return with_output<listener_id, ingot_listener>([&](ingot_listener* out) {
            return with_id<registering, T>(home, [&](ingot_component id) {
                auto desc = descriptor<ingot_listener_desc>();
                desc.kind = Kind;
                desc.component = id;
                desc.fn = hear;
                return with_closure<false>(home, fn, desc, [&] { return ingot_listen(home->world, &desc, out); });
            });
        });
    }

private:
    static void hear(void* user, const ingot_event* event) noexcept {
        auto* callback = static_cast<closure<F>*>(user);
        [[maybe_unused]] auto queue = access::make<commands>(callback->home, event->commands);
        for (std::size_t i = 0; i < event->count; ++i) callback->fn(pick<bare<Params>>(*event, i, queue)...);
    }

    template <class Param>
    static decltype(auto) pick([[maybe_unused]] const ingot_event& event, [[maybe_unused]] std::size_t index,
                               [[maybe_unused]] commands& queue) noexcept {
        if constexpr (std::is_same_v<Param, commands>) {
            return (queue);
        } else if constexpr (std::is_same_v<Param, entity>) {
            static_assert(Kind != INGOT_ON_SEND, "an event has no entity: put one in the event's struct");
            return entity{event.entities[index]};
        } else {
            static_assert(std::is_same_v<Param, T>, "a listener takes any of entity, const T& and commands");
            if constexpr (info<T>::tag) return T();
            else return static_cast<const T*>(event.values)[info<T>::shared ? 0 : index];
        }
    }
};

} // namespace ingot::detail

#endif
