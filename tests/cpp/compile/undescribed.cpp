// Components that could give a wrong result. Each line with an `error:` comment must draw that message,
// and no other error may come.
#include <ingot/ingot.hpp>

#include <memory>
#include <queue>
#include <string>
#include <unordered_map>
#include <vector>

using ingot::entity;

struct Meter { float value; };
struct Short : Meter { int first, second; };
INGOT_FIELDS(Short, first, second); // error: leaves out a member of Short
struct Twice { int first, second; };
INGOT_FIELDS(Twice, first, first); // error: each only once
enum class Mode { hold };
INGOT_CONSTANTS(Mode, hold, hold); // error: each only once

struct Homing : Meter { entity target; };
struct Deep { std::vector<Homing> missiles; };
struct HalfListed : Meter { entity listed, forgotten; };
struct Either { entity who; union { int kind; double where; }; };
struct Referring { int& count; entity who; };
struct Waiting { std::queue<entity> line; };
struct Scored { std::unordered_map<float, entity> by_score; };
struct Node { entity who; std::vector<Node> children; };
struct ReadOnly { entity* items; };
struct Stale : Meter { int first, added; };
struct Unfriendly {
    int value;
    INGOT_FIELDS(Unfriendly, value);
};
union Blend { char small_one; double large_one; };
struct SharedOwner { std::shared_ptr<int> value; };
template <class T> struct Pool { struct Slot { T value; }; };

template <> struct ingot::component_traits<HalfListed> { using entity_fields = fields<&HalfListed::listed>; };
template <> struct ingot::component_traits<Stale> { using data_fields = fields<&Stale::value, &Stale::first>; };
template <> struct ingot::component_traits<Blend> { static constexpr uint32_t flags = INGOT_SHARED; };
template <> struct ingot::component_traits<SharedOwner> { static constexpr uint32_t flags = INGOT_SHARED; };
template <> struct ingot::container_traits<ReadOnly> {
    using item = entity;
    static void read(const ReadOnly&, item_visitor<const entity>);
};

void components(ingot::world& w) {
    (void)w.id<Homing>(); // error: write INGOT_FIELDS(Type, members...) for the struct
    (void)w.id<Deep>(); // error: write INGOT_FIELDS(Type, members...) for the struct
    (void)w.id<HalfListed>(); // error: write INGOT_FIELDS(Type, members...) for the struct
    (void)w.id<Either>(); // error: write INGOT_FIELDS(Type, members...) for the struct
    (void)w.id<Referring>(); // error: write INGOT_FIELDS(Type, members...) for the struct
    (void)w.id<Waiting>(); // error: specialise ingot::container_traits
    (void)w.id<Scored>(); // error: specialise ingot::container_traits
    (void)w.id<Node>(); // error: a type that contains itself
    (void)w.id<ReadOnly>(); // error: container_traits needs `update`
    (void)w.id<Stale>(); // error: data_fields leaves out a member
    (void)w.id<Unfriendly>(); // error: friend INGOT_FIELDS
    (void)w.id<Blend>(); // error: cannot compare all of this shared component
    (void)w.id<SharedOwner>(); // error: cannot compare all of this shared component
    (void)w.id<Pool<int>::Slot>(); // error: give it a component_traits::name
}
