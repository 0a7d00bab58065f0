/* A short program should never open a device. */
#pragma once
#include "settings.c"
#include "device/backend.c"

/* Work runs on the CPU until the gains that it has missed, and those expected of this call's `repeats`,
 * come to the device's start-up time. `gain` is a share of that time. The caller has the device lock. */
static int recognize_worth_opening(recognize_backend *device, double gain, double repeats)
{
#ifdef RECOGNIZE_NO_START_UP
    gain = 1;
#endif
    if (device->name || recognize_customized || device->forgone + gain * repeats >= 1) return 1;
    device->forgone += gain;
    return 0;
}
