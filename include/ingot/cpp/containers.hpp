// The standard library's containers, in the form that container_traits has.
//
// They are known by the names of their templates, so that a program pays for no header that it does not
// include itself.
#ifndef INGOT_CPP_CONTAINERS_HPP
#define INGOT_CPP_CONTAINERS_HPP

#include <new>

#include "traits.hpp"
#include "type_name.hpp"

namespace ingot::detail::types {

template <class T> using size_of = decltype(sizeof(T));
template <class T> using data_of = std::enable_if_t<std::is_pointer_v<decltype(std::declval<T&>().data())>>;
template <class T> using new_of = decltype(new T());
template <class T> using mapped_of = typename T::mapped_type;

// An adapter's `can_make` says whether its `rebuild` compiles.

/// A vector, string, deque, list or forward_list.
template <class T>
struct sequence_adapter {
    using item = typename T::value_type;
    static constexpr bool can_make = std::is_default_constructible_v<item>;

    static void read(const T& value, item_visitor<const item> visit) noexcept {
        if constexpr (is_valid<data_of, T> && !std::is_same_v<item, bool>) {
            visit(value.data(), value.size());
        } else {
            for (const item& one : value) visit(address(one), 1);
        }
    }
    static void update(T& value, item_visitor<item> visit) noexcept {
        if constexpr (std::is_same_v<item, bool>) {
            // A vector's bools have no addresses.
            for (auto&& bit : value) {
                bool one = bit;
                visit(&one, 1);
                bit = one;
            }
        } else if constexpr (is_valid<data_of, T>) {
            visit(value.data(), value.size());
        } else {
            for (item& one : value) visit(address(one), 1);
        }
    }
    static bool rebuild(T& value, std::size_t count, item_visitor<item> visit) noexcept {
        if (count > value.max_size()) return false;
        if constexpr (comes_from<T>("std::basic_string")) value.assign(count, item());
        else T(count, value.get_allocator()).swap(value);
        update(value, visit);
        return true;
    }
};

/// An optional or a unique_ptr: no item, or one.
template <class T, class Item>
struct single_adapter {
    using item = std::remove_cv_t<Item>;
    static constexpr bool is_optional = comes_from<T>("std::optional");
    static constexpr bool can_make = std::is_default_constructible_v<item> && (is_optional || is_valid<new_of, item>);

    static void read(const T& value, item_visitor<const item> visit) noexcept {
        if (value) visit(address(*value), 1);
    }
    static void update(T& value, item_visitor<item> visit) noexcept {
        if (value) visit(const_cast<item*>(address(*value)), 1);
    }
    static bool rebuild(T& value, std::size_t count, item_visitor<item> visit) noexcept {
        if (count > 1) return false;
        value.reset();
        if (count == 0) return true;
        if constexpr (is_optional) value.emplace();
        else value.reset(new item());
        update(value, visit);
        return true;
    }
};

/// An item of a set or a map, with a key that can be written.
template <class T, bool = is_valid<mapped_of, T>>
struct entry_of {
    using type = typename T::key_type;
    template <class Entry> static const auto& key(const Entry& entry) noexcept { return entry; }
};
template <class T>
struct entry_of<T, true> {
    using type = std::pair<typename T::key_type, typename T::mapped_type>;
    template <class Entry> static const auto& key(const Entry& entry) noexcept { return entry.first; }
};

/// A set or a map. `KeysChange` says that its keys may hold handles.
template <class T, bool KeysChange>
struct sorted_adapter {
    using item = typename entry_of<T>::type;
    static constexpr bool can_make = std::is_default_constructible_v<item> && std::is_move_constructible_v<item>;

    /// A map's pair differs from the item only in its const key. Only the library reads it as an item.
    static item* as_item(const typename T::value_type& entry) noexcept {
        return reinterpret_cast<item*>(const_cast<typename T::value_type*>(address(entry)));
    }

    static void read(const T& value, item_visitor<const item> visit) noexcept {
        for (const auto& entry : value) visit(as_item(entry), 1);
    }
    static void update(T& value, item_visitor<item> visit) noexcept {
        if constexpr (KeysChange) {
            T rest(std::move(value));
            value.clear();
            while (!rest.empty()) {
                item* entry = as_item(*rest.begin());
                auto node = rest.extract(rest.begin());
                visit(entry, 1);
                value.insert(std::move(node));
            }
        } else {
            for (const auto& entry : value) visit(as_item(entry), 1);
        }
    }
    /// False if a key comes twice where keys are unique.
    static bool rebuild(T& value, std::size_t count, item_visitor<item> visit) noexcept {
        value.clear();
        for (std::size_t i = 0; i < count; ++i) {
            item entry = item();
            visit(address(entry), 1);
            value.emplace_hint(value.end(), std::move(entry));
        }
        return value.size() == count;
    }
};

/// An unordered set or map, which is read in the order of its keys.
template <class T, bool KeysChange>
struct unordered_adapter : sorted_adapter<T, KeysChange> {
    using item = typename entry_of<T>::type;
    using entry = const typename T::value_type*;

    /// Each pass shows the least entries that are left, as many as there is room for. So a lack of
    /// memory costs only time.
    static void read(const T& value, item_visitor<const item> visit) noexcept {
        constexpr std::size_t room_on_stack = 256;
        entry on_stack[room_on_stack];
        entry* const allocated = value.size() > room_on_stack ? new (std::nothrow) entry[value.size()] : nullptr;
        entry* const heap = allocated ? allocated : on_stack;
        const std::size_t room = allocated ? value.size() : room_on_stack;
        for (entry last = nullptr;;) {
            const std::size_t count = least_after(value, last, heap, room);
            for (std::size_t i = 0; i < count; ++i) visit(unordered_adapter::as_item(*heap[i]), 1);
            if (count < room || allocated) break;
            last = heap[count - 1];
        }
        delete[] allocated;
    }

private:
    static bool less(entry a, entry b) noexcept { return entry_of<T>::key(*a) < entry_of<T>::key(*b); }

    static void sift_down(entry* heap, std::size_t count, std::size_t at) noexcept {
        for (std::size_t child; (child = 2 * at + 1) < count; at = child) {
            if (child + 1 < count && less(heap[child], heap[child + 1])) ++child;
            if (!less(heap[at], heap[child])) return;
            std::swap(heap[at], heap[child]);
        }
    }

    /// Sorts the least entries after `last` into `heap`, and returns their number.
    static std::size_t least_after(const T& value, entry last, entry* heap, std::size_t room) noexcept {
        std::size_t count = 0;
        for (const auto& candidate : value) {
            const entry next = address(candidate);
            if (last && !less(last, next)) continue;
            if (count < room) {
                heap[count] = next;
                for (std::size_t at = count++; at > 0 && less(heap[(at - 1) / 2], heap[at]); at = (at - 1) / 2) {
                    std::swap(heap[at], heap[(at - 1) / 2]);
                }
            } else if (less(next, heap[0])) {
                heap[0] = next;
                sift_down(heap, count, 0);
            }
        }
        for (std::size_t end = count; end > 1; --end) {
            std::swap(heap[0], heap[end - 1]);
            sift_down(heap, end - 1, 0);
        }
        return count;
    }
};

/// Whether `<` orders all the values of a key, alike in every process.
template <class Key>
constexpr bool is_sortable() noexcept {
    if constexpr (std::is_class_v<Key>) return comes_from<Key>("std::basic_string");
    else return std::is_integral_v<Key> || std::is_enum_v<Key>;
}

/// Shows one alternative of a variant as an optional.
template <class Variant, std::size_t Index, class Item>
struct alternative {
    Variant* variant;
};

// A template of this name must be in sight before C++20, for the standard one to be found by its argument.
template <std::size_t>
void get_if() = delete;

template <class Variant, std::size_t Index, class Item>
struct alternative_adapter {
    using item = std::remove_cv_t<Item>;
    static constexpr bool can_make = std::is_default_constructible_v<item>;
    using view = alternative<Variant, Index, Item>;

    static item* held(const view& value) noexcept { return const_cast<item*>(get_if<Index>(value.variant)); }
    static void read(const view& value, item_visitor<const item> visit) noexcept {
        visit(held(value), held(value) != nullptr);
    }
    static void update(view& value, item_visitor<item> visit) noexcept { visit(held(value), held(value) != nullptr); }
    static bool rebuild(view& value, std::size_t count, item_visitor<item> visit) noexcept {
        if (count != 1) return count == 0;
        value.variant->template emplace<Index>();
        update(value, visit);
        return true;
    }
};

template <class... Views>
struct alternatives : Views... {};

/// A variant has one item: a struct of an optional for each alternative.
template <class T, class Indices, class... Items>
struct variant_adapter;

template <class T, std::size_t... Index, class... Items>
struct variant_adapter<T, std::index_sequence<Index...>, Items...> {
    using item = alternatives<alternative<T, Index, Items>...>;
    static constexpr bool can_make = true;

    static void read(const T& value, item_visitor<const item> visit) noexcept {
        const item views{alternative<T, Index, Items>{const_cast<T*>(address(value))}...};
        visit(&views, 1);
    }
    static void update(T& value, item_visitor<item> visit) noexcept {
        item views{alternative<T, Index, Items>{address(value)}...};
        visit(&views, 1);
    }
    static bool rebuild(T& value, std::size_t count, item_visitor<item> visit) noexcept {
        if (count == 1) update(value, visit);
        return count == 1;
    }
};

template <class Adapter> using item_of = typename Adapter::item;
template <class Adapter> using cannot_make = std::enable_if_t<!Adapter::can_make>;

template <class Adapter, class T, class = void>
constexpr bool can_update = false;
template <class Adapter, class T>
constexpr bool can_update<Adapter, T, std::void_t<decltype(Adapter::update(
    std::declval<T&>(), std::declval<item_visitor<item_of<Adapter>>>()))>> = true;

template <class Adapter, class T, class = void>
constexpr bool can_rebuild = false;
template <class Adapter, class T>
constexpr bool can_rebuild<Adapter, T,
                           std::void_t<decltype(Adapter::rebuild(std::declval<T&>(), std::size_t{},
                                                                 std::declval<item_visitor<item_of<Adapter>>>()))>> =
    !is_valid<cannot_make, Adapter>;

} // namespace ingot::detail::types

#endif
