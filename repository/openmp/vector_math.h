/* Math functions that a compiler may call for a whole vector. glibc has such forms, in the libmvec
 * that -lm links, but its header offers them only under -ffast-math. */
#pragma once

/* No header has been read yet to tell glibc's version. The second of these came with 2.35, as did tanh. */
#if defined __x86_64__ && __GNUC__ >= 6 && !defined __clang__
#if __has_include(<bits/math-vector.h>) && __has_include(<sys/rseq.h>)
#define RECOGNIZE_VECTOR_FORM(name) \
    __asm__(name) __attribute__((__const__, __nothrow__, __simd__("notinbranch")))
#endif
#endif

#ifdef RECOGNIZE_VECTOR_FORM
extern double recognize_glibc_exp(double) RECOGNIZE_VECTOR_FORM("exp");
extern float recognize_glibc_expf(float) RECOGNIZE_VECTOR_FORM("expf");
extern double recognize_vector_log(double) RECOGNIZE_VECTOR_FORM("log");
extern float recognize_vector_logf(float) RECOGNIZE_VECTOR_FORM("logf");
extern double recognize_glibc_sin(double) RECOGNIZE_VECTOR_FORM("sin");
extern float recognize_glibc_sinf(float) RECOGNIZE_VECTOR_FORM("sinf");
extern double recognize_glibc_cos(double) RECOGNIZE_VECTOR_FORM("cos");
extern float recognize_glibc_cosf(float) RECOGNIZE_VECTOR_FORM("cosf");
extern double recognize_vector_tanh(double) RECOGNIZE_VECTOR_FORM("tanh");
extern float recognize_vector_tanhf(float) RECOGNIZE_VECTOR_FORM("tanhf");
extern double recognize_vector_erf(double) RECOGNIZE_VECTOR_FORM("erf");
extern float recognize_vector_erff(float) RECOGNIZE_VECTOR_FORM("erff");

/* A vector sine can be just over 1, which would make a NaN of `sqrt(1 - s * s)` or `asin(s)`. */
static __inline__ __attribute__((__always_inline__)) double recognize_within_one(double y)
{
    const double size = __builtin_fabs(y);
    return __builtin_copysign(size > 1 ? 1 : size, y);
}
#define recognize_vector_sin(x) recognize_within_one(recognize_glibc_sin(x))
#define recognize_vector_cos(x) recognize_within_one(recognize_glibc_cos(x))
static __inline__ __attribute__((__always_inline__)) float recognize_within_onef(float y)
{
    const float size = __builtin_fabsf(y);
    return __builtin_copysignf(size > 1 ? 1 : size, y);
}
#define recognize_vector_sinf(x) recognize_within_onef(recognize_glibc_sinf(x))
#define recognize_vector_cosf(x) recognize_within_onef(recognize_glibc_cosf(x))

/* Lanes that underflow are slower than a plain call, so they get exp(0) and are cleared. A mask does
 * that, since gcc would turn a choice into a branch around the call, and vectorize nothing. */
static __inline__ __attribute__((__always_inline__)) double recognize_unless_negative(double sign, double x)
{
    __INT64_TYPE__ mask, bits;
    __builtin_memcpy(&mask, &sign, sizeof mask);
    __builtin_memcpy(&bits, &x, sizeof bits);
    bits &= ~(mask >> 63);
    __builtin_memcpy(&x, &bits, sizeof x);
    return x;
}
static __inline__ __attribute__((__always_inline__)) double recognize_vector_exp(double x)
{
    const double low = x < -746 ? x : 0;
    return recognize_unless_negative(low, recognize_glibc_exp(recognize_unless_negative(low, x)));
}
static __inline__ __attribute__((__always_inline__)) float recognize_unless_negativef(float sign, float x)
{
    int mask, bits;
    __builtin_memcpy(&mask, &sign, sizeof mask);
    __builtin_memcpy(&bits, &x, sizeof bits);
    bits &= ~(mask >> 31);
    __builtin_memcpy(&x, &bits, sizeof x);
    return x;
}
static __inline__ __attribute__((__always_inline__)) float recognize_vector_expf(float x)
{
    const float low = x < -104 ? x : 0;
    return recognize_unless_negativef(low, recognize_glibc_expf(recognize_unless_negativef(low, x)));
}
#else
#define recognize_vector_exp(x) __builtin_exp(x)
#define recognize_vector_expf(x) __builtin_expf(x)
#define recognize_vector_log(x) __builtin_log(x)
#define recognize_vector_logf(x) __builtin_logf(x)
#define recognize_vector_sin(x) __builtin_sin(x)
#define recognize_vector_sinf(x) __builtin_sinf(x)
#define recognize_vector_cos(x) __builtin_cos(x)
#define recognize_vector_cosf(x) __builtin_cosf(x)
#define recognize_vector_tanh(x) __builtin_tanh(x)
#define recognize_vector_tanhf(x) __builtin_tanhf(x)
#define recognize_vector_erf(x) __builtin_erf(x)
#define recognize_vector_erff(x) __builtin_erff(x)
#endif
