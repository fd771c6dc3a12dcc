/* Registering from where commands are recorded: at once, from many workers, and with no effect on the result. */
#include "support/described.h"
#include "support/scene.h"

#define KINDS 150

/* Registers a type and a component for each row, among a few names that all workers want, and records an add. */
static void register_and_add(void *user, const ingot_view *view) {
    (void)user;
    for (uint32_t row = 0; row < view->count; row++) {
        int32_t place = ((const int32_t *)view->columns[0])[row];
        char name[32];
        ingot_type type;
        ingot_component component;
        ingot_entity placeholder;
        ingot_type_desc type_info = {.struct_size = sizeof type_info};
        ingot_component_desc info = {.struct_size = sizeof info};
        snprintf(name, sizeof name, "Late%d", (int)(place * 7 % KINDS));
        CHECK_OK(ingot_cmd_type_register(view->commands, TYPE_DESC(.name = name, sizeof(linked), &linked_target, 1),
                                         &type));
        CHECK_OK(ingot_cmd_component_register(
            view->commands, COMPONENT_DESC(0, name, sizeof(linked),
                                           FIELDS({"link", type, 0, sizeof(linked)})), &component));
        CHECK(ingot_component_find(world, name) == component && ingot_type_find(world, name) == type);
        CHECK_OK(ingot_component_info(world, component, &info));
        CHECK_OK(ingot_type_info(world, info.fields[0].kind, &type_info));
        CHECK(strcmp(info.name, name) == 0 && strcmp(type_info.name, name) == 0 && info.fields[0].kind == type);
        CHECK(!ingot_has(world, view->entities[row], component));
        CHECK_OK(ingot_cmd_spawn(view->commands, NULL, 0, &placeholder));
        CHECK_OK(ingot_cmd_add(view->commands, view->entities[row], component,
                               &(linked){(uint64_t)place, placeholder}));
    }
}

static void workers_that_register_at_once_agree_and_give_the_same_world(void) {
    static outcome first;
    static uint64_t first_print;
    CROWD(1000, {B, 0, NULL});
    ADD_SYSTEM(.name = "late", .query = QUERY({A, INGOT_READ}), .fn = register_and_add, .grain = CHUNK);
    run_frames(1);
    for (int32_t place = 0; place < 1000; place++) {
        char name[32];
        snprintf(name, sizeof name, "Late%d", (int)(place * 7 % KINDS));
        CHECK(ingot_is_alive(world, target_of(crowd[place], ingot_component_find(world, name))));
    }
    if (pool.kind == NO_POOL) take_outcome(&first), first_print = fingerprint();
    CHECK(has_outcome(&first) && fingerprint() == first_print);
}

#define DISPUTED 500

/* For each name, how many calls were accepted that say it is an integer, and that say it is a float. */
static size_t accepted[DISPUTED][2];

static void describe_all_by_chunk(void *user, const ingot_view *view) {
    int is_float = ((const int32_t *)view->columns[0])[0] / CHUNK % 2;
    (void)user;
    for (int i = 0; i < DISPUTED; i++) {
        char name[32];
        ingot_component component;
        snprintf(name, sizeof name, "Disputed%d", i);
        const ingot_component_desc *desc =
            COMPONENT_DESC(0, name, 4, FIELDS({NULL, is_float ? INGOT_FIELD_F32 : INGOT_FIELD_I32, 0, 4}));
        ingot_status status = ingot_cmd_component_register(view->commands, desc, &component);
        CHECK(status == INGOT_OK || status == INGOT_MISMATCH);
        tally(&accepted[i][is_float], status == INGOT_OK);
    }
}

static void of_two_descriptions_that_race_and_disagree_one_is_refused(void) {
    memset(accepted, 0, sizeof accepted);
    for (int i = 0; i < DISPUTED; i++) {
        char name[32];
        snprintf(name, sizeof name, "Disputed%d", i);
        COMPONENT(0, name, 4);
    }
    CROWD(4 * CHUNK, {B, 0, NULL});
    CHECK_OK(ingot_each_parallel(
        JOB(.query = QUERY({A, INGOT_READ}), .fn = describe_all_by_chunk, .commands = buffer, .grain = CHUNK)));
    for (int i = 0; i < DISPUTED; i++) CHECK(accepted[i][0] + accepted[i][1] == 2 && accepted[i][0] != 1);
    CHECK(heard.count == 2 * DISPUTED);
    heard.count = 0;
}

static void the_owner_works_on_while_a_job_registers(void) {
    CROWD(1000, {B, 0, NULL});
    CHECK_OK(ingot_each_async(
        JOB(.query = QUERY({A, INGOT_READ}), .fn = register_and_add, .commands = buffer, .grain = CHUNK), NULL));
    for (int i = 0; i < 300; i++) {
        char name[32];
        snprintf(name, sizeof name, "Early%d", i);
        ingot_component component = COMPONENT(0, name, 4, FIELDS({NULL, TYPE(INGOT_FIELD_I32, name, 4), 0, 4}));
        CHECK(count_of(QUERY({component, 0})) == 0 && ingot_component_find(world, name) == component);
        CHECK_OK(ingot_set(world, crowd[i], B, I32(i)));
    }
    CHECK_OK(ingot_sync(world));
    CHECK(play() == 0 && ingot_entity_count(world) == 2000);
}

static void a_registration_stays_although_the_buffer_is_reset(void) {
    ingot_component late, again = 0;
    size_t added = 0;
    CHECK_OK(ingot_cmd_component_register(buffer, COMPONENT_DESC(INGOT_SHARED, "Late", 4, 0, I32(7)), &late));
    CHECK_OK(ingot_commands_reset(buffer));
    listen_to(INGOT_ON_ADD, late, count_events, &added);
    CHECK(value_of(SPAWN({late, 0, NULL}), late) == 7 && added == 1 && distinct_values(late) == 1);
    CHECK(COMPONENT(INGOT_SHARED, "Late", 4, 0, I32(7)) == late);
    REFUSED(ingot_cmd_component_register(buffer, COMPONENT_DESC(0, "Late", 4), &again), INGOT_MISMATCH, "Late");
    REFUSED(ingot_cmd_component_register(buffer, COMPONENT_DESC(INGOT_REPLACE_HOOKS, "Alpha", 4), &again),
            INGOT_INVALID_ARGUMENT, "owner");
    REFUSED(ingot_cmd_component_register(buffer, NULL, &again), INGOT_INVALID_ARGUMENT, "NULL");
    REFUSED(ingot_cmd_component_register(buffer, COMPONENT_DESC(0, "Other"), NULL), INGOT_INVALID_ARGUMENT, "NULL");
    CHECK(again == 0 && ingot_component_find(world, "Other") == 0);
}

static void register_in_listener(void *user, const ingot_event *event) {
    (void)user;
    for (int i = 0; i < KINDS; i++) {
        char name[32];
        ingot_component tag;
        snprintf(name, sizeof name, "Late%d", i);
        CHECK_OK(ingot_cmd_component_register(event->commands, COMPONENT_DESC(0, name), &tag));
        CHECK_OK(ingot_cmd_add(event->commands, event->entities[0], tag, NULL));
    }
}

static void a_listener_may_register_in_the_middle_of_a_call(void) {
    listen_to(INGOT_ON_ADD, A, register_in_listener, NULL);
    CHECK(ingot_components_of(world, SPAWN({A, 0, NULL}, {B, 0, NULL}), NULL, 0) == KINDS + 2);
}

int main(int argc, char **argv) {
    RUN_ON_EVERY_POOL(workers_that_register_at_once_agree_and_give_the_same_world);
    RUN_ON_EVERY_POOL(of_two_descriptions_that_race_and_disagree_one_is_refused);
    RUN_ON_EVERY_POOL(the_owner_works_on_while_a_job_registers);
    RUN(a_registration_stays_although_the_buffer_is_reset);
    RUN(a_listener_may_register_in_the_middle_of_a_call);
    return 0;
}
