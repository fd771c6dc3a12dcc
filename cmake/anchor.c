/* The CMake library's one source file. Xcode builds no library from objects alone, and MSVC learns
 * from a compiled file which C runtime a DLL uses. */
#include <ingot/ingot.h>
