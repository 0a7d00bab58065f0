#pragma once
#include "unit.h"

/* Sets the number of shares into which to cut a loop, given its trips, its operations, and the bytes
 * that each share copies. This is false if the copies would cost more than the shares gain. */
RECOGNIZE_API int recognize_thread_shares(long *, long, double, double);
RECOGNIZE_API int recognize_device_shares(long *, long, double, double);
/* One share at a time may add to the bins that have no copies. Each returns whether the lock is held. */
RECOGNIZE_API int recognize_lock_bins(void);
RECOGNIZE_API int recognize_unlock_bins(void);
