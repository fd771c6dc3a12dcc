/* The command line, and how the program gives up. */
#ifndef COMBAT_OPTIONS_H
#define COMBAT_OPTIONS_H

#include <stddef.h>
#include <stdint.h>

typedef struct {
    uint32_t entities, frames;
    uint32_t threads, chunk_capacity; /* 0: Ingot's default */
    const char *trace, *report;       /* files to write, or NULL */
} Options;

/* Exits after --help, and with status 2 and a message on a bad argument. */
Options parse_options(int argc, char **argv);

/* Prints the message and exits with status 1. */
void fail(const char *message);
/* Zeroed memory; it fails where there is none. */
void *allocate(size_t count, size_t size);

#endif
