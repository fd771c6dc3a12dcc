/* Included before every source: lets MinGW's C and C++ headers stand in for Microsoft's. */
#pragma clang system_header

/* These two headers choose the dialect of all the others, and only their GNU one works. */
#pragma push_macro("_MSC_VER")
#undef _MSC_VER
#include <_mingw.h>
#ifdef __cplusplus
#include <bits/c++config.h>
#endif
#pragma pop_macro("_MSC_VER")

/* libstdc++'s compiled templates have GNU's names and layout, so each program instantiates its own. */
#undef _GLIBCXX_EXTERN_TEMPLATE
#define _GLIBCXX_EXTERN_TEMPLATE 0

/* A weak reference would bring nothing in from the archive of pthreads. */
#define _GLIBCXX_GTHREAD_USE_WEAK 0

/* It is a keyword here. */
#undef __forceinline
