// Vendor headers use N, M, K, X, Y, I, dim3, float3 and y1 too.
#include "support.h"

#define M 21
#define N 22
#define K 23
#define X left
#define Y right
typedef struct { int x; } dim3;
double left[M][K], right[K][N], float3[M][N], I, complex, xdouble;

int main(void) {
    watch(X[0], M * K), watch(Y[0], K * N), watch(float3[0], M * N);
    // expect: proved matrix_matrix_product
    for (int m = 0; m < M; m++)
        for (int n = 0; n < N; n++)
            for (int k = 0; k < K; k++) float3[m][n] += X[m][k] * Y[k][n];
}
