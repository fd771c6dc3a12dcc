// Components and worlds that the tests of the C++ header share.
#ifndef INGOT_TESTS_FIXTURES_HPP
#define INGOT_TESTS_FIXTURES_HPP

#include <ingot/executors/threads.h>
#include <ingot/ingot.hpp>

#include <string>
#include <vector>

#include "check.h"

#define CHECK_DONE(...) CHECK_OK((__VA_ARGS__).code())
#define CHECK_FAILS(want, ...) check_status(__FILE__, __LINE__, #__VA_ARGS__, (__VA_ARGS__).code(), want)

using ingot::entity;

struct Position { float x, y; };
struct Velocity { float x, y; };
struct Health { int points = 100; };
struct Number { int value; };
struct Dead {};
struct Stunned {};
struct Shield { int strength; };
struct Team { int id; };
struct Target { entity who; };
struct Name { std::string text; };

template <> struct ingot::component_traits<Stunned> { static constexpr uint32_t flags = INGOT_ENABLEABLE; };
template <> struct ingot::component_traits<Shield> { static constexpr uint32_t flags = INGOT_ENABLEABLE; };
template <> struct ingot::component_traits<Team> { static constexpr uint32_t flags = INGOT_SHARED; };
template <> struct ingot::component_traits<Target> { using entity_fields = ingot::fields<&Target::who>; };

/// Too long for a string to hold inline, so that it owns memory.
inline std::string long_text(int number) { return std::string(40, 'x') + std::to_string(number); }

/// What on_error heard.
struct error_log {
    std::vector<std::string> messages;

    ingot_world_desc desc() {
        ingot_world_desc listening{};
        listening.user = this;
        listening.on_error = [](void* self, ingot_status, const char* message) {
            static_cast<error_log*>(self)->messages.emplace_back(message);
        };
        return listening;
    }
    bool last_has(const char* text) const {
        return !messages.empty() && messages.back().find(text) != std::string::npos;
    }
};

/// Small chunks, so that a few hundred entities fill several.
inline ingot::world small_world(ingot_world_desc desc = {}) {
    desc.chunk_capacity = 256;
    return ingot::world::create(desc).or_abort();
}

struct thread_pool {
    explicit thread_pool(uint32_t threads) { CHECK_OK(ingot_threads_new(threads, &pool)); }
    thread_pool(const thread_pool&) = delete;
    ~thread_pool() { ingot_threads_free(pool); }

    ingot::world make_world(ingot_world_desc desc = {}) const {
        desc.executor = ingot_threads_executor(pool);
        return small_world(desc);
    }

    ingot_threads* pool = nullptr;
};

/// Entities whose Number is their index in the result, each with these values too.
template <class... Values>
std::vector<entity> spawn_numbered(ingot::world& world, int count, const Values&... values) {
    std::vector<entity> entities;
    for (int i = 0; i < count; ++i) entities.push_back(world.spawn(Number{i}, values...).or_abort());
    return entities;
}

template <class... Terms>
size_t count_of(ingot::world& world) {
    return world.make_query<Terms...>().or_abort().count().or_abort();
}

#endif
