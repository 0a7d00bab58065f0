/* Runs a cuBLAS routine as a job of a device data region, on the region's device copies. */
#pragma once
#include "device.c"
#include "hold.c"
#include "matrix.c"
#include "device/cost.c"
#include "device/launch.c"

/* Returns NULL, with nothing on the device, if the work is plainly not for a data region. */
static struct recognize_job *recognize_begin_held(
    const char *name, int rank, long m, long n, long k, void (*fallback)(void *const *))
{
    const double work = (double)m * (double)n * (double)k;
    struct recognize_job *job = NULL;
    if (m <= 0 || n <= 0 || k <= 0) recognize_come_home();
    else if (recognize_copies.mirrors
        || (recognize_copies.repeats > 0 && recognize_enough(work, RECOGNIZE_THRESHOLD(device_launch) / 8)))
        job = recognize_new_job(name, work, fallback);
    if (job) recognize_grid(job, rank, m, n, k, 1, 1, 1);
    return job;
}

/* Whether the output shares no element with an input. */
static int recognize_output_is_apart(const struct recognize_job *job, int output)
{
    recognize_piece parts[2];
    int i, apart = 1;
    for (i = 0; job->written && i < job->count; i++)
        apart &= i == output || !recognize_intersect(job->written->piece, job->arguments[i].read, parts);
    return apart;
}

/* Takes the device and gives it the operands, if that pays. `output` is that argument's position. */
static int recognize_enter_held(struct recognize_job *job, int output)
{
    recognize_costs costs = {RECOGNIZE_THRESHOLD(device_start_up), RECOGNIZE_THRESHOLD(device_launch),
        RECOGNIZE_THRESHOLD(device), RECOGNIZE_THRESHOLD(device_per_byte), 0};
    int i;
    if (job->invalid || !recognize_output_is_apart(job, output)) return 0;
    if (!job->written) costs.launch += costs.round_trip; /* the host waits for its value */
    for (i = 0; i < job->count; i++)
        job->work += RECOGNIZE_THRESHOLD(host_per_byte) * recognize_piece_bytes(job->arguments[i].read);
    if (!recognize_job_pays(job, &recognize_cuda, costs)) return 0;
    recognize_lock_devices();
    if (recognize_device_open() && (recognize_prepare(job, &recognize_cuda) || recognize_finish(job, 0)))
        return 1;
    recognize_unlock_devices();
    return 0;
}

static void *recognize_held_address(const struct recognize_job *job, int position)
{
    const recognize_argument *array = &job->arguments[position];
    return (char *)array->buffer->memory + array->bias * array->size;
}

static int recognize_leave_held(struct recognize_job *job, cublasStatus_t status)
{
    int ok = recognize_finish(job, recognize_cublas_ok(status));
    recognize_unlock_devices();
    return ok;
}

/* `routine` names the one that did the work. If it is NULL, the ordinary wrapper will, and logs that. */
static int recognize_end_held(struct recognize_job *job, const char *routine)
{
    if (!routine) job->name = NULL;
    (void)recognize_end_job(job, routine);
    return routine != NULL;
}
