/* Unreal's short macros, its stricter warnings, and <windows.h> as Unreal leaves it. */
#pragma GCC diagnostic error "-Wshadow"
#pragma GCC diagnostic error "-Wundef"

#define UNREAL_STATEMENT { (void)0; }
#define check(condition) UNREAL_STATEMENT
#define checkf(...) UNREAL_STATEMENT
#define verify(condition) UNREAL_STATEMENT
#define verifyf(...) UNREAL_STATEMENT
#define unimplemented() UNREAL_STATEMENT
#define ensure(condition) (!!(condition))
#define LIKELY(condition) (!!(condition))
#define UNLIKELY(condition) (!!(condition))
#define PI 3.14159265f
#define DELTA 0.00001f

#ifdef _WIN32
#include <windows.h>
#undef TRUE
#undef FALSE
#undef MemoryBarrier
#undef InterlockedAdd
#undef InterlockedAnd
#undef InterlockedCompareExchange
#undef InterlockedCompareExchange64
#undef InterlockedCompareExchangePointer
#undef InterlockedDecrement
#undef InterlockedExchange
#undef InterlockedExchange64
#undef InterlockedExchangeAdd
#undef InterlockedExchangeAdd64
#undef InterlockedExchangePointer
#undef InterlockedIncrement
#undef InterlockedOr
#undef InterlockedXor
#else
#define TEXT(text) u##text
#endif
