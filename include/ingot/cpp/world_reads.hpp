// The reads of entities. Those of one entity have no status, so a refusal looks like an answer of NULL or
// false; each such answer is therefore checked, and any other costs nothing more.
#ifndef INGOT_CPP_WORLD_READS_HPP
#define INGOT_CPP_WORLD_READS_HPP

#include "ids.hpp"
#include "relatives.hpp"
#include "world_base.hpp"

namespace ingot::detail {

/// A dead entity, a missing component or an unknown type gives false or NULL. A read that is refused aborts
/// in the direct form. In the checked form it gives false or NULL too, and is reported at once.
template <class Form>
class world_reads : public world_base {
public:
    /// The id for the C API, or 0 where the type is not registered.
    template <class T>
    [[nodiscard]] ingot_component id() const noexcept {
        const ingot_component component = find_id<T>(home_);
        if (!component && handle()) check_read<Form>(home_);
        return component;
    }

    [[nodiscard]] bool is_alive(entity e) const noexcept { return presence(ingot_is_alive(handle(), raw(e))); }
    template <class T>
    [[nodiscard]] bool has(entity e) const noexcept {
        const ingot_component component = id<T>();
        return presence(component && ingot_has(handle(), raw(e), component));
    }
    template <class T>
    [[nodiscard]] INGOT_DETAIL_GLUE bool is_enabled(entity e) const noexcept {
        return read<T>(ingot_is_enabled, e);
    }
    /// Good until the next structural change or job. A job takes a lookup in its place.
    template <class T>
    [[nodiscard]] INGOT_DETAIL_GLUE const T* get(entity e) const noexcept {
        return static_cast<const T*>(read<valued<T>>(ingot_get, e));
    }
    /// Marks the column changed.
    template <class T>
    [[nodiscard]] INGOT_DETAIL_GLUE T* get_mut(entity e) noexcept {
        return static_cast<T*>(read<writable<valued<T>>>(ingot_get_mut, e));
    }
    /// Empty where the entity has none. It is good until the name changes, or for as long as `get`.
    [[nodiscard]] std::string_view name_of(entity e) const noexcept {
        const auto* list = static_cast<const ingot_list*>(read_by_id(ingot_get, e, INGOT_NAME));
        return list ? std::string_view(static_cast<const char*>(list->items), list->count) : std::string_view();
    }

    // ---- Relations. Each gives entity::none or an empty range where there is none. A job may call all but find_child.

    template <class Relation>
    [[nodiscard]] entity target_of(entity source) const noexcept {
        return entity{presence(ingot_target(handle(), raw(source), id<relation<Relation>>()))};
    }
    [[nodiscard]] entity parent_of(entity child) const noexcept {
        return entity{presence(ingot_target(handle(), raw(child), INGOT_PARENT))};
    }
    /// In order. A loop over this range or the next two may destroy the entity that it is at, or give it another
    /// target. Before other changes to the entities in the range, copy it.
    template <class Relation>
    [[nodiscard]] relatives<Form> sources(entity target) const noexcept {
        return range(target, id<relation<Relation>>(), false);
    }
    [[nodiscard]] relatives<Form> children(entity e) const noexcept { return range(e, INGOT_PARENT, false); }
    /// Depth first, parents first, and without the root.
    [[nodiscard]] relatives<Form> descendants(entity root) const noexcept { return range(root, INGOT_PARENT, true); }
    /// The first child of that name. For entity::none it scans for the first such root, which may be a prefab.
    [[nodiscard]] entity find_child(entity e, const char* child_name) const noexcept {
        const ingot_entity found = ingot_find_child(handle(), raw(e), child_name);
        if (!found) check_read<Form>(home_);
        return entity{found};
    }

    // ---- Many values at once. These have a status.

    /// `get` for each entity, with the cache misses overlapped.
    template <class T>
    status_in<Form> get_many(span<const entity> entities, span<const T*> out) const noexcept {
        if (!handle()) return deliver<Form>(home_, no_world());
        if (entities.size() != out.size()) {
            return deliver<Form>(home_, refuse(home_, "get_many needs one output for each entity"));
        }
        if (const ingot_component component = id<valued<T>>()) {
            const ingot_entity* handles = raw_array(entities.data());
            const status got{ingot_get_many(handle(), handles, entities.size(), component, untyped(out))};
            return deliver<Form>(home_, got);
        }
        for (const T*& value : out) value = nullptr;
        return deliver<Form>(home_, status{});
    }
    /// Writes as many as fit of the values that some entity has, and gives their full number.
    template <class T>
    result_in<Form, std::size_t> shared_values(span<const T*> out) const noexcept {
        return deliver<Form>(home_, with_output<std::size_t>([&](std::size_t* total) {
            if (!handle()) return no_world();
            const ingot_component component = id<shared<T>>();
            return status{component ? ingot_shared_values(handle(), component, untyped(out), out.size(), total)
                                    : INGOT_OK};
        }));
    }

protected:
    world_reads() noexcept = default;
    world_reads(state* home, world_role role) noexcept : world_base(home, role) {}

private:
    /// For a read that only an empty world refuses. A destructor may ask what exists, and finds nothing while the
    /// world is freed.
    void require_world() const noexcept {
        if (!handle() && !(home_ && home_->closing)) check_read<Form>(home_);
    }
    template <class Answer>
    Answer presence(Answer found) const noexcept {
        if (!found) require_world();
        return found;
    }

    relatives<Form> range(entity root, ingot_component component, bool deep) const noexcept {
        require_world();
        return access::make<relatives<Form>>(home_, root, component, deep);
    }

    template <class T>
    static const void** untyped(span<const T*> pointers) noexcept {
        return static_cast<const void**>(static_cast<void*>(pointers.data()));
    }

    /// Only the call for a known type is compiled into the caller.
    template <class T, class Answer, class World>
    INGOT_DETAIL_GLUE Answer read(Answer (*function)(World*, ingot_entity, ingot_component), entity e) const noexcept {
        state* const home = home_;
        const ingot_component component = home ? cached_id<T>(home) : 0;
        if (INGOT_DETAIL_UNLIKELY(!component)) return read_by_name<T>(function, e, use_of<T>());
        const Answer found = function(home->world, raw(e), component);
        if (INGOT_DETAIL_UNLIKELY(!found)) note_miss(e, std::is_pointer_v<Answer> ? component : 0);
        return found;
    }
    template <class T, class Answer, class World>
    INGOT_DETAIL_OUT_OF_LINE Answer read_by_name(Answer (*function)(World*, ingot_entity, ingot_component), entity e,
                                                 module_use use) const noexcept {
        return read_by_id(function, e, info<T>::built_in ? info<T>::built_in : id_by_name<T>(home_, use));
    }
    template <class Answer, class World>
    Answer read_by_id(Answer (*function)(World*, ingot_entity, ingot_component), entity e,
                      ingot_component component) const noexcept {
        const Answer found = component ? function(handle(), raw(e), component) : Answer{};
        if (!found) note_miss(e, std::is_pointer_v<Answer> ? component : 0);
        return found;
    }

    void note_miss(entity e, ingot_component wanted) const noexcept {
        if (!handle() || home_->errors.has_refused_read() || !home_->errors.is_listening()) check_miss(e, wanted);
    }

    /// `wanted` is the component if its value was asked for, or else 0.
    INGOT_DETAIL_COLD void check_miss([[maybe_unused]] entity e,
                                      [[maybe_unused]] ingot_component wanted) const noexcept {
        check_read<Form>(home_);
        if constexpr (std::is_same_v<Form, direct_form>) {
            // A borrowed world's messages go to its owner, but only a refusal hides a value that is there.
            if (wanted && !home_->errors.is_listening() && ingot_has(handle(), raw(e), wanted)) {
                status{INGOT_BUSY, "get was refused in or beside a job, or in a hook; take a lookup"}.or_abort("", 0);
            }
        }
    }
};

} // namespace ingot::detail

#endif
