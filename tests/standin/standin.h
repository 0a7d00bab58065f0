/* A stand-in for the parts of CUDA, cuBLAS, cuSOLVER and cuSPARSE that generated code uses.
 *
 * A device address points into pages that the host cannot read outside a launch; the data
 * starts out as NaN. A call that the manuals forbid is rejected, printed and counted.
 *
 *   STANDIN_FAIL=N      the Nth call fails; a failed copy first spoils part of its destination
 *   STANDIN_MEMORY=N    the device holds N bytes
 *   STANDIN_REVERSE=1   a kernel's threads and blocks run backwards, which exposes other races
 *   STANDIN_REPORT=F    at exit, write the counters to the file F, a name and a number a line
 */
#ifndef STANDIN_H
#define STANDIN_H

#include <stddef.h>

/* Adds to a counter of the report. `name` must be a literal. */
void standin_count(const char *name, long amount);

/* Counts a call; true if it is the one that must fail. */
int standin_fails(const char *function);

/* Records a misuse unless `condition` holds, and returns the condition. */
int standin_requires(int condition, const char *function, const char *what);
#define REQUIRE(condition) standin_requires((condition) != 0, __func__, #condition)

/* The data behind a range of device addresses, or NULL if it is not within one allocation. */
void *standin_data(const void *device, size_t bytes);

/* Lets kernels use device addresses, or stops them. */
void standin_expose(int exposed);

#endif
