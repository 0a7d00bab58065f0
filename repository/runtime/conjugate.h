#pragma once

#define RECOGNIZE_AS_IS 0
#define RECOGNIZE_CONJUGATE 1
