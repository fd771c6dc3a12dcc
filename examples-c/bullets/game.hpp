// The rules of the game, and what it hands to a renderer. It knows nothing of windows or threads.
#ifndef GAME_HPP
#define GAME_HPP

#include <ingot/ingot.hpp>

#include <vector>

constexpr int field_width = 1280, field_height = 720;
constexpr int frames_per_second = 60;

struct Position { float x, y; };

/// Shared, so the bullets of one material lie together in chunks of their own.
struct Material { uint8_t red, green, blue; };
template <> struct ingot::component_traits<Material> { static constexpr uint32_t flags = INGOT_SHARED; };

struct Input {
    float x = 0, y = 0;
    bool bomb = false;
};

/// All the bullets of one material: one draw call.
struct Batch {
    Material material;
    std::vector<Position> points;
};

class Game {
public:
    explicit Game(const ingot_executor* executor);
    Game(const Game&) = delete; // its callbacks point at it

    void step(Input input);
    /// Good until the next call.
    const std::vector<Batch>& extract();

    Position player() const { return player_; }
    int hits() const { return hits_; }

private:
    void fire();

    ingot::direct::world world_;
    ingot::direct::query<const Position, ingot::with<Material>, ingot::match_index> bullets_;
    std::vector<Batch> batches_;
    Position player_{640, 575};
    int frame_ = 0, hits_ = 0;
};

#endif
