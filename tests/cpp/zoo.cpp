// A zoo of the shapes that real components have, each of which must be described rightly.
// needs: glm
// standards: c++17 c++20
#include "zoo/zoo.hpp"

static std::string type_text(const ingot::world& world, ingot_type type) {
    const char* const built_in[] = {"bytes", "entity", "padding", "bool", "i8",  "i16", "i32",  "i64",
                                    "u8",    "u16",    "u32",     "u64",  "f32", "f64", "char", "opaque"};
    if (type <= INGOT_FIELD_OPAQUE) return built_in[type];
    const ingot_type_desc desc = type_info(world, type);
    if (desc.container) return "[" + type_text(world, desc.element) + "]";
    if (desc.constant_count > 0) return "enum:" + type_text(world, desc.element);
    return fields_text(world, desc.fields, desc.field_count);
}

std::string fields_text(const ingot::world& world, const ingot_field* fields, size_t count) {
    std::string text;
    for (const ingot_field& field : ingot::span(fields, count)) {
        if (field.kind == INGOT_FIELD_PADDING) continue;
        text += (text.empty() ? "" : " ") + type_text(world, field.kind);
        const size_t items = field.kind == INGOT_FIELD_OPAQUE ? 1 : field.size / type_info(world, field.kind).size;
        if (items > 1) text += "*" + std::to_string(items);
    }
    return "{" + text + "}";
}

std::string value_json(const ingot::world& world, entity e) {
    std::string text(ingot_entity_json(world.handle(), static_cast<ingot_entity>(e), nullptr, 0), ' ');
    ingot_entity_json(world.handle(), static_cast<ingot_entity>(e), text.data(), text.size() + 1);
    const size_t begin = text.find("\":") + 2;
    return text.substr(begin, text.size() - begin - 1);
}

int main() {
    aggregates_are_described();
    classes_are_described();
    containers_are_described();
    glm_types_are_described();
    names_tell_types_apart();
}
