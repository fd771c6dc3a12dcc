// Runs the examples of docs/cpp-components.md, which the test gathers into cpp-components.inc.
#include <ingot/ingot.hpp>

#include <optional>
#include <string>
#include <vector>

/// An engine's own container, and an asset.
template <class T>
class Array {
public:
    T* Data() { return items_.data(); }
    const T* Data() const { return items_.data(); }
    size_t Num() const { return items_.size(); }
    void Reset(size_t count) { items_.assign(count, T()); }

private:
    std::vector<T> items_;
};
struct Texture { std::string path; };

#include "cpp-components.inc"

struct Squad { Array<ingot::entity> members; const Texture* banner; };

int main() {
    auto world = ingot::world::create().or_abort();
    world.spawn(Patrol{}, Archer{}, Range<int>{}, Inventory(ingot::entity::none), Squad{}, Material{}).or_abort();
    // None of them is opaque.
    world.checksum().or_abort();
}
