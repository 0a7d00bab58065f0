/* Between harness.c and the generated adapters, each of which makes one wrapper's call. */
#ifndef HARNESS_H
#define HARNESS_H

struct operand {
    void *at;
    long row, col;
    int conjugate;
};

/* c(m x n) = alpha * a(m x k) * b(k x n) + beta * c. A gemv has n = 1, and a dot m = 1 too. */
struct problem {
    long m, n, k;
    double alpha, alpha_imaginary, beta;
    int overwrite;
    struct operand a, b, c;
};

/* `input` and `output` are BLAS letters; `rank` is how many of the sizes the wrapper takes. */
struct wrapper {
    const char *name;
    int rank;
    char input, output;
    void (*run)(const struct problem *);
};

extern const struct wrapper wrappers[];

#endif
