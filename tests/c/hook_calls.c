/* Hooks that call their world. They may record and free; all else is INGOT_BUSY, and the world stays valid. */
#include "support/described.h"
#include "support/paths.h"

typedef enum hook { CONSTRUCT, COPY, RELOCATE, DESTRUCT, EQUALS, ASSIGN, UPDATE_ITEMS, HASH, HOOKS } hook;

static struct {
    bool armed;
    size_t calls[HOOKS];
    ingot_entity bystander;
    ingot_query *query;
    ingot_snapshot *snapshot;
    ingot_commands *commands;
    ingot_system system;
    ingot_listener listener;
} nosy;

#define BUSY(call) REFUSED(call, INGOT_BUSY, "hook")

static void try_every_change(void) {
    ingot_entity entity = nosy.bystander;
    ingot_component component;
    ingot_query *query;
    ingot_iter iter;
    BUSY(ingot_destroy(world, entity));
    BUSY(ingot_destroy_many(world, &entity, 1));
    BUSY(ingot_spawn(world, VALUES({E, 0, NULL}), NULL));
    BUSY(ingot_instantiate(world, entity, NULL, 0, 1, NULL));
    BUSY(ingot_reserve(world, VALUES({E, 0, NULL}), 1000));
    BUSY(ingot_add(world, entity, TAG, NULL));
    BUSY(ingot_remove(world, entity, E));
    BUSY(ingot_edit(world, entity, NULL, 0, IDS(E)));
    BUSY(ingot_set(world, entity, E, I32(1)));
    BUSY(ingot_enable(world, entity, E, false));
    BUSY(ingot_send(world, E, NULL));
    BUSY(ingot_bulk_destroy(nosy.query));
    BUSY(ingot_bulk_set(nosy.query, E, I32(1)));
    BUSY(ingot_each(nosy.query, ignore_view, NULL));
    BUSY(ingot_iter_begin(&iter, nosy.query));
    BUSY(ingot_each_parallel(JOB(.query = nosy.query, .fn = ignore_view)));
    BUSY(ingot_query_new(world, INGOT_DESC(ingot_query_desc, 0), &query));
    BUSY(ingot_component_register(world, COMPONENT_DESC(0, "Late"), &component));
    BUSY(ingot_commands_playback(nosy.commands, NULL));
    BUSY(ingot_snapshot_capture(nosy.snapshot));
    BUSY(ingot_snapshot_restore(nosy.snapshot));
    BUSY(ingot_world_compact(world));
    BUSY(ingot_sync(world));
    BUSY(ingot_unlisten(world, nosy.listener));
    BUSY(ingot_system_remove(world, nosy.system));
    REFUSED(ingot_update(world, 0), INGOT_BUSY, "");
    DENIED(ingot_get_mut(world, entity, E), INGOT_BUSY, "hook");
    ingot_world_free(world);
    CHECK_HEARD(INGOT_BUSY, "ingot_world_free");
}

static void try_every_read(void) {
    uint64_t sum;
    size_t count;
    DENIED(ingot_get(world, nosy.bystander, E), INGOT_BUSY, "hook");
    DENIED(ingot_is_enabled(world, nosy.bystander, E), INGOT_BUSY, "hook");
    DENIED(ingot_query_matches(nosy.query, nosy.bystander), INGOT_BUSY, "hook");
    BUSY(ingot_query_count(nosy.query, &count));
    BUSY(ingot_world_checksum(world, &sum));
    BUSY(ingot_world_validate(world));
}

static void intrude(hook from) {
    if (!nosy.armed) return;
    nosy.calls[from]++;
    try_every_change();
    try_every_read();
}

static void nosy_construct(void *user, void *dst, size_t count) {
    intrude(CONSTRUCT);
    owned_construct(user, dst, count);
}

static void nosy_copy(void *user, void *dst, const void *src, size_t count) {
    intrude(COPY);
    owned_copy(user, dst, src, count);
}

static void nosy_relocate(void *user, void *dst, void *src, size_t count) {
    intrude(RELOCATE);
    owned_relocate(user, dst, src, count);
}

static void nosy_destroy(void *user, void *values, size_t count) {
    intrude(DESTRUCT);
    owned_destroy(user, values, count);
}

static bool nosy_equals(void *user, const void *a, const void *b) {
    intrude(EQUALS);
    return owned_equals(user, a, b);
}

static uint64_t nosy_hash(void *user, const void *value) {
    intrude(HASH);
    return owned_hash(user, value);
}

static void nosy_assign(void *user, void *dst, const void *src, size_t count) {
    intrude(ASSIGN);
    owned_destroy(user, dst, count);
    owned_copy(user, dst, src, count);
}

static void nosy_update(void *user, void *value, ingot_items_fn fn, void *context) {
    intrude(UPDATE_ITEMS);
    vector_update(user, value, fn, context);
}

static const ingot_hooks nosy_hooks = {sizeof(ingot_hooks), &ledger,      nosy_construct, nosy_copy,  nosy_relocate,
                                       nosy_destroy,        nosy_equals, nosy_hash,      nosy_assign};

static void set_the_scene(void) {
    memset(&nosy, 0, sizeof nosy);
    nosy.bystander = SPAWN({E, 0, I32(7)});
    /* These teach the quick paths the changes that hooks will try. */
    CHECK_OK(ingot_add(world, nosy.bystander, TAG, NULL));
    CHECK_OK(ingot_remove(world, nosy.bystander, TAG));
    for (int on = 0; on < 2; on++) CHECK_OK(ingot_enable(world, nosy.bystander, E, on));
    nosy.query = QUERY({E, INGOT_WRITE});
    nosy.snapshot = capture();
    nosy.commands = new_buffer();
    nosy.system = ADD_SYSTEM(.name = "idle", .query = nosy.query, .fn = ignore_view);
    nosy.listener = listen_to(INGOT_ON_SEND, TAG, count_events, NULL);
}

static void check_the_scene(void) {
    nosy.armed = false;
    CHECK(value_of(nosy.bystander, E) == 7 && visit(nosy.query) == 1);
}

/* The hooks are armed only within the calls that are tried, since validating calls some too. */
#define ARMED(call) (nosy.armed = true, CHECK_OK(call), nosy.armed = false, CHECK_OK(ingot_world_validate(world)))

static void every_hook_of_every_call_is_refused_every_call(void) {
    set_the_scene();
    for (int shared = 0; shared < 2; shared++) {
        ingot_component component = register_owned(shared ? "Common" : "Own", shared ? INGOT_SHARED : 0, nosy_hooks);
        ingot_query *holders = QUERY({A, 0});
        ingot_snapshot *snapshot = new_snapshot();
        ingot_entity entities[4];
        owned value;
        owned_init(&value, 5);
        ARMED(ingot_spawn_many(world, VALUES({A, 0, NULL}, {component, 0, NULL}), 3, entities));
        ARMED(ingot_instantiate(world, entities[0], NULL, 0, 1, &entities[3]));
        ARMED(ingot_snapshot_capture(snapshot));
        ARMED(ingot_set(world, entities[0], component, &value));
        ARMED(ingot_snapshot_capture(snapshot));
        ARMED(ingot_add(world, entities[0], B, NULL));
        ARMED(ingot_remove(world, entities[1], component));
        ARMED(ingot_bulk_add(holders, component, &value));
        ARMED(ingot_bulk_remove(holders, B));
        ARMED(ingot_destroy(world, entities[2]));
        ARMED(ingot_world_compact(world));
        ARMED(ingot_snapshot_restore(snapshot));
        CHECK_OK(ingot_cmd_spawn(buffer, VALUES({A, 0, NULL}, {component, 0, &value}), NULL));
        CHECK_OK(ingot_cmd_set(buffer, entities[1], component, &value));
        CHECK_OK(ingot_cmd_destroy(buffer, entities[0]));
        ARMED(ingot_commands_playback(buffer, NULL));
        ARMED(ingot_commands_reset(buffer));
        CHECK_OK(ingot_cmd_set(buffer, entities[1], component, &value));
        ARMED(ingot_commands_reset(buffer));
        ARMED(ingot_bulk_destroy(holders));
        ARMED((ingot_snapshot_free(snapshot), INGOT_OK));
        owned_drop(&value);
    }
    for (int from = 0; from < HOOKS; from++) CHECK(nosy.calls[from] > 0 || from == UPDATE_ITEMS);
    check_the_scene();
}

static void a_containers_function_is_a_hook_too(void) {
    set_the_scene();
    ingot_type handles = TYPE(INGOT_FIELD_ENTITY, "Handles", sizeof(vector),
                              .container = INGOT_DESC(ingot_container, .read = vector_read, .update = nosy_update));
    ingot_component list = register_vector("List", 0, handles);
    ingot_entity source = spawn(NULL, 0), placeholder;
    CHECK_OK(ingot_add(world, source, list, VECTOR(ingot_entity, source)));
    ARMED(ingot_instantiate(world, source, NULL, 0, 1, NULL));
    CHECK(nosy.calls[UPDATE_ITEMS] == 1);
    CHECK_OK(ingot_cmd_spawn(buffer, NULL, 0, &placeholder));
    CHECK_OK(ingot_cmd_set(buffer, source, list, VECTOR(ingot_entity, placeholder)));
    ARMED(ingot_commands_playback(buffer, NULL));
    CHECK(nosy.calls[UPDATE_ITEMS] == 2);
    check_the_scene();
}

static size_t attempts;

/* Which of several reasons the message gives depends on the call that the hook is in. */
static void try_to_destroy(void) {
    if (!nosy.armed) return;
    attempts++;
    REFUSED(ingot_destroy(world, nosy.bystander), INGOT_BUSY, "");
}

static void copy_and_try(void *user, void *dst, const void *src, size_t count) {
    try_to_destroy();
    vector_copy(user, dst, src, count);
}

static void destroy_and_try(void *user, void *values, size_t count) {
    try_to_destroy();
    vector_destroy(user, values, count);
}

static void read_and_try(void *user, const void *value, ingot_items_fn fn, void *context) {
    try_to_destroy();
    vector_read(user, value, fn, context);
}

#define TRIED(call) (attempts = 0, nosy.armed = true, CHECK_OK(call), nosy.armed = false, CHECK(attempts > 0))

static void calls_that_move_no_row_guard_their_hooks_too(void) {
    const ingot_hooks *hooks = INGOT_DESC(ingot_hooks, .copy = copy_and_try, .destroy = destroy_and_try);
    const ingot_container *functions = INGOT_DESC(ingot_container, .read = read_and_try, .update = vector_update);
    const vector *value = VECTOR(ingot_entity, INGOT_GLOBALS);
    const ingot_field all = {NULL, TYPE(INGOT_FIELD_ENTITY, "Handles", sizeof(vector), .container = functions), 0,
                             sizeof(vector)};
    const ingot_component_desc *desc =
        COMPONENT_DESC(INGOT_TRIVIALLY_RELOCATABLE | INGOT_SHARED, "List", sizeof(vector), 0, value, hooks, &all, 1);
    ingot_component list;
    ingot_entity differing;
    const char *part;
    uint64_t sum;
    size_t events = 0;
    set_the_scene();
    TRIED(ingot_component_register(world, desc, &list));
    ingot_entity entity = SPAWN({list, 0, NULL});
    ingot_query *query = QUERY({list, 0});
    listen_to(INGOT_ON_SEND, list, count_events, &events);
    TRIED(ingot_send(world, list, value));
    TRIED(ingot_query_filter(query, list, value));
    TRIED(ingot_world_checksum(world, &sum));
    TRIED(ingot_world_fingerprint(world, &sum));
    TRIED(ingot_world_diff(world, world, &differing, &part));
    TRIED(ingot_world_validate(world));
    CHECK_OK(ingot_cmd_set(buffer, entity, list, value));
    TRIED(ingot_commands_free(buffer));
    check_the_scene();
    TRIED((ingot_world_free(world), INGOT_OK));
    world = NULL;
}

static void try_the_buffer(void) {
    if (!nosy.armed) return;
    attempts++;
    BUSY(ingot_cmd_spawn(buffer, NULL, 0, NULL));
    BUSY(ingot_commands_playback(buffer, NULL));
    BUSY(ingot_commands_reset(buffer));
    BUSY(ingot_commands_free(buffer));
    ingot_world_free(world);
    CHECK_HEARD(INGOT_BUSY, "ingot_world_free");
    CHECK_OK(ingot_cmd_spawn(nosy.commands, NULL, 0, NULL));
}

static void copy_and_try_the_buffer(void *user, void *dst, const void *src, size_t count) {
    try_the_buffer();
    vector_copy(user, dst, src, count);
}

static void read_and_try_the_buffer(void *user, const void *value, ingot_items_fn fn, void *context) {
    try_the_buffer();
    vector_read(user, value, fn, context);
}

static void a_hook_is_refused_the_buffer_that_is_recording_its_value(void) {
    const ingot_hooks *hooks = INGOT_DESC(ingot_hooks, .copy = copy_and_try_the_buffer, .destroy = vector_destroy);
    const ingot_container *functions =
        INGOT_DESC(ingot_container, .read = read_and_try_the_buffer, .update = vector_update);
    const vector *value = VECTOR(ingot_entity, INGOT_GLOBALS);
    const ingot_field all = {NULL, TYPE(INGOT_FIELD_ENTITY, "Handles", sizeof(vector), .container = functions), 0,
                             sizeof(vector)};
    const ingot_component_desc *desc =
        COMPONENT_DESC(INGOT_TRIVIALLY_RELOCATABLE, "List", sizeof(vector), 0, value, hooks, &all, 1);
    ingot_component list;
    ingot_entity placeholder;
    set_the_scene();
    TRIED(ingot_cmd_component_register(buffer, desc, &list));
    TRIED(ingot_cmd_spawn(buffer, VALUES({list, 0, value}), &placeholder));
    CHECK(attempts == 2);
    CHECK_OK(ingot_commands_playback(buffer, NULL));
    CHECK(ingot_has(world, ingot_commands_resolve(buffer, placeholder), list) && ingot_entity_count(world) == 2);
    check_the_scene();
}

static void copy_and_free_the_query(void *user, void *dst, const void *src, size_t count) {
    ingot_query_free(nosy.query);
    nosy.query = NULL;
    owned_copy(user, dst, src, count);
}

static void a_hook_may_free_the_query_that_is_being_filtered(void) {
    ingot_hooks hooks = owned_hooks;
    hooks.copy = copy_and_free_the_query;
    ingot_component common = register_owned("Common", INGOT_SHARED, hooks);
    owned value;
    owned_init(&value, 5);
    nosy.query = QUERY({common, 0});
    CHECK_OK(ingot_query_filter(nosy.query, common, &value));
    owned_drop(&value);
    CHECK(!nosy.query && ledger.live == 0);
}

/* Logs every entity of the crowd, some of whose values are gone or half moved. */
static void destroy_and_log(void *user, void *values, size_t count) {
    vector_destroy(user, values, count);
    for (size_t i = 0; i < count; i++) ((vector *)values)[i] = (vector){NULL, 1, 1, 0};
    for (size_t i = 0; nosy.armed && i < 5; i++) {
        char text[128];
        CHECK(ingot_entity_json(world, crowd[i], text, sizeof text) == strlen(text));
        attempts++;
    }
}

static void a_hook_may_log_an_entity_and_is_shown_no_dead_value(void) {
    const ingot_hooks *hooks = INGOT_DESC(ingot_hooks, .copy = vector_copy, .destroy = destroy_and_log);
    ingot_component list = COMPONENT(INGOT_TRIVIALLY_RELOCATABLE, "List", sizeof(vector), .hooks = hooks,
                                     FIELDS({NULL, vector_of("Text", INGOT_FIELD_CHAR), 0, sizeof(vector)}));
    ingot_snapshot *empty = capture();
    for (int way = 0; way < 6; way++) {
        CROWD(5, {list, 0, VECTOR(char, 'a', 'b')});
        ingot_query *all = QUERY({list, 0});
        if (way == 0) TRIED(ingot_destroy(world, crowd[1]));
        if (way == 1) TRIED(ingot_remove(world, crowd[1], list));
        if (way == 2) TRIED(ingot_bulk_set(all, list, VECTOR(char, 'c')));
        if (way == 3) TRIED(ingot_bulk_destroy(all));
        if (way == 4) TRIED(ingot_snapshot_restore(empty));
        if (way == 5) TRIED((ingot_world_free(world), INGOT_OK));
    }
    world = NULL;
}

/* The number of an owned value is the place in `crowd` of the entity to take along. */
static void destroy_and_record(void *user, void *values, size_t count) {
    for (size_t i = 0; nosy.armed && i < count; i++) {
        CHECK_OK(ingot_cmd_destroy(nosy.commands, crowd[owned_number((owned *)values + i)]));
    }
    owned_destroy(user, values, count);
}

static void a_hook_may_record(void) {
    ingot_hooks hooks = owned_hooks;
    hooks.destroy = destroy_and_record;
    ingot_component master = register_owned("Master", 0, hooks);
    set_the_scene();
    CROWD(100, {B, 0, NULL});
    for (int i = 0; i < 100; i++) ((owned *)ingot_get_mut(world, SPAWN({master, 0, NULL}), master))->number = i;
    nosy.armed = true;
    apply(QUERY({master, 0}), DESTROY, 0, NULL);
    CHECK_OK(ingot_commands_playback(nosy.commands, NULL));
    CHECK(ingot_entity_count(world) == 1);
    check_the_scene();
}

int main(int argc, char **argv) {
    RUN(every_hook_of_every_call_is_refused_every_call);
    RUN(a_containers_function_is_a_hook_too);
    RUN(calls_that_move_no_row_guard_their_hooks_too);
    RUN(a_hook_is_refused_the_buffer_that_is_recording_its_value);
    RUN(a_hook_may_free_the_query_that_is_being_filtered);
    RUN(a_hook_may_log_an_entity_and_is_shown_no_dead_value);
    RUN_ON_EVERY_PATH(a_hook_may_record);
    return 0;
}
