#ifndef LAYERS_H
#define LAYERS_H

/* Maps are batch x channels x side x side. Filters are 3 x 3, and see zeros beyond the border. */
void convolve(float *out, const float *in, const float *filters, const float *bias,
              int batch, int inputs, int outputs, int side);
void rectify(float *maps, int n);
/* Keeps the largest of each 2 x 2 block. */
void pool(float *out, const float *in, int maps, int side);
void dense(float *out, const float *in, const float *weights, const float *bias, int batch, int inputs, int outputs);

#endif
