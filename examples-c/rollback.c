/* Rollback networking, with both players in one process.
 *
 * Each player has a world and a pool of its own. It knows its own input at once, and the other's up
 * to eight frames late. Until then it guesses; when a guess turns out wrong, it restores a snapshot
 * and simulates again. The two thus take different paths, and must still have the same checksum on
 * every frame for which both know both inputs.
 *
 * The game uses integers, which every machine computes alike. No call's status is checked, because
 * every failure reaches on_error, which ends the program. */
#include <ingot/executors/threads.h>
#include <ingot/ingot.h>

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { PLAYERS = 2, FRAMES = 300, MAX_LAG = 8, DRONES = 10000 };

/* ---- The game: drones chase two ships, whose blasts destroy them ------------------------ */

enum { LEFT = 1, RIGHT = 2, UP = 4, DOWN = 8, BLAST = 16, ALL_BUTTONS = 31 };
enum { ARENA = 4096, SHIP_SPEED = 24, BLAST_REACH = 200 };

typedef struct { uint8_t buttons[PLAYERS]; } Inputs; /* a singleton */
typedef struct { int32_t x, y, player, blasting; } Ship;
typedef struct { ingot_entity target; int32_t x, y; } Drone;

typedef struct {
    ingot_world *world;
    ingot_component inputs, ship, drone;
} Game;

static uint32_t noise(uint64_t seed) {
    seed = (seed + 1) * 0x9e3779b97f4a7c15u;
    return (uint32_t)((seed ^ seed >> 29) * 0x9e3779b97f4a7c15u >> 32);
}

static Drone new_drone(ingot_entity target, uint64_t seed) {
    uint32_t place = noise(seed);
    return (Drone){target, (int32_t)(place % ARENA), (int32_t)(place / ARENA % ARENA)};
}

static int32_t fly(int32_t at, bool forward, bool back) {
    return (at + (forward - back) * SHIP_SPEED + ARENA) % ARENA;
}

static void pilot_system(void *user, const ingot_view *view) {
    (void)user;
    Ship *ship = view->columns[0];
    const Inputs *inputs = ingot_lookup(view, 1, INGOT_GLOBALS);
    for (uint32_t i = 0; i < view->count; i++) {
        uint8_t buttons = inputs->buttons[ship[i].player];
        ship[i].x = fly(ship[i].x, buttons & RIGHT, buttons & LEFT);
        ship[i].y = fly(ship[i].y, buttons & UP, buttons & DOWN);
        ship[i].blasting = (buttons & BLAST) != 0;
    }
}

/* A new drone's place comes from the old one's handle. That is safe: handles are the same under
 * any pool, and a restore puts back those that are to come. */
static void chase_system(void *user, const ingot_view *view) {
    const Game *game = user;
    Drone *drone = view->columns[0];
    for (uint32_t i = 0; i < view->count; i++) {
        const Ship *ship = ingot_lookup(view, 1, drone[i].target);
        int32_t dx = ship->x - drone[i].x, dy = ship->y - drone[i].y;
        drone[i].x += dx / 64;
        drone[i].y += dy / 64;
        if (ship->blasting && dx * dx + dy * dy < BLAST_REACH * BLAST_REACH) {
            Drone next = new_drone(drone[i].target, view->entities[i]);
            ingot_cmd_destroy(view->commands, view->entities[i]);
            ingot_cmd_spawn(view->commands, &(ingot_value){game->drone, 0, &next}, 1, NULL);
        }
    }
}

static void on_error(void *user, ingot_status status, const char *message) {
    (void)user;
    fprintf(stderr, "rollback: %s: %s\n", ingot_status_name(status), message);
    _Exit(EXIT_FAILURE);
}

static ingot_component component(ingot_world *world, const char *name, size_t size) {
    ingot_component id = 0;
    ingot_component_register(world, INGOT_DESC(ingot_component_desc, .name = name, .size = size), &id);
    return id;
}

static void add_system(Game *game, const char *name, ingot_view_fn fn, ingot_component writes, ingot_component looks_up) {
    const ingot_term terms[] = {{writes, INGOT_WRITE}, {looks_up, INGOT_LOOKUP | INGOT_READ}};
    ingot_query *query = NULL;
    ingot_query_new(game->world, INGOT_DESC(ingot_query_desc, .terms = terms, .term_count = 2), &query);
    ingot_system_add(game->world, INGOT_DESC(ingot_system_desc, .name = name, .query = query, .fn = fn, .user = game), NULL);
}

static void start_game(Game *game, const ingot_executor *executor) {
    ingot_world_new(INGOT_DESC(ingot_world_desc, .executor = executor, .on_error = on_error), &game->world);
    game->inputs = component(game->world, "Inputs", sizeof(Inputs));
    game->ship = component(game->world, "Ship", sizeof(Ship));
    game->drone = component(game->world, "Drone", sizeof(Drone));
    add_system(game, "pilot", pilot_system, game->ship, game->inputs);
    add_system(game, "chase", chase_system, game->drone, game->ship);

    ingot_add(game->world, INGOT_GLOBALS, game->inputs, NULL);
    ingot_entity ships[PLAYERS];
    for (int player = 0; player < PLAYERS; player++) {
        Ship ship = {.x = ARENA / 3 * (player + 1), .y = ARENA / 2, .player = player};
        ingot_spawn(game->world, &(ingot_value){game->ship, 0, &ship}, 1, &ships[player]);
    }
    for (uint32_t i = 0; i < DRONES; i++) {
        Drone drone = new_drone(ships[i % PLAYERS], i);
        ingot_spawn(game->world, &(ingot_value){game->drone, 0, &drone}, 1, NULL);
    }
}

/* ---- The players and the network, both made up ------------------------------------------ */

/* Each player holds its buttons for a few frames at a time. */
static uint8_t pressed(int player, int frame) {
    return noise((uint64_t)(frame / (5 + 2 * player) * PLAYERS + player)) & ALL_BUTTONS;
}

/* How many frames of the other's input have reached a player by the start of a frame. */
static int arrived(int player, int frame) {
    int missing = (int)(noise((uint64_t)((FRAMES + frame / 10) * PLAYERS + player)) % MAX_LAG);
    return frame - missing;
}

/* ---- Rollback --------------------------------------------------------------------------- */

typedef struct {
    Game game;
    int player;
    int simulated;                   /* frames so far */
    int confirmed;                   /* of those, how many have the other's true input */
    uint8_t remote[FRAMES];          /* the other's input: true, then guessed */
    uint64_t checksums[FRAMES];      /* after each frame */
    ingot_snapshot *before[MAX_LAG]; /* a ring: the world before each of the last frames */
    int rewinds, longest_rewind;
} Peer;

static void simulate_frame(Peer *peer) {
    const int frame = peer->simulated++;
    /* The guess is that the other still holds the same buttons. */
    if (frame >= peer->confirmed && frame > 0) peer->remote[frame] = peer->remote[frame - 1];
    Inputs inputs;
    inputs.buttons[peer->player] = pressed(peer->player, frame);
    inputs.buttons[1 - peer->player] = peer->remote[frame];

    ingot_snapshot_capture(peer->before[frame % MAX_LAG]);
    ingot_set(peer->game.world, INGOT_GLOBALS, peer->game.inputs, &inputs);
    ingot_update(peer->game.world, 1.0f / 60);
    ingot_world_checksum(peer->game.world, &peer->checksums[frame]);
}

/* Takes the other's input for the first `frames` frames, and repairs what wrong guesses did. */
static void receive(Peer *peer, int frames) {
    const int present = peer->simulated;
    int first_wrong = present;
    for (; peer->confirmed < frames; peer->confirmed++) {
        uint8_t truth = pressed(1 - peer->player, peer->confirmed);
        if (peer->remote[peer->confirmed] != truth && first_wrong == present) first_wrong = peer->confirmed;
        peer->remote[peer->confirmed] = truth;
    }
    if (first_wrong == present) return;

    ingot_snapshot_restore(peer->before[first_wrong % MAX_LAG]);
    for (peer->simulated = first_wrong; peer->simulated < present;) simulate_frame(peer);
    peer->rewinds++;
    if (present - first_wrong > peer->longest_rewind) peer->longest_rewind = present - first_wrong;
}

/* Compares the frames that both have confirmed since `*agreed`. */
static bool still_agree(const Peer *a, const Peer *b, int *agreed) {
    for (; *agreed < a->confirmed && *agreed < b->confirmed; ++*agreed) {
        if (a->checksums[*agreed] != b->checksums[*agreed]) return false;
    }
    return true;
}

/* What a game would log on a desync. */
static void tell_difference(const Peer *a, const Peer *b, int frame) {
    ingot_entity entity = 0;
    const char *name = NULL;
    ingot_world_diff(a->game.world, b->game.world, &entity, &name);
    fprintf(stderr, "rollback: the checksums of frame %d differ; the worlds now first differ in entity %#" PRIx64 ", %s\n",
            frame, entity, name ? name : "which only one of them has");
}

int main(void) {
    const uint32_t threads[PLAYERS] = {2, 4};
    ingot_threads *pools[PLAYERS] = {NULL};
    static Peer peers[PLAYERS];
    for (int player = 0; player < PLAYERS; player++) {
        Peer *peer = &peers[player];
        ingot_status status = ingot_threads_new(threads[player], &pools[player]);
        if (status != INGOT_OK) on_error(NULL, status, "cannot start a pool");
        peer->player = player;
        start_game(&peer->game, ingot_threads_executor(pools[player]));
        for (int i = 0; i < MAX_LAG; i++) ingot_snapshot_new(peer->game.world, &peer->before[i]);
    }

    int agreed = 0, apart = 0;
    for (int frame = 0; frame < FRAMES && still_agree(&peers[0], &peers[1], &agreed); frame++) {
        for (int player = 0; player < PLAYERS; player++) {
            receive(&peers[player], arrived(player, frame));
            simulate_frame(&peers[player]);
        }
        apart += peers[0].checksums[frame] != peers[1].checksums[frame];
    }
    /* The last inputs come in. */
    for (int player = 0; player < PLAYERS; player++) receive(&peers[player], peers[player].simulated);
    const bool in_sync = still_agree(&peers[0], &peers[1], &agreed);

    for (int player = 0; player < PLAYERS; player++) {
        printf("Player %d, on %" PRIu32 " threads, rewound %d times, by up to %d frames.\n", player + 1, threads[player],
               peers[player].rewinds, peers[player].longest_rewind);
    }
    printf("While they guessed, their worlds differed on %d frames.\n", apart);
    printf("Once confirmed, their checksums agree on %d of %d frames.\n", agreed, FRAMES);
    if (!in_sync) tell_difference(&peers[0], &peers[1], agreed);

    for (int player = 0; player < PLAYERS; player++) {
        ingot_world_free(peers[player].game.world);
        ingot_threads_free(pools[player]);
    }
    return in_sync ? EXIT_SUCCESS : EXIT_FAILURE;
}
