/* Systems and groups: their order, sync points, changes to the schedule, and fusion. */
#include "support/fixture.h"

#include <math.h>

static char trace[256];

static void note(void *letter, ingot_world *given, float dt) {
    (void)given, (void)dt;
    CHECK(strlen(trace) + 1 < sizeof trace);
    strcat(trace, letter);
}

/* A system that writes its name to `trace`. */
#define NOTE(letter, ...) ADD_SYSTEM(.name = letter, .run = note, .user = letter, __VA_ARGS__)

static bool frame_runs(const char *expected) {
    trace[0] = 0;
    CHECK_OK(ingot_update(world, 0));
    if (strcmp(trace, expected) != 0) fprintf(stderr, "the frame ran \"%s\"\n", trace);
    return strcmp(trace, expected) == 0;
}

static void groups_run_in_order_and_nest(void) {
    CHECK(frame_runs(""));
    NOTE("z", .group = INGOT_POST_UPDATE);
    NOTE("b", .group = 0);
    ingot_system outer = ADD_SYSTEM(.name = "outer"), inner = ADD_SYSTEM(.name = "inner", .group = outer);
    NOTE("e", .group = INGOT_UPDATE);
    NOTE("d", .group = outer);
    NOTE("c", .group = inner);
    NOTE("a", .group = INGOT_PRE_UPDATE);
    CHECK(frame_runs("abcdez"));
}

static void after_and_before_change_the_order_only_as_far_as_they_ask(void) {
    NOTE("a", .after = NAMES("b"));
    NOTE("b", .before = NAMES("?absent"));
    NOTE("c", .after = NAMES("a", "?d"));
    CHECK(frame_runs("bac"));
    NOTE("d", .after = NAMES("a"));
    NOTE("e", .group = 0);
    NOTE("f", .group = 0);
    NOTE("g", .after = NAMES("e"), .before = NAMES("f"));
    CHECK(frame_runs("badcegf"));
}

static void names_are_copied(void) {
    char name[] = "a", other[] = "b";
    const char *after[] = {other, NULL};
    ADD_SYSTEM(.name = name, .run = note, .user = "a", .after = after);
    name[0] = other[0] = 'x';
    after[0] = NULL;
    NOTE("b", .group = 0);
    NOTE("c", .before = NAMES("a"));
    CHECK(frame_runs("bca"));
}

static void a_cycle_is_listed_and_no_system_of_that_frame_runs(void) {
    NOTE("first", .group = INGOT_PRE_UPDATE);
    NOTE("aside", .after = NAMES("rock"));
    NOTE("rock", .after = NAMES("paper"));
    NOTE("paper", .after = NAMES("scissors"));
    ingot_system closer = NOTE("scissors", .after = NAMES("rock"));
    trace[0] = 0;
    for (int attempt = 0; attempt < 2; attempt++) REFUSED(ingot_update(world, 0), INGOT_BAD_ORDER, "rock");
    CHECK_MENTIONS("paper");
    CHECK_MENTIONS("scissors");
    CHECK(!strstr(heard.message, "aside"));
    REFUSED(ingot_system_run(world, INGOT_UPDATE, 0), INGOT_BAD_ORDER, "rock");
    CHECK(trace[0] == 0);
    CHECK_OK(ingot_system_remove(world, closer));
    NOTE("scissors", .group = 0);
    CHECK(frame_runs("firstscissorspaperrockaside"));
}

static void an_unknown_name_is_given_and_no_system_of_that_frame_runs(void) {
    NOTE("a", .group = INGOT_PRE_UPDATE);
    NOTE("render", .group = INGOT_POST_UPDATE, .before = NAMES("present"));
    trace[0] = 0;
    REFUSED(ingot_update(world, 0), INGOT_BAD_ORDER, "present");
    CHECK_MENTIONS("render");
    ingot_system cousin = NOTE("present", .group = INGOT_UPDATE);
    REFUSED(ingot_update(world, 0), INGOT_BAD_ORDER, "present");
    CHECK(trace[0] == 0);
    CHECK_OK(ingot_system_run(world, INGOT_PRE_UPDATE, 0));
    CHECK_OK(ingot_system_remove(world, cousin));
    NOTE("present", .group = INGOT_POST_UPDATE);
    CHECK(frame_runs("arenderpresent"));
}

static void a_bad_descriptor_is_refused_and_its_user_is_not_freed(void) {
    size_t freed = 0;
    ingot_query *query = QUERY({A, 0});
    ingot_system leaf = NOTE("taken", .group = INGOT_POST_UPDATE), out = 999;
    const struct {
        ingot_system_desc *desc;
        const char *cause;
    } bad[] = {
        {SYSTEM(.name = "taken"), "taken"},
        {SYSTEM(.name = "ingot.mine"), "ingot.mine"},
        {SYSTEM(.name = "x", .query = query, .fn = ignore_view, .run = note), "run"},
        {SYSTEM(.name = "x", .fn = ignore_view), "query"},
        {SYSTEM(.name = "x", .query = query), "fn"},
        {SYSTEM(.name = "x", .group = leaf), "group"},
        {SYSTEM(.name = "x", .group = 9999), "unknown"},
        {SYSTEM(.name = "x", .query = query, .fn = ignore_view, .flags = INGOT_MASKED), "flag"},
    };
    for (size_t i = 0; i < COUNT_OF(bad); i++) {
        bad[i].desc->user = &freed;
        bad[i].desc->free_user = count_call;
        REFUSED(ingot_system_add(world, bad[i].desc, &out), INGOT_INVALID_ARGUMENT, bad[i].cause);
    }
    CHECK(frame_runs("taken"));
    close_world();
    CHECK(freed == 0 && out == 999);
}

static void a_dt_that_is_not_finite_is_refused(void) {
    const float bad[] = {NAN, INFINITY, -INFINITY};
    ingot_system system = NOTE("a", .group = 0);
    trace[0] = 0;
    for (size_t i = 0; i < COUNT_OF(bad); i++) {
        REFUSED(ingot_update(world, bad[i]), INGOT_INVALID_ARGUMENT, "dt");
        REFUSED(ingot_system_run(world, system, bad[i]), INGOT_INVALID_ARGUMENT, "dt");
    }
    CHECK(trace[0] == 0);
}

static void a_disabled_system_or_group_runs_only_on_request(void) {
    ingot_system group = ADD_SYSTEM(.name = "group"), a = NOTE("a", .group = group);
    NOTE("b", .group = group);
    NOTE("c", .after = NAMES("group"));
    CHECK_OK(ingot_system_enable(world, a, false));
    CHECK(frame_runs("bc"));
    CHECK_OK(ingot_system_enable(world, group, false));
    CHECK(frame_runs("c"));
    CHECK_OK(ingot_system_run(world, group, 0));
    CHECK_OK(ingot_system_run(world, a, 0));
    CHECK(strcmp(trace, "cba") == 0);
    CHECK_OK(ingot_system_enable(world, a, true));
    CHECK_OK(ingot_system_enable(world, group, true));
    CHECK(frame_runs("abc"));
}

static void a_removed_system_frees_its_user_once_and_its_id_is_refused(void) {
    size_t freed = 0;
    ingot_system system =
        ADD_SYSTEM(.name = "a", .query = QUERY({A, 0}), .fn = ignore_view, .user = &freed, .free_user = count_call);
    CHECK(frame_runs(""));
    CHECK_OK(ingot_system_remove(world, system));
    CHECK(freed == 1);
    NOTE("a", .group = 0);
    REFUSED(ingot_system_remove(world, system), INGOT_INVALID_ARGUMENT, "system");
    REFUSED(ingot_system_enable(world, system, true), INGOT_INVALID_ARGUMENT, "system");
    REFUSED(ingot_system_run(world, system, 0), INGOT_INVALID_ARGUMENT, "system");
    CHECK(frame_runs("a"));
    close_world();
    CHECK(freed == 1);
}

static ingot_system meddler, removed, disabled, disabled_group, woken;

static void meddle(void *freed, ingot_world *given, float dt) {
    note("m", given, dt);
    NOTE("n", .group = INGOT_POST_UPDATE);
    CHECK_OK(ingot_system_remove(world, removed));
    CHECK_OK(ingot_system_enable(world, disabled, false));
    CHECK_OK(ingot_system_enable(world, disabled_group, false));
    CHECK_OK(ingot_system_enable(world, woken, true));
    CHECK_OK(ingot_system_remove(world, meddler));
    CHECK(*(size_t *)freed == 0);
}

static void changes_from_a_run_system_wait_for_the_next_frame_but_stop_a_system_at_once(void) {
    size_t freed = 0, rows = 0;
    SPAWN({A, 0, NULL});
    meddler = ADD_SYSTEM(.name = "m", .run = meddle, .user = &freed, .free_user = count_call);
    removed = NOTE("r", .group = 0);
    disabled = ADD_SYSTEM(INGOT_FUSE, "d", .query = QUERY({A, 0}), .fn = count_rows, .user = &rows);
    disabled_group = ADD_SYSTEM(.name = "group");
    NOTE("g", .group = disabled_group);
    woken = NOTE("w", .group = 0);
    NOTE("z", .group = 0);
    CHECK_OK(ingot_system_enable(world, woken, false));
    CHECK(frame_runs("mz") && freed == 1);
    CHECK(frame_runs("wzn") && rows == 0);
}

static void tag_rows(void *user, const ingot_view *view) {
    (void)user;
    CHECK(view->dt == 0.25f);
    for (uint32_t row = 0; row < view->count; row++)
        CHECK_OK(ingot_cmd_add(view->commands, view->entities[row], TAG, NULL));
}

static void count_tagged(void *rows, ingot_world *given, float dt) {
    CHECK(given == world && dt == 0.25f);
    *(size_t *)rows = count_of(QUERY({TAG, 0}));
}

static void commands_play_at_the_end_of_a_group(void) {
    size_t inside = 0, after = 0;
    CROWD(300, {B, 0, NULL});
    ingot_system group = ADD_SYSTEM(.name = "group");
    ADD_SYSTEM(.name = "tag", .group = group, .query = QUERY({A, 0}), .fn = tag_rows);
    ADD_SYSTEM(.name = "inside", .group = group, .query = QUERY({TAG, 0}), .fn = count_rows, .user = &inside);
    ADD_SYSTEM(.name = "after", .query = QUERY({TAG, 0}), .fn = count_rows, .user = &after);
    CHECK_OK(ingot_update(world, 0.25f));
    CHECK(inside == 0 && after == 300);
}

static void commands_play_before_a_run_system_and_after_a_system_that_is_run_alone(void) {
    size_t rows = 0;
    CROWD(300, {B, 0, NULL});
    ingot_query *tagged = QUERY({TAG, 0});
    ingot_system tagger = ADD_SYSTEM(.name = "tag", .query = QUERY({A, 0}), .fn = tag_rows);
    ADD_SYSTEM(.name = "count", .run = count_tagged, .user = &rows);
    CHECK_OK(ingot_system_run(world, tagger, 0.25f));
    CHECK(count_of(tagged) == 300 && rows == 0);
    CHECK_OK(ingot_bulk_remove(tagged, TAG));
    CHECK_OK(ingot_update(world, 0.25f));
    CHECK(rows == 300);
}

static void leave_a_job_in_flight(void *query, ingot_world *given, float dt) {
    (void)given, (void)dt;
    CHECK_OK(ingot_each_async(JOB(.query = query, .fn = increment_first_column, .grain = CHUNK), NULL));
}

static void a_job_that_a_run_system_leaves_in_flight_does_not_race_with_later_systems(void) {
    CROWD(1000, {B, 0, NULL});
    ingot_query *query = QUERY({B, INGOT_WRITE});
    ADD_SYSTEM(.name = "start", .run = leave_a_job_in_flight, .user = query);
    ADD_SYSTEM(.name = "again", .query = query, .fn = increment_first_column, .grain = CHUNK);
    ADD_SYSTEM(.name = "tag", .query = QUERY({A, 0}), .fn = tag_rows);
    CHECK_OK(ingot_update(world, 0.25f));
    for (int i = 0; i < 1000; i++) CHECK(value_of(crowd[i], B) == 2 && ingot_has(world, crowd[i], TAG));
}

static void check_the_first_system_has_finished(void *rows, const ingot_view *view) {
    (void)view;
    CHECK(tally(rows, 0) == 1000);
}

static void a_system_without_the_flag_runs_alone(void) {
    for (int fused = 0; fused < 3; fused++) {
        size_t rows = 0;
        reopen_world(world_desc(CHUNK));
        CROWD(1000, {B, 0, NULL});
        ADD_SYSTEM(fused == 1 ? INGOT_FUSE : 0, "first", 0, QUERY({A, 0}), count_rows, .user = &rows, .grain = CHUNK);
        ADD_SYSTEM(fused == 2 ? INGOT_FUSE : 0, "second", 0, QUERY({B, 0}), check_the_first_system_has_finished,
                   .user = &rows);
        CHECK_OK(ingot_update(world, 0));
        CHECK(rows == 1000);
    }
}

static void copy_from_the_far_end(void *user, const ingot_view *view) {
    (void)user;
    for (uint32_t row = 0; row < view->count; row++) {
        int32_t *own = (int32_t *)view->columns[0] + row;
        *own = *(const int32_t *)ingot_lookup(view, 1, crowd[999 - *own]);
    }
}

static void a_fused_lookup_sees_all_of_earlier_writes_and_none_of_later_ones(void) {
    CROWD(1000, {B, 0, NULL});
    ingot_query *writer = QUERY({B, INGOT_WRITE});
    ADD_SYSTEM(INGOT_FUSE, "earlier", 0, writer, increment_first_column, .grain = CHUNK);
    ADD_SYSTEM(INGOT_FUSE, "look", 0, QUERY({A, INGOT_WRITE}, {B, INGOT_LOOKUP | INGOT_READ}), copy_from_the_far_end,
               .grain = CHUNK);
    ADD_SYSTEM(INGOT_FUSE, "later", 0, writer, increment_first_column, .grain = CHUNK);
    CHECK_OK(ingot_update(world, 0));
    for (int i = 0; i < 1000; i++) CHECK(value_of(crowd[i], A) == 1 && value_of(crowd[i], B) == 2);
}

static void fused_systems_with_different_matches_each_get_their_own(void) {
    CROWD(600, {B, 0, NULL}, {E, 0, NULL});
    disable_every(4, 600);
    for (int i = 0; i < 600; i++) {
        if (i % 3) CHECK_OK(ingot_add(world, crowd[i], S, I32(i % 3)));
    }
    ingot_query *filtered = QUERY({B, INGOT_WRITE}, {S, 0});
    CHECK_OK(ingot_query_filter(filtered, S, I32(2)));
    ADD_SYSTEM(INGOT_FUSE, "filtered", 0, filtered, increment_first_column);
    ADD_SYSTEM(INGOT_FUSE, "unshared", 0, QUERY({B, INGOT_WRITE}, {S, INGOT_NONE}), increment_first_column);
    ADD_SYSTEM(INGOT_FUSE, "disabled", 0, QUERY({B, INGOT_WRITE}, {E, INGOT_DISABLED}), increment_first_column);
    CHECK_OK(ingot_update(world, 0));
    for (int i = 0; i < 600; i++) CHECK(value_of(crowd[i], B) == (i % 3 != 1) + (i % 4 == 0));
}

int main(int argc, char **argv) {
    RUN(groups_run_in_order_and_nest);
    RUN(after_and_before_change_the_order_only_as_far_as_they_ask);
    RUN(names_are_copied);
    RUN(a_cycle_is_listed_and_no_system_of_that_frame_runs);
    RUN(an_unknown_name_is_given_and_no_system_of_that_frame_runs);
    RUN(a_bad_descriptor_is_refused_and_its_user_is_not_freed);
    RUN(a_dt_that_is_not_finite_is_refused);
    RUN(a_disabled_system_or_group_runs_only_on_request);
    RUN(a_removed_system_frees_its_user_once_and_its_id_is_refused);
    RUN(changes_from_a_run_system_wait_for_the_next_frame_but_stop_a_system_at_once);
    RUN_ON_EVERY_POOL(commands_play_at_the_end_of_a_group);
    RUN_ON_EVERY_POOL(commands_play_before_a_run_system_and_after_a_system_that_is_run_alone);
    RUN_ON_EVERY_POOL(a_job_that_a_run_system_leaves_in_flight_does_not_race_with_later_systems);
    RUN_ON_EVERY_POOL(a_system_without_the_flag_runs_alone);
    RUN_ON_EVERY_POOL(a_fused_lookup_sees_all_of_earlier_writes_and_none_of_later_ones);
    RUN_ON_EVERY_POOL(fused_systems_with_different_matches_each_get_their_own);
    return 0;
}
