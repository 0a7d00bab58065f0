#pragma once
#include "unit.h"
#include "guard.h"

#ifndef RECOGNIZE_NO_ROWS
/* A matrix whose rows may lie anywhere, and where a routine can see it with one stride. */
typedef struct {
    long recognize_count, recognize_stride;
    unsigned long recognize_size, recognize_bytes, *recognize_at, *recognize_sorted;
    void *recognize_data, *recognize_copy;
} recognize_rows;
#define RECOGNIZE_NO_ROWS {0, 0, 0, 0, 0, 0, 0, 0}
#endif
RECOGNIZE_API int recognize_rows_open(recognize_rows *, long, long, unsigned long);
RECOGNIZE_API int recognize_rows_distinct(recognize_rows *);
RECOGNIZE_API int recognize_rows_avoid(recognize_rows *, recognize_range);
RECOGNIZE_API int recognize_rows_apart(recognize_rows *, const recognize_rows *);
RECOGNIZE_API int recognize_rows_reserve(recognize_rows *, double);
RECOGNIZE_API void recognize_rows_pack(const recognize_rows *);
RECOGNIZE_API void recognize_rows_unpack(const recognize_rows *);
RECOGNIZE_API void recognize_rows_close(recognize_rows *);
