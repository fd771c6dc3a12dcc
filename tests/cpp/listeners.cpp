// Listeners that are lambdas: events, and observers of components.
#include "support/fixtures.hpp"

struct Hit { entity victim; int damage; };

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

static void an_observer_writes_the_value_and_a_restore_undoes_that() {
    auto world = small_world();
    const auto e = spawn_numbered(world, 2, Name{long_text(1)});
    auto saved = world.make_snapshot().or_abort();
    CHECK_DONE(saved.capture());
    std::string taken;
    CHECK_DONE(world.on_add<Health>([](entity, Health& health) { health.points *= 2; }));
    CHECK_DONE(world.on_add<Dead>([](Dead&) {}));
    CHECK_DONE(world.on_remove<Name>([&](Name& name) { taken = std::move(name.text); }));
    CHECK_DONE(world.make_query<Number>().or_abort().bulk_add(Health{3}));
    CHECK_DONE(world.add<Dead>(e[1]));
    CHECK_DONE(world.destroy(e[1]));
    CHECK(world.get<Health>(e[0])->points == 6 && taken == long_text(1));
    CHECK_DONE(saved.restore());
    CHECK(world.get<Name>(e[1])->text == long_text(1));
    CHECK_DONE(world.validate());
}

static void a_change_to_an_event_reaches_later_listeners_but_not_the_sender() {
    auto world = small_world();
    int dealt = 0;
    CHECK_DONE(world.on_send<Hit>([](Hit& hit) { hit.damage /= 2; }));
    CHECK_DONE(world.on_send<Hit>([&](Hit hit) { dealt += hit.damage; }));
    Hit hit{entity::none, 10};
    auto buffer = world.make_commands().or_abort();
    CHECK_DONE(world.send(hit));
    CHECK_DONE(buffer.send(hit));
    CHECK_DONE(buffer.playback());
    CHECK(dealt == 10 && hit.damage == 10);
}

static void an_overwrite_is_heard_before_and_after() {
    auto world = small_world();
    const entity e = world.spawn().or_abort();
    std::vector<int> heard;
    CHECK_DONE(world.on_replace<Health>([&](const Health& old) { heard.push_back(-old.points); }));
    CHECK_DONE(world.on_set<Health>([&](entity who, Health& now) {
        CHECK(who == e);
        heard.push_back(now.points);
        if (now.points > 100) now.points = 100;
    }));
    CHECK_DONE(world.add(e, Health{1}));
    CHECK_DONE(world.set(e, Health{500}));
    auto buffer = world.make_commands().or_abort();
    CHECK_DONE(buffer.patch(e, &Health::points, 7));
    CHECK_DONE(buffer.playback());
    world.get_mut<Health>(e)->points = 8;
    CHECK(heard == std::vector<int>{-1, 500, -100, 7});
}

int main() {
    const thread_pool pool(3);
    events_come_from_the_owner_and_from_jobs(pool);
    events_may_be_tags_or_own_memory();
    observers_hear_of_each_entity_with_its_value();
    an_observer_writes_the_value_and_a_restore_undoes_that();
    a_change_to_an_event_reaches_later_listeners_but_not_the_sender();
    an_overwrite_is_heard_before_and_after();
}
