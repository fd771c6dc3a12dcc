/* A host with no C library: it gives Ingot an allocator and the mem* functions, and nothing else.
 * .ci/platforms links it to the build without the C runtime, for x86-64 Linux and for wasm32. */
#include "scene/battle.h"

void *memmove(void *dst, const void *src, size_t size) {
    unsigned char *to = dst;
    const unsigned char *from = src;
    if ((uintptr_t)to < (uintptr_t)from)
        for (size_t i = 0; i < size; i++) to[i] = from[i];
    else
        while (size--) to[size] = from[size];
    return dst;
}

void *memcpy(void *dst, const void *src, size_t size) { return memmove(dst, src, size); }

void *memset(void *dst, int byte, size_t size) {
    while (size--) ((unsigned char *)dst)[size] = (unsigned char)byte;
    return dst;
}

int memcmp(const void *a, const void *b, size_t size) {
    const unsigned char *left = a, *right = b;
    for (size_t i = 0; i < size; i++)
        if (left[i] != right[i]) return left[i] - right[i];
    return 0;
}

int bcmp(const void *a, const void *b, size_t size) { return memcmp(a, b, size); }

#ifdef __wasm__
/* WebAssembly cannot multiply into 128 bits; this is otherwise in the C compiler's own library. */
unsigned __int128 __multi3(unsigned __int128 a, unsigned __int128 b) {
    unsigned __int128 product = 0;
    for (; b; a <<= 1, b >>= 1)
        if (b & 1) product += a;
    return product;
}
#endif

static struct {
    unsigned char bytes[64 << 20];
    size_t used, live;
} arena;

static void *arena_alloc(void *user, size_t size, size_t align) {
    (void)user;
    size_t start = arena.used + (-(uintptr_t)(arena.bytes + arena.used) & (align - 1));
    if (start > sizeof arena.bytes || size > sizeof arena.bytes - start) return NULL;
    arena.used = start + size;
    arena.live += size;
    return arena.bytes + start;
}

static void arena_free(void *user, void *block, size_t size, size_t align) {
    (void)user, (void)block, (void)align;
    arena.live -= size;
}

/* The scene's digest, or 0 where something went wrong. */
uint64_t scene_digest(void) {
    ingot_world *world;
    if (ingot_world_new(NULL, &world) != INGOT_INVALID_ARGUMENT) return 0; /* there is no default allocator */
    const ingot_allocator *allocator = INGOT_DESC(ingot_allocator, .alloc = arena_alloc, .free = arena_free);
    battle_outcome outcome;
    if (battle_run(INGOT_DESC(ingot_world_desc, .allocator = allocator), &outcome) != INGOT_OK) return 0;
    return arena.live == 0 ? outcome.digest : 0;
}

#ifdef __x86_64__
enum { STDOUT = 1, SYS_WRITE = 1, SYS_EXIT = 60 };

static void linux_call(long number, long a, const void *b, long c) {
    __asm__ volatile("syscall" : "+a"(number) : "D"(a), "S"(b), "d"(c) : "rcx", "r11", "memory");
}

/* The kernel does not align the stack as a caller would. */
__attribute__((force_align_arg_pointer)) void _start(void) {
    uint64_t digest = scene_digest();
    char line[17] = {[16] = '\n'};
    for (int digit = 0; digit < 16; digit++) line[digit] = "0123456789abcdef"[digest >> (60 - 4 * digit) & 15];
    linux_call(SYS_WRITE, STDOUT, line, sizeof line);
    linux_call(SYS_EXIT, 0, NULL, 0);
}
#endif
