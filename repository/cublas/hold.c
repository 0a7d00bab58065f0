/* A target has device data regions if it has a unit of this name. */
#pragma once
#include "device/hold.c"
