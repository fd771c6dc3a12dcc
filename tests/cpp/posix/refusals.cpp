// What a program prints before it ends over a refused call: one message, at once, that says the cure.
#include "../support/fixtures.hpp"

#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <functional>

namespace direct = ingot::direct;

/// Ends a child as a crash on a NULL would, with no later chance to print.
[[noreturn]] static void stop() { _exit(0); }

struct ending {
    bool aborted;
    std::string printed;

    bool has(const char* part) const { return printed.find(part) != std::string::npos; }
    long lines() const { return std::count(printed.begin(), printed.end(), '\n'); }
    bool aborts_with(const char* part) const { return aborted && lines() == 1 && has(part); }
    bool prints(const char* part) const { return !aborted && lines() == 1 && has(part); }
    bool is_silent() const { return !aborted && printed.empty(); }
};

/// Runs `work` in a child process, with a world that has one entity.
static ending ending_of(const std::function<void(direct::world&, entity)>& work) {
    int ends[2], how = 0;
    CHECK(pipe(ends) == 0);
    const pid_t child = fork();
    CHECK(child >= 0);
    if (child == 0) {
        const rlimit no_core{};
        CHECK(setrlimit(RLIMIT_CORE, &no_core) == 0 && dup2(ends[1], STDERR_FILENO) >= 0);
        {
            auto world = direct::world::create();
            work(world, world.spawn(Number{1}, Shield{2}));
        }
        stop();
    }
    CHECK(close(ends[1]) == 0);
    std::string text;
    for (char next; read(ends[0], &next, 1) == 1;) text += next;
    CHECK(close(ends[0]) == 0 && waitpid(child, &how, 0) == child);
    CHECK(how == 0 || (WIFSIGNALED(how) && WTERMSIG(how) == SIGABRT));
    return {how != 0, text};
}

using world_call = void (*)(direct::world&, entity);

static ending in_a_system(world_call make) {
    return ending_of([&](direct::world& world, entity e) {
        world.add_system("chase", [&](Number&) { make(world, e), stop(); });
        world.update(0);
    });
}

static void a_refused_read_in_a_job_aborts_or_prints_at_once() {
    const ending got = in_a_system([](direct::world& w, entity e) { (void)w.get<Number>(e); });
    CHECK(got.aborts_with("ingot_get: job \"chase\"") && got.has("Number") && got.has("use a lookup"));
    CHECK(in_a_system([](direct::world& w, entity e) { (void)w.get_mut<Number>(e); }).aborts_with("ingot_get_mut"));
    CHECK(in_a_system([](direct::world& w, entity e) { (void)w.is_enabled<Shield>(e); }).aborts_with("is_enabled"));
    CHECK(in_a_system([](direct::world& w, entity e) { (void)w.checked().get<Number>(e); }).prints("job \"chase\""));
    CHECK(in_a_system([](direct::world& w, entity e) {
        (void)w.checked().get<Number>(e);
        (void)w.checked().get<Shield>(e);
    }).lines() == 2);
    CHECK(ending_of([](direct::world& world, entity e) {
        const auto query = world.make_query<const Number>();
        world.each_parallel([&](Number&) { (void)query.matches(e), stop(); });
    }).aborts_with("ingot_query_matches"));
    CHECK(ending_of([](direct::world& world, entity e) {
        const auto borrowed = direct::world::borrow(world.handle());
        world.each_parallel([&](Number&) { (void)borrowed.get<Number>(e), stop(); });
    }).aborts_with("take a lookup"));
}

static void what_is_merely_missing_is_no_refusal() {
    CHECK(in_a_system([](direct::world& w, entity e) {
        CHECK(w.has<Number>(e) && !w.has<Health>(e) && !w.is_alive(entity::none));
    }).is_silent());
    CHECK(ending_of([](direct::world& world, entity e) {
        world.each_async([](Number&) {});
        CHECK(!world.checked().get<Number>(e));
        CHECK(!world.get<Shield>(entity::globals) && !world.get<Health>(e));
        CHECK_FAILS(INGOT_JOB_FAULT, world.checked().sync());
    }).prints("ingot_get"));
}

static void an_empty_direct_world_aborts_on_any_read() {
    CHECK(ending_of([](direct::world&, entity e) { (void)direct::world().get<Number>(e); }).aborts_with("empty"));
    CHECK(ending_of([](direct::world&, entity e) { (void)direct::world().has<Number>(e); }).aborts_with("empty"));
    CHECK(ending_of([](direct::world&, entity e) { (void)direct::world().is_alive(e); }).aborts_with("empty"));
}

/// Makes a call in the destructor of the value that the world holds.
struct Parent {
    Parent(world_call given, direct::world& w, entity e) : make(given), world(&w), child(e) {}
    Parent(Parent&& other) noexcept
        : make(std::exchange(other.make, nullptr)), world(other.world), child(other.child) {}
    ~Parent() {
        if (make) make(*world, child), stop();
    }

    world_call make;
    direct::world* world;
    entity child;
};

static ending in_a_destructor(bool with_the_world, world_call make) {
    return ending_of([&](direct::world& world, entity e) {
        const entity parent = world.spawn(Parent(make, world, e));
        if (!with_the_world) world.destroy(parent);
    });
}

static void a_destructor_is_told_at_once() {
    for (const bool last : {false, true}) {
        CHECK(in_a_destructor(last, [](direct::world& w, entity e) { (void)w.get<Number>(e); })
                  .aborts_with("destructor"));
        CHECK(in_a_destructor(last, [](direct::world& w, entity e) { (void)w.checked().get<Number>(e); })
                  .prints("destructor"));
        CHECK(in_a_destructor(last, [](direct::world& w, entity e) { w.destroy(e); }).aborts_with("destructor"));
    }
    CHECK(in_a_destructor(true, [](direct::world& w, entity e) { CHECK(!w.is_alive(e) && !w.has<Number>(e)); })
              .is_silent());
}

static void a_failed_frame_aborts_with_one_message() {
    CHECK(ending_of([](direct::world& world, entity) {
        world.add_system(std::string("fall").c_str(), [](Number&, ingot::singleton<const Health>) {});
        world.update(0);
    }).aborts_with("job \"fall\", component \"Health\""));
    CHECK(ending_of([](direct::world& world, entity e) {
        world.add_system("raw", [&](Number&) { ingot_get(world.handle(), ingot_entity(e), world.id<Number>()); });
        world.update(0);
    }).aborts_with("ingot_get"));
}

static void a_new_type_in_a_job_is_not_blamed_on_registering() {
    const ending spawned = in_a_system([](direct::world& w, entity) { w.spawn(Dead{}); });
    CHECK(spawned.aborts_with("record a command") && spawned.has("\"Dead\"") && spawned.has("job \"chase\""));
    CHECK(!spawned.has("register"));
}

int main() {
    a_refused_read_in_a_job_aborts_or_prints_at_once();
    what_is_merely_missing_is_no_refusal();
    an_empty_direct_world_aborts_on_any_read();
    a_destructor_is_told_at_once();
    a_failed_frame_aborts_with_one_message();
    a_new_type_in_a_job_is_not_blamed_on_registering();
}
