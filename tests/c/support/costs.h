/* What the tests of costs share: numbered components, entities by a set of tags, and bounds that show the figure. */
#ifndef INGOT_TESTS_COSTS_H
#define INGOT_TESTS_COSTS_H

#include "fixture.h"

#define MAX_STATUSES 16

/* A world that is left alone for this many frames has given back all that it will. */
#define IDLE_FRAMES 10000

#define CHECK_AT_MOST(figure, bound) check_at_most(__FILE__, __LINE__, #figure " <= " #bound, figure, bound)

static inline void check_at_most(const char *file, int line, const char *what, size_t figure, size_t bound) {
    if (figure <= bound) return;
    fprintf(stderr, "%s:%d: got %lu, want at most %lu\n", file, line, (unsigned long)figure, (unsigned long)bound);
    check_fail(file, line, what);
}

static uint64_t dice;

static inline uint32_t roll(size_t bound) {
    dice = dice * 6364136223846793005u + 1442695040888963407u;
    return (uint32_t)((dice >> 32) * bound >> 32);
}

static inline ingot_component register_numbered(const char *stem, size_t number, size_t size) {
    char name[32];
    snprintf(name, sizeof name, "%s%u", stem, (unsigned)number);
    return COMPONENT(.name = name, .size = size);
}

static ingot_component BODY; /* 64 plain bytes */
static ingot_component statuses[MAX_STATUSES];

/* Makes `world` a new world with the default chunks, BODY and the status tags, and restarts the dice. */
static inline void open_game(void) {
    reopen_world(world_desc(0));
    dice = 1;
    BODY = COMPONENT(.name = "Body", .size = 64);
    for (size_t i = 0; i < MAX_STATUSES; i++) statuses[i] = register_numbered("Status", i, 0);
}

/* Writes BODY and the statuses that are the bits of `set`, and returns how many values those are. */
static inline size_t values_of_set(uint32_t set, ingot_value values[MAX_STATUSES + 1]) {
    size_t count = 0;
    values[count++] = (ingot_value){BODY, 0, NULL};
    for (size_t i = 0; i < MAX_STATUSES; i++) {
        if (set >> i & 1) values[count++] = (ingot_value){statuses[i], 0, NULL};
    }
    return count;
}

static inline ingot_entity spawn_with_set(uint32_t set) {
    ingot_value values[MAX_STATUSES + 1];
    return spawn(values, values_of_set(set, values));
}

/* Gives or takes one of the first `status_count` statuses, `changes` times, among the crowd's first `entity_count`. */
static inline void flip_statuses(size_t changes, size_t entity_count, size_t status_count) {
    for (size_t i = 0; i < changes; i++) {
        ingot_entity entity = crowd[roll(entity_count)];
        ingot_component status = statuses[roll(status_count)];
        bool has = ingot_has(world, entity, status);
        CHECK_OK(has ? ingot_remove(world, entity, status) : ingot_add(world, entity, status, NULL));
    }
}

static inline void idle(size_t frames) {
    for (size_t i = 0; i < frames; i++) CHECK_OK(ingot_update(world, 1));
}

#endif
