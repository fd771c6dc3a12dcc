/* Walks the matching rows of a view, with or without a mask:
 *
 *     ingot_rows rows = ingot_rows_of(view);
 *     uint32_t row;
 *     while (ingot_rows_next(&rows, &row)) { ... }
 *
 * A view without a mask matches whole, and a plain loop over it vectorises where this does not.
 */
#ifndef INGOT_MASK_H
#define INGOT_MASK_H

#include "ingot.h"

#if defined(_MSC_VER) && !defined(__clang__)
#include <intrin.h>
#endif

/* Its fields are private. It is good for as long as its view. */
typedef struct ingot_rows {
    const uint64_t *mask_;
    uint64_t word_;
    uint32_t next_, count_;
} ingot_rows;

static inline ingot_rows ingot_rows_of(const ingot_view *view) {
    ingot_rows rows = {view->mask, 0, 0, view->count};
    return rows;
}

/* Writes the next matching row, in ascending order, or returns false. */
static inline bool ingot_rows_next(ingot_rows *rows, uint32_t *row) {
    while (rows->word_ == 0) {
        if (rows->next_ >= rows->count_) return false;
        uint32_t left = rows->count_ - rows->next_;
        if (rows->mask_) rows->word_ = rows->mask_[rows->next_ / 64];
        else rows->word_ = left >= 64 ? ~(uint64_t)0 : ((uint64_t)1 << left) - 1;
        rows->next_ += 64;
    }
#if defined(_MSC_VER) && !defined(__clang__)
    unsigned long bit;
    if (!_BitScanForward(&bit, (unsigned long)rows->word_)) {
        _BitScanForward(&bit, (unsigned long)(rows->word_ >> 32));
        bit += 32;
    }
#else
    int bit = __builtin_ctzll(rows->word_);
#endif
    *row = rows->next_ - 64 + (uint32_t)bit;
    rows->word_ &= rows->word_ - 1;
    return true;
}

#endif
