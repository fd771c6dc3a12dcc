/* What the programs for the manual's pages share. */
#ifndef INGOT_TESTS_MANUAL_H
#define INGOT_TESTS_MANUAL_H

#include "check.h"

#include <string.h>

/* The manual's code leaves most statuses unread, so any message fails the test. */
static inline void fail_on_message(void *user, ingot_status status, const char *message) {
    check_fail(__FILE__, __LINE__, message);
}

static inline ingot_world *new_world(void) {
    ingot_world *world;
    CHECK_OK(ingot_world_new(INGOT_DESC(ingot_world_desc, .on_message = fail_on_message), &world));
    return world;
}

static inline ingot_component new_component(ingot_world *world, const char *name, size_t size) {
    ingot_component id;
    CHECK_OK(ingot_component_register(world, INGOT_DESC(ingot_component_desc, .name = name, .size = size), &id));
    return id;
}

static inline ingot_query *new_query(ingot_world *world, ingot_component component, uint32_t flags) {
    ingot_query *query;
    ingot_term term = {component, flags};
    CHECK_OK(ingot_query_new(world, INGOT_DESC(ingot_query_desc, .terms = &term, .term_count = 1), &query));
    return query;
}

static inline ingot_entity spawn_with(ingot_world *world, ingot_component component, const void *value) {
    ingot_entity entity;
    CHECK_OK(ingot_spawn(world, &(ingot_value){component, 0, value}, 1, &entity));
    return entity;
}

#endif
