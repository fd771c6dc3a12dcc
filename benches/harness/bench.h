/* What every contestant's program shares: options, rounds, laps, the checksum and memory figures.
 *
 * A scene is one function that sets up, loops on bench_round, and times the parts that count:
 *
 *     BENCH_SCENE(spawn) {
 *         while (bench_round()) {
 *             ...make a world...
 *             bench_start();
 *             ...spawn bench_count() entities...
 *             bench_stop("spawn");
 *             ...bench_fold what the world holds...
 *         }
 *     }
 *
 * Scenes of one name do the same work in every program, and so end with the same checksum.
 * peers/src/harness.rs declares the same functions for Rust.
 */
#ifndef BENCH_H
#define BENCH_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Running ---- */

void bench_register(const char *name, void (*scene)(void));

#define BENCH_SCENE(name)                                            \
    static void scene_##name(void);                                  \
    __attribute__((constructor)) static void register_##name(void) { \
        bench_register(#name, scene_##name);                         \
    }                                                                \
    static void scene_##name(void)

/* Runs `PROGRAM SCENE [OPTION=NUMBER...]`, and returns the exit code. */
int bench_main(int argc, const char *const *argv);
/* Runs `SCENE [OPTION=NUMBER...]` in this process, and returns the ns of all its laps. */
double bench_measure(int count, const char *const *words);

__attribute__((noreturn, format(printf, 1, 2))) void bench_fail(const char *format, ...);
#define BENCH_REQUIRE(condition) \
    ((condition) ? (void)0 : bench_fail("%s:%d: expected %s", __FILE__, __LINE__, #condition))

/* ---- Inside a scene ---- */

/* An option that no scene reads is an error, so that no contestant can ignore one. */
size_t bench_option(const char *name, size_t fallback);
size_t bench_count(void);

bool bench_round(void);
void bench_start(void);
/* Adds the time since bench_start to the named lap, and to "time". */
void bench_stop(const char *lap);
/* Adds to a figure. All figures are printed as their mean over the rounds. */
void bench_report(const char *name, double value);
double bench_now(void);
/* The same number below `bound` for the same i, in every program. */
uint32_t bench_random(uint64_t i, uint32_t bound);

/* Adds values, whose size is a multiple of 4, to the checksum. Their order does not matter. */
void bench_fold(const void *values, size_t count, size_t size);
void bench_fold_number(uint64_t number);

/* What a scene that reads values adds up, at no cost of its own. */
static inline uint32_t bench_bits(const void *position) {
    uint32_t bits;
    memcpy(&bits, position, sizeof bits);
    return bits;
}

/* ---- Memory ---- */

/* Zeroed, resident, and on a cache line; for free(). */
void *bench_array(size_t count, size_t size);
double bench_resident_bytes(void);
double bench_allocated_bytes(void);

#ifdef __cplusplus
}
#endif
#endif
