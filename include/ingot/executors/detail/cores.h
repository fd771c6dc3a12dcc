/* Counts the physical cores that new threads may run on. Not part of the API.
 * ingot_detail_cores gives 0 where the system does not tell. */
#ifndef INGOT_EXECUTORS_DETAIL_CORES_H
#define INGOT_EXECUTORS_DETAIL_CORES_H

#include "os.h"

#if defined(_WIN32)

#include <stdlib.h>

/* Within the caller's processor group, which is where its threads start. */
static inline uint32_t ingot_detail_cores(void) {
    DWORD_PTR allowed = 0, installed = 0;
    /* A process that spans several groups has no mask. */
    if (!GetProcessAffinityMask(GetCurrentProcess(), &allowed, &installed) || !allowed) allowed = ~(DWORD_PTR)0;

    DWORD bytes = 0;
    GetLogicalProcessorInformation(NULL, &bytes);
    SYSTEM_LOGICAL_PROCESSOR_INFORMATION *parts = (SYSTEM_LOGICAL_PROCESSOR_INFORMATION *)malloc(bytes);
    uint32_t cores = 0;
    if (parts && GetLogicalProcessorInformation(parts, &bytes)) {
        for (size_t i = 0; i < bytes / sizeof *parts; i++) {
            if (parts[i].Relationship == RelationProcessorCore && (parts[i].ProcessorMask & allowed)) cores++;
        }
    }
    free(parts);
    return cores;
}

#elif defined(__APPLE__)

/* <sys/sysctl.h> does not compile in a host that defines _POSIX_C_SOURCE. */
#ifdef __cplusplus
extern "C"
#endif
int sysctlbyname(const char *, void *, size_t *, void *, size_t);

/* macOS has no affinity masks. */
static inline uint32_t ingot_detail_cores(void) {
    uint32_t cores = 0;
    size_t size = sizeof cores;
    return sysctlbyname("hw.physicalcpu", &cores, &size, NULL, 0) == 0 ? cores : 0;
}

#else

#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { INGOT_DETAIL_MAX_CPUS = 8192 }; /* the most that Linux can be built for */

/* Marks the CPUs that a status file lists in a line such as "Cpus_allowed_list: 0-3,8".
 * (sched_getaffinity is declared only under _GNU_SOURCE.) */
static inline void ingot_detail_read_affinity(const char *status_path, bool *allowed) {
    FILE *file = fopen(status_path, "r");
    if (!file) return;
    char word[32];
    while (fscanf(file, "%31s", word) == 1 && strcmp(word, "Cpus_allowed_list:") != 0) {
    }
    unsigned first, last;
    int found;
    while ((found = fscanf(file, "%9u-%9u", &first, &last)) >= 1) {
        if (found == 1) last = first;
        for (unsigned cpu = first; cpu <= last && cpu < INGOT_DETAIL_MAX_CPUS; cpu++) allowed[cpu] = true;
        if (fgetc(file) != ',') break;
    }
    fclose(file);
}

/* Names a CPU's core by the first of its SMT siblings. False for a CPU that is offline. */
static inline bool ingot_detail_read_core(const char *cpus_path, unsigned cpu, unsigned *core) {
    char path[512];
    snprintf(path, sizeof path, "%s/cpu%u/topology/thread_siblings_list", cpus_path, cpu);
    FILE *file = fopen(path, "r");
    if (!file) return false;
    bool known = fscanf(file, "%9u", core) == 1 && *core < INGOT_DETAIL_MAX_CPUS;
    fclose(file);
    return known;
}

/* Where the files are missing, as in some sandboxes and outside Linux, each CPU counts as a core. */
static inline uint32_t ingot_detail_cores_from(const char *status_path, const char *cpus_path, uint32_t online) {
    bool allowed[INGOT_DETAIL_MAX_CPUS] = {false}, counted[INGOT_DETAIL_MAX_CPUS] = {false};
    ingot_detail_read_affinity(status_path, allowed);
    uint32_t cpus = 0, cores = 0;
    for (unsigned cpu = 0, core; cpu < INGOT_DETAIL_MAX_CPUS; cpu++) {
        if (!allowed[cpu]) continue;
        cpus++;
        if (!ingot_detail_read_core(cpus_path, cpu, &core) || counted[core]) continue;
        counted[core] = true;
        cores++;
    }
    if (cores > 0) return cores;
    return cpus > 0 && cpus < online ? cpus : online;
}

/* New threads inherit the affinity of the thread that makes them, so that is the one to read. */
static inline uint32_t ingot_detail_cores(void) {
    const char *status_path = "/proc/thread-self/status";
    if (access(status_path, R_OK) != 0) status_path = "/proc/self/status";
#ifdef _SC_NPROCESSORS_ONLN
    long online = sysconf(_SC_NPROCESSORS_ONLN);
#else
    long online = 0;
#endif
    return ingot_detail_cores_from(status_path, "/sys/devices/system/cpu", online > 0 ? (uint32_t)online : 0);
}

#endif

#endif
