/* Bad arguments: each gets a status and a message with the call and the cause, and changes nothing. */
#include "support/fixture.h"

#define INVALID(call, cause) REFUSED_WHOLE(call, INGOT_INVALID_ARGUMENT, cause)
/* Without a world there is no on_error to tell. */
#define UNHEARD(call) CHECK_STATUS(call, INGOT_INVALID_ARGUMENT)

static void a_null_world_query_buffer_snapshot_or_view_is_refused(void) {
    ingot_entity entity = SPAWN({A, 0, NULL});
    ingot_component component;
    ingot_query *query;
    ingot_commands *commands;
    ingot_snapshot *snapshot;
    ingot_iter iter;
    const void *value;
    const char *name;
    uint64_t sum;
    size_t total;
    UNHEARD(ingot_world_new(NULL, NULL));
    UNHEARD(ingot_world_set_executor(NULL, NULL));
    UNHEARD(ingot_world_compact(NULL));
    UNHEARD(ingot_world_validate(NULL));
    UNHEARD(ingot_world_checksum(NULL, &sum));
    UNHEARD(ingot_world_diff(NULL, NULL, &entity, &name));
    UNHEARD(ingot_component_register(NULL, INGOT_DESC(ingot_component_desc, .name = "x"), &component));
    UNHEARD(ingot_component_info(NULL, A, INGOT_DESC(ingot_component_desc, .name = NULL)));
    UNHEARD(ingot_spawn(NULL, NULL, 0, NULL));
    UNHEARD(ingot_spawn_many(NULL, NULL, 0, 1, NULL));
    UNHEARD(ingot_instantiate(NULL, entity, NULL, 0, 1, NULL));
    UNHEARD(ingot_reserve(NULL, NULL, 0, 1));
    UNHEARD(ingot_destroy(NULL, entity));
    UNHEARD(ingot_destroy_many(NULL, &entity, 1));
    UNHEARD(ingot_add(NULL, entity, A, NULL));
    UNHEARD(ingot_remove(NULL, entity, A));
    UNHEARD(ingot_edit(NULL, entity, NULL, 0, NULL, 0));
    UNHEARD(ingot_get_many(NULL, &entity, 1, A, &value));
    UNHEARD(ingot_set(NULL, entity, A, NULL));
    UNHEARD(ingot_enable(NULL, entity, E, true));
    UNHEARD(ingot_shared_values(NULL, S, NULL, 0, &total));
    UNHEARD(ingot_query_new(NULL, INGOT_DESC(ingot_query_desc, .flags = 0), &query));
    UNHEARD(ingot_query_filter(NULL, S, NULL));
    UNHEARD(ingot_query_count(NULL, &total));
    UNHEARD(ingot_query_entities(NULL, NULL, 0, &total));
    UNHEARD(ingot_bulk_destroy(NULL));
    UNHEARD(ingot_bulk_add(NULL, A, NULL));
    UNHEARD(ingot_bulk_remove(NULL, A));
    UNHEARD(ingot_bulk_set(NULL, A, NULL));
    UNHEARD(ingot_bulk_enable(NULL, E, true));
    UNHEARD(ingot_view_enable(NULL, 0, 0, true));
    UNHEARD(ingot_lookup_enable(NULL, 0, entity, true));
    UNHEARD(ingot_each(NULL, ignore_view, NULL));
    UNHEARD(ingot_iter_begin(&iter, NULL));
    UNHEARD(ingot_each_parallel(NULL));
    UNHEARD(ingot_each_async(JOB(.fn = ignore_view), NULL));
    UNHEARD(ingot_job_wait(NULL, 1));
    UNHEARD(ingot_sync(NULL));
    UNHEARD(ingot_commands_new(NULL, &commands));
    UNHEARD(ingot_commands_reset(NULL));
    UNHEARD(ingot_commands_playback(NULL, NULL));
    UNHEARD(ingot_cmd_spawn(NULL, NULL, 0, NULL));
    UNHEARD(ingot_cmd_instantiate(NULL, entity, NULL, 0, NULL));
    UNHEARD(ingot_cmd_destroy(NULL, entity));
    UNHEARD(ingot_cmd_add(NULL, entity, A, NULL));
    UNHEARD(ingot_cmd_remove(NULL, entity, A));
    UNHEARD(ingot_cmd_edit(NULL, entity, NULL, 0, NULL, 0));
    UNHEARD(ingot_cmd_set(NULL, entity, A, NULL));
    UNHEARD(ingot_cmd_patch(NULL, entity, A, 0, 1, "x"));
    UNHEARD(ingot_cmd_enable(NULL, entity, E, true));
    UNHEARD(ingot_cmd_send(NULL, A, NULL));
    UNHEARD(ingot_cmd_out_of_memory(NULL));
    UNHEARD(ingot_cmd_bulk_destroy(NULL, NULL));
    UNHEARD(ingot_cmd_bulk_add(NULL, NULL, A, NULL));
    UNHEARD(ingot_cmd_bulk_remove(NULL, NULL, A));
    UNHEARD(ingot_system_add(NULL, SYSTEM(.name = "x"), NULL));
    UNHEARD(ingot_system_remove(NULL, INGOT_UPDATE));
    UNHEARD(ingot_system_enable(NULL, INGOT_UPDATE, true));
    UNHEARD(ingot_system_run(NULL, INGOT_UPDATE, 0));
    UNHEARD(ingot_update(NULL, 0));
    UNHEARD(ingot_listen(NULL, INGOT_DESC(ingot_listener_desc, INGOT_ON_ADD, A, count_events), NULL));
    UNHEARD(ingot_unlisten(NULL, 1));
    UNHEARD(ingot_send(NULL, A, NULL));
    UNHEARD(ingot_snapshot_new(NULL, &snapshot));
    UNHEARD(ingot_snapshot_capture(NULL));
    UNHEARD(ingot_snapshot_restore(NULL));
    CHECK(!ingot_entity_count(NULL) && !ingot_component_find(NULL, "Alpha") &&
          !ingot_components_of(NULL, entity, NULL, 0));
    CHECK(!ingot_is_alive(NULL, entity) && !ingot_has(NULL, entity, A) && !ingot_is_enabled(NULL, entity, A));
    CHECK(!ingot_get(NULL, entity, A) && !ingot_get_mut(NULL, entity, A) && !ingot_commands_resolve(NULL, entity));
    CHECK(!ingot_lookup(NULL, 0, entity) && !ingot_lookup_mut(NULL, 0, entity) && !ingot_iter_next(NULL));
    CHECK(!ingot_view_is_enabled(NULL, 0, 0) && !ingot_lookup_is_enabled(NULL, 0, entity));
    ingot_iter_end(NULL);
}

static void a_null_descriptor_array_callback_or_output_is_refused(void) {
    ingot_entity entity = SPAWN({A, 0, NULL});
    ingot_query *query = QUERY({A, 0}), *made = NULL;
    ingot_component component = 0;
    const void *value;
    size_t total;
    INVALID(ingot_world_checksum(world, NULL), "NULL");
    INVALID(ingot_component_register(world, NULL, &component), "NULL");
    INVALID(ingot_component_register(world, INGOT_DESC(ingot_component_desc, .name = "Unmade"), NULL), "NULL");
    INVALID(ingot_component_info(world, A, NULL), "NULL");
    INVALID(ingot_spawn(world, NULL, 1, NULL), "NULL");
    INVALID(ingot_destroy_many(world, NULL, 1), "NULL");
    INVALID(ingot_edit(world, entity, NULL, 1, NULL, 0), "NULL");
    INVALID(ingot_edit(world, entity, NULL, 0, NULL, 1), "NULL");
    INVALID(ingot_get_many(world, NULL, 1, A, &value), "NULL");
    INVALID(ingot_get_many(world, &entity, 1, A, NULL), "NULL");
    INVALID(ingot_shared_values(world, S, NULL, 1, &total), "NULL");
    INVALID(ingot_query_new(world, NULL, &made), "NULL");
    INVALID(ingot_query_new(world, INGOT_DESC(ingot_query_desc, .term_count = 1), &made), "NULL");
    INVALID(ingot_query_new(world, INGOT_DESC(ingot_query_desc, .term_count = 0), NULL), "NULL");
    INVALID(ingot_query_count(query, NULL), "NULL");
    INVALID(ingot_query_entities(query, NULL, 1, &total), "NULL");
    INVALID(ingot_each(query, NULL, NULL), "NULL");
    INVALID(ingot_iter_begin(NULL, query), "NULL");
    INVALID(ingot_commands_new(world, NULL), "NULL");
    INVALID(ingot_cmd_spawn(buffer, NULL, 1, NULL), "NULL");
    INVALID(ingot_cmd_patch(buffer, entity, A, 0, 1, NULL), "NULL");
    INVALID(ingot_cmd_bulk_destroy(buffer, NULL), "NULL");
    INVALID(ingot_system_add(world, NULL, NULL), "NULL");
    INVALID(ingot_listen(world, NULL, NULL), "NULL");
    INVALID(ingot_listen(world, INGOT_DESC(ingot_listener_desc, INGOT_ON_ADD, A), NULL), "NULL");
    INVALID(ingot_snapshot_new(world, NULL), "NULL");
    CHECK(!made && !component && !ingot_component_find(world, "Unmade") && play() == 0);
    CHECK(!ingot_component_find(world, NULL));
    heard.count = 0;
}

static void a_null_stale_or_invented_handle_is_refused(void) {
    ingot_entity stale = dead_entity(), out = 5;
    SPAWN({A, 0, NULL}, {E, 0, NULL});
    const ingot_entity bad[] = {0, stale, dead_entity(), UINT32_MAX, UINT64_MAX >> 1};
    for (size_t i = 0; i < COUNT_OF(bad); i++) {
        REFUSED_WHOLE(ingot_destroy(world, bad[i]), INGOT_NO_ENTITY, "entity");
        REFUSED_WHOLE(ingot_add(world, bad[i], B, NULL), INGOT_NO_ENTITY, "Beta");
        REFUSED_WHOLE(ingot_remove(world, bad[i], A), INGOT_NO_ENTITY, "Alpha");
        REFUSED_WHOLE(ingot_edit(world, bad[i], NULL, 0, NULL, 0), INGOT_NO_ENTITY, "entity");
        REFUSED_WHOLE(ingot_set(world, bad[i], A, I32(1)), INGOT_NO_ENTITY, "Alpha");
        REFUSED_WHOLE(ingot_enable(world, bad[i], E, false), INGOT_NO_ENTITY, "Energy");
        REFUSED_WHOLE(ingot_instantiate(world, bad[i], NULL, 0, 1, &out), INGOT_NO_ENTITY, "entity");
    }
    CHECK(out == 5);
}

static void an_unknown_component_is_refused(void) {
    ingot_entity entity = SPAWN({A, 0, NULL});
    ingot_query *query = QUERY({A, 0}), *made = NULL;
    const ingot_component unknown[] = {0, 63, LINK + 1, UINT32_MAX};
    for (size_t i = 0; i < COUNT_OF(unknown); i++) {
        ingot_component id = unknown[i];
        const char *cause = "unknown component";
        INVALID(ingot_component_info(world, id, INGOT_DESC(ingot_component_desc, .name = NULL)), cause);
        INVALID(ingot_spawn(world, VALUES({A, 0, NULL}, {id, 0, NULL}), NULL), cause);
        INVALID(ingot_instantiate(world, entity, VALUES({id, 0, NULL}), 1, NULL), cause);
        INVALID(ingot_reserve(world, VALUES({id, 0, NULL}), 1), cause);
        INVALID(ingot_add(world, entity, id, NULL), cause);
        INVALID(ingot_remove(world, entity, id), cause);
        INVALID(ingot_edit(world, entity, VALUES({A, 0, I32(1)}), IDS(id)), cause);
        INVALID(ingot_set(world, entity, id, NULL), cause);
        INVALID(ingot_enable(world, entity, id, true), cause);
        INVALID(ingot_query_new(world, INGOT_DESC(ingot_query_desc, 0, TERMS({id, 0})), &made), cause);
        INVALID(ingot_query_filter(query, id, NULL), cause);
        INVALID(ingot_bulk_add(query, id, NULL), cause);
        INVALID(ingot_bulk_remove(query, id), cause);
        INVALID(ingot_bulk_set(query, id, NULL), cause);
        INVALID(ingot_bulk_enable(query, id, true), cause);
        INVALID(ingot_cmd_add(buffer, entity, id, NULL), cause);
        INVALID(ingot_cmd_remove(buffer, entity, id), cause);
        INVALID(ingot_cmd_send(buffer, id, NULL), cause);
        INVALID(ingot_cmd_bulk_remove(buffer, query, id), cause);
        INVALID(ingot_send(world, id, NULL), cause);
        INVALID(ingot_listen(world, INGOT_DESC(ingot_listener_desc, INGOT_ON_ADD, id, count_events), NULL), cause);
    }
    CHECK_MENTIONS("4294967295");
    CHECK(!made && play() == 0);
}

static void an_unknown_job_system_or_listener_is_refused(void) {
    INVALID(ingot_job_wait(world, UINT64_MAX), "job");
    INVALID(ingot_system_run(world, 0, 0), "system");
    INVALID(ingot_system_enable(world, UINT32_MAX, true), "system");
    INVALID(ingot_unlisten(world, 0), "listener");
    INVALID(ingot_unlisten(world, UINT64_MAX), "listener");
    INVALID(ingot_listen(world, INGOT_DESC(ingot_listener_desc, 0, A, count_events), NULL), "kind");
    INVALID(ingot_listen(world, INGOT_DESC(ingot_listener_desc, INGOT_ON_SET + 1, A, count_events), NULL), "kind");
}

static void a_flag_of_another_family_or_of_none_is_refused(void) {
    const uint32_t of_components = INGOT_ENABLEABLE | INGOT_SHARED | INGOT_TRIVIALLY_RELOCATABLE | INGOT_REPLACE_HOOKS |
                                   INGOT_NO_DEFAULT | INGOT_UNHASHED;
    const uint32_t of_values = INGOT_PER_ENTITY | INGOT_MOVE | INGOT_START_DISABLED;
    const uint32_t of_terms = 2 * INGOT_OF_TARGET - INGOT_READ, of_jobs = INGOT_SERIAL | INGOT_DISJOINT | INGOT_ONCE;
    ingot_query *query = QUERY({A, 0}), *made;
    ingot_component component;
    for (uint32_t flag = 1; flag; flag <<= 1) {
        if (!(flag & of_components)) {
            INVALID(ingot_component_register(world, INGOT_DESC(ingot_component_desc, flag, "x"), &component), "flag");
        }
        if (!(flag & of_values)) {
            INVALID(ingot_spawn(world, VALUES({A, flag, NULL}), NULL), "flag");
            INVALID(ingot_cmd_spawn(buffer, VALUES({A, flag, NULL}), NULL), "flag");
        }
        if (!(flag & of_terms))
            INVALID(ingot_query_new(world, INGOT_DESC(ingot_query_desc, 0, TERMS({A, flag})), &made), "flag");
        if (!(flag & (INGOT_MASKED | INGOT_INDEXED | INGOT_PARENTS_FIRST))) {
            INVALID(ingot_query_new(world, INGOT_DESC(ingot_query_desc, flag), &made), "flag");
        }
        if (!(flag & of_jobs)) INVALID(ingot_each_parallel(JOB(flag, .query = query, .fn = ignore_view)), "flag");
    }
    INVALID(ingot_query_new(world, INGOT_DESC(ingot_query_desc, 0, TERMS({A, INGOT_ANY | INGOT_NONE})), &made),
            "match");
}

static void a_struct_size_that_was_not_set_is_refused(void) {
    ingot_query *query = QUERY({A, 0});
    ingot_component component;
    ingot_hooks hooks = {.construct = owned_construct};
    INVALID(ingot_component_register(world, &(ingot_component_desc){.name = "x"}, &component), "struct_size");
    INVALID(ingot_component_register(world, INGOT_DESC(ingot_component_desc, 0, "x", 4, .hooks = &hooks), &component),
            "struct_size");
    INVALID(ingot_component_info(world, A, &(ingot_component_desc){.name = NULL}), "struct_size");
    INVALID(ingot_query_new(world, &(ingot_query_desc){.flags = 0}, &query), "struct_size");
    INVALID(ingot_system_add(world, &(ingot_system_desc){.name = "x"}, NULL), "struct_size");
    INVALID(ingot_listen(world, &(ingot_listener_desc){.kind = INGOT_ON_ADD}, NULL), "struct_size");
    INVALID(ingot_world_set_executor(world, &(ingot_executor){.start = pool_start, .wait = pool_wait}), "struct_size");
}

static void a_bad_world_descriptor_is_refused(void) {
    const uint32_t capacities[] = {1, 32, 100, 32768, UINT32_MAX};
    ingot_world *made = NULL;
    ingot_world_desc desc;
    for (size_t i = 0; i < COUNT_OF(capacities); i++) {
        desc = world_desc(capacities[i]);
        INVALID(ingot_world_new(&desc, &made), "chunk_capacity");
    }
    desc = world_desc(0);
    desc.allocator = INGOT_DESC(ingot_allocator, .alloc = heap_alloc);
    INVALID(ingot_world_new(&desc, &made), "free");
    desc = world_desc(0);
    desc.executor = INGOT_DESC(ingot_executor, .helpers = 1, .start = pool_start);
    INVALID(ingot_world_new(&desc, &made), "wait");
    INVALID(ingot_world_set_executor(world, desc.executor), "wait");
    CHECK(!made);
}

#define DESC(...) INGOT_DESC(ingot_component_desc, .name = "Bad", __VA_ARGS__)
#define FIELDS(...) .fields = LIST(ingot_field, __VA_ARGS__)

static void a_bad_component_descriptor_is_refused(void) {
    ingot_hooks immovable = owned_hooks, unhashed = owned_hooks, unequal = owned_hooks;
    immovable.relocate = NULL;
    unhashed.hash = NULL;
    unequal.equals = NULL;
    const struct {
        const ingot_component_desc *desc;
        const char *cause;
    } bad[] = {
        {INGOT_DESC(ingot_component_desc, .name = NULL), "name"},
        {INGOT_DESC(ingot_component_desc, .name = "ingot.mine"), "reserved"},
        {DESC(.size = 6, .align = 3), "align"},
        {DESC(.size = 8192, .align = 8192), "align"},
        {DESC(.size = 12, .align = 8), "align"},
        {DESC(.size = 4, .flags = INGOT_SHARED | INGOT_ENABLEABLE), "shared"},
        {DESC(.size = 8, .field_count = 1), "NULL"},
        {DESC(.size = 8, FIELDS({NULL, 99, 0, 8})), "field"},
        {DESC(.size = 8, FIELDS({NULL, INGOT_FIELD_BYTES, 4, 5})), "field"},
        {DESC(.size = 8, FIELDS({NULL, INGOT_FIELD_PADDING, UINT32_MAX, 2})), "field"},
        {DESC(.size = 8, FIELDS({NULL, INGOT_FIELD_ENTITY, 0, 4})), "field"},
        {DESC(.size = 16, FIELDS({NULL, INGOT_FIELD_ENTITY, 0, 8}, {NULL, INGOT_FIELD_PADDING, 4, 8})), "field"},
        {DESC(.size = sizeof(owned), .hooks = &immovable), "relocate"},
        {DESC(.size = sizeof(owned), .hooks = &unhashed, .flags = INGOT_SHARED), "hash"},
        {DESC(.size = sizeof(owned), .hooks = &unequal, .flags = INGOT_SHARED), "equals"},
    };
    for (size_t i = 0; i < COUNT_OF(bad); i++) {
        ingot_component out = 9;
        INVALID(ingot_component_register(world, bad[i].desc, &out), bad[i].cause);
        CHECK(out == 9 && !ingot_component_find(world, "Bad"));
    }
}

static void a_component_named_twice_is_refused(void) {
    ingot_entity entity = SPAWN({A, 0, NULL});
    const ingot_value twice[] = {{B, 0, NULL}, {A, 0, I32(1)}, {B, 0, NULL}};
    INVALID(ingot_spawn(world, twice, 3, NULL), "Beta");
    INVALID(ingot_spawn_many(world, twice, 3, 2, NULL), "Beta");
    INVALID(ingot_instantiate(world, entity, twice, 3, 1, NULL), "Beta");
    INVALID(ingot_edit(world, entity, twice, 3, NULL, 0), "Beta");
    INVALID(ingot_edit(world, entity, twice, 2, IDS(B)), "Beta");
    INVALID(ingot_cmd_spawn(buffer, twice, 3, NULL), "Beta");
    INVALID(ingot_cmd_edit(buffer, entity, twice, 2, IDS(B)), "Beta");
}

static void a_call_that_does_not_fit_the_kind_of_component_is_refused(void) {
    ingot_entity entity = SPAWN({A, 0, NULL}, {S, 0, NULL});
    ingot_query *query = QUERY({A, 0}, {S, INGOT_OPTIONAL}), *made;
    size_t total;
    REFUSED_WHOLE(ingot_set(world, entity, B, NULL), INGOT_NO_COMPONENT, "Beta");
    REFUSED_WHOLE(ingot_enable(world, entity, E, true), INGOT_NO_COMPONENT, "Energy");
    DENIED(ingot_get_mut(world, entity, S), INGOT_INVALID_ARGUMENT, "Squad");
    INVALID(ingot_query_new(world, INGOT_DESC(ingot_query_desc, 0, TERMS({S, INGOT_WRITE})), &made), "Squad");
    INVALID(ingot_cmd_patch(buffer, entity, S, 0, 1, "x"), "Squad");
    INVALID(ingot_cmd_patch(buffer, entity, A, 2, 3, "xyz"), "Alpha");
    INVALID(ingot_cmd_patch(buffer, entity, A, SIZE_MAX, 2, "xy"), "Alpha");
    INVALID(ingot_enable(world, entity, A, false), "Alpha");
    INVALID(ingot_bulk_enable(query, A, false), "Alpha");
    INVALID(ingot_cmd_enable(buffer, entity, A, false), "Alpha");
    INVALID(ingot_spawn(world, VALUES({A, INGOT_START_DISABLED, NULL}), NULL), "Alpha");
    INVALID(ingot_shared_values(world, A, NULL, 0, &total), "Alpha");
    INVALID(ingot_query_filter(query, A, I32(0)), "Alpha");
    INVALID(ingot_query_filter(query, S, I32(0)), "Squad");
}

static void the_globals_entity_can_be_neither_destroyed_nor_instantiated(void) {
    ingot_entity both[] = {spawn(NULL, 0), INGOT_GLOBALS};
    INVALID(ingot_destroy(world, INGOT_GLOBALS), "INGOT_GLOBALS");
    INVALID(ingot_destroy_many(world, both, 2), "INGOT_GLOBALS");
    INVALID(ingot_instantiate(world, INGOT_GLOBALS, NULL, 0, 1, NULL), "INGOT_GLOBALS");
    /* Whether at recording or at playback. */
    for (int destroy = 0; destroy < 2; destroy++) {
        ingot_status status = destroy ? ingot_cmd_destroy(buffer, INGOT_GLOBALS)
                                      : ingot_cmd_instantiate(buffer, INGOT_GLOBALS, NULL, 0, NULL);
        CHECK(play() == (status == INGOT_OK) && ingot_is_alive(world, INGOT_GLOBALS) && ingot_entity_count(world) == 1);
        CHECK_HEARD(INGOT_INVALID_ARGUMENT, "INGOT_GLOBALS");
    }
}

static void the_query_or_buffer_of_another_world_is_a_mismatch(void) {
    ingot_world *first = world;
    ingot_query *foreign = QUERY({A, 0});
    open_world(world_desc(CHUNK));
    const ingot_job_desc *job = JOB(.query = foreign, .fn = ignore_view, .commands = buffer);
    REFUSED(ingot_each_parallel(job), INGOT_MISMATCH, "world");
    REFUSED(ingot_each_async(job, NULL), INGOT_MISMATCH, "world");
    REFUSED(ingot_cmd_bulk_destroy(buffer, foreign), INGOT_MISMATCH, "world");
    REFUSED(ingot_cmd_bulk_add(buffer, foreign, B, NULL), INGOT_MISMATCH, "world");
    REFUSED(ingot_cmd_bulk_remove(buffer, foreign, A), INGOT_MISMATCH, "world");
    REFUSED(ingot_system_add(world, SYSTEM(.name = "x", .query = foreign, .fn = ignore_view), NULL), INGOT_MISMATCH,
            "world");
    ingot_world_free(first);
}

int main(int argc, char **argv) {
    RUN(a_null_world_query_buffer_snapshot_or_view_is_refused);
    RUN(a_null_descriptor_array_callback_or_output_is_refused);
    RUN(a_null_stale_or_invented_handle_is_refused);
    RUN(an_unknown_component_is_refused);
    RUN(an_unknown_job_system_or_listener_is_refused);
    RUN(a_flag_of_another_family_or_of_none_is_refused);
    RUN(a_struct_size_that_was_not_set_is_refused);
    RUN(a_bad_world_descriptor_is_refused);
    RUN(a_bad_component_descriptor_is_refused);
    RUN(a_component_named_twice_is_refused);
    RUN(a_call_that_does_not_fit_the_kind_of_component_is_refused);
    RUN(the_globals_entity_can_be_neither_destroyed_nor_instantiated);
    RUN(the_query_or_buffer_of_another_world_is_a_mismatch);
    return 0;
}
