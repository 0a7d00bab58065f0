/* Builds a kernel once, and runs a job with it.
 * Library symbols: clBuildProgram clCreateKernel clCreateProgramWithSource clEnqueueNDRangeKernel
 * clGetKernelWorkGroupInfo clGetProgramBuildInfo clReleaseProgram clSetKernelArg */
#pragma once
#include "unit.h"
#include "opencl_backend.c"
#include "device/begin.c"
#include "device/cost.c"
#include "device/launch.c"

/* OpenCL C, as a list of strings that ends in NULL. */
typedef const char *const *recognize_source;

static cl_uint recognize_count_strings(recognize_source strings)
{
    cl_uint count = 0;
    while (strings[count]) count++;
    return count;
}

static cl_program recognize_program_from(recognize_source prelude, recognize_source source, cl_int *status)
{
    cl_uint first = recognize_count_strings(prelude), rest = recognize_count_strings(source);
    const char **all = (const char **)malloc((first + rest) * sizeof *all);
    cl_program program;
    *status = CL_OUT_OF_HOST_MEMORY;
    if (!all) return NULL;
    memcpy(all, prelude, first * sizeof *all);
    memcpy(all + first, source, rest * sizeof *all);
    program = clCreateProgramWithSource(recognize_cl.context, first + rest, all, NULL, status);
    free(all);
    return program;
}

static void recognize_print_build_log(cl_program program)
{
    cl_device_id id = recognize_cl.traits.id;
    size_t bytes;
    char *text;
    if (clGetProgramBuildInfo(program, id, CL_PROGRAM_BUILD_LOG, 0, NULL, &bytes) != CL_SUCCESS) return;
    text = (char *)calloc(bytes + 1, 1);
    if (text && clGetProgramBuildInfo(program, id, CL_PROGRAM_BUILD_LOG, bytes, text, NULL) == CL_SUCCESS)
        fprintf(stderr, "%s\n", text);
    free(text);
}

/* Denormals are kept unless a build asks otherwise. One kernel's failure does not stop the others. */
static void recognize_build(recognize_program *built, recognize_source prelude)
{
    const recognize_traits *traits = &recognize_cl.traits;
    char options[96];
    cl_int status;
    cl_program program = recognize_program_from(prelude, built->source, &status);
    if (!recognize_opencl_ok(status)) return;
    sprintf(options, "-w%s%s", traits->type & CL_DEVICE_TYPE_CPU ? " -DRECOGNIZE_CPU" : "",
        traits->float_config & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT ? " -cl-fp32-correctly-rounded-divide-sqrt"
                                                                   : "");
    if (clBuildProgram(program, 1, &traits->id, options, NULL, NULL) == CL_SUCCESS) {
        built->kernel = clCreateKernel(program, "recognize_kernel", &status);
        if (recognize_opencl_ok(status))
            (void)recognize_opencl_ok(clGetKernelWorkGroupInfo(built->kernel, traits->id,
                CL_KERNEL_WORK_GROUP_SIZE, sizeof built->most_threads, &built->most_threads, NULL));
    } else {
        (void)recognize_failed(&recognize_opencl, "a kernel does not build", 0);
        if (recognize_logging) recognize_print_build_log(program);
    }
    (void)recognize_opencl_ok(clReleaseProgram(program));
}

static const recognize_program *recognize_built(
    recognize_source prelude, recognize_source source, int uses_double)
{
    recognize_program *program = recognize_cl.programs;
    while (program && program->source != source) program = program->next;
    if (!program && (program = (recognize_program *)calloc(1, sizeof *program)) != NULL) {
        program->source = source;
        program->next = recognize_cl.programs;
        recognize_cl.programs = program;
        if (!uses_double || recognize_cl.traits.double_config) recognize_build(program, prelude);
        else (void)recognize_failed(&recognize_opencl, "the device has no double precision", 0);
    }
    return program && program->most_threads && !recognize_opencl.disabled ? program : NULL;
}

/* A CPU does best with a few one-thread groups for each core, whose loops its compiler can vectorize. */
static int recognize_opencl_shape(struct recognize_job *job, const recognize_program *program)
{
    const recognize_traits *traits = &recognize_cl.traits;
    long size = 256;
    int d;
    if (traits->type & CL_DEVICE_TYPE_CPU && job->threads[0] == 0) {
        long most = (job->threads[1] == RECOGNIZE_UNEVEN ? 512L : 32L) * traits->units;
        size = 1;
        if (job->most_groups > most) job->most_groups = most;
    }
    while (size > 1 && ((size_t)size > program->most_threads || (size_t)size > traits->group[1])) size /= 2;
    recognize_choose_groups(job, size, size < 32 ? size : 32);
    for (d = 0; d < 3; d++)
        if ((size_t)job->threads[d] > traits->group[d]) return 0;
    return (size_t)(job->threads[0] * job->threads[1] * job->threads[2]) <= program->most_threads;
}

static int recognize_opencl_launch(const struct recognize_job *job, cl_kernel kernel)
{
    size_t all[3], group[3];
    cl_uint index = 0;
    int i, ok = 1;
    for (i = 0; ok && i < job->count; i++) {
        const recognize_argument *each = &job->arguments[i];
        cl_mem memory = each->buffer ? (cl_mem)each->buffer->memory : NULL;
        cl_long bias = each->bias;
        if (each->kind == recognize_is_value)
            ok = recognize_opencl_ok(clSetKernelArg(kernel, index++, (size_t)each->size, &each->value));
        else
            ok = recognize_opencl_ok(clSetKernelArg(kernel, index++, sizeof(cl_mem), &memory))
                && recognize_opencl_ok(clSetKernelArg(kernel, index++, sizeof bias, &bias));
    }
    for (i = 0; i < 3; i++) {
        group[i] = (size_t)job->threads[i];
        all[i] = (size_t)job->groups[i] * group[i];
    }
    return ok
        && recognize_queued(clEnqueueNDRangeKernel(
            recognize_cl.queue, kernel, 3, NULL, all, group, 0, NULL, &recognize_cl.event));
}

/* Until the device is open its kind is unknown, and it gets the better figure of each kind. */
static int recognize_opencl_pays(const struct recognize_job *job, cl_device_type type)
{
    recognize_costs costs = {RECOGNIZE_THRESHOLD(start_up), RECOGNIZE_THRESHOLD(launch),
        RECOGNIZE_THRESHOLD(round_trip), RECOGNIZE_THRESHOLD(kernel_per_byte), 0};
    if (type & CL_DEVICE_TYPE_CPU) costs.per_byte = RECOGNIZE_THRESHOLD(cpu_per_byte);
    else if (type) costs.threads = RECOGNIZE_THRESHOLD(threads);
    return recognize_job_pays(job, &recognize_opencl, costs);
}

static long recognize_opencl_job(
    struct recognize_job *job, recognize_source prelude, recognize_source source, int uses_double)
{
    static __thread cl_device_type type;
    int ok = recognize_opencl_pays(job, type);
    if (ok && !type) {
        recognize_lock_devices();
        if (recognize_opencl_open()) type = recognize_cl.traits.type;
        recognize_unlock_devices();
        ok = type && recognize_opencl_pays(job, type);
    }
    if (ok) {
        const recognize_program *program;
        recognize_lock_devices();
        ok = recognize_opencl_open();
        program = ok ? recognize_built(prelude, source, uses_double) : NULL;
        ok = program && recognize_opencl_shape(job, program)
            && recognize_finish(job,
                recognize_prepare(job, &recognize_opencl) && recognize_opencl_launch(job, program->kernel));
        recognize_unlock_devices();
    }
    return recognize_end_job(job, ok ? "clEnqueueNDRangeKernel" : NULL);
}
