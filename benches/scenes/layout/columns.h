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

/* The bytes of a Soldier that those rules touch. */
#define HOT_BYTES offsetof(Soldier, stun)
#define THE_TEAM (*team_of((Record){0, 0}))
/* Not inlined, so that the compiler keeps what `restrict` told it. */
#define LOOP __attribute__((noinline)) static void

/* The rest of a game object, which combat never reads. */
typedef struct {
    float transform[16];
    char name[32];
    uint32_t inventory[8];
} Cold;

enum { MAX_COLUMNS = 8 };

typedef struct {
    size_t count;
    struct {
        size_t offset, size;
    } parts[MAX_COLUMNS];
} Cut;

/* Position, Velocity, Health, Brain and Dice; and a column for each of their fields. */
extern const Cut BY_COMPONENT, BY_FIELD;
enum { BRAIN_COLUMN = 3 };

typedef struct {
    ingot_world *world;
    ingot_query *query; /* a term for each column of the cut */
    ingot_component ids[MAX_COLUMNS];
    const Cut *cut;
    bool shares_brain;
} Army;

/* bench_count() soldiers, with a Cold each. `shares_brain` is for BY_COMPONENT. */
Army army_new(const Cut *cut, bool shares_brain);
/* Times frames of one system, which gets the army as its `user`; then folds and frees the army. */
void army_fight(Army *army, ingot_view_fn system);

/* Adds a row of the columns to the checksum, as one soldier. */
void fold_row(const Cut *cut, void *const *columns, size_t row, bool shares_brain);

#endif
