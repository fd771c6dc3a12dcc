// The two forms of the API. Each class is a template on its form, which decides only what its calls
// return; so there is one implementation, in which every call ends in `deliver`.
#ifndef INGOT_CPP_FORM_HPP
#define INGOT_CPP_FORM_HPP

#include "state.hpp"

namespace ingot {
namespace detail {

/// The value that an outcome holds. It does not instantiate the outcome, whose value may be incomplete.
template <class Outcome> struct value_of { using type = void; };
template <class T> struct value_of<result<T>> { using type = T; };
template <class T> struct value_of<count_result<T>> { using type = T; };

} // namespace detail

/// A call that can fail returns a `status` or a `result<T>`. This is the form of ingot::world.
struct checked_form {
    template <class Outcome>
    using returns = Outcome;
};

/// A call returns its value or nothing, and a failure aborts with the full message. This is the form
/// of ingot::direct::world.
struct direct_form {
    template <class Outcome>
    using returns = typename detail::value_of<Outcome>::type;
};

/// `status`, or `void` in the direct form.
template <class Form>
using status_in = typename Form::template returns<status>;
/// `result<T>`, or `T` in the direct form.
template <class Form, class T>
using result_in = typename Form::template returns<result<T>>;

template <class Form> class basic_world;
template <class Form> class basic_commands;
template <class Form> class basic_command_buffer;
template <class Form> class basic_snapshot;
template <class Form, class T> class basic_lookup;
template <class Form, class... Terms> class basic_query;

using world = basic_world<checked_form>;
using commands = basic_commands<checked_form>;
using command_buffer = basic_command_buffer<checked_form>;
using snapshot = basic_snapshot<checked_form>;
template <class T> using lookup = basic_lookup<checked_form, T>;
template <class... Terms> using query = basic_query<checked_form, Terms...>;

namespace direct {
using world = basic_world<direct_form>;
using commands = basic_commands<direct_form>;
using command_buffer = basic_command_buffer<direct_form>;
using snapshot = basic_snapshot<direct_form>;
template <class T> using lookup = basic_lookup<direct_form, T>;
template <class... Terms> using query = basic_query<direct_form, Terms...>;
} // namespace direct

namespace detail {

INGOT_DETAIL_COLD inline status explain(state* home, status failure) noexcept {
    if (home) failure = home->errors.explain(failure);
    // The library cannot say why it refuses a NULL handle, since it has no world to tell.
    return world_of(home) || reporter::is_explained(failure) ? failure : no_world();
}

/// Gives a failure its full message, and returns what the form returns.
template <class Form, class Outcome>
INGOT_DETAIL_GLUE typename Form::template returns<Outcome> deliver(state* home, Outcome outcome) noexcept {
    if (outcome.code() != INGOT_OK) static_cast<status&>(outcome) = explain(home, outcome);
    if constexpr (std::is_same_v<Form, direct_form>) return std::move(outcome).or_abort("", 0);
    else return outcome;
}

} // namespace detail
} // namespace ingot

#endif
