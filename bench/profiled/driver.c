/* Runs a kernel over and over, and prints its least CPU time and the peak memory of the process.
 * Its arguments are a label, the size, and the least number of runs and of milliseconds. */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

void run(long n, double *a, double *b, double *c, const int *to);

static double nanoseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return now.tv_sec * 1e9 + now.tv_nsec;
}

/* Not getrusage, which counts the parent's memory at the fork too. */
static long peak_kilobytes(void)
{
    FILE *status = fopen("/proc/self/status", "r");
    char line[256];
    long peak = 0;
    while (status && fgets(line, sizeof line, status)) sscanf(line, "VmHWM: %ld", &peak);
    return peak;
}

int main(int count, char **words)
{
    if (count != 5) return 2;
    long n = atol(words[2]), size = n * n, runs = atol(words[3]);
    double *data = malloc(3 * size * sizeof *data), least = 1e300;
    int *to = malloc(size * sizeof *to);
    for (long i = 0; i < 3 * size; i++) data[i] = drand48();
    for (long i = 0; i < size; i++) to[i] = lrand48() % size;

    for (double end = nanoseconds() + 1e6 * atof(words[4]); runs-- > 0 || nanoseconds() < end;) {
        double start = nanoseconds();
        run(n, data, data + size, data + 2 * size, to);
        double time = nanoseconds() - start;
        if (time < least) least = time;
    }
    printf("measured %s %.0f %ld\n", words[1], least, peak_kilobytes());
    return 0;
}
