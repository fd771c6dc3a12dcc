// Aggregates, which describe themselves with no help.
#include "zoo.hpp"

#include <any>
#include <array>
#include <cfloat>
#include <functional>
#include <optional>

namespace {

enum class Stance : int8_t { crouch = -1, stand };
enum class Mode : uint16_t { hold, attack = 7 };
INGOT_CONSTANTS(Mode, hold, attack);

struct Scalars {
    bool a;
    int8_t b;
    int16_t c;
    int32_t d;
    int64_t e;
    uint8_t f;
    uint16_t g;
    uint32_t h;
    uint64_t i;
    float j;
    double k;
    char l;
    char32_t m;
    std::byte n;
    Stance o;
    entity p;
};
struct Unit { bool alive; float health; };
struct Squad { Unit leader; Unit others[3]; std::array<Unit, 2> spare; int16_t grid[2][3]; char name[8]; };
struct Precise { long double value; };

void members_have_their_types() {
    CHECK_SHAPE("{bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char u32 u8 i8 entity}", Scalars);
    CHECK_SHAPE("{{bool f32} {bool f32}*3 {bool f32}*2 i16*6 char*8}", Squad);
    CHECK_SHAPE("{i8}", Stance);
    CHECK_SHAPE("{f32*3}", std::array<float, 3>);
    CHECK(ignores_garbage<Squad>([](Squad& squad) {
        for (Unit* unit :
             {&squad.leader, squad.others, squad.others + 1, squad.others + 2, &squad.spare[0], &squad.spare[1]}) {
            unit->alive = true;
            unit->health = 5;
        }
        std::memset(squad.grid, 1, sizeof squad.grid);
        std::memset(squad.name, 'a', sizeof squad.name);
    }));
    CHECK(ignores_garbage<Precise>([](Precise& precise) { precise.value = 1.5L; }));
    CHECK(*checksum_of(Precise{1.5L}) != *checksum_of(Precise{-1.5L}));
}

struct Order { Mode mode; Unit unit; };
struct Named { int hit_points; Unit unit; };
INGOT_FIELDS(Named, unit, hit_points);
template <class T> struct Range { T low, high; };
template <class T> INGOT_FIELDS(Range<T>, low, high);

void names_come_from_the_macro_or_from_cpp20() {
    const std::string unit = names_are_found ? R"({"alive":true,"health":2.0})" : "[true,2.0]";
    CHECK_TEXT(json_of(Order{Mode::attack, {true, 2}}),
               names_are_found ? R"({"mode":"attack","unit":)" + unit + "}" : R"(["attack",)" + unit + "]");
    CHECK_TEXT(json_of(Named{3, {true, 2}}), R"({"hit_points":3,"unit":)" + unit + "}");
    CHECK_TEXT(json_of(Range<int>{1, 2}), R"({"low":1,"high":2})");
    CHECK_TEXT(json_of(Mode::hold), R"("hold")");

    struct Local { int first; float items[2]; };
    CHECK_TEXT(json_of(Local{1, {2, 3}}), names_are_found ? R"({"first":1,"items":[2.0,3.0]})" : "[1,[2.0,3.0]]");
}

struct Flags { uint8_t low : 3; bool on : 1; float weight; int32_t wide : 20; Mode mode : 3; entity owner; };
struct Whole { uint8_t low : 4, high : 4; };
struct Terrain { unsigned dirty : 1; uint16_t heights[8192]; };

void bit_fields_count_and_the_bits_between_them_do_not() {
    const auto fill = [](Flags& flags) {
        flags.low = 5;
        flags.on = true;
        flags.weight = 1;
        flags.wide = -7;
        flags.mode = Mode::attack;
        flags.owner = entity::none;
    };
    CHECK(ignores_garbage<Flags>(fill));
    const auto changes = [&](auto change) {
        return *checksum_after<Flags>(fill) !=
               *checksum_after<Flags>([&](Flags& flags) { fill(flags), change(flags); });
    };
    CHECK(changes([](Flags& flags) { flags.low = 1; }) && changes([](Flags& flags) { flags.on = false; }));
    CHECK(changes([](Flags& flags) { flags.wide ^= 1 << 18; }) &&
          changes([](Flags& flags) { flags.mode = Mode::hold; }));
    CHECK(resolves([](entity e) { return Flags{1, true, 0, 0, Mode::hold, e}; },
                   [](const Flags& flags) { return flags.owner; }));
    CHECK_SHAPE("{bytes}", Whole);
    CHECK_SHAPE("{[u8] u16*8192}", Terrain);
    static_assert(ingot::detail::info<Flags>::has_code && !ingot::detail::info<Scalars>::has_code);
}

struct Empty {};
struct Marker {};
struct WithEmptyBases : Empty, Marker { uint8_t a; entity b; Empty c; };
struct Meter { float value; bool full; };
struct Stamina : Meter {};
struct Owned { entity owner; int value; };
struct Both : Empty, Stamina, Owned {};
struct Regenerating : Meter { double rate; };
struct Homing : Meter { entity target; };
INGOT_FIELDS(Homing, value, full, target);
struct Segment : Meter { Meter end; };
INGOT_FIELDS(Segment, value, full, end);

void bases_are_part_of_the_struct() {
    CHECK_SHAPE("{u8 entity}", WithEmptyBases);
    CHECK_SHAPE("{f32 bool}", Stamina);
    CHECK_SHAPE("{f32 bool entity i32}", Both);
    CHECK_SHAPE("{f32 bool entity}", Homing);
    CHECK_SHAPE("{f32 bool {f32 bool}}", Segment);
    CHECK(resolves([](entity e) { return Both{{}, {}, {e, 1}}; }, [](const Both& both) { return both.owner; }));
    CHECK_SHAPE("{{bytes*5 bytes*8}}", Regenerating);
    CHECK(ignores_garbage<Regenerating>([](Regenerating& r) { r.value = 1, r.full = true, r.rate = 2; }));
}

struct Either { uint8_t kind; union { uint8_t small_one; uint64_t large_one; }; };
struct Listed { uint8_t kind; union { uint32_t half; entity whole; }; };
INGOT_FIELDS(Listed, kind, whole);
struct ListedBadly { uint8_t kind; union { uint32_t half; uint64_t whole; }; float last; };
INGOT_FIELDS(ListedBadly, kind, half, last);
union Payload { uint8_t byte; double number; };
struct Message { entity to; Payload payload; };
struct Unnamed { struct { float u, v; } uv; };

void a_union_is_opaque_until_a_member_is_chosen() {
    CHECK_FAILS(INGOT_OPAQUE, checksum_of(Either{}));
    CHECK_SHAPE("{u8 entity}", Listed);
    CHECK_FAILS(INGOT_OPAQUE, checksum_of(ListedBadly{}));
    CHECK_SHAPE("{entity {opaque}}", Message);
    CHECK_SHAPE("{bytes*8}", Unnamed);
}

struct Spaced { uint8_t a; alignas(64) float b; uint8_t c; };
#pragma pack(push, 1)
struct Packed { uint8_t a; uint32_t b; double c; };
#pragma pack(pop)
struct __attribute__((packed)) Squeezed { uint8_t a; entity b; float c; uint16_t d[2]; };

void alignment_and_packing_are_followed() {
    CHECK_SHAPE("{u8 f32 u8}", Spaced);
    CHECK(ignores_garbage<Spaced>([](Spaced& spaced) { spaced.a = spaced.c = 1, spaced.b = 2; }));
    CHECK_SHAPE("{u8 u32 f64}", Packed);
    CHECK_SHAPE("{u8 entity f32 u16*2}", Squeezed);
}

#define EIGHT(p) p##0, p##1, p##2, p##3, p##4, p##5, p##6, p##7
#define SIXTY_FOUR(p) \
    EIGHT(p##0), EIGHT(p##1), EIGHT(p##2), EIGHT(p##3), EIGHT(p##4), EIGHT(p##5), EIGHT(p##6), EIGHT(p##7)
struct Wide { int16_t SIXTY_FOUR(a); entity last; };
struct Widest { int16_t SIXTY_FOUR(a), EIGHT(b), EIGHT(c), EIGHT(d), EIGHT(e), f, g, h; bool hundredth; };
struct TooWide { uint8_t first; int16_t SIXTY_FOUR(a), SIXTY_FOUR(b); };
struct WideListed { int16_t SIXTY_FOUR(a), SIXTY_FOUR(b); entity last; };
INGOT_FIELDS(WideListed, SIXTY_FOUR(a), SIXTY_FOUR(b), last);

void many_members_are_found() {
    std::string many;
    for (int i = 0; i < 64; ++i) many += "i16 ";
    CHECK_SHAPE("{" + many + "entity}", Wide);
    CHECK_SHAPE("{" + many + many.substr(0, 35 * 4) + "bool}", Widest);
    CHECK_SHAPE("{bytes bytes*256}", TooWide);
    CHECK_SHAPE("{" + many + many + "entity}", WideListed);
}

struct Id {
    explicit Id(int given) : x(given) {}
    int x;
};
struct NoDefaults {
    int16_t before[3];
    Id id;
    std::optional<entity> who;
    Id pair[2];
    std::string text;
    Unit unit;
    char name[64];
};
struct Fixed { const int value; const entity who = entity::none; };
struct Greedy {
    Greedy() {}
    template <class T> Greedy(T) {}
    int value = 0;
};
struct Uncountable { Id id; Greedy last; };

void members_need_no_default() {
    CHECK_SHAPE("{bytes*8}", Uncountable);
    CHECK_SHAPE("{i16*3 {i32} [entity] {i32}*2 [char] {bool f32} char*64}", NoDefaults);
    CHECK_SHAPE("{i32 entity}", Fixed);
}

int counter = 0;
struct Pointing { const char* text; int Unit::*member; void (*function)(); int value; };
struct Referring { int& count; entity who; const Unit& unit; };
INGOT_FIELDS(Referring, count, who, unit);
struct ReferringByDefault { int value; int& count = counter; };
struct Erased { std::any any; std::function<void(entity)> call; entity who; };

void addresses_are_opaque_and_the_handles_beside_them_are_not() {
    CHECK_SHAPE("{opaque opaque opaque i32}", Pointing);
    CHECK_SHAPE("{opaque entity opaque}", Referring);
    CHECK_FAILS(INGOT_OPAQUE, checksum_of(ReferringByDefault{1}));
    CHECK_SHAPE("{{opaque} {opaque} entity}", Erased);
    CHECK_FAILS(INGOT_OPAQUE, checksum_of(Pointing{}));
    CHECK(resolves([](entity e) { return Erased{{}, {}, e}; }, [](const Erased& erased) { return erased.who; }));
}

} // namespace

void aggregates_are_described() {
    members_have_their_types();
    names_come_from_the_macro_or_from_cpp20();
    bit_fields_count_and_the_bits_between_them_do_not();
    bases_are_part_of_the_struct();
    a_union_is_opaque_until_a_member_is_chosen();
    alignment_and_packing_are_followed();
    many_members_are_found();
    members_need_no_default();
    addresses_are_opaque_and_the_handles_beside_them_are_not();
}
