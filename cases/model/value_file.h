/* Files that hold the values of a tensor, for those that are too many for a line. */
#pragma once

#include "cases/base/error.h"
#include "cases/model/case.h"

/* The files repeat without end. One that cannot be read holds zeros. */
double oc_value_file_element(const char *path, int64_t index);
/* Fails where a file that the case names is not a sequence of float64 numbers. */
bool oc_value_files_check(const oc_case *c, GError **error);
