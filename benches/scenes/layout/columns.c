/* The cuts and the world of columns.h. */
#include "columns.h"

#include <stdio.h>

#define PART(member) {offsetof(Fighter, member), sizeof(((Fighter *)0)->member)}

const Cut BY_COMPONENT = {5, {PART(position), PART(velocity), PART(health), PART(brain), PART(dice)}};
const Cut ON_THE_PLANE = {5, {PART(position.ground), PART(velocity.ground), PART(health), PART(brain), PART(dice)}};
const Cut BY_FIELD = {10, {PART(position.ground.x), PART(position.ground.y), PART(position.z),
                           PART(velocity.ground.x), PART(velocity.ground.y), PART(velocity.z),
                           PART(health.points), PART(health.last_blow), PART(brain), PART(dice)}};

void fold_row(const Cut *cut, void *const *columns, size_t row, bool shares_brain) {
    char hot[sizeof(Fighter)] = {0};
    for (size_t k = 0; k < cut->count; k++) {
        size_t size = cut->parts[k].size, index = shares_brain && k == BRAIN_COLUMN ? 0 : row;
        memcpy(hot + cut->parts[k].offset, (char *)columns[k] + index * size, size);
    }
    bench_fold(hot, 1, sizeof hot);
}

static void stop_on_error(void *user, ingot_status status, const char *message) {
    (void)user;
    bench_fail("%s: %s", ingot_status_name(status), message);
}

Army army_new(const Cut *cut, bool shares_brain) {
    Army army = {.cut = cut, .shares_brain = shares_brain};
    BENCH_REQUIRE(ingot_world_new(INGOT_DESC(ingot_world_desc, .on_error = stop_on_error), &army.world) == INGOT_OK);
    Fighter soldier;
    ingot_term terms[MAX_COLUMNS];
    ingot_value values[MAX_COLUMNS + 1] = {{0, 0, NULL}};
    for (size_t k = 0; k < cut->count; k++) {
        bool shared = shares_brain && k == BRAIN_COLUMN;
        char name[32];
        snprintf(name, sizeof name, "Column%zu", k);
        ingot_component_desc desc = {.struct_size = sizeof desc, .name = name, .size = cut->parts[k].size};
        desc.flags = shared ? INGOT_SHARED : 0;
        ingot_component_register(army.world, &desc, &army.ids[k]);
        terms[k] = (ingot_term){army.ids[k], shared ? INGOT_READ : INGOT_WRITE};
        values[k] = (ingot_value){army.ids[k], 0, (char *)&soldier + cut->parts[k].offset};
    }
    ingot_component_register(army.world, INGOT_DESC(ingot_component_desc, .name = "Cold", .size = sizeof(Cold)),
                             &values[cut->count].component);
    for (uint32_t id = 0, count = (uint32_t)bench_count(); id < count; id++) {
        soldier = deploy_fighter(id);
        ingot_spawn(army.world, values, cut->count + 1, NULL);
    }
    ingot_query_new(army.world, INGOT_DESC(ingot_query_desc, .terms = terms, .term_count = cut->count), &army.query);
    return army;
}

static void fold_view(void *user, const ingot_view *view) {
    const Army *army = user;
    for (size_t row = 0; row < view->count; row++) fold_row(army->cut, view->columns, row, army->shares_brain);
}

void army_fight(Army *army, ingot_view_fn system) {
    ingot_system_add(
        army->world,
        INGOT_DESC(ingot_system_desc, .name = "fight", .query = army->query, .fn = system, .user = army),
        NULL);
    while (bench_round()) {
        bench_start();
        ingot_update(army->world, FRAME_SECONDS);
        bench_stop("frame");
    }
    ingot_each(army->query, fold_view, army);
    ingot_world_free(army->world);
}
