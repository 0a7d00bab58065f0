/* What every application starts with: its command line, and the clock. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include "timer.h"

static void read_arguments(int argc, char **argv, int *steps, int *size, int largest) {
    if (argc != 3 || (*steps = atoi(argv[1])) < 1 || (*size = atoi(argv[2])) < 1 || *size > largest) {
        fprintf(stderr, "usage: app STEPS SIZE, with SIZE from 1 to %d\n", largest);
        exit(1);
    }
}
