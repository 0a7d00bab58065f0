/* The routines for one element type; cublas.c includes this once for each.
 * As in cuBLAS, a zero alpha skips the inputs and a zero beta skips the old output. */

/* Element (i, j) of op(a). */
static TYPE LETTER(element)(cublasOperation_t op, const TYPE *a, long ld, long i, long j) {
    if (op == CUBLAS_OP_N) return a[i + j * ld];
    return op == CUBLAS_OP_C ? CONJUGATE(a[j + i * ld]) : a[j + i * ld];
}

static void LETTER(update)(TYPE *to, const PUBLIC *alpha, TYPE sum, const PUBLIC *beta) {
    TYPE factor = *(const TYPE *)alpha, keep = *(const TYPE *)beta;
    *to = (factor == 0 ? 0 : factor * sum) + (keep == 0 ? 0 : keep * *to);
}

cublasStatus_t LETTER(gemm_v2)(cublasHandle_t handle, cublasOperation_t op_a,
                               cublasOperation_t op_b, int m, int n, int k, const PUBLIC *alpha,
                               const PUBLIC *device_a, int lda, const PUBLIC *device_b, int ldb,
                               const PUBLIC *beta, PUBLIC *device_c, int ldc) {
    int plain_a = op_a == CUBLAS_OP_N, plain_b = op_b == CUBLAS_OP_N;
    ENTER(handle);
    CHECK(valid(op_a) && valid(op_b) && m >= 0 && n >= 0 && k >= 0);
    CHECK(lda >= at_least_one(plain_a ? m : k));
    CHECK(ldb >= at_least_one(plain_b ? k : n));
    CHECK(ldc >= at_least_one(m));
    CHECK(on_host(alpha) && on_host(beta));
    if (m == 0 || n == 0) return CUBLAS_STATUS_SUCCESS;
    const TYPE *a = matrix(device_a, plain_a ? m : k, plain_a ? k : m, lda, sizeof *a);
    const TYPE *b = matrix(device_b, plain_b ? k : n, plain_b ? n : k, ldb, sizeof *b);
    TYPE *c = matrix(device_c, m, n, ldc, sizeof *c);
    CHECK(c && (k == 0 || (a && b && c != a && c != b)));
    for (long j = 0; j < n; j++)
        for (long i = 0; i < m; i++) {
            TYPE sum = 0;
            for (long p = 0; p < k; p++)
                sum += LETTER(element)(op_a, a, lda, i, p) * LETTER(element)(op_b, b, ldb, p, j);
            LETTER(update)(&c[i + j * ldc], alpha, sum, beta);
        }
    return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t LETTER(gemv_v2)(cublasHandle_t handle, cublasOperation_t op, int m, int n,
                               const PUBLIC *alpha, const PUBLIC *device_a, int lda,
                               const PUBLIC *device_x, int incx, const PUBLIC *beta,
                               PUBLIC *device_y, int incy) {
    long rows = op == CUBLAS_OP_N ? m : n, cols = op == CUBLAS_OP_N ? n : m;
    ENTER(handle);
    CHECK(valid(op) && m >= 0 && n >= 0 && incx != 0 && incy != 0);
    CHECK(lda >= at_least_one(m));
    CHECK(on_host(alpha) && on_host(beta));
    if (m == 0 || n == 0) return CUBLAS_STATUS_SUCCESS;
    const TYPE *a = matrix(device_a, m, n, lda, sizeof *a);
    const TYPE *x = vector(device_x, cols, incx, sizeof *x);
    TYPE *y = vector(device_y, rows, incy, sizeof *y);
    CHECK(a && x && y && y != x && y != a);
    for (long i = 0; i < rows; i++) {
        TYPE sum = 0;
        for (long j = 0; j < cols; j++) sum += LETTER(element)(op, a, lda, i, j) * x[j * incx];
        LETTER(update)(&y[i * incy], alpha, sum, beta);
    }
    return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t DOT(cublasHandle_t handle, int n, const PUBLIC *device_x, int incx,
                   const PUBLIC *device_y, int incy, PUBLIC *result) {
    TYPE sum = 0;
    ENTER(handle);
    CHECK(on_host(result));
    if (n > 0) {
        const TYPE *x = vector(device_x, n, incx, sizeof *x);
        const TYPE *y = vector(device_y, n, incy, sizeof *y);
        CHECK(x && y);
        for (long i = 0; i < n; i++) sum += x[i * incx] * y[i * incy];
    }
    *(TYPE *)result = sum;
    return CUBLAS_STATUS_SUCCESS;
}

#undef LETTER
#undef DOT
#undef PUBLIC
#undef TYPE
#undef CONJUGATE
