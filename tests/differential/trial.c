/* Runs the trials that standard input lists, as pairs of a function's and a trial's number.
 *
 * It does not fork to survive a crash, since a rewrite uses no threads or device in a forked child.
 * checking.py starts it again with the trials that are left. */
#include "trial.h"

#include <fenv.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <unistd.h>

enum values { SHORT, FRACTIONS, HUGE_ARRAYS, TINY_ARRAYS, SUBNORMAL, ANY_SCALE, NOT_FINITE, WIDE };
enum overlap { APART, SAME, SHIFTED };
enum { MOST_ARRAYS = 64, MOST_TERMS = 1 << 16 };

/* comparison.py has their names. No size exceeds 13, so that every subscript is below LENGTH. */
static const struct trial { int n, m; enum values values; enum overlap overlap; } trials[] = {
    {13, 7, SHORT, APART},      {8, 8, SHORT, APART},       {1, 12, SHORT, APART},
    {-1, 3, SHORT, APART},      {9, 0, SHORT, APART},       {6, 5, SHORT, SAME},
    {7, 4, SHORT, SHIFTED},     {12, 9, FRACTIONS, APART},  {9, 5, HUGE_ARRAYS, APART},
    {9, 5, TINY_ARRAYS, APART}, {5, 5, SUBNORMAL, APART},   {10, 3, ANY_SCALE, APART},
    {11, 4, NOT_FINITE, APART}, {13, 2, WIDE, APART},
}, *trial;

static struct array { const char *name; char *now, *before; int kind, count, shared, owned; }
    arrays[MOST_ARRAYS];
static int array_count, term_count, overlapping;
static long double terms[MOST_TERMS];
static unsigned long long seed;

/* Depends on the name, not on earlier draws, so that shrinking leaves the other inputs alone. */
static unsigned long long draw(const char *name, int index) {
    unsigned long long state = seed + 1000003ull * (unsigned)index;
    while (*name) state = state * 131 + *name++;
    for (int round = 0; round < 3; round++) state = (state ^ state >> 29) * 0x9e3779b97f4a7c15ull;
    return state ^ state >> 32;
}

void seed_inputs(unsigned function) { seed = function * 64ull + (trial - trials); }

int size_input(const char *name, int may_be_negative) {
    int size = *name == 'n' ? trial->n : trial->m;
    return size < 0 && !may_be_negative ? 0 : size;
}

int small_input(const char *name, int low, int high) { return low + draw(name, 0) % (high - low + 1); }

/* One such factor is well inside the type's range, and the product of two is well outside. */
static double scale(const char *name, int kind, enum role role) {
    int far = kind == -4 ? 80 : draw("far", 0) % 3 ? 600 : 160, sign = role == FACTOR ? -1 : 1;
    int extreme = trial->values >= HUGE_ARRAYS && trial->values <= ANY_SCALE;
    if (extreme && role == OUTPUT && draw(name, -1) % 3) return 0;
    switch (trial->values) {
    case HUGE_ARRAYS: return ldexp(1, sign * far);
    case TINY_ARRAYS: return ldexp(1, -sign * far);
    case SUBNORMAL: return role == FACTOR ? 1 : ldexp(1, kind == -4 ? -133 : -1030);
    case ANY_SCALE: return ldexp(1, ((int)(draw(name, -2) % 3) - 1) * far);
    default: return 1;
    }
}

/* Short values have so few bits that their sums and products are exact in any order. */
static double real_value(const char *name, int index, int kind, enum role role) {
    unsigned long long bits = draw(name, index);
    double value = role == DIVISOR ? ldexp(bits & 4 ? 1 : -1, (int)(bits % 3) - 1) : (int)(bits % 13) / 2.0 - 3;
    if (trial->values == FRACTIONS) value += (bits >> 11) * 0x1p-55;
    if (trial->values == NOT_FINITE && role <= OUTPUT && (bits >> 20) % 12 == 0)
        return bits >> 40 & 1 ? NAN : bits >> 41 & 1 ? INFINITY : -INFINITY;
    return value * scale(name, kind, role);
}

/* The signs of wide values go + - - +: sums from the start stay in range, and others do not. */
static long long integer_value(const char *name, int index, int kind) {
    unsigned long long bits = draw(name, index), most = ~0ull >> (64 - 8 * (kind % 16) + (kind < 16));
    if (trial->values == WIDE) {
        long long value = most - most / 8 - bits % 8;
        return kind < 16 && (index + 1) % 4 > 1 ? -value : value;
    }
    int range = trial->values == FRACTIONS ? 2001 : 19;
    return (long long)(bits % range) - (kind < 16 ? range / 2 : 0);
}

double real_input(const char *name, int kind, enum role role) { return real_value(name, 0, kind, role); }

long long integer_input(const char *name, int kind) {
    return draw(name, 1) % 2 ? integer_value(name, 0, kind) : small_input(name, -1, 2);
}

static int size_of(int kind) { return abs(kind) % 16; }

static struct array *watch(const char *name, char *now, int kind, int count, enum role role) {
    for (int i = 0; i < count; i++)
        if (kind == -4) ((float *)now)[i] = real_value(name, i, kind, role);
        else if (kind == -8) ((double *)now)[i] = real_value(name, i, kind, role);
        else memcpy(now + i * size_of(kind), &(long long){integer_value(name, i, kind)}, size_of(kind));
    char *before = memcpy(malloc(count * size_of(kind)), now, count * size_of(kind));
    arrays[array_count] = (struct array){name, now, before, kind, count, 1, 0};
    return &arrays[array_count++];
}

void fill_array(const char *name, void *array, int kind, int length, enum role role) {
    watch(name, array, kind, length, role);
}

void *array_input(const char *name, int kind, int members, enum role role, int shared) {
    int count = LENGTH * members;
    int shift = trial->overlap == SHIFTED ? draw(name, -3) % 4 * members * size_of(kind) : 0;
    for (struct array *other = arrays; other < arrays + array_count; other++)
        if (trial->overlap && shared && other->shared && other->kind == kind && other->count == count) {
            overlapping = 1;
            return other->now + shift;
        }
    struct array *made = watch(name, malloc(count * size_of(kind)), kind, count, role);
    made->shared = shared;
    made->owned = 1;
    return made->now + shift;
}

void begin_trial(void) { feclearexcept(FE_ALL_EXCEPT); }

/* Does no arithmetic, which would raise the flags that the function may test. */
void note_term(long double term) {
    if (term_count == MOST_TERMS) __builtin_trap();
    terms[term_count++] = term;
}

void keep_real(const char *name, double value) { printf("= %s %a\n", name, value); }
void keep_integer(const char *name, long long value) { printf("= %s %lld\n", name, value); }

static void print_element(const char *at, int kind) {
    unsigned long long bits = 0;
    int unused = 64 - 8 * size_of(kind);
    memcpy(&bits, at, size_of(kind));
    if (kind < 0) printf(" %a", kind == -4 ? *(const float *)at : *(const double *)at);
    else printf(" %lld", kind < 16 ? (long long)(bits << unused) >> unused : (long long)bits);
}

/* How many there are, the sum of their magnitudes, and a power of two that divides them all. */
static void print_terms(int inexact) {
    long double total = 0, unit = 0.5;
    for (int i = 0; i < term_count; i++)
        if (isfinite(terms[i])) {
            total += fabsl(terms[i]);
            while (unit > 0x1p-64 && terms[i] / unit != rintl(terms[i] / unit)) unit /= 2;
        }
    printf("terms %d %a %a %d %d\n", term_count, (double)total, (double)unit, inexact, overlapping);
}

/* Prints each element that changed, with its new and its old value. */
void end_trial(void) {
    print_terms(fetestexcept(FE_INEXACT) != 0);
    for (struct array *each = arrays; each < arrays + array_count; each++) {
        for (int i = 0, size = size_of(each->kind); i < each->count; i++)
            if (memcmp(each->now + i * size, each->before + i * size, size)) {
                printf("= %s[%d]", each->name, i);
                print_element(each->now + i * size, each->kind);
                print_element(each->before + i * size, each->kind);
                putchar('\n');
            }
        free(each->before);
        if (each->owned) free(each->now);
    }
    array_count = term_count = overlapping = 0;
}

int main(void) {
    for (int function, number; scanf("%d %d", &function, &number) == 2;) {
        printf("\n# %d %d\n", function, number);
        fflush(stdout);
        setitimer(ITIMER_PROF, &(struct itimerval){{0, 0}, {20, 0}}, NULL);
        alarm(120);
        trial = &trials[number];
        functions[function]();
        fflush(stdout);
    }
    return 0;
}
