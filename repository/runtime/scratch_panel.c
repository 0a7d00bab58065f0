#pragma once
#include "scratch_panel.h"
#include "scratch.c"

RECOGNIZE_API long recognize_scratch_lines(long lines, double bytes)
{
    if ((double)lines * bytes <= RECOGNIZE_THRESHOLD(scratch_panel)) return lines;
    return bytes < RECOGNIZE_THRESHOLD(scratch_panel) ? (long)(RECOGNIZE_THRESHOLD(scratch_panel) / bytes) : 1;
}

RECOGNIZE_API void *recognize_reserve(long lines, double bytes)
{
    double total = (double)recognize_scratch_lines(lines, bytes) * bytes;
    return total > 0 && total < 1e15 ? recognize_take_scratch((size_t)total) : NULL;
}

RECOGNIZE_API void recognize_release(void *panel)
{
    recognize_return_scratch(panel);
}
