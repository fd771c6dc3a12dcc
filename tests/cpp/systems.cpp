// Systems and listeners that are lambdas.
#include "support/fixtures.hpp"

#include <memory>

using ingot::system_id;
using ingot::system_options;

struct Hit { entity victim; int damage; };
template <> struct ingot::component_traits<Hit> { using entity_fields = ingot::fields<&Hit::victim>; };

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

static void events_come_from_the_owner_and_from_jobs(const thread_pool& pool) {
    auto world = pool.make_world();
    const entity boss = world.spawn(Health{1000}).or_abort();
    spawn_numbered(world, 500);
    const auto listener = world.on_send<Hit>([&](const Hit& hit, ingot::commands commands) {
        if ((world.get_mut<Health>(hit.victim)->points -= hit.damage) == 0) CHECK_DONE(commands.destroy(hit.victim));
    });
    CHECK_DONE(world.add_system("attack", [boss](const Number&, ingot::commands commands) {
        CHECK_DONE(commands.send(Hit{boss, 1}));
    }));
    CHECK_DONE(world.update(0));
    CHECK(world.get<Health>(boss)->points == 500);
    CHECK_DONE(world.send(Hit{boss, 500}));
    CHECK(!world.is_alive(boss));
    CHECK_DONE(world.unlisten(listener.or_abort()));
    CHECK_DONE(world.send(Hit{boss, 1}));
}

static void events_may_be_tags_or_own_memory() {
    auto world = small_world();
    std::string heard;
    CHECK_DONE(world.on_send<Dead>([&](const Dead&) { heard += "dead "; }));
    CHECK_DONE(world.on_send<Name>([&](const Name& name) { heard += name.text; }));
    auto buffer = world.make_commands().or_abort();
    CHECK_DONE(buffer.send(Name{long_text(1)}));
    CHECK_DONE(world.send(Dead{}));
    CHECK_DONE(buffer.playback());
    CHECK(heard == "dead " + long_text(1));
}

static void observers_hear_of_each_entity_with_its_value() {
    auto world = small_world();
    CHECK_DONE(world.register_components<Health>());
    int teams = 0, removed = 0;
    CHECK_DONE(world.on_add<Number>([](ingot::commands& commands, const Number& number, entity e) {
        CHECK_DONE(commands.add(e, Health{number.value}));
    }));
    CHECK_DONE(world.on_add<Team>([&](const Team& team) { teams += team.id; }));
    CHECK_DONE(world.on_remove<Health>([&](entity e, const Health& health) {
        removed += health.points == world.get<Number>(e)->value;
    }));
    std::vector<Number> numbers;
    for (int i = 0; i < 600; ++i) numbers.push_back({i});
    CHECK_DONE(world.batch(600).with_each(numbers).with(Team{2}).spawn());
    CHECK_DONE(world.make_query<Health>().or_abort().bulk_destroy());
    CHECK(teams == 1200 && removed == 600);
}

int main() {
    const thread_pool pool(3);
    a_frame_runs_jobs_and_plays_their_commands(pool);
    options_place_a_system_in_the_frame();
    bad_options_are_refused_and_the_callback_is_destroyed();
    a_system_that_takes_the_world_may_change_it();
    each_system_tracks_changes_for_itself();
    a_system_follows_the_filter_of_its_query();
    events_come_from_the_owner_and_from_jobs(pool);
    events_may_be_tags_or_own_memory();
    observers_hear_of_each_entity_with_its_value();
}
