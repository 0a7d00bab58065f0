/* This target can keep data on its device. */
#pragma once
#include "device/hold.c"
