// Filters, and how a list of types becomes the terms of a C query at compile time.
//
// All that a list says about one component is merged into one term: the widest access, and the
// most explicit match. Lookups of it make a second term, and so does each relation that it is read through.
#ifndef INGOT_CPP_TERMS_HPP
#define INGOT_CPP_TERMS_HPP

#include "parameters.hpp"

namespace ingot {

// Which entities pass:                       missing  enabled  disabled
template <class...> struct with {};      //   no       yes      no
template <class...> struct without {};   //   yes      no       yes
template <class...> struct any_of {};    //   no       yes      no        for at least one
template <class...> struct disabled {};  //   no       no       yes
template <class...> struct present {};   //   no       yes      yes
template <class...> struct absent {};    //   yes      no       no

/// Only chunks in which one of these was written, added or toggled since the last run.
template <class...> struct changed {};

/// An entity comes after its ancestors. With `changed`, all that match below a visited one are visited too.
struct parents_first {};

namespace detail {

/// How firmly a term asks for its match.
enum class claim { fallback, implied, pointer, filter };

struct term {
    std::uint64_t key;
    status (*resolve)(by_owner, ingot_component&);
    std::uint32_t access; // INGOT_READ, INGOT_WRITE, INGOT_CHANGED
    std::uint32_t match;
    claim firmness;
    bool enableable;
    bool may_have_namesake;
    /// With the match INGOT_OF_TARGET, the key of the relation.
    std::uint64_t through = 0;

    /// Whether the term is about the entities that are visited, and not about others.
    constexpr bool is_own() const noexcept { return match != INGOT_LOOKUP && match != INGOT_OF_TARGET; }
    constexpr bool merges_with(const term& other) const noexcept {
        return key == other.key && through == other.through && is_own() == other.is_own();
    }
    constexpr bool guarantees_column() const noexcept {
        return match == INGOT_ALL || match == INGOT_DISABLED || match == INGOT_PRESENT;
    }
};

template <class T>
constexpr term make_term(std::uint32_t access, std::uint32_t match, claim firmness) noexcept {
    using is = info<T>;
    return {is::key, resolve<T, by_owner>, access, match, firmness, is::enableable, is::may_have_namesake};
}

/// A term that reads a `const T`, or writes a `T`.
template <class T>
constexpr term access_term(std::uint32_t match, claim firmness) noexcept {
    if constexpr (std::is_const_v<T>) return make_term<std::remove_const_t<T>>(INGOT_READ, match, firmness);
    else if constexpr (is_list<T>) return make_term<T>(INGOT_READ | INGOT_WRITE, match, firmness);
    else return make_term<writable<T>>(INGOT_READ | INGOT_WRITE, match, firmness);
}

/// A query, as far as the compiler knows it.
template <std::size_t Capacity>
struct plan {
    term terms[Capacity + 1] = {};
    std::uint32_t count = 0;
    std::uint32_t flags = 0;
    std::uint32_t any_of_filters = 0;
    bool contradictory = false;

    /// The index of the term that `wanted` belongs to, or `count`.
    constexpr std::uint32_t find(const term& wanted) const noexcept {
        std::uint32_t i = 0;
        while (i < count && !terms[i].merges_with(wanted)) ++i;
        return i;
    }

    /// Gives a new term its index. INGOT_OF_TARGET goes by the nearest relation before it, so it comes next to its own.
    constexpr std::uint32_t insert(const term& fresh) noexcept {
        std::uint32_t at = count++;
        while (fresh.match == INGOT_OF_TARGET && (terms[at - 1].key != fresh.through || !terms[at - 1].is_own())) {
            terms[at] = terms[at - 1];
            --at;
        }
        terms[at] = fresh;
        return at;
    }

    constexpr void add(const term& more) noexcept {
        if (more.enableable && more.is_own()) flags |= INGOT_MASKED;
        const std::uint32_t at = find(more);
        term& merged = terms[at == count ? insert(more) : at];
        merged.access |= more.access;
        if (more.firmness == merged.firmness && more.match != merged.match) contradictory = true;
        if (more.firmness > merged.firmness) {
            merged.match = more.match;
            merged.firmness = more.firmness;
        }
    }

    /// Whether the query writes a component that it also reads from the parent.
    constexpr bool propagates() const noexcept {
        for (std::uint32_t read = 0; read < count; ++read) {
            for (std::uint32_t i = 0; i < count && terms[read].through == INGOT_PARENT; ++i) {
                const term& own = terms[i];
                if (own.key == terms[read].key && own.is_own() && (own.access & INGOT_WRITE)) return true;
            }
        }
        return false;
    }

    /// Whether any term has this one of INGOT_READ, INGOT_WRITE and INGOT_CHANGED.
    constexpr bool has_access(std::uint32_t bit) const noexcept {
        for (std::uint32_t i = 0; i < count; ++i) {
            if (terms[i].access & bit) return true;
        }
        return false;
    }

    /// Whether the query says anything of the entities that it visits.
    constexpr bool concerns_rows() const noexcept {
        for (std::uint32_t i = 0; i < count; ++i) {
            if (terms[i].match != INGOT_LOOKUP) return true;
        }
        return flags != 0;
    }

    constexpr bool may_have_namesake() const noexcept {
        for (std::uint32_t i = 0; i < count; ++i) {
            if (terms[i].may_have_namesake) return true;
        }
        return false;
    }

    constexpr std::uint64_t key() const noexcept {
        std::uint64_t hash = mix(hash_text("ingot.query"), flags);
        for (std::uint32_t i = 0; i < count; ++i) hash = mix(hash, terms[i].key, terms[i].access | terms[i].match);
        return hash;
    }
};

/// What one type in a query's list asks for: `terms`, and any `flags` of the query. As a parameter, it is
/// served by the last of those terms.
template <std::size_t Count>
struct request {
    std::array<term, Count> terms;
    std::uint32_t flags = 0;
};

template <class... Ts>
constexpr request<sizeof...(Ts)> filter_on([[maybe_unused]] std::uint32_t match) noexcept {
    return {{make_term<Ts>(0, match, claim::filter)...}};
}

template <class T>
constexpr request<1> request_of(tag<T>) noexcept { return {{access_term<T>(INGOT_ALL, claim::implied)}}; }
template <class T>
constexpr request<1> request_of(tag<T*>) noexcept { return {{access_term<T>(INGOT_OPTIONAL, claim::pointer)}}; }
template <class Form, class T>
constexpr request<1> request_of(tag<basic_lookup<Form, T>>) noexcept {
    return {{access_term<T>(INGOT_LOOKUP, claim::filter)}};
}
template <class T>
constexpr request<1> request_of(tag<singleton<T>>) noexcept { return request_of(tag<lookup<T>>{}); }
template <class T>
constexpr request<1> request_of(tag<enabled_ref<T>>) noexcept { return request_of(tag<T>{}); }
template <class Form, class T>
constexpr request<1> request_of(tag<basic_list_ref<Form, T>>) noexcept { return request_of(tag<listed<T>>{}); }
template <class Relation, class T>
constexpr request<2> request_of(tag<of_target<Relation, T>>) noexcept {
    term read = make_term<valued<std::remove_const_t<T>>>(INGOT_READ, INGOT_OF_TARGET, claim::filter);
    read.through = info<Relation>::key;
    return {{make_term<relation<Relation>>(0, INGOT_OPTIONAL, claim::fallback), read}};
}
constexpr request<0> request_of(tag<parents_first>) noexcept { return {{}, INGOT_PARENTS_FIRST}; }
constexpr request<0> request_of(tag<match_index>) noexcept { return {{}, INGOT_INDEXED}; }
constexpr request<0> request_of(tag<void>) noexcept { return {}; }

template <class... Ts>
constexpr auto request_of(tag<with<Ts...>>) noexcept { return filter_on<Ts...>(INGOT_ALL); }
template <class... Ts>
constexpr auto request_of(tag<without<Ts...>>) noexcept { return filter_on<Ts...>(INGOT_NONE); }
template <class... Ts>
constexpr auto request_of(tag<any_of<Ts...>>) noexcept { return filter_on<Ts...>(INGOT_ANY); }
template <class... Ts>
constexpr auto request_of(tag<disabled<Ts...>>) noexcept { return filter_on<enableable<Ts>...>(INGOT_DISABLED); }
template <class... Ts>
constexpr auto request_of(tag<present<Ts...>>) noexcept { return filter_on<Ts...>(INGOT_PRESENT); }
template <class... Ts>
constexpr auto request_of(tag<absent<Ts...>>) noexcept { return filter_on<Ts...>(INGOT_ABSENT); }
template <class... Ts>
constexpr request<sizeof...(Ts)> request_of(tag<changed<Ts...>>) noexcept {
    return {{make_term<tracked<Ts>>(INGOT_READ | INGOT_CHANGED, INGOT_ALL, claim::implied)...}};
}

template <std::size_t... Counts>
constexpr auto merge(const request<Counts>&... requests) noexcept {
    plan<(0 + ... + Counts)> merged;
    [[maybe_unused]] const auto take = [&](const auto& one) {
        merged.flags |= one.flags;
        for (std::size_t i = 0; i != one.terms.size(); ++i) {
            merged.add(one.terms[i]);
            if (i == 0 && one.terms[i].match == INGOT_ANY) ++merged.any_of_filters;
        }
    };
    (take(requests), ...);
    if (merged.propagates()) merged.flags |= INGOT_PARENTS_FIRST;
    return merged;
}

INGOT_DETAIL_OUT_OF_LINE inline status create_query(state* home, const term* terms, std::uint32_t count,
                                                    std::uint32_t flags, ingot_query** out) noexcept {
    if (!world_of(home)) return no_world();
    ingot_term resolved[64] = {};
    for (std::uint32_t i = 0; i < count; ++i) {
        if (const status known = terms[i].resolve({home}, resolved[i].component); !known) return known;
        resolved[i].flags = terms[i].access | terms[i].match;
    }
    auto desc = descriptor<ingot_query_desc>();
    desc.flags = flags;
    desc.terms = resolved;
    desc.term_count = count;
    return status{ingot_query_new(home->world, &desc, out)};
}

/// Several readers may come here at once, through `each` on a const world.
INGOT_DETAIL_OUT_OF_LINE inline status cache_query(state* home, std::uint64_t hash, std::uint64_t key,
                                                   status (*create)(state*, ingot_query**),
                                                   ingot_query** out) noexcept {
    state::entry* known = home->find_or_add(hash, key);
    if (!known) return home->out_of_memory();
    const scoped_lock locked(home->making_query);
    *out = known->query;
    const status made = *out ? status{} : create(home, out);
    known->query = *out;
    return made;
}

/// The query that a list of types stands for.
template <class... Terms>
struct shape {
    /// For constant expressions alone: see basics.hpp on static storage.
    static constexpr auto planned = merge(request_of(tag<Terms>{})...);
    static_assert(!planned.contradictory, "two filters ask different things of one component");
    static_assert(planned.any_of_filters <= 1, "a query takes one any_of");
    static_assert(planned.count <= 64, "a query has at most 64 terms");

    static status create(state* home, ingot_query** out) noexcept {
        constexpr auto copy = planned;
        return create_query(home, copy.terms, copy.count, copy.flags, out);
    }

    /// The world's own query of this shape, which all callers share.
    static status cached(state* home, ingot_query** out) noexcept {
        static_assert(!planned.has_access(INGOT_CHANGED),
                      "changed<T> must remember its own last run: use it in make_query or add_system");
        constexpr std::uint64_t hash = planned.key();
        std::uint64_t key = hash;
        if constexpr (planned.may_have_namesake()) key += marker<shape>::address();
        if (!world_of(home)) return no_world();
        const state::entry* known = home->find(hash, key);
        *out = known ? known->query.load(std::memory_order_acquire) : nullptr;
        return *out ? status{} : cache_query(home, hash, key, create, out);
    }
};

} // namespace detail
} // namespace ingot

#endif
