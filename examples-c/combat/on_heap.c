/* The battle as most engines would hold it: an array of pointers to objects on the heap.
 *
 * It is this layout at its leanest. An object holds nothing that the rules do not need; there are no
 * virtual calls; and objects are allocated in the order in which they are visited, in a fresh heap.
 * A frame is two passes, which with GCC is faster than one or three. What it cannot have is loops
 * that vectorise, or that load only the fields that they use. */
#include "battle.h"

#include <stdlib.h>

typedef struct {
    Soldier **soldiers;
    Grave *graves;
    uint32_t soldier_count, grave_count;
} Army;

static void enlist(Army *army, Soldier soldier) {
    Soldier *object = allocate(1, sizeof *object);
    *object = soldier;
    army->soldiers[army->soldier_count++] = object;
}

static void act(Soldier *soldier, float dt) {
    if (soldier->stun.frames_left > 0) soldier->stun.frames_left--;
    if (soldier->stun.frames_left == 0) {
        think(&soldier->brain, &soldier->position, &soldier->health);
        steer(&soldier->velocity, &soldier->brain, &soldier->position, team_of(soldier->record));
    }
    move(&soldier->position, &soldier->velocity, dt);
}

static bool survive(Soldier *soldier, float dt) {
    take_fire(&soldier->health, &soldier->dice, &soldier->position, team_of(soldier->record), dt);
    if (is_dead(&soldier->health)) return false;
    if (is_stunned_by_blow(&soldier->health)) {
        soldier->stun.frames_left = STUN_FRAMES;
        soldier->velocity = (Velocity){0, 0};
    }
    return true;
}

static void step(void *state) {
    Army *army = state;
    for (uint32_t i = 0; i < army->grave_count;) {
        if (--army->graves[i].frames_left > 0) {
            i++;
            continue;
        }
        enlist(army, respawn(army->graves[i].record));
        army->graves[i] = army->graves[--army->grave_count];
    }
    for (uint32_t i = 0; i < army->soldier_count; i++) act(army->soldiers[i], FRAME_SECONDS);
    for (uint32_t i = 0; i < army->soldier_count;) {
        Soldier *soldier = army->soldiers[i];
        if (survive(soldier, FRAME_SECONDS)) {
            i++;
            continue;
        }
        army->graves[army->grave_count++] = bury(soldier->record);
        army->soldiers[i] = army->soldiers[--army->soldier_count];
        free(soldier);
    }
}

static Outcome finish(void *state) {
    Army *army = state;
    Outcome outcome = {0};
    for (uint32_t i = 0; i < army->grave_count; i++) count_grave(&outcome, &army->graves[i]);
    for (uint32_t i = 0; i < army->soldier_count; i++) {
        count_soldier(&outcome, army->soldiers[i], army->soldiers[i]->stun.frames_left > 0);
        free(army->soldiers[i]);
    }
    free(army->soldiers);
    free(army->graves);
    free(army);
    return outcome;
}

Battle battle_on_heap(const Options *options) {
    Army *army = allocate(1, sizeof *army);
    army->soldiers = allocate(options->entities, sizeof *army->soldiers);
    army->graves = allocate(options->entities, sizeof *army->graves);
    for (uint32_t id = 0; id < options->entities; id++) enlist(army, deploy(id));
    return (Battle){army, step, finish, NULL};
}
