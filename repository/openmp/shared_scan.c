#pragma once
#include "shared_scan.h"
#include "scan_turns.c"
#include "team.c"
#include <limits.h>
#include <string.h>

RECOGNIZE_API int recognize_threads_can_scan(unsigned loop, double work, double least, int threads)
{
    int team = 1;
#ifdef _OPENMP
    if (recognize_omp_members() == 1) team = recognize_omp_threads();
#endif
    return recognize_pays(team < threads ? 0 : work, least) && recognize_scan_is_due(loop, work)
        && recognize_threads_ready();
}

typedef int recognize_ints __attribute__((__vector_size__(16)));

/* Values are ordered in pairs. Then only the smaller can be the least, and the larger the greatest. */
RECOGNIZE_API int recognize_int_range(const int *values, long count, long *low, long *high)
{
    const long blocks = count / 1024;
    int least = INT_MAX, most = INT_MIN;
    long block, i;
#ifdef _OPENMP
#pragma omp parallel for private(i) reduction(min : least) reduction(max : most)
#endif
    for (block = 0; block < blocks; block++) {
        recognize_ints lows, highs, one, other, swapped;
        memcpy(&lows, values + block * 1024, sizeof lows);
        highs = lows;
        for (i = block * 1024; i < (block + 1) * 1024; i += 8) {
            memcpy(&one, values + i, sizeof one);
            memcpy(&other, values + i + 4, sizeof other);
            swapped = (one ^ other) & (one > other);
            one ^= swapped;
            other ^= swapped;
            lows ^= (lows ^ one) & (lows > one);
            highs ^= (highs ^ other) & (other > highs);
        }
        for (i = 0; i < 4; i++) {
            least = lows[i] < least ? lows[i] : least;
            most = highs[i] > most ? highs[i] : most;
        }
    }
    for (i = blocks * 1024; i < count; i++) {
        least = values[i] < least ? values[i] : least;
        most = values[i] > most ? values[i] : most;
    }
    return (*low = least) <= (*high = most);
}
