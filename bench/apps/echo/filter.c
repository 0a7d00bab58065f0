#include "filter.h"

double predict(int taps, const double *weights, const double *recent) {
    double sum = 0.0;
    for (int k = 0; k < taps; k++)
        sum += weights[k] * recent[k];
    return sum;
}

double adapt(int taps, double *weights, const double *recent, double heard) {
    double error = heard - predict(taps, weights, recent), power = 1e-3;
    for (int k = 0; k < taps; k++)
        power += recent[k] * recent[k];
    double gain = 0.05 * error / power;
    for (int k = 0; k < taps; k++)
        weights[k] += gain * recent[k];
    return error;
}
