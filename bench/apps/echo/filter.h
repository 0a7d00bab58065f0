#ifndef FILTER_H
#define FILTER_H

/* `recent` holds the last `taps` samples. */
double predict(int taps, const double *weights, const double *recent);
/* One step of normalized least mean squares. Returns the error of the prediction before it. */
double adapt(int taps, double *weights, const double *recent, double heard);

#endif
