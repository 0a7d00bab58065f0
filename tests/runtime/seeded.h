/* Repeatable random choices. Each thread has a sequence of its own. */
#ifndef SEEDED_H
#define SEEDED_H

static _Thread_local unsigned long state = 1;

static inline long below(long bound) {
    state = state * 6364136223846793005UL + 1442695040888963407UL;
    return (long)(state >> 33) % bound;
}

static inline int one_in(long odds) { return below(odds) == 0; }

#define ONE_OF(type, ...) \
    ((type[]){__VA_ARGS__})[below(sizeof((type[]){__VA_ARGS__}) / sizeof(type))]

#endif
