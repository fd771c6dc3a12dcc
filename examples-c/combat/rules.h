/* The rules of the battle, as functions of one soldier's state alone. They know nothing of Ingot.
 *
 * Four teams storm a hill. Whoever stands on it is under fire; a hard blow stuns; the wounded
 * retreat to their camp and heal; the fallen come back there after a while. Soldiers never read one
 * another, so the outcome does not depend on the order in which a layout visits them.
 *
 * One frame is: each grave waits, and may `respawn`. Then each soldier's stun wears off a little;
 * unless still stunned it will `think` and `steer`; it will `move` and `take_fire`; and last
 * it falls if `is_dead`, or stops if `is_stunned_by_blow`.
 *
 * The rules for every frame do not branch, and take pointers (Clang packs a pair of floats that is
 * passed by value), so that loops over them vectorise. */
#ifndef COMBAT_RULES_H
#define COMBAT_RULES_H

#include <stdbool.h>
#include <stdint.h>

#define FRAME_SECONDS (1.0f / 60)
#define HILL_RADIUS 100.0f
#define FULL_HEALTH 100.0f
#define RETREAT_BELOW 25.0f
#define RETURN_ABOVE 90.0f
#define HEALING_PER_SECOND 20.0f
#define HIT_CHANCE (1.0f / 60) /* in each frame on the hill */
#define STUNNING_BLOW 36.0f

enum { TEAMS = 4, STUN_FRAMES = 18, RESPAWN_FRAMES = 30 };
enum { ADVANCE, FIGHT, RETREAT };

typedef struct { float x, y; } Position;
typedef struct { float x, y; } Velocity;
typedef struct { float points, last_blow; } Health;
typedef struct { int32_t state; } Brain;
typedef struct { uint32_t bits; } Dice;
typedef struct { uint32_t frames_left; } Stun;
typedef struct { uint32_t id, deaths; } Record;
typedef struct { Record record; uint32_t frames_left; } Grave;
typedef struct { Position camp; float pace, hardest_blow; } Team;

/* All that is one soldier's own. */
typedef struct {
    Position position;
    Velocity velocity;
    Health health;
    Brain brain;
    Dice dice;
    Stun stun;
    Record record;
} Soldier;

static inline const Team *team_of(Record record) {
    /* The faster a team moves, the less armour it wears. */
    static const Team teams[TEAMS] = {
        {{300, 0}, 0.24f, 38}, {{0, 300}, 0.28f, 39}, {{-300, 0}, 0.32f, 41}, {{0, -300}, 0.36f, 42}};
    return &teams[record.id % TEAMS];
}

/* ---- Chance ---------------------------------------------------------------------------- */

/* From 0 up to 1, by Marsaglia's xorshift. */
static inline float roll(Dice *dice) {
    dice->bits ^= dice->bits << 13;
    dice->bits ^= dice->bits >> 17;
    dice->bits ^= dice->bits << 5;
    return (float)(int32_t)(dice->bits >> 8) / (1 << 24);
}

static inline float draw(Dice *dice, float low, float high) {
    return low + (high - low) * roll(dice);
}

static inline uint64_t mix(uint64_t hash, uint32_t word) {
    hash = (hash + word + 1) * 0x9e3779b97f4a7c15u;
    return hash ^ hash >> 32;
}

/* ---- Every frame ----------------------------------------------------------------------- */

/* `condition ? value : 0`, in a form that GCC does not turn into a branch. */
static inline float when(bool condition, float value) {
    union { float value; uint32_t bits; } word = {value};
    word.bits &= 0u - condition;
    return word.value;
}

static inline bool is_on_hill(const Position *at) {
    return at->x * at->x + at->y * at->y < HILL_RADIUS * HILL_RADIUS;
}

static inline void think(Brain *brain, const Position *at, const Health *health) {
    float needed = RETREAT_BELOW + when(brain->state == RETREAT, RETURN_ABOVE - RETREAT_BELOW);
    bool fit = health->points >= needed;
    brain->state = !fit * RETREAT + (fit & is_on_hill(at)) * FIGHT;
}

/* Towards the hill's top, around it, or home. */
static inline void steer(Velocity *velocity, const Brain *brain, const Position *at, const Team *team) {
    bool fights = brain->state == FIGHT, retreats = brain->state == RETREAT;
    float x = at->x, y = at->y;
    float goal_x = when(fights, x - y) + when(retreats, team->camp.x);
    float goal_y = when(fights, y + x) + when(retreats, team->camp.y);
    velocity->x = (goal_x - x) * team->pace;
    velocity->y = (goal_y - y) * team->pace;
}

static inline void move(Position *at, const Velocity *velocity, float dt) {
    at->x += velocity->x * dt;
    at->y += velocity->y * dt;
}

/* Off the hill, a soldier heals instead. */
static inline void take_fire(Health *health, Dice *dice, const Position *at, const Team *team, float dt) {
    bool exposed = is_on_hill(at);
    float strength = roll(dice) * (1 / HIT_CHANCE); /* 1 or more is a miss */
    float blow = when(exposed & (strength < 1), strength * team->hardest_blow);
    float points = health->points - blow + when(!exposed, HEALING_PER_SECOND * dt);
    health->points = points < FULL_HEALTH ? points : FULL_HEALTH;
    health->last_blow = blow;
}

static inline bool is_dead(const Health *health) {
    return health->points <= 0;
}

static inline bool is_stunned_by_blow(const Health *health) {
    return health->last_blow > STUNNING_BLOW;
}

/* ---- Coming and going ------------------------------------------------------------------ */

static inline Grave bury(Record record) {
    return (Grave){{record.id, record.deaths + 1}, RESPAWN_FRAMES};
}

static inline Soldier respawn(Record record) {
    Soldier soldier = {.health = {FULL_HEALTH, 0}, .brain = {ADVANCE}, .record = record};
    soldier.dice.bits = (uint32_t)mix(mix(0, record.id), record.deaths) | 1; /* 0 would stay 0 */
    soldier.position.x = team_of(record)->camp.x + draw(&soldier.dice, -50, 50);
    soldier.position.y = team_of(record)->camp.y + draw(&soldier.dice, -50, 50);
    return soldier;
}

/* A soldier of the first frame: anywhere, and in any health, as if the battle were well under way. */
static inline Soldier deploy(uint32_t id) {
    Soldier soldier = respawn((Record){id, 0});
    soldier.position.x = draw(&soldier.dice, -150, 150);
    soldier.position.y = draw(&soldier.dice, -150, 150);
    soldier.health.points = draw(&soldier.dice, 1, FULL_HEALTH);
    return soldier;
}

#endif
