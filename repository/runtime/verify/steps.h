#pragma once

int recognize_trial_next(void);
