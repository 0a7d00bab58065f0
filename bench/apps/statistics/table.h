#ifndef TABLE_H
#define TABLE_H

/* A table has a row for each sample and a column for each feature. */
void column_moments(double *mean, double *deviation, const double *data, int rows, int columns);
/* Pearson's coefficient for each pair of columns. */
void correlate(double *out, const double *data, const double *mean, const double *deviation, int rows, int columns);
/* The estimated density at each of the values. */
void kernel_density(double *density, const double *values, int n, double bandwidth);

#endif
