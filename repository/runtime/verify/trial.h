#pragma once

#ifndef RECOGNIZE_TRIAL_OVER
#define RECOGNIZE_TRIAL_OVER 0
#define RECOGNIZE_TRIAL_TRACE 1
#define RECOGNIZE_TRIAL_ORIGINAL 2
#define RECOGNIZE_TRIAL_REPLACEMENT 3
#define RECOGNIZE_TRIAL_UNTRIED 4
#if defined __OPTIMIZE__ && !defined __clang__
#define RECOGNIZE_ARRAYS_ABOVE(local) (&(local))
#else
#define RECOGNIZE_ARRAYS_ABOVE(local) __builtin_dwarf_cfa()
#endif
#endif
int recognize_trial_count(unsigned long);
int recognize_trial_begin(unsigned long, const void *, const void *);
int recognize_trial_next(void);
int recognize_trial_test(int, int, int);
int recognize_trial_passed(int);
int recognize_trial_launched(int);
void recognize_trial_name(const char *, ...);
void *recognize_trial_scratch(double);
