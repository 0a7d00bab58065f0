#pragma once
#include "cache_panel.h"

RECOGNIZE_API long recognize_cache_lines(long lines, double bytes)
{
    if (bytes <= 0 || (double)lines * bytes <= RECOGNIZE_THRESHOLD(cache)) return lines;
    return 8 * bytes < RECOGNIZE_THRESHOLD(cache_panel)
        ? (long)(RECOGNIZE_THRESHOLD(cache_panel) / bytes) / 8 * 8
        : 8;
}
