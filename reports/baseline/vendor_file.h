/* Reads a vendor's file, as people save it from a text editor or a spreadsheet. */
#pragma once

#include "cases/base/error.h"

#include <jansson.h>

/* An array for oc_declarations_from_json. Errors name the line and the cause. */
json_t *oc_vendor_file_read(const char *path, GError **error);
