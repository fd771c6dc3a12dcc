/* --trace and --report: one more battle on Ingot, whose last frames are traced. */
#ifndef COMBAT_PROFILE_H
#define COMBAT_PROFILE_H

#include "battle.h"

/* Fights it, and writes the files that the options name. `clock` gives nanoseconds. */
Outcome profile_battle(const Options *options, const ingot_executor *executor, uint64_t (*clock)(void *user));

#endif
