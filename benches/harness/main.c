/* The entry point of the C and C++ contestants. */
#include "bench.h"

int main(int argc, char **argv) { return bench_main(argc, (const char *const *)argv); }
