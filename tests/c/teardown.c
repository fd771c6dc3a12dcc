/* Values that own a query, a buffer or a snapshot, or that use a singleton; and freeing a world that is in use. */
#include "support/paths.h"

typedef struct kit {
    ingot_query *query;
    ingot_commands *commands;
    ingot_snapshot *snapshot;
} kit;

static size_t kits_freed;

static void free_kits(void *user, void *values, size_t count) {
    (void)user;
    for (kit *own = values; count > 0; count--, own++) {
        ingot_query_free(own->query);
        CHECK_OK(ingot_commands_free(own->commands));
        ingot_snapshot_free(own->snapshot);
        kits_freed++;
    }
}

static ingot_component register_kit(void) {
    kits_freed = 0;
    return COMPONENT(INGOT_TRIVIALLY_RELOCATABLE | INGOT_UNHASHED, "Kit", sizeof(kit),
                     .hooks = INGOT_DESC(ingot_hooks, .destroy = free_kits));
}

/* Each part of each kit holds an owned value, which must be destroyed with it. No snapshot can hold a kit, so all are
 * made before any is given away. */
static void make_kits(kit *kits, size_t count) {
    ingot_component shared = register_owned("Common", INGOT_SHARED, owned_hooks);
    for (size_t i = 0; i < count; i++) {
        owned value;
        owned_init(&value, (intptr_t)i);
        ingot_entity captured = SPAWN({OWNED, 0, &value}, {shared, 0, &value});
        kits[i] = (kit){QUERY({shared, INGOT_READ}), new_buffer(), capture()};
        CHECK_OK(ingot_query_filter(kits[i].query, shared, &value));
        CHECK_OK(ingot_cmd_spawn(kits[i].commands, VALUES({OWNED, 0, &value}), NULL));
        CHECK_OK(ingot_destroy(world, captured));
        owned_drop(&value);
    }
}

static void a_destructor_may_free_a_query_a_buffer_and_a_snapshot(void) {
    ingot_component holder = register_kit();
    for (int verb = 0; verb < 3; verb++) {
        kit kits[5];
        make_kits(kits, 5);
        CHECK_OK(ingot_spawn_many(world, VALUES({holder, INGOT_PER_ENTITY | INGOT_MOVE, kits}), 5, NULL));
        kits_freed = 0;
        apply(QUERY({holder, 0}), verb == 0 ? DESTROY : verb == 1 ? REMOVE : SET, holder, NULL);
        CHECK(kits_freed == 5);
        CHECK_OK(ingot_world_compact(world));
        CHECK(ledger.live == 0);
    }
}

static void a_destructor_may_free_them_while_the_world_is_freed(void) {
    ingot_component holder = register_kit();
    kit kits[6];
    make_kits(kits, 6);
    SPAWN({holder, INGOT_MOVE, &kits[0]});
    CHECK_OK(ingot_edit(world, INGOT_GLOBALS, VALUES({holder, INGOT_MOVE, &kits[1]}), NULL, 0));
    /* Unplayed commands own a buffer that is older than their own, one that is newer, and those of one another. */
    CHECK_OK(ingot_cmd_spawn(buffer, VALUES({holder, INGOT_MOVE, &kits[2]}), NULL));
    CHECK_OK(ingot_cmd_spawn(new_buffer(), VALUES({holder, INGOT_MOVE, &kits[3]}), NULL));
    CHECK_OK(ingot_cmd_spawn(kits[3].commands, VALUES({holder, INGOT_MOVE, &kits[4]}), NULL));
    CHECK_OK(ingot_cmd_spawn(kits[0].commands, VALUES({holder, INGOT_MOVE, &kits[5]}), NULL));
    close_world();
    CHECK(kits_freed == 6);
}

static void a_destructor_may_free_the_query_that_destroys_it(void) {
    ingot_component holder = register_kit();
    kit own = {QUERY({holder, 0}), NULL, NULL};
    SPAWN({holder, INGOT_MOVE, &own});
    SPAWN({holder, 0, NULL}, {A, 0, NULL});
    SPAWN({holder, 0, NULL}, {B, 0, NULL});
    apply(own.query, DESTROY, 0, NULL);
    CHECK(kits_freed == 3 && ingot_entity_count(world) == 0);
}

static size_t services_alive, users_destroyed;

static void destroy_service(void *user, void *values, size_t count) { (void)user, (void)values,
                                                                     services_alive -= count; }

static void destroy_user(void *user, void *values, size_t count) {
    CHECK(services_alive == 2);
    users_destroyed += count;
    owned_destroy(user, values, count);
}

static void singletons_are_destroyed_after_every_other_value(void) {
    ingot_hooks hooks = owned_hooks;
    hooks.destroy = destroy_user;
    const ingot_hooks *service = INGOT_DESC(ingot_hooks, .destroy = destroy_service);
    owned value;
    owned_init(&value, 1);
    services_alive = 2;
    ingot_component early = COMPONENT(INGOT_TRIVIALLY_RELOCATABLE, "Audio", 4, .hooks = service);
    ingot_component own = register_owned("Own", 0, hooks), shared = register_owned("Common", INGOT_SHARED, hooks);
    ingot_component late = COMPONENT(INGOT_TRIVIALLY_RELOCATABLE, "Video", 4, .hooks = service);
    COMPONENT(0, "Defaulted", sizeof value, 0, &value, &hooks);
    CROWD(100, {own, 0, NULL}, {shared, 0, NULL});
    capture();
    CHECK_OK(ingot_edit(world, INGOT_GLOBALS, VALUES({early, 0, NULL}, {late, 0, NULL}), NULL, 0));
    CHECK_OK(ingot_cmd_add(buffer, crowd[0], own, &value));
    CHECK_OK(ingot_query_filter(QUERY({shared, 0}), shared, &value));
    owned_drop(&value);
    users_destroyed = 0;
    close_world();
    /* The rows and their copies, and one each for the shared value, the default, the command and the filter. */
    CHECK(services_alive == 0 && users_destroyed == 2 * 100 + 4);
}

static void try_to_free_the_world(void *user, const ingot_view *view) {
    (void)user, (void)view;
    ingot_world_free(world);
    CHECK_HEARD(INGOT_BUSY, "ingot_world_free");
}

static void a_world_is_not_freed_while_an_iteration_is_open(void) {
    ingot_component shared = register_owned("Common", INGOT_SHARED, owned_hooks);
    ingot_query *query = QUERY({shared, INGOT_READ});
    CROWD(1, {shared, 0, NULL});
    for (int filtered = 0; filtered < 2; filtered++) {
        ingot_iter iter;
        if (filtered) CHECK_OK(ingot_query_filter(query, shared, ingot_get(world, crowd[0], shared)));
        CHECK_OK(ingot_each(query, try_to_free_the_world, NULL));
        CHECK_OK(ingot_iter_begin(&iter, query));
        try_to_free_the_world(NULL, NULL);
        const ingot_view *view = ingot_iter_next(&iter);
        try_to_free_the_world(NULL, NULL);
        CHECK(view && owned_number(view->columns[0]) == OWNED_DEFAULT);
        ingot_iter_end(&iter);
    }
}

static uint64_t stopped_clock(void *user) { return (void)user, 0; }

static void a_world_is_not_freed_while_a_span_is_open(void) {
    ingot_span outer = {0}, inner = {0};
    ingot_entity entity = SPAWN({OWNED, 0, NULL});
    CHECK_OK(ingot_trace_start(world, INGOT_DESC(ingot_trace_desc, .clock = stopped_clock, .max_bytes = 4096)));
    CHECK_OK(ingot_span_begin(&outer, world, "outer"));
    CHECK_OK(ingot_span_begin(&inner, world, "inner"));
    ingot_span_end(&inner);
    try_to_free_the_world(NULL, NULL);
    CHECK_MENTIONS("span");
    CHECK(owned_number(ingot_get(world, entity, OWNED)) == OWNED_DEFAULT);
    ingot_span_end(&outer);
    close_world();
    CHECK(heap.bytes == 0);
}

int main(int argc, char **argv) {
    RUN_ON_EVERY_PATH(a_destructor_may_free_a_query_a_buffer_and_a_snapshot);
    RUN(a_destructor_may_free_them_while_the_world_is_freed);
    RUN_ON_EVERY_PATH(a_destructor_may_free_the_query_that_destroys_it);
    RUN(singletons_are_destroyed_after_every_other_value);
    RUN(a_world_is_not_freed_while_an_iteration_is_open);
    RUN(a_world_is_not_freed_while_a_span_is_open);
    return 0;
}
