/* What <crtdbg.h> defines under _CRTDBG_MAP_ALLOC, and the macro for `new` that goes with it. */
#include <stddef.h>

void *debug_malloc(size_t size, const char *file, int line);
void *debug_calloc(size_t count, size_t size, const char *file, int line);
void *debug_realloc(void *block, size_t size, const char *file, int line);
void debug_free(void *block, int kind);

#define malloc(size) debug_malloc(size, __FILE__, __LINE__)
#define calloc(count, size) debug_calloc(count, size, __FILE__, __LINE__)
#define realloc(block, size) debug_realloc(block, size, __FILE__, __LINE__)
#define free(block) debug_free(block, 1)

#ifdef __cplusplus
void *operator new(size_t size, int kind, const char *file, int line);
void *operator new[](size_t size, int kind, const char *file, int line);
#define new new (1, __FILE__, __LINE__)
#endif
