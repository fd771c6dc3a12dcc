/* Relations: the order of a target's sources, and what the death of a source or a target leaves. */
#include "support/described.h"
#include "support/relations.h"

#define COUNT (3 * CHUNK + 5)

FOR_EACH_RELATION(a_new_source_comes_last_and_one_set_to_the_same_target_keeps_its_place) {
    ingot_entity target = spawn(NULL, 0), other = spawn(NULL, 0), late = SPAWN({B, 0, NULL});
    ingot_entity a = source_of(target), b = source_of(target), c = source_of(target);
    perhaps_restore();
    apply(ONLY(late), ADD, relation, TO(target));
    apply(ONLY(a), SET, relation, &(bond){target, 5});
    apply(ONLY(b), ADD, relation, TO(target));
    apply(ONLY(a), ADD, relation, NULL);
    apply(ONLY(b), ADD, TAG, NULL);
    CHECK(has_sources(target, relation, ENTITIES(a, b, c, late)));
    CHECK(relation == INGOT_PARENT || ((const bond *)ingot_get(world, a, relation))->strength == 5);
    apply(ONLY(b), SET, relation, TO(other));
    CHECK(has_sources(target, relation, ENTITIES(a, c, late)) && has_sources(other, relation, ENTITIES(b)));
    apply(ONLY(b), ADD, relation, TO(target));
    CHECK(has_sources(target, relation, ENTITIES(a, c, late, b)) && has_sources(other, relation, NULL, 0));
    apply(ONLY(a), REMOVE, relation, NULL);
    apply(ONLY(late), DESTROY, 0, NULL);
    CHECK(has_sources(target, relation, ENTITIES(c, b)));
    CHECK(ingot_target(world, a, relation) == 0 && ingot_next_source(world, a, relation) == 0);
}

/* Some of the targets lie among slots that have never had a link. */
FOR_EACH_RELATION(another_target_is_a_write_that_filters_see_and_a_restore_undoes) {
    ingot_entity first = spawn(NULL, 0), source = source_of(first);
    CROWD(COUNT, {B, 0, NULL});
    ingot_query *changed = QUERY({relation, INGOT_READ | INGOT_CHANGED}), *picked = ONLY(source);
    ingot_snapshot *snapshot = capture();
    uint64_t print = fingerprint();
    CHECK(visit(changed) == 1);
    for (size_t i = 0; i < COUNT; i += 13) {
        CHECK(visit(changed) == 0);
        apply(picked, i % 2 ? ADD : SET, relation, TO(crowd[i]));
        CHECK(visit(changed) == 1 && has_sources(crowd[i], relation, &source, 1));
        CHECK(has_sources(i ? crowd[i - 13] : first, relation, NULL, 0));
    }
    CHECK_OK(ingot_snapshot_restore(snapshot));
    CHECK(has_sources(first, relation, &source, 1) && fingerprint() == print);
}

FOR_EACH_RELATION(a_change_by_query_adds_sources_in_the_order_of_iteration) {
    static entity_list order;
    ingot_entity target = spawn(NULL, 0), other = spawn(NULL, 0);
    CROWD(COUNT, {E, 0, NULL}, {S, 0, NULL});
    for (size_t i = 0; i < COUNT; i += 5) CHECK_OK(ingot_add(world, crowd[i], TAG, NULL));
    for (size_t i = 0; i < COUNT; i += 7) CHECK_OK(ingot_add(world, crowd[i], relation, TO(other)));
    for (size_t i = 0; i < COUNT; i += 9) CHECK_OK(ingot_set(world, crowd[i], S, I32(1)));
    disable_every(11, CHUNK);
    perhaps_restore();
    ingot_query *some = QUERY({E, 0});
    collect(some, &order);
    apply(some, ADD, relation, TO(target));
    CHECK(has_sources(target, relation, order.at, order.count) && has_sources(other, relation, crowd, 1));
    apply(QUERY({A, 0}), REMOVE, relation, NULL);
    CHECK(has_sources(target, relation, NULL, 0) && has_sources(other, relation, NULL, 0));
}

FOR_EACH_RELATION(new_entities_become_sources_in_the_order_in_which_they_are_made) {
    ingot_entity target = spawn(NULL, 0);
    create(0, COUNT, VALUES({A, 0, NULL}, {relation, 0, TO(target)}));
    CHECK(visit(QUERY({A, 0})) == COUNT && has_sources(target, relation, seen.at, COUNT));
}

FOR_EACH_RELATION(a_batch_takes_a_target_for_each_entity) {
    ingot_entity a = spawn(NULL, 0), b = source_of(a);
    const ingot_entity handles[] = {b, a, b};
    const bond bonds[] = {{b, 0}, {a, 0}, {b, 0}};
    CROWD(3, {relation, INGOT_PER_ENTITY, relation == INGOT_PARENT ? (const void *)handles : bonds});
    CHECK(has_sources(a, relation, ENTITIES(b, crowd[1])) && has_sources(b, relation, ENTITIES(crowd[0], crowd[2])));
}

/* The row that fills the hole has another id in the same place. */
FOR_EACH_RELATION(an_edit_removes_the_ids_that_it_was_given_also_from_the_row_that_moves) {
    for (int unlinks = 0; unlinks < 2; unlinks++) {
        const ingot_component ids[2] = {TAG, relation};
        ingot_entity target = spawn(NULL, 0);
        ingot_entity edited = SPAWN({B, 0, &ids[unlinks]}, {TAG, 0, NULL}, {relation, 0, TO(target)});
        ingot_entity last = SPAWN({B, 0, &ids[!unlinks]}, {TAG, 0, NULL}, {relation, 0, TO(target)});
        CHECK_OK(ingot_edit(world, edited, NULL, 0, ingot_get(world, edited, B), 1));
        CHECK(!ingot_has(world, edited, ids[unlinks]) && ingot_has(world, edited, ids[!unlinks]));
        CHECK(unlinks ? has_sources(target, relation, &last, 1)
                      : has_sources(target, relation, ENTITIES(edited, last)));
        CHECK_OK(ingot_destroy(world, target));
    }
}

static void count_views(void *counter, const ingot_view *view) { (void)view, count_call(counter); }

FOR_EACH_RELATION(different_targets_split_no_chunk_and_a_target_does_not_move) {
    size_t views = 0;
    CROWD(CHUNK, {B, 0, NULL});
    const void *row = ingot_get(world, crowd[0], A);
    for (size_t i = 0; i < CHUNK; i++) source_of(crowd[i]);
    CHECK_OK(ingot_each(QUERY({relation, INGOT_READ}), count_views, &views));
    CHECK(views == 1 && ingot_get(world, crowd[0], A) == row && ingot_components_of(world, crowd[0], NULL, 0) == 2);
}

static void prefabs_inactive_entities_and_the_target_itself_can_be_sources(void) {
    register_relations();
    ingot_entity target = spawn(NULL, 0);
    ingot_entity prefab = SPAWN({FOLLOWS, 0, TO(target)}, {INGOT_TAG_PREFAB, 0, NULL});
    ingot_entity inactive = SPAWN({FOLLOWS, 0, TO(target)}, {INGOT_TAG_INACTIVE, 0, NULL});
    apply(ONLY(target), ADD, FOLLOWS, TO(target));
    CHECK_OK(ingot_add(world, INGOT_GLOBALS, FOLLOWS, TO(target)));
    perhaps_restore();
    CHECK(has_sources(target, FOLLOWS, ENTITIES(prefab, inactive, target, INGOT_GLOBALS)));
    apply(ONLY(target), DESTROY, 0, NULL);
    CHECK(!ingot_target(world, prefab, FOLLOWS) && !ingot_target(world, inactive, FOLLOWS));
    CHECK(ingot_has(world, INGOT_GLOBALS, FOLLOWS) && !ingot_target(world, INGOT_GLOBALS, FOLLOWS));
    apply(ONLY(prefab), SET, FOLLOWS, TO(INGOT_GLOBALS));
    CHECK(has_sources(INGOT_GLOBALS, FOLLOWS, &prefab, 1));
}

static ingot_status reorder(ingot_entity source, ingot_entity before) {
    if (path < RECORDED) return ingot_reorder(world, source, relation, before);
    CHECK_OK(ingot_cmd_reorder(buffer, source, relation, before));
    return play() == 0 ? INGOT_OK : INGOT_INVALID_ARGUMENT;
}

FOR_EACH_RELATION(a_source_can_be_put_anywhere_among_the_others) {
    ingot_entity target = spawn(NULL, 0), a = source_of(target), b = source_of(target), c = source_of(target);
    const ingot_entity steps[][5] = {
        {c, a, c, a, b}, {c, 0, a, b, c}, {a, c, b, a, c}, {a, c, b, a, c},
        {c, 0, b, a, c}, {a, 0, b, c, a}, {c, b, c, b, a},
    };
    perhaps_restore();
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        CHECK_OK(reorder(steps[i][0], steps[i][1]));
        CHECK(has_sources(target, relation, steps[i] + 2, 3));
    }
}

FOR_EACH_RELATION(the_order_is_part_of_checksums_and_snapshots) {
    ingot_entity target = spawn(NULL, 0), a = source_of(target), b = source_of(target), c = source_of(target);
    uint64_t first = checksum();
    ingot_snapshot *before = capture();
    CHECK_OK(ingot_reorder(world, c, relation, b));
    uint64_t second = checksum();
    ingot_snapshot *after = capture();
    CHECK_OK(ingot_reorder(world, c, relation, 0));
    CHECK(second != first && checksum() == first);
    CHECK_OK(ingot_snapshot_restore(after));
    CHECK(has_sources(target, relation, ENTITIES(a, c, b)) && checksum() == second);
    CHECK_OK(ingot_destroy(world, target));
    CHECK_OK(ingot_snapshot_restore(before));
    CHECK(has_sources(target, relation, ENTITIES(a, b, c)) && checksum() == first);
}

static void count_new_orders(void *counter, const ingot_change *c) {
    if (c->kind == INGOT_CHANGE_REORDERED) count_call(counter);
}

/* It tries every order of four sources, with every set of them replaced by new entities in the same slots. */
FOR_EACH_RELATION(a_new_order_is_told_exactly_also_where_siblings_slots_are_used_again) {
    ingot_entity target = spawn(NULL, 0);
    CROWD(4, {relation, 0, TO(target)});
    ingot_snapshot *snapshot = capture();
    for (unsigned order = 0; order < 256; order++) {
        const unsigned places[4] = {order & 3, order >> 2 & 3, order >> 4 & 3, order >> 6};
        if ((1 << places[0] | 1 << places[1] | 1 << places[2] | 1 << places[3]) != 15) continue;
        for (unsigned replaced_set = 0; replaced_set < 16; replaced_set++) {
            size_t told = 0, expected = 0;
            unsigned last_kept = 0;
            for (size_t i = 0; i < 4; i++) {
                if (replaced_set >> places[i] & 1) {
                    CHECK_OK(ingot_destroy(world, crowd[places[i]]));
                    CHECK((uint32_t)source_of(target) == (uint32_t)crowd[places[i]]);
                } else {
                    CHECK_OK(ingot_reorder(world, crowd[places[i]], relation, 0));
                    expected |= places[i] < last_kept;
                    last_kept = places[i];
                }
            }
            CHECK_OK(ingot_snapshot_changes(snapshot, NULL, 0, count_new_orders, &told));
            CHECK(told == expected);
            CHECK_OK(ingot_snapshot_restore(snapshot));
        }
    }
}

static void record_a_pair(void *user, const ingot_view *view) {
    (void)user;
    ingot_commands *commands = view->commands ? view->commands : buffer;
    for (uint32_t row = 0; row < view->count; row++) {
        ingot_entity target, first;
        CHECK_OK(ingot_cmd_spawn(commands, NULL, 0, &target));
        CHECK_OK(ingot_cmd_add(commands, view->entities[row], relation, TO(target)));
        CHECK_OK(ingot_cmd_spawn(commands, VALUES({relation, 0, TO(target)}), &first));
        CHECK_OK(ingot_cmd_reorder(commands, first, relation, view->entities[row]));
        CHECK_OK(ingot_cmd_reorder(commands, view->entities[row], relation, first));
    }
}

FOR_EACH_RELATION(a_placeholder_serves_as_target_source_and_sibling) {
    CROWD(COUNT, {B, 0, NULL});
    record_and_play(QUERY({A, 0}), record_a_pair, NULL);
    for (size_t i = 0; i < COUNT; i++) {
        ingot_entity target = ingot_target(world, crowd[i], relation),
                     second = ingot_next_source(world, crowd[i], relation);
        CHECK(second && has_sources(target, relation, ENTITIES(crowd[i], second)));
    }
}

static size_t replaced, cleared;

static void hear_of_clearing(void *target, const ingot_event *event) {
    for (size_t i = 0; i < event->count; i++) {
        bond value = ((const bond *)event->values)[i];
        bool before = event->kind == INGOT_ON_REPLACE;
        CHECK(value.target == (before ? *(ingot_entity *)target : 0) && value.strength == 5);
        CHECK(ingot_is_alive(world, *(ingot_entity *)target) == before);
        ++*(before ? &replaced : &cleared);
    }
}

static void a_targets_death_clears_its_sources_targets_as_a_set(void) {
    register_relations();
    ingot_entity target = SPAWN({B, 0, NULL});
    CROWD(COUNT, {FOLLOWS, 0, &(bond){target, 5}});
    perhaps_restore();
    ingot_snapshot *snapshot = capture();
    ingot_query *changed = QUERY({FOLLOWS, INGOT_READ | INGOT_CHANGED});
    CHECK(visit(changed) == COUNT && visit(changed) == 0);
    replaced = cleared = 0;
    listen_to(INGOT_ON_REPLACE, FOLLOWS, hear_of_clearing, &target);
    listen_to(INGOT_ON_SET, FOLLOWS, hear_of_clearing, &target);
    apply(QUERY({B, 0}), DESTROY, 0, NULL);
    CHECK(replaced == COUNT && cleared == COUNT && visit(changed) == COUNT);
    for (size_t i = 0; i < COUNT; i++) {
        const bond *value = ingot_get(world, crowd[i], FOLLOWS);
        CHECK(value->target == 0 && value->strength == 5 && !ingot_next_source(world, crowd[i], FOLLOWS));
    }
    CHECK_OK(ingot_snapshot_restore(snapshot));
    CHECK(has_sources(target, FOLLOWS, crowd, COUNT));
}

static void keep_checksum(void *sum, const ingot_event *event) {
    (void)event;
    uint64_t now = checksum();
    CHECK(*(uint64_t *)sum == 0 || *(uint64_t *)sum == now);
    *(uint64_t *)sum = now;
}

static void a_listener_that_hears_of_a_cleared_target_gets_the_final_checksum(void) {
    uint64_t sum = 0;
    register_relations();
    ingot_entity target = spawn(NULL, 0);
    CROWD(3, {FOLLOWS, 0, TO(target)});
    /* The sources stay linked, as targets. */
    for (size_t i = 0; i < 3; i++) SPAWN({FOLLOWS, 0, TO(crowd[i])});
    listen_to(INGOT_ON_SET, FOLLOWS, keep_checksum, &sum);
    CHECK_OK(ingot_destroy(world, target));
    CHECK(sum == checksum());
}

static void a_dead_target_that_is_given_is_stored_as_0(void) {
    register_relations();
    ingot_entity dead = dead_entity(), heir = spawn(NULL, 0);
    SPAWN({A, 0, NULL});
    SPAWN({A, 0, NULL}, {FOLLOWS, 0, TO(heir)});
    apply(QUERY({A, 0}), ADD, FOLLOWS, &(bond){dead, 5});
    create(0, 2, VALUES({A, 0, NULL}, {FOLLOWS, 0, &(bond){dead, 5}}));
    CHECK(visit(QUERY({FOLLOWS, 0})) == 4 && has_sources(heir, FOLLOWS, NULL, 0));
    for (size_t i = 0; i < seen.count; i++)
        CHECK(memcmp(ingot_get(world, seen.at[i], FOLLOWS), &(bond){0, 5}, sizeof(bond)) == 0);
}

static void a_dead_target_is_stored_as_0_also_if_the_same_spawn_gives_out_its_handle(void) {
    register_relations();
    ingot_entity alive = spawn(NULL, 0);
    ingot_snapshot *snapshot = capture();
    CROWD(3, {B, 0, NULL});
    const bond one = {crowd[0], 5}, each[3] = {{crowd[2], 5}, {crowd[1], 5}, {alive, 5}};
    CHECK_OK(ingot_snapshot_restore(snapshot));
    ingot_component preset =
        COMPONENT(.name = "Preset", .size = sizeof(bond), .default_value = &one, .storage = INGOT_STORAGE_RELATION);
    const ingot_value values[] = {{FOLLOWS, 0, &one}, {FOLLOWS, INGOT_PER_ENTITY, each}, {preset, 0, NULL}};
    for (size_t i = 0; i < 2 * COUNT_OF(values); i++) {
        const ingot_value *value = &values[i / 2];
        ingot_entity made[3];
        size_t count = i % 2 ? 3 : 1;
        if (count == 1 && value->flags) continue;
        CHECK_OK(count == 1 ? ingot_spawn(world, value, 1, made) : ingot_spawn_many(world, value, 1, count, made));
        for (size_t n = 0; n < count; n++) {
            const bond expected = {value->flags && n == 2 ? alive : 0, 5};
            CHECK(made[n] == crowd[n] && has_sources(made[n], value->component, NULL, 0));
            CHECK(ingot_target(world, made[n], value->component) == expected.target);
            CHECK(memcmp(ingot_get(world, made[n], value->component), &expected, sizeof expected) == 0);
        }
        CHECK_OK(ingot_world_validate(world));
        CHECK_OK(ingot_snapshot_restore(snapshot));
    }
}

FOR_EACH_RELATION(a_slot_that_is_used_again_has_no_target_and_no_sources) {
    ingot_entity top = spawn(NULL, 0), middle = source_of(top), sibling = source_of(top);
    source_of(middle);
    perhaps_restore();
    apply(ONLY(middle), DESTROY, 0, NULL);
    CROWD(2, {B, 0, NULL});
    for (size_t i = 0; i < 2; i++) {
        CHECK(has_sources(crowd[i], relation, NULL, 0) && !ingot_has(world, crowd[i], relation));
        CHECK(!ingot_target(world, crowd[i], relation) && !ingot_next_source(world, crowd[i], relation));
    }
    CHECK(has_sources(top, relation, &sibling, 1));

    /* The dead handle does not read its heir's links. */
    CHECK_OK(ingot_add(world, crowd[0], relation, TO(top)));
    source_of(crowd[0]), source_of(top);
    CHECK(!ingot_target(world, middle, relation) && !ingot_first_source(world, middle, relation));
    CHECK(!ingot_next_source(world, middle, relation) && !ingot_next_descendant(world, middle, middle));
}

static void walk_in_a_job(void *target, const ingot_view *view) {
    ingot_entity root = *(ingot_entity *)target;
    for (uint32_t row = 0; row < view->count; row++) {
        int32_t place = ((const int32_t *)view->columns[0])[row];
        ingot_entity next = place + 1 < COUNT ? crowd[place + 1] : 0;
        CHECK(ingot_target(world, view->entities[row], relation) == root &&
              ingot_first_source(world, root, relation) == crowd[0]);
        CHECK(ingot_next_source(world, view->entities[row], relation) == next);
        CHECK(relation != INGOT_PARENT || ingot_next_descendant(world, root, view->entities[row]) == next);
    }
}

FOR_EACH_RELATION(walks_are_never_refused_and_a_job_may_make_them) {
    ingot_entity target = spawn(NULL, 0);
    CROWD(COUNT, {relation, 0, TO(target)});
    CHECK_OK(ingot_each_async(
        JOB(.query = QUERY({A, INGOT_WRITE}), .fn = walk_in_a_job, .user = &target, .grain = CHUNK), NULL));
    CHECK(ingot_target(world, crowd[0], relation) == target);
    const ingot_component others[] = {0, B, 9999};
    for (size_t i = 0; i < COUNT_OF(others); i++) {
        CHECK(!ingot_target(world, crowd[0], others[i]) && !ingot_first_source(world, target, others[i]));
        CHECK(!ingot_next_source(world, crowd[0], others[i]));
    }
    CHECK(!ingot_target(world, 0, relation) && !ingot_first_source(world, 0, relation) &&
          !ingot_next_descendant(world, 0, 0));
    CHECK(!ingot_target(NULL, crowd[0], relation) && !ingot_first_source(NULL, target, relation));
    CHECK(!ingot_next_source(NULL, crowd[0], relation) && !ingot_next_descendant(NULL, target, target));
    CHECK_OK(ingot_sync(world));
}

int main(int argc, char **argv) {
    RUN_ON_EVERY_PATH_AND_RESTORED(a_new_source_comes_last_and_one_set_to_the_same_target_keeps_its_place);
    RUN_ON_EVERY_PATH(another_target_is_a_write_that_filters_see_and_a_restore_undoes);
    RUN_ON_EVERY_PATH_AND_RESTORED(a_change_by_query_adds_sources_in_the_order_of_iteration);
    RUN_ON_EVERY_PATH(new_entities_become_sources_in_the_order_in_which_they_are_made);
    RUN(a_batch_takes_a_target_for_each_entity);
    RUN(an_edit_removes_the_ids_that_it_was_given_also_from_the_row_that_moves);
    RUN(different_targets_split_no_chunk_and_a_target_does_not_move);
    RUN_ON_EVERY_PATH_AND_RESTORED(prefabs_inactive_entities_and_the_target_itself_can_be_sources);
    RUN_ON_EVERY_PATH_AND_RESTORED(a_source_can_be_put_anywhere_among_the_others);
    RUN(the_order_is_part_of_checksums_and_snapshots);
    RUN(a_new_order_is_told_exactly_also_where_siblings_slots_are_used_again);
    RUN_ON_EVERY_PATH(a_placeholder_serves_as_target_source_and_sibling);
    RUN_ON_EVERY_PATH_AND_RESTORED(a_targets_death_clears_its_sources_targets_as_a_set);
    RUN(a_listener_that_hears_of_a_cleared_target_gets_the_final_checksum);
    RUN_ON_EVERY_PATH(a_dead_target_that_is_given_is_stored_as_0);
    RUN(a_dead_target_is_stored_as_0_also_if_the_same_spawn_gives_out_its_handle);
    RUN_ON_EVERY_PATH_AND_RESTORED(a_slot_that_is_used_again_has_no_target_and_no_sources);
    RUN_ON_EVERY_POOL(walks_are_never_refused_and_a_job_may_make_them);
    return 0;
}
