/* What main needs of a battle, however it is stored: to step it, and to learn how it ended. */
#ifndef COMBAT_BATTLE_H
#define COMBAT_BATTLE_H

#include "options.h"
#include "rules.h"

#include <ingot/ingot.h>

#include <string.h>

/* The digest is a sum over every bit of every soldier and grave, so their order does not matter. */
typedef struct {
    uint64_t digest, deaths;
    uint32_t soldiers, stunned, graves;
} Outcome;

typedef struct {
    void *state;
    void (*step)(void *state);
    Outcome (*finish)(void *state); /* also frees the state */
    ingot_world *world;             /* NULL on the heap */
} Battle;

Battle battle_on_heap(const Options *options);
/* `executor` may be NULL, for one thread. */
Battle battle_on_ingot(const Options *options, bool fused, const ingot_executor *executor);

static inline uint64_t digest_of(const void *value, size_t size) {
    uint64_t hash = 0;
    for (uint32_t word, at = 0; at < size; at += sizeof word) {
        memcpy(&word, (const char *)value + at, sizeof word);
        hash = mix(hash, word);
    }
    return hash;
}

static inline void count_soldier(Outcome *outcome, const Soldier *soldier, bool stunned) {
    outcome->digest += digest_of(soldier, sizeof *soldier);
    outcome->deaths += soldier->record.deaths;
    outcome->soldiers++;
    outcome->stunned += stunned;
}

static inline void count_grave(Outcome *outcome, const Grave *grave) {
    outcome->digest += digest_of(grave, sizeof *grave);
    outcome->deaths += grave->record.deaths;
    outcome->graves++;
}

#endif
