/* opencl N: OpenCL's start, launches, and copies of n by n doubles. */
#include "clock.h"
#include "host.h"

SOURCE(__kernel void reference(long n, __global const double *a, __global const double *b,
    __global double *c) { c[0] = a[0]; });

int main(int argc, char **argv)
{
    const struct problem problem = {argc > 1 ? atol(argv[1]) : 16, 0, 0, 0};
    const long count = problem.n * problem.n;
    double *values = calloc((size_t)count, sizeof *values);
    TIME("start_and_build", 0, 1, load(&problem));
    TIME("up", 8 * count, 5, UPLOAD(a, values, count); CHECK(clFinish(queue)));
    TIME("down", 8 * count, 5, DOWNLOAD(values, a, count));
    TIME("launches", 100, 21, for (int i = 0; i < 100; i++) launch(1, 1, 1, 1, 0, a, b, c); CHECK(clFinish(queue)));
    TIME("round_trip", 0, 101, UPLOAD(a, values, 1); launch(1, 1, 1, 1, 0, a, b, c); DOWNLOAD(values, c, 1));
    return 0;
}
