/* Reads and checks the command line. */
#include "options.h"

#include <ingot/executors/threads.h>

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char usage[] =
    "Runs one battle as heap objects and on Ingot, checks that the results agree, and times them.\n"
    "\n"
    "Usage: combat [OPTION]...\n"
    "  --entities N        soldiers in the battle (default: 1000000)\n"
    "  --frames N          frames to simulate (default: 120)\n"
    "  --threads N         threads in the last run, the main one included (default: one per core)\n"
    "  --chunk-capacity N  rows in a chunk: a power of two from 64 to 16384 (default: Ingot's)\n"
    "  --trace FILE        fight once more, and write a trace of the last frames for ui.perfetto.dev\n"
    "  --report FILE       likewise, a page on archetypes and systems, with advice\n"
    "  --help              print this\n";

static void refuse(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fputs("combat: ", stderr);
    vfprintf(stderr, format, arguments);
    fputs("; see --help\n", stderr);
    va_end(arguments);
    exit(2);
}

static uint32_t number(const char *option, const char *text, unsigned long least, unsigned long most) {
    if (!text) refuse("%s needs a number", option);
    /* strtoul alone would take signs, spaces and "1e6". On overflow it gives more than `most`. */
    unsigned long value = strtoul(text, NULL, 10);
    if (text[strspn(text, "0123456789")] != '\0' || value < least || value > most) {
        refuse("%s takes a whole number from %lu to %lu, not \"%s\"", option, least, most, text);
    }
    return (uint32_t)value;
}

static const char *file(const char *option, const char *text) {
    if (!text || !*text) refuse("%s needs the name of a file", option);
    return text;
}

Options parse_options(int argc, char **argv) {
    Options options = {.entities = 1000000, .frames = 120};
    for (int i = 1; i < argc; i += 2) {
        char *option = argv[i], *value = argv[i + 1], *equals = strchr(option, '=');
        if (equals) { /* --frames=10 is one argument */
            *equals = '\0';
            value = equals + 1;
            i--;
        }
        if (strcmp(option, "--entities") == 0) {
            options.entities = number(option, value, 1, 100000000);
        } else if (strcmp(option, "--frames") == 0) {
            options.frames = number(option, value, 1, 1000000);
        } else if (strcmp(option, "--threads") == 0) {
            options.threads = number(option, value, 1, INGOT_THREADS_MAX);
        } else if (strcmp(option, "--chunk-capacity") == 0) {
            uint32_t rows = options.chunk_capacity = number(option, value, 64, 16384);
            if (rows & (rows - 1)) refuse("%s takes a power of two, such as 2048, not \"%s\"", option, value);
        } else if (strcmp(option, "--trace") == 0) {
            options.trace = file(option, value);
        } else if (strcmp(option, "--report") == 0) {
            options.report = file(option, value);
        } else if (strcmp(option, "--help") == 0 || strcmp(option, "-h") == 0) {
            fputs(usage, stdout);
            exit(EXIT_SUCCESS);
        } else {
            refuse("unknown option \"%s\"", option);
        }
    }
    return options;
}

void fail(const char *message) {
    fflush(stdout);
    fprintf(stderr, "combat: %s\n", message);
    _Exit(EXIT_FAILURE); /* helpers may be at work */
}

void *allocate(size_t count, size_t size) {
    void *memory = calloc(count, size);
    if (!memory) fail("out of memory; try fewer --entities");
    return memory;
}
