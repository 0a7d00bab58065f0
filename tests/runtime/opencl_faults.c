/* Comes between a program and the OpenCL loader, to make a good device look like a worse one.
 *
 *   FAULT_AT=N       the Nth call that can fail does
 *   FAULT_LACKS=...  "double" for precision, "unified" for host memory, "room" for large buffers,
 *                    "rectangles" for copies of several rows
 *
 * At exit it prints the number of those calls, of builds, and of objects that were not released. */
#define _GNU_SOURCE
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static long calls, builds, live;

#define REAL(name) ((__typeof__(&name))dlsym(RTLD_NEXT, #name))

static int fails(void) {
    const char *at = getenv("FAULT_AT");
    return ++calls == (at ? atol(at) : 0);
}

static int lacks(const char *what) {
    const char *lacking = getenv("FAULT_LACKS");
    return lacking && strstr(lacking, what);
}

__attribute__((destructor(101))) static void report(void) {
    printf("calls %ld builds %ld live %ld\n", calls, builds, live);
}

cl_int clGetDeviceInfo(cl_device_id id, cl_device_info what, size_t size, void *value, size_t *got) {
    cl_int status = REAL(clGetDeviceInfo)(id, what, size, value, got);
    if ((what == CL_DEVICE_DOUBLE_FP_CONFIG && lacks("double"))
        || (what == CL_DEVICE_HOST_UNIFIED_MEMORY && lacks("unified")))
        memset(value, 0, size);
    if (what == CL_DEVICE_MAX_MEM_ALLOC_SIZE && lacks("room")) *(cl_ulong *)value = 1000;
    return status;
}

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void *host, cl_int *status) {
    *status = CL_MEM_OBJECT_ALLOCATION_FAILURE;
    if (fails()) return NULL;
    live++;
    return REAL(clCreateBuffer)(context, flags, size, host, status);
}

cl_int clReleaseMemObject(cl_mem memory) {
    live--;
    return REAL(clReleaseMemObject)(memory);
}

cl_int clReleaseEvent(cl_event event) {
    live--;
    return REAL(clReleaseEvent)(event);
}

cl_int clBuildProgram(cl_program program, cl_uint count, const cl_device_id *ids, const char *options,
                      void (*notify)(cl_program, void *), void *data) {
    builds++;
    return fails() ? CL_BUILD_PROGRAM_FAILURE : REAL(clBuildProgram)(program, count, ids, options, notify, data);
}

cl_int clWaitForEvents(cl_uint count, const cl_event *events) {
    return fails() ? CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST : REAL(clWaitForEvents)(count, events);
}

/* Each command ends with its events, and makes one. */
#define EVENTS cl_uint count, const cl_event *after, cl_event *event
#define COMMAND(name, ...) \
    (fails() ? CL_OUT_OF_RESOURCES : (live++, REAL(name)(queue, __VA_ARGS__, count, after, event)))

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint rank,
                              const size_t *offset, const size_t *global, const size_t *local, EVENTS) {
    return COMMAND(clEnqueueNDRangeKernel, kernel, rank, offset, global, local);
}

cl_int clEnqueueFillBuffer(cl_command_queue queue, cl_mem memory, const void *pattern, size_t width,
                           size_t offset, size_t size, EVENTS) {
    return COMMAND(clEnqueueFillBuffer, memory, pattern, width, offset, size);
}

cl_int clEnqueueCopyBuffer(cl_command_queue queue, cl_mem from, cl_mem to, size_t from_offset, size_t to_offset,
                           size_t size, EVENTS) {
    return COMMAND(clEnqueueCopyBuffer, from, to, from_offset, to_offset, size);
}

cl_int clEnqueueUnmapMemObject(cl_command_queue queue, cl_mem memory, void *mapped, EVENTS) {
    return COMMAND(clEnqueueUnmapMemObject, memory, mapped);
}

#define COPY(name, Host) \
    cl_int name(cl_command_queue queue, cl_mem memory, cl_bool blocks, size_t offset, size_t size, \
                Host *host, EVENTS) { \
        return COMMAND(name, memory, blocks, offset, size, host); \
    } \
    cl_int name##Rect(cl_command_queue queue, cl_mem memory, cl_bool blocks, const size_t *corner, \
                      const size_t *host_corner, const size_t *region, size_t row, size_t slice, \
                      size_t host_row, size_t host_slice, Host *host, EVENTS) { \
        size_t size; /* as on NVIDIA's driver, a row must fit the pitch, and the last row's gap the buffer */ \
        clGetMemObjectInfo(memory, CL_MEM_SIZE, sizeof size, &size, NULL); \
        if (corner[0] + region[0] > row || (corner[1] + region[1]) * row > size) abort(); \
        if (lacks("rectangles")) return CL_INVALID_VALUE; \
        return COMMAND(name##Rect, memory, blocks, corner, host_corner, region, row, slice, host_row, \
                       host_slice, host); \
    }
COPY(clEnqueueReadBuffer, void)
COPY(clEnqueueWriteBuffer, const void)

void *clEnqueueMapBuffer(cl_command_queue queue, cl_mem memory, cl_bool blocks, cl_map_flags flags,
                         size_t offset, size_t size, EVENTS, cl_int *status) {
    *status = CL_MAP_FAILURE;
    if (fails()) return NULL;
    live++;
    return REAL(clEnqueueMapBuffer)(queue, memory, blocks, flags, offset, size, count, after, event, status);
}
