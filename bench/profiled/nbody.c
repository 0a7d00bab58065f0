#include <math.h>

void run(long n, double *a, double *b, double *c, const int *to)
{
    for (long i = 0; i < n; i++) {
        double force = 0;
        for (long j = 0; j < n; j++) {
            double dx = a[j] - a[i], dy = b[j] - b[i];
            force += dx / sqrt(dx * dx + dy * dy + 0.01);
        }
        c[i] = force;
    }
}
