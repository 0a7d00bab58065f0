/* The command line of harness.c and dense.c: COUNT [THREADS [NAME]]. */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

static long problems;
static const char *only;

/* How many problems each thread gives to the wrapper of this name. */
static long problems_for(const char *name) { return !only || !strcmp(only, name) ? problems : 0; }

/* Each thread gets its number, from 1, as a seed. */
static void check_in_threads(int argc, char **argv, void *(*check_all)(void *seed)) {
    pthread_t threads[16];
    long count = argc > 2 ? atol(argv[2]) : 1;
    problems = atol(argv[1]);
    only = argc > 3 ? argv[3] : NULL;
    for (long i = 0; i < count; i++) pthread_create(&threads[i], NULL, check_all, (void *)(i + 1));
    for (long i = 0; i < count; i++) pthread_join(threads[i], NULL);
}
