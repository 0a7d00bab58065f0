/* The cuBLAS part of the stand-in: column-major, with scalars in host memory. */
#include "standin.h"

#include <cublas_v2.h>
#include <math.h>
#include <stdlib.h>

enum { ALIVE = 0x600d };
struct cublasContext { int state; };

#define ENTER(handle) \
    if (standin_fails(__func__)) return CUBLAS_STATUS_EXECUTION_FAILED; \
    if (!REQUIRE(handle && handle->state == ALIVE)) return CUBLAS_STATUS_NOT_INITIALIZED
#define CHECK(condition) if (!REQUIRE(condition)) return CUBLAS_STATUS_INVALID_VALUE

const char *cublasGetStatusString(cublasStatus_t status) {
    return status == CUBLAS_STATUS_SUCCESS ? "success" : "stand-in cuBLAS error";
}

cublasStatus_t cublasCreate(cublasHandle_t *handle) {
    if (standin_fails(__func__)) return CUBLAS_STATUS_NOT_INITIALIZED;
    *handle = malloc(sizeof **handle);
    (*handle)->state = ALIVE;
    standin_count("live_handles", 1);
    return CUBLAS_STATUS_SUCCESS;
}

/* Like cudaFree, it releases even when told to fail. */
cublasStatus_t cublasDestroy(cublasHandle_t handle) {
    int failing = standin_fails(__func__);
    if (!REQUIRE(handle && handle->state == ALIVE)) return CUBLAS_STATUS_NOT_INITIALIZED;
    handle->state = 0;
    free(handle);
    standin_count("live_handles", -1);
    return failing ? CUBLAS_STATUS_INTERNAL_ERROR : CUBLAS_STATUS_SUCCESS;
}

/* Stricter than cuBLAS: a mode that lowers precision would break the promise. */
cublasStatus_t cublasSetMathMode(cublasHandle_t handle, cublasMath_t mode) {
    ENTER(handle);
    CHECK(mode == CUBLAS_DEFAULT_MATH || mode == CUBLAS_PEDANTIC_MATH);
    standin_count("pedantic", mode == CUBLAS_PEDANTIC_MATH);
    return CUBLAS_STATUS_SUCCESS;
}

static int at_least_one(int n) { return n > 1 ? n : 1; }
static int on_host(const void *scalar) { return scalar && !standin_data(scalar, 1); }
static int valid(cublasOperation_t op) { return op >= CUBLAS_OP_N && op <= CUBLAS_OP_C; }

static void *matrix(const void *device, long rows, long cols, long ld, size_t size) {
    if ((size_t)device % size) return NULL;
    return standin_data(device, (size_t)((cols - 1) * ld + rows) * size);
}

/* The first element: with a negative increment, that is the one at the highest address. */
static void *vector(const void *device, long n, long inc, size_t size) {
    char *data = matrix(device, 1, n, labs(inc), size);
    return data && inc < 0 ? data - (n - 1) * inc * (long)size : data;
}

static int valid_fill(cublasFillMode_t fill) {
    return fill == CUBLAS_FILL_MODE_LOWER || fill == CUBLAS_FILL_MODE_UPPER;
}
static int valid_side(cublasSideMode_t side) {
    return side == CUBLAS_SIDE_LEFT || side == CUBLAS_SIDE_RIGHT;
}
static int stored(cublasFillMode_t fill, long i, long j) {
    return fill == CUBLAS_FILL_MODE_LOWER ? j <= i : i <= j;
}

#define LETTER(name) cublasS##name
#define DOT cublasSdot_v2
#define PUBLIC float
#define TYPE float
#define CONJUGATE(x) (x)
#define IAMAX cublasIsamax_v2
#include "real_routines.h"
#include "routines.h"

#define LETTER(name) cublasD##name
#define DOT cublasDdot_v2
#define PUBLIC double
#define TYPE double
#define CONJUGATE(x) (x)
#define IAMAX cublasIdamax_v2
#include "real_routines.h"
#include "routines.h"

#define LETTER(name) cublasC##name
#define DOT cublasCdotu_v2
#define PUBLIC cuComplex
#define TYPE float _Complex
#define CONJUGATE(x) ~(x)
#include "routines.h"

#define LETTER(name) cublasZ##name
#define DOT cublasZdotu_v2
#define PUBLIC cuDoubleComplex
#define TYPE double _Complex
#define CONJUGATE(x) ~(x)
#include "routines.h"
