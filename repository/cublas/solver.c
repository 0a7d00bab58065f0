/* cuSOLVER's handle, if that library is installed. Like cuBLAS's, it is used only under the device lock.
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
static cusolverDnHandle_t recognize_solver;

static int recognize_cusolver_ok(cusolverStatus_t status)
{
    return status == CUSOLVER_STATUS_SUCCESS || recognize_failed(&recognize_cuda, "cuSOLVER failed", 1);
}

/* A failure disables the device, so whatever it leaves in the handle is never used. */
static int recognize_solver_open(void)
{
    return recognize_solver || recognize_cusolver_ok(cusolverDnCreate(&recognize_solver));
}
#endif
