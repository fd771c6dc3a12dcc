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
    const size_t slot = (uint32_t)entity;
    if (slot < table->slot_count) {
        const uint64_t place = *(const uint64_t *)(table->slots[slot >> 15] + slot * sizeof(uint64_t));
        /* Where the generations differ, this is beyond every chunk. */
        const uint64_t chunk = (place >> 14) ^ (entity >> 32 << 26);
        if (chunk < table->chunk_count) {
            void *const *column = table->columns[chunk];
            return column ? (const void *)((uintptr_t)*column + (size_t)(place & 0x3fff) * table->stride) : NULL;
        }
    }
    return ingot_lookup(table->view, table->term, entity);
}

#endif
