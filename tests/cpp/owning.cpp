// Components that own something: their derived hooks, moves, and snapshots of them.
#include "support/fixtures.hpp"

#include <memory>
#include <set>

static size_t allocations = 0;

template <class T>
struct counting {
    using value_type = T;
    counting() = default;
    template <class U> counting(const counting<U>&) {}
    T* allocate(size_t count) { return ++allocations, std::allocator<T>().allocate(count); }
    void deallocate(T* items, size_t count) { std::allocator<T>().deallocate(items, count); }
    bool operator==(const counting&) const { return true; }
    bool operator!=(const counting&) const { return false; }
};
template <class T> using counted_vector = std::vector<T, counting<T>>;

/// Knows every live object by its address, so a byte-wise move, a leak or a second destruction shows.
struct Tracked {
    static inline std::set<const Tracked*> live;
    static inline int copies = 0;

    explicit Tracked(int initial = -1) : value(initial) { CHECK(live.insert(this).second); }
    Tracked(const Tracked& other) : Tracked(other.read()) { ++copies; }
    Tracked(Tracked&& other) noexcept : Tracked(other.read()) { other.value = 0; }
    Tracked& operator=(Tracked&& other) noexcept {
        value = std::exchange(other.value, 0);
        return *this;
    }
    ~Tracked() { CHECK(live.erase(this) == 1); }

    int read() const {
        CHECK(live.count(this) == 1);
        return value;
    }
    int value;
};
INGOT_FIELDS(Tracked, value);

struct Mesh { std::unique_ptr<int> data; };
struct Meshes { std::vector<std::unique_ptr<int>> parts; };
struct Scene {
    Scene() {}
    Meshes meshes;
};
struct Tags { std::vector<std::string> names; bool sorted; };
struct Route { counted_vector<Position> points; counted_vector<counted_vector<int>> stops; };
struct Handle { std::unique_ptr<int> data; };
struct Material {
    std::string path;
    bool operator==(const Material& other) const { return path == other.path; }
};

template <> struct ingot::component_traits<Scene> { static constexpr bool copyable = false; };
template <> struct ingot::component_traits<Tags> { static constexpr uint32_t flags = INGOT_SHARED; };
template <> struct ingot::component_traits<Handle> { static constexpr uint32_t flags = INGOT_TRIVIALLY_RELOCATABLE; };
template <> struct ingot::component_traits<Material> {
    static constexpr uint32_t flags = INGOT_SHARED;
    static uint64_t hash(const Material& material) { return material.path.size(); }
};

static void every_way_to_die_destroys_a_value_once() {
    {
        auto world = small_world();
        std::vector<entity> e;
        for (int i = 0; i < 600; ++i) e.push_back(world.spawn(Tracked(i), Number{i}).or_abort());
        CHECK(Tracked::live.size() == 600);

        CHECK_DONE(world.destroy(e[0]));
        CHECK_DONE(world.remove<Tracked>(e[300]));
        CHECK_DONE(world.add(e[1], Tracked(1)));
        CHECK_DONE(world.set(e[2], Tracked(2)));
        for (int i = 500; i < 600; ++i) CHECK_DONE(world.add<Dead>(e[i]));
        CHECK_DONE(world.make_query<ingot::with<Dead>>().or_abort().bulk_destroy());
        CHECK(Tracked::live.size() == 498);

        auto played = world.make_commands().or_abort(), unplayed = world.make_commands().or_abort();
        CHECK_DONE(played.add(e[300], Tracked(300)));
        CHECK_DONE(played.add(e[0], Tracked(0)));
        CHECK_DONE(unplayed.spawn(Tracked(7)));
        CHECK(played.playback().or_abort() == 1);
        CHECK_DONE(played.reset());
        CHECK(Tracked::live.size() == 500);
        CHECK_DONE(
            world.each([](const Tracked& tracked, const Number& number) { CHECK(tracked.read() == number.value); }));
    }
    CHECK(Tracked::live.empty());
}

static void an_rvalue_is_moved_and_an_lvalue_is_copied() {
    auto world = small_world();
    Tracked::copies = 0;
    Tracked original(5);
    const entity copied = world.spawn(original).or_abort();
    CHECK(Tracked::copies == 1 && original.read() == 5);
    const entity moved = world.spawn(std::move(original)).or_abort();
    CHECK(Tracked::copies == 1 && original.read() == 0);
    CHECK(world.get<Tracked>(copied)->read() == 5 && world.get<Tracked>(moved)->read() == 5);
}

static void strings_survive_moves_between_archetypes_and_chunks() {
    auto world = small_world();
    // A short string points into itself, and a long one at the heap.
    const auto text = [](int i) { return i % 2 ? long_text(i) : std::to_string(i); };
    std::vector<entity> e;
    for (int i = 0; i < 700; ++i) e.push_back(world.spawn(Name{text(i)}, Number{i}).or_abort());
    for (int i = 0; i < 700; i += 3) CHECK_DONE(world.add(e[i], Position{}));
    for (int i = 0; i < 700; i += 7) CHECK_DONE(world.destroy(e[i]));
    CHECK_DONE(world.compact());
    CHECK_DONE(world.instantiate(e[1]));
    CHECK_DONE(world.add(e[2], Position{}, *world.get<Name>(e[2])));
    int seen = 0;
    CHECK_DONE(world.each([&](const Name& name, const Number& number) { seen += name.text == text(number.value); }));
    CHECK(seen == 601);
}

static void values_that_only_move_go_in_at_once_recorded_and_in_a_batch() {
    auto world = small_world();
    const entity e = world.spawn(Mesh{std::make_unique<int>(1)}, Handle{std::make_unique<int>(2)}).or_abort();
    Meshes meshes;
    meshes.parts.push_back(std::make_unique<int>(3));
    CHECK_DONE(world.add(e, std::move(meshes), Scene()));
    CHECK(*world.get<Mesh>(e)->data == 1 && *world.get<Handle>(e)->data == 2 && *world.get<Meshes>(e)->parts[0] == 3);

    auto buffer = world.make_commands().or_abort();
    CHECK_DONE(buffer.add(e, Mesh{std::make_unique<int>(4)}));
    CHECK_DONE(buffer.playback());
    CHECK(*world.get<Mesh>(e)->data == 4);

    std::vector<Mesh> array(300);
    std::vector<entity> out(300);
    for (int i = 0; i < 300; ++i) array[i].data = std::make_unique<int>(i);
    CHECK_DONE(world.batch(300).with_each_moved(array).spawn(out));
    for (int i = 0; i < 300; ++i) CHECK(*world.get<Mesh>(out[i])->data == i && !array[i].data);

    const entity taker = world.spawn(std::move(*world.get_mut<Mesh>(out[9]))).or_abort();
    CHECK(*world.get<Mesh>(taker)->data == 9 && !world.get<Mesh>(out[9])->data);
    CHECK_FAILS(INGOT_NOT_COPYABLE, world.instantiate(e));
}

static void a_failed_call_hands_a_moved_value_back() {
    auto world = small_world();
    Mesh mesh[] = {{std::make_unique<int>(8)}};
    CHECK_FAILS(INGOT_NO_ENTITY, world.add(entity::none, std::move(mesh[0]), Tracked(1)));
    CHECK_FAILS(INGOT_NO_ENTITY, world.batch(1).with_each_moved(mesh).instantiate(entity::none));
    CHECK(*mesh[0].data == 8 && Tracked::live.empty());
}

static void shared_strings_are_interned_by_value() {
    auto world = small_world();
    // These two have one hash.
    for (const int number : {1, 2, 1, 1}) CHECK_DONE(world.spawn(Material{long_text(number)}));
    CHECK(world.shared_values<Material>({}).or_abort() == 2);
    auto query = world.make_query<const Material>().or_abort();
    CHECK_DONE(query.filter(Material{long_text(1)}));
    CHECK(query.count().or_abort() == 3);
}

static void shared_containers_need_no_hash_or_equality() {
    auto world = small_world();
    for (const int number : {1, 2, 1}) CHECK_DONE(world.spawn(Tags{{"a", long_text(number)}, true}));
    CHECK(world.shared_values<Tags>({}).or_abort() == 2);
    auto query = world.make_query<const Tags>().or_abort();
    CHECK_DONE(query.filter(Tags{{"a", long_text(1)}, true}));
    CHECK(query.count().or_abort() == 2);
}

static void a_steady_capture_or_restore_of_vectors_allocates_nothing() {
    auto world = small_world();
    const auto e = spawn_numbered(world, 600, Route{counted_vector<Position>(9), {{1, 2, 3}}});
    auto saved = world.make_snapshot().or_abort();
    CHECK_DONE(saved.capture());
    const auto advance = [&] { CHECK_DONE(world.each([](Route& route) { ++route.points[0].x; })); };
    advance();
    const size_t before = allocations;
    CHECK_DONE(saved.capture());
    advance();
    CHECK_DONE(saved.restore());
    CHECK(before > 0 && allocations == before && world.get<Route>(e[599])->points[0].x == 1);
}

/// Its assignment would share the number, and each would then delete it.
struct Boxed {
    Boxed() : number(new int(1)) {}
    Boxed(const Boxed& other) : number(new int(*other.number)) {}
    ~Boxed() { delete number; }
    int* number;
};
struct Constant { const int value; };
struct Constants { std::vector<Constant> all; };

static void a_capture_copies_what_cannot_be_assigned() {
    auto world = small_world();
    const entity e = world.spawn(Constants{{{1}}}).or_abort();
    CHECK_DONE(world.add<Boxed>(e));
    auto saved = world.make_snapshot().or_abort();
    for (int i = 0; i < 2; ++i) {
        *world.get_mut<Boxed>(e)->number = i;
        CHECK_DONE(saved.capture());
    }
    *world.get_mut<Boxed>(e)->number = 9;
    world.get_mut<Constants>(e)->all.clear();
    CHECK_DONE(saved.restore());
    CHECK(*world.get<Boxed>(e)->number == 1 && world.get<Constants>(e)->all.size() == 1);
}

static void a_restore_puts_back_values_and_the_handles_to_come() {
    {
        auto world = small_world();
        const entity e = world.spawn(Name{long_text(1)}, Tracked(1), Material{"stone"}, Number{1}).or_abort();
        auto saved = world.make_snapshot().or_abort();
        CHECK(!saved.restore());
        CHECK_DONE(saved.capture());
        const uint64_t checksum = world.checksum().or_abort();

        entity next[2];
        for (entity& spawned : next) {
            world.get_mut<Name>(e)->text = "changed";
            CHECK_DONE(world.set(e, Material{"glass"}));
            spawned = world.spawn(Tracked(2)).or_abort();
            CHECK(world.checksum().or_abort() != checksum);
            CHECK_DONE(saved.restore());
            CHECK(world.checksum().or_abort() == checksum && !world.is_alive(spawned));
            CHECK(world.get<Name>(e)->text == long_text(1) && world.get<Material>(e)->path == "stone");
            CHECK(world.get<Tracked>(e)->read() == 1);
        }
        CHECK(next[0] == next[1]);
        CHECK_DONE(world.validate());
    }
    CHECK(Tracked::live.empty());
}

static void a_capture_refuses_a_component_that_only_moves_by_name() {
    error_log errors;
    auto world = small_world(errors.desc());
    CHECK_DONE(world.spawn(Mesh{}));
    CHECK_FAILS(INGOT_NOT_COPYABLE, world.make_snapshot().or_abort().capture());
    CHECK(errors.last_has("Mesh"));
}

static void diff_names_the_first_entity_and_component_that_differ() {
    auto a = small_world(), b = small_world();
    CHECK_DONE(b.register_components<Material, Health>());
    const auto e = spawn_numbered(a, 4, Health{}, Material{"stone"});
    spawn_numbered(b, 4, Health{}, Material{"stone"});
    CHECK(a.diff(b)->entity == entity::none && a.checksum().or_abort() == b.checksum().or_abort());

    CHECK_DONE(b.destroy(e[3]));
    CHECK(a.diff(b)->entity == e[3] && !a.diff(b)->component);
    CHECK_DONE(b.set(e[2], Material{"wood"}));
    CHECK(a.diff(b)->entity == e[2] && a.diff(b)->component == std::string("Material"));
    b.get_mut<Health>(e[1])->points = 1;
    CHECK(a.diff(b)->entity == e[1] && a.diff(b)->component == std::string("Health"));
}

int main() {
    every_way_to_die_destroys_a_value_once();
    an_rvalue_is_moved_and_an_lvalue_is_copied();
    strings_survive_moves_between_archetypes_and_chunks();
    values_that_only_move_go_in_at_once_recorded_and_in_a_batch();
    a_failed_call_hands_a_moved_value_back();
    shared_strings_are_interned_by_value();
    shared_containers_need_no_hash_or_equality();
    a_steady_capture_or_restore_of_vectors_allocates_nothing();
    a_capture_copies_what_cannot_be_assigned();
    a_restore_puts_back_values_and_the_handles_to_come();
    a_capture_refuses_a_component_that_only_moves_by_name();
    diff_names_the_first_entity_and_component_that_differ();
}
