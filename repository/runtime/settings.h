#pragma once

/* Whether the environment sets RECOGNIZE_MIN_WORK or RECOGNIZE_LOG. */
extern int recognize_customized;
