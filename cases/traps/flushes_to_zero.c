// A library's threads do not flush subnormal numbers when the program's own thread starts to.
#ifdef __SSE__
#include <xmmintrin.h>
void flush(void) { _MM_SET_FLUSH_ZERO_MODE(_MM_FLUSH_ZERO_ON); }
#endif

void multiply(int n, const float *a, const float *b, float *c) {
    // expect: refused unsupported-construct
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
            for (int k = 0; k < n; k++) c[i * n + j] += a[i * n + k] * b[k * n + j];
}
