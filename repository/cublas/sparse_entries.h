#pragma once
#include "unit.h"
#include "guard.h"

#ifndef RECOGNIZE_HAS_ROW_LIST
#define RECOGNIZE_HAS_ROW_LIST
/* A copy of a sparse matrix in compressed rows. Its count is negative if memory ran short, or if the
 * output overlaps something that was copied. */
typedef struct {
    long *recognize_starts, *recognize_index, recognize_count, recognize_room;
    void *recognize_value;
    recognize_range recognize_output;
} recognize_row_list;
#endif
RECOGNIZE_API recognize_row_list recognize_open_entries(long, recognize_range);
RECOGNIZE_API void recognize_add_entry(
    recognize_row_list *, long, recognize_range, const void *, unsigned long);
RECOGNIZE_API void recognize_end_row(recognize_row_list *, long);
RECOGNIZE_API void recognize_close_entries(recognize_row_list *);
