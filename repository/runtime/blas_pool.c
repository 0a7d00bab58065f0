/* The threads of OpenBLAS's pthread build. They start as it is loaded, and spin for a tenth of a
 * second after that and after each call. With any other BLAS, nothing here has an effect. */
#pragma once
#include <pthread.h>

extern int recognize_blas_threading(void) __asm__("openblas_get_parallel") __attribute__((__weak__));
extern int recognize_start_blas(void) __asm__("blas_thread_init") __attribute__((__weak__));
extern int recognize_stop_blas(void) __asm__("blas_thread_shutdown_") __attribute__((__weak__));
extern int recognize_blas_is_started __asm__("blas_server_avail") __attribute__((__weak__));
/* openblas_set_num_threads would start the threads as well as set this. */
extern int recognize_blas_threads __asm__("blas_cpu_number") __attribute__((__weak__));

/* Whether we have stopped the threads and not started them since. All files of a program share it. */
extern int recognize_pool_was_stopped;
__attribute__((__weak__)) int recognize_pool_was_stopped;

static int recognize_has_pool(void)
{
    return recognize_blas_threading && recognize_start_blas && recognize_stop_blas && &recognize_blas_is_started
        && &recognize_blas_threads && recognize_blas_threading() == 1;
}

/* OpenBLAS starts them again when a call needs them. A shared library may be loaded while they work. */
#if defined __PIE__ || !defined __PIC__
__attribute__((__constructor__(101))) static void recognize_stop_pool(void)
{
    if (!recognize_has_pool() || !recognize_blas_is_started) return;
    recognize_stop_blas();
    recognize_pool_was_stopped = 1;
}
#endif

/* Whether a BLAS call of the program's own has started the threads. */
static int recognize_program_uses_pool(void)
{
    return recognize_pool_was_stopped && recognize_blas_is_started && recognize_blas_threads > 1;
}
