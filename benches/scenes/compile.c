/* The time that a compiler takes over a library's smallest C++ program. The Makefile gives the command. */
#include <stdlib.h>

#include "bench.h"

BENCH_SCENE(compile) {
    while (bench_round()) {
        bench_start();
        BENCH_REQUIRE(system(BENCH_COMPILE_COMMAND) == 0);
        bench_stop("compile");
    }
}
