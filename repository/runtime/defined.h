#pragma once

/* Whether a name is a macro in this build: it then expands to other text. */
#define RECOGNIZE_DEFINED(name) (!!__builtin_strcmp("(" #name ")", RECOGNIZE_VALUE_OF((name))))
#define RECOGNIZE_VALUE_OF(code) RECOGNIZE_AS_STRING(code)
#define RECOGNIZE_AS_STRING(code) #code
