// The window of a bullet-hell game with 100,000 bullets. Arrows move, and space clears the field.
//
// `bullets FRAMES [FILE.bmp]` plays that many frames as fast as it can, and saves the last.
#define SDL_MAIN_HANDLED
#include <SDL.h>

#include <ingot/executors/tbb.hpp>

#include <cstdio>
#include <cstdlib>

#include "game.hpp"

static void require(bool succeeded) {
    if (succeeded) return;
    std::fprintf(stderr, "SDL: %s\n", SDL_GetError());
    std::exit(EXIT_FAILURE);
}

/// False once the player wants to leave.
static bool read_input(Input& input) {
    for (SDL_Event event; SDL_PollEvent(&event);) {
        if (event.type == SDL_QUIT) return false;
        if (event.type == SDL_KEYDOWN && event.key.keysym.sym == SDLK_SPACE) input.bomb = true;
    }
    const Uint8* keys = SDL_GetKeyboardState(nullptr);
    input.x = float(keys[SDL_SCANCODE_RIGHT] - keys[SDL_SCANCODE_LEFT]);
    input.y = float(keys[SDL_SCANCODE_DOWN] - keys[SDL_SCANCODE_UP]);
    return !keys[SDL_SCANCODE_ESCAPE];
}

static void draw(SDL_Renderer* renderer, const std::vector<Batch>& batches, Position player) {
    static_assert(sizeof(Position) == sizeof(SDL_FPoint));
    SDL_SetRenderDrawColor(renderer, 10, 10, 22, 255);
    SDL_RenderClear(renderer);
    for (const Batch& batch : batches) {
        SDL_SetRenderDrawColor(renderer, batch.material.red, batch.material.green, batch.material.blue, 255);
        SDL_RenderDrawPointsF(renderer, reinterpret_cast<const SDL_FPoint*>(batch.points.data()),
                              int(batch.points.size()));
    }
    const SDL_Color white = {255, 255, 255, 255};
    const SDL_Vertex ship[] = {{{player.x, player.y - 12}, white, {}},
                               {{player.x - 9, player.y + 9}, white, {}},
                               {{player.x + 9, player.y + 9}, white, {}}};
    SDL_RenderGeometry(renderer, nullptr, ship, 3, nullptr, 0);
}

static void save_screenshot(SDL_Renderer* renderer, const char* path) {
    SDL_Surface* image = SDL_CreateRGBSurfaceWithFormat(0, field_width, field_height, 24, SDL_PIXELFORMAT_BGR24);
    require(image && SDL_RenderReadPixels(renderer, nullptr, image->format->format, image->pixels, image->pitch) == 0);
    require(SDL_SaveBMP(image, path) == 0);
    SDL_FreeSurface(image);
}

int main(int argc, char** argv) {
    const int last_frame = argc > 1 ? std::atoi(argv[1]) : 0;
    if (argc > 3 || (argc > 1 && last_frame <= 0)) {
        std::fprintf(stderr, "usage: bullets [FRAMES [FILE.bmp]]\n");
        return EXIT_FAILURE;
    }
    SDL_Window* window = nullptr;
    SDL_Renderer* renderer = nullptr;
    SDL_SetMainReady();
    require(SDL_Init(SDL_INIT_VIDEO) == 0);
    require(SDL_CreateWindowAndRenderer(field_width, field_height, 0, &window, &renderer) == 0);

    const ingot::tbb_executor pool;
    Game game(pool.executor());
    char summary[100] = "";
    for (int frame = 1; last_frame == 0 || frame <= last_frame; ++frame) {
        const Uint64 start = SDL_GetTicks64();
        Input input;
        if (!read_input(input)) break;
        game.step(input);
        const std::vector<Batch>& batches = game.extract();
        draw(renderer, batches, game.player());
        if (frame == last_frame && argc > 2) save_screenshot(renderer, argv[2]);
        SDL_RenderPresent(renderer);

        size_t bullets = 0;
        for (const Batch& batch : batches) bullets += batch.points.size();
        std::snprintf(summary, sizeof summary, "%zu bullets in %zu batches, %d hits", bullets, batches.size(),
                      game.hits());
        SDL_SetWindowTitle(window, summary);

        const Uint64 spent = SDL_GetTicks64() - start, budget = 1000 / frames_per_second;
        if (last_frame == 0 && spent < budget) SDL_Delay(Uint32(budget - spent));
    }
    std::puts(summary);
    SDL_DestroyRenderer(renderer);
    SDL_DestroyWindow(window);
    SDL_Quit();
}
