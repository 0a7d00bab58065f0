/* Row tables, such as `double **`: testing their rows for overlap, and packing them for a routine. */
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
/* Declares a table, which is closed when its block is left. */
#define RECOGNIZE_TABLE(table) \
    recognize_rows table __attribute__((__cleanup__(recognize_rows_release))) = RECOGNIZE_NO_ROWS
/* Lists the rows, if memory allows. `row` is the address of the row whose number is recognize_row. */
#define RECOGNIZE_OPEN(table, count, width, row) \
    __extension__({ \
        long recognize_row = 0; \
        if (recognize_rows_open(&(table), count, width, sizeof *(row))) \
            for (; recognize_row < (table).recognize_count; recognize_row++) \
                (table).recognize_at[recognize_row] = RECOGNIZE_POINTER_BITS(row); \
        recognize_row > 0; \
    })
/* The same for at most so many rows, which a body of the macros in scan.h gives to RECOGNIZE_ROW. */
#define RECOGNIZE_OPEN_SOME(table, most, width, i, count, body) \
    (recognize_rows_open(&(table), most, width, 1) && __extension__({ \
        recognize_rows *const recognize_list = &(table); \
        long i; \
        for (recognize_list->recognize_count = i = 0; i < (count); i++) { \
            body; \
        } \
        recognize_list->recognize_bytes *= recognize_list->recognize_size; \
        recognize_list->recognize_count > 0; \
    }))
#define RECOGNIZE_ROW(row) \
    (recognize_list->recognize_size = sizeof *(row), \
        recognize_list->recognize_at[recognize_list->recognize_count++] = RECOGNIZE_POINTER_BITS(row))

/* An operand as one argument: its rows or its columns, which the function that gets it closes. */
typedef struct {
    recognize_rows recognize_table;
    int recognize_by_columns;
} recognize_listed;
#define RECOGNIZE_LISTED(rows, columns, by_columns, line) \
    __extension__({ \
        const long recognize_shape[] = {RECOGNIZE_CAST(long, rows), RECOGNIZE_CAST(long, columns)}; \
        recognize_listed recognize_new = {RECOGNIZE_NO_ROWS, by_columns}; \
        (void)RECOGNIZE_OPEN( \
            recognize_new.recognize_table, recognize_shape[by_columns], recognize_shape[!by_columns], line); \
        recognize_new; \
    })
/* The last two arguments of RECOGNIZE_LISTED, for a macro that knows the operand's shape. */
#define RECOGNIZE_ROWS(row) 0, (row)
#define RECOGNIZE_COLUMNS(column) 1, (column)
/* Its two strides, once it is reserved. */
#define RECOGNIZE_ROW_STEP(x) ((x).recognize_by_columns ? 1 : (x).recognize_table.recognize_stride)
#define RECOGNIZE_COLUMN_STEP(x) ((x).recognize_by_columns ? (x).recognize_table.recognize_stride : 1)

RECOGNIZE_API int recognize_rows_open(recognize_rows *, long, long, unsigned long);
RECOGNIZE_API int recognize_rows_distinct(recognize_rows *);
RECOGNIZE_API int recognize_rows_avoid(recognize_rows *, recognize_range);
/* The same, and quicker if the range lies near the last one for which the place was passed. */
RECOGNIZE_API int recognize_rows_avoid_near(recognize_rows *, recognize_range, long *);
RECOGNIZE_API int recognize_rows_apart(recognize_rows *, const recognize_rows *);
RECOGNIZE_API int recognize_rows_reserve(recognize_rows *, double);
RECOGNIZE_API int recognize_rows_reserve_all(double, int, ...);
RECOGNIZE_API void recognize_rows_pack(const recognize_rows *);
RECOGNIZE_API void recognize_rows_unpack(const recognize_rows *);
RECOGNIZE_API void recognize_rows_close(recognize_rows *);

/* Small work, which has opened no table, makes no call. */
static __inline__ void recognize_rows_release(recognize_rows *rows)
{
    if (rows->recognize_at) recognize_rows_close(rows);
}
