/* What `verify` does to a device data region, if the program has any. */
#pragma once
#include "verify/clock.c"

#ifdef RECOGNIZE_HOLDS
static int recognize_is_held(void)
{
    return recognize_copies.repeats > 0;
}

/* Ends the data region as the program would, and starts it again with nothing on the device. */
static void recognize_restart_hold(void)
{
    const recognize_region region = recognize_pause_unless(1);
    recognize_end_region(NULL);
    recognize_resume_region(region);
}

/* Makes the host current but keeps the device's copies. Returns the call's share of that time. */
static long long recognize_fetch_held(void)
{
    long long start = recognize_now(), done;
    if (!recognize_is_held() || !recognize_copies.mirrors) return 0;
    recognize_lock_devices();
    (void)(*recognize_copies.device->wait)();
    done = recognize_now();
    (void)recognize_sync_to_host();
    recognize_unlock_devices();
    return done - start + (long long)((double)(recognize_now() - done) / recognize_copies.repeats);
}
#else
#define recognize_is_held() 0
#define recognize_restart_hold() (void)0
#define recognize_fetch_held() 0
#endif
