// What the parts of the zoo share: ways to see how the library has understood a type.
#ifndef INGOT_TESTS_ZOO_HPP
#define INGOT_TESTS_ZOO_HPP

#include "../support/fixtures.hpp"

#include <cstring>

void aggregates_are_described();
void classes_are_described();
void containers_are_described();
void glm_types_are_described();
void names_tell_types_apart();

#define CHECK_TEXT(got, want) check_text(__FILE__, __LINE__, got, want)
#define CHECK_SHAPE(want, ...) CHECK_TEXT((shape_of<__VA_ARGS__>()), want)

inline void check_text(const char* file, int line, const std::string& got, const std::string& want) {
    if (got != want) check_fail(file, line, ("expected " + want + ", got " + got).c_str());
}

/// A world that prints why a call failed.
inline ingot::world loud_world() {
    ingot_world_desc desc{};
    desc.on_error = [](void*, ingot_status status, const char* message) {
        if (status != INGOT_OPAQUE) std::fprintf(stderr, "%s\n", message);
    };
    return small_world(desc);
}

inline ingot_type_desc type_info(const ingot::world& world, ingot_type type) {
    ingot_type_desc desc{};
    desc.struct_size = sizeof desc;
    CHECK_OK(ingot_type_info(world.handle(), type, &desc));
    return desc;
}

template <class T>
ingot_component_desc component_info(ingot::world& world) {
    CHECK_DONE(world.register_components<T>());
    ingot_component_desc desc{};
    desc.struct_size = sizeof desc;
    CHECK_OK(ingot_component_info(world.handle(), world.id<T>(), &desc));
    return desc;
}

/// Fields as `{u8 f32*3 [char]}`: braces for a struct, brackets for a container, and no padding.
std::string fields_text(const ingot::world& world, const ingot_field* fields, size_t count);

template <class T>
std::string shape_of() {
    auto world = loud_world();
    const ingot_component_desc desc = component_info<T>(world);
    return fields_text(world, desc.fields, desc.field_count);
}

/// The JSON of an entity's only component.
std::string value_json(const ingot::world& world, entity e);

template <class T>
std::string json_of(T value) {
    auto world = loud_world();
    return value_json(world, world.spawn(std::move(value)).or_abort());
}

/// The checksum of a world whose one entity has a T, which `fill` has changed in place.
template <class T, class Fill>
ingot::result<uint64_t> checksum_after(Fill fill) {
    auto world = loud_world();
    const entity e = world.spawn().or_abort();
    CHECK_DONE(world.add<T>(e));
    fill(*world.get_mut<T>(e));
    return world.checksum();
}

template <class T>
ingot::result<uint64_t> checksum_of(T value) {
    auto world = loud_world();
    CHECK_DONE(world.spawn(std::move(value)));
    return world.checksum();
}

/// Whether plain values that `fill` has written over different garbage have one checksum.
template <class T, class Fill>
bool ignores_garbage(Fill fill) {
    const auto over = [&](int garbage) {
        return checksum_after<T>([&](T& value) {
            // Through a volatile pointer, so that the compiler keeps the garbage.
            T* volatile target = &value;
            std::memset(static_cast<void*>(target), garbage, sizeof value);
            fill(*target);
        }).or_abort();
    };
    return over(0x00) == over(0xff);
}

/// Spawns by command the value that `make` builds round a placeholder, and checks that playback has put the
/// entity where `find` looks.
template <class Make, class Find>
bool resolves(Make make, Find find) {
    using T = decltype(make(entity::none));
    auto world = loud_world();
    CHECK_DONE(world.register_components<T>());
    auto buffer = world.make_commands().or_abort();
    const entity other = buffer.spawn().or_abort(), holder = buffer.spawn(make(other)).or_abort();
    CHECK_DONE(buffer.playback());
    const entity found = find(*world.get<T>(buffer.resolve(holder)));
    return found == buffer.resolve(other) && world.is_alive(found);
}

constexpr bool names_are_found = __cplusplus >= 202002L;

#endif
