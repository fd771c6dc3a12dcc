/* Three ways to act on a soldier's state, all on Ingot: branch for each soldier, compute every
 * branch and select, or make the state a shared component and branch for each view.
 *
 * Soldiers think last, for the next frame, since a change of a shared value waits for playback. */
#include "columns.h"

#define COLUMNS Position *restrict at, Velocity *restrict velocity, Health *restrict health, Dice *restrict dice
#define COLUMNS_OF(view) (view)->columns[0], (view)->columns[1], (view)->columns[2], (view)->columns[4]

/* Where the state is a constant, the compiler keeps only that state's arithmetic. */
static inline void act(Brain brain, COLUMNS, size_t i) {
    const Team team = THE_TEAM;
    steer(&velocity[i], &brain, &at[i], &team);
    move(&at[i], &velocity[i], FRAME_SECONDS);
    take_fire(&health[i], &dice[i], &at[i], &team, FRAME_SECONDS);
}

LOOP think_each(Brain *restrict brain, const Position *at, const Health *health, size_t count) {
    for (size_t i = 0; i < count; i++) think(&brain[i], &at[i], &health[i]);
}

LOOP branch_for_each(COLUMNS, const Brain *brain, size_t count) {
    for (size_t i = 0; i < count; i++) {
        switch (brain[i].state) {
        case ADVANCE: act((Brain){ADVANCE}, at, velocity, health, dice, i); break;
        case FIGHT: act((Brain){FIGHT}, at, velocity, health, dice, i); break;
        default: act((Brain){RETREAT}, at, velocity, health, dice, i); break;
        }
    }
}

LOOP select_for_each(COLUMNS, const Brain *brain, size_t count) {
    for (size_t i = 0; i < count; i++) act(brain[i], at, velocity, health, dice, i);
}

LOOP branch_once(COLUMNS, Brain shared, size_t count) {
    switch (shared.state) {
    case ADVANCE:
        for (size_t i = 0; i < count; i++) act((Brain){ADVANCE}, at, velocity, health, dice, i);
        break;
    case FIGHT:
        for (size_t i = 0; i < count; i++) act((Brain){FIGHT}, at, velocity, health, dice, i);
        break;
    default:
        for (size_t i = 0; i < count; i++) act((Brain){RETREAT}, at, velocity, health, dice, i);
        break;
    }
}

static void branchy_system(void *army, const ingot_view *view) {
    (void)army;
    branch_for_each(COLUMNS_OF(view), view->columns[BRAIN_COLUMN], view->count);
    think_each(view->columns[BRAIN_COLUMN], view->columns[0], view->columns[2], view->count);
}

static void selecting_system(void *army, const ingot_view *view) {
    (void)army;
    select_for_each(COLUMNS_OF(view), view->columns[BRAIN_COLUMN], view->count);
    think_each(view->columns[BRAIN_COLUMN], view->columns[0], view->columns[2], view->count);
}

static void batched_system(void *user, const ingot_view *view) {
    static Brain next[16384]; /* the largest chunk; the study has one thread */
    const Army *army = user;
    const Brain shared = *(const Brain *)view->columns[BRAIN_COLUMN];
    branch_once(COLUMNS_OF(view), shared, view->count);
    for (uint32_t i = 0, count = view->count; i < count; i++) next[i] = shared;
    think_each(next, view->columns[0], view->columns[2], view->count);
    size_t changes = 0;
    for (uint32_t i = 0, count = view->count; i < count; i++) {
        if (next[i].state == shared.state) continue;
        ingot_cmd_set(view->commands, view->entities[i], army->ids[BRAIN_COLUMN], &next[i]);
        changes++;
    }
    bench_report("changes", (double)changes);
}

static void time_ai(ingot_view_fn system, bool shares_brain) {
    Army army = army_new(&ON_THE_PLANE, shares_brain);
    army_fight(&army, system);
}

BENCH_SCENE(ai_branchy) { time_ai(branchy_system, false); }
BENCH_SCENE(ai_selecting) { time_ai(selecting_system, false); }
BENCH_SCENE(ai_batched) { time_ai(batched_system, true); }
