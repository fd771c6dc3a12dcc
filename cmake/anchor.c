/* The CMake library's one source file. Xcode builds no library from objects alone, and MSVC learns
 * from a compiled file which C runtime a DLL uses.
 *
 * With INGOT_EXPECTS_<architecture> defined, it compiles for that architecture only. So target.cmake
 * learns the compiler's, and flags that it could not see still give an error and not a wrong library. */
#if (defined(INGOT_EXPECTS_x86_64) && !((defined(__x86_64__) || defined(_M_X64)) && !defined(__ILP32__) && !defined(_M_ARM64EC))) || \
    (defined(INGOT_EXPECTS_aarch64) && !((defined(__aarch64__) || defined(_M_ARM64)) && !defined(__ILP32__) && !defined(__AARCH64EB__))) || \
    (defined(INGOT_EXPECTS_i686) && !(defined(__i386__) || defined(_M_IX86))) || \
    (defined(INGOT_EXPECTS_arm64ec) && !defined(_M_ARM64EC))
#error "The C compiler builds for another architecture than Ingot's Rust target: set INGOT_RUST_TARGET to the triple that matches it."
#endif

typedef int ingot_anchor; /* C forbids an empty file */
