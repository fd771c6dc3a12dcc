// What calls return. Both types are [[nodiscard]], so the compiler points at a dropped error.
#ifndef INGOT_CPP_STATUS_HPP
#define INGOT_CPP_STATUS_HPP

#include <cstdio>
#include <cstdlib>

#include "basics.hpp"

/// Tells why or_abort is about to end the program. To reach your own log, define it alike in every
/// file, before ingot.hpp.
#ifndef INGOT_ON_ABORT
#define INGOT_ON_ABORT(message, file, line) std::fprintf(stderr, "%s:%d: ingot: %s\n", file, line, message)
#endif

namespace ingot {

/// Success, or one of the INGOT_* statuses. True means success.
class [[nodiscard]] status {
public:
    constexpr status() noexcept = default;
    /// Wraps what a C call returned. `reason`, if given, must outlive the status.
    constexpr explicit status(ingot_status code, const char* reason = nullptr) noexcept
        : code_(code), reason_(reason) {}

    constexpr explicit operator bool() const noexcept { return code_ == INGOT_OK; }
    constexpr ingot_status code() const noexcept { return code_; }
    /// A short, static text. The world's on_error gets the full one, with names.
    const char* message() const noexcept { return reason_ ? reason_ : ingot_status_name(code_); }

    /// For a failure that the program cannot go on from. It checks in release builds too.
    void or_abort(const char* file = __builtin_FILE(), int line = __builtin_LINE()) const noexcept {
        if (code_ != INGOT_OK) fail(*this, file, line);
    }

private:
    [[noreturn]] INGOT_DETAIL_COLD static void fail([[maybe_unused]] status failure, [[maybe_unused]] const char* file,
                                                    [[maybe_unused]] int line) noexcept {
        INGOT_ON_ABORT(failure.message(), file, line);
        std::abort();
    }

    ingot_status code_ = INGOT_OK;
    const char* reason_ = nullptr;
};

/// A status that holds a value on success. Reaching for the value of a failure aborts.
template <class T>
class [[nodiscard]] result : public status {
public:
    result(status outcome, T value = T()) noexcept : status(outcome), value_(std::move(value)) {}

    T or_abort(const char* file = __builtin_FILE(), int line = __builtin_LINE()) && noexcept {
        status::or_abort(file, line);
        return std::move(value_);
    }
    const T& or_abort(const char* file = __builtin_FILE(), int line = __builtin_LINE()) const& noexcept {
        status::or_abort(file, line);
        return value_;
    }

    T operator*() && noexcept { return std::move(*this).or_abort(); }
    const T& operator*() const& noexcept { return or_abort(); }
    T& operator*() & noexcept { return const_cast<T&>(or_abort()); }
    const T* operator->() const noexcept { return &**this; }
    T* operator->() noexcept { return &**this; }

private:
    T value_;
};

namespace detail {

/// Makes a C call whose output is a `Raw`, and gives that output as a `T`.
template <class T, class Raw = T, class Call>
INGOT_DETAIL_GLUE result<T> with_output(Call call) noexcept {
    Raw out{};
    const status outcome{call(&out)};
    return {outcome, static_cast<T>(out)};
}

} // namespace detail
} // namespace ingot

#endif
