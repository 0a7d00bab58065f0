/* A target has device data regions if it has a unit of this name. */
#pragma once
#include "device/bytes.c"
#include "device/hold.c"
#include "device/host_access.c"
