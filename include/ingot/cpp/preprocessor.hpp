// Lists that only the preprocessor can write: a struct's members by number, and by name.
#ifndef INGOT_CPP_PREPROCESSOR_HPP
#define INGOT_CPP_PREPROCESSOR_HPP

// INGOT_DETAIL_COUNT(NAMES, 1, 2) gives twelve names, and INGOT_DETAIL_COUNT(BRACES, 1, 2) twelve `{}`,
// with commas between them. Every program expands these thousands of times, so they nest little.
#define INGOT_DETAIL_COUNT(KIND, tens, units) \
    INGOT_DETAIL_TENS_##tens(INGOT_DETAIL_##KIND##_10) INGOT_DETAIL_##KIND##_##units(z)
#define INGOT_DETAIL_TENS_0(TEN)
#define INGOT_DETAIL_TENS_1(TEN) TEN(a),
#define INGOT_DETAIL_TENS_2(TEN) TEN(a), TEN(b),
#define INGOT_DETAIL_TENS_3(TEN) TEN(a), TEN(b), TEN(c),
#define INGOT_DETAIL_TENS_4(TEN) TEN(a), TEN(b), TEN(c), TEN(d),
#define INGOT_DETAIL_TENS_5(TEN) TEN(a), TEN(b), TEN(c), TEN(d), TEN(e),
#define INGOT_DETAIL_TENS_6(TEN) TEN(a), TEN(b), TEN(c), TEN(d), TEN(e), TEN(f),
#define INGOT_DETAIL_TENS_7(TEN) TEN(a), TEN(b), TEN(c), TEN(d), TEN(e), TEN(f), TEN(g),
#define INGOT_DETAIL_TENS_8(TEN) TEN(a), TEN(b), TEN(c), TEN(d), TEN(e), TEN(f), TEN(g), TEN(h),
#define INGOT_DETAIL_TENS_9(TEN) TEN(a), TEN(b), TEN(c), TEN(d), TEN(e), TEN(f), TEN(g), TEN(h), TEN(i),
#define INGOT_DETAIL_NAMES_1(p) p##_0
#define INGOT_DETAIL_NAMES_2(p) p##_0, p##_1
#define INGOT_DETAIL_NAMES_3(p) p##_0, p##_1, p##_2
#define INGOT_DETAIL_NAMES_4(p) p##_0, p##_1, p##_2, p##_3
#define INGOT_DETAIL_NAMES_5(p) p##_0, p##_1, p##_2, p##_3, p##_4
#define INGOT_DETAIL_NAMES_6(p) p##_0, p##_1, p##_2, p##_3, p##_4, p##_5
#define INGOT_DETAIL_NAMES_7(p) p##_0, p##_1, p##_2, p##_3, p##_4, p##_5, p##_6
#define INGOT_DETAIL_NAMES_8(p) p##_0, p##_1, p##_2, p##_3, p##_4, p##_5, p##_6, p##_7
#define INGOT_DETAIL_NAMES_9(p) p##_0, p##_1, p##_2, p##_3, p##_4, p##_5, p##_6, p##_7, p##_8
#define INGOT_DETAIL_NAMES_10(p) p##_0, p##_1, p##_2, p##_3, p##_4, p##_5, p##_6, p##_7, p##_8, p##_9
#define INGOT_DETAIL_BRACES_1(p) {}
#define INGOT_DETAIL_BRACES_2(p) {}, {}
#define INGOT_DETAIL_BRACES_3(p) {}, {}, {}
#define INGOT_DETAIL_BRACES_4(p) {}, {}, {}, {}
#define INGOT_DETAIL_BRACES_5(p) {}, {}, {}, {}, {}
#define INGOT_DETAIL_BRACES_6(p) {}, {}, {}, {}, {}, {}
#define INGOT_DETAIL_BRACES_7(p) {}, {}, {}, {}, {}, {}, {}
#define INGOT_DETAIL_BRACES_8(p) {}, {}, {}, {}, {}, {}, {}, {}
#define INGOT_DETAIL_BRACES_9(p) {}, {}, {}, {}, {}, {}, {}, {}, {}
#define INGOT_DETAIL_BRACES_10(p) {}, {}, {}, {}, {}, {}, {}, {}, {}, {}

// MSVC's traditional preprocessor passes __VA_ARGS__ on as one argument, unless it is scanned again.
#define INGOT_DETAIL_SCAN(...) __VA_ARGS__

// INGOT_DETAIL_ITEM(F, X, a) gives F(X, a), or nothing where `a` is 0.
#define INGOT_DETAIL_ITEM(F, X, a) INGOT_DETAIL_CHOOSE(INGOT_DETAIL_END_##a, F, ~)(X, a)
#define INGOT_DETAIL_CHOOSE(...) INGOT_DETAIL_SCAN(INGOT_DETAIL_SECOND(__VA_ARGS__))
#define INGOT_DETAIL_SECOND(first, second, ...) second
#define INGOT_DETAIL_END_0 ~, INGOT_DETAIL_NOTHING
#define INGOT_DETAIL_NOTHING(X, a)

// INGOT_DETAIL_EACH(F, X, a, b) gives F(X, a) F(X, b), for up to 256 identifiers. A macro cannot call
// itself, so each of sixteen takes sixteen items, and zeros fill the list up.
#define INGOT_DETAIL_EACH(F, X, ...) INGOT_DETAIL_SCAN(INGOT_DETAIL_EACH_1(F, X, __VA_ARGS__, 0))
#define INGOT_DETAIL_FOUR(F, X, a, b, c, d) \
    INGOT_DETAIL_ITEM(F, X, a) INGOT_DETAIL_ITEM(F, X, b) INGOT_DETAIL_ITEM(F, X, c) INGOT_DETAIL_ITEM(F, X, d)
#define INGOT_DETAIL_SIXTEEN(F, X, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, ...) \
    INGOT_DETAIL_FOUR(F, X, a, b, c, d) INGOT_DETAIL_FOUR(F, X, e, f, g, h) \
    INGOT_DETAIL_FOUR(F, X, i, j, k, l) INGOT_DETAIL_FOUR(F, X, m, n, o, p)
#define INGOT_DETAIL_PAST_SIXTEEN(a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, ...) __VA_ARGS__
#define INGOT_DETAIL_HEAD(F, X, ...) \
    INGOT_DETAIL_SCAN(INGOT_DETAIL_SIXTEEN(F, X, __VA_ARGS__, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0))
#define INGOT_DETAIL_TAIL(...) \
    INGOT_DETAIL_SCAN(INGOT_DETAIL_PAST_SIXTEEN(__VA_ARGS__, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0))
#define INGOT_DETAIL_EACH_1(F, X, ...) \
    INGOT_DETAIL_HEAD(F, X, __VA_ARGS__) INGOT_DETAIL_EACH_2(F, X, INGOT_DETAIL_TAIL(__VA_ARGS__))
#define INGOT_DETAIL_EACH_2(F, X, ...) \
    INGOT_DETAIL_HEAD(F, X, __VA_ARGS__) INGOT_DETAIL_EACH_3(F, X, INGOT_DETAIL_TAIL(__VA_ARGS__))
#define INGOT_DETAIL_EACH_3(F, X, ...) \
    INGOT_DETAIL_HEAD(F, X, __VA_ARGS__) INGOT_DETAIL_EACH_4(F, X, INGOT_DETAIL_TAIL(__VA_ARGS__))
#define INGOT_DETAIL_EACH_4(F, X, ...) \
    INGOT_DETAIL_HEAD(F, X, __VA_ARGS__) INGOT_DETAIL_EACH_5(F, X, INGOT_DETAIL_TAIL(__VA_ARGS__))
#define INGOT_DETAIL_EACH_5(F, X, ...) \
    INGOT_DETAIL_HEAD(F, X, __VA_ARGS__) INGOT_DETAIL_EACH_6(F, X, INGOT_DETAIL_TAIL(__VA_ARGS__))
#define INGOT_DETAIL_EACH_6(F, X, ...) \
    INGOT_DETAIL_HEAD(F, X, __VA_ARGS__) INGOT_DETAIL_EACH_7(F, X, INGOT_DETAIL_TAIL(__VA_ARGS__))
#define INGOT_DETAIL_EACH_7(F, X, ...) \
    INGOT_DETAIL_HEAD(F, X, __VA_ARGS__) INGOT_DETAIL_EACH_8(F, X, INGOT_DETAIL_TAIL(__VA_ARGS__))
#define INGOT_DETAIL_EACH_8(F, X, ...) \
    INGOT_DETAIL_HEAD(F, X, __VA_ARGS__) INGOT_DETAIL_EACH_9(F, X, INGOT_DETAIL_TAIL(__VA_ARGS__))
#define INGOT_DETAIL_EACH_9(F, X, ...) \
    INGOT_DETAIL_HEAD(F, X, __VA_ARGS__) INGOT_DETAIL_EACH_10(F, X, INGOT_DETAIL_TAIL(__VA_ARGS__))
#define INGOT_DETAIL_EACH_10(F, X, ...) \
    INGOT_DETAIL_HEAD(F, X, __VA_ARGS__) INGOT_DETAIL_EACH_11(F, X, INGOT_DETAIL_TAIL(__VA_ARGS__))
#define INGOT_DETAIL_EACH_11(F, X, ...) \
    INGOT_DETAIL_HEAD(F, X, __VA_ARGS__) INGOT_DETAIL_EACH_12(F, X, INGOT_DETAIL_TAIL(__VA_ARGS__))
#define INGOT_DETAIL_EACH_12(F, X, ...) \
    INGOT_DETAIL_HEAD(F, X, __VA_ARGS__) INGOT_DETAIL_EACH_13(F, X, INGOT_DETAIL_TAIL(__VA_ARGS__))
#define INGOT_DETAIL_EACH_13(F, X, ...) \
    INGOT_DETAIL_HEAD(F, X, __VA_ARGS__) INGOT_DETAIL_EACH_14(F, X, INGOT_DETAIL_TAIL(__VA_ARGS__))
#define INGOT_DETAIL_EACH_14(F, X, ...) \
    INGOT_DETAIL_HEAD(F, X, __VA_ARGS__) INGOT_DETAIL_EACH_15(F, X, INGOT_DETAIL_TAIL(__VA_ARGS__))
#define INGOT_DETAIL_EACH_15(F, X, ...) \
    INGOT_DETAIL_HEAD(F, X, __VA_ARGS__) INGOT_DETAIL_EACH_16(F, X, INGOT_DETAIL_TAIL(__VA_ARGS__))
#define INGOT_DETAIL_EACH_16(F, X, ...) INGOT_DETAIL_HEAD(F, X, __VA_ARGS__)

#endif
