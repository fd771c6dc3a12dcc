/* Provokes a panic, in a build that has a function for it. The first argument is how many characters
 * to add to the message; a second one takes the handler away again. */
#include <ingot/ingot.h>

#include <stdio.h>
#include <stdlib.h>

void ingot_test_panic(uint32_t padding);

static void report(const char *message, const char *file, uint32_t line) {
    printf("%s\n%u\n%s\n", file, (unsigned)line, message);
    fflush(stdout);
}

int main(int argc, char **argv) {
    ingot_set_fatal_handler(report);
    if (argc > 2) ingot_set_fatal_handler(NULL);
    ingot_test_panic((uint32_t)atoi(argv[1]));
    return 0;
}
