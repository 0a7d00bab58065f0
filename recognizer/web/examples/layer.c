/* A product behind a struct, walked pointers, a bias and an activation. */
#include <stdio.h>

struct layer {
    int inputs, outputs;
    const float *weights, *bias;
};

void forward(const struct layer *l, int batch, const float *in, float *out)
{
    for (int s = 0; s < batch; s++) {
        const float *w = l->weights;
        for (int o = 0; o < l->outputs; o++) {
            const float *x = in + s * l->inputs;
            float sum = l->bias[o];
            for (int i = 0; i < l->inputs; i++)
                sum += *w++ * *x++;
            out[s * l->outputs + o] = sum > 0 ? sum : 0;
        }
    }
}

int main(void)
{
    static float weights[64 * 64], bias[64] = {1, 2}, in[64 * 64], out[64 * 64];
    struct layer l = {64, 64, weights, bias};
    for (int i = 0; i < 64 * 64; i++) {
        weights[i] = i % 5 - 1;
        in[i] = i % 3;
    }
    forward(&l, 64, in, out);
    printf("%.0f\n", out[1]);
    return 0;
}
