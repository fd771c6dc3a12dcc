// A system's name and place in the frame, and how a callback becomes a system.
#ifndef INGOT_CPP_SYSTEMS_HPP
#define INGOT_CPP_SYSTEMS_HPP

#include "jobs.hpp"

namespace ingot {
namespace detail {

struct scheduler;

/// Names of sibling systems, ending in NULL.
struct sibling_names {
    static constexpr std::size_t capacity = 16;
    const char* names[capacity + 1] = {};
    std::size_t count = 0;
    bool has_null = false;

    void add(const char* name) noexcept {
        if (count < capacity) names[count] = name;
        ++count;
        has_null |= !name;
    }
};

} // namespace detail

/// `system_options("move").after("steer").fuse()`, or just a name. Names are copied when the system
/// is added, not before.
class system_options : public detail::work_options<system_options, ingot_system_desc> {
public:
    system_options(const char* name) noexcept { desc_.name = name; }

    /// The default is system_id::update.
    system_options& group(system_id parent) noexcept {
        desc_.group = detail::raw(parent);
        return *this;
    }
    /// Each may be called up to 16 times. A sibling written "?name" may be absent.
    system_options& after(const char* sibling) noexcept {
        after_.add(sibling);
        return *this;
    }
    system_options& before(const char* sibling) noexcept {
        before_.add(sibling);
        return *this;
    }
    /// Promises to share nothing with other systems but what the parameters declare, so that it may
    /// run interleaved with neighbours that do too.
    system_options& fuse() noexcept { return flag(INGOT_FUSE); }

private:
    friend struct detail::scheduler;
    detail::sibling_names after_, before_;
};

namespace detail {

struct scheduler {
    static result<system_id> add_group(state* home, const system_options& options) noexcept {
        return with_system(home, options, [&](ingot_system_desc& desc, ingot_system* out) {
            return ingot_system_add(world_of(home), &desc, out);
        });
    }

    /// Adds a job system, given `query` and `visit`, or a run system, given `run`.
    template <class F>
    static result<system_id> add(state* home, const system_options& options, F& fn, ingot_query* query,
                                 ingot_view_fn visit, decltype(ingot_system_desc::run) run) noexcept {
        return with_system(home, options, [&](ingot_system_desc& desc, ingot_system* out) {
            desc.query = query;
            desc.fn = visit;
            desc.run = run;
            return with_closure<false>(home, fn, desc, [&] { return ingot_system_add(home->world, &desc, out); });
        });
    }

private:
    template <class Call>
    static result<system_id> with_system(state* home, const system_options& options, Call call) noexcept {
        if (!world_of(home)) return no_world();
        if (options.after_.count > sibling_names::capacity || options.before_.count > sibling_names::capacity) {
            return home->fail(INGOT_LIMIT, "a system takes 16 after and 16 before; put its siblings in a group");
        }
        if (options.after_.has_null || options.before_.has_null) return refuse(home, "a sibling's name is NULL");
        ingot_system_desc desc = options.desc_;
        desc.after = options.after_.names;
        desc.before = options.before_.names;
        return with_output<system_id, ingot_system>([&](ingot_system* out) { return call(desc, out); });
    }
};

} // namespace detail
} // namespace ingot

#endif
