/* The world in which each test runs, and shorthand for filling and reading it.
 *
 * RUN gives a test a fresh `world` with chunks of 64 rows. Afterwards the world must be valid, on_error must have
 * heard only what the test expected, and freeing the world must give back every byte and every owned value.
 * A program that is given a test's name runs that test alone. */
#ifndef INGOT_TESTS_FIXTURE_H
#define INGOT_TESTS_FIXTURE_H

#include "errors.h"
#include "heap.h"
#include "owned.h"
#include "pools.h"

#define CHUNK 64
#define MAX_CROWD 4096

static ingot_world *world;
static ingot_commands *buffer;
static ingot_component A, B;  /* plain int32_t */
static ingot_component E;     /* enableable int32_t */
static ingot_component S;     /* shared int32_t */
static ingot_component TAG;   /* no value */
static ingot_component OWNED; /* owned */
static ingot_component LINK;  /* linked */

typedef struct linked {
    uint64_t number;
    ingot_entity target;
} linked;

static const ingot_field linked_target = {"target", INGOT_FIELD_ENTITY, offsetof(linked, target), sizeof(ingot_entity)};

/* ---- Arguments ---- */

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define I32(number) (&(int32_t){(int32_t)(number)})

/* Each of these stands for two arguments: an array and its length. */
#define LIST(type, ...) (type[]){__VA_ARGS__}, sizeof((type[]){__VA_ARGS__}) / sizeof(type)
#define VALUES(...) LIST(ingot_value, __VA_ARGS__)
#define IDS(...) LIST(ingot_component, __VA_ARGS__)
#define TERMS(...) LIST(ingot_term, __VA_ARGS__)

#define JOB(...) INGOT_DESC(ingot_job_desc, __VA_ARGS__)
#define SYSTEM(...) INGOT_DESC(ingot_system_desc, __VA_ARGS__)
#define NAMES(...) \
    (const char *const[]) { __VA_ARGS__, NULL }

/* ---- Making things ---- */

#define COMPONENT(...) register_component(INGOT_DESC(ingot_component_desc, __VA_ARGS__))
#define SPAWN(...) spawn(VALUES(__VA_ARGS__))
#define CROWD(count, ...) spawn_crowd(count, VALUES(__VA_ARGS__))
#define QUERY(...) new_query(0, TERMS(__VA_ARGS__))
#define ADD_SYSTEM(...) add_system(SYSTEM(__VA_ARGS__))

static inline ingot_component register_component(const ingot_component_desc *desc) {
    ingot_component component = 0;
    CHECK_OK(ingot_component_register(world, desc, &component));
    return component;
}

static inline ingot_component register_linked(const char *name, uint32_t flags) {
    return COMPONENT(.name = name, .flags = flags, .size = sizeof(linked), .fields = &linked_target, .field_count = 1);
}

static inline ingot_component register_owned(const char *name, uint32_t flags, ingot_hooks hooks) {
    return COMPONENT(.name = name, .flags = flags, .size = sizeof(owned), .hooks = &hooks);
}

static inline ingot_entity spawn(const ingot_value *values, size_t value_count) {
    ingot_entity entity = 0;
    CHECK_OK(ingot_spawn(world, values, value_count, &entity));
    return entity;
}

static inline ingot_entity dead_entity(void) {
    ingot_entity entity = spawn(NULL, 0);
    CHECK_OK(ingot_destroy(world, entity));
    return entity;
}

static ingot_entity crowd[MAX_CROWD];

/* Fills `crowd` with entities that have these values, and their own place in `crowd` as A. */
static inline void spawn_crowd(size_t count, const ingot_value *values, size_t value_count) {
    static int32_t places[MAX_CROWD];
    ingot_value all[8] = {{A, INGOT_PER_ENTITY, places}};
    CHECK(count <= MAX_CROWD && value_count < COUNT_OF(all));
    for (size_t i = 0; i < count; i++) places[i] = (int32_t)i;
    for (size_t i = 0; i < value_count; i++) all[i + 1] = values[i];
    CHECK_OK(ingot_spawn_many(world, all, value_count + 1, count, crowd));
}

/* Switches E off for every `step`th of the crowd's first `count`. */
static inline void disable_every(size_t step, size_t count) {
    for (size_t i = 0; i < count; i += step) CHECK_OK(ingot_enable(world, crowd[i], E, false));
}

static inline ingot_query *new_query(uint32_t flags, const ingot_term *terms, size_t term_count) {
    ingot_query *query = NULL;
    CHECK_OK(ingot_query_new(world, INGOT_DESC(ingot_query_desc, flags, terms, term_count), &query));
    return query;
}

static inline ingot_commands *new_buffer(void) {
    ingot_commands *commands = NULL;
    CHECK_OK(ingot_commands_new(world, &commands));
    return commands;
}

static inline ingot_system add_system(const ingot_system_desc *desc) {
    ingot_system system = 0;
    CHECK_OK(ingot_system_add(world, desc, &system));
    return system;
}

typedef void (*listener_fn)(void *user, const ingot_event *event);

static inline ingot_listener listen_to(uint32_t kind, ingot_component component, listener_fn fn, void *user) {
    ingot_listener listener = 0;
    CHECK_OK(ingot_listen(world, INGOT_DESC(ingot_listener_desc, kind, component, fn, user), &listener));
    return listener;
}

static inline ingot_snapshot *new_snapshot(void) {
    ingot_snapshot *snapshot = NULL;
    CHECK_OK(ingot_snapshot_new(world, &snapshot));
    return snapshot;
}

static inline ingot_snapshot *capture(void) {
    ingot_snapshot *snapshot = new_snapshot();
    CHECK_OK(ingot_snapshot_capture(snapshot));
    return snapshot;
}

/* Plays `buffer` and resets it. Returns how many commands were skipped. */
static inline size_t play(void) {
    size_t skipped = SIZE_MAX;
    CHECK_OK(ingot_commands_playback(buffer, &skipped));
    CHECK_OK(ingot_commands_reset(buffer));
    return skipped;
}

/* ---- Reading ---- */

static inline int32_t value_of(ingot_entity entity, ingot_component component) {
    const int32_t *value = ingot_get(world, entity, component);
    CHECK(value);
    return *value;
}

static inline ingot_entity target_of(ingot_entity entity, ingot_component component) {
    const linked *value = ingot_get(world, entity, component);
    CHECK(value);
    return value->target;
}

static inline size_t count_of(const ingot_query *query) {
    size_t count = SIZE_MAX;
    CHECK_OK(ingot_query_count(query, &count));
    return count;
}

static inline size_t distinct_values(ingot_component shared) {
    size_t total = SIZE_MAX;
    CHECK_OK(ingot_shared_values(world, shared, NULL, 0, &total));
    return total;
}

static inline uint64_t checksum(void) {
    uint64_t sum = 0;
    CHECK_OK(ingot_world_checksum(world, &sum));
    return sum;
}

static inline bool row_matches(const ingot_view *view, uint32_t row) {
    return !view->mask || (view->mask[row / 64] >> row % 64 & 1);
}

typedef struct entity_list {
    size_t count;
    ingot_entity at[MAX_CROWD];
} entity_list;

static inline void append(entity_list *list, ingot_entity entity) {
    CHECK(list->count < MAX_CROWD);
    list->at[list->count++] = entity;
}

static inline size_t occurrences(const entity_list *list, ingot_entity entity) {
    size_t found = 0;
    for (size_t i = 0; i < list->count; i++) found += list->at[i] == entity;
    return found;
}

static inline bool same_lists(const entity_list *a, const entity_list *b) {
    return a->count == b->count && memcmp(a->at, b->at, a->count * sizeof(ingot_entity)) == 0;
}

static inline void collect(const ingot_query *query, entity_list *list) {
    CHECK_OK(ingot_query_entities(query, list->at, MAX_CROWD, &list->count));
    CHECK(list->count <= MAX_CROWD);
}

/* ---- Callbacks ---- */

static inline void ignore_view(void *user, const ingot_view *view) { (void)user, (void)view; }

static inline void append_rows(void *list, const ingot_view *view) {
    for (uint32_t row = 0; row < view->count; row++) {
        if (row_matches(view, row)) append(list, view->entities[row]);
    }
}

static inline void count_rows(void *counter, const ingot_view *view) { tally(counter, view->count); }

static inline void increment_first_column(void *user, const ingot_view *view) {
    (void)user;
    for (uint32_t row = 0; row < view->count; row++) ((int32_t *)view->columns[0])[row]++;
}

static inline void count_events(void *counter, const ingot_event *event) { tally(counter, event->count); }

static inline void count_call(void *counter) { tally(counter, 1); }

static entity_list seen;

/* Iterates, leaves the matching entities in `seen`, and returns their number. */
static inline size_t visit(ingot_query *query) {
    seen.count = 0;
    CHECK_OK(ingot_each(query, append_rows, &seen));
    return seen.count;
}

/* ---- Running tests ---- */

static inline ingot_world_desc world_desc(uint32_t chunk_capacity) {
    const ingot_executor *executor = pool.kind == NO_POOL ? NULL : &pool.executor;
    return *INGOT_DESC(ingot_world_desc, chunk_capacity, 0, &heap_allocator, executor, on_error, &heard);
}

/* Makes `world` a new world. The components get the same ids each time. */
static inline void open_world(ingot_world_desc desc) {
    CHECK_OK(ingot_world_new(&desc, &world));
    A = COMPONENT(.name = "Alpha", .size = sizeof(int32_t));
    B = COMPONENT(.name = "Beta", .size = sizeof(int32_t));
    E = COMPONENT(.name = "Energy", .size = sizeof(int32_t), .flags = INGOT_ENABLEABLE);
    S = COMPONENT(.name = "Squad", .size = sizeof(int32_t), .flags = INGOT_SHARED);
    TAG = COMPONENT(.name = "Marked");
    OWNED = register_owned("Owned", 0, owned_hooks);
    LINK = register_linked("Link", 0);
    buffer = new_buffer();
}

static inline void close_world(void) {
    if (world) {
        CHECK_OK(ingot_sync(world));
        CHECK_OK(ingot_world_validate(world));
    }
    ingot_world_free(world);
    world = NULL;
}

static inline void reopen_world(ingot_world_desc desc) {
    close_world();
    open_world(desc);
}

static inline void run_test(const char *only, const char *name, const char *variant, void (*test)(void), pool_kind on) {
    if (only && strcmp(only, name) != 0) return;
    printf("%s (%s)\n", name, variant);
    fflush(stdout);
    heap.cap = HEAP_CAP;
    pool_open(on);
    open_world(world_desc(CHUNK));
    test();
    close_world();
    pool_close();
    CHECK_NOTHING_HEARD();
    CHECK(heap.bytes == 0);
    CHECK(ledger.live == 0);
}

/* For use in main(argc, argv). */
#define CHOSEN_TEST (argc > 1 ? argv[1] : NULL)
#define RUN_ON(kind, test) run_test(CHOSEN_TEST, #test, pool_names[kind], test, kind)
#define RUN(test) RUN_ON(NO_POOL, test)
#define RUN_ON_EVERY_POOL(test) \
    for (int kind = 0; kind < POOL_KINDS; kind++) RUN_ON((pool_kind)kind, test)

/* As REFUSED, and the world's checksum stays. For the owner, with no job in flight. */
#define REFUSED_WHOLE(call, ...)                                     \
    do {                                                             \
        uint64_t sum_before = checksum();                            \
        check_refused(__FILE__, __LINE__, #call, call, __VA_ARGS__); \
        CHECK(checksum() == sum_before);                             \
    } while (0)

#endif
