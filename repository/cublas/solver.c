/* cuSOLVER's handle and workspace, which live and are locked as the device's are.
 * Library symbols: cusolverDnCreate */
#pragma once
#include "device.c"
#ifdef __has_include
#if __has_include(<cusolverDn.h>)
#include <cusolverDn.h>
#define RECOGNIZE_HAS_CUSOLVER
#endif
#endif

#ifdef RECOGNIZE_HAS_CUSOLVER
static struct {
    cusolverDnHandle_t handle;
    void *workspace;
    size_t capacity;
} recognize_solver;

static int recognize_cusolver_ok(cusolverStatus_t status)
{
    return status == CUSOLVER_STATUS_SUCCESS || recognize_failed(&recognize_cuda, "cuSOLVER failed", 1);
}

/* Makes the workspace hold at least `bytes`. Its contents are lost. */
static int recognize_grow_workspace(size_t bytes)
{
    void *memory = recognize_solver.workspace;
    if (bytes <= recognize_solver.capacity) return 1;
    recognize_solver.workspace = NULL;
    recognize_solver.capacity = 0;
    if ((memory && !recognize_cuda_release(memory)) || !recognize_cuda_allocate(&memory, bytes)) return 0;
    recognize_solver.workspace = memory;
    recognize_solver.capacity = bytes;
    return 1;
}

static int recognize_solver_open(void)
{
    cusolverDnHandle_t handle;
    if (recognize_solver.handle) return 1;
    if (!recognize_cusolver_ok(cusolverDnCreate(&handle))) return 0;
    recognize_solver.handle = handle;
    return 1;
}
#endif
