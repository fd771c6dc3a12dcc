// Loads two plugins, plays a frame, swaps one for its next build, and plays another. POSIX only.
#include <dlfcn.h>

#include <string>

#include "plugin.hpp"

[[noreturn]] static void fail(const std::string& message) {
    std::fprintf(stderr, "%s\n", message.c_str());
    std::exit(EXIT_FAILURE);
}

class plugin {
public:
    plugin(ingot::direct::world& world, const std::string& folder, const std::string& name)
        : name_(name), path_(folder + "/" + name + ".so"), library_(dlopen(path_.c_str(), RTLD_NOW | RTLD_LOCAL)) {
        void* entry = library_ ? dlsym(library_, "get_plugin_api") : nullptr;
        if (!entry) fail(dlerror());
        api_ = reinterpret_cast<decltype(&get_plugin_api)>(entry)();
        api_->load(world);
    }

    /// The hooks that it gave pass to another plugin that has those types.
    void unload(ingot::direct::world& world) {
        api_->unload(world);
        dlclose(library_);
        if (dlopen(path_.c_str(), RTLD_NOW | RTLD_NOLOAD)) fail(name_ + " is still in memory");
        std::printf("%s: unloaded\n", name_.c_str());
    }

    void report(const ingot::direct::world& world) const {
        std::printf("%s: ", name_.c_str());
        api_->report(world);
    }

private:
    std::string name_, path_;
    void* library_;
    const plugin_api* api_;
};

int main(int argc, char** argv) {
    if (argc != 2) fail("usage: host FOLDER_OF_PLUGINS");
    auto world = ingot::direct::world::create();

    plugin travel(world, argv[1], "travel-1");
    const plugin journal(world, argv[1], "journal");
    const auto play = [&] {
        world.update(1);
        travel.report(world);
        journal.report(world);
    };

    play();
    travel.unload(world);
    travel = plugin(world, argv[1], "travel-2");
    play();
    // The plugins stay loaded while the world goes, since the host has no hooks for their components.
}
