/* Values that hold containers: they count by their items, and handles among the items are followed. */
#include "support/described.h"
#include "support/paths.h"

static ingot_type link_type(void) {
    return TYPE(.name = "Link", .size = sizeof(linked),
                FIELDS(INGOT_FIELD(linked, number, INGOT_FIELD_U64), linked_target));
}

static const linked *links_of(ingot_entity entity, ingot_component component, size_t count) {
    const vector *value = ingot_get(world, entity, component);
    CHECK(value && value->count == count);
    return (const linked *)value->items;
}

/* A value that counts alike has the same checksum and is interned as the same; another differs in both. */
static void check_alike(bool alike, ingot_type type, size_t size, const void *a, const void *b) {
    static unsigned serial;
    uint64_t sums[2];
    ingot_component components[2];
    for (int shared = 0; shared < 2; shared++) {
        char name[32];
        snprintf(name, sizeof name, "Holder%u", serial++);
        components[shared] = COMPONENT(shared ? INGOT_SHARED : 0, name, size, FIELDS({NULL, type, 0, (uint32_t)size}));
    }
    for (int i = 0; i < 2; i++) {
        CHECK_OK(ingot_add(world, INGOT_GLOBALS, components[0], i ? b : a));
        sums[i] = checksum();
    }
    CHECK_OK(ingot_remove(world, INGOT_GLOBALS, components[0]));
    ingot_entity holders[2] = {SPAWN({components[1], 0, a}), SPAWN({components[1], 0, b})};
    CHECK((sums[0] == sums[1]) == alike);
    CHECK(distinct_values(components[1]) == (alike ? 1u : 2u));
    CHECK_OK(ingot_destroy_many(world, holders, 2));
}

#define ALIKE(type, a, b) check_alike(true, type, sizeof(a), &(a), &(b))
#define UNLIKE(type, a, b) check_alike(false, type, sizeof(a), &(a), &(b))

static void runs_and_padding_do_not_count_and_every_item_does(void) {
    enum { LONG = 3000 };
    static gappy first[LONG], second[LONG];
    const size_t counts[] = {1, 2, 1170, 1171, LONG}, runs[] = {0, 1, 7, 1170};
    ingot_type list = vector_of("List", TYPE(.name = "Gappy", .size = sizeof(gappy), GAPPY_FIELDS));
    for (uint32_t i = 0; i < LONG; i++) gappy_fill(&first[i], i, 0x11), gappy_fill(&second[i], i, 0x22);
    for (size_t i = 0; i < COUNT_OF(counts) * COUNT_OF(runs); i++) {
        size_t count = counts[i % COUNT_OF(counts)], run = runs[i / COUNT_OF(counts)];
        vector a = {(char *)first, count, sizeof(gappy), 5}, b = {(char *)second, count, sizeof(gappy), run};
        const size_t places[] = {0, count / 2, count - 1};
        ALIKE(list, a, b);
        for (size_t p = 0; p < COUNT_OF(places); p++) {
            second[places[p]].last ^= 0x8000;
            UNLIKE(list, a, b);
            second[places[p]].last ^= 0x8000;
        }
        b.count--;
        UNLIKE(list, a, b);
    }
}

static void where_one_container_ends_counts(void) {
    static char zeros[16];
    ingot_type text = vector_of("Text", INGOT_FIELD_CHAR), lines = vector_of("Lines", text);
    vector a[2] = {{"ab", 2, 1, 0}, {"c", 1, 1, 0}}, b[2] = {{"a", 1, 1, 0}, {"bc", 2, 1, 0}};
    vector empty[2] = {{NULL, 0, 1, 0}, {NULL, 0, 1, 1}}, eight_zeros = {zeros, 8, 1, 0};
    vector outer_a = {(char *)a, 2, sizeof(vector), 0}, outer_b = {(char *)b, 2, sizeof(vector), 0};
    vector one_empty = {(char *)empty, 1, sizeof(vector), 0}, two_empty = {(char *)empty, 2, sizeof(vector), 0};
    UNLIKE(text, a, b);
    UNLIKE(lines, outer_a, outer_b);
    UNLIKE(lines, one_empty, two_empty);
    UNLIKE(lines, one_empty, empty[0]);
    UNLIKE(text, empty[0], eight_zeros);
    ALIKE(text, empty[0], empty[1]);
}

static void a_shared_value_that_owns_items_needs_no_equals_or_hash(void) {
    ingot_component shared = register_vector("Tags", INGOT_SHARED, vector_of("Numbers", INGOT_FIELD_I32));
    ingot_query *query = QUERY({shared, INGOT_READ});
    create(0, 100, VALUES({A, 0, NULL}, {shared, 0, VECTOR(int32_t, 1, 2, 3)}));
    create(0, 100, VALUES({B, 0, NULL}, {shared, 0, VECTOR(int32_t, 1, 2)}));
    CHECK(distinct_values(shared) == 2 && vectors.live == 2);
    apply(QUERY({B, 0}), SET, shared, VECTOR(int32_t, 1, 2, 3));
    CHECK_OK(ingot_query_filter(query, shared, VECTOR(int32_t, 1, 2, 3)));
    CHECK(distinct_values(shared) == 1 && count_of(query) == 200);
    close_world();
    CHECK(vectors.live == 0);
}

static void placeholders_among_items_are_resolved_or_refused(void) {
    ingot_type links = vector_of("Links", link_type());
    ingot_commands *other = new_buffer();
    for (int shared = 0; shared < 2; shared++) {
        ingot_component list = register_vector(shared ? "Common" : "Own", shared ? INGOT_SHARED : 0, links);
        ingot_entity old = spawn(NULL, 0), first, second;
        CHECK_OK(ingot_cmd_spawn(buffer, NULL, 0, &first));
        vector value = *VECTOR(linked, {first, old}, {2, first}, {3, 0}, {4, first});
        value.run = 3;
        CHECK_OK(ingot_cmd_spawn(buffer, VALUES({list, 0, &value}), &second));
        CHECK_OK(ingot_cmd_add(buffer, old, list, &value));
        REFUSED_WHOLE(ingot_add(world, old, list, &value), INGOT_NO_ENTITY, "placeholder");
        REFUSED_WHOLE(ingot_cmd_add(other, old, list, &value), INGOT_NO_ENTITY, "placeholder");
        CHECK_OK(ingot_commands_playback(buffer, NULL));
        ingot_entity target = ingot_commands_resolve(buffer, first);
        const linked wanted[] = {{first, old}, {2, target}, {3, 0}, {4, target}};
        CHECK(memcmp(links_of(old, list, 4), wanted, sizeof wanted) == 0);
        CHECK(memcmp(links_of(ingot_commands_resolve(buffer, second), list, 4), wanted, sizeof wanted) == 0);
        CHECK(((const linked *)value.items)[1].target == first);
        CHECK(!shared || distinct_values(list) == 1);
        CHECK_OK(ingot_commands_reset(buffer));
    }
}

static void a_copy_refers_to_itself_where_its_source_did(void) {
    ingot_component list = register_vector("Own", 0, vector_of("Links", link_type()));
    ingot_entity other = spawn(NULL, 0), source = SPAWN({INGOT_TAG_PREFAB, 0, NULL});
    CHECK_OK(ingot_add(world, source, list, VECTOR(linked, {source, other}, {2, source})));
    create(source, 100, NULL, 0);
    CHECK(visit(QUERY({list, 0})) == 100 && links_of(source, list, 2)[1].target == source);
    for (size_t i = 0; i < 100; i++) {
        const linked wanted[] = {{source, other}, {2, seen.at[i]}};
        CHECK(memcmp(links_of(seen.at[i], list, 2), wanted, sizeof wanted) == 0);
    }
}

static void the_bytes_of_a_container_cannot_be_patched(void) {
    typedef struct counted { vector list; size_t count; } counted;
    ingot_type numbers = vector_of("Numbers", INGOT_FIELD_I32);
    ingot_component component = COMPONENT(.name = "Counted", .size = sizeof(counted),
        FIELDS(INGOT_FIELD(counted, list, numbers), INGOT_FIELD(counted, count, INGOT_FIELD_U8)));
    ingot_entity entity = SPAWN({component, 0, NULL});
    REFUSED(ingot_cmd_patch(buffer, entity, component, 0, 1, "a"), INGOT_INVALID_ARGUMENT, "Counted");
    REFUSED(ingot_cmd_patch(buffer, entity, component, sizeof(vector) - 1, 2, "ab"), INGOT_INVALID_ARGUMENT, "Counted");
    CHECK_OK(ingot_cmd_patch(buffer, entity, component, sizeof(vector), sizeof(size_t), &(size_t){7}));
    CHECK(play() == 0 && ((const counted *)ingot_get(world, entity, component))->count == 7);
}

/* Registers the types and the component as a module does whose functions count their calls in `calls`. */
static ingot_component register_from_module(size_t *calls, uint32_t flags) {
    ingot_container functions = vector_container;
    functions.user = calls;
    ingot_type list = TYPE(link_type(), "Links", sizeof(vector), .container = &functions);
    return register_vector("Own", flags,
                           TYPE(.name = "Outer", .size = sizeof(vector), FIELDS({"list", list, 0, sizeof(vector)})));
}

static void use_every_function(ingot_component list, ingot_entity entity) {
    ingot_entity placeholder;
    CHECK_OK(ingot_cmd_spawn(buffer, NULL, 0, &placeholder));
    CHECK_OK(ingot_cmd_set(buffer, entity, list, VECTOR(linked, {1, placeholder})));
    CHECK(play() == 0 && ingot_is_alive(world, links_of(entity, list, 1)->target));
    CHECK(checksum() != fingerprint() && ingot_entity_json(world, entity, NULL, 0) > 0);
    CHECK_OK(ingot_world_validate(world));
}

static void a_component_keeps_its_containers_functions_until_its_hooks_are_replaced(void) {
    static size_t old_calls, new_calls;
    ingot_component list = register_from_module(&old_calls, 0);
    ingot_entity entity = SPAWN({list, 0, NULL});
    CHECK(register_from_module(&new_calls, 0) == list);
    use_every_function(list, entity);
    CHECK(old_calls > 0 && new_calls == 0);

    uint64_t before = checksum();
    CHECK(register_from_module(&new_calls, INGOT_REPLACE_HOOKS) == list);
    old_calls = 0;
    CHECK(checksum() == before);
    use_every_function(list, entity);
    close_world();
    CHECK(old_calls == 0 && new_calls > 0);
}

static void steady_rollback_assigns_and_so_allocates_nothing(void) {
    ingot_component list = register_vector("Own", 0, vector_of("Numbers", INGOT_FIELD_I32));
    CROWD(200, {list, 0, VECTOR(int32_t, 0, 0, 0)});
    ingot_snapshot *snapshot = capture();
    CHECK_OK(ingot_snapshot_restore(snapshot));
    size_t allocated = vectors.allocated, calls = heap.calls;
    for (int32_t frame = 1; frame <= 6; frame++) {
        uint64_t before = checksum();
        for (size_t i = 0; i < 200; i++) ((int32_t *)((vector *)ingot_get_mut(world, crowd[i],
                                                                              list))->items)[2] = frame;
        CHECK(checksum() != before);
        CHECK_OK(frame % 2 ? ingot_snapshot_capture(snapshot) : ingot_snapshot_restore(snapshot));
        CHECK((checksum() == before) == (frame % 2 == 0));
    }
    CHECK(vectors.allocated == allocated && heap.calls == calls);

    /* Rows that only one side has are still made and destroyed. */
    CHECK_OK(ingot_destroy_many(world, crowd, 30));
    CHECK_OK(ingot_snapshot_restore(snapshot));
    CHECK(vectors.live == 400);
    CHECK_OK(ingot_destroy_many(world, crowd, 30));
    CHECK_OK(ingot_snapshot_capture(snapshot));
    CHECK(vectors.live == 340);
}

int main(int argc, char **argv) {
    RUN(runs_and_padding_do_not_count_and_every_item_does);
    RUN(where_one_container_ends_counts);
    RUN_ON_EVERY_PATH(a_shared_value_that_owns_items_needs_no_equals_or_hash);
    RUN(placeholders_among_items_are_resolved_or_refused);
    RUN_ON_EVERY_PATH(a_copy_refers_to_itself_where_its_source_did);
    RUN(the_bytes_of_a_container_cannot_be_patched);
    RUN(a_component_keeps_its_containers_functions_until_its_hooks_are_replaced);
    RUN(steady_rollback_assigns_and_so_allocates_nothing);
    CHECK(vectors.live == 0);
    return 0;
}
