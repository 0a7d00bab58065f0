#ifndef VEC_H
#define VEC_H

#ifdef SINGLE
typedef float real;
#else
typedef double real;
#endif
typedef struct { int rows, cols; real *at; } Matrix;
extern real gain;

real dot(const real *a, const real *b, int n);
void axpy(real *y, real alpha, const real *x, int n);
void axpy_with_gain(real *y, real alpha, const real *x, int n);
void axpy_by_way_of_another(real *y, real alpha, const real *x, int n);
void axpy_by_build(real *y, real alpha, const real *x, int n);
real get(const Matrix *m, int i, int j);
void set(Matrix *m, int i, int j, real value);
double halved_dot(const double *a, const double *b, int n);
double squash(double v);

double counted_dot(const double *a, const double *b, int n);
double weak_dot(const double *a, const double *b, int n);
double privately_configured_dot(const double *a, const double *b, int n);

#endif
