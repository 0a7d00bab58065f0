/* Which OpenCL device to use.
 * Library symbols: clGetDeviceIDs clGetDeviceInfo clGetPlatformIDs */
#pragma once
#include <stdlib.h>
#include <string.h>
#ifndef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 120
#endif
#ifndef CL_USE_DEPRECATED_OPENCL_1_2_APIS
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#endif
#include <CL/cl.h>

typedef struct {
    cl_device_id id;
    cl_device_type type;
    cl_device_fp_config float_config, double_config;
    cl_bool available, compiles, unified;
    cl_uint units, clock;
    cl_ulong memory, largest;
    size_t group[16];
    char name[256];
} recognize_traits;

#define RECOGNIZE_ASK(what, member) \
    (clGetDeviceInfo(id, what, sizeof traits->member, &traits->member, NULL) == CL_SUCCESS)

/* Returns whether the device is usable. */
static int recognize_query_device(cl_device_id id, recognize_traits *traits)
{
    traits->id = id;
    if (!RECOGNIZE_ASK(CL_DEVICE_DOUBLE_FP_CONFIG, double_config)) traits->double_config = 0;
    if (!RECOGNIZE_ASK(CL_DEVICE_HOST_UNIFIED_MEMORY, unified)) traits->unified = 0;
    return RECOGNIZE_ASK(CL_DEVICE_TYPE, type) && RECOGNIZE_ASK(CL_DEVICE_NAME, name)
        && RECOGNIZE_ASK(CL_DEVICE_SINGLE_FP_CONFIG, float_config)
        && RECOGNIZE_ASK(CL_DEVICE_MAX_COMPUTE_UNITS, units)
        && RECOGNIZE_ASK(CL_DEVICE_MAX_CLOCK_FREQUENCY, clock)
        && RECOGNIZE_ASK(CL_DEVICE_GLOBAL_MEM_SIZE, memory)
        && RECOGNIZE_ASK(CL_DEVICE_MAX_MEM_ALLOC_SIZE, largest)
        && RECOGNIZE_ASK(CL_DEVICE_MAX_WORK_ITEM_SIZES, group) && RECOGNIZE_ASK(CL_DEVICE_AVAILABLE, available)
        && traits->available && RECOGNIZE_ASK(CL_DEVICE_COMPILER_AVAILABLE, compiles) && traits->compiles;
}

/* Prefers any other device to a CPU; then double precision, then dedicated memory, then speed. */
static double recognize_device_score(const recognize_traits *traits)
{
    int rank = (traits->type & CL_DEVICE_TYPE_CPU ? 0 : 4) + (traits->double_config ? 2 : 0) + !traits->unified;
    return rank * 1e12 + (double)traits->units * traits->clock;
}

/* `request` is "gpu", "cpu", a position among all devices, or part of a name. */
static int recognize_is_requested(const recognize_traits *traits, long position, const char *request)
{
    char *end;
    long number;
    if (!request || !*request) return 1;
    if (strcmp(request, "gpu") == 0) return (traits->type & CL_DEVICE_TYPE_GPU) != 0;
    if (strcmp(request, "cpu") == 0) return (traits->type & CL_DEVICE_TYPE_CPU) != 0;
    number = strtol(request, &end, 10);
    return *end ? strstr(traits->name, request) != NULL : number == position;
}

static int recognize_choose_device(const char *request, recognize_traits *best)
{
    cl_platform_id platforms[16];
    cl_device_id devices[64];
    cl_uint platform_count, device_count, p, d;
    recognize_traits each;
    long position = 0;
    int found = 0;
    if (clGetPlatformIDs(16, platforms, &platform_count) != CL_SUCCESS) return 0;
    for (p = 0; p < platform_count && p < 16; p++) {
        if (clGetDeviceIDs(platforms[p], CL_DEVICE_TYPE_ALL, 64, devices, &device_count) != CL_SUCCESS)
            continue;
        for (d = 0; d < device_count && d < 64; d++, position++)
            if (recognize_query_device(devices[d], &each) && recognize_is_requested(&each, position, request)
                && (!found || recognize_device_score(&each) > recognize_device_score(best))) {
                *best = each;
                found = 1;
            }
    }
    return found;
}
