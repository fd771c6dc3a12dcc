// A shared object for the module test, built several times with default visibility.
#include "module.hpp"

namespace {

int destructions = 0;

struct Label {
    std::string text;
    explicit Label(int number) : text(static_cast<size_t>(40 + number), 'x') {}
    Label(const Label&) = default;
    Label(Label&&) = default;
    ~Label() { ++destructions; }
};

} // namespace

namespace game {
struct Count { int value = 0; };
} // namespace game
using game::Count;

static void increment(ingot::world& world) {
    world.each([](Count& count) { ++count.value; }).or_abort();
    world.wait(world.each_async([](ingot::span<Count> counts) {
        for (Count& count : counts) ++count.value;
    }).or_abort()).or_abort();
    const auto system =
        world.add_system("increment", [](ingot::entity e, const Count& count, ingot::commands commands) {
            commands.set(e, Count{count.value + 1}).or_abort();
        });
    world.update(0).or_abort();
    world.remove_system(*system).or_abort();
    world.unlisten(*world.on_add<Count>([] {})).or_abort();
}

const module_api* get_module_api() {
    static const module_api api = {
        [](ingot::world& world) {
            (REVERSED ? world.register_components<Count, Label>() : world.register_components<Label, Count>())
                .or_abort();
        },
        [](ingot::world& world) { world.replace_hooks<Label>().or_abort(); },
        [](const ingot::world& world, ingot_component(&out)[2]) {
            out[0] = world.id<Label>();
            out[1] = world.id<Count>();
        },
        [](ingot::world& world, int number) { return world.spawn(Label(number), Count{}).or_abort(); },
        [](ingot::world& world) { return world.spawn(Bag{{ingot::entity::globals}, "plugin"}).or_abort(); },
        increment,
        [](const ingot::world& world, ingot::entity e, int text, int count) {
            return world.get<Label>(e)->text.size() == static_cast<size_t>(40 + text) &&
                   world.get<Count>(e)->value == count;
        },
        [] { return std::exchange(destructions, 0); },
    };
    return &api;
}
