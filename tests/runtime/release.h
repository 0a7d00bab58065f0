
/* Follows the support code, which keeps buffers and handles until the process ends. With
 * RELEASE_KEPT set, this gives them back, so that whatever is left on the device has leaked. */
#if defined RECOGNIZE_EVENTS || defined CUDART_VERSION
__attribute__((__destructor__)) static void release_kept(void)
{
    if (!getenv("RELEASE_KEPT")) return;
#ifdef RECOGNIZE_EVENTS
    recognize_opencl.warned = 1;
    (void)recognize_opencl_wait();
    recognize_free_spare(&recognize_opencl);
    recognize_free_staging(&recognize_opencl);
#endif
#ifdef CUDART_VERSION
    recognize_cuda.warned = 1;
    (void)recognize_free_buffers(&recognize_cuda, &recognize_cuda.idle);
    (void)recognize_free_buffers(&recognize_cuda, &recognize_cuda.resident);
    recognize_free_staging(&recognize_cuda);
#endif
#ifdef CUBLAS_V2_H_
    if (recognize_device.handle) (void)cublasDestroy(recognize_device.handle);
#endif
#ifdef RECOGNIZE_HAS_CUSOLVER
    if (recognize_solver) (void)cusolverDnDestroy(recognize_solver);
#endif
#ifdef CUSPARSE_VERSION
    if (recognize_sparse_handle) (void)cusparseDestroy(recognize_sparse_handle);
#endif
}
#endif
