// Iteration on the calling thread: parameters, filters, masks, spans and change tracking.
#include "support/fixtures.hpp"

#include <algorithm>
#include <random>

using ingot::span;
using numbers = std::vector<int>;

template <class... Filters>
static numbers matching(ingot::world& world) {
    numbers seen;
    CHECK_DONE(world.each<Filters...>([&](const Number& number) { seen.push_back(number.value); }));
    std::sort(seen.begin(), seen.end());
    return seen;
}

static void double_number(Number& number) noexcept { number.value *= 2; }

static void parameters_may_come_in_any_order() {
    auto world = small_world();
    const auto e = spawn_numbered(world, 600, Position{1, 1}, Velocity{2, 3}, Team{4});
    const entity still = world.spawn(Position{1, 1}).or_abort();
    CHECK_DONE(world.each([](Position& p, const Velocity& v) { p.x += v.x; }));
    CHECK_DONE(world.each([&](const Team& team, const Velocity& v, entity self, const Number& n, Position& p) {
        CHECK(self == e[n.value]);
        p.y += v.y * float(team.id);
    }));
    for (const entity moved : e) CHECK(world.get<Position>(moved)->x == 3 && world.get<Position>(moved)->y == 13);
    CHECK(world.get<Position>(still)->x == 1);
}

static void a_callback_may_be_a_function_or_keep_state() {
    auto world = small_world();
    const auto e = spawn_numbered(world, 600);
    CHECK_DONE(world.each([next = 1](Number& number) mutable { number.value = next++; }));
    CHECK_DONE(world.each(double_number));
    CHECK(world.get<Number>(e[599])->value == 1200);
    int calls = 0;
    CHECK_DONE(world.each([&] { ++calls; }));
    CHECK(calls == 600);
}

static void filters_follow_their_table() {
    auto world = small_world();
    const auto e = spawn_numbered(world, 4); // missing, enabled, disabled, and missing but Dead
    CHECK_DONE(world.add(e[1], Shield{}));
    CHECK_DONE(world.add(e[2], ingot::start_disabled(Shield{})));
    CHECK_DONE(world.add<Dead>(e[3]));
    CHECK(matching<>(world) == numbers{0, 1, 2, 3});
    CHECK(matching<ingot::with<Shield>>(world) == numbers{1});
    CHECK(matching<ingot::without<Shield>>(world) == numbers{0, 2, 3});
    CHECK(matching<ingot::disabled<Shield>>(world) == numbers{2});
    CHECK(matching<ingot::present<Shield>>(world) == numbers{1, 2});
    CHECK(matching<ingot::absent<Shield>>(world) == numbers{0, 3});
    CHECK(matching<ingot::any_of<Shield, Dead>>(world) == numbers{1, 3});
    CHECK(matching<ingot::without<Shield, Dead>>(world) == numbers{0, 2});
    CHECK(matching<ingot::absent<Shield>, ingot::with<Dead>>(world) == numbers{3});
}

static void a_filter_sets_the_match_of_a_parameter() {
    auto world = small_world();
    const auto e = spawn_numbered(world, 3, Shield{1});
    CHECK_DONE(world.enable<Shield>(e[1], false));
    CHECK_DONE(world.each([](Shield& shield) { shield.strength += 10; }));
    CHECK_DONE(world.each<ingot::disabled<Shield>>([](Shield& shield) { shield.strength += 100; }));
    CHECK_DONE(world.each<ingot::present<Shield>>([](Shield& shield) { shield.strength += 1000; }));
    CHECK(world.get<Shield>(e[0])->strength == 1011 && world.get<Shield>(e[1])->strength == 1101);
}

static void a_pointer_is_null_where_the_component_is_missing() {
    auto world = small_world();
    const auto e = spawn_numbered(world, 300);
    for (int i = 0; i < 300; i += 2) CHECK_DONE(world.add(e[i], Health{i}));
    for (int i = 0; i < 300; i += 3) CHECK_DONE(world.add(e[i], Team{i % 2}));
    int calls = 0;
    const auto check = [&](const Number& n, Health* health, const Team* team) {
        CHECK(n.value % 2 ? !health : health->points == n.value);
        CHECK(n.value % 3 ? !team : team->id == n.value % 2);
        ++calls;
    };
    CHECK_DONE(world.each(check));
    CHECK(std::exchange(calls, 0) == 300);
    CHECK_DONE(world.each<ingot::any_of<Health, Team>>(check));
    CHECK(calls == 200);
}

/// The forms by row, by run and by mask must all see the enabled entities, in order, with their indices.
static void check_walks(ingot::world& world, const numbers& expected) {
    numbers by_row, by_run, by_mask;
    CHECK_DONE(world.each<ingot::with<Stunned>>([&](const Number& number, ingot::match_index index) {
        CHECK(index == by_row.size());
        by_row.push_back(number.value);
    }));
    CHECK_DONE(
        world.each<ingot::with<Stunned>>([&](span<const entity> e, span<const Number> run, ingot::match_index index) {
            CHECK(index == by_run.size() && !run.empty() && e.size() == run.size());
            CHECK(world.get<Number>(e[0]) == run.data());
            for (const Number& number : run) by_run.push_back(number.value);
        }));
    CHECK_DONE(world.each<ingot::with<Stunned>>([&](span<const Number> all, ingot::row_mask mask) {
        for (size_t row = 0; row < all.size(); ++row) {
            if (mask[row]) by_mask.push_back(all[row].value);
        }
    }));
    CHECK(by_row == expected && by_run == expected && by_mask == expected);
}

static void masks_are_walked_at_every_density_and_length() {
    std::mt19937 random(5);
    for (const int count : {1, 63, 64, 65, 128, 256, 777}) {
        auto world = small_world();
        const auto e = spawn_numbered(world, count, Stunned{});
        for (const unsigned per_mille : {0u, 10u, 500u, 995u, 1000u}) {
            numbers expected;
            for (int i = 0; i < count; ++i) {
                const bool enabled = random() % 1000 < per_mille;
                CHECK_DONE(world.enable<Stunned>(e[i], enabled));
                if (enabled) expected.push_back(i);
            }
            check_walks(world, expected);
        }
    }
}

static void spans_come_with_the_shared_value_and_are_empty_where_optional() {
    auto world = small_world();
    spawn_numbered(world, 300, Team{1});
    spawn_numbered(world, 5, Team{2}, Health{});
    size_t rows[3] = {}, healthy = 0;
    CHECK_DONE(world.each<Health*>([&](const Team& team, span<Number> column, span<Health> health) {
        rows[team.id] += column.size();
        healthy += health.size();
    }));
    CHECK(rows[1] == 300 && rows[2] == 5 && healthy == 5);
}

static void an_enabled_ref_toggles_the_current_row() {
    auto world = small_world();
    const auto e = spawn_numbered(world, 300, Stunned{});
    CHECK_DONE(world.each([](const Number& n, ingot::enabled_ref<Stunned> stunned) { stunned.set(n.value % 3 == 0); }));
    CHECK_DONE(world.each<ingot::present<Stunned>>([](ingot::enabled_ref<Stunned> bit) { bit.set(!bit.get()); }));
    for (int i = 0; i < 300; ++i) CHECK(world.is_enabled<Stunned>(e[i]) == (i % 3 != 0));
}

static void a_callback_sees_its_own_writes_through_the_world() {
    auto world = small_world();
    const auto e = spawn_numbered(world, 200);
    // Each row depends on the one before, so a loop that assumed no overlap would go wrong.
    const Number* first = world.get<Number>(e[0]);
    CHECK_DONE(world.each([first](Number& number) { number.value = first->value + 1; }));
    CHECK(world.get<Number>(e[0])->value == 1 && world.get<Number>(e[1])->value == 2);

    int pairs = 0;
    CHECK_DONE(world.each([&](const Number&) { CHECK_DONE(world.each([&](const Number&) { ++pairs; })); }));
    CHECK(pairs == 200 * 200);
}

static void a_query_serves_callbacks_that_take_part_of_it() {
    auto world = small_world();
    auto query =
        world.make_query<Number, const Team, const Health*, ingot::without<Dead>, ingot::match_index>().or_abort();
    const auto e = spawn_numbered(world, 4, Team{1});
    CHECK_DONE(world.set(e[0], Team{2}));
    CHECK_DONE(world.add<Dead>(e[1]));
    CHECK_DONE(query.each([](const Team& team, Number& number) { number.value = team.id * 10; }));
    CHECK(matching<>(world) == numbers{1, 10, 10, 20});

    entity listed[3] = {};
    CHECK(query.entities(listed).or_abort() == 3 && query.entities({}).or_abort() == 3);
    CHECK_DONE(query.each([&](ingot::match_index index, entity self) { CHECK(listed[index] == self); }));

    CHECK_DONE(query.filter(Team{2}));
    CHECK(query.entities(listed).or_abort() == 1 && listed[0] == e[0]);
    CHECK_DONE(query.clear_filter<Team>());
    CHECK(query.count().or_abort() == 3);
}

static void only_a_parameter_without_const_marks_a_change() {
    auto world = small_world();
    const auto e = spawn_numbered(world, 3, Position{});
    const auto moved = world.make_query<ingot::changed<Position>, const Number>().or_abort();
    const auto reported = [&] {
        int count = 0;
        CHECK_DONE(moved.each([&](const Position&, const Number&) { ++count; }));
        return count;
    };
    CHECK(reported() == 3 && reported() == 0);
    CHECK_DONE(world.each([](const Position&, Number&) {}));
    CHECK_DONE(world.each([](span<const Position>) {}));
    CHECK(world.get<Position>(e[0]) && reported() == 0);
    CHECK_DONE(world.each([](Position&) {}));
    CHECK(reported() == 3);
    CHECK_DONE(world.each([](span<Position>) {}));
    CHECK(reported() == 3);
    CHECK(world.get_mut<Position>(e[0]) && reported() == 3);
}

static void a_query_tells_whether_it_matches_an_entity() {
    auto world = small_world();
    const auto e = spawn_numbered(world, 3, Team{1}, Stunned{});
    CHECK_DONE(world.enable<Stunned>(e[1], false));
    CHECK_DONE(world.set(e[2], Team{2}));
    auto query = world.make_query<const Team, ingot::with<Stunned>>().or_abort();
    CHECK(query.matches(e[0]) && !query.matches(e[1]) && query.matches(e[2]) && !query.matches(entity::none));
    CHECK_DONE(query.filter(Team{2}));
    CHECK(!query.matches(e[0]) && query.matches(e[2]) && !ingot::query<const Team>().matches(e[2]));
}

static void a_count_that_is_kept_can_be_tested_for_success() {
    auto world = small_world();
    const auto query = world.make_query<const Number>().or_abort();
    const auto none = query.count(), failed = ingot::query<const Number>().count();
    CHECK(none && *none == 0 && !failed && *query.count() == 0);
    const ingot::result<size_t> plain = query.count();
    CHECK(plain && *plain == 0);
}

static void a_namesake_does_not_get_the_query_of_another_type() {
    auto world = small_world();
    int calls = 0;
    {
        struct State { int value; };
        CHECK_DONE(world.spawn(State{1}));
        CHECK_DONE(world.each([&](const State&) { ++calls; }));
    }
    struct State { int value; };
    CHECK_FAILS(INGOT_MISMATCH, world.each([&](const State&) { ++calls; }));
    CHECK_FAILS(INGOT_MISMATCH, world.spawn(State{2}));
    CHECK(calls == 1);
}

int main() {
    a_namesake_does_not_get_the_query_of_another_type();
    a_query_tells_whether_it_matches_an_entity();
    a_count_that_is_kept_can_be_tested_for_success();
    parameters_may_come_in_any_order();
    a_callback_may_be_a_function_or_keep_state();
    filters_follow_their_table();
    a_filter_sets_the_match_of_a_parameter();
    a_pointer_is_null_where_the_component_is_missing();
    masks_are_walked_at_every_density_and_length();
    spans_come_with_the_shared_value_and_are_empty_where_optional();
    an_enabled_ref_toggles_the_current_row();
    a_callback_sees_its_own_writes_through_the_world();
    a_query_serves_callbacks_that_take_part_of_it();
    only_a_parameter_without_const_marks_a_change();
}
