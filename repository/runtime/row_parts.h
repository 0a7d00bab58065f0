#pragma once
#include "unit.h"
#include "rows.h"

/* Packing of only a strided m x n submatrix of a row table, or of a triangle of that. */
#define RECOGNIZE_PACK_WHOLE 0
#define RECOGNIZE_PACK_LOWER 1
#define RECOGNIZE_PACK_STRICT 2
#define RECOGNIZE_PACK_UPPER 3
RECOGNIZE_API void recognize_rows_pack_part(const recognize_rows *, int, const void *, long, long, long, long);
RECOGNIZE_API void recognize_rows_unpack_part(
    const recognize_rows *, int, const void *, long, long, long, long);
