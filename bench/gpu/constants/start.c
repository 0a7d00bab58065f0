/* What a process pays before its first result. */
#include "clock.h"
#include "device.h"

int main(void)
{
    const double one = 1;
    double result;
    int count;
    TIME("driver", 0, 1, CHECK(cudaGetDeviceCount(&count)));
    TIME("context", 0, 1, CHECK(cudaMalloc(&a, 1 << 20)); CHECK(cudaMemset(a, 0, 1 << 20)));
    CHECK(cudaMalloc(&c, 1 << 20));
    TIME("handle", 0, 1, CHECK(cublasCreate(&handle)));
    TIME("first_gemm", 0, 1,
        CHECK(cublasDgemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, 64, 64, 64, &one, a, 64, a, 64, &one, c, 64));
        DOWNLOAD(&result, c, 1));
    return 0;
}
