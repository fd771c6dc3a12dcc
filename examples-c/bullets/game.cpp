// The components and systems of the game.
#include "game.hpp"

#include <algorithm>
#include <cmath>

struct Velocity { float x, y; };
/// Radians a second by which a bullet's path bends.
struct Curl { float rate; };
struct Life { int frames; };
/// A bullet hurts once. Clearing a bit moves no row, so a job can do it at once.
struct Armed {};
/// An event.
struct Hit {};

template <> struct ingot::component_traits<Armed> { static constexpr uint32_t flags = INGOT_ENABLEABLE; };

struct Turret { Position at; Material material; float petals, curl; int phase; };

// Five turrets with 20 volleys each in the air make 100,000 bullets.
constexpr int volley_size = 1000, volley_period = 15, bullet_life = 20 * volley_period;
constexpr Turret turrets[] = {
    {{640, 300}, {255, 190, 60}, 8, 0.22f, 0},    {{250, 170}, {255, 70, 110}, 5, -0.3f, 3},
    {{1030, 170}, {60, 200, 255}, 5, 0.3f, 6},    {{170, 570}, {160, 110, 255}, 6, 0.3f, 9},
    {{1110, 570}, {70, 235, 150}, 6, -0.3f, 12},
};
constexpr float dt = 1.0f / frames_per_second, player_speed = 180, player_radius = 3, full_turn = 6.2831853f;

static ingot::direct::world make_world(const ingot_executor* executor) {
    ingot_world_desc desc{};
    desc.executor = executor;
    return ingot::direct::world::create(desc);
}

Game::Game(const ingot_executor* executor) : world_(make_world(executor)) {
    bullets_ = world_.make_query<const Position, ingot::with<Material>, ingot::match_index>();
    world_.on_send<Hit>([this] { ++hits_; });

    // Fused: each piece of a chunk goes through all four while it is in cache.
    const auto fused = [](const char* name) { return ingot::system_options(name).fuse(); };
    world_.add_system(fused("curl"), [](Velocity& v, const Curl& curl, ingot::delta_time time) {
        const float angle = curl.rate * time;
        v = {v.x - v.y * angle, v.y + v.x * angle};
    });
    world_.add_system(fused("fly"), [](Position& p, const Velocity& v, ingot::delta_time time) {
        p.x += v.x * time;
        p.y += v.y * time;
    });
    world_.add_system(fused("age"), [](ingot::entity self, Life& life, ingot::direct::commands later) {
        if (--life.frames == 0) later.destroy(self);
    });
    world_.add_system(fused("hit"), [this](const Position& p, ingot::enabled_ref<Armed> armed,
                                           ingot::direct::commands later) {
        const float x = p.x - player_.x, y = p.y - player_.y;
        if (x * x + y * y > player_radius * player_radius) return;
        armed.set(false);
        later.send(Hit{});
    });

    world_.add_system("fire", [this](ingot::direct::world&) { fire(); });
}

/// A volley is a flower with a gap between its petals, spawned in one call.
void Game::fire() {
    for (const Turret& turret : turrets) {
        if (frame_ % volley_period != turret.phase) continue;
        Velocity velocities[volley_size];
        for (int i = 0; i < volley_size; ++i) {
            const float place = turret.petals * float(i) / volley_size, petal = std::floor(place);
            const float along = 0.06f + 0.88f * (place - petal);
            const float angle = full_turn * (petal + along) / turret.petals + turret.curl * float(frame_) * dt;
            const float speed = 34 + 30 * std::sin(along * full_turn / 2);
            velocities[i] = {speed * std::cos(angle), speed * std::sin(angle)};
        }
        world_.batch(volley_size)
            .with_each(velocities)
            .with(turret.at)
            .with(turret.material)
            .with(Curl{turret.curl})
            .with(Life{bullet_life})
            .with(Armed{})
            .spawn();
    }
}

void Game::step(Input input) {
    player_.x = std::clamp(player_.x + input.x * player_speed * dt, 0.0f, float(field_width));
    player_.y = std::clamp(player_.y + input.y * player_speed * dt, 0.0f, float(field_height));
    if (input.bomb) {
        bullets_.clear_filter<Material>();
        bullets_.bulk_destroy();
    }
    world_.update(dt);
    ++frame_;
}

const std::vector<Batch>& Game::extract() {
    const Material* materials[std::size(turrets)];
    batches_.resize(world_.shared_values<Material>(materials));
    for (size_t i = 0; i < batches_.size(); ++i) batches_[i].material = *materials[i];

    for (Batch& batch : batches_) {
        bullets_.filter(batch.material);
        batch.points.resize(bullets_.count());
        // The index says where each run of rows belongs, so the workers need no lock.
        bullets_.each_parallel([&](ingot::span<const Position> run, ingot::match_index first) {
            std::copy(run.begin(), run.end(), batch.points.data() + first);
        }, "extract");
    }
    return batches_;
}
