/* Data on which a wrong replacement stays within the worst case of rounding. */
#include <math.h>

#define N (1 << 20)

static float terms[N];
volatile double sink;

void copy(int n, const double *x, double *y)
{
    for (int i = 0; i < n; i++) y[i] = x[i];
}

float total(int n, const float *x)
{
    float sum = 0;
    for (int i = 0; i < n; i++) sum += x[i];
    return sum;
}

/* The original's roundings all lean one way, and leave it 1% off. */
float biased(int n, const float *x, const float *y)
{
    float sum = 0;
    for (int i = 0; i < n; i++) sum += x[i] * y[i];
    return sum;
}

int main(void)
{
    double from[2] = {-INFINITY, INFINITY}, to[2];
    for (int i = 0; i < N; i++) terms[i] = 0.31622777f;
    copy(2, from, to);
    sink = total(100000, terms) + biased(N, terms, terms) + to[0];
    return 0;
}
