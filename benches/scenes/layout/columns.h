/* The combat example's soldiers, cut into columns, and an Ingot world that holds them.
 *
 * The studies run the rules that every soldier runs in every frame, for one team. Nobody is
 * stunned or dies, so that the layout is all that differs between contestants.
 */
#ifndef BENCH_COLUMNS_H
#define BENCH_COLUMNS_H

#include <ingot/ingot.h>
#include <stdlib.h>

#include "bench.h"
#include "combat/rules.h"

/* The example fights on a plane. Most games' vectors have three floats, so here soldiers climb too. */
typedef struct { Position ground; float z; } Position3;
typedef struct { Velocity ground; float z; } Velocity3;

/* What those rules touch. */
typedef struct {
    Position3 position;
    Velocity3 velocity;
    Health health;
    Brain brain;
    Dice dice;
} Fighter;

static inline Fighter deploy_fighter(uint32_t id) {
    Soldier s = deploy(id);
    return (Fighter){{s.position, 0}, {s.velocity, 0}, s.health, s.brain, s.dice};
}

#define THE_TEAM (*team_of((Record){0, 0}))
/* Not inlined, so that the compiler keeps what `restrict` told it. */
#define LOOP __attribute__((noinline)) static void

/* The rest of a game object, which combat never reads. */
typedef struct {
    float transform[16];
    char name[32];
    uint32_t inventory[8];
} Cold;

enum { MAX_COLUMNS = 10 };

typedef struct {
    size_t count;
    struct {
        size_t offset, size;
    } parts[MAX_COLUMNS];
} Cut;

/* A column for each part of a Fighter; the same without heights; and a column for each field. */
extern const Cut BY_COMPONENT, ON_THE_PLANE, BY_FIELD;
enum { BRAIN_COLUMN = 3 };

typedef struct {
    ingot_world *world;
    ingot_query *query; /* a term for each column of the cut */
    ingot_component ids[MAX_COLUMNS];
    const Cut *cut;
    bool shares_brain;
} Army;

/* bench_count() soldiers, with a Cold each. `shares_brain` is not for BY_FIELD. */
Army army_new(const Cut *cut, bool shares_brain);
/* Times frames of one system, which gets the army as its `user`; then folds and frees the army. */
void army_fight(Army *army, ingot_view_fn system);

/* Adds a row of the columns to the checksum, as one soldier. */
void fold_row(const Cut *cut, void *const *columns, size_t row, bool shares_brain);

#endif
