/* driver N ROUNDS MICROSECONDS LIBRARY [NAME=VALUE | LIBRARY]...
 *
 * Each library is one build of a kernel (see problem.h). For each, prints a line: the median
 * nanoseconds a call, and the largest difference from the first library's result, relative to
 * that result's largest element. A short call is repeated for MICROSECONDS a sample. With no
 * rounds, the time is that of the one checked call. A setting enters the environment before the
 * libraries that follow it are loaded. */
#define _XOPEN_SOURCE 700
#include <dlfcn.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "problem.h"
#include "timer.h"

#define BUDGET 400 /* a slow build sits rounds out, to take about this many samples' time */
#define FEWEST_SAMPLES 3
#define POOL 1024 /* elements in the fresh copies of a small c: few enough for the nearest cache */
#define LINE 8    /* elements in a cache line */

typedef void step(const struct problem *);

/* The problem, once for each copy of c. */
struct data {
    struct shape shape;
    struct problem *problems;
    double *first_c;
    long copies;
};

struct build {
    step *run;
    double error, first_ns, *samples;
    long repeats, period, count;
};

static void fail(const char *why)
{
    fprintf(stderr, "driver: %s\n", why);
    exit(2);
}

static void *allocate(size_t count, size_t size)
{
    void *memory;
    if (posix_memalign(&memory, 64, count * size) != 0) fail("out of memory");
    return memset(memory, 0, count * size);
}

static double *random_array(long count, unsigned long long state)
{
    double *array = allocate((size_t)count, sizeof *array);
    for (long i = 0; i < count; i++) {
        state = state * 6364136223846793005u + 1442695040888963407u;
        array[i] = (double)(state >> 11) / (1ull << 53) - 0.25;
    }
    return array;
}

static void *open_library(const char *path)
{
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (!library) fail(dlerror());
    return library;
}

static struct data make_data(void *library, long n)
{
    struct shape (*own)(long) = (struct shape (*)(long))dlsym(library, "shape");
    struct shape shape = own ? own(n) : (struct shape){n * n, n * n, n * n, 0};
    double *a = random_array(shape.a, 1), *b = random_array(shape.b, 2);
    double *c = random_array(shape.c, 3);
    for (long i = 0; i < n; i++) {
        if (shape.needs & DOMINANT_A) a[i * n + i] += (double)n;
        if (shape.needs & DOMINANT_C) c[i * n + i] += (double)n;
    }
    long room = (shape.c + LINE - 1) / LINE * LINE;
    long copies = shape.needs & FRESH_C && room < POOL ? POOL / room : 1;
    double *pool = allocate((size_t)(copies * room), sizeof *pool);
    struct problem *problems = allocate((size_t)copies, sizeof *problems);
    for (long i = 0; i < copies; i++) problems[i] = (struct problem){n, a, b, pool + i * room};
    return (struct data){shape, problems, c, copies};
}

static void restore(const struct data *data)
{
    for (long i = 0; i < data->copies; i++)
        memcpy(data->problems[i].c, data->first_c, (size_t)data->shape.c * sizeof(double));
}

/* Nanoseconds a call. The clock stops while the copies of c are restored. */
static double time_calls(step *call, const struct data *data, long repeats)
{
    const struct problem *p = data->problems;
    double total = 0;
    if (!(data->shape.needs & FRESH_C)) {
        double start = now();
        for (long i = 0; i < repeats; i++) call(p);
        return 1e9 * (now() - start) / (double)repeats;
    }
    for (long left = repeats; left > 0; left -= data->copies) {
        long calls = left < data->copies ? left : data->copies;
        restore(data);
        double start = now();
        for (long i = 0; i < calls; i++) call(p + i);
        total += now() - start;
    }
    return 1e9 * total / (double)repeats;
}

static double difference(const double *expected, const double *found, size_t count)
{
    double worst = 0, scale = 0;
    for (size_t i = 0; i < count; i++) {
        if (!isfinite(found[i])) return INFINITY;
        worst = fmax(worst, fabs(found[i] - expected[i]));
        scale = fmax(scale, fabs(expected[i]));
    }
    return worst == 0 ? 0 : worst / scale;
}

/* Opens a library and runs it once, from the same c as every other. */
static void open_build(struct build *build, const char *path, const struct data *data)
{
    void *library = open_library(path);
    if (!(build->run = (step *)dlsym(library, "run"))) fail(dlerror());
    step *load = (step *)dlsym(library, "load"), *store = (step *)dlsym(library, "store");
    restore(data);
    if (load) load(data->problems);
    build->first_ns = time_calls(build->run, data, 1);
    if (store) store(data->problems);
}

static void calibrate(struct build *build, const struct data *data, long rounds, double sample_ns)
{
    double each;
    build->repeats = 1;
    while ((each = time_calls(build->run, data, build->repeats)) * build->repeats < sample_ns)
        build->repeats *= 2;
    double affordable = fmax(FEWEST_SAMPLES, BUDGET * sample_ns / (each * build->repeats));
    build->period = (long)fmax(1, rounds / affordable);
    build->samples = allocate((size_t)rounds, sizeof(double));
    build->samples[build->count++] = each;
}

static void sample(struct build *build, const struct data *data)
{
    if (build->repeats > 1) time_calls(build->run, data, 1); /* wakes threads and fills caches */
    build->samples[build->count++] = time_calls(build->run, data, build->repeats);
}

/* Values that repeated calls must not reach, since they change the speed of arithmetic. */
static int degenerate(const double *values, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (values[i] != 0 && !isnormal(values[i])) return 1;
    return 0;
}

int main(int argc, char **argv)
{
    if (argc < 5 || atol(argv[1]) < 1 || atol(argv[1]) > 100000000 || atol(argv[2]) < 0) {
        fputs("usage: driver N ROUNDS MICROSECONDS LIBRARY...\n", stderr);
        return 2;
    }
    long rounds = atol(argv[2]), count = 0;
    double sample_ns = 1e3 * atof(argv[3]);
    struct data data = make_data(open_library(argv[4]), atol(argv[1]));
    size_t elements = (size_t)data.shape.c;
    double *expected = allocate(elements, sizeof *expected), *c = data.problems->c;
    struct build *builds = allocate((size_t)argc, sizeof *builds);

    for (char **argument = argv + 4; *argument; argument++) {
        if (!strchr(*argument, '/') && strchr(*argument, '=')) {
            putenv(*argument);
            continue;
        }
        open_build(&builds[count], *argument, &data);
        if (count == 0) memcpy(expected, c, elements * sizeof *c);
        builds[count++].error = difference(expected, c, elements);
    }
    for (long i = 0; rounds > 0 && i < count; i++) calibrate(&builds[i], &data, rounds, sample_ns);
    /* Round 0 was the calibration. Odd rounds go backwards, so that no build always follows the
     * same other. */
    for (long round = 1; round < rounds; round++)
        for (long i = 0; i < count; i++) {
            struct build *build = &builds[round % 2 ? count - 1 - i : i];
            if (round % build->period == 0 && round + build->period <= rounds)
                sample(build, &data);
        }
    if (rounds > 0 && degenerate(c, elements))
        fail("c became subnormal, infinite or NaN while it was timed; see FRESH_C in problem.h");
    for (struct build *build = builds; build < builds + count; build++)
        printf("%.2f %.1e\n", build->count ? median(build->samples, build->count) : build->first_ns, build->error);
    return 0;
}
