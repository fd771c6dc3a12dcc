// The three ways to run a callback over a query: in order, in parallel, and in the background.
#ifndef INGOT_CPP_JOBS_HPP
#define INGOT_CPP_JOBS_HPP

#include "walk.hpp"

namespace ingot {
namespace detail {

template <class Shape>
struct runner;

/// The options that jobs and systems share, set in their C descriptor.
template <class Self, class Desc>
class work_options {
public:
    /// Rows in one piece of work, rounded up to 64.
    Self& grain(std::size_t rows) noexcept {
        desc_.grain = rows;
        return static_cast<Self&>(*this);
    }
    /// Takes the views one at a time, in order.
    Self& serial() noexcept { return flag(INGOT_SERIAL); }
    /// Stays parallel in spite of its lookups: no call touches a value that another writes.
    Self& disjoint() noexcept { return flag(INGOT_DISJOINT); }

protected:
    Self& flag(std::uint32_t bit) noexcept {
        desc_.flags |= bit;
        return static_cast<Self&>(*this);
    }

    Desc desc_ = descriptor<Desc>();
};

/// Its alignment is all that C++ tells of what a lambda has captured.
template <class F>
constexpr bool may_hold_references = alignof(F) >= alignof(void*);

/// Makes the descriptor of a job or a system call a closure<F> over a query.
template <class Shape, class F, class Desc>
void set_work(Desc& desc, ingot_query* query) noexcept {
    using views = walker<true, Shape, F>;
    static_assert(callable<F>::is_const || views::once,
                  "several threads call this callback at once, so it cannot be mutable");
    desc.query = query;
    desc.fn = views::visit;
    if constexpr (views::once) desc.flags |= INGOT_ONCE;
}

} // namespace detail

/// `job_options("collide").grain(256).record_into(buffer)`
class job_options : public detail::work_options<job_options, ingot_job_desc> {
public:
    job_options() noexcept = default;
    /// The name shows in messages and traces.
    job_options(const char* name) noexcept { desc_.name = name; }

    /// Where the callback's `commands` go.
    template <class Form>
    job_options& record_into(basic_command_buffer<Form>& buffer) noexcept {
        desc_.commands = buffer.handle();
        return *this;
    }

private:
    template <class Shape>
    friend struct detail::runner;
};

namespace detail {

/// Each call works on its own copy of the callback. The copy is made here and not by a parameter, which
/// MSVC cannot align beyond the stack's own alignment on 32-bit x86.
template <class Shape>
struct runner {
    template <class Given, class F = std::decay_t<Given>>
    INGOT_DETAIL_GLUE static status each(state* home, ingot_query* query, Given&& given) noexcept {
        static_assert(!takes_commands<F>, "each has no lane: capture a command_buffer, or use a job or a system");
        static_assert(!takes<F, delta_time>, "only a system has a delta_time: capture it here");
        using views = walker<false, Shape, F>;
        ingot_status code;
        if constexpr (!may_hold_references<F>) {
            closure<F> callback{home, std::forward<Given>(given)};
            code = ingot_each(query, views::visit, &callback);
        } else {
            // Handed to C, its references would escape, and any write to a column might change what
            // they refer to.
            F fn(std::forward<Given>(given));
            ingot_iter iter;
            code = ingot_iter_begin(&iter, query);
            if (code != INGOT_OK) return status{code};
            while (const ingot_view* view = ingot_iter_next(&iter)) {
                views::template walk<inlined_loop>(home, address(fn), view);
            }
            ingot_iter_end(&iter);
        }
        if constexpr (views::has_singletons) return flushed(home, code);
        else return status{code};
    }

    template <class Given, class F = std::decay_t<Given>>
    static status each_parallel(state* home, ingot_query* query, Given&& given, const job_options& options) noexcept {
        return with_job<F>(home, query, options, [&](ingot_job_desc& desc) {
            closure<F> callback{home, std::forward<Given>(given), desc.name};
            desc.user = &callback;
            return flushed(home, ingot_each_parallel(&desc));
        });
    }

    template <class Given, class F = std::decay_t<Given>>
    static result<job_id> each_async(state* home, ingot_query* query, Given&& given,
                                     const job_options& options) noexcept {
        const auto construct = [&](void* block) { return ::new (block) closure<F>{home, std::forward<Given>(given)}; };
        return with_output<job_id, ingot_job>([&](ingot_job* out) {
            return with_job<F>(home, query, options, [&](ingot_job_desc& desc) {
                return with_closure<true>(home, desc, construct, [&] { return ingot_each_async(&desc, out); });
            });
        });
    }

private:
    template <class F, class Call>
    static status with_job(state* home, ingot_query* query, const job_options& options, Call call) noexcept {
        static_assert(!takes<F, delta_time>, "only a system has a delta_time: capture it here");
        ingot_job_desc desc = options.desc_;
        if constexpr (takes_commands<F>) {
            if (!desc.commands) {
                return refuse(home, "the callback takes commands; pass job_options().record_into(buffer)");
            }
        }
        set_work<Shape, F>(desc, query);
        return call(desc);
    }
};

} // namespace detail
} // namespace ingot

#endif
