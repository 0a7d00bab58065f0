// Instances of a template that look alike keep their own code.
#include "support.h"

struct Half { typedef double real; static double k() { return 0.5; } };
struct Twice { typedef double real; static double k() { return 2; } };

struct Solver {
    template <class T> void by_tag(int n, double *y, const double *x, T) {
        // expect: guarded axpy
        for (int i = 0; i < n; i++) y[i] += T::k() * x[i];
    }
    template <class P> void by_policy(int n, typename P::real *y, const double *x) {
        // expect: guarded axpy
        for (int i = 0; i < n; i++) y[i] += P::k() * x[i];
    }
    template <int Step> static void by_value(int n, double *y, const double *x) {
        // expect: guarded axpy
        for (int i = 0; i < n; i++) y[i] += Step * x[i];
    }
};

template <class T> struct Friendly {
    friend void plain(Friendly, int n, double *y, const double *x) {
        // expect: guarded axpy
        for (int i = 0; i < n; i++) y[i] += T::k() * x[i];
    }
    template <class U> friend void generic(Friendly, int n, U *y, const U *x) {
        // expect: guarded axpy
        for (int i = 0; i < n; i++) y[i] += T::k() * x[i];
    }
};

template <auto K> void by_type_of_value(int n, double *y, const double *x) {
    // expect: guarded axpy
    for (int i = 0; i < n; i++) y[i] += (K - 4 < 0 ? 2 : 3) * x[i];
}

template <class Half> void named_alike(int n, double *y, const double *x) {
    // expect: guarded axpy
    for (int i = 0; i < n; i++) y[i] += Half::k() * x[i];
}

#define OPERANDS 40, doubles(40), doubles(40)

int main() {
    Solver s;
    s.by_tag(OPERANDS, Half()), s.by_tag(OPERANDS, Twice());
    s.by_policy<Half>(OPERANDS), s.by_policy<Twice>(OPERANDS);
    s.by_value<2>(OPERANDS), s.by_value<-3>(OPERANDS);
    plain(Friendly<Half>(), OPERANDS), plain(Friendly<Twice>(), OPERANDS);
    generic(Friendly<Half>(), OPERANDS), generic(Friendly<Twice>(), OPERANDS);
    by_type_of_value<1>(OPERANDS), by_type_of_value<1u>(OPERANDS);
    named_alike<Half>(OPERANDS), named_alike<Twice>(OPERANDS);
}
