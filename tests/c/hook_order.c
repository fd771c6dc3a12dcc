/* One entity's destroy hooks run in the order of its components' names, however those were registered. */
#include "support/paths.h"

static char names[][2] = {"X", "Y", "Z"};
static const int registrations[][3] = {{0, 1, 2}, {2, 1, 0}, {1, 2, 0}};
static ingot_component hooked[3];
static char calls[16];

static void note_name(void *name, void *values, size_t count) {
    (void)values;
    CHECK(count == 1 && strlen(calls) + 1 < sizeof calls);
    strcat(calls, name);
}

static void open_with_hooks(const int *order) {
    reopen_world(world_desc(CHUNK));
    for (int i = 0; i < 3; i++) {
        char *name = names[order[i]];
        hooked[order[i]] = COMPONENT(.name = name, .size = sizeof(int32_t), .flags = INGOT_TRIVIALLY_RELOCATABLE,
                                     .hooks = INGOT_DESC(ingot_hooks, .user = name, .destroy = note_name));
    }
    calls[0] = 0;
}

static ingot_entity spawn_hooked(void) {
    return SPAWN({hooked[1], 0, NULL}, {E, 0, NULL}, {hooked[2], 0, NULL}, {hooked[0], 0, NULL});
}

static void a_death_runs_them_by_name(void) {
    for (size_t i = 0; i < COUNT_OF(registrations); i++) {
        open_with_hooks(registrations[i]);
        /* The second entity makes the first death that of a part of a chunk. The second death empties it. */
        spawn_hooked();
        CHECK_OK(ingot_enable(world, spawn_hooked(), E, false));
        apply(QUERY({E, 0}), DESTROY, 0, NULL);
        CHECK(strcmp(calls, "XYZ") == 0);
        apply(QUERY({E, INGOT_DISABLED}), DESTROY, 0, NULL);
        CHECK(strcmp(calls, "XYZXYZ") == 0);
    }
}

static void an_edit_that_removes_several_runs_them_by_name(void) {
    for (size_t i = 0; i < COUNT_OF(registrations); i++) {
        open_with_hooks(registrations[i]);
        CHECK_OK(ingot_edit(world, spawn_hooked(), NULL, 0, IDS(hooked[2], hooked[0], hooked[1])));
        CHECK(strcmp(calls, "XYZ") == 0);
    }
}

static void removing_several_singletons_runs_them_by_name(void) {
    for (size_t i = 0; i < COUNT_OF(registrations); i++) {
        open_with_hooks(registrations[i]);
        for (int k = 0; k < 3; k++) CHECK_OK(ingot_add(world, INGOT_GLOBALS, hooked[k], NULL));
        CHECK_OK(ingot_edit(world, INGOT_GLOBALS, NULL, 0, IDS(hooked[2], hooked[0], hooked[1])));
        CHECK(strcmp(calls, "XYZ") == 0);
    }
}

int main(int argc, char **argv) {
    RUN_ON_EVERY_PATH(a_death_runs_them_by_name);
    RUN(an_edit_that_removes_several_runs_them_by_name);
    RUN(removing_several_singletons_runs_them_by_name);
    return 0;
}
