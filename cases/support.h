/* Test data for the cases. Every array made or watched here is printed at exit. */
#ifndef SUPPORT_H
#define SUPPORT_H
#ifdef __cplusplus
extern "C" {
#endif

double *doubles(long count);            /* a new array of values in [-1, 1) */
float *floats(long count);
int *ints(long count);                  /* values in [-9, 9] */
double **rows(long height, long width); /* each row is its own allocation */
double *dominant(long order);           /* symmetric, strongly diagonally dominant */
void watch(double *data, long count);   /* fill an existing array, and print it at exit */
void watchf(float *data, long count);
void show(double value);                /* print one value now */
void showf(float value);
void showi(long value);
int opaque(int value);                  /* the same value, hidden from analysis */
double not_a_number(void);
void reached(int region);               /* the tests put this into each rewritten region */

#ifdef __cplusplus
}
#endif
#endif
