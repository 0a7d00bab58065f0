#ifndef STENCIL_H
#define STENCIL_H

#define DIFFUSION 0.2 /* stable up to 0.25 */
#define CHECK_EVERY 50

/* A plate is n x n cells, of which the outermost keep their temperature. */
void step(int n, const double *from, double *to);
/* The sum of the squared differences between two plates. */
double residual(int n, const double *a, const double *b);

#endif
