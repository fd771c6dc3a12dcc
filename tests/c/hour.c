/* Plays a game at 60 Hz in which archetypes, shared values, queries, systems and snapshots come and go, and compares
 * its last frames with its first. `cargo xtask soak hour` plays an hour, and the tests play 30 seconds.
 *
 * The arguments are the frames to play, and the frames at each end to compare. It fails where the world is invalid, a
 * query or a restore is wrong, or memory has more than doubled. Times are the processor's, and are only reported.
 *
 * test-args: 1800 600 */
#include "check.h"

#include <string.h>
#include <time.h>

enum { UNITS = 300, STATUSES = 16, KINDS = 200, QUERIES = 8, SYSTEMS = 4, SNAPSHOTS = 4, SETTINGS = 12 };

typedef struct body {
    float position[3], velocity[3];
} body;

/* A query for the units that have one status and lack another. */
typedef struct watch {
    ingot_query *query;
    ingot_component has, lacks;
} watch;

typedef struct save {
    ingot_snapshot *snapshot;
    uint64_t fingerprint;
} save;

static ingot_world *world;
static ingot_component BODY, LIFETIME, AWAKE, CELL, WAVE;
static ingot_component statuses[STATUSES], kinds[KINDS], settings[SETTINGS];
/* Units never die, so their handles stay good across a restore. */
static ingot_entity units[UNITS];
static ingot_query *by_cell;
static watch watches[QUERIES];
static ingot_system passing_systems[SYSTEMS];
static save saves[SNAPSHOTS];

static uint32_t roll(uint32_t bound) {
    static uint64_t dice = 1;
    dice = dice * 6364136223846793005u + 1442695040888963407u;
    return (uint32_t)((dice >> 32) * bound >> 32);
}

/* ---- Setting up ---- */

static void fail(void *user, ingot_status status, const char *message) {
    (void)user, (void)status;
    check_fail(__FILE__, __LINE__, message);
}

static ingot_component new_component(const char *stem, uint32_t number, size_t size, uint32_t flags) {
    char name[32];
    ingot_component id = 0;
    snprintf(name, sizeof name, "%s%u", stem, (unsigned)number);
    CHECK_OK(ingot_component_register(world, INGOT_DESC(ingot_component_desc, flags, name, size), &id));
    return id;
}

static ingot_query *new_query(ingot_term first, ingot_term second) {
    const ingot_term terms[] = {first, second};
    ingot_query *query = NULL;
    CHECK_OK(ingot_query_new(world, INGOT_DESC(ingot_query_desc, .terms = terms, .term_count = 2), &query));
    return query;
}

/* The system takes over the query. */
static ingot_system new_system(const char *name, ingot_query *query, ingot_view_fn fn) {
    ingot_system system = 0;
    CHECK_OK(ingot_system_add(world, INGOT_DESC(ingot_system_desc, .name = name, .query = query, .fn = fn), &system));
    ingot_query_free(query);
    return system;
}

static void move(void *user, const ingot_view *view) {
    body *bodies = view->columns[0];
    (void)user;
    for (uint32_t row = 0; row < view->count; row++) {
        for (int axis = 0; axis < 3; axis++) bodies[row].position[axis] += bodies[row].velocity[axis] * view->dt;
    }
}

static void age(void *user, const ingot_view *view) {
    uint32_t *lifetimes = view->columns[0];
    (void)user;
    for (uint32_t row = 0; row < view->count; row++) {
        if (--lifetimes[row] == 0) CHECK_OK(ingot_cmd_destroy(view->commands, view->entities[row]));
    }
}

static void count_rows(void *count, const ingot_view *view) { *(size_t *)count += view->count; }

static void set_up(void) {
    CHECK_OK(ingot_world_new(INGOT_DESC(ingot_world_desc, .on_error = fail), &world));
    BODY = new_component("Body", 0, sizeof(body), 0);
    LIFETIME = new_component("Lifetime", 0, sizeof(uint32_t), 0);
    AWAKE = new_component("Awake", 0, 0, INGOT_ENABLEABLE);
    CELL = new_component("Cell", 0, sizeof(uint32_t), INGOT_SHARED);
    WAVE = new_component("Wave", 0, sizeof(uint32_t), INGOT_SHARED);
    for (uint32_t i = 0; i < STATUSES; i++) statuses[i] = new_component("Status", i, 0, 0);
    for (uint32_t i = 0; i < KINDS; i++) kinds[i] = new_component("Kind", i, i % 16 * 16, 0);
    for (uint32_t i = 0; i < SETTINGS; i++) settings[i] = new_component("Setting", i, (size_t)16 << i, 0);

    const ingot_value values[] = {{BODY, 0, &(body){{0, 0, 0}, {1, 2, 3}}}, {AWAKE, 0, NULL}, {CELL, 0, NULL}};
    CHECK_OK(ingot_spawn_many(world, values, 3, UNITS, units));
    by_cell = new_query((ingot_term){BODY, INGOT_READ}, (ingot_term){CELL, 0});
    new_system("move", new_query((ingot_term){BODY, INGOT_WRITE}, (ingot_term){AWAKE, 0}), move);
    new_system("age", new_query((ingot_term){LIFETIME, INGOT_WRITE}, (ingot_term){WAVE, 0}), age);
}

/* ---- What comes and goes ---- */

static void flip(ingot_entity entity, ingot_component component) {
    bool has = ingot_has(world, entity, component);
    CHECK_OK(has ? ingot_remove(world, entity, component) : ingot_add(world, entity, component, NULL));
}

/* The units wander on through cells, so that new values keep coming and old ones are never seen again. */
static void change_units(uint32_t frame) {
    for (int i = 0; i < 20; i++) {
        ingot_entity unit = units[roll(UNITS)];
        flip(unit, statuses[roll(STATUSES)]);
    }
    uint32_t cell = frame / 10 + roll(20);
    for (int i = 0; i < 4; i++) CHECK_OK(ingot_set(world, units[roll(UNITS)], CELL, &cell));
    CHECK_OK(ingot_enable(world, units[roll(UNITS)], AWAKE, frame % 8 != 0));

    size_t rows = 0;
    CHECK_OK(ingot_query_filter(by_cell, CELL, &cell));
    CHECK_OK(ingot_each(by_cell, count_rows, &rows));
    CHECK(rows > 0);
}

/* A wave has two kinds of its own and a shared value of its own, and dies off within four seconds. */
static void spawn_wave(uint32_t frame) {
    static uint32_t lifetimes[900];
    uint32_t count = 300 + roll(600), first = roll(KINDS), second = (first + 1 + roll(KINDS - 1)) % KINDS;
    for (uint32_t i = 0; i < count; i++) lifetimes[i] = 30 + roll(210);
    const ingot_value values[] = {
        {BODY, 0, NULL},         {AWAKE, 0, NULL},         {WAVE, 0, &frame},
        {kinds[first], 0, NULL}, {kinds[second], 0, NULL}, {LIFETIME, INGOT_PER_ENTITY, lifetimes},
    };
    CHECK_OK(ingot_spawn_many(world, values, 6, count, NULL));
}

static size_t rows_of(const watch *watched) {
    size_t rows = 0;
    if (watched->query) CHECK_OK(ingot_each(watched->query, count_rows, &rows));
    return rows;
}

static void replace_watch(watch *watched) {
    uint32_t has = roll(STATUSES);
    ingot_query_free(watched->query);
    watched->has = statuses[has];
    watched->lacks = statuses[(has + 1 + roll(STATUSES - 1)) % STATUSES];
    watched->query = new_query((ingot_term){watched->has, 0}, (ingot_term){watched->lacks, INGOT_NONE});
}

static void replace_system(ingot_system *system, uint32_t frame) {
    char name[32];
    snprintf(name, sizeof name, "hasten %u", (unsigned)frame);
    if (*system) CHECK_OK(ingot_system_remove(world, *system));
    ingot_query *query = new_query((ingot_term){BODY, INGOT_WRITE}, (ingot_term){statuses[roll(STATUSES)], 0});
    *system = new_system(name, query, move);
}

static void capture(save *saved, bool anew) {
    if (anew || !saved->snapshot) {
        ingot_snapshot_free(saved->snapshot);
        CHECK_OK(ingot_snapshot_new(world, &saved->snapshot));
    }
    CHECK_OK(ingot_snapshot_capture(saved->snapshot));
}

/* The save that this frame captures into, if any. */
static save *save_captured_in(uint32_t frame) { return frame % 15 == 0 ? &saves[frame / 15 % SNAPSHOTS] : NULL; }

/* The save that this frame goes back to, if any: the oldest. */
static save *save_restored_in(uint32_t frame) {
    return frame % 300 == 299 ? &saves[(frame / 15 + 1) % SNAPSHOTS] : NULL;
}

static void play_frame(uint32_t frame) {
    change_units(frame);
    if (frame % 60 == 7) spawn_wave(frame);
    if (frame % 20 == 3) replace_watch(&watches[frame / 20 % QUERIES]);
    if (frame % 50 == 11) replace_system(&passing_systems[frame / 50 % SYSTEMS], frame);
    if (frame % 10 == 1) flip(INGOT_GLOBALS, settings[roll(SETTINGS)]);
    CHECK(rows_of(&watches[frame % QUERIES]) <= UNITS);
    CHECK_OK(ingot_update(world, 1.0f / 60));
    if (save_captured_in(frame)) capture(save_captured_in(frame), frame % 105 == 0);
    if (save_restored_in(frame)) CHECK_OK(ingot_snapshot_restore(save_restored_in(frame)->snapshot));
}

/* ---- Checks, which are not timed ---- */

static uint64_t fingerprint(void) {
    uint64_t print = 0;
    CHECK_OK(ingot_world_fingerprint(world, &print));
    return print;
}

static void check_frame(uint32_t frame) {
    if (save_captured_in(frame) && save_restored_in(frame + 15 * SNAPSHOTS - 1))
        save_captured_in(frame)->fingerprint = fingerprint();
    if (save_restored_in(frame)) CHECK(fingerprint() == save_restored_in(frame)->fingerprint);
    if (frame % 900 != 899) return;
    CHECK_OK(ingot_world_validate(world));
    for (const watch *watched = watches; watched < watches + QUERIES; watched++) {
        size_t expected = 0;
        for (size_t i = 0; i < UNITS; i++)
            expected += ingot_has(world, units[i], watched->has) && !ingot_has(world, units[i], watched->lacks);
        CHECK(rows_of(watched) == expected);
    }
}

/* ---- Measuring ---- */

static int by_length(const void *a, const void *b) {
    clock_t left = *(const clock_t *)a, right = *(const clock_t *)b;
    return (left > right) - (left < right);
}

static double milliseconds(clock_t time) { return 1000.0 * (double)time / CLOCKS_PER_SEC; }

/* Plays `count` frames from `first`, and prints a line about them. Returns the most memory that one ended with. */
static uint64_t play_and_report(const char *title, uint32_t first, uint32_t count) {
    clock_t *times = malloc(count * sizeof *times);
    uint64_t peak = 0;
    CHECK(times);
    for (uint32_t i = 0; i < count; i++) {
        clock_t start = clock();
        play_frame(first + i);
        times[i] = clock() - start;
        check_frame(first + i);
        ingot_world_stats stats = {.struct_size = sizeof stats};
        CHECK_OK(ingot_stats_world(world, &stats));
        if (stats.bytes > peak) peak = stats.bytes;
    }
    qsort(times, count, sizeof *times, by_length);
    printf("%-8s %7u to %7u %10.1f MiB %12.3f ms %11.3f ms\n", title, (unsigned)first + 1, (unsigned)(first + count),
           (double)peak / (1 << 20), milliseconds(times[count / 2]), milliseconds(times[count - 1]));
    fflush(stdout);
    free(times);
    return peak;
}

int main(int argc, char **argv) {
    long frames = argc == 3 ? atol(argv[1]) : 0, compared = argc == 3 ? atol(argv[2]) : 0;
    if (compared < 1 || frames > INT32_MAX || compared > frames / 2) {
        fprintf(stderr, "usage: hour FRAMES COMPARED, where COMPARED is from 1 to half of FRAMES\n");
        return EXIT_FAILURE;
    }
    uint32_t each_end = (uint32_t)compared, last = (uint32_t)(frames - compared);
    set_up();
    printf("%27s %14s %15s %14s\n", "frames", "peak memory", "median frame", "worst frame");
    uint64_t early = play_and_report("first", 0, each_end);
    if (last > each_end) play_and_report("between", each_end, last - each_end);
    uint64_t late = play_and_report("last", last, each_end);
    CHECK_OK(ingot_world_validate(world));
    CHECK(late <= 2 * early);
    ingot_world_free(world);
    return 0;
}
