/* Ingot's scenes that run whole frames. */
#include <stdio.h>

#include "stage.h"

static void accelerate(void *user, const ingot_view *view) {
    (void)user;
    kernel_accelerate(view->columns[0], view->count, view->dt);
}

static void bounce(void *user, const ingot_view *view) {
    (void)user;
    kernel_bounce(view->columns[0], view->columns[1], view->count);
}

static void damage(void *user, const ingot_view *view) {
    (void)user;
    kernel_damage(view->columns[0], view->columns[1], view->count, view->dt);
}

static void regenerate(void *user, const ingot_view *view) {
    (void)user;
    kernel_regenerate(view->columns[0], view->count, view->dt);
}

static void place(void *user, const ingot_view *view) {
    (void)user;
    kernel_place(view->columns[0], view->columns[1], view->count);
}

static void add_six_systems(stage *s) {
    const struct {
        const char *name;
        ingot_view_fn fn;
        ingot_component writes, reads; /* a `reads` of 0 ends the terms early */
    } six[] = {
        {"accelerate", accelerate, s->velocity, 0},   {"move", stage_move, s->position, s->velocity},
        {"bounce", bounce, s->velocity, s->position}, {"damage", damage, s->health, s->position},
        {"regenerate", regenerate, s->health, 0},     {"place", place, s->transform, s->position},
    };
    ingot_system_desc desc = {.struct_size = sizeof desc, .grain = bench_option("grain", 0)};
    desc.flags = bench_option("fuse", 1) ? INGOT_FUSE : 0;
    for (size_t i = 0; i < sizeof six / sizeof *six; i++) {
        desc.name = six[i].name;
        desc.fn = six[i].fn;
        desc.query = QUERY(s, 0, {six[i].writes, INGOT_WRITE}, {six[i].reads, INGOT_READ});
        ingot_system_add(s->world, &desc, NULL);
    }
}

static void time_frames(stage *s) {
    while (bench_round()) {
        bench_start();
        ingot_update(s->world, BENCH_DT);
        bench_stop("frame");
    }
    stage_fold(s, s->position);
    stage_fold(s, s->health);
    stage_fold(s, s->transform);
    stage_free(s);
}

BENCH_SCENE(systems) {
    stage s = stage_new();
    stage_fill(&s, WITH_VELOCITY | WITH_HEALTH | WITH_TRANSFORM);
    add_six_systems(&s);
    time_frames(&s);
}

/* `count` systems over one entity. With apart=1 each is in a group of its own, and so ends in a
 * sync point that has nothing to play. */
BENCH_SCENE(sync_points) {
    stage s = stage_new();
    bool apart = bench_option("apart", 0);
    stage_spawn(&s, 0, WITH_VELOCITY, NULL, 0);
    ingot_query *movers = stage_movers(&s);
    for (size_t i = 0; i < s.count; i++) {
        char name[32];
        ingot_system group = 0;
        snprintf(name, sizeof name, "group %zu", i);
        if (apart) ingot_system_add(s.world, INGOT_DESC(ingot_system_desc, .name = name), &group);
        snprintf(name, sizeof name, "move %zu", i);
        ingot_system_add(
            s.world,
            INGOT_DESC(ingot_system_desc, .name = name, .group = group, .query = movers, .fn = stage_move),
            NULL);
    }
    time_frames(&s);
}

/* Replaces the entities whose turn it is: each one once in `lifetime` frames. */
typedef struct turnover {
    const stage *stage;
    ingot_component clock;
    uint32_t lifetime;
} turnover;

static void replace_the_old(void *user, const ingot_view *view) {
    const turnover *t = user;
    const stage *s = t->stage;
    uint32_t *frames_left = view->columns[0];
    const Position *positions = view->columns[1];
    for (uint32_t i = 0; i < view->count; i++) {
        if (--frames_left[i] > 0) continue;
        ingot_value values[] = {{s->position, 0, &positions[i]}, {s->velocity, 0, NULL}, {s->health, 0, NULL},
                                {s->transform, 0, NULL},         {t->clock, 0, &t->lifetime}};
        ingot_cmd_destroy(view->commands, view->entities[i]);
        ingot_cmd_spawn(view->commands, values, 5, NULL);
    }
}

/* An executor whose one helper does all of a task's work at once, on the owner's thread. Its time
 * is the part of the frame that threads could share; the rest is the serial part. */
static uint64_t time_the_work(void *user, const ingot_task *task) {
    (void)user;
    double started = bench_now();
    task->work(task->job);
    bench_report("parallel", bench_now() - started);
    return 0;
}

static void wait_for_nothing(void *user, uint64_t ticket) {
    (void)user;
    (void)ticket;
}

/* The six systems, and a seventh that destroys and spawns through commands. */
BENCH_SCENE(frame) {
    stage s = stage_new();
    turnover t = {&s, stage_component(&s, "Clock", 0, sizeof(uint32_t), 0), (uint32_t)bench_option("lifetime", 100)};
    for (size_t i = 0; i < s.count; i++) {
        uint32_t frames_left = 1 + bench_random(i, t.lifetime);
        stage_spawn(&s, i, WITH_VELOCITY | WITH_HEALTH | WITH_TRANSFORM, &(ingot_value){t.clock, 0, &frames_left}, 1);
    }
    add_six_systems(&s);
    ingot_query *query = QUERY(&s, 0, {t.clock, INGOT_WRITE}, {s.position, INGOT_READ});
    ingot_system_add(s.world,
                     INGOT_DESC(ingot_system_desc, .name = "replace", .flags = INGOT_FUSE, .query = query,
                                .fn = replace_the_old, .user = &t),
                     NULL);
    if (!s.pool) {
        ingot_world_set_executor(s.world, INGOT_DESC(ingot_executor, .helpers = 1, .start = time_the_work,
                                                     .wait = wait_for_nothing));
    }
    time_frames(&s);
}
