/* launches THREADS: what a launch costs, and how speed grows with up to that many threads. */
#include "clock.h"
#include "launch.h"

enum { STEPS = 2000 }; /* of two operations each */

/* Each step needs the one before, as in a sum. */
static __host__ __device__ double chain(long steps, double x)
{
    for (long i = 0; i < steps; i++) x = x * 0.999 + 1;
    return x;
}

static __global__ void chains(long steps, const double *in, const double *, double *out)
{
    long i = (long)blockIdx.x * blockDim.x + threadIdx.x;
    out[i] = chain(steps, in[i]);
}

static void start(long threads, long steps)
{
    launch(chains, threads, 1, threads < 256 ? (unsigned)threads : 256, 1, steps, a, b, c);
}

int main(int argc, char **argv)
{
    const long most = argc > 1 ? atol(argv[1]) : 256;
    double value = 1;
    volatile double seen = 1;
    CHECK(cudaMalloc(&a, most * sizeof value));
    CHECK(cudaMalloc(&c, most * sizeof value));
    CHECK(cudaMemset(a, 0, most * sizeof value));
    TIME("first_launch", 0, 1, start(1, 0); CHECK(cudaDeviceSynchronize()));
    TIME("launches", 100, 21, for (int i = 0; i < 100; i++) start(1, 0); CHECK(cudaDeviceSynchronize()));
    TIME("round_trip", 0, 101, UPLOAD(a, &value, 1); start(1, 0); DOWNLOAD(&value, c, 1));
    TIME("cpu_chain", 0, 101, seen = chain(STEPS, seen));
    for (long threads = most; threads >= 1; threads /= 4)
        TIME("chains", threads, 5, start(threads, STEPS); CHECK(cudaDeviceSynchronize()));
    TIME("copied_doubles", most, 5, start(most, 0); CHECK(cudaDeviceSynchronize()));
    return 0;
}
