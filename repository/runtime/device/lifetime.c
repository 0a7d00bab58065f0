/* The device lock, and when no device may be used: after exit, after a fork, or in another rounding mode. */
#pragma once
#include "fp_modes.c"
#include <errno.h>
#include <pthread.h>
#include <stdlib.h>

/* Guards every back end. */
static pthread_mutex_t recognize_device_lock = PTHREAD_MUTEX_INITIALIZER;
static int recognize_devices_opened, recognize_devices_closed, recognize_callers_errno;
static int recognize_callers_cancel_state;
/* The same as recognize_devices_opened, for all files of the program together. */
extern int recognize_any_device_opened;
__attribute__((__weak__)) int recognize_any_device_opened;

/* Drivers set errno even when they succeed. A thread that is cancelled in one would keep the lock. */
static void recognize_lock_devices(void)
{
    pthread_mutex_lock(&recognize_device_lock);
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &recognize_callers_cancel_state);
    recognize_callers_errno = errno;
}

static void recognize_unlock_devices(void)
{
    int state = recognize_callers_cancel_state;
    errno = recognize_callers_errno;
    pthread_mutex_unlock(&recognize_device_lock);
    pthread_setcancelstate(state, &state);
}

/* Drivers shut down in an unknown order after main, and free what is left. Work that exit handlers
 * and destructors still do runs on the CPU. */
static void recognize_close_devices(void)
{
    recognize_lock_devices();
    recognize_devices_closed = 1;
    recognize_unlock_devices();
}

static void recognize_main_ended(void *unused)
{
    (void)unused;
    recognize_close_devices();
}

/* A child has none of its parent's other threads: neither the driver's, nor one that had the lock. */
static void recognize_forked(void)
{
    if (pthread_mutex_trylock(&recognize_device_lock) != 0 || recognize_any_device_opened)
        recognize_devices_closed = 1;
    pthread_mutex_init(&recognize_device_lock, NULL);
}

/* glibc runs the main thread's own destructors before any exit handler. */
extern int recognize_at_thread_exit(void (*)(void *), void *, void *) __asm__("__cxa_thread_atexit_impl")
    __attribute__((__weak__));

__attribute__((__constructor__)) static void recognize_watch_process(void)
{
    pthread_atfork(NULL, NULL, recognize_forked);
    if (recognize_at_thread_exit)
        recognize_at_thread_exit(recognize_main_ended, NULL, &recognize_devices_closed);
}

/* A device always rounds to nearest, and traps nothing. */
static int recognize_devices_usable(void)
{
    return !recognize_devices_closed && RECOGNIZE_FP_DEFAULT(RECOGNIZE_FP_MODES());
}

/* Called once a driver has started, so that this handler runs before the driver's own. */
static void recognize_close_devices_at_exit(void)
{
    if (!recognize_devices_opened) atexit(recognize_close_devices);
    recognize_devices_opened = 1;
}
