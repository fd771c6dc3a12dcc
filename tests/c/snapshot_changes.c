/* ingot_snapshot_changes: exactly how the world differs from a snapshot. */
#include "support/lists.h"
#include "support/locals.h"
#include "support/relations.h"

#define COUNT (3 * CHUNK + 5)

enum {
    SPAWNED = INGOT_CHANGE_SPAWNED,
    DESTROYED = INGOT_CHANGE_DESTROYED,
    ADDED = INGOT_CHANGE_ADDED,
    REMOVED = INGOT_CHANGE_REMOVED,
    WRITTEN = INGOT_CHANGE_WRITTEN,
    TOGGLED = INGOT_CHANGE_TOGGLED,
    REORDERED = INGOT_CHANGE_REORDERED
};

#define NO_VALUE (-1)

/* A change, with a number for each of its values. */
typedef struct noted {
    uint32_t kind;
    ingot_entity entity;
    ingot_component component;
    int64_t before, after;
} noted;

static struct {
    size_t count;
    noted at[4 * COUNT];
    bool enabled[4 * COUNT];
} notes;

static int64_t number_of(ingot_component component, const void *value) {
    if (!value) return NO_VALUE;
    if (component == OWNED) return owned_number(value);
    if (component == LINK || component == FOLLOWS || component == INGOT_PARENT)
        return (int64_t)*(const uint64_t *)value;
    if (component != NUMBERS) return *(const int32_t *)value;
    int64_t digits = 0;
    const ingot_list *list = value;
    for (size_t i = 0; i < list->count; i++) digits = 10 * digits + ((const int32_t *)list->items)[i];
    return digits;
}

static void note(void *user, const ingot_change *c) {
    CHECK(user == &notes && notes.count < COUNT_OF(notes.at));
    CHECK(!c->after ||
          number_of(c->component, c->after) == number_of(c->component, ingot_get(world, c->entity, c->component)));
    if (c->kind == ADDED || c->kind == WRITTEN || c->kind == TOGGLED)
        CHECK(c->enabled == ingot_is_enabled(world, c->entity, c->component));
    notes.enabled[notes.count] = c->enabled;
    notes.at[notes.count++] = (noted){c->kind, c->entity, c->component, number_of(c->component, c->before),
                                      number_of(c->component, c->after)};
}

static ingot_snapshot *snapshot;

static void start(void) {
    register_locals();
    register_lists();
    register_relations();
}

/* Fills `notes`, and returns their number. */
static size_t changes_of(const ingot_component *components, size_t count) {
    notes.count = 0;
    CHECK_OK(ingot_snapshot_changes(snapshot, components, count, note, &notes));
    return notes.count;
}

static size_t all_changes(void) { return changes_of(NULL, 0); }

static bool is_noted(size_t index, noted n) {
    noted got = notes.at[index];
    bool same = got.kind == n.kind && got.entity == n.entity && got.component == n.component;
    return index < notes.count && same && got.before == n.before && got.after == n.after;
}

static void check_notes(const char *file, int line, const noted *expected, size_t count) {
    bool same = notes.count == count;
    for (size_t i = 0; same && i < count; i++) same = is_noted(i, expected[i]);
    for (const noted *n = notes.at; !same && n < notes.at + notes.count; n++) {
        fprintf(stderr, "kind %d, entity %ld, component %d: %ld to %ld\n", (int)n->kind, (long)n->entity,
                (int)n->component, (long)n->before, (long)n->after);
    }
    if (!same) check_fail(file, line, "other changes");
}

#define CHECK_NOTES(...) check_notes(__FILE__, __LINE__, LIST(noted, __VA_ARGS__))
#define CHECK_CHANGES(...) (all_changes(), CHECK_NOTES(__VA_ARGS__))
/* A change that has no values. */
#define BARE(kind, entity, component) {kind, entity, component, NO_VALUE, NO_VALUE}

static void each_kind_comes_with_its_values_by_slot_and_then_by_name(void) {
    start();
    ingot_entity kept = SPAWN({A, 0, I32(1)}, {B, 0, I32(2)}, {E, 0, I32(3)}, {S, 0, I32(4)});
    ingot_entity doomed = SPAWN({S, 0, I32(5)}, {OWNED, 0, NULL}, {TAG, 0, NULL}), empty = spawn(NULL, 0);
    snapshot = capture();
    CHECK(all_changes() == 0);
    ingot_entity born = SPAWN({S, 0, I32(6)}, {E, INGOT_START_DISABLED, I32(7)}), bare = spawn(NULL, 0);
    CHECK_OK(ingot_destroy_many(world, ENTITIES(empty, doomed)));
    CHECK_OK(ingot_edit(world, kept, VALUES({A, 0, I32(8)}, {S, 0, I32(9)}, {TAG, 0, NULL}, {OWNED, 0, NULL}), IDS(B)));
    CHECK_OK(ingot_enable(world, kept, E, false));
    CHECK_OK(ingot_add(world, INGOT_GLOBALS, B, I32(10)));
    for (int again = 0; again < 2; again++) {
        CHECK_CHANGES({ADDED, INGOT_GLOBALS, B, NO_VALUE, 10}, {WRITTEN, kept, A, 1, 8},
                      {REMOVED, kept, B, 2, NO_VALUE}, BARE(TOGGLED, kept, E), BARE(ADDED, kept, TAG),
                      {ADDED, kept, OWNED, NO_VALUE, OWNED_DEFAULT}, {WRITTEN, kept, S, 4, 9},
                      BARE(REMOVED, doomed, TAG), {REMOVED, doomed, OWNED, OWNED_DEFAULT, NO_VALUE},
                      {REMOVED, doomed, S, 5, NO_VALUE}, BARE(DESTROYED, doomed, 0), BARE(DESTROYED, empty, 0),
                      BARE(SPAWNED, born, 0), {ADDED, born, E, NO_VALUE, 7}, {ADDED, born, S, NO_VALUE, 6},
                      BARE(SPAWNED, bare, 0));
    }
    CHECK_OK(ingot_snapshot_restore(snapshot));
    CHECK(all_changes() == 0);
}

static void only_the_entities_that_changed_are_told_of(void) {
    start();
    CROWD(COUNT, {B, 0, I32(1)}, {E, 0, NULL}, {S, 0, NULL});
    perhaps_restore();
    snapshot = capture();
    const struct {
        change change;
        noted told;
    } steps[] = {
        {{SET, B, I32(2)}, {WRITTEN, 0, B, 1, 2}},
        {{SET, S, I32(2)}, {WRITTEN, 0, S, 0, 2}},
        {{DISABLE, E, NULL}, BARE(TOGGLED, 0, E)},
        {{REMOVE, B, NULL}, {REMOVED, 0, B, 1, NO_VALUE}},
        {{ADD, NUMBERS, NUMBER_LIST(1, 2)}, {ADDED, 0, NUMBERS, NO_VALUE, 12}},
    };
    ingot_query *queries[] = {ONLY(crowd[0], crowd[CHUNK], crowd[2 * CHUNK], crowd[3 * CHUNK]), QUERY({A, 0})};
    for (size_t i = 0; i < 2 * COUNT_OF(steps); i++) {
        change c = steps[i / 2].change;
        noted told = steps[i / 2].told;
        apply(queries[i % 2], c.verb, c.component, c.value);
        CHECK(all_changes() == (i % 2 ? COUNT : 4));
        for (size_t n = 0; n < notes.count; n++) {
            told.entity = crowd[i % 2 ? n : n * CHUNK];
            CHECK(is_noted(n, told));
        }
        CHECK_OK(ingot_snapshot_restore(snapshot));
    }
}

static void a_row_that_moved_and_a_value_that_is_as_it_was_are_no_change(void) {
    start();
    CROWD(COUNT, {B, 0, I32(1)}, {E, 0, NULL}, {S, 0, NULL}, {OWNED, 0, NULL}, {NUMBERS, 0, NUMBER_LIST(1)});
    snapshot = capture();
    ingot_query *some = ONLY(crowd[3], crowd[CHUNK]), *all = QUERY({A, 0});
    const change detour[] = {
        {ADD, TAG, NULL},      {SET, B, I32(2)},     {SET, S, I32(2)},    {DISABLE, E, NULL},
        {REMOVE, OWNED, NULL}, {SET, NUMBERS, NULL}, {REMOVE, TAG, NULL}, {SET, B, I32(1)},
        {SET, S, NULL},        {ENABLE, E, NULL},    {ADD, OWNED, NULL},  {SET, NUMBERS, NUMBER_LIST(1)},
    };
    for (size_t i = 0; i < COUNT_OF(detour); i++)
        apply(i % 2 ? all : some, detour[i].verb, detour[i].component, detour[i].value);
    apply(all, ADD, PINNED, NULL);
    CHECK_OK(ingot_destroy(world, SPAWN({A, 0, NULL})));
    CHECK_OK(ingot_world_compact(world));
    CHECK(all_changes() == 0);
}

static void a_component_that_was_removed_and_added_again_is_written_and_a_slot_has_two_entities(void) {
    start();
    ingot_entity entity = SPAWN({B, 0, I32(1)}), dead = SPAWN({A, 0, I32(3)});
    snapshot = capture();
    apply(ONLY(entity), REMOVE, B, NULL);
    apply(ONLY(entity), ADD, B, I32(2));
    apply(ONLY(dead), DESTROY, 0, NULL);
    ingot_entity heir = SPAWN({A, 0, I32(3)});
    CHECK_CHANGES({WRITTEN, entity, B, 1, 2}, {REMOVED, dead, A, 3, NO_VALUE}, BARE(DESTROYED, dead, 0),
                  BARE(SPAWNED, heir, 0), {ADDED, heir, A, NO_VALUE, 3});
}

static void a_value_that_is_written_and_toggled_is_told_twice(void) {
    start();
    ingot_entity entity = SPAWN({E, INGOT_START_DISABLED, I32(1)});
    snapshot = capture();
    CHECK_OK(ingot_set(world, entity, E, I32(2)));
    CHECK_CHANGES({WRITTEN, entity, E, 1, 2});
    CHECK_OK(ingot_enable(world, entity, E, true));
    CHECK_CHANGES({WRITTEN, entity, E, 1, 2}, BARE(TOGGLED, entity, E));
    CHECK(notes.enabled[1]);
}

static void a_list_is_compared_by_its_items(void) {
    start();
    CROWD(3, {NUMBERS, 0, NUMBER_LIST(1, 2)});
    snapshot = capture();
    CHECK_OK(splice_list(crowd[0], NUMBERS, INGOT_END, 0, ITEMS(3)));
    CHECK_OK(splice_list(crowd[1], NUMBERS, INGOT_END, 0, NULL, 100));
    CHECK_OK(splice_list(crowd[1], NUMBERS, 2, INGOT_END, NULL, 0));
    *(int32_t *)((ingot_list *)ingot_get_mut(world, crowd[2], NUMBERS))->items = 9;
    CHECK_CHANGES({WRITTEN, crowd[0], NUMBERS, 12, 123}, {WRITTEN, crowd[2], NUMBERS, 12, 92});
}

/* A component whose values cannot be compared. */
static ingot_component register_sealed(void) {
    ingot_hooks hooks = owned_hooks;
    hooks.equals = NULL, hooks.hash = NULL;
    return register_owned("Sealed", 0, hooks);
}

static void padding_does_not_count_and_what_cannot_be_compared_counts_by_its_column(void) {
    start();
    OWNED = register_sealed();
    ingot_component padded =
        COMPONENT(.name = "Padded", .size = 8, .fields = &(ingot_field){NULL, INGOT_FIELD_PADDING, 4, 4}, 1);
    CROWD(COUNT, {OWNED, 0, NULL}, {padded, 0, NULL});
    snapshot = capture();
    ((int32_t *)ingot_get_mut(world, crowd[0], padded))[1] = 1;
    CHECK(all_changes() == 0);
    CHECK(ingot_get_mut(world, crowd[CHUNK + 1], OWNED) && all_changes() == CHUNK);
    for (size_t i = 0; i < CHUNK; i++)
        CHECK(is_noted(i, (noted){WRITTEN, crowd[CHUNK + i], OWNED, OWNED_DEFAULT, OWNED_DEFAULT}));
}

static void what_cannot_be_compared_is_not_written_by_moving_into_a_spare_chunk(void) {
    OWNED = register_sealed();
    ingot_entity entity = SPAWN({OWNED, 0, NULL});
    snapshot = capture();
    ingot_entity former = SPAWN({OWNED, 0, NULL}, {TAG, 0, NULL});
    CHECK(ingot_get_mut(world, former, OWNED));
    CHECK_OK(ingot_destroy(world, former));
    CHECK_OK(ingot_add(world, entity, TAG, NULL));
    CHECK_CHANGES(BARE(ADDED, entity, TAG));
}

static void a_new_order_is_told_for_the_target_if_the_sources_that_it_kept_have_one(void) {
    start();
    relation = FOLLOWS;
    ingot_entity target = spawn(NULL, 0), a = source_of(target), b = source_of(target), c = source_of(target);
    const int64_t handle = (int64_t)target;
    snapshot = capture();
    CHECK_OK(ingot_reorder(world, b, FOLLOWS, 0));
    CHECK_CHANGES(BARE(REORDERED, target, FOLLOWS));
    CHECK(changes_of(IDS(A)) == 0 && changes_of(IDS(FOLLOWS)) == 1);
    CHECK_OK(ingot_reorder(world, c, FOLLOWS, 0));
    CHECK(all_changes() == 0);
    CHECK_OK(ingot_remove(world, a, FOLLOWS));
    CHECK_OK(ingot_add(world, target, FOLLOWS, TO(target)));
    CHECK_OK(ingot_reorder(world, target, FOLLOWS, c));
    CHECK_CHANGES({ADDED, target, FOLLOWS, NO_VALUE, handle}, {REMOVED, a, FOLLOWS, handle, NO_VALUE});
    CHECK_OK(ingot_remove(world, target, FOLLOWS));
    CHECK_OK(ingot_add(world, a, FOLLOWS, TO(target)));
    CHECK_CHANGES(BARE(REORDERED, target, FOLLOWS));
    CHECK_OK(ingot_destroy(world, target));
    CHECK_CHANGES(BARE(DESTROYED, target, 0), {WRITTEN, a, FOLLOWS, handle, 0}, {WRITTEN, b, FOLLOWS, handle, 0},
                  {WRITTEN, c, FOLLOWS, handle, 0});
}

static void the_descendants_of_an_entity_with_a_new_parent_are_no_change(void) {
    ingot_entity chain[5];
    start();
    spawn_chain(chain, 5);
    snapshot = capture();
    apply(ONLY(chain[2]), SET, INGOT_PARENT, &chain[0]);
    CHECK_CHANGES({WRITTEN, chain[2], INGOT_PARENT, (int64_t)chain[1], (int64_t)chain[0]});
    apply(ONLY(chain[2]), REMOVE, INGOT_PARENT, NULL);
    CHECK_CHANGES({REMOVED, chain[2], INGOT_PARENT, (int64_t)chain[1], NO_VALUE});
}

static void listed_components_narrow_the_changes_and_the_entities(void) {
    start();
    ingot_entity kept = SPAWN({A, 0, I32(1)}, {B, 0, I32(1)}), doomed = SPAWN({A, 0, NULL}, {B, 0, I32(3)});
    ingot_entity unlisted = SPAWN({A, 0, NULL});
    snapshot = capture();
    ingot_entity born = SPAWN({A, 0, NULL}, {TAG, 0, NULL});
    SPAWN({A, 0, NULL}, {LOCAL, 0, NULL});
    CHECK_OK(ingot_edit(world, kept, VALUES({A, 0, I32(2)}, {B, 0, I32(2)}), NULL, 0));
    CHECK_OK(ingot_destroy_many(world, ENTITIES(doomed, unlisted)));
    changes_of(IDS(TAG, B, TAG));
    CHECK_NOTES({WRITTEN, kept, B, 1, 2}, {REMOVED, doomed, B, 3, NO_VALUE}, BARE(DESTROYED, doomed, 0),
                BARE(SPAWNED, born, 0), BARE(ADDED, born, TAG));
    CHECK(changes_of(IDS(S, LOCAL)) == 0);
}

static void the_order_does_not_depend_on_that_of_registration(void) {
    for (int way = 0; way < 2; way++) {
        ingot_component tags[2];
        reopen_world(world_desc(CHUNK));
        for (int i = 0; i < 2; i++) tags[i ^ way] = COMPONENT(.name = i ^ way ? "Zebra" : "Aardvark");
        snapshot = capture();
        ingot_entity born = SPAWN({tags[1], 0, NULL}, {tags[0], 0, NULL});
        CHECK_CHANGES(BARE(SPAWNED, born, 0), BARE(ADDED, born, tags[0]), BARE(ADDED, born, tags[1]));
    }
}

static void a_snapshot_that_is_later_than_the_world_is_compared_too(void) {
    start();
    ingot_entity entity = SPAWN({A, 0, I32(1)});
    ingot_snapshot *early = capture();
    CHECK_OK(ingot_set(world, entity, A, I32(2)));
    CROWD(COUNT, {TAG, 0, NULL});
    snapshot = capture();
    CHECK_OK(ingot_snapshot_restore(early));
    CHECK(all_changes() == 1 + 3 * COUNT && is_noted(0, (noted){WRITTEN, entity, A, 2, 1}));
    CHECK(is_noted(3 * COUNT, (noted)BARE(DESTROYED, crowd[COUNT - 1], 0)));
}

static ingot_query *everyone;

static void try_to_change_the_world(void *calls, const ingot_change *c) {
    CHECK(value_of(c->entity, A) == 2 && count_of(everyone) == 1);
    REFUSED(ingot_destroy(world, c->entity), INGOT_BUSY, "running");
    REFUSED(ingot_snapshot_capture(snapshot), INGOT_BUSY, "running");
    count_call(calls);
}

static void the_callback_reads_and_a_job_that_writes_must_finish_first(void) {
    size_t calls = 0;
    SPAWN({A, 0, I32(1)});
    snapshot = capture();
    everyone = QUERY({A, INGOT_READ});
    CHECK_OK(
        ingot_each_async(JOB(.name = "aging", .query = QUERY({A, INGOT_WRITE}), .fn = increment_first_column), NULL));
    REFUSED(ingot_snapshot_changes(snapshot, NULL, 0, note, &notes), INGOT_BUSY, "aging");
    CHECK_OK(ingot_each_async(JOB(.query = everyone, .fn = ignore_view), NULL));
    CHECK(all_changes() == 1);
    CHECK_OK(ingot_sync(world));
    CHECK_OK(ingot_snapshot_changes(snapshot, NULL, 0, try_to_change_the_world, &calls));
    CHECK(calls == 1);
}

static bool count_comparisons(void *counter, const void *a, const void *b) {
    count_call(counter);
    return *(const int32_t *)a == *(const int32_t *)b;
}

static void only_the_chunks_that_changed_are_compared(void) {
    static size_t comparisons;
    const ingot_hooks *hooks = INGOT_DESC(ingot_hooks, .user = &comparisons, .equals = count_comparisons);
    ingot_component counted = COMPONENT(.name = "Counted", .size = 4, .hooks = hooks);
    CROWD(MAX_CROWD, {counted, 0, NULL});
    snapshot = capture();
    CHECK_OK(ingot_set(world, crowd[1000], counted, I32(1)));
    CHECK_CHANGES({WRITTEN, crowd[1000], counted, 0, 1});
    CHECK(comparisons > 0 && comparisons <= 2 * CHUNK);
}

/* Columns are compared in blocks, and in stretches of those, whose ends fall anywhere in a value. */
static void a_change_of_any_one_byte_of_a_long_column_is_found(void) {
    enum { ROWS = 701, SIZE = 52 };
    reopen_world(world_desc(0));
    ingot_component wide = COMPONENT(.name = "Wide", .size = SIZE);
    CROWD(ROWS, {wide, 0, NULL});
    snapshot = capture();
    /* A step that shares no factor with 64 or with the size comes to every place in a block and in a value. */
    for (size_t step = 0; step <= ROWS * SIZE / 97; step++) {
        size_t at = ROWS * SIZE - 1 - step * 97;
        unsigned char *byte = (unsigned char *)ingot_get_mut(world, crowd[at / SIZE], wide) + at % SIZE;
        *byte = (unsigned char)(1 << step % 8);
        CHECK(changes_of(IDS(wide)) == 1 && notes.at[0].entity == crowd[at / SIZE]);
        *byte = 0;
    }
}

static void record_a_large_spawn(void *large, const ingot_event *event) {
    CHECK_OK(ingot_cmd_spawn(event->commands, VALUES({*(ingot_component *)large, 0, NULL}), NULL));
}

static void without_memory_or_while_listeners_commands_wait_nothing_is_told(void) {
    ingot_component large = COMPONENT(.name = "Large", .size = MIB);
    snapshot = capture();
    CROWD(COUNT, {TAG, 0, NULL});
    notes.count = 0;
    heap.cap = 0;
    REFUSED(ingot_snapshot_changes(snapshot, NULL, 0, note, &notes), INGOT_OUT_OF_MEMORY, "memory");
    heap.cap = heap.bytes + MIB / 2;
    listen_to(INGOT_ON_ADD, B, record_a_large_spawn, &large);
    SPAWN({B, 0, NULL});
    CHECK_HEARD(INGOT_OUT_OF_MEMORY, "memory");
    heap.cap = HEAP_CAP;
    REFUSED(ingot_snapshot_changes(snapshot, NULL, 0, note, &notes), INGOT_BUSY, "listeners");
    CHECK(notes.count == 0);
}

static void wrong_arguments_are_refused(void) {
    start();
    snapshot = capture();
    SPAWN({A, 0, NULL});
    notes.count = 0;
    REFUSED(ingot_snapshot_changes(snapshot, NULL, 0, NULL, NULL), INGOT_INVALID_ARGUMENT, "NULL");
    REFUSED(ingot_snapshot_changes(snapshot, NULL, 1, note, &notes), INGOT_INVALID_ARGUMENT, "NULL");
    REFUSED(ingot_snapshot_changes(snapshot, IDS(A, 9999), note, &notes), INGOT_INVALID_ARGUMENT, "9999");
    REFUSED(ingot_snapshot_changes(new_snapshot(), NULL, 0, note, &notes), INGOT_INVALID_ARGUMENT, "capture");
    CHECK_STATUS(ingot_snapshot_changes(NULL, NULL, 0, note, &notes), INGOT_INVALID_ARGUMENT);
    CHECK(notes.count == 0);
}

int main(int argc, char **argv) {
    RUN(each_kind_comes_with_its_values_by_slot_and_then_by_name);
    RUN_ON_EVERY_PATH_AND_RESTORED(only_the_entities_that_changed_are_told_of);
    RUN_ON_EVERY_PATH(a_row_that_moved_and_a_value_that_is_as_it_was_are_no_change);
    RUN_ON_EVERY_PATH(a_component_that_was_removed_and_added_again_is_written_and_a_slot_has_two_entities);
    RUN(a_value_that_is_written_and_toggled_is_told_twice);
    RUN_IN_EVERY_FORM(a_list_is_compared_by_its_items);
    RUN(padding_does_not_count_and_what_cannot_be_compared_counts_by_its_column);
    RUN(what_cannot_be_compared_is_not_written_by_moving_into_a_spare_chunk);
    RUN(a_new_order_is_told_for_the_target_if_the_sources_that_it_kept_have_one);
    RUN_ON_EVERY_PATH(the_descendants_of_an_entity_with_a_new_parent_are_no_change);
    RUN(listed_components_narrow_the_changes_and_the_entities);
    RUN(the_order_does_not_depend_on_that_of_registration);
    RUN(a_snapshot_that_is_later_than_the_world_is_compared_too);
    RUN_ON(RUNS_IN_WAIT, the_callback_reads_and_a_job_that_writes_must_finish_first);
    RUN(only_the_chunks_that_changed_are_compared);
    RUN(a_change_of_any_one_byte_of_a_long_column_is_found);
    RUN(without_memory_or_while_listeners_commands_wait_nothing_is_told);
    RUN(wrong_arguments_are_refused);
    return 0;
}
