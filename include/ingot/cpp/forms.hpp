// Sorts a type into one of a few forms. contents.hpp and describe.hpp each have a case for every form.
#ifndef INGOT_CPP_FORMS_HPP
#define INGOT_CPP_FORMS_HPP

#include "containers.hpp"
#include "members.hpp"

namespace ingot::detail::types {

/// A number, an enum or a handle.
struct scalar_form {};
/// Nothing but padding.
struct empty_form {};
/// A pointer, or a type that must not be looked into.
struct opaque_form {};
/// A type inside itself, which is opaque there. `Depth` is where the path has it already.
template <std::size_t Depth>
struct repeated_form {};
template <class Item>
struct array_form {};
/// `Source` is one of those in members.hpp.
template <class Source>
struct members_form {};
/// An aggregate that has no members but those of its bases.
template <class Bases>
struct bases_form {};
/// A class whose members are unknown, but for those in entity_fields.
struct unknown_form {};
/// `Adapter` is like container_traits.
template <class Adapter>
struct container_form {};
/// A set or a map, whose adapter depends on what its keys hold.
template <template <class, bool> class Adapter>
struct keyed_form {};

/// A path is the list of the types round a type. The library nests types 32 deep, and one more may wrap an item.
constexpr std::size_t longest_path = 30;

template <class Path, class T>
struct path_into;
template <class... Outer, class T>
struct path_into<list<Outer...>, T> {
    using type = list<Outer..., T>;
    static constexpr std::size_t depth = sizeof...(Outer);

    /// Where the path has T, or else `depth`.
    static constexpr std::size_t earlier() noexcept {
        std::size_t at = 0;
        (void)(... || (std::is_same_v<Outer, T> || !++at));
        return at;
    }
};

template <class Path, class T>
using inside = typename path_into<Path, T>::type;

/// The form of a template over types alone, or unknown_form if it is not one of the standard library's.
template <class T, class First, class... Rest>
constexpr auto standard_form() noexcept {
    if constexpr (comes_from<T>("std::pair", "std::tuple")) {
        return members_form<from_tuple<T, First, Rest...>>{};
    } else if constexpr (comes_from<T>("std::vector", "std::basic_string", "std::deque", "std::list",
                                       "std::forward_list")) {
        if constexpr (is_valid<size_of, First>) return container_form<sequence_adapter<T>>{};
        else return opaque_form{};
    } else if constexpr (comes_from<T>("std::optional")) {
        return container_form<single_adapter<T, First>>{};
    } else if constexpr (comes_from<T>("std::unique_ptr")) {
        if constexpr (std::is_array_v<First> || !is_valid<size_of, First>) return opaque_form{};
        else if constexpr (!comes_from<typename T::deleter_type>("std::default_delete")) return opaque_form{};
        else if constexpr (std::is_polymorphic_v<First>) return opaque_form{};
        else return container_form<single_adapter<T, First>>{};
    } else if constexpr (comes_from<T>("std::variant")) {
        return container_form<variant_adapter<T, indices<1 + sizeof...(Rest)>, First, Rest...>>{};
    } else if constexpr (comes_from<T>("std::map", "std::set", "std::multimap", "std::multiset")) {
        return keyed_form<sorted_adapter>{};
    } else if constexpr (comes_from<T>("std::unordered_map", "std::unordered_set")) {
        return std::conditional_t<is_sortable<First>(), keyed_form<unordered_adapter>, unknown_form>{};
    } else {
        return unknown_form{};
    }
}

template <class T>
struct library_form {
    using type = unknown_form;
};
template <template <class...> class C, class First, class... Rest>
struct library_form<C<First, Rest...>> {
    using type = decltype(standard_form<C<First, Rest...>, First, Rest...>());
};
template <class Item, std::size_t N>
struct library_form<std::array<Item, N>> {
    using type = std::conditional_t<N == 0, empty_form, array_form<std::remove_cv_t<Item>>>;
};
template <class Variant, std::size_t Index, class Item>
struct library_form<alternative<Variant, Index, Item>> {
    using type = container_form<alternative_adapter<Variant, Index, Item>>;
};

template <class T>
using form_in_library = typename library_form<T>::type;

template <class T>
using glm_column = std::enable_if_t<comes_from<T>("glm::mat"), typename T::col_type>;

template <class T>
constexpr auto form_of_struct() noexcept {
    constexpr bool has_fields = has_trait<T, entity_fields_member> || has_trait<T, data_fields_member>;
    using by_traits = std::conditional_t<has_trait<T, data_fields_member>, members_form<from_traits<T>>, unknown_form>;
    if constexpr (std::is_empty_v<T>) return empty_form{};
    else if constexpr (fills<T, lower_case_axes>()) return members_form<axes_of<T, lower_case_axes>>{};
    else if constexpr (fills<T, upper_case_axes>()) return members_form<axes_of<T, upper_case_axes>>{};
    else if constexpr (is_valid<glm_column, T>) return array_form<glm_column<T>>{};
    else if constexpr (!is_struct_aggregate<T>) return by_traits{};
    else if constexpr (is_bindable<T>()) return members_form<from_binding<T>>{};
    else if constexpr (aggregate<T>::only_bases && !has_fields) return bases_form<typename aggregate<T>::bases>{};
    else return by_traits{};
}

template <class T, class Path>
constexpr auto find_form() noexcept {
    using place = path_into<Path, T>;
    if constexpr (std::is_array_v<T>) return array_form<std::remove_cv_t<std::remove_extent_t<T>>>{};
    else if constexpr (!is_valid<size_of, T> || std::is_reference_v<T>) return opaque_form{};
    else if constexpr (std::is_arithmetic_v<T> || std::is_same_v<T, entity>) return scalar_form{};
    else if constexpr (place::earlier() < place::depth) return repeated_form<place::earlier()>{};
    else if constexpr (place::depth >= longest_path) return repeated_form<0>{};
    else if constexpr (is_valid<item_of, container_traits<T>>) return container_form<container_traits<T>>{};
    else if constexpr (std::is_scalar_v<T> && !std::is_enum_v<T>) return opaque_form{};
    else if constexpr (!std::is_class_v<T> && !std::is_union_v<T>) return scalar_form{};
    else if constexpr (is_valid<listed_members, T>) return members_form<from_macro<T>>{};
    else if constexpr (!std::is_same_v<form_in_library<T>, unknown_form>) return form_in_library<T>{};
    else return form_of_struct<T>();
}

template <class Form>
constexpr bool is_repeated = false;
template <std::size_t Depth>
constexpr bool is_repeated<repeated_form<Depth>> = true;

template <class Form>
constexpr bool is_array = false;
template <class Item>
constexpr bool is_array<array_form<Item>> = true;

template <class T, class Path>
using form_of = decltype(find_form<T, Path>());

} // namespace ingot::detail::types

#endif
