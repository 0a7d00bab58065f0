/* NDEBUG would not tell: what counts is whether it was defined when <assert.h> was last read. */
#pragma once

/* Whether assert is disabled in this build: its expansion then has the same length for any argument. */
#define RECOGNIZE_NO_ASSERT() (RECOGNIZE_EXPANDED(assert(1)) == RECOGNIZE_EXPANDED(assert(11)))
#define RECOGNIZE_EXPANDED(code) RECOGNIZE_QUOTED(code)
#define RECOGNIZE_QUOTED(code) sizeof #code
