/* What a kernel exports, and the data that the driver gives it. */
#ifndef PROBLEM_H
#define PROBLEM_H

#ifdef __cplusplus
extern "C" {
#endif

/* Three arrays of n * n elements each. The result is left in c. */
struct problem {
    long n;
    double *a, *b, *c;
};

void run(const struct problem *p);

/* Optional and not timed: a kernel with a layout of its own copies the arrays in, and c out. */
void load(const struct problem *p);
void store(const struct problem *p);

#ifdef __cplusplus
}
#endif

#endif
