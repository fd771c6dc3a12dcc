// glm's vectors, matrices and quaternions, which have constructors and anonymous unions.
#define GLM_FORCE_ALIGNED_GENTYPES
#define GLM_FORCE_INTRINSICS
#include <glm/gtc/quaternion.hpp>
#include <glm/mat3x3.hpp>
#include <glm/mat4x4.hpp>

#include "zoo.hpp"

namespace {

struct Transform { glm::vec3 position; glm::quat rotation; bool dirty; glm::mat4 world; };
struct Place : glm::vec3 {};
struct Heading : glm::vec2 { using glm::vec2::vec2; };
struct Cells { std::vector<glm::ivec2> cells; glm::u8vec4 colour; glm::dmat3 inertia; };
using Aligned = glm::vec<3, float, glm::aligned_highp>;
struct Fast { Aligned velocity; };

} // namespace

void glm_types_are_described() {
    CHECK_SHAPE("{{f32 f32 f32} {f32 f32 f32 f32} bool {f32 f32 f32 f32}*4}", Transform);
    CHECK_SHAPE("{[{i32 i32}] {u8 u8 u8 u8} {f64 f64 f64}*3}", Cells);
    CHECK_TEXT(json_of(Place{{1, 2, 3}}), R"({"x":1.0,"y":2.0,"z":3.0})");
    CHECK_TEXT(json_of(Heading(1, 2)), R"({"x":1.0,"y":2.0})");
    CHECK_TEXT(json_of(glm::mat2(1)), R"([{"x":1.0,"y":0.0},{"x":0.0,"y":1.0}])");
    CHECK_SHAPE("{{f32 f32 f32}}", Fast);
    CHECK(ignores_garbage<Fast>([](Fast& fast) { fast.velocity.x = fast.velocity.y = fast.velocity.z = 1; }));
}
