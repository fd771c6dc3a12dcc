/* Keeps what on_error hears, so that a test can check each refusal's status and message. */
#ifndef INGOT_TESTS_ERRORS_H
#define INGOT_TESTS_ERRORS_H

#include "../check.h"

#include <string.h>

/* The last report, and how many came since a test last looked. */
static struct {
    size_t count;
    ingot_status status;
    char message[1024];
    bool locked;
} heard;

static inline void on_error(void *user, ingot_status status, const char *message) {
    CHECK(user == &heard && message);
    while (__atomic_test_and_set(&heard.locked, __ATOMIC_ACQUIRE)) continue;
    heard.count++;
    heard.status = status;
    snprintf(heard.message, sizeof heard.message, "%s", message);
    __atomic_clear(&heard.locked, __ATOMIC_RELEASE);
}

static inline void check_reports(const char *file, int line, bool holds, const char *expectation) {
    if (holds) return;
    fprintf(stderr, "on_error heard %u reports; the last was \"%s\"\n", (unsigned)heard.count, heard.message);
    check_fail(file, line, expectation);
}

static inline void check_heard(const char *file, int line, ingot_status status, const char *words) {
    check_reports(file, line, heard.count == 1, "one report");
    check_reports(file, line, heard.status == status, ingot_status_name(status));
    check_reports(file, line, strstr(heard.message, words), words);
    heard.count = 0;
}

static inline void check_refused(const char *file, int line, const char *call, ingot_status got, ingot_status want,
                                 const char *cause) {
    char function[64];
    snprintf(function, sizeof function, "%.*s:", (int)strcspn(call, "("), call);
    check_reports(file, line, got == want, call);
    check_heard(file, line, want, cause);
    check_reports(file, line, strstr(heard.message, function), function);
}

#define CHECK_NOTHING_HEARD() check_reports(__FILE__, __LINE__, heard.count == 0, "no report")
/* on_error heard one report since the last check, with this status and these words. */
#define CHECK_HEARD(status, words) check_heard(__FILE__, __LINE__, status, words)
/* The last message has these words too. */
#define CHECK_MENTIONS(words) check_reports(__FILE__, __LINE__, strstr(heard.message, words), words)

/* REFUSED(call, status, cause): the call returns the status, and reports it once, naming itself and the cause. */
#define REFUSED(call, ...) check_refused(__FILE__, __LINE__, #call, call, __VA_ARGS__)
/* The same for a call that answers a refusal with NULL or false. */
#define DENIED(call, status, cause) check_refused(__FILE__, __LINE__, #call, (call) ? INGOT_OK : status, status, cause)

#endif
