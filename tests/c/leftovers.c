/* What one call leaves behind, or sets aside, and a later call meets: commands that are left when
 * memory ran out, a reservation, and a name that lies in what free_user frees. */
#include <ingot/ingot.h>
#include <string.h>

#include "check.h"

/* A bump allocator that counts, and fails on request. */
static struct {
    union {
        uint64_t align;
        unsigned char bytes[1 << 22];
    } memory;
    size_t used, calls;
    bool fails;
} heap;

static void *take(void *user, size_t size, size_t align) {
    (void)user;
    if (heap.fails) return NULL;
    heap.calls++;
    heap.used += (size_t)(-(uintptr_t)&heap.memory.bytes[heap.used] & (align - 1));
    CHECK(heap.used + size <= sizeof heap.memory);
    heap.used += size;
    return &heap.memory.bytes[heap.used - size];
}

static void give(void *user, void *block, size_t size, size_t align) {
    (void)user, (void)block, (void)size, (void)align;
}

static ingot_world *world;
static ingot_component a, b;
static ingot_snapshot *snapshot;
static ingot_query *everything;
static int heard;

static void begin(void) {
    ingot_allocator allocator = {sizeof allocator, NULL, take, give};
    CHECK_OK(ingot_world_new(INGOT_DESC(ingot_world_desc, .allocator = &allocator), &world));
    CHECK_OK(ingot_component_register(world, INGOT_DESC(ingot_component_desc, .name = "A", .size = 4), &a));
    CHECK_OK(ingot_component_register(world, INGOT_DESC(ingot_component_desc, .name = "B", .size = 4), &b));
    CHECK_OK(ingot_query_new(world, INGOT_DESC(ingot_query_desc, .flags = 0), &everything));
    CHECK_OK(ingot_snapshot_new(world, &snapshot));
    CHECK_OK(ingot_snapshot_capture(snapshot));
    heard = 0;
}

static void add_b_then_starve(void *user, const ingot_event *event) {
    (void)user;
    CHECK_OK(ingot_cmd_add(event->commands, event->entities[0], b, NULL));
    heap.fails = true;
}

static void free_the_snapshot(void *user, const ingot_event *event) {
    (void)user, (void)event;
    heard++;
    ingot_snapshot_free(snapshot);
}

static ingot_entity leave_a_listeners_command(void) {
    ingot_entity entity;
    ingot_listener_desc desc = {sizeof desc, INGOT_ON_ADD, a, add_b_then_starve, NULL, NULL};
    CHECK_OK(ingot_listen(world, &desc, NULL));
    desc.component = b, desc.fn = free_the_snapshot;
    CHECK_OK(ingot_listen(world, &desc, NULL));
    CHECK_OK(ingot_spawn(world, &(ingot_value){a, 0, NULL}, 1, &entity));
    heap.fails = false;
    CHECK(!ingot_has(world, entity, b));
    return entity;
}

static void a_restore_drops_listeners_commands_and_calls_no_listener(void) {
    ingot_entity entity = leave_a_listeners_command(), again;
    CHECK_OK(ingot_snapshot_restore(snapshot));
    CHECK_OK(ingot_spawn(world, NULL, 0, &again));
    CHECK(again == entity && !ingot_has(world, again, b) && heard == 0);
}

static void a_capture_plays_them_first_and_keeps_its_snapshot(void) {
    ingot_entity entity = leave_a_listeners_command();
    CHECK_OK(ingot_snapshot_capture(snapshot));
    CHECK_OK(ingot_destroy(world, entity));
    CHECK_OK(ingot_snapshot_restore(snapshot));
    CHECK(ingot_has(world, entity, b) && heard == 1);
}

static void spawn_then_starve(void *user, const ingot_view *view) {
    (void)user;
    CHECK_OK(ingot_cmd_spawn(view->commands, &(ingot_value){b, 0, NULL}, 1, NULL));
    heap.fails = true;
}

static void a_restore_drops_the_commands_of_a_frame_that_stopped(void) {
    CHECK_OK(ingot_spawn(world, NULL, 0, NULL));
    CHECK_OK(ingot_system_add(
        world, INGOT_DESC(ingot_system_desc, .query = everything, .fn = spawn_then_starve), NULL));
    CHECK_STATUS(ingot_update(world, 0), INGOT_OUT_OF_MEMORY);
    heap.fails = false;
    CHECK_OK(ingot_snapshot_restore(snapshot));
    CHECK_OK(ingot_update(world, 0));
    CHECK(ingot_entity_count(world) == 0);
}

static void other_spawns_do_not_use_up_a_reservation(void) {
    ingot_value with_a = {a, 0, NULL}, with_b = {b, 0, NULL};
    CHECK_OK(ingot_reserve(world, &with_a, 1, 1000));
    CHECK_OK(ingot_spawn_many(world, &with_b, 1, 900, NULL));
    for (int i = 0; i < 900; i++) CHECK_OK(ingot_spawn(world, &with_b, 1, NULL));
    size_t calls = heap.calls;
    for (int i = 0; i < 1000; i++) CHECK_OK(ingot_spawn(world, &with_a, 1, NULL));
    CHECK(heap.calls == calls);
}

static uint64_t no_time(void *user) {
    (void)user;
    return 0;
}

static void no_work(void *user, const ingot_view *view) { (void)user, (void)view; }

static void scribble(void *name) { memset(name, '#', strlen(name)); }

static bool refuse_scribbles(void *user, const void *bytes, size_t size) {
    (void)user;
    return memchr(bytes, '#', size) == NULL;
}

static void a_traced_job_is_done_with_its_name_before_free_user(void) {
    char name[] = "job";
    CHECK_OK(ingot_trace_start(world, INGOT_DESC(ingot_trace_desc, .clock = no_time, .max_bytes = 4096)));
    CHECK_OK(ingot_each_parallel(INGOT_DESC(ingot_job_desc, .name = name, .query = everything,
                                            .fn = no_work, .user = name, .free_user = scribble)));
    CHECK(name[0] == '#');
    CHECK_OK(ingot_trace_write(world, refuse_scribbles, NULL));
}

int main(void) {
    void (*tests[])(void) = {
        a_restore_drops_listeners_commands_and_calls_no_listener,
        a_capture_plays_them_first_and_keeps_its_snapshot,
        a_restore_drops_the_commands_of_a_frame_that_stopped,
        other_spawns_do_not_use_up_a_reservation,
        a_traced_job_is_done_with_its_name_before_free_user,
    };
    for (size_t i = 0; i < sizeof tests / sizeof *tests; i++) {
        begin();
        tests[i]();
        CHECK_OK(ingot_world_validate(world));
        ingot_world_free(world);
    }
    return 0;
}
