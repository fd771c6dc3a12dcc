/* Work that keeps a pool's thread until the test lets it go, for C and C++. */
#ifndef INGOT_TESTS_POOL_GATE_H
#define INGOT_TESTS_POOL_GATE_H

#include "check.h"

#include <ingot/executors/detail/os.h>

/* Its calls return only once it is opened. */
typedef struct gate {
    ingot_detail_atomic begun, ended, open;
} gate;

/* Gives up after a minute, so that a lost wake-up fails the test where it would hang. */
static inline void await(ingot_detail_atomic *value, uint32_t wanted) {
    for (int naps = 0; ingot_detail_load(value) < wanted; naps++) {
        CHECK(naps < 60000);
        ingot_detail_nap(1);
    }
}

static inline void pass_gate(void *job) {
    gate *g = (gate *)job;
    ingot_detail_add(&g->begun, 1);
    await(&g->open, 1);
    ingot_detail_add(&g->ended, 1);
}

#endif
