/* A job runs in the floating-point mode that the owner had when it started it, and each thread gets its own back. */
#include "support/fixture.h"

#if defined(__x86_64__) || (defined(__i386__) && defined(__SSE_MATH__))

#define FLUSH_TO_ZERO 0x8040u
#define ROUND_DOWN 0x2000u

/* Without the flags that arithmetic raises. */
static uint64_t get_mode(void) {
    uint32_t mode;
    __asm__ volatile("stmxcsr %0" : "=m"(mode));
    return mode & ~0x3Fu;
}

static void set_mode(uint64_t mode) {
    uint32_t word = (uint32_t)mode;
    __asm__ volatile("ldmxcsr %0" : : "m"(word) : "memory");
}

#elif defined(__aarch64__)

#define FLUSH_TO_ZERO (1u << 24)
#define ROUND_DOWN (2u << 22)

static uint64_t get_mode(void) {
    uint64_t mode;
    __asm__ volatile("mrs %0, fpcr" : "=r"(mode));
    return mode;
}

static void set_mode(uint64_t mode) { __asm__ volatile("msr fpcr, %0" : : "r"(mode) : "memory"); }

#endif

#ifdef FLUSH_TO_ZERO

#define COUNT (32 * CHUNK)

static uint64_t plain_mode;

/* Writes the bits of a tiny product, and of a third, to the two columns. */
static void calculate(void *user, const ingot_view *view) {
    (void)user;
    for (uint32_t row = 0; row < view->count; row++) {
        volatile float tiny = 1e-30f, small = 1e-10f, three = 3;
        float results[2] = {tiny * small, 1 / three};
        for (int i = 0; i < 2; i++) memcpy((int32_t *)view->columns[i] + row, &results[i], sizeof(float));
    }
}

static void check_results(uint64_t mode) {
    for (size_t i = 0; i < COUNT; i++) {
        CHECK((value_of(crowd[i], A) == 0) == ((mode & FLUSH_TO_ZERO) != 0));
        CHECK(value_of(crowd[i], B) == (mode & ROUND_DOWN ? 0x3EAAAAAA : 0x3EAAAAAB));
    }
}

static void jobs_and_systems_follow_the_owners_mode(void) {
    const uint64_t modes[] = {FLUSH_TO_ZERO, 0, ROUND_DOWN, FLUSH_TO_ZERO | ROUND_DOWN, 0};
    CROWD(COUNT, {B, 0, NULL});
    ingot_query *query = QUERY({A, INGOT_WRITE}, {B, INGOT_WRITE});
    const ingot_job_desc *job = JOB(.query = query, .fn = calculate, .grain = CHUNK);
    ADD_SYSTEM(.name = "calculate", .query = query, .fn = calculate, .grain = CHUNK);
    for (size_t i = 0; i < 3 * COUNT_OF(modes); i++) {
        uint64_t mode = plain_mode | modes[i % COUNT_OF(modes)];
        set_mode(mode);
        CHECK_OK(i % 3 == 0 ? ingot_each_parallel(job) : i % 3 == 1 ? ingot_update(world, 0) : ingot_each_async(job,
                                                                                                                NULL));
        CHECK(get_mode() == mode);
        /* The owner helps with an async job, in the mode that it had at the start. */
        set_mode(plain_mode);
        CHECK_OK(ingot_sync(world));
        CHECK(get_mode() == plain_mode);
        check_results(mode);
    }
}

/* Stands for a helper thread that has a mode of its own, and does all the work. */
static uint64_t start_in_another_mode(void *calls, const ingot_task *task) {
    uint64_t owners = get_mode();
    set_mode(plain_mode | ROUND_DOWN);
    task->work(task->job);
    CHECK(get_mode() == (plain_mode | ROUND_DOWN));
    set_mode(owners);
    count_call(calls);
    return 0;
}

static void never_wait(void *user, uint64_t ticket) { (void)user, CHECK(ticket == 0); }

static void a_helper_works_in_the_owners_mode_and_gets_its_own_back(void) {
    size_t calls = 0;
    CHECK_OK(ingot_world_set_executor(world, INGOT_DESC(ingot_executor, 1, &calls, start_in_another_mode, never_wait)));
    jobs_and_systems_follow_the_owners_mode();
    CHECK(calls >= 5);
}

int main(int argc, char **argv) {
    plain_mode = get_mode();
    RUN_ON_EVERY_POOL(jobs_and_systems_follow_the_owners_mode);
    RUN(a_helper_works_in_the_owners_mode_and_gets_its_own_back);
    return 0;
}

#else

int main(void) {
    fputs("skipped: this platform has no floating-point mode that the test can set\n", stderr);
    return 0;
}

#endif
