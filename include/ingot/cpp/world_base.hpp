// What is the same in both forms of a world: who owns it, and the reads that are never refused.
#ifndef INGOT_CPP_WORLD_BASE_HPP
#define INGOT_CPP_WORLD_BASE_HPP

#include "form.hpp"
#include "handles.hpp"

namespace ingot::detail {

enum class world_role : unsigned char {
    /// Refers to another's state and does no more; or is empty.
    alias,
    /// The argument of a system or a condition, whose closure holds the reference.
    lent,
    /// Made the state, for a world that C code owns.
    borrower,
    owner,
};

class world_base {
public:
    /// For the C API. NULL where this is empty.
    ingot_world* handle() const noexcept { return world_of(home_); }

    [[nodiscard]] std::uint64_t entity_count() const noexcept { return ingot_entity_count(handle()); }

    /// For logs: writes the entity's components as a JSON object, cut to fit with a final zero, and gives
    /// the full length. It allocates nothing.
    std::size_t entity_json(entity e, span<char> out) const noexcept {
        return ingot_entity_json(handle(), raw(e), out.data(), out.size());
    }
    /// All of that text: `entity_json<std::string>(e)`.
    template <class String>
    [[nodiscard]] String entity_json(entity e) const {
        String text;
        // A job may change the length between two calls.
        for (std::size_t length = 0;;) {
            text.resize(length + 1);
            length = entity_json(e, {&text[0], text.size()});
            if (length < text.size()) {
                text.resize(length);
                return text;
            }
        }
    }

protected:
    world_base() noexcept = default;
    /// Takes over a reference to the state, unless the world is lent.
    world_base(state* home, world_role role) noexcept : home_(home), role_(role) {}
    world_base(world_base&& other) noexcept { swap(other); }
    /// A world that cannot be freed from here is left in memory, since a callback of it is running.
    ~world_base() {
        if (home_ && role_ != world_role::lent && !close()) (void)flushed(home_, INGOT_OK);
    }

    void swap(world_base& other) noexcept {
        std::swap(home_, other.home_);
        std::swap(role_, other.role_);
    }

    /// Makes this empty. Returns false and changes nothing, having reported why, if that would free a
    /// world whose callback is running.
    INGOT_DETAIL_OUT_OF_LINE bool close() noexcept {
        if (!home_) return true;
        if (role_ == world_role::lent) {
            home_->errors.warn(INGOT_BUSY, "a system cannot replace its world; do that after the frame", nullptr);
            return false;
        }
        if (role_ == world_role::owner && !free_world()) return false;
        if (role_ == world_role::borrower) home_->free_queries();
        role_ = world_role::alias;
        std::exchange(home_, nullptr)->release();
        return true;
    }

    state* home() const noexcept { return home_; }

    state* home_ = nullptr;
    world_role role_ = world_role::alias;

private:
    bool free_world() noexcept {
        // Jobs read the state, so they finish first. What callbacks captured then sees the world gone.
        if (ingot_sync(handle()) == INGOT_BUSY) return false;
        ingot_world* freed = std::exchange(home_->world, nullptr);
        home_->closing = true;
        if (!home_->errors.free_world(freed)) home_->world = freed;
        home_->closing = false;
        return !home_->world;
    }
};

} // namespace ingot::detail

#endif
