/* An allocator that counts, can be capped, and checks how it is called. Its blocks are full of rubbish. */
#ifndef INGOT_TESTS_HEAP_H
#define INGOT_TESTS_HEAP_H

#include "../check.h"

#include <string.h>

#define KIB ((size_t)1024)
#define MIB (1024 * KIB)
#define HEAP_CAP (256 * MIB)

/* Plain counters, since a world calls its allocator from one thread at a time. */
static struct {
    size_t calls;   /* of alloc and of free */
    size_t granted; /* bytes ever given out */
    size_t bytes;   /* bytes held now */
    size_t cap;     /* the most that may be held */
    bool entered;
} heap;

typedef struct block_header {
    void *base;
    size_t size, align, unused;
} block_header;

/* Relaxed, so that the check orders nothing and hides no race from ThreadSanitizer. */
static inline void heap_mark_entered(bool entered) {
    CHECK(__atomic_exchange_n(&heap.entered, entered, __ATOMIC_RELAXED) != entered);
}

static inline void *heap_alloc(void *user, size_t size, size_t align) {
    block_header *block = NULL;
    CHECK(user == &heap && size > 0 && align > 0 && (align & (align - 1)) == 0);
    heap_mark_entered(true);
    heap.calls++;
    if (size <= heap.cap && heap.bytes <= heap.cap - size) {
        void *base = malloc(sizeof(block_header) + size + (align > sizeof(void *) ? align : 0));
        CHECK(base);
        block = (block_header *)(((uintptr_t)base + sizeof(block_header) + align - 1) & ~(uintptr_t)(align - 1));
        block[-1] = (block_header){base, size, align, 0};
        memset(block, 0xA5, size);
        heap.bytes += size;
        heap.granted += size;
    }
    heap_mark_entered(false);
    return block;
}

static inline void heap_free(void *user, void *block, size_t size, size_t align) {
    CHECK(user == &heap && block);
    block_header header = ((block_header *)block)[-1];
    CHECK(header.size == size && header.align == align);
    heap_mark_entered(true);
    heap.calls++;
    heap.bytes -= size;
    free(header.base);
    heap_mark_entered(false);
}

static const ingot_allocator heap_allocator = {sizeof(ingot_allocator), &heap, heap_alloc, heap_free};

#endif
