#pragma once

/* Whether two texts in parentheses expand to the same tokens in this build. */
#define RECOGNIZE_SAME_TEXT(a, b) (!__builtin_strcmp(RECOGNIZE_TEXT(a), RECOGNIZE_TEXT(b)))
#define RECOGNIZE_TEXT(code) #code
