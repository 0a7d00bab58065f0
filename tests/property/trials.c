/* Calls one generated function on every input for which it is defined, and prints all memory. */
#include "trials.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { HALF = (ROWS + 2) * WIDTH, A = 0, B, C, BIAS, OPERANDS };
enum twist {
    NONE, SCATTERED, C_IS_A, C_IN_B, C_ENDS_IN_A, C_IS_BIAS, B_IS_A, SHORT_INPUTS, SHORT_OUTPUT,
    ZERO_STRIDES, NEGATIVE_STRIDES, NAN_INPUTS, NAN_OUTPUT, INFINITE_INPUT, ZEROS_MEET_NANS
};

static const struct input {
    const char *name;
    int m, n, p;
    double alpha, beta;
    enum twist twist;
} inputs[] = {
    {"ordinary", 9, 11, 10, 1.5, -0.5, NONE},
    {"ordinary", 12, 8, 12, -1, 1, SCATTERED},
    {"ordinary", 8, 12, 9, 1, 0.25, NONE},
    {"small", 3, 2, 5, 1.5, 2, NONE},
    {"all sizes 1", 1, 1, 1, 1.5, 2, NONE},
    {"m is 1", 1, 5, 6, 1.5, 2, NONE},
    {"n is 1", 5, 1, 6, 1.5, 2, NONE},
    {"p is 1", 5, 6, 1, 1.5, 2, NONE},
    {"m is 0", 0, 5, 6, 1.5, 2, NONE},
    {"n is 0", 5, 0, 6, 1.5, 2, NONE},
    {"p is 0", 5, 6, 0, 1.5, 2, NONE},
    {"p is 0, alpha is NaN", 5, 6, 0, NAN, 2, NONE},
    {"m is negative", -2, 5, 6, 1.5, 2, NONE},
    {"p is negative", 5, 6, -3, 1.5, 2, NONE},
    {"m and n are negative", -2, -3, 6, 1.5, 2, NONE},
    {"c is a", 5, 5, 5, 0.5, 0.5, C_IS_A},
    {"c starts inside b", 5, 4, 6, 0.5, 0.5, C_IN_B},
    {"c ends inside a", 4, 5, 6, 0.5, 0.5, C_ENDS_IN_A},
    {"c is the bias", 5, 4, 6, 0.5, 0.5, C_IS_BIAS},
    {"b is a", 5, 5, 5, 1.5, 2, B_IS_A},
    {"short input strides", 6, 5, 7, 1.5, 2, SHORT_INPUTS},
    {"short output stride", 6, 5, 7, 0.5, 0.5, SHORT_OUTPUT},
    {"zero strides", 4, 5, 6, 0.5, 0.5, ZERO_STRIDES},
    {"negative strides", 6, 5, 7, 1.5, 2, NEGATIVE_STRIDES},
    {"NaN inputs", 6, 5, 7, 1.5, 2, NAN_INPUTS},
    {"NaN inputs, alpha is 0", 6, 5, 7, 0, 1, NAN_INPUTS},
    {"NaN output, beta is 0", 6, 5, 7, 1.5, 0, NAN_OUTPUT},
    {"infinite input", 6, 5, 7, 1.5, 2, INFINITE_INPUT},
    {"zeros meet NaNs", 6, 5, 7, 1.5, 2, ZEROS_MEET_NANS},
};

static int size;
static char *memory[OPERANDS];

static void put(int x, int at, double value) {
    if (size == sizeof(float)) ((float *)memory[x])[HALF + at] = (float)value;
    else ((double *)memory[x])[HALF + at] = value;
}

static double get(int x, int at) {
    if (size == sizeof(float)) return ((float *)memory[x])[HALF + at];
    return ((double *)memory[x])[HALF + at];
}

/* Small enough that sums which feed on themselves stay bounded. */
static double next_value(void) {
    static unsigned long long state = 88172645463325252ULL;
    state = state * 6364136223846793005ULL + 1442695040888963407ULL;
    return (double)(state >> 11) / (1ULL << 53) - 0.5;
}

static void sprinkle(int x, int first, int step, double value) {
    for (int at = first; at < HALF; at += step) put(x, at, value);
}

static void apply(enum twist twist, trial *t) {
    switch (twist) {
    case C_IS_A: t->c = t->a; break;
    case C_IN_B: t->c.data = (char *)t->b.data + 3 * size; break;
    case C_ENDS_IN_A: t->c.data = (char *)t->a.data - 3 * size; break;
    case C_IS_BIAS: t->bias = t->c; break;
    case B_IS_A: t->b = t->a; break;
    case SHORT_INPUTS: t->a.stride = 2, t->b.stride = 1; break;
    case SHORT_OUTPUT: t->c.stride = 2; break;
    case ZERO_STRIDES: t->a.stride = t->b.stride = t->c.stride = 0; break;
    case NEGATIVE_STRIDES: t->a.stride = -17, t->b.stride = -1, t->c.stride = -19; break;
    case NAN_INPUTS: sprinkle(A, 2, 37, NAN), sprinkle(B, 3, 41, NAN); break;
    case NAN_OUTPUT: sprinkle(C, 0, 3, NAN); break;
    case INFINITE_INPUT: put(A, 2, INFINITY); break;
    case ZEROS_MEET_NANS: sprinkle(A, 0, 2, 0), sprinkle(B, 0, 14, NAN); break;
    default: break;
    }
}

static void run_one(const struct input *input, int mode, void (*function)(const trial *)) {
    trial t = {input->m, input->n, input->p, 3, mode, input->alpha, input->beta};
    operand *operands[] = {&t.a, &t.b, &t.c, &t.bias};
    void *rows[OPERANDS][ROWS];
    for (int x = 0; x < OPERANDS; x++) {
        memory[x] = malloc(2 * HALF * size);
        for (int at = -HALF; at < HALF; at++) put(x, at, next_value());
        *operands[x] = (operand){memory[x] + HALF * size, rows[x], 17 + x};
    }
    apply(input->twist, &t);
    for (int x = 0; x < OPERANDS; x++)
        for (int r = 0; r < ROWS; r++) {
            int place = input->twist == SCATTERED ? r * 7 % ROWS : r;
            rows[x][r] = (char *)operands[x]->data + place * operands[x]->stride * size;
        }
    printf("# %s\n", input->name);
    fprintf(stderr, "# %s\n", input->name);
    function(&t);
    for (int x = A; x <= C; x++) {
        putchar(size == sizeof(float) ? 'f' : 'd');
        for (int at = -HALF; at < HALF; at++) printf(" %.14g", get(x, at));
        putchar('\n');
    }
    for (int x = 0; x < OPERANDS; x++) free(memory[x]);
}

void run_trials(int number, void (*function)(const trial *), int element_size, int least_size,
                int negative_strides) {
    const char *chosen = getenv("FUNCTION");
    if (chosen && atoi(chosen) != number) return;
    size = element_size;
    for (size_t at = 0; at < sizeof inputs / sizeof *inputs; at++) {
        const struct input *input = &inputs[at];
        if (input->m < least_size || input->n < least_size || input->p < least_size) continue;
        if (input->twist != NEGATIVE_STRIDES || negative_strides) run_one(input, at % 2, function);
    }
}
