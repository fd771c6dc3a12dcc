// One name for a type under every compiler, and no two types under one name.
#include "namesakes.hpp"

#include <array>

namespace game {

template <class T, size_t N = 4> struct Ring { T items[N]; };
template <bool On> struct Flag {};
template <class... Ts> struct Box { int value; };
template <auto Value> struct Tag { int value; };
enum Side { left, right };
enum class Layer { ground, sky };
inline namespace v2 {
struct Speed { float value; };
} // namespace v2
namespace v1 {
struct Speed { float value; };
} // namespace v1

} // namespace game

using namespace game;

template <class T>
constexpr bool is_named(std::string_view name) {
    return ingot::detail::name_of<T>().text == name && ingot::detail::name_facts<T>().portable;
}

static_assert(is_named<Stat<Life>>("game::Stat<game::Life,float>"));
static_assert(is_named<Ring<int>>("game::Ring<int,4>") && is_named<Flag<true>>("game::Flag<true>"));
static_assert(is_named<Box<unsigned long, short, unsigned, signed char>>(
    "game::Box<unsigned long,short,unsigned int,signed char>"));
static_assert(is_named<Box<int64_t, uint64_t>>("game::Box<long,unsigned long>"));
static_assert(is_named<Box<const int*, char* const, Life&, const float[2], void(int, bool)>>(
    "game::Box<const int*,char*const,game::Life&,const float[2],void(int,bool)>"));
static_assert(is_named<Box<>>("game::Box<>") && is_named<Tag<-12>>("game::Tag<-12>"));
static_assert(is_named<Tag<'a'>>("game::Tag<97>") && is_named<Tag<right>>("game::Tag<game::Side::right>"));
static_assert(is_named<Tag<Layer::sky>>("game::Tag<game::Layer::sky>"));
static_assert(is_named<Tag<Layer{7}>>("game::Tag<game::Layer::7>"));
static_assert(is_named<Speed>("game::Speed") && is_named<std::array<Speed, 2>>("std::array<game::Speed,2>"));
static_assert(is_named<Box<std::string>>(
    "game::Box<std::basic_string<char,std::char_traits<char>,std::allocator<char>>>"));

namespace {

struct State { int mode; };
struct Tally { float sum; };
static_assert(is_named<Box<State>>("game::Box<{anonymous}::State>"));

template <class First, class Second>
void the_second_is_refused() {
    error_log errors;
    auto world = small_world(errors.desc());
    const entity e = world.spawn(First{}).or_abort();
    CHECK_DONE(world.each([](First&) {}));
    CHECK_FAILS(INGOT_MISMATCH, world.add(e, Second{}));
    CHECK(errors.last_has("component_traits::name"));
    CHECK_FAILS(INGOT_MISMATCH, world.each([](Second&) { CHECK(false); }));
    CHECK(!world.get<Second>(e) && world.get<First>(e));
    CHECK(!ingot::world::borrow(world.handle()).or_abort().get<Second>(e));

    // In a world of its own it is a component like any other.
    CHECK_DONE(small_world().spawn(Second{}));
}

[[maybe_unused]] auto one_counter() {
    struct Counter { int value; std::string text; };
    static_assert(is_named<Counter>("Counter"));
    return Counter{};
}

[[maybe_unused]] auto another_counter() {
    return [] {
        struct Counter { int value; std::string text; };
        static_assert(is_named<Counter>("Counter"));
        return Counter{};
    }();
}

void namesakes_in_another_file_are_refused() {
    error_log errors;
    auto world = small_world(errors.desc());
    const entity e = world.spawn(State{2}, Tally{3}).or_abort();
    CHECK(add_other_state(world, e) == INGOT_MISMATCH && add_other_tally(world, e) == INGOT_MISMATCH);
    CHECK(!has_other_state(world, e) && world.get<State>(e)->mode == 2);
    CHECK(world.get<Stat<Life>>(spawn_with_stat(world))->value == 5);
}

} // namespace

void names_tell_types_apart() {
    the_second_is_refused<decltype(one_counter()), decltype(another_counter())>();
    the_second_is_refused<Box<long>, Box<long long>>();
    the_second_is_refused<Tag<1>, Tag<1u>>();
    the_second_is_refused<Speed, v1::Speed>();
    namesakes_in_another_file_are_refused();
}
