// Tracing, statistics and reports through the C++ header.
#include "support/fixtures.hpp"

static size_t occurrences(const std::string& text, const std::string& part) {
    size_t count = 0;
    for (size_t at = text.find(part); at != std::string::npos; at = text.find(part, at + 1)) ++count;
    return count;
}

static auto append_to(std::string& text) {
    return [&text](std::string_view part) {
        text += part;
        return true;
    };
}

static void a_trace_has_spans_from_the_owner_and_from_systems(const thread_pool& pool) {
    auto world = pool.make_world();
    spawn_numbered(world, 1024, Position{});
    const auto move = [](ingot::span<Position> positions, ingot::tracer tracer) {
        const ingot::trace_span span(tracer, "inner");
        for (Position& p : positions) p.x += 1;
    };
    CHECK_DONE(world.add_system(ingot::system_options("move").grain(256), move));
    CHECK_DONE(ingot::start_trace(world));
    {
        const ingot::trace_span span(world, "outer");
        CHECK_DONE(world.update(0));
        CHECK_FAILS(INGOT_BUSY, ingot::stop_trace(world));
    }
    CHECK_DONE(ingot::stop_trace(world));
    std::string trace, json, page;
    CHECK_DONE(ingot::write_trace(world, append_to(trace)));
    CHECK(occurrences(trace, "\"name\":\"outer\"") == 1 && occurrences(trace, "\"name\":\"inner\"") == 4);
    CHECK_DONE(ingot::write_report_json(world, append_to(json)));
    CHECK_DONE(ingot::write_report_html(world, append_to(page)));
    CHECK(json[0] == '{' && page[0] == '<' && occurrences(page, json) == 1);
    CHECK_FAILS(INGOT_WRITE_FAILED, ingot::write_trace(world, [](std::string_view) { return false; }));
    CHECK(ingot::world_stats(world)->trace_bytes > 0);
    CHECK_DONE(ingot::clear_trace(world));
    CHECK(ingot::world_stats(world)->trace_bytes == 0);
}

static void a_span_that_is_refused_does_nothing() {
    error_log log;
    auto world = small_world(log.desc());
    CHECK_DONE(ingot::start_trace(world));
    { const ingot::trace_span unnamed(world, nullptr); }
    CHECK(log.last_has("name is NULL") && ingot::world_stats(world)->trace_events == 0);
    ingot::world empty;
    const ingot::trace_span nowhere(empty, "nowhere");
    CHECK_FAILS(INGOT_INVALID_ARGUMENT, ingot::world_stats(empty));
}

static void statistics_go_to_lambdas() {
    auto world = small_world();
    spawn_numbered(world, 300, Team{7});
    CHECK_DONE(world.add_system("count", [](const Number&) {}));
    size_t entities = 0;
    int team = 0;
    std::string order;
    CHECK_DONE(ingot::archetype_stats(world, [&](const ingot_archetype_stats& stats) { entities += stats.entities; }));
    CHECK_DONE(ingot::component_stats(world, [&](const ingot_component_stats& stats) {
        if (stats.value_count == 1) team = static_cast<const Team*>(stats.values[0].value)->id;
    }));
    CHECK_DONE(ingot::system_stats(world, [&](const ingot_system_stats& stats) { (order += stats.name) += ' '; }));
    CHECK(entities == 300 && team == 7 && order == "ingot.pre_update ingot.update count ingot.post_update ");
}

int main() {
    const thread_pool pool(3);
    a_trace_has_spans_from_the_owner_and_from_systems(pool);
    a_span_that_is_refused_does_nothing();
    statistics_go_to_lambdas();
}
