/* ingot_lookup without a call, for loops that look many entities up:
 *
 *     const ingot_table healths = ingot_table_of(view, 1);
 *     for (uint32_t i = 0; i < view->count; i++) {
 *         const Health *health = ingot_table_get(&healths, targets[i]);
 *     }
 */
#ifndef INGOT_TABLE_H
#define INGOT_TABLE_H

#include "ingot.h"

#if defined(__cplusplus)
#define INGOT_DETAIL_REINTERPRET(type, value) reinterpret_cast<type>(value)
#else
#define INGOT_DETAIL_REINTERPRET(type, value) ((type)(value))
#endif

/* The table of an INGOT_LOOKUP term. It is good for as long as its view, and may be copied. */
static inline ingot_table ingot_table_of(const ingot_view *view, uint32_t term) {
    ingot_table table;
    ingot_table_init(view, term, &table);
    return table;
}

/* Gives what ingot_lookup gives for the table's view and term, and refuses what that refuses.
 *
 * The slots lie in blocks of 2^15. A slot has 24 bits of generation, 26 of chunk and 14 of row. */
static inline const void *ingot_table_get(const ingot_table *table, ingot_entity entity) {
    const size_t slot = entity & 0xffffffffu;
    if (slot < table->slot_count) {
        const uintptr_t address = table->blocks[slot >> 15] + slot * sizeof(uint64_t);
        const uint64_t place = *INGOT_DETAIL_REINTERPRET(const uint64_t *, address);
        /* Where the generations differ, this is beyond every chunk. */
        const uint64_t chunk = (place >> 14) ^ (entity >> 32 << 26);
        if (chunk < table->chunk_count) {
            void *const *column = table->columns[chunk];
            const size_t row = place & 0x3fffu;
            const uintptr_t value = column ? INGOT_DETAIL_REINTERPRET(uintptr_t, *column) + row * table->stride : 0;
            return INGOT_DETAIL_REINTERPRET(const void *, value);
        }
    }
    return ingot_lookup(table->view, table->term, entity);
}

#endif
