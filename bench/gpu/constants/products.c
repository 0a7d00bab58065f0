/* products N: the speed and the precision of cuBLAS in each math mode, without transfers. */
#include <math.h>

#include "clock.h"
#include "device.h"

static void products(int n, cublasMath_t mode, const char *name)
{
    const size_t count = (size_t)n * (size_t)n;
    const float one = 1, zero = 0, third = 1.0f / 3;
    const double wide_one = 1, wide_zero = 0;
    float *values = malloc(count * sizeof *values), first;
    char label[64];
    for (size_t i = 0; i < count; i++) values[i] = third;
    for (int half = 0; half < 2; half++) UPLOAD((float *)a + half * count, values, count / 2);
    CHECK(cublasSetMathMode(handle, mode));
    sprintf(label, "%s_dgemm", name);
    TIME(label, n, 5,
        CHECK(cublasDgemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &wide_one, a, n, a, n, &wide_zero, c, n));
        CHECK(cudaDeviceSynchronize()));
    sprintf(label, "%s_sgemm", name);
    TIME(label, n, 5,
        CHECK(cublasSgemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &one, a, n, a, n, &zero, c, n));
        CHECK(cudaDeviceSynchronize()));
    CHECK(cudaMemcpy(&first, c, sizeof first, cudaMemcpyDeviceToHost));
    printf("%s_error %.2e\n", label, fabs(first / ((double)third * third * n) - 1));
    free(values);
}

int main(int argc, char **argv)
{
    const struct problem problem = {argc > 1 ? atol(argv[1]) : 16, 0, 0, 0};
    load(&problem);
    products((int)problem.n, CUBLAS_DEFAULT_MATH, "default");
    products((int)problem.n, CUBLAS_PEDANTIC_MATH, "pedantic");
    return 0;
}
