/* Cancels the echoes on eight lines, each with an adaptive filter of SIZE taps, sample by sample.
 * Every inner loop is a few elements long, so the best rewrite is none.
 *
 * on a CPU: 3000000 6
 * small: 100 6
 */
#define _POSIX_C_SOURCE 199309L
#include "application.h"
#include "filter.h"

enum { LINES = 8, MOST_TAPS = 32, SAMPLES = 4096 };

static double played[SAMPLES + MOST_TAPS], hiss[SAMPLES], room[LINES][MOST_TAPS], weights[LINES][MOST_TAPS];

static void fill(double *values, int count, double scale) {
    static unsigned state = 3;
    for (int i = 0; i < count; i++) {
        state = state * 1664525u + 1013904223u;
        values[i] = scale * ((state >> 8) / 8388608.0 - 1.0);
    }
}

int main(int argc, char **argv) {
    int steps, taps;
    read_arguments(argc, argv, &steps, &taps, MOST_TAPS);
    fill(played, SAMPLES + MOST_TAPS, 1.0);
    fill(hiss, SAMPLES, 0.01);
    for (int line = 0; line < LINES; line++)
        fill(room[line], taps, 0.5);

    double start = now(), left = 0.0;
    for (int step = 0; step < steps; step++)
        for (int line = 0; line < LINES; line++) {
            const double *recent = played + (step + 500 * line) % SAMPLES;
            double heard = predict(taps, room[line], recent) + hiss[step % SAMPLES];
            left += fabs(adapt(taps, weights[line], recent, heard));
        }
    printf("d %.14g\nd %.14g\nseconds %.6f\n", left, predict(taps, weights[0], room[0]), now() - start);
    return 0;
}
