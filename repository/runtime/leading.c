#pragma once

/* The leading dimension of a usable matrix, which is column-major if its row stride is 1. */
#define RECOGNIZE_LD(v) ((int)((v).row == 1 ? (v).col : (v).row))
