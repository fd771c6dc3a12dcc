// How types become components: names, layouts, defaults, fields, and ids in several worlds.
#include "support/fixtures.hpp"

#include <cstring>

namespace game {
struct Speed { float value; };
template <class A, class B> struct Pair { A a; B b; };
enum class Mood : uint8_t { calm, angry };
} // namespace game

namespace {
struct Hidden { int value; };
} // namespace

struct alignas(256) Aligned { float value; };
struct Renamed { int value; };
struct Namesake { double a, b; };
struct Padded { bool flag; entity friends[2]; uint16_t level; };
struct Cell {
    int index, scratch;
    bool operator==(const Cell& other) const { return index == other.index; }
};
template <int N> struct Many { int value; };

template <> struct ingot::component_traits<Renamed> { static constexpr const char* name = "from C"; };
template <> struct ingot::component_traits<Namesake> { static constexpr const char* name = "from C"; };
template <> struct ingot::component_traits<Padded> {
    using entity_fields = ingot::fields<&Padded::friends>;
    using data_fields = ingot::fields<&Padded::level, &Padded::flag>;
};
template <> struct ingot::component_traits<Cell> {
    static constexpr uint32_t flags = INGOT_SHARED;
    static uint64_t hash(const Cell& cell) { return static_cast<uint64_t>(cell.index); }
};

template <class T>
static ingot_component_desc describe(ingot::world& world) {
    CHECK_DONE(world.register_components<T>());
    ingot_component_desc desc{};
    desc.struct_size = sizeof desc;
    CHECK_OK(ingot_component_info(world.handle(), world.id<T>(), &desc));
    return desc;
}

static void a_component_is_named_after_its_type() {
    auto world = small_world();
    CHECK(describe<Position>(world).name == std::string("Position"));
    CHECK(describe<game::Speed>(world).name == std::string("game::Speed"));
    CHECK(describe<game::Mood>(world).name == std::string("game::Mood"));
    CHECK(describe<Hidden>(world).name == std::string("{anonymous}::Hidden"));
    CHECK(describe<Renamed>(world).name == std::string("from C"));
    using Nested = game::Pair<unsigned int, game::Pair<game::Speed, double>>;
    CHECK(describe<Nested>(world).name == std::string("game::Pair<unsigned int,game::Pair<game::Speed,double>>"));
}

static void layout_and_flags_come_from_the_type() {
    auto world = small_world();
    CHECK(describe<Position>(world).size == sizeof(Position) && describe<Position>(world).align == alignof(Position));
    CHECK(describe<Dead>(world).size == 0);
    CHECK(describe<Stunned>(world).flags == INGOT_ENABLEABLE && describe<Team>(world).flags == INGOT_SHARED);
    for (const entity e : spawn_numbered(world, 3, Aligned{})) {
        CHECK(reinterpret_cast<uintptr_t>(world.get<Aligned>(e)) % 256 == 0);
    }
    CHECK(world.id<ingot::prefab>() == INGOT_TAG_PREFAB && world.id<ingot::inactive>() == INGOT_TAG_INACTIVE);
}

static void member_initialisers_are_the_default_for_c_too() {
    auto world = small_world();
    const entity e = world.spawn().or_abort();
    CHECK_DONE(world.register_components<Health, Name>());
    CHECK_OK(ingot_add(world.handle(), static_cast<ingot_entity>(e), world.id<Health>(), nullptr));
    CHECK_OK(ingot_add(world.handle(), static_cast<ingot_entity>(e), world.id<Name>(), nullptr));
    CHECK(world.get<Health>(e)->points == 100);
    world.get_mut<Name>(e)->text += long_text(1);
    CHECK(world.get<Name>(e)->text == long_text(1));
}

static void bytes_between_declared_fields_are_not_in_the_checksum() {
    const auto checksum = [](int garbage, uint16_t level) {
        auto world = small_world();
        Padded value;
        std::memset(&value, garbage, sizeof value);
        value.flag = true;
        value.friends[0] = value.friends[1] = entity::globals;
        value.level = level;
        CHECK_DONE(world.spawn(value));
        return world.checksum().or_abort();
    };
    CHECK(checksum(0x00, 7) == checksum(0xff, 7));
    CHECK(checksum(0x00, 7) != checksum(0x00, 8));
}

static void hash_and_equality_stand_in_for_the_bytes() {
    auto world = small_world();
    for (const Cell cell : {Cell{1, 1}, Cell{1, 2}, Cell{2, 2}}) CHECK_DONE(world.spawn(cell));
    CHECK(world.shared_values<Cell>({}).or_abort() == 2);
}

static void placeholders_resolve_in_each_element_of_an_entity_field() {
    auto world = small_world();
    CHECK_DONE(world.register_components<Padded>());
    auto buffer = world.make_commands().or_abort();
    const entity a = buffer.spawn().or_abort(), b = buffer.spawn().or_abort();
    const entity holder = buffer.spawn(Padded{true, {a, b}, 3}).or_abort();
    CHECK_DONE(buffer.playback());
    const Padded* stored = world.get<Padded>(buffer.resolve(holder));
    CHECK(stored->friends[0] == buffer.resolve(a) && stored->friends[1] == buffer.resolve(b) && stored->level == 3);
    CHECK(world.is_alive(stored->friends[0]) && world.is_alive(stored->friends[1]));
}

static void each_world_has_ids_of_its_own() {
    auto first = small_world(), second = small_world();
    CHECK_DONE(first.register_components<Position, Health>());
    CHECK_DONE(second.register_components<Health, Position>());
    CHECK(first.id<Position>() != second.id<Position>());
    for (int i = 0; i < 4; ++i) {
        ingot::world& world = i % 2 ? first : second;
        const entity e = world.spawn(Position{float(i), 0}, Health{i}).or_abort();
        CHECK(world.get<Position>(e)->x == float(i) && world.get<Health>(e)->points == i);
        CHECK(world.id<Position>() == ingot_component_find(world.handle(), "Position"));
    }
}

template <int... N>
static void types_that_share_a_bucket_keep_their_ids(std::integer_sequence<int, N...>) {
    auto world = small_world();
    const entity e = world.spawn(Many<N>{N}...).or_abort();
    CHECK((... && (world.get<Many<N>>(e)->value == N)));

    // Of the keys of 40 types, some fall in the same one of 256 buckets.
    std::vector<int> buckets(256);
    CHECK((... || (++buckets[ingot::detail::info<Many<N>>::key % 256] > 1)));
}

static void reading_registers_nothing_and_reports_nothing() {
    error_log errors;
    auto world = small_world(errors.desc());
    const entity e = world.spawn().or_abort();
    CHECK(!world.has<Position>(e) && !world.get<Position>(e) && !world.get_mut<Position>(e));
    CHECK(!world.is_enabled<Stunned>(e) && world.shared_values<Team>({}).or_abort() == 0);
    const Position stale{};
    const Position* found[] = {&stale};
    CHECK_DONE(world.get_many<Position>({&e, 1}, found));
    CHECK(!found[0] && world.id<Position>() == 0 && errors.messages.empty());
}

static void a_borrowed_world_shares_components_with_c() {
    ingot_world* raw = nullptr;
    CHECK_OK(ingot_world_new(nullptr, &raw));
    ingot_component_desc desc{};
    desc.struct_size = sizeof desc;
    desc.name = "from C";
    desc.size = sizeof(int);
    ingot_value value{0, 0, nullptr};
    ingot_entity made = 0;
    CHECK_OK(ingot_component_register(raw, &desc, &value.component));
    CHECK_OK(ingot_spawn(raw, &value, 1, &made));
    {
        auto world = ingot::world::borrow(raw).or_abort();
        CHECK(world.id<Renamed>() == value.component && world.get<Renamed>(entity{made})->value == 0);
        CHECK_DONE(world.each([](Renamed& renamed) { renamed.value = 5; }));
        CHECK_DONE(world.add_system("outlives its wrapper", [](Renamed& renamed, ingot::commands commands, entity e) {
            CHECK_DONE(commands.set(e, Renamed{renamed.value + 1}));
        }));
    }
    CHECK_OK(ingot_update(raw, 0));
    CHECK(*static_cast<const int*>(ingot_get(raw, made, value.component)) == 6);
    ingot_world_free(raw);
    CHECK_FAILS(INGOT_INVALID_ARGUMENT, ingot::world::borrow(nullptr));
}

static void a_namesake_with_another_layout_is_refused() {
    error_log errors;
    auto world = small_world(errors.desc());
    const entity e = world.spawn(Renamed{1}).or_abort();
    CHECK(!world.get<Namesake>(e) && errors.last_has("from C"));
    CHECK_FAILS(INGOT_MISMATCH, world.spawn(Namesake{}));
    CHECK_FAILS(INGOT_MISMATCH, world.each([](Namesake&) { CHECK(false); }));
    CHECK(world.entity_count() == 1 && world.get<Renamed>(e)->value == 1);
}

struct Label {
    explicit Label(std::string given) : text(std::move(given)) {}
    std::string text;
};
struct Ratio {
    explicit Ratio(int given) : divisor(given) {}
    int divisor;
};

struct Secret { std::string key = "unset"; };
template <> struct ingot::component_traits<Secret> { static constexpr uint32_t flags = INGOT_NO_DEFAULT; };

static void c_cannot_make_a_value_that_no_constructor_would() {
    error_log errors;
    auto world = small_world(errors.desc());
    const entity bare = world.spawn().or_abort(), full = world.spawn(Label("door"), Ratio(2), Secret{}).or_abort();
    for (const ingot_component id : {world.id<Label>(), world.id<Ratio>(), world.id<Secret>()}) {
        CHECK_STATUS(ingot_add(world.handle(), static_cast<ingot_entity>(bare), id, nullptr), INGOT_INVALID_ARGUMENT);
        CHECK_STATUS(ingot_set(world.handle(), static_cast<ingot_entity>(full), id, nullptr), INGOT_INVALID_ARGUMENT);
    }
    CHECK(!world.has<Label>(bare) && world.get<Label>(full)->text == "door" && world.get<Ratio>(full)->divisor == 2);
    CHECK_DONE(world.reserve(10, Label("any"), Ratio(1)));
}

struct Terrain {
    int seed = 1;
    unsigned char cells[16 << 20];
    entity owner;
};
struct Atlas {
    std::string name = "world";
    float heights[4 << 20];
};

static void a_component_may_be_larger_than_the_stack() {
    auto world = small_world();
    CHECK_DONE(world.add<Terrain, Atlas>(entity::globals));
    CHECK(world.get<Terrain>(entity::globals)->seed == 1 && world.get<Atlas>(entity::globals)->name == "world");
}

struct Material { uint8_t pass; uint64_t texture; };
template <> struct ingot::component_traits<Material> { static constexpr uint32_t flags = INGOT_SHARED; };

static void shared_values_that_differ_only_in_padding_are_one() {
    auto world = small_world();
    Material material;
    for (int garbage = 0; garbage < 4; ++garbage) {
        Material* volatile target = &material;
        std::memset(target, garbage, sizeof material);
        target->pass = 1;
        target->texture = 7;
        if (garbage < 3) CHECK_DONE(world.spawn(material));
    }
    auto query = world.make_query<const Material>().or_abort();
    CHECK_DONE(query.filter(material));
    CHECK(world.shared_values<Material>({}).or_abort() == 1 && query.count().or_abort() == 3);
}

int main() {
    c_cannot_make_a_value_that_no_constructor_would();
    a_component_may_be_larger_than_the_stack();
    shared_values_that_differ_only_in_padding_are_one();
    a_component_is_named_after_its_type();
    layout_and_flags_come_from_the_type();
    member_initialisers_are_the_default_for_c_too();
    bytes_between_declared_fields_are_not_in_the_checksum();
    hash_and_equality_stand_in_for_the_bytes();
    placeholders_resolve_in_each_element_of_an_entity_field();
    each_world_has_ids_of_its_own();
    types_that_share_a_bucket_keep_their_ids(std::make_integer_sequence<int, 40>{});
    reading_registers_nothing_and_reports_nothing();
    a_borrowed_world_shares_components_with_c();
    a_namesake_with_another_layout_is_refused();
}
