/* Runs a job with CUDA.
 * Library symbols: cudaLaunchKernel */
#pragma once
#include "cuda_launch.h"
#include "device/begin.c"
#include "device/cost.c"
#include "device/cuda.c"
#include "device/launch.c"

static int recognize_cuda_launch(struct recognize_job *job, int (*launch)(const unsigned *, void **))
{
    void **values = (void **)malloc((size_t)(job->count + 1) * sizeof *values);
    unsigned grid[6];
    int i, ok;
    if (!values) return recognize_failed(&recognize_cuda, "no host memory", 0);
    for (i = 0; i < job->count; i++) {
        recognize_argument *each = &job->arguments[i];
        if (each->buffer)
            each->value.pointer = RECOGNIZE_AT((long)(size_t)each->buffer->memory + each->bias * each->size);
        values[i] = &each->value;
    }
    for (i = 0; i < 3; i++) {
        grid[i] = (unsigned)job->groups[i];
        grid[i + 3] = (unsigned)job->threads[i];
    }
    ok = recognize_cuda_ok((cudaError_t)(*launch)(grid, values));
    free(values);
    return ok;
}

RECOGNIZE_API long recognize_cuda_run(struct recognize_job *job, int (*launch)(const unsigned *, void **))
{
    const recognize_costs costs = {RECOGNIZE_THRESHOLD(start_up), RECOGNIZE_THRESHOLD(launch),
        RECOGNIZE_THRESHOLD(round_trip), RECOGNIZE_THRESHOLD(kernel_per_byte), RECOGNIZE_THRESHOLD(threads)};
    int ok = recognize_job_pays(job, &recognize_cuda, costs);
    if (ok) {
        recognize_choose_groups(job, 256, 32);
        recognize_lock_devices();
        ok = recognize_cuda_open()
            && recognize_finish(
                job, recognize_prepare(job, &recognize_cuda) && recognize_cuda_launch(job, launch));
        recognize_unlock_devices();
    }
    return recognize_end_job(job, ok ? "cudaLaunchKernel" : NULL);
}
