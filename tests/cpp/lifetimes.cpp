// Memory and lifetimes: the host's allocator, running out of it, and objects that outlive their world.
#include "support/checked_allocator.hpp"

#include <atomic>
#include <memory>

/// Makes a call, and once more if the one failing allocation fell in it.
template <class Call>
static auto retried(Call call) {
    auto first = call();
    return first.code() == INGOT_OUT_OF_MEMORY ? call().or_abort() : std::move(first).or_abort();
}

static void any_allocation_may_fail_without_a_leak() {
    for (size_t failing = 1;; ++failing) {
        checked_allocator memory;
        memory.failing_call = failing;
        const auto token = std::make_shared<int>();
        {
            auto world = retried([&] { return ingot::world::create(memory.desc()); });
            Name name{long_text(1)};
            const entity e = retried([&] { return world.spawn(std::move(name), Number{1}); });
            retried([&] { return world.each([](Number& number) { number.value += 10; }); });
            retried([&] { return world.each_async([token](Number& number, const Health*) { number.value += 100; }); });
            CHECK_DONE(world.sync());
            retried([&] { return world.add_system("system", [token](const Position&) {}); });
            retried([&] { return world.add_group(ingot::system_options("group").when([token] { return true; })); });
            retried([&] { return world.on_add<Dead>([token] {}); });
            const auto query = retried([&] { return world.make_query<const Name, ingot::without<Stunned>>(); });
            const auto buffer = retried([&] { return world.make_commands(); });
            const auto snapshot = retried([&] { return world.make_snapshot(); });
            CHECK(world.get<Name>(e)->text == long_text(1) && world.get<Number>(e)->value == 111);
            CHECK(query.count().or_abort() == 1 && token.use_count() == 4);
        }
        CHECK(token.use_count() == 1);
        if (memory.calls < failing) break;
    }
}

/// A type's first use allocates in the wrapper too, and more so if the type has hooks.
template <class Fresh>
static void a_job_that_runs_out_in_a_first_use_drops_all_of_its_commands() {
    for (size_t failing = 1;; ++failing) {
        checked_allocator memory;
        auto world = small_world(memory.desc());
        const entity e = world.spawn(Number{1}).or_abort();
        auto buffer = world.make_commands().or_abort();
        ingot::status added;
        const auto record = [&](const Number&, ingot::commands commands) {
            CHECK_DONE(commands.add<Dead>(e));
            memory.failing_call = memory.calls + failing;
            added = commands.add(e, Fresh{});
            memory.failing_call = 0;
        };
        CHECK_DONE(world.each_parallel(record, ingot::job_options().record_into(buffer)));
        if (!added) CHECK_FAILS(INGOT_OUT_OF_MEMORY, buffer.playback());
        CHECK_DONE(buffer.playback());
        CHECK(world.has<Dead>(e) == bool(added) && world.has<Fresh>(e) == bool(added));
        if (added) {
            CHECK(failing > 1);
            break;
        }
    }
}

static void a_steady_frame_allocates_nothing(const thread_pool& pool) {
    checked_allocator memory;
    auto world = pool.make_world(memory.desc());
    spawn_numbered(world, 1000, Position{}, Velocity{});
    CHECK_DONE(world.add_system("count", [](Number& number) { ++number.value; }));
    struct alignas(128) Wide { float value; } wide{1};
    size_t warm = 0;
    for (int frame = 0; frame < 10; ++frame) {
        if (frame == 2) warm = memory.calls;
        CHECK_DONE(world.each([](Position& p) { ++p.x; }));
        CHECK_DONE(world.each_parallel([](Position& p) { ++p.y; }));
        CHECK_DONE(world.each_async([frame](Velocity& v) { v.x = float(frame); }));
        CHECK_DONE(world.each_async([wide](Position& p) {
            const Wide* volatile address = &wide;
            CHECK(reinterpret_cast<uintptr_t>(address) % 128 == 0);
            p.x += wide.value;
        }));
        CHECK_DONE(world.sync());
        CHECK_DONE(world.update(0));
    }
    CHECK(memory.calls == warm);
}

static void reserved_memory_serves_later_spawns() {
    checked_allocator memory;
    auto world = small_world(memory.desc());
    struct Unique { std::unique_ptr<int> value; };
    CHECK_DONE(world.reserve(1000, Unique{}, Team{1}));
    const size_t reserved = memory.calls;
    for (int i = 0; i < 1000; ++i) CHECK_DONE(world.spawn(Unique{}, Team{1}));
    CHECK(memory.calls == reserved);
}

static void the_wrapper_and_the_lanes_take_turns_at_the_allocator(const thread_pool& pool) {
    checked_allocator memory;
    auto world = pool.make_world(memory.desc());
    spawn_numbered(world, 30000);
    auto buffer = world.make_commands().or_abort();
    std::atomic<int> recorded{0};
    CHECK_DONE(world.each_async([&](const Number& number, ingot::commands commands) {
        CHECK_DONE(commands.spawn(number));
        ++recorded;
    }, ingot::job_options().record_into(buffer)));
    for (int i = 0; i < 2000; ++i) CHECK_DONE(world.unlisten(world.on_send<Dead>([] {}).or_abort()));
    CHECK_DONE(world.sync());
    CHECK(recorded == 30000);
}

static void an_incomplete_allocator_is_refused() {
    error_log errors;
    checked_allocator memory;
    ingot_world_desc desc = errors.desc();
    desc.allocator = &memory.table;
    desc.chunk_capacity = 100;
    CHECK_FAILS(INGOT_INVALID_ARGUMENT, ingot::world::create(desc));
    desc.chunk_capacity = 0;
    memory.table.free = nullptr;
    CHECK_FAILS(INGOT_INVALID_ARGUMENT, ingot::world::create(desc));
    CHECK(errors.last_has("allocator"));
}

static void objects_that_outlive_their_world_refuse_calls() {
    checked_allocator memory;
    ingot::query<Number> query;
    ingot::command_buffer buffer;
    ingot::snapshot snapshot;
    const auto all_refuse = [&] {
        CHECK_FAILS(INGOT_INVALID_ARGUMENT, query.each([](Number&) {}));
        CHECK_FAILS(INGOT_INVALID_ARGUMENT, query.each_async([](Number&) {}));
        CHECK_FAILS(INGOT_INVALID_ARGUMENT, query.bulk_add<Health>());
        CHECK_FAILS(INGOT_INVALID_ARGUMENT, buffer.spawn(Number{}));
        CHECK_FAILS(INGOT_INVALID_ARGUMENT, buffer.playback());
        CHECK_FAILS(INGOT_INVALID_ARGUMENT, snapshot.capture());
    };
    all_refuse();
    {
        auto world = small_world(memory.desc());
        query = world.make_query<Number>().or_abort();
        buffer = world.make_commands().or_abort();
        snapshot = world.make_snapshot().or_abort();
        CHECK_DONE(snapshot.capture());
        CHECK_DONE(buffer.spawn(Number{}));
    }
    all_refuse();
}

static void an_empty_world_refuses_calls() {
    checked_allocator memory;
    auto world = small_world(memory.desc());
    const entity e = world.spawn(Number{}).or_abort();
    world = ingot::world();
    CHECK(memory.blocks.empty() && !world.handle() && !world.get<Number>(e) && !world.is_alive(e));
    CHECK_FAILS(INGOT_INVALID_ARGUMENT, world.spawn(Number{}));
    CHECK_FAILS(INGOT_INVALID_ARGUMENT, world.batch(1).spawn());
    CHECK_FAILS(INGOT_INVALID_ARGUMENT, world.each([](Number&) {}));
    CHECK_FAILS(INGOT_INVALID_ARGUMENT, world.add_system("late", [](ingot::world&) {}));
    CHECK_FAILS(INGOT_INVALID_ARGUMENT, world.on_add<ingot::prefab>([] {}));
    CHECK_FAILS(INGOT_INVALID_ARGUMENT, world.make_commands());
    CHECK_FAILS(INGOT_INVALID_ARGUMENT, world.compact());
}

static void a_callback_may_own_objects_of_its_world(const thread_pool& pool) {
    error_log errors;
    checked_allocator memory;
    ingot_world_desc desc = errors.desc();
    desc.allocator = &memory.table;
    {
        auto world = pool.make_world(desc);
        spawn_numbered(world, 3000);
        const auto add = [&](const char* name) {
            return world.add_system(name, [query = world.make_query<Number>().or_abort(),
                                           buffer = world.make_commands().or_abort()](ingot::world&) {
                CHECK(query.count().or_abort() == 3000 && buffer.handle());
            }).or_abort();
        };
        add("kept");
        CHECK_DONE(world.remove_system(add("removed")));
        CHECK_DONE(world.update(0));
        // This one is still in flight when the world goes.
        CHECK_DONE(world.each_async([&world](entity e, const Number&) { CHECK(world.has<Number>(e)); }));
    }
    CHECK(errors.messages.empty());
}

static void a_buffer_that_goes_before_its_job_is_left_to_the_world(const thread_pool& pool) {
    error_log errors;
    auto world = pool.make_world(errors.desc());
    spawn_numbered(world, 3000);
    {
        auto buffer = world.make_commands().or_abort();
        const auto destroy = [](entity e, ingot::commands commands) { CHECK_DONE(commands.destroy(e)); };
        CHECK_DONE(world.each_async(destroy, ingot::job_options().record_into(buffer)));
    }
    CHECK_DONE(world.sync());
    CHECK(errors.last_has("ingot_commands_free") && world.entity_count() == 3000);
}

static void a_world_is_not_replaced_inside_its_own_callback(const thread_pool& pool) {
    static ingot::world* current;
    error_log errors;
    checked_allocator memory;
    ingot_world_desc desc = errors.desc();
    desc.allocator = &memory.table;
    auto world = pool.make_world(desc), next = small_world();
    current = &world;
    const entity e = world.spawn(Name{long_text(1)}).or_abort();
    const auto restart = [&](const Name& name) {
        world = std::move(next);
        CHECK(name.text == long_text(1) && next.handle());
    };
    CHECK_DONE(world.each(restart));
    CHECK_DONE(world.each([](const Name&) { *current = small_world(); }));
    CHECK_DONE(world.each_parallel(restart));
    CHECK_DONE(world.on_send<Name>(restart));
    CHECK_DONE(world.send(Name{long_text(1)}));
    CHECK_DONE(world.add_system("captured", [&](ingot::world&) { world = ingot::world(); }));
    CHECK_DONE(world.add_system("lent", [](ingot::world& lent) { lent = small_world(); }));
    CHECK_DONE(world.update(0));
    CHECK(errors.messages.size() == 6 && world.get<Name>(e)->text == long_text(1));
    CHECK_DONE(world.validate());

    world = std::move(next);
    CHECK(memory.blocks.empty() && world.entity_count() == 0 && errors.messages.size() == 6);
}

int main() {
    const thread_pool pool(3);
    any_allocation_may_fail_without_a_leak();
    a_job_that_runs_out_in_a_first_use_drops_all_of_its_commands<Health>();
    a_job_that_runs_out_in_a_first_use_drops_all_of_its_commands<Name>();
    a_steady_frame_allocates_nothing(pool);
    reserved_memory_serves_later_spawns();
    the_wrapper_and_the_lanes_take_turns_at_the_allocator(pool);
    an_incomplete_allocator_is_refused();
    objects_that_outlive_their_world_refuse_calls();
    an_empty_world_refuses_calls();
    a_callback_may_own_objects_of_its_world(pool);
    a_buffer_that_goes_before_its_job_is_left_to_the_world(pool);
    a_world_is_not_replaced_inside_its_own_callback(pool);
}
