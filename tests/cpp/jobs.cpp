// Jobs on real threads: parallel and background callbacks, lanes and lookups.
#include "support/fixtures.hpp"

#include <atomic>
#include <memory>

using ingot::job_options;

static void a_parallel_job_visits_each_match_once(const thread_pool& pool) {
    auto world = pool.make_world();
    const auto e = spawn_numbered(world, 5000, Stunned{}, Health{0});
    for (int i = 0; i < 5000; i += 5) CHECK_DONE(world.enable<Stunned>(e[i], false));
    std::vector<int> gathered(4000, -1);
    size_t per_worker[4] = {};
    CHECK_DONE(world.each_parallel<ingot::with<Stunned>>(
        [&](const Number& number, Health& health, ingot::match_index index, ingot::worker_index worker) {
            ++health.points;
            gathered[index] = number.value;
            CHECK(worker < 4);
            ++per_worker[worker];
        },
        job_options("gather").grain(64)));
    for (int i = 0; i < 5000; ++i) CHECK(world.get<Health>(e[i])->points == (i % 5 != 0));
    for (int i = 0; i < 4000; ++i) CHECK(gathered[i] == i + i / 4 + 1);
    CHECK(per_worker[0] + per_worker[1] + per_worker[2] + per_worker[3] == 4000);
}

static void a_serial_job_takes_its_rows_in_order(const thread_pool& pool) {
    auto world = pool.make_world();
    spawn_numbered(world, 5000);
    int next = 0;
    CHECK_DONE(
        world.each_parallel([&](const Number& n) { CHECK(n.value == next++); }, job_options().grain(64).serial()));
    CHECK(next == 5000);
}

static void a_background_job_keeps_its_callback_until_it_is_finished(const thread_pool& pool) {
    auto world = pool.make_world();
    const auto e = spawn_numbered(world, 3000);
    const auto query = world.make_query<Number>().or_abort();
    const auto amount = std::make_shared<int>(3);
    CHECK_DONE(world.each_async([amount](Number& number) { number.value += *amount; }));
    const auto doubling = query.each_async([factor = std::make_unique<int>(2), amount](Number& number) {
        number.value *= *factor;
    });
    CHECK(amount.use_count() >= 2);
    CHECK_FAILS(INGOT_BUSY, world.spawn());
    CHECK_DONE(world.wait(doubling.or_abort()));
    CHECK(amount.use_count() == 1 && world.get<Number>(e[2999])->value == 6004);
}

static void const_decides_which_jobs_conflict(const thread_pool& pool) {
    error_log errors;
    auto world = pool.make_world(errors.desc());
    const auto e = spawn_numbered(world, 100, Health{});
    CHECK_DONE(world.each_async([](const Number&, Health&) {}));
    CHECK(world.get<Number>(e[0]) && !world.get_mut<Number>(e[0]) && !world.get<Health>(e[0]));
    CHECK_DONE(world.sync());
    CHECK(world.get<Health>(e[0]) && errors.messages.size() == 2);
}

static uint64_t checksum_after_recording(ingot::world world) {
    spawn_numbered(world, 2000, Target{});
    auto buffer = world.make_commands().or_abort();
    const auto fire = [](entity self, const Number& number, ingot::commands& commands) {
        if (number.value % 2) return CHECK_DONE(commands.destroy(self));
        const entity shot = commands.spawn(Target{self}, Name{long_text(number.value)}).or_abort();
        CHECK_DONE(commands.patch(self, &Target::who, shot));
    };
    CHECK_DONE(world.each_parallel(fire, job_options().grain(64).record_into(buffer)));
    CHECK(buffer.playback().or_abort() == 0 && world.entity_count() == 2000);
    CHECK_DONE(world.each([&](entity self, const Number& number, const Target& shot) {
        CHECK(world.get<Target>(shot.who)->who == self && world.get<Name>(shot.who)->text == long_text(number.value));
    }));
    return world.checksum().or_abort();
}

static void lanes_give_the_same_world_with_and_without_threads(const thread_pool& pool) {
    CHECK(checksum_after_recording(pool.make_world()) == checksum_after_recording(small_world()));
}

static void a_callback_that_takes_commands_needs_a_buffer(const thread_pool& pool) {
    error_log errors;
    auto world = pool.make_world(errors.desc());
    spawn_numbered(world, 1);
    const auto record = [](const Number&, ingot::commands) { CHECK(false); };
    CHECK_FAILS(INGOT_INVALID_ARGUMENT, world.each_parallel(record));
    CHECK_FAILS(INGOT_INVALID_ARGUMENT, world.each_async(record));
    CHECK(errors.last_has("record_into"));

    auto other = small_world();
    auto foreign = other.make_commands().or_abort();
    CHECK_FAILS(INGOT_MISMATCH, world.each_async(record, job_options().record_into(foreign)));
}

static void lookups_reach_other_entities(const thread_pool& pool) {
    auto world = pool.make_world();
    const entity boss = world.spawn(Health{5000}, Shield{1}).or_abort();
    CHECK_DONE(world.add(entity::globals, Velocity{2, 0}));
    spawn_numbered(world, 2000, Target{boss});
    const auto strike = [](entity self, const Target& target, ingot::lookup<Health> health,
                           const ingot::lookup<const Velocity>& wind, ingot::lookup<Shield> shields) {
        health.get(target.who)->points -= int(wind.get(entity::globals)->x);
        CHECK(!health.get(self) && !wind.get(entity::none) && !shields.is_enabled(self));
        if (shields.is_enabled(target.who)) CHECK_DONE(shields.enable(target.who, false));
    };
    CHECK_DONE(world.each_parallel(strike, job_options().grain(64)));
    CHECK(world.get<Health>(boss)->points == 1000 && !world.is_enabled<Shield>(boss));
}

static void a_lookup_sees_what_the_same_job_wrote(const thread_pool& pool) {
    auto world = pool.make_world();
    entity last = world.spawn(Number{0}).or_abort();
    for (int i = 0; i < 1000; ++i) last = world.spawn(Number{0}, Target{last}).or_abort();
    CHECK_DONE(world.each_parallel([](Number& depth, const Target& parent, ingot::lookup<const Number> depths) {
        depth.value = depths.get(parent.who)->value + 1;
    }));
    CHECK(world.get<Number>(last)->value == 1000);
}

static void a_disjoint_job_writes_through_lookups(const thread_pool& pool) {
    auto world = pool.make_world();
    const auto e = spawn_numbered(world, 2000);
    for (const entity own : e) CHECK_DONE(world.spawn(Target{own}));
    const auto query = world.make_query<const Target, ingot::lookup<Number>>().or_abort();
    CHECK_DONE(query.each_parallel([](const Target& own, ingot::lookup<Number> all) { ++all.get(own.who)->value; },
                                   job_options().grain(64).disjoint()));
    for (int i = 0; i < 2000; ++i) CHECK(world.get<Number>(e[i])->value == i + 1);
}

template <int N> struct Late { int value; };

static void the_owner_registers_types_while_a_job_records(const thread_pool& pool) {
    auto world = pool.make_world();
    spawn_numbered(world, 20000);
    auto buffer = world.make_commands().or_abort();
    CHECK_DONE(world.each_async([](entity e, const Number& n, ingot::commands commands) {
        CHECK_DONE(commands.add(e, Health{n.value}));
    }, job_options().grain(64).record_into(buffer)));
    CHECK_DONE(world.register_components<Late<0>, Late<1>, Late<2>, Late<3>>());
    CHECK_DONE(world.sync());
    CHECK_DONE(buffer.playback());
    CHECK(count_of<Health>(world) == 20000);
}

template <int N> struct LateName { std::string text; };

template <int... N>
static void workers_register_the_same_types_at_once(const thread_pool& pool, std::integer_sequence<int, N...>) {
    for (int round = 0; round < 20; ++round) {
        auto world = pool.make_world();
        spawn_numbered(world, 512);
        auto buffer = world.make_commands().or_abort();
        CHECK_DONE(world.each_parallel([&](entity e, const Number& n, ingot::commands commands) {
            CHECK(!world.has<Dead>(e));
            CHECK_DONE(commands.add(e, Late<N>{n.value}..., LateName<N>{long_text(n.value)}...));
        }, job_options().grain(64).record_into(buffer)));
        CHECK(buffer.playback().or_abort() == 0 && count_of<Late<N>..., LateName<N>...>(world) == 512);
        CHECK_DONE(world.each([](const Number& n, const Late<N>&... late, const LateName<0>& name) {
            CHECK((... && (late.value == n.value)) && name.text == long_text(n.value));
        }));
    }
}

static void several_threads_read_a_const_world(const thread_pool& pool) {
    auto threads = pool.make_world();
    spawn_numbered(threads, 512);
    for (int round = 0; round < 20; ++round) {
        auto world = small_world();
        spawn_numbered(world, 10, Health{2});
        const ingot::world& readable = world;
        std::atomic<int> total{0};
        // The jobs of another world serve as the host's threads.
        CHECK_DONE(threads.each_parallel([&](ingot::span<const Number>) {
            CHECK_DONE(readable.each<ingot::without<Dead>>([&](const Health& health) { total += health.points; }));
        }, job_options().grain(64)));
        CHECK(total == 8 * 20);
    }
}

int main() {
    const thread_pool pool(4);
    a_parallel_job_visits_each_match_once(pool);
    a_serial_job_takes_its_rows_in_order(pool);
    a_background_job_keeps_its_callback_until_it_is_finished(pool);
    const_decides_which_jobs_conflict(pool);
    lanes_give_the_same_world_with_and_without_threads(pool);
    a_callback_that_takes_commands_needs_a_buffer(pool);
    lookups_reach_other_entities(pool);
    a_lookup_sees_what_the_same_job_wrote(pool);
    a_disjoint_job_writes_through_lookups(pool);
    the_owner_registers_types_while_a_job_records(pool);
    workers_register_the_same_types_at_once(pool, std::make_integer_sequence<int, 3>{});
    several_threads_read_a_const_world(pool);
}
