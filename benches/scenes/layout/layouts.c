/* One combat loop over each layout: objects on the heap, an array of structs, and columns in flat
 * arrays and in Ingot. Each makes one pass a frame, and all end with the same checksum. */
#include "columns.h"

static inline void fight(Position *at, Velocity *velocity, Health *health, Brain *brain, Dice *dice) {
    const Team team = THE_TEAM;
    think(brain, at, health);
    steer(velocity, brain, at, &team);
    move(at, velocity, FRAME_SECONDS);
    take_fire(health, dice, at, &team, FRAME_SECONDS);
}

static inline void fight_soldier(Soldier *s) {
    fight(&s->position, &s->velocity, &s->health, &s->brain, &s->dice);
}

/* ---- A struct for each soldier ---- */

typedef struct {
    Soldier soldier;
    Cold cold;
} Object;

/* Objects are visited in an order that is not that of their addresses, as after long churn. */
BENCH_SCENE(heap) {
    uint32_t count = (uint32_t)bench_count();
    Object **objects = bench_array(count, sizeof *objects);
    for (uint32_t id = 0; id < count; id++) {
        Object *object = malloc(sizeof *object);
        BENCH_REQUIRE(object);
        *object = (Object){.soldier = deploy(id)};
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
        bench_fold(objects[id], 1, HOT_BYTES);
        free(objects[id]);
    }
    free(visited);
    free(objects);
}

static inline void time_structs(size_t stride) {
    uint32_t count = (uint32_t)bench_count();
    char *array = bench_array(count, stride);
    for (uint32_t id = 0; id < count; id++) *(Soldier *)(array + id * stride) = deploy(id);
    while (bench_round()) {
        bench_start();
        for (size_t i = 0; i < count; i++) fight_soldier((Soldier *)(array + i * stride));
        bench_stop("frame");
    }
    for (size_t i = 0; i < count; i++) bench_fold(array + i * stride, 1, HOT_BYTES);
    free(array);
}

BENCH_SCENE(fat_structs) { time_structs(sizeof(Object)); }
BENCH_SCENE(lean_structs) { time_structs(sizeof(Soldier)); }

/* ---- Columns: with fields=1, one for each field ---- */

LOOP fight_components(Position *restrict at, Velocity *restrict velocity,
                      Health *restrict health, Brain *restrict brain,
                      Dice *restrict dice, size_t count) {
    for (size_t i = 0; i < count; i++) fight(&at[i], &velocity[i], &health[i], &brain[i], &dice[i]);
}

LOOP fight_fields(float *restrict x, float *restrict y, float *restrict dx,
                  float *restrict dy, float *restrict points,
                  float *restrict last_blow, Brain *restrict brain,
                  Dice *restrict dice, size_t count) {
    for (size_t i = 0; i < count; i++) {
        Position at = {x[i], y[i]};
        Velocity velocity;
        Health health = {points[i], 0};
        fight(&at, &velocity, &health, &brain[i], &dice[i]);
        x[i] = at.x, y[i] = at.y;
        dx[i] = velocity.x, dy[i] = velocity.y;
        points[i] = health.points, last_blow[i] = health.last_blow;
    }
}

static const Cut *chosen_cut(void) { return bench_option("fields", 0) ? &BY_FIELD : &BY_COMPONENT; }

static void fight_columns(const Cut *cut, void *const *c, size_t count) {
    if (cut == &BY_FIELD) {
        fight_fields(c[0], c[1], c[2], c[3], c[4], c[5], c[6], c[7], count);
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
        Soldier soldier = deploy(id);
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
