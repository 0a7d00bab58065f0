#ifndef FILTERS_H
#define FILTERS_H

#define RADIUS 3

/* Images are stored by rows. Beyond its border, an image repeats its nearest pixel. */
void gaussian(float *weights, float sigma);
/* Spreads the grey levels evenly from 0 to 1. */
void equalize(float *out, const unsigned char *in, int n);
/* Along the rows into `rows`, and then along the columns. */
void blur(float *out, float *rows, const float *in, const float *weights, int width, int height);
/* The size of Sobel's gradient, as the sum of its parts' magnitudes. */
void gradient(float *out, const float *in, int width, int height);
double mean(const float *image, int n);
float largest(const float *image, int n);

#endif
