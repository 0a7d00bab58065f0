// flags: -mavx2 -mfma
// Products over SSE and AVX intrinsics and gcc's vector types, with each kind of horizontal sum.
#include "support.h"
#include <immintrin.h>
#include <string.h>

static inline void axpy_sse(int n, float a, const float *x, float *y) {
    int i, whole = n >> 3 << 3;
    __m128 factor = _mm_set1_ps(a);
    // expect: guarded axpy
    for (i = 0; i < whole; i += 8) {
        __m128 low = _mm_add_ps(_mm_mul_ps(_mm_loadu_ps(&x[i]), factor), _mm_loadu_ps(&y[i]));
        __m128 high = _mm_add_ps(_mm_mul_ps(_mm_loadu_ps(&x[i + 4]), factor), _mm_loadu_ps(&y[i + 4]));
        _mm_storeu_ps(&y[i], low);
        _mm_storeu_ps(&y[i + 4], high);
    }
    // expect: refused not-worthwhile
    for (; i < n; ++i) y[i] += a * x[i];
}

void by_rows(int m, int n, int p, const float *a, const float *b, float *c) {
    // expect: guarded matrix_matrix_product
    for (int i = 0; i < m; i++)
        for (int k = 0; k < p; k++) axpy_sse(n, a[i * p + k], b + k * n, c + i * n);
}

static float dot_by_stores(int n, const float *x, const float *y) {
    int i, whole = n & ~7;
    float s, t[4];
    __m128 even = _mm_setzero_ps(), odd = _mm_setzero_ps();
    // expect: refused not-worthwhile
    for (i = 0; i < whole; i += 8) {
        even = _mm_add_ps(even, _mm_mul_ps(_mm_loadu_ps(x + i), _mm_loadu_ps(y + i)));
        odd = _mm_add_ps(odd, _mm_mul_ps(_mm_loadu_ps(x + i + 4), _mm_loadu_ps(y + i + 4)));
    }
    // expect: refused not-worthwhile
    for (s = 0; i < n; ++i) s += x[i] * y[i];
    _mm_storeu_ps(t, even);
    s += t[0] + t[1] + t[2] + t[3];
    _mm_storeu_ps(t, odd);
    // expect: refused not-worthwhile
    for (int l = 0; l < 4; l++) s += t[l];
    return s;
}

void stored(int m, int n, int p, const float *a, const float *b, float *c) {
    // expect: guarded matrix_matrix_product
    for (int i = 0; i < m; i++)
        for (int j = 0; j < n; j++) c[i * n + j] = 0.5f * c[i * n + j] + dot_by_stores(p, a + i * p, b + j * p);
}

static inline float sum_of(__m256 v) {
    __m128 half = _mm_add_ps(_mm256_castps256_ps128(v), _mm256_extractf128_ps(v, 1));
    half = _mm_add_ps(half, _mm_movehl_ps(half, half));
    return _mm_cvtss_f32(_mm_add_ss(half, _mm_shuffle_ps(half, half, _MM_SHUFFLE(1, 1, 1, 1))));
}

static float dot_by_shuffles(const float *x, const float *y, size_t n) {
    __m256 sums[2] = {_mm256_setzero_ps(), _mm256_setzero_ps()};
    size_t i = 0;
    // expect: refused not-worthwhile
    for (; i + 16 <= n; i += 16)
        for (int u = 0; u < 2; u++)
            sums[u] = _mm256_fmadd_ps(_mm256_loadu_ps(x + i + 8 * u), _mm256_loadu_ps(y + i + 8 * u), sums[u]);
    __m256 sum = _mm256_add_ps(sums[0], sums[1]);
    if (n - i >= 8) {
        sum = _mm256_fmadd_ps(_mm256_loadu_ps(x + i), _mm256_loadu_ps(y + i), sum);
        i += 8;
    }
    float s = sum_of(sum);
    // expect: refused not-worthwhile
    for (; i < n; i++) s += x[i] * y[i];
    return s;
}

void shuffled(size_t m, size_t n, const float *a, const float *x, const float *bias, float *y) {
    // expect: guarded matrix_vector_product
    for (size_t i = 0; i < m; i++) {
        float s = dot_by_shuffles(a + i * n, x, n) + bias[i];
        y[i] = s > 0 ? s : 0;
    }
}

void by_a_union(int m, int n, const double *a, const double *x, double *y) {
    union { __m256d all; double each[4]; } sum;
    // expect: guarded matrix_vector_product
    for (int i = 0; i < m; i++) {
        const double *row = a + i * n;
        sum.all = _mm256_setzero_pd();
        for (int j = 0; j < n / 4 * 4; j += 4) sum.all += _mm256_loadu_pd(row + j) * _mm256_loadu_pd(x + j);
        sum.all = _mm256_hadd_pd(sum.all, sum.all);
        double s = sum.each[0] + sum.each[2];
        switch (n % 4) {
        case 3: s += row[n - 3] * x[n - 3]; /* fall through */
        case 2: s += row[n - 2] * x[n - 2]; /* fall through */
        case 1: s += row[n - 1] * x[n - 1];
        }
        y[i] = s;
    }
}

void by_columns(int m, int n, int p, double alpha, const double *a, const double *b, double *c) {
    const __m256d scale = _mm256_set1_pd(alpha);
    // expect: guarded matrix_matrix_product
    for (int i = 0; i < m; i++) {
        for (int j = 0; j < n - n % 4; j += 4) {
            __m256d sum = _mm256_setzero_pd();
            for (int k = 0; k < p; k++)
                sum = _mm256_fmadd_pd(_mm256_broadcast_sd(&a[i * p + k]), _mm256_loadu_pd(&b[k * n + j]), sum);
            _mm256_storeu_pd(&c[i * n + j], _mm256_mul_pd(scale, sum));
        }
        for (int j = n - n % 4; j < n; j++) {
            double sum = 0;
            for (int k = 0; k < p; k++) sum += a[i * p + k] * b[k * n + j];
            c[i * n + j] = alpha * sum;
        }
    }
}

typedef float four __attribute__((vector_size(16), aligned(4)));

static float dot_of_fours(const float *x, const float *y, int n) {
    const four *left = (const four *)x;
    four sum = {0, 0, 0, 0}, right;
    for (int q = n >> 2; q > 0; q--, y += 4) {
        memcpy(&right, y, sizeof right);
        sum += *left++ * right;
    }
    const float *lanes = (const float *)&sum, *rest = (const float *)left;
    float s = (sum[0] + sum[1]) + (lanes[2] + lanes[3]);
    if (n & 2) s += rest[0] * y[0] + rest[1] * y[1], rest += 2, y += 2;
    if (n & 1) s += *rest * *y;
    return s;
}

void by_vector_types(int m, int n, const float *a, const float *x, float *y) {
    // expect: guarded matrix_vector_product
    for (int i = 0; i < m; i++) y[i] = dot_of_fours(a + i * n, x, n);
}

// One lane is left out of the sum.
void three_lanes(int m, int n, const float *a, const float *x, float *y) {
    // expect: refused not-worthwhile
    for (int i = 0; i < m; i++) {
        __m128 sum = _mm_setzero_ps();
        for (int j = 0; j + 4 <= n; j += 4) sum += _mm_loadu_ps(a + i * n + j) * _mm_loadu_ps(x + j);
        y[i] = sum[0] + sum[1] + sum[3];
    }
}

int main(void) {
    for (int n = 40; n < 48; n += 1 + (n > 42)) {
        axpy_sse(n, 0.5f, floats(n), floats(n));
        by_rows(9, n, 11, floats(99), floats(11 * n), floats(9 * n));
        stored(9, 11, n, floats(9 * n), floats(11 * n), floats(99));
        shuffled(9, n - 3, floats(9 * n), floats(n), floats(9), floats(9));
        by_a_union(9, n, doubles(9 * n), doubles(n), doubles(9));
        by_columns(9, n, 11, 0.5, doubles(99), doubles(11 * n), doubles(9 * n));
        by_vector_types(9, n, floats(9 * n), floats(n), floats(9));
        three_lanes(9, n, floats(9 * n), floats(n), floats(9));
    }
}
