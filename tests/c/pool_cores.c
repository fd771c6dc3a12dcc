/* The pool's default size: physical cores within the affinity. On Linux, also from made-up machines. */
#define _GNU_SOURCE
#include "check.h"

#include <ingot/executors/threads.h>

static uint32_t default_helpers(void) {
    ingot_threads *pool = NULL;
    CHECK_OK(ingot_threads_new(0, &pool));
    uint32_t helpers = ingot_threads_executor(pool)->helpers;
    ingot_threads_free(pool);
    return helpers;
}

#ifdef __linux__

#include <ftw.h>
#include <sched.h>
#include <sys/stat.h>

static char root[] = "/tmp/ingot-cores-XXXXXX";

static void write_file(const char *path, const char *text) {
    FILE *file = fopen(path, "w");
    CHECK(file && fputs(text, file) >= 0 && fclose(file) == 0);
}

static void add_cpu(int cpu, const char *siblings) {
    const char *steps[] = {"", "/topology", "/topology/thread_siblings_list"};
    char path[128];
    for (int i = 0; i < 3; i++) {
        snprintf(path, sizeof path, "%s/cpu%d%s", root, cpu, steps[i]);
        if (i < 2) CHECK(mkdir(path, 0700) == 0);
    }
    write_file(path, siblings);
}

static uint32_t cores_within(const char *list, uint32_t online) {
    char path[128], text[256];
    snprintf(path, sizeof path, "%s/status", root);
    snprintf(text, sizeof text, "Name:\tgame\nCpus_allowed:\tff\nCpus_allowed_list:\t%s\nMems_allowed_list:\t0-63\n", list);
    write_file(path, text);
    return ingot_detail_cores_from(path, root, online);
}

static int remove_entry(const char *path, const struct stat *info, int kind, struct FTW *walk) {
    (void)info, (void)kind, (void)walk;
    return remove(path);
}

static void without_a_topology_each_allowed_cpu_counts(void) {
    CHECK(cores_within("0-2,5", 8) == 4);
    CHECK(cores_within("0-127", 8) == 8);
    CHECK(cores_within("nonsense", 8) == 8);
    CHECK(ingot_detail_cores_from(root, root, 6) == 6);
}

static void siblings_count_once_and_offline_cpus_not_at_all(void) {
    /* Two cores whose siblings are apart, two whose siblings are neighbours, and two without SMT. */
    const char *siblings[] = {"0,2\n", "1,3\n", "0,2\n", "1,3\n", "4-5\n", "4-5\n", "6-7\n", "6-7\n", "8\n", "9\n"};
    for (int cpu = 0; cpu < 10; cpu++) add_cpu(cpu, siblings[cpu]);
    CHECK(cores_within("0-9", 10) == 6);
    CHECK(cores_within("0-99999", 10) == 6);
    CHECK(cores_within("0,2", 10) == 1);
    CHECK(cores_within("2-3", 10) == 2);
    CHECK(cores_within("3,5-7,9", 10) == 4);
}

static void check_made_up_machines(void) {
    CHECK(mkdtemp(root));
    without_a_topology_each_allowed_cpu_counts();
    siblings_count_once_and_offline_cpus_not_at_all();
    CHECK(nftw(root, remove_entry, 8, FTW_DEPTH) == 0);
}

static void one_allowed_cpu_leaves_no_helper(void) {
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    CHECK(sched_setaffinity(0, sizeof one, &one) == 0);
    CHECK(default_helpers() == 0);
}

#elif defined(_WIN32)

static void one_allowed_cpu_leaves_no_helper(void) {
    DWORD_PTR allowed, installed;
    CHECK(GetProcessAffinityMask(GetCurrentProcess(), &allowed, &installed));
    CHECK(SetProcessAffinityMask(GetCurrentProcess(), allowed & (~allowed + 1)));
    CHECK(default_helpers() == 0);
}

#endif

int main(void) {
    CHECK(default_helpers() + 1 == ingot_detail_cores());
#ifdef __linux__
    check_made_up_machines();
#endif
#if defined(__linux__) || defined(_WIN32)
    one_allowed_cpu_leaves_no_helper();
#endif
    return 0;
}
