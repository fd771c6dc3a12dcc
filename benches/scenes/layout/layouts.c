/* One combat loop over each layout: objects on the heap, an array of structs, and columns in flat
 * arrays and in Ingot. Each makes one pass a frame, and all end with the same checksum. */
#include "columns.h"

#define HILL_HEIGHT 20.0f

static inline void fight(Position3 *at, Velocity3 *velocity, Health *health, Brain *brain, Dice *dice) {
    const Team team = THE_TEAM;
    think(brain, &at->ground, health);
    steer(&velocity->ground, brain, &at->ground, &team);
    velocity->z = (when(is_on_hill(&at->ground), HILL_HEIGHT) - at->z) * team.pace;
    move(&at->ground, &velocity->ground, FRAME_SECONDS);
    at->z += velocity->z * FRAME_SECONDS;
    take_fire(health, dice, &at->ground, &team, FRAME_SECONDS);
}

static inline void fight_soldier(Fighter *s) {
    fight(&s->position, &s->velocity, &s->health, &s->brain, &s->dice);
}

/* ---- A struct for each soldier ---- */

typedef struct {
    Fighter soldier;
    Cold cold;
} Object;

/* Objects are visited in an order that is not that of their addresses, as after long churn. */
BENCH_SCENE(heap) {
    uint32_t count = (uint32_t)bench_count();
    Object **objects = bench_array(count, sizeof *objects);
    for (uint32_t id = 0; id < count; id++) {
        Object *object = malloc(sizeof *object);
        BENCH_REQUIRE(object);
        *object = (Object){.soldier = deploy_fighter(id)};
        objects[id] = object;
    }
    Object **visited = bench_array(count, sizeof *visited);
    for (uint32_t id = 0; id < count; id++) {
        uint32_t other = bench_random(id, id + 1);
        visited[id] = visited[other];
        visited[other] = objects[id];
    }
    while (bench_round()) {
        bench_start();
        for (uint32_t i = 0; i < count; i++) fight_soldier(&visited[i]->soldier);
        bench_stop("frame");
    }
    for (uint32_t id = 0; id < count; id++) {
        bench_fold(objects[id], 1, sizeof(Fighter));
        free(objects[id]);
    }
    free(visited);
    free(objects);
}

static inline void time_structs(size_t stride) {
    uint32_t count = (uint32_t)bench_count();
    char *array = bench_array(count, stride);
    for (uint32_t id = 0; id < count; id++) *(Fighter *)(array + id * stride) = deploy_fighter(id);
    while (bench_round()) {
        bench_start();
        for (size_t i = 0; i < count; i++) fight_soldier((Fighter *)(array + i * stride));
        bench_stop("frame");
    }
    for (size_t i = 0; i < count; i++) bench_fold(array + i * stride, 1, sizeof(Fighter));
    free(array);
}

BENCH_SCENE(fat_structs) { time_structs(sizeof(Object)); }
BENCH_SCENE(lean_structs) { time_structs(sizeof(Fighter)); }

/* ---- Columns: with fields=1, one for each field ---- */

LOOP fight_components(Position3 *restrict at, Velocity3 *restrict velocity,
                      Health *restrict health, Brain *restrict brain,
                      Dice *restrict dice, size_t count) {
    for (size_t i = 0; i < count; i++) fight(&at[i], &velocity[i], &health[i], &brain[i], &dice[i]);
}

LOOP fight_fields(float *restrict x, float *restrict y, float *restrict z,
                  float *restrict dx, float *restrict dy, float *restrict dz,
                  float *restrict points, float *restrict last_blow,
                  Brain *restrict brain, Dice *restrict dice, size_t count) {
    for (size_t i = 0; i < count; i++) {
        Position3 at = {{x[i], y[i]}, z[i]};
        Velocity3 velocity;
        Health health = {points[i], 0};
        fight(&at, &velocity, &health, &brain[i], &dice[i]);
        x[i] = at.ground.x, y[i] = at.ground.y, z[i] = at.z;
        dx[i] = velocity.ground.x, dy[i] = velocity.ground.y, dz[i] = velocity.z;
        points[i] = health.points, last_blow[i] = health.last_blow;
    }
}

static const Cut *chosen_cut(void) { return bench_option("fields", 0) ? &BY_FIELD : &BY_COMPONENT; }

static void fight_columns(const Cut *cut, void *const *c, size_t count) {
    if (cut == &BY_FIELD) {
        fight_fields(c[0], c[1], c[2], c[3], c[4], c[5], c[6], c[7], c[8], c[9], count);
    } else {
        fight_components(c[0], c[1], c[2], c[3], c[4], count);
    }
}

BENCH_SCENE(arrays) {
    const Cut *cut = chosen_cut();
    uint32_t count = (uint32_t)bench_count();
    void *columns[MAX_COLUMNS] = {NULL};
    for (size_t k = 0; k < cut->count; k++) columns[k] = bench_array(count, cut->parts[k].size);
    for (uint32_t id = 0; id < count; id++) {
        Fighter soldier = deploy_fighter(id);
        for (size_t k = 0; k < cut->count; k++) {
            size_t size = cut->parts[k].size;
            memcpy((char *)columns[k] + id * size, (char *)&soldier + cut->parts[k].offset, size);
        }
    }
    while (bench_round()) {
        bench_start();
        fight_columns(cut, columns, count);
        bench_stop("frame");
    }
    for (size_t row = 0; row < count; row++) fold_row(cut, columns, row, false);
    for (size_t k = 0; k < cut->count; k++) free(columns[k]);
}

static void fight_view(void *army, const ingot_view *view) {
    fight_columns(((Army *)army)->cut, view->columns, view->count);
}

BENCH_SCENE(ingot) {
    Army army = army_new(chosen_cut(), false);
    army_fight(&army, fight_view);
}
