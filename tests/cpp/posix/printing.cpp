// What a world without an on_error prints: each failure that no status tells of, and nothing else.
#include "../support/fixtures.hpp"

#include <unistd.h>

#include <algorithm>

/// What `work` writes to the standard error stream.
template <class Work>
static std::string stderr_of(Work work) {
    int ends[2];
    const int original = dup(STDERR_FILENO);
    CHECK(original >= 0 && pipe(ends) == 0 && dup2(ends[1], STDERR_FILENO) >= 0 && close(ends[1]) == 0);
    work();
    CHECK(dup2(original, STDERR_FILENO) >= 0 && close(original) == 0);
    std::string text;
    for (char next; read(ends[0], &next, 1) == 1;) text += next;
    CHECK(close(ends[0]) == 0);
    return text;
}

static bool is_one_line_with(const std::string& text, const char* part) {
    return std::count(text.begin(), text.end(), '\n') == 1 && text.find(part) != std::string::npos;
}

static void a_refused_read_in_a_job_is_a_fault_and_is_printed_once(const thread_pool& pool) {
    auto world = pool.make_world();
    const auto e = spawn_numbered(world, 2000, Health{});
    const auto peek = [&](entity self, Number& number) { number.value = world.get<Health>(self) ? 1 : -1; };
    const auto system = world.add_system(ingot::system_options("peek").grain(64), peek).or_abort();
    ingot::status outcome;
    for (int frame = 0; frame < 2; ++frame) {
        CHECK(is_one_line_with(stderr_of([&] { outcome = world.update(0); }), "ingot_get"));
        CHECK(outcome.code() == INGOT_JOB_FAULT && world.get<Number>(e[1999])->value == -1);
    }
    CHECK(is_one_line_with(stderr_of([&] { outcome = world.each_parallel(peek); }), "ingot_get"));
    CHECK(outcome.code() == INGOT_JOB_FAULT);
    CHECK_DONE(world.remove_system(system));
    CHECK(stderr_of([&] { outcome = world.update(0); }).empty() && outcome);
}

static void a_read_that_a_job_in_flight_refuses_is_a_fault(const thread_pool& pool) {
    auto world = pool.make_world();
    const auto e = spawn_numbered(world, 1);
    ingot::status outcome;
    const std::string printed = stderr_of([&] {
        CHECK_DONE(world.each_async([](Number&) {}));
        CHECK(!world.get<Number>(e[0]));
        // This finishes the first job. Its callback must be destroyed once, whichever call reports the fault.
        const auto second =
            world.each_async([text = long_text(1)](Number& number) { number.value = int(text.size()); });
        const ingot::status synced = world.sync();
        outcome = second ? synced : second;
    });
    CHECK(outcome.code() == INGOT_JOB_FAULT && is_one_line_with(printed, "ingot_get"));
    CHECK(world.get<Number>(e[0])->value == 41);
}

static void failures_that_a_status_or_on_error_tells_of_are_not_printed() {
    error_log errors;
    CHECK(stderr_of([&] {
        auto world = small_world(), heard = small_world(errors.desc());
        CHECK_DONE(world.add_system("fail", [](ingot::world& lent) { CHECK(!lent.destroy(entity::none)); }));
        for (int i = 0; i < 50; ++i) CHECK(!world.set(entity::globals, Number{}) && world.update(0));
        CHECK(!world.batch(1).with_each(std::vector<Number>()).spawn());
        {
            struct State { int value; };
            CHECK_DONE(world.spawn(State{}));
        }
        struct State { int value; };
        CHECK(!world.spawn(State{}));
        spawn_numbered(heard, 1);
        CHECK_DONE(heard.each_parallel([&](entity e, const Number&) { CHECK(!heard.get<Number>(e)); }));
    }).empty());
    CHECK(errors.last_has("ingot_get"));
}

static void a_command_that_fails_at_playback_is_printed() {
    ingot_world_desc desc{};
    desc.max_entities = 1;
    auto world = small_world(desc);
    CHECK_DONE(world.add_system("waves", [](ingot::commands commands) { CHECK_DONE(commands.spawn(Number{})); }));
    CHECK_DONE(world.update(0));
    CHECK(is_one_line_with(stderr_of([&] { CHECK_FAILS(INGOT_JOB_FAULT, world.update(0)); }), "max_entities"));
}

static void a_buffer_that_goes_before_its_job_is_printed() {
    auto world = small_world();
    CHECK(is_one_line_with(stderr_of([&] {
        {
            auto buffer = world.make_commands().or_abort();
            CHECK_DONE(world.each_async([](entity, ingot::commands) {}, ingot::job_options().record_into(buffer)));
        }
        world = ingot::world();
    }), "ingot_commands_free"));
}

static void a_refusal_to_replace_the_world_is_printed() {
    auto world = small_world();
    spawn_numbered(world, 1);
    const auto restart = [&](const Number&) { world = small_world(); };
    CHECK(is_one_line_with(stderr_of([&] { CHECK_DONE(world.each(restart)); }), "ingot_world_free"));
}

struct Wide { double a, b; };
template <> struct ingot::component_traits<Wide> { static constexpr const char* name = "Number"; };

static void a_read_with_another_layout_is_printed() {
    auto world = small_world();
    const auto e = spawn_numbered(world, 2);
    CHECK(is_one_line_with(stderr_of([&] { CHECK(!world.get<Wide>(e[0]) && !world.get<Wide>(e[1])); }), "\"Number\""));
}

int main() {
    const thread_pool pool(3);
    a_refused_read_in_a_job_is_a_fault_and_is_printed_once(pool);
    a_read_that_a_job_in_flight_refuses_is_a_fault(pool);
    failures_that_a_status_or_on_error_tells_of_are_not_printed();
    a_command_that_fails_at_playback_is_printed();
    a_buffer_that_goes_before_its_job_is_printed();
    a_refusal_to_replace_the_world_is_printed();
    a_read_with_another_layout_is_printed();
}
