/* OpenCL as a back end: one context and one queue, from the first call that needs them until exit.
 * Library symbols: clCreateBuffer clCreateCommandQueue clCreateContext clEnqueueCopyBuffer
 * clEnqueueFillBuffer clEnqueueMapBuffer clEnqueueReadBuffer clEnqueueReadBufferRect clEnqueueUnmapMemObject
 * clEnqueueWriteBuffer clEnqueueWriteBufferRect clFinish clGetMemObjectInfo clReleaseEvent
 * clReleaseMemObject clWaitForEvents */
#pragma once
#include "device/backend.c"
#include "opencl_choice.c"

#define RECOGNIZE_EVENTS 64

typedef struct recognize_program {
    struct recognize_program *next;
    const char *const *source;
    cl_kernel kernel; /* NULL if it does not build */
    size_t most_threads;
} recognize_program;

static recognize_backend recognize_opencl;
static struct {
    recognize_traits traits;
    cl_context context;
    cl_command_queue queue;
    cl_event events[RECOGNIZE_EVENTS], event; /* of unfinished commands; of the newest */
    cl_uint pending;
    cl_ulong allocated;
    recognize_program *programs;
    int lost; /* whether a command has failed after it was queued */
} recognize_cl;

static int recognize_opencl_ok(cl_int status)
{
    char reason[32];
    if (status == CL_SUCCESS) return 1;
    if (status == CL_MEM_OBJECT_ALLOCATION_FAILURE || status == CL_OUT_OF_HOST_MEMORY)
        return recognize_failed(&recognize_opencl, "out of memory", 0);
    sprintf(reason, "error %d", (int)status);
    return recognize_failed(&recognize_opencl, reason, 1);
}

/* Only a command's event tells whether it has run. It may be any thread's, so a failure is remembered. */
static int recognize_opencl_wait(void)
{
    cl_int status;
    if (recognize_cl.pending == 0) return !recognize_cl.lost;
    status = clFinish(recognize_cl.queue);
    if (!recognize_opencl_ok(clWaitForEvents(recognize_cl.pending, recognize_cl.events))
        || !recognize_opencl_ok(status))
        recognize_cl.lost = recognize_opencl.disabled = 1;
    while (recognize_cl.pending)
        (void)recognize_opencl_ok(clReleaseEvent(recognize_cl.events[--recognize_cl.pending]));
    return !recognize_cl.lost;
}

/* Checks the status of an enqueue call that was given `&recognize_cl.event`, and keeps that event. */
static int recognize_queued(cl_int status)
{
    if (!recognize_opencl_ok(status)) return 0;
    recognize_cl.events[recognize_cl.pending++] = recognize_cl.event;
    return recognize_cl.pending < RECOGNIZE_EVENTS || recognize_opencl_wait();
}

/* Drivers allocate lazily, and some swap rather than refuse, so the total is counted here. */
static int recognize_opencl_allocate(void **memory, size_t bytes)
{
    cl_int status = CL_MEM_OBJECT_ALLOCATION_FAILURE;
    if (bytes <= recognize_cl.traits.largest && recognize_cl.allocated + bytes <= recognize_cl.traits.memory)
        *memory = clCreateBuffer(recognize_cl.context, CL_MEM_READ_WRITE, bytes, NULL, &status);
    if (status == CL_SUCCESS) recognize_cl.allocated += bytes;
    return recognize_opencl_ok(status);
}

static int recognize_opencl_release(void *memory)
{
    size_t bytes = 0;
    int ok = recognize_opencl_ok(clGetMemObjectInfo((cl_mem)memory, CL_MEM_SIZE, sizeof bytes, &bytes, NULL));
    recognize_cl.allocated -= bytes;
    return recognize_opencl_ok(clReleaseMemObject((cl_mem)memory)) && ok;
}

static int recognize_opencl_fill(void *memory, size_t offset, int byte, size_t bytes)
{
    const unsigned char pattern = (unsigned char)byte;
    return recognize_queued(clEnqueueFillBuffer(
        recognize_cl.queue, (cl_mem)memory, &pattern, 1, offset, bytes, 0, NULL, &recognize_cl.event));
}

static int recognize_opencl_move(void *to, size_t to_offset, void *from, size_t from_offset, size_t bytes)
{
    return recognize_queued(clEnqueueCopyBuffer(recognize_cl.queue, (cl_mem)from, (cl_mem)to, from_offset,
        to_offset, bytes, 0, NULL, &recognize_cl.event));
}

static int recognize_opencl_copy(
    int to_device, void *memory, size_t offset, char *host, size_t width, size_t rows, size_t pitch)
{
    cl_command_queue queue = recognize_cl.queue;
    cl_event *event = &recognize_cl.event;
    cl_mem buffer = (cl_mem)memory;
    size_t corner[3] = {0, 0, 0}, zero[3] = {0, 0, 0}, region[3] = {1, 1, 1};
    size_t row = 0;
    /* NVIDIA's driver wants each row within one pitch, and the gap after the last in the buffer. */
    if (rows > 1 && offset % pitch + width <= pitch) {
        cl_int status;
        corner[0] = offset % pitch;
        corner[1] = offset / pitch;
        region[0] = width;
        region[1] = rows - 1;
        status = to_device ? clEnqueueWriteBufferRect(queue, buffer, CL_FALSE, corner, zero, region, pitch, 0,
                                 pitch, 0, host, 0, NULL, event)
                           : clEnqueueReadBufferRect(queue, buffer, CL_FALSE, corner, zero, region, pitch, 0,
                                 pitch, 0, host, 0, NULL, event);
        if (status != CL_INVALID_VALUE && !recognize_queued(status)) return 0;
        if (status == CL_SUCCESS) row = rows - 1;
    } else if (rows > 1) {
        size_t left = pitch - offset % pitch;
        return recognize_opencl_copy(to_device, memory, offset, host, left, rows, pitch)
            && recognize_opencl_copy(to_device, memory, offset + left, host + left, width - left, rows, pitch);
    }
    for (; row < rows; row++) {
        size_t at = row * pitch;
        if (!recognize_queued(to_device ? clEnqueueWriteBuffer(queue, buffer, CL_FALSE, offset + at, width,
                                              host + at, 0, NULL, event)
                                        : clEnqueueReadBuffer(queue, buffer, CL_FALSE, offset + at, width,
                                              host + at, 0, NULL, event)))
            return 0;
    }
    return 1;
}

/* If the wait within recognize_queued fails, so will the caller's, which then unmaps. */
static char *recognize_opencl_map(void *memory, size_t offset, size_t bytes)
{
    cl_int status;
    void *mapped = clEnqueueMapBuffer(recognize_cl.queue, (cl_mem)memory, CL_FALSE, CL_MAP_READ, offset, bytes,
        0, NULL, &recognize_cl.event, &status);
    (void)recognize_queued(status);
    return status == CL_SUCCESS ? (char *)mapped : NULL;
}

static void recognize_opencl_unmap(void *memory, char *mapped)
{
    if (!recognize_queued(
            clEnqueueUnmapMemObject(recognize_cl.queue, (cl_mem)memory, mapped, 0, NULL, &recognize_cl.event)))
        recognize_opencl.disabled = 1;
}

static int recognize_opencl_open(void);

static int recognize_opencl_start(void)
{
    const char *request;
    cl_int status;
    recognize_opencl.name = "OpenCL";
    recognize_opencl.is_usable = recognize_opencl_open;
    request = getenv("RECOGNIZE_OPENCL_DEVICE");
    if (!recognize_choose_device(request, &recognize_cl.traits))
        return recognize_failed(&recognize_opencl,
            request && *request ? "no device matches RECOGNIZE_OPENCL_DEVICE" : "there is no device", 1);
    recognize_opencl.allocate = recognize_opencl_allocate;
    recognize_opencl.release = recognize_opencl_release;
    recognize_opencl.fill = recognize_opencl_fill;
    recognize_opencl.move = recognize_opencl_move;
    recognize_opencl.copy = recognize_opencl_copy;
    recognize_opencl.wait = recognize_opencl_wait;
    recognize_opencl.map = recognize_cl.traits.unified ? recognize_opencl_map : NULL;
    recognize_opencl.unmap = recognize_opencl_unmap;
    recognize_cl.context = clCreateContext(NULL, 1, &recognize_cl.traits.id, NULL, NULL, &status);
    if (status == CL_SUCCESS)
        recognize_cl.queue = clCreateCommandQueue(recognize_cl.context, recognize_cl.traits.id, 0, &status);
    recognize_opencl.disabled = !recognize_opencl_ok(status);
    return !recognize_opencl.disabled;
}

extern int recognize_thread_attributes(pthread_t, pthread_attr_t *) __asm__("pthread_getattr_np")
    __attribute__((__weak__));

/* The driver's compiler runs on the caller's stack. */
static int recognize_stack_is_small(void)
{
    static __thread size_t bytes;
    pthread_attr_t attributes;
    if (!bytes && recognize_thread_attributes && !recognize_thread_attributes(pthread_self(), &attributes)) {
        pthread_attr_getstacksize(&attributes, &bytes);
        pthread_attr_destroy(&attributes);
    }
    return bytes && bytes < 1 << 20;
}

static int recognize_opencl_open(void)
{
    if (!recognize_devices_usable() || recognize_stack_is_small()) return 0;
    if (!recognize_opencl.name) recognize_start_driver(recognize_opencl_start);
    return !recognize_opencl.disabled;
}
