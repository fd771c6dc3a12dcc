// Systems that are lambdas.
#include "support/fixtures.hpp"

#include <memory>

using ingot::system_id;
using ingot::system_options;

static void a_frame_runs_jobs_and_plays_their_commands(const thread_pool& pool) {
    auto world = pool.make_world();
    const auto e = spawn_numbered(world, 1000, Position{}, Velocity{2, 0});
    const auto move = [](Position& p, const Velocity& v, ingot::delta_time dt) { p.x += v.x * dt; };
    CHECK_DONE(world.add_system<ingot::without<Dead>>(system_options("move").fuse().grain(64), move));
    CHECK_DONE(
        world.add_system(system_options("cull").fuse(), [](entity self, const Number& n, ingot::commands commands) {
            if (n.value % 2) CHECK_DONE(commands.add<Dead>(self));
        }));
    CHECK_DONE(world.update(0.5f));
    CHECK_DONE(world.update(2));
    for (int i = 0; i < 1000; ++i) CHECK(world.get<Position>(e[i])->x == (i % 2 ? 1 : 5));
}

static void options_place_a_system_in_the_frame() {
    auto world = small_world();
    std::string order;
    const auto add = [&](const system_options& options, char letter) {
        return world.add_system(options, [&order, letter](ingot::world&) { order += letter; }).or_abort();
    };
    add(system_options("d").after("c").after("?absent"), 'd');
    const system_id c = add("c", 'c');
    const system_id group = world.add_group(system_options("group").before("c")).or_abort();
    add(system_options("b").group(group), 'b');
    const system_id e = add(system_options("e").group(system_id::post_update), 'e');
    add(system_options("a").group(system_id::pre_update), 'a');
    CHECK_DONE(world.update(0));
    CHECK(std::exchange(order, "") == "abcde");

    CHECK_DONE(world.enable_system(c, false));
    CHECK_DONE(world.remove_system(e));
    CHECK_DONE(world.update(0));
    CHECK_DONE(world.run_system(c, 0));
    CHECK_DONE(world.run_system(group, 0));
    CHECK(order == "abdcb");
}

static void bad_options_are_refused_and_the_callback_is_destroyed() {
    auto world = small_world();
    const auto token = std::make_shared<int>();
    const auto system = [token](const Number&) {};
    system_options crowded("crowded");
    for (int i = 0; i < 16; ++i) crowded.after("?absent");
    CHECK_DONE(world.add_system(crowded, system));
    CHECK_FAILS(INGOT_LIMIT, world.add_system(crowded.after("?one more"), system));
    CHECK_FAILS(INGOT_INVALID_ARGUMENT, world.add_system(system_options("null").before(nullptr), system));
    CHECK_FAILS(INGOT_INVALID_ARGUMENT, world.add_system("crowded", system));
    CHECK_FAILS(INGOT_INVALID_ARGUMENT, world.add_system("no query", ingot::query<const Number>(), system));
    CHECK(token.use_count() == 3);
}

static void a_system_that_takes_the_world_may_change_it() {
    auto first = small_world();
    CHECK_DONE(first.add_system("spawn", [frame = 0](ingot::world& world, ingot::delta_time dt) mutable {
        CHECK_DONE(world.spawn(Number{++frame}, Position{dt, 0}));
    }));
    auto moved = std::move(first);
    CHECK_DONE(moved.update(1));
    CHECK_DONE(moved.update(2));
    CHECK_DONE(moved.each([](const Number& frame, const Position& p) { CHECK(p.x == float(frame.value)); }));
    CHECK(moved.entity_count() == 2);
}

static void each_system_tracks_changes_for_itself() {
    auto world = small_world();
    const auto e = spawn_numbered(world, 2);
    int seen = 0;
    for (const char* name : {"first", "second"}) {
        CHECK_DONE(world.add_system<ingot::changed<Number>>(name, [&](const Number&) { ++seen; }));
    }
    CHECK_DONE(world.update(0));
    CHECK_DONE(world.update(0));
    CHECK(seen == 4);
    CHECK_DONE(world.set(e[0], Number{}));
    CHECK_DONE(world.update(0));
    CHECK(seen == 8);
}

static void a_system_follows_the_filter_of_its_query() {
    auto world = small_world();
    const entity red = world.spawn(Number{}, Team{1}).or_abort(), blue = world.spawn(Number{}, Team{2}).or_abort();
    {
        auto turn = world.make_query<Number, ingot::with<Team>>().or_abort();
        CHECK_DONE(world.add_system("score", turn, [](Number& score) { ++score.value; }));
        CHECK_DONE(turn.filter(Team{1}));
        CHECK_DONE(world.update(0));
        CHECK_DONE(turn.filter(Team{2}));
    }
    CHECK_DONE(world.update(0));
    CHECK_DONE(world.update(0));
    CHECK(world.get<Number>(red)->value == 1 && world.get<Number>(blue)->value == 2);
}

static void a_callback_that_asks_nothing_of_an_entity_runs_once(const thread_pool& pool) {
    for (const int entities : {0, 1000}) {
        auto world = pool.make_world();
        spawn_numbered(world, entities);
        CHECK_DONE(world.add(entity::globals, Health{0}));
        float clock = 0;
        int bare = 0, filtered = 0, handles = 0;
        CHECK_DONE(world.add_system("clock", [&](ingot::delta_time dt) { clock += dt; }));
        CHECK_DONE(world.add_system("bare", [&] { ++bare; }));
        CHECK_DONE(world.add_system("count", [](ingot::singleton<Health> frames) { ++frames->points; }));
        CHECK_DONE(world.add_system("look", [](ingot::lookup<Health> all) { ++all.get(entity::globals)->points; }));
        CHECK_DONE(world.add_system<ingot::with<Number>>("filtered", [&](ingot::delta_time) { ++filtered; }));
        CHECK_DONE(world.add_system("handles", [&](entity e) { handles += world.has<Number>(e); }));
        CHECK_DONE(world.add_system(system_options("waves").fuse(), [wave = 0.0f](ingot::commands commands) mutable {
            CHECK_DONE(commands.spawn(Position{++wave, 0}));
        }));
        for (int frame = 0; frame < 3; ++frame) CHECK_DONE(world.update(2));
        CHECK(clock == 6 && bare == 3 && count_of<Position>(world) == 3);
        CHECK(filtered == 3 * entities && handles == 3 * entities);

        CHECK_DONE(world.each_parallel([](ingot::singleton<Health> frames) { ++frames->points; }));
        CHECK_DONE(world.each_async([](ingot::singleton<Health> frames) { ++frames->points; }));
        CHECK_DONE(world.sync());
        CHECK(world.get<Health>(entity::globals)->points == 8);
    }
}

static void singletons_are_read_and_written_beside_components(const thread_pool& pool) {
    auto world = pool.make_world();
    const auto e = spawn_numbered(world, 3000, Velocity{});
    CHECK_DONE(world.add(entity::globals, Position{0, -10}, Health{0}));
    CHECK_DONE(
        world.add_system("fall", [](Velocity& v, ingot::singleton<const Position> gravity) { v.y += gravity->y; }));
    CHECK_DONE(world.add_system(system_options("score").grain(64),
                                [](const Number&, const ingot::singleton<Health>& score) { ++(*score).points; }));
    CHECK_DONE(world.update(0));
    const auto query = world.make_query<Velocity, ingot::singleton<const Health>>().or_abort();
    CHECK_DONE(query.each([](Velocity& v, ingot::singleton<const Health> score) { v.x = float(score->points); }));
    CHECK(world.get<Velocity>(e[2999])->y == -10 && world.get<Velocity>(e[0])->x == 3000);
}

static void a_missing_singleton_fails_the_call_that_runs_its_callback() {
    error_log errors;
    auto world = small_world(errors.desc());
    spawn_numbered(world, 1);
    int calls = 0, others = 0;
    const auto use = [&](const Number&, ingot::singleton<const Health>) { ++calls; };
    CHECK_DONE(world.add_system("use", use));
    CHECK_DONE(world.add_system("other", [&] { ++others; }));
    CHECK_FAILS(INGOT_NO_COMPONENT, world.update(0));
    CHECK(errors.last_has("\"Health\"") && errors.last_has("entity::globals"));
    CHECK_FAILS(INGOT_NO_COMPONENT, world.each(use));
    CHECK_FAILS(INGOT_NO_COMPONENT, world.each_parallel(use));
    CHECK_FAILS(INGOT_NO_COMPONENT, world.wait(world.each_async(use).or_abort()));
    CHECK(calls == 0 && others == 1);
    CHECK_DONE(world.add<Health>(entity::globals));
    CHECK_DONE(world.update(0));
    CHECK(calls == 1);
}

static void count_up(Number& number) { ++number.value; }

static void a_system_that_may_hold_a_reference_is_serial_unless_it_asks(const thread_pool& pool) {
    auto world = pool.make_world();
    spawn_numbered(world, 20000);
    int next = 0;
    const auto refers = [&](const Position&) { ++next; };
    const auto query = world.make_query<const Position>().or_abort();
    CHECK_DONE(world.add_system("sum", [&](const Number& number) { CHECK(number.value == next++); }));
    CHECK_DONE(world.add_system("own query", query, refers));
    CHECK_DONE(world.add_system("function", count_up));
    CHECK_DONE(world.add_system("by value", [step = short{1}](Position& p) { p.x += step; }));
    CHECK_DONE(world.add_system(system_options("parallel").parallel(), refers));
    CHECK_DONE(world.add_system(system_options("fuse").fuse(), refers));
    CHECK_DONE(world.add_system(system_options("grain").grain(64), refers));
    CHECK_DONE(world.add_system(system_options("disjoint").disjoint(), refers));
    CHECK_DONE(world.update(0));
    std::string serial;
    CHECK_DONE(ingot::system_stats(world, [&](const ingot_system_stats& stats) {
        if (stats.serial) (serial += stats.name) += ',';
    }));
    CHECK(next == 20000 && serial == "sum,own query,");
}

static void a_condition_passes_over_a_system_or_a_group() {
    const auto token = std::make_shared<int>();
    {
        auto world = small_world();
        const entity e = world.spawn(Number{0}).or_abort();
        std::string order;
        const auto is_even = [e, token](const ingot::world& seen) { return seen.get<Number>(e)->value % 2 == 0; };
        CHECK_DONE(world.add_system("count", count_up));
        CHECK_DONE(world.add_system(system_options("even").when(is_even), [&](const Number&) { order += 'e'; }));
        CHECK_DONE(
            world.add_system(system_options("first").when([left = std::make_unique<int>(1)] { return (*left)-- > 0; }),
                             [&](ingot::delta_time, ingot::world&) { order += 'f'; }));
        const system_id group = world.add_group(system_options("group").when(is_even)).or_abort();
        CHECK_DONE(world.add_system(system_options("member").group(group), [&] { order += 'g'; }));
        CHECK_FAILS(INGOT_INVALID_ARGUMENT, world.add_group(system_options("group").when(is_even)));
        for (int frame = 0; frame < 4; ++frame) {
            CHECK_DONE(world.update(0));
            order += '.';
        }
        CHECK(order == "f.eg..eg.");
    }
    CHECK(token.use_count() == 1);
}

int main() {
    const thread_pool pool(3);
    a_frame_runs_jobs_and_plays_their_commands(pool);
    options_place_a_system_in_the_frame();
    bad_options_are_refused_and_the_callback_is_destroyed();
    a_system_that_takes_the_world_may_change_it();
    each_system_tracks_changes_for_itself();
    a_system_follows_the_filter_of_its_query();
    a_callback_that_asks_nothing_of_an_entity_runs_once(pool);
    singletons_are_read_and_written_beside_components(pool);
    a_missing_singleton_fails_the_call_that_runs_its_callback();
    a_system_that_may_hold_a_reference_is_serial_unless_it_asks(pool);
    a_condition_passes_over_a_system_or_a_group();
}
