// The standard containers, and an engine's own through container_traits.
#include "zoo.hpp"

#include <deque>
#include <forward_list>
#include <list>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <tuple>
#include <unordered_map>
#include <unordered_set>
#include <variant>

namespace {

template <class T> struct Holds { T value; };
struct Item { uint8_t kind; entity owner; };
struct Nothing {};
struct Virtual { virtual ~Virtual() = default; };
struct Pinned {
    Pinned() {}
    Pinned(const Pinned&) = delete;
    void* address;
};
struct Closer { void operator()(int* number) const { delete number; } };

void containers_show_their_items() {
    CHECK_SHAPE("{[[{u8 entity}]]}", Holds<std::vector<std::vector<Item>>>);
    CHECK_SHAPE("{[{[char] [f32]}]}", Holds<std::map<std::string, std::optional<float>>>);
    CHECK_SHAPE("{[{i16*2}]}", Holds<std::deque<std::array<int16_t, 2>>>);
    CHECK_SHAPE("{[u16]}", Holds<std::u16string>);
    CHECK_SHAPE("{[{opaque}]}", Holds<std::vector<int*>>);
    CHECK_TEXT(json_of(std::vector<bool>{true, false}), "[true,false]");
    CHECK_TEXT(json_of(std::list<std::string>{"a", long_text(1)}), R"(["a",")" + long_text(1) + R"("])");
    CHECK_TEXT(json_of(std::forward_list<int>{1, 2}), "[1,2]");
    CHECK_TEXT(json_of(std::multiset<int>{2, 1, 2}), "[1,2,2]");
    CHECK_TEXT(json_of(std::map<int, bool>{{1, true}}), R"([{"first":1,"second":true}])");
    CHECK_TEXT(json_of(std::tuple<uint8_t, Nothing, double, std::string>{1, {}, 2, "c"}), R"([1,2.0,"c"])");
    CHECK_TEXT(json_of(std::make_unique<int>(3)), "[3]");
    CHECK_TEXT(json_of(std::variant<std::monostate, int, int>(std::in_place_index<2>, 5)), "[[[],[],[5]]]");
}

void what_cannot_be_shown_alike_everywhere_is_opaque() {
    CHECK_FAILS(INGOT_OPAQUE, checksum_of(Holds<std::unique_ptr<Virtual>>{}));
    CHECK_FAILS(INGOT_OPAQUE, checksum_of(Holds<std::unique_ptr<int[]>>{}));
    CHECK_FAILS(INGOT_OPAQUE, checksum_of(Holds<std::unique_ptr<Pinned>>{}));
    CHECK_FAILS(INGOT_OPAQUE, checksum_of(Holds<std::unique_ptr<int, Closer>>{}));
    CHECK_FAILS(INGOT_OPAQUE, checksum_of(Holds<std::unordered_set<float>>{}));
    CHECK_FAILS(INGOT_OPAQUE, checksum_of(Holds<std::unordered_multiset<int>>{}));
}

template <class T>
bool differ(T a, T b) {
    return *checksum_of(Holds<T>{std::move(a)}) != *checksum_of(Holds<T>{std::move(b)});
}

void checksums_follow_the_items() {
    CHECK(differ<std::vector<std::vector<int>>>({{1}, {2, 3}}, {{1, 2}, {3}}));
    CHECK(differ<std::optional<int>>(0, std::nullopt) && differ<std::optional<Nothing>>(Nothing{}, std::nullopt));
    CHECK((differ<std::variant<int, unsigned>>(1, 1u)));
    CHECK(!differ(std::make_unique<int>(1), std::make_unique<int>(1)));
    CHECK(ignores_garbage<Holds<std::optional<int>>>([](auto& holder) { new (&holder.value) std::optional<int>; }));

    // The larger has more entries than are sorted on the stack.
    for (const int count : {256, 700}) {
        std::unordered_map<int, int> up, down(5000);
        for (int i = 0; i < count; ++i) up[i * 37] = i, down[(count - 1 - i) * 37] = count - 1 - i;
        CHECK(!differ(up, down));
        CHECK_TEXT(json_of(up), json_of(std::map<int, int>(up.begin(), up.end())));
        ++down[37];
        CHECK(differ(up, down));
    }
    CHECK_TEXT(json_of(std::unordered_set<std::string>{"b", "c", "a"}), R"(["a","b","c"])");
}

template <class Make, class Find>
bool resolves_in(Make make, Find find) {
    using T = decltype(make(entity::none));
    return resolves([&](entity e) { return Holds<T>{make(e)}; },
                    [&](const Holds<T>& holder) { return find(holder.value); });
}

void placeholders_are_resolved_inside_containers() {
    const auto last = [](const auto& items) { return items.back(); };
    const auto held = [](const auto& one) { return *one; };
    CHECK(resolves_in([](entity e) { return std::deque{entity::none, e}; }, last));
    CHECK(resolves_in([](entity e) { return std::optional(e); }, held));
    CHECK(resolves_in([](entity e) { return std::make_unique<entity>(e); }, held));
    CHECK(resolves_in([](entity e) { return std::tuple(1, e); }, [](const auto& pair) { return std::get<1>(pair); }));
    CHECK(resolves_in([](entity e) { return std::variant<int, Item>(Item{1, e}); },
                      [](const auto& one) { return std::get_if<Item>(&one)->owner; }));
    CHECK(resolves_in([](entity e) { return std::map<int, std::vector<Item>>{{1, {{1, e}}}}; },
                      [](const auto& map) { return map.begin()->second[0].owner; }));

    // A key must be found under its new value. The entity of a placeholder comes before this one.
    static constexpr entity late{uint64_t{1} << 40};
    const auto by_key = [](const auto& map) {
        for (const auto& [key, value] : map) {
            if (value == 1 && map.size() == 2 && map.count(key) == 1 && map.count(late) == 1) return key;
        }
        return entity::none;
    };
    CHECK(resolves_in([](entity e) { return std::map<entity, int>{{e, 1}, {late, 2}}; }, by_key));
    CHECK(resolves_in([](entity e) { return std::unordered_map<entity, int>{{e, 1}, {late, 2}}; }, by_key));
}

/// Calls the `rebuild` of a container through the C API, as a loader does, with the items given.
template <class T, class Items>
bool rebuild(T& value, const Items& items) {
    auto world = loud_world();
    const ingot_container* container = type_info(world, component_info<Holds<T>>(world).fields[0].kind).container;
    auto next = items.begin();
    const auto fill = [](void* context, void* run, size_t count) {
        for (auto& item : ingot::span(static_cast<typename Items::value_type*>(run), count)) {
            item = *(*static_cast<decltype(next)*>(context))++;
        }
    };
    return container->rebuild(container->user, &value, items.size(), fill, &next);
}

template <class T, class Item>
bool rebuilds(T value, std::initializer_list<Item> items, const T& expected) {
    return rebuild(value, items) && value == expected;
}

struct Fussy {
    explicit Fussy(int) {}
};

void containers_can_be_rebuilt() {
    using Pair = std::pair<int, int>;
    CHECK(rebuilds(std::vector{9}, {1, 2}, {1, 2}) && rebuilds(std::list{9, 9, 9}, {1}, {1}));
    CHECK(rebuilds(std::string("old"), {'a', 'b'}, {"ab"}) &&
          rebuilds(std::vector<bool>{}, {true, false}, {true, false}));
    CHECK(rebuilds(std::optional<int>(), {1}, {1}) && rebuilds(std::set{9}, {2, 1}, {1, 2}));
    CHECK(rebuilds(std::unordered_map<int, int>{{9, 9}}, {Pair{1, 2}}, {{1, 2}}));

    std::optional<int> one;
    std::set<int> unique;
    std::unique_ptr<int> owned;
    CHECK(!rebuild(one, std::vector{1, 2}) && !rebuild(unique, std::vector{1, 1}));
    CHECK(rebuild(owned, std::vector{4}) && *owned == 4 && rebuild(owned, std::vector<int>{}) && !owned);

    auto world = loud_world();
    CHECK(!type_info(world, component_info<Holds<std::vector<Fussy>>>(world).fields[0].kind).container->rebuild);
}

struct Tree { int value; std::vector<Tree> children; };
struct Link { entity who; std::unique_ptr<Link> next; };

template <class T>
class Array {
public:
    std::vector<T> items;
    Array(std::initializer_list<T> given = {}) : items(given) {}
};
struct Texture { std::string path; };
struct Sprite { const Texture* texture; };

} // namespace

template <> struct ingot::component_traits<Link> { static constexpr bool allow_hidden_entities = true; };

template <class T>
struct ingot::container_traits<Array<T>> {
    using item = T;
    static void read(const Array<T>& array, item_visitor<const T> visit) {
        visit(array.items.data(), array.items.size());
    }
    static void update(Array<T>& array, item_visitor<T> visit) { visit(array.items.data(), array.items.size()); }
    static bool rebuild(Array<T>& array, size_t count, item_visitor<T> visit) {
        array.items.assign(count, T());
        update(array, visit);
        return true;
    }
};

template <>
struct ingot::container_traits<const Texture*> {
    using item = char;
    static void read(const Texture* texture, item_visitor<const char> visit) {
        if (texture) visit(texture->path.data(), texture->path.size());
    }
};

static void a_type_inside_itself_is_opaque_there() {
    CHECK_SHAPE("{i32 [{opaque}]}", Tree);
    CHECK_SHAPE("{entity [{opaque}]}", Link);
    CHECK_FAILS(INGOT_OPAQUE, checksum_of(Tree{}));
}

static void containers_of_one_shape_keep_their_own_functions() {
    const std::string json =
        json_of(Holds<std::tuple<std::set<int>, std::set<int, std::greater<int>>>>{{{1, 2}, {1, 2}}});
    CHECK(json.find("[[1,2],[2,1]]") != std::string::npos);
    CHECK(resolves([](entity e) { return std::pair(std::set{entity::none}, std::multiset{e, e}); },
                   [](const auto& sets) { return sets.second.size() == 2 ? *sets.second.begin() : entity::none; }));
}

static void an_adapter_shows_a_container_or_an_asset() {
    CHECK_SHAPE("{[{u8 entity}]}", Holds<Array<Item>>);
    CHECK(resolves_in([](entity e) { return Array<entity>{e}; }, [](const auto& array) { return array.items[0]; }));
    Array<int> array;
    CHECK(rebuild(array, std::vector{1, 2}) && array.items == (std::vector{1, 2}));

    const Texture stone{"stone.png"}, again{"stone.png"}, wood{"wood.png"};
    CHECK(*checksum_of(Sprite{&stone}) == *checksum_of(Sprite{&again}));
    CHECK(*checksum_of(Sprite{&stone}) != *checksum_of(Sprite{&wood}));
}

void containers_are_described() {
    containers_show_their_items();
    what_cannot_be_shown_alike_everywhere_is_opaque();
    checksums_follow_the_items();
    placeholders_are_resolved_inside_containers();
    containers_can_be_rebuilt();
    a_type_inside_itself_is_opaque_there();
    containers_of_one_shape_keep_their_own_functions();
    an_adapter_shows_a_container_or_an_asset();
}
