/* Finds the files that ship with the program, wherever it was built or installed. */
#pragma once

#include "cases/base/error.h"

/* The path of share/opconform/NAME, beside the executable or one level above it. */
char *oc_data_path(const char *name, GError **error);
/* The same for lib/opconform/NAME. */
char *oc_library_path(const char *name, GError **error);
