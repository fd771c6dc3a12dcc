/* What relations and the hierarchy refuse. Each refusal names the entities, and changes nothing. */
#include "support/described.h"
#include "support/relations.h"

/* On this path the change fails for the one match, or as a whole: by a status, or as a command that is skipped. */
static void check_refused_change(ingot_query *query, change c, ingot_status status, const char *cause) {
    uint64_t print = fingerprint();
    CHECK_STATUS(try_apply(query, c.verb, c.component, c.value), path < RECORDED ? status : INGOT_OK);
    CHECK(commands_skipped == (path >= RECORDED) && fingerprint() == print);
    CHECK_HEARD(status, cause);
}

static void a_cycle_is_refused(void) {
    ingot_entity a = node("A", 0), b = node("B", a), c = node("C", b);
    perhaps_restore();
    check_refused_change(ONLY(a), (change){ADD, INGOT_PARENT, &c}, INGOT_CYCLE, "\"A\"");
    CHECK_MENTIONS("\"C\"");
    check_refused_change(ONLY(a), (change){ADD, INGOT_PARENT, &a}, INGOT_CYCLE, "\"A\"");
    check_refused_change(ONLY(b), (change){SET, INGOT_PARENT, &c}, INGOT_CYCLE, "\"B\"");
    check_refused_change(ONLY(c), (change){SET, INGOT_PARENT, &c}, INGOT_CYCLE, "\"C\"");
    CHECK_TREE(a, "A(B(C))");
    CHECK(strcmp(ingot_status_name(INGOT_CYCLE), "INGOT_CYCLE") == 0);
}

static void a_cycle_that_only_two_commands_make_skips_the_second(void) {
    ingot_entity a = node("A", 0), b = node("B", 0);
    CHECK_OK(ingot_cmd_add(buffer, b, INGOT_PARENT, &a));
    CHECK_OK(ingot_cmd_edit(buffer, a, VALUES({INGOT_PARENT, 0, &b}, {OWNED, 0, NULL}), NULL, 0));
    CHECK_OK(ingot_cmd_add(buffer, a, TAG, NULL));
    CHECK(play() == 1 && ingot_has(world, a, TAG) && !ingot_has(world, a, OWNED));
    CHECK_HEARD(INGOT_CYCLE, "\"B\"");
    CHECK_TREE(a, "A(B)");
}

static void a_bulk_call_with_one_bad_entity_changes_none(void) {
    size_t events = 0;
    ingot_entity top = node("Top", 0);
    CROWD(3 * CHUNK, {INGOT_PARENT, 0, &top}, {B, 0, NULL});
    ingot_entity below = node("Below", crowd[2 * CHUNK]), prefab = SPAWN({INGOT_TAG_PREFAB, 0, NULL});
    CHECK_OK(ingot_add(world, crowd[0], INGOT_TAG_PREFAB, NULL));
    ingot_query *many = QUERY_WITH_HIDDEN({B, 0});
    listen_to(INGOT_ON_REPLACE, INGOT_PARENT, count_events, &events);
    uint64_t print = fingerprint();
    REFUSED(ingot_bulk_add(many, INGOT_PARENT, &below), INGOT_CYCLE, "\"Below\"");
    REFUSED(ingot_bulk_set(many, INGOT_PARENT, &below), INGOT_CYCLE, "\"Below\"");
    REFUSED(ingot_bulk_set(many, INGOT_PARENT, &prefab), INGOT_INVALID_ARGUMENT, "prefab");
    REFUSED(ingot_bulk_add(many, INGOT_TAG_PREFAB, NULL), INGOT_INVALID_ARGUMENT, "prefab");
    CHECK(fingerprint() == print && events == 0);
}

static void no_entity_gets_more_than_4096_ancestors(void) {
    static ingot_entity chain[4097];
    spawn_chain(chain, COUNT_OF(chain));
    ingot_entity deepest = chain[4096], top = node("Top", 0), pair = node("Pair", 0), out = 0;
    node("Half", pair);
    CHECK_OK(ingot_add(world, deepest, INGOT_NAME, NAME("Deepest")));
    uint64_t print = fingerprint();
    REFUSED(ingot_spawn(world, VALUES({INGOT_PARENT, 0, &deepest}), &out), INGOT_LIMIT, "4,096");
    CHECK_MENTIONS("\"Deepest\"");
    REFUSED(ingot_spawn_many(world, VALUES({INGOT_PARENT, INGOT_PER_ENTITY, chain + 4095}), 2, NULL), INGOT_LIMIT,
            "4,096");
    REFUSED(ingot_instantiate(world, pair, VALUES({INGOT_PARENT, 0, &chain[4095]}), 1, &out), INGOT_LIMIT, "4,096");
    CHECK_OK(ingot_cmd_spawn(buffer, VALUES({INGOT_PARENT, 0, &deepest}), NULL));
    CHECK(play() == 1 && fingerprint() == print && out == 0);
    CHECK_HEARD(INGOT_LIMIT, "4,096");
    for (path = AT_ONCE; path < PATH_KINDS; path = (path_kind)(path + 1)) {
        check_refused_change(ONLY(pair), (change){ADD, INGOT_PARENT, &chain[4095]}, INGOT_LIMIT, "\"Pair\"");
        check_refused_change(ONLY(chain[0]), (change){ADD, INGOT_PARENT, &top}, INGOT_LIMIT, "\"Top\"");
    }
    CHECK_OK(ingot_add(world, pair, INGOT_PARENT, &chain[4094]));
    CHECK_OK(ingot_add(world, top, INGOT_PARENT, &chain[4095]));
}

FOR_EACH_CASCADE(a_target_that_is_0_or_dead_is_refused) {
    ingot_entity source = source_of(spawn(NULL, 0)), orphan = node("Orphan", 0), targets[] = {0, dead_entity()};
    ingot_query *all = QUERY({A, 0});
    spawn(NULL, 0);
    uint64_t print = fingerprint();
    for (size_t i = 0; i < COUNT_OF(targets); i++) {
        const bond *value = TO(targets[i]);
        REFUSED(ingot_add(world, orphan, relation, value), INGOT_NO_ENTITY, "\"Orphan\"");
        REFUSED(ingot_set(world, source, relation, value), INGOT_NO_ENTITY, "target");
        REFUSED(ingot_edit(world, orphan, VALUES({relation, 0, value}), IDS(A)), INGOT_NO_ENTITY, "target");
        REFUSED(ingot_spawn(world, VALUES({relation, 0, value}), NULL), INGOT_NO_ENTITY, "target");
        REFUSED(ingot_instantiate(world, orphan, VALUES({relation, 0, value}), 2, NULL), INGOT_NO_ENTITY, "target");
        REFUSED(ingot_bulk_add(all, relation, value), INGOT_NO_ENTITY, "target");
        REFUSED(ingot_bulk_set(all, relation, value), INGOT_NO_ENTITY, "target");
    }
    REFUSED(ingot_add(world, orphan, relation, NULL), INGOT_NO_ENTITY, "target");
    REFUSED(ingot_set(world, source, relation, NULL), INGOT_NO_ENTITY, "target");
    CHECK(fingerprint() == print);
}

static void record_under(void *target, const ingot_view *view) {
    ingot_commands *commands = view->commands ? view->commands : buffer;
    const ingot_value under = {relation, 0, TO(*(ingot_entity *)target)};
    ingot_entity born;
    CHECK_OK(ingot_cmd_destroy(commands, *(ingot_entity *)target));
    CHECK_OK(ingot_cmd_spawn(commands, NULL, 0, NULL));
    CHECK_OK(ingot_cmd_add(commands, view->entities[0], relation, under.data));
    CHECK_OK(ingot_cmd_spawn(commands, VALUES(under, {OWNED, 0, NULL}), &born));
    CHECK_OK(ingot_cmd_spawn(commands, VALUES({relation, 0, TO(born)}), NULL));
    CHECK_OK(ingot_cmd_instantiate(commands, view->entities[0], &under, 1, NULL));
}

FOR_EACH_CASCADE(commands_under_a_target_that_died_first_are_skipped) {
    ingot_entity target = spawn(NULL, 0);
    SPAWN({A, 0, NULL});
    perhaps_restore();
    record_and_play(QUERY({A, 0}), record_under, &target);
    CHECK(commands_skipped == 4 && ingot_entity_count(world) == 2 && count_of(QUERY({relation, 0})) == 0 &&
          ledger.live == 0);
}

FOR_EACH_CASCADE(the_singletons_entity_is_neither_source_nor_target) {
    ingot_entity entity = node("Tank", 0);
    REFUSED_WHOLE(ingot_add(world, INGOT_GLOBALS, relation, TO(entity)), INGOT_INVALID_ARGUMENT, "INGOT_GLOBALS");
    REFUSED_WHOLE(ingot_add(world, entity, relation, TO(INGOT_GLOBALS)), INGOT_INVALID_ARGUMENT, "INGOT_GLOBALS");
    REFUSED_WHOLE(ingot_spawn(world, VALUES({relation, 0, TO(INGOT_GLOBALS)}), NULL), INGOT_INVALID_ARGUMENT,
                  "INGOT_GLOBALS");
    REFUSED_WHOLE(ingot_bulk_add(QUERY({A, 0}), relation, TO(INGOT_GLOBALS)), INGOT_INVALID_ARGUMENT, "INGOT_GLOBALS");
    REFUSED(ingot_cmd_add(buffer, INGOT_GLOBALS, relation, TO(entity)), INGOT_INVALID_ARGUMENT, "INGOT_GLOBALS");
    REFUSED(ingot_cmd_add(buffer, entity, relation, TO(INGOT_GLOBALS)), INGOT_INVALID_ARGUMENT, "INGOT_GLOBALS");
}

static void a_prefab_gets_no_live_child(void) {
    ingot_entity prefab = SPAWN({INGOT_TAG_PREFAB, 0, NULL}, {INGOT_NAME, 0, NAME("Plan")}),
                 part = node("Part", prefab);
    ingot_entity live = node("Live", 0), child = node("Child", live);
    perhaps_restore();
    check_refused_change(ONLY(live), (change){ADD, INGOT_PARENT, &prefab}, INGOT_INVALID_ARGUMENT, "\"Live\"");
    CHECK_MENTIONS("\"Plan\"");
    CHECK_MENTIONS("prefab");
    check_refused_change(ONLY(child), (change){SET, INGOT_PARENT, &part}, INGOT_INVALID_ARGUMENT, "\"Child\"");
    check_refused_change(ONLY(child), (change){SET, INGOT_PARENT, &prefab}, INGOT_INVALID_ARGUMENT, "\"Child\"");
    check_refused_change(ONLY(part), (change){REMOVE, INGOT_TAG_PREFAB, NULL}, INGOT_INVALID_ARGUMENT, "\"Part\"");
    check_refused_change(ONLY(live), (change){ADD, INGOT_TAG_PREFAB, NULL}, INGOT_INVALID_ARGUMENT, "\"Child\"");
}

static void one_edit_is_judged_by_where_it_ends(void) {
    ingot_entity prefab = SPAWN({INGOT_TAG_PREFAB, 0, NULL}), entity = node("Tank", 0);
    CHECK_OK(ingot_edit(world, entity, VALUES({INGOT_PARENT, 0, &prefab}, {INGOT_TAG_PREFAB, 0, NULL}), NULL, 0));
    CHECK_OK(ingot_edit(world, entity, NULL, 0, IDS(INGOT_TAG_PREFAB, INGOT_PARENT)));
    node("Turret", entity);
    REFUSED_WHOLE(ingot_edit(world, entity, VALUES({INGOT_PARENT, 0, &prefab}, {INGOT_TAG_PREFAB, 0, NULL}), NULL, 0),
                  INGOT_INVALID_ARGUMENT, "\"Turret\"");
}

FOR_EACH_RELATION(a_source_is_put_only_before_another_of_its_target) {
    ingot_entity target = spawn(NULL, 0), source = source_of(target), stranger = source_of(spawn(NULL, 0));
    ingot_entity dead = dead_entity();
    CHECK_OK(ingot_add(world, source, INGOT_NAME, NAME("Source")));
    CHECK_OK(ingot_add(world, stranger, INGOT_NAME, NAME("Stranger")));
    uint64_t print = fingerprint();
    REFUSED(ingot_reorder(world, source, relation, stranger), INGOT_INVALID_ARGUMENT, "\"Source\"");
    CHECK_MENTIONS("\"Stranger\"");
    REFUSED(ingot_reorder(world, source, relation, target), INGOT_INVALID_ARGUMENT, "\"Source\"");
    REFUSED(ingot_reorder(world, source, relation, dead), INGOT_NO_ENTITY, "destroyed");
    REFUSED(ingot_reorder(world, dead, relation, 0), INGOT_NO_ENTITY, "destroyed");
    REFUSED(ingot_reorder(world, target, relation, 0), INGOT_NO_COMPONENT, "lacks");
    REFUSED(ingot_reorder(world, source, A, 0), INGOT_INVALID_ARGUMENT, "Alpha");
    REFUSED(ingot_cmd_reorder(buffer, source, A, 0), INGOT_INVALID_ARGUMENT, "Alpha");
    CHECK_STATUS(ingot_reorder(NULL, source, relation, 0), INGOT_INVALID_ARGUMENT);
    CHECK_STATUS(ingot_cmd_reorder(NULL, source, relation, 0), INGOT_INVALID_ARGUMENT);
    CHECK_OK(ingot_cmd_reorder(buffer, source, relation, stranger));
    CHECK_OK(ingot_cmd_reorder(buffer, source, relation, dead));
    CHECK_OK(ingot_cmd_reorder(buffer, dead, relation, 0));
    CHECK(play() == 3 && fingerprint() == print);
    CHECK_HEARD(INGOT_INVALID_ARGUMENT, "\"Stranger\"");
}

FOR_EACH_RELATION(a_relation_is_written_only_by_a_structural_call) {
    const char *name = relation == FOLLOWS ? "Follows" : relation == SERVES ? "Serves" : "ingot.parent";
    ingot_entity target = spawn(NULL, 0), source = source_of(target);
    ingot_query *query = NULL, *sources = QUERY({relation, INGOT_READ});
    ingot_iter iter;
    DENIED(ingot_get_mut(world, source, relation), INGOT_INVALID_ARGUMENT, name);
    REFUSED(ingot_cmd_patch(buffer, source, relation, 0, sizeof target, &target), INGOT_INVALID_ARGUMENT, name);
    for (uint32_t lookup = 0; lookup <= INGOT_LOOKUP; lookup += INGOT_LOOKUP) {
        const ingot_query_desc *writing = INGOT_DESC(ingot_query_desc, 0, TERMS({relation, INGOT_WRITE | lookup}));
        REFUSED(ingot_query_new(world, writing, &query), INGOT_INVALID_ARGUMENT, name);
    }
    CHECK_OK(ingot_iter_begin(&iter, sources));
    REFUSED(ingot_set(world, source, relation, TO(target)), INGOT_BUSY, "command");
    REFUSED(ingot_bulk_set(sources, relation, TO(target)), INGOT_BUSY, "command");
    REFUSED(ingot_reorder(world, source, relation, 0), INGOT_BUSY, "command");
    ingot_iter_end(&iter);
}

int main(int argc, char **argv) {
    RUN_ON_EVERY_PATH_AND_RESTORED(a_cycle_is_refused);
    RUN(a_cycle_that_only_two_commands_make_skips_the_second);
    RUN(a_bulk_call_with_one_bad_entity_changes_none);
    RUN(no_entity_gets_more_than_4096_ancestors);
    RUN(a_target_that_is_0_or_dead_is_refused);
    RUN_ON_EVERY_PATH_AND_RESTORED(commands_under_a_target_that_died_first_are_skipped);
    RUN(the_singletons_entity_is_neither_source_nor_target);
    RUN_ON_EVERY_PATH_AND_RESTORED(a_prefab_gets_no_live_child);
    RUN(one_edit_is_judged_by_where_it_ends);
    RUN(a_source_is_put_only_before_another_of_its_target);
    RUN(a_relation_is_written_only_by_a_structural_call);
    return 0;
}
