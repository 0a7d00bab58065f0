/* Each trial runs twice, with its kernels and with plain loops, and the memory must come out the
 * same. `@name` stands for the call of a kernel in kernel_trials.py.
 *
 * argv: the trial, whether to hold, the number of steps, the size, and optionally more threads. */
#include <math.h>
#include <pthread.h>
#include <sanitizer/asan_interface.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

struct trial {
    void (*run)(const struct trial *);
    int kernels, holds;
    long steps, size, length;
    double *a, *b;
    double *seen; /* the sums of the scalars that kernels have set */
};

#define UNLESS(call) if (!(trial->kernels && (call)))
#define FOR(i, count) for (i = 0; i < (count); i++)

static void rows(const struct trial *trial)
{
    long m = trial->size / 2 + 1, n = trial->size, ld = n + 16, i, j;
    double *a = trial->a + trial->length - ((m - 1) * ld + n), *b = trial->b;
    FOR(i, m - 1) {
        ASAN_POISON_MEMORY_REGION(a + i * ld + n, 16 * sizeof *a);
        ASAN_POISON_MEMORY_REGION(b + i * ld + n, 16 * sizeof *b);
    }
    UNLESS(@rows) FOR(i, m) FOR(j, n) b[i * ld + j] += 2 * a[i * ld + j];
}

static void box(const struct trial *trial)
{
    long l = 3, m = trial->size / 4 + 1, n = trial->size, ld = n + 1, plane = (m + 1) * ld, i, j, k;
    double *b = trial->b;
    UNLESS(@box) FOR(k, l) FOR(i, m) FOR(j, n) b[k * plane + i * ld + j] = (double)(k * 10000 + i * 100 + j);
}

static void reverse(const struct trial *trial)
{
    long n = trial->length, i;
    double *a = trial->a, *b = trial->b;
    UNLESS(@reverse) FOR(i, n) b[i] = a[n - 1 - i];
}

static void fields(const struct trial *trial)
{
    long n = trial->length / 4, i;
    double *p = trial->a;
    UNLESS(@fields) FOR(i, n) p[4 * i + 2] = (p[4 * i + 1] += p[4 * i]) * 2;
}

/* The range of b reaches into the unmapped pages on both sides. */
static void choose(const struct trial *trial)
{
    long n = trial->length, limit = n / 2, i;
    double *a = trial->a, *b = trial->b;
    UNLESS(@select) FOR(i, n) if (i > 0 && i <= limit && a[i] > 0) b[i - 1] = a[i];
    b += n - limit;
    UNLESS(@select) FOR(i, n) if (i > 0 && i <= limit && a[i] > 0) b[i - 1] = a[i];
}

/* The sum goes to an element that other kernels use. */
static void totals(const struct trial *trial)
{
    long m = trial->size, n = 2 * trial->size + 1, i, j;
    double *a = trial->a, *sum = trial->b + 5, top = -100, bottom = -3, t = 0;
    unsigned hash = 3;
    int positive = 7;
    UNLESS(@totals) FOR(i, m) FOR(j, n) {
        t = a[i * n + j];
        *sum += t;
        if (t > top) top = t;
        if (t < bottom) bottom = t;
        hash *= (unsigned)(2 * j + 1);
        positive += t > 0;
    }
    trial->seen[0] += top;
    trial->seen[1] += bottom;
    trial->seen[2] += t;
    trial->seen[3] += hash;
    trial->seen[4] += positive;
}

static void stencil(const struct trial *trial)
{
    long m = trial->size + 2, n = trial->size + 3, i, j, half;
    double *a = trial->a, *b = trial->b, *other;
    FOR(half, 2) {
        UNLESS(@stencil) FOR(i, m - 2) FOR(j, n - 2)
            b[(i + 1) * n + j + 1] = (a[i * n + j + 1] + a[(i + 1) * n + j] + a[(i + 1) * n + j + 2]
                + a[(i + 2) * n + j + 1]) / 4;
        other = a, a = b, b = other;
    }
}

static void window(const struct trial *trial)
{
    long n = trial->length, i;
    double *a = trial->a, *b = trial->b;
    UNLESS(@window) FOR(i, n - 2) b[i] = a[i] - a[i + 2];
}

static void calls(const struct trial *trial)
{
    long n = trial->length, i;
    double *a = trial->a, *b = trial->b;
    UNLESS(@calls) FOR(i, n) {
        float f = (float)a[i] / 3;
        b[i] = sqrt(__builtin_fabsf(f)) + __builtin_fmin(a[i], 2) + (f * f - 0.1f);
    }
}

static void mixed(const struct trial *trial)
{
    fields(trial);
    choose(trial);
    box(trial);
    totals(trial);
    stencil(trial);
}

/* Small integers, between pages that cannot be touched. */
static double *numbers(long length, unsigned seed)
{
    size_t bytes = (size_t)length * sizeof(double);
    char *all = (char *)mmap(NULL, 3 * bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    double *values = (double *)(void *)(all + bytes);
    long i;
    mprotect(values, bytes, PROT_READ | PROT_WRITE);
    FOR(i, length) values[i] = (double)((seed = seed * 1103515245u + 12345u) >> 16 & 15) - 7;
    return values;
}

static void *compare(void *given)
{
    struct trial both[2];
    size_t bytes = (size_t)((struct trial *)given)->length * sizeof(double);
    double seen[2][5] = {{0}};
    long step;
    int i;
    FOR(i, 2) {
        struct trial *trial = &both[i];
        *trial = *(struct trial *)given;
        trial->kernels = i;
        trial->seen = seen[i];
        trial->a = numbers(trial->length, 1);
        trial->b = numbers(trial->length, 2);
        if (i && trial->holds) recognize_hold((double)trial->steps);
        FOR(step, trial->steps) trial->run(trial);
        if (i && trial->holds) recognize_let_go();
        ASAN_UNPOISON_MEMORY_REGION(trial->a, bytes);
        ASAN_UNPOISON_MEMORY_REGION(trial->b, bytes);
    }
    if (memcmp(both[0].a, both[1].a, bytes) || memcmp(both[0].b, both[1].b, bytes)) exit(1);
    if (memcmp(seen[0], seen[1], sizeof seen[0])) exit(2);
    return NULL;
}

int main(int argc, char **argv)
{
    static const struct { const char *name; void (*run)(const struct trial *); } all[] = {
        {"rows", rows}, {"box", box}, {"reverse", reverse}, {"fields", fields}, {"select", choose},
        {"totals", totals}, {"stencil", stencil}, {"window", window}, {"calls", calls},
        {"mixed", mixed},
    };
    long page = sysconf(_SC_PAGESIZE) / 8, threads = argc > 5 ? atol(argv[5]) : 0, i;
    pthread_t ids[8];
    struct trial trial;
    size_t k;
    trial.holds = atoi(argv[2]);
    trial.steps = atol(argv[3]);
    trial.size = atol(argv[4]);
    trial.length = (2 * (trial.size + 16) * (trial.size + 16) / page + 1) * page;
    FOR(k, sizeof all / sizeof *all) {
        if (strcmp(argv[1], "all") != 0 && strcmp(argv[1], all[k].name) != 0) continue;
        trial.run = all[k].run;
        FOR(i, threads) pthread_create(&ids[i], NULL, compare, &trial);
        compare(&trial);
        FOR(i, threads) pthread_join(ids[i], NULL);
    }
    return 0;
}
