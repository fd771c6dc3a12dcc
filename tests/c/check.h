/* Assertions for the C and C++ tests. They hold under NDEBUG too, and evaluate their arguments once. */
#ifndef INGOT_TESTS_CHECK_H
#define INGOT_TESTS_CHECK_H

#include <ingot/ingot.h>

#include <stdio.h>
#include <stdlib.h>

#ifdef _MSC_VER
#define CHECK_NORETURN __declspec(noreturn)
#define CHECK_INLINE __forceinline
#else
#define CHECK_NORETURN __attribute__((noreturn))
#define CHECK_INLINE __attribute__((always_inline)) inline
#endif

/* Leaves without running exit handlers, since other threads may still be at work. */
CHECK_NORETURN static inline void check_fail(const char *file, int line, const char *what) {
    fprintf(stderr, "%s:%d: check failed: %s\n", file, line, what);
    fflush(NULL);
    _Exit(EXIT_FAILURE);
}

/* Inlined, so that the compiler sees that a failed call's unwritten output is never read. */
static CHECK_INLINE void check_status(const char *file, int line, const char *call, ingot_status got, ingot_status want) {
    if (got == want) return;
    fprintf(stderr, "%s:%d: got %s, want %s\n", file, line, ingot_status_name(got), ingot_status_name(want));
    check_fail(file, line, call);
}

/* Variadic, so that the commas of a template or of braces need no extra parentheses. */
#define CHECK(...) ((__VA_ARGS__) ? (void)0 : check_fail(__FILE__, __LINE__, #__VA_ARGS__))
#define CHECK_OK(...) check_status(__FILE__, __LINE__, #__VA_ARGS__, (__VA_ARGS__), INGOT_OK)
#define CHECK_STATUS(call, status) check_status(__FILE__, __LINE__, #call, (call), (status))

#endif
