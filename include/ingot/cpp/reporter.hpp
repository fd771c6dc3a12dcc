// Where the failures of one world go.
//
// Every message is kept in a log until the status of the failed call claims it, so that or_abort can
// print it. Some failures have no status to claim theirs: a refused read, or a command that playback
// skips. A world without an on_error prints those, so that nothing fails in silence.
#ifndef INGOT_CPP_REPORTER_HPP
#define INGOT_CPP_REPORTER_HPP

#include <cstring>

#include "status.hpp"

namespace ingot::detail {

struct INGOT_DETAIL_PER_MODULE module_messages {
    static inline message_log log;
};

/// Any thread may call it, but for flush and free_world, which are the owner's.
class reporter {
public:
    explicit reporter(const ingot_world_desc& desc) noexcept
        : on_error_(desc.on_error), user_(desc.user), on_message_(desc.on_message), message_user_(desc.message_user) {}
    ~reporter() { print_unclaimed(); }

    /// Makes the world that `desc` describes give its messages to this reporter.
    void listen(ingot_world_desc& desc) noexcept {
        desc.message_user = this;
        desc.on_message = [](void* self, ingot_status code, const char* text) noexcept {
            static_cast<reporter*>(self)->hear(code, text);
        };
    }

    /// Reports a failure that the C++ layer found itself, as the library reports its own.
    INGOT_DETAIL_COLD status fail(ingot_status code, const char* reason) noexcept {
        const message composed = compose(reason, nullptr);
        tell_host(code, composed.text);
        keep(code, composed.text);
        return status{code, reason};
    }

    /// The same before there is a state.
    static status fail_early(const ingot_world_desc& desc, ingot_status code, const char* reason) noexcept {
        reporter errors(desc);
        return errors.explain(errors.fail(code, reason));
    }

    /// The same for a call that has no status to return.
    INGOT_DETAIL_COLD void warn(ingot_status code, const char* reason, const char* component) noexcept {
        const message composed = compose(reason, component);
        tell_host(code, composed.text);
        print_once(composed.text);
    }

    /// The same for a callback that could not be called. The next flush returns the failure.
    INGOT_DETAIL_COLD void fail_later(ingot_status code, const char* reason, const char* component) noexcept {
        warn(code, reason, component);
        if (deferred_.exchange(code) == INGOT_OK) keep(code, compose(reason, component).text);
    }

    static bool is_explained(status failure) noexcept { return failure.about_ != nullptr; }

    /// Claims a failure's message, and gives it to the status unless that has a reason of its own.
    INGOT_DETAIL_COLD status explain(status failure) noexcept {
        if (failure.ticket_) return failure;
        // The failure has a status even if other threads have pushed its message out of the log.
        --unclaimed_;
        const message_log::ticket ticket = log_->claim(this, failure.code());
        return ticket && !is_explained(failure) ? status{failure.code(), log_, ticket} : failure;
    }

    /// Ends a call that has run callbacks or commands: deals with the failures that were met meanwhile.
    INGOT_DETAIL_GLUE status flush(ingot_status code) noexcept {
        return pending_.load(std::memory_order_relaxed) ? flush_pending(code) : status{code};
    }

    /// Returns false, having reported it, if the library refuses. ingot_world_free says so only in a message.
    bool free_world(ingot_world* world) noexcept {
        free_refused_ = false;
        ingot_world_free(world);
        return !free_refused_;
    }

private:
    struct message {
        char text[512];
    };

    INGOT_DETAIL_COLD static message compose(const char* reason, const char* component) noexcept {
        message composed;
        if (component) {
            std::snprintf(composed.text, sizeof composed.text, "ingot.hpp: component \"%.256s\": %s", component,
                          reason);
        } else {
            std::snprintf(composed.text, sizeof composed.text, "ingot.hpp: %s", reason);
        }
        return composed;
    }

    INGOT_DETAIL_COLD void tell_host(ingot_status code, const char* text) const noexcept {
        if (on_message_) on_message_(message_user_, code, text);
        if (on_error_) on_error_(user_, code, text);
    }

    INGOT_DETAIL_COLD void hear(ingot_status code, const char* text) noexcept {
        constexpr char free_call[] = "ingot_world_free";
        if (std::strncmp(text, free_call, sizeof free_call - 1) == 0 && code == INGOT_BUSY) free_refused_ = true;
        if (on_message_) on_message_(message_user_, code, text);
        if (code == INGOT_JOB_FAULT) print_once(text);
        keep(code, text);
    }

    void keep(ingot_status code, const char* text) noexcept {
        (void)log_->add(this, code, text);
        ++unclaimed_;
        pending_ = true;
    }

    /// A failure in a callback may recur for every entity, so one is printed from one flush to the next.
    INGOT_DETAIL_COLD void print_once(const char* text) noexcept {
        if (!on_error_ && !printed_.exchange(true)) std::fprintf(stderr, "ingot: %s\n", text);
        pending_ = true;
    }

    INGOT_DETAIL_COLD status flush_pending(ingot_status code) noexcept {
        pending_ = false;
        status outcome{code == INGOT_OK ? deferred_.exchange(INGOT_OK) : code};
        if (!outcome) outcome = explain(outcome);
        deferred_ = INGOT_OK;
        print_unclaimed();
        return outcome;
    }

    INGOT_DETAIL_COLD void print_unclaimed() noexcept {
        const bool printed = printed_.exchange(false);
        const long count = unclaimed_.exchange(0);
        const message_log::ticket latest = log_->claim(this, INGOT_OK);
        while (log_->claim(this, INGOT_OK)) {}
        if (on_error_ || printed) return;
        if (latest) log_->print(latest);
        const long others = count - (latest ? 1 : 0);
        if (others > 0) std::fprintf(stderr, "ingot: %ld more failed; an on_error would hear of each\n", others);
    }

    decltype(ingot_world_desc::on_error) on_error_;
    void* user_;
    decltype(ingot_world_desc::on_message) on_message_;
    void* message_user_;
    /// That of the module which made the world, whichever module calls.
    message_log* log_ = &module_messages::log;
    std::atomic<long> unclaimed_{0};
    std::atomic<ingot_status> deferred_{INGOT_OK};
    /// Whether a flush has anything to do.
    std::atomic<bool> pending_{false};
    std::atomic<bool> printed_{false};
    std::atomic<bool> free_refused_{false};
};

} // namespace ingot::detail

#endif
