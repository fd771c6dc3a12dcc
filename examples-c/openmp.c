/* An executor for a host whose only tool is a blocking parallel-for, with OpenMP as that host.
 *
 * needs: openmp */
#include <ingot/executors/conformance.h>
#include <ingot/ingot.h>

#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

/* ---- The adapter ----------------------------------------------------------------------- */

/* The whole job runs in here, so nothing is outstanding afterwards and there is no ticket.
 * ingot_each_async still works, but no longer overlaps with what the owner does next. */
static uint64_t start(void *user, const ingot_task *task) {
    (void)user;
    const int count = (int)task->count;
#pragma omp parallel for
    for (int call = 0; call < count; call++) task->work(task->job);
    return 0;
}

static void never_waits(void *user, uint64_t ticket) {
    (void)user, (void)ticket;
}

static ingot_executor openmp_executor(void) {
    /* All threads, not one fewer: the owner is inside the loop, and makes one of the calls. */
    return (ingot_executor){.struct_size = sizeof(ingot_executor),
                            .helpers = (uint32_t)omp_get_max_threads(),
                            .start = start,
                            .wait = never_waits};
}

/* ---- A world that uses it -------------------------------------------------------------- */

enum { BALLS = 100000, FRAMES = 60 };

typedef struct { float height, speed; } Ball;

static void bounce(void *user, const ingot_view *view) {
    (void)user;
    Ball *ball = view->columns[0];
    for (uint32_t i = 0; i < view->count; i++) {
        ball[i].speed -= 9.81f * view->dt;
        ball[i].height += ball[i].speed * view->dt;
        if (ball[i].height < 0 && ball[i].speed < 0) ball[i].speed *= -0.9f;
    }
}

static void on_error(void *user, ingot_status status, const char *message) {
    (void)user;
    fprintf(stderr, "%s: %s\n", ingot_status_name(status), message);
    exit(EXIT_FAILURE);
}

/* Returns the checksum of the last frame. Any call that fails ends the program, in on_error. */
static uint64_t simulate(const ingot_executor *executor) {
    ingot_world *world = NULL;
    ingot_world_new(INGOT_DESC(ingot_world_desc, .executor = executor, .on_error = on_error), &world);

    ingot_component ball = 0;
    ingot_component_register(world, INGOT_DESC(ingot_component_desc, .name = "Ball", .size = sizeof(Ball)), &ball);
    for (int i = 0; i < BALLS; i++) {
        ingot_spawn(world, &(ingot_value){ball, 0, &(Ball){.height = 5.0f * (float)i / BALLS}}, 1, NULL);
    }

    ingot_query *balls = NULL;
    ingot_query_new(world, INGOT_DESC(ingot_query_desc, .terms = &(ingot_term){ball, INGOT_WRITE}, .term_count = 1), &balls);
    ingot_system_add(world, INGOT_DESC(ingot_system_desc, .name = "bounce", .query = balls, .fn = bounce), NULL);
    for (int frame = 0; frame < FRAMES; frame++) ingot_update(world, 1.0f / 60);

    uint64_t checksum = 0;
    ingot_world_checksum(world, &checksum);
    ingot_world_free(world);
    return checksum;
}

int main(void) {
    const ingot_executor executor = openmp_executor();
    const char *fault = ingot_conformance_check(&executor);
    if (!fault && simulate(&executor) != simulate(NULL)) fault = "the world differs from that of one thread";
    if (fault) {
        fprintf(stderr, "openmp: %s\n", fault);
        return EXIT_FAILURE;
    }
    printf("The adapter conforms, and %d OpenMP threads give the same world as one.\n", omp_get_max_threads());
    return EXIT_SUCCESS;
}
