// Classes with constructors or private members, with and without a list of those members.
#include "zoo.hpp"

#include <bitset>
#include <chrono>
#include <memory>
#include <string_view>

namespace {

class Armour {
public:
    Armour() : up_(false), power_(0) {}
    void raise(double power) { up_ = true, power_ = power; }

private:
    bool up_;
    double power_;
};
struct Knight { uint8_t rank; Armour armour[2]; };
struct Timed { std::chrono::duration<float> left; std::bitset<64> bits; };

void a_plain_class_is_the_bytes_of_its_value() {
    CHECK_SHAPE("{{bytes bytes*8}}", Armour);
    CHECK_SHAPE("{{bytes*4} {bytes*8}}", Timed);
    CHECK(ignores_garbage<Knight>([](Knight& knight) {
        knight.rank = 1;
        for (Armour& armour : knight.armour) armour.raise(2);
    }));
    CHECK(*checksum_after<Armour>([](Armour& a) { a.raise(1); }) !=
          *checksum_after<Armour>([](Armour& a) { a.raise(2); }));
}

class Body {
public:
    Body() : mass_(&total) {}
    float mass() const { return *mass_; }

private:
    static inline float total = 0;
    float* mass_;
};
class Script {
public:
    Script() {}
    std::string source;
};
struct Viewing { std::string_view text; };
struct Sharing { std::shared_ptr<int> count; };
struct Cache { std::shared_ptr<int> count; };

} // namespace

template <> struct ingot::component_traits<Cache> { static constexpr uint32_t flags = INGOT_UNHASHED; };

namespace {

void a_class_that_points_or_owns_is_opaque() {
    CHECK_FAILS(INGOT_OPAQUE, checksum_of(Body()));
    CHECK_FAILS(INGOT_OPAQUE, checksum_of(Script()));
    CHECK_FAILS(INGOT_OPAQUE, checksum_of(Viewing{"text"}));
    CHECK_FAILS(INGOT_OPAQUE, checksum_of(Sharing{}));
    CHECK(*checksum_of(Cache{std::make_shared<int>(1)}) == *checksum_of(Cache{}));
}

class Aim {
public:
    explicit Aim(entity target) : target_(target) {}
    entity target() const { return target_; }

private:
    entity target_;
};
struct Command : Aim {
    using Aim::Aim;
    std::string note;
};

void a_placeholder_is_found_among_unknown_members() {
    const auto target = [](const Aim& aim) { return aim.target(); };
    CHECK(resolves([](entity e) { return Aim(e); }, target) && resolves([](entity e) { return Command(e); }, target));
    CHECK(resolves([](entity e) { return std::vector{Aim(e)}; }, [](const auto& aims) { return aims[0].target(); }));
}

struct FVector {
    FVector() : X(0), Y(0), Z(0) {}
    FVector(const FVector& other) : X(other.X), Y(other.Y), Z(other.Z) {}
    FVector& operator=(const FVector&) = default;
    double X, Y, Z;
};
union Lanes {
    struct { float x, y, z, w; };
    float all[4];
};
struct Spot {
    Spot() : x(0), y(0), seen(false) {}
    float x, y;
    bool seen;
};

void coordinates_describe_a_class_that_they_fill() {
    CHECK_TEXT(json_of(FVector()), R"({"X":0.0,"Y":0.0,"Z":0.0})");
    CHECK_SHAPE("{f32 f32 f32 f32}", Lanes);
    CHECK_SHAPE("{bytes*9}", Spot);
}

class Inventory {
public:
    explicit Inventory(entity owner) : open_(true), owner_(owner), items_{1, 2} {}
    entity owner() const { return owner_; }

private:
    enum class Sort { by_name, by_weight };
    bool open_;
    entity owner_;
    std::vector<int> items_;
    Sort sort_ = Sort::by_weight;

    friend INGOT_CONSTANTS(Sort, by_name, by_weight);
    friend INGOT_FIELDS(Inventory, open_, owner_, items_, sort_);
};

template <class T>
class Cell {
    T value_{};
    alignas(32) uint8_t age_ = 0;
    friend INGOT_FIELDS(Cell, value_, age_);
};

struct Shape final {
    virtual int sides() const { return 0; }
    float size = 1;
};
INGOT_FIELDS(Shape, size);

struct Guard {
    ~Guard() {}
    entity who;
};

void the_macro_opens_a_class() {
    CHECK_TEXT(json_of(Inventory(entity::none)), R"({"open_":true,"owner_":null,"items_":[1,2],"sort_":"by_weight"})");
    CHECK(
        resolves([](entity e) { return Inventory(e); }, [](const Inventory& inventory) { return inventory.owner(); }));
    CHECK_SHAPE("{[char] u8}", Cell<std::string>);
    CHECK_SHAPE("{f32}", Shape);
    CHECK(*checksum_of(Guard{entity::none}) != *checksum_of(Guard{entity::globals}));
}

struct Stale {
    Stale() {}
    uint8_t pass = 0, added = 0;
    uint64_t texture = 0;
};
INGOT_FIELDS(Stale, pass, texture);
struct StaleOwner {
    StaleOwner() {}
    std::string name;
    std::vector<int> added;
};
INGOT_FIELDS(StaleOwner, name);
struct StaleTraits {
    StaleTraits() {}
    uint8_t pass = 0;
    ingot_entity raw = 0;
    uint32_t added = 0;
};
struct RawHandle { ingot_entity raw; uint64_t number; uint8_t added; };

} // namespace

template <> struct ingot::component_traits<StaleTraits> {
    using entity_fields = ingot::fields<&StaleTraits::raw>;
    using data_fields = ingot::fields<&StaleTraits::pass>;
};
template <> struct ingot::component_traits<RawHandle> {
    using entity_fields = ingot::fields<&RawHandle::raw>;
    using data_fields = ingot::fields<&RawHandle::number>;
};

static void a_member_that_a_list_leaves_out_is_not_taken_for_padding() {
    CHECK_SHAPE("{u8 bytes u64}", Stale);
    CHECK_SHAPE("{[char] opaque}", StaleOwner);
    CHECK_SHAPE("{u8 entity bytes*4}", StaleTraits);
    CHECK_SHAPE("{entity u64 u8}", RawHandle);
}

void classes_are_described() {
    a_plain_class_is_the_bytes_of_its_value();
    a_class_that_points_or_owns_is_opaque();
    a_placeholder_is_found_among_unknown_members();
    coordinates_describe_a_class_that_they_fill();
    the_macro_opens_a_class();
    a_member_that_a_list_leaves_out_is_not_taken_for_padding();
}
