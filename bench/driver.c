/* driver N ROUNDS LIBRARY...
 *
 * Each library is one build of a kernel (see problem.h). For each, prints a line: the median
 * nanoseconds a call, and the largest difference from the first library's result, relative to
 * that result's largest element. With no rounds, the time is that of the one checked call. */
#define _POSIX_C_SOURCE 200809L
#include <dlfcn.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "problem.h"

#define SAMPLE_NS 1e7 /* a short call is repeated for this long */
#define BUDGET_NS 4e9 /* a slow build sits rounds out, to take about this long in all */
#define FEWEST_SAMPLES 3

typedef void step(const struct problem *);

struct build {
    step *run;
    double error, first_ns, *samples;
    long repeats, period, count;
};

static void *allocate(size_t count, size_t size)
{
    void *memory;
    if (posix_memalign(&memory, 64, count * size) != 0) {
        fputs("driver: out of memory\n", stderr);
        exit(2);
    }
    return memset(memory, 0, count * size);
}

static void fill(double *to, size_t count, unsigned long long state)
{
    for (size_t i = 0; i < count; i++) {
        state = state * 6364136223846793005u + 1442695040888963407u;
        to[i] = (double)(state >> 11) / (1ull << 53) - 0.25;
    }
}

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return 1e9 * (double)time.tv_sec + (double)time.tv_nsec;
}

static double time_calls(step *call, const struct problem *p, long repeats)
{
    double start = now();
    for (long i = 0; i < repeats; i++) call(p);
    return (now() - start) / (double)repeats;
}

static double difference(const double *expected, const double *found, size_t count)
{
    double worst = 0, scale = 0;
    for (size_t i = 0; i < count; i++) {
        if (!isfinite(found[i])) return INFINITY;
        worst = fmax(worst, fabs(found[i] - expected[i]));
        scale = fmax(scale, fabs(expected[i]));
    }
    return worst / scale;
}

/* Opens a library and runs it once, from the same c as every other. */
static void open_build(struct build *build, const char *path, const struct problem *p)
{
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (!library || !(build->run = (step *)dlsym(library, "run"))) {
        fprintf(stderr, "driver: %s\n", dlerror());
        exit(2);
    }
    step *load = (step *)dlsym(library, "load"), *store = (step *)dlsym(library, "store");
    fill(p->c, (size_t)(p->n * p->n), 3);
    if (load) load(p);
    build->first_ns = time_calls(build->run, p, 1);
    if (store) store(p);
}

static void calibrate(struct build *build, const struct problem *p, long rounds)
{
    double each;
    build->repeats = 1;
    while ((each = time_calls(build->run, p, build->repeats)) * build->repeats < SAMPLE_NS)
        build->repeats *= 2;
    double affordable = fmax(FEWEST_SAMPLES, BUDGET_NS / (each * build->repeats));
    build->period = (long)fmax(1, rounds / affordable);
    build->samples = allocate((size_t)rounds, sizeof(double));
}

static void sample(struct build *build, const struct problem *p)
{
    if (build->repeats > 1) build->run(p); /* wakes the threads and fills the caches */
    build->samples[build->count++] = time_calls(build->run, p, build->repeats);
}

static int ascending(const void *one, const void *other)
{
    double left = *(const double *)one, right = *(const double *)other;
    return (left > right) - (left < right);
}

static double median(struct build *build)
{
    if (build->count == 0) return build->first_ns;
    qsort(build->samples, (size_t)build->count, sizeof(double), ascending);
    return (build->samples[(build->count - 1) / 2] + build->samples[build->count / 2]) / 2;
}

int main(int argc, char **argv)
{
    if (argc < 4 || atol(argv[1]) < 1 || atol(argv[1]) > 100000 || atol(argv[2]) < 0) {
        fputs("usage: driver N ROUNDS LIBRARY...\n", stderr);
        return 2;
    }
    long n = atol(argv[1]), rounds = atol(argv[2]), count = argc - 3;
    size_t elements = (size_t)(n * n);
    double *arrays[4];
    for (int i = 0; i < 4; i++) arrays[i] = allocate(elements, sizeof(double));
    struct problem p = {n, arrays[0], arrays[1], arrays[2]};
    double *expected = arrays[3];
    struct build *builds = allocate((size_t)count, sizeof *builds);
    fill(p.a, elements, 1);
    fill(p.b, elements, 2);

    for (long i = 0; i < count; i++) {
        open_build(&builds[i], argv[3 + i], &p);
        if (i == 0) memcpy(expected, p.c, elements * sizeof(double));
        builds[i].error = difference(expected, p.c, elements);
    }
    for (long i = 0; rounds > 0 && i < count; i++) calibrate(&builds[i], &p, rounds);
    /* Odd rounds go backwards, so that no build always follows the same other. */
    for (long round = 0; round < rounds; round++)
        for (long i = 0; i < count; i++) {
            struct build *build = &builds[round % 2 ? count - 1 - i : i];
            if (round % build->period == 0) sample(build, &p);
        }
    for (long i = 0; i < count; i++) printf("%.2f %.1e\n", median(&builds[i]), builds[i].error);
    return 0;
}
