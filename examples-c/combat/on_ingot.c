/* The battle on Ingot: components, systems in two groups, and one ingot_update for each frame.
 *
 * It changes entities in three ways, each at its own price:
 * - values are written in place, in plain loops over a view's columns;
 * - a stun comes and goes often, so it is a bit, and toggling it moves nothing;
 * - deaths and respawns move rows, so systems record them as commands, which play when the group ends.
 *
 * No call's status is checked here, because every failure reaches on_error, which ends the program. */
#include "battle.h"

#include <stdlib.h>

typedef struct {
    ingot_world *world;
    ingot_component position, velocity, health, brain, dice, stun, record, team, grave;
} Game;

/* ---- Components ------------------------------------------------------------------------ */

static ingot_component component(ingot_world *world, const char *name, size_t size, uint32_t flags) {
    ingot_component id = 0;
    ingot_component_register(world, INGOT_DESC(ingot_component_desc, .name = name, .size = size, .flags = flags), &id);
    return id;
}

static void register_components(Game *game) {
    game->position = component(game->world, "Position", sizeof(Position), 0);
    game->velocity = component(game->world, "Velocity", sizeof(Velocity), 0);
    game->health = component(game->world, "Health", sizeof(Health), 0);
    game->brain = component(game->world, "Brain", sizeof(Brain), 0);
    game->dice = component(game->world, "Dice", sizeof(Dice), 0);
    game->record = component(game->world, "Record", sizeof(Record), 0);
    game->grave = component(game->world, "Grave", sizeof(Grave), 0);
    game->stun = component(game->world, "Stun", sizeof(Stun), INGOT_ENABLEABLE);
    /* Stored once for each team. A view never mixes teams, so its column is that one value. */
    game->team = component(game->world, "Team", sizeof(Team), INGOT_SHARED);
}

/* Spawns through `commands`, or at once where that is NULL. */
static void enlist(const Game *game, ingot_commands *commands, Soldier soldier) {
    const ingot_value values[] = {
        {game->position, 0, &soldier.position},
        {game->velocity, 0, &soldier.velocity},
        {game->health, 0, &soldier.health},
        {game->brain, 0, &soldier.brain},
        {game->dice, 0, &soldier.dice},
        {game->record, 0, &soldier.record},
        {game->stun, INGOT_START_DISABLED, &soldier.stun},
        {game->team, 0, team_of(soldier.record)},
    };
    const size_t count = sizeof values / sizeof *values;
    if (commands) {
        ingot_cmd_spawn(commands, values, count, NULL);
    } else {
        ingot_spawn(game->world, values, count, NULL);
    }
}

/* ---- Systems --------------------------------------------------------------------------- */

/* Each gets views of the rows that match its terms, with one column for each term, in the order
 * of add_systems below. The count is copied, so the compiler knows that no store changes it. */

static void respawn_system(void *game, const ingot_view *view) {
    Grave *grave = view->columns[0];
    for (uint32_t i = 0, count = view->count; i < count; i++) {
        if (--grave[i].frames_left > 0) continue;
        ingot_cmd_destroy(view->commands, view->entities[i]);
        enlist(game, view->commands, respawn(grave[i].record));
    }
}

/* Sees only the rows whose stun is enabled. */
static void recover_system(void *game, const ingot_view *view) {
    (void)game;
    Stun *stun = view->columns[0];
    for (uint32_t i = 0, count = view->count; i < count; i++) {
        if (--stun[i].frames_left == 0) ingot_view_enable(view, 0, i, false);
    }
}

/* Sees only the others: Ingot cuts the views around the stunned, so the loop need not ask. */
static void ai_system(void *game, const ingot_view *view) {
    (void)game;
    Brain *brain = view->columns[0];
    Velocity *velocity = view->columns[1];
    const Position *position = view->columns[2];
    const Health *health = view->columns[3];
    const Team team = *(const Team *)view->columns[4];
    for (uint32_t i = 0, count = view->count; i < count; i++) {
        think(&brain[i], &position[i], &health[i]);
        steer(&velocity[i], &brain[i], &position[i], &team);
    }
}

static void movement_system(void *game, const ingot_view *view) {
    (void)game;
    Position *position = view->columns[0];
    const Velocity *velocity = view->columns[1];
    const float dt = view->dt;
    for (uint32_t i = 0, count = view->count; i < count; i++) move(&position[i], &velocity[i], dt);
}

static void damage_system(void *game, const ingot_view *view) {
    (void)game;
    Health *health = view->columns[0];
    Dice *dice = view->columns[1];
    const Position *position = view->columns[2];
    const Team team = *(const Team *)view->columns[3];
    const float dt = view->dt;
    for (uint32_t i = 0, count = view->count; i < count; i++) {
        take_fire(&health[i], &dice[i], &position[i], &team, dt);
    }
}

/* The rare events have a system of their own, which leaves the loops above free of branches. */
static void casualty_system(void *user, const ingot_view *view) {
    const Game *game = user;
    Stun *stun = view->columns[0];
    Velocity *velocity = view->columns[1];
    const Health *health = view->columns[2];
    const Record *record = view->columns[3];
    for (uint32_t i = 0, count = view->count; i < count; i++) {
        if (is_dead(&health[i])) {
            Grave grave = bury(record[i]);
            ingot_cmd_destroy(view->commands, view->entities[i]);
            ingot_cmd_spawn(view->commands, &(ingot_value){game->grave, 0, &grave}, 1, NULL);
        } else if (is_stunned_by_blow(&health[i])) {
            stun[i].frames_left = STUN_FRAMES;
            velocity[i] = (Velocity){0, 0};
            ingot_view_enable(view, 0, i, true);
        }
    }
}

/* ---- The schedule ---------------------------------------------------------------------- */

/* A list of terms, ended by one of zeros. */
#define TERMS(...) ((const ingot_term[]){__VA_ARGS__, {0, 0}})

/* The world frees its queries when it goes. */
static ingot_query *query(ingot_world *world, const ingot_term *terms) {
    size_t count = 0;
    while (terms[count].component) count++;
    ingot_query *made = NULL;
    ingot_query_new(world, INGOT_DESC(ingot_query_desc, .terms = terms, .term_count = count), &made);
    return made;
}

static ingot_system add_group(Game *game, const char *name) {
    ingot_system group = 0;
    ingot_system_add(game->world, INGOT_DESC(ingot_system_desc, .name = name), &group);
    return group;
}

static void add_system(Game *game, ingot_system group, uint32_t flags, const char *name, ingot_view_fn fn,
                       const ingot_term *terms) {
    ingot_system_add(game->world,
                     INGOT_DESC(ingot_system_desc, .name = name, .group = group, .flags = flags, .fn = fn,
                                .user = game, .query = query(game->world, terms)),
                     NULL);
}

/* Systems run in the order in which they are added. Without INGOT_FUSE, each sweeps all soldiers
 * before the next begins. With it, a piece of the army goes through all five while it is in cache. */
static void add_systems(Game *game, uint32_t flags) {
    ingot_system reinforcements = add_group(game, "reinforcements");
    add_system(game, reinforcements, flags, "respawn", respawn_system, TERMS({game->grave, INGOT_WRITE}));

    ingot_system battle = add_group(game, "battle");
    add_system(game, battle, flags, "recover", recover_system, TERMS({game->stun, INGOT_WRITE}));
    add_system(game, battle, flags, "ai", ai_system,
               TERMS({game->brain, INGOT_WRITE}, {game->velocity, INGOT_WRITE}, {game->position, INGOT_READ},
                     {game->health, INGOT_READ}, {game->team, INGOT_READ}, {game->stun, INGOT_DISABLED}));
    add_system(game, battle, flags, "movement", movement_system,
               TERMS({game->position, INGOT_WRITE}, {game->velocity, INGOT_READ}));
    add_system(game, battle, flags, "damage", damage_system,
               TERMS({game->health, INGOT_WRITE}, {game->dice, INGOT_WRITE}, {game->position, INGOT_READ},
                     {game->team, INGOT_READ}));
    add_system(game, battle, flags, "casualties", casualty_system,
               TERMS({game->stun, INGOT_WRITE | INGOT_PRESENT}, {game->velocity, INGOT_WRITE},
                     {game->health, INGOT_READ}, {game->record, INGOT_READ}));
}

/* ---- The end: reading the world back --------------------------------------------------- */

static void count_soldiers(void *outcome, const ingot_view *view) {
    const Position *position = view->columns[0];
    const Velocity *velocity = view->columns[1];
    const Health *health = view->columns[2];
    const Brain *brain = view->columns[3];
    const Dice *dice = view->columns[4];
    const Stun *stun = view->columns[5];
    const Record *record = view->columns[6];
    for (uint32_t i = 0; i < view->count; i++) {
        Soldier soldier = {position[i], velocity[i], health[i], brain[i], dice[i], stun[i], record[i]};
        count_soldier(outcome, &soldier, ingot_view_is_enabled(view, 5, i));
    }
}

static void count_graves(void *outcome, const ingot_view *view) {
    const Grave *grave = view->columns[0];
    for (uint32_t i = 0; i < view->count; i++) count_grave(outcome, &grave[i]);
}

static Outcome finish(void *state) {
    Game *game = state;
    Outcome outcome = {0};
    const ingot_term *soldiers =
        TERMS({game->position, INGOT_READ}, {game->velocity, INGOT_READ}, {game->health, INGOT_READ},
              {game->brain, INGOT_READ}, {game->dice, INGOT_READ}, {game->stun, INGOT_READ | INGOT_PRESENT},
              {game->record, INGOT_READ});
    ingot_each(query(game->world, soldiers), count_soldiers, &outcome);
    ingot_each(query(game->world, TERMS({game->grave, INGOT_READ})), count_graves, &outcome);
    ingot_world_free(game->world);
    free(game);
    return outcome;
}

/* ---- The world ------------------------------------------------------------------------- */

static void on_error(void *user, ingot_status status, const char *message) {
    (void)user, (void)status;
    fail(message);
}

static void step(void *state) {
    Game *game = state;
    ingot_update(game->world, FRAME_SECONDS);
}

Battle battle_on_ingot(const Options *options, bool fused, const ingot_executor *executor) {
    Game *game = allocate(1, sizeof *game);
    ingot_world_new(INGOT_DESC(ingot_world_desc, .chunk_capacity = options->chunk_capacity, .executor = executor,
                               .on_error = on_error),
                    &game->world);
    register_components(game);
    add_systems(game, fused ? INGOT_FUSE : 0);
    for (uint32_t id = 0; id < options->entities; id++) enlist(game, NULL, deploy(id));
    return (Battle){game, step, finish, game->world};
}
