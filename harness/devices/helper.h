/* Runs the program in which drivers are called, so that this process never initialises one. */
#pragma once

#include "cases/base/error.h"

/* Gives the helper these arguments; `index` may be NULL. Sets `*output` to what it printed, or to
 * why it failed, which includes dying and hanging. Returns whether it succeeded. */
bool oc_device_helper_run(const char *verb, const char *type, const char *index, char **output);
