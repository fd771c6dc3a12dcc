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

/// The ingot_view_fn of a callback that several workers call at once.
template <class Shape, class F>
constexpr ingot_view_fn parallel_visitor() noexcept {
    static_assert(callable<F>::is_const, "several threads call this callback at once, so it cannot be mutable");
    return walker<true, Shape, F>::visit;
}

} // namespace detail

/// `job_options("collide").grain(256).record_into(buffer)`
class job_options : public detail::work_options<job_options, ingot_job_desc> {
public:
    job_options() noexcept = default;
    /// The name shows in messages and traces.
    job_options(const char* name) noexcept { desc_.name = name; }

    /// Where the callback's `commands` go.
    job_options& record_into(command_buffer& buffer) noexcept {
        desc_.commands = buffer.handle();
        return *this;
    }

private:
    template <class Shape>
    friend struct detail::runner;
};

namespace detail {

template <class Shape>
struct runner {
    template <class F>
    INGOT_DETAIL_GLUE static status each(state* home, ingot_query* query, F& fn) noexcept {
        static_assert(!takes<F, commands>, "each has no lane: capture a command_buffer, or use a job or a system");
        static_assert(!takes<F, delta_time>, "only a system has a delta_time: capture it here");
        using views = walker<false, Shape, F>;
        if constexpr (alignof(F) < alignof(void*)) {
            closure<F> callback{home, std::move(fn)};
            return status{ingot_each(query, views::visit, &callback)};
        } else {
            // It may hold references. Handed to C, they would escape, and any write to a column
            // might change what they refer to.
            ingot_iter iter;
            if (const status begun{ingot_iter_begin(&iter, query)}; !begun) return begun;
            while (const ingot_view* view = ingot_iter_next(&iter)) {
                views::template walk<inlined_loop>(home, address(fn), view);
            }
            ingot_iter_end(&iter);
            return {};
        }
    }

    template <class F>
    static status each_parallel(state* home, ingot_query* query, F& fn, const job_options& options) noexcept {
        return with_job<F>(home, query, options, [&](ingot_job_desc& desc) {
            closure<F> callback{home, std::move(fn)};
            desc.user = &callback;
            return ingot_each_parallel(&desc);
        });
    }

    template <class F>
    static result<job_id> each_async(state* home, ingot_query* query, F& fn, const job_options& options) noexcept {
        return with_output<job_id, ingot_job>([&](ingot_job* out) {
            return with_job<F>(home, query, options, [&](ingot_job_desc& desc) {
                return with_closure<true>(home, fn, desc, [&] { return ingot_each_async(&desc, out); });
            });
        });
    }

private:
    template <class F, class Call>
    static status with_job(state* home, ingot_query* query, const job_options& options, Call call) noexcept {
        static_assert(!takes<F, delta_time>, "only a system has a delta_time: capture it here");
        ingot_job_desc desc = options.desc_;
        if (takes<F, commands> && !desc.commands) {
            return refuse(home, "the callback takes commands; pass job_options().record_into(buffer)");
        }
        desc.query = query;
        desc.fn = parallel_visitor<Shape, F>();
        return status{call(desc)};
    }
};

} // namespace detail
} // namespace ingot

#endif
