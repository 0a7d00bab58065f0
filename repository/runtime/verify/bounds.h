#pragma once

#ifndef RECOGNIZE_RATE
#define RECOGNIZE_INLINE static __inline__ __attribute__((__always_inline__))
/* Twice the unit roundoff of a real type of this size. */
#define RECOGNIZE_RATE(size) \
    ((size) == sizeof(float)           ? (double)__FLT_EPSILON__ \
            : (size) == sizeof(double) ? (double)__DBL_EPSILON__ \
                                       : (double)__LDBL_EPSILON__)
#ifdef __cplusplus
#define RECOGNIZE_MODULUS(z) \
    ({ \
        const __typeof__(z) recognize_z = (z); \
        recognize_modulus(&recognize_z, sizeof recognize_z); \
    })
#else
#define RECOGNIZE_MODULUS(z) __builtin_cabs(z)
#endif

/* A value is within `inherited + rate * terms` of the exact one, whatever the order of its sum. */
typedef struct {
    double terms;     /* the sum of their magnitudes; NaN if an input was not finite */
    double rate;      /* the roundings on the way here, each as RECOGNIZE_RATE gives it */
    double inherited; /* the errors in the factors of those terms */
    double precise;   /* the value itself, worked out in double; meaningless if it is complex */
} recognize_error;

double recognize_modulus(const void *, unsigned long);
double recognize_root_of_squares(double, double) __attribute__((__const__));

RECOGNIZE_INLINE double recognize_larger(double a, double b)
{
    return a > b ? a : b;
}

RECOGNIZE_INLINE double recognize_bound(recognize_error error)
{
    return error.inherited + error.rate * error.terms;
}

/* Errors from different sources add as a root of squares: their plain sum explodes in a solve. */
RECOGNIZE_INLINE double recognize_combined(double a, double b)
{
    return a > 0 && b > 0 ? recognize_root_of_squares(a, b) : a + b;
}

RECOGNIZE_INLINE recognize_error recognize_exact(double value)
{
    recognize_error error;
    error.terms = __builtin_fabs(value) + (value - value);
    error.rate = error.inherited = 0;
    error.precise = value;
    return error;
}

RECOGNIZE_INLINE recognize_error recognize_negated(recognize_error error)
{
    error.precise = -error.precise;
    return error;
}

RECOGNIZE_INLINE recognize_error recognize_rounded(recognize_error error, double rate)
{
    error.rate += rate;
    return error;
}

RECOGNIZE_INLINE recognize_error recognize_added(recognize_error a, recognize_error b, double rate)
{
    a.terms += b.terms;
    a.precise += b.precise;
    a.rate = recognize_larger(a.rate, b.rate) + rate;
    a.inherited = recognize_combined(a.inherited, b.inherited);
    return a;
}

/* The operands have the magnitudes x and y. */
RECOGNIZE_INLINE recognize_error recognize_multiplied(
    recognize_error a, double x, recognize_error b, double y, double rate)
{
    double from_a = recognize_bound(a), from_b = recognize_bound(b), both = a.terms + b.terms;
    a.terms = both == both ? x * y : both;
    a.precise *= b.precise;
    a.rate = recognize_larger(a.rate, b.rate) + rate;
    a.inherited = recognize_combined(from_a * (y + from_b), from_b * x);
    return a;
}

RECOGNIZE_INLINE recognize_error recognize_divided(
    recognize_error a, double x, recognize_error b, double y, double rate)
{
    recognize_error inverse = recognize_exact(1 / y);
    inverse.rate = b.rate;
    inverse.precise = 1 / b.precise;
    inverse.inherited = inverse.terms > 0 ? recognize_bound(b) / y / y : 0;
    return recognize_multiplied(a, x, inverse, 1 / y, rate);
}

/* The result of a function, whose own roundings are relative to `scale`. */
RECOGNIZE_INLINE recognize_error recognize_result(double value, double scale, double rate)
{
    recognize_error error = recognize_rounded(recognize_exact(scale), rate);
    error.precise = value;
    return error;
}

/* Its argument's error can change it by `change`, and the precise argument does by `correction`. */
RECOGNIZE_INLINE recognize_error recognize_through(
    recognize_error result, recognize_error argument, double change, double correction)
{
    result.precise += correction;
    result.rate = recognize_larger(result.rate, argument.rate);
    result.inherited = recognize_combined(result.inherited, change);
    return result;
}
#endif
