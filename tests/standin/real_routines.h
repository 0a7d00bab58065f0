/* The routines that only real types use; cublas.c includes this once for each.
 * They take the liberties that some BLAS takes: zero factors and zero elements are skipped, and a
 * NaN ends a search. */

static TYPE LETTER(scaled)(const TYPE *factor, TYPE value) {
    return *factor == 0 ? 0 : *factor * value;
}

cublasStatus_t LETTER(axpy_v2)(cublasHandle_t handle, int n, const TYPE *alpha,
                               const TYPE *device_x, int incx, TYPE *device_y, int incy) {
    ENTER(handle);
    CHECK(on_host(alpha) && incy != 0);
    if (n <= 0) return CUBLAS_STATUS_SUCCESS;
    const TYPE *x = vector(device_x, n, incx, sizeof *x);
    TYPE *y = vector(device_y, n, incy, sizeof *y);
    CHECK(x && y);
    for (long i = 0; i < n; i++) y[i * incy] += LETTER(scaled)(alpha, x[i * incx]);
    return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t LETTER(scal_v2)(cublasHandle_t handle, int n, const TYPE *alpha, TYPE *device_x,
                               int incx) {
    ENTER(handle);
    CHECK(on_host(alpha));
    if (n <= 0 || incx <= 0) return CUBLAS_STATUS_SUCCESS;
    TYPE *x = vector(device_x, n, incx, sizeof *x);
    CHECK(x);
    for (long i = 0; i < n; i++) x[i * incx] = LETTER(scaled)(alpha, x[i * incx]);
    return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t LETTER(copy_v2)(cublasHandle_t handle, int n, const TYPE *device_x, int incx,
                               TYPE *device_y, int incy) {
    ENTER(handle);
    if (n <= 0) return CUBLAS_STATUS_SUCCESS;
    const TYPE *x = vector(device_x, n, incx, sizeof *x);
    TYPE *y = vector(device_y, n, incy, sizeof *y);
    CHECK(x && y && incy != 0);
    for (long i = 0; i < n; i++) y[i * incy] = x[i * incx];
    return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t LETTER(asum_v2)(cublasHandle_t handle, int n, const TYPE *device_x, int incx,
                               TYPE *result) {
    ENTER(handle);
    CHECK(on_host(result));
    *result = 0;
    if (n <= 0 || incx <= 0) return CUBLAS_STATUS_SUCCESS;
    const TYPE *x = vector(device_x, n, incx, sizeof *x);
    CHECK(x);
    for (long i = 0; i < n; i++) *result += fabs(x[i * incx]);
    return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t IAMAX(cublasHandle_t handle, int n, const TYPE *device_x, int incx, int *result) {
    ENTER(handle);
    CHECK(on_host(result));
    *result = 0;
    if (n <= 0 || incx <= 0) return CUBLAS_STATUS_SUCCESS;
    const TYPE *x = vector(device_x, n, incx, sizeof *x);
    CHECK(x);
    long at = 0;
    for (long i = 1; i < n && !isnan(x[at * incx]); i++)
        if (!(fabs(x[i * incx]) <= fabs(x[at * incx]))) at = i;
    *result = (int)at + 1;
    return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t LETTER(ger_v2)(cublasHandle_t handle, int m, int n, const TYPE *alpha,
                              const TYPE *device_x, int incx, const TYPE *device_y, int incy,
                              TYPE *device_a, int lda) {
    ENTER(handle);
    CHECK(m >= 0 && n >= 0 && incx != 0 && incy != 0 && lda >= at_least_one(m) && on_host(alpha));
    if (m == 0 || n == 0) return CUBLAS_STATUS_SUCCESS;
    const TYPE *x = vector(device_x, m, incx, sizeof *x), *y = vector(device_y, n, incy, sizeof *y);
    TYPE *a = matrix(device_a, m, n, lda, sizeof *a);
    CHECK(x && y && a);
    for (long j = 0; j < n; j++)
        for (long i = 0; i < m; i++)
            a[i + j * lda] += LETTER(scaled)(alpha, LETTER(scaled)(&y[j * incy], x[i * incx]));
    return CUBLAS_STATUS_SUCCESS;
}

/* A triangle of c = alpha * (a * b' + b * a') + beta * c, or without the second product. */
static cublasStatus_t LETTER(rank_k)(int twice, cublasFillMode_t fill, cublasOperation_t op, int n,
                                     int k, const TYPE *alpha, const TYPE *device_a, int lda,
                                     const TYPE *device_b, int ldb, const TYPE *beta,
                                     TYPE *device_c, int ldc) {
    int plain = op == CUBLAS_OP_N, rows = plain ? n : k, cols = plain ? k : n;
    CHECK(valid_fill(fill) && valid(op) && n >= 0 && k >= 0 && on_host(alpha) && on_host(beta));
    CHECK(lda >= at_least_one(rows) && ldb >= at_least_one(rows) && ldc >= at_least_one(n));
    if (n == 0) return CUBLAS_STATUS_SUCCESS;
    const TYPE *a = matrix(device_a, rows, cols, lda, sizeof *a);
    const TYPE *b = matrix(device_b, rows, cols, ldb, sizeof *b);
    TYPE *c = matrix(device_c, n, n, ldc, sizeof *c);
    CHECK(c && (k == 0 || (a && b)));
    for (long j = 0; j < n; j++)
        for (long i = 0; i < n; i++) {
            TYPE sum = 0;
            if (!stored(fill, i, j)) continue;
            for (long p = 0; p < k; p++)
                for (int turn = 0; turn <= twice; turn++) {
                    long one = turn ? j : i, other = turn ? i : j;
                    sum += LETTER(scaled)(&a[plain ? one + p * lda : p + one * lda],
                                          b[plain ? other + p * ldb : p + other * ldb]);
                }
            c[i + j * ldc] = LETTER(scaled)(alpha, sum) + LETTER(scaled)(beta, c[i + j * ldc]);
        }
    return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t LETTER(syrk_v2)(cublasHandle_t handle, cublasFillMode_t fill, cublasOperation_t op,
                               int n, int k, const TYPE *alpha, const TYPE *a, int lda,
                               const TYPE *beta, TYPE *c, int ldc) {
    ENTER(handle);
    return LETTER(rank_k)(0, fill, op, n, k, alpha, a, lda, a, lda, beta, c, ldc);
}

cublasStatus_t LETTER(syr2k_v2)(cublasHandle_t handle, cublasFillMode_t fill, cublasOperation_t op,
                                int n, int k, const TYPE *alpha, const TYPE *a, int lda,
                                const TYPE *b, int ldb, const TYPE *beta, TYPE *c, int ldc) {
    ENTER(handle);
    return LETTER(rank_k)(1, fill, op, n, k, alpha, a, lda, b, ldb, beta, c, ldc);
}

/* y = alpha * a * x + beta * y for a symmetric a. */
static void LETTER(symmetric)(cublasFillMode_t fill, long n, const TYPE *alpha, const TYPE *a,
                              long lda, const TYPE *x, long incx, const TYPE *beta, TYPE *y,
                              long incy) {
    for (long i = 0; i < n; i++) {
        TYPE sum = 0;
        for (long j = 0; j < n; j++)
            sum += a[stored(fill, i, j) ? i + j * lda : j + i * lda] * x[j * incx];
        y[i * incy] = LETTER(scaled)(alpha, sum) + LETTER(scaled)(beta, y[i * incy]);
    }
}

cublasStatus_t LETTER(symv_v2)(cublasHandle_t handle, cublasFillMode_t fill, int n,
                               const TYPE *alpha, const TYPE *device_a, int lda,
                               const TYPE *device_x, int incx, const TYPE *beta, TYPE *device_y,
                               int incy) {
    ENTER(handle);
    CHECK(valid_fill(fill) && n >= 0 && incx != 0 && incy != 0 && lda >= at_least_one(n));
    CHECK(on_host(alpha) && on_host(beta));
    if (n == 0) return CUBLAS_STATUS_SUCCESS;
    const TYPE *a = matrix(device_a, n, n, lda, sizeof *a), *x = vector(device_x, n, incx, sizeof *x);
    TYPE *y = vector(device_y, n, incy, sizeof *y);
    CHECK(a && x && y && y != x);
    LETTER(symmetric)(fill, n, alpha, a, lda, x, incx, beta, y, incy);
    return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t LETTER(symm_v2)(cublasHandle_t handle, cublasSideMode_t side, cublasFillMode_t fill,
                               int m, int n, const TYPE *alpha, const TYPE *device_a, int lda,
                               const TYPE *device_b, int ldb, const TYPE *beta, TYPE *device_c,
                               int ldc) {
    int left = side == CUBLAS_SIDE_LEFT, order = left ? m : n;
    ENTER(handle);
    CHECK(valid_side(side) && valid_fill(fill) && m >= 0 && n >= 0 && lda >= at_least_one(order));
    CHECK(ldb >= at_least_one(m) && ldc >= at_least_one(m) && on_host(alpha) && on_host(beta));
    if (m == 0 || n == 0) return CUBLAS_STATUS_SUCCESS;
    const TYPE *a = matrix(device_a, order, order, lda, sizeof *a);
    const TYPE *b = matrix(device_b, m, n, ldb, sizeof *b);
    TYPE *c = matrix(device_c, m, n, ldc, sizeof *c);
    CHECK(a && b && c && c != b);
    for (long k = 0; k < (left ? n : m); k++)
        LETTER(symmetric)(fill, order, alpha, a, lda, b + k * (left ? ldb : 1), left ? 1 : ldb, beta,
                          c + k * (left ? ldc : 1), left ? 1 : ldc);
    return CUBLAS_STATUS_SUCCESS;
}

/* x = op(a) * x, or inverse(op(a)) * x if solving, a column at a time. */
static void LETTER(triangular)(int solving, cublasFillMode_t fill, int plain, int unit, long n,
                               const TYPE *a, long lda, TYPE *x, long incx) {
    int lower = (fill == CUBLAS_FILL_MODE_LOWER) == plain;
    for (long step = 0; step < n; step++) {
        long j = lower == solving ? step : n - 1 - step;
        TYPE *value = &x[j * incx];
        if (*value == 0) continue;
        if (solving && !unit) *value /= a[j + j * lda];
        for (long i = lower ? j + 1 : 0; i < (lower ? n : j); i++)
            x[i * incx] += (solving ? -*value : *value) * a[plain ? i + j * lda : j + i * lda];
        if (!solving && !unit) *value *= a[j + j * lda];
    }
}

static cublasStatus_t LETTER(triangular_vector)(int solving, cublasFillMode_t fill,
                                                cublasOperation_t op, cublasDiagType_t diagonal,
                                                int n, const TYPE *device_a, int lda,
                                                TYPE *device_x, int incx) {
    CHECK(valid_fill(fill) && valid(op) && diagonal <= CUBLAS_DIAG_UNIT);
    CHECK(n >= 0 && incx != 0 && lda >= at_least_one(n));
    if (n == 0) return CUBLAS_STATUS_SUCCESS;
    const TYPE *a = matrix(device_a, n, n, lda, sizeof *a);
    TYPE *x = vector(device_x, n, incx, sizeof *x);
    CHECK(a && x);
    LETTER(triangular)(solving, fill, op == CUBLAS_OP_N, diagonal == CUBLAS_DIAG_UNIT, n, a, lda, x,
                       incx);
    return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t LETTER(trmv_v2)(cublasHandle_t handle, cublasFillMode_t fill, cublasOperation_t op,
                               cublasDiagType_t diagonal, int n, const TYPE *a, int lda, TYPE *x,
                               int incx) {
    ENTER(handle);
    return LETTER(triangular_vector)(0, fill, op, diagonal, n, a, lda, x, incx);
}

cublasStatus_t LETTER(trsv_v2)(cublasHandle_t handle, cublasFillMode_t fill, cublasOperation_t op,
                               cublasDiagType_t diagonal, int n, const TYPE *a, int lda, TYPE *x,
                               int incx) {
    ENTER(handle);
    return LETTER(triangular_vector)(1, fill, op, diagonal, n, a, lda, x, incx);
}

static cublasStatus_t LETTER(triangular_matrix)(int solving, cublasSideMode_t side,
                                                cublasFillMode_t fill, cublasOperation_t op,
                                                cublasDiagType_t diagonal, int m, int n,
                                                const TYPE *alpha, const TYPE *device_a, int lda,
                                                const TYPE *device_b, int ldb, TYPE *device_c,
                                                int ldc) {
    int left = side == CUBLAS_SIDE_LEFT, order = left ? m : n;
    CHECK(valid_side(side) && valid_fill(fill) && valid(op) && diagonal <= CUBLAS_DIAG_UNIT);
    CHECK(m >= 0 && n >= 0 && lda >= at_least_one(order) && on_host(alpha));
    CHECK(ldb >= at_least_one(m) && ldc >= at_least_one(m) && (device_b != device_c || ldb == ldc));
    if (m == 0 || n == 0) return CUBLAS_STATUS_SUCCESS;
    const TYPE *a = matrix(device_a, order, order, lda, sizeof *a);
    const TYPE *b = matrix(device_b, m, n, ldb, sizeof *b);
    TYPE *c = matrix(device_c, m, n, ldc, sizeof *c);
    CHECK(a && b && c && c != a);
    for (long j = 0; j < n; j++)
        for (long i = 0; i < m; i++) c[i + j * ldc] = LETTER(scaled)(alpha, b[i + j * ldb]);
    for (long k = 0; k < (left ? n : m); k++)
        LETTER(triangular)(solving, fill, (op == CUBLAS_OP_N) == left, diagonal == CUBLAS_DIAG_UNIT,
                           order, a, lda, c + k * (left ? ldc : 1), left ? 1 : ldc);
    return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t LETTER(trmm_v2)(cublasHandle_t handle, cublasSideMode_t side, cublasFillMode_t fill,
                               cublasOperation_t op, cublasDiagType_t diagonal, int m, int n,
                               const TYPE *alpha, const TYPE *a, int lda, const TYPE *b, int ldb,
                               TYPE *c, int ldc) {
    ENTER(handle);
    return LETTER(triangular_matrix)(0, side, fill, op, diagonal, m, n, alpha, a, lda, b, ldb, c, ldc);
}

cublasStatus_t LETTER(trsm_v2)(cublasHandle_t handle, cublasSideMode_t side, cublasFillMode_t fill,
                               cublasOperation_t op, cublasDiagType_t diagonal, int m, int n,
                               const TYPE *alpha, const TYPE *a, int lda, TYPE *b, int ldb) {
    ENTER(handle);
    return LETTER(triangular_matrix)(1, side, fill, op, diagonal, m, n, alpha, a, lda, b, ldb, b, ldb);
}

#undef IAMAX
