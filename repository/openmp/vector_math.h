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
extern double recognize_vector_exp(double) RECOGNIZE_VECTOR_FORM("exp");
extern float recognize_vector_expf(float) RECOGNIZE_VECTOR_FORM("expf");
extern double recognize_vector_log(double) RECOGNIZE_VECTOR_FORM("log");
extern float recognize_vector_logf(float) RECOGNIZE_VECTOR_FORM("logf");
extern double recognize_vector_sin(double) RECOGNIZE_VECTOR_FORM("sin");
extern float recognize_vector_sinf(float) RECOGNIZE_VECTOR_FORM("sinf");
extern double recognize_vector_cos(double) RECOGNIZE_VECTOR_FORM("cos");
extern float recognize_vector_cosf(float) RECOGNIZE_VECTOR_FORM("cosf");
extern double recognize_vector_tanh(double) RECOGNIZE_VECTOR_FORM("tanh");
extern float recognize_vector_tanhf(float) RECOGNIZE_VECTOR_FORM("tanhf");
extern double recognize_vector_erf(double) RECOGNIZE_VECTOR_FORM("erf");
extern float recognize_vector_erff(float) RECOGNIZE_VECTOR_FORM("erff");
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
