#pragma once

/* The leading dimension of a matrix that BLAS accepts. It is column-major if its row stride is 1. */
#define RECOGNIZE_LD(v) ((int)((v).row == 1 ? (v).col : (v).row))
