/* Mistakes that no call can refuse, and that validation and the statistics bring to light. */
#include "support/described.h"

#define COUNT (3 * CHUNK)

static void check_found(const char *component) {
    REFUSED(ingot_world_validate(world), INGOT_CORRUPT, component);
}

static void add_to_first_row(void *amount, const ingot_view *view) {
    *(int32_t *)view->columns[0] += *(const int32_t *)amount;
}

static void validation_finds_a_write_to_a_column_that_was_declared_read(void) {
    CROWD(COUNT, {B, 0, NULL});
    ingot_query *reader = QUERY({B, INGOT_READ}), *writer = QUERY({A, INGOT_WRITE});
    ingot_snapshot *snapshot = capture();
    CHECK_OK(ingot_each(writer, increment_first_column, NULL));
    CHECK_OK(ingot_world_validate(world));
    CHECK_OK(ingot_each_parallel(JOB(.query = reader, .fn = add_to_first_row, .user = I32(1), .grain = CHUNK)));
    check_found("Beta");
    CHECK_OK(ingot_snapshot_restore(snapshot));
    check_found("Beta");
    CHECK_OK(ingot_each_parallel(JOB(.query = reader, .fn = add_to_first_row, .user = I32(-1), .grain = CHUNK)));
}

static void validation_finds_a_write_through_a_pointer_from_before_a_capture(void) {
    ingot_component list = register_vector("List", 0, vector_of("Numbers", INGOT_FIELD_I32));
    ingot_component padded = COMPONENT(0, "Gappy", sizeof(gappy), GAPPY_FIELDS);
    CROWD(COUNT, {OWNED, 0, NULL}, {list, 0, VECTOR(int32_t, 1, 2)}, {padded, 0, NULL});
    ingot_entity last = crowd[COUNT - 1];
    CHECK_OK(ingot_add(world, INGOT_GLOBALS, B, NULL));
    unsigned char *gaps = ingot_get_mut(world, last, padded);
    const struct { void *byte; const char *name; } writes[] = {
        {ingot_get_mut(world, last, A), "Alpha"},
        {ingot_get_mut(world, INGOT_GLOBALS, B), "Beta"},
        {&((owned *)ingot_get_mut(world, last, OWNED))->number, "Owned"},
        {((vector *)ingot_get_mut(world, last, list))->items, "List"},
        {gaps + offsetof(gappy, last), "Gappy"},
    };
    capture();
    gaps[1] ^= 1;
    for (size_t i = 0; i < COUNT_OF(writes); i++) {
        CHECK_OK(ingot_world_validate(world));
        *(unsigned char *)writes[i].byte ^= 1;
        check_found(writes[i].name);
        *(unsigned char *)writes[i].byte ^= 1;
    }
}

static void validation_finds_a_placeholder_that_was_written_through_a_pointer(void) {
    ingot_entity entity = SPAWN({LINK, 0, NULL});
    linked *value = ingot_get_mut(world, entity, LINK);
    CHECK_OK(ingot_cmd_spawn(buffer, NULL, 0, &value->target));
    check_found("Link");
    value->target = 0;
}

static void set_beta(void *user, const ingot_view *view) {
    (void)user;
    for (uint32_t row = 0; row < view->count; row++) CHECK_OK(ingot_cmd_set(view->commands, view->entities[row], B,
                                                                            I32(1)));
}

static void destroy_rows(void *user, const ingot_view *view) {
    (void)user;
    for (uint32_t row = 0; row < view->count; row++) CHECK_OK(ingot_cmd_destroy(view->commands, view->entities[row]));
}

static void keep_skipped(void *next, const ingot_system_stats *stats) {
    if (stats->group == INGOT_UPDATE) *(*(uint64_t **)next)++ = stats->skipped;
}

static void skipped_commands_are_counted_for_the_system_that_recorded_them(void) {
    for (uint32_t flags = 0; flags <= INGOT_FUSE; flags += INGOT_FUSE) {
        uint64_t skipped[4], *next = skipped;
        reopen_world(world_desc(CHUNK));
        CROWD(COUNT, {E, 0, NULL});
        CROWD(COUNT, {B, 0, NULL});
        CROWD(7, {TAG, 0, NULL}, {B, 0, NULL});
        ADD_SYSTEM(flags, "half lack it", .query = QUERY({A, 0}), set_beta, .grain = CHUNK);
        ADD_SYSTEM(flags, "all have it", .query = QUERY({B, 0}), set_beta, .grain = CHUNK);
        ADD_SYSTEM(flags, "destroy", .query = QUERY({TAG, 0}), destroy_rows, .grain = CHUNK);
        ADD_SYSTEM(flags, "too late", .query = QUERY({TAG, 0}), set_beta, .grain = CHUNK);
        for (int frame = 0; frame < 3; frame++) CHECK_OK(ingot_update(world, 0));
        CHECK_OK(ingot_stats_systems(world, keep_skipped, &next));
        CHECK(next == skipped + 4 && skipped[0] == 3 * COUNT && skipped[1] == 0 && skipped[2] == 0 && skipped[3] == 7);
    }
}

int main(int argc, char **argv) {
    RUN_ON(THREE_THREADS, validation_finds_a_write_to_a_column_that_was_declared_read);
    RUN(validation_finds_a_write_through_a_pointer_from_before_a_capture);
    RUN(validation_finds_a_placeholder_that_was_written_through_a_pointer);
    RUN_ON_EVERY_POOL(skipped_commands_are_counted_for_the_system_that_recorded_them);
    return 0;
}
