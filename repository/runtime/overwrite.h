#pragma once

#define RECOGNIZE_UPDATE 0    /* add beta times the old result */
#define RECOGNIZE_OVERWRITE 1 /* never read the old result */
