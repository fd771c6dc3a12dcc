/* All of <windows.h>, with its min, max, near, far, interface, small, OPAQUE and the like. */
#include <windows.h>

/* MinGW leaves these out where Microsoft defines them. */
#undef min
#undef max
#define min(a, b) ((a) < (b) ? (a) : (b))
#define max(a, b) ((a) > (b) ? (a) : (b))
#define small char
