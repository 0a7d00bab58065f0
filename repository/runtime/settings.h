#pragma once

/* Whether RECOGNIZE_MIN_WORK replaces the thresholds. */
extern int recognize_customized;
