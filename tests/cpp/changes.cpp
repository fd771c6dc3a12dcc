// Structural changes through the C++ header: single, in a batch, by query, and recorded.
#include "support/fixtures.hpp"

/// The calls that a world and a command buffer have in common.
template <class Changer>
static void make_changes(Changer& changer, const std::vector<entity>& e) {
    CHECK_DONE(changer.add(e[0], Position{1, 2}));
    CHECK_DONE(changer.add(e[1], Position{3, 4}, Health{5}, Dead{}));
    CHECK_DONE(changer.template add<Health, Velocity>(e[1]));
    CHECK_DONE(changer.template add<Health>(e[2]));
    CHECK_DONE(changer.template remove<Dead>(e[1]));
    CHECK_DONE(changer.template remove<Number, Shield>(e[2]));
    CHECK_DONE(changer.template edit<Number>(e[3], Team{7}, ingot::start_disabled(Stunned{})));
    CHECK_DONE(changer.set(e[3], Team{8}));
    CHECK_DONE(changer.set(e[0], Number{42}));
    CHECK_DONE(changer.template enable<Shield>(e[0], false));
    CHECK_DONE(changer.destroy(e[4]));
    CHECK_DONE(changer.spawn(Number{9}, ingot::start_disabled(Shield{2})));
    CHECK_DONE(changer.instantiate(e[0], Health{1}));
}

static void changes_made_at_once_and_recorded_give_the_same_world() {
    auto direct = small_world(), deferred = small_world();
    const auto e = spawn_numbered(direct, 5, Shield{1});
    make_changes(direct, e);
    CHECK(direct.get<Position>(e[0])->y == 2 && direct.get<Number>(e[0])->value == 42);
    CHECK(direct.has<Shield>(e[0]) && !direct.is_enabled<Shield>(e[0]));
    CHECK(direct.get<Health>(e[1])->points == 5 && direct.get<Velocity>(e[1])->x == 0 && !direct.has<Dead>(e[1]));
    CHECK(direct.get<Health>(e[2])->points == 100 && !direct.has<Number>(e[2]) && !direct.has<Shield>(e[2]));
    CHECK(direct.get<Team>(e[3])->id == 8 && direct.has<Stunned>(e[3]) && !direct.is_enabled<Stunned>(e[3]));
    CHECK(!direct.has<Number>(e[3]) && !direct.is_alive(e[4]) && direct.entity_count() == 6);
    CHECK(count_of<ingot::disabled<Shield>>(direct) == 3 && count_of<Position, Health, Number>(direct) == 2);

    CHECK(spawn_numbered(deferred, 5, Shield{1}) == e);
    auto buffer = deferred.make_commands().or_abort();
    make_changes(buffer, e);
    CHECK(deferred.checksum().or_abort() != direct.checksum().or_abort());
    CHECK(buffer.playback().or_abort() == 0);
    CHECK(deferred.checksum().or_abort() == direct.checksum().or_abort());
    CHECK(deferred.fingerprint().or_abort() == direct.fingerprint().or_abort());
}

static void a_fingerprint_also_covers_the_handles_to_come() {
    auto fresh = small_world(), used = small_world();
    CHECK_DONE(used.destroy(used.spawn().or_abort()));
    CHECK(fresh.checksum().or_abort() == used.checksum().or_abort());
    CHECK(fresh.fingerprint().or_abort() != used.fingerprint().or_abort());
}

static void an_entity_is_shown_as_json() {
    auto world = small_world();
    const entity e = world.spawn(Number{1234}, Name{long_text(1)}).or_abort();
    const auto text = world.entity_json<std::string>(e);
    CHECK(text.front() == '{' && text.back() == '}' && text.find("\"Number\"") != std::string::npos);
    CHECK(text.find("1234") != std::string::npos && text.find(long_text(1)) != std::string::npos);
    char cut[8];
    CHECK(world.entity_json(e, cut) == text.size() && cut == text.substr(0, 7));
}

static void a_failed_call_gives_the_status_of_the_c_call() {
    auto world = small_world();
    const auto e = spawn_numbered(world, 2);
    CHECK_DONE(world.destroy(e[1]));
    CHECK_FAILS(INGOT_NO_ENTITY, world.add(e[1], Dead{}));
    CHECK_FAILS(INGOT_NO_ENTITY, world.instantiate(entity::none));
    CHECK_FAILS(INGOT_NO_COMPONENT, world.set(e[0], Position{}));
    CHECK_FAILS(INGOT_INVALID_ARGUMENT, world.spawn(Dead{}, Dead{}));
    CHECK_DONE(world.each([&](entity each) { CHECK_FAILS(INGOT_BUSY, world.destroy(each)); }));
    const ingot::status failure = world.destroy(e[1]);
    CHECK(!failure && failure.message() == std::string(ingot_status_name(INGOT_NO_ENTITY)));
}

static void a_batch_gives_single_values_to_all_and_arrays_one_each() {
    auto world = small_world();
    std::vector<Number> numbers;
    for (int i = 0; i < 700; ++i) numbers.push_back({i});
    std::vector<entity> e(700);
    // The builder outlives the temporaries that it was given.
    const auto batch = world.batch(700).with(Name{long_text(1)}).with_each(numbers).with(Team{3}).with(Dead{})
                           .with(ingot::start_disabled(Shield{4})).with_each(std::vector<Health>(700, Health{6}));
    const std::vector<Health> in_the_same_memory(700);
    CHECK_DONE(batch.spawn(e));
    for (int i = 0; i < 700; ++i) {
        CHECK(world.get<Number>(e[i])->value == i && world.get<Name>(e[i])->text == long_text(1));
        CHECK(world.get<Team>(e[i])->id == 3 && world.has<Dead>(e[i]) && world.get<Health>(e[i])->points == 6);
        CHECK(world.get<Shield>(e[i])->strength == 4 && !world.is_enabled<Shield>(e[i]));
    }
    CHECK_DONE(batch.spawn());
    CHECK_DONE(world.batch(0).with_each(std::vector<Number>()).spawn());
    CHECK(world.entity_count() == 1400);
    CHECK_DONE(world.destroy_many(e));
    CHECK(world.entity_count() == 700);
}

static void a_batch_refuses_arrays_of_another_length() {
    error_log errors;
    auto world = small_world(errors.desc());
    const Number numbers[3] = {};
    entity out[3] = {};
    CHECK_FAILS(INGOT_INVALID_ARGUMENT, world.batch(4).with_each(numbers).with(Dead{}).spawn());
    CHECK_FAILS(INGOT_INVALID_ARGUMENT, world.batch(2).with_each(numbers).spawn());
    CHECK_FAILS(INGOT_INVALID_ARGUMENT, world.batch(4).with(Dead{}).spawn(out));
    CHECK(world.entity_count() == 0 && errors.messages.size() == 3 && errors.last_has("one element for each"));
}

static void instances_of_a_prefab_are_matched_and_it_is_not() {
    auto world = small_world();
    const entity prefab = world.spawn(ingot::prefab{}, Health{7}, Number{0}).or_abort();
    const Number numbers[] = {{1}, {2}, {3}};
    entity out[3];
    CHECK_DONE(world.batch(3).with_each(numbers).instantiate(prefab, out));
    CHECK(world.get<Health>(out[2])->points == 7 && world.get<Number>(out[2])->value == 3);
    CHECK(count_of<Health>(world) == 3 && count_of<Health, ingot::with<ingot::prefab>>(world) == 1);
}

static void singletons_live_on_the_globals_entity() {
    auto world = small_world();
    CHECK_DONE(world.add(entity::globals, Health{9}));
    CHECK(world.get<Health>(entity::globals)->points == 9 && world.entity_count() == 0);
}

static void many_values_are_read_in_one_call() {
    auto world = small_world();
    auto e = spawn_numbered(world, 3, Team{1});
    CHECK_DONE(world.set(e[0], Team{2}));
    CHECK_DONE(world.remove<Number>(e[1]));
    const Number* numbers[3];
    CHECK_DONE(world.get_many<Number>(e, numbers));
    CHECK(numbers[0]->value == 0 && !numbers[1] && numbers[2]->value == 2);
    CHECK_FAILS(INGOT_INVALID_ARGUMENT, world.get_many<Number>(e, {numbers, 2}));

    std::vector<const Team*> teams(world.shared_values<Team>({}).or_abort());
    CHECK(world.shared_values<Team>(teams).or_abort() == 2 && teams[0]->id + teams[1]->id == 3);
}

static void bulk_calls_change_exactly_the_matches() {
    auto world = small_world();
    const auto e = spawn_numbered(world, 600, Stunned{}, Shield{0});
    for (int i = 0; i < 600; i += 100) CHECK_DONE(world.enable<Stunned>(e[i], false));
    const auto stunned = world.make_query<ingot::with<Stunned>>().or_abort();
    CHECK_DONE(stunned.bulk_add(Position{1, 1}));
    CHECK_DONE(stunned.bulk_add<Health>());
    CHECK_DONE(stunned.bulk_set(Shield{5}));
    CHECK_DONE(stunned.bulk_enable<Shield>(false));
    CHECK_DONE(stunned.bulk_remove<Number>());
    for (int i = 0; i < 600; ++i) {
        const bool matched = i % 100 != 0;
        CHECK(world.has<Position>(e[i]) == matched && world.has<Number>(e[i]) != matched);
        CHECK(world.get<Shield>(e[i])->strength == (matched ? 5 : 0) && world.is_enabled<Shield>(e[i]) != matched);
        CHECK(!matched || (world.get<Health>(e[i])->points == 100 && world.get<Position>(e[i])->x == 1));
    }
    CHECK_DONE(stunned.bulk_destroy());
    CHECK(world.entity_count() == 6);
}

static void recorded_bulk_calls_match_at_playback() {
    auto world = small_world();
    const auto living = world.make_query<ingot::without<Dead>>().or_abort();
    const auto dead = world.make_query<ingot::with<Dead>>().or_abort();
    auto buffer = world.make_commands().or_abort();
    const auto e = spawn_numbered(world, 3);
    CHECK_DONE(buffer.bulk_add(living, Position{2, 2}));
    CHECK_DONE(buffer.bulk_add<Health>(living));
    CHECK_DONE(buffer.bulk_remove<Number>(living));
    CHECK_DONE(buffer.bulk_destroy(dead));
    CHECK_DONE(world.add<Dead>(e[1]));
    CHECK_DONE(buffer.playback());
    CHECK(!world.is_alive(e[1]) && count_of<Position, Health, ingot::without<Number>>(world) == 2);
}

static void a_patch_stores_a_placeholder_in_one_member() {
    struct Turret { entity target, last_shot; };
    auto world = small_world();
    const entity turret = world.spawn(Turret{}, Position{1, 2}).or_abort();
    auto buffer = world.make_commands().or_abort();
    const ingot::commands commands = buffer;
    const entity bullet = commands.spawn(Position{}).or_abort();
    CHECK(ingot::is_placeholder(bullet) && !ingot::is_placeholder(turret));
    CHECK_DONE(commands.patch(turret, &Turret::last_shot, bullet));
    CHECK_DONE(commands.patch(turret, &Position::y, 5));
    world.get_mut<Position>(turret)->x = 3;
    CHECK_DONE(buffer.playback());
    CHECK(world.is_alive(buffer.resolve(bullet)) && world.get<Turret>(turret)->last_shot == buffer.resolve(bullet));
    CHECK(world.get<Position>(turret)->x == 3 && world.get<Position>(turret)->y == 5);
}

static void a_buffer_counts_what_it_skips_and_records_again_after_a_reset() {
    auto world = small_world();
    const auto e = spawn_numbered(world, 2);
    auto buffer = world.make_commands().or_abort();
    CHECK_DONE(buffer.destroy(e[0]));
    CHECK_DONE(buffer.destroy(e[0]));
    CHECK(buffer.playback().or_abort() == 1);
    CHECK_FAILS(INGOT_PLAYED_BACK, buffer.destroy(e[1]));
    CHECK_DONE(buffer.reset());
    CHECK_DONE(buffer.destroy(e[1]));
    CHECK(buffer.playback().or_abort() == 0 && world.entity_count() == 0);
}

static void a_command_registers_the_types_that_it_names() {
    auto world = small_world();
    const entity e = world.spawn().or_abort();
    auto buffer = world.make_commands().or_abort();
    CHECK_DONE(buffer.spawn(Velocity{1, 2}, Name{long_text(1)}));
    CHECK_DONE(buffer.add<Health>(e));
    CHECK_DONE(buffer.remove<Dead>(e));
    CHECK_DONE(buffer.send(Number{1}));
    CHECK(buffer.playback().or_abort() == 0);
    CHECK(count_of<Velocity, Name>(world) == 1 && world.get<Health>(e)->points == 100);
}

template <class Changer>
static void name_the_types_of_lvalues(Changer& changer, entity e) {
    Position position{1, 2};
    const Name name{long_text(1)};
    CHECK_DONE(changer.template add<Position>(e, position));
    CHECK_DONE(changer.template add<Name, Number>(e, name, Number{3}));
    CHECK_DONE(changer.template add<Velocity>(e, {4, 5}));
    CHECK_DONE(changer.template spawn<Position, Name>(position, name));
    CHECK_DONE(changer.template instantiate<Position>(e, position));
}

static void a_call_may_name_the_types_of_its_values() {
    auto world = small_world();
    const auto e = spawn_numbered(world, 2);
    auto buffer = world.make_commands().or_abort();
    name_the_types_of_lvalues(world, e[0]);
    name_the_types_of_lvalues(buffer, e[1]);
    CHECK(buffer.playback().or_abort() == 0);
    Position position{1, 2};
    const Name name{long_text(1)};
    CHECK_DONE(world.batch(2).with<Position>(position).with<Name>(name).spawn());
    CHECK(count_of<Position, Name>(world) == 8 && count_of<Number, Velocity>(world) == 4);
    CHECK_DONE(world.each([&](const Position& p, const Name& own) { CHECK(p.y == 2 && own.text == name.text); }));
}

static void a_failed_call_hands_back_a_value_that_cannot_be_assigned() {
    struct Fixed {
        explicit Fixed(std::string given) : text(std::move(given)) {}
        Fixed(Fixed&&) = default;
        std::string text;
    };
    auto world = small_world();
    Fixed value(long_text(1));
    CHECK_FAILS(INGOT_NO_ENTITY, world.add(entity::none, std::move(value)));
    CHECK(value.text == long_text(1));
}

struct Meter { int value = 0; };
struct Labelled { int label = 0; };
struct Gauge : Labelled, Meter {};
struct Fuel : Gauge { int spare = 0; };

static void a_patch_through_an_inherited_member_must_name_its_component() {
    error_log errors;
    auto world = small_world(errors.desc());
    const entity e = world.spawn(Meter{1}, Fuel{{{2}, {3}}, 4}).or_abort();
    auto buffer = world.make_commands().or_abort();
    CHECK_FAILS(INGOT_INVALID_ARGUMENT, buffer.patch(e, &Fuel::value, 50));
    CHECK(errors.last_has("patch<"));
    // Labelled is no component, and must not become one.
    CHECK_FAILS(INGOT_INVALID_ARGUMENT, buffer.patch(e, &Fuel::label, 50));
    CHECK_DONE(buffer.patch<Fuel>(e, &Fuel::value, 30));
    CHECK_DONE(buffer.patch<Meter>(e, &Meter::value, 10));
    CHECK_DONE(buffer.patch(e, &Fuel::spare, 40));
    CHECK(buffer.playback().or_abort() == 0 && world.id<Labelled>() == 0);
    const Fuel& fuel = *world.get<Fuel>(e);
    CHECK(world.get<Meter>(e)->value == 10 && fuel.label == 2 && fuel.value == 30 && fuel.spare == 40);
}

static void a_patch_is_refused_for_the_base_of_a_class_with_a_constructor() {
    struct Armour : Meter {
        explicit Armour(int points) { value = points; }
    };
    auto world = small_world();
    const entity e = world.spawn(Armour(1)).or_abort();
    auto buffer = world.make_commands().or_abort();
    CHECK_FAILS(INGOT_INVALID_ARGUMENT, buffer.patch(e, &Armour::value, 2));
    CHECK_DONE(buffer.patch<Armour>(e, &Armour::value, 3));
    CHECK(buffer.playback().or_abort() == 0 && world.get<Armour>(e)->value == 3);
}

int main() {
    changes_made_at_once_and_recorded_give_the_same_world();
    a_fingerprint_also_covers_the_handles_to_come();
    an_entity_is_shown_as_json();
    a_failed_call_gives_the_status_of_the_c_call();
    a_batch_gives_single_values_to_all_and_arrays_one_each();
    a_batch_refuses_arrays_of_another_length();
    instances_of_a_prefab_are_matched_and_it_is_not();
    singletons_live_on_the_globals_entity();
    many_values_are_read_in_one_call();
    bulk_calls_change_exactly_the_matches();
    recorded_bulk_calls_match_at_playback();
    a_patch_stores_a_placeholder_in_one_member();
    a_buffer_counts_what_it_skips_and_records_again_after_a_reset();
    a_command_registers_the_types_that_it_names();
    a_call_may_name_the_types_of_its_values();
    a_failed_call_hands_back_a_value_that_cannot_be_assigned();
    a_patch_through_an_inherited_member_must_name_its_component();
    a_patch_is_refused_for_the_base_of_a_class_with_a_constructor();
}
