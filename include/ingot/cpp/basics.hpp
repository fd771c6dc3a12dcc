// The small value types that the rest of the C++ layer speaks in: handles and spans.
#ifndef INGOT_CPP_BASICS_HPP
#define INGOT_CPP_BASICS_HPP

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

#include "../ingot.h"

// GLUE marks the helpers between a typed call and its C call. Left to itself, a compiler calls them
// with their lambdas copied through memory, which costs more than the C call does.
//
// COLD is only for failures. GCC compiles for size whatever must lead to a cold function or follow it, and
// so would the game's own loops after `world::create`. Other rare work is OUT_OF_LINE.
#if defined(_MSC_VER) && !defined(__clang__)
#define INGOT_DETAIL_GLUE __forceinline
#define INGOT_DETAIL_OUT_OF_LINE __declspec(noinline)
#define INGOT_DETAIL_COLD __declspec(noinline)
#define INGOT_DETAIL_UNLIKELY(condition) (condition)
#else
#define INGOT_DETAIL_GLUE __attribute__((always_inline)) inline
#define INGOT_DETAIL_OUT_OF_LINE __attribute__((noinline))
#define INGOT_DETAIL_COLD __attribute__((noinline, cold))
#define INGOT_DETAIL_UNLIKELY(condition) __builtin_expect(static_cast<bool>(condition), false)
#endif

// Each executable and shared object has its own copy of what is PER_MODULE, as a DLL has of everything.
// All static storage of the C++ layer must be: GCC otherwise makes it unique to the process, and its
// shared object can then not be unloaded.
#if defined(_WIN32) || defined(__CYGWIN__)
#define INGOT_DETAIL_PER_MODULE
#else
#define INGOT_DETAIL_PER_MODULE __attribute__((visibility("hidden")))
#endif

namespace ingot {

/// An ingot_entity; static_cast converts either way. `globals` holds the world's singletons.
enum class entity : ingot_entity { none = 0, globals = INGOT_GLOBALS };

/// A system or a group. The named ones are the built-in groups.
enum class system_id : ingot_system {
    pre_update = INGOT_PRE_UPDATE,
    update = INGOT_UPDATE,
    post_update = INGOT_POST_UPDATE,
};

enum class job_id : ingot_job {};
enum class listener_id : ingot_listener {};

/// Whether a command gave out this handle for an entity that is yet to be spawned.
[[nodiscard]] inline bool is_placeholder(entity e) noexcept {
    return ingot_is_placeholder(static_cast<ingot_entity>(e));
}

/// Consecutive values that someone else owns: as much of C++20's std::span as Ingot needs.
template <class T>
class span {
    template <class Range>
    using element_of = std::remove_pointer_t<decltype(std::declval<Range&>().data())>;

public:
    constexpr span() noexcept = default;
    constexpr span(T* data, std::size_t size) noexcept : data_(data), size_(size) {}
    template <std::size_t N>
    constexpr span(T (&array)[N]) noexcept : span(array, N) {}
    template <class Range, class = std::enable_if_t<std::is_convertible_v<element_of<Range> (*)[], T (*)[]>>>
    constexpr span(Range&& range) noexcept : span(range.data(), range.size()) {}

    constexpr T* data() const noexcept { return data_; }
    constexpr std::size_t size() const noexcept { return size_; }
    [[nodiscard]] constexpr bool empty() const noexcept { return size_ == 0; }
    constexpr T* begin() const noexcept { return data_; }
    constexpr T* end() const noexcept { return data_ + size_; }
    constexpr T& operator[](std::size_t index) const noexcept { return data_[index]; }

private:
    T* data_ = nullptr;
    std::size_t size_ = 0;
};

template <class Range>
span(Range&&) -> span<std::remove_pointer_t<decltype(std::declval<Range&>().data())>>;

namespace detail {

template <class T>
using bare = std::remove_cv_t<std::remove_reference_t<T>>;

template <class...>
struct list {};

template <class T>
struct tag {
    using type = T;
};

/// T, where a template's argument must be named and is never deduced.
template <class T>
using named = typename tag<T>::type;

/// False, but not until a template is instantiated.
template <class...>
constexpr bool never = false;

template <class Enum>
constexpr std::underlying_type_t<Enum> raw(Enum handle) noexcept {
    return static_cast<std::underlying_type_t<Enum>>(handle);
}

// Only the library reads or writes through these, and it has no type-based alias analysis.
inline ingot_entity* raw_array(entity* entities) noexcept { return reinterpret_cast<ingot_entity*>(entities); }
inline const ingot_entity* raw_array(const entity* entities) noexcept {
    return reinterpret_cast<const ingot_entity*>(entities);
}

/// The address of a value, even if its type overloads operator&.
template <class T>
T* address(T& value) noexcept {
    return __builtin_addressof(value);
}

/// A zeroed C descriptor with its struct_size set.
template <class Desc>
Desc descriptor() noexcept {
    Desc desc{};
    desc.struct_size = sizeof desc;
    return desc;
}

} // namespace detail
} // namespace ingot

#endif
