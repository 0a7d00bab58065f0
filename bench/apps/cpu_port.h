/* What the CPU ports share. OpenMP owns the cores, and each of its threads calls a serial BLAS. */
#include <cblas.h>
#include <math.h>
#include <omp.h>

/* glibc's exp for a vector of doubles, which its header offers only under -ffast-math. */
#if defined __GLIBC__ && defined __x86_64__
#pragma omp declare simd notinbranch
double vector_exp(double) __asm__("exp") __attribute__((const));
#else
#define vector_exp exp
#endif

/* The row-major c = op(a) op(b) + beta c without gaps, with the rows of c shared among threads. */
static inline void product(CBLAS_TRANSPOSE op_a, CBLAS_TRANSPOSE op_b, int m, int n, int k,
                           const float *a, const float *b, float beta, float *c) {
#pragma omp parallel
    {
        int first = m * omp_get_thread_num() / omp_get_num_threads();
        int rows = m * (omp_get_thread_num() + 1) / omp_get_num_threads() - first;
        int flips_a = op_a == CblasTrans, flips_b = op_b == CblasTrans;
        cblas_sgemm(CblasRowMajor, op_a, op_b, rows, n, k, 1.0f, a + first * (flips_a ? 1 : k),
                    flips_a ? m : k, b, flips_b ? k : n, beta, c + first * n, n);
    }
}
