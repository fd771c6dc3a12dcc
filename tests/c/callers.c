/* Each kind of caller against each kind of call: the table at the top of ingot.h. */
#include "support/fixture.h"

enum {
    READS = 1,   /* reads values */
    WRITES = 2,  /* writes values and bits in place */
    SETS_UP = 4, /* makes and removes components, queries, buffers, systems, listeners and snapshots */
    STARTS_JOBS = 8,
    STRUCTURAL = 16,
    RUNS_SYSTEMS = 32,
    EVERYTHING = 63,
};

/* What the calls act on. The callers iterate, listen to and write only B. */
static struct {
    ingot_entity subject, victims[2], host;
    ingot_query *subjects, *nobody;
    ingot_commands *spare;
    ingot_snapshot *snapshot;
    ingot_system system;
    ingot_listener listener;
    int allowed;
    size_t attempts, events;
} scene;

static void check_call(int line, const char *call, ingot_status status, int kind) {
    if (scene.allowed & kind) {
        check_reports(__FILE__, line, status == INGOT_OK && heard.count == 0, call);
    } else {
        check_refused(__FILE__, line, call, status, INGOT_BUSY, "");
    }
}

#define TRY(kind, call) check_call(__LINE__, #call, call, kind)
#define TRY_GETTER(kind, call) check_call(__LINE__, #call, (call) ? INGOT_OK : INGOT_BUSY, kind)

static void try_reads(void) {
    const void *value;
    size_t total;
    ingot_iter iter;
    CHECK(ingot_is_alive(world, scene.subject) && ingot_has(world, scene.subject, A));
    CHECK(ingot_components_of(world, scene.subject, NULL, 0) == 3);
    TRY_GETTER(READS, ingot_get(world, scene.subject, A));
    TRY_GETTER(READS, ingot_is_enabled(world, scene.subject, E));
    TRY(READS, ingot_get_many(world, &scene.subject, 1, A, &value));
    TRY(READS, ingot_shared_values(world, S, &value, 1, &total));
    TRY(READS, ingot_query_count(scene.subjects, &total));
    TRY(READS, ingot_query_entities(scene.subjects, NULL, 0, &total));
    TRY(READS, ingot_each(scene.subjects, ignore_view, NULL));
    TRY(READS, ingot_iter_begin(&iter, scene.subjects));
    if (scene.allowed & READS) ingot_iter_end(&iter);
}

static void try_writes(void) {
    TRY_GETTER(WRITES, ingot_get_mut(world, scene.subject, A));
    TRY(WRITES, ingot_set(world, scene.subject, A, I32(1)));
    TRY(WRITES, ingot_enable(world, scene.subject, E, false));
    TRY(WRITES, ingot_bulk_set(scene.subjects, A, I32(2)));
    TRY(WRITES, ingot_bulk_enable(scene.subjects, E, true));
}

static void try_setting_up(void) {
    ingot_component component;
    ingot_query *query;
    ingot_commands *commands;
    ingot_snapshot *snapshot;
    TRY(SETS_UP, ingot_component_register(world, INGOT_DESC(ingot_component_desc, .name = "Late"), &component));
    TRY(SETS_UP, ingot_query_new(world, INGOT_DESC(ingot_query_desc, .term_count = 0), &query));
    TRY(SETS_UP, ingot_query_filter(scene.nobody, S, I32(99)));
    TRY(SETS_UP, ingot_commands_new(world, &commands));
    TRY(SETS_UP, ingot_commands_reset(buffer));
    TRY(SETS_UP, ingot_commands_free(scene.spare));
    TRY(SETS_UP, ingot_snapshot_new(world, &snapshot));
    TRY(SETS_UP,
        ingot_listen(world, INGOT_DESC(ingot_listener_desc, INGOT_ON_SEND, A, count_events, &scene.events), NULL));
    TRY(SETS_UP, ingot_unlisten(world, scene.listener));
    TRY(SETS_UP, ingot_system_add(world, SYSTEM(.name = "late"), NULL));
    TRY(SETS_UP, ingot_system_enable(world, scene.system, false));
    TRY(SETS_UP, ingot_system_remove(world, scene.system));
}

static void try_starting_jobs(void) {
    ingot_job job = 0;
    TRY(STARTS_JOBS, ingot_each_parallel(JOB(.query = scene.subjects, .fn = ignore_view)));
    TRY(STARTS_JOBS, ingot_each_async(JOB(.query = scene.subjects, .fn = ignore_view), &job));
    if (scene.allowed & STARTS_JOBS) CHECK_OK(ingot_job_wait(world, job));
}

static void try_structural_calls(void) {
    ingot_component component;
    TRY(STRUCTURAL, ingot_spawn(world, NULL, 0, NULL));
    TRY(STRUCTURAL, ingot_spawn_many(world, NULL, 0, 2, NULL));
    TRY(STRUCTURAL, ingot_instantiate(world, scene.subject, NULL, 0, 1, NULL));
    TRY(STRUCTURAL, ingot_reserve(world, NULL, 0, 1));
    TRY(STRUCTURAL, ingot_destroy(world, scene.victims[0]));
    TRY(STRUCTURAL, ingot_destroy_many(world, &scene.victims[1], 1));
    TRY(STRUCTURAL, ingot_add(world, scene.subject, TAG, NULL));
    TRY(STRUCTURAL, ingot_add(world, scene.subject, A, I32(3)));
    TRY(STRUCTURAL, ingot_remove(world, scene.subject, TAG));
    TRY(STRUCTURAL, ingot_edit(world, scene.subject, VALUES({TAG, 0, NULL}), NULL, 0));
    TRY(STRUCTURAL, ingot_set(world, scene.subject, S, I32(1)));
    TRY(STRUCTURAL, ingot_bulk_add(scene.subjects, TAG, NULL));
    TRY(STRUCTURAL, ingot_bulk_remove(scene.subjects, TAG));
    TRY(STRUCTURAL, ingot_bulk_set(scene.subjects, S, I32(2)));
    TRY(STRUCTURAL, ingot_bulk_destroy(scene.nobody));
    TRY(STRUCTURAL, ingot_send(world, A, NULL));
    TRY(STRUCTURAL, ingot_commands_playback(buffer, NULL));
    TRY(STRUCTURAL, ingot_snapshot_restore(scene.snapshot));
    TRY(STRUCTURAL, ingot_snapshot_capture(scene.snapshot));
    TRY(STRUCTURAL, ingot_world_compact(world));
    TRY(STRUCTURAL, ingot_world_set_executor(world, NULL));
    TRY(STRUCTURAL,
        ingot_component_register(
            world, INGOT_DESC(ingot_component_desc, INGOT_REPLACE_HOOKS, "Owned", sizeof(owned), .hooks = &owned_hooks),
            &component));
}

static void try_everything(void) {
    try_reads();
    try_writes();
    try_setting_up();
    try_starting_jobs();
    try_structural_calls();
    TRY(RUNS_SYSTEMS, ingot_update(world, 0));
    TRY(RUNS_SYSTEMS, ingot_system_run(world, INGOT_POST_UPDATE, 0));
    scene.attempts++;
}

static void try_in_view(void *user, const ingot_view *view) {
    (void)user, (void)view;
    try_everything();
}

static void try_in_listener(void *user, const ingot_event *event) {
    (void)user, (void)event;
    try_everything();
}

static void try_in_run(void *user, ingot_world *given, float dt) {
    (void)user, (void)dt;
    CHECK(given == world);
    try_everything();
}

static void set_the_scene(int allowed) {
    reopen_world(world_desc(CHUNK));
    scene.allowed = allowed;
    scene.attempts = 0;
    scene.subject = SPAWN({A, 0, NULL}, {E, 0, NULL}, {S, 0, NULL});
    scene.host = SPAWN({B, 0, NULL});
    CHECK_OK(ingot_spawn_many(world, NULL, 0, 2, scene.victims));
    scene.subjects = QUERY({A, INGOT_READ});
    scene.nobody = QUERY({S, 0}, {LINK, 0});
    scene.spare = new_buffer();
    scene.snapshot = capture();
    scene.system = ADD_SYSTEM(.name = "bystander");
    scene.listener = listen_to(INGOT_ON_SEND, A, count_events, &scene.events);
}

static void check_the_scene(void) {
    CHECK_OK(ingot_sync(world));
    CHECK(scene.attempts == 1);
    if (scene.allowed & STRUCTURAL) return;
    CHECK(ingot_is_alive(world, scene.victims[0]) && ingot_is_alive(world, scene.victims[1]));
    CHECK(value_of(scene.subject, A) == (scene.allowed & WRITES ? 2 : 0) && value_of(scene.subject, S) == 0);
    CHECK(!ingot_has(world, scene.subject, TAG) && ingot_entity_count(world) == 3u + ingot_is_alive(world, scene.host));
}

static void the_owner_may_call_everything(void) {
    set_the_scene(EVERYTHING);
    try_everything();
    check_the_scene();
}

static void a_run_system_may_call_everything_but_run_systems(void) {
    set_the_scene(EVERYTHING & ~RUNS_SYSTEMS);
    ADD_SYSTEM(.name = "caller", .run = try_in_run);
    CHECK_OK(ingot_update(world, 0));
    check_the_scene();
}

static void the_owner_with_a_job_in_flight_may_call_what_is_not_structural(void) {
    set_the_scene(READS | WRITES | SETS_UP | STARTS_JOBS);
    CHECK_OK(ingot_each_async(JOB(.name = "integrate", .query = QUERY({B, INGOT_WRITE}), .fn = increment_first_column),
                              NULL));
    try_everything();
    REFUSED(ingot_add(world, scene.subject, TAG, NULL), INGOT_BUSY, "integrate");
    CHECK_MENTIONS("Marked");
    CHECK_MENTIONS("ingot_sync");
    check_the_scene();
}

static void iterate_in_run(void *user, ingot_world *given, float dt) {
    (void)user, (void)given, (void)dt;
    CHECK_OK(ingot_each(QUERY({B, INGOT_READ}), try_in_view, NULL));
}

static void an_iteration_may_neither_change_structure_nor_start_jobs(void) {
    for (int way = 0; way < 4; way++) {
        set_the_scene(READS | WRITES | SETS_UP);
        ingot_query *query = QUERY({B, way == 0 ? INGOT_READ : INGOT_WRITE});
        if (way < 2) {
            CHECK_OK(ingot_each(query, try_in_view, NULL));
        } else if (way == 2) {
            ingot_iter iter;
            CHECK_OK(ingot_iter_begin(&iter, query));
            while (ingot_iter_next(&iter)) try_everything();
            REFUSED(ingot_destroy(world, scene.host), INGOT_BUSY, "command");
            ingot_iter_end(&iter);
        } else {
            CHECK_OK(ingot_system_run(world, ADD_SYSTEM(.name = "caller", .run = iterate_in_run), 0));
        }
        check_the_scene();
    }
}

static void a_listener_may_neither_change_structure_nor_start_jobs(void) {
    for (int way = 0; way < 5; way++) {
        const uint32_t kinds[] = {INGOT_ON_SEND, INGOT_ON_SEND, INGOT_ON_ADD, INGOT_ON_REMOVE, INGOT_ON_REMOVE};
        set_the_scene(READS | WRITES | SETS_UP);
        listen_to(kinds[way], B, try_in_listener, NULL);
        if (way == 0) CHECK_OK(ingot_send(world, B, NULL));
        if (way == 1) {
            ingot_commands *commands = new_buffer();
            CHECK_OK(ingot_cmd_send(commands, B, NULL));
            CHECK_OK(ingot_commands_playback(commands, NULL));
        }
        if (way == 2) CHECK_OK(ingot_add(world, scene.victims[0], B, NULL));
        if (way == 3) CHECK_OK(ingot_destroy(world, scene.host));
        if (way == 4) CHECK_OK(ingot_bulk_remove(QUERY({B, 0}), B));
        check_the_scene();
    }
}

static void try_in_job(void *user, const ingot_view *view) {
    uint64_t sum;
    (void)user;
    try_everything();
    REFUSED(ingot_sync(world), INGOT_BUSY, "job");
    REFUSED(ingot_world_checksum(world, &sum), INGOT_BUSY, "job");
    REFUSED(ingot_world_validate(world), INGOT_BUSY, "job");
    CHECK(ingot_view_is_enabled(view, 0, 0) && ingot_lookup(view, 1, scene.subject));
    CHECK_OK(ingot_cmd_set(view->commands, scene.host, B, I32(1)));
}

static void a_job_may_call_only_what_takes_its_view_or_its_lane(void) {
    for (int way = 0; way < 3; way++) {
        set_the_scene(0);
        ingot_query *query = QUERY({B, INGOT_READ}, {A, INGOT_LOOKUP | INGOT_READ});
        if (way == 0) {
            CHECK_OK(ingot_each_parallel(JOB(.query = query, .fn = try_in_job, .commands = buffer)));
            play();
        } else {
            ADD_SYSTEM(way == 1 ? 0 : INGOT_FUSE, "caller", .query = query, .fn = try_in_job);
            CHECK_OK(ingot_update(world, 0));
        }
        check_the_scene();
        CHECK(value_of(scene.host, B) == 1);
    }
}

static void be_refused_on_every_worker(void *refusals, const ingot_view *view) {
    tally(refusals, ingot_destroy(world, view->entities[0]) == INGOT_BUSY);
    tally(refusals, !ingot_get(world, view->entities[0], B));
}

static void every_worker_of_a_job_is_refused(void) {
    size_t refusals = 0;
    CROWD(50 * CHUNK, {B, 0, NULL});
    CHECK_OK(ingot_each_parallel(
        JOB(.query = QUERY({A, 0}), .fn = be_refused_on_every_worker, .user = &refusals, .grain = CHUNK)));
    CHECK(refusals == 100 && heard.count == 100 && ingot_entity_count(world) == 50 * CHUNK);
    heard.count = 0;
}

int main(int argc, char **argv) {
    RUN_ON_EVERY_POOL(the_owner_may_call_everything);
    RUN_ON_EVERY_POOL(a_run_system_may_call_everything_but_run_systems);
    RUN_ON_EVERY_POOL(the_owner_with_a_job_in_flight_may_call_what_is_not_structural);
    RUN_ON_EVERY_POOL(an_iteration_may_neither_change_structure_nor_start_jobs);
    RUN_ON_EVERY_POOL(a_listener_may_neither_change_structure_nor_start_jobs);
    RUN_ON_EVERY_POOL(a_job_may_call_only_what_takes_its_view_or_its_lane);
    RUN_ON_EVERY_POOL(every_worker_of_a_job_is_refused);
    return 0;
}
