/* A value that is not plain bytes. It points at itself, so its hooks notice a copy or a move that went round them,
 * and a second destruction. */
#ifndef INGOT_TESTS_OWNED_H
#define INGOT_TESTS_OWNED_H

#include "../check.h"

typedef struct owned {
    const struct owned *self;
    intptr_t number;
} owned;

#define OWNED_DEFAULT 77

static struct { size_t live, copies; } ledger;

/* For counters that several workers touch. Relaxed, so that it hides no race from ThreadSanitizer. */
static inline size_t tally(size_t *counter, size_t amount) {
    return __atomic_add_fetch(counter, amount, __ATOMIC_RELAXED);
}

static inline void owned_init(owned *value, intptr_t number) {
    *value = (owned){value, number};
    tally(&ledger.live, 1);
}

static inline intptr_t owned_number(const void *pointer) {
    const owned *value = pointer;
    CHECK(value && value->self == value);
    return value->number;
}

static inline void owned_drop(owned *value) {
    CHECK(value->self == value);
    value->self = NULL;
    tally(&ledger.live, (size_t)-1);
}

static inline void owned_construct(void *user, void *dst, size_t count) {
    CHECK(user == &ledger);
    for (size_t i = 0; i < count; i++) owned_init((owned *)dst + i, OWNED_DEFAULT);
}

static inline void owned_copy(void *user, void *dst, const void *src, size_t count) {
    CHECK(user == &ledger);
    for (size_t i = 0; i < count; i++) owned_init((owned *)dst + i, owned_number((const owned *)src + i));
    tally(&ledger.copies, count);
}

static inline void owned_relocate(void *user, void *dst, void *src, size_t count) {
    CHECK(user == &ledger);
    for (size_t i = 0; i < count; i++) {
        owned_init((owned *)dst + i, owned_number((owned *)src + i));
        owned_drop((owned *)src + i);
    }
}

static inline void owned_destroy(void *user, void *values, size_t count) {
    CHECK(user == &ledger);
    for (size_t i = 0; i < count; i++) owned_drop((owned *)values + i);
}

static inline bool owned_equals(void *user, const void *a, const void *b) {
    CHECK(user == &ledger);
    return owned_number(a) == owned_number(b);
}

static inline uint64_t owned_hash(void *user, const void *value) {
    CHECK(user == &ledger);
    return (uint64_t)owned_number(value);
}

static const ingot_hooks owned_hooks = {
    .struct_size = sizeof(ingot_hooks), .user = &ledger, .construct = owned_construct, .copy = owned_copy,
    .relocate = owned_relocate, .destroy = owned_destroy, .equals = owned_equals, .hash = owned_hash,
};

#endif
